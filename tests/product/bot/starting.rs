//! What the bot refuses to run with.

use super::*;
use crate::common::{Run, hide_landlock};

fn fails(chat: &Chat, text: &str) {
    Run::of(&mut chat.command()).expect(2).says(text);
}

#[test]
fn it_does_not_start_without_the_sandbox() {
    let chat = Chat::new();
    let start = move || {
        hide_landlock();
        fails(&chat, "does not run without one");
        assert!(chat.feishu.state().calls.is_empty());
    };
    std::thread::spawn(start).join().unwrap();
}

#[test]
fn wrong_settings_and_lasting_refusals_end_it() {
    fails(&Chat::new().with("BOT_APP_SECRET", ""), "VAULT_SKILLS_BOT_APP_SECRET");
    fails(&Chat::new().with("BOT_APP_SECRET", "wrong"), "check the app's id, secret and URL");
    fails(&Chat::new().with("BOT_URL", "ftp://127.0.0.1"), "must begin with https://");
    let full = "400 No\r\nhandshake-status: 514\r\nhandshake-autherrcode: 1000040350";
    for (status, text) in [("403 No\r\nhandshake-status: 403", "forbids"), (full, "too many")] {
        let chat = Chat::new();
        chat.feishu.state().refusals.push((Call::Connect, status, 0));
        fails(&chat, text);
    }
}

#[test]
fn it_shares_its_store_with_no_other_bot_and_no_later_release() {
    let mut chat = Chat::new().start();
    fails(&chat, "another bot has this folder");
    chat.kill();
    let store = rusqlite::Connection::open(chat.scratch.path("state/bot.sqlite")).unwrap();
    store.execute_batch("PRAGMA user_version = 2").unwrap();
    fails(&chat, "reads only version 1");
}
