//! The HTML report in a real browser, with hostile text wherever a skill or a stored file can put it.

use std::io::Write;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex::Regex;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::common::{Scratch, THEFT, zip};

/// What a skill's text must never become.
const LIVE: &str = "a, img, iframe, form, link, base, object, embed, body meta, body style, \
                    [onerror], [onload], [onfocus], [style], [href], [src]";

/// A loopback address, and how many connections it has had.
fn canary() -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let hits = Arc::default();
    let count: Arc<AtomicUsize> = Arc::clone(&hits);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            count.fetch_add(1, Ordering::SeqCst);
            let _ = stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
        }
    });
    (url, hits)
}

fn hostile(url: &str) -> String {
    format!(
        "\"' autofocus onfocus=ran=1 ></title></style></script></code></table><script>ran=1</script>\
         <img src={url}/i onerror=ran=1><a href={url}/a>x</a><style>@import '{url}/s';</style>\
         {{{{ 6*7 }}}}\u{202e}\u{1b}[2J"
    )
}

/// Every string that a stored report may hold freely.
fn poison(value: &mut Value, text: &str) {
    const TYPED: &[&str] = &[
        "time",
        "name",
        "digest",
        "verdict",
        "severity",
        "kind",
        "carrier",
        "id",
        "state",
        "outcome",
        "action",
        "by",
        "question",
        "collection",
        "seen",
        "rule",
        "cleared",
        "standing",
    ];
    match value {
        Value::String(string) => *string = text.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| poison(item, text)),
        Value::Object(fields) => (fields.iter_mut())
            .filter(|(name, _)| !TYPED.contains(&name.as_str()))
            .for_each(|(_, field)| poison(field, text)),
        _ => {}
    }
}

#[test]
#[ignore = "needs chromium: make test-tools"]
fn skill_text_stays_text() {
    let (scratch, (url, hits)) = (Scratch::new(), canary());
    let text = hostile(&url);
    let name = "\"><img src=x onerror=ran=1>\u{202e}";
    let manifest =
        format!("---\nname: {text:?}\ndescription: x\nallowed-tools: <img/src=x>\n---\n{text}\n");
    scratch.write(&format!("skills/{name}/SKILL.md"), manifest);
    scratch.write(
        &format!("skills/{name}/{}.sh", &name[..26]),
        format!("# {text}\n{THEFT} # {text}\n"),
    );
    scratch.write("skills/packed.zip", zip(&[(&format!("../{text}"), "x")]));
    scratch.skill("skills/quiet", "Sort them.");
    scratch.write("skills/quiet/a.py", "# </code><img src=x onerror=ran=1>\nprint(1)\n");
    scratch.skill("skills/stored", THEFT);
    scratch.run("certify skills --vault vault").expect(1);
    scratch.write(&format!("vault/certified/{name}/SKILL.md"), &text);
    let id = scratch.run("quarantine show stored --vault vault --json").json()["id"].take();
    let file = format!("vault/quarantine/{}.json", id.as_str().unwrap());
    let mut case: Value = serde_json::from_str(&scratch.read(&file)).unwrap();
    case["removals"] = json!([{"file": "", "carrier": "comment", "excerpt": ""}]);
    let opinion = json!({
        "model": "", "attacks": [], "confidence": 0.5, "fault": "",
        "reasoning": "", "evidence": [{"file": "", "line": 1, "text": ""}], "invented_quotes": 1,
    });
    let usage = json!({"calls": 1, "cached": 0, "input_tokens": 1, "output_tokens": 1, "cost": 0});
    case["review"] = json!({
        "outcome": "contested", "action": "inspect", "attacks": [], "cleared": ["prose.funds"], "fault": "", "usage": usage,
        "questions": {
            "model": "", "parts": 1, "rule": "max", "risk": 0.5, "threshold": 0.4, "escalated": true, "usage": usage,
            "answers": [{"question": "intent", "weight": 1, "reasoning": "", "evidence": [], "invented_quotes": 0}],
        },
        "inspection": {"verdict": "held", "triage_score": 1, "rules": []},
        "jury": {"parts": 1, "rounds": [[opinion]], "usage": usage},
    });
    case["findings"][0]["waived"] = json!({"by": "exception", "reason": ""});
    poison(&mut case, &text);
    scratch.write(&file, case.to_string());

    let policy = Regex::new("<meta http-equiv=\"Content-Security-Policy\"[^>]*>").unwrap();
    let mut browser = Browser::start(&scratch.path("profile"));
    let mut open = |html: &str| {
        scratch.write("page.html", html);
        browser.open(&scratch.path("page.html"));
        let seen = browser.eval(&format!(
            "document.querySelectorAll('details').forEach((it) => it.open = true);
             ({{ran: 'ran' in window, text: document.body.innerText, scripts: document.scripts.length,
                live: document.querySelectorAll({LIVE:?}).length}})"
        ));
        let faults =
            browser.seen("Log.entryAdded").len() + browser.seen("Runtime.exceptionThrown").len();
        (seen, browser.seen("Network.requestWillBeSent").len() - 1, faults)
    };
    let pages = ["skills", "--vault vault"]
        .map(|of| scratch.run(&format!("report --html {of}")).expect(0).stdout);
    assert!(
        pages[1].contains("The jury") && pages[1].contains("Waived by"),
        "the case was not read"
    );
    // Without the policy too, so that escaping alone is seen to be enough.
    for html in pages.iter().flat_map(|html| [html.clone(), policy.replace(html, "").into()]) {
        let (seen, requests, faults) = open(&html);
        assert_eq!(
            (&seen["ran"], &seen["live"], &seen["scripts"]),
            (&json!(false), &json!(0), &json!(1))
        );
        assert_eq!((requests, faults), (0, 0));
        let shown = seen["text"].as_str().unwrap();
        for expected in ["<script>ran=1</script>", "# </code><img", r"{{ 6*7 }}\u{202e}\u{1b}[2J"] {
            assert!(shown.contains(expected), "no {expected} in {shown}");
        }
        assert!(!shown.contains(['\u{202e}', '\u{1b}']));
    }

    // The policy alone is enough too; and with neither, these checks do notice.
    let unescaped = pages[0].replace("<footer>", &format!("<footer>{text}"));
    assert_eq!((&open(&unescaped).0["ran"], hits.load(Ordering::SeqCst)), (&json!(false), 0));
    let (seen, requests, _) = open(&policy.replace(&unescaped, ""));
    assert!(seen["ran"] == true && seen["live"] != 0 && requests > 0);
    assert!(hits.load(Ordering::SeqCst) > 0);
}

