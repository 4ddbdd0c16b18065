//! `scan` on a URL or a ClawHub name.

use super::*;

fn scan(world: &World, arguments: &str) -> Run {
    world.run(&format!("scan {arguments}"))
}

#[test]
fn a_url_is_scanned_with_every_package_in_it_and_nothing_is_written() {
    let world = World::new();
    let page = format!("{}/ann/kit", world.registry.url("localhost"));
    let plugin = (".claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    world.repository("HEAD", &[plugin, ("run.sh", common::THEFT), ("skills/a/SKILL.md", &tasks())]);
    let reports = scan(&world, &format!("{page} --json")).expect(1).json()["skills"].take();
    assert_eq!((&reports[0]["name"], &reports[0]["verdict"]), (&json!("kit"), &json!("blocked")));
    assert_eq!((&reports[1]["name"], &reports[1]["verdict"]), (&json!("tasks"), &json!("passed")));
    assert_eq!(reports[0]["origin"]["commit"], COMMIT);
    scan(&world, &format!("{page} --sarif")).says(r#""uri": "run.sh""#);

    world.repository("HEAD", &[("README.md", "A bot."), ("bot.py", "print(1)\n")]);
    scan(&world, &page).expect(0).says("kit  (repository, ");
    world.fetch(&page).expect(1).says("holds no skill");
    assert_eq!(world.scratch.list(""), ["ca.pem"]);
}

#[test]
fn a_clawhub_name_is_scanned_and_a_failed_download_fails() {
    let world = World::new();
    scan(&world, "@ann/tasks").expect(0).says("passed     tasks");
    scan(&world, "--download tasks").expect(0).says("passed     tasks");
    assert_eq!(scan(&world, "@ann/tasks @ann/absent --json").expect(1).json()["ok"], false);
}

#[test]
fn a_mistyped_path_downloads_nothing() {
    let world = World::new();
    world.scratch.skill("@ann/notes", "Sort the notes.");
    for path in
        ["tasks", "ann/kit", "github.com/ann/kit", "./@bob/tasks", "@ann/tasks", "@bob/tasks --own"]
    {
        scan(&world, path).expect(2);
    }
    scan(&world, "@ann/notes").expect(0);
    assert_eq!(world.registry.connections(), 0);
}
