//! The settings that kjinja reads, and their values: from the environment, else `ansible.cfg`, else the default.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::ini::{Ini, IniSyntax};
use kjinja_core::key_value::unquote;
use kjinja_core::source::{Error, ErrorKind, File, Files, Result, Span, path};
use kjinja_core::value::Value;
use rustc_hash::FxHashMap;

use super::sources::{self, GivenSetting};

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

/// The settings that kjinja follows: Ansible's name, the type and the default. `settings.txt` has their sources.
/// In a default, `HOME/` is the `ANSIBLE_HOME` setting, and `plugins/x` stands for Ansible's two folders of that name.
#[rustfmt::skip]
const SETTINGS: &[(&str, SettingType, Option<&str>)] = &[
    ("ANSIBLE_HOME", Path, Some("~/.ansible")),
    ("ALLOW_BROKEN_CONDITIONALS", Flag, Some("no")),
    ("ANY_ERRORS_FATAL", Flag, Some("no")),
    ("CACHE_PLUGIN", Text, Some("memory")),
    ("COLLECTIONS_PATHS", Paths(':'), Some("HOME/collections:/usr/share/ansible/collections")),
    ("COLLECTIONS_SCAN_SYS_PATH", Flag, Some("yes")),
    ("DEFAULT_ACTION_PLUGIN_PATH", Paths(':'), Some("plugins/action")),
    ("DEFAULT_BECOME", Flag, Some("no")),
    ("DEFAULT_BECOME_METHOD", Text, Some("sudo")),
    ("DEFAULT_BECOME_USER", Text, Some("root")),
    ("DEFAULT_FILTER_PLUGIN_PATH", Paths(':'), Some("plugins/filter")),
    ("DEFAULT_FORCE_HANDLERS", Flag, Some("no")),
    ("DEFAULT_FORKS", Integer, Some("5")),
    ("DEFAULT_GATHERING", Choice(&["implicit", "explicit", "smart"]), Some("implicit")),
    ("DEFAULT_GATHER_SUBSET", List, None),
    ("DEFAULT_HASH_BEHAVIOUR", Choice(&["replace", "merge"]), Some("replace")),
    ("DEFAULT_HOST_LIST", Paths(','), Some("/etc/ansible/hosts")),
    ("DEFAULT_JINJA2_EXTENSIONS", List, Some("")),
    ("DEFAULT_JINJA2_NATIVE", Flag, Some("no")),
    ("DEFAULT_LOOKUP_PLUGIN_PATH", Paths(':'), Some("plugins/lookup")),
    ("DEFAULT_MANAGED_STR", Text, Some("Ansible managed")),
    ("DEFAULT_MODULE_PATH", Paths(':'), Some("plugins/modules")),
    ("DEFAULT_NO_LOG", Flag, Some("no")),
    ("DEFAULT_PRIVATE_ROLE_VARS", Flag, Some("no")),
    ("DEFAULT_REMOTE_PORT", Integer, None),
    ("DEFAULT_REMOTE_USER", Text, None),
    ("DEFAULT_ROLES_PATH", Paths(':'), Some("HOME/roles:/usr/share/ansible/roles:/etc/ansible/roles")),
    ("DEFAULT_TEST_PLUGIN_PATH", Paths(':'), Some("plugins/test")),
    ("DEFAULT_TIMEOUT", Integer, Some("10")),
    ("DEFAULT_TRANSPORT", Text, Some("ssh")),
    ("DEFAULT_UNDEFINED_VAR_BEHAVIOR", Flag, Some("yes")),
    ("DEFAULT_VARS_PLUGIN_PATH", Paths(':'), Some("plugins/vars")),
    ("DEFAULT_VAULT_IDENTITY_LIST", List, Some("")),
    ("DEFAULT_VAULT_PASSWORD_FILE", Path, None),
    ("DEFAULT_CONNECTION_PLUGIN_PATH", Paths(':'), Some("plugins/connection")),
    ("DEFAULT_STRATEGY", Text, Some("linear")),
    ("DEFAULT_STRATEGY_PLUGIN_PATH", Paths(':'), Some("plugins/strategy")),
    ("DEFAULT_VERBOSITY", Integer, Some("0")),
    ("DIFF_ALWAYS", Flag, Some("no")),
    ("DUPLICATE_YAML_DICT_KEY", Choice(&["warn", "error", "ignore"]), Some("warn")),
    ("HOST_PATTERN_MISMATCH", Choice(&["warning", "error", "ignore"]), Some("warning")),
    ("INVALID_TASK_ATTRIBUTE_FAILED", Flag, Some("yes")),
    ("INVENTORY_ENABLED", List, Some("host_list,script,auto,yaml,ini,toml")),
    ("ERROR_ON_MISSING_HANDLER", Flag, Some("yes")),
    ("INJECT_FACTS_AS_VARS", Flag, Some("yes")),
    ("INVENTORY_ANY_UNPARSED_IS_FAILED", Flag, Some("no")),
    ("INVENTORY_IGNORE_EXTS", List, Some(".pyc,.pyo,.swp,.bak,~,.rpm,.md,.txt,.rst,.orig,.ini,.cfg,.retry")),
    ("INVENTORY_IGNORE_PATTERNS", List, Some("")),
    ("TAGS_RUN", List, Some("")),
    ("TAGS_SKIP", List, Some("")),
    ("TRANSFORM_INVALID_GROUP_CHARS", Choice(&["always", "never", "ignore", "silently"]), Some("never")),
    ("VARIABLE_PLUGINS_ENABLED", List, Some("host_group_vars")),
    ("VARIABLE_PRECEDENCE", List, Some("all_inventory,groups_inventory,all_plugins_inventory,all_plugins_play,groups_plugins_inventory,groups_plugins_play")),
    ("YAML_FILENAME_EXTENSIONS", List, Some(".yml,.yaml,.json")),
];

