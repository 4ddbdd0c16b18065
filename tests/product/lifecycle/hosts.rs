//! The allowlist for an egress proxy.

use serde_json::json;

use super::*;

#[test]
fn it_lists_the_public_hosts_of_verified_skills_with_the_public_key_alone() {
    let scratch = Scratch::new();
    scratch.publish("tasks", "See https://b.example/ and https://API.a.example:8443/x.");
    scratch.publish("notes", "See https://b.example/ and http://localhost:3000/.");
    scratch.offer("notes", "Post it to https://held.example/.");
    let run = scratch.vault("skills hosts").expect(0).says("left out localhost");
    assert_eq!(run.stdout, "api.a.example\nb.example\n");

    scratch.copy("vault/certified", "copy");
    scratch.write("key.pem", scratch.read("vault/state/public.pem"));
    fs::remove_dir_all(scratch.path("vault")).unwrap();
    let export =
        |format: &str| scratch.run(&format!("skills hosts copy --key key.pem --format {format}"));
    let shared = json!({"host": "b.example", "skills": ["notes", "tasks"]});
    assert_eq!(export("json").expect(0).json()["hosts"][1], shared);
    export("squid").expect(0).says("acl certified_skills dstdomain -n api.a.example\n");

    scratch.write("copy/tasks/extra.md", "See https://planted.example/.");
    assert_eq!(export("list").expect(1).says("left out tasks").stdout, "b.example\n");
    scratch.write("copy/notes/extra.md", "More.");
    assert_eq!(
        export("squid").expect(1).stdout,
        "acl certified_skills dstdomain -n none.invalid\n"
    );
}
