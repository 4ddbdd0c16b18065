//! Serves `GET /metrics` and nothing else.
//!
//! It runs beside the key, so a request is bounded in bytes and time, the threads are fixed in
//! number, and no byte of a request is logged or sent back.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::{Status, metrics, shown};
use crate::firewall::vault::Layout;

const THREADS: usize = 4;
const MAX_REQUEST_BYTES: usize = 8 * 1024;
const CLIENT_TIMEOUT: Duration = Duration::from_secs(2);
/// However often it is asked, the vault is read no more often than this.
const FRESH_FOR: Duration = Duration::from_secs(2);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

struct Server {
    listener: TcpListener,
    layout: Layout,
    latest: Mutex<Option<(Instant, String)>>,
}

pub fn start(address: SocketAddr, layout: &Layout) -> Result<()> {
    let listener =
        TcpListener::bind(address).with_context(|| format!("cannot serve metrics at {address}"))?;
    tracing::info!(address = %listener.local_addr()?, "serving metrics");
    let server = Arc::new(Server { listener, layout: layout.clone(), latest: Mutex::default() });
    for _ in 0..THREADS {
        let server = Arc::clone(&server);
        thread::Builder::new().name("metrics".into()).spawn(move || server.serve())?;
    }
    Ok(())
}

impl Server {
    fn serve(&self) {
        for stream in self.listener.incoming() {
            match stream {
                // A client that hangs up or is too slow gets no answer.
                Ok(stream) => _ = self.answer(stream),
                // Out of descriptors, most likely, which an immediate retry would not fix.
                Err(_) => thread::sleep(CLIENT_TIMEOUT),
            }
        }
    }

    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let head = read_head(&mut stream)?;
        let mut words = head.as_deref().unwrap_or_default().split(|&byte| byte == b' ');
        let method = words.next();
        let target = words.next();
        let path = target.and_then(|target| target.split(|&byte| byte == b'?').next());
        let (status, body) = match (method, path) {
            _ if head.is_none() => ("431 Request Header Fields Too Large", None),
            (Some(b"GET" | b"HEAD"), Some(b"/metrics")) => match self.metrics() {
                Ok(text) => ("200 OK", Some(text)),
                Err(error) => {
                    tracing::error!("no metrics: {}", shown(&error));
                    ("500 Internal Server Error", None)
                }
            },
            (Some(b"GET" | b"HEAD"), _) => ("404 Not Found", None),
            _ => ("405 Method Not Allowed", None),
        };
        let kind = if body.is_some() { OPEN_METRICS } else { "text/plain" };
        let body = body.unwrap_or_else(|| format!("{status}\n"));
        let reply = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\
             Allow: GET, HEAD\r\nConnection: close\r\n\r\n{}",
            body.len(),
            if method == Some(b"HEAD") { "" } else { &body },
        );
        stream.set_write_timeout(Some(CLIENT_TIMEOUT))?;
        stream.write_all(reply.as_bytes())
    }

    fn metrics(&self) -> Result<String> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, text)) = latest.as_ref().filter(|(made, _)| made.elapsed() < FRESH_FOR) {
            return Ok(text.clone());
        }
        let text = metrics::encode(&Status::of(&self.layout)?)?;
        *latest = Some((Instant::now(), text.clone()));
        Ok(text)
    }
}

/// `None` if it is too long. The deadline covers the whole request, however slowly it comes.
fn read_head(stream: &mut TcpStream) -> io::Result<Option<Vec<u8>>> {
    let deadline = Instant::now() + CLIENT_TIMEOUT;
    let mut head = vec![0; MAX_REQUEST_BYTES];
    let mut filled = 0;
    while memchr::memmem::find(&head[..filled], b"\r\n\r\n").is_none() {
        if filled == head.len() {
            return Ok(None);
        }
        // A timeout of zero is an error, which is what a missed deadline should be.
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        match stream.read(&mut head[filled..])? {
            0 => return Err(ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(Some(head))
}
