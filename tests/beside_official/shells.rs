//! Shells with federated tokens, proxies, private authorities and untidy files.
//! A name under `.test` resolves nowhere, and the namespace has no network but loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Result;
use kaas_harness::case::Case;
use kaas_harness::{Cli, Run, Workdir, regex};
use kaas_sandbox::{Effect, Fault, Response, Sandbox};
use serde_json::json;

use crate::{Row, Side, outcome};

const HOST: &str = "api.corp.test";
/// Far more than a provider needs to start, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(300);

pub fn rows() -> Vec<Row> {
    let same = |name, cloud, observe: fn(&Side) -> Result<String>, both| Row {
        name,
        cloud,
        observe,
        official: both,
        kaas: both,
    };
    let mut rows = vec![
        // These two exchange the token for the API at their first request, which comes early if they build the network.
        Row {
            kaas: "succeeds",
            ..same("a token that lapses before the first request", "azure", lapsing_token, "fails")
        },
        Row { kaas: "succeeds", ..same("a token that lapses before the first request", "gke", lapsing_token, "fails") },
        same("a token that lapses before the first request", "eks", lapsing_token, "succeeds"),
        same("credentials on loopback, and a proxy", "eks", credentials_on_loopback, "sends the proxy 0 "),
        same("a private authority beside the system's", "azure", private_authority, "succeeds"),
        same("an untidy config file", "eks", untidy_config, "succeeds"),
        same("the subscription on az's command line", "azure", az_arguments, "passes it bare"),
        Row { kaas: "names the hop limit", ..same("no credentials", "eks", no_credentials, "gives no hint") },
    ];
    for cloud in ["azure", "eks"] {
        rows.extend([
            same("a SOCKS proxy", cloud, |side| route(side, "HTTPS_PROXY=socks5://PROXY"), "names the host by SOCKS"),
            same(
                "NO_PROXY for others",
                cloud,
                |side| route(side, "HTTPS_PROXY=PROXY NO_PROXY=*.other.test"),
                "names the host by CONNECT",
            ),
            same(
                "NO_PROXY with a star",
                cloud,
                |side| route(side, "HTTPS_PROXY=PROXY NO_PROXY=*.corp.test"),
                "takes no proxy",
            ),
            same("ALL_PROXY", cloud, |side| route(side, "ALL_PROXY=http://PROXY"), "takes no proxy"),
        ]);
    }
    rows
}

/// One data source that calls the cloud, with these arguments beside its own.
fn lookup(side: &Side, arguments: &str, beside: &str) -> Result<Case> {
    let (kind, own) = match side.cloud {
        "azure" => ("kaas_aks_versions", "location = \"westeurope\""),
        "gke" => ("kaas_gke_versions", "location = \"us-central1\""),
        _ => ("kaas_eks_clusters", ""),
    };
    Case::parse(
        side.cloud,
        &format!("data \"{kind}\" \"all\" {{\n{own}\n{arguments}\n}}\n{beside}\nstep \"read\" {{}}\n"),
    )
}

fn aws_block(arguments: &str) -> String {
    format!("provider \"kaas\" {{\naws {{\n{arguments}\n}}\n}}")
}

fn plan_in(side: &Side, prepare: impl FnOnce(&mut Workdir) -> Result<()>) -> Result<Run> {
    let case = lookup(side, "", "")?;
    let mut session = side.session(&case)?;
    prepare(&mut session.workdir)?;
    session.workdir.plan()
}

fn wait_for(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() && started.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(100));
    }
}

