//! `quarantine review`, and approving several cases at once.

use crate::common::home::{Home, VAULT};

fn with_cases(held: &[&str]) -> Home {
    let home = Home::new();
    for name in held {
        home.held(&format!("project/{name}"));
        home.user(&format!("certify {name}")).expect(1);
    }
    home
}

fn in_service(home: &Home) -> Vec<String> {
    let mut names = home.list(&format!("{VAULT}/certified"));
    names.retain(|name| !name.starts_with('.'));
    names
}

#[test]
fn each_case_is_shown_and_then_approved_rejected_or_skipped() {
    let home = with_cases(&["one", "two", "three"]);
    let review = home.typing("quarantine review", "what\na\nours\nr\n\ns\n").expect(0);
    review.says("model.bin").says("3 of 3").says("Still waiting: 1");
    assert_eq!(in_service(&home), ["one"]);
    home.user("quarantine list --state rejected").says("two");
    home.typing("quarantine review", "a\n\n").says("needs a reason").says("Still waiting: 1");
    home.typing("quarantine review", "").expect(0).says("Still waiting: 1");
}

#[test]
fn a_blocked_skill_takes_a_second_yes() {
    let home = Home::new();
    home.harmful("project/thief");
    home.user("certify thief").expect(1);
    home.typing("quarantine review", "a\nours\n").says("Skipped");
    assert!(in_service(&home).is_empty());
    home.typing("quarantine review", "a\ny\nours\n").expect(0);
    assert_eq!(in_service(&home), ["thief"]);
    home.user("quarantine review").expect(0).says("Nothing waits");
}

#[test]
fn approve_takes_several_and_none_if_one_is_unknown() {
    let home = with_cases(&["one", "two", "three"]);
    home.user("quarantine approve one tow --reason ours").expect(2);
    assert!(in_service(&home).is_empty());
    home.user("quarantine approve one two --reason ours").expect(0);
    assert_eq!(in_service(&home), ["one", "two"]);
}
