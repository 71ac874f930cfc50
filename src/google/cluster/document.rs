//! Shapes a cluster's reply for state: which pools it shows, and what stands for a default pool that is gone.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::inline_writes::shown_pools;
use super::pools::{ClusterPools, InlinePool};
use super::table::Cluster;
use crate::engine::request_body;
use crate::google::address::{Address, DEFAULT_POOL};
use crate::google::client::Google;
use crate::google::pool::document::{Sizes, restore_fillers};
use crate::google::pool::requests::name_prefix;
use crate::google::pool::table::Pool;
use crate::runtime::{Context, Result};
use crate::schema::api::{items, take, text};
use crate::schema::{Block, Json, Object, Table, Value};

impl Google {
    /// `state` is the cluster as it was last seen or planned.
    pub async fn complete_cluster(&self, cx: &Context, mut cluster: Json, state: &Object) -> Result<Json> {
        keep_link_version(&mut cluster, state);
        let live = shown_pools(cx, items(&take(&mut cluster, "nodePools")), state);
        let removed = state.has(ClusterPools::REMOVE_DEFAULT_NODE_POOL);
        let declared = state.has(ClusterPools::NODE_POOLS_DECLARED);
        // GKE mirrors its first pool here, whichever that is.
        match live.iter().find(|pool| pool["name"] == DEFAULT_POOL).filter(|_| !removed) {
            Some(pool) => {
                cluster["nodeConfig"] = pool["config"].clone();
                cluster["currentNodeVersion"] = pool["version"].clone();
            }
            None if declared && !removed => {}
            None => cluster["nodeConfig"] = recorded_nodes(state),
        }
        restore_fillers(&mut cluster["nodeConfig"], state.value(ClusterPools::NODE_CONFIG).object());
        let mut pools = match declared {
            _ if state.has(ClusterPools::SKIP_NODE_POOL_REFRESH) => Vec::new(),
            true => declared_pools(&live, state, &self.pools_added_to(&Address::of(state)?)),
            false => live,
        };
        let sizes = if state.has(ClusterPools::IGNORE_NODE_COUNT_CHANGES) { Sizes::Keep } else { Sizes::Fetch };
        self.complete_pools(cx, with_state(&mut pools, state), sizes).await?;
        let is_default = |pool: &Value| pool.object().get(Pool::NAME) == Some(DEFAULT_POOL);
        let blocks = state.value(ClusterPools::NODE_POOL).items();
        if let Some(index) = blocks.iter().position(is_default).filter(|_| declared && removed) {
            pools.retain(|pool| pool["name"] != DEFAULT_POOL);
            pools.insert(index.min(pools.len()), recorded_pool(blocks[index].object()));
        }
        cluster["nodePools"] = pools.into();
        Ok(cluster)
    }
}

/// Pairs each pool with its block in the cluster's state.
fn with_state<'a>(pools: &'a mut [Json], state: &'a Object) -> Vec<(&'a mut Json, &'a Object)> {
    let blocks = state.value(ClusterPools::NODE_POOL).items().iter().map(Value::object);
    let held: HashMap<&str, _> = blocks.filter_map(|block| Some((block.get(Pool::NAME)?, block))).collect();
    let pair = |pool: &'a mut Json| {
        let block = held.get(text(&pool["name"])).copied();
        (pool, block.unwrap_or(Object::empty()))
    };
    pools.iter_mut().map(pair).collect()
}

/// The link names the API version that was asked. It says `v1` unless state came from google-beta.
pub fn keep_link_version(cluster: &mut Json, state: &Object) {
    if !state.get(Cluster::SELF_LINK).is_some_and(|link| link.contains("/v1beta1/")) {
        cluster["selfLink"] = text(&cluster["selfLink"]).replacen("/v1beta1/", "/v1/", 1).into();
    }
}

/// The default pool's nodes as state has them, since GKE no longer does.
fn recorded_nodes(state: &Object) -> Json {
    // The whole table would cost three times the memory.
    static TABLE: LazyLock<&Table> = LazyLock::new(|| {
        let mut table = Cluster::table();
        table.all_rows.retain(|row| row.name == ClusterPools::NODE_CONFIG.name() || row.api.overlay.is_some());
        table.resolve()
    });
    take(&mut request_body(&TABLE, state), "nodeConfig")
}

/// The same for the default pool's `node_pool` block.
fn recorded_pool(block: &Object) -> Json {
    static TABLE: LazyLock<&Table> = LazyLock::new(|| InlinePool::table().resolve());
    request_body(&TABLE, block)
}

/// The live pools that the `node_pool` blocks stand for, in the blocks' order, and then any other that was `added`.
fn declared_pools(live: &[Json], state: &Object, added: &[String]) -> Vec<Json> {
    let blocks: Vec<&Object> = state.value(ClusterPools::NODE_POOL).items().iter().map(Value::object).collect();
    let is_named = |pool: &&Json| blocks.iter().any(|block| block.get(Pool::NAME) == pool["name"].as_str());
    let mut others: Vec<&Json> = live.iter().filter(|pool| !is_named(pool)).collect();
    let turn = |pool: &&Json| added.iter().position(|name| pool["name"] == *name);
    others.sort_by_key(turn);
    let mut find = |block: &Object| match block.get(Pool::NAME) {
        Some(name) => live.iter().find(|pool| pool["name"] == name),
        // A name that was generated just now is on the newest pool that has its prefix.
        None => {
            Some(others.remove(others.iter().rposition(|pool| text(&pool["name"]).starts_with(name_prefix(block)))?))
        }
    };
    let mut pools: Vec<Json> = blocks.iter().rev().filter_map(|block| find(block)).cloned().collect();
    pools.reverse();
    pools.extend(others.into_iter().filter(|pool| turn(pool).is_some()).cloned());
    pools
}
