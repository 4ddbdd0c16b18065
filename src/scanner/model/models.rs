//! The client of each role, behind the cache and the budgets that they share.
//!
//! A question is answered from the cache if it can be. Otherwise its estimated cost is reserved
//! against the skill's budget and the day's, the request is sent, and the true cost replaces it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, Once, OnceLock};
use std::thread;

use anyhow::{Context, Result, ensure};

use super::budget::{Budget, Budgets};
use super::cache::Cache;
use super::client::{Client, Request, Settings};
use super::spending::Spending;
use super::{Unavailable, lock};
use crate::skill::{Answer, Digest, Finding, Question, Role, SkillName, Usage};

pub struct Models {
    clients: BTreeMap<Role, Client>,
    cache: Cache,
    budgets: Budgets,
    spending: Spending,
    spending_warning: Once,
    totals: Mutex<BTreeMap<Role, Usage>>,
}

/// Why a skill's questions got no answers.
#[derive(Debug)]
pub enum Refusal {
    /// The skill has spent its own budget, and is held.
    Spent(Box<Finding>),
    /// A server is unavailable or the day's budget is spent, and the skill waits.
    Unavailable(Unavailable),
}

impl Default for Models {
    fn default() -> Self {
        Self::new(None, 0, Budgets::default())
    }
}

impl Models {
    /// Has no client yet. `folder` keeps the cache and each day's spending.
    pub fn new(folder: Option<&Path>, cache_bytes: u64, budgets: Budgets) -> Self {
        Self {
            clients: BTreeMap::new(),
            cache: Cache::new(folder, cache_bytes),
            budgets,
            spending: Spending::new(folder),
            spending_warning: Once::new(),
            totals: Mutex::default(),
        }
    }

    pub fn add(&mut self, role: Role, settings: Settings) -> Result<()> {
        let Budgets { skill, day } = self.budgets;
        ensure!(
            settings.prices.is_some() || skill.cost.or(day.cost).is_none(),
            "a budget of cost needs the {role} model's input_price and output_price (0 if it is free)"
        );
        let client = Client::new(settings).with_context(|| format!("the {role} model"))?;
        self.clients.insert(role, client);
        Ok(())
    }

    pub fn client(&self, role: Role) -> Option<&Client> {
        self.clients.get(&role)
    }

    pub fn clients(&self) -> &BTreeMap<Role, Client> {
        &self.clients
    }

    /// What this process has used, for each role that it has asked.
    pub fn totals(&self) -> Vec<(Role, Usage)> {
        lock(&self.totals).clone().into_iter().collect()
    }

    /// By every process that shares the folder. Answers from the cache are not counted.
    pub fn spent_today(&self) -> Result<Usage> {
        self.spending.on(Spending::today())
    }

