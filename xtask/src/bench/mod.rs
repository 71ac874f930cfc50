//! `cargo xtask bench`: each part prints a table of `docs/performance.md`.

mod bindings;
mod drain;
mod estate;
mod interfaces;
mod limits;
pub mod meter;
mod mirror;
mod own_root;
mod versus;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use kaas::cli::install::VERSION;
use kaas_harness::case::CLOUDS;
use kaas_harness::cdktf::CDKTF;
use kaas_harness::official::Official;
use kaas_harness::{Cli, Plugin, is_isolated, isolate};

use self::estate::{Cloud, Size};
use self::interfaces::Interface;
use self::mirror::Symbols;

#[derive(clap::Args)]
pub struct Options {
    #[arg(value_name = "PART", default_value = "plans")]
    parts: Vec<Part>,
    /// Only these clouds
    #[arg(long, value_delimiter = ',', value_parser = CLOUDS, default_values = CLOUDS)]
    cloud: Vec<String>,
    /// Sizes for `plans`, `mixed`, `interfaces` and `drain`
    #[arg(long, value_delimiter = ',', default_value = "one,fleet")]
    size: Vec<Size>,
    /// Only these of the `interfaces`
    #[arg(long, value_delimiter = ',', value_name = "INTERFACES")]
    only: Vec<Interface>,
    /// Runs of each side in `plans`, `mixed` and `root`, of which the median is shown
    #[arg(long, default_value = "5", value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// The root module for `root`, with the modules that it calls inside it; name its cloud with --cloud
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Another provider that the root module needs, from conda-forge; can be repeated
    #[arg(long = "with", value_name = "'NAME VERSION'", value_parser = Official::parse)]
    others: Vec<Official>,
    /// The provider to measure, instead of a release build made now
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// `validate` and plans, against the official providers
    Plans,
    /// Plans of a root that keeps its official provider, with kaas and without
    Mixed,
    /// The same for a root module of your own, before and after `migrate`
    Root,
    /// The time that a create takes beyond the cloud's own, against the official providers
    Create,
    /// What an AKS fleet waits on rate limits, against azurerm
    Limits,
    /// Everything that users call, through kaas
    Interfaces,
    /// An EKS rotation that drains its nodes
    Drain,
    /// `cdktf get`, which downloads Node and npm packages
    Cdktf,
}

pub fn run(options: Options) -> Result<()> {
    let cli = Cli::find()?;
    let names = CLOUDS.into_iter().filter(|name| options.cloud.iter().any(|wanted| wanted == name));
    let officials =
        names.map(|name| Ok((name, mirror::install_official(&Official::of_cloud(name)?, Symbols::Stripped)?)));
    let officials: Vec<_> = officials.collect::<Result<_>>()?;
    let others = options.others.iter().map(|other| mirror::install_official(other, Symbols::Kept));
    let others: Vec<_> = others.collect::<Result<_>>()?;
    if !is_isolated() && options.binary.is_none() {
        ensure!(crate::cargo().args(["build", "--release"]).status()?.success(), "the provider does not build");
    }
    if !is_isolated() && options.parts.contains(&Part::Cdktf) {
        CDKTF.install()?;
    }
    if let Some(status) = isolate()? {
        ensure!(status.success(), "the benchmark failed");
        return Ok(());
    }

    let release = kaas_harness::target_dir("release").join("terraform-provider-kaas");
    let kaas = mirror::install(Plugin::kaas(options.binary.unwrap_or(release)), VERSION, Symbols::Stripped)?;
    let clouds: Vec<_> = officials.iter().map(|(name, official)| Cloud { name, official, kaas: &kaas }).collect();
    let named = |name| clouds.iter().copied().filter(move |cloud| cloud.name == name);
    let (sizes, runs) = (&options.size, options.runs.into());
    println!("{} {}, {} cores", cli.name(), cli.version, std::thread::available_parallelism()?);
    for part in &options.parts {
        match part {
            Part::Plans => versus::table(&clouds, |cloud| versus::plans(cloud, sizes, runs))?,
            Part::Mixed => versus::table(&clouds, |cloud| versus::mixed(cloud, sizes, runs))?,
            Part::Root => {
                let folder = options.root.as_ref().context("name the root module with --root DIR")?;
                ensure!(clouds.len() == 1, "name the root module's cloud with --cloud");
                versus::table(&clouds, |cloud| own_root::compare(cloud, folder, &others, runs))?;
            }
            Part::Create => versus::table(&clouds, versus::create)?,
            Part::Limits => named("azure").try_for_each(limits::compare)?,
            Part::Interfaces => interfaces::table(&clouds, sizes, &options.only)?,
            Part::Drain => named("eks").try_for_each(|cloud| drain::table(cloud, sizes))?,
            Part::Cdktf => bindings::compare(officials.iter().map(|(_, official)| official).chain([&kaas]))?,
        }
    }
    Ok(())
}

/// Starts a Markdown table.
fn print_header<S: AsRef<str>>(columns: &[S]) {
    println!();
    print_row(columns);
    print_row(&vec!["---"; columns.len()]);
}

fn print_row<S: AsRef<str>>(cells: &[S]) {
    println!("| {} |", cells.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" | "));
}
