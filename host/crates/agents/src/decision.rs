//! What one hook answers, and what all of them decide together.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A judgement, ordered from the weakest to the strongest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The agent's own permission checks apply.
    #[default]
    NoOpinion,
    /// The user's permission prompt is skipped.
    Approve,
    /// The user must confirm.
    Ask,
    /// The action must not happen. At the end of a turn, the agent must keep working.
    Deny,
}

impl Verdict {
    /// The word for it in reports.
    pub fn word(self) -> &'static str {
        match self {
            Self::NoOpinion => "no-opinion",
            Self::Approve => "approve",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

/// A replacement for part of an event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rewrite {
    /// The shell text.
    Command(String),
    /// The tool's whole input.
    Arguments(Value),
    /// The text of the tool's output.
    Output(String),
    /// The tool's whole output, in the agent's shape.
    Response(Value),
    /// Keys to replace in the model request.
    ModelRequest(Value),
    /// The model's response.
    ModelResponse(Value),
    /// The tools that the model may choose from.
    ToolSelection(ToolSelection),
}

impl Rewrite {
    /// Whether it changes what is about to run, which every hook must then see.
    pub fn changes_input(&self) -> bool {
        matches!(self, Self::Command(_) | Self::Arguments(_) | Self::ModelRequest(_))
    }
}

/// Limits on the model's choice of tools.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolSelection {
    /// The only tools on offer. `None` leaves all of them.
    pub tools: Option<Vec<String>>,
    /// The model must call one.
    pub required: bool,
}

impl ToolSelection {
    /// Keeps the limits of both.
    pub fn narrow(&mut self, other: Self) {
        self.required |= other.required;
        match (&mut self.tools, other.tools) {
            (Some(ours), Some(theirs)) => ours.retain(|tool| theirs.contains(tool)),
            (ours @ None, theirs) => *ours = theirs,
            (Some(_), None) => {}
        }
    }
}

/// One hook's answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Its judgement.
    pub verdict: Verdict,
    /// The reason for that judgement.
    pub reason: Option<String>,
    /// The id of the rule that it rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Whether the agent's turn must end.
    pub halt: bool,
    /// A change to the event.
    pub rewrite: Option<Rewrite>,
    /// Text for the model.
    pub context: Option<String>,
    /// Text for the user.
    pub message: Option<String>,
    /// Answer fields with no portable meaning, from a hook written for this very agent.
    #[serde(skip)]
    pub native: Map<String, Value>,
}

impl Outcome {
    pub(crate) fn deny(reason: Option<String>) -> Self {
        Self { verdict: Verdict::Deny, reason, ..Self::default() }
    }

    /// Whether it denies or halts.
    pub fn refuses(&self) -> bool {
        self.verdict == Verdict::Deny || self.halt
    }
}

/// The answer of all hooks together. Absent parts are left out of its JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Decision {
    /// The strongest verdict.
    pub verdict: Verdict,
    /// The reasons for that verdict, or for a halt, one a line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The id of the first rule that gave that verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Whether the agent's turn must end.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub halt: bool,
    /// The tool's input, if hooks changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
    /// The shell text within the changed input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The tool's output, if hooks changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The model request, if hooks changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_request: Option<Value>,
    /// The model's response, if hooks changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_response: Option<Value>,
    /// Limits on the model's choice of tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_selection: Option<ToolSelection>,
    /// Text for the model.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub context: String,
    /// Text for the user, warnings included.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// The id that `hookbox allow` takes, for a deny that the user can lift.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_id: Option<String>,
    /// The parts of the decision that this agent cannot enforce.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_enforced: Vec<String>,
    /// The answer fields of [`Outcome::native`], from all hooks together.
    #[serde(skip)]
    pub native: Map<String, Value>,
}

impl Decision {
    /// Takes a verdict into account: a stronger one wins, and an equal one adds its reason.
    pub fn judge(&mut self, verdict: Verdict, reason: &str) {
        if verdict > self.verdict {
            self.verdict = verdict;
            self.rule = None;
            if !self.halt {
                self.reason.clear();
            }
        }
        if verdict == self.verdict && verdict != Verdict::NoOpinion {
            add_line(&mut self.reason, reason);
        }
    }

    /// Notes the rule behind a verdict that has just been judged, if that verdict stands.
    pub fn credit(&mut self, verdict: Verdict, rule: Option<&str>) {
        if verdict == self.verdict && self.rule.is_none() {
            self.rule = rule.map(String::from);
        }
    }

    pub fn halt(&mut self, reason: &str) {
        if !self.halt && self.verdict < Verdict::Deny {
            self.reason.clear();
        }
        self.halt = true;
        add_line(&mut self.reason, reason);
    }

    pub fn tell_user(&mut self, message: &str) {
        add_line(&mut self.message, message);
    }

    pub fn tell_model(&mut self, context: &str) {
        add_line(&mut self.context, context);
    }

    /// Whether the verdict is [`Verdict::Deny`].
    pub fn is_denied(&self) -> bool {
        self.verdict == Verdict::Deny
    }
}

/// Appends a line, unless it is empty or repeats the last one.
fn add_line(text: &mut String, line: &str) {
    let before_repeat = text.strip_suffix(line);
    if line.is_empty() || before_repeat.is_some_and(|rest| rest.is_empty() || rest.ends_with('\n')) {
        return;
    }
    if !text.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}
