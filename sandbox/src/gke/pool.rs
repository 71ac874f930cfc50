//! Node pools, and the instance groups that hold their nodes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::cluster::{self, Cluster};
use super::cluster_defaults::range;
use super::refusal::{Answer, Refusal, require};
use super::versions;
use super::wire::{self, at, fill, integer, items, members, take, text};

#[derive(Clone)]
pub struct Pool {
    pub document: Value,
    /// Nodes by zone. Only Compute reports them.
    pub sizes: BTreeMap<String, i64>,
}

impl Pool {
    pub fn create(cluster: &Cluster, mut document: Value) -> Answer<Self> {
        wire::normalize("", &mut document)?;
        cluster::check_name(text(&document["name"]))?;
        document["version"] = json!(versions::for_nodes(text(&document["version"]), cluster.version())?);
        if document["management"].is_null() {
            document["management"] = json!({ "autoRepair": true, "autoUpgrade": true });
        }
        if document["upgradeSettings"].is_null() {
            document["upgradeSettings"] = json!({ "maxSurge": 1 });
        }
        let network = &mut document["networkConfig"];
        if take(network, "createPodRange") == true {
            network["podIpv4CidrBlock"] = json!(range(&network["podIpv4CidrBlock"], "10.200.0.0", "/14"));
        }
        let mut others = cluster.pools.iter().map(|pool| &pool.document["networkConfig"]);
        if let Some(sharer) = others.find(|other| other["podRange"] == network["podRange"]) {
            fill(network, json!({ "podIpv4CidrBlock": sharer["podIpv4CidrBlock"] }));
        }
        let inherited = &cluster.document;
        let node_defaults = &inherited["nodePoolDefaults"]["nodeConfigDefaults"];
        let defaults = json!({
            "status": "RUNNING",
            "locations": inherited["locations"],
            "maxPodsConstraint": inherited["defaultMaxPodsConstraint"],
            "podIpv4CidrSize": 24,
            "config": {
                "containerdConfig": node_defaults["containerdConfig"],
                "gcfsConfig": node_defaults["gcfsConfig"],
                "confidentialNodes": inherited["confidentialNodes"],
                "workloadMetadataConfig": cluster.has_workload_identity().then(|| json!({ "mode": "GKE_METADATA" })),
            },
            "networkConfig": {
                "enablePrivateNodes": inherited["networkConfig"]["defaultEnablePrivateNodes"],
                "networkTierConfig": { "networkTier": "NETWORK_TIER_DEFAULT" },
                "podIpv4CidrBlock": inherited["ipAllocationPolicy"]["clusterIpv4CidrBlock"],
                "podRange": inherited["ipAllocationPolicy"]["clusterSecondaryRangeName"],
                "subnetwork": inherited["networkConfig"]["subnetwork"],
            },
        });
        fill(&mut document, defaults);
        let config = &mut document["config"];
        if config["shieldedInstanceConfig"].is_null() {
            config["shieldedInstanceConfig"] = json!({ "enableIntegrityMonitoring": true });
        }
        let mut pool = Self { document, sizes: BTreeMap::new() };
        pool.complete(cluster)?;
        Ok(pool)
    }

    pub fn name(&self) -> &str {
        text(&self.document["name"])
    }

