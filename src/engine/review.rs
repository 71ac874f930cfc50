//! Tells the user what a plan means, and refuses what cannot be done.

use super::Change;
use super::edit::Edit;
use super::memory::{Memory, Origin};
use super::pairs::pairs;
use super::reason::{Kept, Reason};
use crate::schema::{Effect, Object, Path, Report, Row, Source, Table};

/// What a replacement would cost.
#[derive(Clone, Copy)]
pub struct Stakes {
    /// A cluster is never replaced for a value that is merely unknown.
    pub is_cluster: bool,
    /// A sentence on what is destroyed.
    pub loss: &'static str,
}

/// Reports on the plan, and returns the paths that force a replacement.
pub fn review(change: &Change, memory: &Memory, stakes: Stakes, report: &mut Report) -> Vec<Path> {
    let replacing = review_replacements(change, memory, stakes, report);
    if !replacing.is_empty() {
        return replacing;
    }
    for edit in outermost(change, |effect| matches!(effect, Effect::Refuse(_))) {
        // An unknown value may turn out unchanged; the CLI plans again once it is known.
        if let Effect::Refuse(reason) = edit.effect
            && edit.after.is_known()
        {
            let detail = format!("It {}. {reason}", edit.describe());
            report.error(edit.path.clone(), format!("{} cannot be changed", edit.path), detail);
        }
    }
    change.edits.iter().for_each(|edit| warn_of_unsent(edit, memory, report));
    change.kept.iter().for_each(|kept| warn_of_kept(kept, report));
    warn_of_loosened(change, memory, report);
    Vec::new()
}

fn review_replacements(change: &Change, memory: &Memory, stakes: Stakes, report: &mut Report) -> Vec<Path> {
    let mut replacing = Vec::new();
    for edit in outermost(change, |effect| effect == Effect::Replace) {
        let path = &edit.path;
        let is_certain = edit.is_certain(change);
        if !is_certain && stakes.is_cluster {
            let detail = "Changing it takes a new cluster, and kaas never replaces one for a value that may turn out \
                          unchanged. If it does change, the apply stops before any write to this cluster, with the \
                          CLI's \"inconsistent final plan\", and the next plan shows the replacement.";
            report.warn(path.clone(), format!("{path} is not known until apply"), detail);
        } else if memory.origin == Origin::Import {
            let detail = format!(
                "It {}, which would replace the object that was imported. Write the value that the cloud holds: \
                 `terraform state show` or `-generate-config-out` gives it. To replace the object on purpose, first \
                 apply that value together with any edit in place, such as a tag.",
                edit.describe()
            );
            report.error(path.clone(), format!("{path} does not match the imported object"), detail);
        } else {
            let cause = if is_certain {
                let when = edit.when.map(|when| format!(" when {when}")).unwrap_or_default();
                format!("It {}, which the API cannot do in place{when}.", edit.describe())
            } else {
                "Its new value is not known until apply, and the API cannot change it in place. If it will not really \
                 change, make it known: write it out, or first apply what it depends on with -target."
                    .to_owned()
            };
            report.warn(
                path.clone(),
                format!("Changing {path} forces a replacement"),
                format!("{cause} {}", stakes.loss),
            );
            replacing.push(path.clone());
        }
    }
    replacing
}

fn warn_of_unsent(edit: &Edit, memory: &Memory, report: &mut Report) {
    let path = &edit.path;
    if edit.effect == Effect::CreationOnly && memory.origin != Origin::Import {
        let detail = "The new value is recorded for the next time the resource is created. Nothing changes now.";
        report.warn(path.clone(), format!("{path} matters only at creation"), detail);
    } else if edit.effect == Effect::Store && edit.row.source == Source::Unread && edit.row.sensitive {
        let detail = "The cloud never returns this secret, so the first value after an import is taken to be the one \
                      that it holds. A later change is sent.";
        report.warn(path.clone(), format!("{path} is recorded, but not sent"), detail);
    }
}

