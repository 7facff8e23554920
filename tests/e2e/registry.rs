//! Publishing and fetching against Docker's own registry, `oras` and `minisign`. Start it with `tests/registry/run`.

#[allow(dead_code, reason = "shared with the end-to-end tests")]
mod pack_sources;
mod registry_server;
mod registry_story;
#[allow(dead_code, reason = "shared with the end-to-end tests")]
mod releases;
#[allow(dead_code, unused_imports, reason = "shared with the end-to-end tests")]
mod support;

use registry_server::{Protection, Registry, tool};
use releases::{Member, USER_SETTINGS, digest, release};
use serde_json::{Value, json};
use std::fs;
use support::{World, assert_has};

/// Signs and pushes a release, and returns the public key and the manifest's digest.
fn publish(author: &World, number: u8, address: &str) -> (String, String) {
    author.write("policy.wasm", release(number));
    let key = author.sign("team");
    let report = author.hookbox(&["plugin", "push", "policy.wasm", address, "--json"]).succeeds().json();
    (key, report["manifest"].as_str().unwrap().into())
}

fn trusting(key: &str) -> World {
    let world = World::new();
    world.system_settings(json!({"trustedKeys": [key]}));
    world
}

#[test]
fn a_plugin_runs_in_another_home_after_the_registry_has_stopped() {
    let (registry, author) = (Registry::start(Protection::None), World::new());
    let address = registry.address("policy:1");
    let (key, manifest) = publish(&author, 1, &address);
    trusting(&author.sign("stranger")).refuses(&["add", "-y", &address], &["not signed by any"]);
    trusting(&key).add(&registry.address(&format!("policy@{manifest}")), &[]).succeeds();
    let (member, newcomer) = (trusting(&key), trusting(&key));
    assert_has(member.add(&address, &[]).succeeds().stdout, &["by one of the `trustedKeys`"]);
    drop(registry);
    member.hookbox(&["sync"]).succeeds();
    member.refuses(&["update", "-y"], &["cannot reach the server"]);
    assert!(member.stops_deploy());
    newcomer.user_settings(member.read(USER_SETTINGS));
    newcomer.refuses(&["sync"], &["cannot reach the server"]);
}

#[test]
fn a_password_comes_from_docker_s_file_or_helper() {
    let (registry, author, mut member) = (Registry::start(Protection::Password), World::new(), World::new());
    let address = registry.address("team/policy:1");
    author.write("policy.wasm", release(1));
    author.refuses(&["plugin", "push", "policy.wasm", &address], &["without a login", "docker login"]);
    tool(
        &author,
        "oras",
        &["login", "--plain-http", &registry.host, "-u", registry_server::USER, "-p", registry_server::PASSWORD],
    );
    publish(&author, 1, &address);

    member.refuses(&["add", "-y", &address], &["without a login"]);
    let docker = |settings: Value| member.write("../.docker/config.json", settings.to_string());
    docker(json!({"auths": {&registry.host: {"username": registry_server::USER, "password": "wrong"}}}));
    member.refuses(&["add", "-y", &address], &["the saved login"]);
    docker(json!({"credsStore": "test"}));
    let login = json!({"Username": registry_server::USER, "Secret": registry_server::PASSWORD});
    let helper = member.write("docker-credential-test", format!("#!/bin/sh\nread -r server\necho '{login}'\n"));
    tool(&member, "chmod", &["+x", helper.to_str().unwrap()]);
    member.env.insert("PATH".into(), member.project.clone().into());
    member.add(&address, &[]).succeeds();
    drop(registry);
    assert!(member.stops_deploy());
}

#[test]
fn tls_is_checked_against_the_system_s_roots() {
    let (registry, mut author) = (Registry::start(Protection::Tls), World::new());
    let address = registry.address("policy:1");
    let blob = format!("https://{}/v2/policy/blobs/sha256:{}", registry.host, digest(1));
    for source in [&address, &blob] {
        author.refuses(&["add", "-y", source], &["certificate"]);
    }
    author.env.insert("SSL_CERT_FILE".into(), registry.certificate().into());
    publish(&author, 1, &address);
    author.add(&address, &[]).succeeds();
    author.add(&blob, &["--name", "by-https"]).succeeds();
}

