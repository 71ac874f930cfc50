//! What all clouds share when they talk to an API: deadlines, retries, waiting and write order.

mod context;
mod environment;
mod error;
pub mod http;
mod inquiry;
pub mod logging;
pub mod network;
mod once;
mod pace;
mod paging;
mod progress;
mod recorder;
mod registry;
pub mod relaunch;
pub mod secrets;
mod sharing;
mod throttle;

pub use context::{Context, Health, LONGEST_OUTAGE, Notes};
pub use environment::{expand_home, variable};
pub use error::{Cause, Error, Found, Result};
pub use inquiry::Inquiry;
pub use once::Trace;
pub use pace::Pace;
pub use paging::{Page, all_pages};
pub use progress::Listener;
pub use sharing::{Phase, Turn, read_all, several_at_a_time};
