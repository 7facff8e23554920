//! Kilo CLI, a dialect of OpenCode 1 with its own folders and more tools.

use super::opencode::{self, OPENCODE, PLUGIN};
use super::prelude::*;

pub(crate) static KILO: Profile = Profile {
    name: "kilo",
    title: "Kilo CLI",
    evidence: Evidence::Live("7.7.9"),
    files: Files {
        folder: ".config/kilo",
        moved_by: Some(moves("XDG_CONFIG_HOME", "~/.config")),
        hooks: &[
            user("plugins/hookbox.js").for_hookbox().laid_out(PLUGIN),
            shared(".kilo/plugins/hookbox.js").for_hookbox().laid_out(PLUGIN),
        ],
        further_settings: &[
            "kilo.json",
            "kilo.jsonc",
            ".kilo/plugin",
            ".kilo/plugins",
            ".kilocode/plugin",
            ".kilocode/plugins",
            "~/.config/kilo/*.json*",
            "~/.config/kilo/plugin",
            "~/.config/kilo/plugins",
        ],
        logins: &[".local/share/kilo/auth.json", ".local/share/kilo/mcp-auth.json", ".local/share/kilo/kilo*.db*"],
        further_moves: &[moves("KILO_CONFIG_DIR", "~/.config/kilo"), moves("KILO_CONFIG", "~/.config/kilo/kilo.json")],
        transcripts: None,
    },
    setup: Setup { obstacles: |_| Vec::from_iter(Obstacle::of_variable("KILO_PURE")), ..OPENCODE.setup },
    tools: TOOLS,
    gaps: &[
        "The error of a tool that throws one reaches the model with no event, so it is not redacted.",
        "A file that a subagent's prompt attaches as `@path` is judged as a read, but its text is not redacted.",
    ],
    recognises: |payload| payload["agent"] == "kilo",
    tool_fields: |_, payload| opencode::tool_fields(&KILO, payload),
    ..OPENCODE
};

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    shell("bash", "command"), read("read", "filePath"), write("write", "filePath", "content"),
    edit("edit", "filePath", "newString"), glob("glob", "path"), search("grep", "path"), fetch("webfetch", "url"),
    web_search("websearch"), odd("task", attached_files), plain("todowrite").known_as("todo_write"),
    plain("skill").known_as("use_skill"),
    by_arguments("agent_manager"), by_arguments("background_process"), by_arguments("browser_open"),
    by_arguments("generate_image"), by_arguments("lsp"), by_arguments("notebook_edit"), by_arguments("notebook_execute"),
    by_arguments("notebook_read"), by_arguments("open_plan"), by_arguments("repo_clone"), by_arguments("repo_overview"),
    by_arguments("send_file"),
    plain("agent_manager_models"), plain("board_post"), plain("board_read"), plain("cancel_wakeup"), plain("chart"),
    plain("compact"), plain("cron_create"), plain("cron_delete"), plain("cron_list"), plain("get_context_info"),
    plain("goal"), plain("invalid"), plain("kilo_local_recall"), plain("kilo_memory_recall"), plain("kilo_memory_save"),
    plain("link_pr"), plain("notify_user"), plain("plan_exit"), plain("question"), plain("schedule_wakeup"),
    plain("suggest"),
];
