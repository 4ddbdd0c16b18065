//! Active content in a PDF. Every object must parse, and is judged by what it says. Beside that,
//! names are looked for everywhere else: in the raw bytes and in every stream that inflates.

use lopdf::Object as Value;
use memchr::memmem;

use crate::skill::Finding;
use crate::worker::inspect::decode::inflate::{PdfStreams, streams_of};
use crate::worker::pdf::{self, Object, Objects, Stream, Token};

const XFA: &str = "an XFA form, which can run scripts";
/// The keys that say where the objects of an object stream are.
const LAYOUT_KEYS: &[&str] = &["N", "First", "Filter", "DecodeParms"];

#[derive(Default)]
pub struct Reader {
    streams: PdfStreams,
}

impl Reader {
    pub fn check(&mut self, bytes: &[u8]) -> Result<(), Finding> {
        let mut starts: Vec<usize> = pdf::starts(bytes).collect();
        starts.sort_unstable();
        // From each object anew, so that the data of a stream opens no string over the next one.
        let mut from = 0;
        for &to in starts.iter().chain([&bytes.len()]) {
            refuse_active_names(&bytes[std::mem::replace(&mut from, to)..to])?;
        }
        for (_, data) in streams_of(bytes) {
            refuse_active_names(&self.streams.inflate(data)?)?;
        }

        let mut objects = Objects::of(bytes);
        let mut has_root = false;
        for start in starts {
            let object = objects.at(start)?;
            refuse_active_object(&object)?;
            has_root |= object.value.as_dict().is_ok_and(|keys| keys.has(b"Root"));
            if let Some(stream) = object.stream()? {
                self.check_packed_objects(&stream, &object.names)?;
            }
        }
        // Some writers pad a file to a whole block.
        let end = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let tail = &bytes[end.saturating_sub(1024)..end];
        if pdf::header(bytes).is_none() || !has_root || memmem::find(tail, b"%%EOF").is_none() {
            return Err(
                Finding::new(rule!("verifier.unknown-format")).because("it is not a whole PDF")
            );
        }
        Ok(())
    }

    fn check_packed_objects(&mut self, stream: &Stream, names: &[String]) -> Result<(), Finding> {
        let unread = || active("objects packed in a way that cannot be looked into");
        let keys = stream.dictionary;
        let is_declared = keys.has_type(b"ObjStm") || keys.has(b"First");
        // Some readers ask only for a count, which a colour profile has too.
        if !is_declared && !keys.has(b"N") {
            return Ok(());
        }
        let is_repeated = |key: &&str| names.iter().filter(|name| name == key).count() > 1;
        let content = match stream.filters[..] {
            _ if LAYOUT_KEYS.iter().any(is_repeated) => return Err(unread()),
            _ if stream.is_plain_flate() => self.streams.inflate(stream.data)?,
            [_, ..] if is_declared => return Err(unread()),
            _ => self.streams.unpack(stream)?,
        };
        let words = pdf::tokens(&content).filter(|(token, _)| *token != Token::Word(b"%"));
        let mut numbers = words.map(|(_, at)| str::from_utf8(&content[at]).ok()?.parse().ok());
        refuse_active_names(&content)?;
        let first = if is_declared { stream.number(b"First").ok_or_else(unread)? } else { 0 };
        let mut objects = Objects::of(&content);
        // It opens with the number and the offset of each object.
        for _ in 0..stream.number(b"N").ok_or_else(unread)? {
            let offset: usize = match (numbers.next().flatten(), numbers.next().flatten()) {
                (Some(_), Some(offset)) => offset,
                _ if is_declared => return Err(unread()),
                _ => break,
            };
            let object = objects.at(first.saturating_add(offset)).map_err(|finding| {
                finding
                    .because(format!("the PDF objects packed at byte {} do not parse", stream.at))
            })?;
            refuse_active_object(&object)?;
        }
        Ok(())
    }
}

fn refuse_active_object(object: &Object) -> Result<(), Finding> {
    let by_name = object.names.iter().find_map(|name| pdf::action_of(name));
    // A link may refer to a string that stands alone.
    let is_link = object.value.as_str().is_ok_and(is_script);
    by_name
        .or(is_link.then_some("JavaScript"))
        .or_else(|| action_in(&object.value))
        .map_or(Ok(()), |what| Err(active(what)))
}

/// What only its place gives away. The parser has bounded the depth.
fn action_in(value: &Value) -> Option<&'static str> {
    match value {
        Value::Array(items) => items.iter().find_map(action_in),
        Value::Dictionary(keys) => keys.iter().find_map(|(key, value)| match (&key[..], value) {
            // A form field's script is run whatever the type of its action.
            (b"JS", _) => Some("JavaScript"),
            (b"XFA", _) => Some(XFA),
            (b"URI", Value::String(address, _)) if is_script(address) => Some("JavaScript"),
            _ => action_in(value),
        }),
        _ => None,
    }
}

fn is_script(address: &[u8]) -> bool {
    let letters = address.iter().filter(|byte| byte.is_ascii_graphic()).map(u8::to_ascii_lowercase);
    letters.take("javascript:".len()).eq(*b"javascript:")
}

/// Any active name but one in a string, as in the text `(Plan/Launch)` or in an address.
fn refuse_active_names(bytes: &[u8]) -> Result<(), Finding> {
    let mut strings = pdf::tokens(bytes).map(|(_, at)| at).filter(|at| bytes[at.start] == b'(');
    let mut string = 0..0;
    for (at, name) in pdf::names(bytes) {
        let what = match pdf::action_of(&name) {
            Some(what) => what,
            None if name == "XFA" && opens_a_form(&bytes[at..]) => XFA,
            None => continue,
        };
        if string.end <= at {
            string = strings.find(|string| string.end > at).unwrap_or_default();
        }
        if !string.contains(&at) || bytes[string.end - 1] != b')' {
            return Err(active(what));
        }
    }
    Ok(())
}

/// Three letters do turn up by chance, but not with a value after them.
fn opens_a_form(name: &[u8]) -> bool {
    let value = name.iter().skip(1).skip_while(|byte| !pdf::ends_a_name(**byte));
    value.take(6).all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

fn active(what: &str) -> Finding {
    Finding::new(rule!("verifier.active-content")).because(format!("the PDF has {what}"))
}
