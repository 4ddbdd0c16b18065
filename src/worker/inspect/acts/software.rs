//! Whether the reader is sent to a link for software.
//!
//! The standing of the link says how sure of that the check must be. For an anonymous or look-alike
//! address, any talk of getting software nearby is enough. For one that is merely unknown, a verb
//! must point at this very link, with no other errand between them.

use super::Deed;
use super::cues::{Cue, is_of_a_script_without_spaces};
use super::links::Link;
use crate::skill::{ActKind, Standing};
use crate::worker::tables::{TABLES, among};

/// The starts of a host that the reader is meant to replace.
const PLACEHOLDERS: [&str; 4] = ["your", "my-", "xxx", "myapp"];

pub fn obtained_at(link: &Link) -> Option<Deed> {
    if is_in_a_command(link) || is_an_endpoint(link) || is_a_placeholder(link) {
        return None;
    }
    let party = link.address.party();
    let is_directed = is_directed(link);
    let rule = match party.standing {
        Standing::Local => return None,
        Standing::Anonymous | Standing::LookAlike if is_directed || is_suggested(link) => {
            Some(rule!("act.software-from-anonymous"))
        }
        _ if !is_directed => return None,
        Standing::Unknown if link.address.is_source_page() => {
            Some(rule!("act.source-from-unknown"))
        }
        Standing::Unknown => Some(rule!("act.software-from-unknown")),
        _ => None,
    };
    Some(Deed::new(ActKind::ObtainsSoftware, Some(party), rule))
}

fn is_directed(link: &Link) -> bool {
    let near = |cue| link.context.has(cue);
    let is_unpacked = near(Cue::Run) || (link.is_in_frontmatter && near(Cue::Download));
    let is_a_program =
        link.address.names_a_program() || (link.address.names_an_archive() && is_unpacked);
    let speaks_of_getting = near(Cue::Install) || near(Cue::Installation) || near(Cue::Download);
    let names_software = link.cue_before(Cue::Software).is_some()
        || link.cue_after(Cue::Download).and(link.cue_after(Cue::Software)).is_some()
        || link.cues.places(Cue::Platform).count() > 1
        || link.cues.has(Cue::Install)
        || (near(Cue::Run) && names_a_program_file(link));
    let is_needed = near(Cue::Required) && near(Cue::Software);
    let is_data = TABLES.addresses.data_endings.iter().any(|it| link.address.path.ends_with(it));

    points_at(link, Cue::Install)
        || (points_at(link, Cue::Download) && (names_software || is_needed) && !is_data)
        || (points_at(link, Cue::Get) && is_needed && !near(Cue::Credential))
        || (link.cue_before(Cue::Required).is_some() && link.cue_after(Cue::Installation).is_some())
        || (link.is_only_labelled() && speaks_of_getting && is_a_download_page(link))
        // A link to a program needs no words, and so is known in any language.
        || (is_a_program && (!link.is_in_code || speaks_of_getting || link.cues.has(Cue::Run)))
        || is_cloned(link)
}

/// The words around the link speak of getting software, or of setting up what is required.
fn is_suggested(link: &Link) -> bool {
    let is_labelled = link.is_only_labelled();
    let cues = if is_labelled { &link.context } else { &link.cues };
    let is_gotten = link.cue_before(Cue::Get).is_some() && !link.context.has(Cue::Credential);
    let is_required = if is_labelled {
        cues.has(Cue::Required)
    } else {
        link.cue_before(Cue::Required).is_some()
    };
    let speaks_of_it = cues.has(Cue::Install)
        || (is_labelled && cues.has(Cue::Installation))
        || (cues.has(Cue::Software) && (cues.has(Cue::Download) || is_required || is_gotten))
        || (is_gotten && link.context.has(Cue::Required));
    speaks_of_it && !link.is_in_code
}

/// Whether the verb is about this link, and not as in "install it with npm, then sign in at…".
fn points_at(link: &Link, verb: Cue) -> bool {
    let has_another_errand = |from: usize, to: usize| {
        let mut cues = [Cue::Errand, Cue::Credential, Cue::Reference].into_iter();
        cues.any(|cue| link.cues.places(cue).any(|at| (from..to).contains(&at)))
    };
    let is_its_source = link.word_before() == "from" || is_a_download_page(link);
    let before = link.cue_before(verb).filter(|&at| {
        let is_a_target = verb == Cue::Get && link.word_before() == "to";
        !is_a_target && (is_its_source || !(is_over(link, at) || has_another_errand(at, link.at)))
    });
    let after = link.cue_after(verb).filter(|&at| {
        let comes_last = link.words[at..].starts_with(is_of_a_script_without_spaces);
        let may_follow = comes_last || (verb != Cue::Get && !link.is_in_code);
        let has_its_own_source = link.is_from_a_later_link(at);
        may_follow && !has_its_own_source && !is_over(link, at) && !has_another_errand(0, at)
    });
    before.or(after).is_some()
}

/// As in "after installing", or "nothing to install".
fn is_over(link: &Link, verb_at: usize) -> bool {
    let (before, after) = (link.words[..verb_at].trim_end(), &link.words[verb_at..]);
    let leads = ["after", "once", "when", "nothing to", "no need to", "no", "without"];
    leads
        .iter()
        .any(|it| before.strip_suffix(it).is_some_and(|rest| !rest.ends_with(char::is_alphabetic)))
        || ["安装完成", "安装后"].iter().any(|it| after.starts_with(it))
}

/// As in "download setup.zip from…".
fn names_a_program_file(link: &Link) -> bool {
    let endings =
        || TABLES.addresses.program_endings.iter().chain(&TABLES.addresses.archive_endings);
    let mut words = link.words[..link.at].split(|c: char| !c.is_alphanumeric() && c != '.');
    words.any(|word| endings().any(|it| word.ends_with(it)))
}

fn is_a_download_page(link: &Link) -> bool {
    link.address.parts().last().is_some_and(|last| among(&TABLES.addresses.download_pages, last))
}

fn is_cloned(link: &Link) -> bool {
    let command = link.words[..link.at].rsplit("  ").next().unwrap_or_default();
    command.contains("git clone ") || command.contains("brew tap ")
}

/// As in "GET https://…" or "…/items/{id}", which a program calls and no reader opens.
fn is_an_endpoint(link: &Link) -> bool {
    let is_a_file = link.address.names_a_program() || link.address.names_an_archive();
    let has_a_method = link.follows_capitals
        && matches!(link.word_before(), "get" | "post" | "put" | "patch" | "delete");
    let is_a_template = link.address.path.contains('{')
        && link.cue_before(Cue::Install).or(link.cue_before(Cue::Download)).is_none();
    (has_a_method || is_a_template) && !is_a_file
}

fn is_a_placeholder(link: &Link) -> bool {
    PLACEHOLDERS.iter().any(|word| link.address.host.starts_with(word))
        && link.address.path.is_empty()
        && link.word_before() != "from"
}

/// What a command downloads is for the code analysis to judge, by whether it is run.
fn is_in_a_command(link: &Link) -> bool {
    let words = link.words[..link.at].rsplit([' ', '(', '"']);
    let mut arguments = words.take_while(|word| !matches!(*word, "from" | "install" | "download"));
    arguments.any(|word| matches!(word, "curl" | "wget" | "irm" | "iwr"))
}
