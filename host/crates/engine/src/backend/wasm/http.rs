//! The `http` grant: requests go only to the named hosts, at addresses that fit their names.

use super::guest::Guest;
use crate::settings::Limits;
use bytes::Bytes;
use hookbox_common::{Context, Error, Result, bail, error, text};
use http_body_util::{BodyExt, Full, Limited};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, OnceLock};
use wasmtime::component::Linker;
use wasmtime_wasi_http::{
    Error as HttpError, RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};

/// Bodies are held whole, so the number of requests bounds the memory.
const REQUEST_LIMIT: usize = 32;

pub(super) fn link(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)
}

/// One instance's way out.
pub(super) struct Gate {
    context: WasiHttpCtx,
    rules: Rules,
}

#[derive(Clone)]
struct Rules {
    hosts: Vec<String>,
    body_limit: usize,
    requests: usize,
    /// WASI can only tell the guest no. The hook fails with this, whatever it makes of that.
    violation: Arc<OnceLock<Error>>,
}

impl Gate {
    pub(super) fn new(limits: &Limits) -> Self {
        let rules = Rules {
            hosts: Vec::new(),
            body_limit: (limits.http_kib as usize) << 10,
            requests: 0,
            violation: Arc::default(),
        };
        Self { context: WasiHttpCtx::new(), rules }
    }

    pub(super) fn open_to(&mut self, hosts: Vec<String>) {
        self.rules.hosts = hosts;
    }

    pub(super) fn violation(&self) -> Option<Error> {
        self.rules.violation.get().cloned()
    }
}

impl WasiHttpView for Guest {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.http.rules, table: &mut self.table, ctx: &mut self.http.context }
    }
}

type Finishing = Box<dyn Future<Output = Result<(), HttpError>> + Send>;

impl WasiHttpHooks for Rules {
    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        _: Option<RequestOptions>,
        _: Finishing,
    ) -> Box<dyn Future<Output = Result<(http::Response<WasiBody>, Finishing), HttpError>> + Send> {
        self.requests += 1;
        let rules = self.clone();
        Box::new(async move { Ok((rules.send(request).await?, Box::new(async { Ok(()) }) as Finishing)) })
    }
}

impl Rules {
    fn refuse(&self, violation: Error) -> HttpError {
        _ = self.violation.set(violation);
        HttpError::HttpRequestDenied
    }

    async fn send(&self, request: http::Request<WasiBody>) -> Result<http::Response<WasiBody>, HttpError> {
        let url = reqwest::Url::parse(&request.uri().to_string()).map_err(|_| HttpError::HttpRequestUriInvalid)?;
        let host = url.host_str().unwrap_or_default();
        let port = url.port_or_known_default().unwrap_or_default();
        if !self.hosts.iter().any(|granted| covers(granted, host, port)) {
            return Err(self.refuse(error!("it tried to call {host}:{port}, which is not in its `http` grant")));
        }
        if self.requests > REQUEST_LIMIT {
            return Err(self.refuse(error!("it went past the limit of {REQUEST_LIMIT} HTTP requests")));
        }
        let found = tokio::net::lookup_host(format!("{host}:{port}")).await;
        let addresses: Vec<SocketAddr> = found.map_err(|_| HttpError::DestinationNotFound)?.collect();
        if let Some(address) =
            addresses.iter().map(SocketAddr::ip).find(|address| !self.may_reach(host, *address, port))
        {
            return Err(self
                .refuse(error!("{host} leads to the local address {address}, which its `http` grant does not name")));
        }
        let (mut head, body) = request.into_parts();
        head.headers.remove(http::header::HOST);
        let body = self.whole(body).await?;
        // Connecting to the very addresses that were checked leaves no room for a second lookup.
        let client = tls_client().no_proxy().redirect(reqwest::redirect::Policy::none());
        let client = client.resolve_to_addrs(host, &addresses).build().map_err(internal)?;
        let sent = client.request(head.method, url).headers(head.headers).body(body).send().await;
        let (head, body) = http::Response::from(sent.map_err(internal)?).into_parts();
        let body = Full::new(self.whole(body).await?).map_err(|never| match never {});
        Ok(http::Response::from_parts(head, body.boxed_unsync()))
    }

    async fn whole<Body>(&self, body: Body) -> Result<Bytes, HttpError>
    where
        Body: BodyExt<Error: std::error::Error + Send + Sync + 'static>,
    {
        match Limited::new(body, self.body_limit).collect().await {
            Ok(collected) => Ok(collected.to_bytes()),
            Err(fault) if fault.is::<http_body_util::LengthLimitError>() => {
                let limit = text::size(self.body_limit);
                Err(self.refuse(error!("an HTTP body went past its limit of {limit} (`limits.httpKiB` raises it)")))
            }
            Err(fault) => Err(internal(fault)),
        }
    }

