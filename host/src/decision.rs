//! What all the hooks decide together.

use hookbox_agents::Verdict;
use serde::Serialize;
use serde_json::Value;

/// The answer of all hooks together. Its JSON is what `hookbox run --agent generic` prints.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The strongest verdict.
    pub verdict: Verdict,
    /// The reasons for that verdict, or for a halt, one a line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The id of the first rule that gave that verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Whether to end the agent's turn.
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
}

/// Limits on the model's choice of tools.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ToolSelection {
    /// The only tools on offer. `None` leaves all of them.
    pub tools: Option<Vec<String>>,
    /// Whether the model must call one.
    pub required: bool,
}

impl Decision {
    pub(crate) fn from_engine(decision: hookbox_agents::Decision) -> Self {
        // Every field is named, so that a new one cannot be forgotten here.
        let hookbox_agents::Decision {
            verdict,
            reason,
            rule,
            halt,
            arguments,
            command,
            output,
            model_request,
            model_response,
            tool_selection,
            context,
            message,
            allow_id,
            not_enforced,
            native: _,
        } = decision;
        let tool_selection =
            tool_selection.map(|limits| ToolSelection { tools: limits.tools, required: limits.required });
        Self {
            verdict,
            reason,
            rule,
            halt,
            arguments,
            command,
            output,
            model_request,
            model_response,
            tool_selection,
            context,
            message,
            allow_id,
            not_enforced,
        }
    }

    /// Whether the verdict is [`Verdict::Deny`].
    pub fn is_denied(&self) -> bool {
        self.verdict == Verdict::Deny
    }
}
