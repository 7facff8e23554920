//! The git commands that bring back branches and stashes. Hookbox itself never writes in a repository.

use super::Restoration;
use crate::{GitResult, Kind, tips};
use gix::{ObjectId, Repository};
use hookbox_common::paths;

pub(super) fn for_tips(plan: &Restoration) -> GitResult<Vec<String>> {
    let mut commands = Vec::new();
    // The oldest stash is stored first, so that they get their old order.
    for entry in plan.checkpoint.entries.iter().rev() {
        let (Kind::Ref { target, .. } | Kind::Stash { target, .. }) = &entry.kind else {
            continue;
        };
        // A worktree that is gone shared its refs with the project.
        let checkout = plan.checkouts.around(&entry.path).filter(|checkout| checkout.root == *entry.path);
        let checkout =
            checkout.or_else(|| plan.checkouts.around(plan.checkpoint.workspace.root())).ok_or("it is gone")?;
        let id = ObjectId::from_hex(target.as_bytes())?;
        let Some(words) = words_for(&entry.kind, id, &checkout.repository, &plan.listed.id)? else {
            continue;
        };
        let git = format!("git -C {}", shlex::try_quote(&paths::portable(&checkout.root))?);
        if let Some(pack) = entry.copy.as_ref().filter(|_| checkout.repository.find_header(id).is_err()) {
            let pack = paths::portable(&plan.store.copy_path(pack));
            commands.push(format!("{git} unpack-objects -q < {}", shlex::try_quote(&pack)?));
        }
        commands.push(format!("{git} {} {target}", shlex::try_join(words.iter().map(String::as_str))?));
    }
    Ok(commands)
}

/// What goes between `git` and the tip's id. There is nothing to do if the tip is still there.
fn words_for(kind: &Kind, id: ObjectId, repository: &Repository, checkpoint: &str) -> GitResult<Option<Vec<String>>> {
    let name = match kind {
        Kind::Stash { message, .. } if !tips::stashes(repository)?.iter().any(|(stash, _)| *stash == id) => {
            return Ok(Some(["stash", "store", "-m", message].map(String::from).into()));
        }
        Kind::Ref { name, .. } => name,
        _ => return Ok(None),
    };
    // A ref that has moved stays where it is, and its old tip gets another name.
    let other =
        if name == "HEAD" { format!("refs/heads/before-{checkpoint}") } else { format!("{name}-before-{checkpoint}") };
    for name in [name, &other] {
        match repository.try_find_reference(name.as_str())? {
            Some(found) if found.try_id().is_some_and(|target| target == id) => return Ok(None),
            Some(_) => {}
            None => {
                return Ok(Some(match name.strip_prefix("refs/heads/") {
                    Some(branch) => vec!["branch".into(), branch.into()],
                    None => vec!["update-ref".into(), name.clone()],
                }));
            }
        }
    }
    Ok(None)
}
