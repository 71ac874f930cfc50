//! Who the cluster is, how its API server is reached, and who may sign in to it or to its nodes.

use serde_json::json;

use super::PRINCIPAL;
use super::network::{NetworkProfile, Networking};
use crate::azure::aks::edits::{is_added, is_removed, is_turned_off, loosened_when_off, loosened_when_on};
use crate::azure::aks::kubeconfig::Credentials;
use crate::azure::arm::ResourceId;
use crate::azure::fields::{IdentityId, NONE_IS_UNSET, SubnetId, Uuid, both_none, usual_casing};
use crate::schema::Restart::{AllPools, Nothing};
use crate::schema::api::text;
use crate::schema::codec::Codec;
use crate::schema::{Block, Json, Key, Object, Report, Row, Secret, Set, Site, Table, Text, ignore_case};
use crate::text_fields;

pub const AUTHORIZED_RANGES: Key<Set<AddressRange>> =
    Access::API_SERVER_ACCESS_PROFILE.dot(ApiServerAccessProfile::AUTHORIZED_IP_RANGES);
const ENTRA: Key<Option<EntraAccess>> = Access::AZURE_ACTIVE_DIRECTORY_ROLE_BASED_ACCESS_CONTROL;
/// Edited exactly when Entra ID sign-in is turned on.
const ENTRA_TURNED_ON: Key<Option<bool>> = ENTRA.dot(EntraAccess::MANAGED);

/// Edited when the service principal gives way to another or to a managed identity, but not by a new secret.
pub const PRINCIPAL_SWAPPED: Key<String> = Access::SERVICE_PRINCIPAL.dot(ServicePrincipal::CLIENT_ID);

const DNS_PREFIX: &str = "[a-zA-Z0-9]([-a-zA-Z0-9]{0,52}[a-zA-Z0-9])?";
const LEGACY_ENTRA: &str = "AKS has retired the Entra ID integration with your own applications. Remove this setting.";

/// An IPv4 range, or a single address.
pub struct AddressRange;

impl Text for AddressRange {
    fn describe(row: &mut Row) {
        row.valid(|text| Self::parse(text).is_some(), "an IPv4 address, or a range such as 203.0.113.0/24");
        row.same(|a, b| Self::parse(a) == Self::parse(b));
    }
}

impl AddressRange {
    fn parse(text: &str) -> Option<ipnet::Ipv4Net> {
        text.parse().ok().or_else(|| text.parse::<std::net::Ipv4Addr>().ok().map(Into::into))
    }
}

text_fields!(AddressRange);

