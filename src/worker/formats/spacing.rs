//! Spacing between tokens. The author's lines are kept, so output is never much larger than input.

/// What lies between two tokens.
#[derive(Clone, Copy, Default)]
pub struct Gap {
    line_breaks: usize,
    /// Width since the last line break.
    columns: usize,
    /// This line has a comment and no token, so it goes altogether.
    comment_line: bool,
}

impl Gap {
    pub fn add_space(&mut self, space: &str) {
        for character in space.chars() {
            match character {
                '\n' => {
                    self.line_breaks += usize::from(!self.comment_line);
                    (self.columns, self.comment_line) = (0, false);
                }
                '\t' => self.columns += 2,
                _ => self.columns += 1,
            }
        }
    }

    /// A comment parts its neighbours as a space does.
    pub fn add_comment(&mut self) {
        self.comment_line = self.line_breaks > 0;
        self.columns += 1;
    }

    /// Writes at most one blank line and an indent that fits `depth`, or else at most one space.
    pub fn write(self, output: &mut String, depth: usize) {
        if output.is_empty() {
            return;
        }
        let widest = if self.line_breaks > 0 { 2 * depth } else { 1 };
        output.extend(std::iter::repeat_n('\n', self.line_breaks.min(2)));
        output.extend(std::iter::repeat_n(' ', self.columns.min(widest)));
    }
}
