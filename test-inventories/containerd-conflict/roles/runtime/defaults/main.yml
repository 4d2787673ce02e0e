# Each registry's name, with the URL that serves it.
plain_http_registries: {}
