//! Adds, changes and deletes the pools of a cluster's `node_pool` blocks, and finishes what a stopped run left of that.

use super::pools::ClusterPools;
use crate::engine::{Change, Item, Memory, Unfinished};
use crate::google::address::{Address, DEFAULT_POOL};
use crate::google::client::{Google, health};
use crate::google::pool::requests::{generated_name, name_or_new, name_prefix};
use crate::google::pool::rotation::{self, PoolChange};
use crate::google::pool::table::Pool;
use crate::pools::{Mark, Settings, names};
use crate::runtime::{Context, Error, Found, Health, Phase, Result};
use crate::schema::api::{items, text};
use crate::schema::{ApiPath, Json, Object, Path, Value};

/// It differs from a standalone pool's, so that a cluster never finishes another resource's rotation.
const MARK: Mark = Mark { key: "kaas-stands-in-for-inline", ..rotation::MARK };
/// The note that lists the pools on which an operation of ours has begun and not succeeded. Only those are repaired.
const IN_DOUBT: &str = "inline_pools_in_doubt";

/// The edits of declared pools, without those of a default pool that is to be removed anyway.
pub fn changes(change: &Change) -> Vec<Item> {
    let is_gone = |pool: &Object| {
        change.planned.has(ClusterPools::REMOVE_DEFAULT_NODE_POOL) && pool.get(Pool::NAME) == Some(DEFAULT_POOL)
    };
    let mut items = change.items(ClusterPools::NODE_POOL);
    items.retain(|item| match item {
        Item::Added(pool) | Item::Changed(pool) => !is_gone(&pool.planned),
        Item::Removed(pool) => !is_gone(pool),
    });
    items
}

/// The live pools as state is to show them: a temporary pool only in the place of the one that it stands in for.
pub fn shown_pools(cx: &Context, live: &[Json], state: &Object) -> Vec<Json> {
    let mut pools: Vec<Json> = live.iter().filter(|pool| MARK.on(pool).is_none()).cloned().collect();
    for name in blocks(state).filter_map(|block| block.get(Pool::NAME)) {
        let own = pools.iter().find(|pool| pool["name"] == name).cloned();
        let is_missing = own.is_none();
        let Some(pool) = MARK.show(cx, name, own, live) else { continue };
        if let Health::Degraded(reason) | Health::Failed(reason) = health(&pool)
            && state.has(ClusterPools::NODE_POOLS_DECLARED)
            && cx.phase() == Phase::Planning
        {
            cx.warn(format!("Node pool {name} is not healthy"), reason);
        }
        if is_missing {
            pools.push(pool);
        }
    }
    pools
}

impl Google {
    /// Adds pools before it changes or deletes any, so that capacity is there first.
    pub async fn edit_inline_pools(&self, cx: &Context, cluster: &Address, change: &Change) -> Result<()> {
        let mut work = changes(change);
        if change.unfinished.is_some() {
            mark_unfinished(cx, &mut work, change, &self.get(cx, cluster).await?);
        }
        for item in work {
            cx.restart_clock();
            match item {
                Item::Added(pool) => self.add_inline_pool(cx, cluster, &pool, &change.prior).await?,
                Item::Changed(change) => {
                    let name = change.prior.need(Pool::NAME)?;
                    let pool =
                        PoolChange { google: self, cx, pool: cluster.with_pool(name), change: &change, mark: MARK };
                    in_doubt_until_done(cx, name, pool.apply()).await?;
                }
                Item::Removed(pool) if change.prior.has(ClusterPools::NODE_POOLS_DECLARED) => {
                    self.delete_with_stand_ins(cx, &cluster.with_pool(pool.need(Pool::NAME)?), MARK).await.found()?;
                }
                Item::Removed(_) => {}
            }
        }
        Ok(())
    }

    /// A run that was killed saved no state, so the pool may exist already. `prior` is the cluster's state.
    async fn add_inline_pool(&self, cx: &Context, cluster: &Address, pool: &Change, prior: &Object) -> Result<()> {
        let mut body = pool.body();
        let live = self.get(cx, cluster).await?;
        let name = match pool.planned.get(Pool::NAME) {
            Some(name) => name.to_owned(),
            None => self.name_for(cluster, &pool.planned, &names::fingerprint(&body), &live, prior),
        };
        let existing = items(&live["nodePools"]).iter().find(|pool| pool["name"] == name);
        let is_ours = |existing: &Json| !pool.planned.has(Pool::NAME) || is_as_written(existing, pool);
        if existing.is_some_and(|existing| !is_ours(existing)) {
            let message = format!(
                "The cluster has a pool named {name} already, with other settings, which is left alone. Choose \
                 another name, or delete that pool. To take it over, remove the cluster from state and import it again."
            );
            return Err(Error::refused(message).at(ClusterPools::NODE_POOL));
        }
        let address = cluster.with_pool(&name);
        self.added_pools.lock().push(address.clone());
        if existing.is_some() {
            tracing::info!("taking over pool {name}, which exists with the planned settings");
            cx.accepted();
            return in_doubt_until_done(cx, &name, self.repair_pool(cx, &address)).await;
        }
        body["name"] = name.as_str().into();
        in_doubt_until_done(cx, &name, self.create(cx, &address, &body)).await
    }

