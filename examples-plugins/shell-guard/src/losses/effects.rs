//! How much a program may change, beyond the paths that it is known to write.

use hookbox_sdk::shell::is_one_of;
use hookbox_sdk::{Command, Word};

/// Programs that write only what their words name, and wrappers, whose commands are listed in their own right.
const PLAIN: &str = ": [ [[ ag alias awk base64 basename bat break cat cd chmod cmp column comm command continue cp \
    curl cut date declare df diff dirname du echo egrep env eval exit export false fd fgrep file fuser grep head hostname id \
    jq kill killall less ln local ls lsof md5sum mkdir mktemp more mv netstat nice nl nohup od pgrep pkill popd printenv printf \
    ps pushd pwd read readlink realpath return rg rm rmdir rtk sed seq set sha256sum shasum shift sleep sort ss ssh stat \
    sudo tac tail tee test time timeout touch tr trap tree true truncate type uname uniq unlink unset wait wc wget \
    which whoami xargs xxd yes yq npx bunx out-null write-host write-output select-object select-string test-path";
const SHELLS: &str = "sh bash zsh dash ksh fish pwsh powershell cmd";
const CHECKERS: &str = "pytest jest vitest mocha tsc mypy pyright eslint ruff flake8 rspec phpunit shellcheck";
const BUILD_TOOLS: &str = "npm pnpm yarn bun cargo go dotnet mvn gradle gradlew swift mix deno";
const CHECKS: &str = "test test:* t check clippy vet lint typecheck type-check";

/// From the least to the most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    #[default]
    NamedPaths,
    /// A test run or a linter. It may leave files of its own, and does not touch those that a person wrote.
    OwnFiles,
    Anything,
}

pub(super) fn reach(command: &Command) -> Reach {
    let program = command.program.marked();
    let has = |words: &str| command.args.iter().any(|arg| is_one_of(arg.marked(), words));
    let mut operands = command.args.iter().map(Word::marked).filter(|arg| !arg.starts_with('-') && *arg != "run");
    match program {
        "" => Reach::NamedPaths,
        // What this runs starts in a folder that is not known.
        "find" if has("-execdir -okdir") => Reach::Anything,
        "find" => Reach::NamedPaths,
        "gh" | "glab" if !has("download clone checkout") => Reach::NamedPaths,
        _ if is_one_of(program, PLAIN) => Reach::NamedPaths,
        _ if is_one_of(program, SHELLS) && has("-c -lc -ec -Command /c") => Reach::NamedPaths,
        _ if has("--fix* --write -u --update* format") => Reach::Anything,
        _ if is_one_of(program, CHECKERS) => Reach::OwnFiles,
        _ if is_one_of(program, BUILD_TOOLS) && operands.next().is_some_and(|job| is_one_of(job, CHECKS)) => {
            Reach::OwnFiles
        }
        _ => Reach::Anything,
    }
}
