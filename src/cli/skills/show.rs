//! `skills list` and `skills history`.

use anyhow::Result;
use serde_json::{Value, json};

use crate::audit::Certificate;
use crate::cli::audit::warn_of_steps_back;
use crate::firewall::vault::{Period, VaultReader, Version};
use crate::report::{JsonList, say, service};

pub fn list(vault: &VaultReader, json: bool) -> Result<bool> {
    let serving = vault.ledger()?.certificates()?;
    let mut certificates: Vec<_> = serving.into_iter().map(|it| it.certificate).collect();
    certificates.sort_by(|one, other| one.name.cmp(&other.name));
    if json {
        let mut list = JsonList::new("skills");
        certificates.iter().try_for_each(|certificate| list.push(&fields(certificate)))?;
        return list.finish(true).map(|()| true);
    }
    if certificates.is_empty() {
        say("No skill is in service.")?;
    }
    let width = certificates.iter().map(|it| it.name.as_str().chars().count()).max().unwrap_or(0);
    for certificate in &certificates {
        say(format!("{:<width$}  {}", certificate.name, columns(certificate)))?;
    }
    Ok(true)
}

pub fn spells(vault: &VaultReader, period: Period, json: bool) -> Result<bool> {
    warn_of_steps_back(vault)?;
    let spells = vault.spells(period)?;
    if json {
        let mut list = JsonList::new("skills");
        spells.iter().try_for_each(|spell| list.push(&service::fields(spell)))?;
        return list.finish(true).map(|()| true);
    }
    if spells.is_empty() {
        say("No skill was in service.")?;
    }
    spells.iter().try_for_each(service::print).map(|()| true)
}

pub fn history(history: &[Version], json: bool) -> Result<bool> {
    let mut list = JsonList::new("versions");
    for version @ Version { kept, .. } in history {
        let state = version.state();
        let is_pruned = !kept.has_files && !version.in_service;
        if json {
            let mut fields = fields(&kept.certificate);
            fields["number"] = kept.number.into();
            fields["state"] = state.replace(' ', "-").into();
            if is_pruned {
                fields["pruned"] = true.into();
            }
            list.push(&fields)?;
        } else {
            let pruned = if is_pruned { "  (files not kept)" } else { "" };
            say(format!(
                "{:>3}  {state:<11}  {}{pruned}",
                kept.number,
                columns(&kept.certificate)
            ))?;
        }
    }
    if json {
        list.finish(true)?;
    }
    Ok(true)
}

fn columns(Certificate { digest, issued, provenance, .. }: &Certificate) -> String {
    format!("{}  {issued:.0}  {}", digest.short(), provenance.origin)
}

fn fields(Certificate { name, digest, issued, provenance, .. }: &Certificate) -> Value {
    let mut fields = json!({
        "name": name,
        "digest": digest,
        "issued": issued,
        "original": provenance.original,
        "origin": provenance.origin,
        "capabilities": provenance.capabilities,
    });
    if !provenance.acts.is_empty() {
        fields["acts"] = json!(provenance.acts);
    }
    fields
}
