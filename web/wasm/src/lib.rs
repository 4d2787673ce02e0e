//! The engine as a JavaScript package: a project in memory, and the requests that run against it.
//!
//! A panic or a stack overflow traps and leaves the instance unusable, so run it where it can be replaced: in a worker.

mod pack;
mod workbench;

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{JSON, Reflect, TypeError, Uint8Array};
use kjinja_engine::{Catalog, Explorer, Limits, MemoryWorld, Refusal, Session};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.ts");

/// Files in memory. It keeps what it has parsed, so a run after an edit parses only the edited file.
#[wasm_bindgen]
pub struct Project {
    world: Rc<RefCell<MemoryWorld>>,
    session: Session,
}

#[wasm_bindgen]
impl Project {
    /// An empty project. `folder` is the absolute path that playbooks see it at: `/project` by default.
    #[wasm_bindgen(constructor)]
    pub fn new(folder: Option<String>) -> Self {
        let world = Rc::new(RefCell::new(MemoryWorld::new(folder.as_deref().unwrap_or("/project"))));
        Self { session: Session::new(world.clone()), world }
    }

    /// Adds or replaces a file.
    pub fn write(
        &self,
        path: &str,
        #[wasm_bindgen(unchecked_param_type = "string | Uint8Array")] content: &JsValue,
    ) -> Result<(), JsValue> {
        let bytes = content.dyn_ref().map(Uint8Array::to_vec).or_else(|| content.as_string().map(String::into_bytes));
        let bytes = bytes.ok_or_else(|| TypeError::new("a file's content must be a string or a Uint8Array"))?;
        self.world.borrow_mut().insert(path, bytes);
        self.session.forget(path);
        Ok(())
    }

    /// Removes a file.
    pub fn remove(&self, path: &str) {
        self.world.borrow_mut().remove(path);
        self.session.forget(path);
    }

    /// Sets an environment variable, such as `ANSIBLE_HASH_BEHAVIOUR`.
    #[wasm_bindgen(js_name = setEnv)]
    pub fn set_env(&self, name: &str, value: &str) {
        self.world.borrow_mut().set_env(name, value);
    }

    /// Runs the request and reports all that it finds. Throws a `Refusal` where `kjinja test` exits with 2.
    #[wasm_bindgen(unchecked_return_type = "Report")]
    pub fn test(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Request")] request: &JsValue,
    ) -> Result<JsValue, JsValue> {
        // Through JSON, as a playbook's integers need not fit a JavaScript number.
        JSON::parse(&self.test_json(request)?)
    }

    /// The same report, as `kjinja test --format json` prints it.
    #[wasm_bindgen(js_name = testJson)]
    pub fn test_json(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Request")] request: &JsValue,
    ) -> Result<String, JsValue> {
        let report = self.session.test(&from_js(request)?).map_err(refusal)?;
        Ok(serde_json::to_string_pretty(&report).map_err(JsError::from)? + "\n")
    }

    /// What `kjinja trace` prints: one `TaskRun` a line.
    #[wasm_bindgen(js_name = traceJson)]
    pub fn trace_json(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Request")] request: &JsValue,
    ) -> Result<String, JsValue> {
        let mut lines = Vec::new();
        let mut keep = |task| lines.push(serde_json::to_string(&task).map(|line| line + "\n"));
        self.session.trace(&from_js(request)?, &mut keep).map_err(refusal)?;
        Ok(lines.into_iter().collect::<Result<_, _>>().map_err(JsError::from)?)
    }

    /// Starts a search for bugs in other settings, as `kjinja explore` does.
    pub fn explore(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Request")] request: &JsValue,
        #[wasm_bindgen(unchecked_param_type = "SearchOptions")] options: &JsValue,
    ) -> Result<Search, JsValue> {
        let explorer = self.session.explorer(&from_js(request)?).map_err(refusal)?;
        Ok(Search { explorer, search: kjinja_engine::Search::new(from_js(options)?) })
    }
}

/// A search under way. It goes in steps, so that its caller can show progress and stop.
#[wasm_bindgen]
pub struct Search {
    explorer: Explorer,
    search: kjinja_engine::Search,
}

#[wasm_bindgen]
impl Search {
    /// Makes the next few runs. Returns false if there were none left.
    pub fn step(&mut self) -> Result<bool, JsValue> {
        let Some(trials) = self.search.next_round() else { return Ok(false) };
        self.search.record(trials.iter().map(|trial| self.explorer.run(trial)).collect()).map_err(refusal)?;
        Ok(true)
    }

    /// The `Report` so far, as JSON. Its findings give their settings as flags to add to `command`.
    #[wasm_bindgen(js_name = reportJson)]
    pub fn report_json(&self, command: &str) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.search.report(command, false))?)
    }
}

/// The files of a `.zip`, `.tar.gz` or `.tar`, without its top folder. Throws a `Refusal` if it is broken or too large.
#[wasm_bindgen(unchecked_return_type = "Files")]
pub fn unpack(archive: &[u8]) -> Result<JsValue, JsValue> {
    let files = kjinja_engine::unpack(archive, &Limits::default()).map_err(refusal)?;
    to_js(&files.into_iter().map(|(path, content)| (path, ByteBuf::from(content))).collect::<Vec<_>>())
}

/// An archive that holds the files in one top folder.
#[wasm_bindgen]
pub fn pack(
    #[wasm_bindgen(unchecked_param_type = "'zip' | 'tar.gz'")] format: &str,
    folder: &str,
    #[wasm_bindgen(unchecked_param_type = "Files")] files: JsValue,
) -> Result<Vec<u8>, JsValue> {
    let write = match format {
        "zip" => pack::zip,
        "tar.gz" => pack::tar_gz,
        _ => return Err(TypeError::new("an archive's format is `zip` or `tar.gz`").into()),
    };
    Ok(write(folder, &serde_wasm_bindgen::from_value(files)?).map_err(JsError::from)?)
}

/// The systems, faults, rules and plugins that are built in.
#[wasm_bindgen(unchecked_return_type = "Catalog")]
pub fn catalog() -> Result<JsValue, JsValue> {
    to_js(&Catalog::built_in())
}

/// Through JSON, since only that way is a misspelled field noticed.
fn from_js<T: DeserializeOwned>(value: &JsValue) -> Result<T, JsValue> {
    let text = JSON::stringify(value)?.as_string().unwrap_or_default();
    serde_json::from_str(&text).map_err(|error| TypeError::new(&error.to_string()).into())
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible().serialize_bytes_as_arrays(false))?)
}

fn refusal(refusal: Refusal) -> JsValue {
    let error = js_sys::Error::new(&refusal.to_string());
    error.set_name("Refusal");
    let attached = to_js(&refusal.finding).and_then(|finding| Reflect::set(&error, &"finding".into(), &finding));
    attached.err().unwrap_or(error.into())
}
