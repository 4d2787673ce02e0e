//! `ansible.cfg`, the `ANSIBLE_*` variables, and the version of Ansible to follow.
//!
//! Loading also decides which folders outside the project a run may read: those that the user's environment names and
//! Ansible's default ones, but none that only the project's own `ansible.cfg` names.

mod settings;
mod sources;
#[cfg(test)]
mod tests;
mod version;

use kjinja_core::dialect::{Dialect, Version};
use kjinja_core::source::OrderBy;
use kjinja_core::source::{Files, Result, path};
use kjinja_core::value::Value;
use kjinja_core::yaml::{LoaderOptions, vault_source};
use settings::{ConfigSettings, SettingOrigin};

/// When a play that does not say so itself gathers facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gathering {
    Implicit,
    Explicit,
    /// Only for hosts that have none yet.
    Smart,
}

/// The settings of one run. Paths are absolute.
pub struct Config {
    /// The `ansible.cfg` that was read.
    pub path: Option<String>,
    pub version: Version,
    /// Why that version, for the summary.
    pub version_source: String,
    /// The version that the project asks for, even if the user chose another.
    pub project_version: Option<Version>,
    pub dialect: Dialect,
    /// The sources to read when the user names none. The built-in default is listed only if it exists.
    pub inventories: Vec<String>,
    pub roles_path: Vec<String>,
    /// Folders that hold an `ansible_collections` folder, a virtual environment's last.
    pub collections_paths: Vec<String>,
    pub filter_plugins: Vec<String>,
    pub test_plugins: Vec<String>,
    pub lookup_plugins: Vec<String>,
    pub action_plugins: Vec<String>,
    pub vars_plugins: Vec<String>,
    /// Folders of modules.
    pub library: Vec<String>,
    /// `hash_behaviour = merge`.
    pub merges: bool,
    pub gathering: Gathering,
    /// Empty unless it is set.
    pub gather_subset: Vec<String>,
    pub private_role_vars: bool,
    pub force_handlers: bool,
    pub error_on_missing_handler: bool,
    pub inject_facts: bool,
    pub shows_diffs: bool,
    pub any_errors_fatal: bool,
    /// The default of the keyword.
    pub no_log: bool,
    pub run_tags: Vec<String>,
    pub skip_tags: Vec<String>,
    pub ansible_managed: String,
    /// Whether facts outlast a run.
    pub fact_caching: bool,
    pub remote_user: Option<String>,
    pub remote_port: Option<i64>,
    /// The default connection plugin.
    pub transport: String,
    /// As `--vault-id` takes them.
    pub vault_ids: Vec<String>,
    /// With their dots.
    pub yaml_extensions: Vec<String>,
    pub inventory: InventoryConfig,
    /// For the summary: what the project sets that kjinja does not follow.
    pub remarks: Vec<String>,
    settings: ConfigSettings,
}

/// How inventories and their variables are read.
pub struct InventoryConfig {
    /// The endings of names that are skipped in an inventory folder.
    pub ignored_endings: Vec<String>,
    /// Regular expressions for such names.
    pub ignored_patterns: Vec<String>,
    /// Whether an unreadable file in an inventory folder is an error.
    pub is_strict: bool,
    /// Whether group names are made valid variable names.
    pub sanitizes_groups: bool,
    /// Whether a host pattern that matches nothing is an error.
    pub refuses_unmatched_patterns: bool,
    /// The short names of the formats that are read.
    pub enabled_formats: Vec<String>,
    pub enabled_vars_plugins: Vec<String>,
    /// The order of the kinds of group variables, weakest first.
    pub precedence: Vec<String>,
}

impl Config {
    /// How this project's YAML is read.
    pub fn loader_options(&self) -> LoaderOptions {
        LoaderOptions {
            types_unsafe_scalars: self.dialect.types_unsafe_scalars,
            refuses_repeated_keys: self.settings.texts("DUPLICATE_YAML_DICT_KEY") == ["error"],
            extensions: self.yaml_extensions.clone(),
            vault_ids: self.vault_ids.clone(),
        }
    }

