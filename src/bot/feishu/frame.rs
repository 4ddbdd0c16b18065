//! The long connection's frames, and the joining of those that carry one event between them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

const CONTROL: i32 = 0;
/// For one frame, and for one event.
pub const MAX_BYTES: usize = 1024 * 1024;
const MAX_PARTS: usize = 64;
const MAX_PARTIAL_EVENTS: usize = 16;
/// As in the official SDK.
const PARTIAL_EVENT_TIMEOUT: Duration = Duration::from_secs(5);

/// Required fields are encoded even when they are zero.
#[derive(Clone, PartialEq, prost::Message)]
pub struct Frame {
    #[prost(uint64, required, tag = 1)]
    sequence_id: u64,
    #[prost(uint64, required, tag = 2)]
    log_id: u64,
    #[prost(int32, required, tag = 3)]
    service: i32,
    #[prost(int32, required, tag = 4)]
    method: i32,
    #[prost(message, repeated, tag = 5)]
    headers: Vec<Header>,
    #[prost(string, optional, tag = 6)]
    payload_encoding: Option<String>,
    #[prost(string, optional, tag = 7)]
    payload_type: Option<String>,
    #[prost(bytes = "vec", optional, tag = 8)]
    payload: Option<Vec<u8>>,
    #[prost(string, optional, tag = 9)]
    new_log_id: Option<String>,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Header {
    #[prost(string, required, tag = 1)]
    key: String,
    #[prost(string, required, tag = 2)]
    value: String,
}

pub enum Ack {
    Done,
    /// Feishu delivers the event again.
    Later,
    /// The reply to a click.
    Show(Value),
}

impl Frame {
    pub fn ping(service: i32) -> Self {
        let headers = vec![Header { key: "type".into(), value: "ping".into() }];
        Self { service, method: CONTROL, headers, ..Self::default() }
    }

    pub fn is_pong(&self) -> bool {
        self.method == CONTROL && self.header("type") == Some("pong")
    }

    pub fn is_event(&self) -> bool {
        self.method != CONTROL && self.header("type") == Some("event")
    }

    /// An event's last frame goes back, with the outcome in place of its payload.
    pub fn acknowledge(mut self, ack: Ack, took: Duration) -> Self {
        let reply = match ack {
            Ack::Done => json!({"code": 200}),
            Ack::Later => json!({"code": 500}),
            Ack::Show(data) => json!({"code": 200, "data": STANDARD.encode(data.to_string())}),
        };
        self.headers.push(Header { key: "biz_rt".into(), value: took.as_millis().to_string() });
        Self { payload: Some(reply.to_string().into_bytes()), ..self }
    }

    fn header(&self, key: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.key == key).map(|header| header.value.as_str())
    }
}

#[derive(Default)]
pub struct Joiner(HashMap<String, Partial>);

struct Partial {
    parts: Vec<Option<Vec<u8>>>,
    touched: Instant,
}

impl Joiner {
    /// The whole payload, once `frame` completes it. What breaks a bound is dropped.
    pub fn add(&mut self, frame: &Frame, now: Instant) -> Option<Vec<u8>> {
        let number = |key| frame.header(key)?.parse::<usize>().ok();
        let count = number("sum").unwrap_or(1);
        if count <= 1 {
            return Some(frame.payload().to_vec());
        }
        let id = frame.header("message_id")?;
        let index = number("seq")?;
        self.0.retain(|_, partial| now.duration_since(partial.touched) < PARTIAL_EVENT_TIMEOUT);
        let known = self.0.remove(id);
        if count > MAX_PARTS || self.0.len() >= MAX_PARTIAL_EVENTS {
            return None;
        }
        let mut parts = known.map_or_else(|| vec![None; count], |partial| partial.parts);
        *parts.get_mut(index)? = Some(frame.payload().to_vec());
        if parts.len() != count || parts.iter().flatten().map(Vec::len).sum::<usize>() > MAX_BYTES {
            return None;
        }
        if parts.iter().all(Option::is_some) {
            return Some(parts.into_iter().flatten().flatten().collect());
        }
        self.0.insert(id.to_owned(), Partial { parts, touched: now });
        None
    }
}
