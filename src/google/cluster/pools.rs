//! The rows for the pools that a cluster resource manages by itself: their zones, the default pool, and `node_pool`.

use super::mode::ClusterMode;
use crate::engine::versions::is_alias_of;
use crate::google::address::{DEFAULT_POOL, Place, is_zone};
use crate::google::calls::{Calls, INLINE_POOLS, NODE_VERSION, REMAKE_POOL, REMOVE_DEFAULT_POOL, ZONES};
use crate::google::pool::node_config::NodeConfig;
use crate::google::pool::table::Pool;
use crate::google::versions::is_resolved;
use crate::schema::api::{items, text};
use crate::schema::{Block, Effect, Json, Key, Object, Restart, Row, Set, Site, Source, Table, Value};

/// The description of `node_config` gives the condition once, for all the rows inside it.
const SAID_ON_THE_BLOCK: &str = "";

#[derive(Block)]
pub struct ClusterPools {
    /// Zones of the nodes. A zonal cluster always uses its own zone, and lists only the others.
    /// A change moves every pool to these zones, also one that has zones of its own.
    #[attr(computed, keep_empty, read_with(other_zones), write_with(write_zones))]
    #[attr(kept_if(no_zones_in_region, "it is empty and the cluster is regional"))]
    #[attr(api("locations"), sent_by(ZONES, "update.desiredLocations"), restarts(Restart::Nothing))]
    pub node_locations: Set<String>,
    /// Nodes in each zone of the default pool. A Standard cluster without `node_pool` blocks needs at least 1.
    #[attr(creation_only, zero_is_unset, at_least(0))]
    pub initial_node_count: Option<i64>,
    /// The nodes of the default pool. Once that pool is gone, the block only records how the cluster was created, and
    /// an edit of it changes nothing.
    #[attr(computed, adjust(outlive_default_pool))]
    pub node_config: Option<NodeConfig>,
    /// Version of the default pool. At creation it must be `min_master_version`.
    #[attr(computed, after_create, same(is_alias_of), never_lowered, floats_if(is_resolved))]
    #[attr(kept_if(is_resolved, "it is `latest` or `-`, and has been sent once"), restarts(Restart::Pool))]
    #[attr(api("currentNodeVersion"), sent_by(NODE_VERSION, "nodeVersion"))]
    #[attr(fixed_if(
        lacks_default_pool,
        "the cluster has no default pool",
        "The cluster has no default pool. Set version on each pool instead."
    ))]
    pub node_version: Option<String>,
    /// Deletes the default pool once the cluster is up, so that all pools can be resources of their own.
    #[attr(local, update(REMOVE_DEFAULT_POOL), conflicts(ClusterMode::ENABLE_AUTOPILOT))]
    #[attr(kept_if(|site| site.after.is_null(), "it is not written"), restarts(Restart::Nothing))]
    pub remove_default_node_pool: Option<bool>,
    /// Pools that are declared here, matched by name and changed one by one. Without any, it lists every pool. No edit
    /// in here replaces the cluster: a pool is remade through a temporary one, and a new `name` or `name_prefix` adds a
    /// pool and deletes the old one. Blocks without a `name` are matched by position, so removing one replaces the
    /// pools of those after it.
    #[attr(computed, api("nodePools"), keyed(Pool::NAME), update(INLINE_POOLS))]
    #[attr(conflicts(ClusterMode::ENABLE_AUTOPILOT), conflicts(Self::SKIP_NODE_POOL_REFRESH))]
    #[attr(moves_with(Self::NODE_CONFIG), moves_with(Self::NODE_VERSION), moves_with(Self::NODE_LOCATIONS))]
    #[attr(moves_with(Self::REMOVE_DEFAULT_NODE_POOL), moves_with(Self::SKIP_NODE_POOL_REFRESH))]
    pub node_pool: Vec<InlinePool>,
    /// Whether `node_pool` holds just the declared pools, so that removing a block deletes its pool.
    #[attr(output, derived, local)]
    pub node_pools_declared: bool,
    /// Leaves `node_pool` empty, which keeps state small when there are many pools.
    #[attr(local)]
    pub skip_node_pool_refresh: Option<bool>,
    /// Sets `ignore_node_count_changes` for every pool in `node_pool`.
    #[attr(local)]
    pub ignore_node_count_changes: Option<bool>,
}

