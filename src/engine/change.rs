//! A create or an update, as a lifecycle function sees it.

use super::diff::{counterpart, diff};
use super::edit::{Edit, Payload, Sides};
use super::memory::{Memory, Origin, Unfinished};
use super::reason::Kept;
use super::write::request_body;
use crate::schema::api::{Unit, merge};
use crate::schema::{Call, Effect, Json, Key, Object, Path, Row, Source, Table};

#[derive(Clone)]
pub struct Change {
    pub table: &'static Table,
    pub config: Object,
    /// Empty for a create.
    pub prior: Object,
    pub planned: Object,
    /// For a create, only those of the `after_create` rows.
    pub edits: Vec<Edit>,
    /// An earlier create or update was cut short, or the object is failed. This update must wait and repair.
    pub unfinished: Option<Unfinished>,
    /// This create is the second half of a replacement. It is known at plan only.
    pub replaces: bool,
    /// What the plan leaves as it is, although the configuration asks for something else.
    pub(super) kept: Vec<Kept>,
}

/// What happened to one element of a `keyed` block.
pub enum Item {
    Added(Change),
    Changed(Change),
    Removed(Object),
}

impl Change {
    pub fn create(table: &'static Table, config: Object, planned: Object) -> Self {
        let mut change = Self::between(table, config, Object::default(), planned, None);
        change.edits.retain(|edit| edit.row.after_create);
        change
    }

    pub fn update(table: &'static Table, config: Object, prior: Object, planned: Object, memory: &Memory) -> Self {
        let mut change = Self::between(table, config, prior, planned, memory.unfinished);
        // An import cannot read a secret. Sending the first one could restart every node to change nothing.
        let is_first_secret =
            |edit: &&mut Edit| edit.row.sensitive && edit.row.source == Source::Unread && edit.before.is_empty();
        if memory.origin == Origin::Import {
            change.edits.iter_mut().filter(is_first_secret).for_each(|edit| edit.effect = Effect::Store);
        }
        change
    }

    fn between(
        table: &'static Table,
        config: Object,
        prior: Object,
        planned: Object,
        unfinished: Option<Unfinished>,
    ) -> Self {
        let edits = diff(table, Sides { config: &config, prior: &prior, planned: &planned }, unfinished);
        Self { table, config, prior, planned, edits, unfinished, replaces: false, kept: Vec::new() }
    }

    pub fn is_create(&self) -> bool {
        self.prior.is_empty()
    }

    /// The request that creates the planned object, with write-only secrets and the overlay.
    pub fn body(&self) -> Json {
        let mut object = self.planned.clone();
        reveal_secrets(self.table, &self.config, &mut object);
        request_body(self.table, &object)
    }

    /// Whether the value at `key`, or anything inside it, is edited.
    pub fn changed<T>(&self, key: Key<T>) -> bool {
        self.edits_within(&key.into())
    }

    /// Whether this change decides the value: it creates the object, or edits the value.
    pub fn sets<T>(&self, key: Key<T>) -> bool {
        self.is_create() || self.changed(key)
    }

    pub(super) fn edits_within(&self, path: &Path) -> bool {
        self.edits.iter().any(|edit| edit.path.is_within(path) || edit.after.is_unknown() && path.is_within(&edit.path))
    }

    /// Whether the value at `path` is edited, or added or removed with a block around it.
    pub(super) fn touches(&self, path: &Path) -> bool {
        let comes_or_goes = |edit: &Edit| {
            edit.before.is_empty() || edit.after.is_empty() || edit.row.keyed.is_none() && !edit.row.single
        };
        self.edits.iter().any(|edit| edit.path.is_within(path) || path.is_within(&edit.path) && comes_or_goes(edit))
    }

    pub(super) fn overlay_edits(&self, row: &Row) -> bool {
        self.edits.iter().any(|edit| match &edit.payload {
            Payload::Raw(path, ..) => super::overlay::names(std::slice::from_ref(path), row),
            _ => false,
        })
    }

    /// Whether some edit goes by this call.
    pub fn needs(&self, call: Call) -> bool {
        self.edits.iter().any(|edit| edit.effect == Effect::Update(call))
    }

    /// Whether some edit needs the pool's nodes replaced.
    pub fn rotates(&self) -> bool {
        self.edits.iter().any(|edit| edit.effect == Effect::Rotate)
    }

    /// Lays the edits of one call over a freshly read document, for APIs that take the whole object back.
    pub fn patch(&self, call: Call, document: &mut Json) {
        self.patch_where(|effect| effect == Effect::Update(call), document);
    }

    /// Lays every edit over a freshly read document, for rebuilding a pool with the fields that no row knows.
    pub fn patch_all(&self, document: &mut Json) {
        self.patch_where(Effect::is_sent, document);
    }

