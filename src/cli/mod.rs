//! What the binary does when a person runs it.

pub mod install;
pub mod migrate;
mod run;
mod source;
mod token;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
pub use source::{SOURCE, Source};

/// Why a subcommand stopped, worded for the person who ran it.
pub type Failure = Box<dyn std::error::Error>;

/// kaas, a Terraform and OpenTofu provider for AKS, Azure Arc, GKE and EKS.
///
/// Terraform and OpenTofu start this program by themselves. Run `install` once so that they find it.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Args),
    Migrate(migrate::Args),
    /// Run an action, such as a node image upgrade, without Terraform.
    ///
    /// It signs in as the provider does, from the same environment variables.
    Run(run::Args),
    Token(token::Args),
}

/// Runs the subcommand named on the command line.
pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Install(args) => install::run(args),
        Command::Migrate(args) => migrate::run(args),
        Command::Run(args) => run::run(args),
        Command::Token(args) => token::run(args),
    };
    match outcome.and_then(|output| print(&output)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("error: {failure}");
            ExitCode::FAILURE
        }
    }
}

/// A reader that has seen enough, as `head` or a pager may have, is no failure.
fn print(output: &str) -> Result<(), Failure> {
    match io::stdout().write_all(output.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot print the result: {error}").into()),
        _ => Ok(()),
    }
}
