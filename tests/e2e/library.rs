//! The library, as a program that embeds Hookbox uses it.
#![cfg(unix)]

use crate::support::*;
use hookbox::{
    Access, Agent, Error, ErrorKind, Event, EventKind, Hookbox, Model, Options, Report, RunResult, Settings, Tool,
    ToolPath, Verdict,
};
use serde_json::{Value, json};
use std::path::Path;
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

fn options(world: &World) -> Options {
    let mut options = Options::default();
    options.dirs.config = world.home.join(".config/hookbox");
    options.dirs.state = world.home.join(".local/state/hookbox");
    options.dirs.cache = match world.env.get("XDG_CACHE_HOME") {
        Some(shared) => Path::new(shared).join("hookbox"),
        None => world.home.join(".cache/hookbox"),
    };
    options
}

/// Options whose only hooks are these, from memory.
fn only(world: &World, event: &str, hooks: &[Value]) -> Options {
    let text = with(settings(event, hooks), json!({"defaults": false})).to_string();
    let mut options = options(world);
    options.settings = Settings::parse(world.root.join("memory.json"), &text).unwrap();
    options
}

fn inside(world: &World, mut event: Event) -> Event {
    event.cwd = Some(world.project.clone());
    event.home = Some(world.home.clone());
    event
}

fn before(world: &World, command: &str) -> Event {
    inside(world, Event::before_tool(Tool::shell(command)))
}

