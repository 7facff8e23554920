//! What users may set.

use serde::Deserialize;

/// Policy as CEL expressions.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// Of the rules that hold, the strongest verdict wins, and among equals the first.
    #[serde(default)]
    pub rules: Vec<RuleConfig>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RuleConfig {
    /// A name to show with the reason, and to give the decision and the log.
    pub id: Option<String>,
    /// A CEL condition on the event, such as `runs('npm publish')`.
    pub when: String,
    /// What to answer when the condition holds. A rule with a `context` needs none.
    pub verdict: Option<Verdict>,
    /// Why, and what to do instead. The reason for a deny reaches the model.
    pub reason: Option<String>,
    /// Text for the model, in which `{{ git.branch }}` stands for that value. It needs the grant `context`.
    pub context: Option<String>,
}

/// "warn" tells the user and goes on. "approve" needs the grant `approve`. "off" keeps a rule without running it.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Off,
    Warn,
    Approve,
    Ask,
    Deny,
}
