//! What an edit changed in the rendered files.

use kjinja_engine::{HostFile, Report};
use similar::ChangeTag;
use similar::algorithms::{Capture, Replace, myers};

/// One of a host's files, now and before the edit. At least one of the two exists.
pub struct Rendered<'a> {
    /// The newest version that there is.
    pub file: &'a HostFile,
    now: Option<&'a str>,
    before: Option<&'a str>,
}

pub fn files_of<'a>(host: &str, now: &'a Report, before: &'a Report) -> Vec<Rendered<'a>> {
    let of_host = |report: &'a Report| report.files.iter().filter(|file| file.host == host).collect::<Vec<_>>();
    let (now, before) = (of_host(now), of_host(before));
    let content =
        |files: &[&'a HostFile], dest: &str| files.iter().find(|it| it.dest == dest).map(|it| it.content.as_str());
    let gone = before.iter().filter(|file| content(&now, &file.dest).is_none());
    let pair =
        |file: &&'a HostFile| Rendered { file, now: content(&now, &file.dest), before: content(&before, &file.dest) };
    let mut files: Vec<_> = now.iter().chain(gone).map(pair).collect();
    files.sort_by_key(|it| &it.file.dest);
    files
}

impl<'a> Rendered<'a> {
    pub fn change(&self) -> Option<&'static str> {
        match (self.before, self.now) {
            (None, _) => Some("new"),
            (_, None) => Some("gone"),
            (before, now) => (before != now).then_some("changed"),
        }
    }

    /// Every line, with the removed ones in their old places.
    pub fn lines(&self) -> Vec<(ChangeTag, &'a str)> {
        let [before, now] = [self.before, self.now].map(|text| text.unwrap_or_default().lines().collect::<Vec<_>>());
        // Naming the algorithm keeps the crate's others out of the download.
        let mut steps = Replace::new(Capture::new());
        let Ok(()) = myers::diff_deadline_raw(&mut steps, &before, 0..before.len(), &now, 0..now.len(), None);
        steps
            .into_inner()
            .ops()
            .iter()
            .flat_map(|step| step.iter_changes(&before, &now))
            .map(|it| (it.tag(), it.value()))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn report(files: &[(&str, &str, &str)]) -> Report {
        let files = files.iter().map(|(host, dest, content)| json!({"host": host, "dest": dest, "content": content}));
        serde_json::from_value(json!({"files": files.collect::<Vec<_>>()})).unwrap()
    }

    #[test]
    fn files_are_compared_within_one_host() {
        let before = report(&[("a", "/1", "x\ny\n"), ("a", "/2", ""), ("a", "/3", ""), ("b", "/4", "")]);
        let now = report(&[("a", "/1", "x\nz\n"), ("a", "/3", ""), ("a", "/4", "")]);
        let files = files_of("a", &now, &before);
        assert_eq!(
            Vec::from_iter(files.iter().map(Rendered::change)),
            [Some("changed"), Some("gone"), None, Some("new")]
        );
        assert_eq!(files[0].lines(), [(ChangeTag::Equal, "x"), (ChangeTag::Delete, "y"), (ChangeTag::Insert, "z")]);
    }
}
