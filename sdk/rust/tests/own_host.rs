//! A host that was written for the first release still compiles.

use hookbox_sdk::{Host, Scope};

struct OwnHost;

impl Host for OwnHost {
    fn log(&self, _: &str) {}

    fn payload(&self) -> String {
        "{}".into()
    }

    fn resolve(&self, path: &str) -> String {
        if path == "." { "/work".into() } else { path.into() }
    }

    fn own_folders(&self) -> Vec<String> {
        Vec::new()
    }

    fn approved_files(&self) -> Vec<String> {
        Vec::new()
    }

    fn get_state(&self, _: Scope, _: &str) -> Option<String> {
        None
    }

    fn set_state(&self, _: Scope, _: &str, _: Option<&str>) {}
}

#[test]
fn it_serves_as_a_host() {
    let host: &dyn Host = &OwnHost;
    assert_eq!(host.resolve("."), "/work");
}

#[test]
#[should_panic(expected = "`Host::fake`")]
fn asking_it_for_a_fact_says_what_is_missing() {
    let host: &dyn Host = &OwnHost;
    host.commands();
}
