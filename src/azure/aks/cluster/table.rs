//! The rows of `kaas_aks_cluster`. Their paths are relative to the cluster's properties.

use super::access::{Access, Kubeconfigs};
use super::addons::Addons;
use super::autoscaler::AutoScalerProfile;
use super::default_pool::{DefaultNodePool, PROFILE_PATH};
use super::image_cleaner::ImageCleaner;
use super::maintenance::MaintenanceWindows;
use super::network::Networking;
use super::profiles::{
    BootstrapProfile, Defender, KeyManagementService, MonitorMetrics, NodeProvisioningProfile, ServiceMeshProfile,
    StorageProfile, UpgradeOverride, WebAppRouting, WorkloadAutoscalerProfile, has_mesh,
};
use super::{SETTINGS, UPGRADE};
use crate::azure::aks::edits::{always, is_turned_off, loosened_when_off};
use crate::azure::aks::pool::{POOL, PoolSettings};
use crate::azure::aks::power::{Power, is_stopping};
use crate::azure::aks::versions::Version;
use crate::azure::arm::{ApiAccess, InGroup, Placement, ResourceId};
use crate::azure::fields::{
    Base64, DiskEncryptionSetId, GroupName, Location, NONE_IS_UNSET, both_none, fold_enumerations,
};
use crate::schema::Restart::{AllPools, ControlPlane, Nothing};
use crate::schema::api::text;
use crate::schema::{ApiPath, Block, Json, Route, Site, Table, Value};

/// An Azure Kubernetes Service cluster, with its default node pool and maintenance windows.
#[derive(Block)]
#[block(api("properties"), update(SETTINGS), adjust(shape_cluster))]
pub struct Cluster {
    #[attr(flatten)]
    pub address: InGroup,
    #[attr(flatten)]
    pub placement: Placement,
    /// Edge zone of the region that the nodes run in.
    #[attr(force_new, api("/extendedLocation.name"), sends("/extendedLocation.type", r#""EdgeZone""#))]
    pub edge_zone: Option<Location>,
    /// Whether destroying or replacing the cluster is refused.
    #[attr(local, default(false), protects(true))]
    pub deletion_protection: bool,
    /// Resource group that AKS creates for the cluster's machines and networks.
    #[attr(computed, force_new)]
    pub node_resource_group: Option<GroupName>,
    /// Azure id of `node_resource_group`.
    #[attr(output, api("nodeResourceGroup"), read_with(read_node_group_id))]
    pub node_resource_group_id: String,
    /// State of the last operation on the cluster.
    #[attr(output, progress)]
    pub provisioning_state: String,
    #[attr(flatten)]
    pub power: Power,

    /// Pricing tier of the control plane.
    #[attr(default("Free"), one_of(&["Free", "Standard", "Premium"]), api("/sku.tier"), restarts(Nothing))]
    pub sku_tier: String,
    /// How long the cluster's Kubernetes version is supported. Long-term support needs the `Premium` tier.
    #[attr(default("KubernetesOfficial"), one_of(&["KubernetesOfficial", "AKSLongTermSupport"]))]
    #[attr(restarts(Nothing))]
    pub support_plan: String,
    /// Kubernetes version of the control plane; changing it leaves the pools where they are. `1.33` stands for any
    /// of its patches. Without it, a new cluster gets the region's default.
    #[attr(computed, update(UPGRADE), restarts(ControlPlane), irreversible)]
    pub kubernetes_version: Option<Version>,
    /// Exact version that the control plane runs.
    #[attr(output, moves_with(Self::KUBERNETES_VERSION))]
    pub current_kubernetes_version: String,
    /// Which Kubernetes releases AKS moves the cluster to by itself.
    #[attr(one_of(&["patch", "stable", "rapid", "node-image", "none"]), was("automatic_channel_upgrade"))]
    #[attr(api("autoUpgradeProfile.upgradeChannel"), codec(NONE_IS_UNSET), same(both_none), clear(r#""none""#))]
    #[attr(platform_if(is_patched_for_support, "Turning on long-term support sets it to `patch`."))]
    #[attr(guard_if(loosened_when_off), restarts(Nothing))]
    pub automatic_upgrade_channel: Option<String>,
    /// How the nodes' operating system is kept up to date.
    #[attr(initial("NodeImage"), one_of(&["NodeImage", "SecurityPatch", "Unmanaged", "None"]))]
    #[attr(api("autoUpgradeProfile.nodeOSUpgradeChannel"), was("node_os_channel_upgrade"))]
    #[attr(guard_if(stops_patching), restarts_if(is_unmanaged, AllPools, "it changes from or to `Unmanaged`"))]
    pub node_os_upgrade_channel: Option<String>,
    #[attr(api(""), restarts(Nothing))]
    #[attr(platform("`az aks upgrade --enable-force-upgrade` sets it, and AKS keeps it after it has run out."))]
    pub upgrade_override: Option<UpgradeOverride>,
    #[attr(flatten)]
    pub maintenance: MaintenanceWindows,

    #[attr(update(POOL), api("agentPoolProfiles.0"), sends("mode", r#""System""#), sends("osType", r#""Linux""#))]
    pub default_node_pool: DefaultNodePool,
    #[attr(computed, moves_with(Self::DEFAULT_NODE_POOL.dot(PoolSettings::AUTO_SCALING_ENABLED)))]
    #[attr(restarts(Nothing))]
    pub auto_scaler_profile: Option<AutoScalerProfile>,
    #[attr(computed)]
    pub node_provisioning_profile: Option<NodeProvisioningProfile>,
    #[attr(api(""), restarts(Nothing))]
    pub workload_autoscaler_profile: Option<WorkloadAutoscalerProfile>,

