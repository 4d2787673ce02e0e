//! Every difference between versions of Ansible, as a named switch. No other code compares versions.

use std::fmt;

/// A version of ansible-core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl Version {
    pub const NEWEST: Self = Self { major: 2, minor: 22, patch: 0 };
    /// The oldest that was compared with Ansible itself. Those before it behave as it does.
    pub const OLDEST_FOLLOWED: Self = Self { major: 2, minor: 12, patch: 0 };

    /// Whether it belongs to a later minor version than [`Version::NEWEST`].
    pub fn is_too_new(self) -> bool {
        Self { patch: 0, ..self } > Self::NEWEST
    }

    /// Whether it is a release of one of these minor versions, before the patch that is given with it.
    /// Patch 0 stands for a minor version as a whole, and so for its last release.
    fn precedes(self, releases: &[(u32, u32)]) -> bool {
        self.patch > 0 && releases.iter().any(|&(minor, patch)| self.minor == minor && self.patch < patch)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

macro_rules! switches {
    ($($name:ident: $minors:pat, $about:literal;)*) => {
        /// What one version of Ansible does, where versions differ.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct Dialect {
            $(#[doc = $about] pub $name: bool,)*
            /// The `jinja2_native` setting.
            pub jinja2_native: bool,
            /// `error_on_undefined_vars` is off: a template that needs something undefined stays as it is written.
            pub keeps_undefined_templates: bool,
            /// Whether `jinja2_extensions` names `jinja2.ext.do`.
            pub jinja2_do: bool,
            /// Whether `jinja2_extensions` names `jinja2.ext.loopcontrols`.
            pub jinja2_loop_controls: bool,
            /// A condition must give a boolean, though it may still be built from `{{ }}`.
            pub wants_boolean_conditions: bool,
            /// `invalid_task_attribute_failed` is off: a keyword that a task cannot have is passed over.
            pub ignores_stray_keywords: bool,
            /// The minor version that is followed. Ask [`Dialect::is_among`] rather than compare it.
            pub minor: u32,
        }

        impl Dialect {
            fn of_minor(minor: u32) -> Self {
                Self {
                    $($name: matches!(minor, $minors),)*
                    jinja2_native: false,
                    keeps_undefined_templates: false,
                    jinja2_do: false,
                    jinja2_loop_controls: false,
                    wants_boolean_conditions: false,
                    ignores_stray_keywords: false,
                    minor,
                }
            }
        }
    };
}

impl Dialect {
    pub fn of(version: Version) -> Self {
        let mut dialect = Self::of_minor(version.clamp(Version::OLDEST_FOLLOWED, Version::NEWEST).minor);
        // These refusals arrived in patch releases, and a project that pins an earlier one does not meet them.
        dialect.refuses_unsafe_conditions &= !version.precedes(&[(14, 12), (15, 7), (16, 1)]);
        dialect.refuses_empty_delegate &= !version.precedes(&[(15, 9), (16, 3)]);
        dialect.wants_boolean_conditions = dialect.strict_conditionals;
        dialect
    }

    /// Whether a row of a table holds for this version. `minors` is written as `12-16,18,20-`.
    pub fn is_among(&self, minors: &str) -> bool {
        minors.split(',').any(|range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let has_begun = first.parse().is_ok_and(|first: u32| first <= self.minor);
            has_begun && (last.is_empty() || last.parse().is_ok_and(|last: u32| self.minor <= last))
        })
    }

    /// The oldest Python 2, if any, and the oldest Python 3 on which modules run.
    pub fn oldest_pythons(&self) -> &'static [[u32; 2]] {
        match self.minor {
            ..=12 => &[[2, 6], [3, 5]],
            13..=15 => &[[2, 7], [3, 5]],
            16 => &[[2, 7], [3, 6]],
            17 => &[[3, 7]],
            18 | 19 => &[[3, 8]],
            20.. => &[[3, 9]],
        }
    }
}

