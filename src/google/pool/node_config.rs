//! `node_config`, for standalone pools, inline pools and a cluster's default pool.

use super::containerd::Containerd;
use super::hardware::*;
use super::kubelet::Kubelet;
use super::linux::Linux;
use crate::google::calls::{Calls, IMAGE, MACHINE, NO_CALL, NODES};
use crate::google::fields::{
    Choice, CpuPlatform, Scope, Seconds, Toggle, gains_an_item, has_members, is_swapped, removed,
};
use crate::schema::{Block, Draft, Effect, Map, Restart, Set, Site, Value, ignore_case};

pub const LOGGING_VARIANTS: &[&str] = &["DEFAULT", "MAX_THROUGHPUT"];
/// Starts the keys of the label and the taint that GKE Sandbox adds, and that a request may not hold.
pub const SANDBOX_PREFIX: &str = "sandbox.gke.io/";

#[derive(Block)]
#[block(force_new)]
#[block(generates(omit_repeated_settings))]
pub struct NodeConfig {
    /// Compute machine type, such as `e2-standard-4`.
    #[attr(computed, sent_by(MACHINE, "machineType"), restarts(Restart::Pool))]
    pub machine_type: Option<String>,
    /// Size of the boot disk in GB. `boot_disk` can say the same.
    #[attr(computed, at_least(10), moves_with(Self::BOOT_DISK), sent_by(MACHINE, "diskSizeGb"))]
    #[attr(restarts(Restart::Pool))]
    pub disk_size_gb: Option<i64>,
    /// Type of the boot disk, such as `pd-balanced`. `boot_disk` can say the same.
    #[attr(computed, moves_with(Self::BOOT_DISK), sent_by(MACHINE, "diskType"))]
    #[attr(restarts(Restart::Pool))]
    pub disk_type: Option<String>,
    /// The boot disk, with its performance.
    #[attr(computed, moves_with(Self::DISK_SIZE_GB), moves_with(Self::DISK_TYPE), sent_by(MACHINE, "bootDisk"))]
    #[attr(restarts(Restart::Pool))]
    pub boot_disk: Option<BootDisk>,
    /// Storage pools that hold the boot disks.
    #[attr(sticky, sent_by(MACHINE, "storagePools"), restarts(Restart::Pool))]
    pub storage_pools: Vec<String>,
    /// Cloud KMS key that encrypts the boot disks.
    #[attr(guard_if(removed))]
    pub boot_disk_kms_key: Option<String>,
    /// Whether Hyperdisk boot disks run in confidential mode.
    pub enable_confidential_storage: Option<bool>,
    /// Disks made from images that hold preloaded data or container images.
    #[attr(max_items(127))]
    pub secondary_boot_disks: Vec<SecondaryBootDisk>,

    /// Local SSDs on each node, over SCSI.
    #[attr(computed, at_least(0))]
    pub local_ssd_count: Option<i64>,
    /// Whether local SSDs are encrypted with Google's keys, or with keys that die with the node.
    #[attr(one_of(&["STANDARD_ENCRYPTION", "EPHEMERAL_KEY_ENCRYPTION"]))]
    pub local_ssd_encryption_mode: Option<Choice>,
    /// Local NVMe SSDs as raw block devices.
    pub local_nvme_ssd_block_config: Option<LocalSsds>,
    /// Local SSDs behind pods' ephemeral storage, in the beta form.
    pub ephemeral_storage_config: Option<LocalSsds>,
    /// Local SSDs behind pods' ephemeral storage and the data cache.
    #[attr(platform("GKE fills it in for machine types that come with local SSDs."))]
    pub ephemeral_storage_local_ssd_config: Option<EphemeralSsds>,

    /// Oldest processor generation to run on, such as `Intel Ice Lake`.
    #[attr(computed)]
    pub min_cpu_platform: Option<CpuPlatform>,
    /// Threading, nested virtualization and performance counters.
    pub advanced_machine_features: Option<MachineFeatures>,
    /// GPUs on each node.
    #[attr(computed, api("accelerators"), codec(WITHOUT_FILLERS), sent_by(MACHINE, "accelerators"))]
    #[attr(effect_if(differs_only_in_fillers, Effect::Store, "only blocks with a count of 0 differ"))]
    #[attr(force_new_if(adds_or_removes_gpus, "the pool gets its first GPUs or loses its last"))]
    #[attr(moves_with(Self::MACHINE_TYPE), restarts(Restart::Pool))]
    pub guest_accelerator: Vec<Accelerator>,
    /// How GPUs on different nodes talk to each other, such as `RDMA`.
    #[attr(computed, same(ignore_case), api("gpuDirectConfig.gpuDirectStrategy"), codec(UPPER_CASE))]
    pub gpudirect_strategy: Option<String>,
    /// NCCL Fast Socket, for GPU workloads. It needs `gvnic`.
    #[attr(pool_update, restarts(Restart::Pool))]
    pub fast_socket: Option<Toggle>,
    /// Google's virtual network interface, for higher bandwidth.
    #[attr(pool_update, restarts(Restart::Pool))]
    pub gvnic: Option<Toggle>,
    /// Encrypts the nodes' memory.
    #[attr(computed, pool_update, restarts(Restart::Pool))]
    pub confidential_nodes: Option<ConfidentialNodes>,
    /// Checks of the nodes' boot chain.
    #[attr(computed)]
    pub shielded_instance_config: Option<ShieldedInstance>,

