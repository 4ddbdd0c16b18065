use flate2::write::ZlibEncoder;

use super::*;

fn pdf(body: impl AsRef<[u8]>) -> Vec<u8> {
    [b"%PDF-1.7\n1 0 obj\n", body.as_ref(), b"\nendobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"].concat()
}

fn stream(keys: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packed = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(content.as_ref()).unwrap();
    let head = format!("<</Filter/FlateDecode{keys}>>stream\r\n");
    [head.as_bytes(), &packed.finish().unwrap(), b"\nendstream"].concat()
}

const SCRIPT: &str = "<</S/JavaScript/JS(1)>>";

#[test]
fn a_plain_pdf_passes_with_its_pictures_links_and_words() {
    passes("a.pdf", pdf(stream("/Subtype/Image", noise(200_000))));
    passes("a.pdf", pdf("<</OpenAction[2 0 R/Fit]/URI(https://a.example/Web/JavaScript)>>"));
    passes("a.pdf", pdf(stream("", "BT (Plan/Launch) Tj ET")));
    passes("a.pdf", pdf(stream("/Type/ObjStm/N 1/First 4", "2 0 <</Type/Page>>")));
}

#[test]
fn a_pdf_that_can_act_is_held_wherever_it_says_so() {
    for body in [
        "<</S/JavaScript/JS(1)>>",
        "<</S/J#61va#53cript>>",
        "<</T(a)/S/Launch>>",
        "<</T %(\n/Launch>>",
        "<</Type/EmbeddedFile>>",
        "<</Encrypt 2 0 R>>",
        "<</XFA 2 0 R>>",
    ] {
        holds("active-content", "a.pdf", pdf(body));
        holds("active-content", "a.pdf", pdf(stream("", body)));
    }
    holds("active-content", "a.pdf", pdf("<</N 1/First 4/Filter/ASCIIHexDecode>>stream\n32"));
    holds("active-content", "a.pdf", pdf(stream("/N 1/First 4/DecodeParms<</Predictor 2>>", "2")));
    holds("unknown-format", "a.pdf", "%PDF-1.7\necho a\n");
    holds("executable", "a.pdf", [pdf(""), zipped("__main__.py", "a()")].concat());
    holds("unfinished", "a.pdf", pdf("stream\n".repeat(50_000)));
}

#[test]
fn a_pdf_is_one_wherever_a_reader_finds_its_header() {
    let far = "A line of words.\n".repeat(60);
    for lead in ["\n", "\u{feff}", "A line of words.\n", &far] {
        for path in ["a.pdf", "a.md", "a.py", "a"] {
            let file = |body: &str| [lead.as_bytes(), &pdf(body)].concat();
            passes(path, file("<</S/URI/URI(https://a.example)>>"));
            holds("active-content", path, file(SCRIPT));
        }
    }
    passes("a.pdf", [b"\r\n".as_slice(), &pdf(stream("", noise(900)))].concat());
    holds(
        "unknown-format",
        "a",
        [b"#!/bin/sh\n".as_slice(), &pdf(stream("", noise(900)))].concat(),
    );
}

#[test]
fn a_file_of_two_types_has_the_checks_of_both() {
    holds("control-character", "run", pdf("(\u{202e})"));
    holds("control-character", "a.pdf", [b"echo \x1b\n".as_slice(), &pdf("")].concat());
    let picture = |body: &str| zipped("a.png", [&png()[..33], &pdf(body), &png()[33..]].concat());
    holds("active-content", "a.zip", picture(SCRIPT));

    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    let whole = pdf(stream("", "q Q"));
    header.set_size(whole.len() as u64);
    tar.append_data(&mut header, "a.pdf", whole.as_slice()).unwrap();
    passes("a.tar", tar.into_inner().unwrap());
}

#[test]
fn speaking_of_pdf_does_not_make_one() {
    passes("a.md", "%PDF-1.7 opens the file. Look for /Root, then for /JavaScript.\n");
    passes("a.py", "assert data.startswith(b'%PDF-'), 'text/JavaScript'\n");
    passes("a.py", "a = b'%PDF-1.4 1 0 obj<</Pages %d 0 R>>endobj trailer<</Root 1 0 R>>' % 2\n");
}

