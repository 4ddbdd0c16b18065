//! From a syntax tree to the shared form. A node that no language file knows becomes a block of
//! its children, so code with errors is followed as far as it parses.

mod bash;
mod field_ids;
mod javascript;
mod powershell;
mod python;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::{Node, Tree};

use self::field_ids::FieldIds;
use super::ir::{Dialect, Expr, Place};
use crate::worker::formats::Language;
use crate::worker::syntax;

const MAX_DEPTH: usize = 250;
/// Loops that spell out a string are no longer than this.
const SHORT_LOOP_BYTES: usize = 200;

pub type Locate<'a> = &'a dyn Fn(Range<usize>) -> Place;

/// `None` if the parser ran out of budget, or the tree is too deep to follow.
pub fn parse(dialect: Dialect, text: &str, locate: Locate) -> Option<Expr> {
    let tree = match dialect {
        Dialect::Bash => syntax::parse(Language::Bash, text),
        Dialect::Python => syntax::parse(Language::Python, text),
        Dialect::JavaScript => syntax::parse(Language::JavaScript, text),
        Dialect::TypeScript => syntax::parse(Language::TypeScript, text),
        Dialect::PowerShell => syntax::parse_powershell(text),
    };
    lower(dialect, text, &tree?, locate)
}

pub fn lower(dialect: Dialect, text: &str, tree: &Tree, locate: Locate) -> Option<Expr> {
    let (depth, too_deep, globals) = Default::default();
    let field_ids = FieldIds::of(&tree.language());
    let code = Code { dialect, text, locate, field_ids, depth, too_deep, globals };
    Some(code.lower(tree.root_node())).filter(|_| !code.too_deep.get())
}

struct Code<'a> {
    dialect: Dialect,
    text: &'a str,
    locate: Locate<'a>,
    field_ids: &'static FieldIds,
    depth: Cell<usize>,
    too_deep: Cell<bool>,
    /// Names that Python has declared `global` or `nonlocal`.
    globals: RefCell<HashSet<&'a str>>,
}

impl<'a> Code<'a> {
    fn lower(&self, node: Node) -> Expr {
        self.nested(1, || match self.dialect {
            Dialect::Bash => bash::lower(self, node),
            Dialect::Python => python::lower(self, node),
            Dialect::JavaScript | Dialect::TypeScript => javascript::lower(self, node),
            Dialect::PowerShell => powershell::lower(self, node),
        })
    }

    /// For whatever makes the form `levels` deeper.
    fn nested(&self, levels: usize, build: impl FnOnce() -> Expr) -> Expr {
        let depth = self.depth.get();
        if depth + levels > MAX_DEPTH {
            self.too_deep.set(true);
            return Expr::Unknown;
        }
        self.depth.set(depth + levels);
        let built = build();
        self.depth.set(depth);
        built
    }

    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn child<'tree>(&self, node: Node<'tree>, field: &str) -> Option<Node<'tree>> {
        node.child_by_field_id(self.field_ids.get(field)?.get())
    }

    fn place(&self, node: Node) -> Place {
        (self.locate)(node.byte_range())
    }

    fn maybe(&self, node: Option<Node>) -> Expr {
        node.map_or(Expr::Unknown, |node| self.lower(node))
    }

    fn field(&self, node: Node, name: &str) -> Expr {
        self.maybe(self.child(node, name))
    }

    fn field_source(&self, node: Node, name: &str) -> &'a str {
        self.child(node, name).map_or("", |field| self.source(field))
    }

    fn each(&self, nodes: &[Node]) -> Vec<Expr> {
        nodes.iter().map(|node| self.lower(*node)).collect()
    }

    fn all(&self, node: Node) -> Vec<Expr> {
        self.each(&children(node))
    }

    fn first(&self, node: Node) -> Expr {
        self.maybe(children(node).first().copied())
    }

    fn block(&self, node: Node) -> Expr {
        match children(node).as_slice() {
            [] => Expr::Unknown,
            [only] => self.lower(*only),
            several => Expr::Block(self.each(several)),
        }
    }

    fn number(&self, node: Node) -> Expr {
        let digits = self.source(node).replace('_', "");
        let number = match digits.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16),
            None => digits.parse(),
        };
        number.map_or(Expr::Unknown, Expr::Number)
    }

    /// A chain of operators leans left, however long it is, so it is walked with no recursion.
    fn chain(&self, mut node: Node) -> Expr {
        let class = |node| match self.field_source(node, "operator") {
            "+" | "-" | "*" | "/" | "%" | "^" => '+',
            "or" | "||" | "??" | "|" => '|',
            "and" | "&&" => '&',
            _ => '=',
        };
        let kind = node.kind_id();
        let first_class = class(node);
        let mut operands = Vec::new();
        while node.kind_id() == kind && class(node) == first_class {
            let operator = self.field_source(node, "operator").chars().next().unwrap_or('+');
            operands.push((operator, self.field(node, "right")));
            let Some(left) = self.child(node, "left") else { return Expr::Unknown };
            node = left;
        }
        operands.push(('+', self.lower(node)));
        operands.reverse();
        if first_class == '+' {
            return Expr::Arithmetic(operands);
        }
        let mut operands: Vec<Expr> = operands.into_iter().map(|(_, operand)| operand).collect();
        match first_class {
            '|' => Expr::Either(operands),
            '&' => {
                let last = operands.pop();
                Expr::Test(operands).guards(last.into_iter().collect())
            }
            _ => Expr::Test(operands),
        }
    }

    /// The text of `range`, with the `inserts` that lie in it.
    fn template(&self, range: Range<usize>, inserts: &[Node], plain: fn(&str) -> String) -> Expr {
        let literal = |range| Expr::text(&plain(self.text.get(range).unwrap_or_default()));
        let mut parts = Vec::new();
        let mut from = range.start;
        for insert in inserts {
            if from < insert.start_byte() {
                parts.push(literal(from..insert.start_byte()));
            }
            // A scanner may count the blanks before an insert as part of it.
            let source = self.source(*insert);
            let blanks = &source[..source.len() - source.trim_start().len()];
            parts.extend((!blanks.is_empty()).then(|| Expr::text(blanks)));
            parts.push(self.lower(*insert));
            from = insert.end_byte();
        }
        if parts.is_empty() {
            return literal(range);
        }
        if from < range.end {
            parts.push(literal(from..range.end));
        }
        Expr::Concat(parts)
    }
}

fn repeat(node: Node, target: Expr, collection: Expr, body: Expr) -> Expr {
    let short = node.byte_range().len() <= SHORT_LOOP_BYTES;
    Expr::For { parts: Box::new([target, collection, body]), short }
}

fn children(node: Node) -> Vec<Node> {
    let mut children: Vec<Node> = match node.named_child_count() {
        0 => return Vec::new(),
        1 => node.named_child(0).into_iter().collect(),
        _ => node.named_children(&mut node.walk()).collect(),
    };
    children.retain(|child| child.child_count() > 0 || !syntax::is_comment(*child));
    children
}

fn children_of_kind<'tree>(node: Node<'tree>, kinds: &[&str]) -> Vec<Node<'tree>> {
    children(node).into_iter().filter(|child| kinds.contains(&child.kind())).collect()
}

fn fields<'tree>(node: Node<'tree>, name: &str) -> Vec<Node<'tree>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// `node` without the one byte that opens it and the one that closes it.
fn inside(node: Node) -> Range<usize> {
    node.start_byte() + 1..node.end_byte().saturating_sub(1)
}
