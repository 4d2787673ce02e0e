//! `kjinja server`: the Language Server Protocol over the engine's questions by position.
//!
//! One thread owns the engine. Another reads the editor's messages, so that an edit can cancel the run under way.

mod buffers;
mod diagnostics;
mod positions;
mod project;
mod requests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::Args;
use kjinja_engine::workspace::{Failure, Result, Verdict};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notes, Notification as _};
use lsp_types::{InitializeParams, MessageType, ShowMessageParams};
use serde::Serialize;
use serde_json::json;

use self::buffers::Buffers;
use self::diagnostics::Published;
use self::project::OpenProject;
use crate::Context;
use crate::flags::RunFlags;

/// How often the disk is looked at while the editor is silent.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Sent after each run, so that a preview can follow.
const RAN: &str = "kjinja/ran";

#[derive(Args)]
#[command(after_help = "Paths in flags start at the folder that the editor has open.")]
pub struct Server {
    #[command(flatten)]
    run: RunFlags,

    /// Some editors pass it; it is the only way that the server speaks
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Server {
    pub fn run(&self, context: &Context) -> Result<Verdict> {
        let broken = |cause: &dyn std::fmt::Display| Failure::new(format!("cannot talk to the editor: {cause}"));
        let (connection, _threads) = Connection::stdio();
        let (id, params) = connection.initialize_start().map_err(|error| broken(&error))?;
        let params: InitializeParams = serde_json::from_value(params).map_err(|error| broken(&error))?;
        let answer = json!({"capabilities": requests::capabilities(), "serverInfo": {"name": "kjinja", "version": env!("CARGO_PKG_VERSION")}});
        connection.initialize_finish(id, answer).map_err(|error| broken(&error))?;

        let buffers = Arc::new(Buffers::default());
        let inbox = forward(&connection, buffers.clone());
        let root = root_of(&params).unwrap_or_else(|| context.disk.folder.clone());
        let refreshes_hints = params.capabilities.workspace.and_then(|it| it.inlay_hint?.refresh_support) == Some(true);
        let mut state = ServerState {
            project: OpenProject::new(self.run.clone(), &root, buffers.clone())?,
            connection,
            buffers,
            published: Published::default(),
            refreshes_hints,
            requests_sent: 0,
            is_stale: true,
        };
        Ok(state.serve(&inbox))
    }
}

#[expect(deprecated, reason = "several editors still send only `rootUri`")]
fn root_of(params: &InitializeParams) -> Option<String> {
    let first_folder = params.workspace_folders.iter().flatten().next().map(|folder| &folder.uri);
    positions::path_of(first_folder.or(params.root_uri.as_ref())?)
}

/// Passes the editor's messages on, and counts each edit as soon as it arrives.
fn forward(connection: &Connection, buffers: Arc<Buffers>) -> Receiver<Message> {
    let (sender, inbox) = mpsc::channel();
    let receiver = connection.receiver.clone();
    thread::spawn(move || {
        for message in receiver {
            if matches!(&message, Message::Notification(note) if note.method == notes::DidChangeTextDocument::METHOD) {
                buffers.announce_edit();
            }
            if sender.send(message).is_err() {
                return;
            }
        }
    });
    inbox
}

struct ServerState {
    connection: Connection,
    buffers: Arc<Buffers>,
    project: OpenProject,
    published: Published,
    refreshes_hints: bool,
    requests_sent: i32,
    /// Whether something has changed since the last run that came to its end.
    is_stale: bool,
}

impl ServerState {
    fn serve(&mut self, inbox: &Receiver<Message>) -> Verdict {
        let mut is_shut_down = false;
        loop {
            let patience = if self.is_stale && !is_shut_down { Duration::ZERO } else { POLL_INTERVAL };
            match inbox.recv_timeout(patience) {
                Ok(Message::Request(request)) if request.method == "shutdown" => {
                    is_shut_down = true;
                    self.send(Response::new_ok(request.id, ()));
                }
                Ok(Message::Request(request)) => self.answer(request),
                Ok(Message::Notification(note)) if note.method == notes::Exit::METHOD => {
                    return Verdict::failed_if(!is_shut_down);
                }
                Ok(Message::Notification(note)) => self.take_note(note),
                Ok(Message::Response(_)) => {}
                Err(RecvTimeoutError::Timeout) if is_shut_down => {}
                Err(RecvTimeoutError::Timeout) if self.is_stale => self.refresh(),
                Err(RecvTimeoutError::Timeout) => self.is_stale = self.project.notice_disk(),
                Err(RecvTimeoutError::Disconnected) => return Verdict::failed_if(!is_shut_down),
            }
        }
    }

    /// If the editor is gone, the inbox says so next.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn notify(&self, method: &str, params: impl Serialize) {
        self.send(Notification::new(method.to_owned(), params));
    }

    fn show(&self, typ: MessageType, message: String) {
        self.notify(notes::ShowMessage::METHOD, ShowMessageParams { typ, message });
    }

    fn take_note(&mut self, note: Notification) {
        if let Some(path) = self.buffers.apply(note) {
            self.project.forget(&path);
            self.is_stale = true;
        } else {
            self.is_stale |= self.project.notice_disk();
        }
    }

    fn refresh(&mut self) {
        let ran = catch_unwind(AssertUnwindSafe(|| self.project.run()));
        if self.buffers.has_waiting_edit() {
            return;
        }
        self.is_stale = false;
        let Ok(findings) = ran else {
            self.project.start_afresh();
            return self.show(
                MessageType::ERROR,
                "kjinja met a fault of its own, and will try again after the next edit".to_owned(),
            );
        };
        for params in self.published.replace(findings, &self.buffers) {
            self.notify(notes::PublishDiagnostics::METHOD, params);
        }
        for message in self.project.take_messages() {
            self.show(MessageType::INFO, message);
        }
        self.notify(RAN, json!({}));
        if self.refreshes_hints {
            self.requests_sent += 1;
            self.send(Request::new(self.requests_sent.into(), "workspace/inlayHint/refresh".to_owned(), ()));
        }
    }

    fn answer(&mut self, request: Request) {
        if self.is_stale {
            self.refresh();
        }
        let id = request.id.clone();
        let asked = requests::Asked { project: &self.project, published: &self.published, buffers: &self.buffers };
        let answer = catch_unwind(AssertUnwindSafe(|| asked.answer(request)));
        let response = match answer {
            _ if self.buffers.has_waiting_edit() => {
                Response::new_err(id, ErrorCode::ContentModified as i32, "the text has changed".to_owned())
            }
            Ok(Ok(result)) => Response::new_ok(id, result),
            Ok(Err((code, message))) => Response::new_err(id, code as i32, message),
            Err(_) => {
                self.project.start_afresh();
                self.is_stale = true;
                Response::new_err(id, ErrorCode::InternalError as i32, "kjinja met a fault of its own".to_owned())
            }
        };
        self.send(response);
    }
}
