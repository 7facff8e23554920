//! The facts on a command hook's stdin.

use super::*;

#[test]
fn a_command_hook_gets_the_commands_and_the_branch() {
    let world = World::new();
    world.write(".git/HEAD", "ref: refs/heads/topic\n");
    world.only("BeforeTool", &[command("cat > seen.json")]);
    world.decide(&shell("A=1 sudo rm -r \"é $X\" old"));
    let view = serde_json::from_str::<Value>(&world.read("seen.json")).unwrap()["hookbox"].take();

    assert_eq!(view["git"], json!({"root": world.project, "branch": "topic"}));
    assert_eq!((&view["understood"], &view["commands"][0]["program"]), (&json!(false), &json!("sudo")));
    let removal = &view["commands"][1];
    assert_eq!(removal["args"], json!(["-r", {"pieces": [{"text": "é "}, "unknown"]}, "old"]));
    assert_eq!(removal["assignments"], json!([{"name": "A", "value": "1"}]));
    assert_eq!(removal["place"], json!({"start": 9, "program_end": 11, "end": 26}));
    let old = json!({"access": "delete", "written": "old", "resolved": world.project.join("old"), "is_guess": false});
    assert_eq!(removal["paths"][1], old);
}

#[test]
fn an_event_without_shell_text_or_a_repository_has_empty_facts() {
    let world = World::new();
    world.only("BeforeTool", &[command("jq -c '.hookbox | [.commands, .understood, .git]' > seen.json")]);
    world.decide(&tool("read_file", json!({"file_path": "a"})));
    assert_eq!(world.read("seen.json"), "[[],true,null]\n");
}
