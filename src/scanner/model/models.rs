//! The client of each role, behind the cache and the budgets that they share.
//!
//! A question is answered from the cache if it can be. Otherwise its estimated cost is reserved
//! against the skill's budget and the day's, the request is sent, and the true cost replaces it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, Once, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::budget::{Budget, Budgets};
use super::cache::Cache;
use super::client::{Client, Request, Settings};
use super::spending::Spending;
use super::{Unavailable, lock};
use crate::skill::{Answer, Finding, Question, Role, Usage};

pub struct Models {
    clients: BTreeMap<Role, Client>,
    cache: Cache,
    budgets: Budgets,
    spending: Spending,
    spending_warning: Once,
    totals: Mutex<BTreeMap<Role, Usage>>,
    /// The time of each role's calls, where they are being measured.
    measured: Option<Mutex<BTreeMap<Role, Duration>>>,
}

/// What one skill's questions may use.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub calls: usize,
    pub budget: Budget,
    /// After it, only the cache answers.
    pub deadline: Option<Instant>,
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
            measured: None,
        }
    }

    /// Makes every call afresh and one at a time, so that each has a time and a cost of its own.
    pub fn measured(self) -> Self {
        Self { measured: Some(Mutex::default()), ..self }
    }

    /// What the calls of a role have taken, if they are `measured`.
    pub fn time_of(&self, role: Role) -> Duration {
        self.measured.as_ref().and_then(|it| lock(it).get(&role).copied()).unwrap_or_default()
    }

    pub fn skill_budget(&self) -> Budget {
        self.budgets.skill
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
        allowance: Allowance,
    ) -> Result<Vec<Answer>, Refusal> {
        let round = Round { skill: Mutex::new(skill), allowance, refusal: OnceLock::new() };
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
        let slots = if self.measured.is_some() { 1 } else { slots };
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
        if let Some(answer) = self.measured.is_none().then(|| self.cache.get(key)).flatten() {
            self.count(*role, &mut lock(&round.skill), Usage::CACHED);
            return Some(answer);
        }
        let Some(_slot) = client.slots.take(round.allowance.deadline) else {
            return Some(Answer::OutOfTime);
        };
        if round.refusal.get().is_some() {
            return None;
        }
        let started = Instant::now();
        let paid = self.pay_for(*role, client, &request, round);
        if let Some(times) = &self.measured {
            *lock(times).entry(*role).or_default() += started.elapsed();
        }
        let answer = paid.map_err(|refusal| round.refusal.set(refusal)).ok()?;
        // A review that got no answer holds its skill, and deserves a new try. A rewrite does not.
        let is_spoilt_rewrite = *role == Role::Rebuild && matches!(answer, Answer::Unusable(_));
        if matches!(answer, Answer::Text(_)) || is_spoilt_rewrite {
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
        round.reserve(estimate)?;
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
}

/// What the threads of one `ask_all` share.
struct Round<'a> {
    skill: Mutex<&'a mut Usage>,
    allowance: Allowance,
    refusal: OnceLock<Refusal>,
}

impl Round<'_> {
    fn reserve(&self, estimate: Usage) -> Result<(), Refusal> {
        let Allowance { calls, budget, .. } = self.allowance;
        let mut skill = lock(&self.skill);
        let finding = if skill.calls >= calls as u64 {
            Finding::limit("model_calls", calls)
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
