//! Each misbehaviour is stopped with a message that names the cause, in a process of its own and
//! in a long-lived one, which must go on answering.

use super::guests::{Handmade, granted, rogue};
use super::server::Server;
use super::session::Session;
use super::*;
use serde_json::json;

/// The default memory limit of 128 MiB, with room for an unoptimised host and its compiler.
const PEAK_LIMIT_MIB: usize = 400;

/// Holds a world and its stream. Settings that change under the stream take effect at once.
pub(super) struct Arena {
    pub world: World,
    session: Session,
}

impl Arena {
    pub(super) fn new(hook: Value) -> Self {
        let world = world_with(hook);
        Self { session: Session::start(&world), world }
    }

    pub(super) fn use_hook(&mut self, hook: Value) -> &mut Self {
        self.world.only("BeforeTool", &[hook]);
        self
    }

    #[track_caller]
    pub(super) fn stops(&mut self, order: &str, cause: &str) {
        for decision in [self.world.decide(&shell(order)), self.session.decide(&shell(order))] {
            assert_verdict(&decision, "deny", &["failed, so it is blocked", cause]);
        }
        let unhooked = self.session.decide(&json!({"event": "Notification"}));
        assert_eq!(unhooked["verdict"], "no-opinion", "after {order}");
        let peak = self.session.peak_mib();
        assert!(peak.is_none_or(|peak| peak < PEAK_LIMIT_MIB), "{order}: {peak:?} MiB");
    }

    /// Also shows that the same plugin works again after each.
    #[track_caller]
    pub(super) fn stops_each(&mut self, cases: &[(&str, &str)]) {
        for (order, cause) in cases {
            self.stops(order, cause);
            assert_eq!(self.session.decide(&shell("pass"))["message"], "done", "after {order}");
        }
    }

    #[track_caller]
    fn answers(&mut self, order: &str, reason: &str) {
        for decision in [self.world.decide(&shell(order)), self.session.decide(&shell(order))] {
            assert_eq!(text(&decision["reason"]), reason, "{order}: {decision}");
        }
    }
}

#[test]
fn time_runs_out_for_computing_and_waiting_alike() {
    let mut arena = Arena::new(rogue(json!({"timeout": 200})));
    for order in ["spin", "spin-on-host", "sleep 3600000", "sleep-forever"] {
        arena.stops(order, "timed out after 200 ms (`timeout` raises the limit)");
    }
    arena.stops("count project; spin", "timed out");
    // The state's lock is free again.
    arena.use_hook(rogue(json!({}))).answers("count project; sleep 300; deny", "as ordered");
}

#[test]
fn using_up_too_much_names_the_limit() {
    Arena::new(rogue(json!({}))).stops_each(&[
        ("allocate 2000", "memory limit of 128 MiB (`limits.memoryMiB`"),
        ("leak", "memory limit of 128 MiB"),
        ("recurse", "stack"),
        ("handles 100000", "limit of 256 handles (`limits.handles`"),
        ("flood-log", "log limit of 64 KiB (`limits.logKiB`"),
        ("flood-stdout", "log limit"),
        ("flood-stderr", "log limit"),
        ("log 50000000", "result limit"),
        ("reason 50000000", "(`limits.resultKiB`"),
        ("random 4000000000", "too many random bytes"),
        ("fill session 300000", "state quota of 256 KiB (`limits.stateKiB`"),
        ("flood-keys", "state quota"),
    ]);
}

#[test]
fn what_the_host_hands_over_counts_as_the_guests_memory() {
    Arena::new(rogue(json!({"limits": {"memoryMiB": 2}}))).stops("flood-payload", "memory limit of 2 MiB");
}

#[test]
fn each_limit_is_raised_by_its_key() {
    let mut arena = Arena::new(rogue(json!({})));
    for (order, key, value) in [
        ("allocate 150", "memoryMiB", 200),
        ("handles 300", "handles", 1000),
        ("log 70000", "logKiB", 100),
        ("fill project 300000", "stateKiB", 400),
    ] {
        arena.use_hook(rogue(json!({}))).stops(order, key);
        arena.use_hook(rogue(json!({"limits": {key: value}}))).answers(&format!("{order}; deny"), "as ordered");
    }
    arena.use_hook(rogue(json!({}))).stops("reason 2000000", "resultKiB");
    arena.use_hook(rogue(json!({"limits": {"resultKiB": 3000}})));
    assert!(text(&arena.world.decide(&shell("reason 2000000"))["reason"]).starts_with("xxxx"));
}

#[test]
fn ending_without_an_answer_says_how() {
    Arena::new(rogue(json!({}))).stops_each(&[
        ("exit 0", "called exit with status 0"),
        ("print farewell; exit 1", "called exit with status 1 instead of answering: farewell"),
        ("abort", "it crashed"),
        ("panic boom", "it panicked at tests/guests/rogue/src/lib.rs:"),
        ("panic boom", ": boom"),
        ("error nope", "it reported an error: nope"),
    ]);
}

