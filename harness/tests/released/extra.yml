mirror: https://mirror.example