switches! {
    jinja2_v2: 0..=12, "Jinja2 is 2.11: its literals, filters and tests.";
    eager_variables: 0..=13, "A variable whose value needs an undefined one fails at once, even under `default`.";
    typed_results: 19.., "A template's result keeps its type, and text is never parsed.";
    lazy_containers: 19.., "A list's or dict's entries are templated only when they are read.";
    undefined_flows: 19.., "Filters and calls pass an undefined value on instead of failing.";
    strict_conditionals: 19.., "A condition must be a boolean, and must not be built from `{{ }}`.";
    trusted_templates: 19.., "Only text from the project's files is a template; results never are.";
    private_attributes: 19.., "Attributes that start with `_` are undefined.";
    views_are_lists: 19.., "A dict's `keys()`, `values()` and `items()` give lists.";
    jinja_has_full_names: 19.., "Jinja's own filters and tests also answer to `ansible.builtin.NAME`.";
    compensated_sum: 19.., "`sum` adds floats without rounding on the way, as Python does from 3.12.";
    checks_null_arguments: 15.., "Null is checked against the type of a role argument that is required or has a default.";
    refuses_null_as_text: 15..=18, "Null cannot be converted to a role's or a plugin's argument of type `str`.";
    whole_decimals_are_integers: 13.., "`5.0` can be converted to a role argument of type `int`.";
    types_unsafe_scalars: 19.., "`!unsafe 42` is a number, not text.";
    reads_ini_in_folders: 19.., "An inventory folder's `.ini` files are read.";
    shortens_addresses: 0..=12, "`inventory_hostname_short` cuts an IP address at its first dot too.";
    added_port_is_text: 0..=18, "The port in the name that `add_host` is given stays text.";
    sort_takes_any_reverse: 19.., "`sort` takes any value as `reverse`, as Python does from 3.12.";
    verbatim_text: 13..=18, "What `to_json` and its like give stays text wherever it goes, until it is changed.";
    evaluates_rendered_text: 0..=12, "Rendered text is parsed with its last newline, and may hold arithmetic.";
    parses_set_blocks: 13..=18, "What a `set` or `filter` block writes is parsed as a template's result is.";
    prints_undefined_entries: 0..=12, "An undefined entry of a list or dict is printed, and is no error.";
    prints_bytes_as_text: 13.., "Bytes are decoded when they are printed.";
    escapes_protect_quotes: 19.., "A backslash that is kept inside `{{ }}` still protects a quote.";
    strict_headers: 19.., "A `#jinja2:` header must have known keys, and values of their types.";
    strict_loop_calls: 19.., "Inside a recursive `loop()`, reading a missing key fails at once.";
    late_plugin_check: 19.., "An unknown filter or test under an `if` fails only when it is reached.";
    conditions_are_tests: 0..=15 | 17, "A condition is read as after `{% if`, so it cannot hold a bare inline `if`.";
    forgiving_conditions: 0..=14, "A condition that fails on a name which it tests with `is defined` takes that test's answer.";
    env_takes_default: 13.., "The `env` lookup takes a `default`.";
    knows_pep440: 14.., "The `version` test takes `pep440` as its `version_type`.";
    strftime_takes_utc: 14.., "`strftime` takes `utc`.";
    strftime_lacks_zone: 21.., "Without `utc`, `strftime` prints nothing for a time zone.";
    regex_replace_counts: 17.., "`regex_replace` takes `count` and `mandatory_count`.";
    checks_match_type: 20.., "The `regex` test takes only `search`, `match` and `fullmatch` as its `match_type`.";
    escapes_extended_patterns: 22.., "`regex_escape` takes `posix_extended`.";
    nice_json_drops_separators: 18.., "`to_nice_json` passes over `separators`.";
    nice_yaml_takes_style: 19.., "`to_nice_yaml` takes `default_flow_style`.";
    yaml_takes_vault_behavior: 21.., "`to_yaml` takes `vault_behavior`.";
    null_has_no_documents: 16 | 19.., "`none | from_yaml_all` is an empty list.";
    has_urlsafe_base64: 19.., "`b64encode` and `b64decode` take `urlsafe`.";
    decodes_past_padding: 19.., "`b64decode` goes on after padding, as the Python of these versions does.";
    limits_hash_schemes: 19.., "`password_hash` takes none of passlib's further schemes.";
    sequence_takes_options: 17.., "The `sequence` lookup takes its settings as options too, and reads them as decimals.";
    sequence_needs_no_term: 19.., "The `sequence` lookup works from its options alone.";
    csv_needs_key: 16.., "The `csvfile` lookup fails without a term.";
    csv_takes_key_column: 17.., "The `csvfile` lookup takes `keycol`.";
    ini_takes_interpolation: 18.., "The `ini` lookup takes `interpolation`.";
    first_found_lookup_skips_files: 19..=20, "`lookup('first_found')` does not look in the `files` folders.";
    bool_keeps_null: 0..=15 | 17 | 18, "`none | bool` is null.";
    boolean_tests: 19.., "A test gives a boolean, never the field that it read.";
    lenient_json: 19.., "`to_json` writes any sequence, and sorts keys as text.";
    ordered_set_filters: 0..=15, "`union` and its kin keep the order of their lists.";
    lenient_sizes: 0..=17, "`human_to_bytes` passes over what it does not understand.";
    few_hash_rounds: 0..=12, "`password_hash` takes 5,000 rounds unless told otherwise.";
    old_netaddr: 0..=15, "The `ipaddr` family takes partial addresses, and has the older idea of a private one.";
    lookups_wrap_scalars: 0..=18, "`nested` and `together` take a string or a number as a list of one.";
    plain_first_found: 0..=15, "`first_found` takes a string term as one name, and forgets all before a dict term.";
    refuses_include: 16.., "The bare `include` action is gone.";
    role_keyword_vars_leak: 0..=14, "The `vars` of a role's mention are seen by the whole play, and lose to its `vars` folder.";
    fatal_errors_reach_rescue: 17.., "`any_errors_fatal` sends every host to the `rescue`; a failed `run_once` sends only its own.";
    flush_ignores_conditions: 0..=13, "`meta: flush_handlers` ignores its `when`.";
    listeners_share_names: 0..=14, "Handlers of one name all run when they listen to a topic.";
    refresh_drops_added_hosts: 0..=13, "`meta: refresh_inventory` undoes `add_host` and `group_by`.";
    hostvars_lists_localhost: 16..=18, "The implicit localhost is among the keys of `hostvars`.";
    ansible_managed_is_a_variable: 19.., "A variable named `ansible_managed` wins over the setting.";
    results_always_tell_failure: 21.., "Every result has `changed` and `failed`.";
    names_false_condition: 15.., "A skipped task's result has `false_condition`.";
    delegate_precedes_conditions: 19.., "`delegate_to` fails even a task that is skipped.";
    retries_without_until: 16.., "`retries` works without `until`.";
    conditions_see_own_ansible_facts: 21.., "`until`, `changed_when` and `failed_when` find their own task's facts in `ansible_facts` too.";
    has_task_variable: 21.., "`_task.result` is the running task's result.";
    omits_list_items: 19.., "`omit` also drops an item of a list.";
    cmd_is_free_form: 0..=18, "The `cmd` of `command` and `shell` is passed as their free form.";
    group_by_replaces_spaces: 0..=20, "`group_by` turns spaces in a name into dashes.";
    only_direct_rescue_sees_failure: 0..=13, "`ansible_failed_task` is not set when an `always` runs before the `rescue`.";
    lists_private_roles: 16.., "A role from `include_role` is among `ansible_play_role_names`.";
    private_roles_show_defaults: 0..=14, "`private_role_vars` hides a role's vars, but not its defaults.";
    handlers_run_apart: 0..=13, "Handlers also run on hosts that ended or failed in a block, and one that fails ends the run.";
    loops_take_a_dict_whole: 19.., "`with_items` gives a dict as one item, rather than its keys.";
    label_errors_fail: 0..=20, "A loop's label that cannot be templated fails the item.";
    first_found_keeps_dots: 0..=16, "The path that `first_found` gives keeps its `..` parts.";
    defers_failures: 19.., "A variable, filter, test or call that fails gives a value, which fails only where it is used.";
    guards_pass_blanks: 19.., "`default` and `mandatory` do not take what an `if` without `else` gives for undefined.";
    playbook_imports_take_params: 0..=13, "`name=value` after the file of `import_playbook` sets a variable.";
    playbook_imports_take_words: 0..=18, "The file of `import_playbook` is the first word of its value.";
    with_list_refuses_a_dict: 13..=18, "`with_list` fails on a dict.";
    any_scheme_start: 0..=13, "A URL's scheme may start with a digit or a sign, as Python allows before 3.11.";
    folds_failed_slices: 0..=18, "A slice of a literal that has none is undefined, and no error.";
    refuses_python_keywords: 0..=18, "A word that Python reserves cannot be a variable's name. Later, only Jinja's cannot.";
    debug_spares_unsafe_names: 13..=18, "`debug` does not evaluate a `var` that a template built from unsafe text.";
    refuses_empty_delegate: 15.., "A template in `delegate_to` must not give an empty name.";
    checks_action_arguments: 19.., "`debug` wants a string as `var`, and `assert` a boolean as `quiet`.";
    broken_item_ends_loop: 0..=18, "An item that cannot be templated ends its loop, whose result then lists no item.";
    play_names_must_template: 19.., "A play whose name cannot be templated ends the run.";
    refuses_unsafe_conditions: 14..=18, "A condition fails if a fact, a result or a lookup's value is templated into it.";
    takes_whole_decimal_settings: 16.., "A setting that is an integer may be written as `30.0`.";
    vars_may_be_a_list: 0..=17, "`vars` may be a list of dicts.";
    checks_register_on_load: 16.., "The name in `register` is checked even if the task never runs.";
    checks_loop_control: 14.., "`pause` in `loop_control` must be a number, and `extended` a boolean.";
    loop_control_takes_text: 15.., "`label` and `loop_var` cannot be written as a list or a dict.";
    refuses_fractions: 18.., "A keyword that is an integer refuses `1.5`, and takes the text `2.0`.";
    delay_takes_fractions: 17.., "`delay` need not be an integer.";
    imports_take_null_vars: 19.., "`import_playbook` takes `vars` without a value.";
    topics_are_text: 17.., "Each entry of `listen` must be text.";
    checks_loop_variables: 19.., "`loop_var` and `index_var` must be valid names.";
    has_register_dict: 21.., "`register` may be a dict of names and expressions.";
    has_end_role: 18.., "`meta` has the action `end_role`.";
    has_public_imports: 17.., "`import_role` takes `public`.";
    strict_handlers: 14.., "A handler can neither bring in a role nor be a block within a block.";
    topics_take_role_prefix: 17.., "`role : topic` notifies the handlers of a role that listen to the topic.";
    includes_name_loop_variable: 17.., "The tasks that a loop includes see `ansible_loop_var`.";
}
