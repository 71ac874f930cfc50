//! Only an edit replaces: takes out of a plan what drift alone would ask for, if that would replace or fail.

use super::Change;
use super::diff::counterpart;
use super::edit::Edit;
use super::memory::{Memory, Origin};
use super::pairs::Position;
use super::reason::{Kept, Reason};
use crate::schema::{Effect, Group, Object, Path, Source, Step, Table, Value};

/// What becomes of a change from outside that an update could undo.
#[derive(Clone, Copy)]
pub enum Drift<'a> {
    IsPutBack,
    /// With the reason.
    MustWait(&'a str),
}

impl Drift<'_> {
    /// Why an edit with this effect is left out unless the user asks for it.
    fn reason_to_keep(self, effect: Effect) -> Option<Reason> {
        match (effect, self) {
            (Effect::Replace, _) => Some(Reason::WouldReplace),
            (Effect::Refuse(_), _) => Some(Reason::CannotPutBack),
            (Effect::Update(_) | Effect::Rotate, Self::MustWait(why)) => Some(Reason::MustWait(why.to_owned())),
            _ => None,
        }
    }
}

/// Takes out of the plan each replacement, refusal or postponed update that no edit of the user's asks for.
pub fn keep_unedited(change: &mut Change, memory: &Memory, drift: Drift) {
    // An import has no earlier configuration to go by, so the review refuses what does not match.
    if memory.origin == Origin::Import {
        return;
    }
    let (mut planned, mut kept) = (change.planned.clone(), Vec::<Kept>::new());
    for edit in &change.edits {
        let Some(reason) = drift.reason_to_keep(edit.effect) else { continue };
        // A block comes before what is in it, and one warning does for both.
        if is_asked_for(edit, change, memory) || kept.iter().any(|outer| edit.path.is_within(&outer.at.path)) {
            continue;
        }
        // What the cloud holds in its place must stay too, or the object would have neither.
        let is_rival = |other: &&Edit| are_rivals(change.table, edit, other) && !is_asked_for(other, change, memory);
        for edit in std::iter::once(edit).chain(change.edits.iter().filter(is_rival)) {
            restore(change.table, &change.prior, &mut planned, &edit.path.0);
            let at = Position { path: edit.path.clone(), label: edit.label.clone() };
            kept.push(Kept { at, reason: reason.clone(), live: edit.row.quote(&edit.before) });
        }
    }
    if !kept.is_empty() {
        kept.append(&mut change.kept);
        let (config, prior) = (std::mem::take(&mut change.config), std::mem::take(&mut change.prior));
        *change = Change { kept, ..Change::update(change.table, config, prior, planned, memory) };
    }
}

/// Whether a configuration must hold exactly one of the two.
fn are_rivals(table: &Table, one: &Edit, other: &Edit) -> bool {
    let holds = |group: &Group, edit: &Edit| group.keys.iter().any(|key| Path::from(*key) == edit.path);
    one.path != other.path
        && table.groups.iter().any(|group| group.exclusive && holds(group, one) && holds(group, other))
}

/// Whether the user edited the value, or anything inside it.
fn is_asked_for(edit: &Edit, change: &Change, memory: &Memory) -> bool {
    let mut within = change.edits.iter().filter(|inner| inner.path.is_within(&edit.path));
    within.any(|inner| is_users_edit(inner, change, memory))
}

fn is_users_edit(edit: &Edit, change: &Change, memory: &Memory) -> bool {
    let (row, record, config) = (edit.row, memory.record(&edit.label), change.config.at(&edit.path));
    // What the cloud never returns cannot drift, except that state loses it with the block around it.
    if row.source != Source::Cloud {
        let is_lost_block = |outer: &Edit| {
            let is_around = outer.row.single && outer.path != edit.path && edit.path.is_within(&outer.path);
            is_around && outer.before.is_empty() && !is_users_edit(outer, change, memory)
        };
        return !change.edits.iter().any(is_lost_block);
    }
    if row.is_unset(config) {
        return record.was_written() && !record.is_unedited(row, config);
    }
    let is_same_block = row.single && !edit.before.is_empty() && !config.is_unknown();
    !is_same_block && !record.is_unedited(row, config) && !record.is_unedited(row, &edit.after)
}

/// Puts the prior value back at a path, or at the first block on the way that the plan lacks.
fn restore(table: &Table, prior: &Object, planned: &mut Object, path: &[Step]) {
    let Some((Step::Name(name), rest)) = path.split_first() else { return };
    let Some(row) = table.find(name) else { return };
    let held = prior.field(name);
    let (Some(inner), [Step::Index(index), rest @ ..]) = (row.block(), rest) else {
        return planned.put(row.name, held.clone());
    };
    let prior_index = if row.keyed.is_some() { counterpart(row, planned.field(name), *index, held) } else { Some(0) };
    let prior = prior_index.and_then(|index| held.items().get(index)).map_or(Object::empty(), Value::object);
    match planned.field_mut(name).and_then(|value| value.objects_mut().nth(*index)) {
        Some(element) => restore(inner, prior, element, rest),
        None => planned.put(row.name, held.clone()),
    }
}
