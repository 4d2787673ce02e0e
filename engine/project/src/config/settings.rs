//! The settings that kjinja reads, and their values: from the environment, else `ansible.cfg`, else the default.

use std::rc::Rc;

use kjinja_core::ini::{Ini, IniSyntax};
use kjinja_core::key_value::unquote;
use kjinja_core::source::{Error, ErrorKind, File, Files, Result, Span, path};
use kjinja_core::value::Value;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum SettingType {
    Flag,
    Integer,
    Text,
    Choice(&'static [&'static str]),
    /// With commas between the items.
    List,
    Path,
    /// With this character between the paths.
    Paths(char),
}
use SettingType::{Choice, Flag, Integer, List, Path, Paths, Text};

/// Ansible's name, the type, the sources and the default. A source is an `ANSIBLE_` variable without that prefix, or a
/// key of `ansible.cfg`, in `[defaults]` unless it names its section. The first that is set wins.
/// In a default, `HOME/` is the `ANSIBLE_HOME` setting, and `plugins/x` stands for Ansible's two folders of that name.
#[rustfmt::skip]
const SETTINGS: &[(&str, SettingType, &str, Option<&str>)] = &[
    ("ANSIBLE_HOME", Path, "HOME home", Some("~/.ansible")),
    ("ALLOW_BROKEN_CONDITIONALS", Flag, "ALLOW_BROKEN_CONDITIONALS allow_broken_conditionals", Some("no")),
    ("ANY_ERRORS_FATAL", Flag, "ANY_ERRORS_FATAL any_errors_fatal", Some("no")),
    ("CACHE_PLUGIN", Text, "CACHE_PLUGIN fact_caching", Some("memory")),
    ("COLLECTIONS_PATHS", Paths(':'), "COLLECTIONS_PATH COLLECTIONS_PATHS collections_path collections_paths", Some("HOME/collections:/usr/share/ansible/collections")),
    ("COLLECTIONS_SCAN_SYS_PATH", Flag, "COLLECTIONS_SCAN_SYS_PATH collections_scan_sys_path", Some("yes")),
    ("DEFAULT_ACTION_PLUGIN_PATH", Paths(':'), "ACTION_PLUGINS action_plugins", Some("plugins/action")),
    ("DEFAULT_BECOME", Flag, "BECOME privilege_escalation.become", Some("no")),
    ("DEFAULT_BECOME_METHOD", Text, "BECOME_METHOD privilege_escalation.become_method", Some("sudo")),
    ("DEFAULT_BECOME_USER", Text, "BECOME_USER privilege_escalation.become_user", Some("root")),
    ("DEFAULT_FILTER_PLUGIN_PATH", Paths(':'), "FILTER_PLUGINS filter_plugins", Some("plugins/filter")),
    ("DEFAULT_FORCE_HANDLERS", Flag, "FORCE_HANDLERS force_handlers", Some("no")),
    ("DEFAULT_FORKS", Integer, "FORKS forks", Some("5")),
    ("DEFAULT_GATHERING", Choice(&["implicit", "explicit", "smart"]), "GATHERING gathering", Some("implicit")),
    ("DEFAULT_GATHER_SUBSET", List, "GATHER_SUBSET gather_subset", None),
    ("DEFAULT_HASH_BEHAVIOUR", Choice(&["replace", "merge"]), "HASH_BEHAVIOUR hash_behaviour", Some("replace")),
    ("DEFAULT_HOST_LIST", Paths(','), "INVENTORY inventory", Some("/etc/ansible/hosts")),
    ("DEFAULT_JINJA2_EXTENSIONS", List, "JINJA2_EXTENSIONS jinja2_extensions", Some("")),
    ("DEFAULT_JINJA2_NATIVE", Flag, "JINJA2_NATIVE jinja2_native", Some("no")),
    ("DEFAULT_LOOKUP_PLUGIN_PATH", Paths(':'), "LOOKUP_PLUGINS lookup_plugins", Some("plugins/lookup")),
    ("DEFAULT_MANAGED_STR", Text, "ansible_managed", Some("Ansible managed")),
    ("DEFAULT_MODULE_PATH", Paths(':'), "LIBRARY library", Some("plugins/modules")),
    ("DEFAULT_NO_LOG", Flag, "NO_LOG no_log", Some("no")),
    ("DEFAULT_PRIVATE_ROLE_VARS", Flag, "PRIVATE_ROLE_VARS private_role_vars", Some("no")),
    ("DEFAULT_REMOTE_PORT", Integer, "REMOTE_PORT remote_port", None),
    ("DEFAULT_REMOTE_USER", Text, "REMOTE_USER remote_user", None),
    ("DEFAULT_ROLES_PATH", Paths(':'), "ROLES_PATH roles_path", Some("HOME/roles:/usr/share/ansible/roles:/etc/ansible/roles")),
    ("DEFAULT_TEST_PLUGIN_PATH", Paths(':'), "TEST_PLUGINS test_plugins", Some("plugins/test")),
    ("DEFAULT_TIMEOUT", Integer, "TIMEOUT timeout", Some("10")),
    ("DEFAULT_TRANSPORT", Text, "TRANSPORT transport", Some("ssh")),
    ("DEFAULT_UNDEFINED_VAR_BEHAVIOR", Flag, "ERROR_ON_UNDEFINED_VARS error_on_undefined_vars", Some("yes")),
    ("DEFAULT_VARS_PLUGIN_PATH", Paths(':'), "VARS_PLUGINS vars_plugins", Some("plugins/vars")),
    ("DEFAULT_VAULT_IDENTITY_LIST", List, "VAULT_IDENTITY_LIST vault_identity_list", Some("")),
    ("DEFAULT_VAULT_PASSWORD_FILE", Path, "VAULT_PASSWORD_FILE vault_password_file", None),
    ("ERROR_ON_MISSING_HANDLER", Flag, "ERROR_ON_MISSING_HANDLER error_on_missing_handler", Some("yes")),
    ("INJECT_FACTS_AS_VARS", Flag, "INJECT_FACT_VARS inject_facts_as_vars", Some("yes")),
    ("INVENTORY_ANY_UNPARSED_IS_FAILED", Flag, "INVENTORY_ANY_UNPARSED_IS_FAILED inventory.any_unparsed_is_failed", Some("no")),
    ("INVENTORY_IGNORE_EXTS", List, "INVENTORY_IGNORE inventory.ignore_extensions inventory_ignore_extensions", Some(".pyc,.pyo,.swp,.bak,~,.rpm,.md,.txt,.rst,.orig,.ini,.cfg,.retry")),
    ("INVENTORY_IGNORE_PATTERNS", List, "INVENTORY_IGNORE_REGEX inventory.ignore_patterns inventory_ignore_patterns", Some("")),
    ("TAGS_RUN", List, "RUN_TAGS tags.run", Some("")),
    ("TAGS_SKIP", List, "SKIP_TAGS tags.skip", Some("")),
    ("TRANSFORM_INVALID_GROUP_CHARS", Choice(&["always", "never", "ignore", "silently"]), "TRANSFORM_INVALID_GROUP_CHARS force_valid_group_names", Some("never")),
    ("VARIABLE_PLUGINS_ENABLED", List, "VARS_ENABLED vars_plugins_enabled", Some("host_group_vars")),
    ("VARIABLE_PRECEDENCE", List, "PRECEDENCE precedence", Some("all_inventory,groups_inventory,all_plugins_inventory,all_plugins_play,groups_plugins_inventory,groups_plugins_play")),
    ("YAML_FILENAME_EXTENSIONS", List, "YAML_FILENAME_EXT yaml_valid_extensions", Some(".yml,.yaml,.json")),
];

