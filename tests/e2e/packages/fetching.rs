use super::server::Server;
use crate::releases::{Member, digest, release};
use crate::support::{World, assert_has, assert_verdict, shell};
use serde_json::json;

/// A teammate's fresh clone of a project that pins release 1.
fn clone_pinning(address: &str) -> World {
    let (author, teammate) = (World::new(), World::new());
    author.add(address, &["--project"]).succeeds();
    teammate.project_settings(author.read(".hookbox/settings.json"));
    teammate
}

fn manifest(size: usize) -> Vec<u8> {
    let layer = json!({"mediaType": "application/wasm", "digest": format!("sha256:{}", digest(1)), "size": size});
    json!({"schemaVersion": 2, "config": layer, "layers": [layer]}).to_string().into()
}

#[test]
fn only_sync_and_trust_fetch() {
    let server = Server::start();
    let address = server.serve("/policy.wasm", &release(1));
    let (syncing, trusting) = (clone_pinning(&address), clone_pinning(&address));
    trusting.hookbox(&["trust", "--yes"]).succeeds();
    assert_has(syncing.hookbox(&["sync"]).succeeds().stdout, &["Waiting for `hookbox trust`: policy"]);
    server.requests();
    assert!(trusting.stops_deploy() && !syncing.stops_deploy());
    syncing.hookbox(&["trust", "--yes"]).succeeds();
    assert!(syncing.stops_deploy());

    let kept = format!("../.local/state/hookbox/modules/{}.wasm", digest(1));
    syncing.write(&kept, release(2));
    assert_verdict(&syncing.decide(&shell("ls")), "deny", &["not the pinned"]);
    std::fs::remove_file(syncing.project.join(&kept)).unwrap();
    assert_verdict(&syncing.decide(&shell("ls")), "deny", &["hookbox sync"]);
    assert_eq!(server.requests(), [""; 0]);
    syncing.write(&kept, "damaged");
    syncing.hookbox(&["sync"]).succeeds();
    assert!(syncing.stops_deploy());
}

#[test]
fn a_bad_download_leaves_the_working_plugin() {
    let (server, world, bytes) = (Server::start(), World::new(), release(2));
    let address = server.serve("/policy.wasm", &release(1));
    world.add(&address, &["--module-mib", "1"]).succeeds();
    let whole = format!("200 OK\r\nContent-Length: {}", bytes.len());
    for (head, body, because) in [
        (&*whole, &bytes[..1000], "cut off after"),
        ("200 OK", &bytes[..1000], "corrupt or cut off"),
        ("200 OK\r\nContent-Length: 9000000000", &[], "limit of 1 MiB"),
        ("200 OK", &vec![0; 2 << 20], "limit of 1 MiB"),
        ("200 OK", b"<html>Log in</html>", "not a WebAssembly component"),
        ("503 Service Unavailable", &[], "503"),
        ("302 Found\r\nLocation: /policy.wasm", &[], "redirects too often"),
    ] {
        server.answer("/policy.wasm", head, body);
        world.refuses(&["update", "--yes"], &[because]);
    }
    assert!(world.stops_deploy());
}

#[test]
fn a_changed_byte_is_not_kept() {
    let (server, mut bytes) = (Server::start(), release(1));
    let teammate = clone_pinning(&server.serve("/policy.wasm", &bytes));
    bytes[5000] ^= 1;
    server.serve("/policy.wasm", &bytes);
    teammate.refuses(&["sync"], &["not the pinned", &digest(1)]);
}

#[test]
fn a_registry_that_misbehaves_is_refused() {
    let (server, world, bytes) = (Server::start(), World::new(), release(1));
    let add = ["add", "--yes", &format!("oci://{}/policy:1", server.host)];
    let (tag, blob) = ("/v2/policy/manifests/1", format!("/v2/policy/blobs/sha256:{}", digest(1)));
    world.refuses(&add, &["no such name or tag"]);
    server.answer(tag, "200 OK", &vec![b' '; 5 << 20]);
    world.refuses(&add, &["manifest", "limit of 4 MiB"]);
    server.serve(tag, &manifest(1 << 30));
    world.refuses(&add, &["limit of 64 MiB"]);
    server.serve(tag, &manifest(bytes.len()));
    server.serve(&blob, &release(2));
    world.refuses(&add, &[&digest(2), "in place of"]);
    server.answer(&blob, &format!("200 OK\r\nContent-Length: {}", bytes.len()), &bytes[..1000]);
    world.refuses(&add, &["cut off"]);
    let by_digest = format!("sha256:{}", digest(3));
    server.serve(&format!("/v2/policy/manifests/{by_digest}"), &manifest(bytes.len()));
    world.refuses(&["add", "-y", &format!("oci://{}/policy@{by_digest}", server.host)], &["does not have the digest"]);
}

