//! The words that each part of a playbook takes in each version of Ansible, and the values that it refuses to load.

use std::sync::LazyLock;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{At, Error, ErrorKind, OrderBy, Result, near_miss, word_offsets};
use kjinja_core::value::{Name, Value};
use kjinja_core::yaml::Node;
use kjinja_plugins::to_bool;
use rustc_hash::FxHashMap;

use super::{invalid, one_or_many};

/// By place and word: the minor versions that take it there, or nothing for all.
type Words = FxHashMap<&'static str, FxHashMap<&'static str, &'static str>>;

static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let mut places = Words::default();
    for line in include_str!("words.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split(' ');
        let place = words.next().unwrap_or_default();
        places.insert(place, words.map(|word| word.split_once('@').unwrap_or((word, ""))).collect());
    }
    places
});

const PYTHON_KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";
const JINJA_KEYWORDS: &str = "False None True false none not true";
const DEBUGGER_MODES: [&str; 5] = ["always", "never", "on_failed", "on_unreachable", "on_skipped"];

/// Whether a row of `words.txt` has a word in this version.
pub fn takes(place: &str, word: &str, dialect: &Dialect) -> bool {
    WORDS[place].get(word).is_some_and(|minors| minors.is_empty() || dialect.is_among(minors))
}

/// The word of a row that `word` may be a typo of.
pub(super) fn nearest(place: &str, word: &str, dialect: &Dialect) -> Option<&'static str> {
    let mut words: Vec<_> = WORDS[place].keys().copied().filter(|known| takes(place, known, dialect)).collect();
    words.order();
    near_miss(word, words)
}

/// Refuses a key that a row of `words.txt` lacks. `title` names the place in a sentence.
pub(super) fn check_word(place: &str, title: &str, key: &Node, dialect: &Dialect) -> Result<()> {
    let word = key.as_str().unwrap_or(key.span.text());
    if takes(place, word, dialect) {
        return Ok(());
    }
    let error = invalid(format!("`{word}` is not a keyword of {title}"), &key.span);
    Err(match nearest(place, word, dialect) {
        _ if WORDS[place].contains_key(word) => error.help("only other versions of Ansible have it"),
        Some(meant) => error.help(format!("did you mean `{meant}`?")),
        None => error,
    })
}

pub fn check_variable_name(name: &str, dialect: &Dialect) -> Result<()> {
    let keywords = if dialect.refuses_python_keywords { PYTHON_KEYWORDS } else { JINJA_KEYWORDS };
    let help = match Name::is_valid(name) {
        true if word_offsets(keywords, name).next().is_none() => return Ok(()),
        true => "it is a reserved word; choose another",
        false => "use letters, digits and `_`",
    };
    Err(Error::new(ErrorKind::InvalidPlaybook, format!("`{name}` cannot be a variable's name")).help(help))
}

/// For a map that holds nothing but keywords.
pub(super) fn check_values(holder: &Node, dialect: &Dialect) -> Result<()> {
    for (key, value) in holder.entries() {
        check_value(key.as_str().unwrap_or_default(), value, dialect)?;
    }
    Ok(())
}

/// Refuses a value that, as it is written, cannot be of its keyword's type.
pub(super) fn check_value(word: &str, value: &Node, dialect: &Dialect) -> Result<()> {
    if word == "vars" {
        return check_vars(value, dialect);
    }
    match wanted_instead(word, value, dialect) {
        Some(wanted) => Err(invalid(format!("`{word}` must be {wanted}"), &value.span)),
        None => Ok(()),
    }
}

/// Refuses a role's `meta/main.yml`.
pub(super) fn check_metadata(meta: &Node, dialect: &Dialect) -> Result<()> {
    if !meta.is_map() && !is_empty(meta) {
        return Err(invalid(format!("a role's metadata must be a dict, but this is {}", meta.describe()), &meta.span));
    }
    for (key, value) in meta.entries() {
        check_word("meta", "a role's metadata", key, dialect)?;
        if key.as_str() == Some("dependencies") && !value.is_list() && !is_empty(value) {
            return Err(invalid("`dependencies` must be a list", &value.span).help("start each with `- `"));
        }
    }
    check_values(meta, dialect)
}

fn is_empty(node: &Node) -> bool {
    node.is_null()
        || node.as_str() == Some("")
        || node.as_scalar().is_none() && node.items().is_empty() && node.entries().is_empty()
}

fn wanted_instead(word: &str, node: &Node, dialect: &Dialect) -> Option<&'static str> {
    let literal = node.as_scalar().filter(|value| !matches!(value, Value::Pending(_) | Value::None));
    let is_text = |node: &Node| node.as_str().is_some();
    let is_flag = || literal.is_none_or(|value| to_bool(value).is_some());
    let is_number = || literal.is_none_or(|value| value.to_text().trim().trim_end_matches('%').parse::<f64>().is_ok());
    let (is_fit, wanted) = match word {
        "name" | "become_exe" | "become_flags" | "become_method" | "become_user" | "connection" | "delegate_to"
        | "fact_path" | "order" | "remote_user" | "strategy" => (node.as_scalar().is_some(), "text"),
        "label" | "loop_var" | "index_var" if dialect.loop_control_takes_text => (node.as_scalar().is_some(), "text"),
        "debugger" => (
            literal.is_none_or(|mode| DEBUGGER_MODES.contains(&&*mode.to_text())),
            "`always`, `never`, `on_failed`, `on_unreachable` or `on_skipped`",
        ),
        "gather_facts" | "force_handlers" => (is_flag(), "true or false"),
        "extended" if dialect.checks_loop_control => (is_flag(), "true or false"),
        "gather_timeout" | "max_fail_percentage" => (is_number(), "a number"),
        "pause" if dialect.checks_loop_control => (is_number(), "a number"),
        "hosts" => {
            let is_pattern = |node: &Node| node.as_str().is_some_and(|text| !text.is_empty());
            (
                node.is_null() || is_pattern(node) || !node.items().is_empty() && node.items().iter().all(is_pattern),
                "a pattern, or a list of them",
            )
        }
        "tags" => (
            is_text(node) || node.is_list() && node.items().iter().all(|tag| tag.as_scalar().is_some()),
            "text or a list",
        ),
        "listen" if dialect.topics_are_text => (one_or_many(node).iter().all(is_text), "text or a list of text"),
        "roles" => (node.is_list() || node.is_null(), "a list"),
        "module_defaults" => (one_or_many(node).iter().all(Node::is_map), "a dict, or a list of them"),
        "loop_control" => (node.is_map(), "a dict"),
        "block" | "rescue" | "always" => (!node.is_null(), "a list of tasks"),
        _ => return None,
    };
    (!is_fit).then_some(wanted)
}

fn check_vars(vars: &Node, dialect: &Dialect) -> Result<()> {
    if vars.is_list() && !dialect.vars_may_be_a_list {
        let error = invalid("`vars` must be a dict, but this is a list", &vars.span);
        return Err(error.help("leave out the dashes: Ansible takes a list only up to 2.17"));
    }
    for (name, _) in one_or_many(vars).iter().flat_map(Node::entries) {
        let Some(text) = name.as_str() else {
            return Err(invalid(format!("`{}` cannot be a variable's name", name.span.text()), &name.span));
        };
        check_variable_name(text, dialect).at(&name.span)?;
    }
    Ok(())
}
