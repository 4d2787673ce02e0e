//! What action plugins do on the deploying machine before their module sees the arguments, which no table can say.

use kjinja_core::source::{near_miss, one_of};
use kjinja_core::value::{Dict, Kind, Map, Part, TextKey, Unknown, Value};

use crate::convert::as_flag;
use crate::module::{Authority, KnownModule};
use crate::traits::traits_of;
use crate::validate::{ArgumentFault, Blame, Presence, presence_of};

const TEMPLATE_OPTIONS: &str = "block_end_string block_start_string comment_end_string comment_start_string \
    lstrip_blocks newline_sequence output_encoding trim_blocks variable_end_string variable_start_string";
const PACKAGE_MANAGERS: &str = "apt dnf dnf5 yum zypper pacman apk apt_rpm homebrew macports openbsd_pkg opkg pkg5 \
    pkgin pkgng portage sorcery swupd urpmi xbps";
const SERVICE_MANAGERS: &str = "systemd service sysvinit openwrt_init";
pub(crate) const IGNORED_BY_SYSTEMD: &str = "args arguments pattern runlevel sleep";

/// A call on its way through an action plugin.
pub(crate) struct Handover<'a> {
    module: &'a KnownModule,
    given: &'a Dict,
    /// The arguments that the module gets, if the plugin changes them.
    changed: Option<Map>,
    /// The modules that may get them, where it is not the call's own. The call is wrong only if all of them refuse it.
    pub targets: Vec<String>,
    /// What the plugin itself refuses.
    pub faults: Vec<ArgumentFault>,
}

impl<'a> Handover<'a> {
    pub fn of(module: &'a KnownModule, given: &'a Dict) -> Self {
        let mut handover = Self { module, given, changed: None, targets: Vec::new(), faults: Vec::new() };
        if module.authority != Authority::Table {
            return handover;
        }
        match (&*module.collection, &*module.short_name) {
            ("ansible.builtin", name) => handover.pass_builtin(name),
            ("ansible.posix", "patch") => handover.need(&["src"]),
            ("ansible.posix", "synchronize") => {
                handover.need(&["src", "dest"]);
                handover.remove("use_ssh_args");
            }
            ("kubernetes.core", "k8s") if handover.has("template") && !handover.has("definition") => {
                handover.remove("template");
                handover.put("definition", Kind::List);
            }
            _ => {}
        }
        handover
    }

    pub fn changed_arguments(&mut self) -> Option<Dict> {
        self.changed.take().map(|entries| Dict::new(entries, self.given.rest().cloned()))
    }

    fn pass_builtin(&mut self, name: &str) {
        if matches!(name, "command" | "shell" | "script") {
            self.take_command();
        }
        match name {
            "assemble" => self.assemble(),
            "copy" => self.copy(),
            "dnf" | "yum" if self.module.has_action => {
                self.exclude("use", "use_backend");
                self.remove("use use_backend");
                self.hand_to(&format!("{name} dnf dnf5"));
            }
            "fetch" => self.fetch(),
            "package" => self.choose_manager(PACKAGE_MANAGERS),
            "service" => self.choose_manager(SERVICE_MANAGERS),
            "shell" => {
                if self.given.field("expand_argument_vars").is_some() {
                    self.refuse_name("expand_argument_vars", "has no argument `expand_argument_vars`");
                }
                self.hand_to("command");
            }
            "template" => self.template(),
            "unarchive" => {
                self.exclude("copy", "remote_src");
                self.need(&["src", "dest"]);
                self.remove("copy decrypt");
            }
            _ => {}
        }
        if traits_of(name).has("validates") {
            self.check_validate_command();
        }
    }

    /// `cmd` is another way to write the free form.
    fn take_command(&mut self) {
        let Some(command) = self.given.field("cmd").cloned() else { return };
        match self.given.field("_raw_params") {
            None => drop(self.entries().insert("_raw_params".into(), command)),
            Some(_) if presence_of(&command) == Presence::Certain => {
                self.refuse_name("cmd", "takes `cmd` or a command after its name, not both");
            }
            Some(_) => {}
        }
        self.remove("cmd");
    }

    fn assemble(&mut self) {
        self.need(&["src", "dest"]);
        self.remove("decrypt");
        let is_remote = flag(self.given, "remote_src", Some(true));
        if is_remote != Some(true) {
            self.remove("remote_src regexp delimiter ignore_hidden");
            self.hand_to("copy");
        }
    }

