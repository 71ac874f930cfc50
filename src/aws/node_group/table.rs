//! The attributes of a managed node group.

use crate::aws::fields::{Child, skips_a_minor};
use crate::aws::overlay;
use crate::aws::tags::Tagged;
use crate::pools::names::SUFFIX_LENGTH;
use crate::schema::{Block, Call, Draft, Key, Map, Object, Report, Restart, Set, ignore_case};

/// First, so that an upgrade in the same edit follows the new pace and bounds.
pub const CONFIG: Call = Call::new(1, "configuration");
pub const VERSION: Call = Call::new(2, "version");

// Another template may bring an image, a disk and an instance type of its own.
const TEMPLATE_ID: Key<Option<String>> = NodeGroup::LAUNCH_TEMPLATE.dot(LaunchTemplate::ID);
const TEMPLATE_NAME: Key<Option<String>> = NodeGroup::LAUNCH_TEMPLATE.dot(LaunchTemplate::NAME);

pub const LONGEST_NAME: usize = 63;

/// EC2 nodes that EKS launches, upgrades and drains.
#[derive(Block)]
#[block(generates(leave_versions_to_custom_image))]
pub struct NodeGroup {
    #[attr(flatten)]
    pub child: Child,
    /// Name of the group. Without it or a prefix, one is made up.
    #[attr(computed, locates, api("nodegroupName"), length(0, LONGEST_NAME), conflicts(Self::NODE_GROUP_NAME_PREFIX))]
    pub node_group_name: Option<String>,
    /// Start of a name that is made unique, as `create_before_destroy` needs.
    #[attr(computed, local, locates, length(0, LONGEST_NAME - SUFFIX_LENGTH))]
    pub node_group_name_prefix: Option<String>,
    /// Name for a temporary group. With it, a change that would replace this group moves the workloads there and back.
    #[attr(local, rotation_name, rotates_all, length(1, LONGEST_NAME))]
    pub temporary_name_for_rotation: Option<String>,
    /// IAM role of the nodes.
    #[attr(force_new, api("nodeRole"))]
    pub node_role_arn: String,
    /// Subnets to launch nodes in.
    #[attr(required, min_items(1), force_new, api("subnets"))]
    pub subnet_ids: Set<String>,
    /// Operating system and architecture of the nodes' image, such as `AL2023_ARM_64_STANDARD`.
    #[attr(computed, force_new, pattern("[A-Z][A-Za-z0-9_]+", "an AMI type such as AL2023_x86_64_STANDARD"))]
    #[attr(moves_with(TEMPLATE_ID), moves_with(TEMPLATE_NAME))]
    pub ami_type: Option<String>,
    /// How the nodes' instances are bought.
    #[attr(computed, force_new, one_of(&["ON_DEMAND", "SPOT", "CAPACITY_BLOCK"]))]
    pub capacity_type: Option<String>,
    /// Size of each node's root volume in GiB. With a launch template, set it there.
    #[attr(computed, force_new, zero_is_unset, at_least(1), moves_with(TEMPLATE_ID), moves_with(TEMPLATE_NAME))]
    pub disk_size: Option<i64>,
    /// EC2 instance types, the preferred one first.
    #[attr(computed, force_new, moves_with(TEMPLATE_ID), moves_with(TEMPLATE_NAME))]
    pub instance_types: Vec<String>,
    #[attr(force_new, guard)]
    pub remote_access: Option<RemoteAccess>,
    #[attr(update(VERSION), restarts(Restart::Pool))]
    #[attr(force_new_if(|site| site.before.is_empty(), "it is added"))]
    #[attr(rotates_if(|site| site.after.is_empty(), "it is removed"))]
    pub launch_template: Option<LaunchTemplate>,
    /// Kubernetes minor version of the nodes. A new group without one takes the cluster's.
    #[attr(computed, update(VERSION), moves_with(Self::RELEASE_VERSION), moves_with(Self::LAUNCH_TEMPLATE))]
    #[attr(never_lowered, moves_on_rotation, restarts(Restart::Pool), irreversible_if(skips_a_minor))]
    pub version: Option<String>,
    /// Release of the EKS-optimised image. Without one, each upgrade takes the newest.
    #[attr(computed, update(VERSION), moves_with(Self::VERSION), moves_with(Self::LAUNCH_TEMPLATE))]
    #[attr(never_lowered, moves_on_rotation, restarts(Restart::Pool))]
    pub release_version: Option<String>,
    /// Whether an upgrade removes a node whose pods a disruption budget will not let go.
    #[attr(local)]
    pub force_update_version: Option<bool>,
    #[attr(update(CONFIG))]
    pub scaling_config: ScalingConfig,
    /// Kubernetes labels of the nodes.
    #[attr(update(CONFIG), restarts(Restart::Nothing))]
    pub labels: Map<String>,
    #[attr(update(CONFIG), api("taints"), max_items(50), restarts(Restart::Nothing))]
    pub taint: Set<Taint>,
    #[attr(computed, update(CONFIG), whole, restarts(Restart::Nothing))]
    pub update_config: Option<UpdateConfig>,
    #[attr(computed, update(CONFIG), whole, restarts(Restart::Nothing))]
    pub node_repair_config: Option<NodeRepairConfig>,
    #[attr(update(CONFIG), whole, switch("enabled"), restarts(Restart::Nothing))]
    pub warm_pool_config: Option<WarmPoolConfig>,
    #[attr(flatten)]
    pub tagged: Tagged,
    /// JSON for members of `CreateNodegroup` that have no attribute here. Only the paths that it names are managed.
    #[attr(overlay(|table, path| overlay::route(table, path, CONFIG)))]
    #[attr(restarts_if(|_| true, Restart::Pool, "a path that it names needs that"))]
    pub api_overlay: Option<String>,