#[test]
fn there_are_no_sockets_processes_or_threads() {
    let server = Server::start();
    let mut arena = Arena::new(granted(json!({"http": [server.address]})));
    arena.stops_each(&[
        (&format!("net connect {}", server.address), "tried to use a socket"),
        ("net listen", "tried to use a socket"),
        ("net udp", "tried to use a socket"),
        ("net look-up", "look up a name"),
        ("spawn ./absent", "no plugin may start a process"),
        ("thread", "no plugin may start a process or a thread"),
        ("env HOME", "unless its `env` grant names it"),
    ]);
    assert_eq!(server.visits(), 0);
}

#[test]
fn an_outcome_without_its_grant_names_the_grant() {
    Arena::new(rogue(json!({}))).stops_each(&[
        ("approve", "needs the grant `approve`"),
        ("context", "needs the grant `context`"),
        ("rewrite command ls", "needs the grant `modifyInput`"),
        ("rewrite arguments {}", "needs the grant `modifyInput`"),
        ("rewrite request {}", "needs the grant `modifyInput`"),
        ("rewrite tools ls", "needs the grant `modifyInput`"),
        ("rewrite output x", "needs the grant `modifyOutput`"),
        ("rewrite response {}", "needs the grant `modifyOutput`"),
    ]);
}

#[test]
fn a_granted_rewrite_must_still_make_sense() {
    Arena::new(granted(json!({"modifyInput": true, "modifyOutput": true}))).stops_each(&[
        ("rewrite arguments {", "not valid JSON"),
        (&format!("rewrite arguments {}", "[".repeat(100_000)), "not valid JSON"),
        ("rewrite output x", "does not fit"),
        ("rewrite tools ls", "does not fit"),
    ]);
}

#[test]
fn a_guest_stays_inside_its_folders() {
    let mut arena = Arena::new(granted(json!({"read": ["docs"], "write": ["out"]})));
    let world = &arena.world;
    let secret = world.write("secret", "private");
    world.write("docs/page", "text");
    world.write("out/folder/file", "text");
    link(world, "docs/up", "../secret");
    link(world, "docs/absolute", &secret);
    link(world, "docs/loop", "loop");
    link(world, "out/up", "..");
    link(world, "out/folder/near", "../other");
    assert!(world.program("mkfifo").arg("docs/fifo").status().unwrap().success());
    link(world, "docs/to-fifo", "fifo");
    let project = world.project.display().to_string();
    for (order, cause) in [
        ("read @/secret", "nothing exists outside its `read` and `write` grants"),
        ("read @/docs/../secret", "`../secret`, which leads outside its `read` grant"),
        ("read @/docs/up", "`up`, which leads outside its `read` grant"),
        ("read @/docs/absolute", "outside its `read` grant"),
        ("read @/docs/loop", "ymbolic link"),
        ("read @/docs/fifo", "tried to open a FIFO"),
        ("read @/docs/to-fifo", "tried to open a FIFO"),
        ("hoard @/docs/page", "limit of 256 handles"),
        ("write @/docs/page", "outside its `write` grant"),
        ("remove @/docs/page", "Operation not permitted"),
        ("rename @/docs/page @/out/page", "outside its `write` grant"),
        ("write @/out/../secret", "outside its `write` grant"),
        ("write @/out/up/secret", "outside its `write` grant"),
        ("hard-link @/docs/page @/out/page", "tried to create a symlink or hard link"),
        ("rename @/out/folder/near @/out/near", "tried to move a folder or symlink"),
        ("rename @/out/folder @/out/moved", "tried to move a folder or symlink"),
        ("mkdir @/out/.git", "tried to create or change git's"),
        ("write @/out/.MCP.json", "tried to create or change git's, an agent's"),
        ("rename @/out/folder/file @/out/.git", "tried to create or change git's"),
    ] {
        arena.stops_each(&[(&order.replace('@', &project), cause)]);
    }
    arena.use_hook(granted(json!({"write": ["out"]}))).stops("symlink ../secret left", "tried to create a symlink");
    let world = &arena.world;
    assert_eq!((world.read("secret"), world.read("docs/page")), ("private".into(), "text".into()));
    assert_eq!(std::fs::read_dir(world.project.join("out")).unwrap().count(), 2);
}

#[test]
fn a_guest_cannot_fill_the_disk() {
    let hook = granted(json!({"write": ["out"]}));
    let mut arena = Arena::new(hook.clone());
    let out = arena.world.project.join("out");
    let at = |order: &str| order.replace('@', &out.display().to_string());
    arena.stops(&at("resize @/a 100000000"), "write limit of 64 MiB (`limits.writeMiB`");
    arena.use_hook(with(hook, json!({"limits": {"writeMiB": 1}})));
    for order in [
        "write @/a 1025",
        "write @/a 600; write @/b 600",
        "append-forever @/c",
        "write-far @/d 2000000",
        "overwrite-forever e",
        "flood-files @/f",
        "flood-folders @/g",
    ] {
        std::fs::remove_dir_all(&out).unwrap();
        assert_denied(&arena.world, &at(order), &["write limit of 1 MiB"]);
        let sizes = files_in(&out, "").into_iter().map(|file| file.metadata().unwrap().len().max(4096));
        assert!(sizes.sum::<u64>() <= (1 << 20) + 8192, "{order}");
    }
    arena.answers(&at("write @/whole 1000; deny"), "as ordered");
    assert_eq!(arena.world.read("out/whole").len(), 1000 << 10);
}

