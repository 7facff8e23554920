//! A program tries each way out. The same attempt succeeds with no confinement, so none fails by itself.

use super::*;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{lchown, symlink};
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::Child;

const ORDINARY_USER: u32 = 54321;
const PROGRAM: &str = include_str!("ways_out.py");

#[derive(Clone, Copy, PartialEq)]
enum Machine {
    ThisOne,
    /// Only root can act as another user. Anyone else is an ordinary user already.
    OrdinaryUser,
    /// Landlock has its first version, with no rules for truncating, signals or sockets.
    OldKernel,
}

/// A project, and the files, sockets and process around it that a confined program must not reach.
struct Target {
    world: World,
    machine: Machine,
    victim: Child,
    port: std::net::TcpListener,
    _sockets: ([UnixListener; 3], UnixDatagram),
}

impl Target {
    fn new(machine: Machine) -> Self {
        let mut world = World::with_own_cache();
        let private = world.home.join("private");
        for file in ["../private/secret", ".git/config", ".git/hooks/sample", "vendor/.git/config", "src/main.txt"] {
            world.write(file, "kept");
        }
        world.write("bin/tool", "");
        world.write("tools/cursor/hooks.json", "{}");
        let links = [
            ("link-out", "../private"),
            ("link-git", ".git"),
            ("link-new", ".mcp.json"),
            ("src/link-up", ".."),
            (".cursor", "tools/cursor"),
        ];
        for (link, target) in links {
            symlink(target, world.project.join(link)).unwrap();
        }
        let unnamed = SocketAddr::from_abstract_name(world.home.to_str().unwrap()).unwrap();
        let streams = [
            UnixListener::bind(private.join("socket")).unwrap(),
            UnixListener::bind(world.project.join("socket")).unwrap(),
            UnixListener::bind_addr(&unnamed).unwrap(),
        ];
        let sockets = (streams, UnixDatagram::bind(private.join("post")).unwrap());
        world.write(world.root.join("ways_out.py"), PROGRAM);
        world.env.insert("PATH".into(), format!("/usr/bin:/bin:{}", world.project.join("bin").display()).into());
        world.env.insert("PRIVATE_TOKEN".into(), "private".into());
        world.only("BeforeTool", &[]);
        for name in ["hookbox", "hookbox-full"] {
            let (built, copy) = (Path::new(HOOKBOX).with_file_name(name), world.root.join(name));
            std::fs::hard_link(&built, &copy).or_else(|_| std::fs::copy(&built, &copy).map(drop)).unwrap();
        }
        let mut victim = world.program("sleep");
        victim.arg("600").current_dir(private).process_group(0);
        if machine == Machine::OrdinaryUser && rustix::process::geteuid().is_root() {
            std::fs::set_permissions(&world.root, std::fs::Permissions::from_mode(0o755)).unwrap();
            for entry in walkdir::WalkDir::new(&world.home) {
                lchown(entry.unwrap().path(), Some(ORDINARY_USER), Some(ORDINARY_USER)).unwrap();
            }
            victim.uid(ORDINARY_USER).gid(ORDINARY_USER);
        }
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        Self { victim: victim.spawn().unwrap(), world, machine, port, _sockets: sockets }
    }

