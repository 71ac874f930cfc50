//! The lifecycle of `kaas_aks_cluster`.

use async_trait::async_trait;
use serde_json::json;

use super::access::{AUTHORIZED_RANGES, Access};
use super::default_pool::PROFILE_PATH;
use super::profiles::KeyManagementService;
use super::table::Cluster;
use super::{
    IMPORT_FORMS, PRINCIPAL, SETTINGS, TIMEOUTS, UPGRADE, binding, checks, document, footprint, generated,
    is_automatic, maintenance, migration, upgrade,
};
use crate::azure::aks::pool::PoolSettings;
use crate::azure::aks::pool::footprint::in_cluster;
use crate::azure::aks::pool::writes::{self, PoolChange};
use crate::azure::aks::{CLUSTERS, power};
use crate::azure::arm::{self, ArmType, Remote, ResourceId, ResourceType};
use crate::engine::Change;
use crate::pools::{self, Nodes};
use crate::provider::Spec;
use crate::runtime::{Context, Error, Found, Health, Result};
use crate::schema::api::{merge, take, text};
use crate::schema::{ApiPath, Block, Json, Key, Object, Report, Table, ignore_case};

const VAULT_ID_PATH: &str = "properties.securityProfile.azureKeyVaultKms.keyVaultResourceId";
const VAULTS: ResourceType = ResourceType { name: "Microsoft.KeyVault/vaults", api_version: "2023-07-01" };

fn table() -> Table {
    let mut table = Cluster::table();
    table.rule(checks::settings_agree);
    table.rule(checks::overlay_names_one_pool);
    table.generates(generated::cluster);
    table
}

pub struct Clusters;

#[async_trait]
impl ArmType for Clusters {
    const TYPE: ResourceType = CLUSTERS;

    fn spec() -> Spec {
        Spec {
            timeouts: TIMEOUTS,
            import_forms: IMPORT_FORMS,
            official_version: 2,
            footprint: Some(footprint::of_cluster),
            ..Spec::new("kaas_aks_cluster", "azurerm_kubernetes_cluster", table).cluster()
        }
    }

    async fn read(cluster: &Remote<'_>, state: &Object) -> Result<Option<Json>> {
        let found = document::gather(cluster, state, document::Maintenance::Fetch).await.found()?;
        Ok(found.map(|mut found| {
            document::single_out_default_pool(cluster.cx, &mut found, state.value(Cluster::DEFAULT_NODE_POOL).object());
            found
        }))
    }

    async fn create(cluster: &Remote<'_>, change: &Change) -> Result<()> {
        // Left unsaid, the channel is AKS's to choose.
        let mut body =
            json!({"sku": {"name": "Base"}, "properties": {"autoUpgradeProfile": {"upgradeChannel": "none"}}});
        merge(&mut body, change.body());
        take(&mut body, maintenance::MEMBER);
        let pool = ApiPath::parse(PROFILE_PATH).entry(&mut body);
        // Pools of single machines have no count.
        if pool["type"] != "VirtualMachines" {
            writes::fit_size(pool);
        }
        if let Some(vault) = private_vault(cluster, &change.planned).await? {
            ApiPath::parse(VAULT_ID_PATH).put(&mut body, vault);
        }
        cluster.create(&body).await?;
        maintenance::apply(cluster, change).await?;
        power::stop_cluster_if_planned(cluster, change).await
    }

    async fn update(cluster: &Remote<'_>, change: &Change) -> Result<()> {
        power::start_cluster_if_planned(cluster, change).await?;
        if change.needs(PRINCIPAL) && change.planned.has(Access::SERVICE_PRINCIPAL) {
            cluster
                .act("resetServicePrincipalProfile", &change.body()["properties"]["servicePrincipalProfile"])
                .await?;
        }
        migration::take_first_steps(cluster, change).await?;
        if change.needs(SETTINGS) || change.unfinished.is_some() {
            put_settings(cluster, change).await?;
        }
        if change.needs(UPGRADE) {
            upgrade::control_plane(cluster, change).await?;
        }
        let (block, profile_path) = (Some(Cluster::DEFAULT_NODE_POOL.any()), ApiPath::parse(PROFILE_PATH));
        PoolChange { cluster: cluster.clone(), change, block, profile_path }.apply().await?;
        maintenance::apply(cluster, change).await?;
        power::stop_cluster_if_planned(cluster, change).await
    }

    fn health(document: &Json) -> Health {
        let own = arm::health_excusing_abort(&document["properties"], arm::health);
        let pool = arm::health_excusing_abort(ApiPath::parse(PROFILE_PATH).get(document), writes::health);
        match (own, pool) {
            (Health::Ready, Health::Degraded(reason)) => {
                Health::Degraded(format!("Its default pool is not well. {reason}"))
            }
            (Health::Ready | Health::Degraded(_), Health::Failed(reason)) => {
                Health::Failed(format!("Its default pool is not well. {reason}"))
            }
            (health, _) => health,
        }
    }

