//! The URLs and images on the command lines of well-known programs.

use kjinja_core::source::path;

use super::documents::KUBEADM_REGISTRY;
use super::{FetchKind, NamedSource, has_registry, is_health_check, is_remote};
use crate::shell::{ShellWord, SimpleCommand, simple_commands};

/// Of the options of `docker run`, these take no value.
const RUN_SWITCHES: &[&str] =
    &["--rm", "--detach", "--interactive", "--tty", "--privileged", "--init", "--read-only", "--net-host", "--replace"];
/// The values of these options of curl and wget are no sources.
const OTHER_URL_OPTIONS: &[&str] = &[
    "-x",
    "--proxy",
    "-e",
    "--referer",
    "-H",
    "--header",
    "-d",
    "--data",
    "--data-raw",
    "--data-binary",
    "--post-data",
    "-F",
];
const MOST_NESTED_SHELLS: usize = 3;

pub fn in_command(text: &str) -> Vec<NamedSource> {
    in_nested_command(text, 0)
}

fn in_nested_command(text: &str, depth: usize) -> Vec<NamedSource> {
    let mut found = Vec::new();
    for command in simple_commands(text) {
        let Some((program, arguments)) = command.unwrapped().split_first() else { continue };
        let mut line = CommandLine { program, arguments, found: &mut found };
        match path::file_name(&program.text) {
            "sh" | "bash" | "dash" | "zsh" if depth < MOST_NESTED_SHELLS => line.inner_shell(depth),
            "docker" | "podman" | "nerdctl" | "crictl" | "ctr" | "buildah" => line.container_tool(),
            "crane" | "oras" if line.has_any(&["pull"]) => line.first_image(),
            "skopeo" => line.skopeo(),
            "kubeadm" => line.kubeadm(),
            "helm" => line.helm(),
            "curl" | "wget" => line.download(&command),
            "kubectl" | "kubectl.sh" | "oc" => line.kubectl(),
            "git" if line.has_any(&["clone", "fetch", "pull", "ls-remote", "submodule"]) => line.urls(FetchKind::File),
            "pip" | "pip3" | "npm" | "gem" if line.has_any(&["install", "download"]) => line.urls(FetchKind::File),
            python if python.starts_with("python") && line.has_any(&["pip"]) => line.urls(FetchKind::File),
            "add-apt-repository" | "apt-add-repository" | "yum-config-manager" => line.repositories(),
            "dnf" | "yum" | "zypper" if line.has_any(&["config-manager", "addrepo", "ar"]) => line.repositories(),
            "dnf" | "yum" | "zypper" | "apt-key" | "rpm" | "rpm-ostree" | "apk" => line.urls(FetchKind::File),
            _ => {}
        }
    }
    found
}

struct CommandLine<'a> {
    program: &'a ShellWord,
    arguments: &'a [ShellWord],
    found: &'a mut Vec<NamedSource>,
}

impl<'a> CommandLine<'a> {
    fn add(&mut self, kind: FetchKind, source: &str, word: &ShellWord) {
        self.found.push(NamedSource { kind, source: source.to_owned(), place: word.place.clone() });
    }

    fn has_any(&self, words: &[&str]) -> bool {
        self.after(words).is_some()
    }

