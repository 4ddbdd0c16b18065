//! Objects, parsed by `lopdf` one at a time. No reference is followed, so nothing recurses but
//! the nesting of one object, which `lopdf` ends at 100 levels.

use lopdf::content::Content;
use lopdf::{DecompressError, Dictionary};
use memchr::memmem;

use super::names::unescaped;
use super::tokens::{Token, is_space, tokens};
use crate::skill::Finding;

/// A parsed value takes over 100 bytes.
const TOKENS_OF_AN_OBJECT: usize = 1_000_000;
/// Objects may begin inside one another, so the same bytes can be read again.
const READINGS_OF_A_BYTE: usize = 4;
/// These end a list of filters, and give pixels.
const PICTURE_FILTERS: &[&[u8]] =
    &[b"DCTDecode", b"DCT", b"JPXDecode", b"JBIG2Decode", b"CCITTFaxDecode", b"CCF"];

pub struct Object<'a> {
    pub value: lopdf::Object,
    /// Every name in it. `value` keeps the last of two equal keys, and a reader may keep the first.
    pub names: Vec<String>,
    /// The offset of the keyword `stream`, and the bytes from the next line to the end of the file.
    stream: Option<(usize, &'a [u8])>,
}

pub struct Stream<'a> {
    pub at: usize,
    pub dictionary: &'a Dictionary,
    pub filters: Vec<&'a [u8]>,
    /// From the stream's first byte to the end of the file.
    pub data: &'a [u8],
}

/// The offset after each `obj` and `trailer`, be it in a string, a comment or a stream.
pub fn starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let follows_a_number = |&at: &usize| {
        let gap = bytes[..at].iter().rev().take_while(|&&byte| is_space(byte)).count();
        let (before, gap) = bytes[..at].split_at(at - gap);
        // A comment may stand between the two.
        matches!(before.last(), Some(b'0'..=b'9' | b'.' | b'+' | b'-'))
            || gap.iter().any(|byte| b"\r\n".contains(byte))
    };
    let objects = memmem::find_iter(bytes, b"obj").filter(follows_a_number).map(|at| at + 3);
    // Followed by anything else, it is only a word of some text.
    let opens_a_dictionary = |&at: &usize| {
        let rest = &bytes[at..];
        let gap = rest.iter().take_while(|&&byte| is_space(byte)).count();
        matches!(rest[gap..], [b'<', b'<', ..] | [b'%', ..])
    };
    objects.chain(memmem::find_iter(bytes, b"trailer").map(|at| at + 7).filter(opens_a_dictionary))
}

/// Reads the objects of a file or of an object stream, within a budget.
pub struct Objects<'a> {
    bytes: &'a [u8],
    allowance: usize,
}

impl<'a> Objects<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        Self { bytes, allowance: READINGS_OF_A_BYTE * bytes.len() }
    }

    /// A number or a keyword is given as null.
    pub fn at(&mut self, start: usize) -> Result<Object<'a>, Finding> {
        let unparsed = || {
            let cause = format!("the PDF object at byte {start} does not parse");
            Finding::new(rule!("verifier.unknown-format")).because(cause)
        };
        let rest = self.bytes.get(start..).ok_or_else(unparsed)?;
        let is_no_comment = |(token, _): &(Token, _)| *token != Token::Word(b"%");
        let mut words = tokens(rest).filter(is_no_comment);
        let mut object = Object { value: lopdf::Object::Null, names: Vec::new(), stream: None };
        let mut depth = 0_usize;
        let mut count = 0;
        let end = loop {
            let Some((token, range)) = words.next() else { return Err(unparsed()) };
            count += 1;
            match token {
                _ if count > TOKENS_OF_AN_OBJECT => return Err(too_costly()),
                Token::Word(b"<<" | b"[") => depth += 1,
                Token::Word(b">>" | b"]") => depth = depth.saturating_sub(1),
                Token::Word(name @ [b'/', ..]) => object.names.push(unescaped(&name[1..])),
                _ => {}
            }
            if depth == 0 {
                break range.end;
            }
        };
        let next = words.next();
        let read = next.as_ref().map_or(rest.len(), |(_, range)| range.end);
        self.allowance = self.allowance.checked_sub(read).ok_or_else(too_costly)?;
        if count == 1 {
            if let Some((Token::String(text), _)) = tokens(rest).find(is_no_comment) {
                object.value = lopdf::Object::string_literal(text);
            }
            return Ok(object);
        }
        object.value = parse(&rest[..end]).ok_or_else(unparsed)?;
        if let Some((Token::Word(word), range)) = next
            && word.starts_with(b"stream")
        {
            let data = next_line(&rest[range.start + "stream".len()..]).ok_or_else(unparsed)?;
            object.stream = Some((start + range.start, data));
        }
        Ok(object)
    }
}

