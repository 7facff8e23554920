//! The built-in guards in real repositories.
