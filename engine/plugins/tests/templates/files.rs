use kjinja_core::source::{Budget, Snippet};
use kjinja_core::value::Map;
use kjinja_jinja::jinja::StretchKind;
use kjinja_jinja::templating::{Form, file, inspect};

use super::{TestScope, unknowns};

/// Each stretch as `kind[text]`. They must cover the text in order.
fn stretches(scope: &TestScope, source: &str) -> String {
    let (_, rendered) = file(&Snippet::new(source, None), &Map::default(), scope).unwrap();
    let pieces = || rendered.stretches.iter().map(|stretch| (&stretch.kind, &rendered.text[stretch.range.clone()]));
    assert_eq!(pieces().map(|(_, text)| text).collect::<String>(), rendered.text);
    let marked = pieces().map(|(kind, text)| match kind {
        StretchKind::Literal => text.to_owned(),
        StretchKind::Printed(_) => format!("value[{text}]"),
        StretchKind::Secret => format!("secret[{text}]"),
        StretchKind::Placeholder => format!("placeholder[{text}]"),
    });
    marked.collect()
}

#[test]
fn a_file_shows_usual_branches_and_one_placeholder_for_the_others() {
    let source = "a={{ port }}\n{% if on %}\nb={{ U }}\n{% else %}\nb=0\n{% endif %}\n{% for x in U %}\n- {{ x }}\n{% endfor %}\nend\n";
    let wanted = "a=value[80]\nb=placeholder[__unknown:U__]\nplaceholder[__unknown:U__\n]end\n";
    for minor in [12, 18, 22] {
        assert_eq!(stretches(&unknowns::scope(minor), source), wanted);
    }
}

#[test]
fn a_secret_is_followed_through_names_loops_macros_and_lists() {
    for minor in [12, 22] {
        let scope = TestScope::new(minor, "{password: pw, user: ann}");
        let shown = |source| stretches(&scope, source);
        assert_eq!(shown("{{ user }}:{{ password }}:{{ password | upper }}"), "value[ann]:secret[pw]:secret[PW]");
        assert_eq!(
            shown("{% set p = password %}{% for c in p %}{{ c }}{% endfor %}{{ user }}"),
            "secret[p]secret[w]value[ann]"
        );
        assert_eq!(shown("{% macro m() %}{{ password }}{% endmacro %}{{ m() }}"), "secret[pw]");
        assert_eq!(shown("{% set l = [] %}{% set _ = l.append(password) %}{{ l[0] }}"), "secret[pw]");
        assert_eq!(shown("{% set ns = namespace() %}{% set ns.p = password %}{{ ns.p }}"), "secret[pw]");
    }
}

#[test]
fn coverage_and_inspection_name_the_same_bodies() {
    let scope = unknowns::scope(22);
    let source = "{% if n < 0 %}A{% elif U %}B{% else %}{% for x in names %}C{% else %}D{% endfor %}{% endif %}";
    let snippet = Snippet::new(source, None);
    file(&snippet, &Map::default(), &scope).unwrap();
    assert_eq!(*scope.entered.borrow(), ["B", "{% for x in names %}C{% else %}D{% endfor %}", "C", "C"]);

    let branches = inspect(&snippet, Form::File, &scope.dialect, &Budget::default()).unwrap().branches;
    let branches = branches.iter().map(|branch| {
        let conditions =
            branch.conditions.iter().map(|(test, holds)| format!(" {}{}", if *holds { "" } else { "!" }, test.text()));
        source[branch.body.clone()][..1].to_owned() + &conditions.collect::<String>()
    });
    assert_eq!(
        Vec::from_iter(branches),
        ["A n < 0", "B !n < 0 U", "{ !n < 0 !U", "C !n < 0 !U names", "D !n < 0 !U !names"]
    );
}

#[test]
fn inspection_finds_the_names_that_come_from_outside() {
    let source = "{% set a = b %}{% for c in d if c > e %}{{ a }}{{ c.f }}{{ loop.index }}{% endfor %}{{ c }}\
                  {% macro m(g, h=i) %}{{ g }}{{ lookup('vars', '{{ j }}') }}{% endmacro %}{{ m(k['l']) }}";
    let found =
        inspect(&Snippet::new(source, None), Form::String, &TestScope::new(22, "{}").dialect, &Budget::default())
            .unwrap();
    assert_eq!(
        Vec::from_iter(found.names.iter().map(|(_, place)| place.text())),
        ["b", "d", "e", "c", "i", "lookup", "k"]
    );
    assert_eq!(found.words.join(" "), "f index vars l j");
}

#[test]
fn a_file_from_windows_reads_like_any_other() {
    let scope = TestScope::new(22, "{n: 5}");
    let source = "#jinja2: lstrip_blocks: True\r\n\t{% if\u{a0}n %}\r\n{{ 'C:\\\\users' }} \r\n{% endif %}\r\n{% raw %}\r\n{% endraw %}é\r\n";
    assert_eq!(stretches(&scope, source), "value[C:\\users] \n\né\n");
}
