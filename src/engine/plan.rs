//! Decides the planned value of every row from the configuration, prior state and memory.

use std::cell::RefCell;

use super::diff::counterpart;
use super::kept::{Drift, keep_unedited};
use super::memory::{Memory, Origin};
use super::moving::forget_moving;
use super::owner::{Owner, Slot, owner};
use super::pairs::Position;
use super::reason::{Kept, Reason};
use super::scope::Scope;
use super::versions::is_behind;
use super::{Change, overlay};
use crate::schema::{Condition, Effect, Kind, Object, Path, Row, Site, Table, Value, all_among, nearest_first};

pub fn plan_create(table: &'static Table, config: Object) -> Change {
    let memory = Memory::default();
    let planner = Planner::new(table, Object::empty(), &memory);
    let planned = planner.block(Scope::new(table, &config), None, &Position::default());
    Change::create(table, config, planned)
}

pub fn plan_update(table: &'static Table, config: Object, prior: Object, memory: &Memory) -> Change {
    plan_with(table, config, prior, memory, Drift::IsPutBack)
}

/// The same plan with the user's edits alone, if it has other changes. `why` says why those must wait.
pub fn without_drift(change: &Change, memory: &Memory, why: &str) -> Option<Change> {
    let (config, prior) = (change.config.clone(), change.prior.clone());
    let smaller = plan_with(change.table, config, prior, memory, Drift::MustWait(why));
    (smaller.edits.len() < change.edits.len()).then_some(smaller)
}

fn plan_with(table: &'static Table, config: Object, prior: Object, memory: &Memory, drift: Drift) -> Change {
    let (planned, notes) = Planner::new(table, &prior, memory).resource(&config);
    let mut change = Change::update(table, config, prior, planned, memory);
    change.kept = notes.kept;
    keep_unedited(&mut change, memory, drift);
    forget_moving(&mut change, &notes.floating);
    change
}

struct Planner<'a> {
    table: &'a Table,
    prior: &'a Object,
    memory: &'a Memory,
    /// Whether to overlook differences that exist in state alone, and that no apply of ours put there.
    is_lenient: bool,
    notes: RefCell<Notes>,
}

/// What the later stages need to know besides the planned values.
#[derive(Default)]
struct Notes {
    kept: Vec<Kept>,
    /// The written values that a controller owns.
    floating: Vec<Path>,
}

impl<'a> Planner<'a> {
    fn new(table: &'a Table, prior: &'a Object, memory: &'a Memory) -> Self {
        Self { table, prior, memory, is_lenient: memory.origin != Origin::Apply, notes: RefCell::default() }
    }

    fn resource(self, config: &Object) -> (Object, Notes) {
        let planned = self.block(Scope::new(self.table, config), Some(self.prior), &Position::default());
        // Those differences are no reason for an update, but any other update corrects them.
        if self.is_lenient && planned != *self.prior {
            return Self { is_lenient: false, notes: RefCell::default(), ..self }.resource(config);
        }
        (planned, self.notes.take())
    }

    /// `prior` is `None` for a block that the cloud does not have yet.
    fn block(&self, scope: Scope, prior: Option<&Object>, here: &Position) -> Object {
        let overlaid = &overlay::paths_at(self.table, scope.root, &here.path);
        let plan = |row: &Row| {
            let (before, after) = (prior.unwrap_or(Object::empty()).field(row.name), scope.block.field(row.name));
            if row.write_only {
                return Value::Null;
            }
            if after.is_unknown() || matches!(row.kind, Kind::Object(_)) {
                return after.clone();
            }
            let at = here.row(row);
            let record = self.memory.record(&at.label);
            let site = Site {
                before,
                after,
                written: &record.written,
                imported: self.memory.origin == Origin::Import,
                block: scope.block,
                prior_block: prior.unwrap_or(Object::empty()),
                config: scope.root,
                prior: self.prior,
            };
            let slot = Slot { row, at, site, record, scope, overlaid };
            if prior.is_some() { self.existing_value(&slot) } else { self.new_value(&slot) }
        };
        scope.table.rows().map(|row| (row.name, plan(row))).collect()
    }