    fn copy(&mut self) {
        let content = self.given.field("content").filter(|content| !content.is_none());
        let has_content = content.is_some_and(|content| presence_of(content) == Presence::Certain);
        let source = self.given.field("src").filter(|source| !is_empty(source));
        if source.is_none() && content.is_none() && self.given.rest().is_none() && !self.may_misspell("src content") {
            self.faults.push(self.fault(Blame::Call, "needs `src` or `content`"));
        }
        if has_content && source.is_some_and(|source| source.as_unknown().is_none()) {
            self.refuse_name("content", "takes `src` or `content`, not both");
        }
        self.need(&["dest"]);
        match self.given.field("dest") {
            Some(dest) if dest.as_str() == Some("") => self.refuse_value("dest", dest, "is empty"),
            Some(dest) if has_content && dest.as_str().is_some_and(|dest| dest.ends_with('/')) => {
                self.refuse_value("dest", dest, "is a folder, but `content` needs a file's name");
            }
            _ => {}
        }
        if content.is_some() || flag(self.given, "remote_src", Some(false)) != Some(true) {
            self.transfer_file();
        }
    }

    /// The plugin reads these options itself, and takes any value for them.
    fn transfer_file(&mut self) {
        self.remove("content decrypt follow");
        if flag(self.given, "raw", Some(false)) != Some(false) {
            // The file goes straight to its place, and no module runs.
            self.hand_to("raw");
        }
    }

    fn template(&mut self) {
        self.need(&["src", "dest"]);
        if self.given.field("content").is_some_and(|content| !content.is_none() && !content.has_unknown()) {
            self.refuse_name("content", "has no argument `content`");
        }
        if let Some(given) = self.given.field("newline_sequence")
            && let Some(sequence) = given.as_str()
            && !matches!(sequence, "\n" | "\r" | "\r\n" | r"\n" | r"\r" | r"\r\n")
        {
            let message = "the argument `newline_sequence` of `template` is not one of its choices".to_owned();
            let fault = ArgumentFault::new(Blame::Value("newline_sequence".into()), message).about(given);
            self.faults.push(fault.help(one_of("", &[r"\n", r"\r", r"\r\n"])));
        }
        self.remove(TEMPLATE_OPTIONS);
        self.hand_to("copy");
        self.transfer_file();
    }

    /// The options that only the plugin knows, so that a misspelt one can be told.
    pub fn own_options(module: &KnownModule) -> impl Iterator<Item = &'static str> + use<> {
        let options = if module.is_builtin() && &*module.short_name == "template" { TEMPLATE_OPTIONS } else { "" };
        options.split_whitespace()
    }

    fn fetch(&mut self) {
        for name in ["src", "dest"] {
            match self.given.field(name) {
                Some(Value::None) => self.faults.push(self.fault(Blame::Call, &format!("needs the argument `{name}`"))),
                None if self.given.rest().is_none() => {
                    self.faults.push(self.fault(Blame::Call, &format!("needs the argument `{name}`")));
                }
                Some(value) if !value.has_unknown() && value.kind() != Some(Kind::Text) => {
                    self.refuse_value(name, value, &format!("must be a string, but is {}", value.describe()));
                }
                _ => {}
            }
        }
    }

    fn choose_manager(&mut self, managers: &str) {
        match self.given.field("use").map(Value::as_str) {
            None | Some(Some("auto")) => self.hand_to(managers),
            Some(Some(manager)) => self.hand_to(manager),
            Some(None) => self.hand_to("raw"),
        }
        self.remove("use");
    }

    /// The module puts the new file's name in place of `%s`.
    fn check_validate_command(&mut self) {
        if let Some(given) = self.given.field("validate")
            && given.as_str().is_some_and(|command| !command.is_empty() && !command.contains("%s"))
        {
            self.refuse_value("validate", given, "must hold `%s`, which stands for the file to check");
        }
    }

    fn has(&self, name: &str) -> bool {
        self.given.field(name).is_some_and(|value| !is_empty(value))
    }

    /// Whether a name that is given is a slip for one of these. That one has a finding of its own.
    fn may_misspell(&self, names: &str) -> bool {
        self.given.keys().filter_map(Value::as_str).any(|name| near_miss(name, names.split(' ')).is_some())
    }

    /// The plugin looks for these very names, so an alias will not do.
    fn need(&mut self, names: &[&str]) {
        for name in names {
            let is_missing = match self.given.field(name) {
                Some(value) => value.is_none(),
                None => self.given.rest().is_none() && !self.may_misspell(name),
            };
            if is_missing {
                self.faults.push(self.fault(Blame::Call, &format!("needs the argument `{name}`")));
            }
        }
    }

    fn exclude(&mut self, first: &str, second: &str) {
        let is_given = |name| self.given.field(name).is_some_and(|value| presence_of(value) == Presence::Certain);
        if is_given(first) && is_given(second) {
            self.refuse_name(second, &format!("takes `{first}` or `{second}`, not both"));
        }
    }

    fn fault(&self, blame: Blame, complaint: &str) -> ArgumentFault {
        ArgumentFault::new(blame, format!("`{}` {complaint}", self.module.short_name))
    }

    fn refuse_name(&mut self, name: &str, complaint: &str) {
        self.faults.push(self.fault(Blame::Name(name.into()), complaint));
    }

    fn refuse_value(&mut self, name: &str, value: &Value, complaint: &str) {
        let message = format!("the argument `{name}` of `{}` {complaint}", self.module.short_name);
        self.faults.push(ArgumentFault::new(Blame::Value(name.into()), message).about(value));
    }

    fn hand_to(&mut self, modules: &str) {
        self.targets = modules.split(' ').map(str::to_owned).collect();
    }

    fn entries(&mut self) -> &mut Map {
        self.changed.get_or_insert_with(|| Map::clone(self.given))
    }

    fn remove(&mut self, names: &str) {
        for name in names.split(' ') {
            if self.given.field(name).is_some() {
                self.entries().shift_remove(&TextKey(name));
            }
        }
    }

    fn put(&mut self, name: &str, kind: Kind) {
        self.entries().insert(name.into(), Unknown::new(name, None).of_kind(kind).into());
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_none() || value.as_str() == Some("")
}

