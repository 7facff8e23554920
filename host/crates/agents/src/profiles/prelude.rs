//! The vocabulary in which profiles are written.

pub(super) use super::usual::USUAL;
pub(super) use crate::Ability::{self, *};
pub(super) use crate::agent::{Borrower, Evidence, Profile};
pub(super) use crate::agent_files::{Files, Move, NO_FILES, Scope, local, moves, shared, user};
pub(super) use crate::answer::{self, Fields};
pub(super) use crate::dialect::{BEHAVIOUR, Dialect, PERMISSION, PERMISSION_WORDS, PORTABLE, UPDATED_INPUT};
pub(super) use crate::hook_exit::{self, Exit};
pub(super) use crate::localise::{self, Facts};
pub(super) use crate::machine::{entries, json_files};
pub(super) use crate::output::text_of;
pub(super) use crate::setup::*;
pub(super) use crate::slot::Slot;
pub(super) use crate::tools::table::*;
pub(super) use crate::tools::{Reading, ToolFields, attached_files, quoted, reports_error};
pub(super) use crate::{
    Agent, Answer, Call, Decision, Event, EventKind as Kind, EventSpec, Outcome, Shell, Verdict, exit_code, patterns,
};
pub(super) use hookbox_common::{Result, bail, json};
pub(super) use serde_json::{Value, json};
