//! `addons_config`.

use super::mode::ClusterMode;
use crate::google::fields::{OptOut, Toggle};
use crate::schema::{Block, Restart, Table};

#[derive(Block)]
#[block(adjust(all_computed))]
pub struct Addons {
    /// The Ingress controller, which sets up HTTP load balancers.
    #[attr(restarts(Restart::Nothing))]
    pub http_load_balancing: Option<OptOut>,
    /// The metrics that horizontal pod autoscalers need.
    #[attr(restarts(Restart::Nothing))]
    pub horizontal_pod_autoscaling: Option<OptOut>,
    /// The control plane's part of `network_policy`.
    #[attr(conflicts(ClusterMode::ENABLE_AUTOPILOT), restarts(Restart::Nothing))]
    pub network_policy_config: Option<OptOut>,
    /// A DNS cache on each node.
    #[attr(conflicts(ClusterMode::ENABLE_AUTOPILOT), restarts(Restart::AllPools))]
    pub dns_cache_config: Option<Toggle>,
    /// The driver for persistent disks.
    #[attr(after_create, restarts(Restart::Nothing))]
    pub gce_persistent_disk_csi_driver_config: Option<Toggle>,
    /// The driver for Filestore volumes.
    #[attr(restarts(Restart::Nothing))]
    pub gcp_filestore_csi_driver_config: Option<Toggle>,
    /// The driver that mounts Cloud Storage buckets.
    #[attr(restarts(Restart::Nothing))]
    pub gcs_fuse_csi_driver_config: Option<Toggle>,
    /// The driver for Parallelstore volumes.
    #[attr(restarts(Restart::Nothing))]
    pub parallelstore_csi_driver_config: Option<Toggle>,
    /// The driver for Managed Lustre volumes.
    #[attr(restarts(Restart::AllPools))]
    pub lustre_csi_driver_config: Option<Lustre>,
    /// The agent of Backup for GKE.
    #[attr(restarts(Restart::Nothing))]
    pub gke_backup_agent_config: Option<Toggle>,
    /// Config Connector, which manages Google Cloud resources from Kubernetes.
    #[attr(restarts(Restart::Nothing))]
    pub config_connector_config: Option<Toggle>,
    /// The operator that fails stateful pods over between zones.
    #[attr(conflicts(ClusterMode::ENABLE_AUTOPILOT), restarts(Restart::Nothing))]
    pub stateful_ha_config: Option<Toggle>,
    /// The operator for Ray clusters.
    #[attr(restarts(Restart::Nothing))]
    pub ray_operator_config: Option<Ray>,
    /// The operator for Slurm clusters.
    #[attr(restarts(Restart::Nothing))]
    pub slurm_operator_config: Option<Toggle>,
    /// The controller for TPU slices.
    #[attr(restarts(Restart::Nothing))]
    pub slice_controller_config: Option<Toggle>,
    /// Snapshots of running pods.
    #[attr(restarts(Restart::Nothing))]
    pub pod_snapshot_config: Option<Toggle>,
    /// Checkpoints for large training jobs.
    #[attr(restarts(Restart::Nothing))]
    pub high_scale_checkpointing_config: Option<Toggle>,
    /// Sandboxes for the code that agents run.
    #[attr(restarts(Restart::Nothing))]
    pub agent_sandbox_config: Option<Toggle>,
    /// The controller that keeps pods off a node until it is ready for them.
    #[attr(restarts(Restart::Nothing))]
    pub node_readiness_config: Option<Toggle>,
    /// Knative serving.
    #[attr(api("cloudRunConfig"), restarts(Restart::Nothing))]
    pub cloudrun_config: Option<CloudRun>,
    /// The Istio service mesh.
    #[attr(restarts(Restart::Nothing))]
    pub istio_config: Option<Istio>,
    /// The application lifecycle manager.
    #[attr(restarts(Restart::Nothing))]
    pub kalm_config: Option<Toggle>,
}

fn all_computed(addons: &mut Table) {
    for addon in &mut addons.all_rows {
        addon.computed();
    }
}

#[derive(Block)]
pub struct Lustre {
    #[attr(flatten)]
    pub toggle: Toggle,
    /// Whether the Lustre driver uses port 6988, as older Lustre instances need.
    pub enable_legacy_lustre_port: Option<bool>,
    /// Whether the Lustre driver keeps to one network interface.
    pub disable_multi_nic: Option<bool>,
}

#[derive(Block)]
pub struct Ray {
    #[attr(flatten)]
    pub toggle: Toggle,
    /// Collects the logs of Ray clusters.
    #[attr(computed)]
    pub ray_cluster_logging_config: Option<Toggle>,
    /// Collects the metrics of Ray clusters.
    #[attr(computed)]
    pub ray_cluster_monitoring_config: Option<Toggle>,
}

#[derive(Block)]
pub struct CloudRun {
    #[attr(flatten)]
    pub opt_out: OptOut,
    /// Whether Knative serving's load balancer is an internal or an external one.
    #[attr(one_of(&[INTERNAL, "LOAD_BALANCER_TYPE_EXTERNAL"]))]
    #[attr(same(|written, live| written != INTERNAL && live != INTERNAL))]
    pub load_balancer_type: Option<String>,
}

const INTERNAL: &str = "LOAD_BALANCER_TYPE_INTERNAL";

#[derive(Block)]
pub struct Istio {
    #[attr(flatten)]
    pub opt_out: OptOut,
    /// Whether the services in the mesh must authenticate each other.
    #[attr(absent("AUTH_NONE"), one_of(&["AUTH_NONE", "AUTH_MUTUAL_TLS"]))]
    pub auth: Option<String>,
}
