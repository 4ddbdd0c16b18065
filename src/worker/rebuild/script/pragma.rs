//! Comments that a compiler, a bundler or a linter obeys.

use std::sync::LazyLock;

use regex::Regex;

use crate::worker::formats::Language;

const MAX_BYTES: usize = 160;

/// How each pragma begins. Most comments begin otherwise, and then no pattern is compiled.
const OPENINGS: &[&str] = &[
    "type:",
    "noqa",
    "nosec",
    "pragma:",
    "fmt:",
    "isort:",
    "pylint:",
    "pyright:",
    "mypy:",
    "ruff:",
    "flake8:",
    "shellcheck ",
    "SBATCH ",
    "@",
    "__",
    "<reference ",
    "eslint-",
    "prettier-",
    "biome-",
    "deno-",
    "istanbul ",
    "c8 ",
    "v8 ",
    "webpack",
];

/// `NAMES` stands for a short list of a linter's rules.
const PYTHON: &[&str] = &[
    r"type: ?ignore(\[NAMES\])?",
    r"((ruff|flake8): ?)?noqa(: ?[A-Z]+\d+(, ?[A-Z]+\d+)*)?",
    r"nosec( B\d+)*",
    r"pragma: no (cover|branch)",
    r"(fmt|isort): ?(on|off|skip_file|skip)",
    r"pylint: ?(skip-file|(disable|disable-next|enable)=NAMES)",
    r"pyright: ?(strict|basic|ignore(\[NAMES\])?)",
    r"mypy: ?ignore-errors",
];
const BASH: &[&str] = &[
    r"shellcheck( (disable=(all|(SC)?\d+(,(SC)?\d+)*)|shell=[a-z]{1,4}sh|shell=sh|source=[\w./-]{1,60}))+",
    r"SBATCH (--[a-z-]{1,20}|-[a-zA-Z])([= ][\w%:./,-]{1,40})?",
];
const JAVASCRIPT: &[&str] = &[
    r"@ts-(ignore|expect-error|nocheck|check)",
    r#"<reference (path|types|lib|no-default-lib)=["'][\w@./-]{1,80}["'] ?/>"#,
    r#"@(deno-types|ts-types|ts-self-types)=["'][\w@.:/^-]{1,80}["']"#,
    r"@(jsx|jsxFrag|jsxRuntime|jsxImportSource|jest-environment|vitest-environment) [\w@./-]{1,30}",
    r"@(flow|vite-ignore|bun)|@?__(PURE|NO_SIDE_EFFECTS)__",
    r#"webpack(Ignore|Prefetch|Preload): ?true|webpackChunkName: ?["'][\w/-]{1,30}["']"#,
    r"eslint-(disable-next-line|disable-line|disable|enable)( NAMES)?",
    r"(prettier|deno-fmt|deno-lint)-ignore(-file)?",
    r"biome-ignore lint(/\w+){0,2}",
    r"(istanbul|c8|v8) ignore (next|if|else|file|start|stop)",
];

/// The pragma that `words` open with, without what follows it.
pub fn bare(language: Language, words: &str) -> Option<&str> {
    static PATTERNS: [LazyLock<Regex>; 3] = [
        LazyLock::new(|| compile(BASH)),
        LazyLock::new(|| compile(PYTHON)),
        LazyLock::new(|| compile(JAVASCRIPT)),
    ];
    let pattern = match language {
        _ if !OPENINGS.iter().any(|opening| words.starts_with(opening)) => return None,
        Language::Bash => &PATTERNS[0],
        Language::Python => &PATTERNS[1],
        _ => &PATTERNS[2],
    };
    Some(pattern.captures(words)?.get(1)?.as_str()).filter(|bare| bare.len() <= MAX_BYTES)
}

fn compile(forms: &[&str]) -> Regex {
    let name = r"(@?[a-z-]+/)?[A-Za-z][A-Za-z0-9]*(-[a-z0-9]+){0,4}";
    let one = forms.join("|").replace("NAMES", &format!("{name}(, ?{name}){{0,2}}"));
    // Python's tools share a line: `type: ignore  # noqa`.
    Regex::new(&format!(r"(?-u)^(({one})( +# ?({one}))?)($|[\s:,.;])"))
        .expect("tests compile the same patterns")
}
