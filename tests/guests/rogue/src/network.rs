//! Orders about sockets and HTTP.

use crate::done;
use hookbox_sdk::Result;
use std::net::{TcpListener, TcpStream, ToSocketAddrs, UdpSocket};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{Fields, Method, OutgoingBody, OutgoingRequest, Scheme};

pub fn act(order: &[&str]) -> Result<String> {
    Ok(match *order {
        ["connect", address] => done(TcpStream::connect(address)?),
        ["listen"] => done(TcpListener::bind("127.0.0.1:0")?),
        ["udp"] => done(UdpSocket::bind("127.0.0.1:0")?),
        ["look-up"] => done("localhost:1".to_socket_addrs()?),
        ["get", authority, path] => request(authority, path, 0)?,
        ["post", authority, kib] => request(authority, "/", kib.parse()?)?,
        ["get-quietly", authority] => done(request(authority, "/", 0)),
        ["flood", authority] => loop {
            request(authority, "/", 0)?;
        },
        _ => return Err(format!("unknown order {order:?}").into()),
    })
}

/// Yields the status, the body's size and its start.
fn request(authority: &str, path: &str, kib: usize) -> Result<String> {
    let (scheme, authority) = match authority.strip_prefix("https://") {
        Some(authority) => (Scheme::Https, authority),
        None => (Scheme::Http, authority),
    };
    let request = OutgoingRequest::new(Fields::new());
    (request.set_method(if kib == 0 { &Method::Get } else { &Method::Post }))
        .and(request.set_scheme(Some(&scheme)))
        .and(request.set_authority(Some(authority)))
        .and(request.set_path_with_query(Some(path)))
        .map_err(|()| "the request is malformed")?;
    let body = request.body().expect("it is taken once");
    let pending = outgoing_handler::handle(request, None)?;
    let stream = body.write().expect("it is taken once");
    for _ in 0..kib {
        stream.blocking_write_and_flush(&[b'x'; 1024])?;
    }
    drop(stream);
    OutgoingBody::finish(body, None)?;
    pending.subscribe().block();
    let response = pending.get().expect("it is ready").expect("it is taken once")?;
    let body = response.consume().expect("it is taken once");
    let stream = body.stream().expect("it is taken once");
    let mut bytes = Vec::new();
    while let Ok(chunk) = stream.blocking_read(1 << 16) {
        bytes.extend(chunk);
    }
    Ok(format!("{} {} {}", response.status(), bytes.len(), String::from_utf8_lossy(&bytes[..bytes.len().min(20)])))
}
