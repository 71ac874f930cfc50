//! Turns a live pool plus an edit into a body that GKE takes for a new pool.

use serde_json::json;

use super::network::PoolNetwork;
use super::node_config::{NodeConfig, SANDBOX_PREFIX, Taint};
use super::table::Pool;
use super::upgrades::keep_one_strategy;
use crate::engine::Change;
use crate::engine::versions::minor;
use crate::pools::NewPool;
use crate::schema::api::{items, take, text};
use crate::schema::{ApiPath, Json};

/// What the API description calls output only, and what identifies the old pool.
const READ_ONLY: [&str; 17] = [
    "conditions",
    "config.effectiveCgroupMode",
    "config.kubeletConfig.reservedResourcesConfig.effectiveCpuReservedMillicore",
    "config.kubeletConfig.reservedResourcesConfig.effectiveMemoryReservedMib",
    "etag",
    "instanceGroupUrls",
    "kubeletCertInfo",
    "maintenancePolicy.exclusionUntilEndOfSupport.endTime",
    "maintenancePolicy.exclusionUntilEndOfSupport.startTime",
    "management.upgradeOptions",
    "networkConfig.networkTierConfig",
    "networkConfig.podIpv4RangeUtilization",
    "podIpv4CidrSize",
    "selfLink",
    "status",
    "statusMessage",
    "updateInfo",
];

/// The taints that GKE adds for a pool's hardware or image.
const HARDWARE_TAINTS: [&str; 4] = ["nvidia.com/gpu", "google.com/tpu", "kubernetes.io/arch", "node.kubernetes.io/os"];

pub fn body(pool: NewPool, change: &Change) -> Json {
    let mut body = pool.settings;
    for path in READ_ONLY {
        ApiPath::parse(path).put(&mut body, Json::Null);
    }
    drop_removed_blocks(&mut body["config"]);
    drop_removed_blocks(&mut body);
    body.get_mut("upgradeSettings").map(keep_one_strategy);
    forget_derived(&mut body["config"], change);
    spell_disk_once(&mut body["config"], change);
    if let Some(network) = body.get_mut("networkConfig") {
        // The addresses can be asked for only with a new range.
        let addresses = take(network, "podIpv4CidrBlock");
        take(network, "createPodRange");
        if has_own_range(change) {
            take(network, "podRange");
            // A range that GKE makes for a pool is that pool's alone, so a temporary one uses the cluster's.
            if !pool.is_temporary {
                ask_for_own_range(network, addresses, pool.model, change);
            }
        }
    }
    body
}

/// Whether GKE makes a pod range for this pool, which it deletes with it.
pub fn has_own_range(change: &Change) -> bool {
    change.planned.has(Pool::NETWORK_CONFIG.dot(PoolNetwork::CREATE_POD_RANGE))
}

fn ask_for_own_range(network: &mut Json, live_addresses: Json, model: &Json, change: &Change) {
    let written = |key| change.config.value(Pool::NETWORK_CONFIG).object().field(key).to_json();
    let had_own_range = change.prior.has(Pool::NETWORK_CONFIG.dot(PoolNetwork::CREATE_POD_RANGE));
    let model_has_own_range = had_own_range && model["name"].as_str() == change.prior.get(Pool::NAME);
    network["createPodRange"] = true.into();
    for (member, key, live) in [
        ("podRange", PoolNetwork::POD_RANGE.name(), model["networkConfig"]["podRange"].clone()),
        ("podIpv4CidrBlock", PoolNetwork::POD_IPV4_CIDR_BLOCK.name(), live_addresses),
    ] {
        let value = if written(key).is_null() && model_has_own_range { live } else { written(key) };
        ApiPath::parse(member).put(network, value);
    }
}

/// An update clears a block with `{}`, but in a new pool that could ask for the feature.
fn drop_removed_blocks(message: &mut Json) {
    if let Json::Object(members) = message {
        members.retain(|_, member| !member.is_null() && *member != json!({}));
    }
}

