argument_specs:
  main:
    short_description: Needs a port
    options:
      port: {type: int, required: true}
