use super::*;

#[test]
fn only_the_path_is_taken_whatever_else_the_repository_holds() {
    let setup = FetchSetup::new();
    let skill = tasks();
    let large = "x".repeat(2000);
    let others: Vec<String> = (0..20).map(|number| format!("src/{number}.txt")).collect();
    let mut files = vec![
        ("skills/my tasks/SKILL.md", skill.as_str()),
        ("skills/my tasks/sort.sh", "#!/bin/sh\nsort tasks.txt\n"),
        ("skills/my tasks/order.sh -> sort.sh", ""),
        ("skills/my tasks too/SKILL.md", "A neighbour."),
        ("film.bin", &large),
        ("out -> /etc/hostname", ""),
        ("../escape", ""),
    ];
    files.extend(others.iter().map(|path| (path.as_str(), "")));
    setup.repository("fix/typo", &files);

    let page = format!(
        "{}/ann/kit/blob/fix/typo/skills/my%20tasks/SKILL.md",
        setup.registry.url("localhost")
    );
    setup.fetch(&format!("{page} --limit file_bytes=1000 --limit drop_files=10")).expect(0);
    setup.certify();
    let origin = json!({"repository": "ann/kit", "commit": COMMIT, "path": "skills/my%20tasks"});
    assert_eq!(setup.origin("tasks"), origin);
    assert_eq!(setup.scratch.published(), ["tasks"]);
    assert_eq!(setup.scratch.read("vault/certified/tasks/order.sh"), "#!/bin/sh\nsort tasks.txt\n");
    assert_eq!(setup.scratch.certificate("tasks")["files"]["sort.sh"]["executable"], true);
}

#[test]
fn the_limits_and_checks_hold_inside_the_path() {
    let setup = FetchSetup::new();
    setup.repository(
        "v1",
        &[("a/SKILL.md", &tasks()), ("b/SKILL.md", &tasks()), ("b/../../x", ""), ("c/x", "")],
    );
    setup.fetch("ann/kit/a@v1 --limit file_bytes=10").expect(1).says("file_bytes = 10");
    setup.fetch("ann/kit/b@v1").expect(1).says("package.traversal");
    setup.fetch("ann/kit/c@v1").expect(1).says("holds no skill");
    setup.fetch("ann/kit/absent@v1").expect(1).says("holds no skill");
}

#[test]
fn every_skill_of_a_repository_inherits_its_origin() {
    let setup = FetchSetup::new();
    setup.repository(
        "HEAD",
        &[("a/SKILL.md", &tasks()), ("b/SKILL.md", &manifest("notes", "Sort the notes."))],
    );
    setup.fetch("ann/kit").expect(0);
    setup.certify();
    for name in ["tasks", "notes"] {
        assert_eq!(setup.origin(name), json!({"repository": "ann/kit", "commit": COMMIT}));
    }
}

#[test]
fn a_skill_with_no_name_takes_its_folders() {
    let setup = FetchSetup::new();
    setup.repository("HEAD", &[("skills/sorter/SKILL.md", "Sort the tasks.\n")]);
    setup.fetch("ann/kit/skills/sorter").expect(0);
    assert_eq!(setup.scratch.certify(&setup.only("vault/inbound")).1["name"], "sorter");
}

#[test]
fn a_missing_or_moved_ref_is_refused() {
    let setup = FetchSetup::new();
    let pinned = "f".repeat(40);
    setup.repository(&pinned, &[("SKILL.md", &tasks())]);
    setup.fetch(&format!("ann/kit@{pinned}")).expect(1).says("another commit");
    setup.fetch("ann/absent").expect(1).says("no such repository");
    for (status, cause) in
        [(403, "rate limit"), (409, "empty"), (422, "no such branch"), (451, "taken down")]
    {
        setup.registry.serve("/repos/ann/kit/commits/v9", [Reply::status(status, "", "")]);
        setup.fetch("ann/kit@v9").expect(1).says(cause);
    }
}

#[test]
fn a_403_is_waited_out_only_if_it_is_a_rate_limit() {
    let spent = |reset: i64| format!("X-RateLimit-Remaining: 0\r\nX-RateLimit-Reset: {reset}\r\n");
    for (headers, code, said, requests) in [
        ("Retry-After: 1\r\n".to_owned(), 0, "waiting 1 s", 2),
        (spent(1), 0, "waiting 1 s", 2),
        (spent(i64::MAX), 1, "too many requests", 1),
        ("Retry-After: 600\r\n".to_owned(), 1, "a wait of 600 s", 1),
        (spent(1).replace(": 0", ": 7"), 1, "access denied", 1),
    ] {
        let setup = FetchSetup::new();
        let route = format!("{REPOSITORY}/commits/HEAD");
        setup.repository("HEAD", &[("SKILL.md", &tasks())]);
        setup.registry.serve(&route, [Reply::status(403, &headers, ""), Reply::ok(COMMIT)]);
        setup.fetch("ann/kit").expect(code).says(said);
        assert_eq!(setup.registry.targets().iter().filter(|it| **it == route).count(), requests);
    }
}
