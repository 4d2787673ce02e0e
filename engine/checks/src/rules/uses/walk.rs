//! Notes the names, plugins, files and groups in one syntax tree.

use std::rc::Rc;

use kjinja_core::source::{Place, Snippet};
use kjinja_core::value::{Name, Value};
use kjinja_jinja::jinja::tree::{Argument, Body, CompareOperator, Expr, ExprKind, Passing, PluginCall, StatementKind};
use kjinja_jinja::jinja::walk::Piece;
use kjinja_plugins::PluginKind;

use super::{Certainty, NamedFile, PLACES_KEPT, Uses};

/// Whether an undefined value does harm where an expression stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guardedness {
    None,
    /// Behind `default` or `is defined`.
    Present,
}

pub(super) struct Walker<'a> {
    pub uses: &'a mut Uses,
    pub snippet: &'a Rc<Snippet>,
    pub certainty: Certainty,
    /// The strings that hold `{{ }}` themselves.
    pub nested: Vec<Rc<Snippet>>,
}

fn literal(expr: &Expr) -> Option<&Rc<str>> {
    match &expr.kind {
        ExprKind::Literal(Value::Str(text)) => Some(text),
        _ => None,
    }
}

/// The owner and key of `owner.key` or `owner['key']`.
fn member(expr: &Expr) -> Option<(&Expr, &Rc<str>)> {
    match &expr.kind {
        ExprKind::Attribute(owner, Value::Str(key)) => Some((owner, key)),
        ExprKind::Item(owner, key) => Some((owner, literal(key)?)),
        _ => None,
    }
}

fn is_named(expr: &Expr, wanted: &str) -> bool {
    matches!(expr.kind, ExprKind::Name(name) if *name.text() == *wanted)
}

fn positional(arguments: &[Argument], index: usize) -> Option<&Expr> {
    let argument = arguments.get(index)?;
    (argument.passing == Passing::Positional).then_some(&argument.value)
}

fn named<'a>(arguments: &'a [Argument], wanted: &str) -> Option<&'a Expr> {
    let is_wanted = |argument: &&Argument| matches!(&argument.passing, Passing::Named(name) if **name == *wanted);
    arguments.iter().find(is_wanted).map(|argument| &argument.value)
}

