//! The report as one page. The templates escape all text, and the page's own policy lets nothing
//! load or run but its one script.

mod chart;
mod fleet;
mod hooks;

use super::summary::{self, Summary, minute, number, percent};
use crate::ui;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hookbox_common::text;
use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub(super) fn render(summary: &Summary) -> String {
    // A browser reads line ends in one way before it takes the digest.
    let script = SCRIPT.replace("\r\n", "\n");
    let digest = BASE64_STANDARD.encode(hex::decode(text::sha256(&script)).expect("a digest is hex"));
    let policy =
        format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; base-uri 'none'");
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Hookbox report" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (heading(summary))
                main {
                    (figures(summary))
                    (fleet::attention(summary))
                    (chart::stops(&summary.timeline))
                    (hooks::rules(&summary.rules))
                    (hooks::observers(&summary.observers))
                    (hooks::failures(&summary.failures))
                    (fleet::policies(&summary.policies))
                    (fleet::machines(summary))
                }
                footer {
                    p { "Made by Hookbox " (env!("CARGO_PKG_VERSION")) " from " (number(summary.lines.counted)) " lines. "
                        "Users can edit their own logs, so this is a record and no proof." }
                    p #limits { (summary::limits()) }
                }
                script { (PreEscaped(script)) }
            }
        }
    };
    page.into_string()
}

fn heading(summary: &Summary) -> Markup {
    html! {
        header {
            h1 { "Hookbox report" }
            p { (ui::count(summary.machines.len(), "machine")) ", " (minute(summary.first)) " to " (minute(summary.last)) " UTC" }
            @if !summary.warnings.is_empty() {
                ul #warnings { @for warning in &summary.warnings { li { (warning) } } }
            }
        }
    }
}

fn figures(summary: &Summary) -> Markup {
    let total = &summary.total;
    let in_need = summary.machines.iter().filter(|machine| machine.needs_attention()).count();
    let figures = [
        ("Events", total.events, format!("{} with a failure", number(total.failed))),
        ("Stops", total.stops(), format!("{} denied, {} asked", number(total.deny), number(total.ask))),
        ("Overridden", total.overridden, format!("{}% of stops", percent(total.overridden, total.stops()))),
        ("Would be stopped", total.observed, "by hooks that only observe".into()),
        ("Need attention", in_need as u64, format!("of {}", ui::count(summary.machines.len(), "machine"))),
    ];
    html! {
        dl #figures {
            @for (name, count, note) in figures {
                div { dt { (name) } dd.figure { (number(count)) } dd { (note) } }
            }
        }
    }
}

/// A table that can be sorted. The headings after the first `texts` are over numbers.
fn table(headings: &[&str], texts: usize, rows: Markup) -> Markup {
    html! {
        div.scroll tabindex="0" {
            table {
                thead { tr {
                    @for (index, heading) in headings.iter().enumerate() {
                        th.number[index >= texts] scope="col" { button type="button" { (heading) } }
                    }
                } }
                tbody { (rows) }
            }
        }
    }
}

fn count_cell(count: u64) -> Markup {
    html! { td.number.zero[count == 0] data-value=(count) { (number(count)) } }
}

/// A cell with a bar that fills `share` percent of it.
fn meter_cell(value: u64, share: u64, is_high: bool, label: &str) -> Markup {
    html! {
        td.number.zero[value == 0] data-value=(value) {
            (label) span.meter { span.high[is_high] style={ "width:" (share) "%" } {} }
        }
    }
}
