//! All output for people. Text from a repository, a plugin or an agent passes through here, and
//! cannot steer the terminal.

use anstream::{AutoStream, ColorChoice};
use anyhow::{Result, bail};
use clap::builder::styling::{AnsiColor, Style};
use hookbox_agents::Verdict;
use hookbox_common::text::{is_unprintable, one_line, printable};
use hookbox_engine::settings::Grant;
use similar::{ChangeTag, TextDiff};
use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::LazyLock;
use tabwriter::TabWriter;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const CAUTION: Style = AnsiColor::Yellow.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();

static HAS_COLOUR: LazyLock<bool> = LazyLock::new(|| AutoStream::choice(&io::stdout()) != ColorChoice::Never);

thread_local! {
    /// What has been printed so far inside [`batch`].
    static BATCH: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Prints one line made of styled parts. Colour appears only on a terminal.
pub(crate) fn line(parts: &[(Style, &dyn Display)]) {
    let styled = |(style, part): &(Style, &dyn Display)| match one_line(&part.to_string()) {
        text if *HAS_COLOUR => format!("{style}{text}{style:#}"),
        text => text,
    };
    write(&parts.iter().map(styled).collect::<String>());
}

/// Prints plain text, which may have several lines.
pub(crate) fn say(text: impl Display) {
    write(&printable(&text.to_string()));
}

/// Prints text with each of its lines indented, so that none can pass for Hookbox's own.
pub(crate) fn indented(style: Style, width: usize, text: &str) {
    text.lines().for_each(|text| line(&[(PLAIN, &" ".repeat(width)), (style, &text)]));
}

/// Prints one long line as several that fit the terminal, the further ones indented more.
pub(crate) fn wrapped(style: Style, indent: usize, text: &str) {
    let (first, further) = (" ".repeat(indent), " ".repeat(indent + 4));
    let options = textwrap::Options::with_termwidth().word_splitter(textwrap::WordSplitter::NoHyphenation);
    for part in textwrap::wrap(&one_line(text), options.initial_indent(&first).subsequent_indent(&further)) {
        line(&[(style, &part)]);
    }
}

/// Prints the lines that differ, each with `context` lines around it.
pub(crate) fn difference(indent: usize, old: &str, new: &str, context: usize) {
    let difference = TextDiff::from_lines(old, new);
    for change in difference.grouped_ops(context).iter().flatten().flat_map(|group| difference.iter_changes(group)) {
        let style = match change.tag() {
            ChangeTag::Delete => BAD,
            ChangeTag::Insert => GOOD,
            ChangeTag::Equal => PLAIN,
        };
        let text = change.value();
        let text = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text);
        line(&[(style, &format_args!("{:indent$}{} {text}", "", change.tag()))]);
    }
}

/// Prints a report for `--json`.
pub(crate) fn json(value: &impl serde::Serialize) -> Result<()> {
    json_text(&serde_json::to_string_pretty(value)?);
    Ok(())
}

/// JSON escapes only the first 32 control characters by itself.
pub(crate) fn json_text(json: &str) {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_unprintable(character) {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    write(&escaped);
}

/// Prints rows in columns.
pub(crate) fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let mut aligned = Vec::new();
    let mut columns = TabWriter::new(&mut aligned).minwidth(0).padding(2);
    writeln!(columns, "{}", headings.join("\t"))?;
    for row in rows {
        // A tab in a cell would start a new column.
        let cells: Vec<String> = row.iter().map(|cell| one_line(cell).replace('\t', " ")).collect();
        writeln!(columns, "{}", cells.join("\t"))?;
    }
    columns.flush()?;
    for (index, row) in String::from_utf8(aligned)?.lines().enumerate() {
        line(&[(if index == 0 { BOLD } else { PLAIN }, &row.trim_end())]);
    }
    Ok(())
}

/// Prints all that `print` does in one write, which is far quicker than a write for each line.
pub(crate) fn batch<T>(print: impl FnOnce() -> T) -> T {
    BATCH.set(Some(String::new()));
    let result = print();
    send(&BATCH.take().unwrap_or_default());
    result
}

fn write(text: &str) {
    BATCH.with_borrow_mut(|batch| match batch {
        Some(batch) => batch.extend([text, "\n"]),
        None => send(&format!("{text}\n")),
    });
}

fn send(text: &str) {
    // The reader has had enough, as with `| head`.
    if AutoStream::always(io::stdout())
        .write_all(text.as_bytes())
        .is_err_and(|fault| fault.kind() == io::ErrorKind::BrokenPipe)
    {
        std::process::exit(141);
    }
}

pub(crate) fn error(message: impl Display) {
    complain(BAD, "error:", &message);
}

pub(crate) fn warning(message: impl Display) {
    complain(CAUTION, "warning:", &message);
}

/// Further lines are indented, so that none can pass for Hookbox's own.
fn complain(style: Style, label: &str, message: &dyn Display) {
    anstream::eprintln!("{style}{label}{style:#} {}", printable(&message.to_string()).replace('\n', "\n    "));
}

pub(crate) fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Deny => BAD,
        Verdict::Ask => CAUTION,
        Verdict::Approve | Verdict::NoOpinion => GOOD,
    }
}

/// Asks a yes-or-no question. Only a terminal can answer it, so that no pipe agrees by accident.
pub(crate) fn confirm(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        bail!("nothing was changed, because there is no terminal to ask on; pass --yes to agree");
    }
    anstream::eprint!("{BOLD}{question}{BOLD:#} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Shows a spinner on a terminal until it is dropped.
pub(crate) fn busy(doing: impl Display) -> indicatif::ProgressBar {
    let spinner = indicatif::ProgressBar::new_spinner().with_message(one_line(&doing.to_string()));
    spinner.enable_steady_tick(std::time::Duration::from_millis(120));
    spinner.with_finish(indicatif::ProgressFinish::AndClear)
}

/// What every plugin may do, to follow "it may".
pub(crate) const WITHOUT_GRANTS: &str = "see these events, deny them, ask you, halt the agent and send you messages";

/// What a grant lets a plugin do, to follow "it may", and its name.
pub(crate) fn grant(grant: Grant) -> String {
    format!("{} (`{grant}`)", grant.in_words())
}

/// "1 hook", "2 hooks".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn exit_code(is_fine: bool) -> ExitCode {
    if is_fine { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
