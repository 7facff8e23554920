//! Shortcuts to the parts of an event that most hooks read.

use crate::{Event, TouchedPath};

impl Event {
    /// The shell text, if the event is about a shell tool.
    pub fn command(&self) -> Option<&str> {
        self.tool.as_ref()?.command.as_deref()
    }

    /// What the tool gave back, once it has run.
    pub fn output(&self) -> Option<&str> {
        self.tool.as_ref()?.output.as_deref()
    }

    /// The paths in the tool's arguments.
    pub fn paths(&self) -> &[TouchedPath] {
        self.tool.as_ref().map_or(&[], |tool| &tool.paths)
    }
}
