use crate::support::*;
use serde_json::json;
use std::fs;

const LANGUAGES: [&str; 3] = ["rust", "typescript", "python"];

/// The sources in a folder of the repository, without what tools leave there.
fn sources(folder: &str) -> Vec<String> {
    let is_source = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_leftover = ["node_modules", "__pycache__", "target", "generated"].contains(&&*name);
        name == ".gitignore" || !(name.starts_with('.') || is_leftover)
    };
    let entries = walkdir::WalkDir::new(repository(folder)).into_iter().filter_entry(is_source).map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| hookbox_common::paths::portable(file.path().strip_prefix(repository(folder)).unwrap())).collect()
}

#[test]
fn a_new_plugin_holds_the_whole_template_and_kit() {
    for language in LANGUAGES {
        let world = World::new();
        world.hookbox(&["plugin", "new", "plugins/my-guard", "--lang", language]).succeeds();
        let original = |folder: &str, file: &str| fs::read_to_string(repository(folder).join(file)).unwrap();
        let template = format!("sdk/templates/{language}");
        for file in sources(&template) {
            let copy = world.read(format!("plugins/my-guard/{}", file.trim_end_matches(".in")));
            assert_eq!(copy, original(&template, &file).replace("{{name}}", "my-guard"));
        }
        let kit = format!("sdk/{language}");
        let mut folders = vec!["wit", &kit];
        if language == "rust" {
            folders.extend(["sdk/shell-analysis", "sdk/shell-syntax"]);
        }
        for folder in folders {
            for file in sources(folder).iter().filter(|file| !file.starts_with("tests/")) {
                assert_eq!(world.read(format!("plugins/my-guard/hookbox-kit/{folder}/{file}")), original(folder, file));
            }
        }
    }
}

#[test]
fn new_refuses_a_bad_name_and_a_folder_in_use() {
    let world = World::new();
    world.write("taken/README.md", "mine");
    for (name, message) in [("taken", "already there"), ("My \"guard\"", "lower-case"), ("hookbox-sdk", "SDK")] {
        assert_has(world.hookbox(&["plugin", "new", name, "--lang", "rust"]).fails().stderr, &[message]);
    }
    assert_eq!(world.read("taken/README.md"), "mine");
    assert_eq!(world.project.read_dir().unwrap().count(), 1);
}

#[test]
fn a_missing_tool_gets_the_command_that_installs_it() {
    for (language, command) in LANGUAGES.into_iter().zip(["sh.rustup.rs", "install nodejs", "install python3"]) {
        let mut world = World::new();
        world.env.insert("PATH".into(), world.home.clone().into());
        world.hookbox(&["plugin", "new", "guard", "--lang", language]).succeeds();
        let ran = world.hookbox(&["plugin", "build", "guard"]).fails();
        assert_has(ran.stderr, &["is not installed", command]);
        assert_eq!(ran.stdout, "");
    }
}

#[test]
fn build_names_what_is_wrong_with_the_description() {
    let world = World::new();
    assert_has(world.hookbox(&["plugin", "build"]).fails().stderr, &["hookbox plugin new"]);
    world.write("src/plugin.py", "");
    for (keys, message) in [
        (json!({"grant": {}}), "did you mean `grants`?"),
        (json!({"grants": {"aprove": true}}), "did you mean `approve`?"),
        (json!({"events": ["BeforeTol"]}), "did you mean `BeforeTool`?"),
        (json!({"events": "BeforeTool"}), "`events`"),
        (json!({"name": "../guard"}), "cannot be a plugin's name"),
        (json!({"matcher": "("}), "matcher"),
    ] {
        world.write("plugin.json", with(json!({"name": "guard", "events": ["BeforeTool"]}), keys).to_string());
        assert_has(world.hookbox(&["plugin", "build"]).fails().stderr, &["plugin.json", message]);
    }
}

#[test]
fn inspect_shows_claims_and_facts_without_compiling() {
    let (world, module) = (World::with_own_cache(), guest("reader").display().to_string());
    let digest = hookbox_common::text::sha256(fs::read(&module).unwrap());
    let shown = world.hookbox(&["plugin", "inspect", &module]).succeeds().stdout;
    assert_has(shown, &["reader", "0.1.0", &digest, "BeforeTool", "read .git", "note: ", "wasi:filesystem"]);
    let report = world.hookbox(&["plugin", "inspect", "builtin:secret-guard", "--json"]).succeeds().json();
    assert_eq!((text(&report["name"]), &report["grants"]), ("secret-guard", &json!({"modifyOutput": true})));
    assert!(!world.home.join(".cache").exists());

    world.write("cut.wasm", &fs::read(&module).unwrap()[..5000]);
    assert_has(world.hookbox(&["plugin", "inspect", "cut.wasm"]).fails().stderr, &["cut.wasm", "cut off"]);
}

fn parse(world: &World, keys: serde_json::Value) -> Ran {
    let request = with(json!({"home": "/h", "project_root": "/h/p", "cwd": "/h/p"}), keys);
    finish(&mut world.command(&["plugin", "parse"]), request.to_string().as_bytes())
}

#[test]
fn parse_takes_the_disk_from_its_request() {
    let world = World::new();
    let text = "cat link/../passwd; git push origin $(git branch --show-current); echo hi | wc";
    let keys = json!({"text": text, "links": {"/h/p/link": "/etc/ssh"}, "branches": {"/h/p": "fix"}});
    let answer = parse(&world, with(keys, json!({"pattern": "git push origin fix"}))).succeeds().json();
    assert_eq!(answer["commands"][0]["paths"][0]["resolved"], "/etc/passwd");
    assert_eq!(answer["found"], json!({"is_certain": true, "indexes": [2]}));
    assert_has(answer["inputs"][4].to_string(), &["hi"]);
}

#[test]
fn parse_matches_commands_that_are_stated() {
    let world = World::new();
    let commands = json!([{"program": "ls", "args": []}, {"program": "npm", "args": [{"pieces": ["unknown"]}]}]);
    let answer = parse(&world, json!({"commands": commands, "pattern": "npm publish"})).succeeds().json();
    assert_eq!(answer["found"], json!({"is_certain": false, "indexes": [1]}));
}

#[test]
fn parse_refuses_a_bad_pattern_and_an_unknown_key() {
    let world = World::new();
    assert_has(parse(&world, json!({"pattern": "--force"})).fails().stderr, &["must start with a program"]);
    assert_has(parse(&world, json!({"txt": "ls"})).fails().stderr, &["unknown field `txt`"]);
}
