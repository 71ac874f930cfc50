//! Drives the real Terraform or OpenTofu CLI against the sandbox; `docs/testing.md` describes the cases it runs.

pub mod case;
pub mod cdktf;
mod cli;
pub mod conda;
mod config;
mod federation;
mod isolation;
mod moto;
pub mod objects;
pub mod official;
mod parallel;
pub mod pattern;
pub mod plan;
mod process;
pub mod rights;
mod run;
pub mod schema;
mod state;
mod tolerated;
mod workdir;

use std::path::{Path, PathBuf};

use serde_json::Value;

pub use cli::{Cli, on_path};
pub use config::Block;
pub use isolation::{is_isolated, isolate};
pub use moto::Moto;
pub use parallel::in_parallel;
pub use process::Running;
pub use run::{Action, Change, Diagnostic, Run};
pub use state::{State, type_of};
pub use tolerated::{Liberty, Tolerated};
pub use workdir::{Plugin, Workdir};

/// The root of the checkout.
pub fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the harness is a workspace member")
}

/// A folder under `target/` for what outlasts one run.
pub fn target_dir(name: &str) -> PathBuf {
    project_root().join("target").join(name)
}

/// The program that `KAAS_TEST_PROVIDER` names, such as a release for another platform, or else the one just built.
pub fn provider_under_test(built: &str) -> PathBuf {
    project_root().join(std::env::var_os("KAAS_TEST_PROVIDER").unwrap_or_else(|| built.into()))
}

/// The entries of a folder, sorted; none if it is missing.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Every file below a folder, sorted.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

/// The items of a JSON list; none for anything else.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The fields of a JSON object; none for anything else.
pub fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// A test's failure, with the error's whole chain of causes.
pub fn failure(error: anyhow::Error) -> libtest_mimic::Failed {
    format!("{error:#}").into()
}

/// Compiles a regular expression that is written in the code.
pub fn regex(pattern: &str) -> regex_lite::Regex {
    regex_lite::Regex::new(pattern).expect("the pattern is a constant")
}
