//! What generated configuration leaves to GKE, and how it describes a cluster's pools.

use super::autoscaling::{ClusterAutoscaling, Provisioning, ProvisioningDefaults};
use super::endpoints::{ControlPlaneEndpoints, DnsEndpoint, Endpoints, IpEndpoints, PrivateCluster};
use super::mode::ClusterMode;
use super::network::{IpAllocation, NetworkFeatures, Networking};
use super::observability::{Monitoring, Observability};
use super::pools::ClusterPools;
use super::security::{RbacBindings, Security};
use super::table::Cluster;
use crate::google::address::DEFAULT_POOL;
use crate::google::pool::network::is_made_by_gke;
use crate::google::pool::table::Pool;
use crate::schema::{Draft, Key, Value};

/// GKE reports these on every cluster, and they are off unless somebody turns them on.
const OFF_AT_FIRST: [Key; 11] = [
    Cluster::ENABLE_TPU.any(),
    Endpoints::PRIVATE_CLUSTER_CONFIG.dot(PrivateCluster::MASTER_GLOBAL_ACCESS_CONFIG).any(),
    NetworkFeatures::DEFAULT_SNAT_STATUS.any(),
    NetworkFeatures::ENABLE_INTRANODE_VISIBILITY.any(),
    // GKE also turns this on by itself, and a written `false` would then warn in every plan.
    NetworkFeatures::ENABLE_L4_ILB_SUBSETTING.any(),
    NetworkFeatures::SERVICE_EXTERNAL_IPS_CONFIG.any(),
    Networking::IP_ALLOCATION_POLICY.dot(IpAllocation::POD_CIDR_OVERPROVISION_CONFIG).any(),
    Observability::COST_MANAGEMENT_CONFIG.any(),
    Observability::NOTIFICATION_CONFIG.any(),
    Provisioning::CLUSTER_AUTOSCALING.dot(ClusterAutoscaling::ENABLED).any(),
    Provisioning::VERTICAL_POD_AUTOSCALING.any(),
];

pub fn cluster(draft: &mut Draft) {
    draft.config.set(Cluster::MIN_MASTER_VERSION, draft.state.value(Cluster::MASTER_VERSION).clone());
    pools(draft);
    OFF_AT_FIRST.into_iter().for_each(|key| draft.omit_if_blank(key));

    // GKE fills in defaults for provisioned pools even where it provisions none.
    let defaults = Provisioning::CLUSTER_AUTOSCALING.dot(ClusterAutoscaling::AUTO_PROVISIONING_DEFAULTS);
    let provisions = draft.state.has(Provisioning::CLUSTER_AUTOSCALING.dot(ClusterAutoscaling::ENABLED));
    if !provisions && !draft.config.has(defaults.dot(ProvisioningDefaults::SERVICE_ACCOUNT)) {
        draft.omit(defaults);
    }

    let endpoints = Endpoints::CONTROL_PLANE_ENDPOINTS_CONFIG;
    draft.omit(endpoints.dot(ControlPlaneEndpoints::DNS_ENDPOINT_CONFIG).dot(DnsEndpoint::ENDPOINT));
    draft.keep(endpoints.dot(ControlPlaneEndpoints::IP_ENDPOINTS_CONFIG).dot(IpEndpoints::ENABLED));

    for name in [IpAllocation::CLUSTER_SECONDARY_RANGE_NAME, IpAllocation::SERVICES_SECONDARY_RANGE_NAME] {
        let name = Networking::IP_ALLOCATION_POLICY.dot(name);
        if is_made_by_gke(draft.state.value(name)) {
            draft.omit(name);
        }
    }

    // GKE allows both bindings in a cluster that does not say.
    draft.keep(Security::RBAC_BINDING_CONFIG.dot(RbacBindings::ENABLE_INSECURE_BINDING_SYSTEM_AUTHENTICATED));
    draft.keep(Security::RBAC_BINDING_CONFIG.dot(RbacBindings::ENABLE_INSECURE_BINDING_SYSTEM_UNAUTHENTICATED));

    // These three are older views of the two lists of components.
    draft.omit(Observability::LOGGING_SERVICE);
    draft.omit(Observability::MONITORING_SERVICE);
    draft.omit(Observability::CLUSTER_TELEMETRY);
    draft.keep(Observability::MONITORING_CONFIG.dot(Monitoring::ENABLE_COMPONENTS));
}

/// The cluster describes only its default pool. The others are resources of their own, which `query` lists.
fn pools(draft: &mut Draft) {
    let pools = draft.state.value(ClusterPools::NODE_POOL).items();
    let default_pool = pools.iter().map(Value::object).find(|pool| pool.get(Pool::NAME) == Some(DEFAULT_POOL));
    draft.omit(ClusterPools::NODE_VERSION);
    draft.omit(ClusterPools::INITIAL_NODE_COUNT);
    if draft.state.has(ClusterMode::ENABLE_AUTOPILOT) {
        draft.omit(ClusterPools::NODE_POOL);
        draft.omit(ClusterPools::NODE_CONFIG);
        return;
    }
    match default_pool {
        // A block says more than `node_config` can, but beside other pools it would plan to forget them.
        Some(_) if pools.len() == 1 => draft.omit(ClusterPools::NODE_CONFIG),
        Some(pool) => {
            draft.omit(ClusterPools::NODE_POOL);
            draft.config.set(ClusterPools::INITIAL_NODE_COUNT, pool.get(Pool::NODE_COUNT).unwrap_or(1).max(1));
        }
        None => {
            draft.omit(ClusterPools::NODE_POOL);
            draft.omit(ClusterPools::NODE_CONFIG);
            draft.config.set(ClusterPools::INITIAL_NODE_COUNT, 1);
        }
    }
}
