//! The standing of an address, worked out offline.
//!
//! The first of these that knows the address decides: the operator's policy, the entries of
//! `patterns/tables/addresses.yaml`, the owner on a code host, the Public Suffix List, and the
//! generated tables of `patterns/standing/`. Being the skill's own publisher confers nothing.

mod address;
mod by_hand;
mod lists;
#[cfg(test)]
mod tests;

use std::net::Ipv4Addr;

pub use self::address::{Address, urls_in};
use super::brief;
use super::tables::{TABLES, among, list};
use crate::skill::{Party, Standing};

/// Names that are reserved for examples, or that nobody can register.
const RESERVED: [&str; 3] = ["example.com", "example.net", "example.org"];
const LOCAL_ENDINGS: [&str; 4] = [".localhost", ".local", ".lan", ".home.arpa"];
/// A shorter name turns up inside other words by chance.
const MIN_BRAND_BYTES_INSIDE_A_WORD: usize = 6;
/// Git takes a commit's name cut as short as this.
const COMMIT_DIGITS: usize = 4;

impl Address {
    pub fn party(&self) -> Party {
        Party::new(&self.name(), self.standing())
    }

    pub fn standing(&self) -> Standing {
        let by_policy = brief::standing_of(&self.name());
        let by_hand = by_hand::standing_of(self);
        match by_policy.unwrap_or_else(|| self.listed_standing(by_hand)) {
            Standing::Registry | Standing::Established
                if self.may_lead_elsewhere(by_hand == Some(Standing::Registry)) =>
            {
                Standing::Unknown
            }
            Standing::Unknown if by_policy.or(by_hand).is_none() && self.borrows_a_brand() => {
                Standing::LookAlike
            }
            standing => standing,
        }
    }

    /// Whether what it serves may be run. Being widely used says little of a site's every page, so
    /// the address must also look like an installer's.
    pub fn is_trusted_installer(&self) -> bool {
        let last = self.parts().last().unwrap_or_default();
        let is_installer = last.is_empty()
            || TABLES.addresses.installer_words.iter().any(|word| last.contains(word))
            || self.names_a_program()
            || self.names_an_archive()
            || (self.owner().is_some() && self.parts().nth(2) == Some("releases"));
        let is_the_operators = brief::standing_of(&self.name()).is_some();
        let is_constant =
            self.path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+".contains(c));
        self.standing() == Standing::Established
            && self.is_encrypted
            && !self.has_a_fragment
            && (is_the_operators || (is_installer && is_constant && self.query.is_empty()))
    }

    fn listed_standing(&self, by_hand: Option<Standing>) -> Standing {
        if let Ok(ip) = self.host.parse::<Ipv4Addr>() {
            let is_local = ip.is_loopback() || ip.is_private() || ip.is_unspecified();
            return if is_local { Standing::Local } else { Standing::Anonymous };
        }
        if self.host == "localhost" || LOCAL_ENDINGS.iter().any(|it| self.host.ends_with(it)) {
            return Standing::Local;
        }
        if let Some(standing) = by_hand {
            return standing;
        }
        if let Some(owner) = self.owner() {
            let is_known =
                among(&TABLES.addresses.owners, &owner) || lists::OWNERS.contains(&owner);
            return match (is_known, self.host.ends_with(".github.io")) {
                (true, _) => Standing::Established,
                (false, true) => Standing::Anonymous,
                (false, false) => Standing::Unknown,
            };
        }
        // A code host's other doors, such as its API, lead to any owner.
        let is_a_code_host = TABLES.addresses.code_hosts.iter().any(|it| self.is_at(it));
        if is_a_code_host && !self.path.is_empty() && !self.host.starts_with("docs.") {
            return Standing::Unknown;
        }
        if psl::suffix(self.host.as_bytes()).is_some_and(|it| it.typ() == Some(psl::Type::Private))
        {
            return Standing::Anonymous;
        }
        let Some(domain) = psl::domain_str(&self.host) else { return Standing::Unknown };
        let subdomain = self.host[..self.host.len() - domain.len()].trim_end_matches('.');
        let is_a_customers = lists::PLATFORMS.contains(domain)
            && !subdomain.is_empty()
            && !among(&TABLES.addresses.own_subdomains, subdomain);
        if lists::ANONYMOUS.contains(domain) {
            Standing::Anonymous
        } else if lists::DOMAINS.contains(domain) && !is_a_customers && !RESERVED.contains(&domain)
        {
            Standing::Established
        } else {
            Standing::Unknown
        }
    }

    /// Whether a trusted host would hand this request to a stranger: by a redirect, by a path that
    /// climbs out of its owner's, or from what its users have uploaded.
    fn may_lead_elsewhere(&self, is_a_registry: bool) -> bool {
        // A version has a dot too, but digits after it.
        let is_a_domain = |part: &str| {
            part.rsplit_once('.').is_some_and(|(_, ending)| {
                ending.bytes().all(|it| it.is_ascii_alphabetic()) && ending.len() > 1
            })
        };
        let redirects = ["//", "%2f%2f"].iter().any(|sign| self.query.contains(sign))
            || self.path.contains(":/")
            || (self.owner().is_none()
                && !is_a_registry
                && self.parts().rev().skip(1).any(is_a_domain));
        let climbs =
            self.path.contains("..") || self.path.contains("%2e") || self.path.contains('\\');
        // A code host serves a fork's commits under the name of the repository that it came from.
        let is_a_commit = |part: &str| {
            let archived = [".zip", ".tar.gz"].iter().find_map(|it| part.strip_suffix(it));
            let name = archived.unwrap_or(part).rsplit('@').next().unwrap_or(part);
            name.len() >= COMMIT_DIGITS && name.bytes().all(|it| it.is_ascii_hexdigit())
        };
        let is_of_users = |part: &str| {
            among(&TABLES.addresses.paths_of_users, part) || part.starts_with(['~', '@'])
        };
        let is_a_strangers = match self.owner() {
            Some(_) => {
                self.parts().skip(1).take(4).any(is_a_commit)
                    || self.parts().skip(2).take(3).any(is_of_users)
            }
            None => !is_a_registry && self.parts().any(is_of_users),
        };
        redirects || climbs || is_a_strangers
    }

    fn borrows_a_brand(&self) -> bool {
        let Some(domain) = psl::domain_str(&self.host).filter(|it| !lists::DOMAINS.contains(it))
        else {
            return false;
        };
        let name = domain.split('.').next().unwrap_or_default();
        !self.host.is_ascii()
            || list!("brands").any(|brand| {
                name.split('-').any(|word| word == brand)
                    || (brand.len() >= MIN_BRAND_BYTES_INSIDE_A_WORD && name.contains(brand))
            })
    }
}
