//! Loads an inventory for the unit tests of this crate and the later ones.

use std::rc::Rc;

use kjinja_core::source::{Result, Snippet, bail};
use kjinja_core::value::{Layer, Value};
use kjinja_core::yaml::Loader;

use super::{Inventory, InventoryEvaluator};
use crate::config::Config;

/// These inventories have no `constructed` source; the recorded cases cover that.
pub(super) struct NoJinja;

impl InventoryEvaluator for NoJinja {
    fn expression(&self, _: &Rc<Snippet>, _: &[Rc<Layer>]) -> Result<Value> {
        bail!(Usage, "this inventory cannot use Jinja")
    }

    fn string(&self, _: &Rc<Snippet>, _: &[Rc<Layer>]) -> Result<Value> {
        bail!(Usage, "this inventory cannot use Jinja")
    }
}

impl Inventory {
    pub fn for_test(version: &str, source: &str, loader: &Loader) -> Result<Self> {
        Self::load(&[source.to_owned()], loader, &Config::load(&loader.files, Some(version), &[])?, &NoJinja)
    }
}
