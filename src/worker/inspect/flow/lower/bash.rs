//! Bash, and the shells that read like it.

use tree_sitter::Node;

use super::super::ir::{Expr, Redirection};
use super::super::strings::unescape;
use super::{Code, children, children_of_kind, fields, inside, repeat};

const INSERTS: &[&str] =
    &["simple_expansion", "expansion", "command_substitution", "arithmetic_expansion"];

pub fn lower(code: &Code, node: Node) -> Expr {
    let source = code.source(node);
    match node.kind() {
        "word" | "number" | "regex" | "extglob_pattern" => Expr::text(&unquote(source, |_| true)),
        "raw_string" => code.template(inside(node), &[], str::to_owned),
        "ansi_c_string" => code.template(node.start_byte() + 2..inside(node).end, &[], unescape),
        "string" => code.template(inside(node), &children_of_kind(node, INSERTS), in_quotes),
        "concatenation" => code.template(node.byte_range(), &children(node), str::to_owned),
        "variable_name" | "special_variable_name" => {
            Expr::Variable(source.into(), code.place(node))
        }
        "subscript" => match code.field_source(node, "index") {
            "@" | "*" => code.field(node, "name"),
            _ => code.field(node, "name").index(code.field(node, "index"), code.place(node)),
        },
        "expansion" => expansion(code, node),
        "array" => Expr::List(code.all(node).into_iter().map(Expr::spread).collect()),
        "command_substitution" => match code.child(node, "redirect") {
            Some(redirect) if node.named_child_count() == 1 => {
                let words = vec![Expr::text("cat"), code.field(redirect, "destination")];
                Expr::Command(words.into(), code.place(node))
            }
            _ => code.block(node).captured(),
        },
        "process_substitution" if source.starts_with('<') => {
            Expr::name("<(").call([code.block(node).captured()], code.place(node))
        }
        "process_substitution" => Expr::function(vec![], code.block(node)),
        "test_command" | "arithmetic_expansion" => Expr::Test(code.all(node)),
        "binary_expression" => Expr::Test(code.all(node)),
        _ => statement(code, node),
    }
}

fn statement(code: &Code, node: Node) -> Expr {
    match node.kind() {
        "command" => command(code, node, &[]),
        "redirected_statement" => redirected(code, node),
        "pipeline" => Expr::Pipeline(code.all(node)),
        "list" => list(code, node),
        "variable_assignment" => assignment(code, node, false),
        "declaration_command" => declaration(code, node),
        "function_definition" => {
            let body = with_redirects(code, code.field(node, "body"), &fields(node, "redirect"));
            command_name(code.field_source(node, "name"))
                .assign(Expr::function(vec![], body), false)
        }
        "if_statement" | "elif_clause" | "while_statement" | "case_statement" => {
            let mut parts = code.all(node).into_iter();
            let test = parts.next().unwrap_or(Expr::Unknown);
            let mut rest: Vec<Expr> = parts.collect();
            let is_branch =
                |n: &&Node| matches!(n.kind(), "elif_clause" | "else_clause" | "case_item");
            let others = children(node).iter().skip(1).filter(is_branch).count();
            let mut branches = rest.split_off(rest.len() - others);
            branches.insert(0, Expr::Block(rest));
            test.guards(branches)
        }
        "for_statement" => {
            let items = code.each(&fields(node, "value")).into_iter().map(Expr::spread).collect();
            repeat(node, code.field(node, "variable"), Expr::List(items), code.field(node, "body"))
        }
        _ => code.block(node),
    }
}

/// Functions and variables do not share their names.
pub fn command_name(name: &str) -> Expr {
    Expr::name(&format!("{name}()"))
}

fn list(code: &Code, mut node: Node) -> Expr {
    let mut later = Vec::new();
    while let ("list", [left, right]) = (node.kind(), children(node).as_slice()) {
        later.push(code.lower(*right));
        node = *left;
    }
    later.reverse();
    let first = if node.kind() == "list" { code.block(node) } else { code.lower(node) };
    first.guards(vec![Expr::Block(later)])
}

fn assignment(code: &Code, node: Node, local: bool) -> Expr {
    let value = code.child(node, "value").map_or(Expr::text(""), |value| code.lower(value));
    match node.child(1).map(|operator| operator.kind()) {
        Some("+=") => code.field(node, "name").append(value),
        _ => code.field(node, "name").assign(value, local),
    }
}

fn declaration(code: &Code, node: Node) -> Expr {
    let keyword = node.child(0).map_or("", |keyword| keyword.kind());
    let declare = |item: Node| match item.kind() {
        "variable_assignment" if keyword == "export" => {
            let name = code.field_source(item, "name");
            let shared = Expr::Environment(code.place(item)).member(name, code.place(item));
            shared.assign(assignment(code, item, false), false)
        }
        "variable_assignment" => assignment(code, item, keyword == "local"),
        "variable_name" if keyword == "local" => code.lower(item).assign(Expr::Unknown, true),
        _ => code.lower(item),
    };
    match children(node).as_slice() {
        items if items.iter().all(|item| matches!(code.source(*item), "-p" | "-x")) => {
            Expr::Environment(code.place(node)).emitted()
        }
        items => Expr::Block(items.iter().copied().map(declare).collect()),
    }
}

