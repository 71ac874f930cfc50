//! The rules for pools of nodes. This module knows Kubernetes, and no cloud.

mod checks;
mod disruption;
mod drain;
mod kubernetes;
mod mark;
pub mod names;
mod planned;
mod pool;
mod rotation;
mod settings;
mod skew;
mod step;
mod steps;
mod support;

pub use checks::{HOW_TO_KEEP_CAPACITY, check_rotation};
pub use disruption::{Disruption, Footprint, Nodes, OwnCluster, OwnPool};
pub use kubernetes::{Kubernetes, Tokens};
pub use mark::Mark;
pub use planned::Planned;
pub use pool::Pool;
pub use rotation::{NewPool, Pools, Rotation};
pub use settings::Settings;
pub use skew::{ControlPlane, Skew};
pub use steps::{Upgradable, steps, walk};
pub use support::SupportEnd;
