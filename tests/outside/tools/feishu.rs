//! Feishu's official Python SDK, against the stand-in that the bot is tested with.

use std::process::{Child, Command};

use serde_json::json;

use crate::common::feishu::{APP_ID, APP_SECRET, Feishu, click, message};

struct Client(Child);

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs lark-oapi from PyPI: make test-tools"]
fn the_official_sdk_takes_the_stand_in_for_feishu() {
    let feishu = Feishu::start();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/outside/tools/feishu_sdk.py");
    let mut python = Command::new("python3");
    python.args(["-B", script, &feishu.url, APP_ID, APP_SECRET]).env("no_proxy", "127.0.0.1");
    let _client = Client(python.spawn().unwrap());
    feishu.until(|it| (it.pings > 0).then_some(()));

    let hello = message("om_1", "ou_ann", "text", &json!({"text": "hello"}));
    assert_eq!(feishu.deliver(&hello, 3)["code"], 200);
    let card = feishu.state().cards.remove(0);
    assert_eq!(card.chat, "oc_ou_ann");
    assert_eq!(card.versions[0]["elements"], json!(["ou_ann", "p2p", "hello"]));
    assert_eq!(card.versions[1]["elements"], json!(["patched"]));

    let ack = feishu.deliver(&click("ou_ann", &card.id, &json!({"view": "evidence"})), 1);
    let data = json!({
        "toast": {"type": "warning", "content": "ou_ann om_card0"},
        "card": {"type": "raw", "data": {"view": "evidence"}},
    });
    assert_eq!((&ack["code"], &ack["data"]), (&json!(200), &data));
    assert_eq!(feishu.state().acks.len(), 2);
}
