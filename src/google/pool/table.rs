//! The rows of a node pool, which the standalone resource and a cluster's `node_pool` blocks share.

use super::network::{PoolNetwork, is_made_by_gke};
use super::node_config::NodeConfig;
use super::upgrades::UpgradeSettings;
use crate::engine::known_route;
use crate::engine::versions::is_alias_of;
use crate::google::address::{Address, Common};
use crate::google::calls::{self, AUTOSCALING, Calls, MANAGEMENT, NO_CALL, NODE_VERSION, NODES, ROLLOUT, SIZE};
use crate::google::fields::{Int64, Name, Seconds, Toggle, has_members, last_segment, turned_off};
use crate::google::versions::is_resolved;
use crate::schema::{ApiPath, Block, Draft, Json, Kind, Object, Report, Restart, Route, Set, Site, Table, Value};

/// A group of identical nodes in a GKE Standard cluster.
#[derive(Block)]
pub struct NodePool {
    #[attr(flatten)]
    pub common: Common,
    /// The cluster, by name or by id. An id also gives the project and location.
    #[attr(local, locates, same(same_cluster))]
    pub cluster: String,
    #[attr(flatten)]
    pub settings: Pool,
    /// A free pool name. While it is set, a change that would replace the pool moves the workloads to a temporary
    /// pool of this name, makes the pool again, and moves them back.
    #[attr(local, rotation_name, rotates_all)]
    pub temporary_name_for_rotation: Option<Name>,
}

#[derive(Block)]
#[block(generates(omit_what_gke_derives))]
pub struct Pool {
    /// Name of the pool. Without it, one is generated.
    #[attr(computed, locates, conflicts(Self::NAME_PREFIX), moves_with(Self::NAME_PREFIX))]
    pub name: Option<Name>,
    /// Start of a generated name, which goes on with 26 unique characters, or with 9 after a start of more than 14.
    #[attr(computed, local, locates, kept_if(prefixes_imported_name, "an imported pool's name starts with it"))]
    #[attr(pattern(
        "[a-z][-a-z0-9]{0,30}",
        "up to 31 lower-case letters, digits and hyphens, starting with a letter"
    ))]
    pub name_prefix: Option<String>,
    /// Nodes in each zone when the pool is created.
    #[attr(computed, creation_only, at_least(0))]
    pub initial_node_count: Option<i64>,
    /// Nodes in each zone. With `autoscaling`, it is sent only when you edit it.
    #[attr(computed, at_least(0), conflicts(Self::INITIAL_NODE_COUNT), floats_if(autoscales))]
    #[attr(api("initialNodeCount"), read_with(node_count), sent_by(SIZE, "nodeCount"))]
    #[attr(restarts(Restart::Nothing))]
    pub node_count: Option<i64>,
    /// Skips reading the pool's size from Compute. `node_count` then stays as it was written, and
    /// `managed_instance_group_urls` is empty.
    #[attr(local)]
    pub ignore_node_count_changes: Option<bool>,
    /// Zones of the nodes. Without it, the cluster's.
    #[attr(computed, api("locations"), sent_by(NODES, "locations"), restarts(Restart::Nothing))]
    pub node_locations: Set<String>,
    /// Kubernetes version of the nodes, or an alias such as `1.35`. `latest` upgrades once, when you write it.
    #[attr(computed, same(is_alias_of), never_lowered, floats_if(is_resolved))]
    #[attr(kept_if(is_resolved, "it is `latest` or `-`, and has been sent once"))]
    #[attr(moves_on_rotation, sent_by(NODE_VERSION, "nodeVersion"), restarts(Restart::Pool))]
    pub version: Option<String>,
    /// Most pods on one node. Without it, the cluster's default.
    #[attr(computed, force_new, zero_is_unset, api("maxPodsConstraint.maxPodsPerNode"))]
    pub max_pods_per_node: Option<Int64>,
    /// Links to the instance group managers that hold the nodes, one in each zone.
    #[attr(output, progress, moves_with(Self::NODE_LOCATIONS), moves_on_rotation)]
    pub instance_group_urls: Vec<String>,
    /// Links to the instance groups themselves, as load balancers take them.
    #[attr(output, moves_with(Self::NODE_LOCATIONS), moves_with(Self::IGNORE_NODE_COUNT_CHANGES), moves_on_rotation)]
    #[attr(progress, read_with(|pool, _| Value::from_json(&Kind::List(Box::default()), &pool[GROUP_LINKS])))]
    pub managed_instance_group_urls: Vec<String>,
    /// Lets the cluster autoscaler resize the pool. Give bounds per zone, or in total.
    #[attr(switch("enabled"), sent_by(AUTOSCALING, "update.desiredNodePoolAutoscaling"))]
    #[attr(restarts(Restart::Nothing))]
    pub autoscaling: Option<Autoscaling>,
    /// Automatic repairs and upgrades of the nodes.
    #[attr(computed, sent_by(MANAGEMENT, "management"), restarts(Restart::Nothing))]
    pub management: Option<Management>,
    /// Holds back the pool's automatic upgrades.
    #[attr(pool_update, clear(r#"{"exclusionUntilEndOfSupport": {"enabled": false}}"#))]
    #[attr(restarts(Restart::Nothing))]
    pub maintenance_policy: Option<MaintenancePolicy>,
    /// Pod addresses and network interfaces of the nodes.
    #[attr(computed)]
    pub network_config: Option<PoolNetwork>,
    /// The nodes' machines and software.
    #[attr(computed, api("config"))]
    pub node_config: Option<NodeConfig>,
    /// How nodes are emptied when the pool is deleted.
    #[attr(computed, sent_by(ROLLOUT, "nodeDrainConfig"), restarts(Restart::Nothing))]
    pub node_drain_config: Option<NodeDrain>,
    /// Places the nodes close to each other.
    #[attr(force_new, present(has_members))]
    pub placement_policy: Option<Placement>,
    /// Obtains nodes only through provisioning requests, all of a request at once.
    #[attr(pool_update, restarts(Restart::Pool))]
    pub queued_provisioning: Option<Toggle>,
    /// Lets the pool's creation succeed during a stockout. GKE adds the missing nodes when it can.
    #[attr(creation_only)]
    pub best_effort_provisioning: Option<BestEffort>,
    /// How nodes are replaced during an upgrade.
    #[attr(computed, sent_by(ROLLOUT, "upgradeSettings"), restarts(Restart::Nothing))]
    pub upgrade_settings: Option<UpgradeSettings>,
    /// JSON for the fields of the API's `NodePool` that have no attribute here.
    #[attr(overlay(route), restarts_if(|_| true, Restart::Pool, "a path that it names needs that"))]
    pub api_overlay: Option<String>,
}

