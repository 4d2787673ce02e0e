//! Seeded properties of generated expressions and templates.

use kjinja_core::source::{Budget, Snippet};
use kjinja_core::value::{Kind, Name, Unknown, Value};
use kjinja_jinja::jinja::tree::{Argument, CompareOperator, Expr, ExprKind, Passing};
use kjinja_jinja::jinja::{Entry, Syntax, parse};
use kjinja_jinja::templating::string;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::TestScope;

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Text from one of the patterns, with a piece in place of each `@` and an expression in place of each `$`.
fn filled(
    patterns: &'static [&'static str],
    piece: BoxedStrategy<String>,
    expression: BoxedStrategy<String>,
) -> impl Strategy<Value = String> {
    let three = |inner: BoxedStrategy<String>| [inner.clone(), inner.clone(), inner];
    (select(patterns), three(piece), three(expression)).prop_map(|(pattern, pieces, expressions)| {
        let (mut pieces, mut expressions) = (pieces.into_iter(), expressions.into_iter());
        let fill = |c: char| match c {
            '@' => pieces.next().unwrap(),
            '$' => expressions.next().unwrap(),
            _ => c.to_string(),
        };
        pattern.chars().map(fill).collect()
    })
}

fn expressions(
    leaves: &'static [&'static str],
    patterns: &'static [&'static str],
    depth: u32,
) -> BoxedStrategy<String> {
    let leaf = select(leaves).prop_map(String::from);
    leaf.prop_recursive(depth, 12, 2, move |inner| filled(patterns, inner, Just(String::new()).boxed())).boxed()
}

/// The tree as text in which every operation has parentheses.
fn printed(expr: &Expr) -> String {
    let all = |items: &[Expr], separator| items.iter().map(printed).collect::<Vec<_>>().join(separator);
    let optional = |expr: Option<&Expr>| expr.map(printed).unwrap_or_default();
    let arguments = |arguments: &[Argument]| {
        let each = arguments.iter().map(|Argument { passing, value }| match passing {
            Passing::Positional => printed(value),
            Passing::Named(name) => format!("{name}={}", printed(value)),
            Passing::Spread => format!("*{}", printed(value)),
            Passing::SpreadNamed => format!("**{}", printed(value)),
        });
        each.collect::<Vec<_>>().join(", ")
    };
    let symbol =
        |comparison: &CompareOperator| ["==", "!=", "<", "<=", ">", ">=", "in", "not in"][*comparison as usize];
    let inner = match &expr.kind {
        ExprKind::Literal(value) => value.to_repr(),
        ExprKind::Nested(template) => Value::from(template.text.clone()).to_repr(),
        ExprKind::Name(name) => name.to_string(),
        ExprKind::List(items) => format!("[{}]", all(items, ", ")),
        ExprKind::Tuple(items) => items.iter().map(|item| printed(item) + ",").collect(),
        ExprKind::Dict(entries) => {
            format!(
                "{{{}}}",
                entries.iter().map(|(key, value)| format!("{}: {},", printed(key), printed(value))).collect::<String>()
            )
        }
        ExprKind::Attribute(owner, key) => format!("{}.{}", printed(owner), key.to_text()),
        ExprKind::Item(owner, key) => format!("{}[{}]", printed(owner), printed(key)),
        ExprKind::Slice(owner, bounds) => {
            format!("{}[{}]", printed(owner), bounds.each_ref().map(|bound| optional(bound.as_ref())).join(":"))
        }
        ExprKind::Not(operand) => format!("not {}", printed(operand)),
        ExprKind::Negate(operand) => format!("-{}", printed(operand)),
        ExprKind::Positive(operand) => format!("+{}", printed(operand)),
        ExprKind::Binary(operator, left, right) => {
            format!("{} {} {}", printed(left), operator.symbol(), printed(right))
        }
        ExprKind::Concat(pieces) => all(pieces, " ~ "),
        ExprKind::Compare(first, rest) => {
            rest.iter().fold(printed(first), |text, (it, next)| format!("{text} {} {}", symbol(it), printed(next)))
        }
        ExprKind::And(left, right) => format!("{} and {}", printed(left), printed(right)),
        ExprKind::Or(left, right) => format!("{} or {}", printed(left), printed(right)),
        ExprKind::Choice { test, then, otherwise } => {
            let word = if otherwise.is_some() { " else " } else { "" };
            format!("{} if {}{word}{}", printed(then), printed(test), optional(otherwise.as_deref()))
        }
        ExprKind::Filter(input, it) => format!("{} | {}({})", printed(input), it.name, arguments(&it.arguments)),
        ExprKind::Test(input, it) => format!("{} is {}({})", printed(input), it.name, arguments(&it.arguments)),
        ExprKind::Call(callee, given) => format!("{}({})", printed(callee), arguments(given)),
    };
    format!("({inner})")
}

fn reprinted(source: &str) -> Option<String> {
    let syntax = Syntax::new(Entry::Expression, &TestScope::new(22, "{}").dialect);
    parse(&Snippet::new(source, None), &syntax, &Budget::default()).ok()?.sole_expression().map(printed)
}

/// minijinja's tree, without its places.
fn second_opinion(source: &str) -> Option<String> {
    let tree = format!("{:?}", minijinja::machinery::parse_expr(source).ok()?);
    let is_place = |word: &&str| word.starts_with('@') || (word.contains(':') && word.contains('-'));
    Some(tree.split([' ', ',', ')', ']']).filter(|word| !is_place(word)).collect())
}

