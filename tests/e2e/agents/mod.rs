//! What each agent sends, and the answers that it gets.

mod answers;
mod decoding;

use crate::support::*;
use serde_json::Value;