    /// The arguments after the first of these words.
    fn after(&self, words: &[&str]) -> Option<&'a [ShellWord]> {
        let position = self.arguments.iter().position(|word| words.contains(&&*word.text))?;
        Some(&self.arguments[position + 1..])
    }

    /// Each value of these options, written as `--option value` or `--option=value`.
    fn values(&self, options: &[&str]) -> Vec<(&'a str, &'a ShellWord)> {
        let mut values = Vec::new();
        for (index, word) in self.arguments.iter().enumerate() {
            if options.contains(&&*word.text) {
                values.extend(self.arguments.get(index + 1).map(|next| (&*next.text, next)));
            } else if let Some((_, value)) = word.text.split_once('=').filter(|(name, _)| options.contains(name)) {
                values.push((value, word));
            }
        }
        values
    }

    fn remote_arguments(&self) -> Vec<(&'a str, &'a ShellWord)> {
        let others = self.values(OTHER_URL_OPTIONS);
        let mut urls = Vec::new();
        for word in self.arguments {
            let value = word.text.split_once('=').filter(|_| word.text.starts_with('-'));
            let url = value.map_or(&*word.text, |(_, value)| value).trim_start_matches("git+");
            let has_scheme = url.split("://").next().is_some_and(|it| it.chars().all(|c| c.is_ascii_alphabetic()));
            if is_remote(url) && has_scheme && others.iter().all(|(_, other)| other.place != word.place) {
                urls.push((url, word));
            }
        }
        urls
    }

    fn urls(&mut self, kind: FetchKind) {
        for (url, word) in self.remote_arguments() {
            self.add(kind, url, word);
        }
    }

    fn repositories(&mut self) {
        for word in self.arguments {
            for named in super::in_repository_line(&word.text) {
                self.add(named.kind, &named.source, word);
            }
        }
    }

    fn inner_shell(&mut self, depth: usize) {
        for (script, word) in self.values(&["-c", "-lc", "-ec", "-xc"]) {
            for named in in_nested_command(script, depth + 1) {
                self.add(named.kind, &named.source, word);
            }
        }
    }

    fn container_tool(&mut self) {
        let verb = self
            .arguments
            .iter()
            .find(|word| matches!(&*word.text, "pull" | "run" | "create" | "exec" | "compose" | "build"));
        let image = match verb.map(|verb| &*verb.text) {
            Some("pull") => {
                self.after(&["pull"]).and_then(|rest| rest.iter().rfind(|word| !word.text.starts_with('-')))
            }
            // A name without a registry may have been built on the host.
            Some("run" | "create") => {
                self.after(&["run", "create"]).and_then(first_operand).filter(|it| has_registry(&it.text))
            }
            _ => None,
        };
        if let Some(image) = image {
            self.add(FetchKind::Pull, image.text.trim_start_matches("docker://"), image);
        }
    }

    /// For tools that take the image first, and then where to put it.
    fn first_image(&mut self) {
        if let Some(image) = self.arguments.iter().find(|word| has_registry(&word.text)) {
            self.add(FetchKind::Pull, &image.text, image);
        }
    }

    fn skopeo(&mut self) {
        let has_transport = |word: &&ShellWord| {
            word.text.split_once(':').is_some_and(|(it, _)| {
                matches!(it, "docker" | "dir" | "oci" | "docker-archive" | "oci-archive" | "docker-daemon")
            })
        };
        let source = self.after(&["copy", "sync", "inspect"]).and_then(|rest| rest.iter().find(has_transport));
        if let Some((image, word)) = source.and_then(|word| Some((word.text.strip_prefix("docker://")?, word))) {
            self.add(FetchKind::Pull, image, word);
        }
    }

    /// With `--config`, the file names the registry.
    fn kubeadm(&mut self) {
        let is_whole_init = self.has_any(&["init"]) && !self.has_any(&["phase"]);
        if !(is_whole_init || self.has_any(&["pull"])) || !self.values(&["--config"]).is_empty() {
            return;
        }
        let (registry, word) = self.values(&["--image-repository"]).pop().unwrap_or((KUBEADM_REGISTRY, self.program));
        self.add(FetchKind::Kubeadm, &format!("{registry}/kube-apiserver"), word);
    }

    fn helm(&mut self) {
        if !self.has_any(&["add", "install", "upgrade", "pull", "fetch", "template", "show"]) {
            return;
        }
        let settings = self.values(&["--set", "--set-string"]);
        for (url, word) in self.remote_arguments() {
            if settings.iter().all(|(_, setting)| setting.place != word.place) {
                self.add(FetchKind::Chart, url, word);
            }
        }
        for (list, word) in settings {
            for (key, value) in list.split(',').filter_map(|setting| setting.split_once('=')) {
                let key = key.to_lowercase().replace('.', "");
                if key.ends_with("imageregistry") && !value.is_empty() {
                    self.add(FetchKind::Values, &format!("{value}/"), word);
                } else if (key.ends_with("imagerepository") || key.ends_with("image")) && has_registry(value) {
                    self.add(FetchKind::Values, value, word);
                }
            }
        }
    }

    fn download(&mut self, command: &SimpleCommand) {
        let outputs = self.values(&["-o", "-O", "--output", "--output-document"]);
        let is_saved = command.is_saved || outputs.iter().any(|(file, _)| !matches!(*file, "-" | "/dev/null"));
        let is_dropped = outputs.iter().any(|(file, _)| *file == "/dev/null");
        if is_dropped || self.has_any(&["-I", "--head", "--spider"]) {
            return;
        }
        for (url, word) in self.remote_arguments() {
            if is_saved || !is_health_check(url) {
                self.add(FetchKind::File, url, word);
            }
        }
    }

    fn kubectl(&mut self) {
        for (file, word) in self.values(&["-f", "--filename", "-k", "--kustomize"]) {
            if is_remote(file) {
                self.add(FetchKind::File, file, word);
            }
        }
        for (image, word) in self.values(&["--image"]) {
            self.add(FetchKind::Pull, image, word);
        }
    }
}

fn first_operand(arguments: &[ShellWord]) -> Option<&ShellWord> {
    let mut rest = arguments.iter();
    loop {
        let word = rest.next()?;
        let Some(option) = word.text.strip_prefix('-') else { return Some(word) };
        let is_switch = RUN_SWITCHES.contains(&&*word.text) || option.chars().all(|letter| "ditP".contains(letter));
        if !is_switch && !option.contains('=') {
            rest.next();
        }
    }
}
