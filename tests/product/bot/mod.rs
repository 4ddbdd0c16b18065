//! The real bot, between a stand-in Feishu, a stand-in GitHub and a scripted model.

mod cards;
mod connection;
mod reviews;
mod starting;

use std::cell::Cell;
use std::fs::File;
use std::process::{Child, Command};

use serde_json::{Value, json};

use crate::common::feishu::{APP_ID, APP_SECRET, Call, Card, Feishu, message};
use crate::common::registry::Registry;
use crate::common::{Scratch, THEFT, manifest};

struct Chat {
    scratch: Scratch,
    feishu: Feishu,
    github: Registry,
    variables: Vec<(String, String)>,
    bot: Option<Child>,
    messages: Cell<usize>,
}

impl Chat {
    fn new() -> Self {
        let scratch = Scratch::new();
        let github = Registry::start();
        scratch.write("ca.pem", &github.certificate);
        scratch.write("log", "");
        let feishu = Feishu::start();
        let variables = Vec::new();
        Self { scratch, feishu, github, variables, bot: None, messages: Cell::new(0) }
    }

    /// `name` leaves out `VAULT_SKILLS_`.
    fn with(mut self, name: &str, value: &str) -> Self {
        self.variables.push((format!("VAULT_SKILLS_{name}"), value.into()));
        self
    }

    /// Every address is a stand-in's.
    fn command(&self) -> Command {
        let mut command = self.scratch.command("bot --state state");
        command
            .env("VAULT_SKILLS_BOT_URL", &self.feishu.url)
            .env("VAULT_SKILLS_BOT_APP_ID", APP_ID)
            .env("VAULT_SKILLS_BOT_APP_SECRET", APP_SECRET)
            .env("VAULT_SKILLS_CLAWHUB_URL", self.github.url("localhost"))
            .env("VAULT_SKILLS_GITHUB_URL", self.github.url("localhost"))
            .env("VAULT_SKILLS_ALLOW_PRIVATE", "1")
            .env("SSL_CERT_FILE", "ca.pem")
            .env("TMPDIR", self.scratch.path(""))
            .envs(self.variables.iter().cloned());
        command
    }

    /// Kills any bot that is running, as a crash would.
    fn start(mut self) -> Self {
        self.kill();
        let before = self.feishu.state().connections;
        let log = File::options().append(true).open(self.scratch.path("log")).unwrap();
        self.bot = Some(self.command().stderr(log).spawn().unwrap());
        self.feishu.until(|it| (it.connections > before).then_some(()));
        self
    }

    fn kill(&mut self) {
        if let Some(mut bot) = self.bot.take() {
            let _ = bot.kill();
            let _ = bot.wait();
        }
    }

    fn event(&self, user: &str, kind: &str, content: &Value) -> Value {
        let number = self.messages.replace(self.messages.get() + 1);
        message(&format!("om_{number}"), user, kind, content)
    }

    fn text(&self, user: &str, text: &str) -> Value {
        self.event(user, "text", &json!({"text": text}))
    }

    fn in_group(&self, user: &str, text: &str) -> Value {
        let mut event = self.text(user, &format!("@_user_1 {text}"));
        let message = &mut event["event"]["message"];
        (message["chat_type"], message["chat_id"]) = (json!("group"), json!("oc_group"));
        message["mentions"] = json!([{"key": "@_user_1", "name": "Scanner"}]);
        event
    }

    /// Returns the number of the card that answers it.
    #[track_caller]
    fn post(&self, event: &Value) -> usize {
        let number = self.feishu.state().cards.len();
        assert_eq!(self.feishu.deliver(event, 1), json!({"code": 200}));
        self.feishu.until(|it| it.cards.get(number).map(|_| number))
    }

    #[track_caller]
    fn settled(&self, number: usize) -> Card {
        self.feishu.until(|it| it.cards.get(number).filter(|it| it.colour() != "blue").cloned())
    }

    #[track_caller]
    fn say(&self, user: &str, text: &str) -> Card {
        self.settled(self.post(&self.text(user, text)))
    }

    #[track_caller]
    fn paste(&self, user: &str, body: &str) -> Card {
        self.say(user, &manifest("tasks", body))
    }
}

impl Drop for Chat {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("{}", self.scratch.read("log"));
        }
    }
}

impl Card {
    fn latest(&self) -> &Value {
        self.versions.last().unwrap()
    }

    fn colour(&self) -> &str {
        self.latest()["header"]["template"].as_str().unwrap()
    }

    #[track_caller]
    fn is(self, colour: &str, text: &str) -> Self {
        assert!(
            self.colour() == colour && self.latest().to_string().contains(text),
            "{}",
            self.latest()
        );
        self
    }

    /// What a click on its button sends.
    fn button(&self) -> Value {
        let mut elements = self.latest()["elements"].as_array().unwrap().iter();
        elements.find(|it| it["tag"] == "action").unwrap()["actions"][0]["value"].clone()
    }
}
