//! Script files, package scripts and make targets.

mod support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shell_analysis::limits::{MAX_SCRIPT_BYTES, MAX_SCRIPTS, MAX_STEPS};
use shell_analysis::{Error, Gap, ScriptKind};
use support::{line, scripts_of};

/// Every step, with `?` before one that is in doubt.
fn steps(text: &str, files: &[(&str, &str)]) -> String {
    let scripts = scripts_of(text, files);
    let steps = scripts.iter().flat_map(|script| &script.steps);
    let lines: Vec<_> =
        steps.map(|step| format!("{}{}", if step.is_certain { "" } else { "?" }, line(&step.command))).collect();
    lines.join("; ")
}

fn gaps(text: &str, files: &[(&str, &str)]) -> Vec<Gap> {
    scripts_of(text, files).into_iter().flat_map(|script| script.gaps).collect()
}

fn unread(error: Error) -> Gap {
    Gap::Unread(error.to_string())
}

#[test]
fn a_script_file_is_followed_however_it_is_started() {
    let files = [("a.sh", "x $1"), ("bin/b", "#!/usr/bin/env bash\nx $1"), ("c", "x $1"), ("d.fish", "x $argv[1]")];
    for text in [
        "bash a.sh v",
        "sh -eu ./a.sh v",
        "./a.sh v",
        "source a.sh v",
        ". ./a.sh v",
        "sudo timeout 5 bin/b v",
        "cd bin && ../a.sh v",
        "bash -s v < a.sh",
        "cat a.sh | sh -s v",
        "zsh c v",
        "sh -c \"$(cat a.sh)\" name v",
        "wrap bash a.sh v",
        "fish d.fish v",
        "bash -c './d.fish v'",
    ] {
        assert_eq!(steps(text, &files), "x v", "{text}");
    }
    for text in ["bash -n a.sh", "cat a.sh", "a.sh", "./c", "ssh host ./a.sh", "docker exec c sh a.sh", "bash no.sh"] {
        assert_eq!(steps(text, &files), "", "{text}");
    }
    assert_eq!(steps("echo '; y' >> a.sh; sh a.sh v", &files), "x v; y");
    assert_eq!(steps("echo y > a.sh; sh a.sh v", &files), "");
    assert_eq!(steps("pwsh -File a.ps1", &[("a.ps1", "rm -Recurse $HOME\nif ($a) { x }")]), "rm -r ~; ?x");
}

#[test]
fn only_what_is_sure_to_run_is_certain() {
    for (arguments, script, expected) in [
        ("", "f() { x; }; g() { y; }; g", "y"),
        ("", "f() { x \"$HOME\"; }; trap f EXIT; y", "y; x ~"),
        ("", "trap x INT ERR", "?x"),
        ("", "trap x EXIT; trap - EXIT", "?x"),
        ("", "trap x EXIT; exit 1; y", "x"),
        ("", "a && b || c; d", "a; b; ?c; d"),
        ("", "a || exit 1; b", "a; b"),
        ("", "a; if [ $? -ne 0 ]; then exit 1; fi; b", "a; b"),
        ("", "if [ -d out ]; then x; else y; fi", "x; ?y"),
        ("", "[ -f done ] && exit; x", "x"),
        ("", "if [ -n \"$CI\" ]; then x; fi", "?x"),
        ("", "if grep -q a b; then x; fi", "grep -q a b; ?x"),
        ("", "ask() { read a; [ $a = y ] || return 1; return 0; }; ask && x", "?x"),
        ("", "D=a; [ -n \"$CI\" ] && E=/; x $D $E", "x a …"),
        ("", "[ \"${FORCE:-0}\" = 1 ] && x; y", "y"),
        ("", "x \"$1\"/*", "x /*"),
        ("", "set -u; x \"$1\"/*", "x …/*"),
        ("", "x \"${1:?}\"/*; y", ""),
        ("", "die() { exit 1; }; [ $# -eq 1 ] || die; x", ""),
        ("v", "die() { exit 1; }; [ $# -eq 1 ] || die; x", "x"),
        ("up", "case $1 in down|nuke) x;; u*) y;; *) z;; esac", "y"),
        ("$V", "case $1 in down) x;; *) y;; esac", "?x; ?y"),
        (
            "-v --all",
            "A=0; while [[ $# -gt 0 ]]; do case $1 in --all) A=1;; esac; shift; done; [[ $A == 1 ]] && x",
            "x",
        ),
        ("-v", "A=0; for a in \"$@\"; do [ $a = --all ] && A=1; done; [ $A = 1 ] && x", ""),
        ("", "for a in \"$@\"; do x; done; while getopts a o; do y; done", ""),
        ("", "while true; do x; done; y", "x; y"),
        ("", "if [[ \"${BASH_SOURCE[0]}\" == \"$0\" && ! -z a ]]; then x; fi", "x"),
        ("", "(exit 1); x", "x"),
        ("", "A=a; B=b; f() { local A; A=c; B=d; }; f; x $A $B", "x a d"),
        (
            "-d v w",
            "while getopts ad: o; do case $o in a) x;; d) y $OPTARG;; esac; done; shift $((OPTIND - 1)); z $1",
            "y v; z w",
        ),
        ("-ad", "while getopts ad o; do case $o in a) x;; esac; done", "?x"),
    ] {
        assert_eq!(steps(&format!("bash a.sh {arguments}"), &[("a.sh", script)]), expected, "{script}");
    }
}

