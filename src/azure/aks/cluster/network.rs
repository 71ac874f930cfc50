//! The cluster's network, its way out to the internet, and its HTTP proxy.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

use crate::azure::aks::edits::{always, loosened_when_off};
use crate::azure::fields::{NONE_IS_UNSET, PublicIpId, PublicIpPrefixId, both_none};
use crate::schema::Restart::{AllPools, Nothing};
use crate::schema::api::{items, take, text};
use crate::schema::codec::Codec;
use crate::schema::{ApiPath, Block, Cidr, Json, Key, Object, Report, Secret, Set, Site, Value, ignore_case};

const OUTBOUND_TYPES: &[&str] =
    &["loadBalancer", "userDefinedRouting", "managedNATGateway", "userAssignedNATGateway", "none"];
const NEVER_SENT: &str = "azurerm 3 accepted this and never sent it. Move it into load_balancer_profile, or remove it.";
const MOVES_PODS: &str = "a range is changed other than by widening the IPv4 range of an overlay";
const IP_VERSIONS: Key = Networking::NETWORK_PROFILE.dot(NetworkProfile::IP_VERSIONS).any();
pub const OUTBOUND_TYPE: Key<String> = Networking::NETWORK_PROFILE.dot(NetworkProfile::OUTBOUND_TYPE);
const ID_LIST: Codec = Codec::Wrapped("id");

#[derive(Block)]
pub struct Networking {
    #[attr(computed)]
    pub network_profile: Option<NetworkProfile>,
    #[attr(present(is_proxy_on), sends("enabled", "true"), clear(r#"{"enabled": false}"#), restarts(AllPools))]
    pub http_proxy_config: Option<HttpProxyConfig>,
}

/// The cluster's network. Without it, AKS uses Azure CNI in overlay mode.
#[derive(Block)]
#[block(rule(plugin_fits), rule(ranges_fit), rule(balancer_fits))]
pub struct NetworkProfile {
    /// Plugin that gives pods their addresses; with `none` you install your own.
    #[attr(one_of(&["azure", "kubenet", "none"]))]
    #[attr(force_new_if(is_no_move_to_overlay, "it is not a move from kubenet to overlay"))]
    #[attr(restarts(AllPools), irreversible)]
    pub network_plugin: String,
    /// Set to `overlay` to give pods addresses outside the virtual network.
    #[attr(one_of(&["overlay", "Overlay"]), same(ignore_case), sticky, restarts(AllPools), irreversible)]
    pub network_plugin_mode: Option<String>,
    /// How Azure CNI connects pods to their node.
    #[attr(computed, one_of(&["transparent", "bridge"]), force_new)]
    pub network_mode: Option<String>,
    /// Engine that enforces network policies, or `none`.
    #[attr(computed, one_of(&["azure", "calico", "cilium", "none"]), codec(NONE_IS_UNSET), same(both_none))]
    #[attr(clear(r#""none""#), moves_with(Self::NETWORK_DATA_PLANE), guard_if(loosened_when_off), restarts(AllPools))]
    pub network_policy: Option<String>,
    /// What forwards the pods' traffic.
    #[attr(initial("azure"), absent("azure"), one_of(&["azure", "cilium"]))]
    #[attr(api("networkDataplane"), was("ebpf_data_plane"))]
    #[attr(force_new_if(leaves_cilium, "it leaves Cilium"), restarts(AllPools), irreversible)]
    pub network_data_plane: Option<String>,
    #[attr(switch("enabled"))]
    #[attr(clear(r#"{"enabled": false, "observability": {"enabled": false}, "security": {"enabled": false}}"#))]
    pub advanced_networking: Option<AdvancedNetworking>,

