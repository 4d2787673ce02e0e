use kjinja_core::source::Snippet;
use kjinja_core::value::{Kind, Unknown, Value};
use kjinja_jinja::templating::condition;

use super::TestScope;

pub(super) fn scope(minor: u32) -> TestScope {
    let unknown = |label| Unknown::new(label, None);
    TestScope::new(minor, "{n: 5, names: [a, b], word: web}")
        .with("U", unknown("U"))
        .with("text", unknown("text").of_kind(Kind::Text))
        .with("on", unknown("on").of_kind(Kind::Bool).usually(Some(true.into())))
        .with("off", unknown("off").of_kind(Kind::Bool).usually(Some(false.into())))
        .with("port", unknown("port").usually(Some(80.into())))
        .with("peers", unknown("peers").usually(Some(["x", "y"].into_iter().collect())))
        .with("open", Value::from_iter(["a", "b"]).opened(&unknown("open"), None))
        .with("maybe", unknown("maybe").or_undefined())
}

#[test]
fn logic_gives_the_answers_that_are_certain() {
    scope(22).check(
        "{{ U and false }} => False
         {{ U or true }} => True
         {{ not (U and []) }} => True
         {{ 1 if U or 'x' else 2 }} => 1
         {{ 1 if U else 1 }} => 1
         {{ (U and false) | length }} => ?int
         {{ on and off }} => ?bool usually False
         {{ U and off }} => ? usually False
         {{ port or 8080 }} => ? usually 80
         {{ 'a' if on else 'b' }} => ?text usually 'a'
         {{ 1 < port < 0 }} => ?bool usually False
         {{ port < 1 < 0 }} => False",
    );
}

#[test]
fn a_failure_on_a_way_that_may_not_be_taken_is_handed_on() {
    scope(22).check(
        "{{ U and typo }} => ?; under U: <typo> `typo` is undefined
         {{ on or typo }} => ?bool usually True; rarely under on: <typo> `typo` is undefined
         {{ typo if on else 1 }} => ?int; usually under on: <typo> `typo` is undefined
         {{ (typo if U else 1) | int }} => ?int; under U: <typo> `typo` is undefined
         {{ (typo if off else 1) | default(2) }} => ?int usually 1
         {{ maybe | default(typo) }} => ?; under maybe: <typo> `typo` is undefined
         {{ U | default(typo) }} => ?
         {{ [typo] if U else [] }} => ?list; under U: <typo> `typo` is undefined
         {{ U.split(typo) }} => <typo> `typo` is undefined
         {% if U %}{{ one }}{{ two }}{% endif %} => ?; under U: <one> `one` is undefined; under U: <two> `two` is undefined
         {% if off %}{% if on %}{{ typo }}{% endif %}{% endif %} => ? usually None; rarely under off: <typo> `typo` is undefined
         {% for x in U %}{{ x.a }}{{ typo }}{% endfor %} => ?; under U: <typo> `typo` is undefined
         {% if U %}{% endif %}{{ typo }} => <typo> `typo` is undefined",
    );
}

#[test]
fn text_keeps_its_known_parts_and_follows_the_usual_path() {
    scope(22).check(
        r#"a{{ U }}b => ?text "a*b"
           {{ word }}:{{ port }} => ?text "web:*" usually 'web:80'
           <{% if on %}yes{% else %}no{% endif %}> => ?text "<*>" usually '<yes>'
           <{% if off %}a{% elif on %}b{% else %}c{% endif %}> => ?text "<*>" usually '<b>'
           <{% if U %}same{% else %}same{% endif %}> => '<same>'
           <{{ '-v' if off }}> => ?text "<*>" usually '<>'
           {% if on %}{{ names }}{% else %}{{ [] }}{% endif %} => ?list usually ['a', 'b']
           {{ text }}⏎ => ?text "*\n""#,
    );
}

#[test]
fn text_that_could_be_parsed_has_no_type_where_text_is_parsed() {
    scope(18).check(
        r#"{{ text }} => ?
           {{ text | to_json }} => ?text
           http://{{ text }} => ?text "http://*"
           [{{ port }}] => ? "[*]" usually [80]
           {{ port }} => ? usually 80
           {{ port + 1 }} => ? usually '81'
           {{ on }} => ?bool usually True
           {{ [n, U] }} => [5, '__unknown:U__']"#,
    );
}

