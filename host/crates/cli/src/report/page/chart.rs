//! The chart of stops over time.

use crate::report::summary::number;
use crate::report::timeline::{Bar, Timeline};
use maud::{Markup, html};

const LABEL_LIMIT: usize = 6;

pub(super) fn stops(timeline: &Timeline) -> Markup {
    let Timeline { unit, bars } = timeline;
    let top = round_up(bars.iter().map(|bar| bar.counts.stops() + bar.counts.observed).max().unwrap_or_default());
    let height = |count: u64| format!("height:{:.2}%", 100.0 * count as f64 / top as f64);
    let label = |bar: &Bar| bar.start.strftime(if *unit == "hour" { "%b %-d, %H:%M" } else { "%b %-d" }).to_string();
    let label_step = bars.len().div_ceil(LABEL_LIMIT).max(1);
    html! {
        section #stops {
            h2 { "Stops over time" }
            p.legend {
                "By " (unit) ", in UTC"
                span { i.deny {} "Denied" }
                span { i.ask {} "Asked" }
                span { i.observed {} "Would be stopped by an observer" }
            }
            div.chart {
                div.scale aria-hidden="true" { span { (number(top)) } span { (number(top / 2)) } span { "0" } }
                div.bars {
                    @for (index, bar) in bars.iter().enumerate() {
                        @let counts = &bar.counts;
                        @let [deny, ask, observed, events] = [counts.deny, counts.ask, counts.observed, counts.events].map(number);
                        @let words = format!("{}: {deny} denied, {ask} asked and {observed} observed, of {events} events", label(bar));
                        div.bar role="img" title=(words) {
                            @for (kind, count) in [("observed", counts.observed), ("ask", counts.ask), ("deny", counts.deny)] {
                                @if count > 0 { i class=(kind) style=(height(count)) {} }
                            }
                            @if index % label_step == 0 { span { (label(bar)) } }
                        }
                    }
                }
            }
        }
    }
}

/// The top of the scale: a round number whose half is whole.
fn round_up(highest: u64) -> u64 {
    let mut step = 2;
    while highest > 5 * step {
        step *= if step.to_string().starts_with('2') { 5 } else { 2 };
    }
    highest.max(1).next_multiple_of(step)
}