fn lapsing_token(side: &Side) -> Result<String> {
    const EXCHANGE: &str = "^POST (.*/oauth2/v2.0/token|/v1/token|/)$";
    let network = r#"resource "terraform_data" "network" {
        provisioner "local-exec" { command = "until test -e built; do sleep 0.1; done" }
    }"#;
    // aws would take a web identity from the environment to the public STS, whatever the endpoints are.
    let web_identity = format!(
        r#"endpoints {{ sts = "{}" }}
           assume_role_with_web_identity {{
             role_arn           = "arn:aws:iam::123456789012:role/ci"
             web_identity_token = "an-oidc-token"
           }}"#,
        side.sandbox.url("eks")
    );
    let case =
        lookup(side, "depends_on = [terraform_data.network]", &format!("{network}\n{}", aws_block(&web_identity)))?;
    let mut session = side.session(&case)?;
    let (workdir, sandbox) = (&mut session.workdir, &side.sandbox);
    workdir.federate(sandbox)?;
    workdir.run(&["plan", "-json", "-out=plan"])?.success()?;
    sandbox.take_requests();

    let apply = workdir.spawn(&["apply", "-json", "plan"])?;
    let is_own_exchange =
        |it: &kaas_sandbox::Exchange| it.cloud == side.cloud && regex(EXCHANGE).is_match(&it.request.to_string());
    wait_for(|| sandbox.requests().iter().any(is_own_exchange));
    // A provider may need a few exchanges, one after the other.
    while !sandbox.take_requests().is_empty() {
        thread::sleep(Duration::from_secs(10));
    }
    sandbox.inject(
        Fault::new(EXCHANGE, Effect::Reply(Response::json(400, &json!({ "error": "invalid_grant" })))).always(),
    )?;
    workdir.write("built", "")?;
    Ok(outcome(&apply.wait()?))
}

fn credentials_on_loopback(side: &Side) -> Result<String> {
    let proxy = Sandbox::start()?;
    let run = plan_in(side, |workdir| {
        workdir.unset_env("AWS_ACCESS_KEY_ID");
        workdir.unset_env("AWS_SECRET_ACCESS_KEY");
        workdir.set_env(
            "AWS_CONTAINER_CREDENTIALS_FULL_URI",
            format!("{}/container-credentials", side.sandbox.url("eks")),
        );
        workdir.set_env("AWS_CONTAINER_AUTHORIZATION_TOKEN", "for-the-agent-only");
        workdir.set_env("HTTP_PROXY", proxy.url("eks"));
        Ok(())
    });
    run?.success()?;
    Ok(format!("sends the proxy {} requests", proxy.requests().len()))
}

/// How a request for [`HOST`] leaves, under these variables. `PROXY` stands for a proxy's address.
fn route(side: &Side, variables: &str) -> Result<String> {
    let proxy = TcpListener::bind("127.0.0.1:0")?;
    proxy.set_nonblocking(true)?;
    // aws would try a host that it cannot resolve for many minutes.
    let case = lookup(side, "", &side.official.as_ref().map(|_| aws_block("max_retries = 1")).unwrap_or_default())?;
    let mut session = side.session(&case)?;
    for (name, value) in variables.split(' ').filter_map(|variable| variable.split_once('=')) {
        session.workdir.set_env(name, value.replace("PROXY", &proxy.local_addr()?.to_string()));
    }
    session.workdir.set_env("ARM_METADATA_HOSTNAME", HOST);
    session.workdir.set_env("AWS_ENDPOINT_URL", format!("https://{HOST}"));
    let (plan, mut client) = (session.workdir.spawn(&["plan", "-json"])?, None);
    wait_for(|| {
        client = proxy.accept().ok();
        client.is_some() || plan.has_ended()
    });
    match client {
        Some((client, _)) => greeting(client),
        // It tried, since its error names the host.
        None if plan.output()?.contains(HOST) => Ok("takes no proxy".to_owned()),
        None => Ok(format!("never tried:\n{}", plan.output()?)),
    }
}

