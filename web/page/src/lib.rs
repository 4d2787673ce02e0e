//! The playground's page. It holds the user's project and draws reports; the engine runs elsewhere, in a worker.
//!
//! `model` is plain data and logic, `app` changes it in answer to actions, and `view` draws it.

mod app;
mod browser;
mod engine;
mod model;
mod view;

use wasm_bindgen::prelude::*;

use crate::model::{EditedProject, Shared};

/// Draws the page.
#[wasm_bindgen]
pub fn start(
    engine: engine::Engine,
    #[wasm_bindgen(unchecked_param_type = "[name: string, files: [path: string, text: string][]][]")] examples: JsValue,
) -> Result<(), JsValue> {
    let examples: Vec<(String, Vec<(String, String)>)> = serde_wasm_bindgen::from_value(examples)?;
    let examples = Shared::new(examples.into_iter().map(|(name, files)| EditedProject::example(name, files)).collect());
    yew::Renderer::<app::App>::with_props(app::Setup { engine, examples }).render();
    Ok(())
}
