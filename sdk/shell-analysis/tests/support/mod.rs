//! A project on the branch `main`, with a folder `src` and a symlink `link` to `/data`.

use shell_analysis::{Analysis, Disk, Shell, Source, follow, path};

struct Project;

impl Disk for Project {
    fn resolve(&self, path: &str) -> String {
        path::normalize(&path.replace("/home/user/project/link/", "/data/"))
    }

    fn is_folder(&self, path: &str) -> bool {
        path == "/home/user/project/src"
    }

    fn branch(&self, _folder: &str) -> Option<String> {
        Some("main".into())
    }
}

pub fn analyse_in(shell: Shell, text: &str) -> Analysis {
    let source = Source { text, shell, home: "/home/user", project_root: "/home/user/project", is_guess: false };
    follow(&source, &["/home/user/project"], &Project).analysis
}
