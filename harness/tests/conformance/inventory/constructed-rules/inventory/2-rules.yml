plugin: constructed
use_vars_plugins: true
compose: {sees_all: inline, sees_composed: sees_all, sees_file: filed, early_groups: group_names, sees_groups: groups is defined}
groups: {a-b: true, second: "'a_b' in group_names", text: "'no'", zero: "0", 1x: true}
keyed_groups:
  - {key: group_names, prefix: k}
  - {key: "''", prefix: e}
  - {key: "{'a': '', 'b': 1}", prefix: d, trailing_separator: false}
  - {key: "['', 2]", prefix: l, default_value: dv}
  - {key: "[]", prefix: z, default_value: dv}
  - {key: "'x'", prefix: p, parent_group: "{{ inventory_hostname }}-parent"}
