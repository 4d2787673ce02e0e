//! Tells what a task does with a Kubernetes document: applies it, patches with it, edits it, or hands it to kubeadm.

use kjinja_core::source::path;
use kjinja_core::value::Value;
use kjinja_modules::traits_of;
use kjinja_run::executor::ActionCall;

const COMMAND_ARGUMENTS: &[&str] = &["_raw_params", "cmd", "argv"];
const EDITING_COMMANDS: [&str; 5] = ["sed", "envsubst", "yq", "awk", "kustomize"];

/// What a run does with a document, as far as that changes the verdict.
#[derive(Clone, Copy, Default, Hash)]
pub(in super::super) struct Treatment {
    /// It is sent to the API server.
    pub is_applied: bool,
    /// It only names an object, or changes a part of one.
    pub is_partial: bool,
    /// It is merged into the object, if that exists.
    pub may_be_partial: bool,
    /// The API server is not asked to refuse unknown fields.
    pub is_lenient: bool,
    /// Its text is changed before it is read.
    pub is_edited: bool,
    pub is_given_to_kubeadm: bool,
    /// It goes through `kubeadm config validate`.
    pub is_validated: bool,
}

impl Treatment {
    pub fn add(&mut self, other: Self) {
        self.is_applied |= other.is_applied;
        self.is_partial |= other.is_partial;
        self.may_be_partial |= other.may_be_partial;
        self.is_lenient |= other.is_lenient;
        self.is_edited |= other.is_edited;
        self.is_given_to_kubeadm |= other.is_given_to_kubeadm;
        self.is_validated |= other.is_validated;
    }

    pub fn of_command(words: &[String]) -> Self {
        let has = |wanted: &str| words.iter().any(|word| word == wanted);
        let runs = |program: &str| words.iter().any(|word| path::file_name(word) == program);
        let is_kubectl = words.iter().any(|word| is_kubectl(word));
        let is_off = |pair: &[String]| pair[0] == "--validate" && matches!(&*pair[1], "false" | "ignore" | "warn");
        Self {
            is_applied: is_kubectl && ["apply", "create", "replace"].into_iter().any(has) && !has("--from-file"),
            is_partial: is_kubectl && has("patch"),
            may_be_partial: is_kubectl
                && has("--server-side")
                && !words.windows(2).any(|it| it == ["--server-side", "false"]),
            is_lenient: is_kubectl && words.windows(2).any(is_off),
            is_edited: EDITING_COMMANDS.into_iter().any(runs),
            is_given_to_kubeadm: runs("kubeadm"),
            is_validated: runs("kubeadm") && words.windows(2).any(|pair| pair == ["config", "validate"]),
        }
    }

    /// For `kubernetes.core.k8s`, whose client asks for no strictness, and which patches an object that exists.
    pub fn of_k8s_module(args: &Value) -> Self {
        let is_set = |name| args.field(name).is_some_and(|value| !value.is_none());
        let is_present = args.field("state").is_none_or(|state| state.as_str() == Some("present"));
        Self {
            is_partial: !is_present || is_set("merge_type") || is_set("name"),
            may_be_partial: true,
            is_lenient: !is_set("validate") && !is_set("server_side_apply"),
            ..Self::default()
        }
    }
}

pub(super) fn is_kubectl(word: &str) -> bool {
    matches!(path::file_name(word), "kubectl" | "kubectl.sh" | "microk8s.kubectl")
}

pub(super) fn is_a_command(call: &ActionCall) -> bool {
    traits_of(&call.module).has("command")
}

/// Visits the words of some arguments. Quotes are dropped, and `=` and `,` part words too.
pub(super) fn each_word(args: &Value, names: &[&str], visit: &mut dyn FnMut(&str)) {
    for value in names.iter().filter_map(|name| args.field(name)).flat_map(Value::one_or_many) {
        let text = value.to_shared_text();
        let parts = text.split(|c: char| c.is_whitespace() || matches!(c, '=' | ',' | '"' | '\'' | ';' | '<'));
        parts.filter(|word| !word.is_empty()).for_each(&mut *visit);
    }
}

pub(super) fn words_of(args: &Value, names: &[&str]) -> Vec<String> {
    let mut words = Vec::new();
    each_word(args, names, &mut |word| words.push(word.to_owned()));
    words
}

pub(super) fn command_words(call: &ActionCall) -> Vec<String> {
    words_of(&call.args, COMMAND_ARGUMENTS)
}

/// Most calls name no kept file, so this is worked out late.
type TreatmentOf = fn(&ActionCall) -> Treatment;

/// The arguments that may name files which a call reads, and what it does with them.
pub(super) fn files_used(call: &ActionCall) -> Option<(&'static [&'static str], TreatmentOf)> {
    let traits = traits_of(&call.module);
    if traits.has("command") {
        Some((COMMAND_ARGUMENTS, |call| Treatment::of_command(&command_words(call))))
    } else if traits.has("edits") {
        Some((&["path", "dest", "destfile", "name"], |_| Treatment { is_edited: true, ..Treatment::default() }))
    } else if &*call.module == "k8s" {
        Some((&["src"], |call| Treatment::of_k8s_module(&call.args)))
    } else if call.module.contains("kube") || call.module.contains("k8s") {
        // A project's own wrapper around kubectl.
        Some((&["filename", "files", "file", "src", "path"], |_| Treatment::default()))
    } else {
        None
    }
}
