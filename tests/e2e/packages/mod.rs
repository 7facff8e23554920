//! Adding, updating and fetching plugins. What needs a real registry is in `tests/registry`.

mod adding;
mod fetching;
mod server;
mod signing;
mod updating;
