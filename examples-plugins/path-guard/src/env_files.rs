//! Tells using a `.env` file from showing or sending it.

use guard_common::flow::{self, Flow};
use hookbox_sdk::Command;
use hookbox_sdk::shell::{Options, is_one_of, path};

/// These start another program with the file's variables.
const LOADERS: &str = "source . env-cmd godotenv honcho foreman nf dotenv-run with-env";
const IN_EXPORT_LOOP: &str = "read export : [ [[ test continue true";
/// These hand on lines or parts of them.
const FILTERS: &str = "cat sort uniq head tail tr grep egrep fgrep rg sed gsed awk gawk cut xargs paste column nl";
/// Parts of the names of variables that hold a secret, or an address with one in it.
const SECRET_NAMES: &str = "*KEY* *SECRET* *TOKEN* *PASS* *PWD* *CRED* *PRIVATE* *SALT* *DSN* *AUTH *WEBHOOK* \
    *DATABASE_UR* *DB_UR* *DIRECT_URL *POSTGRES*UR* *MYSQL_UR* *MONGO*UR* *REDIS_UR* *AMQP_UR* *CONNECTION*";
/// The names of variables that are settings, even if a pattern leaves their end open.
const SETTING_NAMES: &str = "*PORT *HOST *URL *ENV *MODE *MODEL *DEBUG *LEVEL *NAME *USER *REGION *DOMAIN *ORIGIN* \
    *PATH *DIR *_ID *ENABLE* *PROVIDER *VERSION *TIMEOUT *DRIVER *BUCKET *PUBLIC* VITE_*";

/// How much of the file is left at some point in a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Left {
    /// Names, or the values of settings.
    NoSecret,
    /// The variables that a pattern names.
    Chosen,
    All,
}

/// `file` is in lower case.
pub fn is_env_file(file: &str) -> bool {
    is_one_of(path::split(file).1, ".env* *.env .flaskenv .dev.vars*")
}

/// Whether the command at `index`, which reads a `.env` file, loads it or shows no secret of it.
pub fn is_only_used(text: &str, commands: &[Command], mut index: usize) -> bool {
    if loads(text, &commands[index], commands) {
        return !sends_environment(text, commands);
    }
    let mut left = Left::All;
    loop {
        let command = &commands[index];
        if !is_filter(command) {
            return false;
        }
        left = left.min(left_by(command));
        match flow::of(text, commands, index) {
            _ if left == Left::NoSecret => return true,
            Flow::Dropped => return true,
            Flow::Piped(next) if is_one_of(commands[next].program.marked(), "wc md5sum shasum sha256sum") => {
                return true;
            }
            Flow::Piped(next) => index = next,
            Flow::Captured(before) => return is_taken_in(before, left, commands) && !sends_environment(text, commands),
            Flow::Shown | Flow::Saved => return false,
        }
    }
}

fn loads(text: &str, command: &Command, commands: &[Command]) -> bool {
    match command.program.marked() {
        "dotenvx" => command.args.first().is_some_and(|action| action == "run"),
        program if is_one_of(program, IN_EXPORT_LOOP) || program.is_empty() => has_export_loop(text, commands),
        program => is_one_of(program, LOADERS),
    }
}

/// Whether the text has one `while` loop, which only exports the lines that it reads.
fn has_export_loop(text: &str, commands: &[Command]) -> bool {
    let (Some(start), Some(end)) = (text.find("while "), text.rfind("done <")) else {
        return false;
    };
    let is_inside = |command: &&Command| command.place.is_some_and(|place| (start..end).contains(&place.start));
    let mut programs = commands.iter().filter(is_inside).map(|command| command.program.marked());
    text.get(start..end).is_some_and(|body| body.contains("export "))
        && programs.all(|program| is_one_of(program, IN_EXPORT_LOOP))
}

/// `-d=` is read as an option with an empty value.
fn is_equals_sign(value: Option<&str>) -> bool {
    matches!(value, Some("=" | ""))
}

fn is_filter(command: &Command) -> bool {
    // With a program to run, `xargs` hands the lines to it.
    is_one_of(command.program.marked(), FILTERS)
        && (command.program != "xargs" || command.options("-d -n -L").operands.is_empty())
}

