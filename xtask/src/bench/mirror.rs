//! Installs providers as users have them: stripped, in a mirror, and hashed by the CLI on every command.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use kaas_harness::official::Official;
use kaas_harness::{Plugin, Workdir, entries, target_dir};
use kaas_sandbox::Sandbox;

use super::meter;

/// The mirror has every provider under this, since the CLIs assume different hosts for the official ones.
pub const NAMESPACE: &str = "terraform.local/local";

/// A provider in the mirror.
pub struct Installed {
    pub plugin: Plugin,
    /// The script that the CLI starts. It sits beside the binary, so both are hashed.
    pub launcher: PathBuf,
    pub megabytes: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symbols {
    Stripped,
    /// `strip` refuses conda-forge's builds of the small providers, which both sides of a comparison share anyway.
    Kept,
}

fn root() -> PathBuf {
    target_dir("bench")
}

/// An empty root module, whose `init` takes providers from the mirror.
pub fn workdir(sandbox: &Sandbox, providers: &[&Installed]) -> Result<Workdir> {
    let mut workdir = Workdir::empty(Some(sandbox))?;
    // The harness reads the CLI's log, which users do not have on.
    workdir.unset_env("TF_LOG_CORE");
    let installation = format!("provider_installation {{\n  filesystem_mirror {{ path = {:?} }}\n}}\n", root());
    workdir.write("cli.tfrc", &installation)?;
    workdir.set_env("TF_CLI_CONFIG_FILE", workdir.path().join("cli.tfrc"));
    if providers.iter().any(|provider| provider.plugin.name() == "google") {
        workdir.refuse_other_hosts(sandbox);
    }
    Ok(workdir)
}

pub fn install_official(official: &Official, symbols: Symbols) -> Result<Installed> {
    install(official.install()?, &official.version, symbols)
}

pub fn install(plugin: Plugin, version: &str, symbols: Symbols) -> Result<Installed> {
    let plugin = Plugin { source: format!("{NAMESPACE}/{}", plugin.name()), ..plugin };
    let architecture = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let versions = root().join(&plugin.source);
    // `init` would take a newer one that an earlier run left.
    entries(&versions).iter().filter(|other| !other.ends_with(version)).try_for_each(fs::remove_dir_all)?;
    let folder = versions.join(version).join(format!("linux_{architecture}"));
    fs::create_dir_all(&folder)?;
    let (binary, launcher) = (folder.join("binary"), folder.join(format!("terraform-provider-{}", plugin.name())));
    // Stripping an official provider is slow, so the copy is kept, and dated as its source is.
    let built = plugin.binary.metadata()?.modified()?;
    if binary.metadata().and_then(|about| about.modified()).ok() != Some(built) {
        fs::copy(&plugin.binary, &binary)?;
        if symbols == Symbols::Stripped {
            ensure!(Command::new("strip").arg(&binary).status()?.success(), "strip failed");
        }
        File::open(&binary)?.set_modified(built)?;
    }
    fs::write(&launcher, meter::script(&binary)?)?;
    fs::set_permissions(&launcher, fs::Permissions::from_mode(0o755))?;
    Ok(Installed { plugin, launcher, megabytes: fs::metadata(binary)?.len() as f64 / 1e6 })
}
