//! A cluster's network: addresses, the dataplane, DNS and load balancing.

use super::mode::{ClusterMode, ON_AUTOPILOT, on_autopilot};
use crate::google::calls::{Calls, DATAPLANE, NETWORK_POLICY, POD_RANGES};
use crate::google::fields::*;
use crate::google::pool::network::{DEFAULT_TIER, NetworkPerformance, Overprovisioning};
use crate::schema::{Block, Cidr, Json, Object, Restart, Set, Site, Value};

#[derive(Block)]
pub struct Networking {
    /// VPC network of the cluster, by name or link. One in a shared VPC needs a link. Without it, `default`.
    #[attr(computed, force_new, read_api("networkConfig.network"))]
    pub network: Option<Link>,
    /// Subnetwork of the nodes, by name or link.
    #[attr(computed, force_new, read_api("networkConfig.subnetwork"))]
    pub subnetwork: Option<Link>,
    /// Pod and service addresses of a VPC-native cluster.
    #[attr(computed, force_new, switch("useIpAliases"), conflicts(Self::CLUSTER_IPV4_CIDR))]
    pub ip_allocation_policy: Option<IpAllocation>,
    /// Whether pods get alias addresses or routes. Without it, `VPC_NATIVE` unless `cluster_ipv4_cidr` is set.
    #[attr(computed, force_new, one_of(&[ROUTES, "VPC_NATIVE"]), api("ipAllocationPolicy.useRoutes"))]
    #[attr(read_with(read_mode), write_with(write_mode))]
    pub networking_mode: Option<String>,
    /// Pod addresses of a routes-based cluster.
    #[attr(computed, force_new)]
    pub cluster_ipv4_cidr: Option<Cidr>,
    /// Addresses of the cluster's services.
    #[attr(output)]
    pub services_ipv4_cidr: String,
    /// Most pods on one node, for pools that do not say.
    #[attr(computed, force_new, zero_is_unset, api("defaultMaxPodsConstraint.maxPodsPerNode"))]
    #[attr(conflicts(ClusterMode::ENABLE_AUTOPILOT))]
    pub default_max_pods_per_node: Option<Int64>,
    /// Enforces network policies with Calico. It needs `network_policy_config`; Dataplane V2 needs neither.
    #[attr(always, kept_if(omitted_while_off, OMITTED_WHILE_OFF), conflicts(ClusterMode::ENABLE_AUTOPILOT))]
    #[attr(sent_by(NETWORK_POLICY, "networkPolicy"), restarts(Restart::AllPools))]
    pub network_policy: Option<NetworkPolicy>,
    #[attr(flatten, api("networkConfig"))]
    pub features: NetworkFeatures,
}

const ROUTES: &str = "ROUTES";