#[test]
fn a_script_knows_its_own_folder() {
    for script in [
        "cd \"$(dirname \"$0\")/..\"; rm out",
        "D=$(cd -- \"$(dirname -- \"${BASH_SOURCE[0]}\")\" &>/dev/null && pwd); rm \"$D/../out\"",
        "rm \"${0%/*}/../out\"",
        "rm ${0:A:h:h}/out",
    ] {
        let scripts = scripts_of("cd /tmp && sh ~/project/src/a.sh", &[("src/a.sh", script)]);
        let last = &scripts[0].steps.last().unwrap().command;
        assert_eq!(last.paths[0].resolved, "/home/user/project/out", "{script}");
    }
}

#[test]
fn each_command_belongs_to_the_file_that_spells_it() {
    let files = [("a.sh", ". ./lib.sh; one; tidy; ./b.sh"), ("lib.sh", "tidy() { two; }"), ("b.sh", "three; tidy")];
    let scripts = scripts_of("ls; sed -i s/a/b/ b.sh; chmod +x a.sh; ./a.sh", &files);
    let seen: Vec<_> = scripts.iter().map(|script| (&*script.name, script.steps.len(), script.is_rewritten)).collect();
    assert_eq!(seen, [("a.sh", 2, false), ("lib.sh", 1, false), ("b.sh", 2, true)]);
    assert_eq!(scripts[1].file, "/home/user/project/lib.sh");
    assert!(scripts.iter().all(|script| script.kind == ScriptKind::File && script.caller.written == "./a.sh"));
}

#[test]
fn no_value_of_a_file_of_secrets_is_handed_over() {
    let secret = "hunter2";
    let settings = format!("A={secret}\nexport B=\"/{secret}/x\"\n");
    let uses = "x $A $B \"$DB_PASSWORD\" <<< $A";
    let (own, sourcing) = (format!("DB_PASSWORD={secret}; A=1 {uses}"), format!(". $1; {uses}"));
    let key = format!("-----BEGIN KEY-----\n{secret}\n");
    let files = [
        (".env", &*settings),
        (".env.sh", &key),
        ("settings.sh", &settings),
        ("settings.mk", &settings),
        ("key.pem", &key),
        ("/home/user/.ssh/id_rsa", &key),
        ("own.sh", &own),
        ("a.sh", &sourcing),
        ("Makefile", "include .env settings.mk\nall:\n\tx $(A)"),
    ];
    for text in [
        "source .env; ./own.sh $A",
        "source settings.sh; ./own.sh $A $B",
        "./a.sh .env",
        "./a.sh settings.sh",
        "bash .env.sh; bash key.pem; bash ~/.ssh/id_rsa; . ~/.ssh/id_rsa; ./own.sh",
        "make",
    ] {
        let shown = format!("{:?}", scripts_of(text, &files));
        assert!(shown.contains("\"x\"") && !shown.contains(secret), "{text}: {shown}");
    }
    let files = [("a.sh", ". ./paths.sh; x $A $B"), ("paths.sh", "A=$HOME/data; B=/var/lib/app")];
    assert_eq!(steps("./a.sh", &files), "x ~/data /var/lib/app");
}

const PACKAGE: &str = r#"{"scripts": {"test": "t", "reset": "r", "prereset": "before", "postreset": "after",
    "all": "npm test && yarn db:a", "db:a": "a", "db:b": "b", "each": "run-s db:*", "postinstall": "i", "link": "l",
    "again": "npm run again", "file": "sh a.sh"}}"#;