    /// ARN of the group.
    #[attr(output, progress, moves_on_rotation, api("nodegroupArn"))]
    pub arn: String,
    #[attr(output, progress, moves_on_rotation)]
    pub resources: Resources,
    /// State of the group, such as `ACTIVE`.
    #[attr(output, progress)]
    pub status: String,
}

/// EKS reports versions for a custom image, but refuses them in a request.
fn leave_versions_to_custom_image(draft: &mut Draft) {
    if draft.state.get(NodeGroup::AMI_TYPE) == Some("CUSTOM") {
        draft.omit(NodeGroup::VERSION);
        draft.omit(NodeGroup::RELEASE_VERSION);
    }
}

/// How many nodes run.
#[derive(Block)]
#[block(rule(min_not_above_max))]
pub struct ScalingConfig {
    /// Fewest nodes that the group may have.
    #[attr(at_least(0), restarts(Restart::Nothing))]
    pub min_size: i64,
    /// Most nodes that the group may have.
    #[attr(at_least(1), restarts(Restart::Nothing))]
    pub max_size: i64,
    /// Number of nodes. It is sent only when you edit it or new bounds exclude it, so an autoscaler can move it.
    #[attr(at_least(0), floats_if(|_| true), restarts(Restart::Nothing))]
    pub desired_size: i64,
}

fn min_not_above_max(scaling: &Object, report: &mut Report) {
    if let (Some(min), Some(max)) = (scaling.get(ScalingConfig::MIN_SIZE), scaling.get(ScalingConfig::MAX_SIZE))
        && min > max
    {
        report.error(
            ScalingConfig::MIN_SIZE,
            format!("min_size is above max_size: {min} > {max}"),
            "Lower it, or raise max_size.",
        );
    }
}

/// An EC2 launch template for the nodes.
#[derive(Block)]
pub struct LaunchTemplate {
    /// Id of the launch template. Give this or its name.
    #[attr(computed, force_new, conflicts(Self::NAME), moves_with(Self::NAME))]
    #[attr(pattern("lt-[0-9A-Za-z]+", "a launch template id such as lt-0123456789abcdef0"))]
    pub id: Option<String>,
    /// Name of the launch template.
    #[attr(computed, force_new, length(3, 128), moves_with(Self::ID))]
    pub name: Option<String>,
    /// Version of the launch template. `$Latest` and `$Default` plan an update every time.
    #[attr(length(1, 255), resolved_if(|site| site.after.as_str().is_some_and(|alias| alias.starts_with('$'))))]
    pub version: String,
}

/// SSH or RDP access to the nodes.
#[derive(Block)]
pub struct RemoteAccess {
    /// Name of the EC2 key pair to sign in with.
    #[attr(guard)]
    pub ec2_ssh_key: Option<String>,
    /// Security groups that may connect to the nodes. With a key and none of these, the whole internet may.
    #[attr(api("sourceSecurityGroups"), guard)]
    pub source_security_group_ids: Set<String>,
}

/// A Kubernetes taint on every node.
#[derive(Block)]
pub struct Taint {
    /// Key of the taint.
    #[attr(length(1, 63))]
    pub key: String,
    /// Value of the taint.
    #[attr(length(0, 63))]
    pub value: Option<String>,
    /// What happens to pods that do not tolerate the taint.
    #[attr(one_of(&["NO_SCHEDULE", "NO_EXECUTE", "PREFER_NO_SCHEDULE"]))]
    pub effect: String,
}

