//! Templates that use other templates: `include`, `import`, `extends` and `block`.

use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Result, Snippet, bail};
use kjinja_core::value::{Name, NameMap, Object, Undefined, Value};

use super::functions::Function;
use super::names::Cell;
use super::{Evaluator, Need, Output};
use crate::jinja::tree::{Expr, Extent, Import, NamedBlock, Template};
use crate::jinja::{Backslashes, Entry, Syntax, parse};

type Loaded = (Rc<Snippet>, Rc<Template>);

/// The chain of templates that extend one another.
#[derive(Default)]
pub(super) struct Inheritance {
    /// The versions of each block, the most derived first.
    blocks: NameMap<Vec<(Rc<Snippet>, Rc<NamedBlock>)>>,
    /// The template that runs when the present one ends.
    parent: Option<Loaded>,
    /// The frame that the templates share.
    root: Option<usize>,
}

impl Inheritance {
    fn add_blocks(&mut self, source: &Rc<Snippet>, template: &Template) {
        for block in &template.blocks {
            self.blocks.entry(block.name).or_default().push((source.clone(), block.clone()));
        }
    }
}

/// What an imported template sets, and what it wrote.
#[derive(Debug)]
struct Module {
    exports: NameMap<Rc<Cell>>,
    text: String,
}

impl Object for Module {
    fn describe(&self) -> &'static str {
        "an imported template"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        Ok(key.as_str().and_then(|name| self.exports.get(&Name::new(name))?.borrow().clone()))
    }

    fn repr(&self) -> String {
        self.text.clone()
    }
}

/// What an expression that names a template leads to.
enum TemplateChoice {
    Template(Loaded),
    Unknown(Value),
    Missing(Error),
}

