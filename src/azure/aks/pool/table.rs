//! The rows of `kaas_aks_node_pool`.

use super::settings::{POOL, PoolSettings, leaves_linux};
use crate::azure::aks::edits::always;
use crate::azure::aks::power::{Power, is_stopping, leave_running_unwritten};
use crate::azure::arm::ApiAccess;
use crate::azure::fields::{ClusterId, fold_enumerations};
use crate::schema::Restart::{Nothing, Pool};
use crate::schema::codec::Codec;
use crate::schema::{Block, Site, Table};

/// The spot price that means "up to the regular price".
pub const NO_PRICE_CAP: f64 = -1.0;

/// A pool of nodes in an AKS cluster, beside the cluster's default pool.
#[derive(Block)]
#[block(api("properties"), update(POOL), adjust(shape_node_pool), generates(leave_running_unwritten))]
pub struct NodePool {
    /// Azure resource id of the pool.
    #[attr(output, local)]
    pub id: String,
    /// Azure resource id of the cluster that the pool belongs to.
    #[attr(local, locates)]
    pub kubernetes_cluster_id: ClusterId,
    #[attr(flatten)]
    pub settings: PoolSettings,
    /// Whether the pool may host the cluster's own pods (`System`), workloads only (`User`), or the static
    /// egress gateway (`Gateway`), which `api_overlay` turns on in the cluster.
    #[attr(default("User"), one_of(&["User", "System", "Gateway"]), restarts(Nothing))]
    pub mode: String,
    /// Operating system family of the nodes.
    #[attr(default("Linux"), one_of(&["Linux", "Windows"]), force_new)]
    pub os_type: String,
    /// Whether the nodes are regular machines, or spot machines that Azure may take back.
    #[attr(default("Regular"), one_of(&["Regular", "Spot"]), force_new, api("scaleSetPriority"))]
    pub priority: String,
    /// Whether an evicted spot node is deleted or only stopped.
    #[attr(one_of(&["Delete", "Deallocate"]), force_new, api("scaleSetEvictionPolicy"))]
    #[attr(platform("AKS gives a spot pool `Delete`."), sticky)]
    pub eviction_policy: Option<String>,
    /// Highest hourly price of a spot node in US dollars, or -1 for the regular price.
    #[attr(default(NO_PRICE_CAP), force_new)]
    pub spot_max_price: f64,
    #[attr(force_new)]
    pub windows_profile: Option<PoolWindowsProfile>,
    /// Image that the nodes run.
    #[attr(output, moves_with(PoolSettings::ORCHESTRATOR_VERSION), moves_with(PoolSettings::OS_SKU))]
    #[attr(moves_with(PoolSettings::FIPS_ENABLED), moves_on_rotation)]
    pub node_image_version: String,
    /// State of the last operation on the pool.
    #[attr(output, progress)]
    pub provisioning_state: String,
    #[attr(flatten)]
    pub power: Power,
    #[attr(flatten)]
    pub api: ApiAccess,
}

/// Settings of Windows nodes.
#[derive(Block)]
pub struct PoolWindowsProfile {
    /// Whether pods' outgoing traffic takes the node's address.
    #[attr(default(true), api("disableOutboundNat"), codec(Codec::Inverted))]
    pub outbound_nat_enabled: bool,
}

fn shape_node_pool(table: &mut Table) {
    table.at(PoolSettings::NAME).local().locates();
    table.at(PoolSettings::OS_SKU).force_new_if(leaves_linux, "it changes from or to a Windows image");
    table.at(Power::POWER_STATE).restarts_if(is_stopping, Pool, "it becomes `Stopped`, which ends them");
    let is_usual = |site: &Site| site.before.as_str() == Some("OCIContainer");
    let runtime = table.at(PoolSettings::WORKLOAD_RUNTIME).optional().clear(r#""OCIContainer""#);
    runtime.platform_if(is_usual, "Most clients write the usual runtime out, and AKS then reports it.");
    table.at(ApiAccess::API_OVERLAY).overlay(|_, path| ApiAccess::route(POOL, path)).restarts_if(
        always,
        Pool,
        "a path that it names needs that",
    );
    fold_enumerations(table);
}
