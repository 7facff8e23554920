//! The verdict for each kind of report on what is at stake.

use crate::Guard;
use hookbox_sdk::Verdict::{Ask, Deny, NoOpinion};
use hookbox_sdk::testing::{self, FakeHost, PROJECT};
use hookbox_sdk::undo::{Report, Stake};
use hookbox_sdk::{Outcome, Verdict};

fn host(stake: Stake) -> FakeHost {
    let mut host = FakeHost { branch: Some("topic".into()), ..FakeHost::default() };
    host.folders = vec![PROJECT.into(), format!("{PROJECT}/src")];
    host.undo.otherwise = Some(Report::new(stake, &["notes.md"]));
    host
}

fn judge(config: &str, host: &FakeHost, command: &str) -> Outcome {
    host.judge(&testing::configure::<Guard>(config).unwrap(), &testing::shell(command)).unwrap()
}

#[track_caller]
fn check(stake: Stake, expected: Verdict, commands: &[&str]) {
    for command in commands {
        assert_eq!(judge("{}", &host(stake), command).verdict, expected, "{stake:?}: {command}");
    }
}

#[test]
fn the_stake_decides_both_for_git_and_for_plain_deletes() {
    for (stake, for_git, for_rm) in [
        (Stake::Nothing, NoOpinion, NoOpinion),
        (Stake::Kept, NoOpinion, NoOpinion),
        (Stake::WholeTree, Ask, Ask),
        (Stake::OtherRepository, Ask, Ask),
        (Stake::TooMuch, Ask, Ask),
        (Stake::Failed, Ask, Ask),
        (Stake::Unknown, Ask, NoOpinion),
    ] {
        check(stake, for_git, &["git reset --hard", "git restore a", "git branch -D a", "git stash drop"]);
        check(stake, for_rm, &["rm -rf renders", "echo > a", "git rm -rf src", "git diff | git apply -R"]);
        check(stake, Deny, &["rm -rf ."]);
        check(stake, Ask, &["git push -f", "git reflog expire --all", "rm -rf .git", "rm -rf ~/Documents"]);
    }
}

#[test]
fn the_user_hears_what_is_kept_and_what_is_at_stake() {
    let mut kept = host(Stake::Kept);
    let message = judge("{}", &kept, "rm notes.md").message;
    assert_eq!(message.unwrap(), "Kept a copy of `notes.md`. `hookbox undo 1` brings it back.");
    kept.undo.otherwise.as_mut().unwrap().is_scratch = true;
    assert_eq!(judge("{}", &kept, "rm notes.md").message, None);

    let mut too_much = host(Stake::TooMuch);
    let report = too_much.undo.otherwise.as_mut().unwrap();
    (report.names, report.count) = (vec!["a\x1b[2J".into()], 40);
    report.reason = Some("it is too large".into());
    let reason = judge("{}", &too_much, "rm -r renders").reason.unwrap();
    assert!(reason.contains("At stake: `a…[2J` and 39 more. Hookbox has no full copy, because it is too"), "{reason}");
    // What a search picks may be far less than its folder, so this is told and not asked.
    let outcome = judge("{}", &too_much, "find renders -mtime +9 -delete");
    assert_eq!(outcome.verdict, NoOpinion);
    assert!(outcome.message.unwrap().contains("no full copy"));
}

#[test]
fn harmless_earlier_steps_leave_the_answer_standing() {
    let commands = [
        "git stash && git checkout main -- a.ts",
        "cd src && git status && git restore f",
        "git fetch && git checkout main && git reset --hard origin/main",
        "git diff > /tmp/p && git checkout -- .",
        "echo x > other.txt; git checkout -- a.ts",
        "cargo test 2>&1 | tail; git checkout -- a.ts",
        "git checkout main && git pull && git branch -D fix",
        "git switch main && git merge --squash fix && git commit -m x && git branch -D fix",
        "gh pr merge 4 && git worktree remove -f ../fix && git branch -D fix",
        "git commit -am x && git branch -D fix",
        "git stash apply && git stash drop",
        "bash -c 'git reset --hard && git clean -fd'",
        "git restore a && npm run build",
    ];
    check(Stake::Nothing, NoOpinion, &commands);
}

