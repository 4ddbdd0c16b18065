//! PowerShell. It ignores case, so every name is put in lower case.

use tree_sitter::Node;

use super::super::ir::{Expr, Place, Redirection};
use super::bash::command_name;
use super::{Code, children, children_of_kind, inside, repeat};

pub fn lower(code: &Code, mut node: Node) -> Expr {
    // The grammar wraps each operand in a node for every level of precedence.
    while node.child_count() == 1
        && node.kind().ends_with("_expression")
        && let Some(only) = node.named_child(0)
    {
        node = only;
    }
    let source = code.source(node);
    let place = code.place(node);
    match node.kind() {
        "variable" => variable(source, place),
        "integer_literal" => code.number(node),
        "simple_name" | "command_parameter" => Expr::text(source.trim()),
        "generic_token" | "command_name" => bare_word(source, place),
        "verbatim_string_characters" => {
            code.template(inside(node), &[], |text| text.replace("''", "'"))
        }
        "verbatim_here_string_characters" => Expr::text(source.trim_matches(['@', '\''])),
        "expandable_string_literal" | "expandable_here_string_literal" => {
            code.template(inside(node), &children(node), |text| {
                text.replace("`n", "\n").replace('`', "")
            })
        }
        "type_literal" => {
            let name = source.trim_matches(['[', ']']).rsplit('.').next();
            Expr::name(&name.unwrap_or_default().to_ascii_lowercase())
        }
        "parenthesized_expression" | "sub_expression" | "array_expression" => {
            code.block(node).captured()
        }
        "array_literal_expression" => Expr::List(code.all(node)),
        "hash_literal_body" => {
            let entry = |entry| (code.first(entry), code.maybe(children(entry).pop()).captured());
            Expr::Map(children(node).into_iter().map(entry).collect())
        }
        "member_access" | "element_access" => {
            code.first(node).index(code.maybe(children(node).pop()), place)
        }
        "invokation_expression" => invocation(code, node),
        "cast_expression" => code.first(node).call([code.maybe(children(node).pop())], place),
        "script_block_expression" => function(code, node),
        _ => operation(code, node),
    }
}

fn operation(code: &Code, node: Node) -> Expr {
    let place = code.place(node);
    match node.kind().replace("_argument", "").as_str() {
        "additive_expression" | "multiplicative_expression" | "bitwise_expression" => {
            sum(code, node)
        }
        "comparison_expression" | "format_expression" | "logical_expression" => {
            let (left, right) = (code.first(node), code.maybe(children(node).pop()));
            match operator(code, node, 1).as_str() {
                "-join" => left.method("join", [right], place),
                "-split" => left.method("split", [right], place),
                "-f" => left.method("format", [right.spread()], place),
                "-replace" | "-creplace" => left.method("replace", [right.spread()], place),
                _ => Expr::Test(vec![left, right]),
            }
        }
        "expression_with_unary_operator" if operator(code, node, 0) == "-join" => {
            code.first(node).method("join", [Expr::text("")], place)
        }
        _ => statement(code, node),
    }
}

fn statement(code: &Code, node: Node) -> Expr {
    match node.kind() {
        "pipeline_chain" => Expr::Pipeline(code.all(node).into_iter().map(Expr::emitted).collect()),
        "command" => command(code, node),
        "assignment_expression" => {
            let target = code.first(node);
            let value = code.field(node, "value").captured();
            if operator(code, node, 1) == "=" {
                target.assign(value, false)
            } else {
                target.append(value)
            }
        }
        "function_statement" => {
            let name = children(node).first().map(|name| code.source(*name).to_ascii_lowercase());
            command_name(&name.unwrap_or_default()).assign(function(code, node), false)
        }
        "if_statement" | "elseif_clause" | "while_statement" | "switch_statement" => {
            let mut parts = code.all(node).into_iter();
            parts.next().unwrap_or(Expr::Unknown).captured().guards(parts.collect())
        }
        "foreach_statement" => match <[Expr; 3]>::try_from(code.all(node)) {
            Ok([target, items, body]) => repeat(node, target, items.captured(), body),
            Err(parts) => Expr::Block(parts),
        },
        "flow_control_statement" => Expr::Block(vec![code.block(node), Expr::Unknown.returned()]),
        "param_block" | "function_parameter_declaration" => Expr::Unknown,
        _ => code.block(node),
    }
}