/// Whether the whole environment goes to a program that could send it away or disguise it.
fn sends_environment(text: &str, commands: &[Command]) -> bool {
    let is_sent = |mut index: usize| loop {
        match flow::of(text, commands, index) {
            Flow::Piped(next) if is_filter(&commands[next]) && left_by(&commands[next]) < Left::All => return false,
            Flow::Piped(next) if is_filter(&commands[next]) => index = next,
            Flow::Piped(next) => return commands[next].program != "wc",
            Flow::Captured(_) | Flow::Saved => return true,
            Flow::Shown | Flow::Dropped => return false,
        }
    };
    let lists_all = |command: &Command| {
        is_one_of(command.program.marked(), "env printenv set export declare")
            && command.args.iter().all(|arg| arg == "-p" || arg == "-0")
    };
    (0..commands.len()).any(|index| lists_all(&commands[index]) && is_sent(index))
}

/// Whether what `$(...)` gives after this text becomes variables, or is one value that a program needs.
fn is_taken_in(before: &str, left: Left, commands: &[Command]) -> bool {
    let words = before.trim_end_matches(['"', ' ']).trim_end_matches(" -i");
    let last_word = words.rsplit([' ', '\n', ';', '&', '(', '\'', '"']).next();
    if last_word.is_some_and(|word| is_one_of(word, "export env eval source .")) {
        return true;
    }
    let is_around =
        |command: &&Command| command.place.is_some_and(|place| (place.program_end..place.end).contains(&before.len()));
    let mut around = commands.iter().filter(is_around);
    left == Left::Chosen && !around.any(|command| is_one_of(command.program.marked(), "echo printf cat diff"))
}

fn left_by(filter: &Command) -> Left {
    match filter.program.marked() {
        "cut" => {
            let options = filter.options("-d -f --delimiter --fields");
            let keeps_names =
                is_equals_sign(options.value("-d --delimiter")) && options.value("-f --fields") == Some("1");
            if keeps_names && !options.has("--complement") { Left::NoSecret } else { Left::All }
        }
        "grep" | "egrep" | "fgrep" | "rg" => left_by_search(filter),
        "sed" | "gsed" => left_by_sed(filter),
        "awk" | "gawk" => left_by_awk(filter),
        _ => Left::All,
    }
}

/// The values of an option such as `-e`, or else the first operand.
fn scripts<'a>(options: &Options<'a>, option: &str) -> Vec<&'a str> {
    let given = options.values(option);
    if given.is_empty() { options.operands.iter().copied().take(1).collect() } else { given }
}

fn left_by_search(search: &Command) -> Left {
    let options = search.known_options();
    let patterns = scripts(&options, "-e --regexp");
    if options.has("-q -c -l -L --quiet --count") {
        return Left::NoSecret;
    }
    if patterns.is_empty() || options.has("-A -B -C -f -z --after* --before* --context* --file --passthru") {
        return Left::All;
    }
    if options.has("-v --invert-match") {
        let left_out = patterns.concat().to_ascii_uppercase();
        let has = |word: &&str| left_out.contains(word);
        let drops_secrets = ["KEY", "SECRET", "TOKEN", "PASS"].into_iter().filter(has).count() >= 3;
        return if drops_secrets { Left::NoSecret } else { Left::All };
    }
    if options.has("-o --only-matching") && patterns.iter().all(|pattern| ends_at_name(pattern)) {
        return Left::NoSecret;
    }
    patterns.into_iter().map(left_by_pattern).max().unwrap_or(Left::All)
}

/// Whether a pattern, such as `^[A-Z_]*=`, can match nothing past a line's `=`.
fn ends_at_name(pattern: &str) -> bool {
    let name = pattern.trim_end_matches("(?==)").trim_end_matches('=');
    let is_anchored = pattern.starts_with('^') || name.len() < pattern.len() || !pattern.contains(['[', '\\']);
    // One character that starts no comment may come first.
    let mut plain = if name.starts_with("^[^#][") { name.replacen("[^#]", "", 1) } else { name.to_owned() };
    for no_sign in ["[^=]", "[^#=]", "[^=#]"] {
        plain = plain.replace(no_sign, "");
    }
    is_anchored && !plain.contains(['.', '=']) && !plain.contains("[^") && !plain.contains("\\S")
}

