//! From the tree of blocks back to text.

use super::{Block, Node, leaves};

pub fn document(nodes: &[Node]) -> String {
    let mut writer = Writer::default();
    writer.nodes(nodes);
    writer.text
}

#[derive(Default)]
struct Writer {
    text: String,
    /// What starts each line inside the open containers.
    margin: String,
    /// The same for the next line alone, where that opens a container.
    opening: Option<String>,
}

impl Writer {
    fn nodes(&mut self, nodes: &[Node]) {
        for (index, Node { gap, indent, outdented, block }) in nodes.iter().enumerate() {
            if *gap && index > 0 {
                self.lines("");
            }
            let indent = " ".repeat(*indent);
            match block {
                Block::Heading { level, text } => {
                    self.lines(
                        format!("{indent}{} {}", "#".repeat(*level), text.to_markdown())
                            .trim_end_matches(' '),
                    );
                }
                Block::Underlined { text, line } => {
                    self.lines(&format!("{indent}{}\n{line}", text.to_markdown()))
                }
                Block::Paragraph(text) => {
                    self.paragraph(&(indent + &text.to_markdown()), *outdented)
                }
                Block::Table(rows) => rows
                    .iter()
                    .for_each(|row| self.lines(&format!("{indent}{}", row.to_markdown()))),
                Block::Tags(source) | Block::Rule(source) => self.lines(&(indent + source)),
                Block::Definition { label, address } => {
                    self.lines(&format!("[{label}]: {address}"))
                }
                Block::Fenced { fence, info, code, closed } => {
                    self.within(&indent, &indent, |this| {
                        this.lines(&format!(
                            "{fence}{}{info}",
                            if info.starts_with('~') { " " } else { "" }
                        ));
                        code.lines()
                            .chain(closed.then_some(fence.as_str()))
                            .for_each(|line| this.lines(line));
                    })
                }
                Block::Indented(code) => self
                    .within("    ", "    ", |this| code.lines().for_each(|line| this.lines(line))),
                Block::Quote { tight, nodes } => {
                    let mark = indent + if *tight { ">" } else { "> " };
                    self.within(&mark, &mark, |this| this.nodes(nodes));
                }
                Block::Item { marker, nodes } => {
                    let marker = indent + marker;
                    self.within(&marker, &" ".repeat(marker.len()), |this| this.content(nodes));
                }
                Block::Footnote { label, nodes } => {
                    self.within(&format!("[^{label}]: "), "    ", |this| this.nodes(nodes))
                }
            }
        }
    }

    fn paragraph(&mut self, text: &str, outdented: usize) {
        let inside = text.split('\n').count().saturating_sub(outdented).max(1);
        for (index, line) in text.split('\n').enumerate() {
            if index >= inside && leaves::continues_lazily(line) {
                self.text.extend([line, "\n"]);
            } else {
                self.lines(line);
            }
        }
    }

    /// An indent on the marker's own line would move the item's margin.
    fn content(&mut self, nodes: &[Node]) {
        if nodes.first().is_some_and(|first| first.indent > 0) {
            self.lines("");
        }
        self.nodes(nodes);
    }

    /// Runs `write` with `first` before its first line and `rest` before the others.
    fn within(&mut self, first: &str, rest: &str, write: impl FnOnce(&mut Self)) {
        let outer = self.margin.len();
        self.opening = Some(self.opening.take().unwrap_or_else(|| self.margin.clone()) + first);
        self.margin.push_str(rest);
        write(self);
        if self.opening.is_some() {
            self.lines("");
        }
        self.margin.truncate(outer);
    }

    fn lines(&mut self, text: &str) {
        for line in text.split('\n') {
            let opening = self.opening.take();
            let margin = opening.as_deref().unwrap_or(&self.margin);
            self.text.push_str(if line.is_empty() { margin.trim_end() } else { margin });
            self.text.push_str(line);
            self.text.push('\n');
        }
    }
}
