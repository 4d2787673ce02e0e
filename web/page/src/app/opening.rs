//! The ways in which a project arrives: a link, an upload or the menu. The one that was open stays in storage.

use js_sys::Promise;
use kjinja_engine::workspace::FILE_NAME;
use kjinja_workbench::messages::Call;
use wasm_bindgen::JsValue;

use super::{App, Arrival, Dialog, EditorTarget, State, UserAction, notice, storing};
use crate::browser::{self, Upload, settled, to_js, window};
use crate::model::patch::{self, Patch};
use crate::model::share::{self, LinkKind};
use crate::model::{EditedProject, Shared};

const WITHOUT_LINKS: &str = "A browser may leave symbolic links out of a folder. If this project has any, open it as an \
    archive instead: without a linked requirements.txt, say, another version of Ansible is followed.";

/// A zip, gzip or tar file, whatever its name says.
fn is_archive(content: &[u8]) -> bool {
    content.starts_with(b"PK\x03\x04") || content.starts_with(b"\x1f\x8b") || content.get(257..262) == Some(b"ustar")
}

/// Without an archive's extensions, and what a browser adds to a second download.
fn project_name(file: &str) -> String {
    let lower = file.to_ascii_lowercase();
    let end = [".tar", ".tgz", ".zip", ".gz"].iter().filter_map(|extension| lower.rfind(extension)).min();
    Some(&file[..end.unwrap_or(file.len())]).filter(|stem| !stem.is_empty()).unwrap_or("project").to_owned()
}

fn opening(project: EditedProject, notice: Option<&str>) -> UserAction {
    UserAction::Open(Box::new(Arrival { project, notice: notice.map(str::to_owned), ..Arrival::default() }))
}

