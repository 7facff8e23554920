use super::{World, finish};

#[track_caller]
pub(crate) fn git(world: &World, args: &str) {
    let mut command = world.program("git");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args.split(' '));
    finish(command.env("GIT_CONFIG_NOSYSTEM", "1"), b"").succeeds();
}

pub(crate) fn commit_all(world: &World) {
    git(world, "add -A");
    git(world, "commit -m work");
}
