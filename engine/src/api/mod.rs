//! The public surface: a request goes in, a report comes out.

mod archive;
mod explore;
mod report;
mod request;
mod session;
pub mod text;

pub use archive::unpack;
pub use explore::*;
pub use report::*;
pub use request::*;
pub use session::Session;