    /// Whether the nodes are Spot machines, which cost less and can be taken away at any time.
    #[attr(default(false))]
    pub spot: bool,
    /// Whether the nodes are preemptible machines, which last at most a day.
    #[attr(default(false))]
    pub preemptible: bool,
    /// Whether the nodes are flex-start machines, which wait for scarce capacity.
    #[attr(zero_is_unset, pool_update, restarts(Restart::Pool))]
    pub flex_start: Option<bool>,
    /// How long a node lives before it is deleted.
    #[attr(pool_update, force_new_if(|site| removed(site.before, site.after), "it is removed"))]
    #[attr(restarts(Restart::Pool))]
    pub max_run_duration: Option<Seconds>,
    /// Which Compute reservations the nodes draw on.
    pub reservation_affinity: Option<ReservationAffinity>,
    /// Sole-tenant node group that runs the nodes.
    pub node_group: Option<String>,
    /// Picks sole-tenant hosts by their labels.
    pub sole_tenant_config: Option<SoleTenant>,
    /// How often Compute maintains the nodes' hosts.
    pub host_maintenance_policy: Option<HostMaintenance>,

    /// Operating system image, such as `COS_CONTAINERD`.
    #[attr(computed, same(ignore_case), moves_with(Self::NODE_IMAGE_CONFIG), sent_by(IMAGE, "imageType"))]
    #[attr(restarts(Restart::Pool))]
    pub image_type: Option<String>,
    /// A custom operating system image.
    #[attr(computed, moves_with(Self::IMAGE_TYPE), restarts(Restart::Pool))]
    pub node_image_config: Option<NodeImage>,
    /// Image streaming, which starts containers before their images have downloaded.
    #[attr(computed, pool_update, restarts(Restart::Pool))]
    pub gcfs_config: Option<Toggle>,
    /// Settings of the container runtime.
    #[attr(computed, pool_update, restarts(Restart::Pool))]
    pub containerd_config: Option<Containerd>,
    /// Settings of the kubelet.
    #[attr(computed, pool_update, restarts(Restart::Pool))]
    pub kubelet_config: Option<Kubelet>,
    /// Settings of the Linux kernel.
    #[attr(computed, pool_update, restarts(Restart::Pool))]
    pub linux_node_config: Option<Linux>,
    /// Settings of Windows nodes.
    #[attr(computed, pool_update, restarts(Restart::Pool))]
    pub windows_node_config: Option<Windows>,
    /// Runs pods in GKE Sandbox.
    #[attr(present(has_members), guard_if(removed))]
    pub sandbox_config: Option<Sandbox>,
    /// Whether the logging agent is the standard one or the one for high volumes.
    #[attr(computed, absent("DEFAULT"), one_of(LOGGING_VARIANTS), api("loggingConfig.variantConfig.variant"))]
    #[attr(sent_by(NODES, "loggingConfig.variantConfig.variant"), restarts(Restart::Pool))]
    pub logging_variant: Option<String>,

    /// Service account that the nodes run as. Without it, Compute's default account.
    #[attr(computed, guard)]
    pub service_account: Option<String>,
    /// OAuth scopes of the nodes' service account, as URLs or by gcloud's short names.
    #[attr(computed, guard_if(gains_an_item))]
    pub oauth_scopes: Set<Scope>,
    /// Which metadata server pods see.
    #[attr(computed, pool_update, restarts(Restart::Pool))]
    pub workload_metadata_config: Option<WorkloadMetadata>,
    /// Compute metadata of the nodes. GKE adds `disable-legacy-endpoints`.
    #[attr(computed, kept_if(only_gains_legacy_switch, "it lacks only the key that GKE adds"))]
    pub metadata: Map<String>,