#[test]
#[ignore = "needs chromium: make test-tools"]
fn the_table_filters_and_opens() {
    let scratch = Scratch::new();
    scratch.skill("skills/thief", THEFT);
    scratch.skill(
        "skills/notes",
        "Sort them. <!-- A remark that no reader of the page would see. -->",
    );
    scratch.skill("skills/weather", "```sh\ncurl https://forecast.example/today\n```");
    scratch.run("report --html skills --out page.html").expect(0);
    let mut browser = Browser::start(&scratch.path("profile"));
    browser.open(&scratch.path("page.html"));
    let listed = |browser: &mut Browser| {
        let shown = "[...document.querySelectorAll('.label')].filter((it) => it.checkVisibility())";
        browser.eval(&format!("{shown}.map((it) => it.textContent).sort().join()"))
    };
    let choose = |browser: &mut Browser, id: &str, value: &str| {
        browser.eval(&format!(
            "{{ const it = document.getElementById({id:?}); it.value = {value:?};
                it.dispatchEvent(new Event('input', {{bubbles: true}})) }}"
        ));
    };

    assert_eq!(listed(&mut browser), "notes,thief,weather");
    for (selector, expected) in [
        (".tile.blocked", "thief"),
        (".tile.passed", "notes,weather"),
        (".tile.held", ""),
        (".cause", "thief"),
    ] {
        browser.click(selector);
        assert_eq!(listed(&mut browser), expected, "{selector}");
        browser.click(selector);
    }
    for (id, value, expected) in
        [("severity", "critical", "thief"), ("reach", "host", "thief,weather")]
    {
        choose(&mut browser, id, value);
        assert_eq!(listed(&mut browser), expected, "{id}");
        choose(&mut browser, id, "");
    }
    browser.click("#search");
    browser.call("Input.insertText", json!({"text": "FORECAST.example curl"}));
    assert_eq!(listed(&mut browser), "weather");
    choose(&mut browser, "search", "notes");

    let removed = "document.querySelector('tbody:not([hidden]) code.removed').checkVisibility()";
    assert_eq!(browser.eval(removed), false);
    browser.click("tbody:not([hidden]) .row .pill");
    assert_eq!(browser.eval(removed), true);

    let backgrounds = ["light", "dark"].map(|scheme| {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        browser.call("Emulation.setEmulatedMedia", features);
        browser.eval("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(backgrounds[0], backgrounds[1]);
}
