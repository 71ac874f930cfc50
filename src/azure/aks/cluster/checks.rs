//! What AKS would refuse, found at validation or at plan instead of minutes into an apply.

use ipnet::IpNet;

use super::access::{AUTHORIZED_RANGES, Access, ApiServerAccessProfile, ClusterIdentity, KubeletIdentity};
use super::migration;
use super::network::{AdvancedNetworking, LoadBalancerProfile, NetworkProfile, Networking, OUTBOUND_TYPE, ranges_in};
use super::profiles::{BootstrapProfile, NodeProvisioningProfile};
use super::table::Cluster;
use crate::azure::aks::pool::PoolSettings;
use crate::azure::aks::power::{Power, is_stopped};
use crate::azure::arm::ApiAccess;
use crate::engine::Change;
use crate::schema::{Field, Json, Key, Object, Report};

/// AKS uses these itself.
const RESERVED_RANGES: [&str; 4] = ["169.254.0.0/16", "172.30.0.0/16", "172.31.0.0/16", "192.0.2.0/24"];
/// With kubenet or overlay, each node takes a pod range of this length.
const NODE_PREFIX: u8 = 24;

/// Whether the value is known and is not `expected`.
fn differs<T: for<'a> Field<Read<'a> = &'a str>>(object: &Object, key: Key<T>, expected: &str) -> bool {
    object.value(key).is_known() && object.get(key) != Some(expected)
}

fn is_system_assigned(cluster: &Object) -> bool {
    cluster.get(Access::IDENTITY.dot(ClusterIdentity::TYPE)) == Some("SystemAssigned")
}

/// Each rule is whether it is broken, the attribute at fault, and what that needs.
pub fn refuse_all(rules: &[(bool, Key, &str)], report: &mut Report) {
    for (_, key, need) in rules.iter().filter(|(is_broken, ..)| *is_broken) {
        report.error(*key, format!("{key} does not fit the other settings"), format!("It needs {need}."));
    }
}

/// Rules between the blocks of one configuration.
pub fn settings_agree(cluster: &Object, report: &mut Report) {
    let artifacts = Cluster::BOOTSTRAP_PROFILE.dot(BootstrapProfile::ARTIFACT_SOURCE);
    let provisioning = Cluster::NODE_PROVISIONING_PROFILE.dot(NodeProvisioningProfile::MODE);
    let zone = cluster.get(Access::PRIVATE_DNS_ZONE_ID);
    let rules = [
        (
            cluster.has(Cluster::COST_ANALYSIS_ENABLED) && cluster.get(Cluster::SKU_TIER) == Some("Free"),
            Cluster::COST_ANALYSIS_ENABLED.any(),
            "sku_tier to be Standard or Premium",
        ),
        (
            cluster.get(Cluster::SUPPORT_PLAN) == Some("AKSLongTermSupport")
                && differs(cluster, Cluster::SKU_TIER, "Premium"),
            Cluster::SUPPORT_PLAN.any(),
            "sku_tier to be Premium",
        ),
        (
            cluster.has(Cluster::WORKLOAD_IDENTITY_ENABLED) && cluster.get(Cluster::OIDC_ISSUER_ENABLED) == Some(false),
            Cluster::WORKLOAD_IDENTITY_ENABLED.any(),
            "oidc_issuer_enabled to be true",
        ),
        (
            cluster.get(Cluster::AUTOMATIC_UPGRADE_CHANNEL) == Some("node-image")
                && cluster.get(Cluster::NODE_OS_UPGRADE_CHANNEL).is_some_and(|channel| channel != "NodeImage"),
            Cluster::AUTOMATIC_UPGRADE_CHANNEL.any(),
            "node_os_upgrade_channel to be NodeImage",
        ),
        (
            cluster.get(OUTBOUND_TYPE) == Some("none") && differs(cluster, artifacts, "Cache"),
            OUTBOUND_TYPE.any(),
            "bootstrap_profile.artifact_source to be Cache",
        ),
        (
            zone.is_some_and(|zone| zone.starts_with('/')) && is_system_assigned(cluster),
            Access::PRIVATE_DNS_ZONE_ID.any(),
            "a UserAssigned identity or a service principal, which can be given rights on the zone beforehand",
        ),
        (
            cluster.has(Access::DNS_PREFIX_PRIVATE_CLUSTER) && matches!(zone, Some("System" | "None")),
            Access::DNS_PREFIX_PRIVATE_CLUSTER.any(),
            "private_dns_zone_id to be a zone of your own; otherwise use dns_prefix",
        ),
        (
            is_stopped(cluster) && cluster.get(provisioning) == Some("Auto"),
            Power::POWER_STATE.any(),
            "node_provisioning_profile.mode to be Manual, since AKS cannot stop nodes that it provisions",
        ),
    ];
    refuse_all(&rules, report);
}

