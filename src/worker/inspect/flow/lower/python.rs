//! Python.

use tree_sitter::Node;

use super::super::ir::{Argument, Call, Expr};
use super::super::strings::{normalise, unescape};
use super::{Code, children, children_of_kind, fields, repeat};

pub fn lower(code: &Code, node: Node) -> Expr {
    let field = |name| code.field(node, name);
    match node.kind() {
        "identifier" => Expr::name(&normalise(code.source(node))),
        "true" => Expr::text("true"),
        "integer" => code.number(node),
        "string" => string(code, node),
        "concatenated_string" => Expr::Concat(code.all(node)),
        "interpolation" => field("expression"),
        "attribute" => field("object")
            .member(&normalise(code.field_source(node, "attribute")), code.place(node)),
        "subscript" => subscript(code, node),
        "call" => call(code, node),
        "binary_operator" | "boolean_operator" => code.chain(node),
        "comparison_operator" | "not_operator" => Expr::Test(code.all(node)),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Expr::List(code.all(node)),
        "list_splat" | "list_splat_pattern" | "dictionary_splat" => code.first(node).spread(),
        "dictionary" => Expr::Map(children(node).into_iter().map(|n| entry(code, n)).collect()),
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => comprehension(code, node),
        "lambda" => function(code, node, field("body").returned()),
        "return_statement" | "yield" => code.first(node).returned(),
        _ => statement(code, node),
    }
}

fn statement(code: &Code, node: Node) -> Expr {
    let field = |name| code.field(node, name);
    let is_local = || !code.globals.borrow().contains(code.field_source(node, "left"));
    match node.kind() {
        "assignment" => field("left").assign(field("right"), is_local()),
        "augmented_assignment" => field("left").append(field("right")),
        "named_expression" => field("name").assign(field("value"), true),
        "as_pattern" => field("alias").assign(code.first(node), true),
        "global_statement" | "nonlocal_statement" => {
            code.globals.borrow_mut().extend(children(node).iter().map(|n| code.source(*n)));
            Expr::Unknown
        }
        "function_definition" => field("name").assign(function(code, node, field("body")), true),
        "class_definition" => {
            let bases = code.child(node, "superclasses").map(|bases| code.all(bases));
            let class = Expr::Class(bases.unwrap_or_default().into(), Box::new(field("body")));
            field("name").assign(class, true)
        }
        "if_statement" | "elif_clause" => {
            let mut branches = vec![field("consequence")];
            branches.extend(code.each(&fields(node, "alternative")));
            field("condition").guards(branches)
        }
        "conditional_expression" => {
            let mut parts = code.all(node);
            if parts.len() == 3 { parts.remove(1).guards(parts) } else { Expr::Block(parts) }
        }
        "while_statement" => field("condition").guards(vec![field("body")]),
        "except_clause" | "case_clause" => Expr::Unknown.guards(vec![code.block(node)]),
        "for_statement" => {
            let each = repeat(node, field("left"), field("right"), field("body"));
            Expr::Block(vec![each, field("alternative")])
        }
        "import_statement" | "import_from_statement" => import(code, node),
        _ => code.block(node),
    }
}

fn string(code: &Code, node: Node) -> Expr {
    let parts = children(node);
    let [open, .., close] = parts.as_slice() else { return Expr::Unknown };
    let plain = if code.source(*open).contains(['r', 'R']) { str::to_owned } else { unescape };
    let inserts: Vec<_> = parts.iter().copied().filter(|n| n.kind() == "interpolation").collect();
    code.template(open.end_byte()..close.start_byte(), &inserts, plain)
}

