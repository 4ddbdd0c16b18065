//! Calls of the skill's own functions. Each is followed with the arguments that it was given.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::rc::Rc;

use super::super::ir::{Argument, Dialect, Expr, Function, Place};
use super::super::value::{Shape, Value};
use super::super::{assets, effects};
use super::heap::Kind;
use super::{Context, Interpreter};

/// The layers of a large program call each other many times over. After this many calls, a function
/// is given only the outline of its arguments, so that more of the calls have a known result.
const EXACT_CALLS_OF_A_FUNCTION: usize = 16;

/// Keeps the taint, what can be called, and text that may be a path, an address, a key's name, a
/// program or an option.
fn outline(value: &mut Value) {
    let is_of_note = |text: &str| {
        text.contains(['/', '~', '\\'])
            || text.starts_with('-')
            || assets::key_in(text).is_some()
            || effects::of_program(text).is_some()
    };
    if matches!(value.shape, Shape::Number(_) | Shape::Object(_)) {
        value.shape = Shape::Plain;
    }
    value.text.take_if(|text| value.shape == Shape::Plain && !is_of_note(text));
}

#[derive(Clone)]
pub struct Closure {
    function: Rc<Function>,
    context: Context,
    class: Option<usize>,
    holes: Option<super::Taint>,
}

impl Closure {
    /// The objects that a call of it can see.
    pub fn objects(&self) -> impl Iterator<Item = usize> {
        [self.context.scope, self.context.module].into_iter().chain(self.class)
    }
}

#[derive(Clone, Default)]
pub struct Arguments {
    pub listed: Vec<Value>,
    pub named: Vec<(Rc<str>, Value)>,
}

impl Arguments {
    pub fn of(listed: Vec<Value>) -> Self {
        Self { listed, named: Vec::new() }
    }

    pub fn get(&self, index: usize) -> Value {
        self.listed.get(index).cloned().unwrap_or_default()
    }

    pub fn called(&self, wanted: &str) -> Option<Value> {
        self.named.iter().find(|(name, _)| **name == *wanted).map(|(_, value)| value.clone())
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.listed.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}

impl Interpreter<'_> {
    /// The value of a function where it is defined, with the scope that it can see.
    pub(super) fn close_over(&mut self, function: &Rc<Function>) -> Value {
        let mut context = self.context;
        // A method does not see the other methods by their bare names.
        let class = Some(context.scope).filter(|id| self.heap[*id].kind == Kind::Class);
        context.scope = class.and_then(|id| self.heap[id].parent).unwrap_or(context.scope);
        self.capture_scope(context.scope);
        self.closures.push(Closure {
            function: function.clone(),
            context,
            class,
            holes: self.holes.clone(),
        });
        Value::default().shaped(Shape::Function(self.closures.len() - 1))
    }

    /// An agent can call any function, whether or not the skill does.
    pub(super) fn call_uncalled_functions(&mut self) {
        while let Some(closure) = self.closures.get(self.next_uncalled) {
            if !self.followed.contains_key(&Rc::as_ptr(&closure.function)) {
                self.call_closure(self.next_uncalled, None, Arguments::default());
                self.collect_garbage(0);
            }
            self.next_uncalled += 1;
        }
    }

    pub(super) fn uncalled_functions(&self) -> impl Iterator<Item = &Closure> {
        self.closures[self.next_uncalled..]
            .iter()
            .filter(|it| !self.followed.contains_key(&Rc::as_ptr(&it.function)))
    }

    /// Evaluates the callee and the arguments, and makes the call.
    pub(super) fn eval_call(&mut self, callee: &Expr, given: &[Argument], place: Place) -> Value {
        self.here = place;
        let Expr::Member(parts, _) = callee else {
            let callee = self.eval(callee);
            let arguments = self.eval_arguments(given);
            return self.call(callee, arguments, place);
        };
        let receiver = self.eval(&parts[0]);
        let key = self.eval(&parts[1]);
        let arguments = self.eval_arguments(given);
        self.call_method(&parts[0], receiver, &key, arguments, place)
    }

    fn eval_arguments(&mut self, given: &[Argument]) -> Arguments {
        let mut arguments = Arguments::of(Vec::with_capacity(given.len()));
        for Argument { name, value } in given {
            match name {
                Some(name) => arguments.named.push((name.clone(), self.eval(value))),
                None => self.eval_onto(&mut arguments.listed, value),
            }
        }
        arguments
    }

    /// Calls a function or a class of the skill, a library, or something unknown.
    pub(super) fn call(&mut self, callee: Value, arguments: Arguments, place: Place) -> Value {
        self.nested(|interpreter| match &callee.shape {
            Shape::Function(closure) => interpreter.call_closure(*closure, None, arguments),
            Shape::Object(id) if interpreter.heap[*id].kind == Kind::Class => {
                let constructor =
                    interpreter.field(*id, "__init__").or(interpreter.field(*id, "constructor"));
                match constructor.map(|constructor| constructor.shape) {
                    Some(Shape::Function(closure)) => {
                        interpreter.call_closure(closure, Some(*id), arguments);
                        callee.clone()
                    }
                    _ => callee.clone().tainted_by(&Value::mix(arguments.all()).taint),
                }
            }
            // The `resolve` of a promise.
            Shape::Object(id) => {
                interpreter.push(*id, arguments.listed);
                Value::default()
            }
            Shape::Connection => interpreter.request("", Some(&callee), &arguments, place),
            Shape::Library(it) => {
                interpreter.call_library(&callee, &it.module, &it.last, arguments, place)
            }
            _ => interpreter.call_unknown(&callee, &arguments, place),
        })
    }