/// A list, or another position in it, would overwrite pools that other resources manage.
pub fn overlay_names_one_pool(cluster: &Object, report: &mut Report) {
    let overlay = cluster.get(ApiAccess::API_OVERLAY).unwrap_or_default();
    let overlay = serde_json::from_str::<Json>(overlay).unwrap_or_default();
    let pools = &overlay["properties"]["agentPoolProfiles"];
    let names_first_only = pools.as_object().is_some_and(|pools| pools.keys().all(|position| position == "0"));
    if !pools.is_null() && !names_first_only {
        let detail = r#"Write agentPoolProfiles = { "0" = { ... } } for it. Other pools have their own api_overlay."#;
        report.error(ApiAccess::API_OVERLAY, "A cluster's api_overlay reaches only its default pool", detail);
    }
}

/// Rules that need the planned values, and that an existing cluster may already break without harm.
pub fn plan_is_feasible(change: &Change, report: &mut Report) {
    let touches = |key: Key| change.is_create() || change.changed(key);
    let planned = &change.planned;
    if touches(Networking::NETWORK_PROFILE.any()) {
        cilium_fits(planned, report);
    }
    ranges_are_free(change, report);
    if !change.is_create() {
        migration::announce(change, report);
        outbound_profiles_stay_in_use(change, report);
        announce_follow_ups(change, report);
    }
    // A generated configuration names the kubelet identity that AKS made, which is fine for an existing cluster.
    if touches(Access::KUBELET_IDENTITY.any()) {
        let kubelet = Access::KUBELET_IDENTITY.dot(KubeletIdentity::USER_ASSIGNED_IDENTITY_ID);
        refuse_all(
            &[(change.config.has(kubelet) && is_system_assigned(planned), kubelet.any(), "a UserAssigned identity")],
            report,
        );
    }
    let sizes = [PoolSettings::NODE_COUNT, PoolSettings::MAX_COUNT];
    let has_own_plugin = planned.get(Networking::NETWORK_PROFILE.dot(NetworkProfile::NETWORK_PLUGIN)) == Some("none");
    if !has_own_plugin && sizes.into_iter().any(|size| touches(Cluster::DEFAULT_NODE_POOL.dot(size).any())) {
        pod_range_holds_the_nodes(planned, report);
    }
    let turns_private = change.changed(Access::PRIVATE_CLUSTER_ENABLED);
    let allow_lists = [AUTHORIZED_RANGES, Access::API_SERVER_AUTHORIZED_IP_RANGES];
    if let Some(key) =
        allow_lists.into_iter().find(|key| change.config.has(*key) && (touches(key.any()) || turns_private))
    {
        let is_private = planned.has(Access::PRIVATE_CLUSTER_ENABLED);
        refuse_all(&[(is_private, key.any(), "a public API server, and private_cluster_enabled is true")], report);
    } else if !planned.has(Access::PRIVATE_CLUSTER_ENABLED)
        && allow_lists.iter().any(|key| change.changed(*key))
        && allow_lists.iter().all(|key| planned.value(*key).is_empty())
    {
        let detail = "The plan removes the last authorized range. To keep the list, write it in the configuration.";
        report.warn(Access::API_SERVER_ACCESS_PROFILE, "The API server will accept every address", detail);
    }
}

/// AKS drops the settings of a way out that is left, so the configuration must drop them too.
fn outbound_profiles_stay_in_use(change: &Change, report: &mut Report) {
    let network = Networking::NETWORK_PROFILE;
    let Some(way_out) = change.planned.get(OUTBOUND_TYPE).filter(|_| change.changed(OUTBOUND_TYPE)) else { return };
    let gateway = network.dot(NetworkProfile::NAT_GATEWAY_PROFILE).any();
    let balancer = network.dot(NetworkProfile::LOAD_BALANCER_PROFILE).any();
    let rules = [
        (change.config.has(gateway) && !way_out.ends_with("NATGateway"), gateway, "outbound_type to be a NAT gateway"),
        (change.config.has(balancer) && way_out != "loadBalancer", balancer, "outbound_type to be loadBalancer"),
    ];
    refuse_all(&rules, report);
}

