//! The nodes that GKE makes by itself, the defaults of new pools, and pod autoscaling.

use super::mode::{ClusterMode, ON_AUTOPILOT, on_autopilot};
use crate::google::calls::Calls;
use crate::google::fields::{CpuPlatform, Flag, Int64, Scope, Toggle, removed, turned_off, turned_on};
use crate::google::pool::containerd::Containerd;
use crate::google::pool::hardware::ShieldedInstance;
use crate::google::pool::linux::Kernel;
use crate::google::pool::node_config::LOGGING_VARIANTS;
use crate::google::pool::upgrades::{BlueGreen, UpgradeSettings};
use crate::schema::{Block, Map, Restart, Site, Table};

#[derive(Block)]
pub struct Provisioning {
    /// The cluster autoscaler, and the pools that it may create.
    #[attr(computed, api("autoscaling"), desired, restarts(Restart::Nothing))]
    pub cluster_autoscaling: Option<ClusterAutoscaling>,
    /// Settings for the pools that Autopilot or auto-provisioning creates.
    #[attr(computed)]
    pub node_pool_auto_config: Option<AutoConfig>,
    /// Settings for new pools that do not have their own.
    #[attr(computed)]
    pub node_pool_defaults: Option<PoolDefaults>,
    /// How nodes join the cluster.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub node_creation_config: Option<NodeCreation>,
    /// Adjusts pods' resource requests to their use.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub vertical_pod_autoscaling: Option<Toggle>,
    /// Horizontal pod autoscaling.
    #[attr(computed, desired, restarts(Restart::ControlPlane))]
    pub pod_autoscaling: Option<PodAutoscaling>,
}

#[derive(Block)]
pub struct ClusterAutoscaling {
    /// Whether GKE creates and deletes pools to fit the pods. It needs limits for `cpu` and `memory`.
    #[attr(computed, api("enableNodeAutoprovisioning"), conflicts(ClusterMode::ENABLE_AUTOPILOT))]
    #[attr(kept_if(on_autopilot, ON_AUTOPILOT))]
    pub enabled: Option<bool>,
    /// Bounds on what the whole cluster may hold.
    #[attr(computed, conflicts(ClusterMode::ENABLE_AUTOPILOT))]
    pub resource_limits: Vec<ResourceLimit>,
    /// How eagerly idle nodes are removed. Autopilot decides it by itself.
    #[attr(default("BALANCED"), one_of(&["BALANCED", "OPTIMIZE_UTILIZATION"]))]
    #[attr(kept_if(on_autopilot, ON_AUTOPILOT))]
    pub autoscaling_profile: String,
    /// Zones that the pools which GKE creates may use.
    #[attr(computed, unordered, api("autoprovisioningLocations"))]
    pub auto_provisioning_locations: Vec<String>,
    /// Whether pods that choose no compute class get the default one.
    #[attr(api("defaultComputeClassConfig.enabled"))]
    pub default_compute_class_enabled: Option<bool>,
    /// Settings for the nodes of the pools that GKE creates.
    #[attr(computed, api("autoprovisioningNodePoolDefaults"))]
    pub auto_provisioning_defaults: Option<ProvisioningDefaults>,
}

#[derive(Block)]
pub struct ResourceLimit {
    /// Resource to limit: `cpu`, `memory` in GB, or a GPU model.
    pub resource_type: String,
    /// Least amount of the resource that the cluster keeps.
    pub minimum: Option<Int64>,
    /// Greatest amount of the resource that the cluster may have.
    #[attr(at_least(1))]
    pub maximum: Int64,
}

#[derive(Block)]
pub struct ProvisioningDefaults {
    /// Service account that the nodes run as.
    #[attr(default("default"))]
    pub service_account: String,
    /// OAuth scopes of the nodes' service account.
    #[attr(computed, unordered)]
    pub oauth_scopes: Vec<Scope>,
    /// Size of the boot disk in GB. Autopilot decides it by itself.
    #[attr(default(100), at_least(10), api("diskSizeGb"), kept_if(on_autopilot, ON_AUTOPILOT))]
    pub disk_size: i64,
    /// Type of the boot disk, such as `pd-balanced`. Autopilot decides it by itself.
    #[attr(default("pd-standard"), kept_if(on_autopilot, ON_AUTOPILOT))]
    pub disk_type: String,
    /// Cloud KMS key that encrypts the boot disks.
    #[attr(guard_if(removed), force_new_if(on_autopilot, ON_AUTOPILOT))]
    pub boot_disk_kms_key: Option<String>,
    /// Operating system image, such as `UBUNTU_CONTAINERD`. Autopilot decides it by itself.
    #[attr(default("COS_CONTAINERD"), kept_if(on_autopilot, ON_AUTOPILOT))]
    pub image_type: String,
    /// Oldest processor generation to run on.
    #[attr(clear(r#""automatic""#))]
    pub min_cpu_platform: Option<CpuPlatform>,
    /// Checks of the nodes' boot chain.
    pub shielded_instance_config: Option<ShieldedInstance>,
    /// Automatic repairs and upgrades of the nodes.
    #[attr(computed)]
    pub management: Option<ProvisionedManagement>,
    /// How the nodes are replaced during an upgrade.
    #[attr(computed, adjust(for_provisioned_pools))]
    pub upgrade_settings: Option<UpgradeSettings>,
}

