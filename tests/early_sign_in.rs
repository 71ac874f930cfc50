//! A federated token that kaas cannot fetch anew is exchanged when the provider is configured, not at first use.

use anyhow::Result;
use kaas_harness::{Workdir, regex};
use kaas_sandbox::{Effect, Fault, Response, Sandbox};
use serde_json::json;

const KAAS: &str = env!("CARGO_BIN_EXE_terraform-provider-kaas");
const EXCHANGES: [&str; 3] = ["POST .*/oauth2/v2.0/token", "POST /v1/token", "POST /$"];

/// The lookups wait for a resource that stands for the network, which is ready once the file `built` exists.
const AFTER_THE_NETWORK: &str = r#"
resource "terraform_data" "network" {
  provisioner "local-exec" {
    command = "until test -e built; do sleep 0.1; done"
  }
}
data "kaas_aks_versions" "all" {
  location   = "westeurope"
  depends_on = [terraform_data.network]
}
data "kaas_gke_versions" "all" {
  depends_on = [terraform_data.network]
}
data "kaas_eks_clusters" "all" {
  depends_on = [terraform_data.network]
}"#;

/// A CI job that holds one federated token for each cloud.
fn job(sandbox: &Sandbox) -> Result<Workdir> {
    let mut workdir = Workdir::new(KAAS, sandbox)?;
    let file = workdir.federate(sandbox)?;
    workdir.set_env("AWS_WEB_IDENTITY_TOKEN_FILE", file);
    workdir.set_env("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/ci");
    Ok(workdir)
}

fn refuse(sandbox: &Sandbox, exchanges: &[&str]) -> Result<()> {
    let lapsed = Effect::Reply(Response::json(400, &json!({ "error": "invalid_grant" })));
    exchanges.iter().try_for_each(|exchange| sandbox.inject(Fault::new(*exchange, lapsed.clone()).always()))
}

#[test]
fn a_token_that_lapses_while_the_network_is_built_was_exchanged_before() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workdir = job(&sandbox)?;
    workdir.configure(AFTER_THE_NETWORK)?;
    workdir.saved_plan()?.0.success()?;
    sandbox.take_requests();

    let apply = workdir.spawn(&["apply", "-json", "plan"])?;
    let was_sent =
        |exchange: &&str| sandbox.requests().iter().any(|it| regex(exchange).is_match(&it.request.to_string()));
    for _ in 0..600 {
        if EXCHANGES.iter().all(was_sent) {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    refuse(&sandbox, &EXCHANGES)?;
    workdir.write("built", "")?;
    apply.wait()?.success().map(drop)
}

#[test]
fn a_refused_token_for_an_unused_cloud_fails_nothing() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workdir = job(&sandbox)?;
    refuse(&sandbox, &EXCHANGES[..2])?;
    workdir.configure(r#"data "kaas_eks_clusters" "all" {}"#)?;
    assert!(workdir.plan()?.success()?.warnings.is_empty());
    Ok(())
}
