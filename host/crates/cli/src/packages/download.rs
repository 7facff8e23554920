//! Downloads of bounded size, over HTTPS or on loopback.

use anyhow::{Context, Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::{RequestBuilder, Response, Url, redirect};
use std::net::IpAddr;
use std::time::Duration;

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a server may stay silent.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(30);
const REDIRECT_LIMIT: usize = 10;

pub(super) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// Whether `url` may be fetched, by way of `earlier` ones.
fn check(url: &Url, earlier: &[Url]) -> Result<(), &'static str> {
    match url.scheme() {
        _ if earlier.len() > REDIRECT_LIMIT => Err("it redirects too often"),
        "https" => Ok(()),
        _ if earlier.iter().any(|url| url.scheme() == "https") => Err("it redirects from HTTPS to plain HTTP"),
        _ if is_loopback(url) => Ok(()),
        _ => Err("plain HTTP is for loopback only; use https://"),
    }
}

/// Starts a request. Proxies come from the environment, and root certificates from the system.
pub(super) fn get(url: Url) -> Result<RequestBuilder> {
    check(&url, &[]).map_err(|fault| anyhow!(fault))?;
    let redirects = redirect::Policy::custom(|attempt| match check(attempt.url(), attempt.previous()) {
        Ok(()) => attempt.follow(),
        Err(fault) => attempt.error(fault),
    });
    let client =
        hookbox_engine::tls_client().connect_timeout(CONNECT_TIMEOUT).read_timeout(READ_TIMEOUT).redirect(redirects);
    // A proxy would take plain text off this machine.
    let client = if url.scheme() == "http" { client.no_proxy() } else { client };
    Ok(client.build()?.get(url))
}

pub(super) async fn send(request: RequestBuilder) -> Result<Response> {
    request.send().await.map_err(unanswered)
}

pub(super) fn unanswered(fault: reqwest::Error) -> anyhow::Error {
    let headline = if fault.is_redirect() { "the server's answer is refused" } else { "cannot reach the server" };
    cause(fault).context(headline)
}

/// The layers above the first cause say nothing that helps.
fn cause(fault: reqwest::Error) -> anyhow::Error {
    anyhow!("{}", anyhow::Error::from(fault).root_cause())
}

/// Reads a successful response of at most `limit_mib`.
pub(super) async fn body(mut response: Response, limit_mib: u32) -> Result<Vec<u8>> {
    if !response.status().is_success() {
        bail!("the server answered {}", response.status());
    }
    let (stated, mut bytes) = (response.content_length(), Vec::new());
    check_size(stated.unwrap_or_default(), limit_mib)?;
    let bar = progress(stated)?;
    let cut_off = |bytes: &[u8]| format!("the download was cut off after {} bytes", bytes.len());
    while let Some(chunk) = response.chunk().await.map_err(cause).with_context(|| cut_off(&bytes))? {
        bytes.extend_from_slice(&chunk);
        check_size(bytes.len() as u64, limit_mib)?;
        bar.set_position(bytes.len() as u64);
    }
    Ok(bytes)
}

pub(super) fn check_size(size: u64, limit_mib: u32) -> Result<()> {
    if size > u64::from(limit_mib) << 20 {
        bail!("it is larger than the limit of {limit_mib} MiB");
    }
    Ok(())
}

/// It shows only on a terminal.
fn progress(size: Option<u64>) -> Result<ProgressBar> {
    let (bar, template) = match size {
        Some(size) => (ProgressBar::new(size), "Downloading [{bar:30}] {bytes} of {total_bytes}"),
        None => (ProgressBar::no_length(), "Downloading {bytes}"),
    };
    let style = ProgressStyle::with_template(template)?.progress_chars("=> ");
    Ok(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}

#[test]
fn plain_http_stays_on_loopback() {
    let is_allowed = |url: &str, earlier: &str| {
        check(&url.parse().unwrap(), &earlier.parse().into_iter().collect::<Vec<_>>()).is_ok()
    };
    for url in ["https://a.example/p", "http://localhost:5000/p", "http://127.0.0.2/p", "http://[::1]/p"] {
        assert!(is_allowed(url, ""), "{url}");
    }
    for url in ["http://a.example/", "http://localhost.example/", "http://127.0.0.1@a.example/", "http://192.0.2.1/"] {
        assert!(!is_allowed(url, "") && !is_allowed(url, "http://localhost/"), "{url}");
    }
    assert!(!is_allowed("http://localhost/", "https://a.example/"));
}
