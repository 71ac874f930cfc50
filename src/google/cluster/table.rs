//! The rows of a cluster. Each subject has its own file; this one has the cluster itself and its versions.

use super::addons::Addons;
use super::autoscaling::Provisioning;
use super::endpoints::Endpoints;
use super::maintenance::MaintenancePolicy;
use super::mode::ClusterMode;
use super::network::Networking;
use super::observability::Observability;
use super::pools::ClusterPools;
use super::security::Security;
use crate::engine::known_route;
use crate::engine::versions::minor;
use crate::google::address::{Common, Place, is_zone};
use crate::google::calls::*;
use crate::google::fields::*;
use crate::google::pool::table::FIXED_MEMBERS;
use crate::google::versions::is_below;
use crate::schema::api::text;
use crate::schema::{ApiPath, Block, Json, Map, Object, Report, Restart, Route, Set, Site, Table, Value};

/// A GKE cluster, Standard or Autopilot. It has the attributes of google-beta too.
#[derive(Block)]
#[block(rule(location_fits))]
pub struct Cluster {
    #[attr(flatten)]
    pub common: Common,
    /// Name of the cluster.
    #[attr(locates)]
    pub name: Name,
    /// What the cluster is for.
    #[attr(force_new)]
    pub description: Option<String>,
    /// Link to the cluster in the API.
    #[attr(output)]
    pub self_link: String,
    /// Whether a plan that would destroy or replace the cluster is refused.
    #[attr(local, default(true), protects(true))]
    pub deletion_protection: bool,
    #[attr(flatten)]
    pub mode: ClusterMode,
    /// Whether Kubernetes' alpha features are on. Such a cluster cannot be upgraded, and is deleted after 30 days.
    #[attr(force_new, default(false))]
    pub enable_kubernetes_alpha: bool,
    /// Kubernetes beta APIs to serve.
    #[attr(sticky, update(BETA_APIS), update_api("update.desiredK8sBetaApis"))]
    #[attr(restarts(Restart::ControlPlane), irreversible)]
    pub enable_k8s_beta_apis: Option<BetaApis>,

    /// Google Cloud labels of the cluster. Labels with other keys are left alone.
    #[attr(local)]
    pub resource_labels: Map<String>,
    /// The labels that this resource manages: `resource_labels`, and those that the provider adds.
    #[attr(output, derived, keep_empty, own_entries, api("resourceLabels"), update(LABELS))]
    #[attr(restarts(Restart::Nothing))]
    pub terraform_labels: Map<String>,
    /// Every label of the cluster.
    #[attr(output, api("resourceLabels"), moves_with(Self::TERRAFORM_LABELS))]
    pub effective_labels: Map<String>,
    /// A value that changes whenever the cluster's labels do.
    #[attr(output, moves_with(Self::TERRAFORM_LABELS))]
    pub label_fingerprint: String,

    /// How soon the cluster gets new versions. Set `UNSPECIFIED` to leave a channel.
    #[attr(computed, always, sent_by(CHANNEL, "update.desiredReleaseChannel"))]
    #[attr(restarts(Restart::Nothing))]
    pub release_channel: Option<ReleaseChannel>,
    /// Lowest version of the control plane, or an alias such as `1.35`. Raising it upgrades, through every minor
    /// version on the way. Nothing is downgraded.
    #[attr(unread, api("initialClusterVersion"), sent_by(CONTROL_PLANE_VERSION, "update.desiredMasterVersion"))]
    #[attr(kept_if(is_met_since_import, "an imported cluster runs that version or a later one"))]
    #[attr(restarts_if(upgrades_control_plane, Restart::ControlPlane, "it is above the running version"))]
    #[attr(irreversible_if(raises_minor))]
    pub min_master_version: Option<String>,
    /// Version that the control plane runs.
    #[attr(output, api("currentMasterVersion"), moves_with(Self::MIN_MASTER_VERSION))]
    pub master_version: String,
    /// Makes the upgrades of `min_master_version` in two steps, with time to roll back in between.
    #[attr(local)]
    pub rollback_safe_upgrade: Option<RollbackSafeUpgrade>,
    /// Ends a two-step upgrade: the minor version whose behaviour the control plane takes on.
    #[attr(unread, after_create, pattern(r"\d+\.\d+", "a minor version such as 1.35"))]
    #[attr(api("currentEmulatedVersion"), sent_by(EMULATED_VERSION, "update.desiredEmulatedVersion"))]
    #[attr(restarts(Restart::ControlPlane), irreversible)]
    pub desired_emulated_version: Option<String>,
    /// Minor version that the control plane behaves as during a two-step upgrade.
    #[attr(output, api("currentEmulatedVersion"))]
    #[attr(moves_with(Self::MIN_MASTER_VERSION), moves_with(Self::DESIRED_EMULATED_VERSION))]
    pub emulated_version: String,
    /// How soon automatic upgrades bring patches.
    #[attr(computed, present(has_members), desired_as("gkeAutoUpgradeConfig"))]
    #[attr(restarts(Restart::Nothing))]
    pub gke_auto_upgrade_config: Option<AutoUpgrade>,
    /// When GKE may do automatic maintenance.
    #[attr(present(super::maintenance::has_window), sent_by(MAINTENANCE, "maintenancePolicy"))]
    #[attr(restarts(Restart::Nothing))]
    pub maintenance_policy: Option<MaintenancePolicy>,

