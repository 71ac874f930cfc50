//! Some clusters and pools in a sandbox, and the root modules that manage them.

use std::fmt;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use kaas_harness::official::official_names;
use kaas_harness::{Cli, State, Workdir, items, regex};
use kaas_sandbox::Sandbox;
use serde_json::{Value, json};

use super::meter::{Sample, measure};
use super::mirror::{self, Installed};

const LATENCY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Size {
    /// 1 cluster with 2 pools
    One,
    /// 20 clusters with 100 pools
    Fleet,
    /// 60 clusters with 300 pools
    Wide,
    /// 200 clusters with 1,000 pools
    Large,
    /// 1 cluster with 100 pools, the most that AKS allows
    Tall,
}

impl Size {
    pub fn clusters(self) -> usize {
        match self {
            Self::One | Self::Tall => 1,
            Self::Fleet => 20,
            Self::Wide => 60,
            Self::Large => 200,
        }
    }

    fn pools_in_each(self) -> usize {
        match self {
            Self::One => 2,
            Self::Fleet | Self::Wide | Self::Large => 5,
            Self::Tall => 100,
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A cloud, and the two providers that can manage it.
#[derive(Clone, Copy)]
pub struct Cloud<'a> {
    pub name: &'static str,
    pub official: &'a Installed,
    pub kaas: &'a Installed,
}

/// How a configuration names its resources, and so which provider manages them.
#[derive(Clone, Copy)]
pub enum Form {
    Official,
    /// The official names, with `provider = kaas`.
    Switched,
    Renamed,
}

pub struct Estate<'a> {
    pub cloud: Cloud<'a>,
    pub size: Size,
    pub sandbox: Sandbox,
    /// The state of the first cluster and its pools, as kaas wrote it.
    first: State,
}

impl<'a> Estate<'a> {
    pub fn empty(cloud: Cloud<'a>, size: Size) -> Result<Self> {
        let sandbox = Sandbox::start()?;
        sandbox.set_latency(LATENCY);
        Ok(Self { cloud, size, sandbox, first: State::default() })
    }

    /// Only the first cluster is applied and the others are copies, since the CLI takes minutes over a large apply.
    pub fn built(cloud: Cloud<'a>, size: Size) -> Result<Self> {
        let estate = Self::empty(cloud, size)?;
        let root = estate.root(&[cloud.kaas], &estate.config_of(1, Form::Switched))?;
        estate.time(&root, &["apply", "-auto-approve"])?;
        let objects = estate.sandbox.objects();
        for number in 1..size.clusters() {
            for (id, object) in &objects {
                estate.sandbox.insert(cloud.name, &numbered(id, number), renumbered(object, number)?);
            }
        }
        Ok(Self { first: root.state()?, ..estate })
    }

    pub fn config(&self, form: Form) -> String {
        self.config_of(self.size.clusters(), form)
    }

    fn config_of(&self, clusters: usize, form: Form) -> String {
        let renamed = match self.cloud.name {
            "azure" => include_str!("configs/azure.tf"),
            "gke" => include_str!("configs/gke.tf"),
            _ => include_str!("configs/eks.tf"),
        };
        let first = match form {
            Form::Official => official_names(renamed),
            Form::Switched => {
                regex("(?m)^resource .*").replace_all(&official_names(renamed), "$0\n  provider = kaas").into_owned()
            }
            Form::Renamed => renamed.to_owned(),
        };
        // Each cluster is a resource of its own: the CLI's work on references into one repeated resource is quadratic.
        let resources: String = (0..clusters).map(|number| numbered(&first, number)).collect();
        let variables = include_str!("configs/variables.tf");
        format!("{variables}locals {{ pools = {} }}\n{resources}", self.size.pools_in_each())
    }

    pub fn root(&self, providers: &[&Installed], config: &str) -> Result<Workdir> {
        initialised(&self.sandbox, providers, config)
    }

    /// A root in which kaas alone manages the estate.
    pub fn kaas_root(&self) -> Result<Workdir> {
        let root = self.root(&[self.cloud.kaas], &self.config(Form::Switched))?;
        if !self.first.0.is_null() {
            root.set_state(&self.kaas_state()?)?;
        }
        Ok(root)
    }

    pub fn official_root(&self) -> Result<Workdir> {
        let root = self.root(&[self.cloud.official], &self.config_of(1, Form::Official))?;
        if !self.first.0.is_null() {
            let Cloud { official, kaas, .. } = self.cloud;
            let handed_over = self.first.0.to_string().replace(&kaas.plugin.source, &official.plugin.source);
            root.set_state(&serde_json::from_str(&handed_over)?)?;
            // The official provider writes the state anew, in its own way.
            self.time(&root, &["apply", "-refresh-only", "-auto-approve"])?;
            root.set_state(&self.for_every_cluster(root.state()?)?)?;
        }
        root.configure(&self.config(Form::Official))?;
        Ok(root)
    }

    pub fn kaas_state(&self) -> Result<State> {
        self.for_every_cluster(self.first.clone())
    }

    fn for_every_cluster(&self, State(mut state): State) -> Result<State> {
        let copies = (0..self.size.clusters())
            .flat_map(|number| items(&state["resources"]).map(move |resource| renumbered(resource, number)));
        state["resources"] = json!(copies.collect::<Result<Vec<_>>>()?);
        Ok(State(state))
    }

    pub fn time(&self, root: &Workdir, arguments: &[&str]) -> Result<Sample> {
        measure(cli(root, arguments)?, &self.sandbox)
    }

    /// A plan that must be empty.
    pub fn plan(&self, root: &Workdir) -> Result<Sample> {
        self.time(root, &["plan", "-detailed-exitcode"])
    }
}

pub fn cli(root: &Workdir, arguments: &[&str]) -> Result<Command> {
    let mut command = root.command(&Cli::find()?.path);
    command.args(arguments);
    Ok(command)
}

/// What the text says of the first cluster, for the one with this number.
fn numbered(text: &str, number: usize) -> String {
    text.replace("main0", &format!("main{number}")).replace("bench-0", &format!("bench-{number}"))
}

fn renumbered(json: &Value, number: usize) -> Result<Value> {
    Ok(serde_json::from_str(&numbered(&json.to_string(), number))?)
}

pub fn initialised(sandbox: &Sandbox, providers: &[&Installed], config: &str) -> Result<Workdir> {
    let workdir = mirror::workdir(sandbox, providers)?;
    let source = |it: &&Installed| format!("{} = {{ source = {:?} }}\n", it.plugin.name(), it.plugin.source);
    let sources: String = providers.iter().map(source).collect();
    workdir.write("providers.tf", &format!("terraform {{\n required_providers {{\n{sources}}}\n}}\n"))?;
    if providers.iter().any(|provider| provider.plugin.name() == "azurerm") {
        workdir.write("azurerm.tf", "provider \"azurerm\" {\n  features {}\n}\n")?;
    }
    workdir.configure(config)?;
    workdir.run(&["init"])?.success()?;
    Ok(workdir)
}
