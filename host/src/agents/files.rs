//! Where the agents keep their hooks and logins.
//!
//! A path that starts with `/` or `~/` is anchored there, and any other counts in every folder.
//! Each covers all that is below it, and `*` stands for any part of a name.

/// The files of one agent.
#[derive(Debug)]
pub struct AgentFiles {
    /// The agent's name.
    pub agent: &'static str,
    /// What decides which hooks it runs.
    pub settings: &'static [&'static str],
    /// What holds its credentials.
    pub logins: &'static [&'static str],
    /// The variables that put those files elsewhere.
    pub moves: &'static [Move],
    /// Whether a command that names no folder starts where the one before it ended.
    pub keeps_shell_folder: bool,
}

/// An environment variable that moves a file or folder.
#[derive(Debug)]
pub struct Move {
    /// Its name.
    pub variable: &'static str,
    /// The place that its value stands in for.
    pub usual: &'static str,
    /// The part of that place which is moved, or nothing if all of it is.
    pub part: &'static str,
}

pub(crate) const fn moves(variable: &'static str, usual: &'static str) -> Move {
    Move { variable, usual, part: "" }
}

/// Every agent that has files of its own.
pub const ALL: &[AgentFiles] = &[
    AgentFiles {
        agent: "claude",
        settings: &[
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".claude/hooks",
            ".claude/plugins",
            ".claude.json",
            "/etc/claude-code/managed-settings*",
            "claude-code/managed-settings*",
            "ClaudeCode/managed-settings*",
        ],
        logins: &[".claude/.credentials.json"],
        moves: &[moves("CLAUDE_CONFIG_DIR", "~/.claude")],
        keeps_shell_folder: false,
    },
    AgentFiles {
        agent: "gemini",
        settings: &[
            ".gemini/settings.json",
            ".gemini/hooks",
            ".gemini/trustedFolders.json",
            "/etc/gemini-cli/settings.json",
            "/etc/gemini-cli/system-defaults.json",
            "gemini-cli/settings.json",
            "gemini-cli/system-defaults.json",
            "GeminiCli/settings.json",
            "GeminiCli/system-defaults.json",
        ],
        logins: &[".gemini/oauth_creds.json"],
        moves: &[
            Move { variable: "GEMINI_CLI_HOME", usual: "~", part: ".gemini" },
            moves("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "/etc/gemini-cli/settings.json"),
            moves("GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "/etc/gemini-cli/system-defaults.json"),
            moves("GEMINI_CLI_TRUSTED_FOLDERS_PATH", "~/.gemini/trustedFolders.json"),
        ],
        keeps_shell_folder: false,
    },
    AgentFiles {
        agent: "codex",
        settings: &[".codex/hooks.json", ".codex/config.toml", ".codex/hooks", "/etc/codex"],
        logins: &[".codex/auth.json"],
        moves: &[moves("CODEX_HOME", "~/.codex")],
        keeps_shell_folder: false,
    },
    AgentFiles {
        agent: "copilot",
        settings: &[
            ".copilot/hooks",
            ".copilot/settings.json",
            ".copilot/config.json",
            ".github/hooks",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
        ],
        logins: &[".config/github-copilot"],
        moves: &[moves("COPILOT_HOME", "~/.copilot")],
        keeps_shell_folder: false,
    },
    AgentFiles {
        agent: "cursor",
        settings: &[".cursor/hooks.json", ".cursor/hooks", "/etc/cursor/hooks.json", "Cursor/hooks.json"],
        logins: &[],
        moves: &[],
        keeps_shell_folder: true,
    },
    AgentFiles {
        agent: "opencode",
        settings: &[
            "opencode.json",
            "opencode.jsonc",
            ".opencode/plugin",
            ".opencode/plugins",
            "~/.config/opencode/opencode.json*",
            "~/.config/opencode/plugin",
            "~/.config/opencode/plugins",
        ],
        logins: &[".local/share/opencode/auth.json"],
        moves: &[
            moves("OPENCODE_CONFIG_DIR", "~/.config/opencode"),
            moves("OPENCODE_CONFIG", "~/.config/opencode/opencode.json"),
        ],
        keeps_shell_folder: false,
    },
    AgentFiles {
        agent: "deepv",
        settings: &[
            ".deepv/settings.json",
            ".deepvcode/settings.json",
            ".deepvcode/hooks",
            "/etc/deepv-cli/settings.json",
            "deepv-cli/settings.json",
            "DeepVCli/settings.json",
        ],
        logins: &[],
        moves: &[],
        keeps_shell_folder: false,
    },
    AgentFiles {
        agent: "claw",
        settings: &[".claw/settings.json", ".claw/settings.local.json", ".claw.json"],
        logins: &[".claw/credentials.json"],
        moves: &[moves("CLAW_CONFIG_HOME", "~/.claw"), moves("CLAUDE_CONFIG_HOME", "~/.claude")],
        keeps_shell_folder: false,
    },
    AgentFiles {
        agent: "grok",
        settings: &[".grok/hooks", ".grok/config.toml"],
        logins: &[".grok/auth.json"],
        moves: &[moves("GROK_HOME", "~/.grok")],
        keeps_shell_folder: false,
    },
];
