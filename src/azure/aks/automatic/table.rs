//! The rows of `kaas_aks_automatic_cluster`. Their paths are relative to the cluster's properties.

use crate::azure::aks::cluster::SETTINGS;
use crate::azure::aks::cluster::access::{
    ApiServerAccessProfile, ClusterIdentity, Kubeconfigs, is_managed_identity, is_private_zone,
};
use crate::azure::aks::cluster::profiles::{ServiceMeshProfile, WebAppRouting, has_mesh};
use crate::azure::aks::cluster::table::{check_name, read_node_group_id};
use crate::azure::aks::edits::{always, loosened_when_off, loosened_when_on};
use crate::azure::aks::kubeconfig::Credentials;
use crate::azure::arm::{ApiAccess, InGroup, Placement};
use crate::azure::fields::{KeyVaultId, NONE_IS_UNSET, SubnetId, fold_enumerations, only};
use crate::schema::Restart::{AllPools, Nothing};
use crate::schema::codec::Codec;
use crate::schema::{Block, Draft, Json, Object, Report, Site, Table, ignore_case};

/// An AKS Automatic cluster, in which AKS provisions the nodes, upgrades them and chooses most settings. This type
/// follows the source of azurerm 5.2, the API description and recordings of the service; it has not been compared
/// with a running azurerm.
#[derive(Block)]
#[block(api("properties"), update(SETTINGS), adjust(shape_automatic_cluster), generates(omit_managed_network))]
pub struct AutomaticCluster {
    #[attr(flatten)]
    pub address: InGroup,
    #[attr(flatten)]
    pub placement: Placement,
    /// Whether destroying or replacing the cluster is refused.
    #[attr(local, default(false), protects(true))]
    pub deletion_protection: bool,
    #[attr(api("/identity"), present(is_managed_identity), restarts(Nothing))]
    pub identity: ClusterIdentity,

    #[attr(api(""))]
    pub api_server_access: Option<ApiServerAccess>,
    #[attr(api(""), switch("apiServerAccessProfile.enablePrivateCluster"), guard_if(loosened_when_off))]
    #[attr(clear(PUBLIC), restarts(Nothing))]
    pub private_cluster: Option<PrivateCluster>,
    #[attr(computed, force_new, api("hostedSystemProfile"), sends("enabled", "true"))]
    pub hosted_system: Option<HostedSystem>,
    #[attr(api("serviceMeshProfile"), present(has_mesh), sends("mode", r#""Istio""#))]
    #[attr(clear(r#"{"mode": "Disabled"}"#))]
    pub service_mesh: Option<ServiceMesh>,
    #[attr(computed, api("ingressProfile.webAppRouting"), switch("enabled"), restarts(Nothing))]
    pub web_app_routing_ingress: Option<RoutingIngress>,

    /// Exact version that the control plane runs.
    #[attr(output)]
    pub current_kubernetes_version: String,
    /// Public host name of the API server.
    #[attr(output, api("fqdn"), moves_with(Self::PRIVATE_CLUSTER))]
    pub fully_qualified_domain_name: String,
    /// Host name of a private cluster's API server.
    #[attr(output, api("privateFQDN"), moves_with(Self::PRIVATE_CLUSTER))]
    pub private_fully_qualified_domain_name: String,
    /// Host name through which the Azure portal reaches the API server.
    #[attr(output, api("azurePortalFQDN"), moves_with(Self::PRIVATE_CLUSTER))]
    pub portal_fully_qualified_domain_name: String,
    /// Azure id of the resource group that AKS creates for the cluster's machines and networks.
    #[attr(output, api("nodeResourceGroup"), read_with(read_node_group_id))]
    pub node_resource_group_id: String,
    /// Issuer of the cluster's service account tokens, for federated credentials.
    #[attr(output, api("oidcIssuerProfile.issuerURL"))]
    pub oidc_issuer_url: String,
    /// State of the last operation on the cluster.
    #[attr(output, progress)]
    pub provisioning_state: String,
    #[attr(flatten, adjust(keep_user_kubeconfig))]
    pub kubeconfigs: Kubeconfigs,

    #[attr(flatten)]
    pub api: ApiAccess,
}

const PUBLIC: &str =
    r#"{"apiServerAccessProfile": {"enablePrivateCluster": false, "enablePrivateClusterPublicFQDN": false}}"#;

/// Where the API server can be reached from.
#[derive(Block)]
pub struct ApiServerAccess {
    #[attr(flatten, without(ApiServerAccessProfile::VIRTUAL_NETWORK_INTEGRATION_ENABLED), adjust(drop_older_forms))]
    pub profile: ApiServerAccessProfile,
}

/// Gives the API server a private address only.
#[derive(Block)]
#[block(api("apiServerAccessProfile"))]
pub struct PrivateCluster {
    /// Whether public DNS resolves the private API server's host name too.
    #[attr(default(false), api("enablePrivateClusterPublicFQDN"), guard_if(loosened_when_on), restarts(Nothing))]
    pub public_fully_qualified_domain_name_enabled: bool,
    /// Private DNS zone for the API server's host name: an id, `System` for one that AKS manages, or `None`.
    #[attr(default("System"), valid(is_private_zone, "System, None or the id of a private DNS zone"))]
    #[attr(same(ignore_case), api("privateDNSZone"), codec(Codec::Renamed(&[("System", "System"), ("None", "None")])))]
    #[attr(force_new_if(swaps_zone, "a private cluster moves to another zone, other than `None`"), restarts(AllPools))]
    pub private_dns_zone_id: String,
}

