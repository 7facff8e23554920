//! Debian's `docker-registry`, on a free port of loopback.

use crate::support::{Ran, World, finish};
use serde_json::json;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;

pub const USER: &str = "team";
pub const PASSWORD: &str = "only-for-tests";

pub enum Protection {
    None,
    Password,
    Tls,
}

pub struct Registry {
    pub host: String,
    process: Child,
    world: World,
}

/// Runs another program, which must succeed.
#[track_caller]
pub fn tool(world: &World, program: &str, args: &[&str]) -> Ran {
    finish(world.program(program).args(args), b"").succeeds()
}

impl Registry {
    pub fn start(protection: Protection) -> Self {
        let world = World::new();
        let host = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let storage = json!({"filesystem": {"rootdirectory": world.project}});
        let mut config = json!({"version": "0.1", "storage": storage, "http": {"addr": host}});
        match protection {
            Protection::None => {}
            Protection::Password => {
                tool(&world, "htpasswd", &["-Bbc", "users", USER, PASSWORD]);
                config["auth"] = json!({"htpasswd": {"realm": "tests", "path": "users"}});
            }
            Protection::Tls => {
                let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=tests \
                    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
                tool(&world, "openssl", &request.split(' ').collect::<Vec<_>>());
                config["http"]["tls"] = json!({"certificate": "certificate.pem", "key": "key.pem"});
            }
        }
        let mut command = world.program("docker-registry");
        command.arg("serve").arg(world.write("config.yml", config.to_string()));
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("see tests/registry/run");
        let mut registry = Self { host, process, world };
        while TcpStream::connect(&registry.host).is_err() {
            assert_eq!(registry.process.try_wait().unwrap(), None, "the registry did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        registry
    }

    pub fn address(&self, name: &str) -> String {
        format!("oci://{}/{name}", self.host)
    }

    pub fn certificate(&self) -> PathBuf {
        self.world.project.join("certificate.pem")
    }

    /// The file in which it stores a blob.
    pub fn blob(&self, sha256: &str) -> PathBuf {
        self.world.project.join(format!("docker/registry/v2/blobs/sha256/{}/{sha256}/data", &sha256[..2]))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
