//! The shell of a CI job that holds a federated token in place of secrets.

use std::path::PathBuf;

use anyhow::Result;
use kaas_sandbox::Sandbox;
use serde_json::json;

use crate::Workdir;

const TOKEN: &str = "an-oidc-token";

impl Workdir {
    /// Removes every cloud's secret, and gives Azure and Google the token. Returns the file that holds it, for AWS.
    pub fn federate(&mut self, sandbox: &Sandbox) -> Result<PathBuf> {
        for name in ["ARM_CLIENT_SECRET", "GOOGLE_OAUTH_ACCESS_TOKEN", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"] {
            self.unset_env(name);
        }
        let file = self.path().join("oidc-token");
        self.write(&file, TOKEN)?;
        let google = json!({
            "type": "external_account",
            "audience": "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/providers/oidc",
            "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
            "token_url": format!("{}/v1/token", sandbox.url("gke")),
            "credential_source": { "file": file },
        });
        self.set_env("GOOGLE_CREDENTIALS", google.to_string());
        self.set_env("ARM_USE_OIDC", "true");
        self.set_env("ARM_OIDC_TOKEN", TOKEN);
        Ok(file)
    }
}
