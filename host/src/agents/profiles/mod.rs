//! One profile for each agent.

mod claude;
mod claude_tools;
mod claw;
mod codex;
mod codex_transcript;
mod copilot;
mod cursor;
mod deepv;
mod gemini;
mod gemini_paths;
mod generic;
mod grok;
mod opencode;

use super::Agent;

impl Agent {
    /// Portable events in, portable decisions out.
    pub const GENERIC: Self = Self(&generic::GENERIC);

    /// Every agent.
    pub const ALL: [Self; 10] = [
        Self(&claude::CLAUDE),
        Self(&gemini::GEMINI),
        Self(&codex::CODEX),
        Self(&copilot::COPILOT),
        Self(&cursor::CURSOR),
        Self(&opencode::OPENCODE),
        Self(&deepv::DEEPV),
        Self(&claw::CLAW),
        Self(&grok::GROK),
        Self::GENERIC,
    ];
}
