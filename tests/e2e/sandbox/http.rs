//! The `http` grant.

use super::guests::{granted, rogue};
use super::misbehaviour::Arena;
use super::server::Server;
use super::*;
use serde_json::json;

#[test]
fn a_granted_host_can_be_called() {
    let server = Server::start();
    let by_name = format!("localhost:{}", server.port);
    for (grant, authority) in
        [(&*server.address, &server.address), ("127.0.0.1", &server.address), (&by_name, &by_name)]
    {
        let world = world_with(granted(json!({"http": [grant]})));
        assert_eq!(told(&world, &format!("net get {authority} /")), "200 5 got 0");
        assert_eq!(told(&world, &format!("net post {authority} 3")), "200 8 got 3072");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn https_needs_a_certificate_that_the_system_trusts_for_that_name() {
    let (server, certificate) = Server::with_tls();
    let mut world = world_with(granted(json!({"http": ["localhost", "127.0.0.1"]})));
    let order = |host| format!("net get https://{host}:{} /", server.port);
    let roots = world.write("roots.pem", Server::with_tls().1);
    world.env.insert("SSL_CERT_FILE".into(), roots.into());
    assert_denied(&world, &order("localhost"), &["certificate"]);
    world.write("roots.pem", certificate);
    assert_eq!(told(&world, &order("localhost")), "200 5 got 0");
    assert_denied(&world, &order("127.0.0.1"), &["certificate"]);
}

#[test]
fn no_other_host_is_ever_contacted() {
    let (listed, unlisted) = (Server::start(), Server::start());
    let mut arena = Arena::new(rogue(json!({})));
    arena.stops_each(&[(&format!("net get {} /", unlisted.address), "needs the grant `http`")]);

    let refused = format!("it tried to call {}, which is not in its `http` grant", unlisted.address);
    arena.use_hook(granted(json!({"http": [listed.address]}))).stops_each(&[
        (&format!("net get {} /", unlisted.address), &refused),
        (&format!("net get-quietly {}", unlisted.address), &refused),
        (&format!("net get {}@{} /", listed.address, unlisted.address), "failed"),
        (&format!("net get localhost:{} /", listed.port), "not in its `http` grant"),
    ]);
    assert_eq!(listed.visits(), 0);

    // Neither a redirect nor a proxy takes the request elsewhere.
    arena.world.env.insert("http_proxy".into(), format!("http://{}", unlisted.address).into());
    assert_eq!(told(&arena.world, &format!("net get {} /moved/{}", listed.address, unlisted.address)).trim(), "302 0");
    assert_eq!((listed.visits(), unlisted.visits()), (1, 0));
}

#[test]
fn bodies_requests_and_waiting_are_limited() {
    let address = Server::start().address;
    let hook = granted(json!({"http": [address]}));
    let mut arena = Arena::new(hook.clone());
    let large = format!("net get {address} /size/5000000");
    arena.stops_each(&[
        (&large, "limit of 4 MiB (`limits.httpKiB`"),
        (&format!("net get {address} /endless"), "limit of 4 MiB"),
        (&format!("net post {address} 5000"), "limit of 4 MiB"),
        (&format!("net flood {address}"), "limit of 32 HTTP requests"),
    ]);
    arena.use_hook(with(hook.clone(), json!({"timeout": 300})));
    arena.stops(&format!("net get {address} /silent"), "timed out after 300 ms");
    arena.use_hook(with(hook, json!({"limits": {"httpKiB": 5000}})));
    assert_has(told(&arena.world, &large), &["200 5000000 xxx"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_leads_to_this_machine_needs_its_address_granted() {
    let server = Server::start();
    let world = world_with(granted(json!({"http": ["*.hookbox.test"]})));
    world.write("hosts", "127.0.0.1 api.hookbox.test\n");
    let (mounts, order) = ("mount --bind hosts /etc/hosts", format!("net get api.hookbox.test:{} /", server.port));
    assert_verdict(&decide_with_mounts(&world, mounts, &order), "deny", &["leads to the local address 127.0.0.1"]);
    assert_eq!(server.visits(), 0);

    world.only("BeforeTool", &[granted(json!({"http": ["*.hookbox.test", server.address]}))]);
    assert_eq!(decide_with_mounts(&world, mounts, &order)["message"], "200 5 got 0");
}

#[test]
fn check_finds_a_host_that_could_never_match() {
    let hosts = ["https://hookbox.test", "hookbox.test/api", "*", "a.*.test", "::1", "hookbox.test:port", ""];
    let world = World::new();
    world.only("BeforeTool", &hosts.map(|host| granted(json!({"http": [host]}))));
    let report = world.hookbox(&["check"]).fails().stdout;
    hosts.iter().for_each(|host| assert_has(&report, &[&format!("`{host}`")]));
}

#[test]
fn a_plugin_without_the_grant_never_starts_the_executable_that_holds_the_client() {
    let alone = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let hookbox = alone.path().join("hookbox");
    std::fs::hard_link(HOOKBOX, &hookbox).unwrap();
    for (grants, message) in [(json!({}), "done"), (json!({"http": ["hookbox.test"]}), "hookbox-full")] {
        let world = world_with(granted(grants));
        told(&world, "pass");
        let ran =
            finish(world.program(&hookbox).args(["run", "--agent", "generic"]), shell("pass").to_string().as_bytes());
        assert_has(ran.stdout, &[message]);
    }
}
