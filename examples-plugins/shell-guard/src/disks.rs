//! Ordinary programs that become dangerous when aimed at a disk or at the kernel.

use crate::rules;
use guard_common::policy::Rule;
use hookbox_sdk::shell::{Options, is_one_of, mark, path};
use hookbox_sdk::{Command, Word};

const DISKS: &str = "sd* hd* vd* xvd* nvme* mmcblk* disk* rdisk* md* dm-* mapper/* loop* nbd* \
    ada* da0* da1* rbd* zvol/* vg* root mem kmem";

/// Only a disk ends an endless stream of zeros, so such a target must be one.
fn fills_unknown_target(args: &[Word]) -> bool {
    let has = |words: &str| args.iter().any(|arg| is_one_of(arg.marked(), words));
    has("if=/dev/zero if=/dev/urandom if=/dev/random") && has(&format!("of={}", mark::UNKNOWN)) && !has("count=*")
}

fn kills_user(command: &Command) -> bool {
    let is_signal = |arg: &str| arg.len() > 2 && arg.starts_with('-') && !arg.contains(char::is_lowercase);
    let args: Vec<_> = command.args.iter().filter(|arg| !is_signal(arg.marked())).cloned().collect();
    let options = Options::anywhere(&args, "-u -U --user --signal");
    options.has("-u -U --user") && options.operands.is_empty()
}

pub fn rule_for(command: &Command, input: &dyn Fn() -> Option<Word>) -> Option<&'static Rule> {
    let mut targets = Vec::new();
    match command.program.marked() {
        "dd" if fills_unknown_target(&command.args) => return Some(&rules::DISK_WIPE),
        "dd" | "dcfldd" | "dc3dd" => {
            targets.extend(command.args.iter().filter_map(|arg| arg.marked().strip_prefix("of=")));
        }
        "tee" | "shred" | "wipe" | "truncate" => targets = command.options("").operands,
        "cp" | "bmaptool" => targets.extend(command.options("").operands.pop()),
        "pv" => targets = command.options("-o --output").values("-o --output"),
        "qemu-img" if command.args.iter().any(|arg| arg == "convert") => {
            targets.extend(command.options("").operands.pop())
        }
        "ddrescue" => targets.extend(command.options("").operands.get(1)),
        // Unless the old table is part of the new one, its jobs are gone.
        "crontab" if command.options("-u").operands == ["-"] && input().is_some_and(|table| !table.is_unknown()) => {
            return Some(&rules::SYSTEM);
        }
        // A last argument of -1 is every process, but a lone one is a signal.
        "kill" if matches!(&command.args[..], [signal, .., all] if all == "-1" && !is_one_of(signal.marked(), "-0 -l")) =>
        {
            return Some(&rules::SHUTDOWN);
        }
        // With a user and no name, these end the whole login.
        "pkill" | "killall" if kills_user(command) => return Some(&rules::SHUTDOWN),
        "osascript"
            if command
                .args
                .iter()
                .map(Word::marked)
                .any(|arg| arg.contains("System Events") && is_one_of(arg, "*down *restart")) =>
        {
            return Some(&rules::SHUTDOWN);
        }
        _ => {}
    }
    targets.into_iter().find_map(|target| rule_for_target(command, target))
}

/// The rule that writing to `target` breaks.
pub fn rule_for_target(command: &Command, target: &str) -> Option<&'static Rule> {
    let file = path::normalize(&command.path(target));
    let is_disk = |device| is_one_of(device, DISKS) || device.starts_with(mark::UNKNOWN);
    if file.strip_prefix("/dev/").is_some_and(is_disk) || target.contains("PhysicalDrive") {
        Some(&rules::DISK_WIPE)
    } else if file == "/proc/sysrq-trigger" {
        Some(&rules::SHUTDOWN)
    } else {
        None
    }
}
