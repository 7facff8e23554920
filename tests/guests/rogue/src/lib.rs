//! A plugin that misbehaves as the event's command says, so that it is compiled only once.
//!
//! The command is a list of orders, such as `read /some/file; spin`. What the last one yields is
//! the message for the user, so a message means that the sandbox let every order through.
#![allow(clippy::unit_arg, reason = "`done` takes whatever an order yields")]

mod files;
mod network;

use hookbox_sdk::{Event, Host, Outcome, Plugin, Result, Rewrite, Scope};
use std::hint::black_box;
use std::time::Duration;
use wasip2::clocks::monotonic_clock;
use wasip2::random::random;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Orders to follow during `configure`, with commas between them.
    early: Option<String>,
}

struct Rogue {
    /// Drawn in `configure`, so it tells one snapshot from another.
    birthmark: u64,
    /// What the last early order yielded.
    early: String,
}

impl Plugin for Rogue {
    type Config = Config;

    fn configure(config: Config) -> Result<Self> {
        let mut early = String::new();
        for order in config.early.iter().flat_map(|orders| orders.split(',')) {
            early = act(&order.split(' ').collect::<Vec<_>>())?;
        }
        Ok(Self { birthmark: random::get_random_u64(), early })
    }

    fn on_event(&self, event: &Event, host: &dyn Host) -> Result<Outcome> {
        let mut outcome = Outcome::pass();
        for order in event.command().unwrap_or_default().split("; ") {
            outcome = self.follow(&order.split(' ').collect::<Vec<_>>(), host)?;
        }
        Ok(outcome)
    }
}

impl Rogue {
    fn follow(&self, order: &[&str], host: &dyn Host) -> Result<Outcome> {
        let scope = |name| if name == "session" { Scope::Session } else { Scope::Project };
        let message = match *order {
            ["deny"] => return Ok(Outcome::deny("as ordered")),
            ["approve"] => return Ok(Outcome::approve("as ordered")),
            ["context"] => return Ok(Outcome::pass().with_context("as ordered")),
            ["reason", size] => return Ok(Outcome::deny(text(size)?)),
            ["rewrite", part, new] => return rewrite(part, new.into()).map(Outcome::rewrite),
            ["birthmark"] => self.birthmark.to_string(),
            ["approved-files"] => host.approved_files().join(" "),
            ["run", name, ref args @ ..] => {
                let ended = host.run(name, args, "fed");
                let cut = if ended.is_cut { " (cut)" } else { "" };
                format!(
                    "{}{cut}|{}|{}|{}",
                    ended.exit_code,
                    ended.stdout,
                    ended.stderr,
                    ended.refusal.unwrap_or_default()
                )
            }
            ["early"] => self.early.clone(),
            ["log", size] => done(host.log(&text(size)?)),
            ["flood-log"] => loop {
                host.log("");
            },
            ["flood-payload"] => loop {
                black_box(host.payload()).leak();
            },
            ["get", name] => host.get_state(scope(name), "key").unwrap_or("nothing".into()),
            ["set", name, value] => done(host.set_state(scope(name), "key", Some(value))),
            ["unset", name] => done(host.set_state(scope(name), "key", None)),
            ["fill", name, size] => done(host.set_state(scope(name), "filling", Some(&text(size)?))),
            ["flood-keys"] => {
                done((0..u64::MAX).for_each(|key| host.set_state(Scope::Project, &key.to_string(), Some(""))))
            }
            ["count", name] => {
                let count = host.get_state(scope(name), "key").map_or(Ok(0), |count| count.parse::<u32>())? + 1;
                host.set_state(scope(name), "key", Some(&count.to_string()));
                count.to_string()
            }
            _ => act(order)?,
        };
        Ok(Outcome::pass().with_message(message))
    }
}

fn rewrite(part: &str, new: String) -> Result<Rewrite> {
    Ok(match part {
        "command" => Rewrite::Command(new),
        "arguments" => Rewrite::Arguments(new),
        "output" => Rewrite::Output(new),
        "request" => Rewrite::ModelRequest(new),
        "response" => Rewrite::ModelResponse(new),
        "tools" => Rewrite::ToolSelection(vec![new]),
        _ => return Err(format!("cannot rewrite {part}").into()),
    })
}

/// The orders that need no event.
fn act(order: &[&str]) -> Result<String> {
    Ok(match *order {
        ["pass"] => done(()),
        ["spin"] => loop {
            black_box(());
        },
        ["spin-on-host"] => loop {
            monotonic_clock::now();
        },
        ["sleep", ms] => done(std::thread::sleep(Duration::from_millis(ms.parse()?))),
        ["sleep-forever"] => done(monotonic_clock::subscribe_instant(u64::MAX).block()),
        ["recurse"] => recurse(0).to_string(),
        ["allocate", mib] => done(black_box(Vec::<u8>::with_capacity(mib.parse::<usize>()? << 20))),
        ["leak"] => loop {
            black_box(vec![1u8; 1 << 20]).leak();
        },
        ["handles", count] => done((0..count.parse()?).map(monotonic_clock::subscribe_duration).collect::<Vec<_>>()),
        ["keep-handle"] => done(Box::leak(Box::new(monotonic_clock::subscribe_duration(0)))),
        ["random", size] => done(random::get_random_bytes(size.parse()?)),
        ["print", word] => done((println!("{word}"), eprintln!("{word}"))),
        ["flood-stdout"] => loop {
            println!("{:1000}", "");
        },
        ["flood-stderr"] => loop {
            eprintln!("{:1000}", "");
        },
        ["stdin"] => format!("[{}]", std::io::read_to_string(std::io::stdin())?),
        ["env"] => format!("{:?}", std::env::vars().collect::<Vec<_>>()),
        ["env", name] => std::env::var(name)?,
        ["arguments"] => format!("{:?}", std::env::args().collect::<Vec<_>>()),
        ["spawn", program] => done(std::process::Command::new(program).status()?),
        ["thread"] => done(std::thread::Builder::new().spawn(|| ())?),
        ["exit", code] => std::process::exit(code.parse()?),
        ["abort"] => std::process::abort(),
        ["panic", message] => panic!("{message}"),
        ["error", message] => return Err(message.into()),
        ["state-early"] => done(hookbox_sdk::glue::hookbox::hook::host::get_state(Scope::Project, "key")),
        ["net", ref rest @ ..] => network::act(rest)?,
        _ => files::act(order)?,
    })
}

fn recurse(depth: u64) -> u64 {
    let frame = black_box([depth; 64]);
    if black_box(true) { recurse(depth + 1) + black_box(frame)[0] } else { 0 }
}

fn text(size: &str) -> Result<String> {
    Ok("x".repeat(size.parse()?))
}

fn done<T>(_: T) -> String {
    "done".into()
}

hookbox_sdk::export!(Rogue);
