//! Playbooks, their imports, and each play from its hosts to its last batch.

use std::rc::Rc;

use kjinja_core::key_value;
use kjinja_core::source::{At, Error, ErrorKind, OrderBy, Result, Span, one_of, path};
use kjinja_core::value::{Kind, Layer, Name, Rung, Unknown, Value};
use kjinja_plugins::{LookupHost, to_bool};
use kjinja_project::config::Gathering;
use kjinja_project::inventory::{self, HostId};
use kjinja_project::playbooks::{Action, Keywords, Play, PlaybookEntry, Setting, Task};

use super::frame::Frame;
use super::handlers::HandlerOrigin;
use super::plan::{PlanNode, Planned};
use super::strategy::{HostCursor, PlayState};
use super::{Event, Runner, roles};
use crate::RunState;
use crate::vars::{OnUndefined, PlayVariables, RoleInputs, Stack, View};

const ORDERS: [&str; 5] = ["inventory", "reverse_inventory", "sorted", "reverse_sorted", "shuffle"];

/// A play's three sections, each of which ends by running the handlers.
pub(super) type Sections = [Vec<PlanNode>; 3];

/// What `import_playbook` hands down to the plays that it brings in.
#[derive(Clone, Default)]
struct Imports {
    frame: Frame,
    /// Innermost first, which is weakest first.
    vars: Vec<Rc<Layer>>,
    inputs: Option<Rc<RoleInputs>>,
}

