//! Turns the table into validation, plans, requests and state. It does no I/O and knows no cloud.
//!
//! A plan passes through `plan` (each value, by its `owner`), `diff` (the edits and what each takes), `kept` (only an
//! edit replaces), `moving` (what becomes unknown) and `review` (what the user is told).

mod change;
mod diff;
mod edit;
mod generate;
mod kept;
mod learn;
mod memory;
mod moving;
mod overlay;
mod owner;
mod pairs;
mod plan;
mod read;
mod reason;
mod recall;
mod relations;
mod released;
mod review;
mod scope;
pub mod spelling;
mod validate;
mod verify;
pub mod versions;
mod write;

pub use change::{Change, Item};
pub use edit::Edit;
pub use generate::generate_config;
pub use memory::{Memory, Origin, Private, Reading, Replaced, Unfinished};
pub use overlay::known_route;
pub use plan::{plan_create, plan_update, without_drift};
pub use read::{complete, drop_credentials, keep_local, read};
pub use relations::Conflict;
pub use review::{Stakes, is_abandoned, protection, review};
pub use validate::validate;
pub use verify::{Mismatch, Miss, mismatches};
pub use write::request_body;