/// What is left of the lines that a pattern such as `^(PORT|HOST)=` picks.
fn left_by_pattern(pattern: &str) -> Left {
    let mut plain = pattern.to_ascii_uppercase();
    for filler in ["[[:SPACE:]]", "\\S", "EXPORT", "\\B", "\\K", "\\"] {
        plain = plain.replace(filler, "");
    }
    let plain = plain.replace("=.*", "=").replace("=.+", "=");
    let ends_names = plain.trim_end_matches('$').ends_with(")=");
    let left_by_choice = |choice: &str| {
        let name = choice.trim_matches(['^', '(', ')', ' ', '?', '*', '#', '$', '=']).replace(['(', ')'], "");
        if name.len() < 2 || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Left::All;
        }
        let is_whole = ends_names || choice.contains('=');
        let is_setting = !is_one_of(&name, SECRET_NAMES) && (is_whole || is_one_of(&name, SETTING_NAMES));
        if is_setting { Left::NoSecret } else { Left::Chosen }
    };
    plain.split('|').map(left_by_choice).max().unwrap_or(Left::All)
}

fn left_by_sed(sed: &Command) -> Left {
    let options = sed.options("-e -f --expression --file");
    let scripts = scripts(&options, "-e --expression");
    let steps: Vec<&str> = scripts.iter().flat_map(|script| script.split(';')).map(str::trim).collect();
    if steps.iter().any(|step| masks_values(step)) {
        return Left::NoSecret;
    }
    if !options.has("-n --quiet") {
        return Left::All;
    }
    let left_by_step = |step: &&str| match step.split('/').collect::<Vec<_>>()[..] {
        ["" | "s", pattern, ..] => left_by_pattern(pattern.split_inclusive('=').next().unwrap_or_default()),
        _ => Left::All,
    };
    steps.iter().map(left_by_step).max().unwrap_or(Left::All)
}

/// Whether a step of `sed`, such as `s/=.*/=***/`, drops what follows the `=` on each line or on each with a secret.
fn masks_values(step: &str) -> bool {
    let (address, step) = match step.strip_prefix('/').and_then(|rest| rest.split_once('/')) {
        Some((address, step)) => (address, step.trim_start_matches([' ', '!'])),
        None => ("", step),
    };
    let mut characters = step.chars();
    let (Some('s'), Some(separator)) = (characters.next(), characters.next()) else {
        return false;
    };
    let [pattern, replacement, ..] = characters.as_str().split(separator).collect::<Vec<_>>()[..] else {
        return false;
    };
    let Some((name, value)) = pattern.trim_end_matches('$').rsplit_once('=') else {
        return false;
    };
    let kept = [".*", ".+", ".\\+"].iter().find_map(|rest| value.strip_suffix(rest));
    let drops_value =
        kept.is_some_and(|kept| !kept.contains(".*") && !kept.contains(".+")) && !replacement.contains('&');
    let chosen = [address, name].concat().to_ascii_uppercase();
    let is_named =
        chosen.as_bytes().windows(3).any(|run| run.iter().all(u8::is_ascii_alphabetic)) && !chosen.contains("[A-Z");
    drops_value && (!is_named || is_one_of(&chosen, SECRET_NAMES))
}

fn left_by_awk(awk: &Command) -> Left {
    let options = awk.options("-F -v -f");
    let program = options.operands.first().copied().unwrap_or_default().replace(' ', "");
    let splits_at_sign = is_equals_sign(options.value("-F")) || program.contains("FS=\"=\"");
    let mut shown = program.clone();
    for test in ["length($2)", "length($0)", "$2==", "$2!=", "$2?", "$2~", "$0~", "$0!~", "($2)"] {
        shown = shown.replace(test, "");
    }
    let prints_line =
        ["print}", "print;", "print($2)"].iter().any(|bare| program.contains(bare)) || !program.ends_with('}');
    if splits_at_sign && !prints_line && shown.split('$').skip(1).all(|field| field.starts_with('1')) {
        return Left::NoSecret;
    }
    let chosen = program.strip_prefix('/').and_then(|rest| rest.split_once('/'));
    let chosen = chosen.or_else(|| program.strip_prefix("$1==\"")?.split_once('"'));
    match chosen {
        Some((pattern, action)) if action.is_empty() || action.starts_with('{') && action.ends_with('}') => {
            left_by_pattern(pattern)
        }
        _ => Left::All,
    }
}