    /// Applies `PUT` or a custom method, and returns the type of its operation.
    pub fn apply(&mut self, cluster: &Cluster, verb: &str, body: &Value) -> Answer<&'static str> {
        let kind = match verb {
            "" => {
                self.update(cluster, body)?;
                "UPGRADE_NODES"
            }
            "setSize" => {
                let count = integer(&body["nodeCount"]);
                require(count >= 0, "Node count must not be negative.")?;
                self.sizes.values_mut().for_each(|size| *size = count);
                self.document["initialNodeCount"] = json!(count);
                "SET_NODE_POOL_SIZE"
            }
            "setManagement" => {
                self.document["management"] = body["management"].clone();
                "SET_NODE_POOL_MANAGEMENT"
            }
            "setAutoscaling" => {
                self.document["autoscaling"] = body["autoscaling"].clone();
                "UPDATE_CLUSTER"
            }
            _ => return Err(Refusal::unknown_method()),
        };
        self.complete(cluster)?;
        Ok(kind)
    }

    fn update(&mut self, cluster: &Cluster, request: &Value) -> Answer<()> {
        if request.get("etag").is_some_and(|etag| *etag != self.render(cluster)["etag"]) {
            return Err(Refusal::stale_etag());
        }
        // An empty list or string cannot be told from an absent one.
        let given = |value: &Value| *value != json!([]) && *value != "";
        let changes: Vec<_> = members(request)
            .filter(|(name, value)| given(value) && !["name", "nodePoolId", "etag"].contains(&name.as_str()))
            .collect();
        require(!changes.is_empty(), "At least one field to update must be specified.")?;
        let pool = &mut self.document;
        require(
            items(&request["accelerators"]).is_empty() || !items(&pool["config"]["accelerators"]).is_empty(),
            "GPUs cannot be added to an existing node pool.",
        )?;
        for (name, value) in changes {
            let (path, value) = match name.as_str() {
                "nodeVersion" => ("version".into(), json!(versions::for_nodes(text(value), cluster.version())?)),
                "locations" | "upgradeSettings" | "nodeDrainConfig" | "maintenancePolicy" | "queuedProvisioning" => {
                    (name.clone(), value.clone())
                }
                "nodeNetworkConfig" => {
                    for name in ["enablePrivateNodes", "networkPerformanceConfig"] {
                        if let Some(setting) = value.get(name) {
                            pool["networkConfig"][name] = setting.clone();
                        }
                    }
                    continue;
                }
                "labels" | "resourceLabels" => (format!("config.{name}"), value["labels"].clone()),
                "tags" | "taints" => (format!("config.{name}"), value[name].clone()),
                "image" | "imageProject" => (format!("config.nodeImageConfig.{name}"), value.clone()),
                "bootDisk" | "diskSizeGb" | "diskType" => continue,
                "accelerators"
                | "confidentialNodes"
                | "consolidationDelay"
                | "containerdConfig"
                | "fastSocket"
                | "flexStart"
                | "gcfsConfig"
                | "gvnic"
                | "imageType"
                | "kubeletConfig"
                | "linuxNodeConfig"
                | "loggingConfig"
                | "machineType"
                | "maxRunDuration"
                | "resourceManagerTags"
                | "storagePools"
                | "taintConfig"
                | "windowsNodeConfig"
                | "workloadMetadataConfig" => (format!("config.{name}"), value.clone()),
                _ => return Err(Refusal::unknown_member(name)),
            };
            *at(pool, &path) = value;
        }
        let mut disk = boot_disk(request)?;
        fill(&mut disk, take(&mut pool["config"], "bootDisk"));
        pool["config"]["diskSizeGb"] = Value::Null;
        pool["config"]["diskType"] = Value::Null;
        pool["config"]["bootDisk"] = disk;
        Ok(())
    }

    /// Adds what the service fills in after every write, and refuses what it would.
    pub fn complete(&mut self, cluster: &Cluster) -> Answer<()> {
        let pool = &mut self.document;
        wire::normalize("", pool)?;
        complete_config(&mut pool["config"])?;
        complete_upgrade_settings(&mut pool["upgradeSettings"])?;
        let autoscaling = &mut pool["autoscaling"];
        if autoscaling["enabled"] == true {
            let bound = |name: &str| integer(&autoscaling[name]);
            require(
                bound("minNodeCount") <= bound("maxNodeCount")
                    && bound("totalMinNodeCount") <= bound("totalMaxNodeCount"),
                "The maximum node count must not be below the minimum.",
            )?;
            require(
                bound("maxNodeCount") == 0 || bound("totalMaxNodeCount") == 0,
                "Per-zone and total node counts are mutually exclusive.",
            )?;
            fill(autoscaling, json!({ "locationPolicy": "BALANCED" }));
        }
        wire::normalize("", pool)?;
        let channel = text(&cluster.document["releaseChannel"]["channel"]);
        require(
            channel.is_empty() || pool["management"]["autoUpgrade"] == true,
            &format!("Auto_upgrade cannot be false when release_channel {channel} is set."),
        )?;
        require(
            pool["config"]["workloadMetadataConfig"]["mode"] != "GKE_METADATA" || cluster.has_workload_identity(),
            "Workload Identity must be enabled on the cluster before a node pool can use GKE_METADATA.",
        )?;
        cluster.check_zones(&pool["locations"])?;
        let first = self.sizes.values().next().copied().unwrap_or(integer(&pool["initialNodeCount"]));
        let size = |zone: &str| (zone.to_owned(), self.sizes.get(zone).copied().unwrap_or(first));
        self.sizes = items(&pool["locations"]).iter().map(text).map(size).collect();
        Ok(())
    }

    pub fn render(&self, cluster: &Cluster) -> Value {
        let mut pool = self.document.clone();
        pool["etag"] = json!(format!("{}-0000-4000-8000-000000000000", wire::fingerprint(&self.document)));
        pool["selfLink"] = json!(format!("{}/nodePools/{}", cluster.link(), self.name()));
        pool["instanceGroupUrls"] = self.sizes.keys().map(|zone| compute_link(&self.group_id(cluster, zone))).collect();
        pool
    }

    pub fn group_id(&self, cluster: &Cluster, zone: &str) -> String {
        let family = if cluster.is_autopilot() { "gk3" } else { "gke" };
        let name = format!("{family}-{}-{}-grp", cluster.name(), self.name());
        format!("projects/{}/zones/{zone}/instanceGroupManagers/{name}", cluster.project)
    }

    /// The managers that Compute shows, by id. It hides those of Autopilot.
    pub fn groups(&self, cluster: &Cluster) -> Vec<(String, Value)> {
        self.groups_where(cluster, |_| true)
    }

    pub fn groups_where(&self, cluster: &Cluster, wanted: impl Fn(&str) -> bool) -> Vec<(String, Value)> {
        let group = |(id, size): (String, &i64)| {
            let manager = json!({
                "kind": "compute#instanceGroupManager",
                "name": id.rsplit('/').next(),
                "selfLink": compute_link(&id),
                "instanceGroup": compute_link(&id.replace("/instanceGroupManagers/", "/instanceGroups/")),
                "targetSize": size,
                "status": { "isStable": true },
            });
            (id, manager)
        };
        let ids = self.sizes.iter().map(|(zone, size)| (self.group_id(cluster, zone), size));
        ids.filter(|(id, _)| !cluster.is_autopilot() && wanted(id)).map(group).collect()
    }
}

