//! `ineffective-setting`: a value that the user changed has no effect, as another hides it or its switch is off.

use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{Result, Span, path};
use kjinja_core::value::{Definition, Name, NameMap, Rung, Value, ops};
use kjinja_plugins::to_bool;

use super::mentions::Mentions;
use super::settings::{UserSetting, UserSettings};
use super::switches::{Skips, Switches};
use super::warn;
use crate::rules::findings::file_and_line;
use crate::rules::{Draft, Ending, Findings, Rule};
use crate::text::listed;

pub(super) static RULE: Rule = Rule {
    name: "ineffective-setting",
    about: "A value that the user changed is hidden on every host, or is read only behind a switch that is off.",
    page: include_str!("pages/ineffective-setting.md"),
};

struct SettingJudge<'a> {
    ending: &'a Ending<'a>,
    settings: &'a UserSettings,
    mentions: &'a Mentions<'a>,
    skips: &'a Skips,
    /// What roles give the names that they have defaults for.
    defaults: NameMap<Vec<Rc<Definition>>>,
}

pub(super) fn check(
    ending: &Ending<'_>,
    settings: &UserSettings,
    mentions: &Mentions<'_>,
    skips: &Skips,
    findings: &mut Findings,
) -> Result<()> {
    // A host's own values, such as its address, are no changes to the project's settings.
    let is_shared = |setting: &&UserSetting| {
        matches!(setting.definition.rung, Rung::InventoryGroup | Rung::GroupVars | Rung::ExtraVars)
    };
    let shared: Vec<_> = settings
        .by_name
        .iter()
        .flat_map(|(name, places)| places.iter().filter(is_shared).map(|it| (*name, it)))
        .collect();
    if shared.is_empty() {
        return Ok(());
    }
    let mut defaults = NameMap::<Vec<_>>::default();
    for (name, default) in
        ending.survey.roles.values().flat_map(|role| &role.defaults).flat_map(|layer| &layer.definitions)
    {
        defaults.entry(*name).or_default().push(default.clone());
    }
    let judge = SettingJudge { ending, settings, mentions, skips, defaults };
    let mut behind_switches = IndexMap::<Name, Vec<(Name, &Span)>>::new();
    for (name, setting) in shared.into_iter().filter(|(name, setting)| judge.is_changed(*name, setting)) {
        if let Some(winner) = judge.hidden_by_group(name, setting).or_else(|| judge.hidden_by_role(name, setting)) {
            warn(findings, &RULE, &setting.span, judge.hidden(name, setting, winner));
        } else if let Some(switch) = judge.switch_before(name, setting)? {
            behind_switches.entry(switch).or_default().push((name, &setting.span));
        }
    }
    for (switch, settings) in behind_switches {
        warn(findings, &RULE, settings[0].1, judge.switched_off(&settings, switch));
    }
    Ok(())
}

fn is_written_alike(a: &Value, b: &Value) -> bool {
    a == b || a.holds().weight() == b.holds().weight() && a.to_repr() == b.to_repr()
}

/// Whether a value in an inventory file loses to `group_vars/all`, which is a rung higher.
fn is_outranked_by_all(own: &Definition, winner: &Definition) -> bool {
    let is_of_all = |span: &Span| {
        let below = span.file.path.rsplit_once("/group_vars/").map(|(_, below)| below);
        below.is_some_and(|below| below.split(['/', '.']).next() == Some("all"))
    };
    own.rung == Rung::InventoryGroup && winner.span.as_ref().is_some_and(is_of_all)
}