// Members that a pool's document gains from Compute.
pub const NODE_COUNT: &str = "nodeCount";
pub const GROUP_LINKS: &str = "managedInstanceGroupUrls";

#[derive(Block)]
#[block(rule(bounds_are_in_order))]
pub struct Autoscaling {
    /// Fewest nodes in each zone.
    #[attr(at_least(0), conflicts(Self::TOTAL_MAX_NODE_COUNT))]
    pub min_node_count: Option<i64>,
    /// Most nodes in each zone.
    #[attr(at_least(0), conflicts(Self::TOTAL_MAX_NODE_COUNT))]
    pub max_node_count: Option<i64>,
    /// Fewest nodes in all zones together.
    #[attr(at_least(0), conflicts(Self::MAX_NODE_COUNT))]
    pub total_min_node_count: Option<i64>,
    /// Most nodes in all zones together.
    #[attr(at_least(0))]
    pub total_max_node_count: Option<i64>,
    /// Whether new nodes are spread evenly over the zones, or go to any zone that has capacity.
    #[attr(computed, one_of(&["BALANCED", "ANY"]))]
    pub location_policy: Option<String>,
}

#[derive(Block)]
pub struct Management {
    /// Whether GKE replaces unhealthy nodes.
    #[attr(default(true))]
    pub auto_repair: bool,
    /// Whether GKE upgrades the nodes after the control plane. A release channel needs it.
    #[attr(default(true), guard_if(turned_off))]
    pub auto_upgrade: bool,
}

#[derive(Block)]
pub struct MaintenancePolicy {
    /// Keeps the pool on its version until support for it ends.
    pub exclusion_until_end_of_support: Option<SupportExclusion>,
}

