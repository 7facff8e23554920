//! The released interface, and a plugin that was built from it.

use crate::support::*;
use serde_json::json;
use std::collections::BTreeSet;
use std::fs;

const RELEASED: &str = "tests/guests/released/wit/hook.wit";

/// Each item of a WIT file without comments or spaces, paired with the interface or world that holds it.
fn items(file: &str) -> BTreeSet<(String, String)> {
    let text = fs::read_to_string(repository(file)).unwrap();
    let code = text.lines().map(|line| line.split("//").next().unwrap());
    let mut items = BTreeSet::new();
    let (mut holder, mut item, mut depth) = (String::new(), String::new(), 0);
    for character in code.flat_map(str::chars).filter(|character| !character.is_whitespace()) {
        item.push(character);
        match character {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        match (character, depth) {
            ('{', 1) => holder = std::mem::take(&mut item),
            ('}', 0) => {
                holder.clear();
                item.clear();
            }
            (';', 0 | 1) | ('}', 1) => _ = items.insert((holder.clone(), std::mem::take(&mut item))),
            _ => {}
        }
    }
    items
}

#[test]
fn the_interface_has_only_gained_imports() {
    let (released, current) = (items(RELEASED), items("wit/hook.wit"));
    assert!(released.contains(&("interfacetypes{".into(), "enumscope{session,project,}".into())));
    let changed: Vec<_> = released.difference(&current).collect();
    assert!(changed.is_empty(), "these released items have changed or gone: {changed:#?}");
    for (holder, item) in current.difference(&released) {
        let is_import = match holder.as_str() {
            "interfacetypes{" => false,
            "worldhook{" => item.starts_with("import"),
            _ => true,
        };
        assert!(is_import, "`{holder}` has gained `{item}`, which is no import");
    }
}

#[test]
fn the_copy_of_the_released_interface_is_untouched() {
    let digest = hookbox_common::text::sha256(fs::read(repository(RELEASED)).unwrap());
    assert_eq!(digest, "13e243928ba1ceb1cfcdfd8ccb16b4ebbc294e87bf02a87bb9f8ca49a33538b1");
}

#[test]
fn a_plugin_for_the_released_interface_can_use_all_of_it() {
    let world = World::new();
    let grants = json!({"context": true, "modifyInput": true});
    let hook = json!({"type": "wasm", "module": guest("released"), "config": {"team": "blue"}, "grants": grants});
    world.only("BeforeTool", &[hook]);
    world.write("check.sh", "true");
    world.project_settings(settings("AfterTool", &[command("sh check.sh")]));
    world.hookbox(&["trust", "--yes"]).succeeds();

    assert_eq!(world.decide(&shell("ls")), json!({"verdict": "no-opinion"}));
    let facts = [
        r#"config: {"team":"blue"}"#,
        "event: BeforeTool from generic in s1",
        r#""command":"describe""#,
        "/home/project/b\n",
        "/home/.config/hookbox",
        "/home/project/check.sh",
    ];
    assert_verdict(&world.decide(&shell("describe")), "deny", &facts);
    assert_has(world.hookbox(&["try", "describe"]).all(), &["describing"]);
    for reason in ["session 1, project 1", "session 2, project 2"] {
        assert_verdict(&world.decide(&shell("count")), "ask", &[reason]);
    }
    let rewritten = world.decide(&shell("rewrite"));
    assert_eq!(rewritten["command"], "rewritten");
    assert_eq!(rewritten["context"], "for the model");
    assert_eq!(rewritten["message"], "for the user");
    assert_verdict(&world.decide(&shell("fail")), "deny", &["it was told to fail"]);
}
