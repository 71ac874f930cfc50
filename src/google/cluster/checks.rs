//! The checks of a cluster that a plan makes.

use super::labels;
use super::pools::ClusterPools;
use super::table::Cluster;
use crate::engine::{Change, Item};
use crate::google::pool::taints;
use crate::schema::{Object, Report};

/// Warns of the labels and taints that others have set, and that the edit takes over.
pub fn overwritten_entries(change: &Change, report: &mut Report) {
    labels::warn_of_overwritten(change, report);
    taints::warn_of_overwritten(change, ClusterPools::NODE_CONFIG, report);
    for item in change.items(ClusterPools::NODE_POOL) {
        if let Item::Changed(pool) = item {
            taints::warn_of_overwritten(&pool, ClusterPools::NODE_POOL, report);
        }
    }
}

/// GKE gives the default pool the control plane's version, whatever else is asked.
pub fn first_node_version(config: &Object, report: &mut Report) {
    let (key, least) = (ClusterPools::NODE_VERSION, config.value(Cluster::MIN_MASTER_VERSION));
    let Some(version) = config.get(key) else { return };
    let release = |version: &str| version.split('-').next().map(str::to_owned);
    if config.has(ClusterPools::REMOVE_DEFAULT_NODE_POOL) {
        report.error(
            key,
            format!("{key} conflicts with remove_default_node_pool"),
            "Set the version on each pool instead.",
        );
    } else if !least.is_unknown() && least.as_str().and_then(release) != release(version) {
        report.error(
            key,
            format!("{key} differs from min_master_version"),
            "A new cluster needs the same value in both.",
        );
    }
}
