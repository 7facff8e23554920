//! A hook's `if`.

use crate::facts::Facts;
use hookbox_agents::Call;
use hookbox_common::{Result, bail};

/// Checks the text of an `if`, with no call at hand.
pub fn check(_condition: &str) -> Result<()> {
    bail!("`if` is not supported")
}

/// Whether the hook is to run on this call.
pub(crate) fn holds(condition: &str, _call: &Call, _facts: &Facts) -> Result<bool> {
    check(condition).map(|()| true)
}
