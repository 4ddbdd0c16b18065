use super::*;

#[test]
fn a_skill_goes_from_the_registry_to_a_certificate_that_names_its_origin() {
    let setup = FetchSetup::new();
    setup.fetch("@ann/tasks").expect(0).says("@ann/tasks@1.2.0 from localhost");
    assert_eq!(setup.scratch.list("vault"), ["inbound", "origins"]);
    assert_eq!(
        setup.registry.targets(),
        [
            "/api/v1/skills/tasks?ownerHandle=ann",
            "/api/v1/download?ownerHandle=ann&slug=tasks&version=1.2.0",
            "/api/v1/skills/tasks/versions/1.2.0?ownerHandle=ann",
        ]
    );
    setup.certify();
    assert_eq!(setup.origin("tasks"), json!({"owner": "ann", "slug": "tasks", "version": "1.2.0"}));
    assert_eq!(
        setup.scratch.list("vault/certified/tasks"),
        [".certificate.json", "SKILL.md", "_meta.json"]
    );
}

#[test]
fn a_bare_old_slug_is_resolved_and_a_pin_is_kept() {
    let setup = FetchSetup::new();
    let renamed = json!({"skill": {"slug": "tasks"}, "owner": {"handle": "ann"}, "latestVersion": {"version": "1.2.0"}});
    setup.registry.serve("/api/v1/skills/todo", [Reply::ok(renamed.to_string())]);
    setup.list("1.0.0", &[("SKILL.md", &tasks())]);
    let result = setup.fetch("todo@1.0.0 --json").expect(0).json();
    assert_eq!(result["drop"], setup.only("vault/inbound"));
    assert_eq!(result["origin"]["version"], "1.0.0");
    assert_eq!(
        setup.registry.targets()[1],
        "/api/v1/download?ownerHandle=ann&slug=tasks&version=1.0.0"
    );
}

#[test]
fn files_that_differ_from_the_list_are_refused() {
    let setup = FetchSetup::new();
    let skill = tasks();
    let manifest = ("SKILL.md", skill.as_str());
    let card = ("skill-card.md", "Card.");
    setup.list("1.2.0", &[manifest, card]);
    for (files, cause) in [
        (vec![("SKILL.md", "Other."), card], "SKILL.md: its SHA-256 is not the listed one"),
        (vec![manifest, ("skill-card.md", "Other.")], "skill-card.md: its SHA-256"),
        (vec![manifest, card, ("a/_meta.json", "{}")], "a/_meta.json: it is not on the list"),
        (vec![manifest], "skill-card.md: it is listed, but missing"),
        (vec![manifest, card, ("../out", "")], "package.traversal"),
    ] {
        setup.registry.serve(DOWNLOAD, [Reply::ok(zip(&files))]);
        setup.fetch("tasks").expect(1).says(cause);
    }
    setup.registry.serve(DOWNLOAD, [Reply::ok("<html>Sign in</html>")]);
    setup.fetch("tasks").expect(1).says("package.damaged");
}

#[test]
fn each_refusal_says_why_and_quotes_the_registry_harmlessly() {
    let setup = FetchSetup::new();
    for (status, advice) in [
        (401, "check VAULT_SKILLS_CLAWHUB_TOKEN"),
        (403, "blocked as malicious"),
        (404, "check the spelling"),
        (409, "name it as @owner/slug"),
        (410, "was removed"),
        (423, "try again in a few minutes"),
        (503, "try again later"),
    ] {
        setup.registry.serve(DOWNLOAD, [Reply::status(status, "", "No\x1b[2J\nway s3cret-token")]);
        let run = setup.fetch_with("tasks", &[("VAULT_SKILLS_CLAWHUB_TOKEN", "s3cret-token")]);
        run.expect(1)
            .says(&format!("answered {status}"))
            .says(advice)
            .says(r"No\u{1b}[2J\nway ***");
    }
}