    /// Asks in parallel, and answers in order. `skill` is what the skill has used so far, and
    /// grows even if this fails. After a refusal no further request starts.
    pub fn ask_all(
        &self,
        questions: &[Question],
        skill: &mut Usage,
        max_calls: usize,
    ) -> Result<Vec<Answer>, Refusal> {
        let round = Round { skill: Mutex::new(skill), max_calls, refusal: OnceLock::new() };
        let waiting = Mutex::new(questions.iter().enumerate());
        let answers = Mutex::new(Vec::new());
        let next = || lock(&waiting).next().filter(|_| round.refusal.get().is_none());
        let work = || {
            while let Some((index, question)) = next() {
                let answer = self.ask(question, &round);
                lock(&answers).extend(answer.map(|answer| (index, answer)));
            }
        };
        let slots: usize = self.clients.values().map(Client::concurrency).sum();
        thread::scope(|scope| {
            for _ in 1..slots.min(questions.len()) {
                // If no thread can be started, this one does the work.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        let mut answers = std::mem::take(&mut *lock(&answers));
        answers.sort_by_key(|(index, _)| *index);
        let answers = answers.into_iter().map(|(_, answer)| answer).collect();
        round.refusal.into_inner().map_or(Ok(answers), Err)
    }

    /// `None` once the round has a refusal.
    fn ask(&self, Question { role, prompt }: &Question, round: &Round) -> Option<Answer> {
        let Some(client) = self.client(*role) else {
            return Some(Answer::Unusable(format!("there is no {role} model").into()));
        };
        let request = match client.prepare(prompt) {
            Ok(request) => request,
            Err(answer) => return Some(answer),
        };
        let key = client.key_of(&request);
        if let Some(answer) = self.cache.get(key) {
            self.count(*role, &mut lock(&round.skill), Usage::CACHED);
            return Some(answer);
        }
        let _slot = client.slots.take();
        if round.refusal.get().is_some() {
            return None;
        }
        let paid = self.pay_for(*role, client, &request, round);
        let answer = paid.map_err(|refusal| round.refusal.set(refusal)).ok()?;
        if matches!(answer, Answer::Text(_)) {
            self.cache.put(key, &answer);
        }
        Some(answer)
    }

    fn pay_for(
        &self,
        role: Role,
        client: &Client,
        request: &Request,
        round: &Round,
    ) -> Result<Answer, Refusal> {
        let day = Spending::today();
        let estimate = client.estimate(request);
        round.reserve(self.budgets.skill, estimate)?;
        let reserved = self.spending.reserve(day, self.budgets.day, estimate);
        let (answer, usage) = match self.may_go_on(&reserved) {
            Ok(()) => client.send(request),
            Err(cause) => (Err(Unavailable(cause.into())), Usage::default()),
        };
        if matches!(reserved, Ok(None)) {
            // If this fails the estimate stands, and the next reservation tells of the fault.
            let _ = self.spending.settle(day, estimate, usage);
        }
        let mut skill = lock(&round.skill);
        **skill = **skill - estimate;
        self.count(role, &mut skill, usage);
        answer.map_err(Refusal::Unavailable)
    }

    fn may_go_on(&self, reserved: &Result<Option<String>>) -> Result<(), String> {
        match reserved {
            Ok(None) => Ok(()),
            Ok(Some(part)) => Err(format!("the budget day_{part} is spent until midnight UTC")),
            Err(error) if self.budgets.day == Budget::default() => {
                let warn = || tracing::warn!("the day's spending is not recorded: {error:#}");
                self.spending_warning.call_once(warn);
                Ok(())
            }
            Err(error) => Err(format!("the day's budget cannot be checked: {error:#}")),
        }
    }

    fn count(&self, role: Role, skill: &mut Usage, usage: Usage) {
        *skill += usage;
        *lock(&self.totals).entry(role).or_default() += usage;
    }

    /// The rebuild model's answer for one sentence, whichever batch that was asked in.
    pub fn recall(&self, name: &SkillName, sentence: Digest, skill: &mut Usage) -> Option<Answer> {
        let answer = self.cache.get(self.sentence_key(name, sentence)?)?;
        self.count(Role::Rebuild, skill, Usage::CACHED);
        Some(answer)
    }

    pub fn remember(&self, name: &SkillName, sentence: Digest, answer: &Answer) {
        if let Some(key) = self.sentence_key(name, sentence) {
            self.cache.put(key, answer);
        }
    }

    /// A worker says what to remember, so it reaches only what is kept under its skill's name,
    /// and never the answer to a request.
    fn sentence_key(&self, name: &SkillName, sentence: Digest) -> Option<Digest> {
        let client = self.client(Role::Rebuild)?;
        Some(client.key(&["sentence", name.as_str(), &sentence.to_string()]))
    }
}

/// What the threads of one `ask_all` share.
struct Round<'a> {
    skill: Mutex<&'a mut Usage>,
    max_calls: usize,
    refusal: OnceLock<Refusal>,
}

impl Round<'_> {
    fn reserve(&self, budget: Budget, estimate: Usage) -> Result<(), Refusal> {
        let mut skill = lock(&self.skill);
        let finding = if skill.calls >= self.max_calls as u64 {
            Finding::limit("model_calls", self.max_calls)
        } else if let Some(part) = budget.spent_by(**skill) {
            Finding::new(rule!("limit.exceeded"))
                .because(format!("the budget skill_{part} is spent"))
        } else {
            **skill += estimate;
            return Ok(());
        };
        Err(Refusal::Spent(Box::new(finding)))
    }
}
