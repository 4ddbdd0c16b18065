//! Every address here is one of the test's own loopback listeners.

use std::time::Duration;

use super::*;
use crate::common::registry::{PROXIED_HOST, Proxy};

const NO_PRIVATE: (&str, &str) = ("VAULT_SKILLS_ALLOW_PRIVATE", "false");

#[test]
fn a_private_address_is_never_connected_to() {
    let setup = FetchSetup::new();
    for host in ["localhost", "127.0.0.1", "2130706433", "[::ffff:127.0.0.1]"] {
        let url = setup.registry.url(host);
        let run = setup.fetch_with("tasks", &[NO_PRIVATE, ("VAULT_SKILLS_CLAWHUB_URL", &url)]);
        run.expect(1).says("not a public address");
    }
    setup
        .fetch_with("tasks", &[("VAULT_SKILLS_ALLOW_PRIVATE", "")])
        .expect(1)
        .says("--allow-private");
    assert_eq!(setup.registry.connections(), 0);
    setup.fetch_with("tasks --allow-private", &[NO_PRIVATE]).expect(0);
}

#[test]
fn each_redirect_is_checked_and_a_token_goes_to_no_other_host() {
    let setup = FetchSetup::new();
    let mirror = Registry::start();
    setup.scratch.write("ca.pem", format!("{}{}", setup.registry.certificate, mirror.certificate));
    setup.registry.serve(DOWNLOAD, [Reply::redirect("/next")]);
    setup.registry.serve("/next", [Reply::redirect(&format!("{}/away", mirror.url("127.0.0.1")))]);
    mirror.serve("/away", [Reply::redirect(&format!("{}/back", setup.registry.url("localhost")))]);
    setup.registry.serve("/back", [hosted()]);

    setup.fetch("tasks").expect(1).says("127.0.0.1 is not an allowed host");
    assert_eq!(mirror.connections(), 0);

    let hosts = ("VAULT_SKILLS_ALLOW_HOSTS", "cdn.example, 127.0.0.1");
    setup.fetch_with("tasks", &[hosts, ("VAULT_SKILLS_CLAWHUB_TOKEN", "s3cret")]).expect(0);
    let token = |server: &Registry, target: &str| {
        server.requests().into_iter().rfind(|it| it.target == target).unwrap().authorization
    };
    assert_eq!(token(&setup.registry, "/next").as_deref(), Some("Bearer s3cret"));
    assert_eq!(token(&mirror, "/away"), None);
    assert_eq!(token(&setup.registry, "/back"), None);
}

#[test]
fn a_bad_response_leaves_nothing() {
    let setup = FetchSetup::new();
    let plain = setup.registry.url("localhost").replace("https", "http");
    for (reply, cause) in [
        (Reply::redirect(&plain), "only HTTPS"),
        (Reply::redirect(DOWNLOAD), "after 5 redirects"),
        (Reply::status(302, "", ""), "leads nowhere"),
        (Reply::CutShort(1000), "broke off"),
        (Reply::CutShort(100_000_001), "limit of 100 MB"),
        (Reply::Endless { chunk: vec![0; 1 << 16], pause: Duration::ZERO }, "limit of 100 MB"),
    ] {
        setup.registry.serve(DOWNLOAD, [reply]);
        setup.fetch("tasks").expect(1).says(cause);
    }
    setup.registry.serve(DETAIL, [Reply::CutShort(4_000_001)]);
    setup.fetch("tasks").expect(1).says("limit of 4 MB");
}

#[test]
fn a_silent_or_dripping_server_times_out() {
    let setup = FetchSetup::new();
    for reply in
        [Reply::Silent, Reply::Endless { chunk: vec![b' '], pause: Duration::from_millis(50) }]
    {
        setup.registry.serve(DETAIL, [reply]);
        setup.fetch("tasks --fetch-timeout 1").expect(1).says("timed out");
    }
}

#[test]
fn an_unknown_certificate_is_refused() {
    let setup = FetchSetup::new();
    setup.scratch.write("ca.pem", Registry::start().certificate);
    setup.fetch("tasks").expect(1).says("SSL_CERT_FILE");
    assert!(setup.registry.requests().is_empty());
}

#[test]
fn a_private_proxy_is_used_and_excuses_no_other_private_address() {
    let setup = FetchSetup::new();
    let proxy = Proxy::to(&setup.registry);
    let address = format!("http://localhost:{}", proxy.port);
    let fetch = |host: &str, no_proxy: &str| {
        let url = setup.registry.url(host);
        let variables = [
            NO_PRIVATE,
            ("HTTPS_PROXY", &address),
            ("NO_PROXY", no_proxy),
            ("VAULT_SKILLS_CLAWHUB_URL", &url),
        ];
        setup.fetch_with("tasks", &variables)
    };
    fetch("localhost", "localhost").expect(1).says("not a public address");
    fetch("127.0.0.1", "").expect(1).says("not a public address");
    assert_eq!((proxy.asked().len(), setup.registry.connections()), (0, 0));

    fetch("localhost", "").expect(1).says("allows this host");
    fetch(PROXIED_HOST, "").expect(0);
    assert_eq!(proxy.asked().len(), 4);
}

#[test]
fn wrong_usage_exits_2_before_any_connection() {
    let setup = FetchSetup::new();
    let plain = setup.registry.url("localhost").replace("https", "http");
    for (arguments, cause) in [
        ("@ann", "not a source"),
        ("@ann/tasks@", "not a source"),
        ("../tasks", "not a source"),
        (&format!("{plain}/ann/kit"), "not a source"),
        (&format!("tasks --clawhub-url {plain}"), "must begin with https://"),
        (
            &format!("tasks --clawhub-url {}", setup.registry.url("ann:pw@localhost")),
            "no credentials",
        ),
        ("tasks --allow-hosts *.example", "give a host alone"),
    ] {
        setup.fetch(arguments).expect(2).says(cause);
    }
    setup.fetch_with("tasks", &[("VAULT_SKILLS_ALLOW_PRIVATE", "maybe")]).expect(2);
    assert_eq!(setup.registry.connections(), 0);
}

#[test]
fn the_config_file_has_the_same_settings() {
    let setup = FetchSetup::new();
    let url = "VAULT_SKILLS_CLAWHUB_URL";
    setup
        .registry
        .serve(DOWNLOAD, [Reply::redirect(&format!("{}/zip", setup.registry.url("localhost")))]);
    setup.registry.serve("/zip", [hosted()]);
    let own = setup.registry.url("127.0.0.1");
    let keys = "allow_hosts = ['localhost']\nallow_private = true\nfetch_timeout = 60";
    let config =
        format!("clawhub_url = '{own}'\ngithub_url = '{own}'\nclawhub_token = 'abc'\n{keys}");
    setup.scratch.write("config.toml", config);
    let unset = [(url, ""), ("VAULT_SKILLS_GITHUB_URL", ""), ("VAULT_SKILLS_ALLOW_PRIVATE", "")];
    // Were the file ignored, the default host would meet this proxy and go no further.
    let proxy = format!("http://127.0.0.1:{}", Proxy::to(&setup.registry).port);
    let fence = [("HTTPS_PROXY", proxy.as_str()), ("NO_PROXY", "localhost,127.0.0.1")];
    setup.fetch_with("tasks --config config.toml", &[&unset[..], &fence].concat()).expect(0);
    assert_eq!(setup.registry.requests()[0].authorization.as_deref(), Some("Bearer abc"));
}
