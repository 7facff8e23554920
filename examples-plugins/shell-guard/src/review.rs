//! Goes through a call's commands and the scripts that they run, and lists what each would do.

use crate::config::Config;
use crate::harm::{self, Feed, Harm, Tables};
use crate::losses::{self, Earlier, Risk};
use crate::places::Places;
use crate::{files, rules};
use guard_common::policy::{Level, UNCHECKED};
use hookbox_sdk::scripts::Script;
use hookbox_sdk::shell::{mark, path};
use hookbox_sdk::undo::Loss;
use hookbox_sdk::{Analysis, Command, Event, Gap, Host, Word};

/// A command, its redirections or a gap, with what it would do.
pub struct Step<'a> {
    /// Names it in a reason about its risks.
    pub subject: String,
    pub script: Option<&'a Script>,
    pub harms: Vec<Harm>,
    pub risks: Vec<Risk>,
}

/// A command, with what the analysis keeps apart from it.
struct Source<'a, 'f> {
    command: &'a Command,
    input: &'f dyn Fn() -> Option<Word>,
    appended: &'f dyn Fn() -> Vec<Word>,
    script: Option<&'a Script>,
    /// False for a step of a script that may never run.
    is_certain: bool,
}

pub struct Review<'a> {
    config: &'a Config,
    tables: &'a Tables,
    event: &'a Event,
    host: &'a dyn Host,
    places: Places<'a>,
    earlier: Earlier<'a>,
    previous: Option<&'a Command>,
    follows_yes: bool,
    steps: Vec<Step<'a>>,
}

impl<'a> Review<'a> {
    pub fn new(config: &'a Config, tables: &'a Tables, event: &'a Event, host: &'a dyn Host) -> Self {
        let (places, earlier) = (Places::new(event, host, &config.allow_delete), Earlier::new(host));
        Self { config, tables, event, host, places, earlier, previous: None, follows_yes: false, steps: Vec::new() }
    }