/// A switch as plugins read it, for which all that is not true is false. `None` if it is unknown.
fn flag(args: &Dict, name: &str, default: Option<bool>) -> Option<bool> {
    match args.field(name) {
        Some(Value::Unknown(_)) => None,
        Some(value) => Some(as_flag(value) == Some(true)),
        None => default.filter(|_| args.rest().is_none()),
    }
}

/// A file that a call reads on the deploying machine.
pub struct LocalSource<'a> {
    pub argument: &'static str,
    /// The argument's whole value.
    pub value: &'a Value,
    pub name: String,
    /// The folder of a role or playbook that is searched first.
    pub folder: &'static str,
}

/// `None` also where the name, or the machine that has the file, is not known.
pub fn local_source<'a>(module: &KnownModule, args: &'a Value) -> Option<LocalSource<'a>> {
    let args = args.as_dict().filter(|_| module.authority == Authority::Table)?;
    let traits = traits_of(&module.short_name);
    let argument = traits.value("source")?.split(',').find(|name| args.field(name).is_some())?;
    let is_remote = match &*module.short_name {
        "assemble" => flag(args, "remote_src", Some(true))?,
        "unarchive" if args.field("copy").is_some() => !flag(args, "copy", None)?,
        "copy" if args.field("content").is_some_and(|content| !content.is_none()) => return None,
        _ => flag(args, "remote_src", Some(false))?,
    };
    let value = args.field(argument).filter(|_| !is_remote)?;
    let name = if traits.has("command") { first_word(value)? } else { value.as_str()?.to_owned() };
    let folder = if argument == "template" { "templates" } else { "files" };
    (!name.is_empty()).then_some(LocalSource { argument, value, name, folder })
}

/// The program of a command line, if that much of it is known.
fn first_word(line: &Value) -> Option<String> {
    let start = match line.as_unknown().map(|unknown| unknown.parts.first()) {
        Some(Some(Part::Known(start))) => start.trim_start().split_once(char::is_whitespace)?.0,
        _ => line.as_str()?.trim_start(),
    };
    let word = match start.chars().next()? {
        quote @ ('"' | '\'') => start[1..].split_once(quote)?.0,
        _ => start.split_whitespace().next()?,
    };
    (!word.contains(['\\', '"', '\''])).then(|| word.to_owned())
}

/// What a call returns in check mode, if it is skipped there.
pub fn in_check_mode(module: &KnownModule, args: &Value) -> Option<Value> {
    let is_of_table = module.authority == Authority::Table;
    let traits = traits_of(&module.short_name);
    let mut fields = vec![("changed", false.into()), ("skipped", true.into())];
    let wording = || Value::from(Unknown::new("check-mode", None).of_kind(Kind::Text));
    if is_of_table && traits.has("checks-by-files") {
        let has = |name| args.field(name).is_some_and(|value| !value.is_none());
        if has("creates") || has("removes") || args.rest().is_some() {
            return None;
        }
        if traits.has("runs-command") {
            fields.extend([("rc", 0.into()), ("cmd", Unknown::new("cmd", None).into())]);
            fields.extend(["stdout", "stderr"].map(|stream| (stream, "".into())));
            fields.extend(["stdout_lines", "stderr_lines"].map(|lines| (lines, Value::list(Vec::new()))));
            fields.extend(["start", "end", "delta"].map(|time| (time, Value::None)));
        }
    } else if !(module.lacks_check_mode || (is_of_table && traits.has("no-check-mode"))) {
        return None;
    }
    fields.push(("msg", wording()));
    Some(Value::record(fields))
}
