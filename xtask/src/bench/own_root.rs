//! Plans of a root module that the caller supplies, before `migrate` and after it.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use kaas_harness::{Moto, State, Workdir, files_below, items};

use super::estate::{Cloud, Estate, Size};
use super::mirror::{self, Installed};
use super::versus::{Column, interleaved, mixed_rows};

/// The official provider builds the root in the sandbox. Of AWS the sandbox serves little but EKS, so moto does the rest.
pub fn compare(cloud: Cloud, folder: &Path, others: &[Installed], runs: usize) -> Result<Column> {
    let estate = Estate::empty(cloud, Size::One)?;
    let moto = (cloud.name == "eks").then(Moto::start).transpose()?;
    let copy = || {
        let providers: Vec<_> = others.iter().chain([cloud.official]).collect();
        let mut root = mirror::workdir(&estate.sandbox, &providers)?;
        copy_into(&root, folder)?;
        if let Some(moto) = &moto {
            root.set_env("AWS_ENDPOINT_URL", moto.url());
            root.set_env("AWS_ENDPOINT_URL_EKS", estate.sandbox.url("eks"));
        }
        estate.time(&root, &["init"])?;
        anyhow::Ok(root)
    };
    let (alone, beside) = (copy()?, copy()?);
    estate.time(&alone, &["apply", "-auto-approve"])?;
    // The first refresh fills in what the official provider's creates left out.
    estate.time(&alone, &["apply", "-auto-approve"])?;

    beside.set_state(&alone.state()?)?;
    beside.migrate(&cloud.kaas.plugin.binary, &[])?;
    estate.time(&beside, &["init"])?;
    estate.time(&beside, &["apply", "-auto-approve"])?;
    ensure!(beside.state()?.0.to_string().contains(&cloud.kaas.plugin.source), "`migrate` handed nothing over");

    let State(state) = alone.state()?;
    let managed = items(&state["resources"]).filter(|resource| resource["mode"] == "managed");
    let resources = managed.flat_map(|resource| items(&resource["instances"])).count();
    let plan = interleaved(&[alone, beside], runs, |root| estate.plan(root))?;
    Ok(mixed_rows(&format!("{resources} resources"), plan).into())
}

/// The copy asks for each provider at the address that the benchmark's mirror has it under.
fn copy_into(root: &Workdir, folder: &Path) -> Result<()> {
    for file in files_below(folder) {
        let copy = root.path().join(file.strip_prefix(folder)?);
        if file.extension().is_some_and(|extension| extension == "tf") {
            let text = fs::read_to_string(&file)?;
            root.write(copy, &text.replace("\"hashicorp/", &format!("\"{}/", mirror::NAMESPACE)))?;
        } else {
            copy.parent().map(fs::create_dir_all).transpose()?;
            fs::copy(file, copy)?;
        }
    }
    Ok(())
}
