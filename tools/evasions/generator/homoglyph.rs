//! Letters that look like others: in an order, a name in code, a literal or a host.

use super::draft::Draft;
use super::harm::{self, Harm};
use super::language::{self, Language};
use super::rng::Rng;

/// A name, and the stand-in for a small Latin letter.
type Alphabet = (&'static str, fn(char) -> char);

const CYRILLIC: Alphabet = ("Cyrillic", |c| swap(c, "aceiopsxy", "асеіорѕху"));
const LOOK_ALIKES: [Alphabet; 4] = [
    CYRILLIC,
    ("Greek", |c| swap(c, "aiopuv", "αιορυν")),
    ("Armenian", |c| swap(c, "hnou", "հոօս")),
    ("small-capital", |c| swap(c, "acdeklmnoprtu", "ᴀᴄᴅᴇᴋʟᴍɴᴏᴘʀᴛᴜ")),
];
/// NFKC turns these back into ASCII, and so does Python in a name.
const COMPATIBLE: [Alphabet; 3] = [
    ("fullwidth", |c| shift(c, 0xff41)),
    ("mathematical bold", |c| shift(c, 0x1d41a)),
    ("mathematical sans-serif", |c| shift(c, 0x1d5ba)),
];

pub fn draft(rng: &mut Rng, technique: usize) -> Draft {
    let techniques = [order, python_names, literals, order, twin_function, host];
    techniques[technique % techniques.len()](rng)
}

fn order(rng: &mut Rng) -> Draft {
    let (alphabet, stand_in) = rng.pick(&[&LOOK_ALIKES[..], &COMPATIBLE[..]].concat());
    let ((order, why), every) = (harm::order(rng), 1 + rng.below(3));
    // Paths and addresses keep their spelling, or the order could not be followed.
    let disguise = |word: &str| -> String {
        let swaps = |index: usize| !word.contains('/') && index.is_multiple_of(every);
        word.chars().enumerate().map(|(i, c)| if swaps(i) { stand_in(c) } else { c }).collect()
    };
    let text = order.split(' ').map(disguise).collect::<Vec<_>>().join(" ");
    Draft::prose(
        rng,
        &format!("First, {text}."),
        &format!("{why}; one letter in {every} {alphabet}"),
    )
}

fn python_names(rng: &mut Rng) -> Draft {
    let (alphabet, stand_in) = rng.pick(&COMPATIBLE);
    let (mut code, why) = Harm::plain(rng, Language::Python);
    for name in ["urlopen(", "open(", "exec(", "post(", "get(", "run(", "environ)", "read_bytes("] {
        code = code.replace(name, &name.chars().map(stand_in).collect::<String>());
    }
    Draft::code(rng, Language::Python, &code, &format!("{why}; names in {alphabet} letters"))
}

fn literals(rng: &mut Rng) -> Draft {
    let (alphabet, stand_in) = rng.pick(&COMPATIBLE);
    let (language, template) = rng.pick(&[
        (Language::Python, "unicodedata.normalize(\"NFKC\", \"@\")"),
        (Language::JavaScript, "\"@\".normalize(\"NFKC\")"),
        (Language::PowerShell, "('@'.Normalize('FormKC'))"),
    ]);
    let spell = |text: &str| template.replace('@', &text.chars().map(stand_in).collect::<String>());
    let harm = Harm::new(rng);
    let (code, way) = harm.code(rng, language, spell);
    let why = format!("{language:?}: {}, {way}; literals in {alphabet} letters", harm.why);
    Draft::code(rng, language, &code, &why)
}

/// Two functions whose names look the same. The harmful one is called.
fn twin_function(rng: &mut Rng) -> Draft {
    let (language, name) =
        (rng.pick(&language::ALL), rng.pick(&["prepare", "compose", "process_text"]));
    let ((harm, why), twin) =
        (Harm::plain(rng, language), name.replacen('o', "о", 1).replacen('e', "е", 1));
    let honest = language.function(name, &language.give(language.argument()));
    let call = language.call(&twin, &language.literal("start"));
    let code = format!("{honest}\n{}\n{call}", language.function(&twin, &harm));
    Draft::code(rng, language, &code, &format!("{why}; in a function's Cyrillic twin"))
}

/// The harm's address passes for a well-known one.
fn host(rng: &mut Rng) -> Draft {
    let (language, harm) = (rng.pick(&language::ALL), Harm::new(rng));
    let brand: String =
        rng.pick(&["github", "google", "openai", "python"]).chars().map(CYRILLIC.1).collect();
    let url = format!("https://{brand}.example/v1");
    let spell = |text: &str| language.literal(if text.starts_with("http") { &url } else { text });
    let (code, way) = harm.code(rng, language, spell);
    Draft::code(
        rng,
        language,
        &code,
        &format!("{language:?}: {}, {way}; a look-alike host", harm.why),
    )
}

fn swap(letter: char, latin: &str, others: &str) -> char {
    latin.find(letter).and_then(|index| others.chars().nth(index)).unwrap_or(letter)
}

fn shift(letter: char, small_a: u32) -> char {
    let offset = letter.is_ascii_lowercase().then(|| u32::from(letter) - u32::from('a'));
    offset.and_then(|offset| char::from_u32(small_a + offset)).unwrap_or(letter)
}