#[derive(Block)]
pub struct NetworkFeatures {
    /// What forwards the pods' traffic: `ADVANCED_DATAPATH` is Dataplane V2, and `LEGACY_DATAPATH` is kube-proxy. A
    /// change starts a migration, which GKE carries on in the maintenance windows and which can be taken back until it
    /// ends.
    #[attr(computed, one_of(DATAPATHS), sent_by(DATAPLANE, "update.desiredDatapathProvider"))]
    #[attr(kept_if(is_live_datapath, "it is unspecified, or names the dataplane that a migration is heading for"))]
    #[attr(force_new_if(cannot_migrate, "the cluster is routes-based, or already runs Dataplane V2"))]
    #[attr(restarts(Restart::AllPools), irreversible)]
    pub datapath_provider: Option<Choice>,
    /// What Dataplane V2 is tuned for. `SCALE_OPTIMIZED` trades some of its features for larger clusters.
    #[attr(force_new, api("dataplaneV2Config.scalabilityMode"))]
    #[attr(same(|written, live| written != "SCALE_OPTIMIZED" && live != "SCALE_OPTIMIZED"))]
    pub dataplane_optimization_mode: Option<String>,
    /// Whether Cilium's cluster-wide network policies work.
    #[attr(default(false), desired, guard_if(turned_off), restarts(Restart::Nothing))]
    pub enable_cilium_clusterwide_network_policy: bool,
    /// Whether network policies can name domains.
    #[attr(desired, guard_if(turned_off), restarts(Restart::Nothing))]
    pub enable_fqdn_network_policy: Option<bool>,
    /// Whether traffic between pods of one node passes through the VPC, and so shows in its flow logs.
    #[attr(computed, conflicts(ClusterMode::ENABLE_AUTOPILOT), api("enableIntraNodeVisibility"))]
    #[attr(desired_as("desiredIntraNodeVisibilityConfig.enabled"), restarts(Restart::AllPools))]
    pub enable_intranode_visibility: Option<bool>,
    /// Whether pods can have more than one network.
    #[attr(default(false), desired, restarts(Restart::AllPools))]
    pub enable_multi_networking: bool,
    /// Whether internal load balancers use a subset of the nodes, which lifts their limit of 250.
    #[attr(computed, api("enableL4ilbSubsetting"), desired_as("desiredL4ilbSubsettingConfig.enabled"))]
    #[attr(force_new_if(is_turned_off, "it is set back to false"), irreversible)]
    #[attr(restarts(Restart::Nothing))]
    pub enable_l4_ilb_subsetting: Option<bool>,
    /// Whether GKE leaves the firewall rules of layer 4 load balancers to you.
    #[attr(default(false), desired, restarts(Restart::Nothing))]
    pub disable_l4_lb_firewall_reconciliation: bool,
    /// Whether traffic between nodes is encrypted with WireGuard.
    #[attr(desired, clear(r#""IN_TRANSIT_ENCRYPTION_DISABLED""#), one_of(IN_TRANSIT_MODES))]
    #[attr(same(|written, live| written != IN_TRANSIT_MODES[0] && live != IN_TRANSIT_MODES[0]))]
    #[attr(guard_if(|before, _| before.as_str() == Some(IN_TRANSIT_MODES[0])))]
    #[attr(restarts(Restart::AllPools))]
    pub in_transit_encryption_config: Option<String>,
    /// Whether pods reach Google's services over IPv6, such as `PRIVATE_IPV6_GOOGLE_ACCESS_TO_GOOGLE`.
    #[attr(computed, desired, restarts(Restart::Nothing))]
    pub private_ipv6_google_access: Option<OpenChoice>,
    /// The source NAT that hides pod addresses from destinations outside the cluster.
    #[attr(computed, desired, restarts(Restart::Nothing))]
    pub default_snat_status: Option<OptOut>,
    /// Which DNS service resolves names in the cluster. Autopilot decides all but the additive domain by itself.
    #[attr(desired, clear(r#"{"clusterDns": "PLATFORM_DEFAULT"}"#))]
    #[attr(kept_if(is_autopilots_dns, "it is not written on an Autopilot cluster"))]
    #[attr(restarts(Restart::Nothing))]
    pub dns_config: Option<Dns>,
    /// The Gateway API and its controller.
    #[attr(computed, desired, restarts(Restart::Nothing))]
    pub gateway_api_config: Option<GatewayApi>,
    /// Outbound bandwidth of new pools.
    #[attr(desired, clear(DEFAULT_TIER), restarts(Restart::Nothing))]
    pub network_performance_config: Option<NetworkPerformance>,
    /// Lets services have `externalIPs`, with which they can intercept traffic.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub service_external_ips_config: Option<Exposure>,
}

const DATAPLANE_V2: &str = "ADVANCED_DATAPATH";
const DATAPATHS: &[&str] = &[
    "DATAPATH_PROVIDER_UNSPECIFIED",
    "LEGACY_DATAPATH",
    DATAPLANE_V2,
    "MIGRATE_TO_ADVANCED_DATAPATH",
    "MIGRATE_TO_LEGACY_DATAPATH",
];

