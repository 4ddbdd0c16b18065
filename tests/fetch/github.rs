use super::*;

#[test]
fn only_the_path_is_taken_whatever_else_the_repository_holds() {
    let (world, skill, large) = (World::new(), tasks(), "x".repeat(2000));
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
    world.repository("fix/typo", &files);

    let page = format!(
        "{}/ann/kit/blob/fix/typo/skills/my%20tasks/SKILL.md",
        world.registry.url("localhost")
    );
    world.fetch(&format!("{page} --limit file_bytes=1000 --limit drop_files=10")).expect(0);
    world.certify();
    let origin = json!({"repository": "ann/kit", "commit": COMMIT, "path": "skills/my%20tasks"});
    assert_eq!(world.origin("tasks"), origin);
    assert_eq!(world.scratch.published(), ["tasks"]);
    assert_eq!(world.scratch.read("vault/certified/tasks/order.sh"), "#!/bin/sh\nsort tasks.txt\n");
    assert_eq!(world.scratch.certificate("tasks")["files"]["sort.sh"]["executable"], true);
}

#[test]
fn the_limits_and_checks_hold_inside_the_path() {
    let world = World::new();
    world.repository(
        "v1",
        &[("a/SKILL.md", &tasks()), ("b/SKILL.md", &tasks()), ("b/../../x", ""), ("c/x", "")],
    );
    world.fetch("ann/kit/a@v1 --limit file_bytes=10").expect(1).says("file_bytes = 10");
    world.fetch("ann/kit/b@v1").expect(1).says("package.traversal");
    world.fetch("ann/kit/c@v1").expect(1).says("holds no skill");
    world.fetch("ann/kit/absent@v1").expect(1).says("holds no skill");
}

#[test]
fn every_skill_of_a_repository_inherits_its_origin() {
    let world = World::new();
    world.repository(
        "HEAD",
        &[("a/SKILL.md", &tasks()), ("b/SKILL.md", &manifest("notes", "Sort the notes."))],
    );
    world.fetch("ann/kit").expect(0);
    world.certify();
    for name in ["tasks", "notes"] {
        assert_eq!(world.origin(name), json!({"repository": "ann/kit", "commit": COMMIT}));
    }
}

#[test]
fn a_skill_with_no_name_takes_its_folders() {
    let world = World::new();
    world.repository("HEAD", &[("skills/sorter/SKILL.md", "Sort the tasks.\n")]);
    world.fetch("ann/kit/skills/sorter").expect(0);
    assert_eq!(world.scratch.certify(&world.only("vault/inbound")).1["name"], "sorter");
}

#[test]
fn a_missing_or_moved_ref_is_refused() {
    let (world, pinned) = (World::new(), "f".repeat(40));
    world.repository(&pinned, &[("SKILL.md", &tasks())]);
    world.fetch(&format!("ann/kit@{pinned}")).expect(1).says("another commit");
    world.fetch("ann/absent").expect(1).says("no such repository");
    for (status, cause) in
        [(403, "rate limit"), (409, "empty"), (422, "no such branch"), (451, "taken down")]
    {
        world.registry.serve("/repos/ann/kit/commits/v9", [Reply::status(status, "", "")]);
        world.fetch("ann/kit@v9").expect(1).says(cause);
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
        let (world, route) = (World::new(), format!("{REPOSITORY}/commits/HEAD"));
        world.repository("HEAD", &[("SKILL.md", &tasks())]);
        world.registry.serve(&route, [Reply::status(403, &headers, ""), Reply::ok(COMMIT)]);
        world.fetch("ann/kit").expect(code).says(said);
        assert_eq!(world.registry.targets().iter().filter(|it| **it == route).count(), requests);
    }
}
