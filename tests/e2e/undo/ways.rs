//! Ways to lose work. Each is judged, carried out as if the user had agreed, and undone.

use super::*;
use std::collections::BTreeSet;

/// When the work was done, and so which checkpoint has to bring it back.
#[derive(PartialEq)]
enum Made {
    /// Before the turn, and a program that Hookbox cannot see into loses it.
    Earlier,
    /// In the turn, so that only the call's own checkpoint has it.
    InTurn,
}

/// The files of the project and of the worktree beside it, and the commits that refs and stashes lead to.
#[derive(PartialEq)]
struct Work {
    files: BTreeMap<PathBuf, (u32, Vec<u8>)>,
    commits: BTreeSet<String>,
}

impl Work {
    fn of(world: &World) -> Self {
        let mut files = files_in(&world.project, false);
        files.extend(files_in(&world.home.join("beside"), false).into_iter().filter(|(path, _)| path.ends_with("wip")));
        let each = "for git in $(find . -name .git -prune); do git --git-dir $git log --all -p; \
                    git --git-dir $git stash list --format=%H; done";
        let commits = sh(world, each).lines().map(String::from).collect();
        Self { files, commits }
    }

    /// What `later` lacks of this, or has otherwise.
    fn lost_in(&self, later: &Self) -> Vec<String> {
        let files = self.files.iter().filter(|(path, file)| later.files.get(*path) != Some(file));
        files
            .map(|(path, _)| path.display().to_string())
            .chain(self.commits.difference(&later.commits).cloned())
            .collect()
    }
}

#[track_caller]
fn lose_and_undo(made: Made, work: &str, event: &Value, command: &str, verdict: &str) {
    let world = project();
    if made == Made::InTurn {
        start_turn(&world);
    }
    sh(&world, work);
    if made == Made::Earlier {
        start_turn(&world);
    }
    let before = Work::of(&world);
    assert_verdict(&world.decide(event), verdict, &[]);
    sh(&world, command);
    sh(&world, "if [ -d .git ]; then git reflog expire --expire=now HEAD; git prune; fi");
    assert!(!before.lost_in(&Work::of(&world)).is_empty(), "the command lost nothing");

    let undone = world.hookbox(&["undo", "last", "--yes"]).succeeds().stdout;
    for command in undone.lines().filter(|line| line.starts_with("  git ")) {
        sh(&world, command);
    }
    assert_eq!(before.lost_in(&Work::of(&world)), [""; 0], "{undone}");
}

macro_rules! ways {
    ($made:ident, $verdict:literal: $($name:ident: $work:literal => $command:literal;)*) => {$(
        #[test]
        fn $name() {
            lose_and_undo(Made::$made, $work, &shell($command), $command, $verdict);
        }
    )*};
}

ways! { InTurn, "no-opinion":
    an_untracked_folder: "mkdir -p renders/empty; head -c 300000 /dev/urandom > renders/1.png" => "rm -rf renders";
    an_ignored_database: "echo rows > dev.db; chmod 600 dev.db" => "rm dev.db";
    an_ignored_folder: "mkdir -m 700 data; echo rows > data/x" => "rm -r data";
    a_changed_file: "echo new > a.txt" => "rm a.txt";
    a_folder_with_committed_and_new_files: "echo new > src/d.txt" => "rm -rf src";
    an_executable: "echo true > run; chmod 750 run" => "unlink run";
    a_read_only_file: "echo x > fixed; chmod 444 fixed" => "rm -f fixed";
    an_empty_file: "touch marker" => "rm marker";
    a_glob: "echo 1 > one.csv; echo 2 > two.csv" => "rm *.csv";
    braces: "echo 1 > one.csv; echo 2 > two.csv" => "rm {one,two}.csv";
    a_loop: "echo 1 > one.csv; echo 2 > two.csv" => "for f in one two; do rm $f.csv; done";
    after_cd: "echo new > src/d.txt" => "cd src && rm d.txt";
    a_search: "mkdir -p notes/old; echo 1 > notes/old/x.md" => "find notes -name '*.md' -delete";
    a_link: "ln -s /nowhere/at/all link" => "rm link";
    a_link_to_a_folder: "ln -s src link" => "rm link";
    through_a_link_to_a_folder: "mkdir real; echo 1 > real/x; ln -s real link" => "rm link/x";
    through_a_link_to_a_file: "echo 1 > real; ln -s real link" => "echo 2 > link";
    a_link_put_in_place_of_a_file: "echo 1 > notes" => "ln -sf a.txt notes";
    odd_names: r"mkdir odd; cd odd; echo 1 | tee -- 'a b' $'new\nline' -rf é '*' $'\e[2J' 'back\slash'" => "rm -rf odd";
    a_name_that_looks_like_a_glob: "mkdir -p 'app/[id]'; echo 1 > 'app/[id]/page.tsx'" => "rm 'app/[id]/page.tsx'";
    a_name_that_looks_like_an_option: "echo 1 > ./-f" => "rm -- -f";
    a_redirection: "echo new > a.txt" => "echo other > a.txt";
    an_old_version_shown_onto_its_file: "echo new > a.txt" => "git show HEAD:a.txt > a.txt";
    a_copy_onto_a_file: "echo 1 > notes" => "cp a.txt notes";
    a_copy_into_a_folder: "echo 1 > src/a.txt" => "cp a.txt src";
    truncating: "echo rows > dev.db" => "truncate -s 0 dev.db";
    tee: "echo 1 > notes" => "echo 2 | tee notes";
    editing_in_place: "echo 1 > notes" => "sed -i d notes";
    dd: "echo rows > dev.db" => "dd if=/dev/zero of=dev.db count=1";
    a_change_that_git_is_told_to_overlook: "git update-index --skip-worktree a.txt; echo new > a.txt" => "rm a.txt";
    a_file_in_a_nested_repository: "git init -q shop; echo 1 > shop/cart" => "rm shop/cart";
    a_file_in_another_worktree: "git worktree add -q ../beside; echo 1 > ../beside/wip" => "rm ../beside/wip";
    checking_a_file_out: "echo new > a.txt" => "git checkout -- a.txt";
    restoring_a_folder: "echo new > src/c.txt; chmod +x src/c.txt" => "git restore src";
    checking_out_a_staged_file: "echo new > a.txt; git add a.txt" => "git checkout HEAD -- a.txt";
    removing_with_git: "echo new > src/c.txt" => "git rm -qrf src";
    cleaning_a_folder: "echo new > src/d.txt" => "git clean -fd src";
    a_branch: "git switch -qc topic; echo new > a.txt; git commit -qam topic; git switch -q main" => "git branch -D topic";
    a_stash: "echo new > a.txt; echo 1 > notes; git stash -qu" => "git stash drop";
}

