//! What recorded cases cannot show about Ansible's plugins: unknowns, refused paths and limits.

use kjinja_core::source::{ErrorKind, Snippet};
use kjinja_core::value::{Kind, Unknown, Value};

use crate::TestScope;

/// `u` is unknown, `text` is unknown text, and `names`, `extra` and `flag` have usual values.
fn scope() -> TestScope {
    let unknown = |label| Unknown::new(label, None);
    let result = Value::record([("changed", unknown("changed").of_kind(Kind::Bool).into()), ("failed", false.into())]);
    TestScope::new(22, "{base: {a: 1, sub: {b: 2}}}")
        .with("u", unknown("u"))
        .with("text", unknown("text").of_kind(Kind::Text))
        .with("names", unknown("names").usually(Some(["x"].into_iter().collect())))
        .with("extra", unknown("extra").usually(Some(Value::record([("a", 5.into()), ("c", 3.into())]))))
        .with("flag", unknown("flag").usually(Some(true.into())))
        .with("result", result.opened(&unknown("result"), None))
        .with_files(&[("files/motd", "hello\n"), ("files/b.conf", ""), ("/etc/shadow", "secret")])
}

#[test]
fn dicts_keep_their_known_entries() {
    scope().check(
        "{{ (base | combine(u)).sub.b }} => 2
         {{ (base | combine(u)).other }} => ?
         {{ (u | combine(base)).a }} => 1
         {{ (u | combine(base, recursive=true)).sub.b }} => 2
         {{ (u | combine(base, recursive=true)).sub.other }} => ?
         {{ (extra | combine(base, recursive=true)).sub.b }} => ? usually 2
         {{ (u | combine({'l': [1]}, list_merge='append')).l }} => ?list
         {{ (base | combine(extra)).a }} => ? usually 5
         {{ (base | combine(extra)).c }} => ? usually 3
         {{ (base | combine({'sub': u}, recursive=true)).a }} => 1
         {{ (base | combine(u) | dict2items)[0].key }} => ? usually 'a'
         {{ base | combine(u) | dict2items | length }} => ?int
         {{ ([{'key': 'a', 'value': 1}, {'key': text, 'value': 2}] | items2dict).a }} => 1
         {{ query('dict', base | combine(u))[1].value }} => ? usually {'b': 2}
         {{ 'a' | extract(base | combine(u)) }} => 1
         {{ base | combine(u) | json_query('sub.b') }} => 2
         {{ [{'n': 1, 'v': u}, {'n': 2}] | json_query('[].n') }} => [1, 2]",
    );
}

#[test]
fn lists_keep_their_known_items() {
    scope().check(
        "{{ ([[1], u] | flatten)[0] }} => ? usually 1
         {{ [[1], u] | flatten | length }} => ?int
         {{ [[1], text] | flatten | length }} => 2
         {{ [[1], names] | flatten | join(',') }} => ?text \"1,*\" usually '1,x'
         {{ 'a' in ['a'] | union(u) }} => True
         {{ 'b' in ['a'] | union(u) }} => ?bool
         {{ ['a', text] | union(['a']) | length }} => ?int usually 2
         {{ ['a', 'x'] | difference(names) }} => ?list usually ['a']
         {{ 'a' in ['a', text] | intersect(['a']) }} => True
         {{ [[1]] | flatten(flag) }} => ?list usually [1]
         {{ [] | intersect(u) }} => []
         {{ query('items', [1], u)[0] }} => ? usually 1
         {{ query('nested', [1], ['a'] + u)[0] }} => ? usually [1, 'a']
         {{ ([{'l': [1]}, {'l': u}] | subelements('l'))[0][1] }} => ? usually 1
         {{ ['::1', text] | ansible.utils.ipwrap | first }} => '[::1]'
         {{ ['::1', text] | ipaddr | length }} => ?int",
    );
}

