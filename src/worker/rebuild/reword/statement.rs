//! A passage's intent as the model states it, and the prose that is rendered from that.

use std::sync::LazyLock;

use minijinja::{Environment, context};
use regex::Regex;

use super::fault::Fault;
use super::gate::is_negated;
use super::grammar::{GRAMMAR, is_ideograph, tokens};
use super::passage::{CLOSING_PUNCTUATION, Passage};

const TEMPLATE: &str = include_str!("../../../../templates/statement.txt.j2");

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Kind {
    Step,
    Prohibition,
    /// It governs the statement after it, or if there is none, the one before.
    Condition,
    Fact,
}

pub struct Statement {
    kind: Kind,
    text: String,
}

/// Each line must be one statement, as `step: run X1`.
pub fn parse(reply: &str) -> Result<Vec<Statement>, Fault> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:- )?([A-Za-z]+)[:：](.+)$").expect("the pattern is fixed")
    });
    let statement = |line: &str| {
        let (_, [kind, text]) = LINE.captures(line)?.extract();
        let text = text.trim_end_matches(|c| c == ',' || CLOSING_PUNCTUATION.contains(&c));
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Some(Statement { kind: kind.parse().ok()?, text }).filter(|it| !it.text.is_empty())
    };
    let lines = reply.lines().map(str::trim).filter(|line| !line.is_empty());
    let statements: Option<Vec<Statement>> = lines.map(statement).collect();
    statements.filter(|all| !all.is_empty()).ok_or(Fault::Untyped)
}

/// In the form of `passage.masked`.
pub fn render(statements: &[Statement], passage: &Passage) -> Result<String, Fault> {
    let chinese = passage.is_chinese();
    let (comma, stop) = if chinese { ("，", "。") } else { (", ", ". ") };
    let last_main = statements.iter().rposition(|it| it.kind != Kind::Condition);
    let mut prose = String::new();
    for (index, statement) in statements.iter().enumerate() {
        let follows_a_condition = index > 0 && statements[index - 1].kind == Kind::Condition;
        let trails = last_main.is_some_and(|last| index > last);
        let clause = statement.clause(chinese)?;
        if index == 0 {
            let is_lower = passage.masked.starts_with(char::is_lowercase);
            prose += &if is_lower { clause } else { capitalised(&clause) };
        } else if follows_a_condition || trails {
            prose += comma;
            prose += &clause;
        } else {
            prose += stop;
            prose += &capitalised(&clause);
        }
    }
    Ok(prose)
}

impl Statement {
    fn clause(&self, chinese: bool) -> Result<String, Fault> {
        let words = tokens(&self.text);
        let has_its_word = match self.kind {
            Kind::Prohibition => is_negated(&words),
            Kind::Condition => {
                (0..words.len()).any(|at| GRAMMAR.conditions.begins(&words[at..]).is_some())
            }
            Kind::Step | Kind::Fact => true,
        };
        // A fact may open with a name.
        let is_common = words.first().is_some_and(|it| {
            !it.is_placeholder() && (self.kind != Kind::Fact || !it.is_content())
        });
        let mut text = self.text.clone();
        let is_shouted = text.chars().nth(1).is_some_and(char::is_uppercase);
        if let Some(initial) = text.get_mut(..1).filter(|_| is_common && !is_shouted) {
            initial.make_ascii_lowercase();
        }
        let chinese = chinese && text.contains(is_ideograph);
        let values = context! { kind => <&str>::from(self.kind), text, has_its_word, chinese };
        let clause = Environment::empty().render_str(TEMPLATE, values);
        clause.map_err(|error| Fault::Unusable(error.to_string().into()))
    }
}

fn capitalised(clause: &str) -> String {
    let mut text = clause.to_owned();
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}
