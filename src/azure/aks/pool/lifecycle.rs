//! The lifecycle of `kaas_aks_node_pool`.

use async_trait::async_trait;
use serde_json::json;

use super::rotation::{self, PoolChange};
use super::settings::PoolSettings;
use super::table::NodePool;
use super::writes::{self, COLLECTION, MARK};
use super::{checks, footprint, upgrade};
use crate::azure::aks::{CLUSTERS, POOLS, power};
use crate::azure::arm::{self, Azure, Lookup, Remote};
use crate::azure::fields::ClusterId;
use crate::engine::Change;
use crate::pools;
use crate::provider::IdentityPart::Required;
use crate::provider::{Cloud, Resource, Spec, Timeouts};
use crate::runtime::{Context, Found, Health, Phase, Result, read_all};
use crate::schema::api::text;
use crate::schema::{ApiPath, Block, Json, Object, Report, Table};

/// Which pools to list. Default pools are left out, because their clusters manage them.
#[derive(Block)]
struct PoolLookup {
    /// Cluster whose pools are listed. Without it, those of every cluster that the other arguments match are.
    kubernetes_cluster_id: Option<ClusterId>,
    #[attr(flatten)]
    clusters: Lookup,
}

fn table() -> Table {
    let mut table = NodePool::table();
    table.rule(checks::settings_agree);
    table
}

pub struct NodePools(pub Cloud<Azure>);

#[async_trait]
impl Resource for NodePools {
    fn spec(&self) -> Spec {
        Spec {
            timeouts: Timeouts(&[("create", 60), ("read", 5), ("update", 60), ("delete", 60)]),
            import_forms: &[
                "/subscriptions/SUBSCRIPTION/resourceGroups/GROUP/providers/Microsoft.ContainerService/managedClusters/CLUSTER/agentPools/NAME",
            ],
            identity: const { &[Required(NodePool::KUBERNETES_CLUSTER_ID.name()), Required(PoolSettings::NAME.name())] },
            list: Some(PoolLookup::table),
            official_version: 1,
            footprint: Some(footprint::of_pool),
            ..Spec::new("kaas_aks_node_pool", "azurerm_kubernetes_cluster_node_pool", table).pool()
        }
    }

    async fn locate(&self, _: &Context, object: &mut Object) -> Result<()> {
        let cluster = CLUSTERS.id(object.need(NodePool::KUBERNETES_CLUSTER_ID)?)?;
        let id = cluster.join([COLLECTION, object.need(PoolSettings::NAME)?]);
        object.set(NodePool::ID, id.to_string());
        Ok(())
    }

    async fn read(&self, cx: &Context, state: &Object) -> Result<Option<Json>> {
        let pool = POOLS.remote(&self.0, cx, state)?;
        let profile = read_profile(&pool, state.get(PoolSettings::TEMPORARY_NAME_FOR_ROTATION)).await?;
        Ok(profile.map(|profile| json!({"properties": profile})))
    }

    async fn create(&self, cx: &Context, change: &Change) -> Result<()> {
        let mut body = change.body();
        let profile = &mut body["properties"];
        if profile["type"].is_null() {
            profile["type"] = "VirtualMachineScaleSets".into();
            writes::fit_size(profile);
        }
        let pool = POOLS.remote(&self.0, cx, &change.planned)?;
        writes::create(&pool, &body).await?;
        power::stop_pool_if_planned(&pool, change).await
    }

    async fn update(&self, cx: &Context, change: &Change) -> Result<()> {
        let pool = POOLS.remote(&self.0, cx, &change.planned)?;
        power::start_pool_if_planned(&pool, change).await?;
        let profile_path = ApiPath::parse("properties");
        PoolChange { cluster: pool.top(), change, block: None, profile_path }.apply().await?;
        power::stop_pool_if_planned(&pool, change).await
    }

    async fn delete(&self, cx: &Context, state: &Object) -> Result<()> {
        let pool = POOLS.remote(&self.0, cx, state)?;
        let others = rotation::neighbours(&pool.top(), state.get(PoolSettings::TEMPORARY_NAME_FOR_ROTATION)).await?;
        for stand_in in MARK.stand_in_names(pool.id.name(), &others) {
            pool.top().child(COLLECTION, &stand_in).delete().await?;
        }
        pool.delete().await
    }

    fn health(&self, document: &Json) -> Health {
        arm::health_excusing_abort(&document["properties"], writes::health)
    }

    fn parse_id(&self, id: &str) -> Option<Object> {
        let id = POOLS.id(id).ok()?;
        Some(
            Object::default()
                .with(NodePool::KUBERNETES_CLUSTER_ID, id.top().to_string())
                .with(PoolSettings::NAME, id.name()),
        )
    }

    async fn prepare(&self, cx: &Context, config: &mut Object, prior: &Object) -> Result<()> {
        power::mention_stop(cx, "pool", config, prior);
        Ok(())
    }

    async fn check(&self, cx: &Context, change: &Change, report: &mut Report) -> Result<()> {
        pools::check_rotation(change, PoolSettings::NAME, PoolSettings::TEMPORARY_NAME_FOR_ROTATION, report);
        power::check_pool(change, PoolSettings::NODE_COUNT, report);
        if let Some(cluster) = change.planned.get(NodePool::KUBERNETES_CLUSTER_ID) {
            let address = change.planned.clone().with(NodePool::ID, cluster);
            power::check_cluster_of_pool(&CLUSTERS.remote(&self.0, cx, &address)?, change, report).await;
        }
        let mut located = change.planned.clone();
        self.locate(cx, &mut located).await?;
        upgrade::check_pool(&POOLS.remote(&self.0, cx, &located)?, change, report).await;
        Ok(())
    }

    async fn list(&self, cx: &Context, config: &Object) -> Result<Vec<String>> {
        let clusters = match config.get(PoolLookup::KUBERNETES_CLUSTER_ID) {
            Some(cluster) => vec![cluster.to_owned()],
            None => CLUSTERS.list(&self.0, cx, config).await?,
        };
        let is_named = config.has(PoolLookup::KUBERNETES_CLUSTER_ID);
        let pools_of = |cluster: String| async move {
            let address = Object::default().with(NodePool::ID, cluster);
            let cluster = CLUSTERS.remote(&self.0, cx, &address)?;
            // A cluster that was listed may have been deleted since.
            let reply = cluster.get_shared().await;
            let Some(document) = (if is_named { Some(reply?) } else { reply.found()? }) else { return Ok(None) };
            let default = writes::first_system_pool(&document);
            let others =
                writes::profiles(&document).iter().filter(|pool| Some(*pool) != default && !writes::is_stand_in(pool));
            Ok(Some(
                others.map(|pool| cluster.id.join([COLLECTION, text(&pool["name"])]).to_string()).collect::<Vec<_>>(),
            ))
        };
        Ok(read_all(clusters.into_iter().map(pools_of).collect()).await?.concat())
    }
}

/// A pool's properties. They come from a read of its cluster, but only the pool's own address can say that it is gone.
pub async fn read_profile(pool: &Remote<'_>, temporary: Option<&str>) -> Result<Option<Json>> {
    if pool.cx.phase() == Phase::Applying {
        return writes::fetch_through_cluster(pool).await;
    }
    let (name, profiles) = (pool.id.name(), rotation::neighbours(&pool.top(), temporary).await?);
    let own = match profiles.iter().find(|profile| profile["name"] == name) {
        Some(own) => Some(own.clone()),
        None => writes::fetch(pool).await?,
    };
    Ok(MARK.show(pool.cx, name, own, &profiles))
}