    /// `play_folders` hold the playbooks or roles to run: their project decides the version.
    pub fn load(files: &Files, requested_version: Option<&str>, play_folders: &[String]) -> Result<Self> {
        let project = version::of_project(files, play_folders);
        let project_version = project.as_ref().map(|(version, _)| *version);
        let (version, version_source) = match (requested_version, project) {
            (Some(text), _) => (version::requested(text, project_version)?, "--ansible-version".to_owned()),
            (None, Some(project)) => project,
            (None, None) => (Version::NEWEST, "the newest, as the project names none".to_owned()),
        };
        let settings = ConfigSettings::read(files, &Dialect::of(version))?;
        let mut remarks = settings.remarks.clone();
        if version.is_too_new() {
            let newest = Version::NEWEST;
            remarks
                .push(format!("Ansible {version} is newer than kjinja knows, so it is taken to behave as {newest}."));
        }
        let dialect = dialect_of(version, &settings);
        let readable = |name: &str| {
            let paths = settings.texts(name);
            if settings.origin(name) != SettingOrigin::Project {
                paths.iter().for_each(|path| files.allow(path));
            }
            paths
        };
        let beside_plays = play_folders.iter().map(|folder| path::join(folder, "vars_plugins"));
        Ok(Self {
            path: settings.path.clone(),
            version,
            version_source,
            project_version,
            dialect,
            inventories: inventories(files, &settings),
            roles_path: readable("DEFAULT_ROLES_PATH"),
            collections_paths: collections_paths(files, readable("COLLECTIONS_PATHS"), &settings),
            filter_plugins: readable("DEFAULT_FILTER_PLUGIN_PATH"),
            test_plugins: readable("DEFAULT_TEST_PLUGIN_PATH"),
            lookup_plugins: readable("DEFAULT_LOOKUP_PLUGIN_PATH"),
            action_plugins: readable("DEFAULT_ACTION_PLUGIN_PATH"),
            vars_plugins: beside_plays.chain(readable("DEFAULT_VARS_PLUGIN_PATH")).collect(),
            library: readable("DEFAULT_MODULE_PATH"),
            merges: settings.texts("DEFAULT_HASH_BEHAVIOUR") == ["merge"],
            gathering: match settings.text("DEFAULT_GATHERING").as_deref() {
                Some("explicit") => Gathering::Explicit,
                Some("smart") => Gathering::Smart,
                _ => Gathering::Implicit,
            },
            gather_subset: settings.texts("DEFAULT_GATHER_SUBSET"),
            private_role_vars: settings.flag("DEFAULT_PRIVATE_ROLE_VARS"),
            force_handlers: settings.flag("DEFAULT_FORCE_HANDLERS"),
            error_on_missing_handler: settings.flag("ERROR_ON_MISSING_HANDLER"),
            inject_facts: settings.flag("INJECT_FACTS_AS_VARS"),
            shows_diffs: settings.flag("DIFF_ALWAYS"),
            no_log: settings.flag("DEFAULT_NO_LOG"),
            any_errors_fatal: settings.flag("ANY_ERRORS_FATAL"),
            run_tags: settings.texts("TAGS_RUN"),
            skip_tags: settings.texts("TAGS_SKIP"),
            ansible_managed: settings.text("DEFAULT_MANAGED_STR").unwrap_or_default(),
            fact_caching: settings.text("CACHE_PLUGIN").is_some_and(|plugin| !plugin.ends_with("memory")),
            remote_user: settings.text("DEFAULT_REMOTE_USER"),
            remote_port: settings.get("DEFAULT_REMOTE_PORT").and_then(Value::as_int),
            transport: settings.text("DEFAULT_TRANSPORT").unwrap_or_default(),
            vault_ids: [vault_identities(files, &settings), readable("DEFAULT_VAULT_PASSWORD_FILE")].concat(),
            yaml_extensions: settings.texts("YAML_FILENAME_EXTENSIONS"),
            inventory: InventoryConfig::new(&settings, &dialect),
            remarks,
            settings,
        })
    }

    /// The configured folders of `strategy` or `connection` plugins.
    pub fn plugin_folders(&self, kind: &str) -> Vec<String> {
        self.settings.texts(&format!("DEFAULT_{}_PLUGIN_PATH", kind.to_uppercase()))
    }

    /// A setting by its constant's name (`DEFAULT_ROLES_PATH`), if kjinja reads it.
    pub fn setting(&self, name: &str) -> Option<Value> {
        match name {
            "CONFIG_FILE" => Some(self.path.as_deref().map_or(Value::None, Value::from)),
            _ => self.settings.get(name).cloned(),
        }
    }
}

impl InventoryConfig {
    fn new(settings: &ConfigSettings, dialect: &Dialect) -> Self {
        let mut ignored_endings = settings.texts("INVENTORY_IGNORE_EXTS");
        if dialect.reads_ini_in_folders && settings.origin("INVENTORY_IGNORE_EXTS") == SettingOrigin::Default {
            ignored_endings.retain(|ending| ending != ".ini");
        }
        Self {
            ignored_endings,
            ignored_patterns: settings.texts("INVENTORY_IGNORE_PATTERNS"),
            is_strict: settings.flag("INVENTORY_ANY_UNPARSED_IS_FAILED"),
            sanitizes_groups: matches!(
                settings.text("TRANSFORM_INVALID_GROUP_CHARS").as_deref(),
                Some("always" | "silently")
            ),
            refuses_unmatched_patterns: settings.texts("HOST_PATTERN_MISMATCH") == ["error"],
            enabled_formats: settings
                .texts("INVENTORY_ENABLED")
                .iter()
                .map(|name| name.replace("ansible.builtin.", ""))
                .collect(),
            enabled_vars_plugins: settings.texts("VARIABLE_PLUGINS_ENABLED"),
            precedence: settings.texts("VARIABLE_PRECEDENCE"),
        }
    }
}