fn operator(code: &Code, node: Node, position: u32) -> String {
    node.child(position).map_or("", |operator| code.source(operator)).to_ascii_lowercase()
}

fn sum(code: &Code, mut node: Node) -> Expr {
    let kind = node.kind_id();
    let mut operands = Vec::new();
    while let (true, [left, right]) = (node.kind_id() == kind, children(node).as_slice()) {
        let sign = operator(code, node, 1).replace("-bxor", "^").chars().next();
        operands.push((sign.unwrap_or('+'), code.lower(*right)));
        node = *left;
    }
    operands.push(('+', if node.kind_id() == kind { code.block(node) } else { code.lower(node) }));
    operands.reverse();
    Expr::Arithmetic(operands)
}

fn variable(source: &str, place: Place) -> Expr {
    let name = source.trim().trim_matches(['$', '@', '{', '}']).to_ascii_lowercase();
    match name.split_once(':') {
        Some(("env", name)) => Expr::Environment(place).member(&name.to_ascii_uppercase(), place),
        Some((_, name)) => Expr::Variable(name.into(), place),
        None => Expr::Variable(name.into(), place),
    }
}

/// An unquoted argument, in which the grammar does not mark the variables.
fn bare_word(source: &str, place: Place) -> Expr {
    let source = source.replace('`', "");
    let mut pieces = source.split('$');
    let mut parts = vec![Expr::text(pieces.next().unwrap_or_default())];
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_alphanumeric() && !"_:{}".contains(c));
        let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
        parts.extend([variable(name, place), Expr::text(rest)]);
    }
    Expr::Concat(parts)
}

fn invocation(code: &Code, node: Node) -> Expr {
    let place = code.place(node);
    let [receiver, name, list] = children(node)[..] else { return code.block(node) };
    code.lower(receiver).index(code.lower(name), place).call(arguments(code, list), place)
}

fn arguments(code: &Code, list: Node) -> Vec<Expr> {
    children(list).into_iter().flat_map(|arguments| code.all(arguments)).collect()
}

fn command(code: &Code, node: Node) -> Expr {
    let place = code.place(node);
    let mut words = vec![vec![code.field(node, "command_name")]];
    if children(node).first().is_some_and(|first| code.source(*first) == ".") {
        words.insert(0, vec![Expr::text(".")]);
    }
    let mut target = None;
    for part in code.child(node, "command_elements").map(children).unwrap_or_default() {
        match part.kind() {
            "command_argument_sep" => words.push(vec![]),
            "redirection" if code.source(part).trim_start().starts_with('>') => {
                target = Some(code.block(part));
            }
            "redirection" => {}
            // Among a command's words, the grammar parts a method from its arguments.
            "argument_list" if let Some(word) = words.last_mut() => {
                match word.pop_if(|last| matches!(last, Expr::Member(..))) {
                    Some(method) => word.push(method.call(arguments(code, part), place)),
                    None => word.extend(arguments(code, part)),
                }
            }
            _ => words.last_mut().into_iter().for_each(|word| word.push(code.lower(part))),
        }
    }
    let words = words.into_iter().filter(|word| !word.is_empty()).map(Expr::Concat);
    let run = Expr::Command(words.collect(), place);
    match target {
        Some(target) => run.emitted().redirected(Redirection::ToFile, target, place),
        None => run,
    }
}

fn function(code: &Code, node: Node) -> Expr {
    let holders =
        ["function_parameter_declaration", "param_block", "script_block", "parameter_list"];
    let mut open = vec![node];
    let mut parameters = Vec::new();
    while let Some(holder) = open.pop() {
        for parameter in children_of_kind(holder, &["script_parameter"]) {
            let part = |kind| code.maybe(children_of_kind(parameter, &[kind]).pop());
            parameters.push((part("variable"), part("script_parameter_default")));
        }
        open.extend(children_of_kind(holder, &holders));
    }
    Expr::function(parameters, code.block(node))
}
