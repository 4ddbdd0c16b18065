//! The entries of `patterns/tables/addresses.yaml`. The longest that covers an address decides.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::Address;
use crate::skill::Standing;
use crate::worker::tables::TABLES;

struct Entry {
    path: &'static str,
    length: usize,
    standing: Standing,
}

static BY_DOMAIN: LazyLock<HashMap<&str, Vec<Entry>>> = LazyLock::new(|| {
    let table = &TABLES.addresses;
    let lists = [
        (&table.registries, Standing::Registry),
        (&table.established, Standing::Established),
        (&table.unknown, Standing::Unknown),
    ];
    let anonymous = table.anonymous.values().map(|list| (list, Standing::Anonymous));
    let mut by_domain = HashMap::<_, Vec<_>>::default();
    for (list, standing) in lists.into_iter().chain(anonymous) {
        for entry in list {
            let (domain, path) = entry.split_once('/').unwrap_or((entry, ""));
            by_domain.entry(domain).or_default().push(Entry {
                path,
                length: entry.len(),
                standing,
            });
        }
    }
    by_domain
});

pub fn standing_of(address: &Address) -> Option<Standing> {
    /// No entry has more labels, and a host may have thousands.
    const MOST_LABELS: usize = 8;
    let host = address.host.as_str();
    let parents = host.rmatch_indices('.').take(MOST_LABELS).map(|(dot, _)| &host[dot + 1..]);
    let entries = parents.chain([host]).filter_map(|domain| BY_DOMAIN.get(domain)).flatten();
    let covering = entries.filter(|entry| {
        let mut parts = address.parts();
        entry.path.split_terminator('/').all(|wanted| parts.next() == Some(wanted))
    });
    covering.map(|entry| (entry.length, entry.standing)).max().map(|(_, standing)| standing)
}
