//! The order of the calls that create, change and delete a cluster.

use async_trait::async_trait;
use serde_json::json;

use super::table::{ACCESS, ACCESS_MODES, AUTO_MODE, Cluster, ENCRYPTION, ENDPOINT, NETWORK, VERSION};
use super::{checks, footprint, upgrade};
use crate::aws::client::{Aws, Eks, texts};
use crate::aws::fields::Regional;
use crate::aws::id_format::IdFormat;
use crate::aws::resource::EksType;
use crate::aws::seen_groups::RefreshedCluster;
use crate::aws::tags::TAGS;
use crate::aws::{errors, wait};
use crate::engine::Change;
use crate::provider::IdentityPart::{Optional, Required};
use crate::provider::{Cloud, Spec, Timeouts};
use crate::runtime::Result;
use crate::schema::{ApiPath, Block, Call, Json, Object, Report};

/// EKS refuses a request that names only some of these.
const AUTO_MODE_SWITCHES: [&str; 3] = [
    "computeConfig.enabled",
    "storageConfig.blockStorage.enabled",
    "kubernetesNetworkConfig.elasticLoadBalancing.enabled",
];

/// A cluster can show again after it was first reported missing.
const ABSENCES_TO_BE_SURE: usize = 3;

#[async_trait]
impl EksType for Cluster {
    const SPEC: Spec = Spec {
        timeouts: Timeouts(&[("create", 30), ("update", 60), ("delete", 15)]),
        import_forms: &["CLUSTER", "CLUSTER@REGION"],
        identity: &[Required("name"), Optional("region"), Optional("account_id")],
        list: Some(Regional::table),
        official_version: 1,
        footprint: Some(footprint::of_cluster),
        ..Spec::new("kaas_eks_cluster", "aws_eks_cluster", Self::table).cluster()
    };
    const ID_FORMAT: IdFormat = IdFormat { parts: &["name"], separator: ":" };

    async fn describe(eks: &Eks<'_>, _: &str) -> Result<Json> {
        eks.describe_cluster().await
    }

    fn was_refreshed(_: &Cloud<Aws>, eks: &Eks<'_>) {
        let cluster = RefreshedCluster { region: eks.region.clone(), name: eks.cluster.clone() };
        eks.aws.seen_groups.refreshed_clusters.lock().push(cluster);
    }

    async fn names(eks: &Eks<'_>) -> Result<Vec<String>> {
        eks.list("clusters", |sdk, page| sdk.list_clusters().set_next_token(page).send()).await.map(texts)
    }

    async fn check(eks: &Eks<'_>, change: &Change, report: &mut Report) -> Result<()> {
        checks::auto_mode(change, report);
        upgrade::check(eks, change, report).await;
        Ok(())
    }

    async fn create(eks: &Eks<'_>, name: &str, _: &Change, mut body: Json) -> Result<()> {
        complete(AUTO_MODE, &mut body, &Json::Null);
        eks.write(&body, |sdk| sdk.create_cluster().send()).await?;
        wait::created::<Self>(eks, name).await
    }

    async fn update(eks: &Eks<'_>, name: &str, change: &Change) -> Result<()> {
        let _turn = eks.cx.exclusive(&eks.key()).await?;
        let live = wait::ready::<Self>(eks, name).await?;
        for (call, mut body) in change.calls(&live) {
            complete(call, &mut body, &live);
            match call {
                TAGS => {}
                VERSION => upgrade::apply(eks, change).await?,
                // An update that was interrupted may have done this, and EKS refuses a repeat.
                ENCRYPTION if live["encryptionConfig"][0].is_object() => {}
                ACCESS => {
                    for mode in access_steps(&live, &body) {
                        send(eks, call, &json!({ "accessConfig": { "authenticationMode": mode } })).await?;
                    }
                }
                _ => send(eks, call, &body).await?,
            }
        }
        Ok(())
    }

    async fn delete(eks: &Eks<'_>, name: &str, _: &Object) -> Result<()> {
        let _turn = eks.cx.exclusive(&eks.key()).await?;
        eks.write(&Json::Null, |sdk| sdk.delete_cluster().name(&eks.cluster).send()).await?;
        wait::deleted::<Self>(eks, name, ABSENCES_TO_BE_SURE).await
    }
}

async fn send(eks: &Eks<'_>, call: Call, body: &Json) -> Result<()> {
    let name = &eks.cluster;
    let reply = match call {
        ENCRYPTION => eks.write(body, |sdk| sdk.associate_encryption_config().cluster_name(name).send()).await,
        _ => eks.write(body, |sdk| sdk.update_cluster_config().name(name).send()).await,
    };
    match reply {
        Err(error) if errors::says_nothing_to_do(&error) => Ok(()),
        reply => eks.finish(call.name, reply?, |update| update).await,
    }
}

/// Adds the live values that travel with an edit, so that no request depends on what EKS does with one left out.
fn complete(call: Call, body: &mut Json, live: &Json) {
    let companions: &[&str] = match call {
        AUTO_MODE => &["computeConfig"],
        NETWORK => &["resourcesVpcConfig.subnetIds", "resourcesVpcConfig.securityGroupIds"],
        ENDPOINT => &[
            "resourcesVpcConfig.endpointPublicAccess",
            "resourcesVpcConfig.endpointPrivateAccess",
            "resourcesVpcConfig.publicAccessCidrs",
        ],
        _ => &[],
    };
    for path in companions.iter().map(|path| ApiPath::parse(path)) {
        if path.get(body).is_null() && *path.get(live) != json!([]) {
            path.put(body, path.get(live).clone());
        }
    }
    for path in AUTO_MODE_SWITCHES.map(ApiPath::parse).iter().filter(|_| call == AUTO_MODE) {
        if path.get(body).is_null() {
            path.put(body, (*path.get(live) == true).into());
        }
    }
}

/// The modes to pass through, since EKS moves one step at a time.
fn access_steps(live: &Json, wanted: &Json) -> &'static [&'static str] {
    let position =
        |side: &Json| ACCESS_MODES.iter().position(|mode| side["accessConfig"]["authenticationMode"] == *mode);
    ACCESS_MODES.get(position(live).unwrap_or(0) + 1..=position(wanted).unwrap_or(0)).unwrap_or_default()
}
