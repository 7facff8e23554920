//! The vocabulary in which profiles are written.

pub(super) use crate::Ability::{self, *};
pub(super) use crate::answer::{self, Fields};
pub(super) use crate::borrowed::Borrower;
pub(super) use crate::files::{Files, Move, NO_FILES, Scope, local, moves, shared, user};
pub(super) use crate::hook_answer::{
    self, BEHAVIOUR, Dialect, Exit, PERMISSION, PERMISSION_WORDS, PORTABLE, UPDATED_INPUT,
};
pub(super) use crate::localise::{self, Facts};
pub(super) use crate::output::text_of;
pub(super) use crate::profile::{Evidence, Profile, USUAL};
pub(super) use crate::setup::*;
pub(super) use crate::slot::Slot;
pub(super) use crate::tools::table::*;
pub(super) use crate::tools::{Reading, ToolFields, attached_files, quoted, reports_error};
pub(super) use crate::{
    Agent, Answer, Call, Decision, Event, EventKind as Kind, EventSpec, Outcome, Shell, Verdict, exit_code, matcher,
};
pub(super) use hookbox_common::{Result, bail, json};
pub(super) use serde_json::{Value, json};
