//! `hookbox run` with the compiler and the network at hand, for one event or a stream of them.

use anyhow::Result;
use futures_util::FutureExt;
use hookbox_common::json::EVENT_LIMIT;
use hookbox_engine::Hookbox;
use hookbox_engine::settings::Layer;
use hookbox_run::event::{self, Args};
use hookbox_run::stdio::{Patient, Stdin};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::pin::pin;
use std::process::ExitCode;

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    if args.stream {
        let host = Hookbox::new(args.options());
        let code = stream(&host, args)?;
        host.finish();
        return Ok(code.into());
    }
    let code = event::exit_code_of(|| {
        let host = Hookbox::new(args.options());
        let code = once(&host, args);
        host.finish();
        code
    });
    Ok(code.into())
}

fn once(host: &Hookbox, args: &Args) -> u8 {
    let deadline = args.deadline();
    let call = args.call_from_stdin(deadline);
    if args.unless_registered
        && let Some(answer) = call.answer_if_registered()
    {
        return event::deliver(Ok(Some(answer)));
    }
    let plan = host.plan(call);
    match event::judge(host, plan, deadline, true) {
        Ok(Some(answer)) if args.relay => writeln!(io::stdout(), "{}", serde_json::json!(answer)).map_or(2, |()| 0),
        answer => event::deliver(answer),
    }
}

fn stream(host: &Hookbox, args: &Args) -> Result<u8> {
    let mut input = BufReader::with_capacity(64 << 10, Stdin(None));
    let mut output = BufWriter::new(Patient(io::stdout()));
    let served = crate::runtime::block_on(async {
        loop {
            let mut line = Vec::new();
            if input.by_ref().take(EVENT_LIMIT as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                return output.flush();
            }
            if line.len() > EVENT_LIMIT && !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
            let (deadline, call) = (args.deadline(), args.call(&line));
            drop(line);
            let mut running = pin!(host.run(host.plan(call), deadline));
            let report = match running.as_mut().now_or_never() {
                Some(report) => report,
                // Earlier answers must not wait for a slow hook.
                None => {
                    output.flush()?;
                    running.await
                }
            };
            let answer = report.answer();
            // Some agents' answers are plain text and an exit code, which a line must carry too.
            if answer.stdout.starts_with('{') {
                writeln!(output, "{}", answer.stdout)?;
            } else {
                writeln!(output, "{}", serde_json::json!(answer))?;
            }
            // While more events are waiting, answers go out together. Not so once a hook may have
            // changed something: a crash must leave at most one such event unanswered.
            if report.runs.iter().any(|run| run.layer != Layer::BuiltIn) || !input.buffer().contains(&b'\n') {
                output.flush()?;
            }
        }
    })?;
    match served {
        Err(fault) if fault.kind() != io::ErrorKind::BrokenPipe => Err(fault.into()),
        _ => Ok(0),
    }
}
