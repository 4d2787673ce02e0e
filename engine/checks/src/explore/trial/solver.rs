//! Finds changes that make conditions true or false.
//!
//! `and`, `or`, `not` and variables that stand for a condition are taken apart. For what remains it guesses, and
//! evaluates the expression again under each guess, so it needs no model of what filters and tests do.

use std::cell::Cell;
use std::rc::Rc;

use kjinja_core::source::Snippet;
use kjinja_core::value::{Name, Pending, Truth, Value, ops};
use kjinja_jinja::jinja::Scope;
use kjinja_jinja::jinja::tree::{Expr, ExprKind, Template};
use kjinja_jinja::templating::{self, Form};
use kjinja_project::playbooks::Loop;

use super::super::changes::{Changes, Choice, Names, Parameter, SYSTEM};
use super::candidates::Candidates;
use super::hints::{self, member, unfiltered};
use super::settings::TrialSettings;

const MOST_WAYS: usize = 6;
/// How many variables deep a condition is followed.
const DEEPEST: usize = 4;
/// Bounds the work for one goal.
const EVALUATIONS: usize = 400;
/// Of the variables behind an expression that cannot be taken apart, so many are tried.
const MOST_SETTINGS: usize = 12;

/// Each entry is enough by itself. One without changes means that the conditions hold already.
pub(super) type Ways = Vec<Changes>;

pub(super) struct Solver<'a> {
    settings: TrialSettings<'a>,
    looping: Option<&'a Loop>,
    /// Inside a template, the names that it takes from outside.
    free: Option<&'a Names>,
    evaluations: Cell<usize>,
}

/// An expression, and what it should be.
#[derive(Clone, Copy)]
struct Claim<'a> {
    snippet: &'a Rc<Snippet>,
    tree: &'a Template,
    expr: &'a Expr,
    wanted: bool,
    depth: usize,
}

fn distinct(ways: impl IntoIterator<Item = Changes>) -> Ways {
    ways.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().take(MOST_WAYS).collect()
}

impl<'a> Solver<'a> {
    pub fn new(settings: TrialSettings<'a>, looping: Option<&'a Loop>, free: Option<&'a Names>) -> Self {
        Self { settings, looping, free, evaluations: Cell::new(0) }
    }

