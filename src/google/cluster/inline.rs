//! What a plan does with the pools of a cluster's `node_pool` blocks.

use super::inline_writes::changes;
use super::pools::{ClusterPools, may_have_default_pool, names};
use crate::engine::{Change, Item};
use crate::google::address::DEFAULT_POOL;
use crate::google::pool::table::Pool;
use crate::schema::{Object, Path, Report, Value};

/// What `node_pools_declared` is to hold.
///
/// After an import or a move, state lists every pool and nothing says which were declared. The mark is set only once
/// the blocks differ from that list, so that the first plan is empty.
pub fn declared(config: &Object, prior: &Object) -> Value {
    let (written, held) = (names(config), names(prior));
    let is_held = |name: &Option<&str>| name.is_none() || held.contains(name);
    let differs = written.len() != held.len() || !written.iter().all(is_held);
    match config.value(ClusterPools::NODE_POOL) {
        Value::Unknown => Value::Unknown,
        _ if !written.is_empty() && differs => true.into(),
        _ if prior.is_empty() => false.into(),
        _ => prior.value(ClusterPools::NODE_POOLS_DECLARED).clone(),
    }
}

/// Warns of each pool that the plan deletes, or stops listing.
pub fn review(change: &Change, report: &mut Report) {
    let evicts = "Every pod on it is evicted. The cluster and its other pools stay.";
    let removal = ClusterPools::REMOVE_DEFAULT_NODE_POOL;
    if change.changed(removal) && change.planned.has(removal) && may_have_default_pool(&change.prior) {
        report.warn(removal, format!("Node pool {DEFAULT_POOL} will be deleted"), evicts);
    }
    for item in changes(change) {
        let (pool, fate, detail) = match &item {
            Item::Removed(pool) if change.prior.has(ClusterPools::NODE_POOLS_DECLARED) => (pool, "deleted", evicts),
            Item::Removed(pool) => (
                pool,
                "left running",
                "It may belong to another resource, since this one has no record of declaring it.",
            ),
            _ => continue,
        };
        let name = pool.get(Pool::NAME).unwrap_or_default();
        report.warn(Path::from(ClusterPools::NODE_POOL), format!("Node pool {name} will be {fate}"), detail);
    }
}
