use kjinja_core::source::Snippet;
use kjinja_core::value::Value;
use kjinja_jinja::templating::{condition, literal_condition, string};

use super::{TestScope, described};

const VARIABLES: &str = "{n: 5, word: web, flag: 'false', names: [a], conf: {log: {}}, nothing: null}";

#[test]
fn a_syntax_error_points_at_its_cause() {
    TestScope::new(22, VARIABLES).check(
        "{{ n = 5 }} => <=> expected the end of the expression, but found `=` (to compare, write `==`)
         {{ n && n }} => <&> `&` has no meaning in a Jinja expression (write `and`)
         {{ n || n }} => <|> expected a name, but found `|` (write `or`)
         {{ 'open }} => <'> this string is never closed
         {{ word } => <}> expected the end of the expression, but found `}`
         {{ word => <d> expected the end of the expression, but found the end of the text
         {{ n + {{ n }} }} => <n> `{{ }}` cannot stand inside an expression (name the variable without the braces)
         {{ conf.{{ word }} }} => <{> expected a name, but found `{` (this is already an expression: name the variable without `{{ }}`)
         {{ .State }} => <.> expected an expression, but found `.` (if these braces are not meant for Jinja, put `{% raw %}` and `{% endraw %}` around them)
         {{ 0644 }} => <0644> an integer cannot start with 0 (for a file mode write `'0644'`, in quotes)
         {{ [x for x in names] }} => <for> expected `,` or `]`, but found `for` (Jinja has no list comprehensions: use `map` and `select`)
         {# note #} ${#list[@]} => <{#> `{#` starts a Jinja comment, and no `#}` ends it (if it is not meant for Jinja, put `{% raw %}` and `{% endraw %}` around it)
         {# note #}{% raw %}{# => <{%> this `raw` has no `endraw`
         {% for x in names %}{% if x %}{% endfor %} => <endfor> found `endfor`, but the open `if` needs its `endif` first
         {% if n %}open => <if> this `if` has no `endif`
         {% if n %}{% else if n %}{% endif %} => <if> expected the end of the tag, but found `if` (write `elif`)
         {% endif %} => <endif> `endif` belongs to no open tag
         {% do names.pop() %} => <do> Jinja has no tag `do` (write `{% set _ = ... %}`, or add `jinja2.ext.do` to `jinja2_extensions` in ansible.cfg)
         {% set conf['a'] = 1 %} => <[> expected `=`, but found `[` (to set a key, write `{% set _ = name.update({key: value}) %}`)
         {{ n is odd is even }} => <is> tests cannot be chained (put parentheses around the first)
         {{ dict(*names, 1) }} => <1> arguments must come in order: plain ones, named ones, `*` and `**`
         {{ false and word | lowre }} => <lowre> there is no filter named `lowre` (did you mean `lower`?)",
    );
}

#[test]
fn a_failure_points_at_the_operation_and_at_the_value_at_fault() {
    let scope = TestScope::new(22, VARIABLES);
    let places = |source| {
        let error = string(&Snippet::new(source, None), &scope).unwrap_err();
        [&error.place, &error.subject_place].map(|place| place.as_ref().map_or("", |it| it.text()).to_owned())
    };
    assert_eq!(places("{{ conf.log.level.deep }}"), ["conf.log.level", "conf.log"]);
    assert_eq!(places("{% set x = names[3] %}{{ x }}"), ["names[3]", "names"]);
    assert_eq!(places("{{ word.items() }}"), ["word.items", "word"]);
    assert_eq!(places("{{ nothing | length + 1 }}"), ["length", "nothing"]);
    assert_eq!(places("{{ names[1:] | first }}"), ["first", "names[1:]"]);
    assert_eq!(places("{% for x in nothing %}{% endfor %}"), ["nothing", "nothing"]);
    assert_eq!(places("{{ (n + 1) * 2 + word }}")[0], "(n + 1) * 2 + word");
    assert_eq!(places("a {{ [1, typo] }}"), ["typo", ""]);
}

#[test]
fn a_refused_condition_comes_with_its_repair() {
    let scope = TestScope::new(22, VARIABLES);
    let refusal = |text| described(&condition(&Snippet::new(text, None), &scope).unwrap_err());
    let conditions = [
        "word",
        "flag",
        "n",
        "nothing",
        "names and n > 1 and conf",
        "nothing and n > 1",
        "n - 1",
        "'n > 1'",
        "{{ n }} > 2",
        "{{ n + 1 }} == {{ n }}",
        " ",
        "word | regex_search('w')",
        "true if n < 1",
    ];
    insta::assert_snapshot!(conditions.map(refusal).join("\n"), @r"
    <word> this condition gives a string, not a boolean (write `word | length > 0`)
    <flag> this condition gives a string, not a boolean (write `flag | bool`)
    <n> this condition gives an integer, not a boolean (write `n != 0`)
    <nothing> this condition gives null, not a boolean (write `nothing is truthy`)
    <conf> this condition gives a dict, not a boolean (write `conf | length > 0`)
    <nothing> this condition gives null, not a boolean (write `nothing is truthy`)
    <n - 1> this condition gives an integer, not a boolean (write `(n - 1) != 0`)
    <'n > 1'> this condition gives a string, not a boolean (remove the quotes around it)
    <{{ n }} > 2> a condition cannot be put together from templates (leave out the braces: `n > 2`)
    <{{ n + 1 }} == {{ n }}> a condition cannot be put together from templates (leave out the braces: `(n + 1) == n`)
    < > this condition is empty (remove it, or write `true`)
    <word | regex_search('w')> this condition gives a string, not a boolean (write `word | regex_search('w') is not none`)
    <true if n < 1> this condition gives no value when its `if` is false (add `else false`)
    ");
    let unquoted = literal_condition(&Value::record([("word == \"a", "b\"".into())]), &scope.dialect).unwrap_err();
    assert!(described(&unquoted).contains("put the whole condition in quotes"));
}
