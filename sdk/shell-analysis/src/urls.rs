//! The addresses that a command fetches. One that it only mentions, as `echo` would, is not among them.

use crate::{Command, Options, Word, is_one_of, mark, path, programs};

/// The commands of git that talk to a remote, or name one for later.
const GIT_TRANSFERS: &str = "clone fetch pull push ls-remote remote submodule subtree archive";

pub(crate) fn of(command: &Command) -> Vec<Word> {
    let program = command.program.marked();
    match program.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.') {
        "curl" | "curlie" => downloader(command, "--url -x --proxy --preproxy", "-K --config"),
        "wget" => downloader(command, "", "-i --input-file"),
        "http" | "https" | "xh" | "xhs" => {
            // The method may come first, and the request's fields follow.
            let is_method = |word: &&str| word.bytes().all(|byte| byte.is_ascii_uppercase());
            let address = command.known_options().operands.into_iter().find(|word| !is_method(word));
            address.map(with_scheme).into_iter().collect()
        }
        "git" => git(command),
        "aria2c" | "axel" | "lynx" | "links" | "w3m" | "fetch" | "lwp-request" | "yt-dlp" | "svn" | "hg" | "pip"
        | "pipx" | "uv" | "uvx" | "poetry" | "pdm" | "conda" | "mamba" | "micromamba" | "npm" | "npx" | "pnpm"
        | "yarn" | "bun" | "bunx" | "deno" | "cargo" | "gem" | "composer" | "helm" | "kubectl" | "docker"
        | "podman" | "brew" | "rpm" | "dnf" | "yum" => package_sources(command),
        _ => Vec::new(),
    }
}

/// Every operand is an address, as are the values of `named`. `listed` names a file of further ones.
fn downloader(command: &Command, named: &str, listed: &str) -> Vec<Word> {
    let options = command.known_options();
    let mut urls: Vec<_> = options.operands.iter().copied().chain(options.values(named)).map(with_scheme).collect();
    urls.retain(|url| !url.marked().starts_with("file:"));
    if options.has(listed) {
        urls.push(mark::UNKNOWN.to_string().into());
    }
    urls
}

fn git(command: &Command) -> Vec<Word> {
    let Options { operands, .. } = command.known_options();
    let Some((action, words)) = operands.split_first().filter(|(action, _)| is_one_of(action, GIT_TRANSFERS)) else {
        return Vec::new();
    };
    let mut urls = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let is_repository = index == 0 && is_one_of(action, "clone fetch pull push ls-remote");
        if has_scheme(word) || is_repository && word.starts_with([mark::UNKNOWN, mark::DOWNLOAD]) {
            urls.push((*word).into());
        } else if let Some((host, path)) = word.split_once(':')
            && !host.contains('/')
            && (host.contains('@') && !host.ends_with('@') && !host.contains("@{")
                || is_repository && !path::has_drive(word))
        {
            urls.push(format!("ssh://{host}/{}", path.trim_start_matches('/')).into());
        }
    }
    urls.retain(|url: &Word| !url.marked().starts_with("file:"));
    urls
}

/// The arguments that are addresses, alone or after `--option=` or `name@`.
fn package_sources(command: &Command) -> Vec<Word> {
    let mut args = &command.args[..];
    // What such a command runs gets the rest of the words, and is listed in its own right.
    if let Some((action, rest)) = args.split_first()
        && is_one_of(action.marked(), "run exec test start")
        && command.program != "deno"
    {
        if command.program != "uv" {
            return Vec::new();
        }
        // uv itself fetches the packages that its options name, and the script.
        let (_, script_and_arguments) = Options::leading(rest, programs::PIP);
        args = &args[..args.len() - script_and_arguments.len().saturating_sub(1)];
    }
    let installs = args.iter().any(|arg| is_one_of(arg.marked(), "install i add download dlx apply"));
    let mut urls = Vec::new();
    for arg in args.iter().map(Word::marked).take_while(|arg| *arg != "--") {
        let after_option = arg.split_once('=').filter(|_| arg.starts_with('-')).map(|(_, value)| value);
        let after_name = arg.get(1..).and_then(|rest| rest.split_once('@')).map(|(_, source)| source.trim_start());
        if let Some(url) = [Some(arg), after_option, after_name].into_iter().flatten().find(|word| has_scheme(word)) {
            let url = url.strip_prefix("git+").or(url.strip_prefix("sparse+")).unwrap_or(url);
            if !url.starts_with("file:") {
                urls.push(url.into());
            }
        } else if installs && after_option.unwrap_or(arg).starts_with([mark::UNKNOWN, mark::DOWNLOAD]) {
            urls.push(mark::UNKNOWN.to_string().into());
        }
    }
    urls
}

fn has_scheme(word: &str) -> bool {
    let is_name = |scheme: &str| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    word.split_once("://").is_some_and(|(scheme, _)| is_name(scheme))
}

fn with_scheme(word: &str) -> Word {
    if has_scheme(word) || word.starts_with("file:") || word.starts_with([mark::UNKNOWN, mark::DOWNLOAD]) {
        return word.into();
    }
    let host = if word.starts_with(':') { "localhost" } else { "" };
    format!("http://{host}{word}").into()
}

/// The host of an address, in lower case and without user or port. It is absent if it is not known,
/// or if programs would disagree about it. A `file:` address has an empty one.
pub fn host_of(url: &Word) -> Option<String> {
    let url = url.marked().trim();
    if url.starts_with("file:") {
        return Some(String::new());
    }
    let rest = if has_scheme(url) { url.split_once("://")?.1 } else { url };
    let authority = rest.trim_start_matches('/').split(['/', '?', '#']).next()?;
    // A browser ends the host at a backslash, and curl does not.
    if authority.contains(['\\', '{']) {
        return None;
    }
    let host_and_port = authority.rsplit('@').next()?;
    let host = match host_and_port.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once(']')?.0,
        None => host_and_port.split(':').next()?,
    };
    if host.is_empty() || mark::is_in(host) {
        return None;
    }
    Some(host.trim_end_matches('.').to_ascii_lowercase())
}
