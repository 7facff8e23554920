use hookbox::{Event, Hookbox, Options, Settings, Tool, Verdict};
use std::time::Duration;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), hookbox::Error> {
    let mut options = Options::default();
    options.settings = Settings::parse("/opt/my-agent/hooks.json", r#"{"log": {"enabled": false}}"#)?;
    options.deadline = Some(Duration::from_secs(60));
    let hookbox = Hookbox::new(options);

    let mut event = Event::before_tool(Tool::shell("rm -rf ~"));
    event.session = Some("session-1".into());
    let report = hookbox.judge(&event).await;
    if let Some(fault) = &report.fault {
        eprintln!("{:?}: {}", fault.kind, fault.summary);
    }
    match report.decision.verdict {
        Verdict::Deny => println!("refused: {}", report.decision.reason),
        Verdict::Ask => println!("ask the user: {}", report.decision.reason),
        Verdict::Approve | Verdict::NoOpinion => println!("go ahead"),
    }
    Ok(())
}
