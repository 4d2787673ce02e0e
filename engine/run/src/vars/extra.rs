//! The values of `-e`.

use std::rc::Rc;

use kjinja_core::key_value;
use kjinja_core::source::{At, Error, ErrorKind, File, Result, Span};
use kjinja_core::value::{Layer, Name, Rung};
use kjinja_core::yaml::{self, Loader};

/// One layer for each, weakest first.
pub(super) fn parse(arguments: &[String], loader: &Loader) -> Result<Vec<Rc<Layer>>> {
    arguments.iter().filter(|argument| !argument.is_empty()).map(|argument| layer(argument, loader)).collect()
}

fn layer(argument: &str, loader: &Loader) -> Result<Rc<Layer>> {
    if let Some(file) = argument.strip_prefix('@') {
        return from_file(file, loader);
    }
    let file = File::new("--extra-vars", argument);
    if argument.starts_with(['{', '[']) {
        return Ok(Rc::new(yaml::parse(&file, &loader.files.budget)?.to_layer(Rung::ExtraVars)?));
    }
    let span = Span::whole(&file);
    let parsed = key_value::parse(argument, Some(&span), false).at(&span)?;
    if parsed.pairs.is_empty() {
        let error = Error::new(ErrorKind::Usage, "this value of `-e` sets no variable").at(span);
        return Err(error.help("write `name=value`, a JSON dict, or `@` and a file's name"));
    }
    let mut layer = Layer::default();
    for (name, value) in parsed.pairs {
        let start = argument.find(&format!("{name}=")).unwrap_or(0);
        layer.set(Name::new(&name), value, Some(Span::new(&file, start..start + name.len())), Rung::ExtraVars);
    }
    Ok(Rc::new(layer))
}

/// A whole file, or with `FILE#/key/key` the dict at those keys.
fn from_file(name: &str, loader: &Loader) -> Result<Rc<Layer>> {
    let files = &loader.files;
    let is_file = |name: &str| files.is_file(&files.absolute(name));
    let mut splits = name.match_indices("#/").map(|(at, _)| (&name[..at], &name[at + 2..]));
    let part = splits.find(|(file, _)| is_file(file)).filter(|_| !is_file(name));
    let file = files.absolute(part.map_or(name, |(file, _)| file));
    files.allow(&file);
    let (Some((_, keys)), Some(document)) = (part, loader.node(&file)?) else {
        return loader.layer(&file, Rung::ExtraVars);
    };
    let node = keys.split('/').try_fold(&*document, |node, key| node.get(key));
    let node =
        node.ok_or_else(|| Error::new(ErrorKind::Usage, format!("`{}` has no `{keys}`", files.display(&file))))?;
    Ok(Rc::new(node.to_layer(Rung::ExtraVars)?))
}
