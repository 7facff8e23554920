//! One profile for each agent.

mod antigravity;
mod bridge;
mod claude;
mod claw;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod deepv;
mod droid;
mod gemini;
mod generic;
mod grok;
mod hermes;
mod kilo;
mod kimi;
mod openclaw;
mod opencode;
mod pi;
mod prelude;
mod qwen;

use super::Agent;

impl Agent {
    /// Portable events in, portable decisions out.
    pub const GENERIC: Self = Self(&generic::GENERIC);

    /// The agent whose hooks others also run.
    pub const LENDER: Self = Self(&claude::CLAUDE);

    /// Every agent.
    pub const ALL: [Self; 19] = [
        Self(&claude::CLAUDE),
        Self(&gemini::GEMINI),
        Self(&codex::CODEX),
        Self(&copilot::COPILOT),
        Self(&cursor::CURSOR),
        Self(&opencode::OPENCODE),
        Self(&deepv::DEEPV),
        Self(&claw::CLAW),
        Self(&grok::GROK),
        Self(&qwen::QWEN),
        Self(&kimi::KIMI),
        Self(&kilo::KILO),
        Self(&pi::PI),
        Self(&openclaw::OPENCLAW),
        Self(&cline::CLINE),
        Self(&hermes::HERMES),
        Self(&antigravity::ANTIGRAVITY),
        Self(&droid::DROID),
        Self::GENERIC,
    ];
}
