//! Reads the groups of a fleet's other clusters while the CLI is still asking about the first.
//!
//! EKS describes one group in each request, and the CLI asks about ten objects at a time. A root that manages one
//! cluster's groups mostly manages the others' too, and their reads then find the replies waiting.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::survey;
use crate::aws::client::Aws;
use crate::aws::fields::Regional;
use crate::aws::seen_groups::RefreshedCluster;
use crate::provider::Cloud;
use crate::runtime::{Context, Result};
use crate::schema::Object;

/// With a handful of groups in each, this makes about as many requests at a time as the CLI's own reads.
const CLUSTERS_AT_A_TIME: usize = 3;
/// A survey that is slower is being throttled, and reading ahead would then take from the reads that the CLI waits for.
const PATIENCE: Duration = Duration::from_secs(5);

/// Starts on the clusters that have been refreshed, unless it is at work already. Its first failure ends it for good.
pub fn start(cloud: &Cloud<Aws>) {
    let Ok(seen) = cloud.get().map(|aws| &aws.seen_groups) else { return };
    if seen.refreshed_clusters.lock().is_empty() || seen.is_read_ahead_taken.swap(true, Ordering::SeqCst) {
        return;
    }
    let cloud = cloud.clone();
    tokio::spawn(async move {
        if let Err(error) = read_all(&cloud).await {
            tracing::debug!("no longer reading ahead: {error}");
        }
    });
}

async fn read_all(cloud: &Cloud<Aws>) -> Result<()> {
    let aws = cloud.get()?;
    // The CLI works from the first cluster onwards, so this takes the last.
    let clusters = std::iter::from_fn(|| aws.seen_groups.refreshed_clusters.lock().pop());
    stream::iter(clusters).map(Ok).try_for_each_concurrent(CLUSTERS_AT_A_TIME, |cluster| read(aws, cluster)).await?;
    aws.seen_groups.is_read_ahead_taken.store(false, Ordering::SeqCst);
    Ok(())
}

async fn read(aws: &Aws, RefreshedCluster { region, name }: RefreshedCluster) -> Result<()> {
    let cx = Context::lasting(PATIENCE);
    let eks = aws.eks(&cx, &Object::default().with(Regional::REGION, region), &name).await?;
    cx.run(survey::marked_groups(&eks, None)).await.map(drop)
}
