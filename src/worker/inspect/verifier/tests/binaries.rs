use super::*;

#[test]
fn a_binary_needs_a_known_type_and_an_honest_name() {
    passes("logo.png", png());
    holds("disguised-binary", "run.sh", png());
    holds("disguised-binary", "notes.md", zipped("a", "b"));
    holds("executable", "logo.png", elf());
    holds("unknown-format", "a.dat", noise(900));
    holds("unknown-format", "a.png", [&png()[..8], &noise(900)].concat());
    holds("executable", "a.zip", zipped("a.png", [png(), elf()].concat()));
}

#[test]
fn only_real_finder_files_pass_inside_an_archive() {
    let finder = b"\0\x05\x16\x07\0\x02\0\0Mac OS X".to_vec();
    passes("a.zip", zipped("__MACOSX/._run.sh", &finder));
    holds("disguised-binary", "a.zip", zipped("run.sh", &finder));
    holds("unknown-format", "a.zip", zipped("._a", noise(900)));
    holds("executable", "a.zip", zipped("._a", [finder, elf()].concat()));
}

#[test]
fn only_real_printer_settings_pass_inside_an_office_file() {
    const PLACE: &str = "xl/printerSettings/printerSettings1.bin";
    let devmode = |private: &[u8]| {
        let sizes = [220, u16::try_from(private.len()).unwrap()].map(u16::to_le_bytes).concat();
        [b"P\0".as_slice(), &[0; 62], b"\x01\x04\0\x06", &sizes, &[0; 148], private].concat()
    };
    let tickets = |list: &[u8]| {
        let length = u32::try_from(list.len()).unwrap().to_le_bytes();
        [b"\x01\0\0\0\x01\0\0\0".as_slice(), &length, list].concat()
    };
    for settings in [devmode(&noise(700)), tickets(b"<?xml?><plist><dict/></plist>\n")] {
        passes("a.xlsx", zipped(PLACE, &settings));
        holds("unknown-format", PLACE, &settings);
        holds("unknown-format", "a.xlsx", zipped("xl/setup.bin", &settings));
        holds("unknown-format", "a.xlsx", zipped(PLACE, &settings[..settings.len() - 2]));
        holds("unknown-format", "a.xlsx", zipped(PLACE, [settings, noise(40)].concat()));
    }
    holds("unknown-format", "a.xlsx", zipped(PLACE, noise(920)));
    let stuffed = [b"<?xml?>".as_slice(), &noise(700), b"</plist>"].concat();
    holds("unknown-format", "a.xlsx", zipped(PLACE, tickets(&stuffed)));
    for embedded_program in [elf(), zipped("__main__.py", "a()")] {
        holds("executable", "a.xlsx", zipped(PLACE, devmode(&embedded_program)));
    }
    let ole = [b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", &devmode(&[])[8..]].concat();
    holds("active-content", "a.xlsx", zipped(PLACE, ole));
}

#[test]
fn magic_bytes_do_not_make_a_font_or_a_sound() {
    let head = [[0; 12].as_slice(), b"\x5f\x0f\x3c\xf5"].concat();
    let font =
        [b"\0\x01\0\0\0\x01\0\0\0\0\0\0head\0\0\0\0\0\0\0\x1c\0\0\0\x10", &head[..]].concat();
    let woff = b"wOF2\0\x01\0\0\0\0\0\x10\0\x01\0\0".to_vec();
    let wave = b"RIFF\x10\0\0\0WAVEdata\x04\0\0\0\x01\x02\x03\x04".to_vec();
    let mp3 = [b"\xff\xfb\x90\0".as_slice(), &[0; 413]].concat().repeat(3);
    let tagged = [b"ID3\x04\0\0\0\0\0\x02\0\0", &mp3[..]].concat();
    let mp4 = b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\x0cmdat\x01\x02\x03\x04".to_vec();
    let ogg = [b"OggS".as_slice(), &[0; 22], b"\x01\x02ab"].concat();
    let webm =
        [b"\x1a\x45\xdf\xa3\x87\x42\x82\x84webm\x18\x53\x80\x67\x41\0".as_slice(), &[0; 256]]
            .concat();
    for whole in [font, woff, wave, mp3, tagged, mp4, ogg, webm] {
        passes("a.bin", &whole);
        holds("unknown-format", "a.bin", [&whole[..12], &noise(2000)].concat());
        holds("unknown-format", "a.bin", [whole, noise(2000)].concat());
    }
}

#[test]
fn an_office_file_is_held_for_what_acts_in_it() {
    let link = |kind: &str| {
        format!("<Relationship Type='http://a.example/{kind}' TargetMode='Ext&#101;rnal'/>")
    };
    let field = |a: &str, b: &str| {
        format!("<w:fldChar/><w:instrText> {a}</w:instrText><w:instrText>{b}</w:instrText>")
    };
    for (plain, active) in [
        (link("hyperlink"), link("attachedTemplate")),
        ("<Relationship Type='a/image'/>".into(), "<Relationship Type='a/vbaProject'/>".into()),
        (field("PA", "GE"), field("DD", "EAUTO a")),
        ("<t>DDE</t>".into(), "<w:fldSimple w:instr='dde a'/>".into()),
        ("<f>'a|b'!A1&amp;\"|\"</f>".into(), "<f>a|'b'!A1</f>".into()),
    ] {
        passes("a.docx", zipped("word/part.dat", plain));
        holds("active-content", "a.docx", zipped("word/part.dat", active));
    }
    holds("active-content", "a.docx", zipped("a.bin", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0"));
}

#[test]
fn an_active_svg_holds_only_where_no_rebuild_reaches_it() {
    passes("a.zip", zipped("a.svg", "<svg><use href='#a'/></svg>"));
    for inside in
        ["<script/>", "<g onload='a()'/>", "<a href='java&#9;script:a'/>", "<use href='b'/>"]
    {
        let svg = format!("<svg>{inside}</svg>");
        passes("a.svg", &svg);
        holds("active-content", "a.zip", zipped("a.svg", svg));
    }
}
