//! `hookbox run` with the compiler and the network at hand, for one event or a stream of them.

mod stream;

use anyhow::Result;
use hookbox_engine::Hookbox;
use hookbox_run::event::{self, Args};
use std::io::{self, Write};
use std::process::ExitCode;

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    if args.stream {
        let host = Hookbox::new(args.options());
        stream::serve(&host, args)?;
        host.finish();
        return Ok(ExitCode::SUCCESS);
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
    if args.prepare {
        return 0;
    }
    match event::judge(host, plan, deadline, true) {
        Ok(Some(answer)) if args.relay => writeln!(io::stdout(), "{}", serde_json::json!(answer)).map_or(2, |()| 0),
        answer => event::deliver(answer),
    }
}
