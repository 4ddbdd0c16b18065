//! Evaluates an expression: the choice by its kind, and blocks, branches, loops and returns.

use std::mem::{replace, take};
use std::rc::Rc;

use super::super::ir::Expr;
use super::super::strings;
use super::super::value::{Source, Value};
use super::{Context, Interpreter, heap};

impl Interpreter<'_> {
    /// The value of `expr`. Each evaluation is charged for here.
    pub(super) fn eval(&mut self, expr: &Expr) -> Value {
        let value = self.nested(|interpreter| interpreter.step(expr));
        // Whoever takes a text is likely to read it.
        self.spend_bytes(value.text.as_ref().map_or(0, |text| text.len() / 4));
        value
    }

    fn step(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Unknown => Value::default(),
            Expr::Text(text) => self.literal(text),
            Expr::Number(number) => Value::number(*number),
            Expr::Name(name) => self.name(name),
            Expr::Variable(name, place) => self.shell_variable(name, *place),
            Expr::Environment(place) => heap::environment(*place),
            Expr::Member(parts, place) => self.eval_member(parts, *place),
            Expr::Concat(parts) => self.eval_concat(parts),
            Expr::Arithmetic(operands) => self.eval_arithmetic(operands),
            Expr::List(items) => self.eval_list(items),
            Expr::Spread(inner) => self.eval(inner),
            Expr::Map(entries) => self.eval_map(entries),
            Expr::Either(choices) => self.eval_either(choices),
            Expr::Test(operands) => self.eval_test(operands),
            Expr::Call(call, place) => self.eval_call(&call.callee, &call.arguments, *place),
            Expr::Function(function) => self.close_over(function),
            Expr::Class(bases, body) => self.eval_class(bases, body),
            Expr::Assign { sides, local } => self.eval_assign(sides, *local),
            Expr::Append(sides) => self.eval_append(sides),
            Expr::Block(steps) => self.eval_block(steps),
            Expr::Snippet(body) => {
                self.enter(self.context, |interpreter| drop(interpreter.eval(body))).0
            }
            Expr::If(test, branches) => self.eval_if(test, branches),
            Expr::For { parts, short } => self.eval_for(parts, *short),
            Expr::Return(value) => self.eval_return(value),
            Expr::Command(words, place) => self.eval_command(words, *place),
            Expr::Emit(value) => self.eval_emit(value),
            Expr::Capture(body) => self.eval_capture(body),
            Expr::Pipeline(stages) => self.eval_pipeline(stages),
            Expr::Redirect(how, parts, place) => self.eval_redirect(*how, parts, *place),
        }
    }

    fn literal(&mut self, text: &Rc<str>) -> Value {
        if let Some(filled) = self.fill_holes(text) {
            return filled;
        }
        if strings::may_be_random(text)
            && self.literals.insert(text.clone())
            && let entropy @ 1.. = strings::entropy(text)
        {
            let signals = &mut self.results.signals;
            signals.string_entropy = signals.string_entropy.max(entropy);
            signals.encoded_literals += u32::from(strings::looks_encoded(text));
        }
        Value { text: Some(text.clone()), ..Value::default() }
    }

    /// With each spread laid out.
    pub(super) fn eval_all(&mut self, exprs: &[Expr]) -> Vec<Value> {
        let mut values = Vec::with_capacity(exprs.len());
        exprs.iter().for_each(|expr| self.eval_onto(&mut values, expr));
        values
    }

    pub(super) fn eval_onto(&mut self, values: &mut Vec<Value>, expr: &Expr) {
        let value = self.eval(expr);
        match expr {
            Expr::Spread(_) => values.extend(self.spread(value)),
            _ => values.push(value),
        }
    }

    fn eval_block(&mut self, steps: &[Expr]) -> Value {
        let old = self.heap.len();
        steps.iter().fold(Value::default(), |_, step| {
            self.collect_garbage(old);
            self.eval(step)
        })
    }

    fn eval_concat(&mut self, parts: &[Expr]) -> Value {
        let parts = self.eval_all(parts);
        self.concat(&parts, "")
    }

    fn eval_arithmetic(&mut self, operands: &[(char, Expr)]) -> Value {
        let mut total = None;
        for (operator, operand) in operands {
            let right = self.eval(operand);
            total = Some(match total {
                Some(left) => self.operate(left, *operator, right),
                None => right,
            });
        }
        total.unwrap_or_default()
    }

    fn eval_list(&mut self, items: &[Expr]) -> Value {
        let items = self.eval_all(items);
        self.list(items)
    }

    fn eval_either(&mut self, choices: &[Expr]) -> Value {
        let choices = self.eval_all(choices);
        self.any_of(choices)
    }

    fn eval_test(&mut self, operands: &[Expr]) -> Value {
        Value::mix(&self.eval_all(operands)).keeping(|source| matches!(source, Source::Probe(_)))
    }

    fn eval_if(&mut self, test: &Expr, branches: &[Expr]) -> Value {
        let asked = self.eval(test).taint.only(|source| matches!(source, Source::Probe(_)));
        let conditions = self.conditions.clone();
        let had_exited = take(&mut self.has_exited);
        self.conditions.add(&asked);
        let mut results = Vec::new();
        for branch in branches {
            let first = self.undo.len();
            self.branches += 1;
            results.push(self.eval(branch));
            self.branches -= 1;
            if self.undo.len() > first {
                self.merge_since(first);
            }
        }
        // What follows an early exit depends on the test as much as the branches do.
        if !self.has_exited {
            self.conditions = conditions;
        }
        self.has_exited |= had_exited;
        self.any_of(results).tainted_by(&asked)
    }

    fn eval_for(&mut self, [target, collection, body]: &[Expr; 3], short: bool) -> Value {
        let collection = self.eval(collection);
        let results = self.for_each(collection, short, |interpreter, item| {
            interpreter.assign(target, item, true);
            interpreter.eval(body)
        });
        self.list(results)
    }

    /// Evaluates `body` for each item of a short, known collection, or else once for any item.
    pub(super) fn for_each(
        &mut self,
        collection: Value,
        short: bool,
        mut body: impl FnMut(&mut Self, Value) -> Value,
    ) -> Vec<Value> {
        match (short && !self.is_unrolling).then(|| self.sequence(&collection)).flatten() {
            Some(items) if !items.is_empty() => {
                self.is_unrolling = true;
                let results = items.into_iter().map(|item| body(self, item)).collect();
                self.is_unrolling = false;
                results
            }
            _ => {
                let item = self.any_item(collection);
                vec![body(self, item)]
            }
        }
    }

    fn eval_return(&mut self, value: &Expr) -> Value {
        let value = self.eval(value);
        self.returned.push(value);
        self.has_exited = true;
        Value::default()
    }

    /// Runs the body of a function or a file. Gives what it returns, and what it prints.
    pub(super) fn enter(
        &mut self,
        context: Context,
        body: impl FnOnce(&mut Self),
    ) -> (Value, Value) {
        let outer = (replace(&mut self.context, context), self.conditions.clone(), self.has_exited);
        let returned = take(&mut self.returned);
        let output = self.capture(body);
        (self.context, self.conditions, self.has_exited) = outer;
        let returned = replace(&mut self.returned, returned);
        (self.any_of(returned), output)
    }
}