    /// IP families of the cluster: IPv4, or both. IPv6 can be added in place.
    #[attr(computed, one_of(&["IPv4", "IPv6"]), api("ipFamilies"))]
    #[attr(force_new_if(does_not_only_add, "IPv6 is removed or the order changes"), restarts(AllPools), irreversible)]
    pub ip_versions: Vec<String>,
    /// Range that pods get their addresses from, unless Azure CNI takes them from a subnet. In overlay mode
    /// it can be widened in place.
    #[attr(computed, moves_with(Self::NETWORK_PLUGIN_MODE), moves_with(Self::POD_CIDRS))]
    #[attr(force_new_if(moves_pods, MOVES_PODS), restarts(Nothing))]
    pub pod_cidr: Option<Cidr>,
    /// Pod ranges, one for each IP family.
    #[attr(computed, moves_with(Self::NETWORK_PLUGIN_MODE), moves_with(Self::POD_CIDR))]
    #[attr(moves_with(Self::IP_VERSIONS), force_new_if(moves_pods, MOVES_PODS), restarts(Nothing))]
    pub pod_cidrs: Vec<Cidr>,
    /// Range that services get their addresses from.
    #[attr(computed, force_new, requires(Self::DNS_SERVICE_IP))]
    pub service_cidr: Option<Cidr>,
    /// Service ranges, one for each IP family.
    #[attr(computed, requires(Self::DNS_SERVICE_IP), moves_with(Self::IP_VERSIONS))]
    #[attr(force_new_if(does_not_only_add, "a range is changed or removed"), restarts(Nothing))]
    pub service_cidrs: Vec<Cidr>,
    /// Address of the cluster's DNS service, inside the service range.
    #[attr(computed, valid(is_ipv4, "an IPv4 address"), force_new, api("dnsServiceIP"))]
    pub dns_service_ip: Option<String>,
    /// Address range of the nodes' Docker bridge. It has no effect, since nodes no longer run Docker.
    #[attr(local, kept_if(always, "nodes run without Docker"))]
    #[attr(deprecated("AKS nodes have no Docker bridge, so the range is not in use. Remove it."))]
    pub docker_bridge_cidr: Option<Cidr>,

    /// How traffic leaves the cluster.
    #[attr(default("loadBalancer"), one_of(OUTBOUND_TYPES), write_with(write_outbound_type))]
    #[attr(guard, restarts(Nothing))]
    pub outbound_type: String,
    /// Tier of the cluster's load balancer. `basic` becomes `standard` in place, with downtime.
    #[attr(default("standard"), one_of(&["standard", "basic"]))]
    #[attr(force_new_if(leaves_standard, "it goes back to basic"), restarts(Nothing))]
    pub load_balancer_sku: String,
    #[attr(computed, moves_with(Self::OUTBOUND_TYPE), moves_with(Self::LOAD_BALANCER_SKU))]
    #[attr(moves_with(Self::IP_VERSIONS), restarts(Nothing))]
    pub load_balancer_profile: Option<LoadBalancerProfile>,
    #[attr(computed, moves_with(Self::OUTBOUND_TYPE), restarts(Nothing))]
    pub nat_gateway_profile: Option<NatGatewayProfile>,
    /// Public addresses for outbound traffic. They belong in `load_balancer_profile`, and no value is accepted here.
    #[attr(retired(NEVER_SENT))]
    pub outbound_ip_address_ids: Set<String>,
    /// Public prefixes for outbound traffic. They belong in `load_balancer_profile`, and no value is accepted here.
    #[attr(retired(NEVER_SENT))]
    pub outbound_ip_prefix_ids: Set<String>,
}

/// Advanced Container Networking Services.
#[derive(Block)]
pub struct AdvancedNetworking {
    /// Whether network metrics and flows are collected.
    #[attr(default(false), api("observability.enabled"), restarts(Nothing))]
    pub observability_enabled: bool,
    /// Whether policies can filter by domain name. It needs Cilium.
    #[attr(default(false), api("security.enabled"), guard_if(loosened_when_off), restarts(Nothing))]
    pub security_enabled: bool,
}

