//! All output for people. Text from a repository, a plugin or an agent passes through here, and
//! cannot steer the terminal.

use anyhow::{Result, bail};
use clap::builder::styling::{AnsiColor, Style};
use hookbox::Verdict;
use hookbox::text::{is_unprintable, one_line, printable};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Prints one line made of styled parts. Colour appears only on a terminal.
pub fn line(parts: &[(Style, &dyn Display)]) {
    let styled = |(style, part): &(Style, &dyn Display)| format!("{style}{}{style:#}", one_line(&part.to_string()));
    write(&parts.iter().map(styled).collect::<String>());
}

/// Prints plain text, which may have several lines.
pub fn say(text: impl Display) {
    write(&printable(&text.to_string()));
}

/// Prints text with each of its lines indented, so that none can pass for Hookbox's own.
pub fn indented(style: Style, width: usize, text: &str) {
    text.lines().for_each(|text| line(&[(PLAIN, &" ".repeat(width)), (style, &text)]));
}

/// Prints a report for `--json`.
pub fn json(value: &impl serde::Serialize) -> Result<()> {
    write(&escape_json(&serde_json::to_string_pretty(value)?));
    Ok(())
}

/// JSON escapes only the first 32 control characters by itself.
pub fn escape_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_unprintable(character) {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Prints rows in columns, the first row being the headings.
pub fn table(rows: &[Vec<String>]) {
    let width = |column: usize| rows.iter().map(|row| one_line(&row[column]).chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    for (index, row) in rows.iter().enumerate() {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{:width$}  ", one_line(cell)));
        line(&[(if index == 0 { BOLD } else { PLAIN }, &cells.collect::<String>().trim_end())]);
    }
}

fn write(text: &str) {
    // The reader has had enough, as with `| head`.
    if writeln!(anstream::stdout(), "{text}").is_err_and(|fault| fault.kind() == io::ErrorKind::BrokenPipe) {
        std::process::exit(141);
    }
}

pub fn error(message: impl Display) {
    complain(BAD, "error:", &message);
}

pub fn warning(message: impl Display) {
    complain(CAUTION, "warning:", &message);
}

/// Further lines are indented, so that none can pass for Hookbox's own.
fn complain(style: Style, label: &str, message: &dyn Display) {
    anstream::eprintln!("{style}{label}{style:#} {}", printable(&message.to_string()).replace('\n', "\n    "));
}

pub fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Deny => BAD,
        Verdict::Ask => CAUTION,
        Verdict::Approve | Verdict::NoOpinion => GOOD,
    }
}

/// Asks a yes-or-no question. Only a terminal can answer it, so that no pipe agrees by accident.
pub fn confirm(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        bail!("nothing was changed, because there is no terminal to ask on; pass --yes to agree");
    }
    anstream::eprint!("{BOLD}{question}{BOLD:#} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Shows a spinner on a terminal until it is dropped.
pub fn busy(doing: impl Display) -> indicatif::ProgressBar {
    let spinner = indicatif::ProgressBar::new_spinner().with_message(one_line(&doing.to_string()));
    spinner.enable_steady_tick(std::time::Duration::from_millis(120));
    spinner.with_finish(indicatif::ProgressFinish::AndClear)
}

/// "1 hook", "2 hooks".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn exit_code(is_fine: bool) -> ExitCode {
    if is_fine { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
