//! Claude Code's `PermissionRequest`, whose answer stands in for the user at a prompt.

use crate::profiles::prelude::*;

/// The verdicts of the other events mean nothing here.
const DIALECT: Dialect = Dialect {
    verdicts: &[BEHAVIOUR],
    passed_on: &[
        "/suppressOutput",
        "/hookSpecificOutput/decision/updatedInput",
        "/hookSpecificOutput/decision/updatedPermissions",
        "/hookSpecificOutput/decision/interrupt",
    ],
    ..super::DIALECT
};

/// Not even exit code 2 denies here.
pub(super) fn read_hook(call: &Call, exit: &Exit) -> Result<Outcome> {
    match exit.json() {
        Some(answer) => DIALECT.read(&answer, call.event().kind),
        None if exit.code == 0 => Ok(Outcome::default()),
        None => Err(exit.failure()),
    }
}

/// A hook's further fields go along only with the verdict that they belong to.
pub(super) fn answer(call: &Call, decision: &Decision) -> Answer {
    let mut decision = decision.clone();
    let further = decision.native.shift_remove("hookSpecificOutput").unwrap_or_default();
    let (mut fields, mut specific) = (Fields::default(), Fields::default());
    if let Some(mut verdict) = super::stand_in(&decision) {
        let keys: &[&str] = if decision.is_denied() { &["interrupt"] } else { &["updatedInput", "updatedPermissions"] };
        for key in keys {
            verdict.set(key, further["decision"][key].clone());
        }
        specific.set("decision", verdict);
    }
    fields.halt(&decision).text("systemMessage", &decision.message);
    fields.specific(call.name(), specific, &decision);
    fields.answer(&decision)
}