impl Evaluator<'_> {
    /// Runs a whole template in the current frame, and then those that it extends.
    pub(super) fn template(&mut self, template: &Template, out: &mut Output) -> Result<()> {
        let own = Inheritance { root: self.locals.current, ..Inheritance::default() };
        let outer = (std::mem::replace(&mut self.inheritance, own), out.is_muted);
        self.inheritance.add_blocks(&self.source, template);
        let outcome = self.lineage(template, out);
        (self.inheritance, out.is_muted) = outer;
        outcome
    }

    fn lineage(&mut self, template: &Template, out: &mut Output) -> Result<()> {
        let was_muted = out.is_muted;
        self.begin(template)?;
        self.body(&template.root.body.statements, out)?;
        let Some((source, parent)) = self.inheritance.parent.take() else { return Ok(()) };
        out.is_muted = was_muted;
        self.within(&source, template.root.body.at, |this| this.lineage(&parent, out))
    }

    /// Loads the template that an expression names, or the first that exists of a list of names.
    fn load(&mut self, expr: &Expr) -> Result<TemplateChoice> {
        let value = self.value(expr, Need::Operand)?;
        let names = value.one_or_many();
        let mut tried = Vec::new();
        for name in names.iter().filter(|name| !name.is_undefined()) {
            if let Some(unknown) = name.as_unknown() {
                return Ok(TemplateChoice::Unknown(unknown.derived().into()));
            }
            let name = name.as_str().ok_or_else(|| name.wrong_type("a template's name", "a string"))?;
            if let Some(source) = self.scope.template(name)? {
                let syntax = Syntax {
                    entry: Entry::Template,
                    start: 0,
                    backslashes: Backslashes::Escape,
                    ..self.syntax.clone()
                };
                return parse(&source, &syntax, self.budget)
                    .map(|template| TemplateChoice::Template((source, template)));
            }
            tried.push(format!("`{name}`"));
        }
        if let Some(rest) = value.rest() {
            return Ok(TemplateChoice::Unknown(rest.derived().into()));
        }
        let message =
            format!("there is no template {}", if tried.is_empty() { "named".into() } else { tried.join(" or ") });
        Ok(TemplateChoice::Missing(Error::new(ErrorKind::MissingFile, message).at(self.place(expr.at))))
    }

    /// Runs another template in a frame of its own, and gives that frame to `finish`.
    fn run_other<T>(
        &mut self,
        (source, template): &Loaded,
        with_context: bool,
        at: Extent,
        out: &mut Output,
        finish: impl FnOnce(&mut Self, &mut Output) -> Result<T>,
    ) -> Result<T> {
        self.within(source, at, |this| {
            this.in_frame(this.locals.current.filter(|_| with_context), |this| {
                if !with_context {
                    this.locals.hide_variables();
                }
                this.template(template, out)?;
                finish(this, out)
            })
        })
    }

    pub(super) fn include(
        &mut self,
        name: &Expr,
        is_optional: bool,
        with_context: bool,
        out: &mut Output,
    ) -> Result<()> {
        match self.load(name)? {
            TemplateChoice::Template(loaded) => {
                let run = |this: &mut Self| this.run_other(&loaded, with_context, name.at, out, |_, _| Ok(()));
                let outcome = self.unless_endless(loaded.0.text.as_ptr().addr(), name.at, run)?;
                outcome.or_else(|unknown| self.write(unknown, name.at, false, out))
            }
            TemplateChoice::Unknown(unknown) => self.write(unknown, name.at, false, out),
            TemplateChoice::Missing(_) if is_optional => Ok(()),
            TemplateChoice::Missing(error) => Err(error),
        }
    }

    pub(super) fn import(&mut self, import: &Import) -> Result<()> {
        let (module, is_secret) = self.watching_secrets(|this| match this.load(&import.template)? {
            TemplateChoice::Template(loaded) => {
                this.run_other(&loaded, import.with_context, import.template.at, &mut Output::default(), Self::module)
            }
            TemplateChoice::Unknown(unknown) => Ok(unknown),
            TemplateChoice::Missing(error) => Err(error),
        })?;
        for &(export, name, at) in &import.names {
            let value = match (export, module.as_object::<Module>()) {
                (Some(export), Some(module)) => module.get(&export.text().into())?.unwrap_or_else(|| {
                    let error =
                        Error::new(ErrorKind::UndefinedVariable, format!("the imported template sets no `{export}`"));
                    Undefined::Failed(error.missing(&export.text()).at(self.place(at))).into()
                }),
                _ => module.clone(),
            };
            self.bind(name, value, is_secret)?;
        }
        Ok(())
    }

    /// The current frame's public names.
    fn module(&mut self, out: &mut Output) -> Result<Value> {
        out.flush(self.conventions, self.budget)?;
        let bindings = self.locals.current.map_or(&[][..], |frame| self.locals.bindings(frame));
        let public = bindings.iter().filter(|binding| !binding.name.text().starts_with('_'));
        let exports: Vec<_> = public.map(|binding| (binding.name, binding.value.clone())).collect();
        let exports = exports.into_iter().map(|(name, value)| Ok((name, self.new_cell(Some(value))?)));
        Ok(Value::Object(Rc::new(Module {
            exports: exports.collect::<Result<_>>()?,
            text: out.usual_text().to_owned(),
        })))
    }

    pub(super) fn extend(&mut self, name: &Expr, out: &mut Output) -> Result<()> {
        if out.is_muted {
            bail!(Value, "a template can extend only one other");
        }
        match self.load(name)? {
            // Which template it is, or whether there is one, hangs on an unknown.
            TemplateChoice::Template(_) if self.inheritance.parent.is_some() => {}
            TemplateChoice::Template((source, parent)) => {
                self.inheritance.add_blocks(&source, &parent);
                self.inheritance.parent = Some((source, parent));
            }
            TemplateChoice::Unknown(unknown) => self.write(unknown, name.at, false, out)?,
            TemplateChoice::Missing(error) => return Err(error),
        }
        out.is_muted = true;
        Ok(())
    }

    pub(super) fn block_in_place(&mut self, block: &NamedBlock, at: Extent, out: &mut Output) -> Result<()> {
        if block.is_required && self.inheritance.blocks.get(&block.name).is_none_or(|versions| versions.len() < 2) {
            bail!(Value, "no template fills the required block `{}`", block.name);
        }
        let outer = if block.is_scoped { self.locals.current } else { self.inheritance.root };
        self.block(block.name, 0, outer, at, out)
    }

    /// `super()` and `self.name()`.
    pub(super) fn block_value(&mut self, name: Name, skipped: usize, at: Extent) -> Result<Value> {
        let mut out = Output::default();
        self.block(name, skipped, self.inheritance.root, at, &mut out)?;
        self.conventions.returned(out.written())
    }

    fn block(&mut self, name: Name, skipped: usize, outer: Option<usize>, at: Extent, out: &mut Output) -> Result<()> {
        let Some((source, block)) = self.inheritance.blocks.get(&name).and_then(|it| it.get(skipped)).cloned() else {
            bail!(UndefinedAttribute, "there is no {}block `{name}`", if skipped > 0 { "parent " } else { "" });
        };
        self.within(&source, at, |this| {
            this.in_frame(outer, |this| {
                for parent in &block.frame.given {
                    this.bind(*parent, Function::Block(name, skipped + 1).into_value(), false)?;
                }
                this.enter(&block.frame)?;
                this.body(&block.frame.body.statements, out)
            })
        })
    }
}