impl Walker<'_> {
    fn place(&self, expr: &Expr) -> Place {
        self.snippet.place(expr.at.range())
    }

    pub fn body(&mut self, body: &Body) {
        for statement in &body.statements {
            match &statement.kind {
                StatementKind::Text(_) => continue,
                StatementKind::Include { name, is_optional: false, .. } | StatementKind::Extends(name) => {
                    self.note_file("templates", name);
                }
                StatementKind::Import(import) => self.note_file("templates", &import.template),
                StatementKind::Capture(capture) => {
                    for filter in &capture.filters {
                        self.note_call(PluginKind::Filter, filter);
                    }
                }
                _ => {}
            }
            statement.pieces(&mut |piece| match piece {
                Piece::Evaluates(expr) => self.expression(expr, Guardedness::None),
                Piece::Sets(name) => drop(self.uses.locals.insert(name)),
                Piece::Branches(body) => self.body(body),
                Piece::Enters(frame, expressions) => {
                    self.uses.locals.extend(&frame.given);
                    for expr in expressions {
                        self.expression(expr, Guardedness::None);
                    }
                    self.body(&frame.body);
                }
            });
        }
    }

    fn expression(&mut self, expr: &Expr, guard: Guardedness) {
        // What the parts are guarded by. An undefined value passes through a key, a filter and an inline `if`.
        let mut inner = Guardedness::None;
        match &expr.kind {
            ExprKind::Name(name) => self.note_name(*name, expr, guard),
            ExprKind::Literal(Value::Str(text)) => drop(self.uses.literals.insert(text.clone())),
            ExprKind::Nested(snippet) => self.nested.push(snippet.clone()),
            ExprKind::Attribute(..) | ExprKind::Item(..) => {
                self.note_member(expr, guard);
                inner = guard;
            }
            ExprKind::Choice { .. } | ExprKind::Slice(..) => inner = guard,
            ExprKind::Filter(input, filter) => {
                self.note_call(PluginKind::Filter, filter);
                self.note_plugin_argument(filter);
                let is_guard = matches!(filter.short_name(), "default" | "d");
                self.expression(input, if is_guard { Guardedness::Present } else { guard });
                for argument in &filter.arguments {
                    self.expression(&argument.value, guard);
                }
                return;
            }
            ExprKind::Test(_, test) => {
                self.note_call(PluginKind::Test, test);
                if matches!(test.short_name(), "defined" | "undefined") {
                    inner = Guardedness::Present;
                }
            }
            ExprKind::Call(callee, arguments) => {
                // The name of a method is no key.
                if let ExprKind::Attribute(owner, method) = &callee.kind {
                    self.note_method(owner, method, arguments);
                    self.expression(owner, guard);
                    for argument in arguments {
                        self.expression(&argument.value, Guardedness::None);
                    }
                    return;
                }
                self.note_lookup(callee, arguments, guard);
            }
            ExprKind::Compare(sought, rest) => {
                if let (Some(group), [(CompareOperator::In | CompareOperator::NotIn, among)]) =
                    (literal(sought), &rest[..])
                    && (is_named(among, "group_names") || is_named(among, "groups"))
                {
                    self.note_group(group, sought);
                }
            }
            _ => {}
        }
        expr.kind.children(&mut |child| self.expression(child, inner));
    }

    fn note_name(&mut self, name: Name, expr: &Expr, guard: Guardedness) {
        let reads = self.uses.names.entry(name).or_default();
        reads.count += 1;
        reads.files.add(self.snippet);
        if guard == Guardedness::Present {
            reads.is_optional = true;
        } else if reads.unguarded.len() < PLACES_KEPT {
            reads.unguarded.push(self.snippet.place(expr.at.range()));
        }
    }

    /// Some keys are names themselves: those of `groups`, `vars`, `ansible_facts` and a host's variables.
    fn note_member(&mut self, expr: &Expr, guard: Guardedness) {
        let Some((owner, key)) = member(expr) else { return };
        self.note_key(key);
        match &owner.kind {
            ExprKind::Name(name) => match &*name.text() {
                "groups" => self.note_group(key, expr),
                "vars" => self.note_name(Name::new(key), expr, guard),
                "ansible_facts" if !key.starts_with("ansible_") => {
                    self.note_name(Name::new(&format!("ansible_{key}")), expr, guard);
                }
                _ => {}
            },
            ExprKind::Item(all, _) | ExprKind::Attribute(all, _) if is_named(all, "hostvars") => {
                self.note_name(Name::new(key), expr, guard);
            }
            _ => {}
        }
    }

    fn note_key(&mut self, key: &Rc<str>) {
        self.uses.keys.entry(key.clone()).or_default().add(self.snippet);
    }

    fn note_method(&mut self, owner: &Expr, method: &Value, arguments: &[Argument]) {
        if method.as_str() == Some("get")
            && let Some(first) = positional(arguments, 0)
            && let Some(key) = literal(first)
        {
            self.note_key(key);
            if is_named(owner, "groups") {
                self.note_group(key, first);
            }
        }
    }

    fn note_group(&mut self, group: &Rc<str>, expr: &Expr) {
        let place = self.place(expr);
        self.uses.groups.entry(group.clone()).or_insert((0, place)).0 += 1;
    }

    fn note_call(&mut self, kind: PluginKind, call: &PluginCall) {
        if self.certainty == Certainty::Jinja {
            self.uses.note_plugin(kind, &call.name, || self.snippet.place(call.at.range()));
        }
    }

    /// A plugin that is named in a string.
    fn note_named_plugin(&mut self, kind: PluginKind, expr: Option<&Expr>) {
        if let Some(expr) = expr
            && let Some(name) = literal(expr)
            && self.certainty == Certainty::Jinja
        {
            self.uses.note_plugin(kind, name, || self.snippet.place(expr.at.range()));
        }
    }

    fn note_plugin_argument(&mut self, filter: &PluginCall) {
        let tested =
            positional(&filter.arguments, 0).filter(|_| matches!(filter.short_name(), "selectattr" | "rejectattr"));
        if let Some(keys) = tested.or_else(|| named(&filter.arguments, "attribute")).and_then(literal) {
            keys.split('.').for_each(|key| self.note_key(&key.into()));
        }
        let (kind, index) = match filter.short_name() {
            "map" => (PluginKind::Filter, 0),
            "select" | "reject" => (PluginKind::Test, 0),
            "selectattr" | "rejectattr" => (PluginKind::Test, 1),
            _ => return,
        };
        self.note_named_plugin(kind, positional(&filter.arguments, index));
    }

    fn note_lookup(&mut self, callee: &Expr, arguments: &[Argument], guard: Guardedness) {
        if !["lookup", "query", "q"].iter().any(|function| is_named(callee, function)) {
            return;
        }
        self.note_named_plugin(PluginKind::Lookup, positional(arguments, 0));
        if let Some(ExprKind::Dict(entries)) = named(arguments, "template_vars").map(|given| &given.kind) {
            self.uses.locals.extend(entries.iter().filter_map(|(key, _)| literal(key)).map(|key| Name::new(key)));
        }
        if let Some(ExprKind::Call(_, entries)) = named(arguments, "template_vars").map(|given| &given.kind) {
            for entry in entries {
                if let Passing::Named(key) = &entry.passing {
                    self.uses.locals.insert(Name::new(key));
                }
            }
        }
        let Some(lookup) = positional(arguments, 0).and_then(literal) else { return };
        let Some(term) = positional(arguments, 1) else { return };
        let is_forgiven = named(arguments, "errors").is_some() || named(arguments, "default").is_some();
        match lookup.trim_start_matches("ansible.builtin.") {
            "vars" if let Some(name) = literal(term) => {
                self.note_name(Name::new(name), term, if is_forgiven { Guardedness::Present } else { guard });
            }
            "file" if !is_forgiven => self.note_file("files", term),
            "template" if !is_forgiven => self.note_file("templates", term),
            _ => {}
        }
    }

    fn note_file(&mut self, folder: &'static str, expr: &Expr) {
        if let Some(name) = literal(expr)
            && self.certainty == Certainty::Jinja
        {
            self.uses.files.push(NamedFile { folder, name: name.clone(), place: self.place(expr) });
        }
    }
}