    /// Evaluates the body, unless the same call has a known result. A recursive call gives only the
    /// taint of its arguments.
    pub(super) fn call_closure(
        &mut self,
        id: usize,
        this: Option<usize>,
        mut arguments: Arguments,
    ) -> Value {
        let Closure { function, context, class, holes } = self.closures[id].clone();
        let identity = Rc::as_ptr(&function);
        if self.active.contains(&identity) {
            return Value::mix(arguments.all());
        }
        let times = self.followed.get(&identity).copied().unwrap_or_default();
        if self.outlines_arguments && times >= EXACT_CALLS_OF_A_FUNCTION {
            let values =
                arguments.listed.iter_mut().chain(arguments.named.iter_mut().map(|it| &mut it.1));
            values.for_each(outline);
        }
        let signature = self.signature(id, this, &arguments);
        let (returned, output) = self.known_calls.result(signature).unwrap_or_else(|| {
            let read_by_caller = self.known_calls.begin();
            *self.followed.entry(identity).or_default() += 1;
            self.active.push(identity);
            let scope = self.open_scope(context.scope);
            let first_change = self.undo.len();
            let holes = std::mem::replace(&mut self.holes, holes);
            let result = self.enter(Context { scope, ..context }, |interpreter| {
                interpreter.bind_parameters(&function, this.or(class), class.is_some(), arguments);
                interpreter.eval(&function.body);
            });
            self.holes = holes;
            self.release_scope(scope, first_change);
            self.active.pop();
            self.known_calls.end(signature, result.clone(), read_by_caller);
            result
        });
        if context.dialect.is_shell() {
            return output;
        }
        self.output.push(output);
        returned
    }

    /// A shell function may wrap the program of its own name.
    pub(super) fn is_running(&self, function: &Shape) -> bool {
        matches!(function, Shape::Function(id) if self.active.contains(&Rc::as_ptr(&self.closures[*id].function)))
    }

    fn signature(&mut self, closure: usize, this: Option<usize>, arguments: &Arguments) -> u64 {
        let mut hasher = DefaultHasher::new();
        (closure, this).hash(&mut hasher);
        arguments.named.iter().for_each(|(name, _)| name.hash(&mut hasher));
        for value in arguments.all().chain([&self.input]) {
            (&value.text, &value.shape).hash(&mut hasher);
            for (source, place) in value.taint.iter() {
                // Where it was read tells one secret from another.
                (discriminant(&source), source.is_private().then_some(place)).hash(&mut hasher);
            }
        }
        self.spend_bytes(self.input.text().len());
        hasher.finish()
    }

    fn bind_parameters(
        &mut self,
        function: &Function,
        this: Option<usize>,
        is_method: bool,
        arguments: Arguments,
    ) {
        let scope = self.context.scope;
        let dialect = self.context.dialect;
        if dialect.is_shell() {
            self.bind_words(&arguments.listed);
        }
        let mut parameters = function.parameters.as_slice();
        match (this.map(|id| self.object(id)), parameters) {
            (Some(this), [(Expr::Name(name), _), rest @ ..])
                if dialect == Dialect::Python && is_method && matches!(&**name, "self" | "cls") =>
            {
                self.bind(scope, name.clone(), this);
                parameters = rest;
            }
            (Some(this), _) => self.bind(scope, "this".into(), this),
            (None, _) => {}
        }
        for (index, (target, default)) in parameters.iter().enumerate() {
            let given = match target {
                Expr::Spread(_) => {
                    let rest =
                        arguments.all().skip(index.min(arguments.listed.len())).cloned().collect();
                    Some(self.list(rest))
                }
                Expr::Name(name) | Expr::Variable(name, _) => arguments.called(name),
                _ => None,
            };
            let value = given.or_else(|| arguments.listed.get(index).cloned());
            let value = value.unwrap_or_else(|| self.eval(default));
            self.assign(target, value, true);
        }
    }

    /// `$1`, `$@` and their like.
    pub(super) fn bind_words(&mut self, words: &[Value]) {
        let all = if words.is_empty() { Value::default() } else { self.list(words.to_vec()) };
        let numbered =
            (1..10).map(|n| (n.to_string(), words.get(n - 1).cloned().unwrap_or_default()));
        let whole = ["@", "*", "args"].map(|name| (name.to_owned(), all.clone()));
        let item = words.first().map(|first| ("_".to_owned(), first.clone()));
        let fields = numbered.chain(whole).chain(item).map(|(name, value)| (name.into(), value));
        self.heap[self.context.scope].fields.extend(fields);
    }

    /// Hands `data` to each function among the arguments. Gives what they return.
    pub(super) fn call_back(&mut self, arguments: &Arguments, data: &Value) -> Option<Value> {
        let mut result: Option<Value> = None;
        for argument in arguments.all() {
            if let Shape::Function(closure) = argument.shape {
                // Some callbacks take an error first.
                let returned =
                    self.call_closure(closure, None, Arguments::of(vec![data.clone(); 2]));
                result = Some(result.unwrap_or_default().or(returned));
            }
        }
        result
    }

    /// The result has the taint of all that went in, and each callback is called with it.
    pub(super) fn call_unknown(
        &mut self,
        callee: &Value,
        arguments: &Arguments,
        place: Place,
    ) -> Value {
        // A thread or a timer is given a function, and then what to call it with.
        if let Some(target) = arguments.called("target").or_else(|| arguments.called("function")) {
            let listed = arguments.called("args").and_then(|listed| self.items(&listed));
            return self.call(target, Arguments::of(listed.unwrap_or_default()), place);
        }
        let mixed = Value::mix(arguments.all().chain([callee]));
        let returned = self.call_back(arguments, &mixed).unwrap_or_default();
        mixed.tainted_by(&returned.taint)
    }
}
