//! Combinations of a pool's settings that AKS would refuse.

use super::settings::{PoolSettings, UpgradeSettings};
use super::table::{NO_PRICE_CAP, NodePool};
use crate::azure::aks::power::{Power, is_stopped};
use crate::schema::{Object, Report};

const LONGEST_WINDOWS_NAME: usize = 6;

pub fn settings_agree(pool: &Object, report: &mut Report) {
    spot_settings_fit(pool, report);
    os_settings_fit(pool, report);
    system_pools_are_dependable(pool, report);
}

fn spot_settings_fit(pool: &Object, report: &mut Report) {
    let price = pool.get(NodePool::SPOT_MAX_PRICE).filter(|price| *price != NO_PRICE_CAP);
    if price.is_some_and(|price| price <= 0.0) {
        report.error(NodePool::SPOT_MAX_PRICE, "Invalid spot_max_price", "It must be above zero, or -1 for no cap.");
    }
    let upgrade = PoolSettings::UPGRADE_SETTINGS;
    let pace = [upgrade.dot(UpgradeSettings::MAX_SURGE), upgrade.dot(UpgradeSettings::MAX_UNAVAILABLE)];
    match pool.get(NodePool::PRIORITY) {
        Some("Spot") => {
            for key in pace.into_iter().filter(|key| pool.has(*key)) {
                report.error(key, format!("A spot pool takes no {}", key.name()), "Remove it.");
            }
        }
        Some(_) => {
            let written = [
                (NodePool::EVICTION_POLICY.any(), pool.has(NodePool::EVICTION_POLICY)),
                (NodePool::SPOT_MAX_PRICE.any(), price.is_some()),
            ];
            for (key, _) in written.into_iter().filter(|(_, is_written)| *is_written) {
                report.error(key, format!("{key} is for spot pools"), "Set priority to Spot, or remove it.");
            }
        }
        None => {}
    }
}

fn os_settings_fit(pool: &Object, report: &mut Report) {
    let Some(is_windows) = pool.get(NodePool::OS_TYPE).map(|os| os == "Windows") else { return };
    if pool.get(PoolSettings::OS_SKU).is_some_and(|sku| sku.starts_with("Windows") != is_windows) {
        report.error(PoolSettings::OS_SKU, "os_sku does not fit os_type", "Both must be Windows, or both Linux.");
    }
    if !is_windows {
        return;
    }
    if pool.get(PoolSettings::OS_SKU) == Some("Windows2025") && pool.get(PoolSettings::FIPS_ENABLED) == Some(false) {
        report.error(PoolSettings::FIPS_ENABLED, "Windows2025 has only a FIPS image", "Set fips_enabled to true.");
    }
    if pool.get(NodePool::MODE) == Some("Gateway") {
        report.error(NodePool::MODE, "A gateway pool needs Linux nodes", "Set os_type to Linux.");
    }
    if pool.has(PoolSettings::LINUX_OS_CONFIG) {
        report.error(PoolSettings::LINUX_OS_CONFIG, "A Windows pool takes no linux_os_config", "Remove the block.");
    }
    if pool.get(PoolSettings::NAME).is_some_and(|name| name.len() > LONGEST_WINDOWS_NAME) {
        let detail = format!("It may have at most {LONGEST_WINDOWS_NAME} characters.");
        report.error(PoolSettings::NAME, "The name is too long for a Windows pool", detail);
    }
}

fn system_pools_are_dependable(pool: &Object, report: &mut Report) {
    let is_unfit = pool.get(NodePool::PRIORITY) == Some("Spot") || pool.get(NodePool::OS_TYPE) == Some("Windows");
    if pool.get(NodePool::MODE) == Some("System") && is_unfit {
        report.error(NodePool::MODE, "A system pool needs regular Linux nodes", "Set mode to User.");
    }
    if pool.get(NodePool::MODE) == Some("System") && is_stopped(pool) {
        report.error(Power::POWER_STATE, "Only a user pool can be stopped", "Set mode to User, or stop the cluster.");
    }
}