    fn prepare(cx: &Context, held: Option<Remote<'_>>, config: &mut Object, prior: &Object) -> Result<()> {
        // azurerm 5 has the issuer on by default, so its configurations do not ask for it.
        if config.has(Cluster::WORKLOAD_IDENTITY_ENABLED) && config.value(Cluster::OIDC_ISSUER_ENABLED).is_null() {
            config.set(Cluster::OIDC_ISSUER_ENABLED, true);
        }
        // azurerm 3 keeps an allow-list that the configuration does not mention, and a move must not open it.
        let ranges = Access::API_SERVER_AUTHORIZED_IP_RANGES;
        let is_unmentioned = config.value(ranges).is_null() && config.value(AUTHORIZED_RANGES).is_null();
        if is_from_version_3(prior) && is_unmentioned && prior.has(ranges) {
            config.set(ranges, prior.value(ranges).clone());
        }
        if let Some(cluster) = held {
            power::publish_plan(&cluster, config);
        }
        power::mention_stop(cx, "cluster", config, prior);
        binding::refuse_lost_pool(cx, config, prior)
    }

    fn check(cx: &Context, change: &Change, report: &mut Report) {
        checks::plan_is_feasible(change, report);
        let [name, temporary] = [PoolSettings::NAME.any(), PoolSettings::TEMPORARY_NAME_FOR_ROTATION.any()];
        pools::check_rotation(
            change,
            Cluster::DEFAULT_NODE_POOL.dot(name),
            Cluster::DEFAULT_NODE_POOL.dot(temporary),
            report,
        );
        power::check_cluster(change, report);
        binding::announce_edits(cx, change, report);
    }

    async fn check_in_cloud(cluster: &Remote<'_>, change: &Change, report: &mut Report) {
        upgrade::check_cluster(cluster, change, report).await;
    }

    async fn live_pools(cluster: &Remote<'_>) -> Result<Vec<Nodes>> {
        Ok(in_cluster(&*cluster.get_shared().await?))
    }

    fn rebind(cx: &Context, config: &Object, prior: &Object) -> Option<(Key, Json)> {
        binding::named_instead(cx, config, prior).map(|document| (Cluster::DEFAULT_NODE_POOL.any(), document))
    }

    fn refine(state: &mut Object, prior: &Object, document: &Json) {
        super::image_cleaner::keep_unsent_interval(state, prior, document);
    }

    fn adopt(state: &mut Object, stored: &Json) {
        let is_stored_by_kaas = stored.get(Cluster::DELETION_PROTECTION.name()).is_some();
        if is_stored_by_kaas {
            return;
        }
        if stored.get(Cluster::ENABLE_POD_SECURITY_POLICY.name()).is_some() {
            state.set(Cluster::ENABLE_POD_SECURITY_POLICY, false);
        } else {
            state.set(Access::API_SERVER_AUTHORIZED_IP_RANGES, state.value(AUTHORIZED_RANGES).clone());
        }
    }

    fn is_listed(document: &Json) -> bool {
        !is_automatic(document)
    }
}

/// Only azurerm 3 has this attribute, so only its state and its configurations give it a value.
fn is_from_version_3(state: &Object) -> bool {
    !state.value(Cluster::ENABLE_POD_SECURITY_POLICY).is_null()
}

/// Sends the cluster back with the edits of its settings.
async fn put_settings(cluster: &Remote<'_>, change: &Change) -> Result<()> {
    let changes_key = change.changed(Cluster::KEY_MANAGEMENT_SERVICE);
    let vault = if changes_key { Some(private_vault(cluster, &change.planned).await?) } else { None };
    let edit = |live: &mut Json| {
        change.patch(SETTINGS, live);
        migration::bring_outbound_profile(change, live);
        if let Some(vault) = &vault {
            ApiPath::parse(VAULT_ID_PATH).put(live, vault.clone().into());
        }
    };
    document::rewrite(cluster, edit).await
}

/// AKS needs the id of a private vault, and the configuration has only the address of its key.
async fn private_vault(cluster: &Remote<'_>, planned: &Object) -> Result<Option<Json>> {
    let kms = Cluster::KEY_MANAGEMENT_SERVICE;
    if planned.get(kms.dot(KeyManagementService::KEY_VAULT_NETWORK_ACCESS)) != Some("Private") {
        return Ok(None);
    }
    let key = kms.dot(KeyManagementService::KEY_VAULT_KEY_ID);
    let name = planned.need(key)?.trim_start_matches("https://").split('.').next().unwrap_or_default();
    let collection = ResourceId::subscription(cluster.id.subscription_id()).collection(VAULTS.name);
    let vaults = cluster.azure.list(cluster.cx, &collection, VAULTS.api_version).await?;
    let vault = vaults.iter().find(|vault| ignore_case(text(&vault["name"]), name)).ok_or_else(|| {
        Error::refused(format!("No key vault named {name} can be read in the cluster's subscription.")).at(key)
    })?;
    Ok(Some(vault["id"].clone()))
}
