use super::server::Server;
use crate::releases::{Member, release};
use crate::support::World;
use serde_json::json;

#[test]
fn only_a_trusted_key_will_do() {
    let (server, author, member) = (Server::start(), World::new(), World::new());
    author.write("policy.wasm", release(1));
    let address = server.serve("/policy.wasm", &release(1));
    let publish_signature = || server.serve("/policy.wasm.minisig", author.read("policy.wasm.minisig").as_bytes());
    member.system_settings(json!({"trustedKeys": [author.sign("team")]}));
    member.refuses(&["add", "-y", &address], &["no signature"]);
    publish_signature();
    member.add(&address, &[]).succeeds();

    // The same bytes under another key must not cost the working plugin its signature.
    author.sign("stranger");
    publish_signature();
    member.refuses(&["add", "-y", "--name", "again", &address], &["not signed by any of the `trustedKeys`"]);
    author.sign("team");
    publish_signature();
    server.serve("/policy.wasm", &release(2));
    member.refuses(&["update", "-y"], &["has changed since it was signed"]);
    assert!(member.stops_deploy());
}

#[test]
fn a_key_is_guarded_by_its_password_and_never_replaced() {
    let mut world = World::new();
    world.write("policy.wasm", release(1));
    world.refuses(&["plugin", "sign", "policy.wasm"], &["hookbox plugin keygen"]);
    world.refuses(&["plugin", "keygen"], &["HOOKBOX_KEY_PASSWORD"]);
    world.env.insert("HOOKBOX_KEY_PASSWORD".into(), "right".into());
    world.hookbox(&["plugin", "keygen"]).succeeds();
    world.refuses(&["plugin", "keygen"], &["exists already"]);
    world.hookbox(&["plugin", "sign", "policy.wasm"]).succeeds();
    world.env.insert("HOOKBOX_KEY_PASSWORD".into(), "wrong".into());
    world.refuses(&["plugin", "sign", "policy.wasm"], &["Wrong password"]);
}

#[test]
fn a_stale_signature_is_not_pushed() {
    let (server, world) = (Server::start(), World::new());
    world.write("policy.wasm", release(1));
    world.sign("team");
    world.write("policy.wasm", release(2));
    world.refuses(&["plugin", "push", "policy.wasm", &format!("oci://{}/policy:1", server.host)], &["sign` again"]);
    assert!(server.requests().is_empty());
}

/// `minisign -l` signs the bytes themselves, where the usual form signs their hash.
#[cfg(unix)]
#[test]
fn a_legacy_signature_counts() {
    use crate::support::finish;
    use rcgen::{PublicKeyData, SigningKey};
    let (world, key) = (World::new(), rcgen::KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap());
    let base64 = |bytes: &[u8]| finish(&mut world.program("base64"), bytes).succeeds().stdout.replace('\n', "");
    let labelled = |bytes: &[u8]| base64(&[b"Edkey-id-8", bytes].concat());
    let signature = key.sign(&release(1)).unwrap();
    let of_comment = base64(&key.sign(&[&signature[..], b"legacy"].concat()).unwrap());
    let file = format!("untrusted comment: a\n{}\ntrusted comment: legacy\n{of_comment}\n", labelled(&signature));
    world.write("policy.wasm.minisig", file);
    world.system_settings(json!({"trustedKeys": [labelled(key.der_bytes())]}));
    world.write("policy.wasm", release(2));
    world.refuses(&["add", "-y", "policy.wasm"], &["has changed since it was signed"]);
    world.write("policy.wasm", release(1));
    world.add("policy.wasm", &[]).succeeds();
    assert!(world.stops_deploy());
}