#[test]
fn the_pinned_bytes_outlive_a_moved_tag() {
    let (registry, author) = (Registry::start(Protection::None), World::new());
    let address = registry.address("policy:stable");
    let (key, _) = publish(&author, 1, &address);
    let member = trusting(&key);
    member.add(&address, &[]).succeeds();
    publish(&author, 2, &address);
    let newcomer = || {
        let world = trusting(&key);
        world.user_settings(member.read(USER_SETTINGS));
        world
    };
    let early = newcomer();
    assert_has(early.hookbox(&["sync"]).succeeds().stderr, &["the tag has moved", &digest(2)]);
    assert!(early.stops_deploy());
    fs::remove_file(registry.blob(&digest(1))).unwrap();
    newcomer().refuses(&["sync"], &["the tag has moved", &digest(1)]);
    assert_has(member.hookbox(&["update", "-y"]).succeeds().stdout, &["1.0.0 -> 2.0.0"]);
    assert_eq!(member.entry()["sha256"], digest(2));
}

#[test]
fn a_damaged_or_oversized_artifact_leaves_the_working_plugin() {
    let (registry, author, member) = (Registry::start(Protection::None), World::new(), World::new());
    let address = registry.address("policy:stable");
    publish(&author, 1, &address);
    member.add(&address, &["--module-mib", "1"]).succeeds();
    publish(&author, 2, &address);
    let mut bytes = release(2);
    bytes[5000] ^= 1;
    fs::write(registry.blob(&digest(2)), bytes).unwrap();
    member.refuses(&["update", "-y"], &["in place of", &digest(2)]);
    author.write("large.wasm", vec![0; 2 << 20]);
    let name = address.trim_start_matches("oci://");
    tool(&author, "oras", &["push", "--plain-http", name, "large.wasm:application/wasm"]);
    member.refuses(&["update", "-y"], &["limit of 1 MiB"]);
    tool(&author, "oras", &["push", "--plain-http", name, "policy.wasm:text/plain"]);
    member.refuses(&["update", "-y"], &["not a Wasm artifact"]);
    assert!(member.stops_deploy());
}

#[test]
fn oras_reads_what_we_push_and_we_read_what_it_pushes() {
    let (registry, author, reader) = (Registry::start(Protection::None), World::new(), World::new());
    let name = format!("{}/policy:1", registry.host);
    let (key, _) = publish(&author, 1, &name);
    tool(&reader, "oras", &["pull", "--plain-http", &name]);
    assert!(fs::read(reader.project.join("policy.wasm")).unwrap() == release(1));
    let manifest = tool(&reader, "oras", &["manifest", "fetch", "--plain-http", &name]).json();
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    let [layer] = &manifest["layers"].as_array().unwrap()[..] else { panic!("{manifest}") };
    assert_eq!(layer["mediaType"], "application/wasm");
    let config = tool(&reader, "oras", &["manifest", "fetch-config", "--plain-http", &name]).json();
    assert_eq!((&config["os"], &config["layerDigests"]), (&json!("wasip2"), &json!([layer["digest"]])));
    reader.write("policy.wasm.minisig", layer["annotations"]["hookbox.signature.minisign"].as_str().unwrap());
    tool(&reader, "minisign", &["-Vm", "policy.wasm", "-P", &key]);

    // What oras pushes has no lasting tag, so after a move the bytes are found by their digest alone.
    let name = format!("{}/theirs:1", registry.host);
    let push = || tool(&reader, "oras", &["push", "--plain-http", &name, "policy.wasm:application/wasm"]);
    push();
    reader.write("policy.wasm", release(2));
    push();
    reader.add(&format!("oci://{name}"), &["--sha256", &digest(1)]).succeeds();
    assert!(reader.stops_deploy());
}

#[test]
fn keys_and_signatures_are_interchangeable_with_minisign_s() {
    let world = World::new();
    world.write("policy.wasm", release(1));
    tool(&world, "minisign", &["-G", "-W", "-s", "theirs", "-p", "theirs.pub"]);
    for key in ["ours", "theirs"] {
        let public = world.sign(key);
        tool(&world, "minisign", &["-Vm", "policy.wasm", "-p", &format!("{key}.pub")]);
        tool(&world, "minisign", &["-Sm", "policy.wasm", "-s", key]);
        trusting(&public).add(world.project.join("policy.wasm").to_str().unwrap(), &[]).succeeds();
    }
}
