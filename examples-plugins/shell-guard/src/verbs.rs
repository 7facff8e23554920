//! What the name of a tool or an operation, such as `delete_project` or `volumeDelete`, says that it does.

use hookbox_sdk::shell::is_one_of;

const DELETES: &str = "delete del destroy drop purge wipe truncate teardown deprovision";
/// These often take something out of a list, and destroy only what is plainly a store.
const EMPTIES: &str = "remove rm reset clear flush empty prune erase terminate uninstall";
/// After one of these, a verb is only talked about, as in `get_delete_status`.
const HARMLESS: &str = "get list search find read show describe check preview plan validate can is count undo restore \
    cancel drag create add enable disable set";
/// Things whose loss takes much else with them.
const STORES: &str = "database db table schema collection keyspace dataset bucket volume disk cluster namespace \
    project repo repository branch instance server stack environment deployment site zone organization org account \
    tenant workspace data vm helm";
const RESOURCES: &str = "index indices indexes snapshot backup droplet machine service app application function worker \
    lambda domain dns record row document secret variable env key certificate user member team group role policy \
    customer subscription product order invoice contact issue ticket epic page space board channel calendar release \
    tag pipeline workflow dashboard queue topic stream resource network gateway endpoint webhook package store \
    storage drive base kv d1 r2 s3 email mailbox model all many everything bulk batch";
/// Things that are quickly made again, or that another guard judges.
const DETAILS: &str = "comment reaction label assignee reviewer review draft cache cookie tab line symbol memory \
    observation relation entity entities breakpoint filter selection highlight annotation session layer file item \
    cart from";

/// Whether the name says that something weighty is deleted. `context`, such as a server's name, may say what.
pub fn deletes_resource(name: &str, context: &str) -> bool {
    let words = words(name);
    let Some(verb) = verb(&words) else {
        return words.iter().any(|word| is_one_of(word, "flushall flushdb"));
    };
    let names = |things: &str| words.iter().any(|word| is_named(word, things));
    if names(DETAILS) {
        return false;
    }
    if is_one_of(verb, EMPTIES) {
        return names(STORES) && !names("member user");
    }
    let is_bare = words.len() == 1;
    names(STORES) || names(RESOURCES) || is_bare && self::words(context).iter().any(|word| is_weighty(word))
}

/// Whether the name deletes anything but a detail. It suits an operation that is known to reach a hosted service.
pub fn deletes_more_than_a_detail(name: &str) -> bool {
    let words = words(name);
    let deletes = verb(&words).is_some_and(|verb| is_one_of(verb, DELETES));
    deletes && !words.iter().any(|word| is_named(word, DETAILS)) || deletes_resource(name, "")
}

fn verb(words: &[String]) -> Option<&str> {
    let mut leading = words.iter().map(String::as_str).take_while(|word| !is_one_of(word, HARMLESS));
    leading.find(|word| is_one_of(word, DELETES) || is_one_of(word, EMPTIES))
}

fn is_weighty(word: &str) -> bool {
    is_named(word, STORES) || is_named(word, RESOURCES)
}

/// Whether the word is one of the things, or its plural.
fn is_named(word: &str, things: &str) -> bool {
    let is_plural = |ending: &str, singular_ending: &str| {
        word.strip_suffix(ending).is_some_and(|stem| is_one_of(&[stem, singular_ending].concat(), things))
    };
    is_one_of(word, things) || is_plural("s", "") || is_plural("es", "") || is_plural("ies", "y")
}

/// The words of a name in any style, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_capital = true;
    for char in name.chars() {
        if char.is_ascii_uppercase() && !follows_capital {
            spaced.push(' ');
        }
        follows_capital = char.is_ascii_uppercase();
        spaced.push(if char.is_ascii_alphanumeric() { char.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
