//! Short digests by which two machines' policies can be compared.

use super::Policy;
use crate::settings::Layer;
use hookbox_common::text;
use serde::Serialize;
use std::path::Path;

/// Enough to tell a fleet's policies apart. Nothing is trusted because of these digests.
const LENGTH: usize = 12;

/// The hooks, exceptions and restrictions in force, by who chose them. Paths, comments and layout make no difference. A part
/// that holds nothing has no digest.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Digests {
    /// What a team gives to each machine: the system's settings.
    pub shared: Option<String>,
    /// The project's hooks.
    pub project: Option<String>,
    /// The user's own hooks, or those of `--config`.
    pub own: Option<String>,
}

impl Digests {
    pub(super) fn of(policy: &Policy) -> Self {
        let (mut shared, mut project, mut own) = (Vec::new(), Vec::new(), Vec::new());
        let mut add = |layer: Layer, file: &Path, content: Vec<u8>| {
            if layer == Layer::Project {
                project.push(content);
            } else if Some(file) == policy.system_file() {
                shared.push(content);
            } else {
                own.push(content);
            }
        };
        for hook in &policy.hooks {
            let is_default = hook.origin.file.as_os_str().is_empty();
            if !is_default && !hook.is_skipped() {
                add(hook.origin.layer, &hook.origin.file, content(&hook.definition));
            }
        }
        for placed in policy.exceptions.iter().filter(|placed| placed.is_approved) {
            add(placed.layer, &placed.file, content(&placed.exception));
        }
        for (file, root) in &policy.roots {
            if root.command_hooks.is_some() || root.allowed_grants.is_some() || root.trusted_keys.is_some() {
                add(Layer::User, file, content(&(&root.command_hooks, &root.allowed_grants, &root.trusted_keys)));
            }
        }
        Self { shared: digest(shared), project: digest(project), own: digest(own) }
    }
}

fn content(part: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(part).unwrap_or_default()
}

fn digest(parts: Vec<Vec<u8>>) -> Option<String> {
    if parts.is_empty() {
        return None;
    }
    Some(text::key(parts)[..LENGTH].into())
}