/// Drops what GKE added by itself, so that it decides again for the new nodes.
fn forget_derived(config: &mut Json, change: &Change) {
    let written = change.config.value(Pool::NODE_CONFIG).object();
    let is_edited = |key| change.changed(Pool::NODE_CONFIG.dot(key));
    let hardware = [NodeConfig::MACHINE_TYPE.any(), NodeConfig::GUEST_ACCELERATOR.any(), NodeConfig::IMAGE_TYPE.any()];
    let has_other_hardware = hardware.into_iter().any(is_edited);
    let is_written = |key: &str| {
        written.value(NodeConfig::TAINT).items().iter().any(|taint| taint.object().get(Taint::KEY) == Some(key))
    };
    if let Some(Json::Array(taints)) = config.get_mut("taints") {
        let is_outdated = |key: &str| has_other_hardware && HARDWARE_TAINTS.contains(&key) && !is_written(key);
        taints.retain(|taint| !text(&taint["key"]).starts_with(SANDBOX_PREFIX) && !is_outdated(text(&taint["key"])));
    }
    for (member, prefix) in [("labels", SANDBOX_PREFIX), ("resourceLabels", "goog-gke")] {
        if let Some(Json::Object(labels)) = config.get_mut(member) {
            labels.retain(|key, _| !key.starts_with(prefix));
        }
    }
    // Replies name the image of every pool, but a request may only for a custom one.
    if !text(&config["imageType"]).to_uppercase().starts_with("CUSTOM") && !written.has(NodeConfig::NODE_IMAGE_CONFIG) {
        take(config, "nodeImageConfig");
    }
    // Only N1 machines take cards of one's choosing. Other families' come with the machine type.
    let old_machine = change.prior.get(Pool::NODE_CONFIG.dot(NodeConfig::MACHINE_TYPE)).unwrap_or_default();
    let had_chosen_cards = old_machine.starts_with("n1-") || old_machine.starts_with("custom-");
    if is_edited(NodeConfig::MACHINE_TYPE.any()) && !had_chosen_cards && !written.has(NodeConfig::GUEST_ACCELERATOR) {
        take(config, "accelerators");
    }
    // Local SSDs that nobody asked for came with the machine type too.
    if is_edited(NodeConfig::MACHINE_TYPE.any()) && !written.has(NodeConfig::EPHEMERAL_STORAGE_LOCAL_SSD_CONFIG) {
        take(config, "ephemeralStorageLocalSsdConfig");
    }
}

/// A reply gives the boot disk in two spellings, which must agree in a request. The edited one counts.
fn spell_disk_once(config: &mut Json, change: &Change) {
    let is_edited = |key| change.changed(Pool::NODE_CONFIG.dot(key));
    for (key, older, newer) in [
        (NodeConfig::DISK_SIZE_GB.any(), "diskSizeGb", "bootDisk.sizeGb"),
        (NodeConfig::DISK_TYPE.any(), "diskType", "bootDisk.diskType"),
    ] {
        let newer = ApiPath::parse(newer);
        if is_edited(NodeConfig::BOOT_DISK.any()) && !is_edited(key) && !newer.get(config).is_null() {
            take(config, older);
        } else if !config[older].is_null() {
            newer.put(config, Json::Null);
        }
    }
    // The performance that GKE gave one type of disk may not exist for another.
    if is_edited(NodeConfig::DISK_TYPE.any()) && !change.config.has(Pool::NODE_CONFIG.dot(NodeConfig::BOOT_DISK)) {
        take(config, "bootDisk");
    }
    drop_removed_blocks(config);
}

/// New nodes run the old ones' version. If GKE no longer offers it, they get the newest patch of the same minor.
pub fn fit_version(body: &mut Json, server_config: &Json) {
    let by_channel = items(&server_config["channels"]).iter().flat_map(|channel| items(&channel["validVersions"]));
    let is_offered = by_channel.chain(items(&server_config["validNodeVersions"])).any(|it| *it == body["version"]);
    if let Some(minor) = minor(text(&body["version"]))
        && !is_offered
    {
        body["version"] = format!("1.{minor}").into();
    }
}
