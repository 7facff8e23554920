//! A host that was written for the first release still compiles.

use hookbox_sdk::{FileKind, Host, Scope};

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
fn later_methods_describe_a_plain_project() {
    assert_eq!(OwnHost.project_roots(), ["/work"]);
    assert!(OwnHost.agent_files(FileKind::Settings).is_empty());
    assert!(OwnHost.relocations(&["/work".into()]).is_empty());
    assert!(!OwnHost.is_folder("/work/src"));
    assert_eq!(OwnHost.kept_shell(), None);
}
