//! The rule `shared-address`.

use std::rc::Rc;

use kjinja_core::source::{Result, Span};
use kjinja_core::value::Value;
use kjinja_jinja::jinja::StretchKind;
use kjinja_project::inventory::HostId;
use kjinja_run::RunState;
use kjinja_run::executor::{ActionCall, Event, Moment};
use rustc_hash::FxHashMap;

use crate::report::Severity;
use crate::rules::{Check, Draft, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "shared-address",
    about: "A host's default address is used as its own, but other hosts have the same one.",
    page: include_str!("pages/shared-address.md"),
};

/// These keep their arguments on the deploying machine.
const HARMLESS_MODULES: [&str; 7] = ["set_fact", "set_stats", "debug", "assert", "fail", "add_host", "group_by"];

#[derive(Default)]
pub(in crate::rules) struct SharedAddresses {
    /// Where each address was first used. One repair mends all of its uses, so they are one finding.
    first_uses: FxHashMap<Rc<str>, Span>,
}

impl Check for SharedAddresses {
    fn singles_out(&self, host: HostId, state: &RunState) -> bool {
        state.machines().shared_address(host, &state.host_name(host)).is_some()
    }

    fn see(&mut self, event: &Event<'_>, findings: &mut Findings) -> Result<()> {
        let &Event::Called { at, call } = event else { return Ok(()) };
        let name = at.view.state.host_name(at.host);
        if let Some((address, other)) = at.view.state.machines().shared_address(at.host, &name)
            && let Some(span) = place_of_use(at, call, &address)
        {
            let span = self.first_uses.entry(address.clone()).or_insert(span);
            findings.report(&RULE, Severity::Warning, Some(span), Some(at), || Draft {
                label: format!("gives {address}"),
                help: Some("give each host an address of its own in the inventory, or read another interface's".into()),
                ..Draft::new(format!("{name}'s default address {address} is used here, but {other} has the same one"))
            });
        }
        Ok(())
    }
}

fn place_of_use(at: Moment<'_>, call: &ActionCall, address: &str) -> Option<Span> {
    if HARMLESS_MODULES.contains(&&*call.module) {
        return None;
    }
    let mut stretches = call.output.iter().flat_map(|output| &output.rendered.stretches);
    let printed = stretches.find(|it| matches!(&it.kind, StretchKind::Printed(value) if mentions(value, address)));
    printed.and_then(|stretch| stretch.from.span()).or_else(|| {
        let (name, _) = call.args.as_dict()?.iter().find(|(_, value)| mentions(value, address))?;
        Some(at.step.task.action.arg_span(name.as_str()?).clone())
    })
}

fn mentions(value: &Value, address: &str) -> bool {
    match value {
        Value::Str(text) => text.split(|c: char| !c.is_ascii_digit() && c != '.').any(|word| word == address),
        Value::List(list) => list.iter().any(|item| mentions(item, address)),
        Value::Dict(dict) => dict.values().any(|entry| mentions(entry, address)),
        Value::Unknown(unknown) => unknown.usual.as_ref().is_some_and(|usual| mentions(usual, address)),
        _ => false,
    }
}
