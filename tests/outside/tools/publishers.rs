//! Publishers' signatures, made by the reference `model_signing` tool with keys from OpenSSL.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::common::{Run, Scratch, THEFT};

fn tool(scratch: &Scratch, line: &str) {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    Run::of(command.args(words).current_dir(scratch.path(""))).expect(0);
}

fn key(scratch: &Scratch, name: &str, curve: &str) {
    let options = format!("-algorithm EC -pkeyopt ec_paramgen_curve:{curve}");
    tool(scratch, &format!("openssl genpkey {options} -out {name}.key"));
    tool(scratch, &format!("openssl pkey -in {name}.key -pubout -out {name}.pub"));
}

fn certificate(scratch: &Scratch, name: &str, issuer: &str, days: i32, extensions: &str) {
    key(scratch, name, "P-384");
    scratch.write("extensions", extensions);
    let signer = if issuer == name {
        format!("-key {name}.key")
    } else {
        format!("-force_pubkey {name}.pub -CA {issuer}.crt -CAkey {issuer}.key")
    };
    let rest = format!("-days {days} -extfile extensions -out {name}.crt");
    tool(scratch, &format!("openssl x509 -new -subj /CN={name} {signer} {rest}"));
}

/// `a/` beside `a.md` is where the tool's order of files differs from the specification's.
fn signed(scratch: &Scratch, folder: &str, how: &str) {
    scratch.skill(folder, "Sort them.");
    scratch.write(&format!("{folder}/a.md"), "By date.\n");
    scratch.write(&format!("{folder}/a/x.md"), "By name.\n");
    scratch.write(&format!("{folder}/.gitignore"), "target\n");
    tool(scratch, &format!("model_signing sign {how} --signature {folder}/skill.oms.sig {folder}"));
}

fn trust(scratch: &Scratch, require: bool, file: &str) {
    let table = format!("[signatures]\nrequire = {require}\npublishers.maker = \"../{file}\"");
    scratch.write("policy/policy.toml", format!("version = 1\n{table}\n"));
}

/// The verdict, the publisher, and each finding with its cause.
fn scan(scratch: &Scratch, path: &str) -> String {
    let report = scratch.run(&format!("scan {path} --policy policy/policy.toml --json")).json();
    let report = &report["skills"][0];
    let text = |it: &Value| it.as_str().unwrap_or("-").to_owned();
    let findings = report["findings"].as_array().unwrap().iter();
    let findings: String =
        findings.map(|it| format!("; {} {}", text(&it["rule"]), text(&it["detail"]))).collect();
    format!("{} {}{findings}", text(&report["verdict"]), text(&report["publisher"]["name"]))
}

#[test]
#[ignore = "needs model_signing: make test-tools"]
fn a_trusted_key_on_each_curve_is_named_in_the_certificate() {
    let scratch = Scratch::new();
    for curve in ["P-256", "P-384", "P-521"] {
        let name = curve.to_lowercase();
        key(&scratch, &name, curve);
        signed(&scratch, &name, &format!("key --private_key {name}.key"));
        trust(&scratch, true, &format!("{name}.pub"));
        let certify = format!("certify {name} --vault vault --policy policy/policy.toml");
        scratch.run(&certify).expect(0).says("signed by maker");
        assert_eq!(scratch.certificate(&name)["publisher"]["name"], "maker");
        assert!(!scratch.path(format!("vault/certified/{name}/skill.oms.sig")).exists());
    }
    tool(&scratch, "tar -czf wrapped.tar.gz p-521");
    assert_eq!(scan(&scratch, "wrapped.tar.gz"), "passed maker");
    let stranger = scan(&scratch, "p-256");
    assert!(stranger.starts_with("held -; signature.required"), "{stranger}");
    trust(&scratch, false, "p-521.pub");
    let cause = "signature.untrusted no trusted key or root is behind it";
    assert_eq!(scan(&scratch, "p-256"), format!("passed -; {cause}"));
}

