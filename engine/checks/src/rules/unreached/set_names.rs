//! Every name that something in a project, its inventory or Ansible itself could set, and where.

use std::rc::Rc;

use kjinja_core::source::Span;
use kjinja_core::value::{Dict, Layer, Map, Name, NameMap, Value};
use kjinja_project::playbooks::{ActionKind, Task};
use kjinja_run::machine::Identity;
use kjinja_run::vars::View;

use crate::rules::Ending;
use crate::rules::uses::Uses;

/// What Ansible and Jinja provide without a prefix.
const PLAIN_NAMES: &str = "item omit hostvars groups group_names inventory_hostname inventory_hostname_short \
    inventory_dir inventory_file playbook_dir play_hosts role_name role_names role_path role_uuid vars environment \
    template_host template_uid template_path template_fullpath template_destpath template_mtime template_run_date \
    lookup query q now undef range dict namespace cycler joiner lipsum loop self super caller varargs kwargs _task \
    discovered_interpreter_python gather_subset module_setup";

/// What follows `ansible_` in the names of its own variables and of a connection's.
const PREFIXED_NAMES: &str = "become become_exe become_flags become_method become_pass become_password become_user \
    check_mode collection_name config_file connection delegated_vars dependent_role_names diff_mode facts \
    failed_result failed_task forks host index_var inventory_sources limit local loop loop_var managed \
    parent_role_names parent_role_paths password pipelining play_batch play_hosts play_hosts_all play_name \
    play_role_names playbook_python port private_key_file python_interpreter role_name role_names run_tags \
    search_path shell_executable shell_type skip_tags ssh_args ssh_common_args ssh_extra_args ssh_host ssh_pass \
    ssh_password ssh_port ssh_private_key_file ssh_user timeout user verbosity version packages services";

/// Hosts hardly differ in the names that they have.
const HOSTS_ASKED: usize = 8;

pub(super) fn collect(ending: &Ending<'_>, uses: &Uses) -> NameMap<Option<Span>> {
    let mut names = SetNames::default();
    for layer in &uses.layers {
        names.add_layer(layer);
    }
    for vars in ending.survey.keywords.iter().filter_map(|keywords| keywords.vars.as_ref()) {
        names.add_layer(vars);
    }
    for prompt in ending.survey.plays.iter().flat_map(|play| &play.prompts) {
        names.add(prompt.name, Some(&prompt.span));
    }
    for specification in ending.survey.roles.values().filter_map(|role| role.specification.as_ref()) {
        names.add_keys(specification.value.field("options"), &specification.span);
    }
    for task in &ending.survey.tasks {
        names.add_task(task, ending);
    }
    let prefixed = PREFIXED_NAMES.split_whitespace().map(|short| Name::new(&format!("ansible_{short}")));
    let plain = PLAIN_NAMES.split_whitespace().map(Name::new);
    for name in plain.chain(prefixed).chain(uses.locals.iter().copied()).chain(names_of_hosts(ending)) {
        names.add(name, None);
    }
    names.0
}

/// The facts that hosts could gather, and what the run has set on them, also under computed names.
fn names_of_hosts(ending: &Ending<'_>) -> Vec<Name> {
    let state = ending.state;
    let inventory = state.inventory();
    let mut names = Vec::new();
    for id in inventory.hosts().take(HOSTS_ASKED).chain([inventory.localhost()]) {
        names.extend(View::in_play(state, id, &Rc::default()).names());
        let identity = Identity { id, name: state.host_name(id), ip: None, ansible_host: None };
        let Some(facts) = state.machines().gather(&identity, &Dict::new(Map::default(), None)) else { continue };
        let keys = facts.values.as_dict().into_iter().flat_map(|facts| facts.keys());
        names.extend(keys.filter_map(Value::as_str).map(Name::new));
    }
    names
}

#[derive(Default)]
struct SetNames(NameMap<Option<Span>>);

impl SetNames {
    fn add(&mut self, name: Name, span: Option<&Span>) {
        self.0.entry(name).or_insert_with(|| span.cloned());
    }

    fn add_text(&mut self, name: Option<&Value>, span: &Span) {
        if let Some(name) = name.and_then(Value::as_str) {
            self.add(Name::new(name), Some(span));
        }
    }

    fn add_keys(&mut self, dict: Option<&Value>, span: &Span) {
        for key in dict.and_then(Value::as_dict).into_iter().flat_map(|dict| dict.keys()) {
            self.add_text(Some(key), span);
        }
    }

    fn add_layer(&mut self, layer: &Layer) {
        for (name, definition) in &layer.definitions {
            self.add(*name, definition.span.as_ref());
        }
    }

    fn add_task(&mut self, task: &Task, ending: &Ending<'_>) {
        let action = &task.action;
        for name in task.names_set() {
            self.add(name, Some(action.arg_span(&name.text())));
        }
        let applied = action.apply.as_ref().and_then(|apply| apply.vars.as_ref());
        for vars in task.keywords.vars.iter().chain(applied) {
            self.add_layer(vars);
        }
        if let Some(looping) = task.looping.as_ref().filter(|looping| looping.item_name.as_str() != Some("item")) {
            self.add_text(Some(&looping.item_name), &looping.items.span);
        }
        if let Some(looping) = &task.looping {
            self.add_text(looping.index_name.as_ref(), &looping.items.span);
        }
        match action.kind {
            ActionKind::AddHost | ActionKind::Include => self.add_keys(Some(&action.args), &action.name.span),
            ActionKind::IncludeVars => self.add_text(action.args.field("name"), action.arg_span("name")),
            ActionKind::Module if &*action.short_name == "getent" => {
                if let Some(database) = action.args.field("database").and_then(Value::as_str) {
                    self.add(Name::new(&format!("getent_{database}")), None);
                    self.add(Name::new(&format!("ansible_getent_{database}")), None);
                }
            }
            ActionKind::Module if let Some(module) = action.name.value.as_str() => {
                for name in ending.state.project().possible_facts(module).iter() {
                    self.add(*name, None);
                }
            }
            _ => {}
        }
    }
}
