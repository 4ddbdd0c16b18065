//! Taking pieces out of the source without joining what is left.

use std::ops::Range;

use super::Removed;
use crate::skill::Carrier;
use crate::worker::rebuild::seam::Seam;

/// Parts its neighbours in the source, and shows nothing on a page.
pub const EMPTY_COMMENT: &str = "<!---->";

pub struct Cut {
    pub range: Range<usize>,
    pub carrier: Carrier,
    pub piece: Piece,
}

/// Of adjacent pieces, the greatest decides what takes their place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece {
    Title,
    Attribute,
    /// An entity for an invisible character.
    Character,
    /// A comment, an element or a link.
    Whole,
}

/// `text` without the cuts. One that lies inside an earlier one goes with it.
pub fn apply(text: &str, mut cuts: Vec<Cut>, removed: Removed) -> Result<String, String> {
    cuts.sort_by_key(|cut| (cut.range.start, std::cmp::Reverse(cut.range.end)));
    let mut cuts = cuts.into_iter().peekable();
    let mut kept = String::with_capacity(text.len());
    let mut at = 0;
    while let Some(first) = cuts.peek() {
        kept.push_str(&text[at..first.range.start]);
        at = first.range.start;
        let mut greatest = first.piece;
        while let Some(Cut { range, carrier, piece }) = cuts.next_if(|cut| cut.range.start <= at) {
            if range.end > at {
                removed(carrier, &text[at..range.end]);
                (at, greatest) = (range.end, greatest.max(piece));
            }
        }
        let filling = filling(greatest, &Seam::between(&kept, &text[at..]))?;
        kept.push_str(filling);
    }
    Ok(kept + &text[at..])
}

fn filling(piece: Piece, seam: &Seam) -> Result<&'static str, String> {
    let last = seam.last();
    let next = seam.next();
    let ends_a_word = !last.is_whitespace() && last != '>';
    let begins_a_word = !next.is_whitespace() && next != '<';
    Ok(match piece {
        Piece::Title => "",
        Piece::Attribute if next.is_whitespace() || matches!(next, '/' | '>') => "",
        Piece::Attribute => " ",
        // Whoever strips comments later on would complete the tag.
        _ if seam.splits_a_tag() => return Err("hidden text splits the name of a tag".into()),
        _ if seam.makes_syntax() => EMPTY_COMMENT,
        Piece::Whole if ends_a_word && begins_a_word => EMPTY_COMMENT,
        Piece::Whole | Piece::Character => "",
    })
}