#[derive(Block)]
#[block(exactly_one(&[Self::DNS_PREFIX.any(), Self::DNS_PREFIX_PRIVATE_CLUSTER.any()]))]
#[block(exactly_one(&[Self::IDENTITY.any(), Self::SERVICE_PRINCIPAL.any()]))]
pub struct Access {
    /// First part of the API server's host name.
    #[attr(force_new, pattern(DNS_PREFIX, "1 to 54 letters, digits and inner hyphens"))]
    pub dns_prefix: Option<String>,
    /// First part of the API server's host name in a private DNS zone of your own.
    #[attr(
        force_new,
        api("fqdnSubdomain"),
        requires(Self::PRIVATE_CLUSTER_ENABLED),
        requires(Self::PRIVATE_DNS_ZONE_ID)
    )]
    pub dns_prefix_private_cluster: Option<String>,
    /// Public host name of the API server.
    #[attr(output, moves_with(Self::PRIVATE_CLUSTER_PUBLIC_FQDN_ENABLED))]
    #[attr(moves_with(Self::PRIVATE_CLUSTER_ENABLED))]
    pub fqdn: String,
    /// Host name of a private cluster's API server.
    #[attr(output, api("privateFQDN"), moves_with(Self::PRIVATE_CLUSTER_ENABLED))]
    pub private_fqdn: String,
    /// Host name through which the Azure portal reaches the API server.
    #[attr(output, api("azurePortalFQDN"), moves_with(Self::PRIVATE_CLUSTER_ENABLED))]
    pub portal_fqdn: String,
    /// Whether the API server has a private address only. It changes in place on a cluster with virtual network
    /// integration.
    #[attr(default(false), api("apiServerAccessProfile.enablePrivateCluster"), guard_if(loosened_when_off))]
    #[attr(force_new_if(lacks_integration, "the API server has no virtual network integration"))]
    #[attr(fixed_if(
        is_unwritten,
        "a private cluster would become public only because `true` was removed",
        "To open the API server to the internet, write private_cluster_enabled = false."
    ))]
    #[attr(restarts(Nothing))]
    pub private_cluster_enabled: bool,
    /// Whether public DNS resolves a private cluster's host name.
    #[attr(default(false), api("apiServerAccessProfile.enablePrivateClusterPublicFQDN"))]
    #[attr(guard_if(loosened_when_on), restarts(Nothing))]
    pub private_cluster_public_fqdn_enabled: bool,
    /// Private DNS zone for a private cluster's host name: an id, `System` for one that AKS manages, or `None`.
    #[attr(computed, valid(is_private_zone, "System, None or the id of a private DNS zone"), same(ignore_case))]
    #[attr(api("apiServerAccessProfile.privateDNSZone"), moves_with(Self::PRIVATE_CLUSTER_ENABLED))]
    #[attr(codec(Codec::Renamed(&[("System", "System"), ("None", "None")])))]
    #[attr(force_new_if(swaps_zone, "a private cluster moves to another zone, other than `None`"), restarts(AllPools))]
    pub private_dns_zone_id: Option<String>,
    /// Whether the API server can be reached from the internet.
    #[attr(computed, absent(true), guard_if(loosened_when_on), api("publicNetworkAccess"))]
    #[attr(codec(Codec::Renamed(&[("true", "Enabled"), ("false", "Disabled")])), restarts(Nothing))]
    pub public_network_access_enabled: Option<bool>,
    #[attr(api(""), follows(Self::API_SERVER_AUTHORIZED_IP_RANGES))]
    pub api_server_access_profile: Option<ApiServerAccessProfile>,
    /// Older form of `api_server_access_profile.authorized_ip_ranges`.
    #[attr(api("apiServerAccessProfile.authorizedIPRanges"), follows(AUTHORIZED_RANGES), conflicts(AUTHORIZED_RANGES))]
    #[attr(deprecated("Both forms work. Write authorized_ip_ranges in api_server_access_profile instead."))]
    #[attr(guard, restarts(Nothing))]
    pub api_server_authorized_ip_ranges: Set<AddressRange>,
    /// Whether `az aks command invoke` may run commands in the cluster.
    #[attr(default(true), api("apiServerAccessProfile.disableRunCommand"), codec(Codec::Inverted))]
    #[attr(guard_if(loosened_when_on), restarts(Nothing))]
    pub run_command_enabled: bool,

    /// Whether Kubernetes enforces roles.
    #[attr(default(true), absent(true), force_new, api("enableRBAC"), guard_if(loosened_when_off))]
    pub role_based_access_control_enabled: bool,
    #[attr(guard, api("aadProfile"), present(Json::is_object))]
    #[attr(fixed_if(
        is_removed,
        "the block is removed",
        "AKS cannot turn Entra ID sign-in off once it is on. Keep or add the block."
    ))]
    pub azure_active_directory_role_based_access_control: Option<EntraAccess>,
    /// Whether the cluster's own certificates and tokens are refused, which leaves Entra ID as the only way in.
    #[attr(api("disableLocalAccounts"), requires(ENTRA), guard_if(loosened_when_off), restarts(Nothing))]
    pub local_account_disabled: Option<bool>,

    #[attr(
        api("/identity"),
        present(is_managed_identity),
        sends("/properties.servicePrincipalProfile.clientId", r#""msi""#)
    )]
    #[attr(restarts_if(replaces_principal, AllPools, "it takes the place of a service principal"))]
    #[attr(irreversible_if(replaces_principal))]
    pub identity: Option<ClusterIdentity>,
    #[attr(api("servicePrincipalProfile"), present(is_service_principal), clear(r#"{"clientId": "msi"}"#))]
    #[attr(force_new_if(is_added, "the cluster has a managed identity"), restarts(AllPools))]
    pub service_principal: Option<ServicePrincipal>,
    #[attr(computed, api("identityProfile.kubeletidentity"), moves_with(PRINCIPAL_SWAPPED), restarts(AllPools))]
    pub kubelet_identity: Option<KubeletIdentity>,

    #[attr(sticky, guard, force_new)]
    pub linux_profile: Option<LinuxProfile>,
    #[attr(computed, moves_with(Networking::NETWORK_PROFILE.dot(NetworkProfile::NETWORK_PLUGIN)))]
    pub windows_profile: Option<WindowsProfile>,
}

