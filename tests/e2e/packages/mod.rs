//! Adding, updating and fetching plugins and packs. What needs a real registry is in `tests/registry`.

mod adding;
mod fetching;
mod packing;
mod packs;
mod server;
mod signing;
mod updating;
