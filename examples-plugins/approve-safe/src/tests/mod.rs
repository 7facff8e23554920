//! What the case files cannot say: symlinks, worktrees, other platforms, bad config and limits.

mod examples;
mod properties;
#[cfg(target_os = "linux")]
mod real_programs;

use crate::{Approver, Config, MAX_LENGTH};
use hookbox_sdk::testing::{self, FakeHost, PROJECT};
use hookbox_sdk::{Event, Shell, Verdict};
use serde_json::json;

fn approves_event(host: &FakeHost, event: &Event) -> bool {
    let approver: Approver = testing::configure("{}").unwrap();
    let verdict = host.judge(&approver, event).unwrap().verdict;
    assert!(matches!(verdict, Verdict::Approve | Verdict::NoOpinion));
    verdict == Verdict::Approve
}

fn approves(command: &str) -> bool {
    approves_event(&FakeHost::default(), &testing::shell(command))
}

#[track_caller]
fn assert_approves_only(host: &FakeHost, approved: &[&str], others: &[&str]) {
    for command in approved.iter().chain(others) {
        let is_approved = approves_event(host, &testing::shell(command));
        assert_eq!(is_approved, approved.contains(command), "{command}: {:?}", host.logged.borrow().last());
    }
}

fn with_link(link: &str, target: &str) -> FakeHost {
    FakeHost { links: [(format!("{PROJECT}/{link}"), target.into())].into(), ..FakeHost::default() }
}

fn with_folders(folders: &[&str]) -> FakeHost {
    FakeHost { folders: folders.iter().map(|folder| format!("{PROJECT}/{folder}")).collect(), ..FakeHost::default() }
}

#[test]
fn the_description_has_the_config_schema() {
    let schema = schemars::schema_for!(Config).to_value();
    testing::assert_config_schema(env!("CARGO_MANIFEST_DIR"), schema);
}

#[test]
fn bad_config_names_its_fault() {
    for (config, fault) in [
        (r#"{"allow": []}"#, "also"),
        (r#"{"also": [" "]}"#, "names no program"),
        (r#"{"also": ["npm test && ls"]}"#, "shell syntax"),
        (r#"{"also": ["npm|* test"]}"#, "any program"),
    ] {
        let error = testing::configure::<Approver>(config).err().unwrap();
        assert!(error.to_string().contains(fault), "{config}: {error}");
    }
}

#[test]
fn a_symlink_that_leaves_the_project_is_not_read() {
    assert_approves_only(
        &with_link("docs/far", "/etc"),
        &["cat docs/a", "cat src/*", "ls docs", "grep -r x docs", "cat 'docs/*'"],
        &[
            "cat docs/far",
            "ls docs/far/",
            "cat docs/far/../a",
            "cat < docs/far",
            "cat docs/*",
            "cat docs/fa[r]",
            "cd docs && cat f?r",
            "cd docs/far && ls",
            "git -C docs/far log",
            "find docs -exec wc {} +",
            "find docs | xargs grep -l x",
        ],
    );
    assert_approves_only(&with_link("notes", &format!("{PROJECT}/.git/config")), &["cat a"], &["cat notes", "cat n*"]);
}

#[test]
fn cd_goes_back_the_way_that_it_came() {
    assert_approves_only(
        &with_link("short", &format!("{PROJECT}/a/b/c")),
        &["cd short && cat ../../f", "cat short/../../f"],
        &["cd short && cd .. && cat ../f", "cd short/../.. && ls"],
    );
}

#[test]
fn worktrees_count_as_the_project() {
    assert_approves_only(
        &FakeHost { worktrees: vec!["/home/user/fix".into()], ..FakeHost::default() },
        &["cat ../fix/a", "cd ~/fix && git status", "git -C ../fix diff ."],
        &["cat ../fix2/a", "cat ../fix/.git", "git diff ../fix ."],
    );
}

#[test]
fn folders_that_need_care() {
    assert_approves_only(&with_folders(&["a", "b"]), &["diff a/f b/f"], &["diff a b", "diff f b"]);
    assert_approves_only(&with_folders(&["vendor/.git"]), &["grep -r url src"], &["grep -r url vendor"]);
    assert_approves_only(
        &with_folders(&["bare/objects", "bare/refs"]),
        &["git log bare", "cd bare && ls"],
        &["cd bare && git log", "git -C bare/refs status"],
    );
}

#[test]
fn the_shell_must_be_inside_a_project_that_is_not_the_whole_home() {
    let approves_in = |root: &str, cwd: &str, command: &str| {
        let event = Event { project_root: root.into(), cwd: cwd.into(), ..testing::shell(command) };
        approves_event(&FakeHost::default(), &event)
    };
    assert!(approves_in(PROJECT, "/etc", "cd ~/project && ls"));
    assert!(!approves_in(PROJECT, "/etc", "cd ~/project; ls"));
    assert!(!approves_in(PROJECT, "/etc", "ls"));
    assert!(!approves_in("/home/user", "/home/user", "ls"));
    assert!(!approves_in("/", "/", "ls"));
}

#[test]
fn on_windows_only_posix_text_with_plain_paths_is_approved() {
    let approves_in = |shell: Shell, command: &str| {
        let root = "C:/Users/Ann/App";
        let mut event = Event {
            home: "C:/Users/Ann".into(),
            project_root: root.into(),
            cwd: root.into(),
            ..testing::shell(command)
        };
        event.tool.as_mut().unwrap().shell = shell;
        approves_event(&FakeHost::default(), &event)
    };
    assert!(approves_in(Shell::Posix, "cat src/a C:/Users/Ann/App/b"));
    assert!(!approves_in(Shell::Posix, r"cat '..\a'"));
    assert!(!approves_in(Shell::Posix, "cat D:/a"));
    assert!(!approves_in(Shell::Posix, "cat /etc/hosts"));
    assert!(!approves_in(Shell::Powershell, "cat a"));
    assert!(!approves_in(Shell::Cmd, "dir"));
}

#[test]
fn a_call_that_changes_how_the_command_runs_is_not_approved() {
    let approves_with = |tool: &str, arguments| {
        approves_event(&FakeHost::default(), &testing::tool(tool, &arguments, |call| call.command = Some("ls".into())))
    };
    assert!(approves_with("run_shell_command", json!({"description": "List", "dangerouslyDisableSandbox": false})));
    assert!(!approves_with("run_shell_command", json!({"dangerouslyDisableSandbox": true})));
    assert!(!approves_with("run_shell_command", json!({"with_escalated_permissions": true})));
    assert!(!approves_with("run_shell_command", json!({"env": {"PATH": "."}})));
    assert!(!approves_with("ssh__run", json!({})));
}

#[test]
fn text_in_any_script_is_cut_only_between_characters() {
    assert!(approves("rg --hidden -g 'éé/' 名前 ~/project/é*"));
    assert!(!approves("ls -é"));
}

#[test]
fn past_a_limit_there_is_no_opinion() {
    assert!(approves(&format!("ls{}", " a".repeat(MAX_LENGTH / 2 - 1))));
    assert!(!approves(&format!("ls{}", " a".repeat(MAX_LENGTH / 2))));
    assert!(!approves("cd a; cd b; cd c; cd d; ls"));
    assert!(!approves(&format!("find . {} -true", "! ".repeat(1000))));
    assert!(!approves(&format!("cat {}*", "a/".repeat(70))));
}
