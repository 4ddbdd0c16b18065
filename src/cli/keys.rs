//! `keys`: making, showing, rotating and revoking the signing key.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::flags::{GlobalArgs, VaultArgs};
use crate::audit::{KeyHistory, KeyRecord, PublicKey};
use crate::firewall::generate_key_file;
use crate::firewall::vault::Vault;
use crate::report::{JsonList, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a vault's first key, or with --out a key of your own, and print its public half
    Generate {
        /// Write the private key to this new file, and touch no vault
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        vault: VaultArgs,
    },
    /// List the vault's keys, oldest first
    Show {
        #[command(flatten)]
        vault: VaultArgs,
        /// Print the current public key, or the one whose id starts this way, as PEM
        #[arg(long, value_name = "ID", conflicts_with = "json")]
        pem: Option<Option<String>>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Sign with a new key from now on. Earlier certificates go on verifying
    Rotate {
        #[command(flatten)]
        vault: VaultArgs,
        /// A public key of your own, which takes over once the vault is given its private half
        #[arg(long, value_name = "FILE")]
        to: Option<PathBuf>,
        /// For the ledger
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Void all that a stolen key signed, and sign the skills in service again
    Revoke {
        /// The start of its id. The current key is rotated first
        id: String,
        #[command(flatten)]
        vault: VaultArgs,
        /// For the ledger
        #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
        reason: String,
    },
    /// Sign every certificate in service with the current key
    Resign(VaultArgs),
}

pub fn run(command: &Command, global: &GlobalArgs) -> Result<bool> {
    let existing = |args: &VaultArgs| Vault::open_with_its_key(global.load(&[args])?.layout()?);
    match command {
        Command::Generate { out: Some(path), .. } => print_pem(&generate_key_file(path)?),
        Command::Generate { vault, out: None } => {
            let layout = global.load(&[vault])?.layout()?;
            print_pem(&Vault::open_with_new_key(layout)?.public_key())
        }
        Command::Show { vault, pem, json } => {
            let (keys, next) = global.load(&[vault])?.reader()?.keys()?;
            match pem {
                Some(Some(id)) => print_pem(&keys.find(id)?.key),
                Some(None) => print_pem(keys.current()),
                None => list(&keys, next.as_ref(), *json),
            }
        }
        Command::Rotate { vault, to, reason } => {
            let vault = existing(vault)?;
            let reason = reason.as_deref().unwrap_or_default();
            if let Some(path) = to {
                let next = PublicKey::read(path)?;
                let place = vault.announce_key(&next, reason)?;
                let id = next.id().short();
                say(format!("key {id} takes over once its private half is at {}", place.display()))
            } else {
                vault.rotate_key(reason)?;
                say_current(&vault)
            }
        }
        Command::Revoke { id, vault, reason } => {
            let vault = existing(vault)?;
            let resigned = vault.revoke_key(id, reason)?;
            say(format!("revoked; certificates signed again: {resigned}"))?;
            say_current(&vault)
        }
        Command::Resign(vault) => {
            say(format!("certificates signed again: {}", existing(vault)?.resign()?))
        }
    }?;
    Ok(true)
}

fn print_pem(key: &PublicKey) -> Result<()> {
    say(key.to_pem()?.trim_end())
}

fn say_current(vault: &Vault) -> Result<()> {
    let id = vault.public_key().id().short();
    let path = vault.layout().public_key();
    say(format!("the vault signs with key {id}; give {} to every verifier", path.display()))
}

fn list(keys: &KeyHistory, next: Option<&KeyRecord>, json: bool) -> Result<()> {
    let mut list = JsonList::new("keys");
    for record in keys.records().chain(next) {
        let status = match record.revoked {
            Some(_) => "revoked",
            None if record.key == *keys.current() => "current",
            None if Some(record) == next => "next",
            None => "retired",
        };
        let id = record.key.id();
        if json {
            let pem = record.key.to_pem()?;
            list.push(&json!({"id": id, "status": status, "revoked": record.revoked, "pem": pem}))?;
        } else {
            let when = record.revoked.map(|time| format!("  {time}")).unwrap_or_default();
            say(format!("{id}  {status}{when}"))?;
        }
    }
    if json { list.finish(true) } else { Ok(()) }
}
