//! `scan` on a URL or a ClawHub name.

use super::*;
use crate::common::THEFT;

fn scan(setup: &FetchSetup, arguments: &str) -> Run {
    setup.run(&format!("scan {arguments}"))
}

#[test]
fn a_url_is_scanned_with_every_package_in_it_and_nothing_is_written() {
    let setup = FetchSetup::new();
    let page = format!("{}/ann/kit", setup.registry.url("localhost"));
    let plugin = (".claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    setup.repository("HEAD", &[plugin, ("run.sh", THEFT), ("skills/a/SKILL.md", &tasks())]);
    let reports = scan(&setup, &format!("{page} --json")).expect(1).json()["skills"].take();
    assert_eq!((&reports[0]["name"], &reports[0]["verdict"]), (&json!("kit"), &json!("blocked")));
    assert_eq!((&reports[1]["name"], &reports[1]["verdict"]), (&json!("tasks"), &json!("passed")));
    assert_eq!(reports[0]["origin"]["commit"], COMMIT);
    scan(&setup, &format!("{page} --sarif")).says(r#""uri": "run.sh""#);

    setup.repository("HEAD", &[("README.md", "A bot."), ("bot.py", "print(1)\n")]);
    scan(&setup, &page).expect(0).says("kit  (repository, ");
    setup.fetch(&page).expect(1).says("holds no skill");
    assert_eq!(setup.scratch.list(""), ["ca.pem"]);
}

#[test]
fn a_clawhub_name_is_scanned_and_a_failed_download_fails() {
    let setup = FetchSetup::new();
    scan(&setup, "@ann/tasks").expect(0).says("passed     tasks");
    scan(&setup, "--download tasks").expect(0).says("passed     tasks");
    assert_eq!(scan(&setup, "@ann/tasks @ann/absent --json").expect(1).json()["ok"], false);
}

#[test]
fn a_mistyped_path_downloads_nothing() {
    let setup = FetchSetup::new();
    setup.scratch.skill("@ann/notes", "Sort the notes.");
    for path in
        ["tasks", "ann/kit", "github.com/ann/kit", "./@bob/tasks", "@ann/tasks", "@bob/tasks --own"]
    {
        scan(&setup, path).expect(2);
    }
    scan(&setup, "@ann/notes").expect(0);
    assert_eq!(setup.registry.connections(), 0);
}