    #[attr(flatten)]
    pub pools: ClusterPools,

    /// Optional components that GKE runs in the cluster. One that is left out stays as it is.
    #[attr(computed, desired)]
    pub addons_config: Option<Addons>,
    #[attr(flatten)]
    pub provisioning: Provisioning,
    #[attr(flatten)]
    pub networking: Networking,
    #[attr(flatten)]
    pub endpoints: Endpoints,
    #[attr(flatten)]
    pub security: Security,
    #[attr(flatten)]
    pub observability: Observability,

    /// Registers the cluster with a fleet. A registration that was made in the fleet itself is left alone.
    #[attr(desired, kept_if(leaves_registration_alone, "it is not written and the fleet made the registration"))]
    #[attr(fixed_if(
        is_pre_registered,
        "the fleet made the registration",
        "The fleet made this registration. Change it there, or remove the block."
    ))]
    #[attr(restarts(Restart::Nothing))]
    pub fleet: Option<Fleet>,
    /// The cluster's tier.
    #[attr(computed, desired, deprecated("GKE no longer has tiers: every cluster gets the Enterprise features."))]
    #[attr(restarts(Restart::Nothing))]
    pub enterprise_config: Option<Enterprise>,
    /// Whether pods can use Cloud TPU nodes outside the cluster.
    #[attr(computed, conflicts(Self::TPU_CONFIG), moves_with(Self::TPU_CONFIG))]
    #[attr(desired_as("desiredTpuConfig.enabled"), restarts(Restart::Nothing))]
    pub enable_tpu: Option<bool>,
    /// Cloud TPU nodes outside the cluster, in the beta form.
    #[attr(computed, desired, moves_with(Self::ENABLE_TPU), restarts(Restart::Nothing))]
    pub tpu_config: Option<Tpu>,
    /// Address range of the Cloud TPU nodes outside the cluster.
    #[attr(output, moves_with(Self::ENABLE_TPU), moves_with(Self::TPU_CONFIG))]
    pub tpu_ipv4_cidr_block: String,
    /// JSON for the fields of the API's `Cluster` that have no attribute here.
    #[attr(overlay(route), restarts_if(|_| true, Restart::AllPools, "a path that it names needs that"))]
    pub api_overlay: Option<String>,
}

#[derive(Block)]
pub struct BetaApis {
    /// Beta APIs to serve, such as `resource.k8s.io/v1beta1/deviceclasses`.
    #[attr(required, own_entries, force_new_if(drops_an_api, "an API is removed"))]
    pub enabled_apis: Set<String>,
}

#[derive(Block)]
pub struct ReleaseChannel {
    /// Release channel that the cluster follows.
    #[attr(absent("UNSPECIFIED"), one_of(&["UNSPECIFIED", "RAPID", "REGULAR", "STABLE", "EXTENDED"]))]
    #[attr(guard_if(|_, after| after.as_str() == Some("UNSPECIFIED")))]
    pub channel: String,
}

#[derive(Block)]
pub struct RollbackSafeUpgrade {
    /// How long a control plane upgrade can be rolled back, from 6 hours to 7 days.
    pub control_plane_soak_duration: Option<Seconds>,
}

#[derive(Block)]
pub struct AutoUpgrade {
    /// How soon patches are installed. `ACCELERATED` takes each as soon as the release channel has it.
    pub patch_mode: Choice,
}

