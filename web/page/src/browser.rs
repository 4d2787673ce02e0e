//! What the TypeScript in `web/browser` offers: the editor, storage, and files on their way in and out.

use js_sys::{Function, Promise};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, HtmlElement, HtmlInputElement};

use crate::model::FileList;

#[wasm_bindgen(raw_module = "../../browser/editor.ts")]
extern "C" {
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(host: &HtmlElement, on_change: &Function, assist: &Function) -> Editor;
    #[wasm_bindgen(method)]
    pub fn reset(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, path: &str, text: &str) -> bool;
    #[wasm_bindgen(method)]
    pub fn underline(this: &Editor, findings: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, line: usize, column: usize, focus: bool);
}

#[wasm_bindgen(raw_module = "../../browser/storage.ts")]
extern "C" {
    #[wasm_bindgen(js_name = listProjects)]
    pub fn list_projects() -> Promise;
    #[wasm_bindgen(js_name = loadProject)]
    pub fn load_project(id: &str) -> Promise;
    pub fn attach(id: Option<String>, revision: u32, files: JsValue);
    #[wasm_bindgen(js_name = saveWork)]
    pub fn save_work(work: JsValue, fingerprint: &str) -> Promise;
    #[wasm_bindgen(js_name = deleteProject)]
    pub fn delete_project(id: &str) -> Promise;
    #[wasm_bindgen(js_name = rememberTab)]
    pub fn remember_tab(memory: JsValue);
    #[wasm_bindgen(js_name = rememberedTab)]
    pub fn remembered_tab() -> JsValue;
}

#[wasm_bindgen(raw_module = "../../browser/files.ts")]
extern "C" {
    #[wasm_bindgen(js_name = readPicked)]
    pub fn read_picked(input: &HtmlInputElement) -> Promise;
    #[wasm_bindgen(js_name = readDropped)]
    pub fn read_dropped(transfer: &DataTransfer) -> Promise;
    pub fn download(name: &str, bytes: Vec<u8>);
}

/// A project that the browser keeps.
#[derive(Clone, Deserialize)]
pub struct SavedProject {
    pub id: String,
    pub name: String,
    pub fingerprint: String,
}

/// What this tab has open. It outlasts a reload, and no other tab sees it.
#[derive(Default, Serialize, Deserialize)]
pub struct TabMemory {
    pub id: Option<String>,
    pub example: Option<String>,
    pub open: Option<String>,
}

/// What `read_picked` and `read_dropped` give.
#[derive(Deserialize)]
pub struct Upload {
    /// The name of the folder, if it was one.
    pub folder: Option<String>,
    pub files: FileList,
}

pub fn window() -> web_sys::Window {
    web_sys::window().expect_throw("the page has a window")
}

/// Plain objects, with bytes as a `Uint8Array`.
pub fn to_js(value: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::json_compatible().serialize_bytes_as_arrays(false);
    value.serialize(&serializer).expect_throw("the page's own data has a JavaScript form")
}

/// The promise's value, or the message of its error.
pub async fn settled<T: DeserializeOwned>(promise: Promise) -> Result<T, String> {
    let value = JsFuture::from(promise).await;
    let value = value
        .map_err(|error| error.dyn_ref::<js_sys::Error>().map(|error| String::from(error.message())))
        .map_err(Option::unwrap_or_default)?;
    serde_wasm_bindgen::from_value(value).map_err(|error| error.to_string())
}
