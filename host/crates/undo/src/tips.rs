//! The tips of branches and stashes, each with the commits that git could prune once it is gone.

use crate::checkout::Checkout;
use crate::draft::{Item, Worth};
use crate::pack::Pack;
use crate::{Entry, GitResult, Kind, Limits, targets};
use gix::{ObjectId, Repository};

const STASH: &str = "refs/stash";

struct Tip {
    name: String,
    /// A commit, or an annotated tag.
    target: ObjectId,
    commit: ObjectId,
}

/// Every ref that leads to a commit, and a detached `HEAD`.
fn all_tips(repository: &Repository) -> GitResult<Vec<Tip>> {
    let mut tips = Vec::new();
    for mut reference in repository.references()?.all()?.flatten() {
        let name = reference.name().as_bstr().to_string();
        if let (Some(target), Ok(commit)) = (reference.try_id(), reference.peel_to_commit()) {
            tips.push(Tip { name, target: target.detach(), commit: commit.id });
        }
    }
    if repository.head_name()?.is_none() {
        let commit = repository.head_id()?.detach();
        tips.push(Tip { name: "HEAD".into(), target: commit, commit });
    }
    Ok(tips)
}

/// The refs that `name` stands for. The `doomed` names go in the same call.
pub(crate) fn of_refs(checkout: &Checkout, name: &str, doomed: &[&str], limits: Limits) -> GitResult<Vec<Item>> {
    let repository = &checkout.repository;
    let head = repository.head_name()?.map_or("HEAD".into(), |branch| branch.as_bstr().to_string());
    let is_named = |name: &str, tip: &Tip| match name {
        "HEAD" => tip.name == head,
        full if full.starts_with("refs/") => targets::matches(full, tip.name.as_ref()),
        branch => targets::matches(&format!("refs/heads/{branch}"), tip.name.as_ref()),
    };
    let tips = all_tips(repository)?;
    let stays = |tip: &&Tip| tip.name != STASH && !doomed.iter().any(|name| is_named(name, tip));
    let staying: Vec<ObjectId> = tips.iter().filter(stays).map(|tip| tip.commit).collect();
    let mut items = Vec::new();
    for tip in tips.iter().filter(|tip| is_named(name, tip)) {
        let mut pack = Pack::of_commits(repository, tip.commit, &staying, limits.of_checkpoint())?;
        if tip.target != tip.commit {
            pack.add(tip.target)?;
        }
        items.push(item(checkout, Kind::Ref { name: tip.name.clone(), target: tip.target.to_string() }, pack)?);
    }
    Ok(items)
}

/// The stash with this number, or with `*` all of them.
pub(crate) fn of_stashes(checkout: &Checkout, name: &str, limits: Limits) -> GitResult<Vec<Item>> {
    let wanted: Option<usize> = match name {
        "*" => None,
        number => Some(number.parse().map_err(|_| "the stash is not named by its number")?),
    };
    let repository = &checkout.repository;
    let tips = all_tips(repository)?;
    let staying: Vec<ObjectId> = tips.iter().filter(|tip| tip.name != STASH).map(|tip| tip.commit).collect();
    let mut items = Vec::new();
    for (number, (commit, message)) in stashes(repository)?.into_iter().enumerate() {
        if wanted.is_none_or(|wanted| wanted == number) {
            let pack = Pack::of_commits(repository, commit, &staying, limits.of_checkpoint())?;
            items.push(item(checkout, Kind::Stash { number, target: commit.to_string(), message }, pack)?);
        }
    }
    Ok(items)
}

/// Each stash's commit and message, the newest first.
pub(crate) fn stashes(repository: &Repository) -> GitResult<Vec<(ObjectId, String)>> {
    let mut stashes = Vec::new();
    if let Some(reference) = repository.try_find_reference(STASH)? {
        for line in reference.log_iter().all()?.into_iter().flatten() {
            let line = line?;
            stashes.push((line.new_oid(), line.message.to_string()));
        }
    }
    stashes.reverse();
    Ok(stashes)
}

/// A tip that other refs lead to is only a name, which is noted but is not at stake.
fn item(checkout: &Checkout, kind: Kind, pack: Pack) -> GitResult<Item> {
    let worth = if pack.is_empty() { Worth::Name } else { Worth::Tracked };
    let contents = pack.finish()?;
    let size = contents.as_ref().map_or(u64::MAX, |pack| pack.len() as u64);
    Ok(Item { contents, ..Item::new(Entry::new(checkout.root.clone(), kind, 0, size), worth) })
}

/// Whether a branch, a stash or `HEAD` has a commit that neither a remote's branch nor a tag leads to.
/// A clone brings its tags along, but a repository with no remote is all its own.
pub(crate) fn has_unpushed(repository: &Repository) -> GitResult<bool> {
    let has_remote = !repository.remote_names().is_empty();
    let is_fetched =
        |tip: &Tip| has_remote && (tip.name.starts_with("refs/remotes/") || tip.name.starts_with("refs/tags/"));
    let (fetched, own): (Vec<Tip>, Vec<Tip>) = all_tips(repository)?.into_iter().partition(is_fetched);
    let walk = repository.rev_walk(own.iter().map(|tip| tip.commit)).with_hidden(fetched.iter().map(|tip| tip.commit));
    Ok(walk.all()?.next().is_some())
}