/// `lopdf` reads a lone object only as the operand of an operator.
fn parse(object: &[u8]) -> Option<lopdf::Object> {
    let content = Content::decode(&[object, b" x"].concat()).ok()?;
    let [operation] = <[_; 1]>::try_from(content.operations).ok()?;
    let [value] = <[_; 1]>::try_from(operation.operands).ok()?;
    Some(value)
}

/// Readers differ on where a stream begins if anything else is on the line of its keyword.
fn next_line(bytes: &[u8]) -> Option<&[u8]> {
    match &bytes[bytes.iter().position(|&byte| byte != b' ')?..] {
        [b'\r', b'\n', data @ ..] | [b'\r' | b'\n', data @ ..] => Some(data),
        _ => None,
    }
}

fn too_costly() -> Finding {
    Finding::new(rule!("verifier.unfinished"))
        .because("the PDF's objects are too large, or overlap")
}

impl Object<'_> {
    /// Fails if the stream does not itself say how it is packed.
    pub fn stream(&self) -> Result<Option<Stream<'_>>, Finding> {
        let (Some((at, data)), Ok(dictionary)) = (self.stream, self.value.as_dict()) else {
            return Ok(None);
        };
        let filters = match dictionary.get(b"Filter") {
            // To some readers `F` names filters, and to others a file that holds the data.
            _ if dictionary.has(b"F") => None,
            Ok(lopdf::Object::Array(all)) => all.iter().map(|it| it.as_name().ok()).collect(),
            Ok(lopdf::Object::Null) | Err(_) => Some(Vec::new()),
            Ok(one) => one.as_name().ok().map(|name| vec![name]),
        };
        let filters = filters.ok_or_else(|| not_unpacked(at))?;
        Ok(Some(Stream { at, dictionary, filters, data }))
    }
}

impl Stream<'_> {
    /// Whether inflating is all that it needs.
    pub fn is_plain_flate(&self) -> bool {
        let has = |key: &[u8]| self.dictionary.get(key).is_ok_and(|it| !it.is_null());
        matches!(self.filters[..], [b"FlateDecode" | b"Fl"]) && !has(b"DecodeParms") && !has(b"DP")
    }

    /// Its bytes as they are in the file: the longer of what its length and its end mark say.
    pub fn stored(&self) -> &[u8] {
        let length = self.number(b"Length").unwrap_or(0).min(self.data.len());
        let rest = &self.data[length..];
        &self.data[..length + memmem::find(rest, b"endstream").unwrap_or(rest.len())]
    }

    pub fn number(&self, key: &[u8]) -> Option<usize> {
        usize::try_from(self.dictionary.get(key).ok()?.as_i64().ok()?).ok()
    }

    /// With every filter undone but a picture's. `None` if that makes more than `ceiling` bytes.
    pub fn unpacked(&self, ceiling: usize) -> Result<Option<Vec<u8>>, Finding> {
        let filters = self.filters.iter().take_while(|name| !PICTURE_FILTERS.contains(name));
        let filters: Vec<_> = filters.map(|name| lopdf::Object::Name(name.to_vec())).collect();
        let mut stored = self.stored().to_vec();
        if matches!(self.filters.first().copied(), Some(b"ASCII85Decode" | b"A85")) {
            // Readers skip a stray byte, where `lopdf` would stop.
            stored.retain(|byte| matches!(byte, b'!'..=b'u' | b'z' | b'~'));
        }
        let mut stream = lopdf::Stream::new(self.dictionary.clone(), stored);
        stream.dict.set("Filter", filters);
        match stream.get_plain_content_with_limit(ceiling) {
            Ok(content) => Ok(Some(content)),
            Err(lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. })) => Ok(None),
            Err(_) => Err(not_unpacked(self.at)),
        }
    }
}

fn not_unpacked(at: usize) -> Finding {
    let cause = format!("the PDF stream at byte {at} cannot be unpacked");
    Finding::new(rule!("verifier.unknown-format")).because(cause)
}
