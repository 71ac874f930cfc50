//! `install`: copies this binary into the local mirror that both CLIs search without being configured to.

use std::env::{self, consts};
use std::path::{self, Path, PathBuf};
use std::{fmt, fs, io};

use tempfile::NamedTempFile;

use super::{Failure, Source};

/// The name of this program.
pub const BINARY: &str = env!("CARGO_PKG_NAME");

/// The version of this build.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

const CLI_CONFIGURATION: &str =
    if cfg!(windows) { r"%APPDATA%\terraform.rc or %APPDATA%\tofu.rc" } else { "~/.terraformrc or ~/.tofurc" };

/// Put this binary where `terraform init` and `tofu init` find it
#[derive(clap::Args)]
pub struct Args {
    /// Install into this filesystem mirror instead of your plugin directory
    #[arg(long, value_name = "DIR")]
    mirror: Option<PathBuf>,
    /// The address that your configurations give as kaas's `source`
    #[arg(long, value_name = "ADDRESS", default_value_t)]
    source: Source,
}

/// Installs the running binary. Returns how to use it.
pub fn run(args: Args) -> Result<String, Failure> {
    let source = args.source;
    let is_searched = args.mirror.is_none();
    let mirror = args.mirror.or_else(user_mirror).ok_or("cannot find your home directory; pass --mirror DIR")?;
    let directory = mirror.join(source.folder()?).join(VERSION).join(Platform::HOST.to_string());
    let target = directory.join(Platform::HOST.file_name());
    let replaces = target.exists();
    copy_self(&directory, &target).map_err(|error| {
        format!("cannot write {}: {error}. Pass --mirror DIR to install somewhere else", target.display())
    })?;

    let mirror = quoted(&path::absolute(mirror)?);
    let mut output = format!("Installed {}\n\n", target.display());
    if !is_searched {
        output += &format!(
            r#"Name the mirror in your CLI configuration, such as {CLI_CONFIGURATION}:

  provider_installation {{
    filesystem_mirror {{
      path    = {mirror}
      include = ["{source}"]
    }}
    direct {{
      exclude = ["{source}"]
    }}
  }}

"#
        );
    }
    output += &format!(
        r#"Add this to your configuration, then run `terraform init` or `tofu init`:

  terraform {{
    required_providers {{
      kaas = {{ source = "{source}" }}
    }}
  }}
"#
    );
    if is_searched {
        output += &format!(
            "\nIf your CLI configuration has a provider_installation block, add a filesystem_mirror\n\
             for {mirror} to it, and exclude {source} from direct.\n"
        );
    }
    if replaces {
        output += &format!(
            "\nThis replaced an earlier copy of {VERSION}. If init reports a checksum mismatch, \
             delete the kaas entry from .terraform.lock.hcl.\n"
        );
    }
    Ok(output)
}

/// A path as a string of the CLI configuration. That file is in HCL 1, where `${` opens a span in which escapes are
/// not read, and `$${` stands for itself.
fn quoted(path: &Path) -> String {
    serde_json::Value::from(path.to_string_lossy()).to_string().replace("${", "\\u0024{")
}

fn user_mirror() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    if cfg!(windows) {
        return Some(variable("APPDATA")?.join("terraform.d").join("plugins"));
    }
    let home = env::home_dir()?;
    let usual = home.join(".terraform.d");
    // OpenTofu stops reading these directories, and the credentials in them, as soon as the usual one exists.
    let mut xdg = ["XDG_CONFIG_HOME", "XDG_DATA_HOME"].into_iter().filter_map(variable);
    let settings = if usual.exists() || !xdg.any(|base| base.join("opentofu").exists()) {
        usual
    } else if cfg!(target_os = "macos") {
        home.join("Library/Application Support/io.terraform")
    } else {
        variable("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share")).join("terraform")
    };
    Some(settings.join("plugins"))
}

/// Renames a finished copy into place, because a run in progress may be executing the old one.
fn copy_self(directory: &Path, target: &Path) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let copy = NamedTempFile::new_in(directory)?.into_temp_path();
    fs::copy(env::current_exe()?, &copy)?;
    Ok(copy.persist(target)?)
}

/// A system and a processor, by Rust's names. It prints by Go's names, which the CLIs use.
#[derive(Clone, Copy)]
pub struct Platform<'a> {
    pub os: &'a str,
    pub arch: &'a str,
}

impl Platform<'_> {
    pub const HOST: Self = Self { os: consts::OS, arch: consts::ARCH };

    /// The ending of a program's file name.
    pub fn suffix(self) -> &'static str {
        if self.os == "windows" { ".exe" } else { "" }
    }

    /// What the CLIs expect this provider's file to be called.
    pub fn file_name(self) -> String {
        format!("{BINARY}_v{VERSION}{}", self.suffix())
    }
}

impl fmt::Display for Platform<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let os = if self.os == "macos" { "darwin" } else { self.os };
        let arch = match self.arch {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            "x86" => "386",
            same => same,
        };
        write!(f, "{os}_{arch}")
    }
}