#[derive(Block)]
pub struct SupportExclusion {
    /// Whether the pool's automatic upgrades are held back.
    pub enabled: Option<bool>,
    /// When the exclusion began.
    #[attr(output, moves_with(Self::ENABLED))]
    pub start_time: String,
    /// When the exclusion ends.
    #[attr(output, moves_with(Self::ENABLED))]
    pub end_time: String,
}

#[derive(Block)]
pub struct NodeDrain {
    /// Whether deleting the pool waits for pod disruption budgets.
    pub respect_pdb_during_node_pool_deletion: Option<bool>,
    /// Longest wait for a disruption budget.
    pub pdb_timeout_duration: Option<Seconds>,
    /// Longest wait for an evicted pod to stop.
    pub grace_termination_duration: Option<Seconds>,
}

#[derive(Block)]
pub struct Placement {
    /// Kind of placement. `COMPACT` puts the nodes near each other for low latency.
    #[attr(fixed(NO_CALL))]
    pub r#type: String,
    /// Name of a Compute resource policy of your own that places the nodes.
    pub policy_name: Option<String>,
    /// Shape of a TPU slice, such as `2x2x2`.
    #[attr(fixed(NO_CALL))]
    pub tpu_topology: Option<String>,
}

#[derive(Block)]
pub struct BestEffort {
    /// Whether the pool's creation succeeds although Compute has too few machines.
    pub enabled: bool,
    /// Fewest nodes with which the pool's creation counts as a success.
    #[attr(zero_is_unset, at_least(0), requires(Self::ENABLED))]
    pub min_provision_nodes: Option<i64>,
}

fn node_count(pool: &Json, _: &Json) -> Value {
    pool.get(NODE_COUNT).unwrap_or(&pool["initialNodeCount"]).as_i64().into()
}

fn autoscales(site: &Site) -> bool {
    site.block.has(Pool::AUTOSCALING)
}

/// An import cannot tell the prefix from the rest of the name.
fn prefixes_imported_name(site: &Site) -> bool {
    let prefix = site.after.as_str().filter(|_| site.before.is_empty());
    prefix.zip(site.prior_block.get(Pool::NAME)).is_some_and(|(prefix, name)| name.starts_with(prefix))
}

fn same_cluster(written: &str, held: &str) -> bool {
    match (Address::parse(written), Address::parse(held)) {
        (Some(written), Some(held)) => written == held,
        _ => last_segment(written) == last_segment(held),
    }
}

fn bounds_are_in_order(block: &Object, report: &mut Report) {
    let zonal = (Autoscaling::MIN_NODE_COUNT, Autoscaling::MAX_NODE_COUNT);
    for (min, max) in [zonal, (Autoscaling::TOTAL_MIN_NODE_COUNT, Autoscaling::TOTAL_MAX_NODE_COUNT)] {
        if let Some((least, most)) = block.get(min).zip(block.get(max)).filter(|(least, most)| least > most) {
            report.error(min, format!("{min} is above {max}"), format!("Lower {least}, or raise {most}."));
        }
    }
}

/// The members of a pool that have neither an attribute nor a place in an update.
pub const FIXED_MEMBERS: &[&str] = &["autopilotConfig", "secondaryBootDiskUpdateStrategy"];

/// GKE changes a pool's `config.fooBar` or `fooBar` through `fooBar` in a node pool update.
fn route(table: &Table, path: &ApiPath) -> Option<Route> {
    // In a `node_pool` block, what has no call of its own carries the block's.
    let known = known_route(table, path).filter(|route| calls::is_for_pool(route.call));
    known.or_else(|| calls::route_by_convention(table, path, "config", FIXED_MEMBERS, NODES))
}

fn omit_what_gke_derives(draft: &mut Draft) {
    // `node_count` is the size now, and also the size to start with.
    draft.omit(Pool::INITIAL_NODE_COUNT);
    // A range that GKE made is the cluster's, which the pool gets unasked.
    let pod_range = Pool::NETWORK_CONFIG.dot(PoolNetwork::POD_RANGE);
    if !draft.state.has(pod_range) || is_made_by_gke(draft.state.value(pod_range)) {
        draft.omit(pod_range);
        draft.omit(Pool::NETWORK_CONFIG.dot(PoolNetwork::POD_IPV4_CIDR_BLOCK));
    }
}
