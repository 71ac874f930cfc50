//! What AKS would refuse of an Automatic cluster.

use super::table::{AutomaticCluster, PrivateCluster};
use crate::azure::aks::cluster::access::{ApiServerAccessProfile, ClusterIdentity};
use crate::azure::aks::cluster::checks::refuse_all;
use crate::engine::Change;
use crate::schema::Report;

/// A network or a zone of your own needs an identity that can be given rights on it beforehand.
pub fn network_fits_identity(change: &Change, report: &mut Report) {
    let config = &change.config;
    let identity = AutomaticCluster::IDENTITY.dot(ClusterIdentity::TYPE);
    let zone = AutomaticCluster::PRIVATE_CLUSTER.dot(PrivateCluster::PRIVATE_DNS_ZONE_ID);
    let is_system_assigned = config.get(identity) == Some("SystemAssigned");
    let has_own_zone = config.get(zone).is_some_and(|zone| zone.starts_with('/'));
    refuse_all(&[(has_own_zone && is_system_assigned, zone.any(), "a UserAssigned identity")], report);

    // An existing cluster reports the subnets that AKS made for it, so only its identity tells whose they are.
    if !change.is_create() {
        let leaves_own_identity = change.changed(identity) && is_system_assigned;
        let need = "to stay UserAssigned, since the cluster is in a network of your own";
        return refuse_all(
            &[(leaves_own_identity && change.prior.has(AutomaticCluster::HOSTED_SYSTEM), identity.any(), need)],
            report,
        );
    }
    let network = AutomaticCluster::HOSTED_SYSTEM;
    let subnet = AutomaticCluster::API_SERVER_ACCESS.dot(ApiServerAccessProfile::SUBNET_ID);
    let (has_network, lacks_network) = (config.has(network), config.value(network).is_empty());
    let rules = [
        (has_network && is_system_assigned, network.any(), "a UserAssigned identity"),
        (has_network && config.value(subnet).is_empty(), network.any(), "api_server_access.subnet_id"),
        (lacks_network && config.has(subnet), subnet.any(), "a hosted_system block"),
        (
            lacks_network && config.get(identity) == Some("UserAssigned"),
            identity.any(),
            "a hosted_system block, or to be SystemAssigned",
        ),
    ];
    refuse_all(&rules, report);
}
