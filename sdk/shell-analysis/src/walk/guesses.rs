//! Programs that are not known to be wrappers, and have a plainly destructive command among their words.
//!
//! No list of wrappers is ever complete. So such a command is taken to run, unless the program is one
//! that takes those words as text or as a subcommand of its own.

use super::interpreters::is_posix_shell;
use super::{Stdin, Walker};
use crate::{Result, Shell, is_one_of, path};

/// A wrapper has at most this many words before its command, and that at most this many before its verb.
const MAX_WORDS: usize = 24;

/// The subcommands after which any program's words are text.
const TALKS: &str = "add ask check comment commit describe doc docs explain help info install log message note \
    query remove say search show suggest uninstall why";
/// The subcommands that delete or stop something, in programs that manage data or machines.
const VERBS: &str = "delete* destroy* drop* flush* prune purge terminate* uninstall unpublish rb rm rmi down reset \
    *:drop *:reset *:destroy *:wipe *:fresh -destroy";

const POWER: &str = "reboot poweroff halt";

/// Programs that run none of their words.
#[rustfmt::skip]
fn takes_text(program: &str) -> bool {
    matches!(
        program,
        "echo" | "printf" | "print" | "write-host" | "write-output" | "say" | "logger" | "wall" | "notify-send"
            | "cowsay" | "figlet" | "banner" | "yes" | "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" | "sed" | "jq"
            | "man" | "help" | "info" | "tldr" | "cheat" | "whatis" | "apropos" | "which" | "whereis" | "type" | "hash"
            | "command" | "history" | "fc" | "complete" | "compgen" | "compdef" | "abbr" | "string" | "set" | ":"
            | "true" | "false" | "ls" | "cat" | "head" | "tail" | "wc" | "less" | "diff" | "touch" | "mkdir" | "cp"
            | "mv" | "rm" | "ln" | "stat" | "file" | "tar" | "zip" | "curl" | "wget" | "pgrep" | "pkill" | "killall"
            | "ps" | "shellcheck" | "hookbox" | "hookbox-full" | "claude" | "gemini" | "copilot" | "llm" | "sgpt"
            | "apt" | "apt-get" | "apk" | "dnf" | "yum" | "pacman" | "brew" | "pip" | "pip3" | "make"
    )
}

/// Programs that have an `rm` of their own, or pass on the name of another tool.
#[rustfmt::skip]
fn has_own_subcommands(program: &str) -> bool {
    matches!(
        program,
        "git" | "gh" | "glab" | "hg" | "svn" | "jj" | "sl" | "dvc" | "yadm" | "chezmoi" | "docker" | "podman"
            | "nerdctl" | "docker-compose" | "kubectl" | "helm" | "aws" | "gcloud" | "gsutil" | "az" | "azcopy" | "bq"
            | "mc" | "s3cmd" | "s5cmd" | "rclone" | "b2" | "ipfs" | "databricks" | "dbfs" | "modal" | "mpremote"
            | "pass" | "gopass" | "npm" | "pnpm" | "yarn" | "bun" | "cargo" | "conda" | "terraform" | "tofu" | "pulumi"
            | "vercel" | "etcdctl"
    )
}

