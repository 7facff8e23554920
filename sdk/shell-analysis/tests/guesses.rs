//! What the words do not say outright: unknown wrappers, steps that may fail, quoted wildcards and names as text.

mod support;

use shell_analysis::{Access, Shell};
use support::{analyse_in, line};

fn lines(text: &str) -> Vec<String> {
    let analysis = analyse_in(Shell::Posix, text);
    assert_eq!(analysis.gaps, [], "{text}");
    analysis.commands.iter().map(line).collect()
}

#[test]
fn a_destructive_command_is_seen_behind_any_word() {
    for command in ["rm -rf ~", "git reset --hard", "terraform destroy", "dd if=a of=/dev/sda"] {
        for wrapper in [
            "wrap @",
            "./bin/with-env --profile test prod @",
            "wrap sudo -E @",
            "wrap bash -c '@'",
            "wrap --exec 'cd . && @'",
            "cargo watch -- @",
            "wrap add -- @",
            "rtk proxy @",
            "devcontainer exec --workspace-folder . @",
            "arch -x86_64 @",
            "xcrun --sdk macosx @",
            "parallel bash -c '@' ::: a",
            "hyperfine -w 1 ls '@'",
        ] {
            let text = wrapper.replace('@', command);
            let seen = lines(&text);
            assert!(seen.iter().any(|line| line.replace("/home/(remote user)", "~") == command), "{text}: {seen:?}");
        }
    }
    assert!(!analyse_in(Shell::Posix, "wrap rm -r a").exact);
}

#[test]
fn words_that_are_text_or_a_subcommand_are_no_command() {
    for text in [
        "echo rm -rf /",
        "grep -r rm -r .",
        "man git reset --hard",
        "git commit -m 'rm -rf /'",
        "git rm -r src",
        "docker rm -f a",
        "aws s3 rm --recursive s3://a",
        "gh search code rm -rf /",
        "tool explain rm -rf /",
        "tool echo rm -rf /",
        "tool git rm -r src",
        "tool rm name",
        "tool 'rm -rf /'",
        "tool git status",
    ] {
        assert_eq!(lines(text).len(), 1, "{text}");
    }
    assert_eq!(lines("tool -c \"rm -r it's\"").len(), 1);
}

#[test]
fn a_value_that_nothing_checks_may_be_empty() {
    let may_empty_root = |text| lines(text).iter().any(|line| line.starts_with("rm -rf …/"));
    for text in [
        r#"d=$(mktemp -d); rm -rf "$d"/*"#,
        r#"d="$(mktemp -d)" && cp a $d; sudo rm -rf $d/etc"#,
        "d=`realpath out` || true\nrm -rf ${d}/*",
        r#"d=$(cd out && pwd); trap 'rm -rf "$d"/*' EXIT"#,
    ] {
        assert!(may_empty_root(text), "{text}");
    }
    for text in [
        r#"d=$(mktemp -d); rm -rf "$d" "$d/out""#,
        r#"d=$(mktemp -d) && rm -rf "$d"/*"#,
        r#"d=$(mktemp -d) || exit; rm -rf "$d"/*"#,
        r#"set -e; d=$(mktemp -d); rm -rf "$d"/*"#,
        r#"d=$(mktemp -d); rm -rf "${d:?}"/*"#,
        r#"d=$(mktemp -d); [ -d "$d" ] && rm -rf "$d"/*"#,
        r#"d=$(mktemp -d); [[ -n $d ]] || exit; rm -rf "$d"/*"#,
        r#"if d=$(mktemp -d); then rm -rf "$d"/*; fi"#,
    ] {
        assert!(!may_empty_root(text), "{text}");
    }
}

#[test]
fn a_quoted_wildcard_matches_only_itself_unless_something_expands_it() {
    for (text, last) in [
        (r#"rm -rf '/et?' \* "a/"*"#, "rm -rf /et[?] [*] a/*"),
        (r#"for f in *; do rm "$f"; done"#, "rm *"),
        ("eval rm '*'", "rm *"),
        ("ssh host rm '/*'", "rm /*"),
        ("rimraf '*'", "rimraf *"),
    ] {
        assert_eq!(lines(text).last().unwrap(), last, "{text}");
    }
}

#[test]
fn a_name_that_is_searched_for_or_saved_to_is_not_read() {
    for (text, expected) in [
        ("gh search code .env", None),
        ("gh issue list --search .env", None),
        ("npm search .env", None),
        ("vercel env pull .env", Some(Access::Write)),
        ("gh gist create .env", Some(Access::Read)),
        ("tool search x .env", Some(Access::Read)),
    ] {
        let analysis = analyse_in(Shell::Posix, text);
        let access = analysis.commands[0].paths.iter().find(|path| path.written == ".env").map(|path| path.access);
        assert_eq!(access, expected, "{text}");
    }
}
