//! Where a secret may be: the files meant for one, and the tools that stay on this machine.

use fast_glob::glob_match;
use hookbox_sdk::{Event, ToolCall};

#[rustfmt::skip]
const SECRET_FILES: &[&str] = &[
    ".env", ".env.*", ".env-*", "*.env", ".envrc", ".envrc.*", ".flaskenv", ".dev.vars", ".dev.vars.*",
    ".npmrc", ".pypirc", ".netrc", "_netrc", ".pgpass", ".my.cnf", ".git-credentials", ".vault-token",
    ".terraformrc", "*.tfvars", "*.tfvars.json", "kubeconfig", "*.kubeconfig",
    "*.{pem,key,p8,ppk,secret,secrets}", "id_{rsa,dsa,ecdsa,ed25519}",
    "{,.}{secret,secrets,credentials}", "{,.}{secret,secrets,credentials}.{json,toml,yaml,yml,ini,properties}",
    "/**/.{ssh,aws,kube,gnupg,secrets}/**", "/**/.docker/config.json",
];

/// Parts of a file's name that mark it as a copy for everyone to read.
const SHARED_COPIES: &[&str] = &["example", "sample", "template", "tpl", "tmpl", "dist", "defaults", "pub", "md"];

/// Built-in tools that send nothing away, by portable name or, lacking one, the agent's own.
/// Any other may be an MCP tool, since some agents give those bare names.
#[rustfmt::skip]
const LOCAL_TOOLS: &[&str] = &[
    "run_shell_command", "read_file", "read_many_files", "write_file", "replace", "delete_file",
    "list_directory", "glob", "search_file_content", "read_lints", "lint_fix", "todo_write", "task",
    "use_skill", "list_available_skills", "get_skill_details", "ppt_outline", "lsp",
    "apply_patch", "patch", "multiedit", "MultiEdit", "NotebookEdit", "edit_file",
    "grep_search", "glob_search", "view_image", "update_plan", "write_todos", "TodoWrite",
    "Agent", "spawn_agent", "invoke_agent", "AskUserQuestion", "ExitPlanMode",
];

pub fn is_local(tool: &ToolCall) -> bool {
    tool.mcp_server.is_none() && LOCAL_TOOLS.contains(&tool.name.as_str())
}

pub fn is_meant_for_secrets(path: &str, event: &Event) -> bool {
    let mut name_parts = file_name(path).split(['.', '-', '_']);
    SECRET_FILES.iter().any(|glob| matches(glob, path, event)) && !name_parts.any(|part| SHARED_COPIES.contains(&part))
}

/// A glob without a `/` is tried on the file's name. Others start at `/`, `~/` or the project.
pub fn matches(glob: &str, path: &str, event: &Event) -> bool {
    let below = |folder: &str| path.strip_prefix(folder)?.strip_prefix('/');
    if let Some(glob) = glob.strip_prefix("~/") {
        below(&event.home).is_some_and(|path| glob_match(glob, path))
    } else if let Some(glob) = glob.strip_prefix('/') {
        glob_match(glob, path.trim_start_matches('/'))
    } else if glob.contains('/') {
        below(&event.project_root).is_some_and(|path| glob_match(glob.trim_start_matches("./"), path))
    } else {
        glob_match(glob, file_name(path))
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
