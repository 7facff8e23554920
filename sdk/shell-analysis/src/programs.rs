//! Which options of well-known programs take a value. Without that, `-m "-n"` would look like two
//! options, and `npm -s run publish` like `npm publish`.

use crate::{Options, Word};

/// How a program reads its options.
#[derive(Clone, Copy, Default)]
pub(crate) struct Syntax {
    /// The options that take a value.
    pub valued: &'static str,
    /// The options that take none, or `*` for all the others. The word after any other may be its value.
    pub switches: &'static str,
    /// Whether the start of a long option stands for all of it.
    pub takes_abbreviations: bool,
}

pub(crate) const GIT: &str = "-C -c --git-dir --work-tree --namespace --config-env --attr-source";
const NPM: &str = "-w -C --workspace --prefix --registry --tag --access --otp --loglevel --userconfig --cache \
    --omit --include --scope --before --install-strategy --script-shell --location";
const PNPM: &str = "-F -C --filter --filter-prod --dir --registry --tag --access --otp --loglevel --reporter \
    --store-dir --publish-branch --network-concurrency";
const YARN: &str = "--cwd --registry --tag --access --otp --network-timeout --cache-folder --modules-folder --mode \
    --mutex --new-version --filter";
const NODE_SWITCHES: &str = "-s -q -d -g -y -f -r -w -D -E -O -P -S --silent --quiet --verbose --global --yes --force \
    --json --recursive --workspaces --ws --workspace-root --if-present --ignore-scripts --offline --prefer-offline \
    --dry-run --save* --dev --prod --production --frozen-lockfile --legacy-peer-deps --stream --parallel";
pub(crate) const PIP: &str = "-r -c -e -i -f -t -p -C --requirement --requirements --constraint --editable --index-url \
    --extra-index-url --index --default-index --find-links --target --prefix --root --python --proxy --cache-dir \
    --timeout --retries --trusted-host --no-binary --only-binary --upgrade-strategy --platform --python-version \
    --config-settings --progress-bar --log --directory --project --group --extra --package --with";
const CARGO: &str = "-p -F -j -Z -C --package --features --jobs --target --target-dir --manifest-path --profile \
    --bin --example --test --bench --config --color --registry --index --token --git --branch --tag --rev --path \
    --version --root --rename --exclude --message-format";
const KUBECTL: &str = "-n -l -o -s -c --namespace --context --cluster --user --kubeconfig --server --token --as \
    --selector --output --container --request-timeout --field-selector --filename";
const HELM: &str = "-n -f -o --namespace --kube-context --kubeconfig --values --set --set-string --set-file \
    --version --timeout --output --repo --description";
const SEARCH: &str = "-e -f -g -t -m -A -B -C --regexp --file --glob --iglob --type --include --exclude \
    --exclude-dir --max-count --ignore";
const CURL: &str = "-A -b -c -C -d -D -e -E -F -H -K -m -o -P -Q -r -t -T -u -U -w -x -X -y -Y -z --aws-sigv4 \
    --cacert --capath --cert --cert-type --ciphers --config --connect-timeout --connect-to --continue-at --cookie \
    --cookie-jar --data* --dns-servers --dump-header --etag-* --expect100-timeout --form --form-string --header \
    --interface --json --keepalive-time --key --key-type --limit-rate --local-port --mail-from --mail-rcpt \
    --max-filesize --max-redirs --max-time --netrc-file --noproxy --oauth2-bearer --output --output-dir \
    --parallel-max --pass --pinnedpubkey --preproxy --proto --proto-default --proto-redir --proxy --proxy-header \
    --proxy-user --quote --range --rate --referer --request --request-target --resolve --retry --retry-delay \
    --retry-max-time --speed-limit --speed-time --stderr --time-cond --tls-max --trace --trace-ascii --unix-socket \
    --upload-file --url --url-query --user --user-agent --variable --write-out";
const WGET: &str = "-a -A -B -D -e -i -I -l -o -O -P -Q -R -t -T -U -w -X --accept --append-output --base \
    --body-data --body-file --ca-certificate --certificate --connect-timeout --cut-dirs --directory-prefix --domains \
    --execute --header --http-password --http-user --input-file --level --limit-rate --load-cookies --max-redirect \
    --method --output-document --output-file --password --post-data --post-file --private-key --progress --quota \
    --read-timeout --referer --reject --save-cookies --timeout --tries --user --user-agent --wait --waitretry";

