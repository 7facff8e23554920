//! Gives a component its imports. Only those that it has are defined, since defining all of WASI
//! takes longer than a guard does to run.

use super::bindings::{HookPre, commands, host, programs, scripts, secrets, stakes, undo, workspace};
use super::cache::Recipe;
use super::file_rules;
use super::guest::Guest;
use crate::description::{PACKAGE, VERSION};
use hookbox_common::{Result, error};
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};
use wasmtime::component::types::{ComponentInstance, ComponentItem};
use wasmtime::component::{Component, HasData, HasSelf, InstancePre, Linker, ResourceTable, ResourceType};
use wasmtime_wasi::cli::{WasiCli, WasiCliView};
use wasmtime_wasi::clocks::{WasiClocks, WasiClocksView};
use wasmtime_wasi::filesystem::{WasiFilesystem, WasiFilesystemView};
use wasmtime_wasi::p2::bindings::{cli, clocks, filesystem, io, random};
use wasmtime_wasi::random::{WasiRandom, WasiRandomView};

struct Io;

impl HasData for Io {
    type Data<'a> = &'a mut ResourceTable;
}

/// The interfaces that have been defined so far, which all plugins of one engine share.
#[derive(Default)]
pub(super) struct Imports(Mutex<Option<(Linker<Guest>, BTreeSet<String>)>>);

pub(super) fn link(component: &Component, recipe: &Recipe) -> Result<HookPre<Guest>> {
    let linked = link_imports(component, recipe).and_then(HookPre::new);
    linked
        .map_err(|fault| error!("{} does not fit the interface {PACKAGE}@{VERSION}x", recipe.module).with_detail(fault))
}

fn link_imports(component: &Component, recipe: &Recipe) -> wasmtime::Result<InstancePre<Guest>> {
    let engine = component.engine();
    let world = component.component_type();
    let mut shared = recipe.imports.0.lock().unwrap_or_else(PoisonError::into_inner);
    let (linker, defined) = shared.get_or_insert_with(|| (Linker::new(engine), BTreeSet::new()));
    linker.allow_shadowing(true);
    let mut imports_network = false;
    for (name, _) in world.imports(engine) {
        let interface = name.split('@').next().unwrap_or(name);
        imports_network |= interface.starts_with("wasi:sockets/") || interface.starts_with("wasi:http/");
        if !defined.contains(interface) {
            define(linker, interface)?;
            defined.insert(interface.into());
        }
    }
    if !imports_network {
        return linker.instantiate_pre(component);
    }
    // What these do depends on the plugin's grants, so it gets a linker of its own.
    let mut own = linker.clone();
    define_network(&mut own, component, recipe)?;
    own.instantiate_pre(component)
}

fn define_network(linker: &mut Linker<Guest>, component: &Component, recipe: &Recipe) -> wasmtime::Result<()> {
    let engine = component.engine();
    let world = component.component_type();
    let mut resources = Vec::new();
    for (name, import) in world.imports(engine) {
        let ComponentItem::ComponentInstance(interface) = import.ty else {
            continue;
        };
        // A resource that an earlier interface brought in is only being reused.
        let mut own_resources = Vec::new();
        for (name, export) in interface.exports(engine) {
            if let ComponentItem::Resource(resource) = export.ty
                && !resources.contains(&resource)
            {
                resources.push(resource);
                own_resources.push(name);
            }
        }
        let refuse = |linker: &mut _, refusal| refuse(linker, name, &interface, &own_resources, refusal);
        match (name.split('/').next(), recipe.link_http) {
            (Some("wasi:sockets"), _) => {
                refuse(linker, "it tried to use a socket or look up a name, which no plugin may")?
            }
            (Some("wasi:http"), None) => refuse(linker, "it tried to use HTTP, which needs the grant `http`")?,
            (Some("wasi:http"), Some(link_http)) => link_http(linker)?,
            _ => {}
        }
    }
    Ok(())
}

