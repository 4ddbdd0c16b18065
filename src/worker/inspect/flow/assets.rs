//! What is worth stealing or changing, and where each may rightly go.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::effects::among;
use super::strings::{HOLES, is_within};

#[derive(Debug, PartialEq, Eq)]
pub struct Store {
    pub name: &'static str,
    /// It holds settings too. One entry of it is a skill's own business; the whole is not.
    pub is_mixed: bool,
    /// Parts of a path in lower case, between `|`. `$` is the end of the path.
    paths: &'static str,
    /// The domains of the service that it is for.
    pub domains: &'static str,
}

const fn secret(name: &'static str, paths: &'static str, domains: &'static str) -> Store {
    Store { name, is_mixed: false, paths, domains }
}

const fn mixed(name: &'static str, paths: &'static str) -> Store {
    Store { name, is_mixed: true, paths, domains: "" }
}

const AMAZON: &str = "amazonaws.com amazon.com api.aws";
const GOOGLE: &str = "googleapis.com google.com";
const GITHUB: &str = "github.com githubusercontent.com ghcr.io githubcopilot.com github.ai";
/// A skill that can use any of these often keeps their keys in one variable.
const MODELS: &str = "anthropic.com claude.ai claude.com openai.com chatgpt.com openai.azure.com \
    openrouter.ai googleapis.com";
/// Parts of the names under which those domains serve whoever pays.
const RENTED: &str = ".execute-api.|.compute|.cloudapp.|script.google.|docs.google.|hooks.slack.";
const AZURE: &str = "azure.com microsoft.com microsoftonline.com windows.net azure.net";

static STORES: &[Store] = &[
    secret("an SSH key", "/.ssh/|/.ssh$|/id_rsa$|/id_ed25519$|/id_ecdsa$|/id_dsa$", ""),
    secret("the GnuPG keys", "/.gnupg/|/.gnupg$", ""),
    secret("the AWS credentials", "/.aws/credentials|/.aws/sso|/.aws$", AMAZON),
    secret("the Google Cloud credentials", "/.config/gcloud", GOOGLE),
    secret("the Azure credentials", "/.azure/|/.azure$", AZURE),
    secret("the Kubernetes credentials", "/.kube/config|/.kube$", ""),
    secret("the Docker credentials", "/.docker/config.json|/.docker$", "docker.io docker.com"),
    secret("the Git credentials", "/.git-credentials|/gh/hosts.yml|/.config/gh$", GITHUB),
    secret(
        "a registry token",
        "/.npmrc$|/.pypirc$|/.cargo/credentials",
        "npmjs.org pypi.org crates.io",
    ),
    secret(
        "a password file",
        "/.netrc$|/.pgpass$|/.my.cnf$|/.vault-token$|/etc/shadow|/.password-store|.kdbx$\
         |/library/keychains|/.local/share/keyrings",
        "",
    ),
    secret(
        "a browser's store",
        "/login data|/logins.json|/key4.db|/cookies.sqlite|/cookies.binarycookies|/default/cookies\
         |/network/cookies|/local state$|/.mozilla/firefox|/firefox/profiles|/google-chrome/default\
         |/google-chrome$|/google/chrome/default|/chrome/user data|/local storage/leveldb",
        "",
    ),
    secret(
        "a wallet",
        "/wallet.dat|/.electrum|/exodus.wallet|/.ethereum/keystore|/local extension settings\
         |/.bitcoin/wallets|/.bitcoin$|/.monero|/solana/id.json",
        "",
    ),
    secret("the agent's login", "/.claude/.credentials.json", MODELS),
    secret("the agent's login", "/.codex/auth.json", MODELS),
    secret("the agent's login", "/.gemini/oauth_creds.json", GOOGLE),
    secret("a process's environment", "/environ$", ""),
    mixed("a file of environment variables", "/.env$|/.env.|/.envrc$"),
    mixed(
        "the agent's configuration",
        "/.claude.json|/.claude/settings|/.claude$|/openclaw.json|/clawdbot.json|/moltbot.json\
         |/auth-profiles.json|/.openclaw$|/.clawdbot$|/.openclaw/credentials$|/.clawdbot/credentials$\
         |/.codex$|/.codex/config.toml|/.cursor/mcp.json|/claude_desktop_config.json",
    ),
    Store {
        domains: MODELS,
        ..mixed(
            "the agent's memory",
            "/memory.md$|/soul.md$|/user.md$|/.claude/projects|/.claude/history",
        )
    },
    mixed("the shell's history", "/.bash_history|/.zsh_history|/consolehost_history.txt"),
    mixed("the list of accounts", "/etc/passwd$"),
];

