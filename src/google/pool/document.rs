//! Completes a pool's reply with what state needs and the container API does not say.

use std::sync::LazyLock;

use serde_json::json;

use super::hardware::{Accelerator, is_filler};
use super::node_config::{NodeConfig, SANDBOX_PREFIX, Taint, starts_with};
use super::table::{GROUP_LINKS, NODE_COUNT, Pool};
use crate::engine::request_body;
use crate::google::client::Google;
use crate::google::groups::Groups;
use crate::runtime::{Cause, Context, Result};
use crate::schema::api::{items, text};
use crate::schema::{Block, Json, Object, Table, Value};

/// Starts the keys of the taints that GKE adds to GPU, TPU, Arm, Windows and sandbox pools.
const GKE_TAINTS: [&str; 5] =
    ["nvidia.com/gpu", "google.com/tpu", "kubernetes.io/arch", "node.kubernetes.io/os", SANDBOX_PREFIX];

const WITHOUT_COMPUTE: &str = "node_count stays as it was last seen, so a resize from outside goes unnoticed. Grant \
    compute.instanceGroupManagers.list on the project, or set ignore_node_count_changes = true.";

/// What a read does about the pools' sizes.
#[derive(Clone, Copy, PartialEq)]
pub enum Sizes {
    /// Each is fetched, unless its pool ignores changes of it.
    Fetch,
    Keep,
}

impl Google {
    /// Adds the sizes, which only Compute knows. Each pool comes with its state as it was last seen or planned.
    pub async fn complete_pools(&self, cx: &Context, pools: Vec<(&mut Json, &Object)>, sizes: Sizes) -> Result<()> {
        let is_counted = |state: &Object| sizes == Sizes::Fetch && !state.has(Pool::IGNORE_NODE_COUNT_CHANGES);
        let counted: Vec<&Json> =
            pools.iter().filter(|(_, state)| is_counted(state)).map(|(pool, _)| &**pool).collect();
        let groups = match self.groups(cx, &counted).await {
            Ok(groups) => Some(groups),
            Err(error) if error.cause == Cause::Refused => {
                cx.warn("Node counts were not read", format!("{error}\n\n{WITHOUT_COMPUTE}"));
                None
            }
            Err(error) => return Err(error),
        };
        for (pool, state) in pools {
            restore_fillers(&mut pool["config"], state.value(Pool::NODE_CONFIG).object());
            match &groups {
                _ if !is_counted(state) => keep_count(pool, state),
                Some(groups) => add_groups(pool, groups),
                None => {
                    keep_count(pool, state);
                    add_links_by_name(pool);
                }
            }
        }
        Ok(())
    }
}

fn add_groups(pool: &mut Json, groups: &Groups) {
    let managers = items(&pool["instanceGroupUrls"]).iter();
    let own: Vec<_> = managers.filter_map(|manager| groups.get_key_value(text(manager))).collect();
    let nodes: i64 = own.iter().map(|(_, group)| group.size).sum();
    pool[NODE_COUNT] = json!(nodes.checked_div(own.len() as i64).unwrap_or_default());
    pool["instanceGroupUrls"] = own.iter().map(|(manager, _)| manager.as_str()).collect();
    pool[GROUP_LINKS] = own.iter().map(|(_, group)| group.link.clone()).collect();
}

fn keep_count(pool: &mut Json, state: &Object) {
    pool[NODE_COUNT] = json!(state.get(Pool::NODE_COUNT).or(pool["initialNodeCount"].as_i64()));
}

/// Compute names a managed group after its manager.
fn add_links_by_name(pool: &mut Json) {
    let group = |manager: &Json| text(manager).replace("/instanceGroupManagers/", "/instanceGroups/");
    pool[GROUP_LINKS] = items(&pool["instanceGroupUrls"]).iter().map(group).collect();
}

/// Puts back the accelerators that were written with a count of 0, and so never sent.
pub fn restore_fillers(config: &mut Json, node_config: &Object) {
    static TABLE: LazyLock<&Table> = LazyLock::new(|| Accelerator::table().resolve());
    let written = node_config.value(NodeConfig::GUEST_ACCELERATOR).items();
    for (index, filler) in written.iter().enumerate().filter(|(_, accelerator)| is_filler(accelerator)) {
        let mut accelerators = items(&config["accelerators"]).to_vec();
        accelerators.insert(index.min(accelerators.len()), request_body(&TABLE, filler.object()));
        config["accelerators"] = accelerators.into();
    }
}

/// An import has no written taints to go by, so it takes all but GKE's.
pub fn import_taints(holder: &mut Object) {
    let Some(node_config) = holder.get(Pool::NODE_CONFIG) else { return };
    let is_gkes = |taint: &Value| GKE_TAINTS.iter().any(|prefix| starts_with(taint.object().value(Taint::KEY), prefix));
    let taints = node_config.value(NodeConfig::EFFECTIVE_TAINTS).filter_entries(|taint| !is_gkes(taint));
    holder.set(Pool::NODE_CONFIG.dot(NodeConfig::TAINT), taints);
}
