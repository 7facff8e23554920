use super::{guard, samples};
use crate::KINDS;
use fastrand::Rng;

const SURROUNDINGS: &[(&str, &str)] = &[
    ("", ""),
    ("KEY=", "\r\nOTHER=1\r\n"),
    ("é \"", "\" é"),
    ("first\\n", "\\nlast"),
    ("\x1b[01;31m\x1b[K", "\x1b[m"),
    ("?q=a%20", " "),
    ("It is ", ". Next"),
];

#[test]
fn every_kind_has_a_sample() {
    let samples = samples::all(&mut Rng::with_seed(0));
    for kind in KINDS.iter().filter(|kind| !kind.is_only_in_output()) {
        assert!(samples.iter().any(|s| s.kind == kind.id), "{}", kind.id);
    }
}

#[test]
fn every_sample_is_redacted_wherever_it_stands() {
    let (guard, mut random) = (guard("{}"), Rng::with_seed(7));
    for (before, after) in SURROUNDINGS.iter().cycle().take(140) {
        for sample in samples::all(&mut random) {
            let text = format!("{before}{}{after}", sample.text);
            let redacted = guard.redacted(&text).expect(&text);
            let mark = format!("[REDACTED:{}]", sample.kind);
            assert!(redacted.contains(&mark), "{text} became {redacted}");
            assert!(!redacted.contains(&sample.core), "{text} became {redacted}");
            assert_eq!(redacted.split('\n').count(), text.split('\n').count());
            assert_eq!(guard.redacted(&redacted), None, "{redacted}");
        }
    }
}

#[test]
fn all_secrets_in_one_text_are_redacted() {
    let samples = samples::all(&mut Rng::with_seed(3));
    let text: Vec<_> = samples.iter().map(|sample| sample.text.as_str()).collect();
    let redacted = guard("{}").redacted(&text.join("\n")).unwrap();
    for sample in &samples {
        assert!(!redacted.contains(&sample.core), "{}", sample.text);
    }
}

#[test]
fn only_the_secret_changes() {
    let text = format!("a\r\nTOKEN={} # é\r\n", samples::github_token());
    let expected = "a\r\nTOKEN=[REDACTED:github-token] # é\r\n";
    assert_eq!(guard("{}").redacted(&text).unwrap(), expected);
}

#[test]
fn placeholders_pass() {
    let guard = guard("{}");
    let filled = [
        format!("ghp_{}", "x".repeat(36)),
        format!("ghp_{}", "0123456789abcdefghijklmnopqrstuvwxyz"),
        format!("ghp_{}", "putyourpersonalaccesstokenrighthere1"),
        format!("dapi{}", "deadbeef".repeat(4)),
        format!("AKIA{}", "IOSFODNN7EXAMPLE"),
    ];
    let typed = [
        "sk-ant-api03-your-key-goes-here-and-is-rather-long",
        "xoxb-YOUR-SLACK-BOT-TOKEN-GOES-HERE",
        "hf_LoadPretrainedModelFromLocalCacheDir",
        "aws_secret_access_key = os.environ['AWS_SECRET_ACCESS_KEY']",
        "postgres://user:password@db.acme.io/app",
        "postgres://app:${DB_PASSWORD}@db.acme.io/app",
        "postgres://${DB_USER:-app}:${DB_PASS:-app}@db.acme.io/app",
        "postgres://app:$DB_PASSWORD@db.acme.io/app",
        "postgres://app:<password>@db.acme.io/app",
        "postgres://app:password123@localhost/app",
        "postgres://shop:shopping@localhost/app",
        "https://x-access-token:YOUR_GITHUB_TOKEN@github.com/a/b",
        "https://me:********@acme.io",
        "https://acme.io:8080?to=ann@acme.io",
        "git+ssh://git@github.com:acme/app.git",
        "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) strip('-----END PRIVATE KEY-----')",
        "-----BEGIN RSA PRIVATE KEY-----\nMIIEpAIBAAKCAQEA...\n-----END RSA PRIVATE KEY-----",
    ];
    for text in filled.iter().map(String::as_str).chain(typed) {
        assert_eq!(guard.redacted(text), None, "{text}");
    }
}

#[test]
fn a_random_value_is_a_secret_only_under_a_name_for_one() {
    let (guard, mut random) = (guard("{}"), Rng::with_seed(4));
    let value = samples::characters(&mut random, "h40");
    let is_redacted = |line: &str| guard.redacted(&line.replace('@', &value)).is_some();
    for line in [
        "./.env:3:JWT_SECRET=@",
        "APP_KEY=base64:@",
        "  client_secret: '@'",
        "<password>@</password>",
        "define('DB_PASSWORD', '@');",
        "serve --api-key @",
        "machine a login b password @",
        "//registry/:_authToken=@",
    ] {
        assert!(is_redacted(line), "{line}");
    }
    for line in [
        "\"NextToken\": \"@\"",
        "csrf_token=@",
        "sort_key = @",
        "STRIPE_PUBLISHABLE_KEY=@",
        "token = 0x@",
        "the token @ expired",
        "password = pbkdf2$1000$@$@",
        "token = base64UrlEncode2Sha256(@)",
        "accessToken: response.data.oauth2AccessToken,",
        "JWT_SECRET=change-me-in-production-1234",
    ] {
        assert!(!is_redacted(line), "{line}");
    }
}

#[test]
fn hashes_and_certificates_pass() {
    let (guard, mut random) = (guard("{}"), Rng::with_seed(5));
    for _ in 0..2000 {
        let [sha1, sha256, sha512, line] =
            ["h40", "h64", "b86", "b64"].map(|field| samples::characters(&mut random, field));
        let text = format!(
            "commit {sha1}\nchecksum = \"{sha256}\"\n\"integrity\": \"sha512-{sha512}==\"\n\
             -----BEGIN CERTIFICATE-----\n{line}\n{line}\n-----END CERTIFICATE-----\n"
        );
        assert_eq!(guard.redacted(&text), None);
    }
}

#[test]
fn any_jumble_of_anchors_keeps_its_lines() {
    let (guard, mut random) = (guard("{}"), Rng::with_seed(9));
    let mut pieces: Vec<String> = samples::all(&mut random).into_iter().map(|s| s.text).collect();
    let glue = ["\n", "é", "→", "\\", "@", ":", "-", " ", "-----END PRIVATE KEY"];
    pieces.extend(glue.repeat(15).into_iter().map(String::from));
    for _ in 0..5000 {
        let mut text = String::new();
        for _ in 0..8 {
            let piece = random.choice(&pieces).unwrap();
            let cut = piece.floor_char_boundary(random.usize(..=piece.len()));
            text += [&piece[..cut], &piece[cut..], piece][random.usize(..3)];
        }
        if let Some(redacted) = guard.redacted(&text) {
            assert_eq!(redacted.split('\n').count(), text.split('\n').count());
        }
    }
}
