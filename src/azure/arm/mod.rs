//! Azure Resource Manager: signed requests, pages and errors.

mod bucket;
mod command;
mod failure;
mod in_cluster;
mod operation;
mod remote;
mod resource;
mod top_level;
mod writes;

use std::collections::HashMap;

use async_trait::async_trait;
pub use failure::{health, health_excusing_abort};
use parking_lot::Mutex;
pub use remote::Remote;
use reqwest::header::HeaderName;
use reqwest::{Method, StatusCode, Url};
pub use resource::{ArmResource, ArmType};
use tokio::sync::OnceCell;
pub use top_level::{ApiAccess, InGroup, Lookup, Placement, ResourceType};

use super::auth::{self, SignIn, Token};
use super::environment::Environment;
pub use super::id::ResourceId;
use super::settings::{Configured, Settings};
use crate::provider::EarlySignIn;
use crate::runtime::http::{self, Reply};
use crate::runtime::{Context, Error, Page, Result, all_pages};
use crate::schema::api::{items, text};
use crate::schema::{Json, Object, Value};

pub struct Azure {
    settings: Configured,
    session: OnceCell<(Environment, SignIn)>,
    subscription: OnceCell<String>,
    /// The configured `power_state` of each cluster planned so far, by lower-case id, for its pools' checks.
    pub planned_power: Mutex<HashMap<String, Value>>,
}

pub struct Request<'a> {
    method: Method,
    url: Url,
    body: Option<&'a Json>,
    precondition: Option<(HeaderName, &'a str)>,
}

impl Request<'_> {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, body: None, precondition: None }
    }
}

impl Azure {
    pub fn new(settings: &Object) -> Result<Self> {
        Ok(Self {
            settings: Configured(settings.clone()),
            session: OnceCell::new(),
            subscription: OnceCell::new(),
            planned_power: Mutex::default(),
        })
    }

    async fn session(&self, cx: &Context) -> Result<&(Environment, SignIn)> {
        let start = || async {
            let environment = Environment::find(cx, &self.settings).await?;
            let sign_in = SignIn::new(&self.settings, &environment)?;
            Ok((environment, sign_in))
        };
        self.session.get_or_try_init(start).await
    }

    /// The subscription of new objects. An existing object has its own in its id.
    pub async fn subscription(&self, cx: &Context) -> Result<&str> {
        let find = || async {
            match self.settings.text(Settings::SUBSCRIPTION_ID) {
                Some(subscription) => Ok(subscription),
                None => self.session(cx).await?.1.default_subscription().await,
            }
        };
        self.subscription.get_or_try_init(find).await.map(String::as_str)
    }

    /// A token for a service other than Resource Manager.
    pub async fn token_for(&self, cx: &Context, audience: &str) -> Result<Token> {
        let (_, sign_in) = self.session(cx).await?;
        cx.retry(|| sign_in.token(audience, None)).await
    }

    pub async fn url(&self, cx: &Context, id: &ResourceId, api_version: &str) -> Result<Url> {
        let mut url = self.session(cx).await?.0.resource_manager.clone();
        url.set_path(&id.url_path()?);
        url.query_pairs_mut().append_pair("api-version", api_version);
        Ok(url)
    }

    /// An address from a reply, provided that it is Resource Manager's own.
    async fn own_url(&self, cx: &Context, address: &str) -> Result<Url> {
        http::same_origin(address, &self.session(cx).await?.0.resource_manager)
    }

    /// Sends a request until it succeeds or fails for good.
    pub async fn send(&self, cx: &Context, request: Request<'_>) -> Result<Reply> {
        cx.retry(|| self.send_once(cx, &request)).await
    }

    /// Sends a request again only if it was throttled, which means that it had no effect.
    async fn send_once(&self, cx: &Context, request: &Request<'_>) -> Result<Reply> {
        let (environment, sign_in) = self.session(cx).await?;
        cx.drawing_on(&bucket::of(&request.method, &request.url), || self.attempt(environment, sign_in, request)).await
    }

    async fn attempt(&self, environment: &Environment, sign_in: &SignIn, request: &Request<'_>) -> Result<Reply> {
        let mut builder = environment.http.request(request.method.clone(), request.url.clone());
        builder = builder.bearer_auth(sign_in.token(environment.audience(), None).await?.secret);
        let mut auxiliary = Vec::new();
        for tenant in self.settings.auxiliary_tenants() {
            auxiliary.push(format!("Bearer {}", sign_in.token(environment.audience(), Some(&tenant)).await?.secret));
        }
        if !auxiliary.is_empty() {
            builder = builder.header("x-ms-authorization-auxiliary", auxiliary.join(", "));
        }
        if let Some((name, value)) = &request.precondition {
            builder = builder.header(name, *value);
        }
        builder = match request.body {
            Some(body) => builder.json(body),
            // Resource Manager answers 411 to a POST that does not state its length.
            None if request.method == Method::POST => builder.header("content-length", 0),
            None => builder,
        };
        let reply = http::send(builder).await?;
        if reply.status == StatusCode::UNAUTHORIZED {
            sign_in.forget().await;
        }
        if reply.status.is_success() { Ok(reply) } else { Err(failure::of_request(&reply)) }
    }

    /// Every member of a collection.
    pub async fn list(&self, cx: &Context, collection: &ResourceId, api_version: &str) -> Result<Vec<Json>> {
        let fetch = |next: Option<String>| async move {
            let url = match next {
                Some(address) => self.own_url(cx, &address).await?,
                None => self.url(cx, collection, api_version).await?,
            };
            let page = self.send(cx, Request::new(Method::GET, url)).await?.json;
            if !page.is_object() {
                return Err(Error::refused(format!("The list of {collection} came back without a body.")));
            }
            Ok(Page { items: items(&page["value"]).to_vec(), next: text(&page["nextLink"]).to_owned() })
        };
        all_pages(&collection.to_string(), fetch).await
    }
}

#[async_trait]
impl EarlySignIn for Azure {
    async fn exchange_fixed_assertion(&self, cx: &Context) -> Result<()> {
        if auth::has_fixed_assertion(&self.settings)? {
            let (environment, sign_in) = self.session(cx).await?;
            cx.retry(|| sign_in.token(environment.audience(), None)).await?;
            for tenant in self.settings.auxiliary_tenants() {
                cx.retry(|| sign_in.token(environment.audience(), Some(&tenant))).await?;
            }
        }
        Ok(())
    }
}
