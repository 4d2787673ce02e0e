operator: =
