//! Runs the commands of the README and the docs, as `docs/development.md` describes.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Project, REPOSITORY};

/// A fenced block: the words after its fence, and its lines.
struct Block<'a> {
    words: Vec<&'a str>,
    text: String,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines());
    while let Some(fence) = lines.find(|line| line.trim_start().starts_with("```")) {
        let (indent, info) = fence.split_once("```").unwrap();
        let inside = lines.by_ref().take_while(|line| line.trim() != "```");
        let text = inside.map(|line| line.strip_prefix(indent).unwrap_or(line).to_owned() + "\n").collect();
        blocks.push(Block { words: info.split_whitespace().collect(), text });
    }
    blocks
}

impl Block<'_> {
    fn option(&self, name: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }

    /// Each command, with the output that is shown for it.
    fn commands(&self) -> Vec<(String, Vec<String>)> {
        let mut commands: Vec<(String, Vec<String>)> = Vec::new();
        for line in self.text.replace("\\\n", " ").lines() {
            match (self.words.first().copied(), line.strip_prefix("$ "), commands.last_mut()) {
                (Some("sh" | "bash" | "shell"), ..) => commands.push((line.to_owned(), Vec::new())),
                (Some("console"), Some(command), _) => commands.push((command.to_owned(), Vec::new())),
                (Some("console"), None, Some((_, shown))) => shown.push(line.to_owned()),
                _ => {}
            }
        }
        commands
    }
}

/// Whether the output has the shown lines, one after the other. A line `...` stands for any number of lines.
fn shows(output: &str, shown: &[String]) -> bool {
    let lines: Vec<_> = output.lines().map(str::trim_end).collect();
    let mut rest = lines.as_slice();
    shown.split(|line| line == "...").filter(|part| !part.is_empty()).all(|part| {
        let start = rest.windows(part.len()).position(|window| window == part);
        start.inspect(|start| rest = &rest[start + part.len()..]).is_some()
    })
}

/// Returns what went wrong, and counts the commands that ran.
fn run_page(path: &Path, ran: &mut usize) -> Vec<String> {
    let (page, project) = (fs::read_to_string(path).unwrap(), Project::new(""));
    project.shell(&format!("cp -R '{REPOSITORY}/test-inventories' .")).exits(0);
    let (mut wrong, mut folder) = (Vec::new(), ".".to_owned());
    for block in blocks(&page) {
        if let Some(name) = block.option("file") {
            project.write(&format!("{folder}/{name}"), &block.text);
        }
        if let Some(source) = block.option("from")
            && !fs::read_to_string(Path::new(REPOSITORY).join(source)).unwrap().contains(&block.text)
        {
            wrong.push(format!("a block differs from {source}"));
        }
        if block.words.contains(&"not-run") || block.words.first() == Some(&"yaml") {
            wrong.extend(block.text.replace("\\\n", " ").lines().filter_map(|line| refused_flags(line, &project)));
            continue;
        }
        for (command, shown) in block.commands() {
            let run = project.shell(&format!("cd '{folder}' && exec 2>&1\n{command}"));
            let code = command.rsplit_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap());
            if run.code != Some(code) || !shows(&run.out, &shown) {
                wrong.push(format!("`{command}` exits {:?} and prints:\n{}", run.code, run.out));
            }
            if let Some(next) = command.strip_prefix("cd ") {
                folder = format!("{folder}/{next}");
            }
            *ran += 1;
        }
    }
    wrong.into_iter().map(|what| format!("{}: {what}", path.display())).collect()
}

/// Of a `kjinja` command that cannot be run here, checks at least the flags.
fn refused_flags(line: &str, project: &Project) -> Option<String> {
    let command = line.trim_start_matches([' ', '-', '$']).trim_start_matches("run: ");
    let words = shlex::split(command.strip_prefix("kjinja ")?)?;
    let flags = words.iter().map(String::as_str).take_while(|word| !word.starts_with(['|', '>', '&', ';']));
    let run = project.run(&format!("{} --help", shlex::try_join(flags).ok()?));
    (run.code != Some(0)).then(|| format!("`{command}`: {}", run.err))
}

fn pages() -> Vec<PathBuf> {
    let folders = ["docs", "docs/rules"].map(|folder| fs::read_dir(Path::new(REPOSITORY).join(folder)).unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.chain([Path::new(REPOSITORY).join("README.md")]).collect()
}

#[test]
fn every_command_does_what_its_page_says() {
    let mut ran = 0;
    let wrong: Vec<_> = pages().iter().flat_map(|page| run_page(page, &mut ran)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(ran > 20, "only {ran} commands were found");
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for target in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let exists = target.contains("://") || page.parent().unwrap().join(target).exists();
            assert!(exists, "{} links to {target}", page.display());
        }
    }
}
