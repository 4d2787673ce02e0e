use std::ops::Range;

use super::*;
use crate::source::Budget;
use crate::value::Value;

fn secrets(values: &[&str], public: &str) -> Secrets {
    let secrets = Secrets::default();
    values.iter().for_each(|value| secrets.add(value, Secrecy::Value));
    secrets.add_public(&public.into());
    secrets
}

fn shown(secrets: &Secrets, text: &str, scrutiny: Scrutiny) -> String {
    masked(text, &secrets.find(text, scrutiny)).replace(SECRET, "#")
}

#[test]
fn a_long_secret_is_found_in_any_case_quoting_or_part() {
    let secrets = secrets(&["correct-horse-battery-staple"], "");
    for text in ["CORRECT_HORSE_BATTERY_STAPLE", "correct horse\nbattery staple", "rrect-horse-batt"] {
        assert_eq!(shown(&secrets, &format!("({text})"), Scrutiny::Text), "(#)");
    }
    assert_eq!(shown(&secrets, "a correct value", Scrutiny::Suspect), "a correct value");
}

#[test]
fn an_everyday_word_is_hidden_only_in_suspect_text() {
    let secrets = secrets(&["root", "7"], "owner: root, mode: 7");
    assert_eq!(shown(&secrets, "/root/7", Scrutiny::Text), "/root/7");
    assert_eq!(shown(&secrets, "/root/7/shop7 at a.yml:7", Scrutiny::Suspect), "/#/#/# at a.yml:7");
    assert_eq!(secrets.find_beyond("/root/7", "/root/{{ pin }}"), vec![Range { start: 6, end: 7 }]);
}

#[test]
fn a_short_password_is_found_inside_a_word() {
    assert_eq!(shown(&secrets(&["qx47"], ""), "shopQX47.conf qx48", Scrutiny::Name), "#.conf qx48");
}

#[test]
fn only_the_new_words_of_a_result_become_secret() {
    let secrets = secrets(&["qx47"], "");
    let follow = |operand: &str, result: &str| {
        secrets.follow(&[operand.into()], &Value::from(result), Scrutiny::Name, &Budget::default()).unwrap()
    };
    assert!(follow("host7 qx47", "host7: 74xq"));
    assert!(!follow("host8", "8tsoh"));
    assert_eq!(shown(&secrets, "host7 74xq 8tsoh", Scrutiny::Text), "host7 # 8tsoh");
}