#[derive(Block)]
pub struct Kubeconfigs {
    /// The address and credentials from `kube_config_raw`, one by one.
    #[attr(output, sensitive, credential, api("/$user"), adjust(say_which_parts_move))]
    pub kube_config: Option<Credentials>,
    /// Kubeconfig of the cluster's user.
    #[attr(output, credential, api("/$user.raw"), moves_with(ENTRA_TURNED_ON))]
    #[attr(moves_with(Access::PRIVATE_CLUSTER_ENABLED))]
    pub kube_config_raw: Secret,
    /// The address and credentials from `kube_admin_config_raw`, one by one.
    #[attr(output, sensitive, credential, api("/$admin"))]
    #[attr(moves_with(ENTRA_TURNED_ON), moves_with(Access::LOCAL_ACCOUNT_DISABLED))]
    #[attr(moves_with(Access::PRIVATE_CLUSTER_ENABLED))]
    pub kube_admin_config: Option<Credentials>,
    /// Kubeconfig that bypasses Entra ID. Only a cluster with both Entra ID sign-in and local accounts has one.
    #[attr(output, credential, api("/$admin.raw"))]
    #[attr(moves_with(ENTRA_TURNED_ON), moves_with(Access::LOCAL_ACCOUNT_DISABLED))]
    #[attr(moves_with(Access::PRIVATE_CLUSTER_ENABLED))]
    pub kube_admin_config_raw: Secret,
}

/// Where the API server can be reached from.
#[derive(Block)]
#[block(api("apiServerAccessProfile"))]
pub struct ApiServerAccessProfile {
    /// The only addresses that may reach a public API server. Without any, all may.
    #[attr(api("authorizedIPRanges"), follows(Access::API_SERVER_AUTHORIZED_IP_RANGES))]
    #[attr(guard, restarts(Nothing))]
    pub authorized_ip_ranges: Set<AddressRange>,
    /// Whether the API server sits in a subnet of the cluster's network.
    #[attr(sticky, api("enableVnetIntegration"), was("vnet_integration_enabled"), restarts(AllPools), irreversible)]
    #[attr(fixed_if(
        is_turned_off,
        "it is turned off",
        "AKS cannot turn virtual network integration off once it is on. Write true."
    ))]
    pub virtual_network_integration_enabled: Option<bool>,
    /// Delegated subnet for the API server.
    #[attr(sticky, restarts(AllPools))]
    pub subnet_id: Option<SubnetId>,
}

