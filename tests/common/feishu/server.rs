//! The stand-in's side of each connection: one HTTP exchange, or the long connection.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Error, Message, WebSocket};

use super::wire::Frame;
use super::{APP_ID, APP_SECRET, Call, Card, SERVICE, State, TICKET};

const MAX_REQUEST_BYTES: usize = 30_000;

pub fn serve(
    mut stream: impl Read + Write,
    raw: &TcpStream,
    state: &Mutex<State>,
) -> io::Result<()> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        stream.read_exact(&mut byte)?;
        head.extend(byte);
    }
    let head = String::from_utf8(head).unwrap();
    let pairs = head.lines().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> = pairs.map(|(name, value)| (name.to_lowercase(), value)).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
    stream.read_exact(&mut body)?;

    let route = head.split(" HTTP/").next().unwrap();
    let call = match route {
        "POST /callback/ws/endpoint" => Call::Discover,
        "POST /open-apis/auth/v3/tenant_access_token/internal" => Call::Token,
        "POST /open-apis/im/v1/messages?receive_id_type=chat_id" => Call::Send,
        _ if route.starts_with("PATCH /open-apis/im/v1/messages/") => Call::Patch,
        _ if route.starts_with("GET /ws?") && route.contains(TICKET) => Call::Connect,
        _ => panic!("no such route: {route}"),
    };
    let mut known = state.lock().unwrap();
    known.calls.push((call, Instant::now()));
    let scripted = known.refusals.iter().position(|refusal| refusal.0 == call);
    let (status, reply) = match scripted.map(|index| known.refusals.remove(index)) {
        Some((_, status, code)) => (status, json!({"code": code, "msg": "scripted"})),
        None if call == Call::Connect => {
            drop(known);
            let accept = derive_accept_key(headers["sec-websocket-key"].as_bytes());
            let upgrade =
                "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket";
            write!(stream, "{upgrade}\r\nSec-WebSocket-Accept: {accept}\r\n\r\n")?;
            stream.flush()?;
            raw.set_read_timeout(Some(Duration::from_millis(10)))?;
            let socket = WebSocket::from_raw_socket(stream, Role::Server, None);
            return converse(socket, state).map_err(io::Error::other);
        }
        None => match answer(&mut known, call, route, headers.get("authorization").copied(), &body)
        {
            Ok(reply) => ("200 OK", reply),
            Err(code) if call == Call::Discover => ("200 OK", json!({"code": code, "msg": "no"})),
            Err(code) => ("400 Bad Request", json!({"code": code, "msg": "no"})),
        },
    };
    drop(known);
    let reply = reply.to_string();
    let fixed = "Content-Type: application/json\r\nConnection: close\r\nContent-Length";
    write!(stream, "HTTP/1.1 {status}\r\n{fixed}: {}\r\n\r\n{reply}", reply.len())?;
    stream.flush()
}

fn pace(ping_seconds: u32) -> Value {
    json!({"ReconnectCount": -1, "ReconnectInterval": 1, "ReconnectNonce": 1, "PingInterval": ping_seconds})
}

fn answer(
    state: &mut State,
    call: Call,
    route: &str,
    authorization: Option<&str>,
    bytes: &[u8],
) -> Result<Value, i64> {
    let body: Value = serde_json::from_slice(bytes).unwrap();
    let text = |name: &str| body[name].as_str().unwrap().to_owned();
    let card = || serde_json::from_str::<Value>(&text("content")).unwrap();
    match call {
        Call::Discover if body["AppID"] == APP_ID && body["AppSecret"] == APP_SECRET => {
            let base = state.url.replacen("http", "ws", 1);
            let url = format!("{base}/ws?device_id=1&service_id={SERVICE}&ticket={TICKET}");
            Ok(json!({"code": 0, "msg": "", "data": {"URL": url, "ClientConfig": pace(120)}}))
        }
        Call::Token if body["app_id"] == APP_ID && body["app_secret"] == APP_SECRET => {
            let token = format!("t-{}", state.calls.len());
            state.token = Some(format!("Bearer {token}"));
            Ok(json!({"code": 0, "msg": "ok", "tenant_access_token": token, "expire": 7200}))
        }
        Call::Discover | Call::Token | Call::Connect => Err(1_000_040_345),
        _ if authorization.is_none() || authorization != state.token.as_deref() => Err(99_991_663),
        _ if bytes.len() > MAX_REQUEST_BYTES => Err(230_025),
        Call::Send => {
            assert!(body["msg_type"] == "interactive" && text("uuid").len() <= 50);
            let id = format!("om_card{}", state.cards.len());
            state.cards.push(Card {
                id: id.clone(),
                chat: text("receive_id"),
                versions: vec![card()],
            });
            Ok(json!({"code": 0, "msg": "ok", "data": {"message_id": id}}))
        }
        Call::Patch => {
            let id = route.rsplit('/').next().unwrap();
            let found = state.cards.iter_mut().find(|card| card.id == id);
            let shared = found.filter(|card| card.versions[0]["config"]["update_multi"] == true);
            shared.ok_or(230_001)?.versions.push(card());
            Ok(json!({"code": 0, "msg": "ok", "data": {}}))
        }
    }
}

fn converse(mut socket: WebSocket<impl Read + Write>, state: &Mutex<State>) -> Result<(), Error> {
    let this = {
        let mut state = state.lock().unwrap();
        state.connections += 1;
        state.connections
    };
    loop {
        let next = {
            let mut state = state.lock().unwrap();
            if state.connections != this || std::mem::take(&mut state.hangs_up) {
                return Ok(());
            }
            state.outgoing.pop_front()
        };
        if let Some(bytes) = next {
            socket.send(Message::binary(bytes))?;
        }
        let mut frame = match socket.read() {
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => continue,
            message => Frame::decode(&message?.into_data()),
        };
        let mut state = state.lock().unwrap();
        if frame.headers["type"] == "ping" {
            assert_eq!(frame.numbers[2..], [SERVICE, 0]);
            state.pings += 1;
            frame.headers.insert("type".into(), "pong".into());
            frame.payload = pace(state.ping_seconds).to_string().into_bytes();
            let pong = (!state.is_mute).then(|| frame.encode());
            state.outgoing.extend(pong);
        } else {
            assert_eq!(frame.numbers, [300, 400, SERVICE, 1]);
            frame.headers["biz_rt"].parse::<u32>().unwrap();
            let ack = serde_json::from_slice(&frame.payload).unwrap();
            state.acks.push((frame.headers["message_id"].clone(), ack));
        }
    }
}
