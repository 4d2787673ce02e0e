//! Reads a run's YAML files, each once, opening vaults on the way and keeping track of what came out of them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::compose::Flavor;
use super::vault::{Vault, is_vault};
use super::{Node, NodeKind, parse_as, parse_documents};
use crate::source::{At, Error, ErrorKind, File, Files, Result, Secrecy, Span, path};
use crate::value::{Layer, Rung, Unknown, Value};

/// A file's node in the session's cache, which keeps the two readings of `!unsafe` apart by type.
struct Parsed<const TYPES_UNSAFE_SCALARS: bool>(Rc<Node>);

/// A layer, after the node that it was made from and its rung.
type KeptLayer = (Rc<Node>, Rung, Rc<Layer>);

/// A file's layers in the session's cache.
#[derive(Default)]
struct FileLayers(RefCell<Vec<KeptLayer>>);

/// What the version of Ansible and its configuration decide about reading YAML.
pub struct LoaderOptions {
    pub types_unsafe_scalars: bool,
    pub refuses_repeated_keys: bool,
    /// Of files of variables, with their dots.
    pub extensions: Vec<String>,
    /// As `--vault-id` takes them.
    pub vault_ids: Vec<String>,
}

impl Default for LoaderOptions {
    fn default() -> Self {
        let extensions = [".yml", ".yaml", ".json"].map(str::to_owned).into();
        Self { types_unsafe_scalars: true, refuses_repeated_keys: false, extensions, vault_ids: Vec::new() }
    }
}

pub struct Loader {
    pub files: Rc<Files>,
    types_unsafe_scalars: bool,
    refuses_repeated_keys: bool,
    extensions: Vec<String>,
    vault: Vault,
    layers: RefCell<FxHashMap<(String, Rung), Rc<Layer>>>,
    /// By envelope.
    opened: RefCell<FxHashMap<String, Option<Rc<str>>>>,
    /// Decrypted files stay out of the session's cache: the next run may lack the password.
    secret_nodes: RefCell<FxHashMap<String, Rc<Node>>>,
    secrets: RefCell<BTreeSet<Rc<str>>>,
    locked: RefCell<BTreeSet<String>>,
    used_whole: RefCell<BTreeSet<String>>,
}

impl Loader {
    pub fn new(files: Rc<Files>, vault_ids: &[String], options: LoaderOptions) -> Result<Self> {
        let vault = Vault::new(&files, vault_ids, &options.vault_ids)?;
        vault.passwords.iter().for_each(|password| files.secrets.add_exactly(password));
        let mut secrets = BTreeSet::new();
        secrets.extend(vault.passwords.iter().cloned());
        Ok(Self {
            files,
            types_unsafe_scalars: options.types_unsafe_scalars,
            refuses_repeated_keys: options.refuses_repeated_keys,
            extensions: options.extensions,
            layers: RefCell::default(),
            opened: RefCell::default(),
            secret_nodes: RefCell::default(),
            secrets: RefCell::new(secrets),
            locked: RefCell::default(),
            used_whole: RefCell::default(),
            vault,
        })
    }

    /// A file's text, decrypted if it is a vault. `None` without the password.
    pub fn text(&self, path: &str) -> Result<Option<Rc<File>>> {
        let file = self.files.read(path)?;
        if !is_vault(&file.text) {
            self.note_public(&file);
            return Ok(Some(file));
        }
        self.files.secrets.add_public(&file.path);
        let text = self.open(&file.text).at(Span::new(&file, file.line_range(1)))?;
        if text.is_none() {
            self.locked.borrow_mut().insert(path.to_owned());
        }
        Ok(text.map(|text| File::secret(path, &text)))
    }

    /// The words of a file that is no vault count as public once the run has read it.
    pub fn note_public(&self, file: &File) {
        self.files.secrets.add_public(&file.path);
        self.files.secrets.add_public(&file.text);
    }

    /// As [`Self::text`], for a file that is used whole. Of a file of variables, only the values are secret.
    pub fn whole_text(&self, path: &str) -> Result<Option<Rc<File>>> {
        let file = self.text(path)?;
        if let Some(file) = file.as_ref().filter(|file| file.is_secret)
            && self.used_whole.borrow_mut().insert(path.to_owned())
        {
            self.files.secrets.add(&file.text, Secrecy::Value);
        }
        Ok(file)
    }

