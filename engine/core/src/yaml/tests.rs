use proptest::prelude::*;

use super::*;
use crate::source::Files;
use crate::value::{Name, Rung};

fn read(text: &str) -> Result<Node> {
    parse(&File::new("/a.yml", text), &Budget::default())
}

fn repr(text: &str) -> String {
    load_all(text, &Budget::default()).unwrap()[0].to_repr()
}

/// `line:column message`.
fn failure(text: &str) -> String {
    let error = read(text).unwrap_err();
    let span = error.place.as_ref().unwrap().span().unwrap();
    format!("{}:{} {}", span.line(), span.column(), error.message)
}

#[test]
fn scalars_have_the_types_of_yaml_1_1() {
    assert_eq!(repr("[yes, Off, y, yEs, ~, None]"), "[True, False, 'y', 'yEs', None, 'None']");
    assert_eq!(repr("[0644, 089, 0o7, 0x1F, -0b11, 1_000, 0_]"), "[420, '089', '0o7', 31, -3, 1000, 0]");
    assert_eq!(repr("[22:22, 80:80, 08:30, 1:30.5]"), "[1342, '80:80', '08:30', 90.5]");
    assert_eq!(
        repr("[1.10, 1., .5, -.5, 1e3, 1.0e+3, -.INF, ._1]"),
        "[1.1, 1.0, 0.5, '-.5', '1e3', 1000.0, -inf, '._1']"
    );
    assert_eq!(repr("[!!str 1, !!int '7', !!float 1, ! 12]"), "['1', 7, 1.0, 12]");
}

#[test]
fn dates_must_exist() {
    let texts = load_all("[2024-02-29, 2024-2-9, 2024-2-9 1:05:00.25 -2]", &Budget::default()).unwrap();
    let texts: Vec<_> = texts[0].as_list().unwrap().iter().map(Value::to_text).collect();
    assert_eq!(texts, ["2024-02-29", "2024-2-9", "2024-02-09 01:05:00.250000-02:00"]);
    assert_eq!(failure("a: 2023-02-29"), "1:4 YAML reads this as a date, but there is no such date");
}

#[test]
fn a_file_that_is_json_is_read_as_json() {
    let root = read("{\"a\": [1e3,\n\t\"\\ud83d\\ude00\"], \"b\": 123456789012345678901}").unwrap();
    assert_eq!(root.to_value().to_repr(), "{'a': [1000.0, '😀'], 'b': 123456789012345678901}");
    assert_eq!(root.get("a").unwrap().items()[1].span.line(), 2);
    assert_eq!(read("{a: 1e3}").unwrap().to_value().to_repr(), "{'a': '1e3'}");
}

#[test]
fn merged_keys_come_first_and_lose() {
    assert_eq!(
        repr("[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {x: 3, <<: [*a, *b]}, {k: 1, j: 2, k: 3}]"),
        "[{'x': 1, 'y': 1}, {'y': 2, 'z': 2}, {'y': 1, 'z': 2, 'x': 3}, {'k': 3, 'j': 2}]"
    );
}

#[test]
fn repeated_keys_are_listed_in_long_maps_too() {
    let text: String = (0..40).chain([3, 30]).map(|key| format!("k{key}: !Ref x\n")).collect();
    let documents = parse_documents(&File::new("/a.yml", &text), &Budget::default()).unwrap();
    let lines: Vec<_> = documents.repeated_keys.iter().map(|(again, first)| (again.line(), first.line())).collect();
    assert_eq!((lines, documents.nodes[0].entries().len()), (vec![(41, 4), (42, 31)], 40));
}

#[test]
fn only_values_outside_unsafe_are_templates() {
    let root = read("'{{ k }}': '{{ v }}'\nu: !unsafe ['{{ v }}']").unwrap();
    let kinds = [&root.entries()[0].0, &root.entries()[0].1, &root.get("u").unwrap().items()[0]].map(|node| {
        format!("{:?}", node.as_scalar().unwrap()).replace("Pending(", "").split('(').next().unwrap().to_owned()
    });
    assert_eq!(kinds, ["Str", "Template", "Unsafe"]);
}

#[test]
fn places_survive_a_byte_order_mark_and_crlf() {
    let root = read("\u{feff}é: 1\r\nb:\r\n  - {c: d}\r\n").unwrap();
    let item = &root.get("b").unwrap().items()[0].span;
    assert_eq!((item.line(), item.column(), item.text()), (3, 5, "{c: d}"));
    assert!(read("# nothing\n").unwrap().is_null());
}