/// Whether a program and the words after it are plainly meant to destroy something.
#[rustfmt::skip]
fn is_destructive(program: &str, args: &[String]) -> bool {
    let has = |words| args.iter().take(MAX_WORDS).any(|arg| is_one_of(arg, words));
    let has_letter = |letters: &[char]| {
        let mut clusters = args.iter().take(MAX_WORDS).filter(|arg| arg.starts_with('-') && !arg.starts_with("--"));
        clusters.any(|cluster| cluster.contains(letters))
    };
    match program {
        "rm" | "remove-item" => has_letter(&['r', 'R']) || has("--recursive") || args.iter().any(|arg| arg.ends_with("/*")),
        "chmod" | "chown" | "chgrp" => has_letter(&['R']) || has("--recursive"),
        "rimraf" | "shred" | "wipefs" | "blkdiscard" | "dropdb" => !args.is_empty(),
        "rd" | "rmdir" | "del" => has("/s /S //s //S"),
        "find" => has("-delete -exec"),
        "rsync" => has("--del*"),
        "dd" => has("of=*"),
        "mv" => has("/dev/null"),
        "truncate" => has_letter(&['s']),
        "curl" => has("DELETE -XDELETE"),
        "iptables" | "ip6tables" | "ufw" => has("-F --flush disable reset"),
        "shutdown" => has("-h -r now"),
        "crontab" => has("-r"),
        "diskutil" => has("erase* zeroDisk"),
        "git" => has("--hard clean checkout restore --force -f -D drop clear filter-branch expire +* --delete --mirror"),
        "psql" | "mysql" | "mariadb" | "sqlite3" | "mongosh" | "redis-cli" => {
            let wipes = |arg: &String| is_one_of(&arg.to_ascii_lowercase(), "*drop* *truncate* *delete* flush*");
            args.iter().take(MAX_WORDS).any(wipes)
        }
        "terraform" | "tofu" | "terragrunt" | "pulumi" | "cdk" | "kubectl" | "helm" | "docker" | "podman"
        | "docker-compose" | "aws" | "gcloud" | "gsutil" | "az" | "gh" | "heroku" | "fly" | "vercel" | "supabase"
        | "prisma" | "rails" | "rake" | "artisan" | "manage.py" | "zfs" | "zpool" | "railway" | "wrangler"
        | "firebase" | "netlify" | "doctl" | "rclone" => has(VERBS),
        // What these run is for the walk to find.
        "sudo" | "doas" => args.first().is_some_and(|first| is_one_of(first, POWER)),
        "ssh" => args.last().is_some_and(|last| last.contains(' ') && holds_destructive_code(last)),
        "npm" | "pnpm" | "yarn" => has("run unpublish"),
        "python" | "python3" | "node" | "perl" | "ruby" => args.first().is_some_and(|first| is_one_of(first, "-c -e")),
        "powershell" | "pwsh" | "cmd" => has("-c -Command -command /c //c"),
        _ if is_posix_shell(program) || program == "fish" => has_letter(&['c']) || has("*.sh"),
        _ => program.starts_with("mkfs") && has("/dev/*"),
    }
}

impl Walker<'_, '_> {
    pub(super) fn guess_wrapped(&mut self, program: &str, args: &[String], stdin: Stdin) -> Result<()> {
        // Text that need not be shell may be prose, in which any word comes first.
        if args.len() < 2 || takes_text(program) || self.source.is_guess {
            return Ok(());
        }
        let mut may_start = !has_own_subcommands(program);
        let mut before = "";
        for (index, word) in args.iter().enumerate().take(MAX_WORDS) {
            let is_value = before.starts_with('-') && before != "--";
            // A lone word says too little, unless it stands where a command is expected.
            let is_expected = before == "--" && is_one_of(word, POWER) || before == "exec" && word.ends_with(".sh");
            if may_start && (is_expected || is_destructive(&path::program_name(word), &args[index + 1..])) {
                self.record.note_estimate();
                let result = self.run(&args[index..], stdin);
                return self.unless_malformed(result);
            }
            if may_start && is_one_of(before, "-c -- --command --cmd --exec exec run") && holds_destructive_code(word) {
                return self.guess_code(word);
            }
            if matches!(word.as_str(), "--" | "exec") {
                may_start = true;
            } else if !is_value && (takes_text(word) || is_one_of(word, TALKS)) {
                if before == "--" {
                    return Ok(());
                }
                may_start = false;
            } else if !is_value && has_own_subcommands(word) {
                may_start = false;
            }
            before = word;
        }
        Ok(())
    }

    /// Follows a word that is probably shell text.
    pub(super) fn guess_code(&mut self, code: &str) -> Result<()> {
        self.record.note_estimate();
        let result = self.child_shell(Shell::Posix, code, None);
        self.unless_malformed(result)
    }

    /// A guess that turns out to be no valid shell was simply wrong.
    pub(super) fn unless_malformed(&mut self, result: Result<()>) -> Result<()> {
        self.has_refused_posix = false;
        result.or_else(|error| if error.is_syntax() { Ok(()) } else { Err(error) })
    }
}

/// Whether one word is a whole command line, with a statement that is plainly destructive.
fn holds_destructive_code(word: &str) -> bool {
    word.split([';', '&', '|']).take(MAX_WORDS).any(|statement| {
        let words = statement.split_whitespace().skip_while(|word| *word == "sudo");
        let words: Vec<_> = words.take(MAX_WORDS).map(str::to_owned).collect();
        words.split_first().is_some_and(|(program, args)| is_destructive(program, args))
    })
}
