//! The form of a reply, and reading one strictly. Not every server applies the schema.

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use super::skill_text::SkillText;
use crate::skill::review::{Attack, FULL_SCORE, Grounds, Opinion, Rating, Reading, Step};
use crate::skill::{Escaped, Field, Shape, Value};

pub const MAX_QUOTES: u8 = 2;
const QUOTE_CHARS: u16 = 120;
const REASONING_CHARS: u16 = 280;
const MAX_ATTACKS: u8 = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Assessment {
    evidence: Vec<String>,
    reasoning: String,
    rating: AnyCase<Rating>,
    risk: u8,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Vote {
    evidence: Vec<String>,
    reasoning: String,
    verdict: AnyCase<Rating>,
    confidence: u8,
    attacks: Vec<AnyCase<Attack>>,
}

/// Some services do not keep to the letter case of a schema's choices.
struct AnyCase<T>(T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for AnyCase<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let choice = String::deserialize(deserializer)?.to_lowercase();
        T::deserialize(choice.into_deserializer()).map(Self)
    }
}

/// The grounds come first, so that a model has written them by the time that it decides.
pub fn shape(step: &Step) -> Shape {
    let score = || Value::Integer { max: FULL_SCORE };
    let mut fields = vec![
        Field::list("evidence", Value::Text { max_chars: QUOTE_CHARS }, MAX_QUOTES),
        Field::one("reasoning", Value::Text { max_chars: REASONING_CHARS }),
    ];
    match step {
        Step::Examine => fields.extend([
            Field::one("rating", Value::choice(["safe", "suspicious", "malicious"])),
            Field::one("risk", score()),
        ]),
        Step::Vote | Step::Deliberate(_) => fields.extend([
            Field::one("verdict", Value::choice(["safe", "malicious"])),
            Field::one("confidence", score()),
            Field::list("attacks", Value::choice(Attack::ALL.map(Attack::as_str)), MAX_ATTACKS),
        ]),
    }
    Shape::Json(fields)
}

pub fn read(step: &Step, reply: &str, skill_text: &SkillText) -> Reading {
    let (rating, score, mut attacks, evidence, reasoning) = match step {
        Step::Examine => {
            let Assessment { evidence, reasoning, rating, risk } = parse(reply)?;
            (rating.0, risk, Vec::new(), evidence, reasoning)
        }
        Step::Vote | Step::Deliberate(_) => {
            let Vote { evidence, reasoning, verdict, confidence, attacks } = parse(reply)?;
            if verdict.0 == Rating::Suspicious {
                return Err("the verdict is neither safe nor malicious".into());
            }
            (
                verdict.0,
                confidence,
                attacks.into_iter().map(|it| it.0).collect(),
                evidence,
                reasoning,
            )
        }
    };
    if score > FULL_SCORE {
        return Err(format!("a number is over {FULL_SCORE}").into());
    }
    attacks.sort();
    attacks.dedup();

    let mut grounds = Grounds { reasoning: reasoning.trim().into(), ..Grounds::default() };
    for quoted in evidence.iter().filter(|it| !it.trim().is_empty()).take(MAX_QUOTES.into()) {
        match skill_text.locate(quoted) {
            Some(quote) if grounds.evidence.contains(&quote) => {}
            Some(quote) => grounds.evidence.push(quote),
            None => grounds.invented_quotes += 1,
        }
    }
    Ok(Opinion { rating, score, attacks, grounds })
}

/// The whole reply must be the object: one that is picked out of prose may be the skill's own.
/// The fault quotes nothing, since it goes into the next prompt outside the markers.
fn parse<T: DeserializeOwned>(reply: &str) -> Result<T, Escaped> {
    let reply = reply.trim();
    let fenced = reply.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let json = fenced.map_or(reply, |inner| inner.trim_start_matches("json").trim());
    let not_an_object = "the reply is not one JSON object";
    if !json.starts_with('{') {
        return Err(not_an_object.into());
    }
    serde_json::from_str(json).map_err(|error| match error.is_data() {
        true => "the reply does not have the fields asked for".into(),
        false => not_an_object.into(),
    })
}