    /// The steps that would do harm or lose something, in running order.
    pub fn read(mut self, analysis: &'a Analysis, scripts: &'a [Script]) -> Vec<Step<'a>> {
        let host = self.host;
        for command in &analysis.commands {
            losses::note_new_folders(command, self.event, host);
        }
        let mut scripts = scripts.iter().peekable();
        for (index, command) in analysis.commands.iter().enumerate() {
            let (input, appended) = (&|| host.input(index), &|| host.appended(index));
            self.command(&Source { command, input, appended, script: None, is_certain: true });
            while let Some(script) = scripts.next_if(|script| script.caller == *command) {
                self.script(script);
            }
            self.earlier.push(command);
        }
        scripts.for_each(|script| self.script(script));
        for gap in &analysis.gaps {
            self.gap(gap, None);
        }
        if let Err(error) = self.places.check_limit() {
            self.add_harm(Harm::new(&UNCHECKED, format!("This command, because {error},")), None);
        }
        self.steps
    }

    fn script(&mut self, script: &'a Script) {
        // A long script must not use up the paths that the call itself may name.
        let own_places = Places::new(self.event, self.host, &self.config.allow_delete);
        let outer_places = std::mem::replace(&mut self.places, own_places);
        for step in &script.steps {
            let (input, appended) = (&|| step.input.clone(), &|| step.appended.clone());
            let is_certain = step.is_certain;
            losses::note_new_folders(&step.command, self.event, self.host);
            self.command(&Source { command: &step.command, input, appended, script: Some(script), is_certain });
            self.earlier.push(&step.command);
        }
        for gap in &script.gaps {
            self.gap(gap, Some(script));
        }
        if let Err(error) = self.places.check_limit() {
            self.host.log(&format!("{} is judged only in part, because {error}", mark::show(&script.file)));
        }
        self.places = outer_places;
    }

    fn command(&mut self, source: &Source<'a, '_>) {
        let command = source.command;
        if self.places.check_limit().is_err() {
            return;
        }
        // An exception in `allow` is about a command's words, and so excuses none of its redirections.
        if !command.redirects.is_empty() {
            let harms = harm::of_redirects(command, &mut self.places);
            let risks = losses::of_redirects(command, source.appended, self.host);
            self.add(source, harms, risks, || "This redirection".into());
        }

        let mut harms = Vec::new();
        files::judge(command, &mut self.places, &mut harms);
        if !harms.is_empty() && self.config.allows(command, true) {
            harms.clear();
        }
        let mut risks = losses::of_command(command, self.previous, self.host);
        let feed = Feed { input: source.input, follows_yes: self.follows_yes };
        let broken = match source.script {
            Some(_) => self.tables.certain_rules_for(command, &feed),
            None => self.tables.rules_for(command, &feed),
        };
        for rule in broken {
            if rule.id == rules::DATABASE.id {
                risks.extend(losses::of_database(command));
            }
            if !self.config.allows(command, rule.level == Level::Deny) {
                harms.push(Harm::of_command(rule, command));
            }
        }
        if !risks.is_empty() && self.config.allows(command, command.program != "git") {
            risks.iter_mut().for_each(|risk| risk.is_excused = true);
        }
        self.add(source, harms, risks, || harm::subject(command));
        self.follows_yes |= command.program == "yes";
        self.previous = Some(command);
    }

    fn add(
        &mut self,
        source: &Source<'a, '_>,
        mut harms: Vec<Harm>,
        mut risks: Vec<Risk>,
        subject: impl Fn() -> String,
    ) {
        if harms.is_empty() && risks.is_empty() {
            return;
        }
        self.earlier.adjust(&mut risks);
        let is_excused = !source.is_certain || source.script.is_some_and(|script| self.allows(script));
        for risk in &mut risks {
            let is_given_up = matches!(&risk.loss, Loss::Delete(target) if self.places.is_given_up(target));
            risk.is_excused |= is_excused || is_given_up;
        }
        harms.retain(|harm| !is_excused && !self.deletes_own_folder(harm));
        if source.script.is_some() {
            harms.retain(|harm| harm.rule.id != rules::DELETE_UNKNOWN.id && harm.rule.id != rules::DELETE_AFTER_CD.id);
        }
        self.steps.push(Step { subject: subject(), script: source.script, harms, risks });
    }

    /// Whether `allow` holds the whole command that runs the script.
    fn allows(&self, script: &Script) -> bool {
        self.config.allows(&script.caller, true)
    }

    fn deletes_own_folder(&mut self, harm: &Harm) -> bool {
        let Some(deleted) = &harm.deleted else {
            return false;
        };
        let folder = losses::fixed_start(deleted);
        !self.config.rules.contains_key(harm.rule.id)
            && !deleted[folder.len()..].contains("..")
            && !mark::is_unknown(deleted)
            && self
                .host
                .is_agents_own(&path::resolve(folder, path::has_drive(folder), |known| self.host.resolve(known)))
            && !self.earlier.may_have_filled(folder)
    }

    fn gap(&mut self, gap: &Gap, script: Option<&'a Script>) {
        let harm = match (gap, script) {
            (_, Some(script)) if self.allows(script) => return,
            (Gap::Unread(cause), Some(script)) => {
                return self.host.log(&format!("{} is judged only in part, because {cause}", mark::show(&script.file)));
            }
            (Gap::Unread(cause), None) => {
                // A level that the settings state for `unchecked` covers syntax errors too, unless they have their own.
                let is_stated = |id: &str| self.config.rules.contains_key(id);
                let has_own_rule = is_stated(rules::SYNTAX.id) || !is_stated(UNCHECKED.id);
                let rule = if has_own_rule && self.host.has_syntax_error() { &rules::SYNTAX } else { &UNCHECKED };
                Harm::new(rule, format!("This command, because {cause},"))
            }
            (Gap::DownloadedCode(Some(address)), _) if self.config.trusts(address) => return,
            (Gap::DownloadedCode(Some(address)), _) => {
                Harm::new(&rules::DOWNLOAD_RUN, format!("Using `{}` like this", mark::show(address)))
            }
            (Gap::DownloadedCode(None), _) => Harm::new(&rules::DOWNLOAD_RUN, "This command".into()),
            (Gap::ForkBomb, _) => Harm::new(&rules::FORK_BOMB, "This command".into()),
            // This guard works from the words, and code that it cannot see is like any other program.
            (Gap::UnlistedPaths(_) | Gap::UnknownCode, _) => return,
        };
        self.add_harm(harm, script);
    }

    fn add_harm(&mut self, harm: Harm, script: Option<&'a Script>) {
        self.steps.push(Step { subject: String::new(), script, harms: vec![harm], risks: Vec::new() });
    }
}
