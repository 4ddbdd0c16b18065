//! The block between `---` lines that opens a Markdown file.

use serde_json::{Map, Value};

use crate::worker::formats::yaml::{self, YamlError};

pub type Fields = Map<String, Value>;

pub struct Block<'a> {
    /// What follows the opening dashes. Some agents take it for a language, and run it.
    pub tag: &'a str,
    pub yaml: &'a str,
    /// Where `yaml` begins.
    start: usize,
    /// Where the Markdown begins.
    pub body_start: usize,
}

pub fn split(text: &str) -> Option<Block<'_>> {
    let lead = text.len() - text.trim_start().len();
    let mut lines = text[lead..].split_inclusive('\n');
    let opening = lines.next()?;
    let tag = opening.strip_prefix("---")?.trim();
    if tag.starts_with('-') {
        return None;
    }
    let start = lead + opening.len();
    let mut end = start;
    for line in lines {
        if line.trim_end() == "---" {
            let yaml = &text[start..end];
            let body_start = end + line.len();
            // With no key in it, this is a passage between two rules.
            let passage = tag.is_empty() && !yaml.trim().is_empty() && !yaml.contains(':');
            return (!passage).then_some(Block { tag, yaml, start, body_start });
        }
        end += line.len();
    }
    None
}

/// The same page with another `name`, and nothing else changed. `name` needs no escaping.
pub fn with_name(text: &str, name: &str) -> String {
    let line = format!("name: \"{name}\"\n");
    let Some(Block { yaml, start, .. }) = split(text) else {
        return format!("---\n{line}---\n\n{text}");
    };
    let keys = top_level(yaml);
    let mut new_yaml =
        yaml[..yaml.len() - keys.iter().map(|it| it.1.len()).sum::<usize>()].to_owned();
    let mut line = Some(line);
    for (key, source) in keys {
        if key.eq_ignore_ascii_case("name") {
            new_yaml.extend(line.take());
            // Its value may go on in indented lines.
            let rest = source.split_inclusive('\n').skip(1);
            new_yaml.extend(rest.skip_while(|it| it.starts_with([' ', '\t'])));
        } else {
            new_yaml += source;
        }
    }
    [&text[..start], &line.unwrap_or_default(), &new_yaml, &text[start + yaml.len()..]].concat()
}

impl Block<'_> {
    /// Where the closing dashes were forgotten and a later rule stands in for them, the block
    /// without the paragraphs that it swallowed.
    pub fn without_stray_paragraphs(self) -> Self {
        let is_prose = |paragraph: &str| {
            let mut lines =
                paragraph.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
            lines.next().is_some_and(|line| {
                line.starts_with(char::is_alphanumeric) && key_of(line).is_none()
            })
        };
        let paragraphs: Vec<&str> = self.yaml.split_inclusive("\n\n").collect();
        let first = paragraphs.iter().skip(1).position(|paragraph| is_prose(paragraph));
        let Some(first) = first.filter(|_| yaml::parse(self.yaml).is_err()) else { return self };
        // A heading above it looks like a comment.
        let kept = paragraphs[..=first].iter().rposition(|paragraph| !paragraph.starts_with('#'));
        let end: usize =
            paragraphs.iter().take(kept.map_or(0, |last| last + 1)).map(|it| it.len()).sum();
        Self { yaml: &self.yaml[..end], body_start: self.start + end, ..self }
    }

    /// The fields as a lenient agent reads them: one bad value does not spoil the others.
    /// Fails only for YAML that is built to exhaust a parser.
    pub fn fields(&self) -> Result<Fields, YamlError> {
        let mut fields = match yaml::parse(self.yaml) {
            Ok(Value::Object(fields)) => fields,
            Err(error @ YamlError::Budget(_)) => return Err(error),
            _ => self.fields_one_by_one()?,
        };
        // These two grant nothing, so they may be read in a letter case that agents pass over.
        for key in ["name", "description"] {
            let written = fields.keys().find(|it| it.eq_ignore_ascii_case(key)).cloned();
            if let Some(written) = written.filter(|_| !fields.contains_key(key)) {
                let value = fields.shift_remove(&written).unwrap_or_default();
                fields.insert(key.into(), value);
            }
        }
        // YAML takes `#launches` for a comment, but people put a space after the mark of one.
        let description = top_level(self.yaml).into_iter().find(|(key, _)| *key == "description");
        if let Some(value) = description.map(|(_, source)| value_of(source).trim())
            && value.starts_with(char::is_alphanumeric)
            && value.split(" #").nth(1).is_some_and(|it| it.starts_with(char::is_alphanumeric))
            && !value.lines().any(|line| line.trim_start().starts_with('#'))
        {
            let words = value.split(" # ").next().unwrap_or(value);
            fields.insert("description".into(), plain_words(words).into());
        }
        // OpenClaw reads this key as JSON5, whose comments YAML would take for keys.
        if let Some((key, source)) =
            top_level(self.yaml).into_iter().find(|(key, _)| *key == "metadata")
        {
            let quoted = fields.get(key).and_then(Value::as_str).and_then(json5_object);
            if let Some(object) = quoted.or_else(|| json5_object(value_of(source))) {
                fields.insert(key.into(), object);
            }
        }
        Ok(fields)
    }

    fn fields_one_by_one(&self) -> Result<Fields, YamlError> {
        let mut fields = Fields::new();
        for (key, source) in top_level(self.yaml) {
            let value = match yaml::parse(source) {
                Ok(Value::Object(mut one)) => one.remove(key).unwrap_or_default(),
                Err(error @ YamlError::Budget(_)) => return Err(error),
                _ => plain_words(value_of(source)).into(),
            };
            fields.entry(key).or_insert(value);
        }
        Ok(fields)
    }
}

