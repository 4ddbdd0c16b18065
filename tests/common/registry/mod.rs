//! A stand-in registry and a proxy, both on loopback.

pub mod commit;

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

/// A name that only `Proxy` can reach.
pub const PROXIED_HOST: &str = "registry.example";

#[derive(Clone)]
pub enum Reply {
    Whole {
        status: u16,
        headers: String,
        body: Vec<u8>,
    },
    /// Sends `chunk` again and again, and never says how much is to come.
    Endless {
        chunk: Vec<u8>,
        pause: Duration,
    },
    /// Promises this many bytes, sends a few, and hangs up.
    CutShort(u64),
    Silent,
}

impl Reply {
    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::status(200, "", body)
    }

    /// Each of `headers` ends with CRLF.
    pub fn status(status: u16, headers: &str, body: impl Into<Vec<u8>>) -> Self {
        Self::Whole { status, headers: headers.into(), body: body.into() }
    }

    pub fn redirect(location: &str) -> Self {
        Self::status(302, &format!("Location: {location}\r\n"), "")
    }

    fn send(&self, stream: &mut (impl Read + Write)) -> io::Result<()> {
        let mut head = |status: u16, headers: &str| {
            write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n")
        };
        match self {
            Self::Whole { status, headers, body } => {
                head(*status, &format!("{headers}Content-Length: {}\r\n", body.len()))?;
                stream.write_all(body)
            }
            Self::Endless { chunk, pause } => {
                head(200, "")?;
                loop {
                    stream.write_all(chunk)?;
                    stream.flush()?;
                    thread::sleep(*pause);
                }
            }
            Self::CutShort(length) => {
                head(200, &format!("Content-Length: {length}\r\n"))?;
                stream.write_all(b"PK\x03\x04")
            }
            Self::Silent => stream.read(&mut [0]).map(drop),
        }
    }
}

#[derive(Clone)]
pub struct Request {
    /// The path and the query.
    pub target: String,
    pub authorization: Option<String>,
}

#[derive(Default)]
struct State {
    routes: HashMap<String, VecDeque<Reply>>,
    requests: Vec<Request>,
    connections: usize,
}

pub struct Registry {
    pub port: u16,
    /// Self-signed, as PEM.
    pub certificate: String,
    state: Arc<Mutex<State>>,
}

impl Registry {
    pub fn start() -> Self {
        let names = ["localhost", "127.0.0.1", PROXIED_HOST].map(String::from);
        let made = rcgen::generate_simple_self_signed(names).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        #[expect(deprecated, reason = "the product builds rustls with ring alone")]
        let config = ServerConfig::builder().with_no_client_auth();
        let config =
            Arc::new(config.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap());

        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let port = listen(move |socket| {
            shared.lock().unwrap().connections += 1;
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            let request = read_request(&mut stream)?;
            let reply = shared.lock().unwrap().answer(request);
            reply.send(&mut stream)?;
            stream.conn.send_close_notify();
            stream.flush()
        });
        Self { port, certificate: made.cert.pem(), state }
    }

    pub fn url(&self, host: &str) -> String {
        format!("https://{host}:{}", self.port)
    }

    /// Answers `path` with each of `replies` in turn, and with the last from then on.
    pub fn serve(&self, path: &str, replies: impl IntoIterator<Item = Reply>) {
        self.state.lock().unwrap().routes.insert(path.into(), replies.into_iter().collect());
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }

    pub fn targets(&self) -> Vec<String> {
        self.requests().into_iter().map(|request| request.target).collect()
    }

    pub fn connections(&self) -> usize {
        self.state.lock().unwrap().connections
    }
}

impl State {
    fn answer(&mut self, request: Request) -> Reply {
        let reply = match self.routes.get_mut(request.target.split('?').next().unwrap()) {
            Some(replies) if replies.len() > 1 => replies.pop_front().unwrap(),
            Some(replies) => replies[0].clone(),
            None => Reply::status(404, "", "Not found"),
        };
        self.requests.push(request);
        reply
    }
}

/// Tunnels `PROXIED_HOST` to one registry, and refuses every other host.
pub struct Proxy {
    pub port: u16,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    pub fn to(registry: &Registry) -> Self {
        Self::to_port(registry.port)
    }

    pub fn to_port(onward: u16) -> Self {
        let asked = Arc::<Mutex<Vec<String>>>::default();
        let log = Arc::clone(&asked);
        let port = listen(move |mut client| {
            let target = read_request(&mut client)?.target;
            log.lock().unwrap().push(target.clone());
            if target != format!("{PROXIED_HOST}:{onward}") {
                return client.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n");
            }
            let mut server = TcpStream::connect(("127.0.0.1", onward))?;
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            let mut from = client.try_clone()?;
            let mut to = server.try_clone()?;
            thread::spawn(move || io::copy(&mut from, &mut to));
            io::copy(&mut server, &mut client).map(drop)
        });
        Self { port, asked }
    }

    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }
}

fn listen(handle: impl Fn(TcpStream) -> io::Result<()> + Clone + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let handle = handle.clone();
            thread::spawn(move || handle(socket));
        }
    });
    port
}

fn read_request(stream: impl Read) -> io::Result<Request> {
    let lines = BufReader::new(stream).lines();
    let head = lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head = head.collect::<io::Result<Vec<_>>>()?;
    let target = head.first().and_then(|line| line.split(' ').nth(1));
    Ok(Request {
        target: target.ok_or(io::ErrorKind::UnexpectedEof)?.into(),
        authorization: head
            .iter()
            .find_map(|line| line.strip_prefix("authorization: "))
            .map(String::from),
    })
}
