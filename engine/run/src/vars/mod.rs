//! Finds the definition of a variable that wins on one host, and templates it on demand.
//!
//! Layers are searched from the top and never flattened, so a finding can name the file that set a value and the
//! definitions that it hides. Start reading at [`View`].

mod answers;
mod connection;
mod extra;
mod fingerprint;
mod hidden;
mod holdings;
mod host;
mod inputs;
mod journal;
mod ladder;
mod legacy;
mod likeness;
mod magic;
mod mappings;
mod memo;
mod origin;
mod plugins;
mod questions;
mod readings;
mod resolve;
mod secrecy;
mod sharing;
mod stack;
mod store;
mod taint;
mod view;
mod witness;

pub(crate) use answers::Answers;
pub(crate) use fingerprint::Fingerprint;
pub use hidden::BlindSpot;
pub use host::{Doubts, HostState, Write, short_fact_name};
pub(crate) use inputs::Inputs;
pub(crate) use journal::{Consulted, Footprints, Journal};
pub(crate) use legacy::Legacy;
pub(crate) use likeness::is_local_name;
#[cfg(feature = "fresh-evaluation")]
pub use memo::{FORGETS, RUNS_EACH_HOST};
pub use origin::{Source, root_name};
pub use plugins::TemplateVariables;
pub use resolve::OnUndefined;
pub(crate) use stack::KnownLayers;
pub use stack::{IndexedLayers, PlayVariables, RoleInputs, Stack};
pub(crate) use store::Store;
pub use taint::{Effect, Taint};
pub(crate) use view::Locals;
pub use view::{View, either};
pub use witness::{ObservedPlace, ObservedValue, WatchedKind, Witness};
