//! Finds a project's formatters and tests by its files. It runs nothing.

use hookbox_common::text;
use hookbox_engine::store::files;
use serde_json::Value;
use std::path::Path;

const MANIFEST_LIMIT: usize = 1 << 20;
const WEB_FILES: &str = "*.{js,jsx,mjs,cjs,ts,tsx,css,json}";
const PRETTIER_FILES: &[&str] = &[
    ".prettierrc",
    ".prettierrc.json",
    ".prettierrc.yaml",
    ".prettierrc.yml",
    ".prettierrc.js",
    ".prettierrc.toml",
    "prettier.config.js",
    "prettier.config.cjs",
    "prettier.config.mjs",
];

struct Project<'a>(&'a Path);

/// Each as an item of the root key `tasks`.
pub(super) fn tasks(root: &Path) -> Vec<String> {
    let project = Project(root);
    [project.javascript(), project.python(), project.rust(), project.go()].concat()
}

fn list(words: &[&str]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| Value::from(*word).to_string()).collect();
    format!("[{}]", quoted.join(", "))
}

fn formatter(files: &[&str], run: &[&str]) -> String {
    format!(r#"{{ "on": "edit", "files": {}, "run": {} }}"#, list(files), list(run))
}

fn tests(run: &[&str]) -> String {
    format!(r#"{{ "on": "stop", "run": {} }}"#, list(run))
}

impl Project<'_> {
    fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.0.join(name).exists())
    }

    /// A file that is missing or unreadable shows no tool.
    fn text(&self, name: &str) -> String {
        files::read(&self.0.join(name), MANIFEST_LIMIT).map(|bytes| text::decode(&bytes).into()).unwrap_or_default()
    }

    fn javascript(&self) -> Vec<String> {
        let package: Value = serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let uses = |name: &str| ["dependencies", "devDependencies"].iter().any(|key| package[key].get(name).is_some());
        let mut found = Vec::new();
        if uses("prettier") || self.has_any(PRETTIER_FILES) {
            found.push(formatter(&[], &["prettier", "--write", "--ignore-unknown"]));
        } else if uses("@biomejs/biome") {
            found.push(formatter(&[WEB_FILES], &["biome", "format", "--write", "--no-errors-on-unmatched"]));
        }
        // `npm init` writes a test script that only fails.
        if package["scripts"]["test"].as_str().is_some_and(|script| !script.contains("no test specified")) {
            let lock_files = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")];
            let manager = lock_files.iter().find(|(file, _)| self.has_any(&[file])).map_or("npm", |(_, name)| name);
            found.push(tests(&[manager, "run", "test"]));
        }
        found
    }

    fn python(&self) -> Vec<String> {
        let manifests = ["pyproject.toml", "setup.cfg", "requirements.txt", "requirements-dev.txt"];
        let text = manifests.map(|name| self.text(name)).join("\n");
        let uses = |tool: &str| text.split(|end: char| !end.is_ascii_alphanumeric()).any(|word| word == tool);
        let mut found = Vec::new();
        if uses("ruff") || self.has_any(&["ruff.toml", ".ruff.toml"]) {
            found.push(formatter(&["*.py"], &["ruff", "format", "--force-exclude"]));
        } else if uses("black") {
            found.push(formatter(&["*.py"], &["black", "--quiet"]));
        }
        if uses("pytest") || self.has_any(&["pytest.ini", "conftest.py", "tests/conftest.py"]) {
            found.push(tests(&["pytest", "-q"]));
        }
        found
    }

    fn rust(&self) -> Vec<String> {
        if !self.has_any(&["Cargo.toml"]) {
            return Vec::new();
        }
        let manifest = self.text("Cargo.toml").replace(' ', "");
        let is_stated = |year: &&str| manifest.contains(&format!("edition=\"{year}\""));
        let edition = ["2024", "2021", "2018"].into_iter().find(is_stated).unwrap_or("2015");
        vec![
            formatter(&["*.rs"], &["rustfmt", "--edition", edition]),
            tests(&["cargo", "test", "--offline", "--quiet"]),
        ]
    }

    fn go(&self) -> Vec<String> {
        if !self.has_any(&["go.mod"]) {
            return Vec::new();
        }
        vec![formatter(&["*.go"], &["gofmt", "-w"]), tests(&["go", "test", "./..."])]
    }
}
