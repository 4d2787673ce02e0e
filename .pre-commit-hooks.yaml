# pre-commit cannot build a Cargo workspace, so the hook runs the kjinja that is installed.
- id: kjinja
  name: kjinja
  description: Finds the errors of an Ansible run before it starts
  entry: kjinja test
  language: system
  pass_filenames: false
  files: |-
    (?x)
      \.(ya?ml|json|ini|cfg|toml|j2|jinja2?)$
      # An inventory may have any name, and usually has no extension.
      | (^|/)[^./]+$
      # The version of Ansible is read from these.
      | (^|/)(requirements|constraints)[^/]*(/[^/]+)?\.(txt|in)$ | (^|/)\.gitmodules$
      | (^|/)(hosts[^/]*|inventor(y|ies)[^/]*|group_vars|host_vars|roles|templates|files|vars|[a-z]+_plugins|library)(/|$)
