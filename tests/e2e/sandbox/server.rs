//! A web server on the loopback interface, which counts who connects.

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) struct Server {
    pub address: String,
    pub port: u16,
    visits: Arc<AtomicUsize>,
}

impl Server {
    pub(super) fn start() -> Self {
        Self::serving(Vec::new())
    }

    /// It gives these bytes for any path that ends in `.wasm`.
    pub(super) fn serving(module: Vec<u8>) -> Self {
        Self::listen(move |stream| answer(stream, &module))
    }

    /// Speaks HTTPS as `localhost`. It also returns its self-signed certificate, as PEM.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only there can a test choose the roots"))]
    pub(super) fn with_tls() -> (Self, String) {
        let made = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
        #[allow(deprecated, reason = "it is the only provider that Hookbox is built with")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let config = config.with_no_client_auth();
        let config = config.with_single_cert(vec![made.cert.der().clone()], made.signing_key.into());
        let config = Arc::new(config.unwrap());
        let server = Self::listen(move |stream| {
            let mut tls = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
            answer(&mut tls, &[])?;
            tls.conn.send_close_notify();
            tls.flush()
        });
        (server, made.cert.pem())
    }

    fn listen(serve: impl Fn(TcpStream) -> std::io::Result<()> + Clone + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, visits) = (listener.local_addr().unwrap(), Arc::new(AtomicUsize::new(0)));
        let counter = visits.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                counter.fetch_add(1, Ordering::SeqCst);
                let serve = serve.clone();
                std::thread::spawn(move || serve(stream));
            }
        });
        Self { address: address.to_string(), port: address.port(), visits }
    }

    pub(super) fn visits(&self) -> usize {
        self.visits.load(Ordering::SeqCst)
    }
}

fn answer(mut stream: impl Read + Write, module: &[u8]) -> std::io::Result<()> {
    let mut reader = BufReader::new(&mut stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0);
    reader.read_exact(&mut vec![0; length])?;
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    let ok = "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n";
    match path.split('/').collect::<Vec<_>>()[..] {
        _ if path.ends_with(".wasm") => stream.write_all(&[ok.as_bytes(), module].concat()),
        [_, "silent"] => reader.read(&mut [0]).map(drop),
        [_, "endless"] => {
            stream.write_all(ok.as_bytes())?;
            std::io::copy(&mut std::io::repeat(b'x'), &mut stream).map(drop)
        }
        [_, "size", size] => stream.write_all((ok.to_owned() + &"x".repeat(size.parse().unwrap())).as_bytes()),
        [_, "moved", to] => write!(stream, "HTTP/1.1 302 Found\r\nlocation: http://{to}/\r\ncontent-length: 0\r\n\r\n"),
        _ => write!(stream, "{ok}got {length}"),
    }
}
