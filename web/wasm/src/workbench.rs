//! The playground's own way into the engine.

use wasm_bindgen::prelude::*;

use crate::refusal;

/// @internal For the playground alone: nothing about it is promised to stay as it is.
#[wasm_bindgen]
#[derive(Default)]
pub struct Workbench(kjinja_workbench::Workbench);

#[wasm_bindgen]
impl Workbench {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Without a content, removes the file.
    pub fn write(&mut self, path: &str, content: Option<Vec<u8>>) {
        self.0.write(path, content);
    }

    /// Takes and gives JSON.
    pub fn answer(&mut self, call: &str) -> Result<String, JsValue> {
        let call = serde_json::from_str(call).map_err(JsError::from)?;
        self.0.answer(call).map_err(|failure| refusal(failure.into()))
    }
}