    fn new_value(&self, slot: &Slot) -> Value {
        let (row, config) = (slot.row, slot.site.after);
        match row.block() {
            Some(inner) if !config.is_empty() => self.elements(slot, inner),
            // The CLI insists on a written `""`, although it says nothing.
            None if !config.is_null() => config.clone(),
            _ if slot.is_filled_in() && row.is_filled_by_plan() => row.initial.clone().unwrap_or(Value::Unknown),
            _ => row.default.as_ref().unwrap_or(config).clone(),
        }
    }

    fn existing_value(&self, slot: &Slot) -> Value {
        let (row, prior, config) = (slot.row, slot.site.before, slot.site.after);
        if self.asks_for_nothing_new(slot) {
            return prior.clone();
        }
        let planned = match owner(slot, self.memory) {
            Owner::User => self.written(slot),
            Owner::Controller | Owner::Cloud if prior.is_null() => config.clone(),
            Owner::Controller => {
                self.notes.borrow_mut().floating.push(slot.at.path.clone());
                prior.clone()
            }
            Owner::Cloud if slot.may_have_been_removed(self.memory) => self.keep(slot, Reason::MayBeRemoved),
            Owner::Cloud => prior.clone(),
            Owner::Nobody => self.reset(slot),
        };
        let official = Value::from_json(&row.kind, &slot.record.official);
        if !official.is_null() && planned != *prior && row.equal(&planned, &official) {
            return self.keep(slot, Reason::HiddenByOfficial);
        }
        planned
    }

    fn asks_for_nothing_new(&self, Slot { row, site, .. }: &Slot) -> bool {
        if site.before.is_null() {
            // The official providers store null for a written `{}` or `""`.
            let says_nothing = row.block().is_none() && row.default.is_none() && row.is_blank(site.after);
            return self.is_lenient && says_nothing && !site.imported;
        }
        let is_guess = site.imported && row.effect == Some(Effect::CreationOnly) && row.block().is_none();
        // The official providers keep out of state what the cloud has no record of.
        let only_stores = |condition: &Condition| condition.effect == Effect::Store && (condition.holds)(site);
        let is_filler = self.memory.origin == Origin::Takeover && row.conditions.iter().any(only_stores);
        let is_idle = row.kept_if.is_some_and(|case| (case.holds)(site));
        site.after.is_known() && (is_idle || self.is_lenient && (is_guess || is_filler))
    }

    fn written(&self, slot: &Slot) -> Value {
        let (row, prior, config) = (slot.row, slot.site.before, slot.site.after);
        if let Some(inner) = row.block() {
            return self.elements(slot, inner);
        }
        if !prior.is_null() && row.equal(config, prior) {
            return prior.clone();
        }
        if row.never_lowered && is_lower(config, prior) && !is_lowered_by_user(slot) {
            return self.keep(slot, Reason::WouldDowngrade);
        }
        // Whether a controller owns it may hang on a value that is not known yet, and the plan must fit both outcomes.
        if row.floats_if.is_some() && slot.is_as_last_written(self.memory) && !slot.site.block.is_known() {
            return Value::Unknown;
        }
        if may_yet_be_kept(slot) {
            return Value::Unknown;
        }
        config.clone()
    }

    fn reset(&self, slot: &Slot) -> Value {
        let (row, prior, config) = (slot.row, slot.site.before, slot.site.after);
        let blank = if config.is_null() { row.default.as_ref().unwrap_or(config) } else { config };
        if prior.is_null() {
            return blank.clone();
        }
        if row.is_blank(prior) {
            return prior.clone();
        }
        match row.block() {
            Some(inner) if row.single => self.reset_block(slot, inner),
            _ if row.sticky => self.keep(slot, Reason::CannotUnset),
            _ => blank.clone(),
        }
    }

