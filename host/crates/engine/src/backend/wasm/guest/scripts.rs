//! The interface `scripts`: what the event's scripts would run, in the guest's types.

use super::Guest;
use super::commands::{command, gap, word};
use crate::backend::wasm::bindings::scripts as wit;
use shell_analysis::{Script, ScriptKind, Step};

impl wit::Host for Guest {
    fn follow(&mut self) -> wasmtime::Result<Vec<wit::Script>> {
        Ok(self.event()?.facts.scripts().iter().map(script).collect())
    }

    fn appended(&mut self, index: u32) -> wasmtime::Result<Vec<wit::Word>> {
        Ok(self.event()?.facts.followed().appended(index as usize).iter().map(word).collect())
    }

    fn has_syntax_error(&mut self) -> wasmtime::Result<bool> {
        Ok(self.event()?.facts.followed().has_syntax_error)
    }
}

fn script(script: &Script) -> wit::Script {
    wit::Script {
        kind: match script.kind {
            ScriptKind::File => wit::ScriptKind::File,
            ScriptKind::PackageScript => wit::ScriptKind::PackageScript,
            ScriptKind::MakeTarget => wit::ScriptKind::MakeTarget,
        },
        file: script.file.clone(),
        name: script.name.clone(),
        is_rewritten: script.is_rewritten,
        caller: command(&script.caller),
        steps: script.steps.iter().map(step).collect(),
        gaps: script.gaps.iter().map(gap).collect(),
    }
}

fn step(step: &Step) -> wit::Step {
    wit::Step {
        command: command(&step.command),
        input: step.input.as_ref().map(word),
        appended: step.appended.iter().map(word).collect(),
        is_certain: step.is_certain,
    }
}
