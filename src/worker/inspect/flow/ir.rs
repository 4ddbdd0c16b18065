//! The intermediate representation, to which every language is lowered. It keeps only what moves
//! data.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashSet;

use crate::worker::formats::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    Bash,
    Python,
    JavaScript,
    TypeScript,
    PowerShell,
}

impl Dialect {
    pub fn of(language: Language) -> Self {
        match language {
            Language::Bash => Self::Bash,
            Language::Python => Self::Python,
            Language::JavaScript => Self::JavaScript,
            Language::TypeScript | Language::Tsx => Self::TypeScript,
        }
    }

    /// From the name of an interpreter, or the tag of a fence.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "fish" => Self::Bash,
            "py" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" | "javascript" => Self::JavaScript,
            "ts" | "typescript" => Self::TypeScript,
            "powershell" | "pwsh" | "ps" | "psm" => Self::PowerShell,
            _ => Self::of(Language::run_by(name)?),
        })
    }

    pub fn is_shell(self) -> bool {
        matches!(self, Self::Bash | Self::PowerShell)
    }
}

/// Bytes of one of the package's documents. It is small, since every `Expr` has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    document: u32,
    start: u32,
    end: u32,
}

impl Place {
    pub fn new(document: usize, range: Range<usize>) -> Self {
        let [document, start, end] =
            [document, range.start, range.end].map(|it| it.try_into().unwrap_or(u32::MAX));
        Self { document, start, end }
    }

    pub fn document(self) -> usize {
        self.document as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub enum Expr {
    Unknown,
    Text(Rc<str>),
    Number(i64),
    /// If nothing binds it, it names a built-in.
    Name(Rc<str>),
    /// A shell's name. If nothing binds it, it comes from the environment.
    Variable(Rc<str>, Place),
    Environment(Place),
    Member(Box<[Expr; 2]>, Place),
    Concat(Vec<Expr>),
    /// Operands from left to right, each with the operator before it.
    Arithmetic(Vec<(char, Expr)>),
    List(Vec<Expr>),
    Spread(Box<Expr>),
    Map(Vec<(Expr, Expr)>),
    /// Any one of these.
    Either(Vec<Expr>),
    /// A comparison: it tells of its operands, and does not hold them.
    Test(Vec<Expr>),
    Call(Box<Call>, Place),
    Function(Rc<Function>),
    /// Its bases, and its body.
    Class(Box<[Expr]>, Box<Expr>),
    /// Target and value. A local one binds in the present scope, whatever lies outside it.
    Assign {
        sides: Box<[Expr; 2]>,
        local: bool,
    },
    /// Target, and what is added to it.
    Append(Box<[Expr; 2]>),
    Block(Vec<Expr>),
    /// A snippet. It shares its names with the others, but not its exits.
    Snippet(Box<Expr>),
    /// A test, and the branches that depend on it.
    If(Box<Expr>, Box<[Expr]>),
    /// Target, collection and body. Only a short one is followed item by item.
    For {
        parts: Box<[Expr; 3]>,
        short: bool,
    },
    Return(Box<Expr>),
    Command(Box<[Expr]>, Place),
    /// Adds a value to the standard output.
    Emit(Box<Expr>),
    /// The standard output of what it holds.
    Capture(Box<Expr>),
    Pipeline(Vec<Expr>),
    /// Body and target.
    Redirect(Redirection, Box<[Expr; 2]>, Place),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Redirection {
    FromFile,
    FromText,
    ToFile,
}

pub struct Call {
    pub callee: Expr,
    pub arguments: Box<[Argument]>,
}

pub struct Argument {
    pub name: Option<Rc<str>>,
    pub value: Expr,
}

pub struct Function {
    /// Each target with its default.
    pub parameters: Vec<(Expr, Expr)>,
    pub body: Expr,
}

impl Expr {
    pub fn text(text: &str) -> Self {
        Self::Text(shared(text))
    }

    pub fn name(name: &str) -> Self {
        Self::Name(shared(name))
    }

    pub fn index(self, key: Self, place: Place) -> Self {
        Self::Member(Box::new([self, key]), place)
    }

    pub fn member(self, name: &str, place: Place) -> Self {
        self.index(Self::text(name), place)
    }

    pub fn call(self, arguments: impl IntoIterator<Item = Self>, place: Place) -> Self {
        let arguments = arguments.into_iter().map(|value| Argument { name: None, value });
        Self::Call(Box::new(Call { callee: self, arguments: arguments.collect() }), place)
    }

    pub fn method<const N: usize>(self, name: &str, arguments: [Self; N], place: Place) -> Self {
        self.member(name, place).call(arguments, place)
    }

    pub fn import(module: Self, place: Place) -> Self {
        Self::name("__import__").call([module], place)
    }

    pub fn assign(self, value: Self, local: bool) -> Self {
        Self::Assign { sides: Box::new([self, value]), local }
    }

    pub fn append(self, value: Self) -> Self {
        Self::Append(Box::new([self, value]))
    }

    pub fn guards(self, branches: Vec<Self>) -> Self {
        Self::If(Box::new(self), branches.into())
    }

    pub fn function(parameters: Vec<(Self, Self)>, body: Self) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }

    pub fn emitted(self) -> Self {
        Self::Emit(Box::new(self))
    }

    pub fn captured(self) -> Self {
        Self::Capture(Box::new(self))
    }

    pub fn returned(self) -> Self {
        Self::Return(Box::new(self))
    }

    pub fn spread(self) -> Self {
        Self::Spread(Box::new(self))
    }

    pub fn redirected(self, how: Redirection, target: Self, place: Place) -> Self {
        Self::Redirect(how, Box::new([self, target]), place)
    }
}

/// One copy of each word, since a program repeats its names many times over.
fn shared(text: &str) -> Rc<str> {
    const LONGEST_WORD: usize = 32;
    thread_local! {
        static WORDS: RefCell<HashSet<Rc<str>>> = RefCell::default();
    }
    if text.len() > LONGEST_WORD {
        return text.into();
    }
    WORDS.with_borrow_mut(|words| {
        words.get(text).cloned().unwrap_or_else(|| {
            let word = Rc::from(text);
            words.insert(Rc::clone(&word));
            word
        })
    })
}