    /// An unwritten block stays while all that it holds is the cloud's.
    fn reset_block(&self, slot: &Slot, inner: &Table) -> Value {
        let (row, prior, removed) = (slot.row, slot.site.before, slot.site.after);
        let is_expected = slot.record.has_learned(row, prior) || overlay::covers(slot.overlaid, row);
        let is_switched_on = row.api.presence_matters() && !is_expected;
        let is_cleared_by_user = row.api.clear.is_some() && slot.record.was_written();
        let must_go = is_cleared_by_user || slot.gives_way();
        let kept_so_far = self.notes.borrow().kept.len();
        let here = slot.at.element(row, 0, prior.object());
        let rest = self.block(slot.scope.enter(inner, Object::empty()), Some(prior.object()), &here);
        let is_untouched = rest == *prior.object();
        let must_stay = self.notes.borrow().kept.len() > kept_so_far;
        if !is_switched_on && !row.sticky && must_stay {
            return Value::blocks([rest]);
        }
        self.notes.borrow_mut().kept.truncate(kept_so_far);
        if !is_switched_on && is_untouched && !must_go {
            prior.clone()
        } else if row.sticky {
            self.keep(slot, Reason::CannotUnset)
        } else {
            removed.clone()
        }
    }

    /// Leaves the value as it is, although the configuration asks for another.
    fn keep(&self, slot: &Slot, reason: Reason) -> Value {
        let live = slot.row.quote(slot.site.before);
        self.notes.borrow_mut().kept.push(Kept { at: slot.at.clone(), reason, live });
        slot.site.before.clone()
    }

    fn elements(&self, slot: &Slot, inner: &Table) -> Value {
        let Slot { row, site, .. } = slot;
        let held = site.before.items();
        let plan = |position: usize, index: Option<usize>| {
            let Some(config) = site.after.items()[position].as_object() else { return Value::Unknown };
            let prior = index.and_then(|index| held.get(index)?.as_object());
            let here = slot.at.element(row, position, prior.unwrap_or(config));
            self.block(slot.scope.enter(inner, config), prior, &here).into()
        };
        let index_in_prior = |position: usize| match row.keyed {
            Some(_) => counterpart(row, site.after, position, site.before),
            None if row.is_unordered() => {
                nearest_first(position, held.len()).find(|index| plan(position, Some(*index)) == held[*index])
            }
            None => Some(position),
        };
        let positions = 0..site.after.items().len();
        let planned: Vec<_> = positions.map(|position| plan(position, index_in_prior(position))).collect();
        let reordered = row.is_unordered() && planned.len() == held.len() && all_among(held, &planned, Value::eq);
        Value::List(if reordered { held.to_vec() } else { planned })
    }
}

/// Whether `kept_if` hangs on a switch beside the value that is not known yet.
fn may_yet_be_kept(Slot { row, site, scope, .. }: &Slot) -> bool {
    let Some(case) = row.kept_if else { return false };
    let holds_with = |switch: &Row, setting: bool| {
        let mut block = site.block.clone();
        block.put(switch.name, setting.into());
        (case.holds)(&Site { block: &block, ..*site })
    };
    let is_open = |switch: &&Row| matches!(switch.kind, Kind::Bool) && site.block.field(switch.name).is_unknown();
    scope.table.rows().filter(is_open).any(|switch| holds_with(switch, true) || holds_with(switch, false))
}

fn is_lower(version: &Value, other: &Value) -> bool {
    is_behind(version.as_str().unwrap_or_default(), other.as_str().unwrap_or_default())
}

/// Only the record of a higher version shows that. Without one, the cloud may have been upgraded instead.
fn is_lowered_by_user(Slot { row, site, record, .. }: &Slot) -> bool {
    let written = Value::from_json(&row.kind, &record.written);
    !site.imported && is_lower(site.after, &written) && !record.is_unedited(row, site.after)
}
