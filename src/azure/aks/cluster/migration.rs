//! Changes to the network of a running cluster: what they cost, and in what order AKS takes them.

use super::network::{NetworkProfile, Networking, OUTBOUND_TYPE};
use super::{SETTINGS, document};
use crate::azure::arm::Remote;
use crate::engine::Change;
use crate::runtime::Result;
use crate::schema::api::merge;
use crate::schema::{Json, Key, Report};

const POLICY: Key<Option<String>> = Networking::NETWORK_PROFILE.dot(NetworkProfile::NETWORK_POLICY);
const PLUGIN_MODE: Key<Option<String>> = Networking::NETWORK_PROFILE.dot(NetworkProfile::NETWORK_PLUGIN_MODE);
const DATA_PLANE: Key<Option<String>> = Networking::NETWORK_PROFILE.dot(NetworkProfile::NETWORK_DATA_PLANE);

/// What the move to overlay consists of.
const OVERLAY_MEMBERS: [&str; 4] = ["networkPlugin", "networkPluginMode", "podCidr", "podCidrs"];

/// AKS swaps Azure's policy engine and Calico only by way of none, and moves to overlay only without either.
fn goes_by_way_of_no_policy(change: &Change) -> bool {
    let is_engine = |policy| matches!(policy, Some("azure" | "calico"));
    let engine_leaves = is_engine(change.prior.get(POLICY)) && (change.changed(POLICY) || change.changed(DATA_PLANE));
    engine_leaves && (is_engine(change.planned.get(POLICY)) || change.changed(PLUGIN_MODE))
}

/// Says what the edits cost beyond a restart, or still need afterwards.
pub fn announce(change: &Change, report: &mut Report) {
    if goes_by_way_of_no_policy(change) {
        let detail = "AKS needs the present engine removed first, in a step that reimages the nodes once more.";
        report.warn(POLICY, "Network policies are not enforced for a part of this apply", detail);
    }
    if change.changed(OUTBOUND_TYPE) {
        let detail = "Open connections break, and firewalls must let the new addresses through. Nodes take the \
                      setting up fully when their image is next upgraded. A load_balancer_profile or \
                      nat_gateway_profile that is written takes effect with it.";
        report.warn(OUTBOUND_TYPE, "The cluster's outbound addresses change", detail);
    }
    let sku = Networking::NETWORK_PROFILE.dot(NetworkProfile::LOAD_BALANCER_SKU);
    if change.changed(sku) {
        let detail = "Inbound addresses stay, and outbound ones change. There is no way back.";
        report.warn(sku, "Services are down while the load balancer is migrated", detail);
    }
}

/// Makes the moves that AKS takes only in a write of their own, ahead of the other edits.
pub async fn take_first_steps(cluster: &Remote<'_>, change: &Change) -> Result<()> {
    if goes_by_way_of_no_policy(change) {
        document::rewrite(cluster, |live| live["properties"]["networkProfile"]["networkPolicy"] = "none".into())
            .await?;
    }
    if change.changed(PLUGIN_MODE) && change.changed(DATA_PLANE) {
        document::rewrite(cluster, |live| move_to_overlay(change, live)).await?;
    }
    Ok(())
}

fn move_to_overlay(change: &Change, live: &mut Json) {
    let mut finished = live.clone();
    change.patch(SETTINGS, &mut finished);
    for member in OVERLAY_MEMBERS {
        if let Some(value) = finished["properties"]["networkProfile"].get(member) {
            live["properties"]["networkProfile"][member] = value.clone();
        }
    }
}

/// AKS drops the profile of a way out that is not in use. One that was written early goes with the change of type.
pub fn bring_outbound_profile(change: &Change, live: &mut Json) {
    if !change.changed(OUTBOUND_TYPE) {
        return;
    }
    let planned = change.body();
    for member in ["loadBalancerProfile", "natGatewayProfile"] {
        if let Some(profile) = planned["properties"]["networkProfile"].get(member) {
            merge(&mut live["properties"]["networkProfile"][member], profile.clone());
        }
    }
}
