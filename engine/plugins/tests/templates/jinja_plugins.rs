//! What recorded cases cannot show about Jinja's filters and the registry: unknowns, messages and limits.

use crate::values::{check_refused, scope};

#[test]
fn filters_keep_known_entries() {
    scope().check(
        "{{ open | map('upper') | list }} => ['A', 'B', '__unknown:open__']
         {{ open | reject('eq', 'a') | list }} => ['b', '__unknown:open__']
         {{ [1, u, 3] | select('odd') }} => [1, 3, '__unknown:u__']
         {{ [1, port, 3] | select('>', 0) }} => ?list usually [1, 80, 3]
         {{ [{'k': 2, 'v': u}, {'k': 1}] | sort(attribute='k') | map(attribute='k') }} => [1, 2]
         {{ [port, 3] | sort }} => ?list usually [3, 80]
         {{ 'a' in ['a', u, 'a'] | unique }} => True
         {{ ['a', u] | unique | length }} => ?int
         {{ [u, u] | length }} => 2
         {{ [u, 1] | last }} => 1
         {{ u | first is defined }} => ?bool
         {{ result | dictsort }} => [['rc', 0], '__unknown:result__']",
    );
}

#[test]
fn filters_keep_known_text() {
    scope().check(
        r#"{{ ['a', u] | join(',') }} => ?text "a,*"
         {{ (names + peers) | join(',') }} => ?text "b,a,*" usually 'b,a,x,y'
         {{ ('A-' ~ u) | lower | replace('-', '_') }} => ?text "a_*"
         {{ '%s=%s' | format('k', u) }} => ?text "k=*"
         {{ ['a', text] | string }} => ?text "['a', *]""#,
    );
}

#[test]
fn default_and_type_tests_answer_what_is_certain() {
    scope().check(
        "{{ unset | default(5) }} => ? usually 5
         {{ unset | default(5) is defined }} => True
         {{ unset | lower | default('x') }} => ?text usually 'x'
         {{ port | default(5) }} => ?int usually 80
         {{ (port - 80) | default(5, true) }} => ?int usually 5
         {{ text is string }} => True
         {{ text is mapping }} => False
         {{ text is true }} => False
         {{ peers is sequence }} => ?bool usually True
         {{ u | int is number }} => True",
    );
}

#[test]
fn a_wrong_name_or_argument_is_explained() {
    scope().check(
        "{{ names | lenght }} => <lenght> there is no filter named `lenght` (did you mean `length`?)
         {{ names | defined }} => <defined> there is no filter named `defined` (`defined` is a test: write `value is defined`)
         {{ names | ansible.biultin.sort }} => <ansible.biultin.sort> there is no filter named `ansible.biultin.sort` (write `sort`)
         {{ names | my.own.filter }} => ?
         {{ names | join(sep=',') }} => <join(sep=',')> `join` has no argument named `sep` (it takes `d`, `attribute`)
         {{ digits | replace('a') }} => <replace('a')> `replace` needs the argument `new`
         {{ digits | trim('a', chars='b') }} => <trim('a', chars='b')> `trim` got `chars` twice
         {{ [{'k': 1}] | map('k') }} => <map('k')> there is no filter named `k` (to read a field, write `map(attribute='k')`)",
    );
}

#[test]
fn growth_is_refused_before_it_happens() {
    check_refused(&[
        "'a' | indent(10 ** 12)",
        "[1] | batch(10 ** 12, 0)",
        "[1] | slice(10 ** 12)",
        "(['x' * 10 ** 6] * 10 ** 5) | join",
        "1.5 | round(10 ** 12, 'ceil')",
    ]);
}