#[test]
fn truth_is_certain_where_it_can_be() {
    scope().check(
        "{{ u | bool }} => ?bool
         {{ flag | ternary('a', 'b') }} => ?text usually 'a'
         {{ u | ternary('a', 'a') }} => 'a'
         {{ u | ternary(1, 'a') }} => ?
         {{ [u, 1] is any }} => True
         {{ [u, 1] is all }} => ?bool
         {{ [result is succeeded, result is skipped] }} => [True, False]
         {{ result is changed }} => ?bool
         {{ u is failed }} => ?bool",
    );
}

#[test]
fn documents_keep_their_known_text() {
    scope().check(
        r#"{{ {'a': 1, 'b': u} | to_json }} => ?text "{\"a\": 1, \"b\": \"*\"}"
           {{ {'a': 'v' ~ text} | to_nice_yaml }} => ?text "a: v*\n"
           {{ {'a': flag} | to_json }} => ?text usually '{"a": true}'
           {{ [flag, u] | to_json }} => ?text "[true, \"*\"]"
           {{ ['/etc', text] | path_join }} => ?text "/etc/*"
           {{ u | to_json }} => ?text"#,
    );
}

#[test]
fn chance_the_clock_and_the_outside_are_unknown() {
    scope().check(
        "{{ 5 | random }} => ?int
         {{ ['only'] | random }} => 'only'
         {{ [1, 2] | shuffle | length }} => 2
         {{ [1, 2] | shuffle | first }} => ?int
         {{ 'x' | password_hash }} => ?text
         {{ '%Y' | strftime }} => ?text
         {{ lookup('pipe', 'date') }} => ?text
         {{ query('lines', 'ls') }} => ?list
         {{ lookup('password', 'files/new') }} => ?text",
    );
}

#[test]
fn paths_outside_the_project_are_unknown_whether_or_not_they_exist() {
    scope().check(
        "{{ ['files/motd' is file, 'files/none' is exists] }} => [True, False]
         {{ '/etc/shadow' is file }} => ?bool
         {{ '../etc/none' is exists }} => ?bool
         {{ query('fileglob', '*.conf') }} => ['/project/files/b.conf']
         {{ query('fileglob', '/etc/*') | length }} => ?int
         {{ '../*/shadow' | fileglob }} => ?
         {{ lookup('first_found', ['/etc/shadow', 'motd']) }} => ?text usually '/project/files/motd'
         {{ lookup('first_found', ['motd', text]) }} => '/project/files/motd'",
    );
}

#[test]
fn a_hash_that_the_run_cannot_afford_is_unknown() {
    scope().check(
        "{{ 'x' | password_hash('sha512', 'salt', rounds=999999999) }} => ?
         {{ 'x' | password_hash('bcrypt', '123456789012345678901u', rounds=31) }} => ?
         {{ 'U*U' | password_hash('bcrypt', 'CCCCCCCCCCCCCCCCCCCCC.', rounds=5, ident='2a') }} => '$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW'",
    );
}

#[test]
fn a_diff_reads_as_in_ansible() {
    scope().check(
        r#"{{ ['a', 'b', 'c'] | ansible.utils.fact_diff(['a', 'd', 'c']) }} => "['--- before', '+++ after', '@@ -1,3 +1,3 @@', ' a', '-b', '+d', ' c', '']"
           {{ [1] | ansible.utils.fact_diff([1]) }} => '[]'"#,
    );
}

#[test]
fn growth_meets_a_limit() {
    for expression in [
        "range(100) | product(repeat=9)",
        "range(1000) | combinations(500)",
        "query('sequence', 'end=9000000000')",
        "('a' * 9000) | regex_replace('a', 'b' * 9000)",
        "[[1]] | to_json(indent=9000000000)",
        "('[' * 9000) | from_json",
        "'::/0' | ansible.utils.usable_range",
        "'a' | comment(prefix_count=9000000000)",
        "[] | json_query('(' * 9000)",
        "[] | json_query('@' ~ '|[@,@]' * 40)",
    ] {
        let outcome = kjinja_jinja::templating::expression(&Snippet::new(expression, None), &scope());
        assert_eq!(outcome.unwrap_err().kind, ErrorKind::Limit, "{expression}");
    }
}
