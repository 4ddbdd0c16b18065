//! What is known of a value: as much of its text as is constant, and where its content came from.

use std::rc::Rc;

use super::assets;
use super::effects::Probe;
use super::ir::Place;
use super::strings::{FETCHED, HOLES};
use crate::worker::bytes::has;
use crate::worker::tables::{Key, SecretFile};

const MAX_PATH_BYTES: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    SecretFile(&'static SecretFile),
    Environment,
    Key(&'static Key),
    Download,
    /// A download of an installer from an established address.
    Installer,
    /// What a search of the user's own folders has found.
    Gathered,
    /// A constant that the program had to decode.
    Decoded,
    /// A file that passes only as data, such as one of git's objects.
    Unread,
    Probe(Probe),
    /// Not of a value, but of the code that runs after a long wait.
    Delay,
}

impl Source {
    pub fn is_private(self) -> bool {
        matches!(self, Self::SecretFile(_) | Self::Environment | Self::Key(_) | Self::Gathered)
    }

    /// Whether one entry of it is no longer private.
    pub fn is_mixed(self) -> bool {
        matches!(self, Self::Environment | Self::SecretFile(SecretFile { mixed: true, .. }))
    }
}

/// Each source once, with the first place that it was read. It is one word wide, since values are
/// moved all the time.
#[derive(Clone, Default, PartialEq)]
pub struct Taint(Option<Rc<Vec<(Source, Place)>>>);

impl Taint {
    pub fn of(source: Source, place: Place) -> Self {
        Self(Some(Rc::new(vec![(source, place)])))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Source, Place)> {
        self.marks().iter().copied()
    }

    fn marks(&self) -> &[(Source, Place)] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn place_of(&self, wanted: Source) -> Option<Place> {
        self.iter().find(|(source, _)| *source == wanted).map(|(_, place)| place)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn lacks_some_of(&self, other: &Self) -> bool {
        !std::ptr::eq(self.marks(), other.marks())
            && other.iter().any(|(source, _)| self.place_of(source).is_none())
    }

    /// Whether any was new. Nearly all values have no taint, so that case costs no call.
    #[inline]
    pub fn add(&mut self, other: &Self) -> bool {
        !other.is_empty() && self.add_some(other)
    }

    fn add_some(&mut self, other: &Self) -> bool {
        let grows = self.lacks_some_of(other);
        if self.is_empty() {
            self.clone_from(other);
        } else if grows {
            let new = other.iter().filter(|(source, _)| self.place_of(*source).is_none());
            self.0 = Some(Rc::new(self.iter().chain(new).collect()));
        }
        grows
    }

    pub fn only(&self, keep: impl Fn(Source) -> bool) -> Self {
        if self.iter().all(|(source, _)| keep(source)) {
            return self.clone();
        }
        let kept: Vec<_> = self.iter().filter(|(source, _)| keep(*source)).collect();
        Self((!kept.is_empty()).then(|| Rc::new(kept)))
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Shape {
    #[default]
    Plain,
    Number(i64),
    /// A list, map, class or module in the heap.
    Object(usize),
    Function(usize),
    Library(Rc<Library>),
    Environment,
    /// The text of these is a path.
    File,
    Archive,
    Folder,
    /// The text is its address.
    Connection,
}

/// Something from outside the skill. Both names are in lower case.
#[derive(PartialEq, Eq, Hash)]
pub struct Library {
    pub module: String,
    /// The last name that was asked of it.
    pub last: String,
}

#[derive(Clone, Default, PartialEq)]
pub struct Value {
    pub text: Option<Rc<str>>,
    pub taint: Taint,
    pub shape: Shape,
}

impl Value {
    pub fn of(text: &str) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }

    pub fn number(number: i64) -> Self {
        Self::of(&number.to_string()).shaped(Shape::Number(number))
    }

    pub fn from(source: Source, place: Place) -> Self {
        Self { taint: Taint::of(source, place), ..Self::default() }
    }

    /// Something unknown that is made from `values`.
    pub fn mix<'a>(values: impl IntoIterator<Item = &'a Self>) -> Self {
        values.into_iter().fold(Self::default(), |mixed, value| mixed.tainted_by(&value.taint))
    }

    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub fn tainted_by(mut self, taint: &Taint) -> Self {
        self.taint.add(taint);
        self
    }

    pub fn with_text(&self, text: &str) -> Self {
        Self::of(text).tainted_by(&self.taint)
    }

    pub fn without_text(&self) -> Self {
        Self::mix([self])
    }

    pub fn keeping(mut self, keep: impl Fn(Source) -> bool) -> Self {
        self.taint = self.taint.only(keep);
        self
    }

    /// With a hole for each part that is not known.
    pub fn text(&self) -> &str {
        match &self.text {
            Some(text) => text,
            None if self.taint.place_of(Source::Download).is_some() => "\u{fffb}",
            None => "\u{fffc}",
        }
    }

    pub fn constant(&self) -> Option<&str> {
        self.text.as_deref().filter(|text| text.is_ascii() || !text.contains(HOLES))
    }

    pub fn as_number(&self) -> Option<i64> {
        self.text.as_deref()?.trim().parse().ok()
    }

    /// Whether some line of it is, as a whole, whatever a server chose to send.
    pub fn has_fetched_line(&self) -> bool {
        let is_fetched =
            |line: &str| line.contains(FETCHED) && line.trim().trim_matches(HOLES).is_empty();
        self.text().lines().any(is_fetched)
    }

    /// One value for two that it may be. Of their texts it keeps the one that could do more harm.
    pub fn or(self, other: Self) -> Self {
        let differs = self.text != other.text || self.shape != other.shape;
        let is_worse = differs && other.harmfulness() > self.harmfulness();
        let (kept, dropped) = if is_worse { (other, self) } else { (self, other) };
        kept.tainted_by(&dropped.taint)
    }

    fn harmfulness(&self) -> u8 {
        let text = self.text.as_deref().unwrap_or_default();
        let is_path = text.len() < MAX_PATH_BYTES && text.bytes().any(|it| b"/._\\".contains(&it));
        let is_known = is_path && assets::may_be_known(text);
        let store = is_known.then(|| assets::secret_file(text)).flatten();
        match self.shape {
            _ if store.is_some() => 7 + u8::from(store.is_some_and(|store| !store.mixed)),
            _ if is_known && assets::persistence(text).is_some() => 6,
            Shape::Plain | Shape::Number(_) if self.text().starts_with(FETCHED) => 3,
            Shape::Plain | Shape::Number(_) if has(text, b"://") => 2,
            Shape::Plain | Shape::Number(_) => u8::from(text.contains(|c| !HOLES.contains(&c))),
            Shape::Library(..) => 4,
            _ => 5,
        }
    }
}
