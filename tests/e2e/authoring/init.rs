use crate::support::*;
use serde_json::Value;

const FILES: [(&[&str], &str); 2] = [(&["init"], "../.config/hookbox"), (&["init", "--project"], ".hookbox")];

#[test]
fn a_new_file_passes_check_and_so_do_its_examples() {
    for (args, folder) in FILES {
        let (world, path) = (World::new(), format!("{folder}/settings.json"));
        let hooks = || world.hookbox(&["check", "--json"]).succeeds().json();
        let before = hooks();
        world.hookbox(args).succeeds();
        assert_eq!(hooks(), before);
        let written = world.read(&path);
        assert_has(&written, &["defaults", r#""$schema": "./settings.schema.json""#]);
        assert_eq!(world.read(format!("{folder}/settings.schema.json")), world.hookbox(&["schema"]).stdout);

        let uncomment = |text: String, start| text.replace(&format!("// {start}"), start);
        world.write(&path, ["\"", "{"].into_iter().fold(written, uncomment));
        // The examples' program is the user's to write.
        for program in ["scripts/check-command", "../bin/check-command"] {
            let _file = world.write(program, "#!/bin/sh\n");
            #[cfg(unix)]
            std::fs::set_permissions(_file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        }
        assert_ne!(hooks()["hooks"], 0);
        assert_has(world.hookbox(&["list"]).succeeds().stdout, &["ci-publishes", "check-command"]);
    }
}

#[test]
fn an_existing_file_is_left_alone() {
    for (args, folder) in FILES {
        let world = World::new();
        let path = world.write(format!("{folder}/settings.json"), "{} // mine");
        assert_has(world.hookbox(args).fails().stderr, &["already there"]);
        assert_eq!(world.read(path), "{} // mine");
    }
}

#[test]
fn the_committed_schema_is_current() {
    let committed = std::fs::read_to_string(repository("schema/settings.schema.json")).unwrap();
    let is_current = serde_json::from_str::<Value>(&committed).unwrap() == World::new().hookbox(&["schema"]).json();
    assert!(is_current, "run `cargo build && target/debug/hookbox schema > schema/settings.schema.json`");
}

#[test]
fn the_schema_leads_to_each_builtin_config() {
    let printed = World::new().hookbox(&["schema"]).succeeds();
    let schema = printed.json();
    let follow = |reference: &str| schema.pointer(&reference[1..]).unwrap_or_else(|| panic!("no {reference}"));
    for rest in printed.stdout.split(r#""$ref": ""#).skip(1) {
        follow(rest.split('"').next().unwrap());
    }
    let guard = &schema["$defs"]["Defaults"]["anyOf"][1]["properties"]["shell-guard"]["anyOf"][1];
    assert_has(follow(text(&guard["$ref"])).to_string(), &["git-discard"]);
    let entries = schema["$defs"]["Entry"]["allOf"].as_array().unwrap();
    let rules = entries.iter().find(|rule| rule["if"]["properties"]["module"]["const"] == "builtin:rules").unwrap();
    assert_has(follow(text(&rules["then"]["properties"]["config"]["$ref"])).to_string(), &["CEL"]);
}
