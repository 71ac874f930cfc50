//! Tests every row of every table as data, with no CLI and no cloud.

mod lifecycle;
mod lost_blocks;
mod properties;
mod restarts;
mod samples;
mod shape;

use kaas::provider::Catalog;
use kaas::schema::{Row, Table};

fn catalog() -> &'static Catalog {
    static CATALOG: std::sync::LazyLock<Catalog> = std::sync::LazyLock::new(kaas::catalog);
    &CATALOG
}

/// Runs `check` on every row of every resource, and fails with all the problems that it returns.
fn every_row(check: impl Fn(&'static Table, &[&'static Row], &'static Row) -> Result<(), String>) {
    let (mut problems, mut rows) = (Vec::new(), 0);
    for resource in &catalog().resources {
        resource.table().walk(&mut |outer, row| {
            rows += 1;
            if let Err(problem) = check(resource.table(), outer, row) {
                let path: Vec<_> = outer.iter().chain([&row]).map(|row| row.name).collect();
                problems.push(format!("{}.{}: {problem}", resource.spec.name, path.join(".")));
            }
        });
    }
    assert!(rows > 0, "the catalog is empty");
    assert!(problems.is_empty(), "{} of {rows} rows:\n{}", problems.len(), problems.join("\n"));
}

fn ensure(holds: bool, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem.to_owned()) }
}
