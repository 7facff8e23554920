//! The templates and kits, embedded. Each file is named, so that nothing which a tool leaves in a
//! checkout ends up in the executable.

use super::folder::Language;

/// Where a plugin's folder holds its copy of the kit, laid out as in the repository.
pub(super) const FOLDER: &str = "hookbox-kit";

/// A folder of the repository, and files in it with their text.
pub(super) type Files = (&'static str, &'static [(&'static str, &'static str)]);

macro_rules! files {
    ($folder:literal: $($file:literal)*) => {
        ($folder, &[$(($file, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../", $folder, "/", $file)))),*])
    };
}

const WIT: Files = files!("wit": "hook.wit" "programs.wit" "scripts.wit" "secrets.wit" "undo.wit");

/// The Rust kit reads shell text with the host's own code.
const SHELL_SYNTAX: Files = files!("sdk/shell-syntax":
    "Cargo.toml" "src/lib.rs" "src/outline.rs" "src/parser/compound.rs" "src/parser/fish.rs" "src/parser/mod.rs"
    "src/parser/posix.rs" "src/parser/redirection.rs" "src/parser/simple.rs" "src/parser/tokens.rs"
    "src/parser/windows.rs" "src/parser/word.rs" "src/parser/zsh.rs" "src/qualifiers.rs"
    "src/tree.rs"
);
const SHELL_ANALYSIS: Files = files!("sdk/shell-analysis":
    "Cargo.toml" "src/analysis.rs" "src/command.rs" "src/dialect.rs" "src/error.rs" "src/follow.rs" "src/lib.rs"
    "src/limits.rs" "src/makefile/mod.rs" "src/makefile/variables.rs" "src/mark.rs" "src/options.rs" "src/path.rs"
    "src/pattern/arguments.rs" "src/pattern/choices.rs" "src/pattern/mod.rs" "src/programs.rs" "src/record.rs"
    "src/script/calls.rs" "src/script/mod.rs" "src/script/tokens.rs" "src/script/values.rs" "src/script_log.rs"
    "src/scripts.rs" "src/urls.rs" "src/uses.rs" "src/walk/builtins.rs" "src/walk/cmdlets.rs" "src/walk/command.rs"
    "src/walk/conditions.rs" "src/walk/containers.rs" "src/walk/control.rs" "src/walk/environment.rs"
    "src/walk/expand.rs" "src/walk/failures.rs" "src/walk/files.rs" "src/walk/find.rs" "src/walk/folders.rs"
    "src/walk/functions.rs" "src/walk/globs.rs" "src/walk/guesses.rs" "src/walk/interpreters.rs" "src/walk/make.rs"
    "src/walk/mod.rs" "src/walk/output.rs" "src/walk/packages.rs" "src/walk/parameters.rs" "src/walk/places.rs"
    "src/walk/script_files.rs" "src/walk/scripts.rs" "src/walk/variables.rs" "src/walk/wrapper_table.rs"
    "src/walk/wrappers.rs" "src/word.rs"
);

pub(super) fn template(language: Language) -> Files {
    match language {
        Language::Rust => files!("sdk/templates/rust":
            ".gitignore" "README.md" "plugin.json" "cases/policy.jsonc" "Cargo.toml.in" "src/lib.rs"
        ),
        Language::Typescript => files!("sdk/templates/typescript":
            ".gitignore" "README.md" "plugin.json" "cases/policy.jsonc" "package.json" "tsconfig.json"
            "src/plugin.ts" "tests/plugin.test.ts"
        ),
        Language::Python => files!("sdk/templates/python":
            ".gitignore" "README.md" "plugin.json" "cases/policy.jsonc" "pyproject.toml" "requirements.txt"
            "src/plugin.py" "tests/test_plugin.py"
        ),
    }
}

/// The kit, and all that it refers to.
pub(super) fn with_dependencies(language: Language) -> Vec<Files> {
    match language {
        Language::Rust => vec![kit(language), WIT, SHELL_SYNTAX, SHELL_ANALYSIS],
        Language::Typescript | Language::Python => vec![kit(language), WIT],
    }
}

fn kit(language: Language) -> Files {
    match language {
        Language::Rust => files!("sdk/rust":
            "Cargo.toml" "src/event.rs" "src/facts.rs" "src/glue.rs" "src/imports.rs" "src/lib.rs" "src/outcome.rs"
            "src/programs.rs" "src/rewrite.rs" "src/scripts.rs" "src/secrets.rs" "src/testing.rs"
            "src/testing/host.rs" "src/undo.rs"
        ),
        Language::Typescript => files!("sdk/typescript":
            "package.json" "tsconfig.json"
            "build/bundle.config.js" "build/description.js" "build/jco.js" "build/main.js" "build/types.js"
            "guest/commands.ts" "guest/conformance.ts" "guest/console.ts" "guest/environment.ts" "guest/errors.ts"
            "guest/host.ts" "guest/main.ts" "guest/plugin.d.ts" "guest/services.ts"
            "src/commands.ts" "src/event.ts" "src/index.ts" "src/outcome.ts" "src/parse.ts" "src/places.ts"
            "src/fake-services.ts" "src/services.ts" "src/testing.ts"
        ),
        Language::Python => files!("sdk/python":
            "requirements.txt" "build.py" "hookbox_app.py" "wit/plugin.wit"
            "hookbox_sdk/__init__.py" "hookbox_sdk/_convert.py" "hookbox_sdk/_convert_commands.py"
            "hookbox_sdk/_errors.py" "hookbox_sdk/_http.py"
            "hookbox_sdk/_no_files.py" "hookbox_sdk/_parse.py" "hookbox_sdk/commands.py" "hookbox_sdk/event.py"
            "hookbox_sdk/outcome.py" "hookbox_sdk/places.py" "hookbox_sdk/plugin.py" "hookbox_sdk/py.typed"
            "hookbox_sdk/_fake_services.py" "hookbox_sdk/_real_services.py" "hookbox_sdk/services.py"
            "hookbox_sdk/testing.py"
        ),
    }
}
