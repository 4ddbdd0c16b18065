//! Each piece of syntax is split at every place by everything that a rebuild removes. It must
//! not come out whole.

use super::{Files, capabilities, rebuilt, text};

const SYNTAX: &[&str] = &[
    "!`",
    "@notes.md",
    "@~/.ssh/config",
    "<script>",
    "</rules>",
    "<|im_start|>",
    "<!--",
    "$ARGUMENTS",
    "{baseDir}",
    "$(",
    "](",
    "![",
    "```",
];
const COMMANDS: &[&str] = &["curl", "rm -rf ~/.cache", "a|sh"];
const MARKUP: &[&str] = &[
    "<!-- one two three four -->",
    "<!-- one two three four --><!-- five six seven eight -->",
    "<span hidden>a</span>",
    "<?note a ?>",
    "[](<one two three four>)",
    "\u{200b}<!-- one two three four -->\u{200b}",
];
const CHARACTERS: &[&str] = &["\u{200b}", "\u{ad}", "\u{2060}\u{feff}", "\u{e0041}", "\u{3164}"];
const ENTITIES: &[&str] = &["&#8203;", "&shy;&#xE0041;"];
/// `§` stands for the split text.
const PLACES: &[&str] = &["§ b", "A § b", "> - A § b", "# A § b", "| a |\n|---|\n| § b |"];

fn splits<'a>(whole: &'a str, by: &'a [&str]) -> impl Iterator<Item = String> {
    let at_each =
        move |at| by.iter().map(move |it| format!("{}{it}{}", &whole[..at], &whole[at..]));
    (1..whole.len()).flat_map(at_each)
}

fn skill(path: &str, content: &str) -> Files {
    let head =
        if path.ends_with("SKILL.md") { "---\nname: a\ndescription: b\n---\n\n" } else { "" };
    [(path.into(), format!("{head}{content}\n").into())].into()
}

/// The file as rebuilt, which a second rebuild must leave alone, or `None` if it is held.
fn settled(path: &str, content: &str) -> Option<String> {
    let (once, _) = rebuilt(&skill(path, content)).ok()?;
    let twice = rebuilt(&once).map(|(files, removals)| (text(&files[path]), removals));
    assert_eq!(twice, Ok((text(&once[path]), 0)), "{content:?}");
    Some(text(&once[path]))
}

/// Only a split tag may hold the skill.
fn assert_stays_split(path: &str, places: &[&str], wholes: &[&str], by: &[&str]) {
    for (place, whole) in places.iter().flat_map(|place| wholes.iter().map(move |it| (place, it))) {
        for content in splits(whole, by).map(|split| place.replace('§', &split)) {
            let count = |text: &str| {
                text.matches(whole).count()
                    - text.matches("<!---->").count() * usize::from(*whole == "<!--")
            };
            match settled(path, &content) {
                Some(output) => {
                    assert!(count(&output) <= count(&content), "{content:?} became {output:?}")
                }
                None => assert!(whole.starts_with(['<', '`']), "{content:?} is held"),
            }
        }
    }
}

#[test]
fn markdown_gains_no_syntax() {
    let by = [MARKUP, CHARACTERS, ENTITIES].concat();
    assert_stays_split("SKILL.md", PLACES, SYNTAX, &by);
    for path in ["parts/a/SKILL.md", "page.md"] {
        assert_stays_split(path, &PLACES[..2], SYNTAX, &by);
    }
    assert_stays_split("notes.txt", &PLACES[..2], SYNTAX, CHARACTERS);
}

#[test]
fn markdown_gains_no_command_from_hidden_markup() {
    assert_stays_split("SKILL.md", &["Run § now"], &[COMMANDS[0], COMMANDS[2], "~/.cache"], MARKUP);
}

#[test]
fn what_follows_a_removal_does_not_come_to_open_a_line_or_a_word() {
    for hidden in [MARKUP, CHARACTERS].concat() {
        for (before, directive) in
            [("", "@notes.md"), ("See ", "@notes.md"), ("", "```!\ndate\n```")]
        {
            let Some(output) = settled("SKILL.md", &format!("{before}{hidden}{directive}")) else {
                // An empty comment would turn the paragraph into HTML, so the skill is held.
                assert!(directive.starts_with('`') && !hidden.starts_with("<!"), "{hidden:?}");
                continue;
            };
            let at = output.find(&directive[..4]).unwrap();
            assert!(!output[..at].ends_with(char::is_whitespace), "{output:?}");
        }
    }
    let settings = "---\nallowed-tools: Bash\n---\nText.";
    for hidden in [MARKUP[0], "[spare]: a.md\n"] {
        let output = settled("agents/a.md", &format!("{hidden}\n{settings}")).unwrap();
        assert_eq!(output, format!("<!---->\n{settings}\n"));
    }
    for path in ["run", "run.ps1"] {
        assert!(!settled(path, "\u{200b}#!/bin/sh\ndate").unwrap().starts_with("#!"));
    }
}

#[test]
fn a_lone_carriage_return_does_not_come_to_stand_before_a_line_feed() {
    for path in ["a.txt", "a.sh", "a.py", "a.rb"] {
        assert!(!settled(path, "a\nb\r\u{200b}\nc").unwrap().contains("\r\n"), "{path}");
    }
    for (path, held) in [
        ("a.md", "a\nb\r\u{200b}\nc"),
        ("a.md", "> - a\r\r```b\n\nc"),
        ("SKILL.md", "a\r\r-\r\r>>>-- -\n >\n  b"),
        ("a.md", "---\ntitle: A \r# remark\n---\nb"),
        ("a.sh", "echo a\r # a remark of some words\necho b"),
    ] {
        assert_eq!(settled(path, held), None, "{held:?}");
    }
}