fn dialect_of(version: Version, settings: &ConfigSettings) -> Dialect {
    let mut dialect = Dialect::of(version);
    let extensions = settings.texts("DEFAULT_JINJA2_EXTENSIONS");
    let has_extension = |name: &str| extensions.iter().any(|extension| extension == name);
    dialect.jinja2_native = settings.flag("DEFAULT_JINJA2_NATIVE") && !dialect.typed_results;
    dialect.keeps_undefined_templates = !settings.flag("DEFAULT_UNDEFINED_VAR_BEHAVIOR") && !dialect.typed_results;
    dialect.ignores_stray_keywords = !settings.flag("INVALID_TASK_ATTRIBUTE_FAILED");
    dialect.jinja2_do = has_extension("jinja2.ext.do");
    dialect.jinja2_loop_controls = has_extension("jinja2.ext.loopcontrols");
    let refuses_broken = !settings.flag("ALLOW_BROKEN_CONDITIONALS");
    let is_chosen = settings.origin("ALLOW_BROKEN_CONDITIONALS") != SettingOrigin::Default;
    dialect.strict_conditionals &= refuses_broken;
    dialect.wants_boolean_conditions = dialect.strict_conditionals || is_chosen && refuses_broken;
    dialect
}

/// Allows an inventory that the user named, with its whole folder.
pub fn allow_inventory(files: &Files, source: &str) {
    files.allow(source);
    if files.is_file(source) {
        files.allow(path::parent(source));
    }
}

fn inventories(files: &Files, settings: &ConfigSettings) -> Vec<String> {
    let mut sources = settings.texts("DEFAULT_HOST_LIST");
    match settings.origin("DEFAULT_HOST_LIST") {
        SettingOrigin::Default => sources.retain(|source| files.exists(source)),
        SettingOrigin::User => sources.iter().for_each(|source| allow_inventory(files, source)),
        SettingOrigin::Project => {}
    }
    // Ansible only warns of one that is missing.
    if sources.iter().any(|source| files.exists(source)) && !settings.flag("INVENTORY_ANY_UNPARSED_IS_FAILED") {
        sources.retain(|source| files.exists(source));
    }
    sources
}

fn vault_identities(files: &Files, settings: &ConfigSettings) -> Vec<String> {
    let ids = settings.texts("DEFAULT_VAULT_IDENTITY_LIST");
    if settings.origin("DEFAULT_VAULT_IDENTITY_LIST") == SettingOrigin::User {
        ids.iter().for_each(|id| files.allow(&files.absolute(vault_source(id))));
    }
    ids
}

/// The configured folders, then those where `pip` or the system put the `ansible` package.
fn collections_paths(files: &Files, configured: Vec<String>, settings: &ConfigSettings) -> Vec<String> {
    let mut paths: Vec<_> =
        configured.iter().map(|path| path.trim_end_matches("/ansible_collections").to_owned()).collect();
    let environment = files.world.env("VIRTUAL_ENV").or_else(|| files.world.env("CONDA_PREFIX"));
    for folder in paths.iter().filter(|folder| environment.as_ref().is_some_and(|root| path::is_within(folder, root))) {
        files.allow(&path::join(folder, "ansible_collections"));
    }
    if !settings.flag("COLLECTIONS_SCAN_SYS_PATH") {
        return paths;
    }
    let prefixes = match environment {
        Some(environment) => vec![environment],
        None => ["~/.local", "/usr/local", "/usr"].map(str::to_owned).into(),
    };
    for lib in prefixes.iter().map(|prefix| path::join(&files.absolute(prefix), "lib")) {
        let mut pythons = files.world.list(&lib).unwrap_or_default();
        pythons.retain(|name| name.starts_with("python3"));
        pythons.order();
        for packages in
            pythons.iter().flat_map(|python| ["site", "dist"].map(|kind| format!("{lib}/{python}/{kind}-packages")))
        {
            let collections = path::join(&packages, "ansible_collections");
            if files.is_folder(&collections) {
                files.allow(&collections);
                paths.push(packages);
            }
        }
    }
    paths
}
