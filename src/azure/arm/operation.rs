//! Sees a long-running operation to its end.
//!
//! All polls of a subscription's operations share one rate limit. So a write to an AKS cluster or pool is awaited in
//! the cluster's document, which its other operations read too, and the operation is then asked how it ended.

use std::time::Duration;

use parking_lot::Mutex;
use reqwest::{Method, StatusCode, Url};
use tokio::time::Instant;

use super::remote::{POLLS, etag};
use super::{Remote, Request, failure};
use crate::runtime::http::{self, Reply};
use crate::runtime::{Cause, Error, Health, Pace, Result};
use crate::schema::Json;
use crate::schema::api::text;

/// How often an operation that is awaited in its cluster's document is asked for its progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(60);

/// A request that Resource Manager has accepted.
pub(super) struct Started {
    pub method: Method,
    pub reply: Reply,
    /// The object's eTag before the request, if it had one.
    pub old_etag: Option<String>,
}

/// Where an operation can be polled.
struct Operation {
    url: Url,
    /// Whether the reply's body has a status. At a `Location`, the HTTP status is all there is.
    reports_status: bool,
}

impl Remote<'_> {
    pub(super) async fn follow(&self, started: &Started) -> Result<()> {
        let reply = &started.reply;
        let is_accepted = reply.status == StatusCode::ACCEPTED;
        let status_address = reply.header("azure-asyncoperation");
        let result_address = if is_accepted { reply.header("location") } else { None };
        let Some(address) = status_address.or(result_address) else {
            let is_running = is_accepted || failure::is_busy(&reply.json);
            return if is_running { self.watch(started).await } else { Ok(()) };
        };
        let operation = match self.azure.own_url(self.cx, address).await {
            Ok(url) => Operation { url, reports_status: status_address.is_some() },
            Err(refusal) => {
                tracing::warn!("watching {} instead of its operation: {refusal}", self.id);
                return self.watch(started).await;
            }
        };
        self.pause_as_asked(reply).await?;

        // A command's user is watching its progress, which only the operation tells.
        let is_command = started.method == Method::POST;
        if !is_command && (self.is_aks_cluster() || self.is_aks_pool()) {
            let ended = self.await_in_cluster(&operation).await?;
            let has_succeeded = self.is_aks_pool() && ended.is_some_and(|pool| shows_success(&pool, started));
            // The operation has the last word, unless so many end at once that asking each would hold up the apply.
            if has_succeeded && !POLLS.try_take() {
                return Ok(());
            }
        }
        match self.cx.wait_if_needed(&self.operation_name(), &POLLS, || self.poll(&operation)).await {
            // Operations expire, and their addresses can need rights that the object does not.
            Err(error) if matches!(error.cause, Cause::NotFound | Cause::Refused) => {
                tracing::warn!("watching {} instead of its operation: {error}", self.id);
                self.watch(started).await.map_err(|failed| Error { message: format!("{failed}\n\n{error}"), ..failed })
            }
            ended => ended?,
        }
    }

    /// Waits while the cluster's document shows the object as busy. Returns the object, if that is what ended the wait.
    async fn await_in_cluster(&self, operation: &Operation) -> Result<Option<Json>> {
        // Half of what AKS allows each cluster.
        let pace = Pace::of(&self.id.top().key(), || Pace::new(30, Duration::from_secs(2)));
        let (last_look, last_question) = (Mutex::new(None::<Instant>), Mutex::new(Instant::now()));
        let is_over = || async {
            let looked = *last_look.lock();
            let object = match looked {
                None => self.in_cluster().await?,
                // A read that another operation made in the second half of our pause is recent enough.
                Some(looked) => self.in_cluster_since(looked + looked.elapsed() / 2, &pace).await?,
            };
            *last_look.lock() = Some(Instant::now());
            if !object.as_ref().is_some_and(failure::is_busy) {
                return Ok(Some(object));
            }
            let is_question_due = last_question.lock().elapsed() >= PROGRESS_INTERVAL;
            if is_question_due && POLLS.try_take() {
                *last_question.lock() = Instant::now();
                // Somebody else's operation may have taken the place of ours.
                let is_running = matches!(self.poll(operation).await, Ok(None));
                if !is_running {
                    return Ok(Some(None));
                }
            }
            Ok(None)
        };
        self.cx.wait(&self.operation_name(), &Pace::unlimited(), is_over).await
    }

    /// The operation's outcome, once it has one.
    async fn poll(&self, Operation { url, reports_status }: &Operation) -> Result<Option<Result<()>>> {
        let reply = match self.azure.send(self.cx, Request::new(Method::GET, url.clone())).await {
            // A `Location` address answers with the operation's own error.
            Err(error) if !reports_status && error.cause == Cause::Refused => return Ok(Some(Err(error))),
            reply => reply?,
        };
        let outcome = match text(&reply.json["status"]).to_lowercase().as_str() {
            _ if !reports_status => (reply.status != StatusCode::ACCEPTED).then_some(Ok(())),
            "succeeded" => Some(Ok(())),
            "failed" | "canceled" => Some(Err(failure::of_operation(&self.id.to_string(), &reply.json))),
            "" => return Err(Error::refused(format!("{}: the reply has no status.", reply.request))),
            _ => None,
        };
        if outcome.is_none() {
            // AKS puts its progress in the status, as in "CreatingAgentPool: 1/3 nodes completed".
            self.cx.progress(text(&reply.json["status"]).trim_start_matches("InProgress"));
            self.pause_as_asked(&reply).await?;
        }
        Ok(outcome)
    }

    async fn pause_as_asked(&self, reply: &Reply) -> Result<()> {
        match reply.header("retry-after").and_then(http::retry_after) {
            Some(pause) => self.cx.sleep(pause).await,
            None => Ok(()),
        }
    }

    /// Judges an operation by the state that it leaves the object in.
    async fn watch(&self, started: &Started) -> Result<()> {
        match self.settled().await?.map(|object| failure::health(&object["properties"])) {
            Some(Health::Failed(reason)) => Err(Error::refused(format!("{} has failed. {reason}", self.id))),
            Some(_) if started.method == Method::DELETE => Err(Error::refused(format!("{} still exists.", self.id))),
            _ => Ok(()),
        }
    }
}

/// Whether the pool shows that this write has succeeded. Only a new eTag tells that it does not show an earlier one.
fn shows_success(pool: &Json, started: &Started) -> bool {
    let is_newer = etag(pool).is_some_and(|etag| Some(etag) != started.old_etag.as_deref());
    let properties = &pool["properties"];
    let is_well = properties["provisioningState"] == "Succeeded" && properties["status"]["provisioningError"].is_null();
    started.method == Method::PUT && is_newer && is_well
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_newer_pool_with_no_error_shows_success() {
        let shows = |method, properties| {
            let started = Started { method, reply: Reply::default(), old_etag: Some("old".to_owned()) };
            shows_success(&json!({ "properties": properties }), &started)
        };
        assert!(shows(Method::PUT, json!({ "provisioningState": "Succeeded", "eTag": "new" })));
        assert!(!shows(Method::DELETE, json!({ "provisioningState": "Succeeded", "eTag": "new" })));
        for doubtful in [
            json!({ "provisioningState": "Succeeded", "eTag": "old" }),
            json!({ "provisioningState": "Succeeded" }),
            json!({ "provisioningState": "Canceled", "eTag": "new" }),
            json!({ "eTag": "new" }),
            json!({ "provisioningState": "Succeeded", "eTag": "new", "status": { "provisioningError": {} } }),
        ] {
            assert!(!shows(Method::PUT, doubtful.clone()), "{doubtful}");
        }
    }
}
