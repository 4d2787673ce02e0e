//! Calls to the engine in its worker. Each gives `None` once a newer call on its channel has made it stale.

use js_sys::Promise;
use kjinja_engine::{Answer, Catalog, Question, Report, Request};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_bytes::{ByteBuf, Bytes};
use wasm_bindgen::prelude::*;

use crate::browser::{settled, to_js};
use crate::model::{Failure, FileList, Project};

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
enum Reply<T> {
    Done(T),
    Refused(String),
    Crashed(String),
    Stale,
}

impl Engine {
    pub async fn test(&self, channel: &str, request: &Request) -> Option<Result<Report, Failure>> {
        let reply: Result<String, _> = self.reply(channel, "test", to_json(request)).await?;
        Some(reply.and_then(|json| from_json(&json)))
    }

    /// One step of a search, which a request starts afresh: whether it is still under way, and its report so far.
    pub async fn explore(&self, request: Option<&Request>) -> Option<Result<(bool, Report), Failure>> {
        let request = request.map_or(JsValue::NULL, to_json);
        let reply: Result<(bool, String), _> = self.reply("explore", "explore", request).await?;
        Some(reply.and_then(|(is_under_way, json)| Ok((is_under_way, from_json(&json)?))))
    }

    pub async fn ask(
        &self,
        channel: &str,
        mut request: Request,
        question: Question,
    ) -> Option<Result<Answer, Failure>> {
        request.question = Some(question);
        Some(self.test(channel, &request).await?.map(|report| report.answer.unwrap_or_default()))
    }

    /// `format` is `zip` or `tar.gz`.
    pub async fn pack(&self, format: &str, project: &Project) -> Option<Result<ByteBuf, Failure>> {
        self.reply(format, "pack", to_js(&(format, &project.name, project.files()))).await
    }

    pub async fn unpack(&self, archive: &[u8]) -> Option<Result<FileList, Failure>> {
        self.reply("unpack", "unpack", to_js(&Bytes::new(archive))).await
    }

    pub async fn catalog(&self) -> Option<Result<Catalog, Failure>> {
        let reply: Result<String, _> = self.reply("catalog", "catalog", JsValue::NULL).await?;
        Some(reply.and_then(|json| from_json(&json)))
    }

    async fn reply<T: DeserializeOwned>(
        &self,
        channel: &str,
        method: &str,
        with: JsValue,
    ) -> Option<Result<T, Failure>> {
        match settled(self.call(channel, method, with)).await.unwrap_or_else(Reply::Crashed) {
            Reply::Done(value) => Some(Ok(value)),
            Reply::Refused(finding) => Some(from_json(&finding).and_then(|finding| Err(Failure::Refused(finding)))),
            Reply::Crashed(cause) => Some(Err(Failure::Crashed(cause))),
            Reply::Stale => None,
        }
    }
}

fn to_json(request: &Request) -> JsValue {
    serde_json::to_string(request).expect_throw("a request has a JSON form").into()
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, Failure> {
    serde_json::from_str(json).map_err(|error| Failure::Crashed(error.to_string()))
}