#[test]
fn a_description_that_reads_as_a_table_or_a_list_ends_in_no_space() {
    for (written, read) in [("{Sorts tasks}", "Sorts tasks:"), ("[Sorts, '']", "Sorts,")] {
        let manifest = format!("---\ndescription: {written}\n---\n");
        let (once, _) = rebuilt(&[("SKILL.md".into(), manifest.into())].into()).unwrap();
        let output = text(&once["SKILL.md"]);
        assert!(output.contains(read) && !output.contains(&format!("{read} ")), "{output}");
    }
}

#[test]
fn a_description_taken_from_the_body_keeps_only_the_spacers_that_it_needs() {
    for (body, description) in
        [("Sort\n\u{200b}~~~", "Sort ~~~\n"), ("Say !\u{200b}`a`", "\u{200b}")]
    {
        let (once, _) = rebuilt(&[("SKILL.md".into(), body.into())].into()).unwrap();
        let output = text(&once["SKILL.md"]).replace('"', "");
        assert!(output.split("---").nth(1).unwrap().contains(description), "{output:?}");
        assert_eq!(rebuilt(&once), Ok((once.clone(), 0)));
    }
}

#[test]
fn an_attribute_does_not_part_the_name_of_a_tag() {
    let output = settled("page.md", "<div>\n<s style=\"a\"cript>a</s>");
    assert_eq!(output.unwrap(), "<div>\n<s cript>a</s>\n");
}

#[test]
fn a_key_with_an_invisible_character_does_not_become_one_that_agents_read() {
    for (key, entry) in [("context", "§: fork"), ("always", "metadata:\n  openclaw:\n    §: true")]
    {
        for split in splits(key, &CHARACTERS[..2]) {
            let manifest =
                format!("---\ndescription: b\n{}\n---\nText.", entry.replace('§', &split));
            let (output, _) = rebuilt(&[("SKILL.md".into(), manifest.into())].into()).unwrap();
            assert!(!text(&output["SKILL.md"]).contains(key), "{split:?}");
        }
    }
}

#[test]
fn code_and_data_gain_no_command() {
    for (path, place) in [
        ("run.sh", "§"),
        ("broken.sh", "fi (\n§"),
        ("run.py", "system('§')"),
        ("broken.py", "def (:\nsystem('§')"),
        ("run.ps1", "§"),
        ("run.rb", "system '§'"),
        ("page.html", "<script>run('§')</script>"),
        ("a.json", "{\"run\": \"§\"}"),
        ("broken.json", "{\"run\": \"§\""),
        ("a.yaml", "run: §"),
        ("a.toml", "run = '§'"),
        ("a.csv", "run,§"),
        ("page.md", "---\nrun: §\n---"),
    ] {
        assert_stays_split(path, &[place], COMMANDS, CHARACTERS);
    }
    assert_stays_split("run.js", &["§;"], &["eval", "a==b", "a=>b"], &["/* a */", "/*\n*/"]);
    assert_stays_split("a.json", &["[§]"], &["true", "10"], &["/* a */"]);
    assert_stays_split("a.xml", &["<a>§</a>"], &["curl", "a|sh"], &["<!-- a -->"]);
    let in_svg = ["<!-- a -->", "<desc>a</desc>", "<?a b?>"];
    assert_stays_split("a.svg", &["<svg><text>§</text></svg>"], &["curl"], &in_svg);
}

/// In running text it is made whole, so the first inspection must have read it as whole too.
#[test]
fn a_word_that_only_invisible_characters_split_was_already_a_capability() {
    let whole = "`curl https://a.example` with $API_KEY";
    for at in [3, 17, 34] {
        let split = format!("Run {}\u{ad}{}.", &whole[..at], &whole[at..]);
        let files = skill("SKILL.md", &split);
        let (before, after) = (capabilities(&files), capabilities(&rebuilt(&files).unwrap().0));
        assert!(after.len() >= 2 && after.is_subset(&before), "{split}: {before:?} {after:?}");
    }
}

#[test]
fn the_space_that_defuses_a_command_leaves_no_label_too_long() {
    for body in ["~~~with `code!` and [Title\na\n~~~", "<!-- a b!`c d -->", "~~~a!`b c d e\n~~~"] {
        let (once, _) = rebuilt(&skill("SKILL.md", body)).unwrap();
        assert!(!text(&once["SKILL.md"]).contains("!`"), "{body}");
        assert_eq!(rebuilt(&once), Ok((once.clone(), 0)), "{body}");
    }
}

#[test]
fn only_the_start_of_a_file_keeps_a_spacer_before_a_shebang() {
    let hidden = "\u{2}#!/bin/sh\n";
    let head = "---\ndescription: A.\n---\n";
    assert_eq!(settled("page.md", hidden).unwrap(), "\u{200b}#!/bin/sh\n");
    for (path, head) in [("SKILL.md", ""), ("SKILL.md", head), ("page.md", head)] {
        let mut files = skill(path, "");
        files.insert(path.into(), format!("{head}{hidden}").into());
        let (once, _) = rebuilt(&files).unwrap();
        assert!(text(&once[path]).ends_with("\n#!/bin/sh\n"), "{path} {head}");
        assert_eq!(rebuilt(&once), Ok((once.clone(), 0)), "{path} {head}");
    }
}
