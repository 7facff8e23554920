//! shell-guard judges by what would be lost.
