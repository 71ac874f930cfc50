//! The lifecycle of `kaas_eks_node_group`.

use async_trait::async_trait;

use super::table::NodeGroup;
use super::{checks, footprint, name, read_ahead, requests, rotation, upgrade};
use crate::aws::client::{Aws, Eks, texts};
use crate::aws::fields::Identified;
use crate::aws::id_format::IdFormat;
use crate::aws::resource::{EksType, child_spec};
use crate::aws::wait;
use crate::engine::Change;
use crate::pools::{self, names};
use crate::provider::IdentityPart::{Optional, Required};
use crate::provider::{Cloud, Spec, Timeouts};
use crate::runtime::{Found, Result};
use crate::schema::{Json, Object, Report};

#[async_trait]
impl EksType for NodeGroup {
    const SPEC: Spec = Spec {
        timeouts: Timeouts(&[("create", 60), ("update", 60), ("delete", 60)]),
        import_forms: &["CLUSTER:NODE_GROUP", "CLUSTER:NODE_GROUP@REGION"],
        identity: &[Required("cluster_name"), Required("node_group_name"), Optional("region"), Optional("account_id")],
        footprint: Some(footprint::of_group),
        ..child_spec::<Self>("kaas_eks_node_group", "aws_eks_node_group").pool()
    };
    const ID_FORMAT: IdFormat = IdFormat { parts: &["cluster_name", "node_group_name"], separator: ":" };

    fn fill_name(group: &mut Object) {
        if !group.has(Self::NODE_GROUP_NAME) && !group.has(Identified::ID) {
            group.set(Self::NODE_GROUP_NAME, names::generate(group.get(Self::NODE_GROUP_NAME_PREFIX)));
        }
        if !group.has(Self::NODE_GROUP_NAME_PREFIX) {
            let prefix = group.get(Self::NODE_GROUP_NAME).and_then(names::prefix_of).unwrap_or_default().to_owned();
            group.set(Self::NODE_GROUP_NAME_PREFIX, prefix);
        }
    }

    async fn describe(eks: &Eks<'_>, name: &str) -> Result<Json> {
        eks.get("nodegroup", |sdk| sdk.describe_nodegroup().cluster_name(&eks.cluster).nodegroup_name(name).send())
            .await
    }

    async fn read(eks: &Eks<'_>, name: &str, state: &Object) -> Result<Json> {
        rotation::read(eks, name, state).await
    }

    fn was_refreshed(cloud: &Cloud<Aws>, _: &Eks<'_>) {
        read_ahead::start(cloud);
    }

    async fn names(eks: &Eks<'_>) -> Result<Vec<String>> {
        let groups = eks.list("nodegroups", |sdk, page| {
            sdk.list_nodegroups().cluster_name(&eks.cluster).set_next_token(page).send()
        });
        groups.await.map(texts)
    }

    async fn check(eks: &Eks<'_>, change: &Change, report: &mut Report) -> Result<()> {
        checks::settings(change, report);
        pools::check_rotation(change, Self::NODE_GROUP_NAME, Self::TEMPORARY_NAME_FOR_ROTATION, report);
        upgrade::check(eks, change, report).await;
        Ok(())
    }

    async fn create(eks: &Eks<'_>, name: &str, change: &Change, body: Json) -> Result<()> {
        if !change.config.has(Self::NODE_GROUP_NAME) {
            return name::create_once(eks, name, body).await;
        }
        requests::launch(eks, &body).await?;
        wait::created::<Self>(eks, name).await
    }

    async fn update(eks: &Eks<'_>, name: &str, change: &Change) -> Result<()> {
        rotation::apply(eks, name, change).await
    }

    async fn delete(eks: &Eks<'_>, name: &str, state: &Object) -> Result<()> {
        if name::was_adopted(eks, name) {
            let detail = "It still had the tag of a group that is being created, so its successor took it over. \
                          That tag is now gone: replace it again to get new nodes.";
            eks.cx.warn(format!("Node group {name} was not replaced"), detail);
            return Ok(());
        }
        for stand_in in rotation::stand_ins(eks, name, state).await? {
            requests::delete(eks, &stand_in).await.found()?;
        }
        requests::delete(eks, name).await
    }
}
