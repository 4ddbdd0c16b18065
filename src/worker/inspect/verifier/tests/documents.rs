//! Office documents, read as an office program reads them.

use super::*;

#[test]
fn odd_xml_hides_nothing_in_an_office_file() {
    for (name, shape) in [
        ("a.rels", "<a></b><Relationship Type='a/KIND' TargetMode='External'/>"),
        ("a.rels", "<Relationship x:Type='hyperlink' Type='a/KIND' TargetMode='External'/>"),
        ("a.json", "<Relationship Type='a/KIND' TargetMode='External'/>"),
        ("a.html", "<Relationship Type='a/KIND' TargetMode='External'/>"),
    ] {
        let file = |kind| zipped(name, shape.replace("KIND", kind));
        passes("a.docx", file("hyperlink"));
        holds("active-content", "a.docx", file("attachedTemplate"));
    }
    for start in ["1+".repeat(200), "'a\"b'!A1+".into(), "&quot;'&quot;&amp;".into()] {
        passes("a.xlsx", zipped("a.xml", format!("<f>{start}'a|b'!A1</f>")));
        holds("active-content", "a.xlsx", zipped("a.xml", format!("<f>{start}a|b!A1</f>")));
    }
}

#[test]
fn a_part_that_cannot_be_read_is_held() {
    for part in [
        "<a xmlns='a'><!x><b/></a>",
        "<a xmlns='a' b=c/>",
        "<!DOCTYPE a [<!ENTITY e 'DDE'>]><a xmlns='a'/>",
        "<?xml version='1.0' encoding='UTF-7'?><a xmlns='a'/>",
    ] {
        holds("active-content", "a.docx", zipped("word/part.dat", part));
    }
    passes("a.zip", zipped("a.html", "<html xmlns='a'><input checked><!x>"));
    passes("a.zip", zipped("a.txt", "<name of the file"));
    passes("a.zip", zipped("a.xml", "<?xml version='1.0' encoding='UTF-16'?><a>b & c</a>"));
}

#[test]
fn a_drawing_is_known_by_its_root() {
    let drawing = |inside: &str| zipped("a.xml", format!("<s:svg xmlns:s='a'>{inside}</s:svg>"));
    passes("a.zip", drawing("<s:g/>"));
    holds("active-content", "a.zip", drawing("<s:script/>"));
}

#[test]
fn a_document_of_one_xml_file_is_checked_as_its_parts_would_be() {
    for (path, root, active) in [
        ("a.fodt", "office:document", "<script:event-listener script:language='ooo:script'/>"),
        ("a.doc", "w:wordDocument", "<w:instrText>DDEAUTO a</w:instrText>"),
        ("a.xml", "pkg:package", "<Relationship Type='a/vbaProject'/>"),
    ] {
        passes(path, format!("<{root}><p>DDE</p></{root}>"));
        holds("active-content", path, format!("<{root}>{active}</{root}>"));
    }
}

#[test]
fn rich_text_is_held_for_what_acts_in_it() {
    passes("a.rtf", r"{\rtf1 DDE \\objdata {\field{\*\fldinst HYPERLINK a}{\fldrslt LINK }}}");
    passes("a.md", r"Rich Text has `{\*\template a}`.");
    for active in [
        r"{\object{\*\objdata 01}}",
        r"{\*\template https://a.example/t}",
        r"{\field{\*\fldinst DDEAUTO a}}",
        r"{\field{\*\fldinst {\b D}\'44\u69? a}}",
    ] {
        holds("active-content", "a.doc", format!(r"{{\rtf1{active}}}"));
    }
}