/// `late` are the words that follow a redirection.
fn command(code: &Code, node: Node, late: &[Node]) -> Expr {
    let mut steps = Vec::new();
    let mut words = Vec::new();
    let mut redirects = Vec::new();
    let mut end = None;
    for part in children(node).into_iter().chain(late.iter().copied()) {
        match part.kind() {
            "variable_assignment" => steps.push(code.lower(part)),
            "file_redirect" | "herestring_redirect" => redirects.push(part),
            // The grammar ends a word at some backslashes, where the shell does not.
            _ if end == Some(part.start_byte()) => match words.pop() {
                Some(Expr::Concat(mut pieces)) => {
                    pieces.push(code.lower(part));
                    words.push(Expr::Concat(pieces));
                }
                last => {
                    words.push(Expr::Concat(last.into_iter().chain([code.lower(part)]).collect()))
                }
            },
            _ => words.push(match code.lower(part) {
                unquoted @ (Expr::Variable(..) | Expr::Capture(_)) => unquoted.spread(),
                word => word,
            }),
        }
        end = Some(part.end_byte());
    }
    let run =
        with_redirects(code, Expr::Command(words.into(), code.place(node)).emitted(), &redirects);
    if steps.is_empty() {
        return run;
    }
    steps.push(run);
    Expr::Block(steps)
}

fn redirected(code: &Code, node: Node) -> Expr {
    let redirects =
        children_of_kind(node, &["file_redirect", "heredoc_redirect", "herestring_redirect"]);
    let late = |redirect| match Node::kind(&redirect) {
        "heredoc_redirect" => fields(redirect, "argument"),
        _ => fields(redirect, "destination").into_iter().skip(1).collect(),
    };
    let late: Vec<Node> = redirects.iter().copied().flat_map(late).collect();
    let lower_last = |last: Option<Node>| {
        let body = match last {
            Some(last) if last.kind() == "command" => command(code, last, &late),
            last => code.maybe(last),
        };
        with_redirects(code, body, &redirects)
    };
    // The grammar hangs a redirection on the whole list or pipeline; the shell, on its last part.
    match code.child(node, "body") {
        Some(body) if matches!(body.kind(), "list" | "pipeline") => {
            let mut parts = children(body);
            let last = lower_last(parts.pop());
            let mut parts = code.each(&parts);
            if body.kind() == "list" {
                return Expr::Block(parts).guards(vec![last]);
            }
            parts.push(last);
            Expr::Pipeline(parts)
        }
        body => lower_last(body),
    }
}

fn with_redirects(code: &Code, body: Expr, redirects: &[Node]) -> Expr {
    let apply = |body: Expr, node: &Node| {
        let (node, place) = (*node, code.place(*node));
        let operator = code.source(node).trim_start_matches(['0', '1']);
        match node.kind() {
            "heredoc_redirect" => heredoc(code, body, node),
            "herestring_redirect" => {
                body.redirected(Redirection::FromText, code.first(node), place)
            }
            _ if operator.starts_with("2>") => body,
            _ => {
                let how = if operator.starts_with('<') {
                    Redirection::FromFile
                } else {
                    Redirection::ToFile
                };
                body.redirected(how, code.field(node, "destination"), place)
            }
        }
    };
    code.nested(redirects.len(), || redirects.iter().fold(body, apply))
}

fn heredoc(code: &Code, body: Expr, node: Node) -> Expr {
    let text = children_of_kind(node, &["heredoc_body"]).pop().map_or(Expr::Unknown, |text| {
        let start = children_of_kind(node, &["heredoc_start"]).pop();
        let is_quoted = start.is_some_and(|start| code.source(start).contains(['\'', '"', '\\']));
        let plain = if is_quoted { str::to_owned } else { in_quotes };
        code.template(text.byte_range(), &children_of_kind(text, INSERTS), plain)
    });
    let fed = body.redirected(Redirection::FromText, text, code.place(node));
    let fed = with_redirects(code, fed, &fields(node, "redirect"));
    let stages = std::iter::once(fed).chain(code.each(&children_of_kind(node, &["pipeline"])));
    Expr::Block(vec![Expr::Pipeline(stages.collect()), code.field(node, "right")])
}

fn expansion(code: &Code, node: Node) -> Expr {
    let place = code.place(node);
    let mut parts = code.all(node).into_iter();
    let mut next = |absent| parts.next().unwrap_or(absent);
    let value = next(Expr::Unknown);
    match code.field_source(node, "operator") {
        "" | "," | ",," | "^" | "^^" | ":?" | "?" | "@" => value,
        ":-" | "-" | ":=" | "=" => Expr::Either(vec![value, next(Expr::Unknown)]),
        ":+" | "+" => next(Expr::Unknown),
        "!" => Expr::name("${!").call([value], place),
        "#" if code.source(node).starts_with("${#") => Expr::Test(vec![value]),
        ":" => value.method("substr", [next(Expr::Unknown), next(Expr::Number(i64::MAX))], place),
        _ => value.method("replace", [next(Expr::Unknown), next(Expr::text(""))], place),
    }
}

fn in_quotes(text: &str) -> String {
    unquote(text, |c| matches!(c, '$' | '`' | '"' | '\\' | '\n'))
}

fn unquote(text: &str, is_escaped: fn(char) -> bool) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|&next| c == '\\' && is_escaped(next)) {
            Some('\n') => {}
            escaped => plain.push(escaped.unwrap_or(c)),
        }
    }
    plain
}
