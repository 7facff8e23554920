//! The command lines that break each rule. [`hookbox_sdk::Pattern`] explains the notation.

mod databases;
mod infrastructure;
mod machine;
mod repositories;
mod services;

use crate::pattern::Table;
use crate::rules;

pub static TABLE: Table = &[
    (&rules::DISK_WIPE, machine::DISKS),
    (&rules::GIT_DISCARD, repositories::UNCOMMITTED_WORK),
    (&rules::GIT_HISTORY, repositories::HISTORY),
    (&rules::GIT_REMOTE, repositories::REMOTES),
    (&rules::DATABASE, databases::DATABASES),
    (&rules::CLOUD, infrastructure::CLOUDS),
    (&rules::KUBERNETES, infrastructure::CLUSTERS),
    (&rules::STACK, infrastructure::STACKS),
    (&rules::UNREVIEWED, infrastructure::UNREVIEWED),
    (&rules::CONTAINERS, infrastructure::CONTAINERS),
    (&rules::HOSTED, services::HOSTED),
    (&rules::PUBLIC, services::PUBLIC),
    (&rules::SHUTDOWN, machine::POWER),
    (&rules::SYSTEM, machine::SYSTEM),
    (&rules::PROTECTION, machine::PROTECTIONS),
];

/// Commands that warn before they lose anything. They count only where a pipe says yes to the warning.
pub static CONFIRMED: Table = &[
    (&rules::DATABASE, &["prisma db push", "prisma migrate dev", "drizzle-kit push*"]),
    (&rules::UNREVIEWED, &["terraform|tofu|terragrunt|tf ... apply", "pulumi up|update"]),
];
