//! What undo costs in a real repository: a turn's checkpoint, and a look at what a call would lose.

use crate::lab::{Lab, SHELL};
use crate::timing::{Case, interleave, table};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

const ROUNDS: usize = 11;
const CHANGED_FILES: usize = 20;

pub fn checkpoints(lab: &Lab) {
    println!("\n### A turn's checkpoint\n");
    println!("| Files | `git status`, ms | The prompt, ms | Ratio | Until a tool may run, ms | Ratio |");
    println!("|--:|--:|--:|--:|--:|--:|");
    for count in [1_000, 100_000] {
        let repository = Repository::new(lab, "turns", count);
        let [status, prompt, whole] = repository.turns(|round| {
            for index in 0..CHANGED_FILES {
                fs::write(repository.file(index * 37), format!("round {round} of file {index}")).unwrap();
            }
        });
        let (prompt_ratio, whole_ratio) = (prompt / status, whole / status);
        println!("| {count} | {status:.1} | {prompt:.1} | {prompt_ratio:.2} | {whole:.1} | {whole_ratio:.2} |");
    }
    println!("\n| New bytes to keep | Until a tool may run, ms |\n|--:|--:|");
    let repository = Repository::new(lab, "bytes", 10);
    for megabytes in [1, 10, 100] {
        let [.., whole] = repository.turns(|_| {
            let mut random = fs::File::open("/dev/urandom").unwrap().take(megabytes * 1_000_000);
            std::io::copy(&mut random, &mut fs::File::create(repository.root.join("data")).unwrap()).unwrap();
        });
        println!("| {megabytes} MB | {whole:.1} |");
    }
}

pub fn calls(lab: &Lab) {
    let (small, large) = (Repository::new(lab, "calls", 1_000), Repository::new(lab, "calls", 100_000));
    let mut cases = vec![lab.cat(&lab.event(SHELL))];
    for (repository, files) in [(&small, "1,000"), (&large, "100,000")] {
        for (call, sample) in [("An edit", "Edit"), ("Writing the file anew", "Write")] {
            let case = repository.hookbox(&format!("claude/PreToolUse.{sample}.json"));
            cases.push(Case { name: format!("{call}, among {files} files"), ..case });
        }
    }
    table("Changing a committed file", &interleave(cases, 100));
}

struct Repository<'a> {
    lab: &'a Lab,
    root: PathBuf,
}

impl<'a> Repository<'a> {
    fn new(lab: &'a Lab, name: &str, files: usize) -> Self {
        let repository = Self { lab, root: lab.root.join(format!("{name}{files}")) };
        for index in 0..files {
            fs::create_dir_all(repository.file(index).parent().unwrap()).unwrap();
            fs::write(repository.file(index), format!("file {index}")).unwrap();
        }
        // The sample calls change this file.
        fs::write(repository.root.join("notes.txt"), "one\ntwo\n").unwrap();
        // Git reads a file again on every look if it is as new as the index.
        std::thread::sleep(std::time::Duration::from_secs(2));
        for line in ["init -q", "add .", "-c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm work"] {
            repository.git(line).once();
        }
        repository
    }

    fn file(&self, index: usize) -> PathBuf {
        self.root.join(format!("part{}/folder{}/file{index}.txt", index / 2000, index / 20))
    }

    fn git(&self, line: &str) -> Case {
        let mut case = self.lab.program("git", "git", &Vec::from_iter(line.split(' ')), &self.lab.event(SHELL));
        case.command.current_dir(&self.root);
        case
    }

    fn hookbox(&self, sample: &str) -> Case {
        let text = |path: &Path| path.to_str().unwrap().to_owned();
        let event = self.lab.sample(sample).to_string().replace(&text(&self.lab.project), &text(&self.root));
        let file = self.lab.write(&format!("events/{}/{sample}", self.root.file_name().unwrap().display()), event);
        let mut case = self.lab.hookbox("undo", None, &file);
        case.command.current_dir(&self.root).env("CLAUDE_PROJECT_DIR", &self.root);
        case
    }

    /// The median milliseconds of `git status`, of a prompt, and of a prompt with a tool call right behind it.
    fn turns(&self, change: impl Fn(usize)) -> [f64; 3] {
        let (mut prompt, mut tool) = (self.hookbox("claude/UserPromptSubmit.json"), self.hookbox(SHELL));
        let mut samples = [const { Vec::new() }; 3];
        for round in 0..ROUNDS {
            change(round);
            samples[0].push(self.git("status --porcelain").once().0);
            let prompt_ms = prompt.once().0;
            samples[1].push(prompt_ms);
            samples[2].push(prompt_ms + tool.once().0);
        }
        samples.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        })
    }
}