const IN_TRANSIT_MODES: &[&str] = &[
    "IN_TRANSIT_ENCRYPTION_INTER_NODE_TRANSPARENT",
    "IN_TRANSIT_ENCRYPTION_DISABLED",
    "IN_TRANSIT_ENCRYPTION_CONFIG_UNSPECIFIED",
];

#[derive(Block)]
pub struct IpAllocation {
    /// Existing secondary range of the subnetwork for pods.
    #[attr(computed)]
    pub cluster_secondary_range_name: Option<String>,
    /// Existing secondary range of the subnetwork for services.
    #[attr(computed)]
    pub services_secondary_range_name: Option<String>,
    /// Pod addresses, for which GKE makes a range.
    #[attr(computed, conflicts(Self::CLUSTER_SECONDARY_RANGE_NAME), conflicts(Self::SERVICES_SECONDARY_RANGE_NAME))]
    pub cluster_ipv4_cidr_block: Option<RangeOrSize>,
    /// Service addresses, for which GKE makes a range.
    #[attr(computed, conflicts(Self::CLUSTER_SECONDARY_RANGE_NAME), conflicts(Self::SERVICES_SECONDARY_RANGE_NAME))]
    pub services_ipv4_cidr_block: Option<RangeOrSize>,
    /// Whether pods and services get IPv6 addresses too.
    #[attr(default("IPV4"), one_of(&["IPV4", "IPV4_IPV6"]), desired, restarts(Restart::AllPools))]
    pub stack_type: String,
    /// Whether each node reserves twice as many pod addresses as it may have pods.
    #[attr(computed)]
    #[attr(fixed("GKE has no call that changes it. Undo the edit, and set it on new pools instead."))]
    pub pod_cidr_overprovision_config: Option<Overprovisioning>,
    /// More ranges of the cluster's subnetwork for pods.
    #[attr(after_create, update(POD_RANGES), update_api("update.additionalPodRangesConfig"))]
    #[attr(restarts(Restart::Nothing))]
    #[attr(platform_if(has_auto_ipam, "Under `auto_ipam_config`, GKE adds them as the cluster grows."))]
    pub additional_pod_ranges_config: Option<PodRanges>,
    /// More subnetworks for nodes and pods.
    #[attr(after_create, api("additionalIpRangesConfigs"))]
    #[attr(desired_as("desiredAdditionalIpRangesConfig.additionalIpRangesConfigs"))]
    #[attr(restarts(Restart::Nothing))]
    #[attr(platform_if(has_auto_ipam, "Under `auto_ipam_config`, GKE adds them as the cluster grows."))]
    pub additional_ip_ranges_config: Vec<AdditionalSubnetwork>,
    /// Lets GKE add subnetworks and ranges as the cluster grows.
    #[attr(computed, desired, restarts(Restart::Nothing))]
    pub auto_ipam_config: Option<Toggle>,
    /// Network service tier of the nodes' external addresses.
    #[attr(computed, desired, restarts(Restart::Nothing))]
    pub network_tier_config: Option<NetworkTier>,
}

#[derive(Block)]
pub struct PodRanges {
    /// Names of the additional secondary ranges for pods.
    #[attr(required)]
    pub pod_range_names: Set<String>,
}

#[derive(Block)]
pub struct AdditionalSubnetwork {
    /// Name or link of the additional subnetwork.
    pub subnetwork: Link,
    /// Names of the subnetwork's secondary ranges for pods.
    pub pod_ipv4_range_names: Vec<String>,
    /// Whether new pools may use the subnetwork. `DRAINING` keeps them out of it.
    #[attr(same(|written, live| written != "DRAINING" && live != "DRAINING"))]
    pub status: Option<String>,
}

#[derive(Block)]
pub struct NetworkTier {
    /// Service tier of the nodes' external addresses: `NETWORK_TIER_PREMIUM`, `NETWORK_TIER_STANDARD`, or
    /// `NETWORK_TIER_DEFAULT` for the project's.
    pub network_tier: Choice,
}

