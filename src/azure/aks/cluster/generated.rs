//! What generated configuration leaves to AKS.

use jiff::Timestamp;

use super::access::{Access, KubeletIdentity, WindowsProfile};
use super::image_cleaner::ImageCleaner;
use super::maintenance::{MaintenanceWindows, Schedule};
use super::network::{LoadBalancerProfile, NetworkProfile, Networking};
use super::table::Cluster;
use crate::azure::aks::pool::PoolSettings;
use crate::azure::aks::power::leave_running_unwritten;
use crate::azure::arm::{InGroup, Placement};
use crate::schema::{Draft, Object};

pub fn cluster(draft: &mut Draft) {
    let state = draft.state;
    leave_running_unwritten(draft);
    // A stopped pool reports no nodes, and so does a pool of single machines.
    let size = Cluster::DEFAULT_NODE_POOL.dot(PoolSettings::NODE_COUNT);
    if !state.has(size) {
        draft.omit(size);
    }
    let node_group = state.get(Cluster::NODE_RESOURCE_GROUP).unwrap_or_default().to_lowercase();
    let parts =
        [state.value(InGroup::RESOURCE_GROUP_NAME), state.value(InGroup::NAME), state.value(Placement::LOCATION)];
    let usual_node_group = format!("mc_{}", parts.map(|part| part.as_str().unwrap_or_default()).join("_"));
    if node_group == usual_node_group.to_lowercase() {
        draft.omit(Cluster::NODE_RESOURCE_GROUP);
    }
    // An identity that AKS made lives in the node resource group, and ends with the cluster.
    let kubelet_identity = state.get(Access::KUBELET_IDENTITY.dot(KubeletIdentity::USER_ASSIGNED_IDENTITY_ID));
    if kubelet_identity.is_some_and(|id| id.to_lowercase().contains(&format!("/resourcegroups/{node_group}/"))) {
        draft.omit(Access::KUBELET_IDENTITY);
    }
    // AKS gives this profile, with a password of its own, to every cluster that could run Windows nodes.
    let windows = state.value(Access::WINDOWS_PROFILE).object();
    let has_settings = windows.has(WindowsProfile::LICENSE) || windows.has(WindowsProfile::GMSA);
    if windows.get(WindowsProfile::ADMIN_USERNAME) == Some("azureuser") && !has_settings {
        draft.omit(Access::WINDOWS_PROFILE);
    }
    if !state.has(ImageCleaner::IMAGE_CLEANER_ENABLED) {
        draft.omit(ImageCleaner::IMAGE_CLEANER_INTERVAL_HOURS);
    }
    // AKS refuses a start that lies in the past.
    for window in [MaintenanceWindows::MAINTENANCE_WINDOW_AUTO_UPGRADE, MaintenanceWindows::MAINTENANCE_WINDOW_NODE_OS]
    {
        let start = state.get(window.dot(Schedule::START_DATE)).and_then(|date| date.parse::<Timestamp>().ok());
        if start.is_none_or(|start| start < Timestamp::now()) {
            draft.omit(window.dot(Schedule::START_DATE));
        }
    }

    let network = Networking::NETWORK_PROFILE;
    let balancer = network.dot(NetworkProfile::LOAD_BALANCER_PROFILE);
    let usual_balancer = Object::default().with(LoadBalancerProfile::MANAGED_OUTBOUND_IP_COUNT, 1);
    if *draft.config.value(balancer).object() == usual_balancer {
        draft.omit(balancer);
    }
    let ranges = [
        (NetworkProfile::POD_CIDR, NetworkProfile::POD_CIDRS),
        (NetworkProfile::SERVICE_CIDR, NetworkProfile::SERVICE_CIDRS),
    ];
    for (first, all) in ranges {
        if state.value(network.dot(all)).items().len() > 1 {
            draft.omit(network.dot(first));
        } else {
            draft.omit(network.dot(all));
        }
    }
}