fn compute_link(id: &str) -> String {
    format!("https://www.googleapis.com/compute/v1/{id}")
}

pub fn default_scopes() -> Value {
    let scopes =
        "devstorage.read_only logging.write monitoring service.management.readonly servicecontrol trace.append";
    scopes.split(' ').map(|scope| format!("https://www.googleapis.com/auth/{scope}")).collect()
}

/// The boot disk that a message asks for, in either of its two spellings.
fn boot_disk(message: &Value) -> Answer {
    let mut disk = json!({ "diskType": message["diskType"], "sizeGb": integer(&message["diskSizeGb"]) });
    let mut nested = message["bootDisk"].clone();
    wire::normalize("", &mut disk)?;
    wire::normalize("", &mut nested)?;
    let agree = members(&disk).all(|(name, value)| nested.get(name).is_none_or(|other| other == value));
    require(agree, "boot_disk must match disk_type and disk_size_gb when both are given.")?;
    fill(&mut nested, disk);
    Ok(nested)
}

fn complete_config(config: &mut Value) -> Answer<()> {
    let mut disk = boot_disk(config)?;
    fill(&mut disk, json!({ "diskType": "pd-balanced", "sizeGb": "100" }));
    config["diskSizeGb"] = json!(integer(&disk["sizeGb"]));
    config["diskType"] = disk["diskType"].clone();
    config["bootDisk"] = disk;
    let model = if config["spot"] == true { "spot" } else { "on-demand" };
    let defaults = json!({
        "effectiveCgroupMode": "EFFECTIVE_CGROUP_MODE_V2",
        "imageType": "COS_CONTAINERD",
        "kubeletConfig": { "insecureKubeletReadonlyPortEnabled": false, "maxParallelImagePulls": 2 },
        "machineType": "e2-medium",
        "metadata": { "disable-legacy-endpoints": "true" },
        "nodeImageConfig": { "image": "gke-cos-125", "imageProject": "gke-node-images" },
        "oauthScopes": default_scopes(),
        "resourceLabels": { "goog-gke-node-pool-provisioning-model": model },
        "serviceAccount": "default",
        "windowsNodeConfig": {},
    });
    fill(config, defaults);
    config["imageType"] = json!(text(&config["imageType"]).to_uppercase());
    if config["minCpuPlatform"] == "automatic" {
        take(config, "minCpuPlatform");
    }
    let is_url = |scope: &Value| text(scope).starts_with("https://");
    require(items(&config["oauthScopes"]).iter().all(is_url), "One or more of the OAuth scopes are invalid.")?;
    let counted = |accelerator: &Value| integer(&accelerator["acceleratorCount"]) > 0;
    require(items(&config["accelerators"]).iter().all(counted), "Accelerator count must be positive.")?;
    if let Some(accelerator) = items(&config["accelerators"]).first() {
        config["resourceLabels"]["goog-gke-accelerator-type"] = accelerator["acceleratorType"].clone();
        add_taint(config, "nvidia.com/gpu", "present");
    }
    // These machine types come with their disks.
    if text(&config["machineType"]).ends_with("-lssd") && config["localNvmeSsdBlockConfig"].is_null() {
        fill(config, json!({ "ephemeralStorageLocalSsdConfig": { "localSsdCount": 1 } }));
    }
    if config["sandboxConfig"]["type"] == "GVISOR" || config["sandboxConfig"]["sandboxType"] == "gvisor" {
        config["sandboxConfig"] = json!({ "type": "GVISOR", "sandboxType": "gvisor" });
        config["labels"]["sandbox.gke.io/runtime"] = json!("gvisor");
        add_taint(config, "sandbox.gke.io/runtime", "gvisor");
    }
    Ok(())
}