/// Edits that AKS accepts at once, but that disturb traffic or need another step.
fn announce_follow_ups(change: &Change, report: &mut Report) {
    let integration =
        Access::API_SERVER_ACCESS_PROFILE.dot(ApiServerAccessProfile::VIRTUAL_NETWORK_INTEGRATION_ENABLED);
    if change.changed(integration) && change.planned.has(integration) {
        let detail = "AKS moves the API server into the subnet only then, and does not hold capacity for it meanwhile.";
        report.warn(integration, "Stop and start the cluster right after this apply", detail);
    }
    if change.changed(Cluster::BOOTSTRAP_PROFILE) {
        let detail = "Running nodes keep the old source of images until then.";
        report.warn(Cluster::BOOTSTRAP_PROFILE, "Upgrade each pool's node image after this apply", detail);
    }
    let membership = Networking::NETWORK_PROFILE
        .dot(NetworkProfile::LOAD_BALANCER_PROFILE)
        .dot(LoadBalancerProfile::BACKEND_POOL_TYPE);
    if change.changed(membership) && change.prior.has(membership) {
        let detail = "Every node leaves the load balancer and joins it again, which takes longer in a large cluster.";
        report.warn(membership, "Incoming traffic to services is interrupted", detail);
    }
}

fn cilium_fits(cluster: &Object, report: &mut Report) {
    let network = Networking::NETWORK_PROFILE;
    let (data_plane, policy) =
        (network.dot(NetworkProfile::NETWORK_DATA_PLANE), network.dot(NetworkProfile::NETWORK_POLICY));
    let security = network.dot(NetworkProfile::ADVANCED_NETWORKING).dot(AdvancedNetworking::SECURITY_ENABLED);
    let (has_cilium, lacks_cilium) =
        (cluster.get(data_plane) == Some("cilium"), differs(cluster, data_plane, "cilium"));
    let rules = [
        (cluster.get(policy) == Some("cilium") && lacks_cilium, policy.any(), "network_data_plane to be cilium"),
        (cluster.has(security) && lacks_cilium, security.any(), "network_data_plane to be cilium"),
        (
            has_cilium && differs(cluster, network.dot(NetworkProfile::NETWORK_PLUGIN), "azure"),
            data_plane.any(),
            "network_plugin to be azure",
        ),
        (
            has_cilium && cluster.get(policy).is_some_and(|policy| policy != "cilium"),
            data_plane.any(),
            "network_policy to be cilium",
        ),
    ];
    refuse_all(&rules, report);
}

fn ranges_are_free(change: &Change, report: &mut Report) {
    let keys = [
        NetworkProfile::SERVICE_CIDR.any(),
        NetworkProfile::SERVICE_CIDRS.any(),
        NetworkProfile::POD_CIDR.any(),
        NetworkProfile::POD_CIDRS.any(),
    ];
    for key in keys.map(|key| Networking::NETWORK_PROFILE.dot(key)) {
        let in_use = ranges_in(change.prior.value(key));
        for range in ranges_in(change.planned.value(key)).into_iter().filter(|range| !in_use.contains(range)) {
            let mut reserved = RESERVED_RANGES.iter().filter_map(|reserved| reserved.parse::<IpNet>().ok());
            if let Some(reserved) = reserved.find(|reserved| reserved.contains(&range) || range.contains(reserved)) {
                let detail = format!("{range} overlaps {reserved}, which AKS keeps for itself. Choose another range.");
                report.error(key, format!("{key} is reserved"), detail);
            }
        }
    }
}

fn pod_range_holds_the_nodes(cluster: &Object, report: &mut Report) {
    let pool = cluster.value(Cluster::DEFAULT_NODE_POOL).object();
    let size =
        if pool.has(PoolSettings::AUTO_SCALING_ENABLED) { PoolSettings::MAX_COUNT } else { PoolSettings::NODE_COUNT };
    let keys = [NetworkProfile::POD_CIDR.any(), NetworkProfile::POD_CIDRS.any()]
        .map(|key| Networking::NETWORK_PROFILE.dot(key));
    let mut all =
        keys.into_iter().flat_map(|key| ranges_in(cluster.value(key)).into_iter().map(move |range| (key, range)));
    let Some(((key, range), nodes)) = all.find(|(_, range)| range.addr().is_ipv4()).zip(pool.get(size)) else { return };
    let room = NODE_PREFIX.checked_sub(range.prefix_len()).map_or(0, |bits| 1_i64 << bits);
    if nodes > room {
        let detail = format!(
            "Each node takes a /{NODE_PREFIX}, so {range} has room for {room}, and the default pool's {size} is \
             {nodes}. Use a wider range or fewer nodes."
        );
        report.error(key, format!("{key} is too small"), detail);
    }
}
