//! A cloud's rate limits: one refusal pauses the calls that draw on the same bucket, and no others.

use tokio::time::Instant;

use super::registry::Registry;
use super::{Cause, Context, Error, Result};

/// The calls that wait for each bucket. They go in order of arrival, so that none loses every race until it times out.
static LINES: Registry<tokio::sync::Mutex<()>> = Registry::new();

impl Context {
    /// Makes a request once no other is waiting for `bucket`. If it is throttled, the bucket's later requests wait
    /// until it has got through.
    pub async fn drawing_on<T, F>(&self, bucket: &str, attempt: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let line = LINES.entry(bucket, Default::default);
        let reach_the_front = || async {
            let front = self.until_ended(line.lock()).await;
            front.map_err(|ended| Error { message: format!("{ended} The cloud is throttling requests."), ..ended })
        };
        drop(reach_the_front().await?);
        let refusal = match attempt().await {
            Err(error) if error.cause == Cause::Throttled => error,
            answered => return answered,
        };

        let refused = Instant::now();
        let _front = reach_the_front().await?;
        let rest_of_pause = refusal.retry_after.map(|pause| pause.saturating_sub(refused.elapsed()));
        let mut first = Some(refusal.retry_after(rest_of_pause));
        let attempt = &attempt;
        let next = || {
            let refusal = first.take();
            async move {
                match refusal {
                    Some(refusal) => Err(refusal),
                    None => attempt().await,
                }
            }
        };
        self.repeat(|cause, _, _| cause == Cause::Throttled, next).await
    }
}
