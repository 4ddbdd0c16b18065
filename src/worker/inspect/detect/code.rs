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
        covers(&self.spans, offset)
    }

    pub fn block_covers(&self, offset: usize) -> bool {
        covers(&self.blocks, offset)
    }
}

fn covers(ranges: &[Range<usize>], offset: usize) -> bool {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).is_some_and(|range| range.contains(&offset))
}
