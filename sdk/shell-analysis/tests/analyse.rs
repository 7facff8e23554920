//! What the analysis reports, apart from any rule.

mod support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shell_analysis::{Error, Gap, Shell, mark};

/// Each command as `program|arg|arg`, or else why the text could not be read.
fn commands(shell: Shell, text: &str) -> Result<Vec<String>, String> {
    let analysis = support::analyse_in(shell, text);
    if let Some(Gap::Unread(cause)) = analysis.gaps.last() {
        return Err(cause.clone());
    }
    let line = |command: &shell_analysis::Command| {
        command.args.iter().fold(command.program.to_string(), |line, arg| format!("{line}|{arg}"))
    };
    Ok(analysis.commands.iter().map(line).collect())
}

#[test]
fn words_expand_as_in_bash() {
    for (text, last) in [
        (r#"x 'a b' "c $HOME" d\ e $'f\x67'"#, "x|a b|c /home/user|d e|fg"),
        ("v='a b'; x $v \"$v\" '' $unset", "x|a|b|a b||…"),
        ("v=(a 'b c'); v+=(d); x \"${v[@]}\"", "x|a|b c|d"),
        ("x {a,b}{c,d} '{f,g}' {}", "x|ac|ad|bc|bd|{f,g}|{}"),
        ("x ~ '~' ~/a ${no:-b}", "x|/home/user|~|/home/user/a|b"),
        ("f() { x \"$2\" \"$@\"; }; f a 'b c'", "x|b c|a|b c"),
        ("v=a; (v=b); v=c true; echo | v=d; x $v", "x|a"),
        ("v=a; if t; then v=b; fi; x $v", "x|…"),
        ("cd /a && t & x $PWD", "x|/home/user/project"),
        ("x $(case a in a) echo b;; esac)", "x|b"),
        ("x \"$(cat <<'E'\nit's )\nE\n)\"", "x|it's )"),
        ("x a\\\r\n b\r\n", "x|a|b"),
    ] {
        let seen = commands(Shell::Posix, text).unwrap();
        assert_eq!(seen.last().unwrap(), last, "{text}");
    }
}

#[test]
fn rare_but_valid_bash_is_followed() {
    for text in [
        "select a in b; do x; done",
        "for ((i = 0; i < 3; i++)) { x; }",
        "((a); x)",
        "[[ a =~ ^(b|c)$ && -n $(x) ]]",
        "function f { x; }",
        "coproc name { x; }",
        "time { x; }",
        "exec {fd}>f; x",
        "case a in (b|c) ;& d) x ;;& esac",
        "cat <<-A <<B; y\n\ta\n\tA\n$(x)\nB",
        "ls !(a|b) && x",
        "a[`x`]=b y",
        "find . -maxdepth 0 -exec env -u + x \\;",
        "echo ${a//\\}/$(x)} $((1 << 2))",
    ] {
        let seen = commands(Shell::Posix, text);
        assert!(seen.is_ok_and(|seen| seen.contains(&"x".into())), "{text}");
    }
}

#[test]
fn malformed_shell_is_an_error() {
    for text in ["a 'b", "a \"b", "a $(b", "a `b", "a )", "if a; then b", "a &&", "a |", "a >", "fi", "a;; b"] {
        assert!(commands(Shell::Posix, text).is_err_and(|cause| cause.contains("syntax error")), "{text}");
    }
}

#[test]
fn every_kind_of_nesting_is_limited() {
    for opener in ["( ", "{ ", "$(", "\"$(", "${a:-", "<(", "if ", "f() ", "case a in a) ", "coproc ", "eval "] {
        let text = opener.repeat(1000) + "x";
        assert_eq!(commands(Shell::Posix, &text), Err(Error::TooDeep.to_string()), "{opener}");
    }
    for opener in ["(", "{", "\"$(", "$a = ", "iex "] {
        let text = opener.repeat(1000) + "x";
        assert_eq!(commands(Shell::Powershell, &text), Err(Error::TooDeep.to_string()), "{opener}");
    }
}

const FRAGMENTS: &str = r#"([ -~é\n]|[ ;|&(){}'"$`\\]|\$\(|\$\{|<<|if |for |case | in |do |done|eval |sh -c |find |xargs |python -c |rmtree\(|cmd /c |pwsh |del ){0,40}"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_ends_without_a_panic_and_quoted_is_only_text(text in FRAGMENTS) {
        for shell in [Shell::Posix, Shell::Fish, Shell::Powershell, Shell::Cmd] {
            let _ = commands(shell, &text);
        }
        let quoted = format!("x '{}'", text.replace('\'', r"'\''"));
        prop_assert_eq!(commands(Shell::Posix, &quoted), Ok(vec![format!("x|{}", mark::show(&text))]));
    }
}