/// The settings that can change a result, and that kjinja does not follow.
const UNFOLLOWED: [&str; 14] = [
    "ALLOW_EMBEDDED_TEMPLATES",
    "CALLABLE_ACCEPT_LIST",
    "COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH",
    "DEFAULT_ALLOW_UNSAFE_LOOKUPS",
    "DEFAULT_FACT_PATH",
    "DEFAULT_NULL_REPRESENTATION",
    "DEFAULT_VAULT_ID_MATCH",
    "FACTS_MODULES",
    "INJECT_INVOCATION",
    "MODULE_IGNORE_EXTS",
    "PLAYBOOK_VARS_ROOT",
    "PLUGIN_FILTERS_CFG",
    "STRING_CONVERSION_ACTION",
    "STRING_TYPE_FILTERS",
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
    pub remarks: Vec<String>,
}

impl ConfigSettings {
    pub fn read(files: &Files, dialect: &Dialect) -> Result<Self> {
        let mut remarks = Vec::new();
        let found = find_file(files, &mut remarks)?;
        let syntax = IniSyntax { has_trailing_comments: true, ..IniSyntax::default() };
        let ini = found.as_ref().map(|(file, _)| Ini::parse(file, syntax)).transpose()?;
        let path = found.as_ref().map(|(file, _)| file.path.to_string());
        let file_origin = found.map_or(SettingOrigin::Project, |(_, origin)| origin);
        let mut given = sources::all_given(files, ini.as_ref(), dialect);
        let mut settings = Self { path, values: FxHashMap::default(), remarks };
        for &(name, kind, default) in SETTINGS {
            let entry = match (given.shift_remove(name), default) {
                (Some(given), _) => {
                    let origin = if given.line.is_some() { file_origin } else { SettingOrigin::User };
                    (converted(kind, &given, files, dialect)?, origin)
                }
                (None, Some(default)) => settings.default(kind, default, files),
                (None, None) => (Value::None, SettingOrigin::Default),
            };
            settings.values.insert(name, entry);
        }
        for (name, given) in &given {
            if given.is_integer {
                converted(Integer, given, files, dialect)?;
            }
            if UNFOLLOWED.contains(name) {
                settings.remarks.push(format!("kjinja does not follow the setting `{}`.", given.source));
            }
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
fn find_file(files: &Files, remarks: &mut Vec<String>) -> Result<Option<(Rc<File>, SettingOrigin)>> {
    let named = files.world.env("ANSIBLE_CONFIG").map(|named| files.absolute(&named));
    let named = named.map(|named| if files.is_folder(&named) { path::join(&named, "ansible.cfg") } else { named });
    if let Some(named) = named.filter(|named| files.is_file(named)) {
        files.allow(&named);
        return Ok(Some((files.read(&named)?, SettingOrigin::Project)));
    }
    let candidates = ["ansible.cfg", "~/.ansible.cfg", "/etc/ansible/ansible.cfg"].map(|name| files.absolute(name));
    let is_open_to_all = files.is_file(&candidates[0]) && files.world.is_writable_by_all(&files.working_dir);
    if is_open_to_all {
        let advice = "To have it read, run `chmod o-w .`, or name it in ANSIBLE_CONFIG.";
        remarks.push(format!("Ansible ignores ansible.cfg in a folder that everyone may write to. {advice}"));
    }
    let Some(found) = candidates.iter().skip(usize::from(is_open_to_all)).find(|path| files.is_file(path)) else {
        return Ok(None);
    };
    if *found == candidates[0] || files.is_allowed(found) {
        return Ok(Some((files.read(found)?, SettingOrigin::Project)));
    }
    // The user's own file may hold tokens, so it is read aside, where no playbook is allowed to follow.
    let aside = Files::new(files.world.clone(), Rc::default(), files.budget.clone());
    aside.allow(found);
    Ok(Some((aside.read(found)?, SettingOrigin::User)))
}

fn converted(kind: SettingType, given: &GivenSetting<'_>, files: &Files, dialect: &Dialect) -> Result<Value> {
    let mut text = &*given.text;
    if matches!(kind, Integer) && dialect.takes_whole_decimal_settings {
        text = text.split_once('.').filter(|(_, rest)| rest.chars().all(|c| c == '0')).map_or(text, |(whole, _)| whole);
    }
    typed(kind, text, given.line, files).map_err(|wanted| {
        let mut error = Error::new(ErrorKind::Usage, format!("`{}` must be {wanted}", given.source));
        error.place = given.line.map(Into::into);
        if text.contains('#') { error.help("after a value, only `;` starts a comment") } else { error }
    })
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
