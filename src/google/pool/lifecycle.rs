//! The lifecycle of `kaas_gke_node_pool`.

use async_trait::async_trait;

use super::document::Sizes;
use super::rotation::{MARK, PoolChange};
use super::table::{NodePool, Pool};
use super::{document, footprint, requests, taints};
use crate::engine::Change;
use crate::google::address::{Address, Common, DEFAULT_POOL, Place, Search, parse_import_id};
use crate::google::client::Google;
use crate::google::resource::GkeType;
use crate::google::upgrade::Lookups;
use crate::pools;
use crate::provider::IdentityPart::{Optional, Required};
use crate::provider::{Spec, Timeouts};
use crate::runtime::{Context, Error, Found, Phase, Result};
use crate::schema::api::{items, text};
use crate::schema::{Block, Json, Object, Report};

/// The arguments of a `list` block.
#[derive(Block)]
struct PoolSearch {
    #[attr(flatten)]
    search: Search,
    /// Name of the cluster to search. Without it, every Standard cluster.
    cluster: Option<String>,
}

pub struct NodePools;

#[async_trait]
impl GkeType for NodePools {
    fn spec() -> Spec {
        Spec {
            timeouts: Timeouts(&[("create", 120), ("update", 120), ("delete", 120)]),
            import_forms: &[
                "projects/PROJECT/locations/LOCATION/clusters/CLUSTER/nodePools/NAME",
                "PROJECT/LOCATION/CLUSTER/NAME",
                "LOCATION/CLUSTER/NAME",
            ],
            identity: &[Optional("project"), Optional("location"), Required("cluster"), Required("name")],
            list: Some(PoolSearch::table),
            official_version: 1,
            footprint: Some(footprint::of_pool),
            ..Spec::new("kaas_gke_node_pool", "google_container_node_pool", NodePool::table).pool()
        }
    }

    fn prepare(google: &Google, config: &mut Object, prior: &Object) -> Result<()> {
        place_by_cluster_id(config);
        // A cluster that is not known yet may turn out to be an id.
        if prior.is_empty() && config.get(NodePool::CLUSTER).is_some() {
            google.fill_place(config)?;
        }
        Ok(())
    }

    fn locate(google: &Google, object: &mut Object) -> Result<()> {
        let (cluster, name) = (object.need(NodePool::CLUSTER)?.to_owned(), requests::name_or_new(object));
        place_by_cluster_id(object);
        let cluster = Address::parse(&cluster).map_or_else(|| google.cluster_address(object, &cluster), Ok)?;
        if Address::parse(&cluster.id()).is_none_or(|parsed| parsed.pool.is_some()) {
            let message = "cluster must be a cluster's name, or an id such as projects/P/locations/L/clusters/NAME.";
            return Err(Error::refused(message).at(NodePool::CLUSTER));
        }
        google.fill_deletion_policy(object);
        object.set(Common::ID, cluster.with_pool(&name).id());
        object.set(Pool::NAME, name);
        Ok(())
    }

    async fn read(cx: &Context, google: &Google, address: Address, state: &Object) -> Result<Option<Json>> {
        // A refresh finds every pool in the cluster's one reply, but only the pool's own 404 proves it gone.
        let cluster = if cx.phase() == Phase::Planning { google.cluster(cx, &address).await.found()? } else { None };
        let listed = cluster.as_ref().map_or(&[][..], |cluster| items(&cluster["nodePools"]));
        let own = match listed.iter().find(|pool| pool["name"] == address.name()) {
            Some(pool) => Some(pool.clone()),
            None => google.get(cx, &address).await.found()?,
        };
        let mut pool = MARK.show(cx, address.name(), own, listed);
        if let Some(pool) = &mut pool {
            google.complete_pools(cx, vec![(pool, state)], Sizes::Fetch).await?;
        }
        Ok(pool)
    }

    async fn update(cx: &Context, google: &Google, address: Address, change: &Change) -> Result<()> {
        PoolChange { google, cx, pool: address, change, mark: MARK }.apply().await
    }

    async fn delete(cx: &Context, google: &Google, address: Address) -> Result<()> {
        google.delete_with_stand_ins(cx, &address, MARK).await
    }

    async fn check(_: &Context, _: &Google, change: &Change, report: &mut Report) -> Result<()> {
        taints::warn_of_overwritten(change, Pool::NODE_CONFIG, report);
        pools::check_rotation(change, Pool::NAME, NodePool::TEMPORARY_NAME_FOR_ROTATION, report);
        Ok(())
    }

    async fn check_located(cx: &Context, google: &Google, address: Address, change: &Change, report: &mut Report) {
        if let Some(version) = change.planned.get(Pool::VERSION)
            && change.sets(Pool::VERSION)
        {
            let lookups = Lookups::new(cx, google, &address);
            lookups.check_pool(address.pool.as_deref(), version, Pool::VERSION.into(), report).await;
            lookups.inquiry.finish(Pool::VERSION, report);
        }
    }

    fn refine(_: &Google, state: &mut Object, prior: &Object, _document: &Json) {
        if prior.value(Pool::INSTANCE_GROUP_URLS).is_null() {
            document::import_taints(state);
        }
    }

    fn parse_id(id: &str) -> Option<Object> {
        let (place, [cluster, name]) = parse_import_id(id)?;
        Some(place.with(NodePool::CLUSTER, cluster).with(Pool::NAME, name))
    }

    async fn list(cx: &Context, google: &Google, config: &Object) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for (address, cluster) in google.search(cx, config).await? {
            let wanted = config.get(PoolSearch::CLUSTER).is_none_or(|name| name == address.cluster);
            // GKE owns the pools of Autopilot and of auto-provisioning, and a cluster's resource its default pool.
            let is_standalone = |pool: &&Json| {
                pool["autoscaling"]["autoprovisioned"] != true
                    && pool["name"] != DEFAULT_POOL
                    && MARK.on(pool).is_none()
            };
            let pools = items(&cluster["nodePools"]).iter().filter(is_standalone);
            if wanted && cluster["autopilot"]["enabled"] != true {
                ids.extend(pools.map(|pool| address.with_pool(text(&pool["name"])).id()));
            }
        }
        Ok(ids)
    }
}

fn place_by_cluster_id(pool: &mut Object) {
    let Some(cluster) = pool.get(NodePool::CLUSTER).and_then(Address::parse) else { return };
    for (key, value) in [(Place::PROJECT, cluster.project), (Place::LOCATION, cluster.location)] {
        if pool.value(key).is_empty() {
            pool.set(key, value);
        }
    }
}
