//! A web server on loopback that answers as a test tells it to, well or badly.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub(super) struct Server {
    pub host: String,
    answers: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let server = Self { host, answers: Arc::default(), requests: Arc::default() };
        let shared = server.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let request = head.collect::<Vec<_>>().join("\n");
                let path = request.split([' ', '?']).nth(1).unwrap_or_default();
                let answer = shared.answers.lock().unwrap().get(path).cloned();
                shared.requests.lock().unwrap().push(request);
                _ = stream.write_all(&answer.unwrap_or_else(|| b"HTTP/1.0 404 Not Found\r\n\r\n".into()));
            }
        });
        server
    }

    /// Returns the path's address.
    pub(super) fn answer(&self, path: &str, head: &str, body: &[u8]) -> String {
        let answer = [format!("HTTP/1.0 {head}\r\n\r\n").as_bytes(), body].concat();
        self.answers.lock().unwrap().insert(path.into(), answer);
        format!("http://{}{path}", self.host)
    }

    pub(super) fn serve(&self, path: &str, body: &[u8]) -> String {
        self.answer(path, &format!("200 OK\r\nContent-Length: {}", body.len()), body)
    }

    /// The heads of the requests since the last call.
    pub(super) fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