#[rustfmt::skip]
fn syntax(program: &str) -> Syntax {
    let with = |valued, switches| Syntax { valued, switches, takes_abbreviations: false };
    let abbreviating = |valued, switches| Syntax { valued, switches, takes_abbreviations: true };
    match program {
        "npm" => abbreviating(NPM, NODE_SWITCHES),
        "pnpm" => with(PNPM, NODE_SWITCHES),
        "yarn" | "bun" => with(YARN, NODE_SWITCHES),
        "uv" | "pipx" => with(PIP, "*"),
        _ if program.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.') == "pip" => with(PIP, "*"),
        "poetry" => with("-C -G -E -P --directory --project --group --extras --with --without --only --source", "*"),
        "cargo" => with(CARGO, "*"),
        "kubectl" | "oc" => with(KUBECTL, ""),
        "helm" => with(HELM, ""),
        "gh" => with("-R -t -b -F -q -m --repo --title --body --body-file --jq --json --template --message --notes", ""),
        "aws" => with("--profile --region --output --query --endpoint-url", ""),
        "grep" | "egrep" | "fgrep" => abbreviating(SEARCH, "*"),
        "rg" | "ag" | "ack" => with(SEARCH, ""),
        "curl" | "curlie" => with(CURL, "*"),
        "wget" | "wget2" => abbreviating(WGET, "*"),
        "http" | "https" | "xh" | "xhs" => with("-a -A -o -p --auth --auth-type --output --print --session --timeout", "*"),
        "rm" | "rmdir" | "chmod" | "chown" | "chgrp" => abbreviating("", "*"),
        "cp" | "mv" | "ln" | "sed" | "tar" => abbreviating("", ""),
        _ => Syntax::default(),
    }
}

#[rustfmt::skip]
fn git_syntax(action: &str) -> Syntax {
    let (valued, switches) = match action {
        "commit" => ("-m -F -C -c -t --message --file --author --date --trailer --template --fixup --squash \
            --reuse-message --reedit-message --cleanup --pathspec-from-file", "*"),
        "push" => ("-o --push-option --repo --receive-pack --exec", "*"),
        "merge" | "pull" => ("-m -F -s -X --message --file --strategy --strategy-option --into-name --depth", "*"),
        "rebase" => ("-x -s -X --exec --onto --strategy --strategy-option", "*"),
        "clone" => ("-b -o -c -j --branch --origin --config --jobs --depth --filter --reference --template", "*"),
        "tag" | "notes" => ("-m -F --message --file", ""),
        "checkout" => ("-b -B --orphan --conflict --pathspec-from-file", ""),
        "switch" => ("-c -C --create --force-create --orphan --conflict", ""),
        "restore" => ("-s --source --conflict --pathspec-from-file", ""),
        "branch" => ("-u --set-upstream-to --sort --format --points-at", ""),
        "stash" => ("-m --message", "*"),
        "clean" => ("-e --exclude", "*"),
        "grep" => ("-e -f -A -B -C", ""),
        "log" | "show" | "diff" => ("-n -S -G -L --grep --author --since --until --max-count", ""),
        _ => ("", ""),
    };
    Syntax { valued, switches, takes_abbreviations: true }
}

/// A command's arguments, split by what is known of its program.
pub(crate) fn options<'a>(program: &str, args: &'a [Word]) -> (Options<'a>, Syntax) {
    if program != "git" {
        // A first word such as `+nightly` is for rustup.
        let names_toolchain = program == "cargo" && args.first().is_some_and(|first| first.marked().starts_with('+'));
        let args = &args[usize::from(names_toolchain)..];
        let syntax = syntax(program);
        return (Options::anywhere(args, syntax.valued), syntax);
    }
    // The options before git's action are its own, and reuse the letters of those after it.
    let (mut options, rest) = Options::leading(args, GIT);
    let action = rest.first().map_or("", Word::marked);
    let syntax = git_syntax(action);
    let mut rest: Vec<_> = rest.iter().map(Word::marked).collect();
    if action == "commit" {
        rest = rest.into_iter().map(without_optional_value).collect();
    }
    options.read(rest, syntax.valued);
    (options, syntax)
}

/// `-u` and `-S` of `git commit` take a value only when it is joined to them, as in `-auno`.
fn without_optional_value(word: &str) -> &str {
    let is_cluster = word.starts_with('-') && !word.starts_with("--");
    match word.find(['u', 'S', 'm', 'F', 'C', 'c', 't']) {
        Some(first) if is_cluster && word[first..].starts_with(['u', 'S']) => &word[..=first],
        _ => word,
    }
}
