//! What is known of each command beyond its words.

mod support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shell_analysis::{Analysis, Command, Machine, Piece, Shell, Word, host_of};

fn analyse(text: &str) -> Analysis {
    support::analyse_in(Shell::Posix, text)
}

fn last(text: &str) -> Command {
    analyse(text).commands.pop().unwrap()
}

#[test]
fn paths_are_listed_with_their_access_and_resolved() {
    for (text, expected) in [
        ("cat a link/b > c 2>/dev/null", "Write ./c, Read ./a, Read /data/b"),
        ("cd src && sudo rm -rf ../x", "Delete ./x"),
        ("cp a src", "Read ./a, Write ./src/a"),
        ("cp a b", "Write ./b, Read ./a"),
        ("mv a b/", "Read ./a, Delete ./a, Write ./b/a"),
        ("sed -i s/a/b/ f && head -n 5 g", "Write ./f, Read ./g"),
        ("mkdir -p m; wc -l f; grep -q x g", "Write ./m, Read ./f, Read ./g"),
        ("npm publish; ls secrets; echo a/b; git checkout main", ""),
        ("python tools/x.py", "Read ./tools/x.py"),
        ("git -C a -C b rm c > log", "Write ./log, Delete ./a/b/c"),
        ("git restore --staged --worktree a; git restore --staged b; git checkout -b v1.2", "Write ./a"),
        ("git checkout HEAD~1 src; prettier --write src; prettier --check src", "Write ./src, Write ./src"),
        ("tar czf a.tgz b.c; tar -cf d.tar; zip e.zip", "Write ./a.tgz, Read ./b.c, Write ./d.tar, Write ./e.zip"),
        ("wget -P d a.test/b.sh?c; curl -fsO a.test/e; wget -qO- a.test/f", "Write ./d/b.sh, Write ./e"),
        ("grep -e false a", "Read ./a"),
        ("{ a; b; } >> log; > empty", "Write ./log, Write ./empty"),
        ("echo x >&2 >&1x", "Write ./1x"),
    ] {
        let paths = analyse(text).commands.into_iter().flat_map(|command| command.paths).filter(|path| !path.is_guess);
        let shown: Vec<_> = paths.map(|path| format!("{:?} {}", path.access, path.resolved)).collect();
        assert_eq!(shown.join(", ").replace("/home/user/project", "."), expected, "{text}");
    }
}

#[test]
fn addresses_are_listed_only_where_they_are_fetched() {
    for (text, expected) in [
        ("curl example.org/x", "http://example.org/x"),
        ("curl -sSL -H 'Referer: https://a.test' -o out.txt --url https://b.test", "https://b.test"),
        ("wget -qO- -U agent c.test:8080 https://d.test", "http://c.test:8080 https://d.test"),
        ("http POST :3000/a name=b", "http://localhost:3000/a"),
        ("git clone git@e.test:a/b.git c", "ssh://git@e.test/a/b.git"),
        ("pip install -i https://f.test/simple git+https://g.test/a", "https://f.test/simple https://g.test/a"),
        ("npm i --registry=https://h.test @a/b@https://i.test/b.tgz", "https://h.test https://i.test/b.tgz"),
        ("python -c 'import requests; requests.get(\"https://j.test\")'", "https://j.test"),
        (
            "uv run --with git+https://k.test/a https://l.test/b.py https://m.test",
            "https://k.test/a https://l.test/b.py",
        ),
        ("git clone build:repo; git clone C:/repo; git archive HEAD:docs", "ssh://build/repo"),
        ("curl -K list; pip install -i $A b; git fetch $A; docker rm $A; git push origin $A", "… … …"),
        ("echo https://a.test; git commit -m https://a.test; git push origin a.b:main; curl file:///a", ""),
    ] {
        let urls: Vec<_> =
            analyse(text).commands.iter().flat_map(|command| &command.urls).map(Word::to_string).collect();
        assert_eq!(urls.join(" "), expected, "{text}");
    }
}

#[test]
fn a_host_is_what_would_be_contacted() {
    for (url, host) in [
        ("https://User:pw@Example.ORG.:8443/a@b", Some("example.org")),
        ("https://a.test@b.test", Some("b.test")),
        ("https://a.test#@b.test", Some("a.test")),
        ("http://[::1]:80/", Some("::1")),
        ("a.test/x?u=https://b.test", Some("a.test")),
        ("https://a.test\\@b.test", None),
    ] {
        assert_eq!(host_of(&url.into()).as_deref(), host, "{url}");
    }
    assert_eq!(host_of(&last("curl https://a.test/$X").urls[0]).as_deref(), Some("a.test"));
    assert_eq!(host_of(&last("curl https://a.test$X").urls[0]), None);
}

