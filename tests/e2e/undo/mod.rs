//! Checkpoints, and `hookbox undo`.