fn greeting(mut client: TcpStream) -> Result<String> {
    const SOCKS_5: u8 = 5;
    let mut buffer = [0; 512];
    let mut length = client.read(&mut buffer)?;
    let is_socks = buffer[0] == SOCKS_5;
    if is_socks {
        client.write_all(&[SOCKS_5, 0])?;
        length = client.read(&mut buffer)?;
    }
    let said = String::from_utf8_lossy(&buffer[..length]);
    let protocol = if is_socks { "SOCKS" } else { said.split(' ').next().unwrap_or_default() };
    Ok(format!("names {} by {protocol}", if said.contains(HOST) { "the host" } else { "something else" }))
}

/// The cloud's authority is among the system's, in a mount namespace of the run's own, and `SSL_CERT_FILE` names another.
fn private_authority(side: &Side) -> Result<String> {
    let (other, case) = (Sandbox::start()?, lookup(side, "", "")?);
    let mut session = side.session(&case)?;
    let workdir = &mut session.workdir;
    workdir.write("system/0a1b2c3d.0", &fs::read_to_string(&side.sandbox.env()["SSL_CERT_FILE"])?)?;
    workdir.set_env("SSL_CERT_FILE", &other.env()["SSL_CERT_FILE"]);
    workdir.unset_env("SSL_CERT_DIR");
    workdir.unset_env("ARM_CUSTOM_CA_BUNDLE");
    let script = r#"mount --bind system /etc/ssl/certs && exec "$0" plan -no-color"#;
    let output = workdir.command("unshare").args(["--mount", "sh", "-c", script]).arg(&Cli::find()?.path).output()?;
    Ok(if output.status.success() { "succeeds".into() } else { String::from_utf8_lossy(&output.stderr).into() })
}

fn untidy_config(side: &Side) -> Result<String> {
    let run = plan_in(side, |workdir| {
        workdir.unset_env("AWS_REGION");
        let config = "\u{feff}# written on Windows\na stray line\n[default]\n  region = us-east-1\n  output = json\n";
        workdir.write(workdir.home().join(".aws/config"), config)
    });
    Ok(outcome(&run?))
}

/// This `az` notes its arguments, and its token is refused. Only on Windows could a shell come in between.
fn az_arguments(side: &Side) -> Result<String> {
    let env = side.sandbox.env();
    let subscription = &env["ARM_SUBSCRIPTION_ID"];
    let account = json!({
        "azure-cli": "2.70.0", "id": subscription, "tenantId": env["ARM_TENANT_ID"], "user": { "type": "user" },
        "accessToken": "refused", "expiresOn": "2099-01-01 00:00:00.000000", "tokenType": "Bearer",
    });
    let case = lookup(side, "", "")?;
    let mut session = side.session(&case)?;
    let workdir = &mut session.workdir;
    let (az, noted) = (workdir.path().join("bin/az"), workdir.path().join("arguments"));
    let answer = format!("test \"$2\" = list && echo '[{account}]' || echo '{account}'");
    workdir.write(&az, &format!("#!/bin/sh\nprintf '%s\\n' \"$@\" >>{noted:?}\n{answer}\n"))?;
    fs::set_permissions(&az, fs::Permissions::from_mode(0o755))?;
    workdir.set_env("PATH", workdir.path().join("bin"));
    workdir.set_env("ARM_USE_CLI", "true");
    workdir.unset_env("ARM_CLIENT_SECRET");
    workdir.unset_env("ARM_CLIENT_ID");
    workdir.plan()?;
    let arguments = fs::read_to_string(noted)?;
    Ok(if arguments.lines().any(|argument| argument == subscription) { "passes it bare".into() } else { arguments })
}

/// The instance's metadata service stays turned off, as in every test.
fn no_credentials(side: &Side) -> Result<String> {
    let run = plan_in(side, |workdir| {
        workdir.unset_env("AWS_ACCESS_KEY_ID");
        workdir.unset_env("AWS_SECRET_ACCESS_KEY");
        Ok(())
    });
    Ok(if run?.failure("credential")?.has_error("hop limit") { "names the hop limit" } else { "gives no hint" }.into())
}