#[derive(Block)]
pub struct InlinePool {
    #[attr(flatten, adjust(spare_the_cluster))]
    pub settings: Pool,
}

fn spare_the_cluster(pool: &mut Table) {
    pool.each(&|row| {
        row.locates = false;
        if row.effect == Some(Effect::Replace) {
            // A new name_prefix takes effect through the name that it leaves unknown.
            row.effect = (row.source != Source::Local).then_some(Effect::Update(REMAKE_POOL));
            row.restarts(Restart::Pool);
        }
        for condition in row.conditions.iter_mut().filter(|condition| condition.effect == Effect::Replace) {
            condition.effect = Effect::Update(REMAKE_POOL);
        }
    });
    pool.at(Pool::NODE_LOCATIONS).moves_with(ClusterPools::NODE_LOCATIONS);
    // A pool that is made again gets new instance groups, as a rotated one does.
    let remakes = |row: &Row| {
        let mut effects = row.effect.into_iter().chain(row.conditions.iter().map(|condition| condition.effect));
        effects.any(|effect| effect == Effect::Update(REMAKE_POOL))
    };
    let mut causes = vec![Pool::NAME_PREFIX.any()];
    pool.walk(&mut |outer, row| {
        if remakes(row) && !outer.iter().copied().any(remakes) {
            causes.extend(outer.iter().chain([&row]).map(|row| Key::new(row.name)).reduce(Key::dot));
        }
    });
    pool.all_rows.iter_mut().filter(|row| row.moves_on_rotation).for_each(|row| row.moves_with.extend(&causes));
}

/// Without a default pool there is nothing for `node_config` to change, and no reason to replace the cluster.
fn outlive_default_pool(node_config: &mut Table) {
    node_config.each(&|row| {
        // Other single blocks are edited only through the rows inside them.
        if !row.single || row.api.presence_matters() || row.api.clear.is_some() {
            row.effect_if(lacks_default_pool, Effect::CreationOnly, SAID_ON_THE_BLOCK);
        }
    });
}

fn lacks_default_pool(site: &Site) -> bool {
    let is_removed =
        [site.config, site.prior].iter().any(|cluster| cluster.has(ClusterPools::REMOVE_DEFAULT_NODE_POOL));
    is_removed || !may_have_default_pool(site.prior) && site.prior.has(ClusterPools::NODE_POOL)
}

pub fn may_have_default_pool(cluster: &Object) -> bool {
    cluster.has(ClusterPools::SKIP_NODE_POOL_REFRESH) || names(cluster).contains(&Some(DEFAULT_POOL))
}

pub fn names(cluster: &Object) -> Vec<Option<&str>> {
    cluster.value(ClusterPools::NODE_POOL).items().iter().map(|pool| pool.object().get(Pool::NAME)).collect()
}

fn other_zones(cluster: &Json, _: &Json) -> Value {
    items(&cluster["locations"])
        .iter()
        .filter(|zone| **zone != cluster["location"])
        .map(text)
        .collect::<Vec<_>>()
        .into()
}

fn write_zones(block: &Object, cluster: &mut Json) {
    let Some(mut zones) = block.get(ClusterPools::NODE_LOCATIONS) else { return };
    zones.extend(block.get(Place::LOCATION).filter(|location| is_zone(location)));
    if !zones.is_empty() {
        cluster["locations"] = zones.into();
    }
}

/// An empty list leaves a zonal cluster with its own zone, but for a regional one it can only mean GKE's choice.
fn no_zones_in_region(site: &Site) -> bool {
    site.after.is_empty() && !site.prior.get(Place::LOCATION).is_some_and(is_zone)
}
