//! Configurations that are known to work, taken from the acceptance cases, which between them set every attribute.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use anyhow::Result;
use kaas_harness::case::Case;
use kaas_harness::pattern::lookup;
use kaas_harness::{Block, project_root, regex};
use regex_lite::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::evaluate::Locals;

/// Captures the address, and the path within it.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| regex(r"\$\{(kaas_\w+\.\w+)\.?([^}]*)\}"));

const UNFIT: [&str; 2] = [
    // Its resources need others without referring to them, so their creation would only wait.
    "eks/first_access_entry",
    // It writes a value that the cloud leaves out, so its state is meant to differ from the cloud.
    "gke/idle_settings",
];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    pub address: String,
    pub config: Json,
}

/// One resource, and those that it refers to in the order of their creation.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scene {
    pub needs: Vec<Declared>,
    pub subject: Declared,
    /// Of the subject's configuration.
    pub fingerprint: u64,
    /// It is from `scenes/`, where blocks borrowed from other resources are sure to fit.
    pub is_made_for_the_walk: bool,
}

/// A scene for each different resource block in the cloud's cases, and in its file under `scenes/`.
pub fn of_cloud(cloud: &str) -> Result<Vec<Scene>> {
    let (mut scenes, mut seen) = (Vec::new(), BTreeSet::new());
    let names = Case::names().into_iter().filter(|name| name.starts_with(cloud) && !UNFIT.contains(&name.as_str()));
    let own = fs::read_to_string(project_root().join(format!("tests/walk/scenes/{cloud}.hcl")))?;
    for case in names.map(|name| Case::load(&name)).chain([Case::parse(cloud, &own)]) {
        let case = case?;
        for step in case.steps.iter().filter(|step| step.settles()) {
            let locals = Locals::of(&step.config);
            let blocks = step.config.blocks.iter().filter(|block| is_plain_resource(block));
            let configs = blocks.map(|block| (block.address(), locals.block(block))).collect();
            let found = scenes_of(&configs, case.name == cloud);
            scenes.extend(found.filter(|scene| seen.insert(scene.fingerprint)));
        }
    }
    Ok(scenes)
}

fn is_plain_resource(block: &Block) -> bool {
    let is_plain = ["count", "for_each", "provider"].iter().all(|name| !block.attributes.contains_key(*name));
    is_plain && block.address().starts_with("kaas_")
}

fn scenes_of(configs: &BTreeMap<String, Json>, is_made_for_the_walk: bool) -> impl Iterator<Item = Scene> {
    configs.keys().filter_map(move |address| {
        let mut needs = Vec::new();
        gather(address, configs, &mut needs)?;
        let subject = needs.pop()?;
        Some(Scene { fingerprint: hash(&subject.config.to_string()), subject, needs, is_made_for_the_walk })
    })
}

/// Adds the resource after all that it refers to.
fn gather(address: &str, configs: &BTreeMap<String, Json>, found: &mut Vec<Declared>) -> Option<()> {
    let config = configs.get(address)?;
    for reference in REFERENCE.captures_iter(&config.to_string()) {
        gather(&reference[1], configs, found)?;
    }
    if found.iter().all(|declared| declared.address != address) {
        found.push(Declared { address: address.into(), config: config.clone() });
    }
    Some(())
}

/// The configuration with its references looked up in `states`, which are by address.
pub fn resolved(config: &Json, states: &Json) -> Json {
    let value = |reference: &Captures| lookup(&states[&reference[1]], &reference[2]).as_str().unwrap_or("").to_owned();
    match config {
        Json::String(text) => REFERENCE.replace_all(text, value).into(),
        Json::Array(items) => items.iter().map(|item| resolved(item, states)).collect(),
        Json::Object(fields) => fields.iter().map(|(name, field)| (name, resolved(field, states))).collect(),
        other => other.clone(),
    }
}

pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
