//! The notation of patterns.

mod support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shell_analysis::Match::{self, Maybe, No, Yes};
use shell_analysis::{Pattern, Shell};

fn test(pattern: &str, text: &str) -> Match {
    Pattern::parse(pattern).unwrap().test_all(&support::analyse_in(Shell::Posix, text))
}

#[track_caller]
fn check(pattern: &str, expected: Match, texts: &[&str]) {
    for text in texts {
        assert_eq!(test(pattern, text), expected, "`{pattern}` on: {text}");
    }
}

#[test]
fn options_match_however_they_are_spelt() {
    let pattern = "git commit --no-verify|-n";
    check(pattern, Yes, &["git commit -anm x", "git -C a -c b=c commit -m x --no-veri", "GIT.exe commit . -n"]);
    check(pattern, No, &["git commit -m -n", "git commit -mnew", "git commit -auno", "git commit -- -n"]);
    check(pattern, No, &["git log -n 3 --grep commit", "git commit --no-edit", "echo git commit -n"]);
    check("git push --force-with-lease", No, &["git push --force"]);
    check("git commit --allow-empty", No, &["git commit --all"]);
    check("rm -rf", Yes, &["rm -fr a", "rm a -r -v -f"]);
    check("rm -rf", No, &["rm -r a"]);
}

#[test]
fn operands_match_past_the_values_of_options() {
    let pattern = "npm|pnpm|yarn publish";
    check(
        pattern,
        Yes,
        &["npm -w web publish", "pnpm -r publish", "npm --unknown a publish", "yarn workspace a publish"],
    );
    check(pattern, No, &["npm -s run publish", "npm -w publish test", "npm view a publish"]);
    check("git push ... main|*:main", Yes, &["git push -u origin main", "git push origin a HEAD:main"]);
    check("git push * $", Yes, &["git push -u origin", "git push -o a origin"]);
    check("git push * $", No, &["git push", "git push origin a"]);
    check("npm publish !--dry-run", No, &["npm publish --dry-run"]);
    check("cargo add", Yes, &["cargo +nightly add a"]);
    check("./Deploy.sh PROD", Yes, &["bin/deploy.sh prod"]);
}

#[test]
fn an_option_can_name_its_value() {
    let pattern = "kubectl|x --context=*prod*|-n=live";
    check(pattern, Yes, &["kubectl get a --context eu-Prod-1", "x --context=prod", "x -nlive", "kubectl -n live get"]);
    check(pattern, No, &["kubectl --context dev get prod"]);
    check(pattern, Maybe, &["kubectl --context \"$C\" get"]);
}

#[test]
fn what_is_unknown_may_match_only_where_it_could() {
    let pattern = "npm publish";
    check(pattern, Maybe, &["npm $A", "npm pub$A", "$A", "np$A publish", "eval \"$A\"", "curl a.test | sh", "a '"]);
    check(pattern, No, &["npm run $A", "npm x$A", "git $A", "python$A publish", ". ./env.sh", "npm --tag $A test"]);
    check(pattern, Yes, &["npm publish $A", "$A; npm publish"]);
    check("git commit -n", Maybe, &["git commit $A", "git commit -$A", "git $A"]);
    check("git commit -n", No, &["git commit -m \"$A\"", "git commit src/$A", "git commit -- $A", "git log $A"]);
}

#[test]
fn a_pattern_that_could_never_match_is_refused() {
    for (pattern, problem) in [
        (" ", "names no program"),
        ("--force", "start with a program"),
        ("A=1 npm", "start with a program"),
        ("npm | pnpm", "without spaces"),
        ("cd a && rm", "shell syntax"),
        ("git commit -m 'a'", "shell syntax"),
        ("rm <file>", "shell syntax"),
        ("git commit \u{2014}no-verify", "plain ASCII"),
        ("rm a*b", "start or the end"),
        ("git push -f|force", "mixes"),
        ("git push $ main", "after `$`"),
    ] {
        let error = Pattern::parse(pattern).unwrap_err();
        assert!(error.contains(problem), "{pattern}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// The value of a known option is taken to stay one word, so those are left out.
    #[test]
    fn hiding_a_word_of_a_match_never_makes_it_pass(
        pattern in prop::sample::select(vec!["git push ... main", "git push -f|--force", "git push * $", "git push origin rel*"]),
        words in prop::collection::vec(prop::sample::select(vec!["origin", "main", "release", "-f", "-u", "--force"]), 0..5),
        hidden in 0..7_usize,
    ) {
        let mut words = [vec!["git", "push"], words].concat();
        if test(pattern, &words.join(" ")) == Yes {
            let index = hidden % words.len();
            words[index] = "$X";
            prop_assert_ne!(test(pattern, &words.join(" ")), No);
        }
    }

    #[test]
    fn any_pattern_is_refused_or_tested_without_a_panic(pattern in r"(git |[a-c*|!=$é -]|\.\.\. ){0,20}", text in r"(git |[a-c*é=$ -]){0,20}") {
        if let Ok(pattern) = Pattern::parse(&pattern) {
            pattern.test_all(&support::analyse_in(Shell::Posix, &text));
        }
    }
}
