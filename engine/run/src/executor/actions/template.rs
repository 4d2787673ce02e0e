//! The `template` module's work on the controller.

use kjinja_core::source::{At, Result};
use kjinja_core::value::{Map, Value};
use kjinja_jinja::jinja::Rendered;
use kjinja_plugins::LookupHost;

use super::super::{TemplateOutput, search};
use super::{Execution, argument};
use crate::vars::TemplateVariables;

impl Execution<'_, '_> {
    pub(super) fn render(&mut self, args: &Value) -> Result<TemplateOutput> {
        let span = self.step.task.action.arg_span("src");
        let (src, dest) = (argument(args, &["src"]), argument(args, &["dest"]));
        let source = match (src.map(|src| (src, src.usual())), dest) {
            (Some((_, Some(source))), Some(_)) => source.to_text(),
            (given, _) if given.as_ref().is_some_and(|(_, usual)| usual.is_none()) || args.rest().is_some() => {
                return Ok(self.unseen_output("template of a name that only a real host could tell"));
            }
            _ => return Err(self.misuse("", "`template` needs both `src` and `dest`")),
        };
        if args.field("state").is_some_and(|state| !state.is_none()) {
            return Err(self.misuse("state", "`template` has no argument `state`"));
        }
        if let Some(unknown) = src.and_then(Value::as_unknown) {
            self.assume(&format!("{span:?} is as usual"), Some(span), unknown.cause.clone(), Some(true));
        }
        let file = match search::find_data(self.view, "templates", &source) {
            Err(_) if self.was_made("templates", &source) => {
                return Ok(self.unseen_output("template that an earlier task may have made"));
            }
            file => file.at(span)?,
        };
        let variables = TemplateVariables { src: &source, dest, more: &Map::default() };
        let options = args.as_dict().map(|args| &**args);
        let (_, rendered) = self.view.render(&file, &variables, options.unwrap_or(&Map::default())).at(span)?;
        Ok(TemplateOutput { template: Some(file), rendered })
    }

    fn unseen_output(&self, what: &str) -> TemplateOutput {
        let span = self.step.task.action.arg_span("src");
        TemplateOutput {
            template: None,
            rendered: Rendered::of_value(&self.view.unsupported(what), span.into(), false),
        }
    }
}