#[test]
fn what_is_set_under_doubt_becomes_unknown() {
    scope(22).check(
        "{% set x = 1 %}{% if U %}{% set x = 2 %}{% endif %}{{ x }} => ?int usually 1
         {% if on %}{% set n = 2 %}{% endif %}{{ n }} => ?int usually 2
         {% if U %}{% set x = 2 %}{% else %}{% set x = 3 %}{% endif %}{{ x }} => ?int
         {% if U %}{% set x = 2 %}{% else %}{% set x = 2 %}{% endif %}{{ x }} => 2
         {% if U %}{% set x = 2 %}{% endif %}{{ x is defined }} => ?bool usually False
         {% if U %}{% set x = 2 %}{{ x + 1 }}{% else %}{{ 3 }}{% endif %} => 3
         {% set ns = namespace(a=1, b=1) %}{% if on %}{% set ns.a = 2 %}{% endif %}{{ [ns.b, ns.a is even] }} => [1, True]
         {% set l = [1] %}{% if on %}{% set _ = l.append(2) %}{% endif %}{% set _ = l.append(3) %}{{ l }} => ?list usually [1, 2, 3]
         {% set l = [] %}{% set _ = off and l.append(1) %}{% if l %}{{ typo }}{% endif %} => ? usually None; rarely under l: <typo> `typo` is undefined
         {% if U %}{% macro m() %}x{% endmacro %}{% endif %}{{ m() }} => 'x'",
    );
}

#[test]
fn a_loop_runs_its_known_items_and_then_what_stands_for_the_rest() {
    scope(22).check(
        r#"{% for x in open %}{{ x }},{% endfor %} => ?text "a,b,*"
           {% for x in open %}{{ loop.last }} {% endfor %} => ?text "False * *"
           <{% for x in peers %}{{ loop.index }}{{ x }}{{ ',' if not loop.last }}{% endfor %}> => ?text "<**>" usually '<1x,2y>'
           <{% for x in names if x == 'b' or off %}{{ loop.index }}{{ x }}{% endfor %}> => ?text "<**b>" usually '<1b>'
           <{% for x in names if off %}{{ x }}{% else %}none{% endfor %}> => ?text "<***>" usually '<none>'
           {% for key, value in U.items() %}{{ key }}{{ value.a }}{% endfor %} => ?
           {% for x in U recursive %}{{ loop(x.kids) }}{% endfor %} => ?"#,
    );
}

#[test]
fn a_jump_under_doubt_puts_the_rest_of_the_loop_in_doubt() {
    let mut scope = scope(22);
    scope.dialect.jinja2_loop_controls = true;
    scope.check(
        r#"{% for x in names %}{{ x }}{% break %}{% endfor %} => 'a'
           {% for x in names %}{% if x == 'a' %}{% continue %}{% endif %}{{ x }}{% endfor %} => 'b'
           {% for x in names %}{{ x }}{% if on %}{% break %}{% endif %}{% endfor %} => ?text "a*" usually 'a'
           {% for x in [1] %}{% if U %}{% continue %}{% endif %}{{ typo }}{% endfor %} => ?; under {% if U %}: <typo> `typo` is undefined"#,
    );
}

#[test]
fn a_condition_on_an_unknown_is_neither_true_nor_false() {
    for minor in [12, 18, 22] {
        let truth =
            |text| condition(&Snippet::new(text, None), &scope(minor)).map(|it| (it.known(), it.usual())).unwrap();
        assert_eq!(truth("U"), (None, None));
        assert_eq!(truth("on and port > 1"), (None, Some(true)));
        assert_eq!(truth("U and n < 0"), (Some(false), Some(false)));
        assert_eq!(truth("{{ off }}"), (None, Some(false)));
        assert_eq!(truth("'{{ text }}' == 'a'"), (None, None));
    }
}

#[test]
fn an_undefined_value_that_may_be_assigned_is_a_failure_once_it_is_used() {
    for minor in [12, 18, 22] {
        scope(minor).check(
            r#"{% set x = 1 %}{% if U %}{% set x = typo %}{% endif %}<{{ x }}> => ?text "<*>" usually '<1>'; under U: <typo> `typo` is undefined
               {% set x = 1 %}{% if U %}{% if on %}{% set x = typo %}{% endif %}{% endif %}<{{ x | upper }}> => ?text "<*>" usually '<1>'; under U: <typo> `typo` is undefined
               {% set x = 1 %}{% if U %}{% set x = typo %}{% endif %}<{{ x | default(2) }}> => ?text "<*>" usually '<1>'
               {% if U %}{% set x = typo %}{% else %}{% set x = 1 %}{% endif %}<{% if x is defined %}{{ x }}{% endif %}> => ?text "<*>""#,
        );
    }
}

#[test]
fn recursion_that_only_an_unknown_could_end_is_cut_short() {
    let walk = "{% macro walk(x) %}{% if x is string %}{{ x }}{% else %}{% for y in x %}{{ walk(y) }}{% endfor %}{% endif %}{% endmacro %}";
    scope(18).with_files(&[("again.j2", "{% if U %}{% include 'again.j2' %}{% endif %}")]).check(&format!(
        r#"{walk}<{{{{ walk(U) }}}}> => ?text "<*>"
           {walk}<{{{{ walk([[[['a']], peers]]) }}}}> => ?text "<a*>" usually '<axy>'
           <{{% include 'again.j2' %}}> => ?text "<*>""#
    ));
}
