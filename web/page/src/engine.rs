//! Calls to the engine in its worker. Each gives `None` once a newer call on its channel has made it stale.

use js_sys::Promise;
use kjinja_engine::Catalog;
use kjinja_engine::workspace::decode;
use kjinja_workbench::messages::Call;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_bytes::{ByteBuf, Bytes};
use wasm_bindgen::prelude::*;

use crate::browser::{settled, to_js};
use crate::model::{EditedProject, FileList, NoReport};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    #[wasm_bindgen(typescript_type = "import('../../browser/engine.ts').Engine")]
    pub type Engine;
    #[wasm_bindgen(method)]
    pub fn load(this: &Engine, files: JsValue);
    #[wasm_bindgen(method)]
    pub fn write(this: &Engine, path: &str, content: Vec<u8>);
    #[wasm_bindgen(method)]
    pub fn remove(this: &Engine, path: &str);
    #[wasm_bindgen(method)]
    fn call(this: &Engine, channel: &str, method: &str, argument: JsValue) -> Promise;
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum WorkerReply<T> {
    Done(T),
    Refused(String),
    Crashed(String),
    Stale,
}

impl Engine {
    /// `T` is the type that the call names as its answer.
    pub async fn answer<T: DeserializeOwned>(&self, channel: &str, call: &Call) -> Option<Result<T, NoReport>> {
        let call = serde_json::to_string(call).expect_throw("a call has a JSON form");
        let reply: Result<String, _> = self.reply(channel, "answer", call.into()).await?;
        Some(reply.and_then(|json| from_json(&json)))
    }

    /// `format` is `zip` or `tar.gz`.
    pub async fn pack(&self, format: &str, project: &EditedProject) -> Option<Result<ByteBuf, NoReport>> {
        self.reply(format, "pack", to_js(&(format, &project.name, project.files()))).await
    }

    pub async fn unpack(&self, archive: &[u8]) -> Option<Result<FileList, NoReport>> {
        self.reply("unpack", "unpack", to_js(&Bytes::new(archive))).await
    }

    pub async fn catalog(&self) -> Option<Result<Catalog, NoReport>> {
        let reply: Result<String, _> = self.reply("catalog", "catalog", JsValue::NULL).await?;
        Some(reply.and_then(|json| from_json(&json)))
    }

    async fn reply<T: DeserializeOwned>(
        &self,
        channel: &str,
        method: &str,
        with: JsValue,
    ) -> Option<Result<T, NoReport>> {
        match settled(self.call(channel, method, with)).await.unwrap_or_else(WorkerReply::Crashed) {
            WorkerReply::Done(value) => Some(Ok(value)),
            WorkerReply::Refused(finding) => {
                Some(from_json(&finding).and_then(|finding| Err(NoReport::Refused(finding))))
            }
            WorkerReply::Crashed(cause) => Some(Err(NoReport::Crashed(cause))),
            WorkerReply::Stale => None,
        }
    }
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, NoReport> {
    serde_json::from_str(json).and_then(|json| decode(&json)).map_err(|error| NoReport::Crashed(error.to_string()))
}