const OPERANDS: &[&str] =
    &["a", "b", "1", "2.5", "1_000", "'x'", r#""it's\n""#, "'{{ a }}'", "true", "none", "[]", "{}"];

/// No parentheses are added, so that precedence decides.
const GRAMMAR: &[&str] = &[
    "@ + @",
    "@ - @",
    "@ * @",
    "@ / @",
    "@ // @",
    "@ % @",
    "@ ** @",
    "@ ~ @",
    "@ == @",
    "@ < @",
    "@ >= @",
    "@ in @",
    "@ and @",
    "@ or @",
    "(not @)",
    "not a",
    "-@",
    "@ if @ else @",
    "(@ if @)",
    "(@)",
    "[@, @]",
    "{@: @}",
    "(@).key",
    "@[@]",
    "@[@:@]",
    "@[::@]",
    "f(@, k=@)",
    "f(*@, **@)",
    "@ | f",
    "@ | f(@)",
    "@ is t(@)",
    "(@, @)",
];

const VARIABLES: &str =
    "{n: 2, zero: 0, t: true, f: false, s: ab, e: '', l: [1, 2], bare: [], d: {k: 1, l: [a]}, z: null}";
const NAMES: &[&str] = &["n", "zero", "t", "f", "s", "e", "l", "bare", "d", "z"];
const LEAVES: &[&str] =
    &["n", "zero", "t", "f", "s", "e", "l", "bare", "d", "z", "x", "typo", "1", "'k'", "true", "false"];
const OPERATIONS: &[&str] = &[
    "(@ + @)",
    "(@ * @)",
    "(@ // @)",
    "(@ ~ @)",
    "(@ == @)",
    "(@ < @ < @)",
    "(@ in @)",
    "(@ and @)",
    "(@ or @)",
    "(not @)",
    "(@ if @ else @)",
    "(@ if @)",
    "[@, @]",
    "{@: @}",
    "@[@]",
    "(@).k",
    "@[@:]",
    "(@).get(@)",
    "(@).items()",
    "range(@)",
    "dict(@, a=@)",
    "(@ | default(@))",
    "(@ | default(@, true))",
    "(@ | length)",
    "(@ | list)",
    "(@ | first)",
    "(@ | join(@))",
    "(@ | string)",
    "(@ | int)",
    "(@ | select | list)",
    "(@ is defined)",
    "(@ is string)",
];
const STATEMENTS: &[&str] = &[
    "{{ $ }}",
    "@@",
    "@.",
    "{% if $ %}@{% endif %}",
    "{% if $ %}@{% elif $ %}@{% else %}@{% endif %}",
    "{% set x = $ %}@",
    "{% for x in $ %}@{% endfor %}",
    "{% for x in l if $ %}{{ loop.index }}{{ loop.last }}@{% else %}@{% endfor %}",
    "{% set _ = l.append($) %}@",
    "{% set _ = d.update(k=$) %}@",
    "{% set x %}@{% endset %}@",
    "{% set x, n = $ %}@",
    "{% macro m(x) %}@{% endmacro %}{{ m($) }}",
];

fn templates() -> impl Strategy<Value = String> {
    let expression = expressions(LEAVES, OPERATIONS, 2);
    let print = expression.clone().prop_map(|expression| format!("{{{{ {expression} }}}}"));
    print.prop_recursive(3, 8, 2, move |inner| filled(STATEMENTS, inner, expression.clone()))
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn a_printed_tree_parses_to_the_same_tree(source in expressions(OPERANDS, GRAMMAR, 4)) {
        let (ours, theirs) = (reprinted(&source), second_opinion(&source));
        prop_assert!(ours.is_some() || theirs.is_none(), "only minijinja accepts it");
        if let Some(ours) = ours {
            prop_assert_eq!(reprinted(&ours), Some(ours.clone()));
            prop_assert!(theirs.is_none() || theirs == second_opinion(&ours), "minijinja does not read it as {}", ours);
        }
    }

    /// With the known value as its usual one, the usual result is the known result too.
    #[test]
    fn an_unknown_in_place_of_a_value_makes_nothing_fail(
        source in templates(),
        hidden in proptest::sample::subsequence(NAMES, 1..5),
        (minor, keeps_kind, keeps_usual) in (select(&[12, 18, 22][..]), any::<bool>(), any::<bool>()),
    ) {
        let (mut scope, snippet) = (TestScope::new(minor, VARIABLES), Snippet::new(source, None));
        let Ok(known) = string(&snippet, &scope) else { return Ok(()) };
        for name in hidden {
            let value = &mut scope.variables[&Name::new(name)];
            let kind: Option<Kind> = value.kind().filter(|_| keeps_kind);
            *value = Unknown::new(name, None).of_kind(kind).usually(keeps_usual.then(|| value.clone())).into();
        }
        let result = string(&snippet, &scope).map_err(|error| TestCaseError::fail(error.message.clone()))?;
        if !result.has_unknown() {
            prop_assert_eq!(result.to_repr(), known.to_repr(), "a result that is claimed as certain");
        }
        if keeps_usual {
            prop_assert!(scope.failures.borrow().iter().all(|(_, doubt)| doubt.is_usual != Some(true)));
        }
    }
}
