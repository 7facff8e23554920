//! Secrets as they stand in ordinary output, and what only looks like them.

use super::{guard, samples};
use fastrand::Rng;
use hookbox_sdk::testing::{self, FakeHost};
use hookbox_sdk::{Rewrite, Verdict};

/// Each command of a list with its output. `{a32}` stands for 32 random characters of alphabet `a`.
fn calls(list: &str) -> Vec<(String, String)> {
    let mut random = Rng::with_seed(11);
    let mut pieces = list.split('{');
    let mut filled = format!("\n{}", pieces.next().unwrap());
    for piece in pieces {
        let is_field = |field: &str| field.len() > 1 && field.get(1..).is_some_and(|size| size.parse::<u16>().is_ok());
        match piece.split_once('}').filter(|(field, _)| is_field(field)) {
            Some((field, rest)) => filled.extend([&samples::characters(&mut random, field), rest]),
            None => filled.extend(["{", piece]),
        }
    }
    let calls = filled.split("\n$ ").skip(1).map(|call| call.split_once('\n').unwrap());
    calls.map(|(command, output)| (command.into(), format!("{output}\n"))).collect()
}

#[test]
fn secrets_in_ordinary_output_are_redacted() {
    let guard = guard("{}");
    let mut missed = Vec::new();
    for (command, marked) in calls(include_str!("outputs.txt")) {
        let output = marked.replace(['«', '»'], "");
        let redacted = guard.redacted_after(&command, &output).unwrap_or(output);
        let around: String = marked.split(['«', '»']).step_by(2).collect();
        for (secret, _) in marked.split('«').filter_map(|rest| rest.split_once('»')) {
            // Half of a secret is too much.
            let (start, end) = secret.split_at(secret.len() / 2);
            let is_left = |part: &str| redacted.contains(part) && !around.contains(part);
            if redacted.contains(secret) || secret.len() >= 10 && (is_left(start) || is_left(end)) {
                missed.push(format!("{command}: {secret}"));
            }
        }
    }
    assert_eq!(missed, [""; 0]);
}

#[test]
fn what_only_looks_like_a_secret_stays() {
    let guard = guard("{}");
    let mut touched = Vec::new();
    for (command, output) in calls(include_str!("harmless.txt")) {
        let redacted = guard.redacted_after(&command, &output).unwrap_or_default();
        touched.extend(
            redacted.lines().filter(|line| line.contains("[REDACTED")).map(|line| format!("{command}: {line}")),
        );
    }
    assert_eq!(touched, [""; 0]);
}

#[test]
fn a_chosen_password_stops_no_call() {
    let text = "curl -u ann:MapleGate42! -d 'password=MapleGate42!' localhost";
    for event in [testing::shell(text), testing::write("login.sh", text)] {
        assert_eq!(guard("{}").judge(&event).verdict, Verdict::NoOpinion);
    }
}

#[test]
fn known_values_are_redacted_unless_the_config_lets_them_pass() {
    let mut host = FakeHost::default();
    host.secrets.values.insert("UPSTREAM".into(), "quiet otter".into());
    let event = testing::after(testing::shell("npm start"), "é quiet otter é");
    let redacted = Some(Rewrite::Output("é [REDACTED:known-value] é".into()));
    assert_eq!(host.judge(&guard("{}"), &event).unwrap().rewrite, redacted);
    for config in [r#"{"ignoreKinds": ["known-value"]}"#, r#"{"allowValues": ["quiet*"]}"#] {
        assert_eq!(host.judge(&guard(config), &event).unwrap().rewrite, None);
    }
}

#[test]
fn the_user_hears_once_of_a_file_that_was_not_read() {
    let mut host = FakeHost::default();
    host.secrets.unread.push("`.env` was not read.".into());
    let message = || host.judge(&guard("{}"), &testing::after(testing::shell("ls"), "a")).unwrap().message;
    assert!(message().unwrap().contains("`.env` was not read."));
    assert_eq!(message(), None);
}

#[test]
fn any_cut_of_an_output_keeps_its_lines() {
    let (guard, mut random) = (guard("{}"), Rng::with_seed(12));
    let calls = calls(include_str!("outputs.txt"));
    for _ in 0..3000 {
        let mut output = String::new();
        for _ in 0..3 {
            let (_, piece) = random.choice(&calls).unwrap();
            let [one, other] = [(); 2].map(|()| piece.floor_char_boundary(random.usize(..=piece.len())));
            output += &piece[one.min(other)..one.max(other)].replace(['«', '»'], ["", "", "é"][random.usize(..3)]);
        }
        if let Some(redacted) = guard.redacted_after(&random.choice(&calls).unwrap().0, &output) {
            assert_eq!(redacted.split('\n').count(), output.split('\n').count());
        }
    }
}
