//! What recorded cases cannot show about values: unknowns, messages and limits.

use kjinja_core::source::{Budget, ErrorKind, Snippet};
use kjinja_core::value::{Kind, Unknown, Value, literal, serialize_exactly};
use kjinja_jinja::templating;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::TestScope;

/// `u` and `text` are unknown; `port`, `peers` and `unset` have usual values; `open` and `result` have an unknown rest.
pub(crate) fn scope() -> TestScope {
    let unknown = |label| Unknown::new(label, None);
    let unset = templating::expression(&Snippet::new("unset", None), &TestScope::new(22, "{}")).unwrap();
    TestScope::new(22, "{names: [b, a], digits: '80', nothing: null}")
        .with("u", unknown("u"))
        .with("text", unknown("text").of_kind(Kind::Text))
        .with("port", unknown("port").of_kind(Kind::Int).usually(Some(80.into())))
        .with("peers", unknown("peers").usually(Some(["x", "y"].into_iter().collect())))
        .with("unset", unknown("unset").usually(Some(unset)).or_undefined())
        .with("open", Value::from_iter(["a", "b"]).opened(&unknown("open"), None))
        .with("result", Value::record([("rc", 0.into())]).opened(&unknown("result"), None))
}

/// Each expression must run into a limit, and not be carried out.
#[track_caller]
pub(crate) fn check_refused(expressions: &[&str]) {
    for expression in expressions {
        let outcome = templating::expression(&Snippet::new(*expression, None), &scope());
        assert_eq!(outcome.err().map(|error| error.kind), Some(ErrorKind::Limit), "{expression}");
    }
}

#[test]
fn text_keeps_its_known_parts_and_answers_what_is_certain() {
    scope().check(
        r#"{{ 'v' + text + '.conf' }} => ?text "v*.conf"
         {{ '%s:%05d' % (text, port) }} => ?text "*:*"
         {{ 'host:{:>4}'.format(port) }} => ?text "host:*" usually 'host:  80'
         {{ '/'.join(['a', text]).upper() }} => ?text "A/*"
         {{ (' a' ~ u ~ 'b ').strip() }} => ?text "a*b"
         {{ ('https://' ~ u).startswith(('ftp', 'http')) }} => True
         {{ ('https://' ~ u).startswith('ftp') }} => False
         {{ ('https://' ~ u).startswith('https://a') }} => ?bool
         {{ (u ~ '.gz').endswith('.zip') }} => False
         {{ ('v' ~ u) != '' }} => True
         {{ ('a' ~ u ~ 'c') == 'abc' }} => ?bool
         {{ ('a' ~ u ~ 'a') == 'a' }} => False
         {{ '://' in 'https://' ~ u }} => True
         {{ text == 1 }} => False
         {{ port == 80.0 }} => ?bool usually True"#,
    );
}

#[test]
fn open_lists_and_dicts_keep_their_known_entries() {
    scope().check(
        "{{ names + u }} => ['b', 'a', '__unknown:u__']
         {{ names + peers }} => ['b', 'a', 'x', 'y']
         {{ peers + names }} => ?list usually ['x', 'y', 'b', 'a']
         {{ 'a' in open + ['c'] }} => True
         {{ 'x' in names + peers }} => ?bool usually True
         {{ open == [] }} => False
         {{ open[0] }} => ? usually 'a'
         {{ open[0] is defined }} => True
         {{ open[5] is defined }} => ?bool
         {{ ('rc', 0) in result.items() }} => True
         {{ result.get('rc', 1) }} => 0
         {{ result.get('out', 1) is defined }} => True
         {{ 'out' in result }} => ?bool
         {{ [u, 1] == [2, 3] }} => False
         {% set _ = open.append('c') %}{{ 'c' in open }} => True
         {% set _ = peers.append('z') %}{{ peers }} => ? usually ['x', 'y', 'z']",
    );
}

#[test]
fn a_field_of_an_unknown_is_named_after_it_and_may_be_undefined() {
    scope().check(
        "{{ [result.stat.exists, u[0]] }} => ['__unknown:result.stat.exists__', '__unknown:u.0__']
         {{ u.field is defined }} => ?bool
         {{ peers[7] is defined }} => ?bool usually False",
    );
}

