use kjinja_core::source::{ErrorKind, Snippet};
use kjinja_jinja::templating::string;

use super::TestScope;

/// The name of the limit that a template passes.
fn limit(source: &str) -> String {
    let scope = TestScope::new(22, "{itself: '{{ [[[[[[itself]]]]]] }}'}")
        .with_files(&[("self.j2", "{% include 'self.j2' %}"), ("child.j2", "{% extends 'child.j2' %}")]);
    let error = string(&Snippet::new(source, None), &scope).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Limit, "{}", error.message);
    assert!(error.place.is_some());
    error.message.split('`').nth(1).unwrap().to_owned()
}

#[test]
fn deep_syntax_is_refused() {
    let deep = |open: &str, close: &str| format!("{}1{}", open.repeat(5000), close.repeat(5000));
    for (open, close) in [("(", ")"), ("[", "]"), ("not ", ""), ("-", ""), ("", " + 1"), ("", " | int"), ("", "[0]")] {
        assert_eq!(limit(&format!("{{{{ {} }}}}", deep(open, close))), "nesting", "{open}1{close}");
    }
    assert_eq!(limit(&format!("{{{{ {} }}}}", deep("1 if 1 else ", ""))), "nesting");
    assert_eq!(limit(&deep("{% if 1 %}", "{% endif %}")), "nesting");
    assert_eq!(limit(&format!("{{% set {}a = 1 %}}", "(".repeat(5000))), "nesting");
}

#[test]
fn a_long_chain_of_elif_is_not_deep() {
    let source = format!("{{% if 0 %}}{}{{% else %}}last{{% endif %}}", "{% elif 0 %}".repeat(5000));
    assert_eq!(TestScope::new(22, "{}").outcome(&source), "'last'");
}

#[test]
fn endless_recursion_is_refused() {
    let wrapped = format!("{{% macro m() %}}{{{{ m(){} }}}}{{% endmacro %}}{{{{ m() }}}}", " | d(1)".repeat(90));
    for source in [
        &wrapped,
        "{% macro m() %}{% for x in [1] %}{% if x %}{{ m() }}{% endif %}{% endfor %}{% endmacro %}{{ m() }}",
        "{% for x in [1] recursive %}{{ loop([x]) }}{% endfor %}",
        "{% block a %}{{ self.a() }}{% endblock %}",
        "{% include 'self.j2' %}",
        "{% extends 'child.j2' %}",
        "{{ itself }}",
        "{% set l = [] %}{% set _ = l.append(l) %}{{ l }}",
    ] {
        assert_eq!(limit(source), "nesting", "{source}");
    }
}

#[test]
fn growth_is_refused() {
    let doubled = |first, next| {
        format!(
            "{{% set ns = namespace(x={first}) %}}{{% for i in range(200) %}}{{% set ns.x = {next} %}}{{% endfor %}}"
        )
    };
    assert_eq!(limit("{{ range(10 ** 9) }}"), "items");
    assert_eq!(limit(&doubled("'a'", "ns.x ~ ns.x")), "text-size");
    assert_eq!(limit(&doubled("1", "[ns.x]")), "nesting");
    assert_eq!(limit(&doubled("1", "[ns.x, ns.x]")), "work");
    assert_eq!(limit("{% for i in range(99) %}{{ 'a' * 1000000 }}{% endfor %}"), "text-size");
    assert_eq!(limit("x{{ ['a' * 1000000] * 40 }}"), "text-size");
    assert_eq!(limit("x{{ ['a' * 1000000] * 9999 }}"), "work");
    assert_eq!(limit(&format!("{{{{ {} }}}}", "9".repeat(30000))), "integer-bits");
}

#[test]
fn a_loop_that_runs_too_long_is_refused() {
    let scope = TestScope::new(22, "{}");
    scope.files.budget.spend(scope.files.budget.limits.work as usize - 10_000).unwrap();
    let outcome = scope.outcome("{% set r = range(200) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}");
    assert!(outcome.contains("past the `work` limit"), "{outcome}");
}

#[test]
fn a_long_chain_of_namespaces_is_freed() {
    let chain =
        "{% set ns = namespace(x=1) %}{% for i in range(50000) %}{% set ns.x = namespace(x=ns.x) %}{% endfor %}done";
    assert_eq!(TestScope::new(22, "{}").outcome(chain), "'done'");
}