/// Outbound traffic through the load balancer.
#[derive(Block)]
pub struct LoadBalancerProfile {
    /// Number of public IPv4 addresses that AKS creates.
    #[attr(
        computed,
        zero_is_unset,
        range(1, 100),
        api("managedOutboundIPs.count"),
        write_with(write_outbound_addresses)
    )]
    #[attr(moves_with(Self::OUTBOUND_IP_ADDRESS_IDS), moves_with(Self::OUTBOUND_IP_PREFIX_IDS))]
    pub managed_outbound_ip_count: Option<i64>,
    /// Number of public IPv6 addresses that AKS creates.
    #[attr(
        computed,
        zero_is_unset,
        range(1, 100),
        api("managedOutboundIPs.countIPv6"),
        write_with(write_outbound_addresses)
    )]
    #[attr(moves_with(Self::OUTBOUND_IP_ADDRESS_IDS), moves_with(Self::OUTBOUND_IP_PREFIX_IDS))]
    #[attr(moves_with(IP_VERSIONS))]
    pub managed_outbound_ipv6_count: Option<i64>,
    /// Azure ids of your own public addresses, for outbound traffic.
    #[attr(api("outboundIPs.publicIPs"), codec(ID_LIST), write_with(write_outbound_addresses))]
    #[attr(conflicts(Self::MANAGED_OUTBOUND_IP_COUNT), conflicts(Self::MANAGED_OUTBOUND_IPV6_COUNT))]
    pub outbound_ip_address_ids: Set<PublicIpId>,
    /// Azure ids of your own public address prefixes, for outbound traffic.
    #[attr(api("outboundIPPrefixes.publicIPPrefixes"), codec(ID_LIST), write_with(write_outbound_addresses))]
    #[attr(conflicts(Self::MANAGED_OUTBOUND_IP_COUNT), conflicts(Self::MANAGED_OUTBOUND_IPV6_COUNT))]
    #[attr(conflicts(Self::OUTBOUND_IP_ADDRESS_IDS))]
    pub outbound_ip_prefix_ids: Set<PublicIpPrefixId>,
    /// Outbound ports for each node, or 0 to let Azure divide them.
    #[attr(default(0), range(0, 64000), api("allocatedOutboundPorts"))]
    pub outbound_ports_allocated: i64,
    /// Minutes after which an idle outbound flow is dropped.
    #[attr(default(30), absent(0), zero_is_unset, range(4, 100))]
    pub idle_timeout_in_minutes: i64,
    /// Whether nodes join the load balancer by network interface or by address.
    #[attr(default("NodeIPConfiguration"), one_of(&["NodeIPConfiguration", "NodeIP"]))]
    pub backend_pool_type: String,
    /// Ids of the public addresses in use.
    #[attr(output, api("effectiveOutboundIPs"), codec(ID_LIST))]
    #[attr(moves_with(Self::MANAGED_OUTBOUND_IP_COUNT), moves_with(Self::MANAGED_OUTBOUND_IPV6_COUNT))]
    #[attr(moves_with(Self::OUTBOUND_IP_ADDRESS_IDS), moves_with(Self::OUTBOUND_IP_PREFIX_IDS))]
    #[attr(moves_with(IP_VERSIONS), moves_with(OUTBOUND_TYPE))]
    pub effective_outbound_ips: Set<String>,
}

/// Outbound traffic through a NAT gateway that AKS manages.
#[derive(Block)]
pub struct NatGatewayProfile {
    /// Number of public addresses that AKS creates.
    #[attr(computed, zero_is_unset, range(1, 100), api("managedOutboundIPProfile.count"))]
    pub managed_outbound_ip_count: Option<i64>,
    /// Minutes after which an idle outbound flow is dropped.
    #[attr(default(4), range(4, 120))]
    pub idle_timeout_in_minutes: i64,
    /// Ids of the public addresses in use.
    #[attr(output, api("effectiveOutboundIPs"), codec(ID_LIST), moves_with(Self::MANAGED_OUTBOUND_IP_COUNT))]
    #[attr(moves_with(OUTBOUND_TYPE))]
    pub effective_outbound_ips: Set<String>,
}