    /// Ways to meet all of these. A condition that no change can meet leaves none.
    pub fn all<'s>(&self, conditions: impl IntoIterator<Item = (&'s Rc<Snippet>, Form, bool)>) -> Ways {
        conditions.into_iter().fold(vec![Changes::default()], |ways, (snippet, form, wanted)| {
            distinct(ways.iter().flat_map(|so_far| self.snippet(snippet, form, wanted, so_far, 0)))
        })
    }

    fn snippet(&self, snippet: &Rc<Snippet>, form: Form, wanted: bool, so_far: &Changes, depth: usize) -> Ways {
        let Some(tree) = self.settings.knowledge.tree(snippet, form, self.settings.view.budget()) else {
            return Vec::new();
        };
        let claim = |expr| Claim { snippet, tree: &tree, expr, wanted, depth };
        tree.sole_expression().map_or_else(Vec::new, |expr| self.solve(claim(expr), so_far))
    }

    fn solve(&self, claim: Claim<'_>, so_far: &Changes) -> Ways {
        let part = |expr| Claim { expr, ..claim };
        match (&unfiltered(claim.expr).kind, claim.wanted) {
            (ExprKind::Not(inner), wanted) => self.solve(Claim { wanted: !wanted, ..part(inner) }, so_far),
            (ExprKind::And(left, right), true) | (ExprKind::Or(left, right), false) => {
                distinct(self.solve(part(left), so_far).iter().flat_map(|so_far| self.solve(part(right), so_far)))
            }
            (ExprKind::And(left, right) | ExprKind::Or(left, right), _) => {
                let ways = [left, right].map(|side| self.solve(part(side), so_far)).concat();
                if ways.contains(so_far) { vec![so_far.clone()] } else { distinct(ways) }
            }
            _ => self.leaf(claim, so_far),
        }
    }

    fn leaf(&self, claim: Claim<'_>, so_far: &Changes) -> Ways {
        let mut names = Names::new();
        claim.expr.walk(&mut |expr| match &expr.kind {
            ExprKind::Name(name) => names.insert(name.text()),
            _ => names.extend(member(expr).map(|(_, key)| key)),
        });
        if let Some(item) = self.looping.and_then(|it| it.item_name.as_str()).filter(|item| names.contains(item)) {
            let ways = self.follow(&self.items_entries(claim.expr, item), claim, so_far);
            return if ways.is_empty() { vec![so_far.clone()] } else { ways };
        }
        if self.may_hold(claim, so_far) || self.reads_own_name(claim.expr) {
            return vec![so_far.clone()];
        }
        let mut ways = self.guess(claim, &names, so_far);
        if let Some(name) = hints::variable(claim.expr).filter(|_| ways.is_empty()) {
            ways = self.follow(&self.definitions(name), claim, so_far);
            ways.retain(|way| way != so_far);
        }
        if ways.is_empty() {
            ways = self.of_the_run(claim, &names, so_far);
        }
        // A condition that fails under the changes so far is a bug that a run should see.
        let fails = || self.value(claim, so_far).is_none_or(|value| value.is_undefined());
        if ways.is_empty() && fails() { vec![so_far.clone()] } else { ways }
    }

    /// What a template sets for itself cannot be evaluated from outside, so it is taken to fit.
    fn reads_own_name(&self, expr: &Expr) -> bool {
        let mut is_own = false;
        expr.walk(&mut |expr| is_own |= matches!(expr.kind, ExprKind::Name(name) if !self.is_free(&name.text())));
        is_own
    }

    fn is_free(&self, name: &str) -> bool {
        self.free.is_none_or(|free| free.contains(name))
    }

    fn guess(&self, claim: Claim<'_>, names: &Names, so_far: &Changes) -> Ways {
        let Self { settings, .. } = self;
        let evaluate = |expr: &Expr| self.value(Claim { expr, ..claim }, so_far).filter(|it| !it.has_unknown());
        let evaluate = |expr: &Expr| {
            let (value, taint) = settings.view.tainted(|| evaluate(expr));
            value.filter(|it| !it.is_undefined() && !taint.has(kjinja_run::vars::Taint::SECRET)).map(|it| it.to_json())
        };
        let suggested = Candidates { settings: *settings, evaluate: &evaluate }.suggested(claim.expr);
        let that_work = |guesses: Vec<(Parameter, Choice)>| {
            let untouched = guesses.into_iter().filter(|(parameter, _)| !so_far.contains_key(parameter));
            distinct(
                untouched
                    .map(|(parameter, choice)| so_far.with(parameter, choice))
                    .filter(|way| self.may_hold(claim, way)),
            )
        };
        let mut variables = Names::new();
        claim.expr.walk(&mut |expr| variables.extend(hints::variable(expr).map(Name::text)));
        let own: Vec<_> = variables.iter().filter_map(|name| settings.setting(name)).collect();
        let alternatives =
            |setting| settings.alternatives(setting).into_iter().map(|choice| (setting.parameter(), choice));
        let ways = that_work(suggested.into_iter().chain(own.iter().flat_map(alternatives)).collect());
        if !ways.is_empty() {
            return ways;
        }
        let unset = own.iter().filter(|setting| setting.is_unset());
        let ways = that_work(unset.map(|setting| (setting.parameter(), Choice::input(&setting.name))).collect());
        if !ways.is_empty() {
            return ways;
        }
        let behind = settings.knowledge.dependencies(names);
        let others = behind.iter().filter(|name| !names.contains(name)).filter_map(|name| settings.setting(name));
        let others: Vec<_> = others.filter(|it| !settings.alternatives(it).is_empty()).take(MOST_SETTINGS).collect();
        let systems = settings.knowledge.systems.names().filter(|_| behind.contains(SYSTEM));
        let systems = systems.map(|system| (Parameter::System, Choice::flag(system)));
        that_work(others.iter().flat_map(alternatives).chain(systems).collect())
    }

    /// Groups and flags cannot be supposed, so these are not tried first.
    fn of_the_run(&self, claim: Claim<'_>, names: &Names, so_far: &Changes) -> Ways {
        let view = self.settings.view;
        let mut changes = Vec::new();
        claim.expr.walk(&mut |expr| {
            let (Some(group), Some(host)) = (hints::group(expr), view.host) else { return };
            let inventory = view.state.inventory();
            let has_hosts = inventory.groups().field(group).and_then(Value::as_list).is_some_and(|it| !it.is_empty());
            let change = match has_hosts {
                false if !inventory.is_implicit(host) => format!("{group}:{}", inventory.name(host)),
                true if self.settings.knowledge.hints.optional_groups.contains(group) => format!("!{group}"),
                _ => return,
            };
            changes.push((Parameter::Group(group.to_owned()), Choice::flag(change)));
        });
        let flags = [(Parameter::Limit, Choice::flag("all,localhost")), (Parameter::Check, Choice::flag(""))];
        changes.extend(flags.into_iter().filter(|(parameter, _)| names.contains(parameter.name())));
        distinct(changes.into_iter().map(|(parameter, choice)| so_far.with(parameter, choice)))
    }

    /// Solves the claim for each of the templates that its expression stands for.
    fn follow(&self, written: &[Value], claim: Claim<'_>, so_far: &Changes) -> Ways {
        let outside = Self { free: None, evaluations: self.evaluations.clone(), ..*self };
        let ways = distinct(written.iter().filter(|_| claim.depth < DEEPEST).flat_map(|value| match value {
            Value::Pending(pending) if let Pending::Template(snippet) = &**pending => {
                outside.snippet(snippet, Form::String, claim.wanted, so_far, claim.depth + 1)
            }
            _ => Vec::new(),
        }));
        self.evaluations.set(outside.evaluations.get());
        ways
    }

    fn definitions(&self, name: Name) -> Vec<Value> {
        let winner = self.settings.view.definitions(name).into_iter().take(1).map(|it| it.definition.value.clone());
        winner.chain(self.settings.knowledge.assigned.get(&*name.text()).into_iter().flatten().cloned()).collect()
    }

    /// For `item.enabled`, that entry of each item that the loop writes out.
    fn items_entries(&self, expr: &Expr, item: &str) -> Vec<Value> {
        let entry = member(unfiltered(expr)).filter(|(owner, _)| hints::variable(owner) == Some(Name::new(item)));
        let (Some((_, key)), Some(looping)) = (entry, self.looping) else { return Vec::new() };
        let items = looping.items.value.as_list().into_iter().flat_map(|items| items.iter());
        items.filter_map(|item| item.field(key).cloned()).collect()
    }

    fn may_hold(&self, claim: Claim<'_>, changes: &Changes) -> bool {
        let value = self.value(claim, changes).filter(|value| !value.is_undefined());
        value.and_then(|value| ops::truth(&value).ok()).is_some_and(|truth| match truth {
            Truth::Maybe(..) => true,
            known => known.known() == Some(claim.wanted),
        })
    }

    fn value(&self, claim: Claim<'_>, changes: &Changes) -> Option<Value> {
        let TrialSettings { view, knowledge, .. } = self.settings;
        if self.evaluations.replace(self.evaluations.get() + 1) >= EVALUATIONS {
            return None;
        }
        let mut variables = Vec::new();
        for (parameter, choice) in changes.iter() {
            match parameter {
                Parameter::Variable(name) => {
                    variables.push((Name::new(name), knowledge.value_of(choice, view.budget())?))
                }
                Parameter::System => {
                    variables.extend(knowledge.systems.variables(&choice.text, view.get("ansible_facts").ok()?))
                }
                _ => {}
            }
        }
        view.supposing(variables, || templating::part(claim.snippet, claim.tree, claim.expr, view)).ok()
    }
}