    fn patch_where(&self, wanted: impl Fn(Effect) -> bool, document: &mut Json) {
        let live = document.clone();
        self.edits.iter().filter(|edit| wanted(edit.effect)).for_each(|edit| edit.write(document, &live));
    }

    /// The update requests in order, for APIs that take only what changes. `live` is a freshly read document.
    pub fn calls(&self, live: &Json) -> Vec<(Call, Json)> {
        let mut parts: Vec<(Call, Unit, Json)> = Vec::new();
        for edit in &self.edits {
            let (Effect::Update(call), Some(unit)) = (edit.effect, edit.unit()) else { continue };
            let carries = |(held, outer, _): &(Call, Unit, Json)| {
                *held == call && (outer.sent_as == unit.sent_as || edit.is_inside(outer, &unit))
            };
            let index = parts.iter().position(carries).unwrap_or_else(|| {
                parts.push((call, unit.clone(), live_part(&unit, live)));
                parts.len() - 1
            });
            edit.write(&mut parts[index].2, live);
        }
        let mut requests: Vec<(Call, Json)> = Vec::new();
        for (call, unit, document) in parts {
            let shared = requests.iter().position(|(held, _)| *held == call && !call.one_at_a_time);
            let index = shared.unwrap_or_else(|| {
                requests.push((call, Json::Object(Default::default())));
                requests.len() - 1
            });
            merge(unit.sent_as.entry(&mut requests[index].1), unit.path.get(&document).clone());
        }
        requests.sort_by_key(|(call, _)| call.rank);
        requests
    }

    /// The elements of a `keyed` block that were added, changed or removed, in that order.
    pub fn items<T>(&self, key: Key<T>) -> Vec<Item> {
        let Some((row, table)) = self.table.find(key.name()).and_then(|row| Some((row, row.table()?))) else {
            return Vec::new();
        };
        let (before, after) = (self.prior.value(key), self.planned.value(key));
        let sides = Sides { config: &self.config, prior: &self.prior, planned: &self.planned };
        let pairs: Vec<_> = (0..after.items().len()).map(|index| counterpart(row, after, index, before)).collect();
        let (mut items, mut changed) = (Vec::new(), Vec::new());
        for (index, prior_index) in pairs.iter().enumerate() {
            let sides = sides.element(row, index, prior_index.unwrap_or(usize::MAX));
            let [config, prior, planned] = [sides.config, sides.prior, sides.planned].map(Object::clone);
            if prior_index.is_none() {
                items.push(Item::Added(Self::create(table, config, planned)));
            } else {
                let change = Self::between(table, config, prior, planned, None);
                changed.extend(Some(change).filter(|change| !change.edits.is_empty()));
            }
        }
        items.extend(changed.into_iter().map(Item::Changed));
        let gone = before.items().iter().enumerate().filter(|(index, _)| !pairs.contains(&Some(*index)));
        items.extend(gone.filter(|_| !after.is_unknown()).map(|(_, element)| Item::Removed(element.object().clone())));
        items
    }
}

impl Edit {
    fn unit(&self) -> Option<Unit> {
        match &self.payload {
            Payload::Value(_) => Some(self.row.api.unit.as_deref().cloned().unwrap_or_else(|| self.row.api.own_unit())),
            Payload::Raw(.., unit) => Some(unit.clone()),
            Payload::Nothing => None,
        }
    }

    /// Whether the edit belongs in a part that the request already carries, such as a block that is being added.
    fn is_inside(&self, outer: &Unit, own: &Unit) -> bool {
        !self.row.api.own_request && own.path.starts_with(&outer.path) && own.sent_as.starts_with(&outer.sent_as)
    }
}

/// A document that holds just the live value of a unit that is sent whole.
fn live_part(unit: &Unit, live: &Json) -> Json {
    let mut document = Json::Null;
    if let Some(source) = &unit.live {
        unit.path.put(&mut document, source.get(live).clone());
        let members = unit.read_only.iter().filter(|member| !member.is_empty() && !member.contains('/'));
        members.for_each(|member| unit.path.join(member).put(&mut document, Json::Null));
    }
    document
}

/// Puts each write-only value in the place of the secret that it stands for.
fn reveal_secrets(table: &Table, config: &Object, planned: &mut Object) {
    for row in table.rows() {
        if let Some(secret) = row.write_only_twin.map(|(name, _)| config.field(name)).filter(|v| !v.is_empty()) {
            planned.put(row.name, secret.clone());
        }
        if let (Some(inner), Some(value)) = (row.block(), planned.field_mut(row.name)) {
            for (element, config) in value.objects_mut().zip(config.field(row.name).items()) {
                reveal_secrets(inner, config.object(), element);
            }
        }
    }
}