#[test]
fn an_earlier_step_that_may_change_the_answer_leaves_the_question_to_the_user() {
    let commands = [
        "echo x >> a.ts && git checkout -- a.ts",
        "sed -i s/a/b/ src/a && git restore src",
        "mv ~/draft.md . && git clean -f",
        "cp a \"$OUT\" && git restore b",
        "./generate && git reset --hard",
        "npm test; git clean -fd",
        "git stash pop && git reset --hard",
        "git stash && git stash drop",
        "git reset HEAD~1 && git checkout .",
        "git commit -am x && git reset --hard HEAD~1",
        "git commit -am x && git switch main && git branch -D topic",
        "git branch -m a b && git branch -D b",
        "git submodule foreach git reset --hard",
        "for d in */; do git -C $d reset --hard; done",
        "cd missing; git reset --hard",
        "git restore a \"$FILE\"",
        "git branch -D $(git branch)",
        "ssh host git reset --hard",
    ];
    check(Stake::Nothing, Ask, &commands);
}

#[test]
fn work_that_an_earlier_step_saves_is_not_at_stake() {
    check(Stake::WholeTree, NoOpinion, &["git stash && git reset --hard", "git stash -u && git clean -fd"]);
    check(Stake::WholeTree, Ask, &["git stash && git clean -fd", "git stash push -- a && git reset --hard"]);
    check(Stake::WholeTree, Ask, &["git -C ../other stash && git reset --hard"]);
    check(Stake::TooMuch, NoOpinion, &["tar czf /dev/stdout data && rm -r data"]);
    check(Stake::TooMuch, Ask, &["tar czf /dev/stdout other && rm -r data", "make && rm -r data"]);
}

#[test]
fn the_settings_outrank_the_stake_and_a_copy_is_kept_all_the_same() {
    for (config, stake, command, expected) in [
        (r#"{"rules": {"git-discard": "ask"}}"#, Stake::Nothing, "git reset --hard", Ask),
        (r#"{"rules": {"git-discard": "deny"}}"#, Stake::Nothing, "git reset --hard", Deny),
        (r#"{"rules": {"git-discard": "off"}}"#, Stake::WholeTree, "git reset --hard", NoOpinion),
        (r#"{"rules": {"unsaved-work": "off"}}"#, Stake::TooMuch, "rm -r data", NoOpinion),
        (r#"{"allow": ["git reset --hard"]}"#, Stake::WholeTree, "git reset --hard", NoOpinion),
        (r#"{"allow": ["rm -r data"]}"#, Stake::TooMuch, "rm -r data", NoOpinion),
        (r#"{"allow": ["rm -r data"]}"#, Stake::TooMuch, "rm -r data more", Ask),
        (r#"{"allowDelete": ["data"]}"#, Stake::TooMuch, "rm -r data/a", NoOpinion),
    ] {
        let host = host(stake);
        assert_eq!(judge(config, &host, command).verdict, expected, "{config}");
        assert_eq!(host.undo.losses.borrow().is_empty(), expected == Deny, "{config}");
    }
}

#[test]
fn the_agent_may_delete_a_folder_that_it_made() {
    let mut host = host(Stake::Unknown);
    host.undo.agents_own = vec!["/home/user/e2e".into()];
    for (config, command, expected) in [
        ("{}", "rm -rf ~/e2e/run1", NoOpinion),
        ("{}", "pkill server; cd ~/e2e && rm -rf ./*", NoOpinion),
        ("{}", "rm -rf ~/e2e/../Documents", Ask),
        ("{}", "rm -rf ~/e2e/*/../../Documents", Ask),
        ("{}", "rm -rf ~/e2e*", Ask),
        ("{}", "mv ~/Documents ~/e2e/ && rm -rf ~/e2e", Ask),
        ("{}", "ssh host rm -rf /home/user/e2e", Ask),
        (r#"{"rules": {"delete-outside": "ask"}}"#, "rm -rf ~/e2e", Ask),
    ] {
        assert_eq!(judge(config, &host, command).verdict, expected, "{command}");
    }
}
