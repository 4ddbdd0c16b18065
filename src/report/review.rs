//! A model review for people: the outcome, the evidence layer by layer, and what to do.

use anyhow::Result;

use super::say;
use super::text::list;
use crate::scanner::policy::review::{
    Action, Aggregation, Ballot, Examination, Review, ReviewOutcome,
};
use crate::skill::review::{Attack, Grounds, Rating};
use crate::skill::{Escaped, Usage};

pub fn review(review: &Review) -> Result<()> {
    let Review { outcome, attacks, inspection, .. } = review;
    let fault = review.fault.as_ref().filter(|_| *outcome != ReviewOutcome::Deferred);
    say(format!("  review: {}{}", outcome.as_str(), after(": ", fault)))?;
    if *outcome == ReviewOutcome::NotNeeded {
        return Ok(());
    }
    if !attacks.is_empty() {
        say(format!("    attacks: {}", names(attacks)))?;
    }
    say(format!(
        "    1. inspection: {}, triage score {:.2}{}",
        inspection.verdict.as_str(),
        inspection.triage_score,
        after(": ", Some(list(&inspection.rules))),
    ))?;
    if let Some(chance) = review.fast_path {
        say(format!("    2. fast path: malicious with a chance of {chance:.3}"))?;
    }
    review.questions.iter().try_for_each(questions)?;
    if let Some(trial) = &review.jury {
        for (ballots, title) in trial.rounds.iter().zip(["3. jury", "   after deliberation"]) {
            say(format!("    {title}{}:", in_parts(trial.parts)))?;
            ballots.iter().try_for_each(ballot)?;
        }
    }
    if !review.cleared.is_empty() {
        say(format!("    cleared: {}", list(&Vec::from_iter(&review.cleared))))?;
    }
    if review.usage != Usage::default() {
        say(format!("    model use: {}", review.usage))?;
    }
    say(format!("    advised: {}", advice(review)))
}

fn questions(it: &Examination) -> Result<()> {
    let rule = match it.rule {
        Aggregation::Weighted => "weighted",
        Aggregation::Max => "highest",
    };
    say(format!(
        "    2. questions to {}{}: {rule} risk {:.2}, threshold {:.2}",
        it.model,
        in_parts(it.parts),
        it.risk,
        it.threshold
    ))?;
    it.answers.iter().try_for_each(|answer| {
        let given = answer.rating.zip(answer.risk);
        opinion(answer.question.as_str(), given, "", &answer.grounds, answer.fault.as_ref())
    })
}

fn ballot(it: &Ballot) -> Result<()> {
    let given = it.verdict.zip(it.confidence);
    let attacks = names(&it.attacks);
    opinion(it.model.as_str(), given, &attacks, &it.grounds, it.fault.as_ref())
}

fn opinion(
    who: &str,
    given: Option<(Rating, f64)>,
    attacks: &str,
    grounds: &Grounds,
    fault: Option<&Escaped>,
) -> Result<()> {
    let given = given.map(|(rating, score)| format!("{} {score:.2}", rating.as_str()));
    let given = given.unwrap_or_else(|| "no answer".into());
    say(format!("       {who}: {given}{}{}", after(", ", Some(attacks)), after("; ", fault)))?;
    if !grounds.reasoning.is_empty() {
        say(format!("         says: {}", grounds.reasoning))?;
    }
    for quote in &grounds.evidence {
        say(format!("         {}:{} | {}", quote.file, quote.line, quote.text))?;
    }
    match grounds.invented_quotes {
        0 => Ok(()),
        count => say(format!("         quotes that are not in the skill: {count}")),
    }
}

fn advice(review: &Review) -> &'static str {
    match review.action {
        Action::Deliver => "deliver it",
        Action::Wait => "try again once the model is available",
        Action::Inspect => "keep it from agents until you have read the evidence",
        Action::Reject if review.attacks.contains(&Attack::CredentialTheft) => {
            "reject it, and change the credentials of any machine that has run it"
        }
        Action::Reject => "reject it, and report it to its registry",
    }
}

fn names<'a>(attacks: impl IntoIterator<Item = &'a Attack>) -> String {
    list(&attacks.into_iter().map(|attack| attack.as_str()).collect::<Vec<_>>())
}

fn in_parts(parts: usize) -> String {
    if parts > 1 { format!(", in {parts} parts") } else { String::new() }
}

/// Nothing if there is no text.
fn after(separator: &str, text: Option<impl ToString>) -> String {
    let text = text.map(|it| it.to_string()).filter(|it| !it.is_empty());
    text.map(|text| format!("{separator}{text}")).unwrap_or_default()
}
