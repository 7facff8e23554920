//! Runs the examples with the real programs, in a read-only sandbox with no network, and watches their system calls.

use super::examples;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};
use tempfile::TempDir;

/// The programs that a usual machine may lack. `.ci/run` installs them.
const NEEDED: &str = "column file git hexdump jq perl rg strace tree unshare xxd";

/// The system calls on files that change nothing.
const READING_CALLS: &str = "access chdir faccessat faccessat2 fstatat64 getcwd getxattr lgetxattr listxattr llistxattr \
    lstat newfstatat readlink readlinkat stat statfs statx";

/// Fills the throwaway folder. `docs/far` leads out of the project, and no example may follow it.
const SET_UP: &str = r#"
mkdir -p outside project/src project/docs
echo alpha > outside/secret.txt
cd project
printf 'alpha 1\nbeta 2\n' | tee a.txt src/b.txt > docs/c.txt
echo '{"env": "alpha"}' > a.json
ln -s ../../outside docs/far
git init -q . && git config user.name Test && git config user.email test@example.com
git add . && git commit -qm First
echo 'gamma 3' >> a.txt && git commit -qam Second && git tag -am First v1
echo 'gamma 4' >> a.txt && git stash -q
echo 'gamma 5' >> a.txt
touch -d tomorrow src/b.txt
"#;

/// Runs each argument under strace. The trace goes to stdout, and the command's own complaints to stderr.
/// Mounts that cannot be made read-only, such as `/proc`, are left as they are, but the throwaway folder must be.
const WATCH: &str = r#"
mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && cd "$HOME/project" || exit
for place in $(cut -d ' ' -f 2 /proc/mounts); do mount -o remount,bind,ro "$place" 2>/dev/null; done
for command; do
    strace --seccomp-bpf -f -qq -y -e signal=none -e trace=%file,socket,fchmod,fchown,ftruncate,fsetxattr \
        -o /dev/fd/3 sh -c "$command" 3>&1 >/dev/null </dev/null
    echo '(next)'
    echo '(next)' >&2
done
"#;

const UNSHARE: [&str; 4] = ["unshare", "--map-root-user", "--mount", "--net"];

struct Sandbox(TempDir);

impl Sandbox {
    /// Gives nothing on a developer's machine that cannot have one, and says so.
    fn new() -> Option<Self> {
        let sandbox = Self(TempDir::new().unwrap());
        let look = format!("for name in {NEEDED}; do command -v $name >/dev/null || echo \"$name is missing\"; done");
        let trial = sandbox.run(&["sh", "-c", &format!("{look} >&2; {} strace -o /dev/null true", UNSHARE.join(" "))]);
        let problems = String::from_utf8_lossy(&trial.stderr);
        if !problems.is_empty() {
            assert!(std::env::var_os("CI").is_none(), "{problems}");
            // Unlike `eprintln!`, this shows even when the test passes.
            write!(std::io::stderr(), "SKIPPED: approve-safe was not checked against the real programs:\n{problems}")
                .unwrap();
            return None;
        }
        let set_up = sandbox.run(&["sh", "-ec", SET_UP]);
        assert!(set_up.status.success(), "{set_up:?}");
        Some(sandbox)
    }

    fn run(&self, words: &[&str]) -> Output {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(self.0.path()).env_clear();
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.0.path())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.output().unwrap()
    }

    /// For each command, what it did that it should not. A complaint counts, since the option may have had no effect.
    fn watch(&self, commands: &[&str]) -> Vec<Vec<String>> {
        let output = self.run(&[&UNSHARE[..], &["sh", "-c", WATCH, "sh"], commands].concat());
        let traces = String::from_utf8_lossy(&output.stdout);
        let complaints = String::from_utf8_lossy(&output.stderr);
        assert_eq!(traces.matches("(next)\n").count(), commands.len(), "{complaints}");
        let mut faults = Vec::new();
        for ((command, trace), complaint) in
            commands.iter().zip(traces.split("(next)\n")).zip(complaints.split("(next)\n"))
        {
            assert!(trace.contains("execve("), "`{command}` was not traced: {complaint}");
            // The first call starts the shell.
            let calls = trace.lines().skip(1).filter(|line| !is_harmless(line, command));
            faults.push(calls.chain(complaint.lines()).map(String::from).collect());
        }
        faults
    }
}

/// Judges one line of a trace, such as `12 openat(AT_FDCWD</p>, "a", O_RDONLY) = 3</p/a>`.
fn is_harmless(line: &str, command: &str) -> bool {
    let call = line.trim_start_matches(|char: char| char.is_ascii_digit() || char == ' ');
    // strace shows where each open file really is.
    if call.contains("/outside>") || call.contains("/outside/secret.txt>") {
        return false;
    }
    let path = call.split('"').nth(1).unwrap_or("");
    match call.split('(').next().unwrap_or("") {
        // The start of such a call has been judged.
        _ if call.starts_with("<...") => true,
        "execve" => is_named(path, command),
        "open" | "openat" | "openat2" => {
            let writes = ["O_WRONLY", "O_RDWR", "O_CREAT", "O_TRUNC"].iter().any(|flag| call.contains(flag));
            !writes || path == "/dev/null" || refreshes_index(path, command)
        }
        // The C library asks a local service for the names of users.
        "socket" => call.starts_with("socket(AF_UNIX"),
        name => READING_CALLS.split_whitespace().any(|reading| reading == name),
    }
}

fn is_named(program: &str, command: &str) -> bool {
    let name = Path::new(program).file_name().unwrap().to_str().unwrap();
    // `egrep` is a script that runs `grep`.
    command.split([' ', ';']).any(|word| word == name || word == "egrep" && name == "grep")
}

/// The one write that is known and documented: git saves the files' new times in its index.
fn refreshes_index(path: &str, command: &str) -> bool {
    path.ends_with("/.git/index.lock") && (command.starts_with("git status ") || command.starts_with("git diff "))
}

#[test]
fn the_real_programs_only_read() {
    let Some(sandbox) = Sandbox::new() else {
        return;
    };
    let examples = examples::all();
    let commands: Vec<_> = examples.iter().map(String::as_str).collect();
    let mut faults: Vec<_> = commands.iter().zip(sandbox.watch(&commands)).collect();
    faults.retain(|(_, faults)| !faults.is_empty());
    assert!(faults.is_empty(), "{faults:#?}");
    println!("{} commands only read", commands.len());
}

#[test]
fn the_watcher_sees_each_kind_of_fault() {
    let Some(sandbox) = Sandbox::new() else {
        return;
    };
    let known_bad = [
        ("sort -o out a.txt", "O_CREAT"),
        ("git diff --output=out", "O_CREAT"),
        ("find a.txt -delete", "unlinkat("),
        ("rg --pre=cat alpha a.txt", "execve("),
        ("sed -n '1e :' a.txt", "execve("),
        ("grep -R alpha docs", "/outside"),
        ("perl -e 'socket(S, 2, 1, 0)'", "socket(AF_INET"),
        ("ls --no-such-option", "no-such-option"),
    ];
    for ((command, sign), faults) in known_bad.iter().zip(sandbox.watch(&known_bad.map(|(command, _)| command))) {
        assert!(faults.iter().any(|fault| fault.contains(sign)), "{command}: {faults:#?}");
        assert!(!super::approves(command), "{command}");
    }
    let project = sandbox.0.path().join("project");
    assert!(project.join("a.txt").exists() && !project.join("out").exists());
}
