//! The wrappers whose words, after their own options, are simply a command.

/// pnpm and Yarn take these for commands of their own, and any other word for a program to run.
pub const PACKAGE_COMMANDS: &str = "add audit bin build cache ci config create dedupe dev env fetch format global i \
    import info init install link lint list login ls outdated pack patch prune publish rebuild remove rm run set \
    start store t test typecheck un uninstall unlink up update upgrade version view why workspaces";

pub struct Wrapper {
    /// Whether the first word, such as `run`, is the wrapper's own.
    pub has_subcommand: bool,
    /// The options that take a value.
    pub valued: &'static str,
    /// Whether an operand of its own, such as a duration, comes before the command.
    pub has_operand: bool,
}

/// The wrapper that a program is, given its first argument.
#[rustfmt::skip]
pub fn find(program: &str, first: &str) -> Option<Wrapper> {
    let plain = |valued| Wrapper { has_subcommand: false, valued, has_operand: false };
    let after_operand = |valued| Wrapper { has_operand: true, ..plain(valued) };
    let after_subcommand = |valued| Wrapper { has_subcommand: true, ..plain(valued) };
    let after_both = |valued| Wrapper { has_subcommand: true, ..after_operand(valued) };
    Some(match (program, first) {
        ("sudo" | "doas" | "run0" | "pkexec" | "gsudo", _) =>
            plain("-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir"),
        ("env", _) => plain("-u -C -S -P --unset --chdir --split-string"),
        ("nohup" | "setsid" | "busybox" | "toybox" | "unbuffer" | "noglob" | "nocorrect" | "call" | "cross-env", _) =>
            plain(""),
        ("chronic" | "fakeroot" | "eatmydata" | "torsocks" | "proxychains" | "proxychains4" | "firejail", _) => plain(""),
        ("arch", _) => plain("-arch -d -e"),
        ("xcrun", _) => plain("-sdk --sdk --toolchain"),
        ("-" | "shx" | "cross-env-shell", _) => plain(""),
        ("rtk", "proxy" | "err" | "test" | "summary") => after_subcommand(""),
        ("exec", _) => plain("-a"),
        ("time", _) => plain("-f -o --format --output"),
        ("nice" | "ionice", _) => plain("-n -c --adjustment --class --classdata"),
        ("stdbuf", _) => plain("-i -o -e"),
        ("caffeinate", _) => plain("-t -w"),
        ("strace" | "ltrace", _) => plain("-e -o -p -s -u -E"),
        ("timeout" | "gtimeout", _) => after_operand("-s -k --signal --kill-after"),
        ("taskset" | "chrt" | "chroot" | "gosu" | "su-exec" | "setuidgid", _) => after_operand(""),
        ("flock", _) => after_operand("-w -E --timeout"),
        ("runuser", _) => plain("-u -g --user"),
        ("unshare" | "nsenter", _) => plain("-t --target"),
        ("systemd-run", _) => plain("-u -p -E --unit --property --uid"),
        ("sshpass", _) => plain("-p -f -d"),
        ("xvfb-run", _) => plain("-n -s"),
        ("wsl", _) => plain("-d -u --distribution --user --cd"),
        ("dotenv" | "env-cmd", _) => plain("-e -f -v"),
        ("npx" | "bunx" | "pnpx" | "uvx", _) => plain("-p --package --from --with"),
        ("npm" | "pnpm" | "yarn" | "bun", "exec" | "dlx" | "x") => after_subcommand("-p --package"),
        ("corepack", "npm" | "pnpm" | "yarn") => plain(""),
        ("pnpm" | "yarn", _) => plain("-F --filter -C --dir --cwd"),
        ("uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "pixi", "run")
        | ("conda" | "mamba" | "micromamba", "run") =>
            after_subcommand("-n -p --name --with --python --project --extra --group --env-file"),
        ("bundle" | "rbenv" | "pyenv" | "asdf", "exec") => after_subcommand(""),
        ("direnv", "exec") => after_both(""),
        ("aws-vault", "exec") => after_both("-d --duration --region"),
        ("ddev", "exec") => after_subcommand("-s --service"),
        ("microk8s" | "k3s" | "k0s" | "sail" | "lando" | "winpty" | "rtk", _) => plain(""),
        ("screen", _) => plain("-S -c -t -p"),
        ("devbox", "run") => after_subcommand(""),
        ("mise", "exec" | "x") => after_subcommand(""),
        ("op" | "doppler" | "infisical" | "railway" | "dotenvx" | "heroku", "run") =>
            after_subcommand("-a -p -c -f -e --app --project --config --env --env-file"),
        _ => return None,
    })
}
