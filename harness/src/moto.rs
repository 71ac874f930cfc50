//! moto, an AWS emulator that nobody here wrote.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};

/// Listens on loopback until it is dropped.
pub struct Moto {
    server: Child,
    address: SocketAddr,
}

impl Moto {
    pub fn start() -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let mut command = Command::new("moto_server");
        command.args(["--host", "127.0.0.1", "--port", &address.port().to_string()]);
        command.env("MOTO_IAM_LOAD_MANAGED_POLICIES", "true").stdout(Stdio::null()).stderr(Stdio::null());
        let server = command.spawn().context("cannot start moto_server; run pip install 'moto[server]'")?;
        let moto = Self { server, address };
        for _ in 0..600 {
            if TcpStream::connect(address).is_ok() {
                return Ok(moto);
            }
            thread::sleep(Duration::from_millis(100));
        }
        bail!("moto_server did not start")
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Moto {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