fn for_provisioned_pools(settings: &mut Table) {
    settings.at(UpgradeSettings::STRATEGY).computed().default = None;
    settings
        .at(UpgradeSettings::BLUE_GREEN_SETTINGS.dot(BlueGreen::STANDARD_ROLLOUT_POLICY))
        .computed()
        .relations
        .clear();
    settings.without(UpgradeSettings::BLUE_GREEN_SETTINGS.dot(BlueGreen::AUTOSCALED_ROLLOUT_POLICY));
}

#[derive(Block)]
pub struct ProvisionedManagement {
    /// Whether GKE replaces unhealthy nodes.
    #[attr(computed)]
    pub auto_repair: Option<bool>,
    /// Whether GKE upgrades the nodes after the control plane.
    #[attr(computed, guard_if(turned_off))]
    pub auto_upgrade: Option<bool>,
    /// The automatic upgrade that is about to start.
    #[attr(output)]
    pub upgrade_options: Option<ComingUpgrade>,
}

#[derive(Block)]
pub struct ComingUpgrade {
    /// Approximate start of the coming automatic upgrade.
    pub auto_upgrade_start_time: String,
    /// What the coming automatic upgrade changes.
    pub description: String,
}

#[derive(Block)]
pub struct AutoConfig {
    /// Network tags of the nodes, for firewall rules.
    #[attr(desired_as("desiredNodePoolAutoConfigNetworkTags"), restarts(Restart::Nothing))]
    pub network_tags: Option<NetworkTags>,
    /// Resource Manager tags of the nodes, for firewall policies.
    #[attr(api("resourceManagerTags.tags"), desired_as("desiredNodePoolAutoConfigResourceManagerTags.tags"))]
    #[attr(restarts(Restart::Nothing))]
    pub resource_manager_tags: Map<String>,
    /// Settings of the kubelet.
    #[attr(computed, desired_as("desiredNodePoolAutoConfigKubeletConfig"))]
    #[attr(restarts_if(on_autopilot, Restart::AllPools, ON_AUTOPILOT))]
    pub node_kubelet_config: Option<ReadOnlyPort>,
    /// Settings of the Linux kernel.
    #[attr(after_create, desired_as("desiredNodePoolAutoConfigLinuxNodeConfig"))]
    #[attr(restarts_if(provisions_pools, Restart::AllPools, "GKE creates the cluster's pools"))]
    pub linux_node_config: Option<Kernel>,
}

#[derive(Block)]
pub struct NetworkTags {
    /// Network tags that each node gets.
    pub tags: Vec<String>,
}

#[derive(Block)]
pub struct ReadOnlyPort {
    /// Whether the kubelet's unauthenticated port 10255 is open.
    #[attr(computed, guard_if(turned_on))]
    pub insecure_kubelet_readonly_port_enabled: Option<Flag>,
}

#[derive(Block)]
pub struct PoolDefaults {
    /// The part of `node_config` that has cluster-wide defaults.
    #[attr(computed)]
    pub node_config_defaults: Option<NodeDefaults>,
}

#[derive(Block)]
pub struct NodeDefaults {
    /// Settings of the container runtime.
    #[attr(computed, desired, restarts(Restart::AllPools))]
    pub containerd_config: Option<Containerd>,
    /// Image streaming, which starts containers before their images have downloaded.
    #[attr(computed, desired, restarts(Restart::AllPools))]
    pub gcfs_config: Option<Toggle>,
    /// Whether the kubelet's unauthenticated port 10255 is open.
    #[attr(computed, guard_if(turned_on), api("nodeKubeletConfig.insecureKubeletReadonlyPortEnabled"))]
    #[attr(desired_as("desiredNodeKubeletConfig.insecureKubeletReadonlyPortEnabled"))]
    #[attr(restarts(Restart::Nothing))]
    pub insecure_kubelet_readonly_port_enabled: Option<Flag>,
    /// Whether the logging agent is the standard one or the one for high volumes.
    #[attr(computed, absent("DEFAULT"), one_of(LOGGING_VARIANTS), api("loggingConfig.variantConfig.variant"))]
    #[attr(desired_as("desiredNodePoolLoggingConfig.variantConfig.variant"))]
    #[attr(restarts(Restart::Nothing))]
    pub logging_variant: Option<String>,
}

#[derive(Block)]
pub struct NodeCreation {
    /// Whether the kubelet registers its node, or the control plane does.
    #[attr(one_of(&["VIA_KUBELET", "VIA_CONTROL_PLANE"]))]
    pub node_creation_mode: String,
}

#[derive(Block)]
pub struct PodAutoscaling {
    /// Profile of horizontal pod autoscaling. `PERFORMANCE` reacts faster, and copes with more autoscalers.
    #[attr(one_of(&["NONE", "PERFORMANCE"]))]
    pub hpa_profile: String,
}

fn provisions_pools(site: &Site) -> bool {
    on_autopilot(site) || site.prior.has(Provisioning::CLUSTER_AUTOSCALING.dot(ClusterAutoscaling::ENABLED))
}
