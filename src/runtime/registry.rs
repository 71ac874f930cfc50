//! One value for each key, for as long as the process lives.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

pub struct Registry<T>(Mutex<BTreeMap<String, Arc<T>>>);

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// The value for `key`, which is made when it is first asked for.
    pub fn entry(&self, key: &str, make: impl FnOnce() -> T) -> Arc<T> {
        self.0.lock().entry(key.to_owned()).or_insert_with(|| Arc::new(make())).clone()
    }
}
