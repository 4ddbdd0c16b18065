//! JavaScript and TypeScript.

use tree_sitter::Node;

use super::super::ir::Expr;
use super::super::strings::{EVERY_LETTER, unescape};
use super::{Code, children, children_of_kind, inside, repeat};

pub fn lower(code: &Code, node: Node) -> Expr {
    let field = |name| code.field(node, name);
    match node.kind() {
        "identifier"
        | "this"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" => Expr::name(code.source(node)),
        "import" => Expr::name("__import__"),
        "property_identifier" | "private_property_identifier" => Expr::text(code.source(node)),
        "true" => Expr::text("true"),
        "number" => code.number(node),
        "string" | "template_string" => code.template(
            inside(node),
            &children_of_kind(node, &["template_substitution"]),
            unescape,
        ),
        "regex" => match code.field_source(node, "pattern") {
            plain if !plain.contains(['\\', '[', '(', '*', '+', '?', '^', '$']) => {
                Expr::text(plain)
            }
            letters if letters.to_ascii_lowercase().starts_with("[a-z") => Expr::text(EVERY_LETTER),
            _ => Expr::Unknown,
        },
        "member_expression" => field("object").index(field("property"), code.place(node)),
        "subscript_expression" => field("object").index(field("index"), code.place(node)),
        "call_expression" => field("function").call(arguments(code, node), code.place(node)),
        "new_expression" => field("constructor").call(arguments(code, node), code.place(node)),
        "binary_expression" => code.chain(node),
        "unary_expression" => Expr::Test(code.all(node)),
        "array" | "array_pattern" => Expr::List(code.all(node)),
        "spread_element" | "rest_pattern" => code.first(node).spread(),
        "object" | "object_pattern" => {
            Expr::Map(children(node).into_iter().map(|node| entry(code, node)).collect())
        }
        "assignment_pattern" | "as_expression" | "satisfies_expression" => code.first(node),
        "arrow_function" | "function_expression" | "generator_function" => function(code, node),
        "class" => class(code, node),
        "type_annotation"
        | "type_arguments"
        | "interface_declaration"
        | "type_alias_declaration" => Expr::Unknown,
        _ => statement(code, node),
    }
}

fn statement(code: &Code, node: Node) -> Expr {
    let field = |name| code.field(node, name);
    match node.kind() {
        "program" | "statement_block" => {
            let mut statements = children(node);
            statements.sort_by_key(|statement| !is_hoisted(*statement));
            Expr::Block(code.each(&statements))
        }
        "variable_declarator" => field("name").assign(field("value"), true),
        "assignment_expression" => field("left").assign(field("right"), false),
        "augmented_assignment_expression" => field("left").append(field("right")),
        "function_declaration" | "generator_function_declaration" => {
            field("name").assign(function(code, node), true)
        }
        "class_declaration" => field("name").assign(class(code, node), true),
        "method_definition" => {
            Expr::name(code.field_source(node, "name")).assign(function(code, node), true)
        }
        "field_definition" | "public_field_definition" => {
            let name = [code.field_source(node, "property"), code.field_source(node, "name")];
            Expr::name(&name.concat()).assign(field("value"), true)
        }
        "return_statement" | "yield_expression" => code.first(node).returned(),
        "if_statement" | "ternary_expression" => conditional(code, node),
        "while_statement" => field("condition").guards(vec![field("body")]),
        "switch_statement" => {
            let cases = code.child(node, "body").map(|body| code.all(body));
            field("value").guards(cases.unwrap_or_default())
        }
        "catch_clause" => Expr::Unknown.guards(vec![field("body")]),
        "for_in_statement" => repeat(node, field("left"), field("right"), field("body")),
        "import_statement" => import(code, node),
        "export_statement" if code.child(node, "source").is_some() => {
            Expr::Unknown.spread().assign(Expr::import(field("source"), code.place(node)), true)
        }
        "export_statement" if code.source(node).starts_with("export default") => {
            Expr::name("default").assign(code.block(node), true)
        }
        "export_specifier" if code.child(node, "alias").is_some() => {
            field("alias").assign(field("name"), true)
        }
        _ => code.block(node),
    }
}

fn is_hoisted(node: Node) -> bool {
    let declared = if node.kind() == "export_statement" { node.named_child(0) } else { Some(node) };
    declared.is_some_and(|node| matches!(node.kind(), "function_declaration" | "import_statement"))
}

/// A chain of `else if` is one choice, and not nesting.
fn conditional(code: &Code, node: Node) -> Expr {
    let mut branches = vec![code.field(node, "consequence")];
    let mut rest = code.child(node, "alternative");
    while let Some(next) = rest.filter(|rest| rest.kind() == "else_clause").and_then(|clause| {
        children(clause).into_iter().find(|inner| inner.kind() == "if_statement")
    }) {
        branches.push(code.field(next, "condition").guards(vec![code.field(next, "consequence")]));
        rest = code.child(next, "alternative");
    }
    branches.extend(rest.map(|rest| code.lower(rest)));
    code.field(node, "condition").guards(branches)
}

fn arguments(code: &Code, call: Node) -> Vec<Expr> {
    match code.child(call, "arguments") {
        Some(list) if list.kind() == "arguments" => code.all(list),
        template => template.map(|template| code.lower(template)).into_iter().collect(),
    }
}

fn entry(code: &Code, node: Node) -> (Expr, Expr) {
    match node.kind() {
        "pair" | "pair_pattern" => (code.field(node, "key"), code.field(node, "value")),
        "method_definition" => (code.field(node, "name"), function(code, node)),
        "object_assignment_pattern" => {
            (Expr::text(code.field_source(node, "left")), code.field(node, "left"))
        }
        "spread_element" | "rest_pattern" => (Expr::Unknown, code.lower(node)),
        _ => (Expr::text(code.source(node)), code.lower(node)),
    }
}

fn function(code: &Code, node: Node) -> Expr {
    let parameter = |node: Node| match node.kind() {
        "assignment_pattern" => (code.field(node, "left"), code.field(node, "right")),
        "required_parameter" | "optional_parameter" => {
            (code.field(node, "pattern"), code.field(node, "value"))
        }
        _ => (code.lower(node), Expr::Unknown),
    };
    let parameters = match code.child(node, "parameters") {
        Some(list) => children(list),
        None => code.child(node, "parameter").into_iter().collect(),
    };
    let body = match code.child(node, "body") {
        Some(body) if body.kind() != "statement_block" => code.lower(body).returned(),
        body => code.maybe(body),
    };
    Expr::function(parameters.into_iter().map(parameter).collect(), body)
}

fn class(code: &Code, node: Node) -> Expr {
    let bases = code.each(&children_of_kind(node, &["class_heritage"]));
    Expr::Class(bases.into(), Box::new(code.field(node, "body")))
}

fn import(code: &Code, node: Node) -> Expr {
    let place = code.place(node);
    // Bound once, under a name that no program can spell.
    let module = || Expr::name("import");
    let mut steps = vec![module().assign(Expr::import(code.field(node, "source"), place), true)];
    for part in children_of_kind(node, &["import_clause"]).into_iter().flat_map(children) {
        match part.kind() {
            "named_imports" => steps.extend(children(part).into_iter().map(|item| {
                let alias = code.maybe(children(item).pop());
                alias.assign(module().member(code.field_source(item, "name"), place), true)
            })),
            "namespace_import" => steps.push(code.first(part).assign(module(), true)),
            _ => steps.push(code.lower(part).assign(module().member("default", place), true)),
        }
    }
    Expr::Block(steps)
}
