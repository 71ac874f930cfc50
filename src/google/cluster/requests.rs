//! Finishes the bodies that the engine builds for a cluster, where GKE wants more or less than the edits.

use serde_json::json;

use super::autopilot;
use super::autoscaling::{ClusterAutoscaling, Provisioning, ProvisioningDefaults};
use super::maintenance::MaintenancePolicy;
use super::mode::ClusterMode;
use super::network::{NetworkPolicy, Networking};
use super::table::Cluster;
use crate::engine::Change;
use crate::google::address::Address;
use crate::google::calls::{self, *};
use crate::google::client::Google;
use crate::google::fields::{items_mut, last_segment};
use crate::google::pool::upgrades::{UpgradeSettings, keep_one_strategy};
use crate::runtime::{Context, Result};
use crate::schema::api::{items, merge, take, text};
use crate::schema::{ApiPath, Call, Json};

/// Where an update holds the upgrade settings of the pools that GKE creates.
const PROVISIONED_UPGRADES: &str = "/desiredClusterAutoscaling/autoprovisioningNodePoolDefaults/upgradeSettings";

pub fn create_body(change: &Change, address: &Address) -> Json {
    let mut body = change.body();
    for (member, scope) in [("network", "global".to_owned()), ("subnetwork", format!("regions/{}", address.region()))] {
        if let Some(link) = body.get_mut(member) {
            qualify(link, address, &format!("{scope}/{member}s"));
        }
    }
    // An explicit false would overrule what Autopilot turns on by itself.
    if let Some(Json::Object(features)) = body.get_mut("networkConfig") {
        features.retain(|_, value| *value != false);
    }
    if body["privateClusterConfig"].is_object() {
        body["privateClusterConfig"]["enablePrivateNodes"] =
            (body["networkConfig"]["defaultEnablePrivateNodes"] == true).into();
    }
    let mut endpoints = json!({ "ipEndpointsConfig": { "enabled": true, "enablePublicEndpoint": true } });
    overlay_endpoints(&mut endpoints, take(&mut body, "controlPlaneEndpointsConfig"));
    body["controlPlaneEndpointsConfig"] = endpoints;
    body.get_mut("networkPolicy").map(drop_idle_provider);
    if change.planned.has(ClusterMode::ENABLE_AUTOPILOT) {
        autopilot::drop_what_it_decides(change, &mut body);
    }
    body
}

impl Google {
    /// Makes the calls that change the cluster itself, each built from a fresh read.
    pub async fn edit_cluster(&self, cx: &Context, address: &Address, change: &Change) -> Result<()> {
        for (index, (call, _)) in ordered_calls(change, &Json::Null).into_iter().enumerate() {
            if call == CONTROL_PLANE_VERSION {
                self.upgrade(cx, address, change).await?;
                continue;
            }
            let build = || async {
                let live = self.get(cx, address).await?;
                let (call, body) = ordered_calls(change, &live).swap_remove(index);
                finish_body(call, body, &live, change, address)
                    .map_or(Ok(None), |body| calls::request(address, call, body))
            };
            self.write(cx, address, build).await?;
        }
        Ok(())
    }
}

fn ordered_calls(change: &Change, live: &Json) -> Vec<(Call, Json)> {
    let mut calls = change.calls(live);
    calls.retain(|(call, _)| call.rank < ROLLOUT.rank);
    if let Some(index) = calls.iter().position(|(call, _)| *call == ZONES) {
        calls.insert(index, (MORE_ZONES, calls[index].1.clone()));
    }
    // Enforcement must end before the add-on that it needs is turned off.
    let enforces = change.planned.has(Networking::NETWORK_POLICY.dot(NetworkPolicy::ENABLED));
    calls.sort_by_key(|(call, _)| *call != NETWORK_POLICY || enforces);
    calls
}

/// `None` means that there is nothing to send.
fn finish_body(call: Call, mut body: Json, live: &Json, change: &Change, address: &Address) -> Option<Json> {
    match call {
        LABELS => body["labelFingerprint"] = live["labelFingerprint"].clone(),
        NETWORK_POLICY => drop_idle_provider(&mut body["networkPolicy"]),
        MAINTENANCE => {
            let (policy, live) = (&mut body["maintenancePolicy"], &live["maintenancePolicy"]);
            // Removing the policy leaves the exclusions that somebody else made.
            let exclusions = Cluster::MAINTENANCE_POLICY.dot(MaintenancePolicy::MAINTENANCE_EXCLUSION);
            if !change.planned.has(Cluster::MAINTENANCE_POLICY) && !change.prior.has(exclusions) {
                let path = ApiPath::parse("window.maintenanceExclusions");
                path.put(policy, path.get(live).clone());
            }
            policy["resourceVersion"] = live["resourceVersion"].clone();
        }
        LEGACY_ABAC => {}
        _ => {
            let mut update = take(&mut body, "update");
            bring_blue_green_settings(&mut update, change);
            return Some(json!({ "update": finish_update(call, update, live, address)? }));
        }
    }
    Some(body)
}