    /// `None` for a vault without its password.
    pub fn node(&self, path: &str) -> Result<Option<Rc<Node>>> {
        if let Some(node) = self.secret_nodes.borrow().get(path) {
            return Ok(Some(node.clone()));
        }
        let Some(file) = self.text(path)? else { return Ok(None) };
        self.files.check_utf8(path)?;
        if self.refuses_repeated_keys {
            refuse_repeated_keys(&file, &self.files)?;
        }
        if file.text.strip_prefix('\u{feff}').is_some_and(is_vault) {
            return Err(Error::new(
                ErrorKind::Vault,
                "a byte order mark keeps Ansible from seeing that this is a vault",
            )
            .at(Span::new(&file, file.line_range(1)))
            .help("save the file as UTF-8 without one"));
        }
        let parse = |file: &Rc<File>| self.parse(file).map(Rc::new);
        Ok(Some(if file.is_secret {
            // The error may quote any part of the file.
            let node = parse(&file).inspect_err(|_| self.files.secrets.add(&file.text, Secrecy::Value))?;
            self.keep_secrets(&node);
            self.secret_nodes.borrow_mut().insert(path.to_owned(), node.clone());
            node
        } else if self.types_unsafe_scalars {
            self.files.parsed(path, |file| parse(file).map(Parsed::<true>))?.0.clone()
        } else {
            self.files.parsed(path, |file| parse(file).map(Parsed::<false>))?.0.clone()
        }))
    }

    /// As [`parse`](super::parse), for this run's version of Ansible.
    pub fn parse(&self, file: &Rc<File>) -> Result<Node> {
        parse_as(file, Flavor::Ansible { types_unsafe_scalars: self.types_unsafe_scalars }, &self.files.budget)
    }

    /// The variables of a file. A vault without its password gives a layer that is unread.
    pub fn layer(&self, path: &str, rung: Rung) -> Result<Rc<Layer>> {
        let key = (path.to_owned(), rung);
        if let Some(layer) = self.layers.borrow().get(&key) {
            return Ok(layer.clone());
        }
        let layer = match self.node(path)? {
            Some(node) if node.span.file.is_secret => Rc::new(node.to_layer(rung)?),
            Some(node) => self.shared_layer(path, &node, rung)?,
            None => {
                let file = self.files.read(path)?;
                let unknown = Unknown::new("vault", Some(Span::new(&file, file.line_range(1))));
                Rc::new(Layer { unread: Some(Rc::new(unknown)), ..Layer::default() })
            }
        };
        self.layers.borrow_mut().insert(key, layer.clone());
        Ok(layer)
    }

    fn shared_layer(&self, path: &str, node: &Rc<Node>, rung: Rung) -> Result<Rc<Layer>> {
        let shared = self.files.parsed(path, |_| Ok(FileLayers::default()))?;
        let mut layers = shared.0.borrow_mut();
        if let Some((.., layer)) = layers.iter().find(|(of, on, _)| Rc::ptr_eq(of, node) && *on == rung) {
            return Ok(layer.clone());
        }
        let layer = Rc::new(node.to_layer(rung)?);
        layers.push((node.clone(), rung, layer.clone()));
        Ok(layer)
    }

    /// What a `!vault` value holds. `None` without the password.
    pub fn decrypt(&self, envelope: &str) -> Result<Option<Rc<str>>> {
        let is_new = !self.opened.borrow().contains_key(envelope);
        let text = self.open(envelope)?;
        if let Some(text) = text.as_ref().filter(|_| is_new) {
            self.files.secrets.add(text, Secrecy::Value);
        }
        Ok(text)
    }

    fn open(&self, envelope: &str) -> Result<Option<Rc<str>>> {
        if let Some(text) = self.opened.borrow().get(envelope) {
            return Ok(text.clone());
        }
        let text: Option<Rc<str>> = self.vault.open(envelope, &self.files.budget)?.map(Rc::from);
        self.secrets.borrow_mut().extend(text.iter().flat_map(|text| [text.clone(), text.trim().into()]));
        self.opened.borrow_mut().insert(envelope.to_owned(), text.clone());
        Ok(text)
    }