fn subscript(code: &Code, node: Node) -> Expr {
    let value = code.field(node, "value");
    let place = code.place(node);
    let Some(slice) = code.child(node, "subscript").filter(|key| key.kind() == "slice") else {
        return value.index(code.field(node, "subscript"), place);
    };
    let bound = |text: &str, absent| match text.parse() {
        Ok(number) => Expr::Number(number),
        Err(_) if text.is_empty() => Expr::Number(absent),
        Err(_) => Expr::Unknown,
    };
    match code.source(slice).splitn(4, ':').map(str::trim).collect::<Vec<_>>()[..] {
        ["", "", "-1"] => value.method("reverse", [], place),
        [from, to] => {
            let part = value.method("slice", [bound(from, 0), bound(to, i64::MAX)], place);
            Expr::Block(vec![code.block(slice), part])
        }
        _ => value.method("slice", [code.block(slice), Expr::Unknown], place),
    }
}

fn call(code: &Code, node: Node) -> Expr {
    let argument = |node: Node| match node.kind() {
        "keyword_argument" => Argument {
            name: Some(code.field_source(node, "name").into()),
            value: code.field(node, "value"),
        },
        _ => Argument { name: None, value: code.lower(node) },
    };
    let arguments = match code.child(node, "arguments") {
        Some(list) if list.kind() == "argument_list" => children(list),
        generator => generator.into_iter().collect(),
    };
    let arguments = arguments.into_iter().map(argument).collect();
    Expr::Call(Box::new(Call { callee: code.field(node, "function"), arguments }), code.place(node))
}

fn entry(code: &Code, node: Node) -> (Expr, Expr) {
    match node.kind() {
        "pair" => (code.field(node, "key"), code.field(node, "value")),
        _ => (Expr::Unknown, code.lower(node)),
    }
}

fn comprehension(code: &Code, node: Node) -> Expr {
    let clauses = children_of_kind(node, &["for_in_clause", "if_clause"]);
    code.nested(clauses.len(), || {
        let item = match code.child(node, "body") {
            Some(pair) if pair.kind() == "pair" => Expr::List(code.all(pair)),
            body => code.maybe(body),
        };
        clauses.iter().rev().fold(item, |body, &clause| match clause.kind() {
            "if_clause" => code.first(clause).guards(vec![body]),
            _ => repeat(node, code.field(clause, "left"), code.field(clause, "right"), body),
        })
    })
}

fn function(code: &Code, node: Node, body: Expr) -> Expr {
    let parameter = |node: Node| match node.kind() {
        "default_parameter" | "typed_default_parameter" => {
            Some((code.field(node, "name"), code.field(node, "value")))
        }
        "typed_parameter" => Some((code.first(node), Expr::Unknown)),
        "dictionary_splat_pattern" => Some((code.first(node).spread(), Expr::Unknown)),
        "keyword_separator" | "positional_separator" => None,
        _ => Some((code.lower(node), Expr::Unknown)),
    };
    let parameters = code.child(node, "parameters").map(children).unwrap_or_default();
    Expr::function(parameters.into_iter().filter_map(parameter).collect(), body)
}

fn import(code: &Code, node: Node) -> Expr {
    let place = code.place(node);
    let module = |name: &str| Expr::import(Expr::text(&normalise(name)), place);
    let from =
        code.child(node, "module_name").map(|name| Expr::text(&normalise(code.source(name))));
    let from = || match &from {
        Some(Expr::Text(name)) => Some(Expr::import(Expr::Text(name.clone()), place)),
        _ => None,
    };
    let binding = |item: Node| {
        let (name, alias) = match item.kind() {
            "aliased_import" => (code.field_source(item, "name"), code.field_source(item, "alias")),
            _ => {
                let head = code.source(item).split('.').next().unwrap_or_default();
                (head, head)
            }
        };
        let value =
            from().map_or_else(|| module(name), |from| from.member(&normalise(name), place));
        Expr::name(&normalise(alias)).assign(value, true)
    };
    match fields(node, "name").as_slice() {
        [] => Expr::Unknown.spread().assign(from().unwrap_or(Expr::Unknown), true),
        items => Expr::Block(items.iter().copied().map(binding).collect()),
    }
}