fn warn_of_kept(Kept { at, reason, live }: &Kept, report: &mut Report) {
    let path = &at.path;
    let stays = live.as_ref().map_or("It stays as the cloud has it.".to_owned(), |live| format!("It stays {live}."));
    let (summary, advice) = match reason {
        Reason::WouldReplace => (
            format!("{path} was changed outside Terraform"),
            "Putting it back would replace the resource, which only an edit does. Write the live value, or use -replace.",
        ),
        Reason::CannotPutBack => (
            format!("{path} was changed outside Terraform"),
            "No update can put it back as the resource is configured. Write the live value, or use -replace.",
        ),
        Reason::MustWait(why) => {
            (format!("{path} was changed outside Terraform"), &*format!("It cannot be put back now: {why}"))
        }
        Reason::CannotUnset => (
            format!("The service cannot unset {path}"),
            "Write that value to end this warning, or another to change it.",
        ),
        Reason::WouldDowngrade => (
            format!("{path} is behind the running version"),
            "A version goes down only when you lower it. Write the running version. To go back on purpose, apply \
             that together with any other edit, such as a tag, and then lower it.",
        ),
        Reason::HiddenByOfficial => (
            format!("{path} differs from the cloud"),
            "The official provider's state did not show this difference, so kaas leaves it until you edit the value. \
             To keep it, write the live value. To change it, apply that together with any other edit, such as a tag, \
             and then write the value that you want.",
        ),
        Reason::MayBeRemoved => (
            format!("{path} is on, but not written"),
            "kaas has applied no edit since the switch, so it cannot tell whether you removed it or the platform set \
             it. To keep it, write it. To turn it off, apply it as written together with any other edit, such as a \
             tag, and then remove it.",
        ),
    };
    report.warn(path.clone(), summary, format!("{stays} {advice}"));
}

/// Access that was loosened from outside, where the plan has no diff to show it.
fn warn_of_loosened(change: &Change, memory: &Memory, report: &mut Report) {
    if !memory.records.values().any(|record| record.loosened) {
        return;
    }
    let mut told: Vec<Path> = change.kept.iter().map(|kept| kept.at.path.clone()).collect();
    for pair in pairs(change.table, &change.planned, &change.prior) {
        let path = pair.at.path;
        let is_left_alone = !pair.left.is_unknown() && !change.touches(&path);
        let is_told = told.iter().any(|outer| path.is_within(outer));
        if memory.record(&pair.at.label).loosened && is_left_alone && !is_told {
            let now = pair.row.quote(pair.right).map(|now| format!(" It is now {now}.")).unwrap_or_default();
            let detail = format!(
                "It guards access to the cluster, or its patching.{now} This plan does not change it back: to do \
                 that, write the value that you want."
            );
            report.warn(path.clone(), format!("{path} was changed outside Terraform"), detail);
            told.push(path);
        }
    }
}

/// The matching edits, without those inside a block that matches as a whole.
fn outermost(change: &Change, matches: impl Fn(Effect) -> bool) -> Vec<&Edit> {
    let all: Vec<_> = change.edits.iter().filter(|edit| matches(edit.effect)).collect();
    let is_inner = |edit: &Edit| all.iter().any(|outer| outer.path != edit.path && edit.path.is_within(&outer.path));
    all.iter().copied().filter(|edit| !is_inner(edit)).collect()
}

impl Edit {
    /// Completes "It …".
    fn describe(&self) -> String {
        if self.before.is_empty() {
            return "is added".to_owned();
        }
        if self.after.is_empty() {
            return "is removed".to_owned();
        }
        match (self.row.quote(&self.before), self.row.quote(&self.after)) {
            (Some(before), Some(after)) => format!("goes from {before} to {after}"),
            _ => "changes".to_owned(),
        }
    }

    /// Whether the value changes, whatever its unknown parts turn out to be.
    fn is_certain(&self, change: &Change) -> bool {
        let is_added_block = self.row.block().is_some() && self.before.is_empty() && !self.after.is_unknown();
        is_added_block || change.config.at(&self.path).is_known() && !self.after.is_unknown()
    }
}

/// The setting, as `name = value`, that forbids deleting the object.
pub fn protection(table: &Table, state: &Object) -> Option<String> {
    let protects = |row: &&Row| row.protects.as_ref() == Some(row.effective(state.field(row.name)));
    let row = table.rows().find(protects).filter(|_| !is_abandoned(table, state))?;
    Some(format!("{} = {}", row.name, row.effective(state.field(row.name))))
}

/// Whether destroying the resource is to leave the object in the cloud.
pub fn is_abandoned(table: &Table, state: &Object) -> bool {
    table.rows().any(|row| row.abandons.as_ref() == Some(state.field(row.name)))
}
