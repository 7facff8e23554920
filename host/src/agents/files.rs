//! Where the agents keep their hooks and logins.
