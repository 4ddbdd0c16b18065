//! A stand-in for Feishu on loopback.
//!
//! `tests/outside/tools/feishu.rs` checks it against the official SDK.

mod server;
mod wire;

use std::collections::VecDeque;
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

use self::wire::Frame;

pub const APP_ID: &str = "cli_test";
pub const APP_SECRET: &str = "not-a-real-app-secret";
pub const TICKET: &str = "not-a-real-ticket";
const SERVICE: u64 = 7;
/// Only a bound on a hung test; nothing here asserts on speed.
const HANG_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Discover,
    Connect,
    Token,
    Send,
    Patch,
}

#[derive(Clone, Debug)]
pub struct Card {
    pub id: String,
    pub chat: String,
    /// As it was sent, and after each patch.
    pub versions: Vec<Value>,
}

#[derive(Default)]
pub struct State {
    url: String,
    events: usize,
    pub token: Option<String>,
    pub calls: Vec<(Call, Instant)>,
    /// Each answers one call: with a status that header lines may follow, and a code.
    pub refusals: Vec<(Call, &'static str, i64)>,
    pub cards: Vec<Card>,
    pub connections: usize,
    pub outgoing: VecDeque<Vec<u8>>,
    pub acks: Vec<(String, Value)>,
    pub pings: usize,
    /// As each pong has it.
    pub ping_seconds: u32,
    pub is_mute: bool,
    pub hangs_up: bool,
}

pub struct Feishu {
    pub url: String,
    pub port: u16,
    state: Arc<Mutex<State>>,
}

impl Feishu {
    pub fn start() -> Self {
        Self::at("http://127.0.0.1", None)
    }

    /// It listens on loopback, whatever it calls itself.
    pub fn at(origin: &str, tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let url = format!("{origin}:{port}");
        let state = State { url: url.clone(), ping_seconds: 120, ..State::default() };
        let state = Arc::new(Mutex::new(state));
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for raw in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                let tls = tls.clone();
                thread::spawn(move || match tls.map(|it| ServerConnection::new(it).unwrap()) {
                    Some(tls) => server::serve(StreamOwned::new(tls, &raw), &raw, &state),
                    None => server::serve(&raw, &raw, &state),
                });
            }
        });
        Self { url, port, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    #[track_caller]
    pub fn until<T>(&self, look: impl Fn(&State) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look(&self.state()) {
                return found;
            }
            assert!(start.elapsed() < HANG_TIMEOUT, "the cards are {:?}", self.state().cards);
            thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn times(&self, call: Call) -> Vec<Instant> {
        self.state().calls.iter().filter(|it| it.0 == call).map(|it| it.1).collect()
    }

    /// Sends an event in that many frames, the last first, and returns their id.
    pub fn push(&self, event: &Value, parts: usize) -> String {
        let mut state = self.state();
        let bytes = event.to_string().into_bytes();
        state.events += 1;
        let id = format!("frame{}", state.events);
        for index in (0..parts).rev() {
            let sum = parts.to_string();
            let seq = index.to_string();
            let headers = [
                ("type", "event"),
                ("message_id", &id),
                ("trace_id", "t"),
                ("sum", &sum),
                ("seq", &seq),
            ];
            let frame = Frame {
                numbers: vec![300, 400, SERVICE, 1],
                headers: headers.map(|(key, value)| (key.into(), value.into())).into(),
                payload: bytes[bytes.len() * index / parts..bytes.len() * (index + 1) / parts]
                    .into(),
            };
            state.outgoing.push_back(frame.encode());
        }
        id
    }

    /// Returns the acknowledgement, with its data decoded.
    #[track_caller]
    pub fn deliver(&self, event: &Value, parts: usize) -> Value {
        let id = self.push(event, parts);
        let mut ack = self.until(|it| it.acks.iter().find(|ack| ack.0 == id).cloned()).1;
        if let Some(data) = ack["data"].as_str() {
            ack["data"] = serde_json::from_slice(&STANDARD.decode(data).unwrap()).unwrap();
        }
        ack
    }
}

/// In the private chat of `user`.
pub fn message(id: &str, user: &str, kind: &str, content: &Value) -> Value {
    let message = json!({
        "message_id": id,
        "chat_id": format!("oc_{user}"),
        "chat_type": "p2p",
        "message_type": kind,
        "content": content.to_string(),
    });
    let sender = json!({"sender_id": {"open_id": user}, "sender_type": "user"});
    event("im.message.receive_v1", json!({"sender": sender, "message": message}))
}

pub fn click(user: &str, card: &str, value: &Value) -> Value {
    let click = json!({
        "operator": {"open_id": user},
        "token": "c-1",
        "action": {"tag": "button", "value": value},
        "context": {"open_message_id": card},
    });
    event("card.action.trigger", click)
}

fn event(kind: &str, event: Value) -> Value {
    json!({"schema": "2.0", "header": {"event_id": "e1", "event_type": kind}, "event": event})
}
