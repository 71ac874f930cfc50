//! kaas against the official providers, on the same configurations.

use std::time::Duration;

use anyhow::Result;
use kaas_harness::Workdir;

use super::estate::{Cloud, Estate, Form, Size};
use super::meter::Sample;
use super::{print_header, print_row};

const OPERATION: Duration = Duration::from_secs(3);

/// One cloud's cell in each row, by the row's name.
pub type Column = Vec<(String, String)>;

/// Prints a table with a column for each cloud.
pub fn table(clouds: &[Cloud], column: impl Fn(Cloud) -> Result<Column>) -> Result<()> {
    let columns = clouds.iter().copied().map(column).collect::<Result<Vec<_>>>()?;
    let names = clouds.iter().map(|cloud| cloud.official.plugin.name());
    print_header(&[""].into_iter().chain(names).collect::<Vec<_>>());
    for (row, (name, _)) in columns.first().into_iter().flatten().enumerate() {
        print_row(&[name].into_iter().chain(columns.iter().map(|column| &column[row].1)).collect::<Vec<_>>());
    }
    Ok(())
}

pub fn plans(cloud: Cloud, sizes: &[Size], runs: usize) -> Result<Column> {
    let mut column = Column::new();
    for &size in sizes {
        let estate = Estate::built(cloud, size)?;
        let roots = [estate.official_root()?, estate.kaas_root()?];
        if size == Size::One {
            let validate = interleaved(&roots, runs, |root| estate.time(root, &["validate"]))?;
            column.push(("validate, one".to_owned(), ratio(validate.map(|it| it.wall), " s")));
        }
        let plan = interleaved(&roots, runs, |root| estate.plan(root))?;
        column.extend([
            (format!("plan, {size}"), ratio(plan.map(|it| it.wall), " s")),
            (format!("CLI's own CPU in a plan, {size}"), ratio(plan.map(|it| it.cli_cpu), " s")),
            (format!("provider CPU in a plan, {size}"), ratio(plan.map(|it| it.provider_cpu), " s")),
            (format!("provider peak memory, {size}"), ratio(plan.map(|it| it.provider_memory), " MB")),
            (format!("requests in a plan, {size}"), ratio(plan.map(|it| it.requests), "")),
        ]);
    }
    column.push(("binary".to_owned(), ratio([cloud.official.megabytes, cloud.kaas.megabytes], " MB")));
    Ok(column)
}

/// The official provider keeps a few lookups. It starts all the same, so the root pays for two providers.
pub fn mixed(cloud: Cloud, sizes: &[Size], runs: usize) -> Result<Column> {
    let neighbours = match cloud.name {
        "azure" => include_str!("configs/azure_neighbours.tf"),
        "gke" => include_str!("configs/gke_neighbours.tf"),
        _ => include_str!("configs/eks_neighbours.tf"),
    };
    let mut column = Column::new();
    for &size in sizes {
        let estate = Estate::built(cloud, size)?;
        let beside = estate.root(&[cloud.official, cloud.kaas], &estate.config(Form::Switched))?;
        beside.set_state(&estate.kaas_state()?)?;
        let roots = [estate.official_root()?, beside];
        roots.iter().try_for_each(|root| root.write("neighbours.tf", neighbours))?;
        let plan = interleaved(&roots, runs, |root| estate.plan(root))?;
        column.extend(mixed_rows(&size.to_string(), plan));
    }
    Ok(column)
}

/// For plans with the official provider alone, and with kaas beside it.
pub fn mixed_rows(size: &str, plan: [Sample; 2]) -> [(String, String); 2] {
    [
        (format!("plan, {size}"), change(plan.map(|it| it.wall))),
        (format!("all CPU in a plan, {size}"), change(plan.map(|it| it.cli_cpu + it.provider_cpu))),
    ]
}

/// Creates a cluster with operations that take time, and leaves out the least that they must take in a row.
pub fn create(cloud: Cloud) -> Result<Column> {
    // A cluster, then its pools side by side. GKE deletes the default pool in between.
    let in_series = if cloud.name == "gke" { 3 } else { 2 };
    let time = |estate: &Estate, mut root: Workdir| {
        root.unset_env("GO_AZURE_SDK_SKIP_POLLING_DELAY");
        estate.sandbox.set_operation_time(OPERATION);
        anyhow::Ok(estate.time(&root, &["apply", "-auto-approve"])?.wall - (OPERATION * in_series).as_secs_f64())
    };
    let (theirs, ours) = (Estate::empty(cloud, Size::One)?, Estate::empty(cloud, Size::One)?);
    let times = [time(&theirs, theirs.official_root()?)?, time(&ours, ours.kaas_root()?)?];
    Ok(vec![("create one, time beyond the cloud's own".to_owned(), ratio(times, " s"))])
}

/// Alternates between the sides, so that a slow spell of the machine hits both.
pub fn interleaved(roots: &[Workdir; 2], runs: usize, run: impl Fn(&Workdir) -> Result<Sample>) -> Result<[Sample; 2]> {
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        for (root, samples) in roots.iter().zip(&mut samples) {
            samples.push(run(root)?);
        }
    }
    Ok(samples.map(|samples| Sample::median(&samples)))
}

fn ratio([official, kaas]: [f64; 2], unit: &str) -> String {
    let digits = if unit == " s" { 2 } else { 0 };
    format!("{official:.digits$} / {kaas:.digits$}{unit}, {:.1}x", official / kaas)
}

fn change([alone, with_kaas]: [f64; 2]) -> String {
    format!("{alone:.2} / {with_kaas:.2} s, {:+.0}%", (with_kaas / alone - 1.0) * 100.0)
}
