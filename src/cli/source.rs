//! The address by which configurations ask for this provider.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;

use regex_lite::Regex;

/// The address by which configurations ask for this provider, unless it is published at another.
pub const SOURCE: &str = "terraform.local/local/kaas";

/// The CLIs look for a file that is named after the last part of the address, so that part is fixed.
const TYPE: &str = "kaas";

/// `HOST/NAMESPACE/kaas`, or `NAMESPACE/kaas` for the CLI's default registry, in the form that the CLIs reduce it to.
#[derive(Clone, Debug)]
pub struct Source {
    host: Option<String>,
    namespace: String,
}

impl Source {
    /// Where a mirror keeps the provider, below its root.
    pub fn folder(&self) -> Result<PathBuf, String> {
        let Some(host) = &self.host else {
            return Err(format!(
                "a mirror needs the host too, as in --source HOST/{self}, since Terraform and OpenTofu assume \
                 different ones. `terraform providers` prints the whole address"
            ));
        };
        Ok(PathBuf::from_iter([host, &self.namespace, TYPE]))
    }

    /// Whether the two can be one provider. Which host an address without one stands for depends on the CLI.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let hosts_agree = self.host.is_none() || other.host.is_none() || self.host == other.host;
        hosts_agree && self.namespace == other.namespace
    }
}

impl Default for Source {
    fn default() -> Self {
        SOURCE.parse().expect("the address is a constant")
    }
}

impl FromStr for Source {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
            let label = "[a-z0-9]+(-+[a-z0-9]+)*";
            let host = format!(r"{label}(\.{label})*(:[0-9]{{1,5}})?");
            let address = format!("^((?<host>{host})/)?(?<namespace>[a-z0-9]+(-[a-z0-9]+)*)/{TYPE}$");
            Regex::new(&address).expect("the pattern is a constant")
        });
        let text = text.to_lowercase();
        let Some(parts) = ADDRESS.captures(&text) else {
            return Err(format!(
                "write it as HOST/NAMESPACE/{TYPE} in ASCII letters, digits and dashes, such as example.com/acme/{TYPE}"
            ));
        };
        let host = parts.name("host").map(|host| host.as_str().trim_end_matches(":443").to_owned());
        Ok(Self { host, namespace: parts["namespace"].to_owned() })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(host) = &self.host {
            write!(f, "{host}/")?;
        }
        write!(f, "{}/{TYPE}", self.namespace)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_reduced_as_the_clis_reduce_it() {
        let reduced = |text: &str| text.parse::<Source>().unwrap().to_string();
        assert_eq!(reduced("Example.COM:443/Acme-Corp/KaaS"), "example.com/acme-corp/kaas");
        assert_eq!(reduced("example.com:8443/acme/kaas"), "example.com:8443/acme/kaas");
        assert_eq!(reduced("acme/kaas"), "acme/kaas");
    }

    #[test]
    fn anything_else_is_refused() {
        let misshapen = ["", "kaas", "example.com/kaas", "example.com/acme/other", "https://example.com/acme/kaas"];
        let unsafe_in_a_path_or_string =
            ["../acme/kaas", "/acme/kaas", "a/../kaas", "${a}/kaas", "a\"/kaas", "a/kaas\n"];
        for text in misshapen.into_iter().chain(unsafe_in_a_path_or_string) {
            assert!(text.parse::<Source>().is_err(), "{text}");
        }
    }
}
