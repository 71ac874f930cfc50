//! The image cleaner, and its interval, which modules write whether the cleaner is on or not.
//!
//! azurerm does not send it while the cleaner is off, and keeps it in state. kaas keeps it there too, or azurerm would
//! plan an update when it gets the cluster back. So the interval must travel with the edit that turns the cleaner on.

use serde_json::json;

use crate::schema::Restart::Nothing;
use crate::schema::api::merge;
use crate::schema::{Block, Json, Object, Site};

#[derive(Block)]
pub struct ImageCleaner {
    /// Whether unused and vulnerable images are removed from the nodes.
    #[attr(zero_is_unset, api("securityProfile.imageCleaner.enabled"), restarts(Nothing))]
    #[attr(write_with(write_switch))]
    pub image_cleaner_enabled: Option<bool>,
    /// Hours between runs of the image cleaner.
    #[attr(zero_is_unset, range(24, 2160), default_in(3, 48), api("securityProfile.imageCleaner.intervalHours"))]
    #[attr(platform("AKS sets it to a week."), clear("168"), kept_if(has_no_cleaner, "the image cleaner is off"))]
    #[attr(restarts(Nothing))]
    pub image_cleaner_interval_hours: Option<i64>,
}

pub fn keep_unsent_interval(state: &mut Object, prior: &Object, document: &Json) {
    let was_never_sent = document["properties"]["securityProfile"]["imageCleaner"].is_null();
    let is_off = prior.value(ImageCleaner::IMAGE_CLEANER_ENABLED).is_zero();
    if was_never_sent && is_off && prior.has(ImageCleaner::IMAGE_CLEANER_INTERVAL_HOURS) {
        state.set(
            ImageCleaner::IMAGE_CLEANER_INTERVAL_HOURS,
            prior.value(ImageCleaner::IMAGE_CLEANER_INTERVAL_HOURS).clone(),
        );
    }
}

fn write_switch(cluster: &Object, properties: &mut Json) {
    let is_on = cluster.get(ImageCleaner::IMAGE_CLEANER_ENABLED) == Some(true);
    if !is_on && properties["securityProfile"]["imageCleaner"].is_null() {
        return;
    }
    let mut cleaner = json!({ "enabled": is_on });
    if let Some(hours) = cluster.get(ImageCleaner::IMAGE_CLEANER_INTERVAL_HOURS).filter(|hours| *hours > 0) {
        cleaner["intervalHours"] = hours.into();
    }
    merge(properties, json!({ "securityProfile": { "imageCleaner": cleaner } }));
}

fn has_no_cleaner(site: &Site) -> bool {
    site.block.value(ImageCleaner::IMAGE_CLEANER_ENABLED).is_zero()
}
