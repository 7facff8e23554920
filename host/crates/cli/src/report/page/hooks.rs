//! The sections about rules and hooks.

use super::{count_cell, meter_cell, table};
use crate::report::hooks::{Failure, Observer, Rule, Subject};
use crate::report::summary::{minute, number, percent};
use maud::{Markup, html};

/// A rule that is overridden this often, in percent, is marked.
const OFTEN: u64 = 50;

pub(super) fn rules(rules: &[Rule]) -> Markup {
    let most = rules.first().map_or(0, |rule| rule.counts.stops());
    let rows = html! {
        @for rule in rules {
            @let (stops, overridden) = (rule.counts.stops(), rule.overridden());
            @let share = percent(overridden, stops);
            tr {
                (subject_cell(&rule.subject))
                (meter_cell(stops, percent(stops, most), false, &number(stops)))
                (count_cell(rule.counts.deny))
                (count_cell(rule.counts.ask))
                (meter_cell(share, share, share >= OFTEN, &format!("{} ({share}%)", number(overridden))))
                (count_cell(rule.counts.excepted))
                (count_cell(rule.subject.machines.count().into()))
            }
        }
    };
    html! {
        section #rules {
            h2 { "Noisiest rules" }
            @if rules.is_empty() {
                p { "No hook has stopped anything." }
            } @else {
                p { "A stop is overridden if the user ran " code { "hookbox allow" } " or said yes at the agent's prompt. "
                    "Excepted calls passed because of an exception in the settings." }
                (table(&["Rule and its latest stop", "Stops", "Denied", "Asked", "Overridden", "Excepted", "Machines"], 1, rows))
            }
        }
    }
}

pub(super) fn observers(observers: &[Observer]) -> Markup {
    let rows = html! {
        @for row in observers {
            tr {
                (subject_cell(&row.subject))
                @for count in [row.runs, row.deny, row.ask, row.new_stops, row.approve, row.rewrite] { (count_cell(count)) }
                (count_cell(row.subject.machines.count().into()))
            }
        }
    };
    html! {
        section #observers {
            h2 { "What observers would have done" }
            @if observers.is_empty() {
                p { "No hook ran with " code { "\"observe\": true" } "." }
            } @else {
                p { "These hooks changed nothing. New stops are those on calls that no other hook stopped." }
                (table(&["Rule and its latest answer", "Hook's runs", "Deny", "Ask", "New stops", "Approve", "Rewrite", "Machines"], 1, rows))
            }
        }
    }
}

pub(super) fn failures(failures: &[Failure]) -> Markup {
    let rows = html! {
        @for failure in failures {
            tr {
                (subject_cell(&failure.subject))
                td.time { (failure.subject.last.map(minute).unwrap_or_default()) }
                (count_cell(failure.count))
                (count_cell(failure.subject.machines.count().into()))
            }
        }
    };
    html! {
        @if !failures.is_empty() {
            section #failures {
                h2 { "Failures" }
                p { "Hooks that could not answer, and decisions that an agent could not enforce." }
                (table(&["Hook and its latest cause", "Last", "Times", "Machines"], 2, rows))
            }
        }
    }
}

fn subject_cell(subject: &Subject) -> Markup {
    html! {
        td.subject {
            b { bdi { (subject.name()) } }
            @if subject.rule.is_some() { " " bdi.faint { (subject.hook) } }
            @if let Some(reason) = &subject.reason { div.faint.clipped title=(reason) { (reason) } }
            @if let Some(input) = &subject.input { div.clipped title=(input) { code { (input) } } }
        }
    }
}
