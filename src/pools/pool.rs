//! A pool as the cloud has it now.

use crate::runtime::Health;
use crate::schema::Json;

#[derive(Clone)]
pub struct Pool {
    pub name: String,
    pub health: Health,
    /// The number of nodes that it is meant to have now.
    pub size: i64,
    pub document: Json,
}

impl Pool {
    pub(super) fn is_healthy(&self) -> bool {
        self.health == Health::Ready
    }
}
