//! A message names what the user must look at.

use serde_json::json;

use crate::fixture::check;

fn printing(expression: &str) -> String {
    let variables = "{domain: \"{{ undef() }}\", url: \"https://{{ domain }}\", pools: {web: []}}";
    check(
        &format!(
            "#- site.yml\n- {{hosts: all, vars: {variables}, tasks: [debug: {{msg: \"{{{{ {expression} }}}}\"}}]}}"
        ),
        json!({}),
    )
}

#[test]
fn a_failure_that_misses_no_name_gives_its_variable() {
    assert!(printing("url").ends_with("in `domain`, `undef()` stands for a value that must be set"));
}

#[test]
fn an_empty_input_is_named() {
    assert!(printing("pools['web'] | first").ends_with("`first` has no item to give, because `pools['web']` is empty"));
}

#[test]
fn an_attribute_in_place_of_a_test_is_no_collections_plugin() {
    assert!(printing("[pools] | selectattr('web', 'a.b') | list").ends_with("there is no test named `a.b`"));
    assert_eq!(printing("[pools] | selectattr('web', 'my.own.test') | list"), "");
}
