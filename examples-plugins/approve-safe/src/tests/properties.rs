//! Properties that hold for any approved command, however it is combined.

use super::{approves, examples};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const JOINERS: [&str; 5] = [" && ", " || ", "; ", " | ", "\n"];
const HARMFUL: [&str; 7] =
    ["rm a", "./a", "ls > a", "cat /etc/hosts", "sed -i p a", "git diff --output=a", "PATH=. ls"];

/// Pieces that are likely to upset a parser.
const PIECES: [&str; 48] = [
    "ls ", "cat ", "grep ", "rg ", "sed ", "awk ", "jq ", "find ", "git ", "xargs ", "cd ", "printf ", "bash -c ",
    "time ", "log ", "-exec ", "-e ", "-I", "-C ", "--", "-", "{}", r"\;", "s/", "/", "..", "~", "*", "[", "]", "(",
    ")", "'", "\"", "\\", "\n", " ", "|", "&", ";", "<", ">", "=", "%", "!", "é", "1", "a",
];

/// The examples that are one command, and so take a further word at their end.
fn plain_examples() -> impl Strategy<Value = String> {
    select(examples::all().into_iter().filter(|command| !command.contains([';', '&', '|'])).collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn approved_steps_can_be_joined(first in plain_examples(), joiner in select(&JOINERS), second in plain_examples()) {
        prop_assert!(approves(&[&first, joiner, &second].concat()));
    }

    #[test]
    fn one_harmful_step_spoils_the_whole(safe in plain_examples(), joiner in select(&JOINERS), harmful in select(&HARMFUL)) {
        prop_assert!(!approves(&[&safe, joiner, harmful].concat()));
        prop_assert!(!approves(&[harmful, joiner, &safe].concat()));
    }

    #[test]
    fn a_further_word_cannot_write_or_read_outside(
        safe in plain_examples(),
        word in select(&["--output=a", "--pre=a", "-delete=", "> a", "/etc/hosts", "../a", "'..'/a", "~/a", "/e*", ".git/config"]),
    ) {
        let prints_its_words = ["echo", "printf", "basename", "dirname", "tr ", "sleep", "which", "command"];
        prop_assume!(!prints_its_words.iter().any(|program| safe.starts_with(program)));
        prop_assert!(!approves(&[&safe, word].join(" ")));
    }

    #[test]
    fn any_text_is_judged_without_a_panic(start in 0..15_usize, pieces in prop::collection::vec(select(&PIECES), 0..8)) {
        approves(&[PIECES[start], &pieces.concat()].concat());
    }
}
