//! The scripts of a `package.json`, as npm, pnpm, Yarn and Bun run them.

use super::scripts::Opened;
use super::{Walker, expand};
use crate::limits::MAX_SCRIPT_BYTES;
use crate::{Error, Options, Result, ScriptKind, Shell, is_one_of, path};
use serde_json::Value;

const FOLDER_OPTIONS: &str = "--prefix -C --dir --cwd";
/// The commands that pnpm, Yarn and Bun keep for themselves, even if a script has that name.
const OWN_COMMANDS: &str = "add audit bin cache config create dedupe dlx exec global import info init link list login \
    ls outdated pack patch pm prune publish rebuild remove rm store unlink up update upgrade version why workspaces x";
const INSTALL_SCRIPTS: [&str; 2] = ["install", "prepare"];
/// The usual folders of a repository's packages.
const PACKAGE_FOLDERS: [&str; 4] = ["packages", "apps", "services", "libs"];
/// How many folders, from the working one up, are searched for a `package.json`.
const MAX_LEVELS: usize = 8;

/// What a package manager is told to run.
#[derive(Default)]
struct Request<'a> {
    /// A name may be a glob, as `npm-run-all` takes them.
    names: Vec<&'a str>,
    args: &'a [String],
    folder: Option<&'a str>,
    workspace: Option<&'a str>,
    /// Whether the scripts `preNAME` and `postNAME` are left out.
    is_alone: bool,
    /// Whether it is for each package of the repository.
    is_for_all: bool,
}

struct Package {
    folder: String,
    file: String,
    manifest: Result<Manifest>,
}

/// The one part of a `package.json` that is kept.
#[derive(serde::Deserialize)]
struct Manifest {
    #[serde(default)]
    scripts: Value,
}

fn request<'a>(program: &str, args: &'a [String]) -> Option<Request<'a>> {
    match program {
        "npm" | "pnpm" | "yarn" | "bun" => manager_request(program, args),
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => {
            let tasks = Options::anywhere(args, "--max-parallel").operands;
            Some(Request {
                names: tasks.iter().filter_map(|task| task.split(' ').next()).collect(),
                ..Request::default()
            })
        }
        "concurrently" => Some(Request {
            names: args.iter().filter_map(|arg| arg.strip_prefix("npm:")).collect(),
            ..Request::default()
        }),
        "node" if args.first()? == "--run" => {
            Some(Request { names: vec![args.get(1)?], is_alone: true, ..Request::default() })
        }
        _ => None,
    }
}

fn manager_request<'a>(program: &str, args: &'a [String]) -> Option<Request<'a>> {
    let workspaces = if program == "npm" { "-w --workspace" } else { "-F --filter" };
    let valued = [FOLDER_OPTIONS, workspaces, "--loglevel --reporter --registry"].join(" ");
    let mut words = Options::leading(args, &valued).1;
    let mut workspace = None;
    if let [first, name, rest @ ..] = words
        && first == "workspace"
    {
        workspace = Some(name.as_str());
        words = rest;
    }
    let (action, rest) = match words {
        [action, rest @ ..] => (action.as_str(), rest),
        [] if program == "yarn" && args.is_empty() => ("install", words),
        [] => return None,
    };
    let (names, rest) = match action {
        "run" | "run-script" | "rum" | "urn" => {
            let (name, rest) = Options::leading(rest, &valued).1.split_first()?;
            (vec![name.as_str()], rest)
        }
        "install" | "i" | "ci" if Options::anywhere(rest, &valued).operands.is_empty() => {
            (INSTALL_SCRIPTS.into(), &[][..])
        }
        "install" | "i" | "ci" => return None,
        "test" | "build" if program == "bun" => return None,
        "test" | "t" | "tst" => (vec!["test"], rest),
        "start" | "stop" | "restart" => (vec![action], rest),
        _ if program == "npm" || is_one_of(action, OWN_COMMANDS) => return None,
        _ => (vec![action], rest),
    };
    // npm takes the options after the script's name too, up to `--`.
    let passed = match rest.iter().position(|word| word == "--") {
        Some(separator) if program == "npm" || separator == 0 => &rest[separator + 1..],
        _ if program == "npm" && rest.iter().any(|word| word.starts_with('-')) => &[],
        _ => rest,
    };
    let options = Options::anywhere(&args[..args.len() - passed.len()], &valued);
    let is_alone = options.has("--ignore-scripts");
    if options.has("--help -h --version -g --global") || is_alone && names == INSTALL_SCRIPTS {
        return None;
    }
    let is_for_all = options.has("-r --recursive --workspaces --ws");
    let workspace = workspace.or(options.value(workspaces));
    Some(Request { names, args: passed, folder: options.value(FOLDER_OPTIONS), workspace, is_alone, is_for_all })
}

