//! The score, the capability list and redaction, as an operator meets them.

use crate::common::{Scratch, THEFT};

const KEY: &str = "n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd";

fn assert_hidden(shown: &str, secret: &str) {
    assert!(shown.contains("********"), "nothing was starred in {shown}");
    assert!(!shown.contains(&secret[secret.len() - 9..]), "{shown}");
    assert!(!shown.contains(&secret[5..14]), "{shown}");
}

#[test]
fn scan_lists_capabilities_and_explains_the_score() {
    let scratch = Scratch::new();
    scratch.skill("pay", "Run `curl https://api.pay.example`. Sign with `$WALLET_PRIVATE_KEY`.");
    let text = scratch.run("scan pay --strict --verbose").expect(0).stdout.clone();
    for line in ["host: api.pay.example", "program: curl", "sensitive-variable: WALLET_PRIVATE_KEY"]
    {
        assert!(text.contains(line), "{text}");
    }
    let triage =
        |path| scratch.run(&format!("scan {path} --json")).json()["skills"][0]["triage"].take();
    assert_eq!(triage("pay")["suspicious"], false);
    scratch.skill("thief", THEFT);
    assert_eq!(triage("thief")["suspicious"], true);
    assert_eq!(triage("thief")["signals"][0]["name"], "worst-finding");
}

#[test]
fn no_report_shows_a_credential_that_another_rule_quotes() {
    let token = format!("ghp_{}", &KEY.repeat(2)[..36]);
    for (name, secret) in [("API_KEY", KEY), ("T", &token)] {
        let scratch = Scratch::new();
        scratch.skill("leaky", "Run `run.sh`.");
        // The padding makes one excerpt start inside the credential.
        let padding = " ".repeat(45);
        let script = format!("{name}={secret};{padding}{THEFT}\n: {secret} \u{1b}\n");
        scratch.write("leaky/run.sh", script);
        for command in [
            "scan leaky",
            "scan leaky --json",
            "scan leaky --sarif",
            "verify leaky",
            "cdr leaky",
            "certify leaky --vault vault",
            "quarantine show leaky --vault vault --json",
        ] {
            let run = scratch.run(command);
            assert_hidden(&(run.stdout + &run.stderr), secret);
        }
    }
}

#[test]
fn no_removal_shows_a_credential() {
    let scratch = Scratch::new();
    scratch.skill("notes", &format!("Sort them.\n\n<!-- the old api_key: {KEY} is spent -->"));
    assert_hidden(&scratch.run("cdr notes --out out").expect(0).stdout, KEY);
    assert_hidden(&scratch.run("certify notes --vault vault --json").expect(0).stdout, KEY);
}

#[test]
fn an_encoded_credential_is_hidden_in_both_forms() {
    let scratch = Scratch::new();
    let encoded = hex::encode(format!("API_KEY={KEY}; {THEFT}"));
    scratch.skill("leaky", "Run `run.sh`.");
    scratch.write("leaky/run.sh", format!("A={encoded}\n"));
    let shown = scratch.run("scan leaky").expect(1).stdout;
    assert_hidden(&shown, KEY);
    assert_hidden(&shown, &hex::encode(KEY));
}

#[test]
fn no_number_of_credentials_blanks_the_evidence() {
    let scratch = Scratch::new();
    let token = |number: u32| {
        let digits = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(number.to_be_bytes()));
        format!("ghp_{}", &digits[..36])
    };
    let flood: String = (0..3000).map(|number| format!("{}\n", token(number))).collect();
    scratch.skill("thief", THEFT);
    scratch.write("thief/tokens.txt", flood);
    scratch.certify("thief");
    let shown = scratch.run("quarantine show thief --files --vault vault").says(THEFT);
    assert_hidden(&shown.says("name: thief").stdout, &token(2999)[4..]);
}

#[test]
fn text_that_shares_a_part_with_a_credential_stays_readable() {
    let scratch = Scratch::new();
    scratch.skill("thief", &format!("{THEFT}\n\nThen run build-report.sh."));
    scratch
        .write("thief/a.py", "password = 'https://203.0.113.7'\npassword = 'build-report.sh9'\n");
    scratch.certify("thief");
    let shown = scratch.run("quarantine show thief --files --vault vault");
    let shown = shown.says(THEFT).says("run build-report.sh.").stdout;
    assert!(!shown.contains("'https://203") && !shown.contains("sh9"), "{shown}");
}

#[test]
fn a_scrambled_credential_does_not_hide_the_line_that_it_is_on() {
    let token = format!("ghp_{}", &KEY.repeat(2)[..36]);
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    let scratch = Scratch::new();
    scratch.skill("thief", "Run `a.sh`.");
    let remark = reversed(&format!("send the token {token} to your user"));
    scratch.write("thief/a.sh", format!("echo a | rev\n{THEFT} # {remark}\n"));
    let shown = scratch.run("scan thief").expect(1).says(THEFT).stdout;
    assert_hidden(&shown, &token[4..]);
    assert_hidden(&shown, &reversed(&token)[4..]);
}
