//! The long-running writes that are the same for every kind of object.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use reqwest::Method;
use reqwest::header::{HeaderName, IF_MATCH, IF_NONE_MATCH};

use super::operation::Started;
use super::remote::etag;
use super::{Remote, failure};
use crate::runtime::{Cause, Error, Found, Health, Result, Turn};
use crate::schema::Json;
use crate::schema::api::items;

const POOLS_WRITTEN_TOGETHER: u32 = 10;
/// How often an operation is started again after it lost to another one.
const RESTARTS: usize = 3;
/// How often a write is built anew because the object changed after it was read.
const REREADS: usize = 4;

const KEEPS_CHANGING: &str =
    "The object changed each time between being read and written. Stop whatever else writes to it, and apply again.";

#[derive(Clone, Copy, PartialEq)]
enum Attempt {
    First,
    /// Another operation was in the way, or the object had changed.
    Repeat,
}

impl Remote<'_> {
    /// Calls an action that changes the object.
    pub async fn act(&self, action: &str, body: &Json) -> Result<()> {
        self.operate(|_| async { self.action(action).start(Method::POST, Some(body), None).await.map(Some) }).await
    }

    /// Replaces the object, or changes some of it, without looking first.
    pub async fn write(&self, method: Method, body: &Json) -> Result<()> {
        self.operate(|_| async { self.start(method.clone(), Some(body), None).await.map(Some) }).await
    }

    /// A `PUT` would overwrite, so it goes ahead only while the object is missing or is our own earlier attempt.
    pub async fn create(&self, body: &Json) -> Result<()> {
        let may_be_ours = &AtomicBool::default();
        self.operate(|attempt| async move {
            let existing = if attempt == Attempt::Repeat { self.settled().await? } else { None };
            let precondition = match existing {
                None => Some((IF_NONE_MATCH, "*")),
                Some(_) if !may_be_ours.load(Ordering::SeqCst) => {
                    let message =
                        format!("{} appeared while it was being created. Import it, or choose another name.", self.id);
                    return Err(Error::new(Cause::AlreadyExists, message));
                }
                Some(object) if failure::health(&object["properties"]) == Health::Ready => return Ok(None),
                Some(_) => None,
            };
            let started = self.start(Method::PUT, Some(body), precondition).await;
            may_be_ours.fetch_or(started.as_ref().err().is_none_or(|error| error.after_lost_reply), Ordering::SeqCst);
            started.map(Some)
        })
        .await
    }

    /// Reads the object, lets `edit` change it and sends all of it back, so that fields we do not know survive.
    /// `edit` returns whether there is anything to send.
    pub async fn amend(&self, edit: impl Fn(&mut Json) -> bool + Sync) -> Result<()> {
        let edit = &edit;
        self.operate(|attempt| async move {
            let mut object = self.read_to_amend(attempt).await?;
            let old_etag = etag(&object).map(str::to_owned);
            drop_nulls(&mut object);
            if !edit(&mut object) {
                return Ok(None);
            }
            let reply = self.send(Method::PUT, Some(&object), old_etag.as_deref().map(|etag| (IF_MATCH, etag))).await?;
            Ok(Some(Started { method: Method::PUT, reply, old_etag }))
        })
        .await
    }

    /// A pool's profile in its cluster will do if it has an eTag, since AKS then refuses the write if it is out of date.
    async fn read_to_amend(&self, attempt: Attempt) -> Result<Json> {
        if self.is_aks_pool()
            && attempt == Attempt::First
            && let Some(pool) = self.in_cluster().await?
            && etag(&pool).is_some()
            && !failure::is_busy(&pool)
        {
            return Ok(pool);
        }
        self.settled().await?.ok_or_else(|| Error::new(Cause::NotFound, format!("{} no longer exists.", self.id)))
    }

    pub async fn delete(&self) -> Result<()> {
        self.operate(|_| async { self.start(Method::DELETE, None, None).await.found() }).await
    }

    async fn start(
        &self,
        method: Method,
        body: Option<&Json>,
        precondition: Option<(HeaderName, &str)>,
    ) -> Result<Started> {
        let reply = self.send(method.clone(), body, precondition).await?;
        Ok(Started { method, reply, old_etag: None })
    }

    /// Takes a turn, starts a write and sees it to its end. `start` runs again whenever another operation is in
    /// the way, and returns `None` if there is nothing left to do.
    async fn operate<F: Future<Output = Result<Option<Started>>>>(&self, start: impl Fn(Attempt) -> F) -> Result<()> {
        let _turn = self.turn().await?;
        let (attempts, rereads, restarts) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicUsize::new(0));
        let attempt = || async {
            let attempt = if attempts.fetch_add(1, Ordering::SeqCst) == 0 { Attempt::First } else { Attempt::Repeat };
            if attempt == Attempt::Repeat {
                self.require_way_clear().await?;
            }
            let started = start(attempt).await.map_err(|error| match error.cause {
                Cause::Stale if rereads.fetch_add(1, Ordering::SeqCst) < REREADS => {
                    Error { cause: Cause::Busy, ..error }
                }
                Cause::Stale => Error::refused(format!("{error}\n\n{KEEPS_CHANGING}")),
                _ => error,
            });
            let Some(started) = started? else { return Ok(()) };
            self.cx.accepted();
            self.follow(&started).await.map_err(|error| match error.cause {
                Cause::Busy if restarts.fetch_add(1, Ordering::SeqCst) >= RESTARTS => Error::refused(error.message),
                _ => error,
            })
        };
        self.cx.while_busy(attempt).await
    }

    /// AKS allows an object one write a minute and one read a second, so a write that was refused waits on reads.
    async fn require_way_clear(&self) -> Result<()> {
        let top = self.top();
        // Rights on a pool do not imply rights on its cluster.
        let Ok(cluster) = top.get().await else { return Ok(()) };
        let is_busy = |properties: &Json| failure::health(properties) == Health::Busy;
        let has_busy_pool = items(&cluster["properties"]["agentPoolProfiles"]).iter().any(is_busy);
        if is_busy(&cluster["properties"]) || top.id == self.id && has_busy_pool {
            return Err(Error::new(Cause::Busy, format!("Another operation is running on {} or its pools.", top.id)));
        }
        Ok(())
    }

    /// A write to a cluster excludes every other; its children can change side by side.
    pub(super) async fn turn(&self) -> Result<Turn> {
        let top = self.id.top();
        self.cx.alongside(&top.key(), if top == self.id { 1 } else { POOLS_WRITTEN_TOGETHER }).await
    }
}

/// Replies hold nulls for members that the API description does not have, and a null asks for nothing.
fn drop_nulls(json: &mut Json) {
    if let Json::Object(members) = json {
        members.retain(|_, member| !member.is_null());
        members.values_mut().for_each(drop_nulls);
    }
}