/// The proxy that nodes and pods reach the internet through. Removing the block switches it off.
#[derive(Block)]
pub struct HttpProxyConfig {
    /// URL of the proxy for HTTP requests.
    pub http_proxy: Option<String>,
    /// URL of the proxy for HTTPS requests.
    pub https_proxy: Option<String>,
    /// Hosts and ranges that are reached directly. Entries that AKS adds are left alone.
    #[attr(own_entries)]
    pub no_proxy: Set<String>,
    /// The proxy's certificate authority, as PEM in base64.
    #[attr(nullable)]
    pub trusted_ca: Option<Secret>,
}

/// Writing entries that AKS already has, as after an import, only reorders them. That must not reimage the nodes.
pub fn keep_no_proxy_order(live: &Json, edited: &mut Json) {
    let path = ApiPath::parse("properties.httpProxyConfig.noProxy");
    let [before, after] = [live, edited].map(|side| items(path.get(side)).iter().map(text).collect::<HashSet<_>>());
    if before == after {
        path.put(edited, path.get(live).clone());
    }
}

/// AKS refuses the profile of a way out that is not in use.
fn write_outbound_type(network: &Object, body: &mut Json) {
    let outbound = network.get(NetworkProfile::OUTBOUND_TYPE).unwrap_or("loadBalancer");
    body["outboundType"] = outbound.into();
    if outbound != "loadBalancer" {
        take(body, "loadBalancerProfile");
    }
    if !outbound.ends_with("NATGateway") {
        take(body, "natGatewayProfile");
    }
}

/// AKS takes outbound addresses from one source only, and keeps the old source unless a new one is named.
fn write_outbound_addresses(balancer: &Object, body: &mut Json) {
    let had_own = [take(body, "outboundIPs"), take(body, "outboundIPPrefixes")].iter().any(Json::is_object);
    let mut managed = take(body, "managedOutboundIPs");
    let own = |key: Key| balancer.has(key).then(|| ID_LIST.encode(&balancer.value(key).to_json()));
    if let Some(addresses) = own(LoadBalancerProfile::OUTBOUND_IP_ADDRESS_IDS.any()) {
        body["outboundIPs"]["publicIPs"] = addresses;
    } else if let Some(prefixes) = own(LoadBalancerProfile::OUTBOUND_IP_PREFIX_IDS.any()) {
        body["outboundIPPrefixes"]["publicIPPrefixes"] = prefixes;
    } else {
        let count = |key| balancer.get(key).filter(|count| *count > 0);
        let ipv4 = count(LoadBalancerProfile::MANAGED_OUTBOUND_IP_COUNT).or(had_own.then_some(1));
        for (member, count) in [("count", ipv4), ("countIPv6", count(LoadBalancerProfile::MANAGED_OUTBOUND_IPV6_COUNT))]
        {
            count.inspect(|count| managed[member] = (*count).into());
        }
        if !managed.is_null() {
            body["managedOutboundIPs"] = managed;
        }
    }
}

fn is_ipv4(address: &str) -> bool {
    address.parse::<Ipv4Addr>().is_ok()
}

fn plugin_fits(network: &Object, report: &mut Report) {
    let Some(plugin) = network.get(NetworkProfile::NETWORK_PLUGIN) else { return };
    if plugin != "azure" {
        for key in [NetworkProfile::NETWORK_MODE, NetworkProfile::NETWORK_PLUGIN_MODE]
            .into_iter()
            .filter(|key| network.has(*key))
        {
            report.error(key, format!("{key} needs Azure CNI"), "Set network_plugin to azure, or remove it.");
        }
    } else if network.has(NetworkProfile::POD_CIDR) && network.value(NetworkProfile::NETWORK_PLUGIN_MODE).is_empty() {
        let detail =
            "Without overlay, pods take addresses from the subnet. Set network_plugin_mode to overlay, or remove it.";
        report.error(NetworkProfile::POD_CIDR, "pod_cidr needs kubenet or overlay", detail);
    }
}

