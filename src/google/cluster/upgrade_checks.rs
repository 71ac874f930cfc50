//! What a plan can tell of the versions that it gives a cluster and its pools.

use super::pools::ClusterPools;
use super::table::{Cluster, ReleaseChannel};
use super::upgrade::SOAK;
use crate::engine::Change;
use crate::engine::versions::{is_behind, minor};
use crate::google::address::{Address, DEFAULT_POOL};
use crate::google::client::Google;
use crate::google::pool::table::Pool;
use crate::google::upgrade::{Lookups, Offer, SKEW};
use crate::pools::{self, Planned, SupportEnd};
use crate::runtime::Context;
use crate::schema::api::{items, text};
use crate::schema::{Json, Object, Path, Report, Value};

/// Checks a cluster's minimum version, and the versions of its default pool and its inline pools.
pub async fn check(cx: &Context, google: &Google, address: &Address, change: &Change, report: &mut Report) {
    let lookups = Lookups::new(cx, google, address);
    let key = Cluster::MIN_MASTER_VERSION;
    if change.is_create() {
        check_new_control_plane(&lookups, &change.planned, report).await;
    } else if change.changed(key) {
        check_upgrade(&lookups, change, report).await;
    }
    for (name, path, version) in new_pool_versions(change) {
        lookups.check_pool(name, version, path, report).await;
    }
    lookups.inquiry.finish(key, report);
}

/// Each version that the plan gives a pool, after the pool's name and the version's path.
fn new_pool_versions(change: &Change) -> Vec<(Option<&str>, Path, &str)> {
    let mut paths = Vec::new();
    for index in 0..change.config.value(ClusterPools::NODE_POOL).items().len() {
        let member = |name| Path::from(ClusterPools::NODE_POOL).index(index).name(name);
        paths.push((change.planned.at(&member(Pool::NAME.name())).as_str(), member(Pool::VERSION.name())));
    }
    if !change.is_create() {
        paths.push((Some(DEFAULT_POOL), ClusterPools::NODE_VERSION.into()));
    }
    let held = change.prior.value(ClusterPools::NODE_POOL).items();
    let is_held = |version: &Value| held.iter().any(|pool| pool.object().value(Pool::VERSION) == version);
    let mut versions = Vec::new();
    for (name, path) in paths {
        let version = change.planned.at(&path);
        if !version.is_empty() && version != change.prior.at(&path) && !is_held(version) {
            versions.extend(version.as_str().map(|version| (name, path, version)));
        }
    }
    versions
}

async fn check_new_control_plane(lookups: &Lookups<'_>, planned: &Object, report: &mut Report) {
    let wanted = planned.get(Cluster::MIN_MASTER_VERSION).filter(|version| minor(version).is_some());
    Planned::at(wanted).note(&lookups.cluster.id());
    let Some(wanted) = wanted else { return };
    let Some(offer) = lookups.offer(channel(planned)).await else { return };
    match check_offer(&offer, wanted) {
        Some(problem) => refuse(problem, report),
        None if offer.is_extended_only(wanted) => warn_of_support(SupportEnd::Past, wanted, report),
        None => {}
    }
}

async fn check_upgrade(lookups: &Lookups<'_>, change: &Change, report: &mut Report) {
    let (key, id) = (Cluster::MIN_MASTER_VERSION, lookups.cluster.id());
    let running = change.prior.get(Cluster::MASTER_VERSION).unwrap_or_default();
    let written = change.planned.get(key).unwrap_or_default();
    let is_open = change.planned.value(key).is_unknown() || written == "latest";
    if is_open {
        Planned::Unknown.note(&id);
    }
    if written != "latest" && !is_behind(running, written) {
        return;
    }
    let offer = lookups.offer(channel(&change.planned)).await;
    let wanted = offer.as_ref().map_or(written, |offer| offer.resolve(written));
    if !is_behind(running, wanted) {
        return;
    }
    let steps = pools::steps(running, wanted);
    Planned::Steps(steps.clone()).note(&id);

    let is_patch = minor(running) == minor(wanted);
    let (live, support_end, deprecations) = tokio::join!(
        lookups.live_cluster(),
        async { if is_patch { lookups.support_end().await } else { None } },
        async { if is_patch { None } else { lookups.deprecations(wanted).await } },
    );
    let problem = offer
        .as_ref()
        .and_then(|offer| check_offer(offer, wanted).or_else(|| check_steps(offer, &steps)))
        .or_else(|| check_soak(&change.planned, &steps))
        .or_else(|| check_skew(live.as_deref()?, running, wanted));
    if let Some(problem) = problem {
        return refuse(problem, report);
    }
    let has_ended = offer.as_ref().is_some_and(|offer| offer.is_extended_only(wanted));
    if let Some(end) = support_end.or(has_ended.then_some(SupportEnd::Past)) {
        warn_of_support(end, wanted, report);
    }
    if let Some(lines) = deprecations.filter(|lines| !lines.is_empty()) {
        let detail = format!(
            "{}\n\nMove the callers on before you upgrade. The cluster's page in the console names them.",
            lines.join("\n")
        );
        report.warn(key, format!("The cluster uses what is deprecated on the way to {wanted}"), detail);
    }
}

fn channel(cluster: &Object) -> Option<&str> {
    cluster.get(Cluster::RELEASE_CHANNEL.dot(ReleaseChannel::CHANNEL))
}

fn check_offer(offer: &Offer, wanted: &str) -> Option<String> {
    offer.check_exists(wanted, "validMasterVersions").or_else(|| offer.check_channel(wanted))
}

fn check_steps(offer: &Offer, steps: &[String]) -> Option<String> {
    let (step, problem) = steps.iter().find_map(|step| Some((step, offer.check_channel(step)?)))?;
    Some(format!("The control plane cannot skip {step}. {problem}"))
}

fn check_soak(planned: &Object, steps: &[String]) -> Option<String> {
    if steps.len() == 1 || !planned.has(SOAK) {
        return None;
    }
    Some(format!(
        "With rollback_safe_upgrade, each minor version soaks before the next can begin. Choose {}, or remove that \
         block to make all the steps in one apply.",
        steps[0]
    ))
}

fn check_skew(cluster: &Json, running: &str, wanted: &str) -> Option<String> {
    let pools = items(&cluster["nodePools"]).iter().map(|pool| (text(&pool["name"]), text(&pool["version"])));
    let mut problem = SKEW.check_control_plane(running, wanted, &pools.collect::<Vec<_>>())?;
    if cluster["autopilot"]["enabled"] == true {
        problem += " Autopilot upgrades its pools by itself, so there it is enough to wait for them.";
    }
    Some(problem)
}

fn refuse(problem: String, report: &mut Report) {
    let key = Cluster::MIN_MASTER_VERSION;
    report.error(key, format!("Invalid value for {key}"), problem);
}

fn warn_of_support(end: SupportEnd, version: &str, report: &mut Report) {
    let then =
        "After that, GKE upgrades the cluster by itself, unless it is in the Extended channel, which costs more.";
    end.warn(version, then, Cluster::MIN_MASTER_VERSION, report);
}
