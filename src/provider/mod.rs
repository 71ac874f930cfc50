//! The provider's operations, free of the wire protocol: each joins the engine to a cloud's lifecycle functions.

mod access;
mod action;
mod apply;
mod catalog;
mod cloud;
mod early_sign_in;
mod lookup;
mod planning;
mod private;
mod refresh;
mod resource;
mod restarts;
mod served;
mod session;
mod successors;
mod takeover;
mod timeouts;

pub use access::{Access, ClusterToken};
pub use action::{Action, ActionClient, Impact, Invocable};
pub use catalog::Catalog;
pub use cloud::Cloud;
pub use early_sign_in::EarlySignIn;
pub use lookup::Lifetime;
pub use planning::Plan;
pub use resource::{DataSource, Identity, IdentityPart, Resource, Spec};
pub use served::{Managed, Served};
pub use timeouts::Timeouts;

use crate::engine::Memory;
use crate::runtime::Error;
use crate::schema::{Object, Report};

/// A resource's state with its private memory.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub values: Object,
    pub memory: Memory,
}

impl Report {
    /// Reports that `action` failed, quoting the cause.
    pub fn failure(&mut self, action: impl std::fmt::Display, error: Error) {
        self.error(error.path, format!("Cannot {action}"), error.message);
    }
}
