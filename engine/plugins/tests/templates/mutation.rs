use super::TestScope;

const VARIABLES: &str =
    "{base: &base [a], twin: *base, users: [{name: ann, groups: *base}, {name: bob, groups: *base}]}";

#[test]
fn a_change_is_seen_through_every_name_for_the_value() {
    TestScope::new(22, VARIABLES).check(
        "{% set a = [] %}{% set d = {'k': a} %}{% set _ = a.append(1) %}{{ d }} => {'k': [1]}
         {% set d = {'k': []} %}{% set a = d.k %}{% set _ = d['k'].append(1) %}{% set _ = d.get('k').append(2) %}{{ a }} => [1, 2]
         {% set a = [] %}{% set o = [] %}{% set _ = o.append(a) %}{% set _ = a.append(1) %}{{ o }} => [[1]]
         {% macro add(to) %}{% set _ = to.append(1) %}{% endmacro %}{% set a = [] %}{{ add(a) }}{{ add(a) }}{{ a }} => [1, 1]
         {% for u in users | selectattr('name', 'eq', 'bob') %}{% set _ = u.update(name='rob') %}{% endfor %}{{ users | map(attribute='name') }} => ['ann', 'rob']
         {% set a = [] %}{% set b = a | default([]) %}{% set _ = b.append(1) %}{{ a }} => [1]
         {% set ns = namespace(a=[]) %}{% set _ = ns.a.append(1) %}{{ ns.a }} => [1]
         {% set seen = [] %}{% for x in 'abab' if x not in seen %}{% set _ = seen.append(x) %}{% endfor %}{{ seen }} => ['a', 'b']
         {% set todo = [1] %}{% for x in todo %}{{ todo.append(x + 1) if x < 3 else none }}{% endfor %}{{ todo }} => [1, 2, 3]",
    );
}

#[test]
fn a_change_is_not_seen_through_a_copy() {
    TestScope::new(22, VARIABLES).check(
        "{% set _ = base.append('b') %}{{ [base, twin] }} => [['a', 'b'], ['a']]
         {{ base }} => ['a']
         {% for u in users %}{% set _ = u.groups.append(u.name) %}{% endfor %}{{ users | map(attribute='groups') }} => [['a', 'ann'], ['a', 'bob']]
         {% set copies = [base | list, base[:], base + [], base.copy()] %}{% set _ = base.clear() %}{{ copies }} => [['a'], ['a'], ['a'], ['a']]
         {% set o = [] %}{% for i in [1, 2] %}{% set row = [] %}{% set _ = row.append(i) %}{% set _ = o.append(row) %}{% endfor %}{{ o }} => [[1], [2]]",
    );
}

/// Each copy counts as work, so a quadratic loop would pass the limit on work.
#[test]
fn appending_does_not_copy() {
    TestScope::new(22, "{}").check(
        "{% set o = [] %}{% for i in range(20000) %}{% set _ = o.append(o | length) %}{% endfor %}{{ o[-1] }} => 19999
         {% set d = {} %}{% for i in range(20000) if i not in d %}{% set _ = d.setdefault(i, []).append(i) %}{% endfor %}{{ d[7] }} => [7]",
    );
}