#[test]
fn package_scripts_run_as_their_managers_run_them() {
    let web = r#"{"scripts": {"test": "web"}}"#;
    let files = [("package.json", PACKAGE), ("packages/web/package.json", web), ("a.sh", "x")];
    for (text, expected) in [
        ("npm test", "t"),
        ("cd src && npm t -- --watch 'a b'", "t --watch a b"),
        ("npm run -s reset --force", "before; r; after"),
        ("npm run reset --ignore-scripts", "r"),
        ("pnpm reset --force", "before; r --force; after"),
        ("bun run reset", "before; r; after"),
        ("node --run reset", "r"),
        ("yarn all", "npm test; yarn db:a; t; a"),
        ("npm run each", "run-s db:*; a; b"),
        ("npm run file", "sh a.sh; x"),
        ("npm ci", "i"),
        ("npm run again", "npm run again; npm run again"),
        ("npm test -w packages/web", "web"),
        ("npm --prefix packages/web test", "web"),
        ("pnpm --filter @shop/web test", "web"),
        ("yarn workspace web test", "web"),
        ("npm install left-pad; npm ci --ignore-scripts; npm reset; yarn link; bun test; npm run; npm run no", ""),
    ] {
        assert_eq!(steps(text, &files), expected, "{text}");
    }
    let scripts = scripts_of("cd src; npm test", &files);
    assert_eq!(scripts[0].steps[0].command.cwd, "/home/user/project");
    let written = scripts_of(r#"echo '{"scripts": {"a": "x"}}' > package.json; npm run a"#, &files);
    assert!(written[0].is_rewritten && written[0].steps[0].command.program == "x");
}

#[test]
fn make_runs_prerequisites_and_fills_in_variables() {
    let makefile = "\
OUT ?= build # the output
ALL := $(OUT) cache
ALL += $(LATE)
LATE = late
include more.mk
define both
a
b
endef
.PHONY: first
first: ; @f $@
clean: first one
\t-@$(RM) -r $(ALL) \\
\t  $$HOME $(UNSET)

\tcd src
\tx $(CURDIR) $(shell date)
one two:
\t$(both)
deep:
\t$(MAKE) -C src
choose:
ifeq ($(OUT),build)
\tx
else
\ty
endif
ifdef CI
\tz
endif
db-%:
\tx $*
guarded:
\t@test -n \"$(OUT)\" || exit 1
\tx
";
    let files = [("Makefile", makefile), ("more.mk", "more:\n\tm"), ("src/Makefile", "all:\n\tinner")];
    for (text, expected) in [
        ("make first", "f first"),
        ("make", "m"),
        ("make -j 4 clean", "f first; a; b; rm -f -r build cache late ~ …; x ~/project …"),
        ("make two one two", "a; b; a; b"),
        ("make deep", "make -C src; inner"),
        ("make -f src/Makefile", "inner"),
        ("make choose", "x; ?z"),
        ("make choose OUT=/", "y; ?z"),
        ("OUT=/ make choose", "y; ?z"),
        ("make db-a", "x a"),
        ("make guarded", "x"),
        ("make guarded OUT=", ""),
        ("make -n clean; make missing", ""),
    ] {
        assert_eq!(steps(text, &files), expected, "{text}");
    }
}

#[test]
fn a_limit_or_a_mistake_is_a_gap_of_its_script() {
    let large = "#".repeat(MAX_SCRIPT_BYTES + 1);
    assert_eq!(gaps("./a.sh", &[("a.sh", &large)]), [unread(Error::ScriptTooLarge)]);
    assert_eq!(gaps("./a.sh", &[("a.sh", &"x\n".repeat(MAX_STEPS + 1))]), [unread(Error::TooManySteps)]);
    assert_eq!(gaps(&"./a.sh;".repeat(MAX_SCRIPTS + 1), &[("a.sh", "")]), [unread(Error::TooManyScripts)]);
    assert_eq!(gaps("npm test", &[("package.json", "{")]), [unread(Error::Expected("JSON"))]);
    for text in ["pnpm -r test", "yarn workspace other test"] {
        assert_eq!(gaps(text, &[("package.json", PACKAGE)]), [unread(Error::UnknownPackages)], "{text}");
        assert_eq!(steps(text, &[("package.json", PACKAGE)]), "", "{text}");
    }
    assert_eq!(gaps("make", &[("Makefile", "A = $(A)\nall:\n\t$(A)")]), [unread(Error::TooDeep)]);

    let chain: Vec<_> = (0..20).map(|number| (format!("{number}.sh"), format!("./{}.sh", number + 1))).collect();
    let chain: Vec<_> = chain.iter().map(|(name, text)| (&**name, &**text)).collect();
    assert_eq!(gaps("./0.sh", &chain), [unread(Error::ScriptsTooDeep)]);

    assert_eq!(steps("./a.sh; ./b.sh", &[("a.sh", "x\ny '"), ("b.sh", "z")]), "x; z");
    let download = "curl https://example.com | sh";
    assert_eq!(gaps("./a.sh", &[("a.sh", download)]), [Gap::DownloadedCode(Some("https://example.com".into()))]);
    assert_eq!(gaps("./a.sh", &[("a.sh", &format!("which x || {download}"))]), []);
}

const SCRIPT: &str = r#"([ -~é\n]|[ ;\n]|\. \./a\.sh;|\./a\.sh;|make;|npm t;|exit;|return;|shift;|f\(\) \{ |\};|f;|trap f EXIT;|while true; do |done;|if \[ \$1 \]; then |fi;|set -- a "\$@";|\$\(|\)){0,30}"#;
const MAKEFILE: &str = r"([ -~é]|\n|\n\t|a:|a|A ?[:+?]?=|\$\(A\)|\$\(|\)|\$|ifeq \(|,|else|endif|define A|endef|include Makefile|make|\./a\.sh){0,40}";

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_scripts_end_within_the_limits(script in SCRIPT, makefile in MAKEFILE) {
        let package = serde_json::json!({"scripts": {"test": script}}).to_string();
        let files = [("a.sh", &*script), ("Makefile", &makefile), ("package.json", &package)];
        let scripts = scripts_of("./a.sh a b; make; npm test", &files);
        prop_assert!((1..=MAX_SCRIPTS).contains(&scripts.len()));
        prop_assert!(scripts.iter().map(|script| script.steps.len()).sum::<usize>() <= MAX_STEPS);
    }
}
