//! `hookbox run --stream`. Answers keep the order of their events. A session's events are judged one
//! after another, and while one waits for a slow hook, other sessions' go ahead.

use anyhow::Result;
use futures_util::stream::FuturesOrdered;
use futures_util::{FutureExt, StreamExt};
use hookbox_agents::Answer;
use hookbox_common::json::EVENT_LIMIT;
use hookbox_engine::Hookbox;
use hookbox_engine::settings::Layer;
use hookbox_run::event::Args;
use hookbox_run::stdio::{Patient, Stdin};
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

/// With this many events or bytes unanswered, no more are read until the oldest has its answer.
const OPEN_LIMIT: usize = 256;
const OPEN_BYTES_LIMIT: usize = 16 << 20;

type Reader = BufReader<Stdin>;

/// An event that has been judged, and waits for its turn to be answered.
struct Judged {
    answer: Answer,
    size: usize,
    /// Whether a hook ran that may have changed something.
    has_own_hooks: bool,
    /// Dropping it lets the session's next event start.
    _turn: oneshot::Sender<()>,
}

pub(super) fn serve(host: &Hookbox, args: &Args) -> Result<()> {
    match crate::runtime::block_on(answer_all(host, args))? {
        Err(fault) if fault.kind() != io::ErrorKind::BrokenPipe => Err(fault.into()),
        _ => Ok(()),
    }
}

async fn answer_all(host: &Hookbox, args: &Args) -> io::Result<()> {
    let mut input = Input { reader: Some(BufReader::with_capacity(64 << 10, Stdin(None))), reading: None };
    let mut output = BufWriter::new(Patient(io::stdout()));
    let mut open = FuturesOrdered::new();
    let mut open_bytes = 0;
    let mut last_turns = HashMap::<String, oneshot::Receiver<()>>::new();
    loop {
        while let Some(Some(judged)) = open.next().now_or_never() {
            open_bytes -= write(&mut output, judged)?;
        }
        // While more events are waiting, answers go out together.
        if !open.is_empty() || !input.has_line() {
            output.flush()?;
        }
        last_turns.retain(|_, turn| turn.try_recv() == Err(oneshot::error::TryRecvError::Empty));
        let has_room = open.len() < OPEN_LIMIT && open_bytes < OPEN_BYTES_LIMIT;
        let may_block = open.is_empty();
        let line = tokio::select! {
            biased;
            Some(judged) = open.next(), if !may_block => {
                open_bytes -= write(&mut output, judged)?;
                continue;
            }
            line = input.next_line(may_block), if has_room => line?,
        };
        if line.is_empty() {
            break;
        }
        let (call, size) = (args.call(&line), line.len());
        drop(line);
        let (turn, next_turn) = oneshot::channel();
        let earlier = last_turns.insert(call.event().session.clone(), next_turn);
        open_bytes += size;
        open.push_back(async move {
            if let Some(earlier) = earlier {
                _ = earlier.await;
            }
            let deadline = args.deadline();
            let report = host.run(host.plan(call), deadline).await;
            let has_own_hooks = report.runs.iter().any(|run| run.layer != Layer::BuiltIn);
            Judged { answer: report.answer(), size, has_own_hooks, _turn: turn }
        });
    }
    while let Some(judged) = open.next().await {
        write(&mut output, judged)?;
        output.flush()?;
    }
    output.flush()
}

/// Returns the size of the event.
fn write(output: &mut impl Write, judged: Judged) -> io::Result<usize> {
    // Some agents' answers are plain text and an exit code, which a line must carry too.
    if judged.answer.stdout.starts_with('{') {
        writeln!(output, "{}", judged.answer.stdout)?;
    } else {
        writeln!(output, "{}", serde_json::json!(judged.answer))?;
    }
    // A crash must leave at most one such event of a session unanswered.
    if judged.has_own_hooks {
        output.flush()?;
    }
    Ok(judged.size)
}

/// Standard input. It is read on another thread only while hooks are at work, since that costs time.
struct Input {
    reader: Option<Reader>,
    reading: Option<JoinHandle<(Reader, io::Result<Vec<u8>>)>>,
}

impl Input {
    fn has_line(&self) -> bool {
        self.reader.as_ref().is_some_and(|reader| reader.buffer().contains(&b'\n'))
    }

    /// An empty line is the end. A wait that is given up loses nothing.
    async fn next_line(&mut self, may_block: bool) -> io::Result<Vec<u8>> {
        let is_at_hand = may_block || self.has_line();
        if let Some(reader) = self.reader.as_mut().filter(|_| is_at_hand) {
            return read_line(reader);
        }
        if let Some(mut reader) = self.reader.take() {
            self.reading = Some(tokio::task::spawn_blocking(move || {
                let line = read_line(&mut reader);
                (reader, line)
            }));
        }
        let (reader, line) = self.reading.as_mut().expect("the reader is here or on its thread").await?;
        *self = Self { reader: Some(reader), reading: None };
        line
    }
}

fn read_line(reader: &mut Reader) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.by_ref().take(EVENT_LIMIT as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > EVENT_LIMIT && !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(line)
}