impl Walker<'_, '_> {
    /// Says whether the words are known to name scripts, and so no program for the manager to run.
    pub(super) fn package_scripts(&mut self, program: &str, args: &[String]) -> Result<bool> {
        let Some(request) = request(program, args).filter(|request| !request.names.is_empty()) else {
            return Ok(false);
        };
        if !self.opens_scripts() {
            return Ok(false);
        }
        let Some(package) = self.find_package(&request) else {
            return Ok(false);
        };
        let scripts = match &package.manifest {
            Ok(manifest) => manifest.scripts.as_object(),
            Err(error) => {
                self.enter_script(ScriptKind::PackageScript, &package.file, request.names[0], |_| Err(*error))?;
                // The root's script of that name is not the one that runs.
                return Ok(request.workspace.is_some());
            }
        };
        for wanted in &request.names {
            self.budget.words.spend(scripts.map_or(0, serde_json::Map::len))?;
            if !wanted.contains('*') {
                self.with_hooks(&package, wanted, &request)?;
                continue;
            }
            for name in scripts.iter().flat_map(|scripts| scripts.keys()).filter(|name| path::matches(wanted, name)) {
                self.with_hooks(&package, name, &request)?;
            }
        }
        Ok(matches!(program, "pnpm" | "yarn") && package.script(request.names[0]).is_some())
    }

    fn find_package(&self, request: &Request) -> Option<Package> {
        let start = self.absolute(request.folder.unwrap_or("."));
        let above = std::iter::successors(Some(start.as_str()), |folder| {
            folder.rsplit_once('/').filter(|_| *folder != self.source.project_root).map(|(parent, _)| parent)
        });
        let nearest = above.take(MAX_LEVELS).find_map(|folder| self.package_in(folder))?;
        let found = match request.workspace {
            Some(workspace) => self.workspace_in(&nearest.folder, workspace),
            None if request.is_for_all => None,
            None => return Some(nearest),
        };
        found.or(Some(Package { manifest: Err(Error::UnknownPackages), ..nearest }))
    }

    fn workspace_in(&self, root: &str, workspace: &str) -> Option<Package> {
        // A workspace is named by its folder or by its package, whose folder mostly has the same name.
        let by_name = PACKAGE_FOLDERS.iter().map(|folder| path::join(folder, path::split(workspace).1));
        let mut folders = std::iter::once(workspace.to_owned()).chain(by_name);
        folders.find_map(|folder| self.package_in(&path::normalize(&path::join(root, &folder))))
    }

    fn package_in(&self, folder: &str) -> Option<Package> {
        let Opened { file, text } = self.open(&path::join(folder, "package.json"), MAX_SCRIPT_BYTES)?;
        let parse = |text: String| serde_json::from_str(text.trim_start_matches('\u{feff}'));
        let manifest = text.and_then(|text| parse(text).map_err(|_| Error::Expected("JSON")));
        Some(Package { folder: folder.into(), file, manifest })
    }

    fn with_hooks(&mut self, package: &Package, name: &str, request: &Request) -> Result<()> {
        let has_hooks = !request.is_alone && (package.script(name).is_some() || INSTALL_SCRIPTS.contains(&name));
        if has_hooks {
            self.package_script(package, &format!("pre{name}"), &[])?;
        }
        self.package_script(package, name, request.args)?;
        if has_hooks {
            self.package_script(package, &format!("post{name}"), &[])?;
        }
        Ok(())
    }

    fn package_script(&mut self, package: &Package, name: &str, args: &[String]) -> Result<()> {
        let Some(code) = package.script(name) else {
            return Ok(());
        };
        // The arguments go after the script's last command.
        let code = if args.is_empty() { code } else { &format!("{code} \"$@\"") };
        self.enter_script(ScriptKind::PackageScript, &package.file, name, |walker| {
            walker.new_process(|walker| {
                walker.variables.set("INIT_CWD", &walker.variables.cwd());
                walker.variables.set("npm_execpath", "npm");
                walker.variables.set("@", &expand::array(args));
                walker.change_folder(Some(&package.folder))?;
                walker.child_shell(Shell::Posix, code, None)
            })
        })
    }
}

impl Package {
    fn script(&self, name: &str) -> Option<&str> {
        self.manifest.as_ref().ok()?.scripts[name].as_str()
    }
}
