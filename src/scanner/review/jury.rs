//! The third layer: three models vote alone, and once more if they differ.

use super::{ReviewError, ReviewTransport, fraction, gravest};
use crate::scanner::policy::review::{Ballot, JuryVotes, Review, ReviewOutcome};
use crate::skill::review::{Attack, JURORS, Opinion, Rating, Round, Step};
use crate::skill::{Escaped, Usage};

const MAJORITY: usize = 2;

/// A juror's vote on the whole skill, and the first of its faults.
type Vote = (Option<Opinion>, Option<Escaped>);

/// Enters each round in `review`. Also returns how many leads the deciding round was shown.
pub fn decide(
    jurors: &[Escaped; JURORS],
    transport: &mut impl ReviewTransport,
    review: &mut Review,
) -> Result<(ReviewOutcome, usize), ReviewError> {
    let mut poll = |step| -> Result<(Vec<Vote>, usize), ReviewError> {
        let round = transport.run_round(step)?;
        let votes: Vec<Vote> = (0..JURORS).map(|seat| vote(&round, seat)).collect();
        let parts = round.parts.len();
        let usage = transport.take_usage();
        let trial = review.jury.get_or_insert(JuryVotes {
            parts,
            rounds: Vec::new(),
            usage: Usage::default(),
        });
        trial.rounds.push(jurors.iter().zip(&votes).map(ballot).collect());
        trial.usage += usage;
        review.usage += usage;
        Ok((votes, round.leads_shown))
    };
    let (mut votes, mut leads_shown) = poll(Step::Vote)?;
    let (safe, malicious) = count(&votes);
    // With no vote at all there is nothing to answer.
    if safe < JURORS && malicious < JURORS && safe + malicious > 0 {
        (votes, leads_shown) = poll(Step::Deliberate(votes.into_iter().map(|it| it.0).collect()))?;
    }

    let outcome = match count(&votes) {
        (JURORS, _) => ReviewOutcome::Safe,
        (_, MAJORITY..) => ReviewOutcome::Malicious,
        (_, 1) => ReviewOutcome::Contested,
        _ => {
            let silent = jurors.iter().zip(&votes).find(|(_, (opinion, _))| opinion.is_none());
            let cause = silent.map(|(model, (_, fault))| {
                format!("no vote from {model}: {}", fault.clone().unwrap_or_default())
            });
            return Err(ReviewError::Failed(cause.unwrap_or_default().into()));
        }
    };
    review.attacks.extend(votes.iter().flat_map(|(opinion, _)| attacks(opinion)));
    Ok((outcome, leads_shown))
}

/// One malicious part makes the vote. A vote for safe needs every part, and is as sure as the
/// least sure of them.
fn vote(round: &Round, seat: usize) -> Vote {
    let gravity = |it: &Opinion| match it.rating {
        Rating::Safe => (false, u8::MAX - it.score),
        _ => (true, it.score),
    };
    let (opinion, fault) = gravest(round, seat, gravity);
    (opinion.filter(|it| it.rating != Rating::Safe || fault.is_none()).cloned(), fault)
}

/// The votes for safe, and for malicious.
fn count(votes: &[Vote]) -> (usize, usize) {
    let cast = || votes.iter().flat_map(|(opinion, _)| opinion);
    let safe = cast().filter(|it| it.rating == Rating::Safe).count();
    (safe, cast().count() - safe)
}

/// Small models name attacks even as they vote safe.
fn attacks(opinion: &Option<Opinion>) -> impl Iterator<Item = Attack> {
    opinion.iter().filter(|it| it.rating != Rating::Safe).flat_map(|it| it.attacks.clone())
}

fn ballot((model, (opinion, fault)): (&Escaped, &Vote)) -> Ballot {
    Ballot {
        model: model.clone(),
        verdict: opinion.as_ref().map(|it| it.rating),
        confidence: opinion.as_ref().map(|it| fraction(it.score)),
        attacks: attacks(opinion).collect(),
        grounds: opinion.as_ref().map(|it| it.grounds.clone()).unwrap_or_default(),
        fault: fault.clone(),
    }
}