/// GKE drops the settings of a strategy that is not in use. Those that were written early go with the change to it.
fn bring_blue_green_settings(update: &mut Json, change: &Change) {
    let defaults = Provisioning::CLUSTER_AUTOSCALING.dot(ClusterAutoscaling::AUTO_PROVISIONING_DEFAULTS);
    let strategy = defaults.dot(ProvisioningDefaults::UPGRADE_SETTINGS).dot(UpgradeSettings::STRATEGY);
    if change.changed(strategy)
        && let Some(sent) = update.pointer_mut(PROVISIONED_UPGRADES)
        && let Some(planned) = change.body().pointer("/autoscaling/autoprovisioningNodePoolDefaults/upgradeSettings")
    {
        merge(sent, planned.clone());
    }
}

fn finish_update(call: Call, mut update: Json, live: &Json, address: &Address) -> Option<Json> {
    match call {
        // GKE wants both, even when one stays.
        SERVICES => {
            let mut pair = json!({
                "desiredLoggingService": live["loggingService"],
                "desiredMonitoringService": live["monitoringService"],
            });
            merge(&mut pair, update);
            update = pair;
        }
        ENDPOINTS => {
            let mut endpoints = live["controlPlaneEndpointsConfig"].clone();
            // While there is no list, GKE reports all of Google Cloud as admitted. A new list must not inherit that.
            let networks = ApiPath::parse("ipEndpointsConfig.authorizedNetworksConfig");
            if networks.get(&endpoints)["enabled"] != true {
                networks.put(&mut endpoints, Json::Null);
            }
            // A cluster without IP endpoints has no such member, and must not get a public address by default.
            let public = ApiPath::parse("ipEndpointsConfig.enablePublicEndpoint").entry(&mut endpoints);
            *public = (*public == true).into();
            overlay_endpoints(&mut endpoints, take(&mut update, "desiredControlPlaneEndpointsConfig"));
            update["desiredControlPlaneEndpointsConfig"] = endpoints;
        }
        BETA_APIS => {
            let apis = &mut update["desiredK8sBetaApis"]["enabledApis"];
            *apis = missing_from(&live["enableK8sBetaApis"]["enabledApis"], apis)?;
        }
        POD_RANGES => {
            let wanted = take(&mut update, "additionalPodRangesConfig")["podRangeNames"].take();
            let held = &live["ipAllocationPolicy"]["additionalPodRangesConfig"]["podRangeNames"];
            let deltas = [
                ("additionalPodRangesConfig", missing_from(held, &wanted)),
                ("removedAdditionalPodRangesConfig", missing_from(&wanted, held)),
            ];
            update = deltas
                .into_iter()
                .filter_map(|(member, names)| Some((member, json!({ "podRangeNames": names? }))))
                .collect();
        }
        MORE_ZONES => {
            let added = missing_from(&live["locations"], &update["desiredLocations"])?;
            update["desiredLocations"] = [items(&live["locations"]), items(&added)].concat().into();
        }
        ZONES if missing_from(&update["desiredLocations"], &live["locations"]).is_none() => return None,
        _ => {}
    }
    drop_echoes(&mut update, live);
    update.pointer_mut(PROVISIONED_UPGRADES).map(keep_one_strategy);
    for range in items_mut(&mut update, "/desiredAdditionalIpRangesConfig/additionalIpRangesConfigs") {
        qualify(&mut range["subnetwork"], address, &format!("regions/{}/subnetworks", address.region()));
    }
    // GKE refuses an update that names nothing.
    update.as_object()?.values().any(|value| !value.is_null()).then_some(update)
}

/// GKE keeps these parts when an update leaves them out, and Autopilot refuses some of them even unchanged.
fn drop_echoes(update: &mut Json, live: &Json) {
    const DEFAULTS: &str = "autoprovisioningNodePoolDefaults";
    if let Some(autoscaling) = update.get_mut("desiredClusterAutoscaling")
        && autoscaling[DEFAULTS] == live["autoscaling"][DEFAULTS]
    {
        take(autoscaling, DEFAULTS);
    }
    if let Some(Json::Object(addons)) = update.get_mut("desiredAddonsConfig") {
        addons.retain(|name, addon| *addon != live["addonsConfig"][name]);
        if addons.is_empty() {
            take(update, "desiredAddonsConfig");
        }
    }
}

/// The items of `wanted` that `held` lacks, if there are any.
fn missing_from(held: &Json, wanted: &Json) -> Option<Json> {
    let missing: Vec<Json> = items(wanted).iter().filter(|item| !items(held).contains(item)).cloned().collect();
    (!missing.is_empty()).then(|| missing.into())
}

/// Turns a name or a link into the path that GKE takes.
fn qualify(link: &mut Json, address: &Address, collection: &str) {
    let written = text(link);
    *link = match written.find("projects/") {
        Some(start) => written[start..].into(),
        None => format!("projects/{}/{collection}/{}", address.project, last_segment(written)).into(),
    };
}

fn overlay_endpoints(endpoints: &mut Json, edits: Json) {
    if edits.is_object() {
        merge(endpoints, edits);
    }
    for output in
        ["dnsEndpointConfig.endpoint", "ipEndpointsConfig.privateEndpoint", "ipEndpointsConfig.publicEndpoint"]
    {
        ApiPath::parse(output).put(endpoints, Json::Null);
    }
    // Without IP endpoints, GKE refuses any setting for them.
    if endpoints["ipEndpointsConfig"]["enabled"] == false {
        endpoints["ipEndpointsConfig"] = json!({ "enabled": false });
    }
}

fn drop_idle_provider(policy: &mut Json) {
    if policy["enabled"] != true {
        *policy = json!({ "enabled": false });
    }
}