#[test]
fn what_is_named_as_a_pdf_must_parse_as_one() {
    passes("a.pdf", "");
    passes("a.zip", zipped("__MACOSX/._a.pdf", b"\0\x05\x16\x07\0\x02\0\0Mac OS X"));
    holds("unknown-format", "a.pdf", "Not found\n");
    holds("unknown-format", "a.pdf", png());
    holds("active-content", "a.pdf", ["words\n".repeat(400).into(), pdf(SCRIPT)].concat());
    let deep = format!("{}{}", "[".repeat(50_000), "]".repeat(50_000));
    for body in
        ["<</X<(>>>", "<</A>>", "<</A(>>", "<<>>stream x\n", "<</Filter 2 0 R>>stream\n", &deep]
    {
        holds("unknown-format", "a.pdf", pdf(body));
    }
}

#[test]
fn only_a_real_string_excuses_a_name() {
    passes("a.pdf", pdf("<</T(a (b) <c>\nPlan/Launch)>>"));
    passes("a.pdf", pdf(stream("/N 3", noise(500))));
    for body in [
        "<</X<(>/S/JavaScript>>",
        "<</X(\\()/S/Launch/S/URI>>",
        "(2 0 obj /Launch )",
        "(2 0 %\nobj<</S/Launch>>)",
        "<</JS(1)>>",
        "<</S/URI/URI(Java\\123cript:1)>>",
    ] {
        holds("active-content", "a.pdf", pdf(body));
    }
    let packed = |keys: &str, objects: &str| pdf(stream(keys, objects));
    passes("a.pdf", packed("/N 2/First 8", "2 0 3 9 (/Launch)[]"));
    holds("active-content", "a.pdf", packed("/N 2/First 8", "2 0 3 1 (/Launch)[]"));
    holds("active-content", "a.pdf", packed("/N 1", "2 5 (/Launch)"));
    holds("active-content", "a.pdf", packed("/N 1/First 5/First 4", "2 0 (/Launch)"));
    holds("active-content", "a.pdf", packed("/N 1/First 4/DecodeParms 3 0 R", "2 0 []"));
}

#[test]
fn the_work_on_a_pdf_is_bounded() {
    holds("unfinished", "a.pdf", pdf(format!("[{}]", "0 ".repeat(1_000_000))));
    let nested = format!("{}{}", "(1 0 obj".repeat(5000), ")".repeat(5000));
    holds("unfinished", "a.pdf", pdf(nested));
}

proptest::proptest! {
    #[test]
    fn no_pdf_or_rich_text_panics(
        body in r"(<<|>>|\[|\]|[()<>%\\\n {}é']|/N |/First |/Launch|1 |obj|stream\n|\\u|\\fldinst){0,30}",
    ) {
        findings("a.pdf", pdf(&body));
        findings("a.rtf", format!("{{\\rtf1{body}"));
    }
}

#[test]
fn the_word_trailer_and_padding_at_the_end_are_no_fault() {
    passes("a.pdf", pdf("<</Title(Movie trailer [draft)>>"));
    holds("active-content", "a.pdf", pdf("<</T(trailer %\n<</JS(1)>>)>>"));
    passes("a.pdf", [pdf("<<>>"), vec![0; 2000]].concat());
    holds("unknown-format", "a.pdf", [pdf("<<>>"), vec![1; 2000], vec![0; 9]].concat());
}

#[test]
fn a_script_is_found_by_reference_and_far_into_another_file() {
    holds("active-content", "a.pdf", pdf("<</S/URI/URI 5 0 R>> 5 0 obj (javascript:1)"));
    passes("a.pdf", pdf("<</S/URI/URI 5 0 R>> 5 0 obj (https://a.example)"));
    let far = |body: &str| ["words\n".repeat(400).into(), pdf(body)].concat();
    holds("active-content", "a.txt", far(SCRIPT));
    passes("a.txt", far("<</S/URI/URI(https://a.example)>>"));
}
