//! An edit of a cluster's `node_locations`, which GKE carries over to every pool.

use std::collections::BTreeSet;

use serde_json::json;

use super::mode::ClusterMode;
use super::pools::ClusterPools;
use crate::engine::Change;
use crate::google::address::Address;
use crate::google::calls::NODES;
use crate::google::client::Google;
use crate::google::pool::table::Pool;
use crate::runtime::{Context, Found, Result};
use crate::schema::api::{items, text};
use crate::schema::{Json, Report, Value};

impl Google {
    /// Names the pools that will move, since other resources' plans cannot show it.
    pub async fn warn_of_moving_pools(&self, cx: &Context, change: &Change, report: &mut Report) -> Result<()> {
        let key = ClusterPools::NODE_LOCATIONS;
        if change.is_create() || !change.changed(key) || change.planned.has(ClusterMode::ENABLE_AUTOPILOT) {
            return Ok(());
        }
        let cluster = self.cluster(cx, &Address::of(&change.prior)?).await?;
        let pools = items(&cluster["nodePools"]);
        if pools.is_empty() {
            return Ok(());
        }
        let mut detail = format!(
            "GKE puts every pool in the cluster's new zones, and deletes its nodes in any other: {}.",
            names(pools.iter())
        );
        let placed_apart = names(pools.iter().filter(|pool| zones(pool) != zones(&cluster)));
        if !placed_apart.is_empty() {
            detail += &format!(" These will not keep the zones of their own: {placed_apart}.");
        }
        detail += " Where a pool's node_locations is written, this apply moves a node_pool block back, and the next \
                   apply a pool resource. To move one pool alone, edit its node_locations instead.";
        report.warn(key, format!("Changing {key} moves every node pool"), detail);
        Ok(())
    }

    /// Moves back the inline pools that have written zones.
    pub async fn restore_pool_zones(&self, cx: &Context, cluster: &Address, change: &Change) -> Result<()> {
        if !change.changed(ClusterPools::NODE_LOCATIONS) {
            return Ok(());
        }
        let blocks = [&change.config, &change.planned].map(|side| side.value(ClusterPools::NODE_POOL).items().iter());
        let [configured, planned] = blocks.map(|blocks| blocks.map(Value::object));
        for (config, planned) in configured.zip(planned) {
            let written: BTreeSet<&str> = config.get(Pool::NODE_LOCATIONS).into_iter().flatten().collect();
            // A pool whose name is yet to be generated is made after the move, in the right zones.
            let Some(name) = planned.get(Pool::NAME) else { continue };
            if written.is_empty() {
                continue;
            }
            let pool = cluster.with_pool(name);
            if self.get(cx, &pool).await.found()?.is_some_and(|live| zones(&live) != written) {
                self.call_pool(cx, &pool, NODES, json!({ "locations": written })).await?;
            }
        }
        Ok(())
    }
}

fn zones(cluster_or_pool: &Json) -> BTreeSet<&str> {
    items(&cluster_or_pool["locations"]).iter().map(text).collect()
}

fn names<'a>(pools: impl Iterator<Item = &'a Json>) -> String {
    pools.map(|pool| text(&pool["name"])).collect::<Vec<_>>().join(", ")
}
