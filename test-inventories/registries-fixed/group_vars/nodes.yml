plain_http_registries:
  registry.example:5000: http://registry.example:5000
