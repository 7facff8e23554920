//! The sections about machines and their policies.

use super::{count_cell, table};
use crate::report::machines::{Machine, RECENT_DAYS};
use crate::report::rollout::Policy;
use crate::report::summary::{Summary, minute, number};
use crate::report::timeline::DAY;
use crate::ui;
use jiff::Timestamp;
use maud::{Markup, html};

pub(super) fn attention(summary: &Summary) -> Markup {
    let old = |machine: &Machine| {
        html! {
            @for policy in &machine.old_policies {
                div.faint {
                    bdi { (policy.scope) } ": "
                    @match &policy.runs { Some(digest) => code { (digest) }, None => "no policy", }
                    ", not " code { (policy.current) }
                }
            }
        }
    };
    let skipped = |machine: &Machine| {
        html! {
            @for skip in &machine.skipped_hooks {
                div.faint {
                    bdi { (skip.hooks) } " in " bdi { (skip.project) } ", on " (ui::count(skip.events as usize, "event"))
                    " up to " (skip.last.map(minute).unwrap_or_default())
                }
            }
        }
    };
    let quiet = |machine: &Machine| {
        let last = machine.last.unwrap_or(summary.last);
        let days = summary.last.duration_since(last).as_secs() / DAY;
        html! { div.faint { "Nothing for " (ui::count(days as usize, "day")) ", since " (minute(last)) } }
    };
    let has_logged =
        format!("Every machine has logged in the last {}.", ui::count(summary.quiet_after_days.into(), "day"));
    html! {
        div.attention {
            (list("old-policy", "Old policy", "No machine is known to be behind.", &summary.with_old_policy(), old))
            (list("skipped-hooks", "Skipped hooks", "No machine is skipping hooks.", &summary.with_skipped_hooks(), skipped))
            (list("gone-quiet", "Gone quiet", &has_logged, &summary.gone_quiet(), quiet))
        }
    }
}

fn list(id: &str, title: &str, if_none: &str, machines: &[&Machine], details: impl Fn(&Machine) -> Markup) -> Markup {
    html! {
        section id=(id) {
            h2 { (title) " " span.tag.bad[!machines.is_empty()] { (number(machines.len() as u64)) } }
            @if machines.is_empty() {
                p { (if_none) }
            } @else {
                ul.scroll tabindex="0" {
                    @for machine in machines { li { b { bdi { (machine.name) } } (details(machine)) } }
                }
            }
        }
    }
}

pub(super) fn policies(policies: &[Policy]) -> Markup {
    let rows = html! {
        @for policy in policies {
            tr {
                td.name { (policy.scope) }
                td.name { @match &policy.digest { Some(digest) => code { (digest) }, None => "no policy", } }
                td { @if policy.is_current { span.tag { "current" } } @else { span.tag.bad { "old" } } }
                td.time { (minute(policy.first)) }
                (count_cell(policy.machines as u64))
            }
        }
    };
    html! {
        @if !policies.is_empty() {
            section #policies {
                h2 { "Policies" }
                p { "The shared policy is that of the system settings, with their packs. Unless " code { "--policy" } " names it, "
                    "the current one is the one that machines have moved to, or else the commonest. "
                    "Projects are matched by their folder's name, or by a policy that they have shared." }
                (table(&["Scope", "Digest", "State", "First seen", "Machines"], 4, rows))
            }
        }
    }
}

pub(super) fn machines(summary: &Summary) -> Markup {
    let rows = html! {
        @for machine in &summary.machines {
            @let counts = &machine.counts;
            tr {
                td.name { b { (machine.name) } }
                td {
                    @if !machine.old_policies.is_empty() { span.tag.bad { "old policy" } " " }
                    @if !machine.skipped_hooks.is_empty() { span.tag.bad { "skipped hooks" } " " }
                    @if machine.is_quiet { span.tag.bad { "quiet" } " " }
                    @if !machine.is_named { span.tag { "older Hookbox" } }
                }
                td.name { code { (machine.shared_policy) } }
                td.name { (machine.version) }
                td.time { (machine.last.map(minute).unwrap_or_default()) }
                (activity(machine, summary.last))
                @for count in [counts.events, counts.stops(), counts.overridden, counts.failed] { (count_cell(count)) }
            }
        }
    };
    let recent = format!("Last {RECENT_DAYS} days");
    let headings = [
        "Machine",
        "State",
        "Shared policy",
        "Hookbox",
        "Last seen",
        &recent,
        "Events",
        "Stops",
        "Overridden",
        "Failed",
    ];
    html! {
        section #machines {
            h2 { "Machines" }
            p.search hidden {
                input type="search" placeholder="Filter by name, state, policy or version" aria-label="Filter the machines";
                output {}
            }
            (table(&headings, 6, rows))
        }
    }
}

/// A small bar for the events of each day.
fn activity(machine: &Machine, end: Timestamp) -> Markup {
    const HEIGHT: u64 = 16;
    let today = end.as_second().div_euclid(DAY);
    let days = today + 1 - RECENT_DAYS as i64..=today;
    let counts: Vec<u64> = days.map(|day| machine.days.get(&day).copied().unwrap_or_default()).collect();
    let most = counts.iter().copied().max().unwrap_or_default().max(1);
    let bar =
        |(index, count): (usize, &u64)| format!("M{} {HEIGHT}v-{}", 5 * index + 2, (HEIGHT * count).div_ceil(most));
    let events: u64 = counts.iter().sum();
    html! {
        td data-value=(events) {
            svg.activity width=(5 * RECENT_DAYS) height=(HEIGHT) role="img" aria-label={ (events) " events" } {
                path d=(counts.iter().enumerate().map(bar).collect::<String>()) {}
            }
        }
    }
}