/// The only variables that a path may name. Any other might hold a secret, which a message would then print.
const EXPANDED: [&str; 5] = ["HOME", "PWD", "USER", "VIRTUAL_ENV", "ANSIBLE_HOME"];

/// Who chose a value, which decides whether the paths in it may be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SettingOrigin {
    Default,
    /// The environment, or the user's own configuration file.
    User,
    Project,
}

pub(super) struct ConfigSettings {
    pub path: Option<String>,
    values: FxHashMap<&'static str, (Value, SettingOrigin)>,
}

impl ConfigSettings {
    pub fn read(files: &Files) -> Result<Self> {
        let found = find_file(files)?;
        let syntax = IniSyntax { has_trailing_comments: true, ..IniSyntax::default() };
        let ini = found.as_ref().map(|(file, _)| Ini::parse(file, syntax)).transpose()?;
        let path = found.as_ref().map(|(file, _)| file.path.to_string());
        let file_origin = found.map_or(SettingOrigin::Project, |(_, origin)| origin);
        let mut settings = Self { path, values: FxHashMap::default() };
        for &(name, kind, sources, default) in SETTINGS {
            let given = sources.split(' ').find_map(|source| {
                if source.starts_with(char::is_uppercase) {
                    let variable = format!("ANSIBLE_{source}");
                    return Some((files.world.env(&variable)?, variable, None));
                }
                let key = if source.contains('.') { source.to_owned() } else { format!("defaults.{source}") };
                let (text, span) = ini.as_ref()?.get(&key)?;
                Some((text.clone(), source.to_owned(), Some(span)))
            });
            let entry = match (given, default) {
                (Some((text, source, span)), _) => {
                    let value = typed(kind, &text, span, files).map_err(|wanted| {
                        let mut error = Error::new(ErrorKind::Usage, format!("`{source}` must be {wanted}"));
                        error.place = span.map(Into::into);
                        if text.contains('#') { error.help("after a value, only `;` starts a comment") } else { error }
                    })?;
                    (value, if span.is_some() { file_origin } else { SettingOrigin::User })
                }
                (None, Some(default)) => settings.default(kind, default, files),
                (None, None) => (Value::None, SettingOrigin::Default),
            };
            settings.values.insert(name, entry);
        }
        Ok(settings)
    }

