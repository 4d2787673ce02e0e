# pre-commit cannot build a Cargo workspace, so the hook runs the kjinja that is installed.
- id: kjinja
  name: kjinja
  description: Finds the errors of an Ansible run before it starts
  entry: kjinja test
  language: system
  pass_filenames: false
  files: (\.(ya?ml|json|ini|cfg|j2)$)|((^|/)(hosts|inventory[^/]*|group_vars|host_vars|templates)(/|$))
