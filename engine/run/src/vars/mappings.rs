//! The dicts whose entries are computed only when they are read: `hostvars`, `hostvars[host]` and `vars`.

use std::rc::{Rc, Weak};

use kjinja_core::source::Result;
use kjinja_core::value::{Name, Object, Undefined, Value};
use kjinja_jinja::jinja::Scope;
use kjinja_project::inventory::HostId;

use super::{OnUndefined, Store, Taint, View};

/// `hostvars`.
pub(super) struct HostVars(pub Weak<Store>);

impl Object for HostVars {
    fn describe(&self) -> &'static str {
        "a dict of hosts"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        let Some(store) = self.0.upgrade() else { return Ok(None) };
        store.note_read_elsewhere(store.names.groups);
        let host = key.as_str().and_then(|name| store.inventory().find(name));
        Ok(host.map(|host| View::variables_of(&store, host)))
    }

    fn keys(&self) -> Option<Vec<Value>> {
        let store = self.0.upgrade()?;
        store.note_read_elsewhere(store.names.groups);
        let inventory = store.inventory();
        let lists_localhost =
            store.config().dialect.hostvars_lists_localhost && inventory.is_implicit(inventory.localhost());
        let hosts = inventory.hosts().chain(lists_localhost.then(|| inventory.localhost()));
        Some(hosts.map(|host| inventory.name(host).clone().into()).collect())
    }

    fn length(&self) -> Option<usize> {
        let store = self.0.upgrade()?;
        store.note_read_elsewhere(store.names.groups);
        let inventory = store.inventory();
        let hides_localhost =
            inventory.is_implicit(inventory.localhost()) && !store.config().dialect.hostvars_lists_localhost;
        Some(inventory.host_count() - usize::from(hides_localhost))
    }

    fn is_mapping(&self) -> bool {
        true
    }
}

impl View {
    /// The value of `hostvars[host]`.
    pub(crate) fn variables_of(store: &Rc<Store>, host: HostId) -> Value {
        Value::Object(Rc::new(VariablesOf { store: Rc::downgrade(store), host }))
    }
}

/// `hostvars[host]`.
pub(super) struct VariablesOf {
    store: Weak<Store>,
    pub host: HostId,
}

impl Object for VariablesOf {
    fn describe(&self) -> &'static str {
        "a host's variables"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        let (Some(store), Some(name)) = (self.store.upgrade(), key.as_str()) else { return Ok(None) };
        let mode = if store.config().dialect.lazy_containers { OnUndefined::Variable } else { OnUndefined::AsWritten };
        match View::of_host(&store, self.host)?.read_outside_play(Name::new(name), mode) {
            Err(error) if error.is_undefined() => Ok(Some(Undefined::Failed(error).into())),
            read => Ok(read?.map(|read| read.value)),
        }
    }

    fn keys(&self) -> Option<Vec<Value>> {
        keys_of(&*View::of_host(&self.store.upgrade()?, self.host).ok()?)
    }

    fn is_mapping(&self) -> bool {
        true
    }
}

fn keys_of(view: &View) -> Option<Vec<Value>> {
    view.store.memory.add_taint(Taint::UNTRACKED);
    Some(view.names().into_iter().map(|name| name.text().into()).collect())
}

/// `vars`.
pub(super) struct AllVariables(pub Weak<View>);

impl Object for AllVariables {
    fn describe(&self) -> &'static str {
        "a dict of all variables"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        let (Some(view), Some(name)) = (self.0.upgrade(), key.as_str().map(Name::new)) else { return Ok(None) };
        view.store.memory.add_taint(Taint::UNTRACKED);
        if !view.dialect().lazy_containers
            && let Some(write) = view.definitions(name).first().filter(|write| write.doubts.is_none())
        {
            view.store.memory.add_taint(write.taint);
            return as_written(&view, &write.definition.value).map(Some);
        }
        match view.variable(name) {
            Err(error) if !error.is_fatal() => Ok(Some(Undefined::Failed(error).into())),
            value => value,
        }
    }

    fn keys(&self) -> Option<Vec<Value>> {
        keys_of(&*self.0.upgrade()?)
    }

    fn is_mapping(&self) -> bool {
        true
    }
}

/// In the older versions, `vars` shows templates as their text.
fn as_written(view: &View, value: &Value) -> Result<Value> {
    match value {
        _ if !value.holds().any(kjinja_core::value::Holds::PENDING) => Ok(value.clone()),
        Value::List(list) => list.iter().map(|item| as_written(view, item)).collect(),
        Value::Dict(dict) => {
            let entries = dict.iter().map(|(key, entry)| Ok((key.clone(), as_written(view, entry)?)));
            Ok(Value::dict(entries.collect::<Result<_>>()?))
        }
        _ => value.as_written().map_or_else(|| view.template(value, OnUndefined::Variable), |text| Ok(text.into())),
    }
}

/// A dict that one of its own entries reads, which the newer versions allow.
pub(super) struct Untemplated {
    pub view: Weak<View>,
    pub dict: Value,
}

impl Object for Untemplated {
    fn describe(&self) -> &'static str {
        "a dict"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        let (Some(view), Some(entry)) = (self.view.upgrade(), self.dict.as_dict().and_then(|dict| dict.get(key)))
        else {
            return Ok(None);
        };
        view.template_entry(entry, OnUndefined::Variable).map(Some)
    }

    fn keys(&self) -> Option<Vec<Value>> {
        Some(self.dict.as_dict()?.keys().cloned().collect())
    }

    fn is_mapping(&self) -> bool {
        true
    }
}