#[test]
fn syntax_errors_name_their_cause() {
    let texts = [
        "a: {{ b }}",
        "a: {{ b }}/c",
        "- {% if a %}",
        "a:\n\tb: 1",
        "a: warning: full",
        "a: 1\n  b: 2",
        "a:\n    b: 1\n  c: 2",
        "a: 1\nb=2\nc: 3",
        "a: \"^\\d\"",
        "a: \"x\" and y",
        "a: 'x\nb: 2",
        "a: *.example.net",
        "a: !secret",
        "a: 1\n---\nb: 2",
        "a: 1\n<<<<<<< HEAD\nb: 2\n=======",
        "a: \u{1}",
        "a: [1, 2\nb: 3",
        "a: &x [*x]",
        "```yaml\na: 1\n```",
        "a:\u{a0}1\nb: 2",
    ];
    insta::assert_snapshot!(texts.map(failure).join("\n"), @r"
    1:4 YAML reads a value that starts with `{{` as a dict, not as a template
    1:4 YAML reads a value that starts with `{{` as a dict, not as a template
    1:3 YAML reads a value that starts with `{%` as a dict, not as a template
    2:1 YAML does not allow a tab here
    1:11 an unquoted value cannot hold a colon before a space or the line's end
    2:4 this key continues the value on the line above
    3:3 this line does not fit the list or dict above it
    2:1 this line is not `key: value`
    1:6 in double quotes a backslash starts an escape, and this is not one
    1:8 this value starts with a quote, but goes on after the closing one
    1:4 this quote is never closed
    1:4 an unquoted value cannot start with this character
    1:4 a value that starts with `!` is a YAML tag, and this one cannot be used here
    2:1 a second YAML document starts here, but Ansible reads files with only one
    2:1 this file holds a merge conflict
    1:4 YAML does not allow this control character
    2:2 invalid YAML: did not find expected ',' or ']' while parsing a flow sequence that starts on line 1
    1:8 this alias lies inside the value that it names
    1:1 this is a Markdown code fence, not YAML
    1:3 a no-break space follows this colon
    ");
}

#[test]
fn alias_bombs_and_deep_nesting_meet_a_limit() {
    let doubling = |step: fn(usize) -> String| (1..200).fold("- &a0 x\n".to_owned(), |text, n| text + &step(n));
    let wide = doubling(|n| format!("- &a{n} [*a{0}, *a{0}]\n", n - 1));
    let deep = doubling(|n| format!("- &a{n} [*a{}]\n", n - 1));
    for (text, limit) in [
        (wide, "yaml-nodes"),
        (deep, "nesting"),
        ("[".repeat(9999), "nesting"),
        ("[".repeat(999) + &"]".repeat(999), "nesting"),
    ] {
        assert!(read(&text).unwrap_err().message.contains(limit), "{limit}");
    }
}

#[test]
fn dumps_match_pyyaml() {
    let value = load_all("{b: [1, '1', 1.0e+20, ~], a: {c: {d: \"😀\\n\"}}}", &Budget::default()).unwrap().remove(0);
    let options = DumpOptions { sort_keys: true, allow_unicode: true, anchors: true, ..DumpOptions::default() };
    let dumped = |value: &Value| dump(value, &options, &Budget::default()).unwrap();
    assert_eq!(dumped(&value), "a:\n  c: {d: \"\\U0001F600\\n\"}\nb: [1, '1', 1.0e+20, null]\n");
    let shared = Value::from_iter([1]);
    assert_eq!(dumped(&Value::list(vec![shared.clone(), shared])), "- &id001 [1]\n- *id001\n");
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = prop_oneof!["\\PC{0,8}", "[-0-9:._ yesno#\n]{0,6}"].prop_map(Value::from).boxed();
    let leaf =
        prop_oneof![text.clone(), any::<i64>().prop_map(Value::from), proptest::num::f64::NORMAL.prop_map(Value::from)];
    leaf.prop_recursive(3, 20, 4, move |inner| {
        let entries = prop::collection::vec((text.clone(), inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..4).prop_map(Value::list),
            entries.prop_map(|entries| Value::dict(entries.into_iter().collect()))
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn what_is_dumped_reads_back(value in any_value(), allow_unicode: bool) {
        let budget = Budget::default();
        let text = dump(&value, &DumpOptions { allow_unicode, ..DumpOptions::default() }, &budget).unwrap();
        prop_assert_eq!(load_all(&text, &budget).unwrap(), [value]);
    }
}

/// `pin: hunter2`, under the password `open`.
const VAULT: &str = "$ANSIBLE_VAULT;1.1;AES256
66633561303830383964643130383863636435636137343061646631303635376336393066333337
3762363135326365343661366339653562363137366633610a353335336539336631623333646132
33373161346335346464383633663935623835663338323132356435386666393135326335306662
3330333865333434620a323166306138363865313635333231376463623232653735323439663131
3631
";

fn vault_loader(password: Option<&str>) -> Loader {
    let files = Rc::new(Files::for_test(&[("v.yml", &VAULT.replace('\n', "\r\n")), ("pass", password.unwrap_or(""))]));
    let ids = Vec::from_iter(password.map(|_| "dev@pass".to_owned()));
    Loader::new(files, &ids, LoaderOptions::default()).unwrap()
}

#[test]
fn a_vault_opens_with_its_password_and_its_values_are_secrets() {
    let loader = vault_loader(Some("open\r\n"));
    let layer = loader.layer("/project/v.yml", Rung::GroupVars).unwrap();
    let pin = layer.get(Name::new("pin")).unwrap();
    assert_eq!((pin.value.as_str(), pin.span.as_ref().unwrap().file.is_secret), (Some("hunter2"), true));
    assert!(loader.secrets().contains(&"hunter2".into()));
}

#[test]
fn a_vault_is_unread_without_a_password_and_an_error_with_a_wrong_one() {
    let loader = vault_loader(None);
    assert!(loader.layer("/project/v.yml", Rung::GroupVars).unwrap().unread.is_some());
    assert_eq!(loader.remarks(), ["Without its vault password, what `v.yml` holds is unknown."]);
    assert_eq!(vault_loader(Some("shut")).node("/project/v.yml").unwrap_err().kind, ErrorKind::Vault);
}
