//! What all nine EKS resources do alike: addressing, regions, tags, import and listing.

use std::marker::PhantomData;

use async_trait::async_trait;
use serde_json::json;

use super::client::{Aws, Eks, Subject};
use super::fields::{Identified, InCluster, Regional};
use super::id_format::{IdFormat, split_region};
use super::status;
use super::tags::{TAGS, Tagged, map_changes};
use crate::engine::Change;
use crate::provider::{Cloud, Identity, Resource, Spec};
use crate::runtime::{Context, Error, Found, Health, Phase, Result};
use crate::schema::{Block, Effect, Json, Object, Report, Value};

const ACCOUNT_ID: &str = "account_id";

/// What one type of EKS object does in its own way. `name` is what follows the cluster in its id.
#[async_trait]
pub trait EksType: Send + Sync + Sized + 'static {
    const SPEC: Spec;
    const ID_FORMAT: IdFormat;
    const TAGGED: bool = true;
    /// Whether a create fails, instead of overwriting, when the object exists.
    const REFUSES_DUPLICATES: bool = true;

    async fn describe(eks: &Eks<'_>, name: &str) -> Result<Json>;
    async fn names(eks: &Eks<'_>) -> Result<Vec<String>>;
    /// `body` holds the planned values and tags. `name` is empty if the service is yet to choose it.
    async fn create(eks: &Eks<'_>, name: &str, change: &Change, body: Json) -> Result<()>;
    async fn delete(eks: &Eks<'_>, name: &str, state: &Object) -> Result<()>;

    /// Sends every edit but those of tags, and finishes what an earlier apply left. Tags alone do not call it.
    async fn update(eks: &Eks<'_>, name: &str, change: &Change) -> Result<()>;

    /// The document that state is read from, if it takes more than one description.
    async fn read(eks: &Eks<'_>, name: &str, _state: &Object) -> Result<Json> {
        Self::describe(eks, name).await
    }

    /// Hears that a plan has found the object.
    fn was_refreshed(_cloud: &Cloud<Aws>, _eks: &Eks<'_>) {}

    /// Fills in a name that the configuration does not give directly.
    fn fill_name(_object: &mut Object) {}

    async fn check(_eks: &Eks<'_>, _change: &Change, _report: &mut Report) -> Result<()> {
        Ok(())
    }
}

/// The spec of a kind of object in a cluster, which a `list` block finds by that cluster.
pub const fn child_spec<B: Block>(name: &'static str, official: &'static str) -> Spec {
    Spec { list: Some(InCluster::table), ..Spec::new(name, official, B::table) }
}

/// Serves one `EksType` as a resource of the provider.
pub struct EksResource<T> {
    aws: Cloud<Aws>,
    eks_type: PhantomData<T>,
}

impl<T: EksType> EksResource<T> {
    pub fn new(aws: &Cloud<Aws>) -> Self {
        Self { aws: aws.clone(), eks_type: PhantomData }
    }

    async fn eks<'a>(&'a self, cx: &'a Context, object: &Object) -> Result<Eks<'a>> {
        self.aws.get()?.eks(cx, object, T::ID_FORMAT.cluster(object)?).await
    }

    /// A client for changing the object of this name.
    async fn eks_about<'a>(&'a self, cx: &'a Context, object: &Object, name: &'a str) -> Result<Eks<'a>> {
        let subject = Subject { name, describe: |eks, name| T::describe(eks, name) };
        Ok(Eks { subject: Some(subject), ..self.eks(cx, object).await? })
    }

    /// The document of an object that must exist.
    pub async fn fetch(&self, cx: &Context, object: &Object) -> Result<Json> {
        let name = T::ID_FORMAT.name(object)?;
        let eks = self.eks(cx, object).await?;
        let mut document = T::read(&eks, &name, object).await?;
        eks.aws.tags.hide_ignored(&mut document);
        Ok(document)
    }
}

#[async_trait]
impl<T: EksType> Resource for EksResource<T> {
    fn spec(&self) -> Spec {
        T::SPEC
    }

    async fn prepare(&self, _cx: &Context, config: &mut Object, prior: &Object) -> Result<()> {
        let aws = self.aws.get()?;
        if T::TAGGED {
            aws.tags.plan(config);
        }
        // Import ids depend on the provider's region, so it must be known in a plan that skips the refresh too.
        let session = aws.session().await;
        // Only a new object takes the provider's region: another AWS_REGION in the shell must not move a cluster.
        if prior.is_empty() && config.value(Regional::REGION).is_null() {
            config.set(Regional::REGION, session?.region());
        }
        Ok(())
    }

    async fn locate(&self, cx: &Context, object: &mut Object) -> Result<()> {
        T::fill_name(object);
        let eks = self.eks(cx, object).await?;
        if let Value::String(account) = object.take(ACCOUNT_ID) {
            let own = cx.retry(|| eks.session.account()).await?;
            if account != own {
                return Err(Error::refused(format!("{ACCOUNT_ID} is {account}, but the credentials belong to {own}.")));
            }
        }
        object.set(Regional::REGION, eks.region.as_str());
        if let Ok(name) = T::ID_FORMAT.name(object) {
            object.set(Identified::ID, T::ID_FORMAT.join(&eks.cluster, &name));
        }
        Ok(())
    }

    async fn read(&self, cx: &Context, state: &Object) -> Result<Option<Json>> {
        let document = self.fetch(cx, state).await.found()?;
        if document.is_some() && cx.phase() == Phase::Planning {
            T::was_refreshed(&self.aws, &self.eks(cx, state).await?);
        }
        Ok(document)
    }

    fn refine(&self, state: &mut Object, prior: &Object, _document: &Json) {
        let Ok(aws) = self.aws.get() else { return };
        if T::TAGGED {
            aws.tags.refresh(state, prior);
        }
        if !state.has(Regional::REGION) {
            state.set(Regional::REGION, aws.known_region());
        }
    }

    fn health(&self, document: &Json) -> Health {
        status::health(document)
    }

    async fn check(&self, cx: &Context, change: &Change, report: &mut Report) -> Result<()> {
        // Checks that need no lookup must run while the cluster's name is still unknown.
        let cluster = T::ID_FORMAT.cluster(&change.planned).unwrap_or_default();
        T::check(&self.aws.get()?.eks(cx, &change.planned, cluster).await?, change, report).await
    }

    async fn create(&self, cx: &Context, change: &Change) -> Result<()> {
        let (eks, mut body) = (self.eks(cx, &change.planned).await?, change.body());
        if T::TAGGED {
            body["tags"] = eks.aws.tags.initial(&change.planned);
        }
        T::create(&eks, &T::ID_FORMAT.name(&change.planned).unwrap_or_default(), change, body).await
    }

    /// Where IAM allows a description only of objects with certain tags, a missing object answers 403.
    fn creates_despite(&self, failed_lookup: &Error) -> bool {
        T::REFUSES_DUPLICATES && failed_lookup.is_denied
    }

    async fn update(&self, cx: &Context, change: &Change) -> Result<()> {
        let name = T::ID_FORMAT.name(&change.prior)?;
        let eks = self.eks_about(cx, &change.prior, &name).await?;
        // Tags go first, because IAM may allow the other calls only on an object that has them.
        if let Some(arn) = arn_of(&change.prior).filter(|_| change.needs(TAGS)) {
            update_tags(&eks, arn, change).await?;
        }
        let is_left = |effect: Effect| effect.is_sent() && effect != Effect::Update(TAGS);
        if change.unfinished.is_some() || change.edits.iter().any(|edit| is_left(edit.effect)) {
            T::update(&eks, &name, change).await?;
        }
        Ok(())
    }

    async fn delete(&self, cx: &Context, state: &Object) -> Result<()> {
        let name = T::ID_FORMAT.name(state)?;
        T::delete(&self.eks_about(cx, state, &name).await?, &name, state).await
    }

    fn parse_id(&self, id: &str) -> Option<Object> {
        T::ID_FORMAT.parse(id)
    }

    fn import_id(&self, object: &Object) -> String {
        let (Ok(cluster), Ok(name)) = (T::ID_FORMAT.cluster(object), T::ID_FORMAT.name(object)) else {
            return String::new();
        };
        let id = T::ID_FORMAT.join(cluster, &name);
        let default = self.aws.get().ok().and_then(Aws::known_region);
        let Some(region) = object.get(Regional::REGION).or(default) else { return id };
        let is_elsewhere = default.is_some_and(|default| default != region);
        // The end of a role's name, as in deploy@eu-west-1, would otherwise be read as the region.
        let seems_regional = split_region(&id).1.is_some();
        if is_elsewhere || seems_regional { format!("{id}@{region}") } else { id }
    }

    fn adopt(&self, state: &mut Object, _stored: &Json, _version: i64) {
        T::fill_name(state);
        // State from before aws 6 has no region.
        if let Some(region) = arn_field(state, 3).filter(|_| !state.has(Regional::REGION)) {
            state.set(Regional::REGION, region);
        }
    }

    fn identity(&self, state: &Object) -> Identity {
        let text = |name| Some((name, state.field(name).as_str()?.to_owned()));
        let account = arn_field(state, 4).map(|account| (ACCOUNT_ID, account));
        T::SPEC.identity.iter().filter_map(|part| text(part.name())).chain(account).collect()
    }

    async fn list(&self, cx: &Context, config: &Object) -> Result<Vec<String>> {
        let eks = self.aws.get()?.eks(cx, config, config.get(InCluster::CLUSTER_NAME).unwrap_or_default()).await?;
        let id = |name: String| if eks.cluster.is_empty() { name } else { T::ID_FORMAT.join(&eks.cluster, &name) };
        Ok(T::names(&eks).await?.into_iter().map(|name| format!("{}@{}", id(name), eks.region)).collect())
    }
}

/// Removes first, so that an object at the limit of 50 tags can swap one for another.
async fn update_tags(eks: &Eks<'_>, arn: &str, change: &Change) -> Result<()> {
    let [before, after] = [&change.prior, &change.planned].map(|side| side.value(Tagged::TAGS_ALL).to_json());
    let (set, mut removed) = map_changes(&before, &after);
    removed.retain(|key| !eks.aws.tags.ignores(key));
    if !removed.is_empty() {
        eks.write(&Json::Null, |sdk| sdk.untag_resource().resource_arn(arn).set_tag_keys(Some(removed.clone())).send())
            .await?;
    }
    if !set.is_empty() {
        eks.write(&json!({ "tags": set }), |sdk| sdk.tag_resource().resource_arn(arn).send()).await?;
    }
    Ok(())
}

fn arn_of(state: &Object) -> Option<&str> {
    ["arn", "access_entry_arn", "association_arn"].iter().find_map(|name| state.field(name).as_str())
}

fn arn_field(state: &Object, index: usize) -> Option<String> {
    arn_of(state)?.split(':').nth(index).map(str::to_owned)
}