#[track_caller]
fn failure(report: &Report) -> &Error {
    match &report.runs[0].result {
        RunResult::Failed(fault) => fault,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn typed_events_json_and_the_command_line_decide_alike() {
    let world = World::new();
    let hookbox = Hookbox::new(options(&world));
    let mut own_tool = Tool::new("peek", json!({"what": 1}));
    own_tool.paths.push(ToolPath::new(Access::Read, "~/.ssh/id_rsa"));
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6");
    let mut model_event = Event::new(EventKind::BeforeModel);
    model_event.model = Some(Model::new("gpt-5"));
    for (event, is_stopped, is_redacted) in [
        (Event::before_tool(Tool::shell("rm -rf ~")), true, false),
        (Event::before_tool(Tool::shell("ls")), false, false),
        (Event::before_tool(own_tool), true, false),
        (Event::after_tool(Tool::shell("ls"), token), false, true),
        (Event::before_agent("hello"), false, false),
        (Event::new(EventKind::SessionStart), false, false),
        (model_event, false, false),
    ] {
        let event = inside(&world, event);
        let report = hookbox.judge(&event).await;
        let decision = &report.decision;
        assert_eq!(report.fault, None);
        assert_eq!(
            (decision.verdict >= Verdict::Ask, decision.output.is_some()),
            (is_stopped, is_redacted),
            "{event:?}"
        );
        let from_json = hookbox.handle(Agent::GENERIC, json!(event).to_string().as_bytes()).await;
        assert_eq!(from_json.decision, *decision);
        assert_eq!(json!(decision), world.decide(&json!(event)));
        assert_eq!(report.answer().stdout, json!(decision).to_string());
    }
}

#[tokio::test]
async fn an_agent_is_answered_in_its_own_protocol() {
    let world = World::new();
    let hookbox = Hookbox::new(only(&world, "BeforeTool", &[command("echo no >&2; exit 2")]));
    let mut event = with(before_shell("claude", "ls"), json!({"cwd": world.project}));
    let claude: Agent = "claude".parse().unwrap();
    let answer = hookbox.handle(claude, event.to_string().as_bytes()).await.answer();
    assert_has(&answer.stdout, &[r#""permissionDecision":"deny""#]);
    event.as_object_mut().unwrap().remove("hook_event_name");
    assert_eq!(hookbox.handle_named(claude, "PreToolUse", event.to_string().as_bytes()).await.answer(), answer);
    assert!(Agent::all().any(|agent| agent == claude));
    assert_eq!("cluade".parse::<Agent>().unwrap_err().kind, ErrorKind::UnknownAgent);
}

#[tokio::test]
async fn settings_from_memory_replace_the_users_file_and_keep_the_guards() {
    let world = World::new();
    world.only("BeforeTool", &[command("echo from the file >&2; exit 2")]);
    let text = settings("BeforeTool", &[answering(json!({"systemMessage": "from memory"}))]).to_string();
    let mut options = options(&world);
    options.settings = Settings::parse(world.root.join("memory.json"), &text).unwrap();
    let hookbox = Hookbox::new(options);
    let decision = hookbox.judge(&before(&world, "ls")).await.decision;
    assert_eq!((decision.verdict, &*decision.message), (Verdict::NoOpinion, "from memory"));
    assert!(hookbox.judge(&before(&world, "rm -rf ~")).await.decision.is_denied());
}

#[test]
fn a_mistake_in_settings_from_memory_is_an_error() {
    for (text, cause) in [
        ("", "is empty"),
        ("{", "mine.json:1"),
        (r#"{"hooks": {"BeforeTol": []}}"#, "did you mean"),
        (r#"{"hooks": {"BeforeTool": [{"hooks": [{"type": "wasm"}]}]}}"#, "needs a `module`"),
        (r#"{"defaults": {"shel-guard": false}}"#, "did you mean"),
    ] {
        let fault = Settings::parse("/mine.json", text).unwrap_err();
        assert_eq!(fault.kind, ErrorKind::Settings);
        assert_has(fault.to_string(), &[cause]);
    }
}

#[tokio::test]
async fn what_cannot_be_read_is_refused_with_its_kind() {
    let world = bare_world();
    let hookbox = Hookbox::new(options(&world));
    let mut not_text = before(&world, "ls");
    not_text.cwd = Some(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"/\xff").into());
    let mut missing = options(&world);
    missing.settings = Settings::only_file(world.root.join("missing.json"));
    for (report, kind) in [
        (hookbox.handle(Agent::GENERIC, b"{").await, ErrorKind::Event),
        (hookbox.judge(&Event::new(EventKind::BeforeTool)).await, ErrorKind::Event),
        (hookbox.judge(&not_text).await, ErrorKind::Event),
        (Hookbox::new(missing).judge(&before(&world, "ls")).await, ErrorKind::Settings),
    ] {
        assert!(report.decision.is_denied(), "{report:?}");
        assert_eq!(report.fault.unwrap().kind, kind);
    }
}

#[tokio::test]
async fn a_summary_holds_nothing_that_a_hook_said() {
    let world = World::new();
    for (hook, summary) in [
        (command("echo swordfish >&2; exit 1"), "it exited with code 1"),
        (puppet(json!({"panic": "swordfish"})), "it panicked"),
    ] {
        let report = Hookbox::new(only(&world, "BeforeTool", &[hook])).judge(&before(&world, "ls")).await;
        let fault = failure(&report);
        assert_eq!((fault.kind, &*fault.summary), (ErrorKind::Hook, summary));
        assert_has(fault.to_string(), &["swordfish"]);
    }
}

#[tokio::test]
async fn a_deadline_refuses_and_is_told_from_a_hooks_timeout() {
    let world = World::new();
    let mut options = only(&world, "BeforeTool", &[command("sleep 600")]);
    options.deadline = Some(Duration::from_millis(50));
    let report = Hookbox::new(options).judge(&before(&world, "ls")).await;
    assert_eq!((report.decision.verdict, failure(&report).kind), (Verdict::Deny, ErrorKind::Deadline));

    let mut options = only(&world, "BeforeTool", &[with(command("sleep 600"), json!({"timeout": 50}))]);
    options.deadline = Some(Duration::MAX);
    let report = Hookbox::new(options).judge(&before(&world, "ls")).await;
    assert_eq!(failure(&report).kind, ErrorKind::Timeout);
}

struct Bell(mpsc::Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        _ = self.0.send(());
    }
}

/// The plugin is compiled and run, and the log is written, while the caller's thread is asleep.
#[test]
fn all_the_work_is_done_between_two_polls_and_needs_no_runtime() {
    let world = World::with_own_cache();
    let gate = command("until [ -e go ]; do sleep 0.05; done");
    let hookbox =
        Hookbox::new(only(&world, "BeforeTool", &[gate, puppet(json!({"verdict": "deny", "reason": "ran"}))]));
    let event = before(&world, "ls");
    let (sender, woken) = mpsc::channel();
    let waker = Waker::from(Arc::new(Bell(sender)));
    let mut judging = pin!(hookbox.judge(&event));
    assert!(judging.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    world.write("go", "");
    woken.recv().unwrap();
    assert_has(world.read(world.home.join(".local/state/hookbox/log.jsonl")), &["deny"]);
    let Poll::Ready(report) = judging.poll(&mut Context::from_waker(&waker)) else {
        panic!("work was left for the caller");
    };
    assert_eq!(report.decision.reason, "ran");
}

/// Hookbox blocks a thread while an empty settings file may still be being saved. Here the saving is
/// done by the caller's only thread, so the hook is found only if that is another one.
#[tokio::test(flavor = "current_thread")]
async fn waiting_for_a_file_leaves_the_callers_other_tasks_running() {
    let world = World::new();
    let hookbox = Hookbox::new(options(&world));
    let event = before(&world, "ls");
    world.user_settings("");
    let save = async { _ = world.only("BeforeTool", &[command("echo saved >&2; exit 2")]) };
    let (report, ()) = tokio::join!(biased; hookbox.judge(&event), save);
    assert_eq!(report.decision.reason, "saved");
}

#[tokio::test]
async fn dropping_the_future_kills_the_hook() {
    let world = World::new();
    assert!(world.program("mkfifo").arg("held").status().unwrap().success());
    let hook = with(command("exec >held; sleep 120; echo survived"), json!({"timeout": 600_000}));
    let hookbox = Hookbox::new(only(&world, "BeforeTool", &[hook]));
    let event = before(&world, "ls");
    let mut judging = Box::pin(hookbox.judge(&event));
    assert!(judging.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    // The pipe opens once the hook runs, and ends once the hook has gone.
    let pipe = std::fs::File::open(world.project.join("held")).unwrap();
    drop(judging);
    assert_eq!(std::io::read_to_string(pipe).unwrap(), "");
}

#[tokio::test]
async fn tasks_share_one_host() {
    let world = World::new();
    let hookbox = Arc::new(Hookbox::new(options(&world)));
    let mut tasks = Vec::new();
    for index in 0..40 {
        let hookbox = hookbox.clone();
        let event = before(&world, if index % 2 == 0 { "rm -rf ~" } else { "ls" });
        tasks.push(tokio::spawn(async move { hookbox.judge(&event).await }));
    }
    for (index, task) in tasks.into_iter().enumerate() {
        assert_eq!(task.await.unwrap().decision.is_denied(), index % 2 == 0);
    }
}
