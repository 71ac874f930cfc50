//! Makes unknown the values that a change, or the finishing of an earlier one, can move.

use super::Change;
use super::memory::Unfinished;
use super::scope::Scope;
use crate::schema::{Kind, Mode, Object, Path, Row, Value};

/// A written value stays, unless it is among the `floating` ones, which a controller owns.
pub fn forget_moving(change: &mut Change, floating: &[Path]) {
    let mut planned = std::mem::take(&mut change.planned);
    forget_in(change, floating, Scope::new(change.table, &change.config), &mut planned, &Path::default());
    change.planned = planned;
}

fn forget_in(change: &Change, floating: &[Path], scope: Scope, planned: &mut Object, here: &Path) {
    for row in scope.table.rows() {
        let config = scope.block.field(row.name);
        let is_moved = if row.is_omitted(config) {
            moves(change, scope, row, planned.field(row.name), here)
        } else {
            cause_is_edited(change, scope, row, here) && floating.contains(&here.name(row.name))
        };
        if is_moved {
            planned.put(row.name, Value::Unknown);
            continue;
        }
        // Elements of a set have no place to be found at again, nor have those of an output that holds several.
        let has_places = matches!(row.kind, Kind::List(_)) && (row.single || row.mode != Mode::Output);
        if has_places && let Some((inner, value)) = row.table().zip(planned.field_mut(row.name)) {
            for (index, element) in value.objects_mut().enumerate() {
                let config = config.items().get(index).map_or(Object::empty(), Value::object);
                forget_in(change, floating, scope.enter(inner, config), element, &here.name(row.name).index(index));
            }
        }
    }
}

fn cause_is_edited(change: &Change, scope: Scope, row: &Row, here: &Path) -> bool {
    // A block and its resource may share a name, as a GKE cluster and its pools do for their zones. Either counts.
    let mut causes = row.moves_with.iter().flat_map(|cause| [scope.path_of(*cause, here), Path::from(*cause)]);
    causes.any(|cause| change.edits_within(&cause) || goes_with_its_block(change, &cause))
}

/// A computed value has no edit of its own when the block around it is removed.
fn goes_with_its_block(change: &Change, path: &Path) -> bool {
    let is_removed = change.edits.iter().any(|edit| edit.after.is_empty() && path.is_within(&edit.path));
    is_removed && !change.prior.at(path).is_zero()
}

fn moves(change: &Change, scope: Scope, row: &Row, value: &Value, here: &Path) -> bool {
    let follows_cause = row.is_computed() && cause_is_edited(change, scope, row, here);
    let twin_is_edited =
        row.follows.is_some_and(|twin| scope.is_written(twin) && change.edits_within(&scope.path_of(twin, here)));
    let overlay_sets_it = row.is_filled_by_plan() && change.overlay_edits(row);
    let is_remade = row.moves_on_rotation && change.rotates();
    let is_pending = row.progress && change.unfinished.is_some();
    let is_yet_to_come = row.is_computed() && change.unfinished == Some(Unfinished::Create) && value.is_empty();
    follows_cause || twin_is_edited || overlay_sets_it || is_remade || is_pending || is_yet_to_come
}