impl SettingJudge<'_> {
    fn defaults_of(&self, name: Name) -> &[Rc<Definition>] {
        self.defaults.get(&name).map_or(&[], Vec::as_slice)
    }

    fn is_changed(&self, name: Name, setting: &UserSetting) -> bool {
        self.defaults_of(name).iter().all(|default| !is_written_alike(&default.value, &setting.definition.value))
    }

    /// The one group's value that wins wherever this one applies. If each group has its own, this one is a fallback.
    fn hidden_by_group(&self, name: Name, setting: &UserSetting) -> Option<&Rc<Definition>> {
        let mut winners = self.settings.of_groups.iter().filter_map(|layers| {
            let mut definitions = layers.iter().filter_map(|layer| layer.get(name));
            let strongest = definitions.clone().next_back();
            strongest.filter(|_| definitions.any(|other| Rc::ptr_eq(other, &setting.definition)))
        });
        let winner = winners.next().filter(|first| winners.all(|other| Rc::ptr_eq(other, first)))?;
        let is_merged = self.ending.state.config().merges && winner.value.as_dict().is_some();
        // Without a default it may be the project's own fallback, in a file that other inventories share.
        // But a group's own value in the inventory file is hardly meant to lose to that of `all`.
        let is_a_change = is_outranked_by_all(&setting.definition, winner)
            || !self.defaults_of(name).is_empty()
            || winner.span.as_ref().is_some_and(|span| self.mentions.is_in_a_sample(span));
        (is_a_change && !is_merged && !is_written_alike(&winner.value, &setting.definition.value)).then_some(winner)
    }

    /// The value in a role's `vars`, if only that role reads the name.
    fn hidden_by_role(&self, name: Name, setting: &UserSetting) -> Option<&Rc<Definition>> {
        let mut roles = self.ending.survey.roles.values().filter(|_| setting.definition.rung < Rung::RoleVars);
        let (role, winner) =
            roles.find_map(|role| Some((role, role.vars.iter().rev().find_map(|layer| layer.get(name))?)))?;
        let (text, is_merged) = (name.text(), self.ending.state.config().merges && winner.value.as_dict().is_some());
        let reads = self.mentions.near().reads(&text);
        let is_hidden = !is_merged
            && !is_written_alike(&winner.value, &setting.definition.value)
            && !reads.is_empty()
            && reads.iter().all(|read| path::is_within(&read.file.path, &role.path))
            && !self.mentions.far()?.may_read(&text);
        is_hidden.then_some(winner)
    }

    /// The switch that is off in front of every read of the name.
    fn switch_before(&self, name: Name, setting: &UserSetting) -> Result<Option<Name>> {
        // Turning off a part of something that is off loses nothing.
        if !ops::is_true(&setting.definition.value).unwrap_or(true) {
            return Ok(None);
        }
        let (text, near) = (name.text(), self.mentions.near());
        let is_off = |switch: Name| switch != name && self.is_off(switch);
        let switches = Switches { ending: self.ending, skips: self.skips, is_off: &is_off };
        let mut first = None;
        for read in near.reads(&text) {
            let Some(switch) = switches.before(read)? else { return Ok(None) };
            first.get_or_insert(switch);
        }
        Ok(first.filter(|_| {
            !near.may_build(&text)
                && self.mentions.far().is_some_and(|far| !far.may_read(&text))
                && !self.mentions.is_in_a_sample(&setting.span)
        }))
    }

    /// The user's definitions of a switch, or else the defaults.
    fn definitions_of(&self, switch: Name) -> Vec<&Rc<Definition>> {
        match self.settings.by_name.get(&switch) {
            Some(places) => places.iter().map(|setting| &setting.definition).collect(),
            None => self.defaults_of(switch).iter().collect(),
        }
    }

    fn is_off(&self, switch: Name) -> bool {
        let definitions = self.definitions_of(switch);
        !definitions.is_empty()
            && definitions.iter().all(|definition| to_bool(&definition.value) == Some(false))
            && !self.ending.survey.tasks.iter().any(|task| task.names_set().any(|set| set == switch))
    }

    fn hidden(&self, name: Name, setting: &UserSetting, winner: &Definition) -> Draft {
        let place = winner.span.as_ref().map(|span| file_and_line(span, self.ending.state.files())).unwrap_or_default();
        let mut draft =
            Draft::new(format!("this value of `{name}` has no effect: the one at {place} wins on every host"));
        draft.related.extend(winner.span.clone().map(|span| (span, format!("this wins ({})", winner.rung.describe()))));
        draft.help = Some(match winner.rung {
            Rung::RoleVars => "a role's `vars` beat the inventory; pass the value with `-e`".to_owned(),
            _ if is_outranked_by_all(&setting.definition, winner) => {
                "`group_vars` beat an inventory file, even those of `all`: move the value to its group's file there"
                    .to_owned()
            }
            _ => "change the value there, or remove it there".to_owned(),
        });
        draft
    }

    fn switched_off(&self, settings: &[(Name, &Span)], switch: Name) -> Draft {
        let mut names: Vec<_> = settings.iter().map(|(name, _)| format!("`{name}`")).collect();
        names.dedup();
        let (verb, pronoun) = if names.len() == 1 { ("has", "it") } else { ("have", "them") };
        let mut draft = Draft::new(format!("{} {verb} no effect while `{switch}` is off", listed(&names)));
        for (_, span) in &settings[1..] {
            draft.related.push(((*span).clone(), "nor has this".to_owned()));
        }
        let set_at = self.definitions_of(switch).last().and_then(|definition| definition.span.clone());
        draft.related.extend(set_at.map(|span| (span, "the switch".to_owned())));
        draft.help = Some(format!("set `{switch}: true` to use {pronoun}"));
        draft
    }
}