    /// Notes the values of a node as secret. Booleans and nulls would hide too much else.
    fn keep_secrets(&self, node: &Node) {
        match &node.kind {
            NodeKind::Scalar(Value::None | Value::Bool(_)) => {}
            NodeKind::Scalar(value) => {
                let text = value.as_written().unwrap_or(node.span.text());
                self.secrets.borrow_mut().insert(text.into());
                self.files.secrets.add(text, Secrecy::Value);
                // A number or a date may be printed otherwise than it is written.
                self.files.secrets.add_value(value);
            }
            NodeKind::List(items) => items.iter().for_each(|item| self.keep_secrets(item)),
            NodeKind::Map(entries) => {
                for (_, value) in entries {
                    // A variable's own name is no secret, but the keys within it are.
                    let maps = std::iter::once(value).chain(value.items());
                    for (key, _) in maps.flat_map(Node::entries) {
                        self.files.secrets.add(key.as_str().unwrap_or(key.span.text()), Secrecy::Key);
                    }
                    self.keep_secrets(value);
                }
            }
        }
    }

    /// Every password, and every piece of text that was decrypted so far.
    pub fn secrets(&self) -> Vec<Rc<str>> {
        self.secrets.borrow().iter().filter(|secret| !secret.is_empty()).cloned().collect()
    }

    /// Whether the file is a vault that the run has decrypted.
    pub fn has_opened(&self, file: &File) -> bool {
        is_vault(&file.text) && self.opened.borrow().get(&*file.text).is_some_and(Option::is_some)
    }

    /// For the summary: which passwords were not read, and what stayed encrypted.
    pub fn remarks(&self) -> Vec<String> {
        let (mut remarks, locked) = (self.vault.withheld.clone(), self.locked.borrow());
        remarks.extend(
            locked.iter().map(|path| {
                format!("Without its vault password, what `{}` holds is unknown.", self.files.display(path))
            }),
        );
        if self.opened.borrow().values().filter(|text| text.is_none()).count() > locked.len() {
            remarks.push("Without their vault password, `!vault` values are unknown.".to_owned());
        }
        remarks
    }

    /// Whether a name ends in `.yml`, `.yaml` or `.json`, or what `ansible.cfg` lists instead.
    pub fn has_yaml_extension(&self, name: &str) -> bool {
        path::extension(name).is_some() && self.extensions.iter().any(|extension| name.ends_with(extension))
    }

    /// Each name that Ansible tries for the variables of `name`. Only the first that exists is read.
    pub fn vars_names(&self, name: &str) -> impl Iterator<Item = String> {
        std::iter::once("").chain(self.extensions.iter().map(String::as_str)).map(move |end| [name, end].concat())
    }

    /// The files that hold the variables of `name` in `folder`: one file, or all in a folder of that name.
    pub fn vars_files(&self, folder: &str, name: &str) -> Result<Vec<String>> {
        let mut found = Vec::new();
        match self.vars_names(name).map(|name| path::join(folder, &name)).find(|path| self.files.exists(path)) {
            Some(folder) if self.files.is_folder(&folder) => {
                self.collect_vars_files(&folder, &mut BTreeSet::new(), &mut found)?
            }
            file => found.extend(file),
        }
        Ok(found)
    }

    /// `seen` has the real paths of the folders so far: links may lead to one in countless ways.
    fn collect_vars_files(&self, folder: &str, seen: &mut BTreeSet<String>, found: &mut Vec<String>) -> Result<()> {
        if !seen.insert(self.files.world.real_path(folder)) {
            return Ok(());
        }
        let _level = self.files.budget.descend()?;
        for name in self.files.list(folder)?.iter().filter(|name| !name.starts_with('.') && !name.ends_with('~')) {
            self.files.budget.spend(100)?;
            let (entry, is_bare) = (path::join(folder, name), path::extension(name).is_none());
            if is_bare && self.files.is_folder(&entry) {
                self.collect_vars_files(&entry, seen, found)?;
            } else if (is_bare || self.has_yaml_extension(name)) && self.files.is_file(&entry) {
                found.push(entry);
            }
        }
        Ok(())
    }

    /// A loader for a unit test, in the working directory `/project`.
    pub fn for_test(files: &[(&str, &str)]) -> Self {
        Self::new(Rc::new(Files::for_test(files)), &[], LoaderOptions::default()).expect("there is no password to read")
    }
}

fn refuse_repeated_keys(file: &Rc<File>, files: &Files) -> Result<()> {
    let repeats = parse_documents(file, &files.budget).map(|documents| documents.repeated_keys).unwrap_or_default();
    let Some((key, earlier)) = repeats.first() else { return Ok(()) };
    let message = format!("`{}` is set twice in this dict, first on line {}", key.text(), earlier.line());
    Err(Error::new(ErrorKind::YamlSyntax, message).at(key).help("remove one: `duplicate_dict_key` is `error`"))
}