#[test]
fn usual_values_are_carried_along_and_dropped_where_they_fail() {
    scope().check(
        "{{ port * 2 + 1 }} => ?int usually 161
         {{ -port }} => ?int usually -80
         {{ peers[1:] }} => ? usually ['y']
         {{ peers.index('y') }} => ?int usually 1
         {{ 1 // (port - 80) }} => ?int
         {{ peers + 1 }} => ?
         {{ peers < 3 }} => ?bool
         {{ peers.lower() }} => ?text",
    );
}

#[test]
fn errors_use_the_users_words() {
    scope().check(
        "{{ digits + 1 }} => <digits + 1> `+` cannot combine a string with an integer (join text with `~`, or turn the string into a number with `| int`)
         {{ 1 < digits }} => <1 < digits> cannot compare a string with an integer by size (turn the string into a number with `| int` or `| float`)
         {{ 'a' in nothing }} => <'a' in nothing> `in` needs a list, a dict or a string to look in, but got null
         {{ digits.split(1) }} => <digits.split(1)> `split` needs a string, but got an integer
         {{ '%s %s' % digits }} => <'%s %s' % digits> this format string has more `%` fields than arguments",
    );
}

#[test]
fn an_error_holds_the_faulty_value() {
    for expression in ["1 + digits", "digits * 1.5", "names + digits", "digits > 1", "'%d' % digits", "names[:digits]"]
    {
        let error = templating::expression(&Snippet::new(expression, None), &scope()).unwrap_err();
        assert_eq!(error.subject, Some("80".into()), "{expression}");
        assert!(!error.message.contains("80"), "{expression}");
    }
}

#[test]
fn growth_is_refused_before_it_happens() {
    check_refused(&[
        "'ab' * 10 ** 12",
        "[1] * 10 ** 12",
        "9 ** 9999999999",
        "'%9999999999999d' % 1",
        "'{:.9999999999999f}'.format(1.0)",
        "'a'.center(10 ** 12)",
        "('a' * 10 ** 6).replace('a', 'b' * 10 ** 6)",
        "('x' * 10 ** 6).join(['a'] * 10 ** 5)",
    ]);
}

#[test]
fn a_trace_has_every_digit_of_a_long_integer() {
    let value = literal::parse("{'n': [-123456789012345678901, 18446744073709551615]}", &Budget::default()).unwrap();
    let mut written = Vec::new();
    serialize_exactly(&value.to_exact_json(), &mut serde_json::Serializer::new(&mut written)).unwrap();
    assert_eq!(written, br#"{"n":[-123456789012345678901,18446744073709551615]}"#);
}

#[test]
fn only_literals_are_read() {
    let read = |text| literal::parse(text, &Budget::default()).map(|value| value.to_repr());
    let written = "[0x1F, -1_0.5e1, u'a' \"b\", r'\\n', '\\x41\\q', (1,), {1, 1},] # note\n";
    assert_eq!(read(written).as_deref(), Some(r"[31, -105.0, 'ab', '\\n', 'A\\q', (1,), {1}]"));
    for text in ["", "[a]", "[true]", "[010]", "[1 + 2]", "{[]: 1}", "[1] x", "['a\nb']", &"[".repeat(100_000)] {
        assert_eq!(read(text), None, "{text:.20}");
    }
}

fn literals() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        any::<Option<bool>>().prop_map(|flag| flag.map_or(Value::None, Value::from)),
        any::<i128>().prop_map(|number| num_bigint::BigInt::from(number).into()),
        any::<f64>().prop_filter("has a literal", |number| number.is_finite()).prop_map(Value::from),
        any::<Vec<char>>().prop_map(|text| String::from_iter(text).into()),
        any::<Vec<u8>>().prop_map(|bytes| bytes[..].into()),
    ];
    scalar.prop_recursive(3, 16, 4, |inner| {
        let items = || prop::collection::vec(inner.clone(), 0..4);
        let numbered = |items: Vec<Value>| Value::dict((0..).map(Value::Int).zip(items).collect());
        prop_oneof![items().prop_map(Value::list), items().prop_map(Value::tuple), items().prop_map(numbered)]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_repr_reads_back_as_the_same_value(value in literals()) {
        prop_assert_eq!(literal::parse(&value.to_repr(), &Budget::default()), Some(value));
    }
}