/// How nodes are replaced during an upgrade.
#[derive(Block)]
#[block(exactly_one(&[Self::MAX_UNAVAILABLE.any(), Self::MAX_UNAVAILABLE_PERCENTAGE.any()]))]
pub struct UpdateConfig {
    /// Most nodes that are replaced at once.
    #[attr(zero_is_unset, range(1, 100))]
    pub max_unavailable: Option<i64>,
    /// Most nodes that are replaced at once, as a percentage of the group.
    #[attr(zero_is_unset, range(1, 100))]
    pub max_unavailable_percentage: Option<i64>,
    /// Order in which nodes are replaced. `DEFAULT` adds new nodes before removing old ones; `MINIMAL` removes first.
    #[attr(one_of(&["DEFAULT", "MINIMAL"]), same(both_default), clear(r#""DEFAULT""#))]
    pub update_strategy: Option<String>,
}

fn both_default(written: &str, live: &str) -> bool {
    [written, live].iter().all(|strategy| ["", "DEFAULT"].contains(strategy))
}

/// Automatic repair of unhealthy nodes.
#[derive(Block)]
pub struct NodeRepairConfig {
    /// Whether EKS repairs nodes.
    #[attr(default(false))]
    pub enabled: Option<bool>,
    /// Most nodes under repair at once.
    #[attr(zero_is_unset, at_least(1), conflicts(Self::MAX_PARALLEL_NODES_REPAIRED_PERCENTAGE))]
    pub max_parallel_nodes_repaired_count: Option<i64>,
    /// Most nodes under repair at once, as a percentage of the unhealthy nodes.
    #[attr(zero_is_unset, range(1, 100))]
    pub max_parallel_nodes_repaired_percentage: Option<i64>,
    /// Repair stops while more nodes than this are unhealthy.
    #[attr(zero_is_unset, at_least(1), conflicts(Self::MAX_UNHEALTHY_NODE_THRESHOLD_PERCENTAGE))]
    pub max_unhealthy_node_threshold_count: Option<i64>,
    /// Repair stops while more than this percentage of the group is unhealthy.
    #[attr(zero_is_unset, range(1, 100))]
    pub max_unhealthy_node_threshold_percentage: Option<i64>,
    pub node_repair_config_overrides: Vec<RepairOverride>,
}

/// A repair of your choosing for one kind of fault.
#[derive(Block)]
pub struct RepairOverride {
    /// Node condition that the monitoring agent reports.
    pub node_monitoring_condition: String,
    /// Reason that the monitoring agent gives for the condition.
    pub node_unhealthy_reason: String,
    /// Minutes that the fault must last before the repair.
    #[attr(at_least(1))]
    pub min_repair_wait_time_mins: i64,
    /// What the repair does to the node.
    #[attr(one_of(&["Replace", "Reboot", "NoAction"]))]
    pub repair_action: String,
}

/// Instances that have booted ahead of need, so that the group grows sooner. Without this block there are none.
#[derive(Block)]
pub struct WarmPoolConfig {
    /// Fewest instances to keep waiting in the warm pool.
    #[attr(platform(FILLED_IN), at_least(0), clear("0"))]
    pub min_size: Option<i64>,
    /// Most instances, waiting and working together. `-1` sets no limit of its own.
    #[attr(platform(FILLED_IN), at_least(NO_LIMIT), clear("-1"))]
    pub max_group_prepared_capacity: Option<i64>,
    /// State in which the warm pool's instances wait. Bottlerocket cannot hibernate.
    #[attr(platform(FILLED_IN), one_of(&["STOPPED", "RUNNING", "HIBERNATED"]), same(ignore_case))]
    #[attr(clear(r#""STOPPED""#))]
    pub pool_state: Option<String>,
    /// Whether a node that is no longer needed goes back to waiting, instead of being ended.
    pub reuse_on_scale_in: Option<bool>,
}

const FILLED_IN: &str = "EKS gives a warm pool its own value for what is left out.";
const NO_LIMIT: i32 = -1;

/// What EKS made for the group.
#[derive(Block)]
pub struct Resources {
    #[attr(api("autoScalingGroups"))]
    pub autoscaling_groups: Vec<AutoScalingGroup>,
    /// Security group that admits `remote_access`.
    #[attr(api("remoteAccessSecurityGroup"))]
    pub remote_access_security_group_id: String,
}

/// An Auto Scaling group that runs the nodes.
#[derive(Block)]
pub struct AutoScalingGroup {
    /// Name of the Auto Scaling group.
    pub name: String,
}
