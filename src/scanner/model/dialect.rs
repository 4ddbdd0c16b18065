//! What one model accepts in a request, as learnt from its refusals.
//!
//! Which model takes which parameter changes faster than any table, and a gateway hides the
//! service. So a client sends all that it would like, and gives up what a 400 names.

use super::endpoint::Api;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// The older name of `max_completion_tokens`, which more servers know.
    pub max_tokens: bool,
    pub temperature: bool,
    pub stop: bool,
    pub json: JsonMode,
    /// It thinks before it answers, and that counts against the reply's tokens.
    pub thinks: bool,
}

/// How a reply is held to JSON, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonMode {
    Schema,
    SchemaWithoutBounds,
    AnyObject,
    PromptOnly,
}

impl Dialect {
    pub fn of(api: Api) -> Self {
        // Anthropic takes no bounds in a schema, and no stop that is only white space.
        let is_anthropic = api == Api::Messages;
        let json = if is_anthropic { JsonMode::SchemaWithoutBounds } else { JsonMode::Schema };
        Self { max_tokens: true, temperature: true, stop: !is_anthropic, json, thinks: false }
    }

    /// Without what `complaint`, which is in lower case, objects to. `None` if it names nothing
    /// that is still sent.
    pub fn without(self, complaint: &str, wants_json: bool) -> Option<Self> {
        let names = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        let json = match self.json {
            JsonMode::Schema => Some(JsonMode::SchemaWithoutBounds),
            JsonMode::SchemaWithoutBounds => Some(JsonMode::AnyObject),
            JsonMode::AnyObject => Some(JsonMode::PromptOnly),
            JsonMode::PromptOnly => None,
        };
        if self.max_tokens && names(&["max_completion_tokens"]) {
            Some(Self { max_tokens: false, ..self })
        } else if self.temperature && names(&["temperature"]) {
            Some(Self { temperature: false, ..self })
        } else if self.stop && !wants_json && names(&["stop"]) {
            Some(Self { stop: false, ..self })
        } else if wants_json
            && names(&["schema", "response_format", "output_config", "json", "output format"])
        {
            json.map(|json| Self { json, ..self })
        } else {
            None
        }
    }

    /// A stop would end the thinking at its first line.
    pub fn thinking(self) -> Option<Self> {
        (!self.thinks).then_some(Self { thinks: true, stop: false, ..self })
    }
}
