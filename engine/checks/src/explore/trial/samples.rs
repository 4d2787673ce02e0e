//! The example values that a project shows its users: in defaults, in sample inventories, and commented out in both.

use kjinja_core::source::{File, Files, path, sorted_set};
use kjinja_core::value::{Holds, Value};
use kjinja_core::yaml;
use kjinja_project::playbooks::{Project, Survey};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::super::changes::Names;

/// Folders of the project whose names start so may hold inventories.
const INVENTORY_FOLDERS: [&str; 5] = ["inventor", "sample", "example", "group_vars", "host_vars"];
const MOST_FOR_A_NAME: usize = 4;

#[derive(Default)]
pub(super) struct Samples {
    /// None of them is empty.
    values: FxHashMap<String, Vec<Json>>,
    /// Names that a sample inventory or a comment sets.
    pub offered: Names,
    /// Names that the project's Markdown shows as settings.
    pub documented: Names,
}

impl Samples {
    pub fn collect(project: &Project, survey: &Survey, vars_folders: &[String]) -> Self {
        let (files, mut samples) = (project.files(), Self::default());
        let below = |folder: &str| files.walk(folder).unwrap_or_default();
        let within = |folder: &str| {
            let names = files.list(folder).unwrap_or_default();
            names.iter().map(|name| path::join(folder, name)).collect::<Vec<_>>()
        };
        let playbook_folders = survey.playbooks.iter().map(|playbook| path::parent(playbook));
        let homes = sorted_set(playbook_folders.chain([files.working_dir.as_str()]));
        let beside: Vec<_> = homes.into_iter().flat_map(within).collect();
        let starts_so =
            |entry: &&String, starts: &[&str]| starts.iter().any(|it| path::file_name(entry).starts_with(it));

        let inventories = beside.iter().filter(|entry| starts_so(entry, &INVENTORY_FOLDERS)).chain(vars_folders);
        for file in sorted_set(inventories.flat_map(|folder| below(folder))) {
            // Any other inventory describes real machines, and may hold their passwords.
            let shown = files.display(&file);
            let is_sample = !shown.starts_with('/') && shown.split('/').any(names_a_sample);
            if file.contains("/group_vars/") || file.contains("/host_vars/") {
                samples.read(files, &file, is_sample, is_sample);
            }
        }
        for file in survey.roles.keys().flat_map(|role| below(&path::join(role, "defaults"))) {
            samples.read(files, &file, true, false);
        }
        survey.playbooks.iter().for_each(|playbook| samples.read(files, playbook, false, false));

        let manuals = beside.iter().filter(|entry| starts_so(entry, &["doc"])).flat_map(|folder| below(folder));
        let pages = manuals.chain(beside.iter().cloned()).chain(survey.roles.keys().flat_map(|role| within(role)));
        for page in pages.filter(|page| path::extension(page) == Some("md")).filter_map(|page| files.read(&page).ok()) {
            samples.documented.extend(settings_in_prose(&page.text).map(str::to_owned));
        }
        samples
    }

    pub fn of(&self, name: &str) -> &[Json] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }

    fn read(&mut self, files: &Files, file: &str, takes_live: bool, offers_live: bool) {
        let is_yaml = matches!(path::extension(file), None | Some("yml" | "yaml"));
        let Some(file) = is_yaml.then(|| files.read(file).ok()).flatten() else { return };
        let live = takes_live.then(|| (file.clone(), offers_live));
        let commented = commented_out(&file.text).into_iter().map(|text| (File::new(&file.path, &text), true));
        for (file, is_offered) in live.into_iter().chain(commented) {
            let Ok(node) = yaml::parse(&file, &files.budget) else { continue };
            for (name, value) in node.entries().iter().filter_map(|(key, value)| Some((key.as_str()?, value))) {
                self.offered.extend(is_offered.then(|| name.to_owned()));
                let is_prose = value.as_str().is_some_and(|text| text == value.span.text() && text.contains(' '));
                if !is_prose {
                    self.add(name, &value.to_value());
                }
            }
        }
    }

    fn add(&mut self, name: &str, value: &Value) {
        let json = value.to_json();
        let is_blank_to_fill = json.as_str().is_some_and(|text| text.starts_with('<') || text.ends_with("..."));
        if value.holds().any(Holds::PENDING) || is_empty(&json) || is_blank_to_fill {
            return;
        }
        let known = self.values.entry(name.to_owned()).or_default();
        if known.len() < MOST_FOR_A_NAME && !known.contains(&json) {
            known.push(json);
        }
    }
}

