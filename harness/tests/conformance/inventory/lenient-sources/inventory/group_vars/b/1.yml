80: number key
from_file: 1