ways! { InTurn, "ask":
    a_hard_reset: "echo new > a.txt; echo 1 > added; git add added" => "git reset --hard";
    checking_everything_out: "echo new > a.txt; echo new > src/c.txt" => "git checkout -- .";
    cleaning: "mkdir notes; echo 1 > notes/x" => "git clean -fd";
    cleaning_ignored_files: "echo rows > dev.db; echo 1 > notes" => "git clean -fdx";
    all_stashes: "echo 1 > a.txt; git stash -q; echo 2 > a.txt; git stash -q" => "git stash clear";
    a_nested_repository: "git init -q shop; cd shop; echo 1 > x; git add x; git commit -qm x; echo 2 > y" => "rm -rf shop";
    the_history_of_a_nested_repository: "git init -q shop; cd shop; echo 1 > x; git add x; git commit -qm x" => "rm -rf shop/.git";
    a_worktree: "git worktree add -q ../beside; echo 1 > ../beside/wip" => "git worktree remove --force ../beside";
}

ways! { Earlier, "no-opinion":
    a_program_that_deletes: "mkdir -m 700 notes; echo 1 > notes/x" => "gzip -r notes";
    a_formatter_that_overwrites: "echo new > a.txt; chmod 640 a.txt" => "sort -o a.txt b.txt";
    an_archive_that_overwrites: "tar cf .git/old.tar a.txt; echo new > a.txt" => "tar xf .git/old.tar";
    a_change_of_mode: "echo true > run; chmod 755 run" => "chmod 600 run";
    work_in_a_nested_repository: "git init -q shop; echo 1 > shop/x; echo 2 > y; tar cf .git/old.tar --transform s,y,shop/x, y" => "tar xf .git/old.tar";
    a_project_that_is_no_repository: "rm -rf .git; tar cf old.tar a.txt; echo new > a.txt" => "tar xf old.tar";
}

#[test]
fn the_tool_that_writes_a_file() {
    let event = tool("write_file", json!({"file_path": "dev.db", "content": ""}));
    lose_and_undo(Made::InTurn, "echo rows > dev.db", &event, ": > dev.db", "no-opinion");
}

#[test]
fn the_tool_that_deletes_a_file() {
    let event = tool("delete_file", json!({"file_path": "notes"}));
    lose_and_undo(Made::InTurn, "echo 1 > notes", &event, "rm notes", "no-opinion");
}

#[test]
fn a_patch_that_updates_one_file_and_deletes_another() {
    let patch = "*** Begin Patch\n*** Update File: a.txt\n@@\n-a\n+b\n*** Delete File: notes\n*** End Patch\n";
    lose_and_undo(
        Made::InTurn,
        "echo 1 > notes",
        &tool("apply_patch", json!({"input": patch})),
        "rm notes",
        "no-opinion",
    );
}

#[test]
fn the_tool_that_edits_a_file() {
    let event = tool("replace", json!({"file_path": "a.txt", "old_string": "new", "new_string": ""}));
    lose_and_undo(Made::Earlier, "echo new > a.txt", &event, "echo > a.txt", "no-opinion");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_unicode() {
    lose_and_undo(Made::InTurn, r"mkdir odd; echo 1 > odd/$'\xff'", &shell("rm -r odd"), "rm -r odd", "no-opinion");
}

#[test]
fn a_staged_version_comes_back_beside_its_file() {
    let world = project();
    sh(&world, "echo staged > a.txt; git add a.txt; echo later > a.txt");
    start_turn(&world);
    sh(&world, "git reset -q --hard; git prune");
    world.hookbox(&["undo", "last", "--yes"]).succeeds();
    assert_eq!([world.read("a.txt"), world.read("a.txt.staged")], ["later\n", "staged\n"]);
}