fn add_taint(config: &mut Value, key: &str, value: &str) {
    let others = items(&config["taints"]).iter().filter(|taint| taint["key"] != key).cloned();
    config["taints"] = others.chain([json!({ "key": key, "value": value, "effect": "NO_SCHEDULE" })]).collect();
}

pub fn complete_upgrade_settings(settings: &mut Value) -> Answer<()> {
    fill(settings, json!({ "strategy": "SURGE" }));
    let policy = &settings["blueGreenSettings"]["standardRolloutPolicy"];
    if policy.get("batchNodeCount").is_some() && policy.get("batchPercentage").is_some() {
        return Err(Refusal::invalid("Invalid value: oneof field 'update_batch_size' is already set."));
    }
    if settings["strategy"] == "SURGE" {
        take(settings, "blueGreenSettings");
        if integer(&settings["maxSurge"]) + integer(&settings["maxUnavailable"]) == 0 {
            settings["maxSurge"] = json!(1);
        }
    } else if settings["strategy"] == "BLUE_GREEN" {
        require(
            settings.get("maxSurge").is_none() && settings.get("maxUnavailable").is_none(),
            "Surge settings cannot be used with the blue-green strategy.",
        )?;
        fill(settings, json!({ "blueGreenSettings": { "nodePoolSoakDuration": "3600s" } }));
    }
    Ok(())
}
