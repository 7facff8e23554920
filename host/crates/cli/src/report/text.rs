//! The report in short, for a terminal.

use super::machines::Machine;
use super::summary::{Summary, minute, number, percent};
use crate::ui::{self, BOLD, CAUTION, PLAIN};
use anyhow::Result;

const SHOWN_LIMIT: usize = 5;

pub(super) fn show(summary: &Summary) -> Result<()> {
    let Summary { total, rules, observers, .. } = summary;
    summary.warnings.iter().for_each(ui::warning);
    let (events, machines) = (number(total.events), ui::count(summary.machines.len(), "machine"));
    let (first, last) = (minute(summary.first), minute(summary.last));
    ui::line(&[
        (BOLD, &format_args!("{events} events on {machines}")),
        (PLAIN, &format_args!(", {first} to {last} UTC")),
    ]);
    let [deny, ask, overridden, failed] = [total.deny, total.ask, total.overridden, total.failed].map(number);
    ui::say(format_args!("{deny} denied, {ask} asked, {overridden} overridden, {failed} with a failure"));
    if !rules.is_empty() {
        ui::say("");
        let rows = rules.iter().take(SHOWN_LIMIT).map(|rule| {
            let (stops, overridden) = (rule.counts.stops(), rule.overridden());
            let overridden = format!("{} ({}%)", number(overridden), percent(overridden, stops));
            vec![rule.subject.name().into(), rule.subject.hook.clone(), number(stops), overridden]
        });
        ui::table(&["rule", "hook", "stops", "overridden"], rows)?;
        show_rest(rules.len());
    }
    if !observers.is_empty() {
        ui::say("");
        let rows = observers
            .iter()
            .take(SHOWN_LIMIT)
            .map(|row| vec![row.subject.name().into(), row.subject.hook.clone(), number(row.deny), number(row.ask)]);
        ui::table(&["only observing", "hook", "would deny", "would ask"], rows)?;
        show_rest(observers.len());
    }
    ui::say("");
    show_machines("Old policy", &summary.with_old_policy());
    show_machines("Skipped hooks", &summary.with_skipped_hooks());
    show_machines("Gone quiet", &summary.gone_quiet());
    Ok(())
}

fn show_rest(count: usize) {
    if count > SHOWN_LIMIT {
        ui::say(format_args!("and {} more", count - SHOWN_LIMIT));
    }
}

fn show_machines(what: &str, machines: &[&Machine]) {
    let names: Vec<&str> = machines.iter().take(SHOWN_LIMIT).map(|machine| machine.name.as_str()).collect();
    let (style, list) = match machines.len() {
        0 => (PLAIN, "none".into()),
        1..=SHOWN_LIMIT => (CAUTION, names.join(", ")),
        count => (CAUTION, format!("{} and {} more", names.join(", "), count - SHOWN_LIMIT)),
    };
    ui::line(&[(style, &what), (PLAIN, &": "), (PLAIN, &list)]);
}