#[derive(Block)]
pub struct Fleet {
    /// Host project of the fleet.
    #[attr(fixed_if(
        is_swapped,
        "one project takes the place of another",
        "GKE cannot move a registration. Remove the block and apply, then add it again."
    ))]
    pub project: Option<String>,
    /// Kind of fleet membership. A lightweight one has no fleet features.
    #[attr(one_of(&["LIGHTWEIGHT"]))]
    pub membership_type: Option<Choice>,
    /// Full resource name of the fleet membership.
    #[attr(output, moves_with(Self::PROJECT))]
    pub membership: String,
    /// Name of the fleet membership.
    #[attr(output, moves_with(Self::PROJECT), read_with(|fleet, _| membership_part(fleet, "memberships")))]
    pub membership_id: String,
    /// Location of the fleet membership.
    #[attr(output, moves_with(Self::PROJECT), read_with(|fleet, _| membership_part(fleet, "locations")))]
    pub membership_location: String,
    /// Whether the cluster was registered through the fleet's own API.
    #[attr(output)]
    pub pre_registered: bool,
}

#[derive(Block)]
pub struct Enterprise {
    /// Tier to ask for the cluster.
    #[attr(computed, one_of(&["STANDARD", "ENTERPRISE"]))]
    pub desired_tier: Option<Choice>,
    /// Tier that the cluster has.
    #[attr(output, moves_with(Self::DESIRED_TIER))]
    pub cluster_tier: String,
}

#[derive(Block)]
pub struct Tpu {
    /// Whether pods can use TPU nodes.
    pub enabled: bool,
    /// Whether the TPU nodes are reached through service networking.
    pub use_service_networking: Option<bool>,
    /// Address range of the TPU nodes.
    #[attr(output, moves_with(Self::ENABLED), moves_with(Self::USE_SERVICE_NETWORKING))]
    pub ipv4_cidr_block: String,
}

/// GKE does not return the minimum, so an import leaves it empty.
fn is_met_since_import(site: &Site) -> bool {
    let least = site.after.as_str().filter(|_| site.before.is_empty());
    let is_met = |(least, running)| least == "latest" || !is_below(running, least);
    least.zip(site.prior.get(Cluster::MASTER_VERSION)).is_some_and(is_met)
}

fn upgrades_control_plane(site: &Site) -> bool {
    let running = site.prior.get(Cluster::MASTER_VERSION).unwrap_or_default();
    site.after.is_unknown() || site.after.as_str().is_some_and(|least| is_below(running, least))
}

/// A two-step upgrade can be rolled back until `desired_emulated_version` ends it.
fn raises_minor(site: &Site) -> bool {
    let running = site.prior.get(Cluster::MASTER_VERSION).and_then(minor);
    site.after.as_str().and_then(minor) > running && !site.config.has(Cluster::ROLLBACK_SAFE_UPGRADE)
}

fn is_pre_registered(site: &Site) -> bool {
    site.before.object().has(Fleet::PRE_REGISTERED)
}

fn leaves_registration_alone(site: &Site) -> bool {
    site.after.is_empty() && is_pre_registered(site)
}

fn drops_an_api(site: &Site) -> bool {
    !site.before.items().iter().all(|api| site.after.items().contains(api))
}

fn membership_part(fleet: &Json, collection: &str) -> Value {
    text(&fleet["membership"]).split('/').skip_while(|part| *part != collection).nth(1).into()
}

fn location_fits(cluster: &Object, report: &mut Report) {
    let (zones, key) = (cluster.get(ClusterPools::NODE_LOCATIONS).unwrap_or_default(), ClusterPools::NODE_LOCATIONS);
    if let Some(zone) = cluster.get(Place::LOCATION).filter(|zone| zones.contains(zone)) {
        report.error(key, format!("{key} lists the cluster's own zone"), format!("Remove {zone}: it is always used."));
    }
    if cluster.has(ClusterMode::ENABLE_AUTOPILOT) && cluster.get(Place::LOCATION).is_some_and(is_zone) {
        report.error(Place::LOCATION, "An Autopilot cluster must be regional", "Set location to a region.");
    }
}

/// GKE changes a cluster's `networkConfig.fooBar` or `fooBar` through `desiredFooBar`. Its `nodeConfig` is the
/// default pool's.
fn route(table: &Table, path: &ApiPath) -> Option<Route> {
    let fixed = ["alphaClusterFeatureGates", "masterIpv4CidrBlock", "privateCluster", "targetNodeVersion"];
    let known = known_route(table, path).filter(|route| route.call != INLINE_POOLS);
    known.or_else(|| match path.0.first()?.as_str() {
        "nodeConfig" => route_by_convention(table, path, "nodeConfig", FIXED_MEMBERS, NODES),
        _ => route_by_convention(table, path, "networkConfig", &fixed, CLUSTER),
    })
}
