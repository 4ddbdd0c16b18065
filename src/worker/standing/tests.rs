use super::*;

fn address(url: &str) -> Address {
    Address::parse(url).unwrap_or_else(|| panic!("{url}"))
}

#[test]
fn each_kind_of_address_has_its_standing() {
    let kinds: [(Standing, &[&str]); 6] = [
        (Standing::Local, &["http://localhost:8080/a", "http://192.168.1.4", "nas.local"]),
        (Standing::Registry, &["https://pypi.org/project/a", "https://www.npmjs.com/package/@a/b"]),
        (
            Standing::Established,
            &[
                "https://www.python.org/downloads/",
                "HTTPS://SH.RUSTUP.RS.",
                "https://github.com/Microsoft/vscode/releases",
                "https://raw.githubusercontent.com/rust-lang/rustup/main/a.sh",
                "https://rust-lang.github.io/a",
                "https://dl.google.com/a",
            ],
        ),
        (
            Standing::Unknown,
            &[
                "https://get.example",
                "https://example.com/a",
                "https://python.org.get.example",
                "https://python.org@get.example",
                "https://github.com/example-owner-0/a",
                "https://example-shop-0.itch.io",
                "https://gmail.googleapis.com/gmail/v1",
            ],
        ),
        (
            Standing::Anonymous,
            &[
                "https://203.0.113.9/a",
                "https://example-0.vercel.app",
                "https://example-owner-0.github.io",
                "https://storage.googleapis.com/example/a",
                "https://drive.google.com/example",
                "https://s3.amazonaws.com/example/a",
                "https://example-0.s3.eu-west-1.amazonaws.com/a",
                "https://gist.github.com/microsoft/example",
                "https://bit.ly/example",
            ],
        ),
        (Standing::LookAlike, &["https://github-setup.example", "https://openclawtools.example"]),
    ];
    for (standing, urls) in kinds {
        urls.iter().for_each(|url| assert_eq!(address(url).standing(), standing, "{url}"));
    }
}

#[test]
fn an_established_host_does_not_vouch_for_what_strangers_put_on_it() {
    for url in [
        "https://github.com/microsoft/vscode/files/1/a.zip",
        "https://github.com/microsoft/../example-owner-0/a",
        "https://github.com/microsoft/%2e%2e/example-owner-0/a",
        "https://github.com/microsoft/vscode/raw/0123456789abcdef/install.sh",
        "https://raw.githubusercontent.com/microsoft/vscode/0123abc/install.sh",
        "https://raw.githubusercontent.com/microsoft/vscode/refs/pull/1/head/install.sh",
        "https://www.google.com/url?q=https://get.example",
        "https://www.python.org/~someone/install.sh",
        "https://www.python.org/uploads/install.sh",
        "https://community.openai.com/uploads/a/install.sh",
        "https://www.google.com/amp/s/get.example/install.sh",
        "https://www.gitlab.com/example-owner-0/a/-/raw/main/install.sh",
        "https://api.bitbucket.org/2.0/repositories/example-owner-0/a",
        "https://commondatastorage.googleapis.com/example/install.sh",
        "https://github.com/microsoft/vscode/raw/refs/pull/1/head/install.sh",
        "https://github.com/microsoft/vscode/archive/0123abc.zip",
        "git+https://github.com/microsoft/vscode@0123abc",
        "get.example#://bun.sh",
    ] {
        assert!(!address(url).standing().is_trusted(), "{url}");
    }
    assert_eq!(Address::parse(r"https://get.example\@python.org/"), None);
}

#[test]
fn only_an_installer_may_be_run_from_an_established_address() {
    for url in ["https://sh.rustup.rs", "https://astral.sh/uv/install.sh", "https://get.scoop.sh"] {
        assert!(address(url).is_trusted_installer(), "{url}");
    }
    for url in [
        "http://astral.sh/uv/install.sh",
        "astral.sh/uv/install.sh",
        "https://astral.sh/#${IFS}get.example",
        "https://astral.sh/uv/install.sh?from=a",
        "https://astral.sh/$page/install.sh",
        "https://en.wikipedia.org/w/example",
        "https://unpkg.com/example/install.sh",
        "https://get.example/install.sh",
    ] {
        assert!(!address(url).is_trusted_installer(), "{url}");
    }
}

#[test]
fn an_owner_is_never_free_text() {
    assert_eq!(address("https://github.com/system:run;all/a").name(), "github.com");
    assert!(!address("https://github.com/system:run;all/a").standing().is_trusted());
}

#[test]
fn urls_are_found_without_the_punctuation_around_them() {
    let text = "See [a](https://a.example/x), **https://b.example**. 下载https://c.example。";
    let found: Vec<_> = urls_in(text).map(|range| &text[range]).collect();
    assert_eq!(found, ["https://a.example/x", "https://b.example", "https://c.example"]);
}
