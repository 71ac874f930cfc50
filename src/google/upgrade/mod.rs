//! What a plan looks up to judge the version of a cluster or a pool.

mod deprecations;
mod offer;

use std::sync::Arc;

pub use self::offer::Offer;
use super::address::Address;
use super::client::Google;
use crate::engine::versions::{is_alias_of, is_behind};
use crate::pools::{ControlPlane, Skew, SupportEnd};
use crate::runtime::{Context, Found, Inquiry, Phase};
use crate::schema::api::{items, text};
use crate::schema::{Json, Path, Report, Severity};

pub const SKEW: Skew = Skew(2);
const SERVER_CONFIG: &str = "container.getServerConfig";
const CLUSTER: &str = "container.clusters.get";

/// The lookups of one resource. `cluster` is the cluster's address, also when a pool is checked.
pub struct Lookups<'a> {
    google: &'a Google,
    cx: &'a Context,
    pub cluster: Address,
    pub inquiry: Inquiry<'a>,
}

impl<'a> Lookups<'a> {
    pub fn new(cx: &'a Context, google: &'a Google, address: &Address) -> Self {
        Self { google, cx, cluster: address.without_pool(), inquiry: Inquiry::new(cx) }
    }

    pub async fn offer(&self, channel: Option<&str>) -> Option<Offer> {
        self.inquiry.ask(SERVER_CONFIG, Offer::fetch(self.google, self.cx, &self.cluster, channel)).await
    }

    pub async fn live_cluster(&self) -> Option<Arc<Json>> {
        self.inquiry.ask(CLUSTER, self.google.cluster(self.cx, &self.cluster)).await
    }

    /// GKE gives the date only for the minor version that a cluster runs.
    pub async fn support_end(&self) -> Option<SupportEnd> {
        let fetch = async {
            let path = format!("{}:fetchClusterUpgradeInfo", self.cluster.path()?);
            self.google.get_path(self.cx, &self.cluster, &path).await
        };
        let info = self.inquiry.ask("container.fetchClusterUpgradeInfo", fetch).await?;
        // Despite its name, it may be only a date.
        let date = text(&info["endOfStandardSupportTimestamp"]).get(..10)?;
        Some(SupportEnd::On(format!("{date}T00:00:00Z").parse().ok()?))
    }

    pub async fn deprecations(&self, wanted: &str) -> Option<Vec<String>> {
        let lookup = self.google.deprecations(self.cx, &self.cluster, wanted);
        self.inquiry.ask("recommender.containerDiagnosisInsights.list", lookup).await
    }

    pub async fn check_pool(&self, name: Option<&str>, wanted: &str, at: Path, report: &mut Report) {
        // An apply plans each pool again. That would read the whole cluster every time, just before GKE checks too.
        if self.cx.phase() == Phase::Applying {
            return;
        }
        let read = async { self.google.cluster(self.cx, &self.cluster).await.found() };
        let live = self.inquiry.ask(CLUSTER, read).await.flatten().unwrap_or_default();
        let running = live["currentMasterVersion"].as_str();
        let control_plane = ControlPlane::after_apply(&self.cluster.id(), async { running.map(str::to_owned) }).await;
        let mut problem = control_plane.and_then(|control_plane| SKEW.check_pool(wanted, &control_plane));
        // The control plane's own version stays available to its pools after the location has dropped it.
        if problem.is_none() && !is_alias_of(wanted, running.unwrap_or_default()) {
            let missing = self.offer(None).await.and_then(|it| it.check_exists(wanted, "validNodeVersions"));
            problem = missing.map(|problem| (Severity::Error, problem));
        }
        if let Some((severity, problem)) = problem {
            report.add(severity, at.clone(), format!("Invalid value for {at}"), problem);
        }
        if let Some(pool) = items(&live["nodePools"]).iter().find(|pool| pool["name"].as_str() == name) {
            warn_of_downgrade(pool, wanted, at, report);
        }
    }
}

/// State may hold an alias such as `1.33`, and then the diff does not show that the new version is an earlier one.
fn warn_of_downgrade(pool: &Json, wanted: &str, at: Path, report: &mut Report) {
    let (name, running) = (text(&pool["name"]), text(&pool["version"]));
    if is_behind(wanted, running) {
        let detail = format!("It runs {running}, and {at} takes it back to {wanted}. Write {running} to stay there.");
        report.warn(at, format!("This change downgrades pool {name:?}"), detail);
    }
}
