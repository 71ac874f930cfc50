//! Whether a cluster is Standard or Autopilot, on which many other rows depend.

use crate::schema::{Block, Site};

#[derive(Block)]
pub struct ClusterMode {
    /// Whether this is an Autopilot cluster, whose nodes GKE manages. It must be regional.
    #[attr(force_new, api("autopilot.enabled"))]
    pub enable_autopilot: Option<bool>,
}

pub const ON_AUTOPILOT: &str = "the cluster is an Autopilot cluster";

pub fn on_autopilot(site: &Site) -> bool {
    site.config.has(ClusterMode::ENABLE_AUTOPILOT)
}