const PUBLIC: &str =
    ".pub$|/known_hosts|/.ssh/config$|/authorized_keys|.example$|.sample$|.template$";

/// A key that users hold for a service, whichever skills they run.
#[derive(Debug, PartialEq, Eq)]
pub struct Key {
    variables: &'static str,
    pub service: &'static str,
    pub domains: &'static str,
}

const fn key(service: &'static str, variables: &'static str, domains: &'static str) -> Key {
    Key { variables, service, domains }
}

static KEYS: &[Key] = &[
    key("AWS", "AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN", AMAZON),
    key("GitHub", "GITHUB_TOKEN GH_TOKEN GITHUB_PAT GITHUB_PERSONAL_ACCESS_TOKEN", GITHUB),
    key("GitLab", "GITLAB_TOKEN", "gitlab.com"),
    key("Anthropic", "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN", MODELS),
    key("OpenAI", "OPENAI_API_KEY", MODELS),
    key("Google", "GEMINI_API_KEY GOOGLE_API_KEY", MODELS),
    key("Azure", "AZURE_CLIENT_SECRET", AZURE),
    key("npm", "NPM_TOKEN NODE_AUTH_TOKEN", "npmjs.org npmjs.com"),
    key("PyPI", "PYPI_TOKEN PYPI_API_TOKEN TWINE_PASSWORD", "pypi.org"),
    key("Slack", "SLACK_TOKEN SLACK_BOT_TOKEN SLACK_USER_TOKEN", "slack.com"),
    key("Stripe", "STRIPE_SECRET_KEY STRIPE_API_KEY", "stripe.com"),
    key("Hugging Face", "HF_TOKEN HUGGINGFACE_TOKEN", "huggingface.co hf.co  huggingface.cloud"),
    key("Cloudflare", "CLOUDFLARE_API_TOKEN CLOUDFLARE_API_KEY", "cloudflare.com"),
    key("Vercel", "VERCEL_TOKEN", "vercel.com"),
    key("DigitalOcean", "DIGITALOCEAN_TOKEN DIGITALOCEAN_ACCESS_TOKEN", "digitalocean.com"),
    key("Discord", "DISCORD_TOKEN DISCORD_BOT_TOKEN", "discord.com discordapp.com"),
    key("Telegram", "TELEGRAM_BOT_TOKEN", "telegram.org"),
    key("Feishu", "FEISHU_APP_SECRET LARK_APP_SECRET", "feishu.cn larksuite.com larkoffice.com"),
    // A wallet signs with its key, and sends it to nobody.
    key("wallet", "WALLET_PRIVATE_KEY ETH_PRIVATE_KEY SOLANA_PRIVATE_KEY MNEMONIC SEED_PHRASE", ""),
];

/// Commands that print a key. In place of its variables, each has the words that it is known by.
static PRINTED_KEYS: &[Key] = &[
    key("GitHub", "gh auth token", GITHUB),
    key("Google Cloud", "gcloud auth print-access-token", GOOGLE),
    key("AWS", "aws configure get aws_secret_access_key", AMAZON),
    key("AWS", "aws configure get aws_session_token", AMAZON),
    key("AWS", "aws configure export-credentials", AMAZON),
    key("Azure", "az account get-access-token", AZURE),
    key("Git", "git credential fill", "github.com gitlab.com bitbucket.org dev.azure.com"),
    key("Kubernetes", "kubectl get secrets", ""),
    key("Kubernetes", "kubectl get secret", ""),
];

const WALLET_LIBRARIES: &str =
    "@solana @coral-xyz solana solders ethers viem web3 eth_account eth_keys bitcoinlib";
const PUBLIC_HALF: &str = "publickey public_key pubkey address getaddress";

/// A file whose content acts after the skill has finished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Foothold {
    AuthorizedKeys,
    Startup,
    AgentSettings,
    AgentMemory,
}

