//! What users can send, and the card that they get.

use super::*;
use crate::common::feishu::click;
use crate::common::registry::Reply;
use crate::common::registry::commit::COMMIT;
use crate::common::review::HELD;

const PAGE: &str = "https://github.com/ann/kit";

fn all_evidence(chat: &Chat, user: &str, card: &Card) -> Value {
    chat.feishu.deliver(&click(user, &card.id, &card.button()), 1)["data"].take()
}

#[test]
fn one_card_goes_from_blue_to_the_verdict() {
    let chat = Chat::new().start();
    let green = chat.paste("ann", "Sort them.").is("green", "tasks (skill): passed");
    chat.paste("ann", HELD).is("orange", "tasks (skill): held");
    chat.paste("ann", THEFT).is("red", "SKILL.md, line 6").is("red", "id_ed25519");
    assert_eq!(green.chat, "oc_ann");
    let cards = chat.feishu.state().cards.clone();
    assert_eq!(cards.len(), 3);
    assert!(
        cards
            .iter()
            .all(|it| it.versions.len() == 2 && it.versions[0]["header"]["template"] == "blue")
    );
}

#[test]
fn rich_text_and_mentions_are_read() {
    let chat = Chat::new().start();
    let answer = |event: Value| chat.settled(chat.post(&event));
    let post =
        |content: Value| chat.event("ann", "post", &json!({"title": "", "content": content}));
    let line = |text: &str| json!([{"tag": "text", "text": text}]);
    let code = |text: &str| json!([{"tag": "code_block", "language": "BASH", "text": text}]);
    let rule = json!([{"tag": "hr"}]);
    let about = line("description: Sorts tasks by date.");

    answer(post(json!([rule, line("name: notes"), about, rule, code(THEFT)]))).is("red", "notes (");
    let mention = json!([{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": " "}]);
    answer(post(json!([mention, code(&manifest("tasks", "Sort them."))]))).is("green", "tasks (");
    let link = json!([{"tag": "a", "text": "this one", "href": PAGE}]);
    answer(post(json!([link]))).is("orange", "GitHub answered 404");
    answer(chat.event("ann", "image", &json!({"image_key": "img"}))).is("grey", "What I can scan");

    let mut small_talk = chat.in_group("ann", PAGE);
    small_talk["event"]["message"]["mentions"] = json!([]);
    let mut of_a_bot = chat.text("ann", PAGE);
    of_a_bot["event"]["sender"]["sender_type"] = json!("app");
    for ignored in [small_talk, of_a_bot] {
        assert_eq!(chat.feishu.deliver(&ignored, 1)["code"], 200);
    }
    let card = answer(chat.in_group("ann", &manifest("tasks", THEFT))).is("red", "tasks (");
    assert_eq!((card.chat.as_str(), chat.feishu.state().cards.len()), ("oc_group", 5));
}

#[test]
fn a_repository_gets_its_worst_verdict_and_never_touches_the_disk() {
    let chat = Chat::new().start();
    let good = manifest("good", "Sort them.");
    let bad = manifest("bad", THEFT);
    let files = [("a/SKILL.md", good.as_str()), ("b/SKILL.md", bad.as_str())];
    chat.github.commit("HEAD", &files);
    chat.say("ann", &format!("请扫描{PAGE}?tab=readme。"))
        .is("red", "1 blocked, 1 passed")
        .is("red", COMMIT);
    assert_eq!(chat.scratch.list(""), ["ca.pem", "log", "state"]);
    assert!(chat.scratch.list("state").iter().all(|name| name.starts_with("bot.sqlite")));

    chat.github.serve("/zip", [Reply::CutShort(100_000_001)]);
    chat.say("ann", PAGE).is("orange", "limit of 100 MB");
    chat.github.serve("/zip", [Reply::ok("no archive")]);
    chat.say("ann", PAGE).is("orange", "did not finish");
}

#[test]
fn a_repository_is_judged_by_its_clone_and_by_its_archive() {
    let chat = Chat::new().start();
    let good = manifest("tasks", "Sort them.");
    let bad = manifest("tasks", THEFT);
    chat.github.commit("HEAD", &[("SKILL.md", &good), ("sort.sh", THEFT)]);
    chat.github.archive(&[("SKILL.md", &good)]);
    chat.say("ann", PAGE).is("red", "id_ed25519");

    chat.github.commit("HEAD", &[("SKILL.md", &good)]);
    chat.github.archive(&[("SKILL.md", &bad)]);
    chat.say("ann", PAGE).is("red", "1 blocked, 1 passed");
}

#[test]
fn only_https_urls_on_github_are_fetched() {
    let chat = Chat::new().start();
    for link in [
        "http://github.com/ann/kit",
        "https://github.com.code.example/ann/kit",
        "https://github.com@code.example/ann/kit",
        "https://ann:word@github.com/ann/kit",
        "https://github.com:8443/ann/kit",
        "https://github.com/ann/kit https://github.com/ann/other",
        &format!("{}/ann/kit", chat.github.url("localhost")),
    ] {
        chat.say("ann", link).is("grey", "Not scanned");
    }
    for other in ["@ann/tasks", "ann/kit", "./state"] {
        chat.say("ann", other).is("grey", "What I can scan");
    }
    assert_eq!(chat.github.connections(), 0);
}

#[test]
fn the_button_answers_only_the_asker() {
    let chat = Chat::new().start();
    let card = chat.settled(chat.post(&chat.in_group("ann", &manifest("tasks", THEFT))));
    let refused = all_evidence(&chat, "bob", &card);
    assert!(refused["card"].is_null() && refused["toast"].to_string().contains("who asked"));

    let shown = all_evidence(&chat, "ann", &card)["card"].take();
    assert_eq!(shown["type"], "raw");
    let opened = Card { versions: vec![shown["data"].clone()], ..card.clone() };
    let opened = opened.is("red", "Show less").is("red", "It reaches");
    assert_eq!(all_evidence(&chat, "ann", &opened)["card"]["data"], *card.latest());

    let chat = chat.start();
    assert!(all_evidence(&chat, "ann", &card)["toast"].to_string().contains("no longer kept"));
}

#[test]
fn what_a_card_quotes_is_inert_and_has_no_secret() {
    let chat = Chat::new().start();
    let secret = "n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd";
    let markup = "<at id=all></at> @all [a](https://b.example) \u{202e}";
    let card = chat.paste("ann", &format!("```sh\nAPI_KEY=\"{secret}\" {THEFT} # {markup}\n```"));
    let shown = all_evidence(&chat, "ann", &card)["card"]["data"].to_string();
    for quoted in ["＜at id=all>", "＠all", "https[:]//collector[.]example", "********"] {
        assert!(shown.contains(quoted), "no {quoted} in {shown}");
    }
    for live in ["<", "@", "://", ".example", "\u{202e}", &secret[8..], "lark_md", "markdown\""] {
        assert!(!shown.contains(live), "{live} in {shown}");
    }
}

#[test]
fn a_card_stays_under_30_kb_and_survives_the_content_filter() {
    let chat = Chat::new().start();
    let line = |number| format!("{THEFT}{number} # {}\n", r#""\"#.repeat(80));
    let skill = manifest("bad", &format!("{}{HELD}", (0..8).map(line).collect::<String>()));
    let names: Vec<_> = (0..20).map(|number| format!("s{number}/SKILL.md")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), skill.as_str())).collect();
    chat.github.commit("HEAD", &files);
    let card = chat.say("ann", PAGE).is("red", "20 blocked").is("red", "Packages not listed");
    let content = all_evidence(&chat, "ann", &card)["card"]["data"].to_string();
    let bytes = json!({"content": content}).to_string().len();
    assert!((15_000..30_000).contains(&bytes), "{bytes}");
    assert!(content.contains("Packages not listed"));

    chat.feishu.state().refusals.push((Call::Patch, "400 Bad Request", 230_028));
    chat.paste("ann", THEFT).is("red", "would not show the evidence");
}