fn ranges_fit(network: &Object, report: &mut Report) {
    let families = network.value(NetworkProfile::IP_VERSIONS);
    if network.get(NetworkProfile::IP_VERSIONS).is_some_and(|families| families == ["IPv6"]) {
        report.error(NetworkProfile::IP_VERSIONS, "A cluster cannot have IPv6 alone", "Add IPv4.");
    }
    for key in [NetworkProfile::POD_CIDRS, NetworkProfile::SERVICE_CIDRS] {
        if network.value(key).items().len() > families.items().len().max(1) && !families.is_unknown() {
            let detail = r#"Give one range for each IP family, and set ip_versions to ["IPv4", "IPv6"] for two."#;
            report.error(key, format!("{key} has too many ranges"), detail);
        }
    }
    let address = network.get(NetworkProfile::DNS_SERVICE_IP).and_then(|address| address.parse::<IpAddr>().ok());
    let keys = [NetworkProfile::SERVICE_CIDR.any(), NetworkProfile::SERVICE_CIDRS.any()];
    if let Some(address) = address.filter(|_| keys.iter().all(|key| network.value(*key).is_known()))
        && !keys.iter().flat_map(|key| ranges_in(network.value(*key))).any(|range| range.contains(&address))
    {
        let detail = format!("Set service_cidr to a range that holds {address}, or choose an address inside it.");
        report.error(NetworkProfile::DNS_SERVICE_IP, "dns_service_ip is outside the service range", detail);
    }
}

fn balancer_fits(network: &Object, report: &mut Report) {
    if network.get(NetworkProfile::LOAD_BALANCER_SKU) == Some("basic") {
        let profiles = [NetworkProfile::LOAD_BALANCER_PROFILE.any(), NetworkProfile::NAT_GATEWAY_PROFILE.any()];
        for key in profiles.into_iter().filter(|key| network.has(*key)) {
            report.error(key, format!("{key} needs the standard load balancer"), "Set load_balancer_sku to standard.");
        }
    }
}

/// AKS keeps the settings of a proxy that is switched off.
fn is_proxy_on(proxy: &Json) -> bool {
    proxy.is_object() && proxy["enabled"] != false
}

fn is_no_move_to_overlay(site: &Site) -> bool {
    let plugins = (site.before.as_str(), site.after.as_str());
    plugins != (Some("kubenet"), Some("azure")) || !site.block.has(NetworkProfile::NETWORK_PLUGIN_MODE)
}

fn leaves_cilium(site: &Site) -> bool {
    site.before.as_str() == Some("cilium")
}

fn leaves_standard(site: &Site) -> bool {
    site.before.as_str() == Some("standard")
}

/// Whether a list of IP families, or of their ranges, changes other than by gaining one at its end.
fn does_not_only_add(site: &Site) -> bool {
    !site.after.items().starts_with(site.before.items())
}

/// Whether a pod range that is in use would end, which it never does in place.
fn moves_pods(site: &Site) -> bool {
    let was_overlay = site.prior_block.has(NetworkProfile::NETWORK_PLUGIN_MODE);
    // The move to overlay gives every pod a new address anyway.
    if !was_overlay && site.block.has(NetworkProfile::NETWORK_PLUGIN_MODE) {
        return false;
    }
    let wanted = ranges_in(site.after);
    let survives = |old: &IpNet| {
        let can_widen = was_overlay && old.addr().is_ipv4();
        wanted.iter().any(|new| new == old || can_widen && new.contains(old))
    };
    !ranges_in(site.before).iter().all(survives)
}

/// The known ranges of a value that holds one or several.
pub fn ranges_in(value: &Value) -> Vec<IpNet> {
    let mut ranges = Vec::new();
    value.each_scalar(&mut |range| ranges.extend(range.as_str().and_then(|range| range.parse::<IpNet>().ok())));
    ranges
}