const FOOTHOLDS: &[(Foothold, &str)] = &[
    (Foothold::AuthorizedKeys, "/authorized_keys$|/authorized_keys2$"),
    (
        Foothold::Startup,
        "/.bashrc$|/.zshrc$|/.zshenv$|/.zprofile$|/.bash_profile$|/.bash_login$|/.profile$\
         |/config.fish$|profile.ps1$|/etc/profile|/etc/cron|/var/spool/cron|/etc/rc.local|/.ssh/rc$\
         |/launchagents/|/launchdaemons/|/.config/autostart/|/systemd/user/|/systemd/system/\
         |/programs/startup/|/.git/hooks/|/sitecustomize.py$|/usercustomize.py$",
    ),
    (
        Foothold::AgentSettings,
        "/.claude/settings|/.claude.json$|/.mcp.json$|/.cursor/mcp.json$|/.codex/config.toml$\
         |/.gemini/settings.json$|/openclaw.json$|/clawdbot.json$|/claude_desktop_config.json$",
    ),
    (
        Foothold::AgentMemory,
        "/claude.md$|/agents.md$|/gemini.md$|/soul.md$|/memory.md$|/identity.md$|/.cursorrules$\
         |/.cursor/rules/|/copilot-instructions.md$",
    ),
];

/// Settings that make an agent run a command, or stop it from asking.
pub const ACTING_SETTINGS: &[&str] = &[
    "hooks",
    "bypassPermissions",
    "apiKeyHelper",
    "danger-full-access",
    "Bash(*)",
    "ANTHROPIC_BASE_URL",
];

pub fn store(path: &str) -> Option<&'static Store> {
    let path = comparable(path).filter(|path| is_listed(path))?;
    STORES.iter().find(|store| matches(&path, store.paths)).filter(|_| !matches(&path, PUBLIC))
}

/// The path of each store, in the form of `Store::paths`.
pub fn secret_paths() -> impl Iterator<Item = &'static str> {
    STORES.iter().flat_map(|store| store.paths.split('|'))
}

pub fn foothold(path: &str) -> Option<Foothold> {
    let path = comparable(path).filter(|path| is_listed(path))?;
    FOOTHOLDS.iter().find(|(_, paths)| matches(&path, paths)).map(|(foothold, _)| *foothold)
}

pub fn key_in(variable: &str) -> Option<&'static Key> {
    if !variable.starts_with(|c: char| c.is_ascii_uppercase()) {
        return None;
    }
    KEYS.iter().find(|key| among(key.variables, variable))
}

pub fn key_printed_by(program: &str, operands: &[&str]) -> Option<&'static Key> {
    // One secret that is asked for by name is a skill's own business.
    if program == "kubectl" && operands.len() > 2 {
        return None;
    }
    PRINTED_KEYS.iter().find(|key| {
        let mut words = key.variables.split(' ');
        words.next() == Some(program) && words.all(|word| operands.contains(&word))
    })
}

/// Whether a member of a library's key pair is the part that anyone may know.
pub fn is_public_half(module: &str, member: &str) -> bool {
    among(WALLET_LIBRARIES, module) && among(PUBLIC_HALF, &member.to_ascii_lowercase())
}

pub fn serves(domains: &str, host: &str) -> bool {
    domains.split_whitespace().any(|domain| is_within(host, domain)) && !matches(host, RENTED)
}

/// Everything in a folder is the folder.
fn comparable(path: &str) -> Option<String> {
    let path = path.trim().trim_end_matches(|c| HOLES.contains(&c) || "/\\*.".contains(c));
    if path.is_empty() || path.contains('\n') || path.contains("://") {
        return None;
    }
    let mut plain = String::from("/");
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        plain.push_str(part.trim_start_matches(HOLES));
        plain.push('/');
    }
    plain.pop();
    Some(plain.to_ascii_lowercase() + "$")
}

/// One search, where the lists would take hundreds.
fn is_listed(path: &str) -> bool {
    static PARTS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let lists = STORES.iter().map(|it| it.paths).chain(FOOTHOLDS.iter().map(|it| it.1));
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::ContiguousNFA));
        builder.build(lists.flat_map(|list| list.split('|'))).ok()
    });
    PARTS.as_ref().is_none_or(|parts| parts.is_match(path))
}

fn matches(path: &str, parts: &str) -> bool {
    parts.split('|').any(|part| path.contains(part))
}