    #[attr(flatten)]
    pub networking: Networking,
    #[attr(computed)]
    pub bootstrap_profile: Option<BootstrapProfile>,

    #[attr(flatten)]
    pub access: Access,
    #[attr(flatten)]
    pub kubeconfigs: Kubeconfigs,
    /// Whether the cluster publishes its service account keys for federation. AKS turns it on for new clusters
    /// from Kubernetes 1.34, and removing the setting leaves it as it is.
    #[attr(
        computed,
        default_in(5, true),
        api("oidcIssuerProfile.enabled"),
        force_new_if(is_turned_off, "it is turned off")
    )]
    #[attr(restarts(ControlPlane), irreversible)]
    pub oidc_issuer_enabled: Option<bool>,
    /// Issuer of the cluster's service account tokens, for federated credentials.
    #[attr(output, api("oidcIssuerProfile.issuerURL"), moves_with(Self::OIDC_ISSUER_ENABLED))]
    pub oidc_issuer_url: String,
    /// Whether pods can sign in to Entra ID with their service accounts. It turns the OIDC issuer on.
    #[attr(default(false), zero_is_unset, api("securityProfile.workloadIdentity.enabled"), restarts(Nothing))]
    pub workload_identity_enabled: bool,

    /// Disk encryption set whose key encrypts the nodes' disks and volumes.
    #[attr(force_new, api("diskEncryptionSetID"), guard_if(loosened_when_off))]
    pub disk_encryption_set_id: Option<DiskEncryptionSetId>,
    #[attr(api("securityProfile.azureKeyVaultKms"), switch("enabled"), guard_if(loosened_when_off))]
    pub key_management_service: Option<KeyManagementService>,
    /// Certificate authorities that every node trusts, each as PEM in base64.
    #[attr(max_items(10), api("securityProfile.customCATrustCertificates"), guard, restarts(AllPools))]
    pub custom_ca_trust_certificates_base64: Vec<Base64>,
    #[attr(api("securityProfile.defender"), switch("securityMonitoring.enabled"))]
    #[attr(
        platform("Defender for Cloud turns it on across a subscription."),
        guard_if(loosened_when_off),
        restarts(Nothing)
    )]
    pub microsoft_defender: Option<Defender>,
    #[attr(flatten)]
    pub image_cleaner: ImageCleaner,
    /// Whether pod security policies are enforced. Only `false` is accepted.
    #[attr(retired(
        "Kubernetes no longer has pod security policies. Remove the setting, and use Pod Security Admission."
    ))]
    pub enable_pod_security_policy: Option<bool>,

    #[attr(flatten)]
    pub addons: Addons,
    /// Whether the operator that deploys AI models (KAITO) is installed.
    #[attr(default(false), zero_is_unset, api("aiToolchainOperatorProfile.enabled"), restarts(Nothing))]
    pub ai_toolchain_operator_enabled: bool,
    /// Whether Cost Management breaks costs down by namespace. It needs a paid tier.
    #[attr(api("metricsProfile.costAnalysis.enabled"), restarts(Nothing))]
    pub cost_analysis_enabled: Option<bool>,
    #[attr(api("azureMonitorProfile.metrics"), switch("enabled"), restarts(Nothing))]
    pub monitor_metrics: Option<MonitorMetrics>,
    #[attr(present(has_mesh), clear(r#"{"mode": "Disabled"}"#))]
    pub service_mesh_profile: Option<ServiceMeshProfile>,
    #[attr(api(""), always, restarts(Nothing))]
    pub storage_profile: Option<StorageProfile>,
    #[attr(api("ingressProfile.webAppRouting"), switch("enabled"), restarts(Nothing))]
    pub web_app_routing: Option<WebAppRouting>,

    #[attr(flatten)]
    pub api: ApiAccess,
}

fn shape_cluster(table: &mut Table) {
    check_name(table);
    table.at(Power::POWER_STATE).restarts_if(is_stopping, AllPools, "it becomes `Stopped`, which ends them");
    table.at(ApiAccess::API_OVERLAY).overlay(route_overlay).restarts_if(
        always,
        AllPools,
        "a path that it names needs that",
    );
    fold_enumerations(table);
}

pub fn check_name(table: &mut Table) {
    let expected = "1 to 63 letters, digits, hyphens and underscores that start and end with a letter or digit";
    table.at(InGroup::NAME).pattern("[a-zA-Z0-9]([-_a-zA-Z0-9]{0,61}[a-zA-Z0-9])?", expected);
}

fn route_overlay(_: &Table, path: &ApiPath) -> Option<Route> {
    let default_pool = ApiPath::parse(PROFILE_PATH);
    match (path.starts_with(&default_pool), path.overlaps(&default_pool)) {
        (true, _) => ApiAccess::route(POOL, path),
        // The list as a whole would overwrite pools that other resources manage.
        (_, true) => None,
        _ => ApiAccess::route(SETTINGS, path),
    }
}

pub fn read_node_group_id(properties: &Json, cluster: &Json) -> Value {
    let subscription = text(&cluster["id"]).split('/').nth(2);
    let group = subscription.zip(properties["nodeResourceGroup"].as_str());
    group.map(|(subscription, group)| ResourceId::group(subscription, group).to_string()).into()
}

fn is_patched_for_support(site: &Site) -> bool {
    site.before.as_str() == Some("patch") && site.prior.get(Cluster::SUPPORT_PLAN) == Some("AKSLongTermSupport")
}

fn is_unmanaged(site: &Site) -> bool {
    site.after.is_unknown() || [site.before, site.after].iter().any(|channel| channel.as_str() == Some("Unmanaged"))
}

fn stops_patching(_: &Value, after: &Value) -> bool {
    after.as_str() == Some("None")
}