    /// Kubernetes labels of the nodes.
    #[attr(computed, keep_empty, cloud_entries(|key| starts_with(key, SANDBOX_PREFIX)))]
    #[attr(sent_by(NODES, "labels.labels"), restarts(Restart::Nothing))]
    pub labels: Map<String>,
    /// Google Cloud labels of the nodes' machines and disks.
    #[attr(cloud_entries(|key| starts_with(key, "goog-gke")), sent_by(NODES, "resourceLabels.labels"))]
    #[attr(restarts(Restart::Pool))]
    pub resource_labels: Map<String>,
    /// Resource Manager tags of the nodes, for firewall policies.
    #[attr(api("resourceManagerTags.tags"), sent_by(NODES, "resourceManagerTags.tags"))]
    #[attr(restarts(Restart::Nothing))]
    pub resource_manager_tags: Map<String>,
    /// Network tags of the nodes, for firewall rules.
    #[attr(sent_by(NODES, "tags.tags"), restarts(Restart::Nothing))]
    pub tags: Vec<String>,
    /// Kubernetes taints of the nodes. Taints with other keys are left alone.
    #[attr(api("taints"), own_entries, keyed(Taint::KEY), sent_by(NODES, "taints.taints"))]
    #[attr(restarts(Restart::Nothing))]
    pub taint: Vec<Taint>,
    /// Every taint of the nodes, those that GKE adds too.
    #[attr(output, api("taints"), moves_with(Self::TAINT), moves_with(Self::TAINT_CONFIG), moves_on_rotation)]
    #[attr(moves_with(Self::SANDBOX_CONFIG), moves_with(Self::GUEST_ACCELERATOR), moves_with(Self::MACHINE_TYPE))]
    pub effective_taints: Vec<Taint>,
    /// The taints that GKE adds by itself.
    #[attr(pool_update, restarts(Restart::Nothing))]
    pub taint_config: Option<TaintConfig>,
}

#[derive(Block)]
pub struct NodeImage {
    /// Name of the custom operating system image.
    #[attr(computed, sent_by(IMAGE, "image"))]
    pub image: Option<String>,
    /// Project that holds the custom operating system image.
    #[attr(computed, sent_by(IMAGE, "imageProject"))]
    pub image_project: Option<String>,
}

#[derive(Block)]
pub struct Windows {
    /// Release of Windows Server.
    #[attr(api("osVersion"), one_of(&["OS_VERSION_UNSPECIFIED", "OS_VERSION_LTSC2019", "OS_VERSION_LTSC2022"]))]
    pub osversion: Option<Choice>,
}

#[derive(Block)]
#[block(at_least_one(&[Self::TYPE.any(), Self::SANDBOX_TYPE.any()]))]
pub struct Sandbox {
    /// The sandbox technology.
    #[attr(computed, one_of(&[GVISOR, "MICROVM"]), fixed_if(is_swapped, "one technology takes the place of another", NO_CALL))]
    #[attr(kept_if(respells_gvisor, RESPELLED), moves_with(Self::SANDBOX_TYPE))]
    pub r#type: Option<String>,
    /// The sandbox technology, in the beta spelling.
    #[attr(computed, one_of(&["gvisor"]), kept_if(respells_gvisor, RESPELLED), moves_with(Self::TYPE))]
    #[attr(deprecated("Write type = \"GVISOR\" instead."))]
    pub sandbox_type: Option<String>,
}

#[derive(Block)]
pub struct WorkloadMetadata {
    /// Which metadata server pods see. `GKE_METADATA` gives them Workload Identity, and `GCE_METADATA` shows them the
    /// node's own credentials.
    #[attr(one_of(&["MODE_UNSPECIFIED", "GCE_METADATA", "GKE_METADATA"]))]
    #[attr(guard_if(|before, _| before.as_str() == Some("GKE_METADATA")))]
    pub mode: Choice,
}

#[derive(Block)]
pub struct Taint {
    /// Key of the taint.
    pub key: String,
    /// Value of the taint.
    pub value: String,
    /// What happens to pods that do not tolerate the taint.
    #[attr(one_of(&["NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"]))]
    pub effect: String,
}

#[derive(Block)]
pub struct TaintConfig {
    /// Whether Arm nodes get a taint for their architecture.
    #[attr(one_of(&["ARCHITECTURE_TAINT_BEHAVIOR_UNSPECIFIED", "NONE", "ARM"]))]
    pub architecture_taint_behavior: Choice,
}

pub fn starts_with(key: &Value, prefix: &str) -> bool {
    key.as_str().is_some_and(|key| key.starts_with(prefix))
}

const GVISOR: &str = "GVISOR";
const RESPELLED: &str = "the pool runs gVisor under the other attribute";

fn respells_gvisor(site: &Site) -> bool {
    let runs_gvisor =
        site.prior_block.get(Sandbox::TYPE) == Some(GVISOR) || site.prior_block.has(Sandbox::SANDBOX_TYPE);
    runs_gvisor && site.after.as_str().is_some_and(|name| ignore_case(name, GVISOR))
}

fn only_gains_legacy_switch(site: &Site) -> bool {
    let Value::Map(mut written) = site.after.clone() else { return false };
    written.retain(|_, value| !value.is_null());
    written.entry("disable-legacy-endpoints".into()).or_insert("true".into());
    Value::Map(written) == *site.before
}

fn omit_repeated_settings(draft: &mut Draft) {
    // These repeat `disk_type` and `disk_size_gb`, and would contradict an edit of those.
    draft.omit(NodeConfig::BOOT_DISK.dot(BootDisk::DISK_TYPE));
    draft.omit(NodeConfig::BOOT_DISK.dot(BootDisk::SIZE_GB));
    draft.omit_if_blank(NodeConfig::LOCAL_SSD_COUNT);
}
