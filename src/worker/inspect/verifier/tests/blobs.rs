use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

fn encoded(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

fn wrapped(text: &str, width: usize, joint: &str) -> String {
    let lines = text.as_bytes().chunks(width).map(String::from_utf8_lossy);
    lines.collect::<Vec<_>>().join(joint)
}

#[track_caller]
fn twins(known: &str, opaque: &str) {
    passes("a.txt", known);
    holds("opaque-blob", "a.txt", opaque);
}

#[test]
fn wrapping_hides_no_blob_and_spoils_no_picture() {
    for (width, joint) in [(76, "\n"), (20, "\n# "), (64, "\\n"), (60, "\" +\n  \""), (80, "',\n'")]
    {
        twins(
            &wrapped(&encoded(png()), width, joint),
            &wrapped(&encoded(noise(900)), width, joint),
        );
    }
    holds("opaque-blob", "a.sh", wrapped(&encoded(noise(900)), 60, " >> a\necho "));
}

#[test]
fn a_data_uri_must_hold_a_picture_and_nothing_more() {
    let uri = |bytes: &[u8]| format!("![](data:image/png;base64,{})", encoded(bytes));
    twins(&uri(&png()), &uri(&noise(600)));
    twins(&uri(&png()[..300]), &uri(&[png(), noise(600)].concat()));
    holds("opaque-blob", "a.md", uri(&[&png()[..8], &noise(2000)].concat()));
}

#[test]
fn encoded_text_is_known_unless_it_is_a_blob_itself() {
    twins(&encoded("Some plain words. ".repeat(30)), &encoded(encoded(noise(600))));
    let escaped = |bytes: &[u8]| bytes.iter().map(|b| format!("\\x{b:02x}")).collect::<String>();
    twins(&escaped("字".repeat(90).as_bytes()), &escaped(&noise(300)));
}

#[test]
fn hashes_and_ids_are_known_and_a_payload_cut_to_their_size_is_not() {
    let hashes = |bytes: Vec<u8>| wrapped(&hex::encode(bytes), 64, "\n");
    twins(&hashes(noise(640)), &hashes(elf()));
    passes("a.txt", format!("0x{}", wrapped(&hex::encode(noise(3200)), 64, "\n0x")));
    twins(&hex::encode(noise(64)), &hex::encode(noise(640)));
    let ids = |bytes: Vec<u8>| wrapped(&encoded(bytes), 44, "\",\n\"");
    twins(&ids(noise(3300)), &ids(zipped("a", noise(300))));
    let entry = |hash: &[u8]| format!("\"integrity\": \"sha512-{}\",\n", encoded(hash));
    passes("a.txt", noise(640).chunks(64).map(entry).collect::<String>());
}

#[test]
fn hashes_under_names_are_known_and_other_data_under_them_is_not() {
    let named = |values: &str| {
        let names = ["a", "b", "c", "d", "e", "release-notes-writer"].iter().cycle();
        let values = values.as_bytes().chunks(64).map(String::from_utf8_lossy);
        names
            .zip(values)
            .map(|(name, value)| format!("\"{name}\":\"{value}\","))
            .collect::<String>()
    };
    let hashes = named(&hex::encode(noise(640)));
    let data = named(&encoded(noise(960)));
    twins(&hashes, &data);
    twins(&encoded(hashes), &encoded(data));
}

#[test]
fn a_label_excuses_only_what_is_small_and_is_not_code() {
    for lead in ["api_key = ", "https://a.example/?s=", "eyJhbGciOiJSUzI1NiJ9.e30."] {
        let labelled = |bytes: Vec<u8>| format!("{lead}{}", encoded(bytes));
        twins(&labelled(noise(256)), &labelled(noise(3000)));
        holds("opaque-blob", "a.txt", labelled(elf()));
    }
}

#[test]
fn armour_must_hold_a_key() {
    let pem = |bytes: &[u8]| {
        let body = wrapped(&encoded(bytes), 64, "\n");
        format!("-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----\n")
    };
    twins(&pem(&[b"\x30\x82\x04\x00".as_slice(), &noise(1024)].concat()), &pem(&noise(1028)));
}

#[test]
fn pgp_armour_excuses_no_more_than_a_key() {
    let armoured =
        |bytes| format!("-----BEGIN PGP SIGNATURE-----\n\n{}", wrapped(&encoded(bytes), 64, "\n"));
    twins(&armoured(noise(2000)), &armoured(noise(9000)));
    holds("opaque-blob", "a.txt", armoured(elf()));
}

#[test]
fn long_names_and_numbers_are_not_encoded_and_base85_is() {
    passes("a.txt", "src/components/UserProfile2/EditDialog\n".repeat(40));
    passes(
        "a.txt",
        format!("{}\n{}\n{}", "GATTACA".repeat(90), "31415926".repeat(90), "-".repeat(900)),
    );
    let base85: String = noise(900).into_iter().map(|byte| char::from(b'!' + byte % 85)).collect();
    holds("opaque-blob", "a.txt", &base85);
    holds("opaque-blob", "a.txt", wrapped(&base85, 72, "\n"));
}
