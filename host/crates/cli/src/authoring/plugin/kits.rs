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

pub(super) const WIT: Files = files!("wit": "hook.wit");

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

pub(super) fn kit(language: Language) -> Files {
    match language {
        Language::Rust => files!("sdk/rust":
            "Cargo.toml" "src/event.rs" "src/glue.rs" "src/lib.rs" "src/outcome.rs" "src/testing.rs"
        ),
        Language::Typescript => files!("sdk/typescript":
            "package.json" "tsconfig.json"
            "build/bundle.config.js" "build/description.js" "build/jco.js" "build/main.js" "build/types.js"
            "guest/conformance.ts" "guest/console.ts" "guest/environment.ts" "guest/errors.ts" "guest/host.ts"
            "guest/main.ts" "guest/plugin.d.ts"
            "src/event.ts" "src/index.ts" "src/outcome.ts" "src/testing.ts"
        ),
        Language::Python => files!("sdk/python":
            "requirements.txt" "build.py" "hookbox_app.py" "wit/plugin.wit"
            "hookbox_sdk/__init__.py" "hookbox_sdk/_convert.py" "hookbox_sdk/_errors.py" "hookbox_sdk/_http.py"
            "hookbox_sdk/_no_files.py" "hookbox_sdk/event.py" "hookbox_sdk/outcome.py" "hookbox_sdk/plugin.py"
            "hookbox_sdk/py.typed" "hookbox_sdk/testing.py"
        ),
    }
}
