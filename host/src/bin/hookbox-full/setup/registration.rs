//! What an agent's settings should say to have Hookbox called.

use super::program;
use super::site::Site;
use super::targets::{File, Target};
use hookbox::settings::{Definition, Hook, Standing};
use hookbox::{Ability, EventKind, agents::EventSpec, paths};
use std::path::Path;

/// The longest that any agent gives a hook by default. Hookbox holds each hook to its own timeout,
/// so the agent's only has to outlast them.
const USUAL_HOOK_SECONDS: u64 = 600;
const DEADLINE_SPARE_SECONDS: u64 = 30;
const ANSWER_SPARE_SECONDS: u64 = 10;
/// Ends a POSIX command line, and has the shell refuse the action if Hookbox dies.
pub const OR_REFUSE: &str = " || { echo 'Hookbox ended without an answer. Run hookbox doctor.' >&2; exit 2; }";

/// A command line that starts `hookbox run`.
#[derive(Clone, PartialEq)]
pub struct Invocation {
    pub program: String,
    pub args: Vec<String>,
}

impl Invocation {
    pub fn of(words: Vec<String>) -> Option<Self> {
        let (program, args) = words.split_first()?;
        let name = Path::new(program).file_stem()?;
        let is_ours = (name == "hookbox" || name == "hookbox-full") && args.first()? == "run";
        is_ours.then(|| Self { program: program.clone(), args: args.into() })
    }

    /// Whether it holds nothing but the options that `install` gives.
    pub fn is_plain(&self) -> bool {
        let words: Vec<&str> = self.args[1..].iter().flat_map(|word| word.splitn(2, '=')).collect();
        words.chunks(2).all(|option| matches!(option, ["--agent" | "--event" | "--deadline", _]))
    }

    /// The value of one of those options.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.args.iter().flat_map(|word| word.splitn(2, '=')).skip_while(|word| *word != name).nth(1)
    }

    /// As text for a POSIX shell, or on Windows for PowerShell.
    pub fn line(&self) -> String {
        if cfg!(windows) {
            return format!("& '{}' {}", self.program.replace('\'', "''"), self.args.join(" "));
        }
        self.posix_line()
    }

    /// As text for a POSIX shell, or on Windows for `cmd`.
    pub fn line_for_cmd(&self) -> String {
        if cfg!(windows) { format!("\"{}\" {}", self.program, self.args.join(" ")) } else { self.posix_line() }
    }

    pub fn posix_line(&self) -> String {
        let words = std::iter::once(&self.program).chain(&self.args).map(String::as_str);
        shlex::Quoter::new().allow_nul(true).join(words).expect("only a NUL can be refused")
    }
}

/// One event's entry.
pub struct Wanted {
    pub event: &'static str,
    pub invocation: Invocation,
    /// The agent's timeout, which is past Hookbox's deadline.
    pub seconds: u64,
    /// Whether the action should be refused if Hookbox cannot even start.
    pub fails_closed: bool,
}

/// An entry that is there.
pub struct Registered {
    pub file: File,
    pub event: String,
    pub invocation: Invocation,
}

/// The entries for the hooks in force and for `more`, keeping the `earlier` events: those may be
/// there for another project's sake.
pub fn wanted(target: &dyn Target, site: &Site, more: &[Definition], earlier: &[Registered]) -> Vec<Wanted> {
    let agent = target.agent();
    let hooks = hooks_in_force(target, site).map(|hook| &hook.definition).chain(more).collect::<Vec<_>>();
    let program = program::lasting(&site.program, earlier.iter().map(|entry| entry.invocation.program.clone().into()));
    let mut all = Vec::new();
    for spec in agent.events().iter().filter(|spec| !target.never_registered().contains(&spec.name)) {
        let spelling = |event: &str| spec.names().find(|name| *name == event);
        let named = hooks.iter().filter(|hook| spelling(&hook.event).is_some());
        let kept = earlier.iter().find_map(|entry| spelling(&entry.event));
        if !is_always_wanted(target, spec) && named.clone().next().is_none() && kept.is_none() {
            continue;
        }
        // The spelling picks the payload's dialect, which a hook written for the agent relies on.
        let native = named.filter(|hook| hook.agent.is_some()).find_map(|hook| spelling(&hook.event));
        let event = native.or(kept).unwrap_or(spec.name);
        let longest =
            hooks.iter().filter(|hook| listens(hook, spec)).filter_map(|hook| hook.entry.timeout).max().unwrap_or(0);
        let needed =
            USUAL_HOOK_SECONDS.max(longest.div_ceil(1000).into()) + DEADLINE_SPARE_SECONDS + ANSWER_SPARE_SECONDS;
        let seconds = target.longest_timeout(spec.name).unwrap_or(needed);
        let deadline = deadline_ms(seconds).to_string();
        let args = ["run", "--agent", agent.name(), "--event", event, "--deadline", &deadline];
        all.push(Wanted {
            event,
            invocation: Invocation { program: paths::portable(&program), args: args.map(String::from).into() },
            seconds,
            fails_closed: (spec.kind.is_gate() || spec.kind.has_output()) && spec.can(Ability::Deny),
        });
    }
    all
}

/// Whether a hook is listed under this event, by the agent's name for it or the portable one.
pub fn listens(hook: &Definition, spec: &EventSpec) -> bool {
    spec.names().any(|name| name == hook.event) || EventKind::parse(&hook.event) == Some(spec.kind)
}

/// Leaves time to answer before the agent gives up.
fn deadline_ms(agent_seconds: u64) -> u64 {
    let timeout = agent_seconds * 1000;
    (timeout - (timeout / 6).min(ANSWER_SPARE_SECONDS * 1000)).min(u32::MAX.into())
}

/// The hooks in force that may run on this agent.
pub fn hooks_in_force<'a>(target: &dyn Target, site: &'a Site) -> impl Iterator<Item = &'a Hook> + use<'a> {
    let name = target.agent().name();
    let approved = site.loaded.policy.hooks.iter().filter(|hook| !matches!(hook.standing, Standing::Waiting));
    approved.filter(move |hook| hook.definition.agent.as_ref().is_none_or(|agent| agent == name))
}

/// Every portable event is registered, so that a hook added later fires without a new install.
fn is_always_wanted(target: &dyn Target, spec: &EventSpec) -> bool {
    (spec.kind != EventKind::Other || spec.can(Ability::Enforces)) && !target.redundant_events().contains(&spec.name)
}
