//! How the control plane is reached. Three blocks describe one message of the API, `controlPlaneEndpointsConfig`.

use super::mode::{ON_AUTOPILOT, on_autopilot};
use crate::google::calls::{Calls, ENDPOINTS};
use crate::google::fields::{Link, gains_an_item, turned_off, turned_on};
use crate::schema::codec::Codec;
use crate::schema::{Block, Cidr, Key, Restart, Set, Site};

const IP_ENDPOINTS_ENABLED: Key<bool> =
    Endpoints::CONTROL_PLANE_ENDPOINTS_CONFIG.dot(ControlPlaneEndpoints::IP_ENDPOINTS_CONFIG).dot(IpEndpoints::ENABLED);

#[derive(Block)]
pub struct Endpoints {
    /// Address of the API server: the public one if there is one, else the private one.
    #[attr(output, moves_with(IP_ENDPOINTS_ENABLED))]
    #[attr(moves_with(Self::PRIVATE_CLUSTER_CONFIG.dot(PrivateCluster::ENABLE_PRIVATE_ENDPOINT)))]
    pub endpoint: String,
    /// Whether the control plane is reached by DNS name, by IP address or both.
    #[attr(computed, update(ENDPOINTS), update_api("update.desiredControlPlaneEndpointsConfig"))]
    #[attr(restarts(Restart::Nothing))]
    pub control_plane_endpoints_config: Option<ControlPlaneEndpoints>,
    /// Keeps nodes and the control plane off the internet.
    #[attr(computed, always, moves_with(IP_ENDPOINTS_ENABLED), api("controlPlaneEndpointsConfig.ipEndpointsConfig"))]
    #[attr(update(ENDPOINTS), update_api("update.desiredControlPlaneEndpointsConfig.ipEndpointsConfig"))]
    pub private_cluster_config: Option<PrivateCluster>,
    /// Admits only the listed networks to the control plane's IP addresses. An empty block admits none.
    #[attr(computed, switch("enabled"), guard_if(|_, after| after.is_empty()), update(ENDPOINTS))]
    #[attr(api("controlPlaneEndpointsConfig.ipEndpointsConfig.authorizedNetworksConfig"))]
    #[attr(update_api("update.desiredControlPlaneEndpointsConfig.ipEndpointsConfig.authorizedNetworksConfig"))]
    #[attr(
        restarts(Restart::Nothing),
        kept_if(has_no_ip_endpoints, NO_IP_ENDPOINTS),
        moves_with(IP_ENDPOINTS_ENABLED)
    )]
    pub master_authorized_networks_config: Option<AuthorizedNetworks>,
}

#[derive(Block)]
pub struct ControlPlaneEndpoints {
    /// The control plane's DNS name, which IAM guards.
    #[attr(computed)]
    pub dns_endpoint_config: Option<DnsEndpoint>,
    /// The control plane's IP addresses.
    #[attr(computed)]
    pub ip_endpoints_config: Option<IpEndpoints>,
}

#[derive(Block)]
pub struct DnsEndpoint {
    /// DNS name of the control plane, which GKE chooses.
    #[attr(computed, fixed("GKE chooses the name. Remove the attribute."))]
    pub endpoint: Option<String>,
    /// Whether users can reach the control plane by its DNS name.
    #[attr(guard_if(turned_on))]
    pub allow_external_traffic: Option<bool>,
    /// Whether Kubernetes service account tokens are accepted at the control plane's DNS name.
    #[attr(guard_if(turned_on))]
    pub enable_k8s_tokens_via_dns: Option<bool>,
    /// Whether Kubernetes client certificates are accepted at the control plane's DNS name.
    #[attr(guard_if(turned_on))]
    pub enable_k8s_certs_via_dns: Option<bool>,
}

#[derive(Block)]
pub struct IpEndpoints {
    /// Whether the control plane has IP addresses at all.
    #[attr(default(false), guard_if(turned_on))]
    pub enabled: bool,
}

#[derive(Block)]
pub struct PrivateCluster {
    /// Whether new pools' nodes have internal addresses only.
    #[attr(guard_if(turned_off), api("/networkConfig.defaultEnablePrivateNodes"))]
    #[attr(desired_as("desiredDefaultEnablePrivateNodes"))]
    #[attr(restarts_if(on_autopilot, Restart::AllPools, ON_AUTOPILOT))]
    pub enable_private_nodes: Option<bool>,
    /// Whether the control plane has its private address only.
    #[attr(guard_if(turned_off), api("enablePublicEndpoint"), codec(Codec::Inverted))]
    #[attr(kept_if(has_no_ip_endpoints, NO_IP_ENDPOINTS), restarts(Restart::Nothing))]
    pub enable_private_endpoint: Option<bool>,
    /// Range that the control plane's private address comes from.
    #[attr(computed, force_new, api("/privateClusterConfig.masterIpv4CidrBlock"))]
    #[attr(valid(|range| range.ends_with("/28"), "a range of size /28"))]
    pub master_ipv4_cidr_block: Option<Cidr>,
    /// Subnetwork that the control plane's private address comes from.
    #[attr(computed, force_new, moves_with(IP_ENDPOINTS_ENABLED))]
    pub private_endpoint_subnetwork: Option<Link>,
    /// Lets other regions reach the control plane's private address.
    #[attr(computed, always, api(""), restarts(Restart::Nothing))]
    pub master_global_access_config: Option<GlobalAccess>,
    /// The control plane's private address.
    #[attr(output, moves_with(IP_ENDPOINTS_ENABLED))]
    pub private_endpoint: String,
    /// The control plane's public address.
    #[attr(output, moves_with(IP_ENDPOINTS_ENABLED), moves_with(Self::ENABLE_PRIVATE_ENDPOINT))]
    pub public_endpoint: String,
    /// Name of the VPC peering with the control plane, in clusters that have one.
    #[attr(output, api("/privateClusterConfig.peeringName"))]
    pub peering_name: String,
}

#[derive(Block)]
pub struct GlobalAccess {
    /// Whether clients in other regions can reach the control plane's private address.
    #[attr(api("globalAccess"), guard_if(turned_on), kept_if(has_no_ip_endpoints, NO_IP_ENDPOINTS))]
    pub enabled: bool,
}

#[derive(Block)]
pub struct AuthorizedNetworks {
    /// Networks that may reach the control plane.
    #[attr(guard_if(gains_an_item))]
    pub cidr_blocks: Set<AuthorizedNetwork>,
    /// Whether every public address of Google Cloud may reach the control plane too.
    #[attr(computed, guard_if(turned_on))]
    pub gcp_public_cidrs_access_enabled: Option<bool>,
    /// Whether the authorized networks also limit who reaches the private address.
    #[attr(computed, guard_if(turned_off))]
    pub private_endpoint_enforcement_enabled: Option<bool>,
}

#[derive(Block)]
pub struct AuthorizedNetwork {
    /// Address range that may reach the control plane.
    pub cidr_block: Cidr,
    /// Name that the console shows for the address range.
    pub display_name: Option<String>,
}

const NO_IP_ENDPOINTS: &str = "the control plane has no IP addresses";

fn has_no_ip_endpoints(site: &Site) -> bool {
    site.config.get(IP_ENDPOINTS_ENABLED).or(site.prior.get(IP_ENDPOINTS_ENABLED)) == Some(false)
}
