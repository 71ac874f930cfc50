//! What concurrent operations in one process share: the order of their writes, and their reads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use super::registry::Registry;
use super::{Context, Result};
use crate::schema::Json;

static QUEUES: Registry<Semaphore> = Registry::new();
static READS: Registry<OnceCell<Result<Arc<Json>>>> = Registry::new();
static LATEST: Registry<tokio::sync::Mutex<Option<Reading>>> = Registry::new();
static WRITING: AtomicBool = AtomicBool::new(false);

/// Divides evenly among any number of writers up to 16.
const SHARES: u32 = 720_720;

/// How many requests one operation makes at a time. It is the CLI's own default, and keeps a long list from being throttled.
const AT_A_TIME: usize = 10;

/// Runs many jobs, a few at a time, and returns their results in order.
pub async fn several_at_a_time<T>(jobs: Vec<impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
    stream::iter(jobs).buffered(AT_A_TIME).try_collect().await
}

/// Makes many reads, and returns what they found in order.
pub async fn read_all<T>(reads: Vec<impl Future<Output = Result<Option<T>>>>) -> Result<Vec<T>> {
    Ok(several_at_a_time(reads).await?.into_iter().flatten().collect())
}

/// What the process is doing. The CLI does not say, so an apply is known by its first write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// Nothing has been written. Resources share their reads, and plans look things up.
    Planning,
    /// Every read is fresh, so that none is older than a write of ours. The CLI plans each resource again, and that
    /// plan skips the lookups which the write repeats.
    Applying,
}

/// The right to write, until it is dropped.
#[must_use]
pub struct Turn {
    _shares: Option<OwnedSemaphorePermit>,
}

struct Reading {
    began: Instant,
    document: Arc<Json>,
}

impl Context {
    /// Waits, first come first served, until no other write holds `key`, which is a full resource id.
    pub async fn exclusive(&self, key: &str) -> Result<Turn> {
        self.alongside(key, 1).await
    }

    /// Like [`Self::exclusive`], but up to `writers` such turns run together.
    pub async fn alongside(&self, key: &str, writers: u32) -> Result<Turn> {
        let queue = QUEUES.entry(key, || Semaphore::new(SHARES as usize));
        Ok(Turn { _shares: self.off_the_clock(queue.acquire_many_owned(SHARES / writers)).await?.ok() })
    }

    pub fn phase(&self) -> Phase {
        if WRITING.load(Ordering::SeqCst) { Phase::Applying } else { Phase::Planning }
    }

    /// Enters [`Phase::Applying`] for good.
    pub fn begin_writing() {
        WRITING.store(true, Ordering::SeqCst);
    }

    /// Fetches `key` once for all the resources of a refresh. During an apply it always fetches.
    pub async fn shared(&self, key: &str, fetch: impl Future<Output = Result<Json>>) -> Result<Arc<Json>> {
        if self.phase() == Phase::Applying {
            return fetch.await.map(Arc::new);
        }
        let read = READS.entry(key, OnceCell::new);
        // One caller's deadline or outage is not the others' answer.
        let is_final = |error: &super::Error| matches!(error.cause, super::Cause::NotFound | super::Cause::Refused);
        let settle = || async {
            match fetch.await {
                Err(error) if !is_final(&error) => Err(error),
                answer => Ok(answer.map(Arc::new)),
            }
        };
        read.get_or_try_init(settle).await?.clone()
    }

    /// Fetches `key`, unless another operation's fetch of it began after `since`. So callers that ask at the same time
    /// share a request, and one that passes the present gets nothing that is older than its own last write.
    pub async fn recent(
        &self,
        key: &str,
        since: Instant,
        fetch: impl Future<Output = Result<Json>>,
    ) -> Result<Arc<Json>> {
        let latest = LATEST.entry(key, Default::default);
        let mut latest = self.until_ended(latest.lock()).await?;
        if let Some(reading) = &*latest
            && reading.began > since
        {
            return Ok(reading.document.clone());
        }
        let began = Instant::now();
        let document = Arc::new(fetch.await?);
        *latest = Some(Reading { began, document: document.clone() });
        Ok(document)
    }
}
