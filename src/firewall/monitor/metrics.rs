//! The status as OpenMetrics text. Every label is one of our own words, never a skill's.

use anyhow::Result;
use jiff::Timestamp;
use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use super::Status;
use crate::firewall::vault::{DaemonState, Event};
use crate::skill::Usage;

type Labels = Vec<(&'static str, String)>;

struct Metrics(Registry);

/// A part that could not be read has no metrics, since a zero would be believed.
pub fn encode(status: &Status) -> Result<String> {
    let mut all = Metrics(Registry::with_prefix("vault_skills"));
    all.gauge("problems", "Faults that `status` names", status.problems.len());
    if let Some(daemon) = &status.daemon {
        let watching = daemon.state == DaemonState::Watching;
        all.gauge("daemon_watching", "Whether a daemon has listed inbound in time", watching);
        all.time("daemon_start", "When the daemon started", daemon.started);
        all.gauge("drops_running", "Drops in hand", daemon.load.running);
        all.gauge("drops_retrying", "Drops that wait to be tried again", daemon.load.retrying);
    }
    if let Some(inbound) = &status.inbound {
        all.gauge("inbound_drops", "Drops in inbound", inbound.drops);
        all.time("inbound_oldest", "When the oldest drop arrived", inbound.oldest);
    }
    if let Some(certified) = status.certified {
        all.gauge("certified_skills", "Skills in the certified volume", certified);
    }
    if let Some(quarantine) = &status.quarantine {
        let family = Family::<Labels, Gauge>::default();
        for (verdict, count) in [("held", quarantine.held), ("blocked", quarantine.blocked)] {
            family.get_or_create(&vec![("verdict", verdict.into())]).set(count.try_into()?);
        }
        all.0.register("quarantine_undecided", "Stopped skills that await a decision", family);
        all.time("quarantine_oldest", "When the oldest of them was stopped", quarantine.oldest);
    }
    if let Some(ledger) = &status.ledger {
        let count = |event| ledger.events.get(&event).copied().unwrap_or(0) as f64;
        let events = Event::known().map(|it| (vec![("event", it.as_str().into())], count(it)));
        all.counters("ledger_events", "Entries in the ledger", events);
    }
    if let Some(policy) = &status.policy {
        all.gauge("policy_refused", "Whether the policy file is refused", policy.refused.is_some());
    }
    if let Some(webhook) = &status.webhook {
        all.gauge("webhook_waiting", "Notices not yet delivered", webhook.waiting);
        all.gauge("webhook_failing", "Whether the last try failed", webhook.failing.is_some());
    }
    type Figure = fn(&Usage) -> f64;
    let figures: [(_, _, Figure); 5] = [
        ("model_calls", "Requests to a model", |it| it.calls as f64),
        ("model_cached_answers", "Answers from the cache", |it| it.cached as f64),
        ("model_input_tokens", "Tokens sent", |it| it.input_tokens as f64),
        ("model_output_tokens", "Tokens received", |it| it.output_tokens as f64),
        ("model_cost", "Cost, in the currency of the prices", |it| it.cost),
    ];
    for (name, help, figure) in figures.into_iter().filter(|_| !status.models.is_empty()) {
        let roles = status.models.iter();
        all.counters(
            name,
            help,
            roles.map(|(role, it)| (vec![("role", role.to_string())], figure(&it.usage))),
        );
    }
    let mut encoded = String::new();
    text::encode(&mut encoded, &all.0)?;
    Ok(encoded)
}

impl Metrics {
    fn gauge(&mut self, name: &str, help: &str, value: impl TryInto<i64>) {
        self.0.register(name, help, ConstGauge::new(value.try_into().unwrap_or(i64::MAX)));
    }

    fn time(&mut self, name: &str, help: &str, time: Option<Timestamp>) {
        if let Some(time) = time {
            self.gauge(&format!("{name}_timestamp_seconds"), help, time.as_second());
        }
    }

    fn counters(&mut self, name: &str, help: &str, values: impl Iterator<Item = (Labels, f64)>) {
        let family = Family::<Labels, Counter<f64>>::default();
        values.for_each(|(labels, value)| _ = family.get_or_create(&labels).inc_by(value));
        self.0.register(name, help, family);
    }
}
