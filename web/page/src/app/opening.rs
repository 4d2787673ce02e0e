//! The ways in which a project arrives: storage, a link, an upload or the menu of examples.

use js_sys::Promise;
use wasm_bindgen::JsValue;

use super::{Action, App, Dialog, Place, State, notice};
use crate::browser::{self, Upload, settled, to_js, window};
use crate::model::choices::Choices;
use crate::model::{FileList, Project, Shared, Work, settings, share};

const FIRST_EXAMPLE: &str = "missing-address";
const ARCHIVE_EXTENSIONS: [&str; 4] = [".tar.gz", ".tgz", ".tar", ".zip"];

impl App {
    /// Stored work opens first even under a link, so that the link cannot replace it unasked.
    pub(super) fn resume(&self) {
        let first = self.setup.examples.iter().find(|example| example.name == FIRST_EXAMPLE).cloned();
        let send = self.send.clone();
        self.later(async move |_| {
            send.emit(match settled::<Option<(Work, FileList)>>(browser::saved_work()).await {
                Ok(Some((mut work, originals))) => {
                    let path = work.open.take();
                    Action::Open(Project::restore(work, originals), path)
                }
                _ => Action::Open(first.unwrap_or_default(), None),
            });
            Some(Action::FollowLink)
        });
    }

    pub(super) fn follow_link(&self) {
        let location = window().location();
        let hash = location.hash().unwrap_or_default();
        let Some(archive) = hash.strip_prefix('#').map(share::from_fragment) else { return };
        // Otherwise a reload would open the link again, in place of the work done since.
        if let (Ok(history), Ok(path)) = (window().history(), location.pathname()) {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&path)).ok();
        }
        self.later(async |engine| {
            let files = match archive {
                Ok(archive) => {
                    engine.unpack(&archive).await?.map_err(|failure| format!("{} ({failure})", share::DAMAGED))
                }
                Err(cause) => Err(cause),
            };
            Some(match files {
                Ok(files) => Action::Offer(Project::new("shared-project".to_owned(), files)),
                Err(cause) => notice("Could not open the link", cause),
            })
        });
    }

    pub(super) fn receive(&self, upload: Promise, is_addition: bool) {
        self.later(async move |engine| {
            let Upload { mut folder, mut files } = match settled(upload).await {
                Ok(upload) => upload,
                Err(cause) => return Some(notice("Could not open that", cause)),
            };
            if let (None, [(name, archive)]) = (&folder, files.as_slice())
                && let Some(stem) = ARCHIVE_EXTENSIONS.iter().find_map(|extension| name.strip_suffix(extension))
            {
                (folder, files) = match engine.unpack(archive).await? {
                    Ok(files) => (Some(if stem.is_empty() { "project" } else { stem }.to_owned()), files),
                    Err(failure) => return Some(notice(&format!("Could not open {name}"), failure)),
                };
            }
            Some(match folder {
                Some(name) if files.is_empty() => notice(&format!("Could not open {name}"), "there are no files in it"),
                Some(name) if is_addition => {
                    Action::Add(files.into_iter().map(|(path, content)| (format!("{name}/{path}"), content)).collect())
                }
                Some(name) => Action::Offer(Project::new(name, files)),
                None => Action::Add(files),
            })
        });
    }

    pub(super) fn offer(&mut self, project: Project) {
        if self.state.project.edit_count() > 0 {
            self.state.change().dialog = Some(Dialog::Replace(project));
        } else {
            self.open(project, None);
        }
    }

    pub(super) fn open(&mut self, mut project: Project, path: Option<String>) {
        let choices = Choices::of(&project);
        if project.original(settings::FILE).is_none() {
            project.supply(settings::FILE, choices.guess().to_text());
        }
        self.setup.engine.load(to_js(&project.files()));
        browser::keep_files(to_js(&project.originals()));
        self.last_edit = None;
        self.state = Shared::new(State {
            project: Shared::new(project),
            choices: Shared::new(choices),
            catalog: self.state.catalog.clone(),
            open: path.map(|path| Shared::new(Place::file(&path))),
            ..State::default()
        });
        self.read_settings();
        self.save();
        self.run_after(0);
    }

    /// Shows the first finding, else the playbook.
    pub(super) fn open_first_file(&mut self) {
        let state = &self.state;
        let at_findings = state.findings().iter().map(|finding| &finding.place);
        let at_findings = at_findings.map(|it| Place { takes_focus: false, ..Place::at(&it.file, it.line, it.column) });
        let files = state.settings.get("playbook").into_iter().chain([settings::FILE.to_owned()]);
        let mut places = at_findings.chain(files.map(|path| Place::file(&path)));
        if let Some(place) = places.find(|place| state.project.content(&place.path).is_some()) {
            self.go(place);
        }
    }
}