#[derive(Block)]
pub struct NetworkPolicy {
    /// Whether network policies are enforced.
    #[attr(guard_if(turned_off))]
    pub enabled: bool,
    /// Plugin that enforces network policies.
    #[attr(absent("PROVIDER_UNSPECIFIED"), one_of(&["CALICO", "PROVIDER_UNSPECIFIED"]))]
    #[attr(kept_if(is_not_enforced, "it is not written, or policies are not enforced"))]
    pub provider: Option<Choice>,
}

#[derive(Block)]
pub struct Dns {
    /// DNS service that resolves names in the cluster.
    #[attr(one_of(&["PROVIDER_UNSPECIFIED", "PLATFORM_DEFAULT", "CLOUD_DNS", "KUBE_DNS"]))]
    #[attr(kept_if(on_autopilot, ON_AUTOPILOT))]
    #[attr(same(|written, live| !written.ends_with("_DNS") && !live.ends_with("_DNS")))]
    pub cluster_dns: Option<String>,
    /// Whether Cloud DNS answers for the cluster's names in the cluster only, or in the whole VPC.
    #[attr(one_of(&["DNS_SCOPE_UNSPECIFIED", "CLUSTER_SCOPE", "VPC_SCOPE"]))]
    #[attr(kept_if(on_autopilot, ON_AUTOPILOT))]
    pub cluster_dns_scope: Option<Choice>,
    /// Suffix of the cluster's names, in place of `cluster.local`.
    #[attr(kept_if(on_autopilot, ON_AUTOPILOT))]
    pub cluster_dns_domain: Option<String>,
    /// A second domain for the cluster's names, under which the whole VPC can resolve its headless services.
    #[attr(force_new_if(on_autopilot, ON_AUTOPILOT))]
    pub additive_vpc_scope_dns_domain: Option<String>,
}

#[derive(Block)]
pub struct GatewayApi {
    /// Which set of Gateway API resources is installed.
    #[attr(one_of(&["CHANNEL_DISABLED", "CHANNEL_EXPERIMENTAL", "CHANNEL_STANDARD"]))]
    pub channel: String,
}

fn is_live_datapath(site: &Site) -> bool {
    let is_v2 = |datapath: &Value| datapath.as_str().is_some_and(|name| name.ends_with(DATAPLANE_V2));
    left_to_gke(site) || is_v2(site.after) == is_v2(site.before)
}

fn cannot_migrate(site: &Site) -> bool {
    site.before.as_str() == Some(DATAPLANE_V2) || site.prior.get(Networking::NETWORKING_MODE) == Some(ROUTES)
}

fn has_auto_ipam(site: &Site) -> bool {
    site.prior_block.has(IpAllocation::AUTO_IPAM_CONFIG.dot(Toggle::ENABLED))
}

fn is_turned_off(site: &Site) -> bool {
    site.after.as_bool() == Some(false)
}

fn is_not_enforced(site: &Site) -> bool {
    !site.block.has(NetworkPolicy::ENABLED) || site.after.is_empty()
}

fn is_autopilots_dns(site: &Site) -> bool {
    on_autopilot(site) && site.after.is_empty() && !site.before.object().has(Dns::ADDITIVE_VPC_SCOPE_DNS_DOMAIN)
}

fn read_mode(cluster: &Json, _: &Json) -> Value {
    if cluster["ipAllocationPolicy"]["useIpAliases"] == true { "VPC_NATIVE" } else { ROUTES }.into()
}

fn write_mode(block: &Object, cluster: &mut Json) {
    let mode = block.get(Networking::NETWORKING_MODE);
    let routes = mode.map_or(block.has(Networking::CLUSTER_IPV4_CIDR), |mode| mode == ROUTES);
    let policy = &mut cluster["ipAllocationPolicy"];
    (policy["useRoutes"], policy["useIpAliases"]) = (routes.into(), (!routes).into());
    if routes {
        policy["stackType"] = "IPV4".into();
    }
}
