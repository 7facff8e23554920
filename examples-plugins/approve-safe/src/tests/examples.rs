//! A working command for each option in the table. They name the files that `real_programs` makes.

use crate::git;
use crate::options::{self, COUNT, Takes};
use crate::table::{FIND_FLAGS, FIND_VALUED, PROGRAMS, Program};

/// Commands for what is judged outside the table.
const OTHERS: [&str; 20] = [
    "echo -n src/*",
    r"printf '%s\n' a",
    "test -f a.txt && [ -d src ]",
    "command -v ls",
    "date; date +%F",
    "cd src && timeout 10 ls",
    "LC_ALL=C sort < a.txt",
    "git -C src log",
    "find . -newer a.txt -o ! -name a -a '(' -not -empty -or -true -and -true ')'",
    r"find . -type f -exec grep -n alpha {} \;",
    "find . -type f -name '*.txt' -exec cat {} +",
    "find . -type f -name '*.txt' -print0 | xargs -0 -r head",
    "find . -type f -print0 | xargs --null --no-run-if-empty wc",
    "find src -type f | xargs -I {} grep -l alpha {}",
    "find src -type f | xargs -I{} ls {}",
    "grep -r alpha docs; rg alpha docs; ls -R; du -a; tree",
    "sed -n '1{h;d};/a/I,+1!{G;H;N;P;g;l;n;p;x;=;D};$q' a.txt",
    "sed -E 's/[[:alpha:]]+/w out/gIp; s|a|e|2; 2Q' a.txt",
    "awk 'NR > 1 || /a|b/ {print $1}' a.txt",
    "jq '.env' a.json",
];

/// Every example. Between them, they use every option of every program.
pub(super) fn all() -> Vec<String> {
    let mut commands: Vec<String> = OTHERS.map(String::from).into();
    for program in PROGRAMS {
        commands.push(command(program, "", Takes::Nothing, ""));
        for (option, takes) in options::listed(program) {
            let spellings = spellings(program.name, option, takes);
            commands.extend(spellings.iter().map(|words| command(program, option, takes, words)));
        }
    }
    commands.extend(git::LEADING_OPTIONS.split(' ').map(|option| format!("git {option} log")));
    commands.extend(FIND_FLAGS.split_whitespace().map(|flag| format!("find . {flag}")));
    commands.extend(FIND_VALUED.split_whitespace().map(|name| format!("find . {name} {}", value("find", name))));
    commands
}

/// A value as a word of its own shows that the program takes it too, and does not read it as a file.
fn spellings(program: &str, option: &str, takes: Takes) -> Vec<String> {
    let joiner = if option.starts_with("--") { "=" } else { "" };
    match takes {
        Takes::Nothing if option == COUNT => vec!["-2".into()],
        Takes::Nothing => vec![option.into()],
        Takes::Number => vec![format!("{option} 1")],
        Takes::Text | Takes::Script => vec![format!("{option} {}", value(program, option))],
        Takes::JoinedNumber => vec![format!("{option}{joiner}7")],
        Takes::JoinedText if option == "--format" => vec![format!("{option}=%h")],
        Takes::JoinedText => vec![option.into(), format!("{option}{joiner}{}", value(program, option))],
    }
}

fn value(program: &str, option: &str) -> &'static str {
    match (program, option) {
        ("awk", "-v") => "a=1",
        ("cut", _) | ("sort", "-k") | ("find", "-maxdepth" | "-mindepth" | "-mmin" | "-mtime" | "-size") => "1",
        ("find", "-perm") => "644",
        ("find", "-type") => "f",
        ("git blame", "-L") => "1,2",
        ("git log", "-L") => "1,2:a.txt",
        ("git status", "--porcelain") => "v2",
        ("git status", _) => "no",
        ("nl", "-n") => "ln",
        ("od", _) => "x",
        ("rg", "-t" | "-T" | "--type" | "--type-not") => "json",
        ("rg", "-g" | "--glob" | "--iglob") => "'*.txt'",
        ("rg", "--sort") => "path",
        ("sed", _) => "p",
        (_, "--after" | "--before" | "--since" | "--until" | "-newermt") => "2020-01-01",
        (_, "--binary-files") => "text",
        (_, "--color" | "--colour") => "never",
        (_, "--date" | "--time-style") => "iso",
        (_, "--decorate" | "--pretty") => "short",
        (_, "--diff-filter") => "M",
        (_, "--max-filesize" | "--stat") => "80",
        (_, "--sort") => "refname",
        (_, "--word-diff") => "plain",
        _ => "a",
    }
}

/// The program with one option, and whatever else it needs to succeed.
fn command(program: &Program, option: &str, takes: Takes, words: &str) -> String {
    let name = program.name;
    let rest = match (name, option) {
        ("grep" | "egrep" | "rg" | "git grep" | "sed", _) if takes == Takes::Script => "a.txt",
        ("rg", "--files") => "",
        ("grep" | "egrep", "-r" | "--recursive") | ("rg" | "git grep", _) => "alpha .",
        ("grep" | "egrep", _) => "alpha a.txt",
        ("awk", _) => "'{print $1}' a.txt",
        ("sed", _) => "p a.txt",
        ("jq", _) => ". a.json",
        ("cmp" | "comm" | "diff", _) => "docs/c.txt src/b.txt",
        ("cut", "-b" | "-c" | "-f" | "--fields") => "a.txt",
        ("cut", _) => "-f 1 a.txt",
        ("tr", "-d") => "a < a.txt",
        ("tr", _) => "a b < a.txt",
        ("sleep", _) => "0",
        ("which", _) => "ls",
        ("du" | "ls" | "tree", _) => ".",
        ("git blame" | "git check-ignore", _) | ("git log", "--follow") => "a.txt",
        ("git cat-file", "") => "commit HEAD",
        ("git cat-file" | "git diff-tree" | "git ls-tree" | "git rev-list" | "git rev-parse" | "git shortlog", _) => {
            "HEAD"
        }
        ("git diff", "--merge-base") => "HEAD",
        ("git ls-files", "--ignored") => "-o --exclude-standard",
        ("git merge-base", _) => "HEAD HEAD",
        ("git show-ref", "--verify") => "refs/tags/v1",
        ("false" | "pwd" | "true" | "uname" | "whoami", _) => "",
        _ if name.starts_with("git ") => "",
        _ => "a.txt",
    };
    format!("{name} {words} {rest}")
}

#[test]
fn every_example_is_approved() {
    let refused: Vec<_> = all().into_iter().filter(|command| !super::approves(command)).collect();
    assert!(refused.is_empty(), "{refused:#?}");
}