#[test]
fn what_is_unknown_is_a_typed_piece() {
    let command = last("x a$B/c $(curl https://a.test/v) <(echo d) $(find src -name '*.rs')");
    let pieces: Vec<_> = command.args.iter().map(Word::pieces).collect();
    let text = |text: &str| Piece::Text(text.into());
    assert_eq!(pieces[0], [text("a"), Piece::Unknown, text("/c")]);
    assert_eq!(pieces[1], [Piece::Download(Some("https://a.test/v".into()))]);
    assert_eq!(pieces[2], [Piece::Pipe]);
    assert_eq!(pieces[3], [text("src/"), Piece::SomeEntries, text("/*.rs")]);
    for word in &command.args {
        assert_eq!(word.known(), None);
        assert_eq!(&Word::from_pieces(word.pieces()), word);
    }
}

#[test]
fn assignments_machines_and_the_branch_are_followed() {
    for (text, expected) in [
        ("A=1 sudo env B=2 x", "A=1 B=2"),
        ("A=1 y; B=2; x", ""),
        ("export A=1; B=2; export B; PATH=/b; x", "A=1 B=2 PATH=/b"),
        ("(export A=1); x", ""),
    ] {
        let shown: Vec<_> = last(text).assignments.iter().map(|set| format!("{}={}", set.name, set.value)).collect();
        assert_eq!(shown.join(" "), expected, "{text}");
    }
    assert_eq!(last("ssh host x").machine, Machine::Remote);
    assert_eq!(last("x $(git branch --show-current)").args, ["main"]);
    assert!(last("git switch b && x $(git branch --show-current)").args[0].is_unknown());
}

#[test]
fn the_flags_say_how_much_is_known() {
    for (text, understood, exact) in [
        ("cd src && A=1 grep -n 'a$' *.rs 2>&1 | (sort; wc) || true", true, true),
        ("source .venv/bin/activate && bash run.sh", true, true),
        ("v=a; x $v", true, false),
        ("x $(date)", true, false),
        ("x {1..3}", true, false),
        ("x $'a'", true, false),
        ("x *(e:y:)", true, false),
        ("x\r#; y", true, false),
        ("export -p", true, false),
        ("x &", true, false),
        ("x &>/dev/null; y", true, true),
        ("x &>/dev/null y", true, false),
        ("x 10>/dev/null", true, false),
        ("x {PATH}>/dev/null", true, false),
        ("!(x)", true, false),
        ("\u{feff}# ; x", true, false),
        ("./remove-item -whatif", true, false),
        ("eval \"$(ssh-agent -s)\"", true, false),
        ("x $UNSET", false, false),
        ("eval \"$(y)\"", false, false),
        ("y | python", false, false),
        ("x 'a", false, false),
    ] {
        let analysis = analyse(text);
        assert_eq!((analysis.understood, analysis.exact), (understood, exact), "{text}");
    }
}

/// The text with each `npm` command in brackets, and a `|` after its program.
fn with_places(text: &str) -> Option<String> {
    let commands = analyse(text).commands.into_iter().filter(|command| command.program == "npm");
    let mut places = commands.map(|command| command.place).collect::<Option<Vec<_>>>()?;
    places.sort();
    places.dedup();
    let mut text = text.to_owned();
    for place in places.iter().rev() {
        text.insert(place.end, ']');
        text.insert(place.program_end, '|');
        text.insert(place.start, '[');
    }
    Some(text)
}

#[test]
fn each_command_knows_its_place() {
    for expected in [
        "echo é npm && [npm| i] > log; A=1 [/bin/npm|]",
        "\u{feff}sudo -u npm timeout 5 [\"npm\"| t $X]",
        "x $([npm| a]) `[npm| b]` \"$([npm| c])\"",
        "V=`[npm| a]` x > `[npm| b]`/c",
        "bash -c 'cd a && [npm| i]'",
        "f() { [npm| i]; }; for a in 1 2; do f; done",
        "ls | xargs -n1 [npm| i]",
        "find . -name a -execdir [npm| i {}] \\;",
    ] {
        let text = expected.replace("\"|", "\"").replace("npm|", "npm").replace(['[', ']'], "");
        assert_eq!(with_places(&text).as_deref(), Some(expected));
    }
    for text in ["c='npm i'; $c", "for p in npm yarn; do $p i; done", "echo npm i | sh", "sh -c \"np\"'m i'"] {
        assert_eq!(with_places(text), None, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_place_always_holds_its_program(
        text in r#"(npm|x|é|[ ;|&()'"`\n]|\$\(|sudo |sh -c |eval |xargs |f\(\) |<<E\n){0,25}"#,
    ) {
        for command in analyse(&text).commands.iter().filter(|command| command.program == "npm") {
            if let Some(place) = command.place {
                prop_assert!(text.get(place.start..place.end).is_some());
                prop_assert!(text[place.start..place.program_end].contains("npm"));
            }
        }
    }
}
