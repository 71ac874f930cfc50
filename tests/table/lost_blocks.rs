//! A block that the cloud has lost, and that only a replacement would bring back.

use kaas::engine::{self, Memory, Reading};
use kaas::schema::Object;
use serde_json::json;

use crate::catalog;

#[test]
fn the_version_of_a_lost_launch_template_is_not_sent_alone() {
    let table = catalog().resources.iter().find(|it| it.spec.name == "kaas_eks_node_group").unwrap().table();
    let written = json!({ "node_group_name": "web", "launch_template": [{ "name": "web", "version": "2" }] });
    let creation = engine::plan_create(table, Object::from_json(table, &written));
    let applied = engine::complete(table, &creation.planned, &creation.body());
    let mut memory = Memory::default();
    memory.note_apply(&creation, &applied, &applied, &[]);

    let prior = engine::read(table, &applied, &json!({ "nodegroupName": "web" }), Reading::Refresh);
    memory.note_refresh(table, &applied, &prior);
    let change = engine::plan_update(table, creation.config, prior, &memory);
    assert!(change.planned.field("launch_template").is_empty());
    assert!(change.edits.is_empty());
}
