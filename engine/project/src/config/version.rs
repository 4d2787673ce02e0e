//! Finds the version of ansible-core that a project asks for.

use kjinja_core::dialect::Version;
use kjinja_core::source::{Error, ErrorKind, Files, Result, path};
use kjinja_core::yaml;

const OLDEST: Version = Version { major: 2, minor: 9, patch: 0 };

/// The value of `--ansible-version`. Without a patch number, it takes the project's for the same release.
pub(super) fn requested(text: &str, project: Option<Version>) -> Result<Version> {
    let text = text.trim().trim_start_matches('v');
    let is_numbers = text.split('.').all(|part| part.parse::<u32>().is_ok());
    let Some(version) = core_version(text).filter(|version| is_numbers && *version >= OLDEST) else {
        return Err(Error::new(ErrorKind::Usage, format!("`{text}` is not a version of Ansible from 2.9 on"))
            .help("give ansible-core's version, such as `2.18` or `2.18.6`"));
    };
    let is_same_release = |project: &Version| project.minor == version.minor && text.split('.').count() < 3;
    Ok(project.filter(is_same_release).unwrap_or(version))
}

/// The version that the plays' checkout or collection names, else one of that checkout's submodules; and the file.
pub(super) fn of_project(files: &Files, play_folders: &[String]) -> Option<(Version, String)> {
    let folders: Vec<_> = play_folders.iter().flat_map(|folder| up_to_checkout(files, folder)).collect();
    let submodules = folders.iter().flat_map(|folder| submodules(files, folder));
    folders.iter().map(|&folder| folder.to_owned()).chain(submodules).find_map(|folder| {
        let (pins, runtime) = (path::join(&folder, "requirements.txt"), path::join(&folder, "meta/runtime.yml"));
        let lowest = read_runtime(files, &runtime);
        let (version, file) = match read_requirements(files, &pins) {
            // The `ansible` package tells its core's patch number only roughly.
            Some(pinned) => (pinned.max(lowest.filter(|lowest| lowest.minor == pinned.minor).unwrap_or(pinned)), pins),
            None => (lowest?, runtime),
        };
        Some((version.max(OLDEST), files.display(&file)))
    })
}

fn up_to_checkout<'a>(files: &'a Files, folder: &'a str) -> impl Iterator<Item = &'a str> {
    let is_top = |folder: &str| {
        folder.len() <= 1 || [".git", "MANIFEST.json"].iter().any(|name| files.exists(&path::join(folder, name)))
    };
    std::iter::successors(Some(folder), move |folder| (!is_top(folder)).then(|| path::parent(folder)))
}

fn submodules(files: &Files, checkout: &str) -> Vec<String> {
    let Ok(file) = files.read(&path::join(checkout, ".gitmodules")) else { return Vec::new() };
    let settings = file.text.lines().filter_map(|line| line.split_once('='));
    settings.filter(|(key, _)| key.trim() == "path").map(|(_, folder)| path::join(checkout, folder.trim())).collect()
}

fn read_runtime(files: &Files, path: &str) -> Option<Version> {
    let runtime = yaml::parse(&files.read(path).ok()?, &files.budget).ok()?;
    allowed_by(runtime.get("requires_ansible")?.as_str()?)
}

fn read_requirements(files: &Files, path: &str) -> Option<Version> {
    let mut texts = vec![files.read(path).ok()?];
    let included = texts[0].text.lines().filter_map(|line| line.trim().strip_prefix("-r "));
    let included: Vec<_> =
        included.filter_map(|name| files.read(&path::join(path::parent(path), name.trim())).ok()).take(16).collect();
    texts.extend(included);
    ["ansible-core", "ansible-base", "ansible"].iter().find_map(|package| {
        texts.iter().flat_map(|file| file.text.trim_start_matches('\u{feff}').lines()).find_map(|line| {
            let line = line.split(['#', ';', '\\']).next()?;
            let (name, specifiers) = line.split_at(line.find(['=', '<', '>', '~', '!'])?);
            name.trim().replace('_', "-").eq_ignore_ascii_case(package).then(|| allowed_by(specifiers))?
        })
    })
}

/// The lowest version that specifiers such as `>=2.15,<2.17` allow; with only an upper bound, the highest release.
fn allowed_by(specifiers: &str) -> Option<Version> {
    let bound = |operators: &[&str]| {
        specifiers.split(',').find_map(|specifier| {
            let (operator, number) = specifier.split_at(specifier.find(|c: char| c.is_ascii_digit())?);
            operators.contains(&operator.trim()).then(|| core_version(number.trim()))?
        })
    };
    let below = |version: Version| match version.patch {
        0 => Version { minor: version.minor.saturating_sub(1), ..version },
        patch => Version { patch: patch - 1, ..version },
    };
    bound(&["==", "===", "~=", ">=", ">", "<=", ""]).or_else(|| bound(&["<"]).map(below))
}

/// Reads a version of ansible-core, or of the `ansible` package, whose release 4 came with core 2.11.
fn core_version(text: &str) -> Option<Version> {
    let mut numbers = text.split('.').map(|part| part.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok());
    let first = numbers.next()??;
    let (second, third) = (numbers.next().flatten().unwrap_or(0), numbers.next().flatten().unwrap_or(0));
    Some(match first {
        ..=2 => Version { major: first, minor: second, patch: third },
        _ => Version { major: 2, minor: first.checked_add(7)?, patch: second },
    })
}
