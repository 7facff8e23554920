//! Several Hookbox processes at once, some of them slow, stopped or waiting at a prompt.

use super::cache::{entries, folder};
use super::guests::{denier, rogue};
use super::*;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use std::fs::{File, TryLockError};
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::process::{Child, Command, Stdio};

/// A process that is killed when the test ends, since a stopped one would stay for ever.
struct Started(Child);

impl Started {
    fn new(command: &mut Command, stdin: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        Self(child)
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    fn output(&mut self) -> String {
        std::io::read_to_string(self.0.stdout.take().unwrap()).unwrap()
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn wait_until_locked(folder: &Path, ending: &str) {
    let is_locked = |path: &PathBuf| matches!(File::open(path).unwrap().try_lock(), Err(TryLockError::WouldBlock));
    eventually(|| files_in(folder, ending).iter().any(is_locked));
}

fn in_session(session: usize, order: &str) -> Value {
    with(shell(order), json!({"session": session.to_string()}))
}

#[test]
fn events_go_on_while_a_compiling_check_is_stopped() {
    let world = World::with_own_cache();
    world.only("BeforeTool", &[rogue(json!({}))]);
    let mut check = Started::new(&mut world.command(&["check"]), "");
    wait_until_locked(&folder(&world), ".lock");
    check.signal(Signal::STOP);
    assert!(entries(&world).is_empty());
    let mut run = world.command(&["run", "--agent", "generic", "--deadline", "240000"]);
    assert_eq!(finish(&mut run, shell("pass").to_string().as_bytes()).json()["message"], "done");
    assert!(!entries(&world).is_empty());
    check.signal(Signal::CONT);
    assert_has(check.output(), &["0 errors"]);
}

#[test]
fn waiting_for_state_does_not_use_up_a_plugins_time() {
    // Together they hold the lock for twice the timeout.
    let world = world_with(rogue(json!({"timeout": 4000})));
    told(&world, "pass");
    let mut counts: Vec<u32> = std::thread::scope(|scope| {
        let world = &world;
        let count = |session| {
            let decision = world.decide(&in_session(session, "get project; sleep 400; count project"));
            text(&decision["message"]).parse().unwrap_or_else(|_| panic!("{decision}"))
        };
        let threads: Vec<_> = (0..20).map(|session| scope.spawn(move || count(session))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    counts.sort_unstable();
    assert_eq!(counts, (1..=20).collect::<Vec<_>>());
    assert_denied(&world, "get project; spin", &["timed out"]);
}

#[test]
fn a_session_does_not_wait_for_anothers_hold_on_state() {
    let world = world_with(rogue(json!({"timeout": 600_000})));
    told(&world, "pass");
    let holding = in_session(1, "get project; sleep-forever").to_string();
    let _holder = Started::new(&mut world.command(&["run", "--agent", "generic"]), &holding);
    wait_until_locked(&world.home.join(".local"), "/lock");
    let mut run = world.command(&["run", "--agent", "generic", "--deadline", "60000"]);
    assert_eq!(finish(&mut run, in_session(2, "count session").to_string().as_bytes()).json()["message"], "1");
}

#[test]
fn a_stopped_holder_of_state_is_passed_and_then_saves_nothing() {
    let world = world_with(rogue(json!({"timeout": 4000})));
    told(&world, "pass");
    let holding = in_session(1, "set project stale; sleep 3000").to_string();
    let mut holder = Started::new(&mut world.command(&["run", "--agent", "generic"]), &holding);
    wait_until_locked(&world.home.join(".local"), "/lock");
    holder.signal(Signal::STOP);
    assert_eq!(told(&world, "set project fresh"), "done");
    holder.signal(Signal::CONT);
    assert_has(holder.output(), &["deny"]);
    assert_eq!(told(&world, "get project"), "fresh");
}

/// A new terminal: the side that is typed on, and the side that a program reads.
#[expect(unsafe_code, reason = "only the C library opens a terminal")]
fn open_terminal() -> (File, File) {
    let (mut keyboard, mut program) = (0, 0);
    // SAFETY: the call writes two descriptors, which nothing else owns, and takes null for the rest.
    unsafe {
        let null = std::ptr::null_mut();
        assert_eq!(libc::openpty(&mut keyboard, &mut program, null, null.cast(), null.cast()), 0);
        (File::from_raw_fd(keyboard), File::from_raw_fd(program))
    }
}

#[test]
fn what_is_added_or_removed_while_trust_waits_at_its_prompt_stays_so() {
    let world = project_with(&[command("echo reviewed")]);
    let add = |name: &str| {
        let file = world.write(format!("{name}.wasm"), denier(name));
        world.hookbox(&["add", file.to_str().unwrap(), "--project", "--yes", "--event", "BeforeTool", "--name", name])
    };
    add("removed").succeeds();
    let (mut keyboard, input) = open_terminal();
    let mut trust = world.command(&["trust"]);
    let mut trust = Started(trust.stdin(input).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut shown = Vec::new();
    while !shown.ends_with(b"[y/N]") {
        let mut byte = [0];
        trust.0.stderr.as_mut().unwrap().read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
    add("added").succeeds();
    world.hookbox(&["remove", "removed", "--project"]).succeeds();
    keyboard.write_all(b"y\n").unwrap();
    assert!(trust.0.wait().unwrap().success());
    let decision = world.decide(&shell("ls"));
    assert_eq!([&decision["message"], &decision["reason"]], ["reviewed", "added"]);
    assert_has(world.hookbox(&["trust", "--show"]).stdout, &["Nothing is waiting"]);
}
