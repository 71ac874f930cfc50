//! What a change of a cluster may restart, for the restart warning.

use super::pools::ClusterPools;
use super::table::Cluster;
use crate::engine::Change;
use crate::google::address::{Common, DEFAULT_POOL};
use crate::google::calls::REMAKE_POOL;
use crate::google::pool::footprint::own;
use crate::google::pool::table::Pool;
use crate::pools::{Footprint, OwnCluster};
use crate::schema::{Path, Value};

pub fn of_cluster(change: &Change) -> Footprint {
    let state = &change.prior;
    let held = |name: Option<&str>| {
        let mut pools = state.value(ClusterPools::NODE_POOL).items().iter().map(Value::object);
        pools.find(|pool| pool.get(Pool::NAME) == name)
    };
    // The cluster's own node_config and node_version are those of its default pool.
    let default = held(Some(DEFAULT_POOL)).cloned().unwrap_or_default().with(Pool::NAME, DEFAULT_POOL);
    let mut pools = vec![own(Path::default(), &default, &default)];
    let blocks = change.planned.value(ClusterPools::NODE_POOL).items().iter().map(Value::object);
    for (index, planned) in blocks.enumerate() {
        // A generated name is unknown while the pool is being made again.
        let in_its_place = || state.value(ClusterPools::NODE_POOL).items().get(index).map(Value::object);
        let prior = if planned.has(Pool::NAME) { held(planned.get(Pool::NAME)) } else { in_its_place() };
        pools.extend(prior.map(|prior| own(Path::from(ClusterPools::NODE_POOL).index(index), prior, planned)));
    }
    let running = state.get(Cluster::MASTER_VERSION).unwrap_or_default();
    let cluster = OwnCluster {
        name: state.get(Cluster::NAME).unwrap_or_default().to_owned(),
        key: state.get(Common::ID).unwrap_or_default().to_owned(),
        version: (Cluster::MIN_MASTER_VERSION.into(), running.to_owned()),
    };
    Footprint { pools, cluster: Some(cluster), rotation: Some(REMAKE_POOL) }
}
