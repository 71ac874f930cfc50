//! A pool's `network_config`.

use crate::google::calls::{Calls, NO_CALL, NODES};
use crate::google::fields::{Choice, Int64, Link, RangeOrSize, turned_off};
use crate::schema::{Block, Restart, Site, Table, Value};

#[derive(Block)]
#[block(force_new)]
pub struct PoolNetwork {
    /// Subnetwork of the nodes: the cluster's, or one of its additional ones.
    #[attr(computed)]
    pub subnetwork: Option<Link>,
    /// Whether the nodes have internal addresses only. Without it, the cluster's setting.
    #[attr(computed, guard_if(turned_off), sent_by(NODES, "nodeNetworkConfig.enablePrivateNodes"))]
    #[attr(restarts(Restart::Pool))]
    pub enable_private_nodes: Option<bool>,
    /// Whether GKE makes a new secondary range for this pool's pods.
    #[attr(creation_only, unread)]
    pub create_pod_range: Option<bool>,
    /// Name of the secondary range for pods: an existing one, or the one to create.
    #[attr(computed, moves_with(Self::POD_IPV4_CIDR_BLOCK))]
    pub pod_range: Option<String>,
    /// Addresses of the pod range to create.
    #[attr(computed, moves_with(Self::POD_RANGE))]
    pub pod_ipv4_cidr_block: Option<RangeOrSize>,
    /// Whether each node reserves twice as many pod addresses as it may have pods.
    #[attr(computed, adjust(replace_only_when_added))]
    pub pod_cidr_overprovision_config: Option<Overprovisioning>,
    /// Outbound bandwidth of the nodes.
    #[attr(sent_by(NODES, "nodeNetworkConfig.networkPerformanceConfig"), clear(DEFAULT_TIER))]
    #[attr(restarts(Restart::Pool))]
    pub network_performance_config: Option<NetworkPerformance>,
    /// Has GKE build the networks that the machine's accelerators need; `auto` picks the profile.
    pub accelerator_network_profile: Option<String>,
    /// More network interfaces for each node.
    #[attr(platform_if(has_profile, "Under `accelerator_network_profile`, GKE adds them."))]
    pub additional_node_network_configs: Vec<NodeNetwork>,
    /// More networks for pods.
    pub additional_pod_network_configs: Vec<PodNetwork>,
}

/// GKE documents this value as the way back to the default bandwidth.
pub const DEFAULT_TIER: &str = r#"{"totalEgressBandwidthTier": "TIER_UNSPECIFIED"}"#;

#[derive(Block)]
pub struct Overprovisioning {
    /// Whether a node's pod range goes without the spare addresses.
    #[attr(api("disable"))]
    pub disabled: bool,
}

#[derive(Block)]
pub struct NetworkPerformance {
    /// Tier of the nodes' outbound bandwidth. `TIER_1` raises it on machine types that support it.
    pub total_egress_bandwidth_tier: Choice,
}

#[derive(Block)]
pub struct NodeNetwork {
    /// VPC network of the additional interface.
    #[attr(computed)]
    pub network: Option<Link>,
    /// Subnetwork of the additional interface.
    #[attr(computed)]
    pub subnetwork: Option<Link>,
    /// IP versions of the interface. Without it, the subnetwork's.
    #[attr(computed, one_of(&["IPV4", "IPV4_IPV6", "IPV6"]))]
    pub stack_type: Option<String>,
}

#[derive(Block)]
pub struct PodNetwork {
    /// Subnetwork that holds `secondary_pod_range`.
    pub subnetwork: Option<Link>,
    /// Name of the secondary range that gives pods their addresses.
    pub secondary_pod_range: Option<String>,
    /// Most pods on one node that use this network.
    #[attr(computed, zero_is_unset, api("maxPodsPerNode.maxPodsPerNode"))]
    pub max_pods_per_node: Option<Int64>,
}

/// The official provider replaces a pool that gains this block, but never for an edit inside it.
fn replace_only_when_added(overprovisioning: &mut Table) {
    overprovisioning.at(Overprovisioning::DISABLED).fixed_if(
        |site| !site.prior_block.is_empty(),
        "the pool has this block already",
        NO_CALL,
    );
}

fn has_profile(site: &Site) -> bool {
    site.block.has(PoolNetwork::ACCELERATOR_NETWORK_PROFILE)
}

/// GKE names the ranges that it makes `gke-CLUSTER-pods-SUFFIX` and `gke-CLUSTER-services-SUFFIX`.
pub fn is_made_by_gke(range: &Value) -> bool {
    range
        .as_str()
        .is_some_and(|name| name.starts_with("gke-") && (name.contains("-pods-") || name.contains("-services-")))
}