impl Runner<'_> {
    /// Runs a playbook. After one in which a host failed, Ansible runs no other.
    pub fn run_playbook(&mut self, file: &str, collection: Option<&str>) -> Result<()> {
        self.is_over |= !self.failed.is_empty() && self.store.mode.stops_at_failure;
        let mut imports = Imports::default();
        imports.frame.collections.extend(collection.map(Rc::from));
        self.run_entries(file, &imports).or_else(|error| self.refuse(error, None))
    }

    /// Runs a play that no file holds. `inputs` stand below every other variable.
    pub fn run_lone_play(&mut self, play: Play, folder: &str, inputs: Option<&Rc<RoleInputs>>) -> Result<()> {
        self.store.enter_playbook(folder);
        self.run_play(&Rc::new(play), &Imports { inputs: inputs.cloned(), ..Imports::default() })
    }

    fn run_entries(&mut self, file: &str, imports: &Imports) -> Result<()> {
        let playbook = self.project.playbook(file)?;
        for entry in &playbook.entries {
            if self.is_over {
                break;
            }
            self.store.enter_playbook(path::parent(file));
            let outcome = match entry {
                PlaybookEntry::Play(play) => self.run_play(play, imports),
                PlaybookEntry::Import { file, keywords } => self.import_playbook(file, keywords, imports),
                PlaybookEntry::Broken(error) => Err(error.clone()),
            };
            outcome.or_else(|error| self.refuse(error, None))?;
        }
        Ok(())
    }

    fn import_playbook(&mut self, name: &Setting, keywords: &Keywords, outer: &Imports) -> Result<()> {
        let mut imports = outer.clone();
        imports.frame.inherit(keywords);
        imports.vars.splice(0..0, keywords.vars.clone());
        *self.store.play_mut() = PlayVariables { vars: imports.vars.clone(), ..PlayVariables::default() };
        let view = View::of_play(&self.store, Rc::default(), &[]);
        let written = view.template(&name.value, OnUndefined::Strict).at(&name.span)?.to_text();
        let (written, params) =
            match written.trim().split_once(' ').filter(|_| self.dialect().playbook_imports_take_words) {
                Some((file, params)) if name.value.as_written().is_some_and(|text| text.contains('=')) => {
                    (file, params)
                }
                _ => (written.trim(), ""),
            };
        if self.dialect().playbook_imports_take_params {
            let mut layer = Layer::default();
            for (param, value) in key_value::parse(params, Some(&name.span), false)?.pairs {
                layer.set(Name::new(&param), value, Some(name.span.clone()), Rung::PlayVars);
            }
            imports.vars.insert(0, Rc::new(layer));
        }
        let file = match self.project.collection_playbook(written) {
            Some((file, collection)) => {
                imports.frame.collections.insert(0, collection.into());
                file
            }
            None => super::search::find(self.project.files(), &[self.store.playbook_dir().to_string()], written)
                .at(&name.span)?,
        };
        if *name.span.file.path == file || outer.frame.links().any(|link| *link.span.file.path == file) {
            let message = format!("`{}` imports itself without end", self.project.files().display(&file));
            return Err(Error::new(ErrorKind::InvalidPlaybook, message).at(&name.span));
        }
        self.budget().include_depth(outer.frame.links().count() + 1).at(&name.span)?;
        self.budget().spend(100).at(&name.span)?;
        imports.frame.enter(&name.span, &file);
        self.run_entries(&file, &imports).at(&name.span)
    }

    /// The variables of the running play, for no host.
    pub(super) fn play_view(&self, stack: &Rc<Stack>) -> Rc<View> {
        View::of_play(&self.store, stack.clone(), &self.play.vars_files)
    }

    fn play_setting(&self, setting: Option<&Setting>) -> Result<Option<Value>> {
        let Some(setting) = setting else { return Ok(None) };
        let value = self.play_view(&self.play.stack).template(&setting.value, OnUndefined::Strict).at(&setting.span)?;
        Ok(value.usual().filter(|value| !value.is_omit() && !value.is_none()))
    }

    fn run_play(&mut self, play: &Rc<Play>, imports: &Imports) -> Result<()> {
        let mut frame = imports.frame.clone();
        frame.inherit(&play.keywords);
        frame.search_from(&play.span.file.path, &self.store.playbook_dir());
        let frame = Rc::new(frame);
        self.play = PlayState::new(play, &frame.stack);
        let vars = play.keywords.vars.iter().cloned().chain(imports.vars.iter().cloned()).chain([self.prompted(play)]);
        let mut magic = roles::role_names(&[]);
        magic.definitions.extend(Layer::of_magic([("environment", Value::list(Vec::new()))]).definitions);
        let inputs = imports.inputs.clone();
        *self.store.play_mut() = PlayVariables { inputs, vars: vars.collect(), magic, ..PlayVariables::default() };
        self.play.vars_files = self.read_vars_files(None)?;
        let nodes = self.plan_or_recall(play, &frame)?;
        if !self.choose_hosts(play)? {
            return Ok(());
        }
        let hosts = self.ordered_hosts(play)?;
        let flag = |value: Option<Value>| value.as_ref().and_then(to_bool);
        let forced = self.store.request.force_handlers || self.project.config.force_handlers;
        self.play.forces_handlers = flag(self.play_setting(play.force_handlers.as_ref())?).unwrap_or(forced);
        self.play.max_fail_percentage =
            self.play_setting(play.max_fail_percentage.as_ref())?.and_then(|it| percentage(&it));
        let strategy = self.play_setting(play.strategy.as_ref())?;
        if let Some((name, written)) = strategy.as_ref().zip(play.strategy.as_ref()) {
            self.project.check_plugin_name("strategy", name).at(&written.span)?;
        }
        let strategy = strategy.or_else(|| self.project.config.setting("DEFAULT_STRATEGY")).map(|name| name.to_text());
        self.play.is_free = strategy.is_some_and(|name| name.ends_with("free") || name.ends_with("host_pinned"));
        let gathering = self.plan_gathering(play, &frame)?;
        let mut rest = &hosts[..];
        let sizes = self.batch_sizes(play, hosts.len())?;
        for &size in sizes.iter().chain(sizes.last().into_iter().cycle()) {
            if rest.is_empty() || self.is_over || self.play.has_ended {
                break;
            }
            let batch;
            (batch, rest) = rest.split_at(size.min(rest.len()));
            self.run_batch(batch, &gathering, &nodes)?;
        }
        Ok(())
    }

    /// `vars_prompt`: `trace` answers as Ansible does without a terminal, and otherwise the answer is unknown.
    fn prompted(&self, play: &Play) -> Rc<Layer> {
        let mut layer = Layer::default();
        for prompt in &play.prompts {
            let answer = if self.store.mode.answers_prompts {
                prompt.default.clone().unwrap_or_else(|| "None".into())
            } else {
                let usual = prompt.default.as_ref().and_then(Value::as_str).map(Value::from);
                Unknown::new(&prompt.name.text(), Some(prompt.span.clone())).of_kind(Kind::Text).usually(usual).into()
            };
            layer.set(prompt.name, answer, Some(prompt.span.clone()), Rung::PlayVars);
        }
        Rc::new(layer)
    }

    pub(super) fn plan_play(&mut self, play: &Play, frame: &Rc<Frame>) -> Result<Sections> {
        let mut used_roles = Vec::new();
        for mention in &play.roles {
            match self.use_role(mention, frame, None, &[]) {
                Ok(used) => used_roles.push(used),
                Err(error) => self.refuse_part_of_play(error)?,
            }
        }
        for used in &used_roles {
            self.publish_role(used, !self.project.config.private_role_vars);
        }
        let mut main = Vec::new();
        for used in &used_roles {
            self.plan_role(used, frame, &mut main)?;
        }
        self.check_module_defaults(&play.keywords)?;
        let before = self.plan(&play.pre_tasks, frame)?;
        main.extend(self.plan(&play.tasks, frame)?);
        let after = self.plan(&play.post_tasks, frame)?;
        self.play.handlers.origin = HandlerOrigin::Play;
        self.add_handlers(&play.handlers, (**frame).clone())?;
        Ok([before, main, after])
    }

    fn plan_gathering(&mut self, play: &Play, frame: &Rc<Frame>) -> Result<Vec<PlanNode>> {
        let config = self.project.config.clone();
        let asked = self.play_setting(play.gather_facts.as_ref())?.as_ref().and_then(to_bool);
        let mut nodes = Vec::new();
        if asked.unwrap_or(config.gathering != Gathering::Explicit) {
            let configured =
                || (!config.gather_subset.is_empty()).then(|| config.gather_subset.iter().cloned().collect());
            let subset = play.gather_subset.as_ref().map(|subset| subset.value.clone()).or_else(configured);
            let action =
                Action::implicit("gather_facts", Value::record(subset.map(|it| ("gather_subset", it))), &play.span);
            let always = frame.tags.is_empty().then(|| Setting { value: "always".into(), span: play.span.clone() });
            let task =
                Rc::new(Task::implicit(action, Keywords { tags: Vec::from_iter(always), ..Keywords::default() }));
            self.add_if_tags_allow(Planned::new(&task, frame), &mut nodes)?;
        }
        Ok(nodes)
    }

    /// False if the play's `hosts` cannot be evaluated.
    fn choose_hosts(&mut self, play: &Play) -> Result<bool> {
        let view = self.play_view(&self.play.stack);
        let patterns = match view.template(&play.hosts.value, OnUndefined::Strict).at(&play.hosts.span) {
            Ok(patterns) => patterns.usual(),
            Err(error) => return self.refuse(error, Some(&view)).map(|()| false),
        };
        let Some(patterns) = patterns else {
            self.observer.see(&Event::Unsupported { at: None, what: "play whose hosts are unknown" })?;
            return Ok(false);
        };
        let listed: Vec<_> = patterns.one_or_many().iter().map(Value::to_text).collect();
        let unnamed = if play.hosts.value.as_list().is_some() { listed.join(",") } else { patterns.to_text() };
        let patterns = match &listed[..] {
            [only] => only.clone(),
            several => several.iter().flat_map(|pattern| inventory::terms(pattern)).collect::<Vec<_>>().join(","),
        };
        let hosts = self.store.inventory().matching_within_limit(&patterns).at(&play.hosts.span)?;
        self.observer.see(&Event::PlayStarted { play, patterns: &patterns, hosts: &hosts, view: &view })?;
        let name = match self.play_setting(play.keywords.name.as_ref()) {
            Err(mut error) if self.dialect().play_names_must_template => {
                error
                    .help
                    .get_or_insert("a play's name has no host's variables; remove it, or add `| default(...)`".into());
                self.refuse(error, Some(&view)).map(|()| None)?
            }
            name => name.ok().flatten(),
        };
        let name = name.or_else(|| play.keywords.name.as_ref()?.value.as_written().map(Value::from));
        let name = name.unwrap_or_else(|| unnamed.into());
        self.store.play_mut().magic.definitions.extend(Layer::of_magic([("ansible_play_name", name)]).definitions);
        (self.play.hosts, self.play.patterns) = (hosts, patterns);
        self.publish_all_hosts();
        Ok(true)
    }

    fn ordered_hosts(&self, play: &Play) -> Result<Vec<HostId>> {
        let mut hosts = self.play.hosts.clone();
        let order = self.play_setting(play.order.as_ref())?.map(|order| order.to_text()).unwrap_or_default();
        if let Some(written) = play.order.as_ref().filter(|_| !order.is_empty() && !ORDERS.contains(&&*order)) {
            let error = Error::new(ErrorKind::InvalidPlaybook, format!("`order` cannot be `{order}`"));
            return Err(error.at(&written.span).help(one_of(&order, &ORDERS)));
        }
        if order.ends_with("sorted") {
            hosts.order_by(|host| self.store.host_name(*host));
        }
        if order.starts_with("reverse") {
            hosts.reverse();
        }
        Ok(hosts)
    }

    pub(super) fn names_of(&self, hosts: &[HostId]) -> Value {
        hosts.iter().map(|host| self.store.host_name(*host)).collect()
    }

    /// The last size repeats.
    fn batch_sizes(&self, play: &Play, hosts: usize) -> Result<Vec<usize>> {
        let (Some(serial), Some(written)) = (self.play_setting(play.serial.as_ref())?, &play.serial) else {
            return Ok(vec![hosts]);
        };
        let size = |value: &Value| {
            let number = percentage(value).ok_or_else(|| not_a_size(value, &written.span))?;
            Ok(match value.as_str().is_some_and(|text| text.ends_with('%')) {
                true => ((number / 100.0 * hosts as f64) as usize).max(1),
                false if number < 1.0 => hosts,
                false => number as usize,
            })
        };
        let sizes: Vec<_> = serial.one_or_many().iter().map(size).collect::<Result<_>>()?;
        Ok(if sizes.is_empty() { vec![hosts] } else { sizes })
    }

    fn run_batch(&mut self, batch: &[HostId], gathering: &[PlanNode], sections: &Sections) -> Result<()> {
        let alive: Vec<_> = batch.iter().copied().filter(|host| !self.failed.contains(host)).collect();
        self.start_batch(&alive);
        for &host in &alive {
            self.store.read_inventory_variables(host)?;
            self.refresh_vars_files(host)?;
        }
        let cursors: Vec<_> = alive.iter().map(|&host| HostCursor { host, doubts: None }).collect();
        let is_smart = self.project.config.gathering == Gathering::Smart;
        let ungathered: Vec<_> =
            cursors.iter().filter(|cursor| !(is_smart && self.store.host(cursor.host).has_gathered)).cloned().collect();
        self.run_nodes(gathering, &ungathered)?;
        for section in sections {
            self.run_nodes(section, &cursors)?;
            self.run_handlers(&cursors)?;
        }
        let failed = self.failed_among(&alive);
        self.is_over |= failed.len() == batch.len();
        self.failed.extend(failed);
        self.observer.see(&Event::PlayEnded {
            state: &RunState::of(&self.store),
            stack: &self.play.stack,
            hosts: &alive,
        })
    }

    /// The names in `vars_files` may hang on a host's inventory variables and facts, so they follow its facts.
    pub(super) fn refresh_vars_files(&mut self, host: HostId) -> Result<()> {
        let layers = self.read_vars_files(Some(host))?;
        if !layers.is_empty() || !self.play.vars_files.is_empty() || !self.store.host(host).vars_files.is_empty() {
            self.store.set_vars_files(host, layers, &self.play.vars_files);
        }
        Ok(())
    }

    fn read_vars_files(&mut self, host: Option<HostId>) -> Result<Vec<Rc<Layer>>> {
        let (Some(play), mut layers) = (self.play.play.clone(), Vec::new()) else { return Ok(Vec::new()) };
        for alternatives in &play.vars_files {
            let view = View::for_vars_files(&self.store, host, self.play.stack.clone(), &layers);
            match self.read_vars_file(&view, alternatives) {
                Ok(layer) => layers.extend(layer),
                Err(error) if error.is_undefined() || (host.is_none() && error.kind == ErrorKind::MissingFile) => {}
                Err(error) => self.refuse_part_of_play(error)?,
            }
        }
        Ok(layers)
    }

    fn read_vars_file(&self, view: &View, alternatives: &[Setting]) -> Result<Option<Rc<Layer>>> {
        let playbook_dir = self.store.playbook_dir();
        let folders = [path::join(&playbook_dir, "vars"), playbook_dir.to_string()];
        let mut missing = None;
        for written in alternatives {
            let name = view.template(&written.value, OnUndefined::Strict).at(&written.span)?;
            let Some(name) = name.usual() else {
                return Ok(Some(Rc::new(Layer { unread: name.first_unknown().cloned(), ..Layer::default() })));
            };
            match super::search::find(view.files(), &folders, &name.to_text()) {
                Ok(file) => return self.project.loader.layer(&file, Rung::VarsFiles).at(&written.span).map(Some),
                Err(error) => missing = missing.or(Some(error.at(&written.span))),
            }
        }
        missing.map_or(Ok(None), Err)
    }
}

fn percentage(value: &Value) -> Option<f64> {
    value.to_text().trim().trim_end_matches('%').parse().ok()
}

fn not_a_size(value: &Value, span: &Span) -> Error {
    Error::new(ErrorKind::Value, "`serial` takes a number, a percentage, or a list of them").about(value).at(span)
}
