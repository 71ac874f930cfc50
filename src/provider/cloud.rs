//! The handle by which a type reaches its cloud.

use std::sync::{Arc, OnceLock};

use super::session::Session;
use crate::runtime::{Cause, Error, Result};
use crate::schema::Object;

/// A cloud's client, made from its block of the provider's settings on first use.
pub struct Cloud<T> {
    block: &'static str,
    make: fn(&Object) -> Result<T>,
    client: Arc<OnceLock<Result<T>>>,
    session: Arc<Session>,
}

impl<T> Cloud<T> {
    pub(super) fn new(block: &'static str, make: fn(&Object) -> Result<T>, session: Arc<Session>) -> Self {
        Self { block, make, client: Arc::default(), session }
    }

    pub fn get(&self) -> Result<&T> {
        let settings = self.session.settings().field(self.block);
        if !settings.is_known() {
            let message =
                format!("The provider's {} settings depend on values that are not known until apply.", self.block);
            return Err(Error::new(Cause::Unknown, message));
        }
        self.client.get_or_init(|| (self.make)(settings.object())).as_ref().map_err(Error::clone)
    }
}

impl<T> Clone for Cloud<T> {
    fn clone(&self) -> Self {
        Self { client: self.client.clone(), session: self.session.clone(), ..*self }
    }
}
