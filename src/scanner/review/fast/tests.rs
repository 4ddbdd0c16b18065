use serde_json::{Value, json};

use super::training::cross_validate;
use super::*;
use crate::skill::Signals;

fn triage(dynamic_execution: u32, urls: u32) -> Triage {
    Triage {
        counts: Signals { dynamic_execution, urls, ..Signals::default() },
        ..Triage::default()
    }
}

/// Forty authors with ten skills each. The first half are malicious.
fn samples(triage: impl Fn(u32, bool) -> Triage) -> Vec<Sample> {
    let sample = |index: u32| {
        let author = index / 10;
        let malicious = index < 200;
        Sample { author: author.to_string(), malicious, triage: triage(author, malicious) }
    };
    (0..400).map(sample).collect()
}

fn trained() -> Trained {
    train(&samples(|author, malicious| triage(malicious.into(), author % 3)), 0.98).unwrap()
}

#[test]
fn a_sign_that_holds_across_authors_blocks() {
    let Trained { fast_path, out_of_fold } = trained();
    assert!(out_of_fold[..200].iter().all(|&chance| chance >= 0.98));
    assert!(out_of_fold[200..].iter().all(|&chance| chance < 0.02));
    let stored = FastPath::parse(&serde_json::to_vec(&fast_path).unwrap()).unwrap();
    assert!(stored.blocks(&triage(1, 2)).is_some());
    assert_eq!(stored.blocks(&triage(0, 2)), None);
}

#[test]
fn a_feature_that_only_identifies_the_author_does_not_block() {
    // Each author has a count of their own, and the two kinds are shuffled together.
    let own_count = |author: u32, _| triage(0, author * 17 % 41);
    let Trained { out_of_fold, .. } = train(&samples(own_count), 0.98).unwrap();
    assert!(out_of_fold.iter().all(|&chance| chance < 0.98), "{out_of_fold:?}");
}

#[test]
fn no_skill_is_scored_by_trees_that_saw_its_author() {
    let samples = samples(|author, _| triage(0, author));
    let scores = cross_validate(&samples.iter().collect::<Vec<_>>(), |known| {
        let seen: Vec<u32> = known.iter().map(|sample| sample.triage.counts.urls).collect();
        Ok(move |it: &Triage| if seen.contains(&it.counts.urls) { -1.0 } else { 1.0 })
    });
    assert_eq!(scores.unwrap(), [1.0; 400]);
}

#[test]
fn too_few_authors_are_refused() {
    let samples = &samples(|author, _| triage(0, author))[180..];
    let error = train(samples, 0.98).err().unwrap().to_string();
    assert!(error.contains("malicious skills of 3 authors or more, and the set has 2"), "{error}");
}

#[test]
fn a_damaged_file_is_refused_and_never_walked() {
    let whole = serde_json::to_value(trained().fast_path).unwrap();
    for (place, value, cause) in [
        ("/version", json!(2), "newer release"),
        ("/threshold", json!(0.1), "between 0.5 and 1"),
        ("/features", json!([]), "damaged"),
        ("/trees/trees/0/nodes", json!([]), "damaged"),
        ("/trees/trees/0/nodes/0/left_child", json!(0), "damaged"),
        ("/trees/trees/0/nodes/0/right_child", json!(99), "damaged"),
    ] {
        let mut damaged: Value = whole.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        let error = FastPath::parse(damaged.to_string().as_bytes()).err().unwrap();
        assert!(error.to_string().contains(cause), "{place}: {error}");
    }
}