/// Subnets for the nodes, in a network of your own. Without them, AKS makes the network.
#[derive(Block)]
pub struct HostedSystem {
    /// Subnet of the nodes that run your workloads.
    #[attr(api("nodeSubnetID"))]
    pub node_subnet_id: SubnetId,
    /// Subnet of the system nodes, which AKS hosts.
    #[attr(api("systemNodeSubnetID"))]
    pub system_node_subnet_id: SubnetId,
}

/// The Istio service mesh.
#[derive(Block)]
pub struct ServiceMesh {
    #[attr(flatten, without(ServiceMeshProfile::MODE), without(ServiceMeshProfile::CERTIFICATE_AUTHORITY))]
    pub profile: ServiceMeshProfile,
    /// Whether an init container in each pod, or a network plugin on each node, leads traffic to the proxy.
    #[attr(default("InitContainers"), one_of(&["InitContainers", "CNIChaining"]))]
    #[attr(api("istio.components.proxyRedirectionMechanism"), restarts(Nothing))]
    pub proxy_redirect_mechanism: String,
    #[attr(api("istio.certificateAuthority.plugin"), clear("null"), restarts(Nothing))]
    pub certificate_authority: Option<CertificateAuthority>,
}

/// A certificate authority of your own for the mesh, kept in Key Vault.
#[derive(Block)]
pub struct CertificateAuthority {
    /// Key Vault that holds the mesh's certificates and key.
    pub key_vault_id: KeyVaultId,
    /// Name of the Key Vault object that holds the root certificate.
    #[attr(api("rootCertObjectName"))]
    pub root_certificate_object_name: String,
    /// Name of the Key Vault object that holds the certificate chain.
    #[attr(api("certChainObjectName"))]
    pub certificate_chain_object_name: String,
    /// Name of the Key Vault object that holds the intermediate certificate.
    #[attr(api("certObjectName"))]
    pub certificate_object_name: String,
    /// Name of the Key Vault object that holds the intermediate certificate's key.
    pub key_object_name: String,
}

/// Application routing, a managed ingress controller. Without the block, AKS sets one up.
#[derive(Block)]
#[block(rule(names_a_controller))]
pub struct RoutingIngress {
    #[attr(flatten, without(WebAppRouting::DNS_ZONE_ID), adjust(drop_older_forms))]
    pub routing: WebAppRouting,
    /// Kind of load balancer that the default NGINX controller gets. Without it, there is no such controller.
    #[attr(one_of(&["AnnotationControlled", "Internal", "External"]), api("nginx.defaultIngressControllerType"))]
    #[attr(codec(NONE_IS_UNSET), write_with(write_controller))]
    pub default_nginx_controller: Option<String>,
    /// Whether Istio serves the Gateway API.
    #[attr(default(false), api("gatewayAPIImplementations.appRoutingIstio.mode"))]
    #[attr(codec(Codec::Renamed(&[("true", "Enabled"), ("false", "Disabled")])))]
    pub istio_enabled: bool,
}

fn shape_automatic_cluster(table: &mut Table) {
    check_name(table);
    let ranges = AutomaticCluster::API_SERVER_ACCESS.dot(ApiServerAccessProfile::AUTHORIZED_IP_RANGES);
    table.at(ranges).conflicts(AutomaticCluster::PRIVATE_CLUSTER);
    let overlay = table.at(ApiAccess::API_OVERLAY).overlay(|_, path| ApiAccess::route(SETTINGS, path));
    overlay.restarts_if(always, AllPools, "a path that it names needs that");
    fold_enumerations(table);
}

/// Local accounts are off, so there is no kubeconfig for an administrator, and Entra ID is never turned on later.
fn keep_user_kubeconfig(table: &mut Table) {
    only(table, &[Kubeconfigs::KUBE_CONFIG.any(), Kubeconfigs::KUBE_CONFIG_RAW.any()]);
    table.each(&|row| row.moves_with.clear());
    table.at(Kubeconfigs::KUBE_CONFIG.dot(Credentials::HOST)).moves_with(AutomaticCluster::PRIVATE_CLUSTER);
    table.at(Kubeconfigs::KUBE_CONFIG_RAW).moves_with(AutomaticCluster::PRIVATE_CLUSTER);
}

/// Unties shared rows from the attributes that only `kaas_aks_cluster` has.
fn drop_older_forms(table: &mut Table) {
    table.each(&|row| {
        row.follows = None;
        row.moves_with.clear();
    });
}

/// Only a user-assigned identity goes with a network of your own. Any other cluster has one that AKS made.
fn omit_managed_network(draft: &mut Draft) {
    if draft.state.get(AutomaticCluster::IDENTITY.dot(ClusterIdentity::TYPE)) != Some("UserAssigned") {
        draft.omit(AutomaticCluster::HOSTED_SYSTEM);
        draft.omit(AutomaticCluster::API_SERVER_ACCESS.dot(ApiServerAccessProfile::SUBNET_ID));
    }
}

fn swaps_zone(site: &Site) -> bool {
    let stays_private = [site.prior, site.config].iter().all(|side| side.has(AutomaticCluster::PRIVATE_CLUSTER));
    stays_private && site.after.as_str() != Some("None")
}

fn names_a_controller(routing: &Object, report: &mut Report) {
    let nginx = RoutingIngress::DEFAULT_NGINX_CONTROLLER;
    if routing.value(nginx).is_empty() && routing.value(RoutingIngress::ISTIO_ENABLED).is_zero() {
        report.warn(nginx, "Application routing has no controller", "Set default_nginx_controller or istio_enabled.");
    }
}

/// Left unsaid, AKS would set a controller up.
fn write_controller(routing: &Object, body: &mut Json) {
    let kind = routing.get(RoutingIngress::DEFAULT_NGINX_CONTROLLER).unwrap_or("None");
    body["nginx"]["defaultIngressControllerType"] = kind.into();
}
