//! Cursor's shell stays where each command leaves it, and its events do not say where that is.

use super::*;

struct Cursor {
    world: World,
    calls: usize,
}

impl Cursor {
    fn new() -> Self {
        let world = World::new();
        world.write("web/src/index.ts", "");
        world.write(world.home.join("Documents/thesis.md"), "");
        Self { world, calls: 0 }
    }

    /// Sends both of Cursor's events for one call.
    #[track_caller]
    fn sends_from(&mut self, session: &str, cwd: &str, command: &str, expected: Option<&str>) {
        self.calls += 1;
        let common = json!({
            "conversation_id": session, "generation_id": format!("g{}", self.calls), "cursor_version": "2.0",
            "workspace_roots": [self.world.project], "cwd": cwd,
        });
        let input = json!({"command": command, "cwd": cwd});
        let first = json!({"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": input});
        let second = json!({"hook_event_name": "beforeShellExecution", "command": command});
        let answers = [first, second].map(|own| self.world.run("cursor", &with(common.clone(), own)).succeeds().stdout);
        assert_stop(&answers.concat(), expected, command);
    }

    #[track_caller]
    fn sends(&mut self, command: &str, expected: Option<&str>) {
        self.sends_from("s1", "", command, expected);
    }
}

#[test]
fn a_command_is_judged_where_earlier_ones_left_the_shell() {
    let mut cursor = Cursor::new();
    cursor.sends("cd ~", None);
    cursor.sends("rm -rf Documents", Some("[delete-outside]"));
    cursor.sends("echo x >> .bashrc", Some("[shell-startup]"));
    cursor.sends_from("another", "", "rm -rf Documents", None);
    cursor.sends("cd project", None);
    cursor.sends("rm -rf build", None);
    cursor.sends("cd \"$SOMEWHERE\"", None);
    cursor.sends("rm -rf build", Some("[delete-unknown]"));
}

#[test]
fn a_shell_that_stays_in_the_project_is_not_stopped() {
    let mut cursor = Cursor::new();
    for command in ["cd web && npm test", "cd src", "cd ..", "cd ..", "(cd ~ && ls)"] {
        cursor.sends(command, None);
        cursor.sends("rm -rf build", None);
    }
    cursor.sends("cd ..", None);
    cursor.sends("rm -rf Documents", Some("[delete-outside]"));
}

#[test]
fn a_move_that_may_not_have_happened_is_not_trusted() {
    let mut cursor = Cursor::new();
    cursor.sends("cd missing", None);
    cursor.sends("cd ..", None);
    cursor.sends("rm -rf Documents", Some("[delete-outside]"));
    cursor.sends("cd ~/project && cat .env", Some("[credential-read]"));
    cursor.sends("rm -rf Documents", Some("[delete-outside]"));
}

#[test]
fn a_call_that_states_its_folder_is_believed() {
    let mut cursor = Cursor::new();
    let project = hookbox_common::paths::portable(&cursor.world.project);
    cursor.sends("cd ~", None);
    cursor.sends_from("s1", &project, "rm -rf build", None);
    cursor.sends_from("s1", &project, "cd ..", None);
    cursor.sends("rm -rf Documents", Some("[delete-outside]"));
}

#[test]
fn other_agents_keep_no_state() {
    let world = World::new();
    check(&world, &shell("cd ~"), None);
    check(&world, &shell("rm -rf Documents"), None);
    assert!(!world.home.join(".local/state/hookbox/runtime/shells").exists());
}
