//! The long connection and the API, when things go wrong.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

use super::*;
use crate::common::registry::{PROXIED_HOST, Proxy};

#[test]
fn a_message_in_parts_is_answered_once_however_often_it_comes() {
    let chat = Chat::new().start();
    let event = chat.text("ann", &manifest("tasks", THEFT));
    assert_eq!(chat.feishu.deliver(&event, 3)["code"], 200);
    assert_eq!(chat.feishu.deliver(&event, 1)["code"], 200);
    chat.settled(0).is("red", "tasks");
    let chat = chat.start();
    assert_eq!(chat.feishu.deliver(&event, 1)["code"], 200);
    chat.say("ann", "hello").is("grey", "What I can scan");
    let state = chat.feishu.state();
    assert_eq!((state.cards.len(), state.acks.len()), (2, 4));
}

#[test]
fn frames_that_are_broken_or_too_large_are_dropped() {
    let chat = Chat::new().start();
    let large = chat.text("ann", &"x".repeat(1_100_000));
    chat.feishu.state().outgoing.push_back(vec![0xff; 9]);
    chat.feishu.push(&chat.text("ann", "in too many parts"), 65);
    chat.feishu.push(&large, 4);
    assert_eq!(chat.feishu.deliver(&json!("no event"), 64)["code"], 200);
    assert_eq!(chat.feishu.state().acks.len(), 1);

    chat.feishu.push(&large, 1);
    chat.feishu.until(|it| (it.connections == 2).then_some(()));
    chat.say("bob", "hello");
    assert_eq!(chat.feishu.state().cards[0].chat, "oc_bob");
}

#[test]
fn a_lost_connection_is_found_again_through_passing_refusals() {
    let chat = Chat::new().start();
    let mut state = chat.feishu.state();
    state.refusals = vec![
        (Call::Discover, "503 Busy", 0),
        (Call::Discover, "200 OK", 1_000_040_343),
        (Call::Connect, "400 No\r\nhandshake-status: 514\r\nhandshake-autherrcode: 1", 0),
    ];
    state.hangs_up = true;
    drop(state);
    chat.feishu.until(|it| (it.connections == 2).then_some(()));
    assert_eq!(chat.feishu.times(Call::Discover).len(), 5);
    chat.paste("ann", "Sort them.").is("green", "tasks");
}

#[test]
fn it_pings_as_the_pongs_say_and_leaves_a_silent_server() {
    let chat = Chat::new();
    chat.feishu.state().ping_seconds = 1;
    let chat = chat.start();
    chat.feishu.until(|it| (it.pings >= 2).then_some(()));
    chat.feishu.state().is_mute = true;
    chat.feishu.until(|it| (it.connections >= 2).then_some(()));
    assert!(chat.scratch.read("log").contains("fell silent"));
}

#[test]
fn it_waits_out_a_rate_limit_and_renews_a_refused_token() {
    let chat = Chat::new().start();
    let throttled = (Call::Send, "429 Slow\r\nx-ogw-ratelimit-reset: 3", 99_991_400);
    chat.feishu.state().refusals = vec![throttled, (Call::Patch, "502 Away", 1)];
    chat.paste("ann", "Sort them.").is("green", "tasks");
    let sends = chat.feishu.times(Call::Send);
    assert!(sends[1] - sends[0] >= Duration::from_secs(3), "it did not wait as it was told");
    assert_eq!(chat.feishu.times(Call::Token).len(), 1);

    chat.feishu.state().token = None;
    chat.say("ann", "hello");
    assert_eq!(chat.feishu.times(Call::Token).len(), 2);
}

#[test]
fn a_burst_is_answered_within_the_rate_that_a_chat_allows() {
    let chat = Chat::new().start();
    let start = Instant::now();
    (0..6).for_each(|_| _ = chat.feishu.push(&chat.text("ann", "hello"), 1));
    chat.settled(5);
    assert!(chat.feishu.times(Call::Send)[5] - start > Duration::from_secs(1), "six in a second");
}

#[test]
fn what_it_has_no_room_for_is_left_for_feishu_to_deliver_again() {
    let chat = Chat::new().start();
    let throttled = (Call::Send, "429 Slow\r\nx-ogw-ratelimit-reset: 600", 99_991_400);
    chat.feishu.state().refusals.push(throttled);
    let ack = || chat.feishu.deliver(&chat.text("ann", "hello"), 1)["code"].take();
    assert_eq!(ack(), 200);
    chat.feishu.until(|it| it.refusals.is_empty().then_some(()));
    assert!((0..64).all(|_| ack() == 200));
    assert_eq!(ack(), 500);
}

#[test]
fn the_api_and_the_websocket_go_through_the_proxy() {
    let made = rcgen::generate_simple_self_signed([PROXIED_HOST.to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[expect(deprecated, reason = "the product builds rustls with ring alone")]
    let tls = ServerConfig::builder().with_no_client_auth();
    let tls = tls.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap();

    let mut chat = Chat::new();
    chat.scratch.write("ca.pem", made.cert.pem());
    chat.feishu = Feishu::at(&format!("https://{PROXIED_HOST}"), Some(Arc::new(tls)));
    let proxy = Proxy::to_port(chat.feishu.port);
    chat.variables.push(("HTTPS_PROXY".into(), format!("http://127.0.0.1:{}", proxy.port)));
    let chat = chat.start();
    chat.paste("ann", "Sort them.").is("green", "tasks");
    assert_eq!((proxy.asked().len(), chat.feishu.state().calls.len()), (5, 5));
}

#[test]
fn a_card_that_an_outage_left_unfinished_is_closed_at_the_next_start() {
    let chat = Chat::new().start();
    chat.feishu.state().refusals = vec![(Call::Patch, "502 Away", 1); 5];
    let card = chat.post(&chat.text("ann", &manifest("tasks", THEFT)));
    chat.feishu.until(|_| chat.scratch.read("log").contains("stays blue").then_some(()));
    assert_eq!(chat.feishu.state().cards[card].colour(), "blue");
    chat.start().settled(card).is("orange", "Send it again");
}
