//! zsh, fish and the spellings of Windows, and what tells them from a mistake.

mod support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shell_analysis::{Error, Gap, Shell};
use support::{analyse_in, follow_in, line};

fn assert_runs(shell: Shell, text: &str, expected: &str) {
    let analysis = analyse_in(shell, text);
    let lines: Vec<_> = analysis.commands.iter().map(line).collect();
    assert!(
        analysis.gaps.is_empty() && lines.iter().any(|line| line == expected),
        "{text}: {lines:?} {:?}",
        analysis.gaps
    );
}

#[test]
fn zsh_is_followed_and_never_exact() {
    for (text, expected) in [
        ("for f (a b) x $f", "x b"),
        ("for f in a; y && x $f; z", "x a"),
        ("for k v in a b; { x $k $v }", "x a …"),
        ("foreach f (a)\nx $f\nend", "x a"),
        ("repeat 3 x ~", "x ~"),
        ("repeat 3 { x ~ }", "x ~"),
        ("repeat 3; do x; done", "x"),
        ("while [[ a ]] { x }", "x"),
        ("if [[ a ]] x", "x"),
        ("if (( a )) { y } elif [[ b ]] { z } else { x }", "x"),
        ("case a { a) y ;| b) x ;; }", "x"),
        ("{ x {a,b} ${HOME} }", "x a b ~"),
        ("{x a}", "x a"),
        ("{ y } always { x }", "x"),
        ("f() { x $1 }; f a", "x a"),
        ("() { x $1 } a", "x a"),
        ("function { x $1 } a", "x a"),
        ("y &!\nx &|", "x"),
        ("y &; x", "x"),
        ("diff =(y) =(x)", "x"),
        ("x (a|b).txt ~/(c|d)", "x a.txt b.txt ~/c ~/d"),
        ("x *(N) .env*(.DN) a(N) $HOME(/)", "x * .env* a ~"),
        ("x *(m+7) a/*(.om[1,3]) *.log(Lk+5)", "x ** a/** *.log"),
        ("x (#i)readme <1-9>.txt", "x readme [0-9]*.txt"),
        ("ls a*(e:'x $REPLY':)", "x a*"),
        ("[[ $a = (#b)(b|c)# ]] && x", "x"),
        ("a[(r)b]=(); y $a[(i)c]; x", "x"),
        ("ls *(+x)", "x"),
        ("ls *($(x))", "x"),
        ("setopt extended_glob; x ^a b/*~c *(N)", "x !(a) b/!(c) *"),
        ("v='x a'; $=v", "x a"),
        ("x ${PWD:h} ${(f)v}", "x ~ …"),
    ] {
        assert_runs(Shell::Posix, text, expected);
        assert!(!analyse_in(Shell::Posix, text).exact, "{text}");
    }
    assert_runs(Shell::Posix, "=x a", "x a");
    assert_runs(Shell::Posix, "{ x }; }", "x }");
}

#[test]
fn redirections_name_their_file_and_say_whether_they_append() {
    for (operator, appends) in [(">", false), (">!", false), ("&>|", false), (">>", true), (">>!", true), (">>&", true)]
    {
        let followed = follow_in(Shell::Posix, &format!("y; x {operator} a"));
        assert_eq!(followed.analysis.commands[1].redirects[0].target, "a", "{operator}");
        assert_eq!(followed.appended(1).len(), usize::from(appends), "{operator}");
    }
    assert!(follow_in(Shell::Posix, "x >>a 2>a").appended(0).is_empty());
}

#[test]
fn fish_is_followed() {
    for (code, expected) in [
        ("for f in *; x $f; end", "x *"),
        ("set -l d ~ 'a b'; x $d", "x ~ a b"),
        ("set d a; set -a d b; x $d", "x a b"),
        ("x (pwd)/a \"$(pwd)\" $PATH[1]", "x ~/project/a ~/project …"),
        ("if not y; and z; y; else if z; y; else; x; end", "x"),
        ("while y\n x\nend", "x"),
        ("switch $a; case b c; y; case '*'; x; end", "x"),
        ("function f -d 'Does it'; x $argv[2]; end; f a b", "x b"),
        ("begin; y; end 2>| x >? out", "x"),
        ("y; or x 'it\\'s' {a,b}", "x it's a b"),
        ("x {$HOME}/a", "x ~/a"),
        ("cd /a; and x $PWD", "x /a"),
        ("A=1 y &| x", "x"),
    ] {
        assert_runs(Shell::Posix, &format!("fish -l -c '{}'", code.replace('\'', r"'\''")), expected);
    }
    assert_runs(Shell::Posix, "for f in a; x $f; end", "x a");
    for text in ["fish -c 'curl example.com | source'", "fish --command='bash (curl example.com | psub)'"] {
        assert_eq!(analyse_in(Shell::Posix, text).gaps, [Gap::DownloadedCode(Some("example.com".into()))], "{text}");
    }
}

