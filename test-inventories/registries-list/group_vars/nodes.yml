plain_http_registries:
  - registry.example:5000
