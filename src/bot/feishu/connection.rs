//! The long connection: an outbound WebSocket on which Feishu delivers events.
//!
//! The API names its address. The bot pings at the interval that the server sets, acknowledges each
//! event, and connects again after a random pause whenever the connection is lost.

use std::convert::Infallible;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use futures_util::{SinkExt, StreamExt};
use prost::Message as _;
use reqwest::{Response, StatusCode, Upgraded, header, redirect};
use serde_json::Value;
use tokio::time::{sleep_until, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use url::Url;

use super::api::{Api, Fault, is_protected, unreachable};
use super::event::Event;
use super::frame::{Ack, Frame, Joiner, MAX_BYTES};
use crate::http;

/// For the handshake, and for each write.
const TIMEOUT: Duration = Duration::from_secs(15);
/// On top of two pings' time, before a silent connection counts as lost.
const SILENCE_MARGIN: Duration = Duration::from_secs(5);

type Socket = WebSocketStream<Upgraded>;

/// The server sets these, at discovery and in any pong.
struct Intervals {
    ping: Duration,
    retry: Duration,
    /// Spreads out the clients of a server that went away.
    jitter: Duration,
}

impl Intervals {
    fn update(&mut self, config: &Value) {
        for (name, slot) in [
            ("PingInterval", &mut self.ping),
            ("ReconnectInterval", &mut self.retry),
            ("ReconnectNonce", &mut self.jitter),
        ] {
            let seconds = config[name].as_u64().map(|seconds| seconds.clamp(1, 600));
            *slot = seconds.map_or(*slot, Duration::from_secs);
        }
    }

    /// Never under a second, so that a server that hangs up at once is not flooded with retries.
    fn after_a_loss(&self) -> Duration {
        let share = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
        self.jitter.mul_f64(share).max(Duration::from_secs(1))
    }
}

/// `handle` must not wait for anything: its answer is due in three seconds.
pub fn stay_connected(api: &Api, mut handle: impl FnMut(Event) -> Ack) -> Result<Infallible> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let [ping, retry, jitter] = [120, 10, 30].map(Duration::from_secs);
    let mut intervals = Intervals { ping, retry, jitter };
    loop {
        let opened = api.discover().and_then(|found| {
            intervals.update(&found["ClientConfig"]);
            let url = address(&found["URL"]).map_err(Fault::Transient)?;
            Ok((runtime.block_on(open(&url))?, service(&url)))
        });
        let (error, pause) = match opened {
            Ok((socket, service)) => {
                tracing::info!("connected");
                let Err(error) =
                    runtime.block_on(listen(socket, service, &mut intervals, &mut handle));
                (error, intervals.after_a_loss())
            }
            Err(Fault::Transient(error)) => (error, intervals.retry),
            Err(Fault::Permanent(error)) => {
                return Err(error.context("check the app's id, secret and URL"));
            }
        };
        tracing::warn!("not connected; trying again in {} s: {error:#}", pause.as_secs());
        thread::sleep(pause);
    }
}

/// The same address as HTTP spells it.
fn address(given: &Value) -> Result<Url> {
    let rest = given.as_str().and_then(|url| url.strip_prefix("ws"));
    let url = rest.and_then(|rest| Url::parse(&format!("http{rest}")).ok());
    url.filter(is_protected).context("Feishu named no wss:// address")
}

fn service(url: &Url) -> i32 {
    let given = url.query_pairs().find(|(name, _)| name == "service_id");
    given.and_then(|(_, id)| id.parse().ok()).unwrap_or_default()
}

/// The handshake is an ordinary request, so it has the same proxy and roots as every other.
async fn open(url: &Url) -> Result<Socket, Fault> {
    let client = reqwest::Client::builder().http1_only().redirect(redirect::Policy::none());
    let client = if http::is_loopback(url) { client.no_proxy() } else { client };
    let client = if url.scheme() == "http" { client.tls_certs_only([]) } else { client };
    let key = generate_key();
    let lost = |error| unreachable(url, error);
    let handshake = async {
        let response = (client.build().map_err(lost)?.get(url.clone()))
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, &key)
            .send()
            .await
            .map_err(lost)?;
        match refusal(&response, &key) {
            Some(fault) => Err(fault),
            None => response.upgrade().await.map_err(lost),
        }
    };
    let timed_out = |_| Err(Fault::Transient(anyhow!("the handshake timed out")));
    let stream = timeout(TIMEOUT, handshake).await.unwrap_or_else(timed_out)?;
    let bound = Some(MAX_BYTES);
    let config = WebSocketConfig::default().max_frame_size(bound).max_message_size(bound);
    Ok(Socket::from_raw_socket(stream, Role::Client, Some(config)).await)
}

fn refusal(response: &Response, key: &str) -> Option<Fault> {
    let header = |name: &str| response.headers().get(name).and_then(|it| it.to_str().ok());
    let accepted = header("sec-websocket-accept") == Some(&*derive_accept_key(key.as_bytes()));
    let status = response.status();
    Some(match (header("handshake-status"), header("handshake-autherrcode")) {
        _ if status == StatusCode::SWITCHING_PROTOCOLS && accepted => return None,
        (Some("403"), _) => Fault::Permanent(anyhow!("Feishu forbids this app to connect")),
        (Some("514"), Some("1000040350")) => {
            Fault::Permanent(anyhow!("this app has too many connections already"))
        }
        _ => Fault::Transient(anyhow!("the handshake was answered with {status}")),
    })
}

async fn listen(
    mut socket: Socket,
    service: i32,
    intervals: &mut Intervals,
    handle: &mut impl FnMut(Event) -> Ack,
) -> Result<Infallible> {
    let mut joiner = Joiner::default();
    send(&mut socket, &Frame::ping(service)).await?;
    let mut pinged = Instant::now();
    let mut heard = Instant::now();
    loop {
        let message = tokio::select! {
            biased;
            () = sleep_until((pinged + intervals.ping).into()) => {
                pinged = Instant::now();
                send(&mut socket, &Frame::ping(service)).await?;
                continue;
            }
            message = socket.next() => message.context("the server hung up")??,
            () = sleep_until((heard + intervals.ping * 2 + SILENCE_MARGIN).into()) => bail!("the server fell silent"),
        };
        heard = Instant::now();
        let Message::Binary(bytes) = message else { continue };
        let Ok(frame) = Frame::decode(&*bytes) else {
            tracing::warn!("passing over a frame that cannot be read");
            continue;
        };
        if frame.is_pong() {
            intervals.update(&serde_json::from_slice(frame.payload()).unwrap_or_default());
        } else if frame.is_event()
            && let Some(payload) = joiner.add(&frame, heard)
        {
            let ack = handle(Event::read(&payload));
            send(&mut socket, &frame.acknowledge(ack, heard.elapsed())).await?;
        }
    }
}

async fn send(socket: &mut Socket, frame: &Frame) -> Result<()> {
    let sent = timeout(TIMEOUT, socket.send(Message::binary(frame.encode_to_vec()))).await;
    Ok(sent.context("the server stopped reading")??)
}
