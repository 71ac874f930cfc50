//! The settings that Autopilot decides by itself. Modules write them anyway, so they warn and are not refused.

use super::autoscaling::{ClusterAutoscaling, Provisioning, ProvisioningDefaults};
use super::mode::ClusterMode;
use super::network::{Dns, NetworkFeatures};
use crate::engine::Change;
use crate::schema::{Json, Key, Report};

const DEFAULTS: Key<Option<ProvisioningDefaults>> =
    Provisioning::CLUSTER_AUTOSCALING.dot(ClusterAutoscaling::AUTO_PROVISIONING_DEFAULTS);

const NEVER_SENT: [Key; 5] = [
    Provisioning::CLUSTER_AUTOSCALING.dot(ClusterAutoscaling::ENABLED).any(),
    Provisioning::CLUSTER_AUTOSCALING.dot(ClusterAutoscaling::AUTOSCALING_PROFILE).any(),
    DEFAULTS.dot(ProvisioningDefaults::DISK_SIZE).any(),
    DEFAULTS.dot(ProvisioningDefaults::DISK_TYPE).any(),
    DEFAULTS.dot(ProvisioningDefaults::IMAGE_TYPE).any(),
];

const SENT_AT_CREATION_ONLY: [Key; 3] = [
    NetworkFeatures::DNS_CONFIG.dot(Dns::CLUSTER_DNS).any(),
    NetworkFeatures::DNS_CONFIG.dot(Dns::CLUSTER_DNS_SCOPE).any(),
    NetworkFeatures::DNS_CONFIG.dot(Dns::CLUSTER_DNS_DOMAIN).any(),
];

/// Takes them out of the body that creates an Autopilot cluster, where their defaults have put them.
pub fn drop_what_it_decides(create: &Change, body: &mut Json) {
    for row in NEVER_SENT.into_iter().filter_map(|key| create.table.lookup(key)) {
        row.api.path.put(body, Json::Null);
    }
}

pub fn warn_of_overruled(change: &Change, report: &mut Report) {
    if !change.config.has(ClusterMode::ENABLE_AUTOPILOT) {
        return;
    }
    let mut keys = NEVER_SENT.to_vec();
    if !change.is_create() {
        keys.extend(SENT_AT_CREATION_ONLY);
    }
    for key in keys {
        let written = change.config.value(key);
        let is_a_choice = !written.is_empty() && !written.as_str().is_some_and(|it| it.ends_with("UNSPECIFIED"));
        if is_a_choice && written != change.prior.value(key) {
            report.warn(key, format!("Autopilot decides {key} by itself"), "The value is not sent. Remove it.");
        }
    }
}