/// Sign-in to the cluster through Entra ID.
#[derive(Block)]
#[block(rule(is_managed_by_aks))]
pub struct EntraAccess {
    /// Tenant that users sign in to. Without it, the subscription's is used.
    #[attr(computed, guard, api("tenantID"), restarts(Nothing))]
    pub tenant_id: Option<Uuid>,
    /// Groups whose members administer the cluster.
    #[attr(guard, unordered, api("adminGroupObjectIDs"), restarts(Nothing))]
    pub admin_group_object_ids: Vec<Uuid>,
    /// Whether Azure role assignments grant rights in Kubernetes.
    #[attr(default(false), api("enableAzureRBAC"), guard, restarts(Nothing))]
    pub azure_rbac_enabled: bool,
    /// Whether AKS manages the Entra ID integration, which it always does.
    #[attr(initial(true), restarts(Nothing), irreversible)]
    pub managed: Option<bool>,
    /// Client application of the legacy Entra ID integration. No value is accepted.
    #[attr(retired(LEGACY_ENTRA))]
    pub client_app_id: Option<String>,
    /// Server application of the legacy Entra ID integration. No value is accepted.
    #[attr(retired(LEGACY_ENTRA))]
    pub server_app_id: Option<String>,
    /// Secret of the legacy Entra ID integration's server application. No value is accepted.
    #[attr(retired(LEGACY_ENTRA))]
    pub server_app_secret: Option<Secret>,
}

/// The managed identity that the control plane acts as.
#[derive(Block)]
#[block(rule(ids_fit_type))]
pub struct ClusterIdentity {
    /// Whether Azure makes the cluster's identity, or you bring it.
    #[attr(one_of(&["SystemAssigned", "UserAssigned"]))]
    pub r#type: String,
    /// Azure id of the user-assigned identity that you bring.
    #[attr(api("userAssignedIdentities"), codec(IDS_AS_KEYS), clear("null"))]
    pub identity_ids: Set<IdentityId>,
    /// Object id of a system-assigned identity, for role assignments.
    #[attr(output, moves_with(Self::TYPE))]
    pub principal_id: String,
    /// Tenant of a system-assigned identity.
    #[attr(output, moves_with(Self::TYPE))]
    pub tenant_id: String,
}

const IDS_AS_KEYS: Codec = Codec::With(
    |ids| ids.as_array().into_iter().flatten().map(|id| (text(id), json!({}))).collect(),
    |ids| usual_casing(&ids.as_object().into_iter().flat_map(|ids| ids.keys().cloned()).collect()),
);

/// The application that the cluster acts as, in place of a managed identity.
#[derive(Block)]
pub struct ServicePrincipal {
    /// Client id of the service principal.
    #[attr(update(PRINCIPAL), same(ignore_case))]
    pub client_id: String,
    /// Client secret of the service principal.
    #[attr(update(PRINCIPAL), unread, write_only_twin, api("secret"))]
    pub client_secret: Secret,
}

/// The managed identity that nodes pull images as. Without it, AKS makes one.
#[derive(Block)]
pub struct KubeletIdentity {
    /// Client id of the kubelet's identity.
    #[attr(computed, same(ignore_case), requires(Self::OBJECT_ID))]
    pub client_id: Option<String>,
    /// Object id of the kubelet's identity, for role assignments.
    #[attr(computed, same(ignore_case), requires(Self::USER_ASSIGNED_IDENTITY_ID))]
    pub object_id: Option<String>,
    /// Azure id of the kubelet's identity. Bringing one needs a user-assigned `identity` too.
    #[attr(computed, api("resourceId"), requires(Self::CLIENT_ID))]
    pub user_assigned_identity_id: Option<IdentityId>,
}

/// The administrator account on Linux nodes.
#[derive(Block)]
pub struct LinuxProfile {
    /// Name of the Linux administrator account.
    #[attr(pattern("[A-Za-z][-A-Za-z0-9_]*", "letters, digits, hyphens and underscores, starting with a letter"))]
    pub admin_username: String,
    #[attr(api("ssh.publicKeys.0"))]
    pub ssh_key: SshKey,
}

/// The SSH key that may log in as the Linux administrator.
#[derive(Block)]
pub struct SshKey {
    /// The public key, in OpenSSH's format.
    #[attr(same(same_trimmed))]
    pub key_data: String,
}