    fn default(&self, kind: SettingType, default: &str, files: &Files) -> (Value, SettingOrigin) {
        let is_plugins = default.starts_with("plugins/");
        let default = if is_plugins { &format!("HOME/{default}:/usr/share/ansible/{default}") } else { default };
        let (text, origin) = match default.strip_prefix("HOME/") {
            Some(rest) => {
                (format!("{}/{rest}", self.text("ANSIBLE_HOME").unwrap_or_default()), self.origin("ANSIBLE_HOME"))
            }
            None => (default.to_owned(), SettingOrigin::Default),
        };
        (typed(kind, &text, None, files).unwrap_or_default(), origin)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name).map(|(value, _)| value)
    }

    pub fn origin(&self, name: &str) -> SettingOrigin {
        self.values[name].1
    }

    pub fn flag(&self, name: &str) -> bool {
        matches!(self.values[name].0, Value::Bool(true))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.values[name].0.as_str().map(str::to_owned)
    }

    /// A list's items, or a single value.
    pub fn texts(&self, name: &str) -> Vec<String> {
        let value = &self.values[name].0;
        let items = value.one_or_many();
        items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
    }
}

/// The first of `ANSIBLE_CONFIG`, `./ansible.cfg`, `~/.ansible.cfg` and `/etc/ansible/ansible.cfg`.
fn find_file(files: &Files) -> Result<Option<(Rc<File>, SettingOrigin)>> {
    let named = files.world.env("ANSIBLE_CONFIG").map(|named| files.absolute(&named));
    let named = named.map(|named| if files.is_folder(&named) { path::join(&named, "ansible.cfg") } else { named });
    if let Some(named) = named.filter(|named| files.is_file(named)) {
        files.allow(&named);
        return Ok(Some((files.read(&named)?, SettingOrigin::Project)));
    }
    let candidates = ["ansible.cfg", "~/.ansible.cfg", "/etc/ansible/ansible.cfg"].map(|name| files.absolute(name));
    let Some(found) = candidates.iter().find(|path| files.is_file(path)) else { return Ok(None) };
    if *found == candidates[0] || files.is_allowed(found) {
        return Ok(Some((files.read(found)?, SettingOrigin::Project)));
    }
    // The user's own file may hold tokens, so it is read aside, where no playbook is allowed to follow.
    let aside = Files::new(files.world.clone(), Rc::default(), files.budget.clone());
    aside.allow(found);
    Ok(Some((aside.read(found)?, SettingOrigin::User)))
}

/// `line` is where `ansible.cfg` sets it: paths there start at that file. An error says what was wanted.
fn typed(kind: SettingType, text: &str, line: Option<&Span>, files: &Files) -> Result<Value, String> {
    let base = line.map_or(&*files.working_dir, |line| path::parent(&line.file.path));
    let resolve = |path: &str| files.resolve(base, &expand(path.trim(), files));
    let unquoted = if line.is_some() { unquote(text) } else { text };
    Ok(match kind {
        Flag => ["y", "yes", "on", "1", "true", "t"].contains(&&*text.trim().to_lowercase()).into(),
        Integer => text.trim().parse::<i64>().map_err(|_| "an integer")?.into(),
        Choice(choices) if !choices.contains(&unquoted) => return Err(format!("one of `{}`", choices.join("`, `"))),
        Text | Choice(_) => unquoted.into(),
        List => text.split(',').map(|item| unquote(item.trim())).filter(|item| !item.is_empty()).collect(),
        Path => resolve(text).into(),
        Paths(separator) => text.split(separator).filter(|path| !path.is_empty()).map(resolve).collect(),
    })
}

fn expand(path: &str, files: &Files) -> String {
    let known = EXPANDED.iter().filter(|_| path.contains('$')).filter_map(|name| Some((name, files.world.env(name)?)));
    known.fold(path.replace("{{CWD}}", &files.working_dir), |path, (name, value)| {
        path.replace(&format!("${{{name}}}"), &value).replace(&format!("${name}"), &value)
    })
}