impl App {
    pub(super) fn follow_link(&self) {
        let location = window().location();
        let hash = location.hash().unwrap_or_default();
        let Some(link) = hash.strip_prefix('#').map(share::from_fragment) else { return };
        // Otherwise a reload would open the link again, in place of the work done since.
        if let (Ok(history), Ok(path)) = (window().history(), location.pathname()) {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&path)).ok();
        }
        self.later(async |engine| {
            let refusal = |cause: &str| Some(notice("Could not open the link", cause));
            let (kind, archive) = match link {
                Ok(link) => link,
                Err(cause) => return refusal(&cause),
            };
            match (kind, engine.unpack(&archive).await?) {
                (_, Err(failure)) => refusal(&format!("{} ({failure})", share::DAMAGED)),
                (LinkKind::Whole, Ok(files)) => {
                    Some(opening(EditedProject::new("shared-project".to_owned(), files), None))
                }
                (LinkKind::Patch, Ok(files)) => {
                    match files.first().and_then(|(_, json)| serde_json::from_slice(json).ok()) {
                        Some(patch) => Some(UserAction::Patch(patch)),
                        None => refusal(share::DAMAGED),
                    }
                }
            }
        });
    }

    /// Lays a link's changes over a fresh copy of their release, or asks for that.
    pub(super) fn take_patch(&mut self, patch: Box<Patch>) {
        let (fingerprint, name) = (patch.fingerprint.clone(), patch.release.clone());
        self.waiting_patch = Some(patch);
        self.later(async move |_| {
            let Some(listing) = storing::listings().await.into_iter().find(|it| it.fingerprint == fingerprint) else {
                return Some(UserAction::Show(Some(Dialog::NeedsRelease(name))));
            };
            let stored = storing::load(&listing.id).await?.project;
            let originals = stored.originals().into_iter().map(|(path, content)| (path.clone(), content.clone()));
            Some(opening(EditedProject::new(name, originals.collect()), None))
        });
    }

    /// `into` is empty or ends in a slash.
    pub(super) fn receive(&self, upload: Promise, into: Option<String>) {
        self.later(async move |engine| {
            let Upload { mut folder, mut files } = match settled(upload).await {
                Ok(upload) => upload,
                Err(cause) => return Some(notice("Could not open that", cause)),
            };
            let caveat = folder.is_some().then_some(WITHOUT_LINKS);
            if let (None, [(name, archive)]) = (&folder, files.as_slice())
                && is_archive(archive)
            {
                (folder, files) = match engine.unpack(archive).await? {
                    Ok(files) => (Some(project_name(name)), files),
                    Err(failure) => return Some(notice(&format!("Could not open {name}"), failure)),
                };
            }
            let prefix = match (folder, into) {
                (Some(name), _) if files.is_empty() => {
                    return Some(notice(&format!("Could not open {name}"), "there are no files in it"));
                }
                (Some(name), None) => return Some(opening(EditedProject::new(name, files), caveat)),
                (Some(name), Some(into)) => format!("{into}{name}/"),
                (None, into) => into.unwrap_or_default(),
            };
            Some(UserAction::Add(
                files.into_iter().map(|(path, content)| (format!("{prefix}{path}"), content)).collect(),
            ))
        });
    }

    pub(super) fn open(&mut self, mut arrival: Arrival) {
        self.fingerprint = patch::fingerprint(&arrival.project);
        let is_upload = arrival.stored.is_none() && !arrival.project.is_example;
        if let Some(patch) = self.waiting_patch.take().filter(|_| is_upload) {
            self.apply_patch(&patch, &mut arrival);
        }
        let Arrival { project, stored, open, mut notice } = arrival;
        let was_kept = self.state.stored_as.is_some() && is_upload;
        if was_kept {
            let kept = format!("{} is kept in the Project menu.", self.state.project.name);
            notice = Some(notice.map_or(kept.clone(), |other| format!("{kept} {other}")));
        }
        self.setup.engine.load(to_js(&project.files()));
        self.state = Shared::new(State {
            project_number: self.state.project_number + 1,
            stored_as: stored.as_ref().map(|(id, _)| id.clone()),
            stored: self.state.stored.clone(),
            catalog: self.state.catalog.clone(),
            open: open
                .filter(|path| project.content(path).is_some())
                .map(|path| Shared::new(EditorTarget::file(&path))),
            project: Shared::new(project),
            notice,
            is_running: true,
            ..State::default()
        });
        self.needs_offers = true;
        self.just_added.clear();
        // Whatever is under way belongs to the last project.
        self.run_number += 1;
        self.next_run = None;
        let has_settings = [FILE_NAME, "kjinja.yaml"].iter().any(|name| self.state.project.content(name).is_some());
        if has_settings || !is_upload {
            return self.start(stored);
        }
        browser::attach(None, 0, to_js(&self.state.project.originals()));
        let number = self.state.project_number;
        self.later(async move |engine| {
            Some(UserAction::Guessed(number, engine.answer("guess", &Call::Guess).await?.unwrap_or_default()))
        });
    }

    fn apply_patch(&self, patch: &Patch, arrival: &mut Arrival) {
        let release = &patch.release;
        let Some(changes) = patch.changes_to(&arrival.project) else {
            arrival.notice =
                Some(format!("The link was not applied: it needs {release}, and this project's files differ."));
            return;
        };
        changes.into_iter().for_each(|(path, content)| arrival.project.set(&path, content));
        if patch.fingerprint != self.fingerprint {
            arrival.notice =
                Some(format!("The link was made on {release}, whose files differ from these. Its result may too."));
        }
    }

    pub(super) fn take_guess(&mut self, text: String) {
        if self.state.project.content(FILE_NAME).is_none() {
            self.setup.engine.write(FILE_NAME, text.clone().into());
            self.state.change().project.change().supply(FILE_NAME, text);
        }
        self.start(None);
    }

    fn start(&mut self, stored: Option<(String, u32)>) {
        let is_new = stored.is_none() && !self.state.project.is_example;
        let (id, revision) = stored.unzip();
        browser::attach(id, revision.unwrap_or(0), to_js(&self.state.project.originals()));
        if is_new {
            self.save();
        }
        self.remember_tab();
        self.run_after(0);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_project_is_named_after_its_archive_as_a_browser_saved_it() {
        let names = ["UPPER.ZIP", "small.tar (1).gz", "kubespray-2.21.0.tar.gz", ".tgz"].map(super::project_name);
        assert_eq!(names, ["UPPER", "small", "kubespray-2.21.0", "project"]);
    }
}
