//! `install`, followed by a plain `init` in a home with no CLI configuration.

use std::fs;
use std::process::Output;

use anyhow::Result;
use kaas::cli::SOURCE;
use kaas::cli::install::VERSION;
use kaas_harness::{Workdir, files_below, provider_under_test};
use kaas_sandbox::Sandbox;

fn install(workdir: &Workdir, arguments: &[&str]) -> Result<Output> {
    let kaas = provider_under_test(env!("CARGO_BIN_EXE_terraform-provider-kaas"));
    Ok(workdir.command(kaas).arg("install").args(arguments).output()?)
}

/// Installs, and does what the output says.
fn install_and_init(workdir: &Workdir, arguments: &[&str]) -> Result<()> {
    let printed = String::from_utf8(install(workdir, arguments)?.stdout)?;
    let block = |name: &str| printed.split("\n\n").find(|paragraph| paragraph.trim_start().starts_with(name));
    workdir.configure(block("terraform {").unwrap_or_default())?;
    if let Some(installation) = block("provider_installation {") {
        fs::write(workdir.home().join(".terraformrc"), installation)?;
    }

    let init = workdir.run(&["init", "-no-color"])?.success()?;
    assert!(init.output.contains(&format!("Installed {SOURCE} v{VERSION}")), "{init}");
    Ok(())
}

#[test]
fn init_finds_the_provider_with_the_configuration_that_install_prints() -> Result<()> {
    install_and_init(&Workdir::empty(Some(&Sandbox::start()?))?, &[])
}

#[test]
fn init_finds_a_mirror_with_the_configuration_that_install_prints() -> Result<()> {
    for mirror in ["my mirror", r#"${a} %{b} "c" \ é ${d"#] {
        install_and_init(&Workdir::empty(Some(&Sandbox::start()?))?, &["--mirror", mirror])?;
    }
    Ok(())
}

#[test]
fn a_migrated_configuration_plans_under_another_address() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workdir = Workdir::empty(Some(&sandbox))?;
    let source = ["--source", "Example.com:443/Acme/kaas"];
    workdir.configure("data \"aws_eks_clusters\" \"all\" {}")?;
    assert!(install(&workdir, &source)?.status.success());
    workdir.migrate(env!("CARGO_BIN_EXE_terraform-provider-kaas"), &source)?;

    let init = workdir.run(&["init", "-no-color"])?.success()?;
    assert!(init.output.contains("Installed example.com/acme/kaas"), "{init}");
    workdir.plan()?.success()?;
    assert!(!sandbox.requests().is_empty());
    Ok(())
}

#[test]
fn an_address_without_a_host_is_refused() -> Result<()> {
    let workdir = Workdir::empty(Some(&Sandbox::start()?))?;
    let output = install(&workdir, &["--source", "acme/kaas"])?;

    assert!(String::from_utf8(output.stderr)?.contains("--source HOST/acme/kaas"));
    assert!(!output.status.success() && files_below(&workdir.home()).is_empty());
    Ok(())
}

#[test]
fn opentofu_keeps_its_xdg_settings() -> Result<()> {
    let mut workdir = Workdir::empty(Some(&Sandbox::start()?))?;
    fs::create_dir_all(workdir.home().join("settings/opentofu"))?;
    workdir.set_env("XDG_CONFIG_HOME", workdir.home().join("settings"));
    install_and_init(&workdir, &[])?;
    assert!(!workdir.home().join(".terraform.d").exists());
    Ok(())
}

#[test]
fn a_second_install_replaces_the_first_and_leaves_the_home_alone() -> Result<()> {
    let workdir = Workdir::empty(Some(&Sandbox::start()?))?;
    install(&workdir, &["--mirror", "mirror"])?;
    let second = install(&workdir, &["--mirror", "mirror"])?;

    assert!(String::from_utf8(second.stdout)?.contains("replaced an earlier copy"));
    assert_eq!(files_below(&workdir.path().join("mirror")).len(), 1);
    assert!(files_below(&workdir.home()).is_empty());
    Ok(())
}

#[test]
fn a_mirror_that_cannot_be_written_is_named() -> Result<()> {
    let workdir = Workdir::empty(Some(&Sandbox::start()?))?;
    workdir.write("taken", "a file")?;
    let output = install(&workdir, &["--mirror", "taken"])?;

    assert!(!output.status.success());
    assert!(String::from_utf8(output.stderr)?.starts_with("error: cannot write taken"));
    Ok(())
}