    /// A generated name ends in the fingerprint of the pool's settings, by which the next run knows it again.
    fn name_for(&self, cluster: &Address, block: &Object, fingerprint: &str, live: &Json, prior: &Object) -> String {
        let mut taken = self.pools_added_to(cluster);
        taken.extend(blocks(prior).filter_map(|block| block.get(Pool::NAME)).map(str::to_owned));
        let mut live_names = items(&live["nodePools"]).iter().map(|pool| text(&pool["name"]).to_owned());
        let is_left_over = |name: &String| {
            name.starts_with(name_prefix(block)) && name.ends_with(fingerprint) && !taken.contains(name)
        };
        if let Some(name) = live_names.find(is_left_over) {
            return name;
        }
        // Blocks that are alike have one fingerprint, and a long prefix leaves little else to tell them apart.
        let mut fresh = std::iter::repeat_with(|| generated_name(block, fingerprint)).take(100);
        fresh.find(|name| !taken.contains(name)).unwrap_or_else(|| name_or_new(block))
    }

    /// The names of the pools that this apply has begun to add to the cluster, in that order.
    pub fn pools_added_to(&self, cluster: &Address) -> Vec<String> {
        let added = self.added_pools.lock();
        added.iter().filter(|pool| pool.without_pool() == *cluster).map(|pool| pool.name().to_owned()).collect()
    }
}

fn is_as_written(existing: &Json, pool: &Change) -> bool {
    let settings = Settings { change: pool, block: Path::default(), document: ApiPath::ROOT, incidental: Vec::new() };
    settings.are_met_by(existing)
}

/// Gives each pool that an earlier run left halfway a change, even without edits, and marks that as unfinished.
fn mark_unfinished(cx: &Context, work: &mut Vec<Item>, change: &Change, live: &Json) {
    let Some(table) = change.table.find(ClusterPools::NODE_POOL.name()).and_then(|row| row.table()) else { return };
    let in_doubt = doubted(cx);
    for (config, planned) in blocks(&change.config).zip(blocks(&change.planned)) {
        let Some(name) = planned.get(Pool::NAME) else { continue };
        let Some(prior) = blocks(&change.prior).find(|prior| prior.get(Pool::NAME) == Some(name)) else { continue };
        let is_live = items(&live["nodePools"]).iter().any(|pool| pool["name"] == name);
        let was_begun = change.unfinished == Some(Unfinished::Create) || in_doubt.iter().any(|it| it == name);
        let has_stand_ins = !MARK.stand_ins(name, items(&live["nodePools"])).is_empty();
        let is_removed_anyway = name == DEFAULT_POOL && change.planned.has(ClusterPools::REMOVE_DEFAULT_NODE_POOL);
        if is_removed_anyway || !(has_stand_ins || was_begun && is_live) {
            continue;
        }
        let mut pool = Change::update(table, config.clone(), prior.clone(), planned.clone(), &Memory::default());
        pool.unfinished = change.unfinished;
        work.retain(|item| !matches!(item, Item::Changed(other) if other.prior.get(Pool::NAME) == Some(name)));
        let before_removals = work.iter().position(|item| matches!(item, Item::Removed(_))).unwrap_or(work.len());
        work.insert(before_removals, Item::Changed(pool));
    }
}

async fn in_doubt_until_done(cx: &Context, name: &str, operation: impl Future<Output = Result<()>>) -> Result<()> {
    let mut others = doubted(cx);
    others.retain(|other| other != name);
    cx.note(IN_DOUBT, [others.clone(), vec![name.to_owned()]].concat());
    operation.await?;
    cx.note(IN_DOUBT, if others.is_empty() { Json::Null } else { others.into() });
    Ok(())
}

fn doubted(cx: &Context) -> Vec<String> {
    serde_json::from_value(cx.recall(IN_DOUBT)).unwrap_or_default()
}

fn blocks(cluster: &Object) -> impl Iterator<Item = &Object> {
    cluster.value(ClusterPools::NODE_POOL).items().iter().map(Value::object)
}