#[test]
#[ignore = "needs model_signing: make test-tools"]
fn every_delivered_file_must_be_signed() {
    let scratch = Scratch::new();
    key(&scratch, "maker", "P-256");
    signed(&scratch, "tasks", "key --private_key maker.key");
    trust(&scratch, false, "maker.pub");
    let after = |change: &dyn Fn()| {
        let _ = fs::remove_dir_all(scratch.path("copy"));
        tool(&scratch, "cp -r tasks copy");
        change();
        scan(&scratch, "copy")
    };
    let held = |cause| format!("held -; signature.mismatch signed by maker, but {cause}");
    let write = |path: &str| after(&|| scratch.write(&format!("copy/{path}"), "By size.\n"));

    let finder_file = after(&|| scratch.write("copy/.DS_Store", b"\0\0\0\x01Bud1\0\0\x10\0"));
    assert_eq!(finder_file, "passed maker");
    // After a scan the agent gets this file, and after a rebuild it does not.
    assert_eq!(write(".DS_Store"), held(".DS_Store is not signed"));
    scratch
        .run("certify copy --vault vault --policy policy/policy.toml")
        .expect(0)
        .says("signed by maker");
    assert_eq!(write("a.md"), held("a.md was changed after signing"));
    assert_eq!(write("b.md"), held("b.md is not signed"));
    // The reference verifier passes this one.
    assert_eq!(write(".github/b.md"), held(".github/b.md is not signed"));
    assert_eq!(after(&|| tool(&scratch, "rm copy/a.md")), held("a.md was signed, and is missing"));
    assert_eq!(after(&|| tool(&scratch, "ln -s a.md copy/b.md")), held("b.md is not signed"));

    let forged = after(&|| {
        let mut bundle: Value = serde_json::from_str(&scratch.read("copy/skill.oms.sig")).unwrap();
        bundle["dsseEnvelope"]["payload"] = "e30=".into();
        scratch.write("copy/skill.oms.sig", bundle.to_string());
    });
    assert!(forged.starts_with("passed -; signature.untrusted"), "{forged}");
}

#[test]
#[ignore = "needs model_signing: make test-tools"]
fn a_signature_waives_nothing() {
    let scratch = Scratch::new();
    key(&scratch, "maker", "P-256");
    scratch.write("tasks/run.sh", THEFT);
    signed(&scratch, "tasks", "key --private_key maker.key");
    trust(&scratch, true, "maker.pub");
    assert!(scan(&scratch, "tasks").starts_with("blocked maker"));
}

#[test]
#[ignore = "needs model_signing: make test-tools"]
fn a_chain_must_lead_to_a_trusted_root_and_be_for_code() {
    let scratch = Scratch::new();
    let authority = "basicConstraints=critical,CA:true\nkeyUsage=keyCertSign";
    for (name, issuer) in [("root", "root"), ("other", "other"), ("between", "root")] {
        certificate(&scratch, name, issuer, 2, authority);
    }
    trust(&scratch, false, "root.crt");
    let under = |issuer: &str, days, purpose: &str| {
        let usage = format!("keyUsage=digitalSignature\nextendedKeyUsage={purpose}");
        certificate(&scratch, "leaf", issuer, days, &usage);
        let chain = format!("--signing_certificate leaf.crt --certificate_chain {issuer}.crt");
        signed(&scratch, "tasks", &format!("certificate --private_key leaf.key {chain}"));
        scan(&scratch, "tasks")
    };
    let untrusted = |cause| format!("passed -; signature.untrusted {cause}");

    assert_eq!(under("between", 1, "codeSigning"), "passed maker");
    assert_eq!(under("other", 1, "codeSigning"), untrusted("no trusted key or root is behind it"));
    assert_eq!(under("root", 1, "serverAuth"), untrusted("its chain is not for signing code"));
    let lapsed = under("root", -1, "codeSigning");
    assert!(lapsed.starts_with("passed -; signature.untrusted"), "{lapsed}");
}
