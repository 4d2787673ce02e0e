password: !secret x
