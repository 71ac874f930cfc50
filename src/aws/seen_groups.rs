//! What this process has found out about node groups, which spares it reads and keeps two creates apart.

use std::collections::HashSet;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;

/// Each set holds the keys that `node_group::survey` gives groups.
#[derive(Default)]
pub struct SeenGroups {
    /// Those without a mark. An apply shares no reads, and would describe every group again for each that it deletes.
    pub unmarked: Mutex<HashSet<String>>,
    /// Those that a create of this process has taken for itself.
    pub claimed: Mutex<HashSet<String>>,
    /// Those among them that an earlier run made.
    pub adopted: Mutex<HashSet<String>>,
    /// The clusters whose groups `node_group::read_ahead` is yet to read.
    pub refreshed_clusters: Mutex<Vec<RefreshedCluster>>,
    /// Whether it is at work, or has failed.
    pub is_read_ahead_taken: AtomicBool,
}

pub struct RefreshedCluster {
    pub region: String,
    pub name: String,
}
