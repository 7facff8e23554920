use hookbox::{Agent, Hookbox, Options, Verdict};

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let hookbox = Hookbox::new(Options::default());
    let event = serde_json::json!({
        "event": "BeforeTool",
        "tool": {"name": "run_shell_command", "arguments": {"command": "rm -rf ~"}},
    });
    let decision = hookbox.handle(Agent::GENERIC, event.to_string().as_bytes()).await.decision;
    match decision.verdict {
        Verdict::Deny => println!("refused: {}", decision.reason),
        Verdict::Ask => println!("ask the user: {}", decision.reason),
        Verdict::Approve | Verdict::NoOpinion => println!("go ahead"),
    }
}
