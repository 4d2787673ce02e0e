//! The variables that say how a task reaches its host. Each setting answers to all its names, and most have a default.

use kjinja_core::value::{Name, NameMap, Value};
use kjinja_project::playbooks::Shape;

use super::View;

pub struct ConnectionSetting {
    /// The first that is set counts.
    pub names: Vec<Name>,
    pub shape: Shape,
    default: Option<Default>,
}

type Default = fn(&View) -> Option<Value>;

/// A setting without a [`Default`] is no variable: only the names that the user set can be read.
const SETTINGS: &[(&str, Shape, Option<Default>)] = &[
    ("host ssh_host", Shape::Any, Some(|view| Some(view.store.host_name(view.delegate().or(view.host)?).into()))),
    ("user ssh_user", Shape::Any, Some(remote_user)),
    ("port ssh_port", Shape::Number, Some(|view| view.store.config().remote_port.map(Value::Int))),
    ("connection", Shape::Any, Some(connection)),
    ("password ssh_pass", Shape::Any, Some(|_| None)),
    ("private_key_file ssh_private_key_file", Shape::Any, Some(|_| None)),
    ("timeout ssh_timeout", Shape::Number, Some(|view| view.store.config().setting("DEFAULT_TIMEOUT"))),
    ("pipelining ssh_pipelining", Shape::Flag, Some(|_| Some(false.into()))),
    ("shell_executable", Shape::Any, Some(|_| Some("/bin/sh".into()))),
    ("become", Shape::Flag, None),
    ("become_user", Shape::Any, None),
    ("become_password become_pass", Shape::Any, None),
];

fn remote_user(view: &View) -> Option<Value> {
    let configured = || view.store.request.remote_user.as_ref().or(view.store.config().remote_user.as_ref());
    view.stack.as_ref()?.remote_user.clone().or_else(|| Some(configured()?.as_str().into()))
}

fn connection(view: &View) -> Option<Value> {
    let configured =
        || view.store.request.connection.as_ref().unwrap_or(&view.store.config().transport).as_str().into();
    Some(view.stack.as_ref()?.connection.clone().unwrap_or_else(configured))
}

pub struct Connection {
    pub settings: Vec<ConnectionSetting>,
    positions: NameMap<usize>,
}

impl Connection {
    pub(super) fn new() -> Self {
        let setting = |&(names, shape, default): &(&str, _, _)| ConnectionSetting {
            names: names.split(' ').map(|name| Name::new(&format!("ansible_{name}"))).collect(),
            shape,
            default,
        };
        let settings: Vec<_> = SETTINGS.iter().map(setting).collect();
        let readable = settings.iter().enumerate().filter(|(_, setting)| setting.default.is_some());
        let positions = readable.flat_map(|(at, setting)| setting.names.iter().map(move |name| (*name, at))).collect();
        Self { settings, positions }
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = Name> {
        self.positions.keys().copied()
    }
}

impl View {
    /// A connection variable that nothing sets under this name: the delegate's, the host's own, or the default.
    pub(super) fn connection_variable(&self, name: Name) -> Option<Value> {
        let setting = &self.store.connection.settings[*self.store.connection.positions.get(&name)?];
        self.stack.as_ref()?;
        if self.delegate().is_some() || setting.names.contains(&self.store.names.ansible_host) {
            self.store.note_personal();
        }
        let of_delegate = || {
            let delegate = View::of_host(&self.store, self.delegate()?).ok()?;
            setting.names.iter().find_map(|alias| delegate.read(*alias).ok()?).map(|read| read.value)
        };
        let own = || {
            let write = setting.names.iter().find_map(|alias| self.winner(*alias))?;
            self.add_taint(write.taint);
            Some(write.definition.value.clone())
        };
        of_delegate().or_else(own).or_else(|| setting.default?(self))
    }
}
