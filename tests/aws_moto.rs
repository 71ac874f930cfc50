//! Creates, imports and destroys against moto, an AWS emulator that nobody here wrote.

use anyhow::{Context, Result};
use kaas_harness::{Moto, Workdir};
use kaas_sandbox::Sandbox;

/// moto makes up a `remote_access` where EKS would not, so the configuration states one.
const CONFIGURATION: &str = r#"
resource "kaas_eks_cluster" "main" {
  name     = "main"
  role_arn = "arn:aws:iam::123456789012:role/cluster"
  tags     = { team = "platform" }
  vpc_config {
    subnet_ids = ["subnet-0a", "subnet-0b"]
  }
}

resource "kaas_eks_node_group" "web" {
  cluster_name    = kaas_eks_cluster.main.name
  node_group_name = "web"
  node_role_arn   = "arn:aws:iam::123456789012:role/node"
  subnet_ids      = ["subnet-0a", "subnet-0b"]
  labels          = { tier = "web" }
  scaling_config {
    min_size     = 1
    desired_size = 2
    max_size     = 3
  }
  remote_access {
    ec2_ssh_key = "operators"
  }
}

resource "kaas_eks_fargate_profile" "batch" {
  cluster_name           = kaas_eks_cluster.main.name
  fargate_profile_name   = "batch"
  pod_execution_role_arn = "arn:aws:iam::123456789012:role/pods"
  subnet_ids             = ["subnet-0a"]
  selector {
    namespace = "batch"
  }
}
"#;

#[test]
#[ignore = "needs moto_server on PATH: pip install 'moto[server]'"]
fn a_cluster_a_node_group_and_a_profile() -> Result<()> {
    let moto = Moto::start()?;

    // The sandbox lends its credentials, and shows that no request went to it instead.
    let sandbox = Sandbox::start()?;
    let mut workdir = Workdir::new(env!("CARGO_BIN_EXE_terraform-provider-kaas"), &sandbox)?;
    workdir.set_env("AWS_ENDPOINT_URL", moto.url());
    workdir.configure(CONFIGURATION)?;
    workdir.apply()?.success()?;
    workdir.expect_empty_plan()?;

    let created = workdir.state()?;
    workdir.set_state(&workdir.state()?.without(|_| true))?;
    for (address, values) in created.managed() {
        workdir.run(&["import", &address, values["id"].as_str().context("no id")?])?.success()?;
        assert_eq!(workdir.state()?.get(&address)["arn"], values["arn"]);
    }
    workdir.expect_empty_plan()?;

    workdir.destroy()?.success()?;
    workdir.configure(r#"data "kaas_eks_cluster" "main" { name = "main" }"#)?;
    workdir.plan()?.failure("ResourceNotFoundException")?;
    assert!(sandbox.requests().is_empty());
    Ok(())
}