#[test]
fn a_registry_s_token_is_used_there_and_nowhere_else() {
    let (registry, storage, world) = (Server::start(), Server::start(), World::new());
    let realm = registry.serve("/token", br#"{"token": "t0k"}"#);
    registry.answer("/v2/", &format!("401 Unauthorized\r\nWWW-Authenticate: Bearer realm=\"{realm}\""), b"");
    registry.serve("/v2/policy/manifests/1", &manifest(release(1).len()));
    let redirect = format!("307 Temporary Redirect\r\nLocation: {}", storage.serve("/blob", &release(1)));
    registry.answer(&format!("/v2/policy/blobs/sha256:{}", digest(1)), &redirect, b"");
    world.add(&format!("oci://{}/policy:1", registry.host), &[]).succeeds();
    assert_has(registry.requests().pop().unwrap(), &["/blobs/", "Bearer t0k"]);
    assert!(!storage.requests()[0].contains("t0k"));
}

#[test]
fn only_https_goes_through_the_proxy() {
    let (server, proxy, mut world) = (Server::start(), Server::start(), World::new());
    for variable in ["HTTP_PROXY", "HTTPS_PROXY"] {
        world.env.insert(variable.into(), format!("http://{}", proxy.host).into());
    }
    world.add(&server.serve("/policy.wasm", &release(1)), &[]).succeeds();
    world.refuses(&["add", &format!("oci://{}/policy:1", server.host)], &["no such name or tag"]);
    assert_eq!(proxy.requests(), [""; 0]);
    world.refuses(&["add", &format!("https://{}/policy.wasm", server.host)], &["cannot reach"]);
    assert_has(&proxy.requests()[0], &[&format!("CONNECT {}", server.host)]);
}

#[test]
fn a_password_in_an_address_is_neither_sent_nor_shown() {
    let server = Server::start();
    let refusal = World::new().add(&format!("http://me:hunter2@{}/policy.wasm", server.host), &[]).fails().all();
    assert!(refusal.contains("password") && !refusal.contains("hunter2") && server.requests().is_empty());
}

#[test]
fn a_tag_may_name_an_index_that_leads_to_one_plugin() {
    let (server, world) = (Server::start(), World::new());
    let address = format!("oci://{}/policy:1", server.host);
    let publish = |manifest: &[u8]| {
        let digest = format!("sha256:{}", hookbox_common::text::sha256(manifest));
        server.serve(&format!("/v2/policy/manifests/{digest}"), manifest);
        json!({"mediaType": "application/vnd.oci.image.manifest.v1+json", "digest": digest, "size": manifest.len()})
    };
    let tag = |manifests: &[&serde_json::Value]| {
        let index =
            json!({"schemaVersion": 2, "mediaType": "application/vnd.oci.image.index.v1+json", "manifests": manifests});
        server.serve("/v2/policy/manifests/1", index.to_string().as_bytes());
    };
    let text = String::from_utf8(manifest(release(1).len())).unwrap();
    let plugin = publish(text.as_bytes());
    let attestation = publish(text.replace("application/wasm", "application/vnd.in-toto+json").as_bytes());
    let other_plugin = publish(text.replace(&digest(1), &digest(2)).as_bytes());
    server.serve(&format!("/v2/policy/blobs/sha256:{}", digest(1)), &release(1));

    tag(&[&attestation]);
    world.refuses(&["add", "-y", &address], &["an index that lists no Wasm artifact"]);
    tag(&[&plugin, &other_plugin]);
    world.refuses(&["add", "-y", &address], &["an index of several plugins"]);
    tag(&[&attestation, &plugin]);
    server.requests();
    world.add(&address, &[]).succeeds();
    assert!(world.stops_deploy());
    // A registry hides an index from a client that does not accept one.
    let request = server.requests().into_iter().find(|request| request.contains("/manifests/1 ")).unwrap();
    assert_has(request, &["image.index.v1+json", "manifest.list.v2+json"]);
}
