//! A well-behaved plugin that answers as its config says.

use hookbox_sdk::{Event, Host, Outcome, Plugin, Result, Rewrite, Verdict};

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Puppet {
    /// It has no opinion unless the command, prompt, text or output holds this.
    when: String,
    verdict: String,
    reason: Option<String>,
    halt: bool,
    /// Text to put after the command.
    append: Option<String>,
    /// A new command.
    command: Option<String>,
    /// Text to replace with `[hidden]` in the output.
    redact: Option<String>,
    model_request: Option<String>,
    model_response: Option<String>,
    tools: Option<Vec<String>>,
    context: Option<String>,
    message: Option<String>,
    /// Tell the user the event's name, tool and paths.
    describe: bool,
    panic: Option<String>,
}

impl Plugin for Puppet {
    type Config = Self;

    fn configure(config: Self) -> Result<Self> {
        Ok(config)
    }

    fn on_event(&self, event: &Event, _: &dyn Host) -> Result<Outcome> {
        let written = event.tool.as_ref().and_then(|tool| tool.text.as_deref());
        let texts = [event.command(), event.prompt.as_deref(), written, event.output(), Some("")];
        if !texts.into_iter().flatten().any(|text| text.contains(&self.when)) {
            return Ok(Outcome::pass());
        }
        if let Some(message) = &self.panic {
            println!("about to {}", self.when);
            panic!("{message}");
        }
        Ok(Outcome {
            verdict: match self.verdict.as_str() {
                "deny" => Verdict::Deny,
                "ask" => Verdict::Ask,
                "approve" => Verdict::Approve,
                _ => Verdict::NoOpinion,
            },
            reason: self.reason.clone(),
            halt: self.halt,
            rewrite: self.rewrite(event),
            context: self.context.clone(),
            message: self.message.clone().or_else(|| self.describe.then(|| describe(event))),
        })
    }
}

impl Puppet {
    fn rewrite(&self, event: &Event) -> Option<Rewrite> {
        let appended = event.command().zip(self.append.as_ref()).map(|(command, more)| format!("{command}{more}"));
        let redacted = event.output().zip(self.redact.as_ref()).map(|(output, word)| output.replace(word, "[hidden]"));
        (redacted.map(Rewrite::Output))
            .or(appended.or(self.command.clone()).map(Rewrite::Command))
            .or(self.model_request.clone().map(Rewrite::ModelRequest))
            .or(self.model_response.clone().map(Rewrite::ModelResponse))
            .or(self.tools.clone().map(Rewrite::ToolSelection))
    }
}

fn describe(event: &Event) -> String {
    let tool = event.tool.iter().map(|tool| tool.name.as_str());
    let paths = event.paths().iter().map(|path| path.resolved.as_str());
    [event.name.as_str()].into_iter().chain(tool).chain(paths).collect::<Vec<_>>().join(" ")
}

hookbox_sdk::export!(Puppet, without_wasi);