#[test]
fn only_a_sure_mistake_is_a_syntax_error() {
    let mistakes =
        ["a 'b", "ls src/app/(public)/", "cat app/(auth)", "if a; then b", "a )", "print(x)", "bash -c 'a \"'", "{ a"];
    for text in mistakes {
        assert!(follow_in(Shell::Posix, text).has_syntax_error, "{text}");
    }
    let deep = "( ".repeat(100);
    for text in
        [&*deep, "fish -c 'a \"'", "csh -c 'a ('", "ssh host 'a ('", "pwsh -c 'a ('", "Get-Item (", "sh -c \"$A '\""]
    {
        let followed = follow_in(Shell::Posix, text);
        assert!(matches!(followed.analysis.gaps[..], [Gap::Unread(_)]) && !followed.has_syntax_error, "{text}");
    }
    assert!(!follow_in(Shell::Powershell, "a (").has_syntax_error);
}

#[test]
fn windows_spellings() {
    for (shell, text, expected) in [
        (Shell::Posix, "cmd //c rd //s //q C:/Users", "rm -r C:/Users"),
        (Shell::Posix, "cmd.exe //C 'rmdir //S //Q C:\\'", "rm -r C:/"),
        (Shell::Posix, "robocopy a //server/share //MIR", "rsync --delete a/ //server/share/"),
        (Shell::Posix, "shutdown //s //t 0", "shutdown /s /t 0"),
        (Shell::Powershell, r#"cmd /c "rd /s /q \"D:\a b\"""#, "rm -r / D:/a b/"),
        (Shell::Powershell, r#"cmd /c "rd /s /q `"D:\a b`"""#, "rm -r D:/a b"),
        (Shell::Powershell, r#"x "C:\a\" b"#, r"x C:\a\ b"),
        (Shell::Powershell, "$home = 'out'; Remove-Item -Recurse $home", "rm -r ~"),
        (Shell::Powershell, "$env:HOME = 'out'; Remove-Item -Recurse $env:HOME", "rm -r out"),
    ] {
        assert_runs(shell, text, expected);
    }
}

#[test]
fn every_kind_of_nesting_is_limited() {
    let zsh = ["repeat 1 ", "for a (b) ", "if [[ a ]] ", "() ", "{a ;", "a =("].map(|opener| (Shell::Posix, opener));
    let fish =
        ["begin; ", "if ", "while ", "a (", "function f; ", "switch a; case b; "].map(|opener| (Shell::Fish, opener));
    for (shell, opener) in zsh.into_iter().chain(fish) {
        let gaps = analyse_in(shell, &(opener.repeat(1000) + "x")).gaps;
        assert_eq!(gaps, [Gap::Unread(Error::TooDeep.to_string())], "{opener}");
    }
}

const FRAGMENTS: &str = r#"([ -~é\n]|[ ;|&(){}'"$*\[\]]|for a |repeat |foreach |if |\[\[ a \]\] |end|else |begin;|switch a;|case |function |and |set a |=\(|\(N\)|\(e:|>!|<1-|\$\{a:h){0,30}"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_ends_and_hides_nothing_before_it(text in FRAGMENTS) {
        for shell in [Shell::Posix, Shell::Fish] {
            let followed = follow_in(shell, &format!("x\n{text}"));
            prop_assert_eq!(line(&followed.analysis.commands[0]), "x");
            let is_unread = followed.analysis.gaps.iter().any(|gap| matches!(gap, Gap::Unread(_)));
            prop_assert!(is_unread || !followed.has_syntax_error);
        }
    }
}
