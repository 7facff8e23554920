//! The rules: each one's id, default level, harm and safer way.

use guard_common::policy::{Level, Rule, UNCHECKED};

pub static ALL: &[&Rule] = &[
    &DELETE_PROTECTED,
    &PERMISSIONS,
    &DISK_WIPE,
    &DOWNLOAD_RUN,
    &FORK_BOMB,
    &DELETE_OUTSIDE,
    &DELETE_UNKNOWN,
    &DELETE_WILDCARD,
    &DELETE_AFTER_CD,
    &UNSAVED_WORK,
    &GIT_DISCARD,
    &GIT_HISTORY,
    &GIT_REMOTE,
    &DATABASE,
    &CLOUD,
    &KUBERNETES,
    &STACK,
    &UNREVIEWED,
    &CONTAINERS,
    &HOSTED,
    &PUBLIC,
    &SHUTDOWN,
    &SYSTEM,
    &PROTECTION,
    &SYNTAX,
    &UNCHECKED,
];

pub static DELETE_PROTECTED: Rule = Rule {
    id: "delete-protected",
    level: Level::Deny,
    loss: "would destroy a home folder, a system folder or the whole project",
    safer: "Name the subfolders that should go",
};

pub static PERMISSIONS: Rule = Rule {
    id: "permissions-protected",
    level: Level::Deny,
    loss: "would overwrite the owners or modes throughout a home folder, a system folder or the whole project",
    safer: "Change only the files that need it",
};

pub static DISK_WIPE: Rule = Rule {
    id: "disk-wipe",
    level: Level::Deny,
    loss: "would wipe, format or repartition a disk, and lose what is on it",
    safer: "Work on an image file, or leave this to the user",
};

pub static DOWNLOAD_RUN: Rule = Rule {
    id: "download-run",
    level: Level::Deny,
    loss: "would run downloaded code unread, with access to all the user's files",
    safer: "Save it to a file and read it first, or use a package manager",
};

pub static FORK_BOMB: Rule = Rule {
    id: "fork-bomb",
    level: Level::Deny,
    loss: "would start processes until the machine hangs, and lose unsaved work",
    safer: "Start a fixed number of processes",
};

pub static DELETE_OUTSIDE: Rule = Rule {
    id: "delete-outside",
    level: Level::Ask,
    loss: "would lose files outside the project and the temp folders",
    safer: "Move them to a temp folder instead",
};

pub static DELETE_UNKNOWN: Rule = Rule {
    id: "delete-unknown",
    level: Level::Ask,
    loss: "could lose any files, because the target is known only at run time",
    safer: "Print the target first, then delete it by its literal path",
};

pub static DELETE_WILDCARD: Rule = Rule {
    id: "delete-wildcard",
    level: Level::Ask,
    loss: "would lose every file at the top of a home folder, a system folder or the project",
    safer: "Name the files, or use a narrower pattern",
};

pub static DELETE_AFTER_CD: Rule = Rule {
    id: "delete-after-cd",
    level: Level::Ask,
    loss: "would empty the project or a home or system folder if the `cd` before it failed",
    safer: "Join the two commands with `&&`",
};

pub static UNSAVED_WORK: Rule = Rule {
    id: "unsaved-work",
    level: Level::Ask,
    loss: "would lose work that git cannot bring back",
    safer: "Commit it or move it aside first, or name only the files that should go",
};

pub static GIT_DISCARD: Rule = Rule {
    id: "git-discard",
    level: Level::Ask,
    loss: "would discard uncommitted work, which git cannot bring back",
    safer: "Set it aside with `git stash -u` instead",
};

pub static GIT_HISTORY: Rule = Rule {
    id: "git-history",
    level: Level::Ask,
    loss: "would drop commits or stashes, or the means to recover them",
    safer: "Keep them on a backup branch, and delete merged branches with `git branch -d`",
};

pub static GIT_REMOTE: Rule = Rule {
    id: "git-remote",
    level: Level::Ask,
    loss: "would overwrite or delete history on a remote, other people's work included",
    safer: "Push a new branch, or use `--force-with-lease` on a branch of your own",
};

pub static DATABASE: Rule = Rule {
    id: "database-wipe",
    level: Level::Ask,
    loss: "would drop, empty or overwrite stored data wholesale",
    safer: "Take a dump first, and limit the change with a condition",
};

pub static CLOUD: Rule = Rule {
    id: "cloud-teardown",
    level: Level::Ask,
    loss: "would delete cloud resources and the data in them",
    safer: "List what it affects, or do a dry run, and show that to the user",
};

pub static KUBERNETES: Rule = Rule {
    id: "kubernetes-teardown",
    level: Level::Ask,
    loss: "would tear down cluster resources and their data",
    safer: "Check the context, and preview it with `--dry-run`",
};

pub static STACK: Rule = Rule {
    id: "stack-teardown",
    level: Level::Ask,
    loss: "would destroy managed infrastructure or the state that tracks it",
    safer: "Preview it, as with `terraform plan -destroy`, and show that to the user",
};

pub static UNREVIEWED: Rule = Rule {
    id: "stack-unreviewed",
    level: Level::Ask,
    loss: "would apply a plan that nobody has read, which may replace or destroy infrastructure",
    safer: "Save the plan, show it to the user, and then apply that plan",
};

pub static CONTAINERS: Rule = Rule {
    id: "container-teardown",
    level: Level::Ask,
    loss: "would delete volumes, virtual machines, or containers and images in bulk",
    safer: "Remove single containers by name, and keep their volumes",
};

pub static HOSTED: Rule = Rule {
    id: "hosted-delete",
    level: Level::Ask,
    loss: "would delete data, secrets or settings that a hosted service holds",
    safer: "Show the user what it names, and save a copy first",
};

pub static PUBLIC: Rule = Rule {
    id: "public-change",
    level: Level::Ask,
    loss: "would change what the public can get, which cannot be fully taken back",
    safer: "Leave this to the user",
};

pub static SHUTDOWN: Rule = Rule {
    id: "shutdown",
    level: Level::Ask,
    loss: "would stop the machine or every program on it, and lose unsaved work",
    safer: "Restart only the service concerned",
};

pub static SYSTEM: Rule = Rule {
    id: "system-damage",
    level: Level::Ask,
    loss: "would remove or overwrite something that the system or the user's account depends on",
    safer: "Make a copy first, and change only the entry concerned",
};

pub static PROTECTION: Rule = Rule {
    id: "system-exposure",
    level: Level::Ask,
    loss: "would switch off one of the machine's protections, or cut it off from the network",
    safer: "Change only the one rule, file or service concerned",
};

pub static SYNTAX: Rule = Rule {
    id: "syntax-error",
    level: Level::Deny,
    loss: "would be rejected by the shell",
    safer: "Correct it and run it again, with quotes around any name that has brackets or the like",
};