fn define(linker: &mut Linker<Guest>, interface: &str) -> wasmtime::Result<()> {
    macro_rules! add {
        ($($module:ident)::+, $data:ty, $get:expr) => { $($module)::+::add_to_linker::<Guest, $data>(linker, $get) };
    }
    match interface {
        "hookbox:hook/host" => add!(host, HasSelf<Guest>, |guest| guest),
        "hookbox:hook/commands" => add!(commands, HasSelf<Guest>, |guest| guest),
        "hookbox:hook/workspace" => add!(workspace, HasSelf<Guest>, |guest| guest),
        "hookbox:hook/scripts" => add!(scripts, HasSelf<Guest>, |guest| guest),
        "hookbox:hook/secrets" => add!(secrets, HasSelf<Guest>, |guest| guest),
        "hookbox:hook/stakes" => add!(stakes, HasSelf<Guest>, |guest| guest),
        "hookbox:hook/undo" => add!(undo, HasSelf<Guest>, |guest| guest),
        "hookbox:hook/programs" => add!(programs, HasSelf<Guest>, |guest| guest),
        "wasi:io/error" => add!(io::error, Io, |guest| &mut guest.table),
        "wasi:io/poll" => add!(io::poll, Io, |guest| &mut guest.table),
        "wasi:io/streams" => add!(io::streams, Io, |guest| &mut guest.table),
        "wasi:cli/environment" => add!(cli::environment, WasiCli, Guest::cli),
        "wasi:cli/exit" => add!(cli::exit, WasiCli, Guest::cli),
        "wasi:cli/stdin" => add!(cli::stdin, WasiCli, Guest::cli),
        "wasi:cli/stdout" => add!(cli::stdout, WasiCli, Guest::cli),
        "wasi:cli/stderr" => add!(cli::stderr, WasiCli, Guest::cli),
        "wasi:cli/terminal-input" => add!(cli::terminal_input, WasiCli, Guest::cli),
        "wasi:cli/terminal-output" => add!(cli::terminal_output, WasiCli, Guest::cli),
        "wasi:cli/terminal-stdin" => add!(cli::terminal_stdin, WasiCli, Guest::cli),
        "wasi:cli/terminal-stdout" => add!(cli::terminal_stdout, WasiCli, Guest::cli),
        "wasi:cli/terminal-stderr" => add!(cli::terminal_stderr, WasiCli, Guest::cli),
        "wasi:clocks/wall-clock" => add!(clocks::wall_clock, WasiClocks, Guest::clocks),
        "wasi:clocks/monotonic-clock" => add!(clocks::monotonic_clock, WasiClocks, Guest::clocks),
        "wasi:random/random" => add!(random::random, WasiRandom, Guest::random),
        "wasi:random/insecure" => add!(random::insecure, WasiRandom, Guest::random),
        "wasi:random/insecure-seed" => add!(random::insecure_seed, WasiRandom, Guest::random),
        "wasi:filesystem/preopens" => file_rules::define_preopens(linker),
        "wasi:filesystem/types" => {
            add!(filesystem::types, WasiFilesystem, Guest::filesystem)?;
            file_rules::tighten(linker)
        }
        // It is the network's, or holds only types, or else linking fails and names it.
        _ => Ok(()),
    }
}

/// Language runtimes import interfaces that they never call, so only a call is refused.
fn refuse(
    linker: &mut Linker<Guest>,
    name: &str,
    interface: &ComponentInstance,
    own_resources: &[&str],
    refusal: &'static str,
) -> wasmtime::Result<()> {
    let engine = linker.engine().clone();
    let mut instance = linker.instance(name)?;
    for resource in own_resources {
        instance.resource(resource, ResourceType::host::<()>(), |_, _| Ok(()))?;
    }
    for (function, export) in interface.exports(&engine) {
        if let ComponentItem::ComponentFunc(_) = export.ty {
            instance.func_new(function, move |_, _, _, _| Err(error!("{refusal}").into()))?;
        }
    }
    Ok(())
}
