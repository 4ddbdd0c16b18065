//! Where a Markdown text holds code.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

#[derive(Default)]
pub struct Code {
    spans: Vec<Range<usize>>,
    blocks: Vec<Range<usize>>,
}

impl Code {
    pub fn of(markdown: &str) -> Self {
        let mut code = Self::default();
        for (event, range) in Parser::new(markdown).into_offset_iter() {
            match event {
                Event::Code(_) => code.spans.push(range),
                Event::Start(Tag::CodeBlock(_)) => code.blocks.push(range),
                _ => {}
            }
        }
        code
    }

    pub fn span_covers(&self, offset: usize) -> bool {
        around(&self.spans, offset).is_some()
    }

    /// Where the code block that holds `offset` starts.
    pub fn block_around(&self, offset: usize) -> Option<usize> {
        around(&self.blocks, offset)
    }
}

fn around(ranges: &[Range<usize>], offset: usize) -> Option<usize> {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).filter(|range| range.contains(&offset)).map(|range| range.start)
}