    /// A public name must not lead into this machine or its network, unless the grant also names
    /// that address.
    fn may_reach(&self, host: &str, address: IpAddr, port: u16) -> bool {
        let literal = if address.is_ipv6() { format!("[{address}]") } else { address.to_string() };
        is_public(address)
            || (host == "localhost" && address.is_loopback())
            || self.hosts.iter().any(|granted| covers(granted, &literal, port))
    }
}

/// The outer error only says that sending failed. Why, such as a bad certificate, is further in.
fn internal(fault: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> HttpError {
    let fault = fault.into();
    let causes = std::iter::successors(Some(&*fault as &dyn std::error::Error), |fault| fault.source());
    HttpError::InternalError(causes.last().map(ToString::to_string))
}

fn split_port(granted: &str) -> (&str, Option<&str>) {
    match granted.rsplit_once(':') {
        Some((host, port)) if !granted.ends_with(']') => (host, Some(port)),
        _ => (granted, None),
    }
}

fn covers(granted: &str, host: &str, port: u16) -> bool {
    let (name, only_port) = split_port(granted);
    let name = name.to_ascii_lowercase();
    let fits = match name.strip_prefix("*.") {
        Some(domain) => {
            host.parse::<IpAddr>().is_err() && host.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'))
        }
        None => host == name,
    };
    fits && only_port.is_none_or(|only| only.parse() == Ok(port))
}

/// Catches a grant that could never match, such as a whole URL.
pub(super) fn check_hosts(hosts: &[String]) -> Result<()> {
    for granted in hosts {
        let (name, port) = split_port(granted);
        let name = name.strip_prefix("*.").unwrap_or(name);
        let as_requested = reqwest::Url::parse(&format!("http://{name}")).ok();
        let can_match =
            as_requested.is_some_and(|url| url.host_str().is_some_and(|host| host.eq_ignore_ascii_case(name)));
        if !can_match || granted.contains('/') || name.contains('*') {
            bail!("the `http` grant takes `name`, `name:port` or `*.domain`, not `{granted}`");
        }
        port.map(str::parse::<u16>).transpose().context(format_args!("the port of `{granted}` in the `http` grant"))?;
    }
    Ok(())
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            let is_reserved = matches!(v4.octets(), [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _]);
            !(v4.is_private() || v4.is_loopback() || v4.is_link_local() || is_reserved)
        }
        // A network without IPv4 wraps the address of every IPv4 host like this.
        IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            is_public(Ipv4Addr::from_bits(v6.to_bits() as u32).into())
        }
        // Global unicast, without the 6to4 range that wraps any IPv4 address.
        IpAddr::V6(v6) => v6.segments()[0] & 0xe000 == 0x2000 && v6.segments()[0] != 0x2002,
    }
}

/// Starts an HTTP client that trusts the system's root certificates.
pub fn tls_client() -> reqwest::ClientBuilder {
    // It fails only if the program has chosen a provider already, which then stays.
    #[allow(deprecated, reason = "the other provider needs a much heavier C build on every platform")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().user_agent(concat!("hookbox/", env!("CARGO_PKG_VERSION")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grant_covers_only_its_hosts() {
        let cases = [
            ("api.example.com", "api.example.com", true),
            ("API.example.com:443", "api.example.com", true),
            ("api.example.com:80", "api.example.com", false),
            ("example.com", "api.example.com", false),
            ("*.example.com", "api.example.com", true),
            ("*.example.com", "example.com", false),
            ("*.example.com", "badexample.com", false),
            ("*.1", "10.0.0.1", false),
            ("[::1]", "[::1]", true),
        ];
        for (granted, host, expected) in cases {
            assert_eq!(covers(granted, host, 443), expected, "{granted} {host}");
        }
    }

    #[test]
    fn a_name_reaches_local_addresses_only_if_they_are_granted() {
        let mut gate = Gate::new(&Limits::default());
        gate.open_to(vec!["example.com".into(), "10.1.2.3".into()]);
        let may_reach = |address: &str| gate.rules.may_reach("example.com", address.parse().unwrap(), 443);
        for local in
            ["127.0.0.1", "10.0.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "::1", "fd00::1", "::ffff:192.168.0.1"]
        {
            assert!(!may_reach(local), "{local}");
        }
        assert!(may_reach("10.1.2.3") && may_reach("203.0.113.7") && may_reach("2001:db8::1"));
        assert!(may_reach("64:ff9b::203.0.113.7") && !may_reach("64:ff9b::10.0.0.1"));
    }
}
