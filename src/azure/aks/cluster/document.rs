//! A cluster as one document: gathered from several replies for its table to read, and sent back whole.

use futures_util::future::OptionFuture;
use serde_json::json;

use super::access::Kubeconfigs;
use super::{addons, binding, maintenance, network};
use crate::azure::aks::kubeconfig::{Kubeconfig, Role};
use crate::azure::aks::pool::{PoolSettings, writes};
use crate::azure::arm::{self, Remote};
use crate::runtime::{Cause, Context, Error, Health, Result};
use crate::schema::api::{items, text};
use crate::schema::{ApiPath, Json, Object};

/// Whether a read takes in the maintenance windows, which cost a request.
#[derive(Clone, Copy, PartialEq)]
pub enum Maintenance {
    Fetch,
    Skip,
}

/// The cluster with its kubeconfigs and, if asked, its maintenance windows. The requests go out together.
pub async fn gather(remote: &Remote<'_>, state: &Object, windows: Maintenance) -> Result<Json> {
    let fetch = |role| OptionFuture::from(remote.cx.store_credentials.then(|| Kubeconfig::fetch(remote, role)));
    let had_admin = state.has(Kubeconfigs::KUBE_ADMIN_CONFIG_RAW);
    let (cluster, windows, user, mut admin) = tokio::join!(
        remote.get_shared(),
        OptionFuture::from((windows == Maintenance::Fetch).then(|| maintenance::read(remote))),
        fetch(Role::User),
        async { if had_admin { fetch(Role::Admin).await } else { None } },
    );
    let mut document = Json::clone(&*cluster?);
    tidy(&mut document);
    let properties = &document["properties"];
    let has_admin = properties["aadProfile"].is_object() && properties["disableLocalAccounts"] != true;
    if !has_admin {
        admin = None;
    } else if !had_admin {
        admin = fetch(Role::Admin).await;
    }
    // A missing list of windows says nothing about whether the cluster exists.
    let windows = windows.transpose().map_err(|error| match error.cause {
        Cause::NotFound => Error::refused(error.message),
        _ => error,
    });
    document[maintenance::MEMBER] = windows?.into();
    document["$user"] = credentials(remote, user, state.get(Kubeconfigs::KUBE_CONFIG_RAW))?;
    document["$admin"] = credentials(remote, admin, state.get(Kubeconfigs::KUBE_ADMIN_CONFIG_RAW))?;
    Ok(document)
}

/// A reader may not list credentials, and a cluster that is half made has none. Neither should stop a plan.
fn credentials(remote: &Remote<'_>, fetched: Option<Result<Kubeconfig>>, held: Option<&str>) -> Result<Json> {
    let kubeconfig = match fetched.transpose() {
        Err(error) if matches!(error.cause, Cause::Refused | Cause::NotFound | Cause::Busy) => {
            let advice = "State keeps the one that it has, if any. To stop asking, set store_credentials = false.";
            remote.cx.warn(format!("Cannot read a kubeconfig of {}", remote.id.name()), format!("{error}\n\n{advice}"));
            held.and_then(Kubeconfig::parse)
        }
        other => other?,
    };
    Ok(kubeconfig.as_ref().map(Kubeconfig::document).into())
}

/// Sends the cluster back if `edit` changes it. A failed cluster is sent even if not, which repairs it.
pub async fn rewrite(cluster: &Remote<'_>, edit: impl Fn(&mut Json) + Sync) -> Result<()> {
    let edit = |live: &mut Json| {
        tidy(live);
        make_sendable(live);
        let before = live.clone();
        edit(live);
        network::keep_no_proxy_order(&before, live);
        keep_network_consistent(&before, live);
        *live != before || arm::health(&live["properties"]) != Health::Ready
    };
    cluster.amend(edit).await
}

/// Mends the places where AKS returns what it does not take back.
fn make_sendable(cluster: &mut Json) {
    // A subscription without Defender refuses even a profile that is switched off.
    let defender = ApiPath::parse("properties.securityProfile.defender");
    if defender.get(cluster)["securityMonitoring"]["enabled"] != true {
        defender.put(cluster, Json::Null);
    }
    let identities = cluster.pointer_mut("/identity/userAssignedIdentities").and_then(Json::as_object_mut);
    identities.into_iter().flatten().for_each(|(_, details)| *details = json!({}));
    let gateways = cluster.pointer_mut("/properties/serviceMeshProfile/istio/components/ingressGateways");
    for gateway in gateways.and_then(Json::as_array_mut).into_iter().flatten() {
        gateway["enabled"] = (gateway["enabled"] == true).into();
    }
}

/// Evens out how AKS spells a cluster, before it is read or sent back.
fn tidy(cluster: &mut Json) {
    if let Some(profiles) = cluster.pointer_mut("/properties/addonProfiles") {
        addons::restore_casing(profiles);
    }
    // Old pools name no version of their own, and would follow an upgrade of the control plane.
    for pool in cluster.pointer_mut("/properties/agentPoolProfiles").and_then(Json::as_array_mut).into_iter().flatten()
    {
        if let (None, Some(current)) = (pool.get("orchestratorVersion"), pool.get("currentOrchestratorVersion")) {
            pool["orchestratorVersion"] = current.clone();
        }
    }
}

/// Leaves the default pool as the document's only one. `block` is that pool in state, and empty after an import.
/// If the pool is gone, another system pool takes its place.
pub fn single_out_default_pool(cx: &Context, cluster: &mut Json, block: &Object) {
    let name = block.get(PoolSettings::NAME).unwrap_or_default();
    let pool = writes::MARK.show(cx, name, writes::named(cluster, name).cloned(), writes::profiles(cluster));
    let pool = pool.or_else(|| writes::first_system_pool(cluster).cloned());
    binding::note_pools(cx, cluster, name, pool.as_ref().map_or("", |pool| text(&pool["name"])));
    cluster["properties"]["agentPoolProfiles"] = pool.into_iter().collect();
}

/// Brings along the members that say the same as an edited one, since AKS refuses a profile that disagrees with itself.
fn keep_network_consistent(live: &Json, edited: &mut Json) {
    let before = &live["properties"]["networkProfile"];
    let Some(after) = edited.pointer_mut("/properties/networkProfile") else { return };
    if after["networkDataplane"] == "cilium" && before["networkDataplane"] != "cilium" {
        after["networkPolicy"] = "cilium".into();
    }
    let is_ipv4 = |range: &&Json| !text(range).contains(':');
    match (after["podCidr"] != before["podCidr"], after["podCidrs"] != before["podCidrs"]) {
        (true, false) => {
            let ipv6 = items(&before["podCidrs"]).iter().filter(|range| !is_ipv4(range));
            after["podCidrs"] = [&after["podCidr"]].into_iter().chain(ipv6).cloned().collect();
        }
        (false, true) => after["podCidr"] = items(&after["podCidrs"]).iter().find(is_ipv4).cloned().into(),
        _ => {}
    }
}
