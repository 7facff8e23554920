//! What the case files cannot say: symlinks, Hookbox's own folders, bad config and limits.

mod stakes;

use crate::{Config, Guard, rules};
use guard_common::policy;
use hookbox_sdk::testing::{self, FakeHost};
use hookbox_sdk::{Event, Host};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn levels_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    policy::levels_schema(rules::ALL, generator)
}

/// The reason for stopping the event, or nothing.
fn reason(mut event: Event, links: &[(&str, &str)]) -> String {
    let links = links.iter().map(|(from, to)| ((*from).into(), (*to).into()));
    let host = FakeHost { links: links.collect(), ..FakeHost::default() };
    for path in &mut event.tool.as_mut().unwrap().paths {
        path.resolved = host.resolve(&path.written);
    }
    let guard: Guard = testing::configure("{}").unwrap();
    host.judge(&guard, &event).unwrap().reason.unwrap_or_default()
}

#[test]
fn the_description_has_the_config_schema() {
    let schema = schemars::schema_for!(Config).to_value();
    testing::assert_config_schema(env!("CARGO_MANIFEST_DIR"), schema);
}

#[test]
fn bad_config_names_its_fault() {
    for (config, fault) in [
        (r#"{"rules": {"credentials": "off"}}"#, "credential-read"),
        (r#"{"readonly": []}"#, "readOnly"),
        (r#"{"allow": [""]}"#, "empty"),
        (r#"{"credentials": ["keys/[a"]}"#, "malformed"),
    ] {
        let error = testing::configure::<Guard>(config).err().unwrap();
        assert!(error.to_string().contains(fault), "{config}: {error}");
    }
}

#[test]
fn a_path_is_judged_by_where_it_leads_and_by_its_own_name() {
    let links = [
        ("/home/user/project/link", "/home/user/project/.git/hooks"),
        ("/home/user/project/.env.example", "/home/user/.ssh/id_rsa"),
        ("/home/user/.bashrc", "/home/user/dotfiles/bash"),
    ];
    for (event, rule) in [
        (testing::write("link/new.txt", ""), "[git-hooks]"),
        (testing::shell("echo x > link/new.txt"), "[git-hooks]"),
        (testing::shell("cd link; touch new.txt"), "[git-hooks]"),
        (testing::read(".env.example"), "[credential-read]"),
        (testing::shell("cat .env.example"), "[credential-read]"),
        (testing::write("/home/user/.bashrc", ""), "[shell-startup]"),
        (testing::write("~/.bashrc", ""), "[shell-startup]"),
        (testing::shell("echo x >> ~/.bashrc"), "[shell-startup]"),
    ] {
        assert!(reason(event.clone(), &links).starts_with(rule), "{event:?}");
    }
}

#[test]
fn the_folders_that_the_host_names_are_protected() {
    for (command, rule) in [
        ("echo {} > ~/.config/hookbox/settings.json", "[hookbox-files]"),
        ("cp evil /etc/hookbox/", "[hookbox-files]"),
        ("rm -rf ~/.local/state", "[hookbox-parent]"),
        ("rm -rf ~/.cache/*", "[hookbox-parent]"),
    ] {
        let reason = reason(testing::shell(command), &[]);
        assert!(reason.starts_with(rule), "{command}: {reason}");
    }
    for command in ["cat ~/.config/hookbox/settings.json", "rm -r ~/.cache/pip"] {
        assert_eq!(reason(testing::shell(command), &[]), "", "{command}");
    }
}

#[test]
fn the_files_of_approved_hooks_are_not_changed_unasked() {
    let approved_files = ["/home/user/project/tools/Check.py", "/home/user/project/policy"].map(String::from).into();
    let host = FakeHost { approved_files, ..FakeHost::default() };
    let guard: Guard = testing::configure("{}").unwrap();
    for (event, is_stopped) in [
        (testing::write("tools/Check.py", ""), true),
        (testing::write("policy/new.json", ""), true),
        (testing::shell("sed -i s/a/b/ tools/*.py"), true),
        (testing::shell("cp /tmp/Check.py tools/"), true),
        (testing::shell("mv tools old"), true),
        (testing::shell("rm -r tools"), true),
        (testing::read("tools/Check.py"), false),
        (testing::write("tools/other.py", ""), false),
        (testing::shell("python tools/Check.py > out; cp other.py tools"), false),
    ] {
        let reason = host.judge(&guard, &event).unwrap().reason.unwrap_or_default();
        assert_eq!(reason.starts_with("[hook-files]"), is_stopped, "{event:?}");
    }
}

#[test]
fn listing_a_folder_of_credentials_is_not_reading_it() {
    let mut event = testing::read("/home/user/.ssh");
    assert!(reason(event.clone(), &[]).starts_with("[credential-read]"));
    event.tool.as_mut().unwrap().name = "list_directory".into();
    assert_eq!(reason(event, &[]), "");
}

#[test]
fn too_many_paths_are_not_passed_unresolved() {
    let command: String = (0..2_001).map(|n| format!("cat f{n}\n")).collect();
    assert!(reason(testing::shell(&command), &[]).contains("more than 2000 paths"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_detour_or_spelling_hides_a_credential(
        detour in r"(\./|[a-zé ]{1,5}/\.\./|[a-z]{1,5}//?){0,5}",
        name in r"\.[eE][nN][vV]",
    ) {
        let path = detour + &name;
        for event in [testing::read(&path), testing::shell(&format!("cat '{path}'"))] {
            prop_assert!(reason(event, &[]).starts_with("[credential-read]"));
        }
    }
}