pub(super) fn is_empty(value: &Json) -> bool {
    match value {
        Json::Null => true,
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(entries) => entries.is_empty(),
        Json::Bool(_) | Json::Number(_) => false,
    }
}

pub(super) fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Words that look like a variable: they have an underscore, or start a line of YAML.
fn settings_in_prose(text: &str) -> impl Iterator<Item = &str> {
    let with_underscore = text.split(|character| !is_word_part(character)).filter(|word| word.contains('_'));
    with_underscore.chain(text.lines().filter_map(|line| Some(entry(line)?.0)))
}

/// The name and the rest of a line such as `name: value`.
fn entry(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.split_once(':')?;
    let is_name = name.starts_with(|first: char| first.is_ascii_lowercase()) && name.chars().all(is_word_part);
    (is_name && rest.chars().next().is_none_or(char::is_whitespace)).then(|| (name, rest.trim()))
}

/// A comment's indentation after its `#`, and its text.
fn comment(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start().strip_prefix('#')?.trim_start_matches('#');
    Some((text.len() - text.trim_start().len(), text.trim()))
}

/// Each variable that comments set, as a YAML document. Entries commented out below an empty variable count too.
fn commented_out(text: &str) -> Vec<String> {
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| line.trim() != "#");
    let (mut lines, mut documents) = (lines.peekable(), Vec::new());
    while let Some(line) = lines.next() {
        let (indent, mut document) = match (comment(line), entry(line)) {
            (Some((indent, text)), _) if entry(text).is_some() => (indent, text.to_owned()),
            (None, Some((name, "" | "[]" | "{}"))) => (1, format!("{name}:")),
            _ => continue,
        };
        let is_inside = |(depth, text): (usize, &str)| depth > indent || depth == indent && text.starts_with("- ");
        let takes_lines = document.ends_with([':', '|', '>', '-', '[', '{']);
        let mut body = std::iter::from_fn(|| lines.next_if(|line| takes_lines && comment(line).is_some_and(is_inside)));
        let head = document.len();
        while let Some((depth, text)) = body.next().and_then(comment) {
            document += &format!("\n{}{text}", " ".repeat(depth - indent));
        }
        if document.len() > head || comment(line).is_some() {
            documents.push(document);
        }
    }
    documents
}

/// `prod.example.org` is a real site, and `inventory.sample` is none.
fn names_a_sample(name: &str) -> bool {
    let is_sample = |word| matches!(word, "sample" | "samples" | "example" | "examples");
    let last = name.rsplit(['.', '-', '_']).next().unwrap_or(name);
    is_sample(last) || name.split_once(['-', '_']).is_some_and(|(first, _)| is_sample(first))
}

#[cfg(test)]
mod tests {
    use super::commented_out;

    #[test]
    fn samples_are_told_from_prose() {
        let text =
            "## Note: prose\r\n# mirrors:\r\n#   - a\r\n#\r\n#   - b: 1\r\n# more prose\r\n#port: 80\r\nlive: 1\r\n";
        assert_eq!(commented_out(text), ["mirrors:\n  - a\n  - b: 1", "port: 80"]);
    }

    #[test]
    fn entries_below_an_empty_variable_belong_to_it() {
        assert_eq!(commented_out("users: []\n# - name: a\n#   id: 1\nother: []\n"), ["users:\n- name: a\n  id: 1"]);
    }
}
