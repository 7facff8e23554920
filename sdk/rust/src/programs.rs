//! Starts the programs that the grant `run` names.

use crate::Host;
pub use crate::glue::hookbox::hook::programs::ProgramOutput;
use std::cell::RefCell;
use std::collections::BTreeMap;

impl dyn Host + '_ {
    /// Runs the program that the grant `run` has under this name, in the project's root. `args` follow
    /// those in the grant. The hook fails if there is no such grant, or if the program cannot be started.
    pub fn run(&self, name: &str, args: &[impl AsRef<str>], stdin: &str) -> ProgramOutput {
        let args: Vec<String> = args.iter().map(|arg| arg.as_ref().into()).collect();
        #[cfg(not(target_family = "wasm"))]
        return self.facts().programs.run(name, args, stdin);
        #[cfg(target_family = "wasm")]
        crate::glue::hookbox::hook::programs::run(name, &args, stdin)
    }
}

impl ProgramOutput {
    /// A program's end, for a unit test.
    pub fn new(exit_code: i32, stdout: &str) -> Self {
        Self { exit_code, stdout: stdout.into(), stderr: String::new(), is_cut: false, refusal: None }
    }
}

/// The programs of a [`FakeHost`](crate::testing::FakeHost), which starts none.
#[derive(Debug, Default)]
pub struct Fake {
    /// What each name gives. Running any other panics, as it would fail the hook.
    pub outputs: BTreeMap<String, ProgramOutput>,
    /// The runs that the plugin has asked for.
    pub runs: RefCell<Vec<Run>>,
}

/// One run that a plugin has asked for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    /// The program's name in the grant.
    pub name: String,
    /// The arguments that the plugin added.
    pub args: Vec<String>,
    /// Its input.
    pub stdin: String,
}

#[cfg(not(target_family = "wasm"))]
impl Fake {
    fn run(&self, name: &str, args: Vec<String>, stdin: &str) -> ProgramOutput {
        self.runs.borrow_mut().push(Run { name: name.into(), args, stdin: stdin.into() });
        self.outputs.get(name).unwrap_or_else(|| panic!("the fake host has no program `{name}`")).clone()
    }
}
