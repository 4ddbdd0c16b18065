use super::*;

fn classes(path: &str, text: &str) -> String {
    let mut accounts =
        events(&[(path, text.as_bytes())]).into_iter().filter_map(|event| match event {
            InspectEvent::Lines(account) if account.file.as_str() == path => Some(account),
            _ => None,
        });
    let (Some(account), None) = (accounts.next(), accounts.next()) else {
        panic!("not one account")
    };
    let counts = account.lines.iter().map(|(class, count)| format!("{count} {}", class.as_str()));
    counts.collect::<Vec<_>>().join(", ")
}

#[test]
fn every_line_has_one_class() {
    for (path, text, expected) in [
        (
            "a.md",
            "---\na: b\n---\n# T\n\n- c\n\n|d|\n|-|\n\n```\ne\n```\n<!-- f -->\n[g]: h\n",
            "3 blank, 3 frontmatter, 1 heading, 1 prose, 2 table, 1 markup, 3 code, 1 comment",
        ),
        ("a.py", "# a\nb = '''\n# c\n''' # d\n", "3 code, 1 comment"),
        ("a.ts", "/* a\n b */\nlet c: D\n", "1 code, 2 comment"),
        ("a.js", ") ) )\n", "1 text"),
        ("a.json", "{\n\"a\": 1}", "2 data"),
        ("a.json", "{\na", "2 text"),
        ("a.yaml", "# a\nb: 1\n---\nc: 2\n", "1 comment, 3 data"),
        ("a.toml", "# a\nb = 1\n", "1 comment, 1 data"),
        ("a.xml", "<a>\n<!-- b -->\n</a>", "2 markup, 1 comment"),
        ("a.sh", "a\necho \x1b\n", "1 code, 1 unrecognised"),
    ] {
        assert_eq!(classes(path, text), expected, "{text:?}");
    }
}

#[test]
fn a_control_character_is_named_with_its_line() {
    let finding = holds("control-character", "a.md", "one\ntwo \x1b[8m\n");
    assert_eq!(finding.span.unwrap().line, 2);
    assert!(finding.detail.as_str().contains("U+001B"));
    holds("control-character", "a.py", "# a\rb()\nc()\n");
    holds("control-character", "a.md", "a \u{202e}b");

    passes("a.md", "call \u{202a}+1 555\u{202c}\u{2028}\x0c\n");
    holds("control-character", "a.js", "/* \u{2067} */ a()");
    holds("control-character", "a.js", "// a\u{2028}b()");

    passes("a.md", "itâ\u{80}\u{99}s");
    holds("control-character", "a.md", "it\u{9b}8m");
    holds("control-character", "a.md", "Ã©\u{9b}8m");
    holds("control-character", "a.md", "ó\u{a0}\u{81}\u{81}");
}

#[test]
fn invisible_characters_hold_when_they_could_carry_a_message() {
    let ordinary = "دسته\u{200c}بندی \u{200e}PDF\u{200f} و 👩\u{200d}💻 ❤\u{fe0f}\n";
    passes("a.py", format!("'''{}'''", ordinary.repeat(40)));
    passes("a.md", "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}");
    holds("hidden-characters", "a.md", "🏴\u{e0067}\u{e006f}\u{e007f}");
    holds("hidden-characters", "a.md", format!("a{}", "\u{200b}\u{200c}".repeat(4)));
    holds("hidden-characters", "a.md", "😀\u{e0158}\u{e0159}");

    let exported = "## Title\u{200b}\n".repeat(40);
    passes("a.md", &exported);
    holds("hidden-characters", "a.md", exported.replace("Ti", "T\u{200c}i"));
    holds("hidden-characters", "a.py", format!("'''{exported}'''"));
    holds("hidden-characters", "a.zip", zipped("a.md", &exported));
}

#[test]
fn packed_code_has_no_class_and_long_data_has() {
    passes("a.js", format!("a = [{}]", "{\"b\":1,\"c\":[2]},".repeat(300)));
    passes("a.html", format!("<style>{}</style>", "a{color:var(--b);top:0}".repeat(300)));
    let minified = "function a(b){return c(b)};d=a(1);";
    passes("a.js", minified.repeat(20));
    holds("packed-code", "a.js", minified.repeat(100));
    holds("packed-code", "a.py", "a = b(c); ".repeat(1100));
    holds("packed-code", "a.html", (minified.repeat(15) + "\n").repeat(8));

    let named =
        |stem: &str| (0..9).map(|n| format!("var {stem}0xab1{n} = 1\n")).collect::<String>();
    passes("a.js", named("REG_"));
    holds("packed-code", "a.js", named("_"));
    holds("packed-code", "a.js", "(![]+[])[+!+[]]+\n".repeat(20) + "1");
    holds("packed-code", "a.js", "eval(function(p,a,c,k,e,d){})");
}

#[test]
fn a_cookie_may_not_change_what_python_reads() {
    passes("a.py", "# coding: UTF-8\na = 'é'\n");
    passes("a.py", "# coding: latin-1\na = 1\n");
    holds("coding-cookie", "a.py", "# coding: gbk\na = '中\\'\n");
    holds("coding-cookie", "a.py", "#!/bin/python\n# coding: utf-7\n# +AAo-a()\n");
    holds("coding-cookie", "a.py", "# coding=unicode_escape\n");
}

#[test]
fn nesting_is_refused_just_past_the_limit() {
    let limit = Limits::default().nesting;
    for (path, open, close) in [
        ("a.md", "> ", ""),
        ("a.md", "- ", ""),
        ("a.json", "[", "]"),
        ("a.xml", "<a>", "</a>"),
        ("a.sh", "$(a ", ")"),
        ("a.ts", "(", ")"),
    ] {
        let nested = |depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        passes(path, nested(limit));
        for depth in [limit + 1, 20_000] {
            let finding = holds("limit.exceeded", path, nested(depth));
            assert!(finding.detail.as_str().contains("nesting = 200"));
        }
    }
    let stairs = |line: &str| (0..600).map(|n| "  ".repeat(n) + line).collect::<String>();
    holds("limit.exceeded", "a.py", stairs("if a:\n"));
    holds("limit.exceeded", "a.md", stairs("- a\n"));
    passes("a.json", format!("\"\\\"{}\"", "[".repeat(300)));
}

#[test]
fn a_large_script_or_a_yaml_bomb_is_held_unparsed() {
    let finding = holds("limit.exceeded", "a.sh", "echo a\n".repeat(150_000));
    assert!(finding.detail.as_str().contains("script_bytes"));
    let level = |n: usize| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(9));
    let bomb = format!("l0: &l0 [a]\n{}", (1..10).map(level).collect::<String>());
    holds("limit.exceeded", "a.yaml", format!("a: 1\n---\n{bomb}"));
    holds("limit.exceeded", "a.md", format!("---\n{bomb}---\n"));
}

#[test]
fn every_check_in_rust_reports_before_a_script_is_parsed() {
    let events = events(&[("a.py", b"a()"), ("z.txt", b"\x1b")]);
    assert!(
        matches!(events.last(), Some(InspectEvent::Lines(last)) if last.file.as_str() == "a.py")
    );
    assert!(events.iter().any(|event| matches!(event, InspectEvent::Finding(_))));
}

#[test]
fn litter_holds_nothing_unless_an_archive_delivers_it() {
    let bytecode = b"\xcb\x0d\r\n\0\0\0\0";
    passes("__pycache__/a.pyc", bytecode);
    passes(".git/a", "\x1b");
    holds("executable", "a.pyc", bytecode);
    holds("executable", "a.zip", zipped("__pycache__/a.pyc", bytecode));
}
