//! One object in Resource Manager, and the reads that are the same for every kind.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use reqwest::header::HeaderName;

use super::{Azure, Request, ResourceId, failure};
use crate::runtime::http::Reply;
use crate::runtime::{Context, Error, Found, Pace, Result};
use crate::schema::Json;

/// Half of what AKS allows a subscription, which leaves room for other runs.
pub(super) static POLLS: Pace = Pace::new(100, Duration::from_secs(1));

#[derive(Clone)]
pub struct Remote<'a> {
    pub azure: &'a Azure,
    pub cx: &'a Context,
    pub id: ResourceId,
    pub api_version: &'a str,
}

impl Remote<'_> {
    pub fn child(&self, collection: &str, name: &str) -> Self {
        Self { id: self.id.join([collection, name]), ..self.clone() }
    }

    /// The top-level resource that this one is part of.
    pub fn top(&self) -> Self {
        Self { id: self.id.top(), ..self.clone() }
    }

    pub async fn get(&self) -> Result<Json> {
        let object = self.send(Method::GET, None, None).await?.json;
        // Taking anything else for the object would empty its state.
        if object["properties"].is_object() {
            Ok(object)
        } else {
            Err(Error::refused(format!("The reply for {} is not an Azure resource. Is a proxy answering?", self.id)))
        }
    }

    /// The object, fetched once for all the resources of a refresh.
    pub async fn get_shared(&self) -> Result<Arc<Json>> {
        self.cx.shared(&self.read_key(), self.get()).await
    }

    /// The same for all reads that can share one reply.
    pub(super) fn read_key(&self) -> String {
        format!("{}?{}", self.id.key(), self.api_version)
    }

    /// The object, once no operation is running on it.
    pub async fn settled(&self) -> Result<Option<Json>> {
        let idle = || async {
            let object = self.get().await.found()?;
            let is_busy = object.as_ref().is_some_and(failure::is_busy);
            Ok((!is_busy).then_some(object))
        };
        self.cx.wait_if_needed(&self.operation_name(), &POLLS, idle).await
    }

    pub async fn list(&self, collection: &str) -> Result<Vec<Json>> {
        self.azure.list(self.cx, &self.id.join([collection]), self.api_version).await
    }

    /// Calls an action that only reads.
    pub async fn ask(&self, action: &str) -> Result<Json> {
        Ok(self.action(action).send(Method::POST, None, None).await?.json)
    }

    pub(super) fn operation_name(&self) -> String {
        format!("the operation on {}", self.id)
    }

    pub(super) fn action(&self, action: &str) -> Self {
        Self { id: self.id.join([action]), ..self.clone() }
    }

    pub(super) async fn send(
        &self,
        method: Method,
        body: Option<&Json>,
        precondition: Option<(HeaderName, &str)>,
    ) -> Result<Reply> {
        let url = self.azure.url(self.cx, &self.id, self.api_version).await?;
        self.azure.send(self.cx, Request { method, url, body, precondition }).await
    }
}

/// A cluster has it beside its properties, and a pool among them. Older API versions have none.
pub(super) fn etag(object: &Json) -> Option<&str> {
    object.get("eTag").unwrap_or(&object["properties"]["eTag"]).as_str()
}