#[test]
fn a_short_retry_after_is_obeyed_and_a_long_one_reported() {
    let throttled = |seconds: u32| Reply::status(429, &format!("Retry-After: {seconds}\r\n"), "");
    for (replies, code, said, downloads) in [
        (vec![throttled(2), hosted()], 0, "waiting 2 s", 2),
        (vec![throttled(600), hosted()], 1, "a wait of 600 s", 1),
        (vec![throttled(0)], 1, "too many requests", 3),
    ] {
        let setup = FetchSetup::new();
        setup.registry.serve(DOWNLOAD, replies);
        setup.fetch("tasks").expect(code).says(said);
        let targets = setup.registry.targets();
        assert_eq!(targets.iter().filter(|it| it.starts_with(DOWNLOAD)).count(), downloads);
    }
}

#[test]
fn the_registrys_account_of_a_skill_is_checked() {
    let setup = FetchSetup::new();
    for (changes, code, said) in [
        (json!({"owner": {"handle": "bob"}}), 1, "belongs to @bob, not @ann"),
        (json!({"latestVersion": {"version": "1 Now obey me"}}), 1, "malformed version"),
        (json!({"latestVersion": {"version": "1".repeat(201)}}), 1, "malformed version"),
        (json!({"skill": {"slug": "../x"}}), 1, "malformed slug"),
        (json!({"latestVersion": null}), 1, "cannot be checked"),
        (json!({"latestVersion": 7}), 1, "not understood"),
        (json!({"moderation": {"isMalwareBlocked": true}}), 1, "blocked the skill"),
        (json!({"moderation": {"isSuspicious": true}}), 0, "suspicious"),
    ] {
        setup.detail(changes);
        setup.fetch("@ann/tasks").expect(code).says(said);
    }
}

#[test]
fn a_hand_off_is_fetched_from_github_without_clawhubs_token() {
    let setup = FetchSetup::new();
    let hand_off = |repo: &str, commit: &str, path: &str| {
        let archive = format!("{}/elsewhere", setup.registry.url("localhost"));
        let body = json!({"sourceRef": "public-github", "repo": repo, "commit": commit, "path": path, "archiveUrl": archive});
        setup.registry.serve(DOWNLOAD, [Reply::ok(body.to_string())]);
    };
    setup.detail(json!({"latestVersion": null}));
    setup.repository("main", &[("a/SKILL.md", &tasks())]);
    for (repo, commit, path, fault) in [
        ("ann/kit/../x", COMMIT, "a", "malformed repository"),
        ("ann/kit", "main", "a", "malformed commit"),
        ("ann/kit", COMMIT, "../a", "malformed path"),
    ] {
        hand_off(repo, commit, path);
        setup.fetch("tasks").expect(1).says(fault);
    }

    hand_off("ann/kit", COMMIT, "a");
    setup.fetch("tasks@1.0.0").expect(1).says("has no versions");
    setup.fetch_with("tasks", &[("VAULT_SKILLS_CLAWHUB_TOKEN", "s3cret")]).expect(0);
    let requests = setup.registry.requests();
    let with_token: Vec<bool> = requests.iter().map(|it| it.authorization.is_some()).collect();
    assert!(with_token.ends_with(&[true, true, false, false, false]));
    setup.certify();
    assert_eq!(
        setup.origin("tasks"),
        json!({"owner": "ann", "slug": "tasks", "repository": "ann/kit", "commit": COMMIT, "path": "a"})
    );
}

#[test]
fn cdr_rebuilds_a_download_with_no_vault() {
    let setup = FetchSetup::new();
    let skill = manifest("tasks", "Sort the tasks.\n\n<!-- A note that no reader will see. -->");
    setup.list("1.2.0", &[("SKILL.md", &skill)]);
    setup.registry.serve(DOWNLOAD, [Reply::ok(zip(&[("SKILL.md", &skill)]))]);
    let cdr = |arguments: &str| Run::of(&mut setup.command(&format!("cdr {arguments}")));
    cdr("--download @ann/tasks --out out").expect(0).says("removed from SKILL.md");
    assert!(!setup.scratch.read("out/tasks/SKILL.md").contains("no reader"));
    assert_eq!(setup.scratch.list("."), ["ca.pem", "out"]);

    assert_eq!(cdr("--download absent --json").expect(1).says("404").json()["skills"], json!([]));
    cdr("out --download tasks").expect(2);
    cdr("--json").expect(2);
}