/// The administrator account on Windows nodes. AKS makes one up for every cluster on Azure CNI.
#[derive(Block)]
pub struct WindowsProfile {
    /// Name of the Windows administrator account.
    #[attr(force_new)]
    pub admin_username: String,
    /// Password of the Windows administrator account. Only the Windows nodes restart for a new one.
    #[attr(unread, write_only_twin, length(8, 123), restarts(AllPools))]
    pub admin_password: Option<Secret>,
    /// Set to `Windows_Server` to use your own Windows Server licences (Azure Hybrid Benefit).
    #[attr(one_of(&["Windows_Server", "None"]), api("licenseType"), codec(NONE_IS_UNSET), same(both_none))]
    #[attr(clear(r#""None""#), restarts(Nothing))]
    pub license: Option<String>,
    #[attr(api("gmsaProfile"), switch("enabled"), restarts(AllPools))]
    pub gmsa: Option<Gmsa>,
}

/// Group managed service accounts for Windows pods. Leave both values empty to use the network's DNS settings.
/// Changing them reimages the Windows nodes.
#[derive(Block)]
pub struct Gmsa {
    /// DNS server that resolves the Active Directory domain.
    #[attr(keep_empty, force_new_if(is_emptied, "it is emptied"))]
    pub dns_server: String,
    /// Root domain of the Active Directory.
    #[attr(keep_empty, force_new_if(is_emptied, "it is emptied"), api("rootDomainName"))]
    pub root_domain: String,
}

/// Entra ID leaves the host and its authority known, or a provider that is configured from them would call localhost.
fn say_which_parts_move(table: &mut Table) {
    for key in [Credentials::USERNAME, Credentials::PASSWORD, Credentials::CLIENT_CERTIFICATE, Credentials::CLIENT_KEY]
    {
        table.at(key).moves_with(ENTRA_TURNED_ON);
    }
    table.at(Credentials::HOST).moves_with(Access::PRIVATE_CLUSTER_ENABLED);
}

fn is_emptied(site: &Site) -> bool {
    site.after.as_str() == Some("")
}

fn lacks_integration(site: &Site) -> bool {
    let integration =
        Access::API_SERVER_ACCESS_PROFILE.dot(ApiServerAccessProfile::VIRTUAL_NETWORK_INTEGRATION_ENABLED);
    !site.prior.has(integration) && site.config.value(integration).is_zero()
}

/// A default must not open a cluster that somebody made private.
fn is_unwritten(site: &Site) -> bool {
    site.config.value(Access::PRIVATE_CLUSTER_ENABLED).is_null()
}

fn swaps_zone(site: &Site) -> bool {
    site.prior.has(Access::PRIVATE_CLUSTER_ENABLED) && site.after.as_str() != Some("None")
}

fn replaces_principal(site: &Site) -> bool {
    site.prior.has(Access::SERVICE_PRINCIPAL)
}

fn same_trimmed(a: &str, b: &str) -> bool {
    a.trim() == b.trim()
}

pub fn is_private_zone(zone: &str) -> bool {
    matches!(zone, "System" | "None") || ResourceId::parse(zone, "Microsoft.Network/privateDnsZones").is_some()
}

pub fn is_managed_identity(identity: &Json) -> bool {
    !matches!(text(&identity["type"]), "" | "None")
}

fn is_service_principal(profile: &Json) -> bool {
    profile["clientId"].as_str().is_some_and(|client| !ignore_case(client, "msi"))
}

fn is_managed_by_aks(entra: &Object, report: &mut Report) {
    if entra.get(EntraAccess::MANAGED) == Some(false) {
        report.error(EntraAccess::MANAGED, "managed cannot be false", LEGACY_ENTRA);
    }
}

fn ids_fit_type(identity: &Object, report: &mut Report) {
    let ids = ClusterIdentity::IDENTITY_IDS;
    match identity.get(ClusterIdentity::TYPE) {
        Some("UserAssigned") if identity.value(ids).is_empty() => {
            report.error(
                ids,
                "A UserAssigned identity needs identity_ids",
                "Name the identity, or use SystemAssigned.",
            );
        }
        Some("SystemAssigned") if identity.has(ids) => {
            report.error(ids, "A SystemAssigned identity takes no identity_ids", "Remove them, or use UserAssigned.");
        }
        _ => {}
    }
}
