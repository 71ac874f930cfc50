//! `migrate`, a real plan and apply, and the way back. No plan may change anything, and nothing may reach the cloud.

use std::fs;

use anyhow::{Result, ensure};
use kaas::cli::SOURCE;
use kaas_harness::official::{Official, official_names};
use kaas_harness::{Plugin, Workdir, files_below, items, project_root, regex};
use kaas_sandbox::Sandbox;
use libtest_mimic::Trial;

use crate::{Needs, PROVIDER, names, trial};

/// Each applies the configuration in `older/NAME`.
const OLDER_RELEASES: [&str; 3] = ["azurerm 3.62.1", "google 4.84.0", "aws 4.67.0"];

pub fn trials() -> impl Iterator<Item = Trial> {
    let any = Needs::Version("1.5");
    let older = move |release| trial(format!("round trip/from {release}"), any, move || from_older_release(release));
    let older = OLDER_RELEASES.into_iter().map(move |release| older(release).with_ignored_flag(true));
    older.chain([
        trial("round trip/every type".into(), any, every_type),
        trial("round trip/modules and aliases".into(), any, modules_and_aliases),
        trial("round trip/a mocked test stays mocked".into(), Needs::Version("1.8"), mocked_test),
    ])
}

pub fn install_older_releases() -> Result<()> {
    OLDER_RELEASES.iter().try_for_each(|release| Official::parse(release)?.install().map(drop))
}

fn from_older_release(release: &str) -> Result<()> {
    let official = Official::parse(release)?;
    let sandbox = Sandbox::start()?;
    let mut workdir = Workdir::with_plugins(&[Plugin::kaas(PROVIDER), official.install()?], Some(&sandbox))?;
    // These releases know neither AWS_ENDPOINT_URL nor ARM_RESOURCE_PROVIDER_REGISTRATIONS.
    workdir.set_env("TF_VAR_endpoint", sandbox.url("eks"));
    workdir.set_env("ARM_SKIP_PROVIDER_REGISTRATION", "true");
    copy_in(&workdir, &format!("older/{}", official.name))?;
    // This google takes the version off an endpoint only if it is HTTPS, and then adds its own.
    let unversioned = [("GOOGLE_CONTAINER_CUSTOM_ENDPOINT".into(), Some(format!("{}/", sandbox.url("gke"))))];
    workdir.with_env(&unversioned.into(), Workdir::apply)?.success()?;
    switch(&workdir, &sandbox, &[], SOURCE)
}

/// kaas itself stands in for each official provider, since it serves their type names. That tests `migrate` and the
/// CLI's handing over of state; `cargo xtask parity` tests what the real ones make of it.
fn with_stand_ins(sandbox: &Sandbox) -> Result<Workdir> {
    let stand_in = |name| Plugin { source: format!("hashicorp/{name}"), binary: PROVIDER.into() };
    let plugins = [Plugin::kaas(PROVIDER), stand_in("aws"), stand_in("azurerm"), stand_in("google")];
    let workdir = Workdir::with_plugins(&plugins, Some(sandbox))?;
    workdir.require_no_providers()?;
    Ok(workdir)
}

fn every_type() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workdir = with_stand_ins(&sandbox)?;
    let kaas_only = regex(r"(?m)^ *temporary_name_for_rotation .*\n");
    workdir.configure(&kaas_only.replace_all(&official_names(&names::every_type()?), ""))?;
    there_and_back(&workdir, &sandbox)
}

fn modules_and_aliases() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workdir = with_stand_ins(&sandbox)?;
    copy_in(&workdir, "modules")?;
    there_and_back(&workdir, &sandbox)
}

fn mocked_test() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workdir = with_stand_ins(&sandbox)?;
    copy_in(&workdir, "modules")?;
    workdir.migrate(PROVIDER, &[])?;
    let test = workdir.run(&["test", "-no-color"])?.success()?;
    ensure!(test.output.contains("2 passed"), "{test}");
    ensure!(sandbox.requests().is_empty(), "the test reached the cloud");
    Ok(())
}

fn copy_in(workdir: &Workdir, folder: &str) -> Result<()> {
    let folder = project_root().join("tests/takeover").join(folder);
    for path in files_below(&folder) {
        workdir.write(path.strip_prefix(&folder)?, &fs::read_to_string(&path)?)?;
    }
    workdir.run(&["get"])?.success().map(drop)
}

fn there_and_back(workdir: &Workdir, sandbox: &Sandbox) -> Result<()> {
    workdir.apply()?.success()?;
    switch(workdir, sandbox, &[], SOURCE)?;
    switch(workdir, sandbox, &["--back"], "/hashicorp/")
}

/// Migrates and applies. Every resource must then belong to a provider with `source` in its address.
fn switch(workdir: &Workdir, sandbox: &Sandbox, options: &[&str], source: &str) -> Result<()> {
    let (count, objects) = (workdir.state()?.values().len(), sandbox.objects());
    workdir.migrate(PROVIDER, options)?;
    workdir.expect_empty_plan()?;
    workdir.apply()?.success()?;

    let state = workdir.state()?;
    let providers: Vec<_> = items(&state.0["resources"]).map(|resource| resource["provider"].to_string()).collect();
    ensure!(providers.iter().all(|provider| provider.contains(source)), "state names {providers:?}");
    ensure!(state.values().len() == count, "state lost or gained a resource");
    ensure!(sandbox.objects() == objects, "the switch changed the cloud");
    workdir.expect_empty_plan().map(drop)
}
