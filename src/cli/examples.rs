//! The examples at the foot of each `--help`.

/// Each is shown by every command that it begins with.
const EXAMPLES: &[&str] = &[
    "scan",
    "scan ./my-skill",
    "scan . --own --sarif",
    "scan ./my-skill --fail-on blocked",
    "scan https://github.com/owner/repo",
    "setup",
    "setup --agent claude-code --dry-run",
    "setup --undo",
    "verify ./my-skill --report",
    "cdr ./my-skill --diff",
    "cdr --download @owner/slug --out rebuilt",
    "certify ./my-skill --vault vault",
    "watch --vault vault",
    "watch --vault vault --policy policy.toml --model qwen2.5-coder:1.5b",
    "fetch @owner/slug --vault vault",
    "fetch owner/repo/skills/notes@main --vault vault",
    "add owner/repo --skill notes --skill tasks",
    "add @owner/notes --alias owner-notes",
    "add --from skills-lock.json",
    "sync",
    "sync --locked --vault vault",
    "outdated",
    "push oci://registry.example/team/skills --vault vault",
    "push oci://registry.example/team/skills:support --group support",
    "pull oci://registry.example/team/skills --key public.pem --out /skills --watch",
    "gate openclaw < request.json",
    "gate claude-code < event.json",
    "eval labelled-set --review",
    "train labelled-set --authors authors.tsv --out trees.json",
    "quarantine list --vault vault",
    "quarantine review",
    "quarantine show notes --vault vault",
    "quarantine approve notes --reason 'our own installer' --vault vault",
    "skills list --at 2026-12-01 --vault vault",
    "skills history notes --vault vault",
    "skills rollback notes --vault vault",
    "skills hosts --format squid --vault vault",
    "policy check policy.toml",
    "rules explain flow.secret-sent",
    "rules test --rules house-rules",
    "audit verify vault/certified --key vault/state/public.pem",
    "audit log --since 7d --vault vault",
    "audit export --since 2026-10-01 --until 2027-01-01 --vault vault > quarter.jsonl",
    "audit verify-log ledger.jsonl --key public.pem",
    "keys show --vault vault",
    "keys rotate --reason yearly --vault vault",
    "backup vault.backup --vault vault",
    "restore vault.backup --vault vault",
    "recover --vault vault",
    "prune --older-than 90d --keep 3 --vault vault",
    "guard --agent codex -- codex",
    "guard --key public.pem ~/.claude/skills -- claude",
    "doctor --vault vault",
    "doctor --models --model qwen2.5-coder:1.5b",
    "report --html --vault vault --out report.html",
    "status --vault vault",
    "health --vault vault",
    "completions bash > ~/.local/share/bash-completion/completions/vault-skills",
    "man --out ~/.local/share/man/man1",
];
/// What a scanner's user, an operator and an auditor each run first.
const FIRST_STEPS: &[&str] = &["scan", "setup", "watch --vault vault", "audit verify"];

const EXIT_CODES: &str = "Exit codes: 0 passed; 1 a skill was stopped or a check failed; \
                          2 wrong usage, or the tool could not work.";

pub fn add_to(program: clap::Command) -> clap::Command {
    let first = FIRST_STEPS.iter().flat_map(|start| beginning(start).take(1));
    add_below(program.after_help(format!("{}\n\n{EXIT_CODES}", list(first))), "")
}

fn add_below(command: clap::Command, above: &str) -> clap::Command {
    command.mut_subcommands(|command| {
        let path = format!("{above}{} ", command.get_name());
        let command = add_below(command, &path);
        match beginning(&path).next() {
            Some(_) => command.after_help(list(beginning(&path))),
            None => command,
        }
    })
}

fn beginning(start: &str) -> impl Iterator<Item = &'static &'static str> {
    EXAMPLES.iter().filter(move |example| format!("{example} ").starts_with(start))
}

fn list<'a>(examples: impl Iterator<Item = &'a &'a str>) -> String {
    examples.fold("Examples:".into(), |text, example| format!("{text}\n  vault-skills {example}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::command;

    #[test]
    fn every_example_parses() {
        for example in EXAMPLES {
            let line = example.split(['<', '>']).next().unwrap();
            let words = line.split('\'').enumerate().flat_map(|(index, part)| match index % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            });
            let parsed = command().try_get_matches_from(["vault-skills"].into_iter().chain(words));
            assert!(parsed.is_ok(), "{example}: {}", parsed.unwrap_err());
        }
    }

    #[test]
    fn every_command_has_one() {
        for command in command().get_subcommands() {
            assert!(command.get_after_help().is_some(), "{}", command.get_name());
        }
    }
}
