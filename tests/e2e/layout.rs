//! The shape of the source: within each listed crate, imports between top-level modules go one way.

use crate::support::repository;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const CRATES: &[&str] = &["agents", "cli", "common", "confine", "engine", "run", "undo"];

/// For each top-level module, the others that it uses.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn source_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    files.filter(|file| file.extension().is_some_and(|ending| ending == "rs"))
}

/// A file's code, without its comment lines and its inline tests.
fn code(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// The first name of each path at the start of the text: `a` for `a::b`, `a` and `c` for `{a::b, c}`.
fn first_names(text: &str) -> Vec<&str> {
    if !text.starts_with('{') {
        return words(text).take(1).collect();
    }
    let mut names = Vec::new();
    let mut depth = 0;
    for (index, character) in text.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth == 1 => break,
            '}' => depth -= 1,
            _ => {}
        }
        let rest = text[index + character.len_utf8()..].trim_start();
        if depth == 1 && matches!(character, '{' | ',') && !rest.starts_with('}') {
            names.extend(words(rest).next());
        }
    }
    names
}

/// The top-level module behind each name that the crate's root declares or re-exports.
fn modules_by_name(source: &Path) -> BTreeMap<String, String> {
    let mut modules = BTreeMap::new();
    for entry in std::fs::read_dir(source).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        modules.insert(name.clone(), name);
    }
    for statement in code(&source.join("lib.rs")).split(';') {
        let mut module = None;
        for word in words(statement).skip_while(|word| *word != "use") {
            if modules.get(word).is_some_and(|known| known == word) && statement.contains(&format!("{word}::")) {
                module = Some(word);
            } else if let Some(module) = module {
                modules.entry(word.into()).or_insert(module.into());
            }
        }
    }
    modules
}

fn imports(source: &Path) -> Imports {
    let modules = modules_by_name(source);
    let mut imports = Imports::new();
    for file in source_files(source) {
        let inside = file.strip_prefix(source).unwrap().with_extension("");
        let levels: Vec<&str> =
            inside.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
        let code = code(&file);
        for way_to_root in ["crate::".to_owned(), "super::".repeat(levels.len())] {
            for name in code.split(&way_to_root).skip(1).flat_map(first_names) {
                if let Some(used) = modules.get(name).filter(|used| *used != levels[0]) {
                    imports.entry(levels[0].into()).or_default().insert(used.clone());
                }
            }
        }
    }
    imports
}

/// What is left once every module that is on no circle, nor between two, has been taken away.
fn circles(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|module, used| {
            used.retain(|other| before.contains_key(other));
            !used.is_empty() && before.values().any(|others| others.contains(module))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_modules_import_each_other() {
    let mut found = BTreeMap::new();
    for name in CRATES {
        let imports = imports(&repository(&format!("host/crates/{name}/src")));
        assert!(!imports.is_empty(), "no imports were found in {name}");
        found.insert(name, circles(imports));
    }
    found.retain(|_, circles| !circles.is_empty());
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn a_circle_is_found_through_groups_parents_and_re_exports() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("b")).unwrap();
    for (file, text) in [
        ("lib.rs", "mod a; mod b; mod c; mod d; pub use a::{First, Second};"),
        ("a.rs", "use crate::{d::{c, X}, b::Y};"),
        ("b/inner.rs", "fn f() { super::super::c::g() }"),
        ("c.rs", "use crate::Second;"),
        ("d.rs", "// See crate::a."),
    ] {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    let found = circles(imports(folder.path()));
    assert_eq!(serde_json::json!(found), serde_json::json!({"a": ["b"], "b": ["c"], "c": ["a"]}));
}

#[test]
fn no_module_is_included_by_its_path() {
    for file in source_files(&repository("host/crates")).chain(source_files(&repository("host/src"))) {
        assert!(!code(&file).contains("#[path"), "{}", file.display());
    }
}
