//! The `kaas_gke_cluster` data source.

use async_trait::async_trait;

use super::document::keep_link_version;
use super::pools::ClusterPools;
use super::table::Cluster;
use crate::google::address::{Common, Place};
use crate::google::client::Google;
use crate::google::fields::Name;
use crate::google::pool::document::Sizes;
use crate::provider::{Cloud, DataSource, Spec};
use crate::runtime::{Context, Result};
use crate::schema::{Block, Json, Object, Table};

/// A GKE cluster that exists already.
#[derive(Block)]
struct ExistingCluster {
    /// Name of the cluster.
    #[attr(local)]
    name: Name,
    #[attr(flatten)]
    place: Place,
    #[attr(flatten, view, adjust(show_what_is_live), without(ClusterPools::NODE_POOLS_DECLARED))]
    cluster: Cluster,
}

fn show_what_is_live(cluster: &mut Table) {
    cluster.at(Cluster::DELETION_PROTECTION).default = None;
    for key in [Cluster::RESOURCE_LABELS, Cluster::TERRAFORM_LABELS] {
        let row = cluster.at(key).api("resourceLabels");
        (row.source, row.entries) = Default::default();
    }
}

pub struct ClusterLookup(pub Cloud<Google>);

#[async_trait]
impl DataSource for ClusterLookup {
    fn spec(&self) -> Spec {
        Spec::new("kaas_gke_cluster", "google_container_cluster", ExistingCluster::table)
    }

    async fn read(&self, cx: &Context, object: &mut Object) -> Result<Json> {
        let google = self.0.get()?;
        let name = object.need(ExistingCluster::NAME)?.to_owned();
        let address = google.address_to_look_up(object, &name)?;
        object.set(Common::ID, address.id());
        object.set(Common::DELETION_POLICY, "");
        google.fill_deletion_policy(object);
        let mut cluster = Json::clone(&*google.cluster(cx, &address).await?);
        keep_link_version(&mut cluster, object);
        if let Some(Json::Array(pools)) = cluster.get_mut("nodePools") {
            google
                .complete_pools(cx, pools.iter_mut().map(|pool| (pool, Object::empty())).collect(), Sizes::Fetch)
                .await?;
        }
        Ok(cluster)
    }
}
