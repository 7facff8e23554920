//! The ways in which a tool call is stopped.

use crate::config::{Level, Rules};

pub struct Rule {
    pub id: &'static str,
    pub level: fn(&Rules) -> Level,
    /// What is at stake, and a safer way.
    pub advice: &'static str,
}

pub const IN_COMMAND: Rule = Rule {
    id: "secret-in-command",
    level: |rules| rules.secret_in_command.unwrap_or(Level::Deny),
    advice: "It would reach logs, the process list and wherever the command sends it. \
        Refer to an environment variable or a file instead of the value.",
};

pub const IN_FETCH: Rule = Rule {
    id: "secret-in-fetch",
    level: |rules| rules.secret_in_fetch.unwrap_or(Level::Deny),
    advice: "The server and its logs would get it. \
        Leave it out, or use a client that reads the credential from the environment.",
};

pub const IN_TOOL_CALL: Rule = Rule {
    id: "secret-in-tool-call",
    level: |rules| rules.secret_in_tool_call.unwrap_or(Level::Deny),
    advice: "The tool could send it off this machine. \
        Leave it out; a tool that needs a credential should get it from its own settings.",
};

pub const IN_FILE: Rule = Rule {
    id: "secret-in-file",
    level: |rules| rules.secret_in_file.unwrap_or(Level::Ask),
    advice: "That file is not meant for secrets, and could be committed or shared. \
        Read the value from an environment variable, or keep it in an ignored file such as .env.",
};

pub const OVERWRITE: Rule = Rule {
    id: "redaction-overwrite",
    level: |rules| rules.redaction_overwrite.unwrap_or(Level::Deny),
    advice: "The mark only hides a secret from you, and writing it back would destroy the real \
        value. Edit around it, leaving the lines with a mark as they are.",
};