/// Each unindented `key:` with all its lines, the key included.
fn top_level(yaml: &str) -> Vec<(&str, &str)> {
    let mut starts = Vec::new();
    let mut at = 0;
    for line in yaml.split_inclusive('\n') {
        starts.extend(key_of(line).map(|key| (key, at)));
        at += line.len();
    }
    let ends = starts.iter().skip(1).map(|&(_, start)| start).chain([yaml.len()]);
    starts.iter().zip(ends).map(|(&(key, start), end)| (key, &yaml[start..end])).collect()
}

fn key_of(line: &str) -> Option<&str> {
    let (key, rest) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_word = key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
    (is_word && !rest.starts_with("//")).then_some(key)
}

fn value_of(source: &str) -> &str {
    source.split_once(':').map_or("", |(_, value)| value)
}

fn plain_words(source: &str) -> String {
    let lines = source.trim().lines().map(str::trim).filter(|line| !line.starts_with('#'));
    let words = lines.collect::<Vec<_>>().join(" ");
    let unquoted = ['"', '\''].iter().find_map(|&q| words.strip_prefix(q)?.strip_suffix(q));
    unquoted.unwrap_or(&words).into()
}

fn json5_object(source: &str) -> Option<Value> {
    let source = source.trim();
    // The JSON5 parser recurses with no bound of its own.
    let shallow = source.matches(['{', '[']).count() <= yaml::MAX_DEPTH;
    (source.starts_with('{') && shallow).then(|| json5::from_str(source).ok())?
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fields(yaml: &str) -> Value {
        split(&format!("\n---\n{yaml}\n---\nBody")).unwrap().fields().unwrap().into()
    }

    #[test]
    fn one_bad_value_leaves_the_rest_readable() {
        let read = fields(
            "description: Use when: asked\n  twice\nallowed-tools:\n- Read\nmetadata: {a: 1, /* b */}",
        );
        let expected = json!({
            "description": "Use when: asked twice",
            "allowed-tools": ["Read"],
            "metadata": {"a": 1},
        });
        assert_eq!(read, expected);
    }

    #[test]
    fn dashes_inside_a_value_do_not_end_the_block() {
        assert_eq!(fields("description: a --- b\nhooks: x")["hooks"], "x");
    }

    #[test]
    fn a_channel_in_a_description_is_no_comment() {
        assert_eq!(
            fields("description: Post to #news daily # why")["description"],
            "Post to #news daily"
        );
        assert_eq!(fields("description: Post daily # why")["description"], "Post daily");
    }

    #[test]
    fn a_new_name_replaces_the_old_however_it_is_written() {
        for (before, after) in [
            ("---\na: 1\nname: x\nb: 2\n---\nHi", "---\na: 1\nname: \"7\"\nb: 2\n---\nHi"),
            ("---\nName: >\n  x\n# why\n---\nHi", "---\nname: \"7\"\n# why\n---\nHi"),
            ("---\na: 1\n---\nHi", "---\nname: \"7\"\na: 1\n---\nHi"),
            ("Hi", "---\nname: \"7\"\n---\n\nHi"),
        ] {
            assert_eq!(with_name(before, "7"), after);
        }
    }

    #[test]
    fn a_bare_no_stays_a_word() {
        assert_eq!(fields("name: no")["name"], "no");
    }

    #[test]
    fn a_rule_or_an_unclosed_block_is_not_frontmatter() {
        assert!(split("-----\na: 1\n---\n").is_none());
        assert!(split("---\na: 1\n").is_none());
        assert_eq!(split("---js\n1\n---\n").unwrap().tag, "js");
    }
}