#[test]
fn configure_is_held_to_the_same_limits() {
    let mut arena = Arena::new(rogue(json!({"config": {"early": "spin"}, "timeout": 200})));
    arena.stops("pass", "timed out after 200 ms");
    arena.use_hook(rogue(json!({"config": {"early": "state-early"}})));
    arena.stops("pass", "in `configure`, it called the host for more than `log`");
}

#[test]
fn what_only_hand_written_code_can_do_is_stopped() {
    let mut arena = Arena::new(rogue(json!({})));
    let grow_three = "(drop (memory.grow 1 (i32.const 1000))) (drop (memory.grow 2 (i32.const 1000))) \
                      (drop (memory.grow 3 (i32.const 1000)))";
    for (inner, on_event, cause) in [
        ("(memory 1) (memory 1) (memory 1)", grow_three, "memory limit of 128 MiB"),
        ("(memory 60000)", "", "memory limit of 128 MiB"),
        (&"(memory 1)".repeat(50), "", "memories"),
        ("(table 0 funcref)", "(loop (drop (table.grow (ref.null func) (i32.const 999))) (br 0))", "table limit"),
        (&"(table 60000 funcref)".repeat(2), "", "table limit of 100000 elements"),
        (&"(table 1 funcref)".repeat(50), "", "tables"),
        ("(func $again (call $again))", "(call $again)", "overflowed its stack"),
        ("", "(drop (i32.load (i32.const -4)))", "reached outside its memory"),
        ("", "(drop (i32.div_u (i32.const 1) (i32.const 0)))", "divide by zero"),
        ("", "(i32.store8 (i32.const 4) (i32.const 9))", "discriminant"),
        ("", "(global.set $text (i32.const 70000))", "out of bounds"),
        ("", "(i32.store8 (global.get $text) (i32.const 255))", "invalid utf-8"),
        ("(memory 1 1 shared)", "", "not a valid component"),
        ("(memory i64 1)", "", "not a valid component"),
    ] {
        let hook = Handmade { inner, on_event, outer: "" }.hook(&arena.world, json!({}));
        arena.use_hook(hook).stops("ls", cause);
    }
    for (inner, on_event) in [
        ("(func $start (loop (br 0))) (start $start)", ""),
        ("(func $again (return_call $again))", "(call $again)"),
        ("(memory 1000)", "(loop (memory.fill 1 (i32.const 0) (i32.const 1) (i32.const 65536000)) (br 0))"),
    ] {
        let hook = Handmade { inner, on_event, outer: "" }.hook(&arena.world, json!({"timeout": 200}));
        arena.use_hook(hook).stops("ls", "timed out after 200 ms");
    }
    let outer = format!("(core module $empty) {}", "(core instance (instantiate $empty))".repeat(300));
    let hook = Handmade { outer: &outer, ..Handmade::default() }.hook(&arena.world, json!({}));
    arena.use_hook(hook).stops("ls", "core instances");
}

#[test]
fn the_table_limit_is_raised_by_its_key() {
    let mut arena = Arena::new(rogue(json!({})));
    let large = Handmade { inner: "(table 150000 funcref)", ..Handmade::default() };
    let hook = large.hook(&arena.world, json!({"limits": {"tableElements": 200_000}}));
    arena.use_hook(hook).answers("ls", "{}");
}

#[test]
fn growth_that_the_guests_own_maximum_refuses_uses_nothing_up() {
    let mut arena = Arena::new(rogue(json!({})));
    let modest = Handmade { inner: "(memory 1 2)", on_event: "(drop (memory.grow 1 (i32.const 9000)))", outer: "" };
    let hook = modest.hook(&arena.world, json!({}));
    arena.use_hook(hook).answers("ls", "{}");
}

#[test]
fn what_a_guest_prints_never_reaches_the_agent() {
    let ran = world_with(rogue(json!({}))).run("generic", &shell("print noise; stdin"));
    assert_eq!((ran.json()["message"].clone(), ran.all().contains("noise")), (json!("[]"), false));
}

#[test]
fn a_plugin_without_wasi_imports_none_and_still_prints_and_says_why_it_panicked() {
    let world = world_with(puppet(json!({"when": "fall", "panic": "boom"})));
    let inspected = world.hookbox(&["plugin", "inspect", "--json", guest("puppet").to_str().unwrap()]).json();
    assert_eq!(inspected["imports"], json!(["hookbox:hook/types@0.1.0", "hookbox:hook/host@0.1.0"]));
    assert_denied(&world, "fall", &["it panicked at tests/guests/puppet/src/lib.rs:", ": boom"]);
    assert_has(world.hookbox(&["try", "fall"]).stdout, &["about to fall"]);
}

#[test]
fn with_warn_a_failure_only_tells_the_user() {
    assert_has(told(&world_with(rogue(json!({"onFailure": "warn"}))), "panic boom"), &["`rogue`", "boom"]);
}
