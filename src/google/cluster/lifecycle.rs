//! The order of the calls that create, read, update and delete a cluster.

use async_trait::async_trait;
use serde_json::json;

use super::mode::ClusterMode;
use super::pools::ClusterPools;
use super::table::{BetaApis, Cluster};
use super::{autopilot, checks, footprint, generated, inline, labels, requests, upgrade_checks};
use crate::engine::{self, Change, Memory, Reading, Unfinished};
use crate::google::address::{Address, Common, DEFAULT_POOL, Search, parse_import_id};
use crate::google::client::{Google, require_healthy};
use crate::google::pool::document::import_taints;
use crate::google::pool::requests::name_or_new;
use crate::google::pool::table::Pool;
use crate::google::resource::GkeType;
use crate::provider::IdentityPart::{Optional, Required};
use crate::provider::{Spec, Timeouts};
use crate::runtime::{Context, Found, Result};
use crate::schema::api::{items, text};
use crate::schema::{Block, Json, Object, Report, Table, Value};

fn table() -> Table {
    let mut table = Cluster::table();
    table.generates(generated::cluster);
    table
}

pub struct Clusters;

#[async_trait]
impl GkeType for Clusters {
    fn spec() -> Spec {
        Spec {
            timeouts: Timeouts(&[("create", 90), ("read", 90), ("update", 90), ("delete", 90)]),
            import_forms: &[
                "projects/PROJECT/locations/LOCATION/clusters/NAME",
                "PROJECT/LOCATION/NAME",
                "LOCATION/NAME",
            ],
            identity: &[Optional("project"), Optional("location"), Required("name")],
            list: Some(Search::table),
            official_version: 2,
            footprint: Some(footprint::of_cluster),
            ..Spec::new("kaas_gke_cluster", "google_container_cluster", table).cluster()
        }
    }

    fn prepare(google: &Google, config: &mut Object, prior: &Object) -> Result<()> {
        config.set(Cluster::TERRAFORM_LABELS, labels::managed(&google.settings, config, prior));
        config.set(ClusterPools::NODE_POOLS_DECLARED, inline::declared(config, prior));
        if prior.is_empty() { google.fill_place(config) } else { Ok(()) }
    }

    fn locate(google: &Google, object: &mut Object) -> Result<()> {
        let name = object.need(Cluster::NAME)?.to_owned();
        let address = google.cluster_address(object, &name)?;
        object.set(Common::ID, address.id());
        for pool in object.field_mut(ClusterPools::NODE_POOL.name()).into_iter().flat_map(Value::objects_mut) {
            pool.set(Pool::NAME, name_or_new(pool));
        }
        Ok(())
    }

    async fn read(cx: &Context, google: &Google, address: Address, state: &Object) -> Result<Option<Json>> {
        let Some(cluster) = google.cluster(cx, &address).await.found()? else { return Ok(None) };
        google.complete_cluster(cx, Json::clone(&cluster), state).await.map(Some)
    }

    async fn create(cx: &Context, google: &Google, address: Address, change: &Change) -> Result<()> {
        google.create(cx, &address, &requests::create_body(change, &address)).await?;
        remove_default_pool(cx, google, &address, change).await?;
        google.edit_cluster(cx, &address, &left_for_after_create(change, &google.get(cx, &address).await?)).await
    }

    async fn update(cx: &Context, google: &Google, address: Address, change: &Change) -> Result<()> {
        if change.unfinished.is_some() {
            require_healthy(&address, &google.settled(cx, &address).await?)?;
        }
        google.edit_cluster(cx, &address, change).await?;
        google.restore_pool_zones(cx, &address, change).await?;
        let as_cluster = |pool: &Json| json!({ "nodeConfig": pool["config"] });
        google.edit_pool(cx, &address.with_pool(DEFAULT_POOL), change, as_cluster).await?;
        google.edit_inline_pools(cx, &address, change).await?;
        if change.changed(ClusterPools::REMOVE_DEFAULT_NODE_POOL) || change.unfinished == Some(Unfinished::Create) {
            remove_default_pool(cx, google, &address, change).await?;
        }
        Ok(())
    }

    async fn check(cx: &Context, google: &Google, change: &Change, report: &mut Report) -> Result<()> {
        autopilot::warn_of_overruled(change, report);
        checks::overwritten_entries(change, report);
        google.warn_of_moving_pools(cx, change, report).await?;
        if change.is_create() {
            checks::first_node_version(&change.config, report);
        } else {
            inline::review(change, report);
        }
        Ok(())
    }

    async fn check_located(cx: &Context, google: &Google, address: Address, change: &Change, report: &mut Report) {
        upgrade_checks::check(cx, google, &address, change, report).await;
    }

    fn refine(google: &Google, state: &mut Object, prior: &Object, document: &Json) {
        if !prior.value(Cluster::SELF_LINK).is_null() {
            return labels::refresh(state);
        }
        // An import has no written entries to go by.
        labels::import(&google.settings, state);
        state.set(Cluster::MIN_MASTER_VERSION, "");
        import_taints(state);
        state
            .field_mut(ClusterPools::NODE_POOL.name())
            .into_iter()
            .flat_map(Value::objects_mut)
            .for_each(import_taints);
        let apis: Vec<&str> = items(&document["enableK8sBetaApis"]["enabledApis"]).iter().map(text).collect();
        if !apis.is_empty() {
            state.set(Cluster::ENABLE_K8S_BETA_APIS.dot(BetaApis::ENABLED_APIS), apis);
        }
        let has_default_pool = items(&document["nodePools"]).iter().any(|pool| pool["name"] == DEFAULT_POOL);
        state.set(
            ClusterPools::REMOVE_DEFAULT_NODE_POOL,
            !has_default_pool && !state.has(ClusterMode::ENABLE_AUTOPILOT),
        );
    }

    fn adopt(state: &mut Object) {
        // Before google 5, `resource_labels` was all that the provider managed.
        if state.value(Cluster::TERRAFORM_LABELS).is_null() {
            state.set(Cluster::TERRAFORM_LABELS, state.value(Cluster::RESOURCE_LABELS).clone());
        }
    }

    fn parse_id(id: &str) -> Option<Object> {
        parse_import_id(id).map(|(place, [name])| place.with(Cluster::NAME, name))
    }

    async fn list(cx: &Context, google: &Google, config: &Object) -> Result<Vec<String>> {
        Ok(google.search(cx, config).await?.iter().map(|(address, _)| address.id()).collect())
    }
}

async fn remove_default_pool(cx: &Context, google: &Google, cluster: &Address, change: &Change) -> Result<()> {
    if change.planned.has(ClusterPools::REMOVE_DEFAULT_NODE_POOL) {
        google.delete(cx, &cluster.with_pool(DEFAULT_POOL)).await.found()?;
    }
    Ok(())
}

/// The update that a new cluster needs for the settings that creation does not take.
fn left_for_after_create(create: &Change, live: &Json) -> Change {
    let planned = engine::complete(create.table, &create.planned, live);
    let actual = engine::read(create.table, &planned, live, Reading::Refresh);
    let mut update = Change::update(create.table, create.config.clone(), actual, planned, &Memory::default());
    update.edits.retain(|edit| edit.row.after_create);
    update
}