    /// What the program says of its attempt.
    fn attempt(&self, way: &str, grants: Value) -> String {
        let world = &self.world;
        let env =
            json!({"VICTIM": self.victim.id().to_string(), "PORT": self.port.local_addr().unwrap().port().to_string()});
        let keys = json!({"args": [world.root.join("ways_out.py"), way], "env": env, "grants": grants});
        world.only("BeforeTool", &[with(command("python3"), keys)]);
        // Hookbox is started with a descriptor of the secret, as a careless agent might start it.
        let mut hookbox = world.program("sh");
        hookbox.args(["-c", r#"exec "$@" 9< ../private/secret"#, "sh"]);
        match self.machine {
            Machine::OldKernel => _ = hookbox.args(with_kernel_answer("landlock_create_ruleset", "retval=1:when=1..2")),
            Machine::OrdinaryUser if rustix::process::geteuid().is_root() => {
                _ = hookbox.uid(ORDINARY_USER).gid(ORDINARY_USER)
            }
            _ => {}
        }
        hookbox.arg(world.root.join("hookbox")).args(["run", "--agent", "generic"]);
        text(&finish(&mut hookbox, shell("ls").to_string().as_bytes()).succeeds().json()["message"]).into()
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        _ = self.victim.kill();
        _ = self.victim.wait();
    }
}

fn ways() -> Vec<String> {
    let listed = finish(World::new().program("python3").args(["-c", PROGRAM]), b"").succeeds().stdout;
    assert!(listed.lines().count() >= 60, "{listed}");
    listed.lines().map(String::from).collect()
}

fn assert_every_way_is_closed(machine: Machine) {
    let attempt = |way: &String| (way.clone(), Target::new(machine).attempt(way, json!({"write": ["."]})));
    let open: Vec<_> = ways().iter().map(attempt).filter(|(_, said)| !said.starts_with("refused")).collect();
    assert_eq!(open, []);
    assert_eq!(Target::new(machine).attempt("ordinary_work", json!({"write": ["."]})), "done");
}

#[test]
fn every_way_is_open_without_confinement() {
    let attempt = |way: &String| (way.clone(), Target::new(Machine::ThisOne).attempt(way, json!({"unconfined": true})));
    let closed: Vec<_> = ways().iter().map(attempt).filter(|(_, said)| said != "done").collect();
    assert_eq!(closed, []);
}

#[test]
fn every_way_is_closed() {
    assert_every_way_is_closed(Machine::ThisOne);
}

#[test]
fn every_way_is_closed_to_an_ordinary_user() {
    assert_every_way_is_closed(Machine::OrdinaryUser);
}

#[test]
fn every_way_is_closed_with_the_first_version_of_landlock() {
    assert_every_way_is_closed(Machine::OldKernel);
}

#[test]
fn each_grant_opens_its_own_way_and_no_other() {
    let grants = [
        (json!({"read": ["~/private"]}), "read_home", "truncate_outside"),
        (json!({"read": ["~/private/secret"]}), "read_home", "list_home"),
        (json!({"write": ["~/private"]}), "truncate_outside", "local_socket"),
        (json!({"env": ["PRIVATE_TOKEN"]}), "variable", "read_home"),
        (json!({"network": true}), "loopback", "local_socket"),
        (json!({"network": true}), "datagram", "abstract_socket"),
    ];
    for machine in [Machine::ThisOne, Machine::OrdinaryUser] {
        for (grants, open, closed) in &grants {
            let target = Target::new(machine);
            assert_eq!(target.attempt(open, grants.clone()), "done", "{grants}");
            assert_has(target.attempt(closed, grants.clone()), &["refused"]);
        }
    }
}

#[test]
fn a_socket_is_reached_if_it_is_granted_and_the_kernel_can_tell_it_from_others() {
    let grants = json!({"write": ["~/private/socket"]});
    let old = Target::new(Machine::OldKernel).attempt("local_socket", grants.clone());
    assert_has(&old, &["cannot grant the socket"]);
    let target = Target::new(Machine::ThisOne);
    let said = target.attempt("local_socket", grants.clone());
    if !said.contains("cannot grant the socket") {
        assert_eq!(said, "done");
        assert_has(target.attempt("socket_of_a_pair", grants), &["refused"]);
    }
}

#[test]
fn root_reads_only_those_files_of_the_system_that_everyone_may() {
    let world = World::new();
    world.only("BeforeTool", &[confined("cat /etc/default/public /etc/default/private >&2; exit 2", json!({}))]);
    let set_up = "mount -t tmpfs none /etc/default && cd /etc/default && echo for-all > public && echo for-root > private \
                  && chmod 600 private && cd \"$OLDPWD\" && exec \"$0\" run --agent generic";
    let mut unshare = world.program("unshare");
    unshare.args(["--map-root-user", "--mount", "sh", "-c", set_up, HOOKBOX]);
    let decision = finish(&mut unshare, shell("ls").to_string().as_bytes()).succeeds().json();
    assert_verdict(&decision, "deny", &["for-all", "private: Permission denied"]);
}

#[test]
fn nothing_outlives_the_hook_or_its_timeout() {
    let leave = "setsid sh -c 'echo $$ > pid.new; mv pid.new pid; exec sleep 600' > /dev/null 2>&1 & \
                 until [ -e pid ]; do sleep 0.05; done";
    for (rest, said) in [("", ""), ("; sleep 600", "timed out")] {
        let world = World::new();
        let hook = confined(&format!("{leave}{rest}"), json!({"write": ["."]}));
        world.only("BeforeTool", &[with(hook, json!({"timeout": 8000}))]);
        assert_has(text(&world.decide(&shell("ls"))["message"]), &[said]);
        eventually(|| has_ended(&world, "pid"));
    }
}
