//! Recognises the scripts of `sed` that only print, and that the GNU and BSD versions read alike.

/// The commands that take no argument and touch no file.
const PLAIN_COMMANDS: &str = "=DGHNPdghlnpx";
const DELIMITERS: &str = "/|#,:@!%";

pub fn only_prints(script: &str) -> bool {
    let mut rest = script;
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', ';', '}']);
        if rest.is_empty() {
            return true;
        }
        match after_addresses(rest).and_then(after_command) {
            Some(after) => rest = after,
            None => return false,
        }
    }
}

// Each of these takes text that starts with some part of a script, and gives the text after that part.

fn after_addresses(text: &str) -> Option<&str> {
    let mut rest = after_address(text)?.trim_start_matches(' ');
    if let Some(second) = rest.strip_prefix(',') {
        rest = after_address(second.trim_start_matches(' '))?;
    }
    Some(rest.trim_start_matches([' ', '!']))
}

fn after_address(text: &str) -> Option<&str> {
    match text.strip_prefix('/') {
        Some(regex) => Some(after_regex(regex, '/')?.trim_start_matches('I')),
        None => Some(text.trim_start_matches(|char: char| char.is_ascii_digit() || "$+~".contains(char))),
    }
}

fn after_command(text: &str) -> Option<&str> {
    let mut chars = text.chars();
    let rest = match chars.next()? {
        '{' => return Some(chars.as_str()),
        'q' | 'Q' => chars.as_str().trim_start_matches(|char: char| char.is_ascii_digit()),
        's' => {
            let delimiter = chars.next().filter(|char| DELIMITERS.contains(*char))?;
            let flags = after_replacement(after_regex(chars.as_str(), delimiter)?, delimiter)?;
            flags.trim_start_matches(|char: char| char.is_ascii_digit() || "Igip".contains(char))
        }
        command if PLAIN_COMMANDS.contains(command) => chars.as_str(),
        _ => return None,
    };
    let rest = rest.trim_start_matches(' ');
    (rest.is_empty() || rest.starts_with([';', '\n', '}'])).then_some(rest)
}

fn after_regex(text: &str, delimiter: char) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '\n' => return None,
            '\\' => _ = chars.next().filter(|char| *char != '\n')?,
            '[' => {
                let inside = chars.as_str();
                let rest = after_brackets(inside)?;
                // Versions differ on whether a delimiter in brackets ends the expression.
                if inside[..inside.len() - rest.len()].contains([delimiter, '\n']) {
                    return None;
                }
                chars = rest.chars();
            }
            char if char == delimiter => return Some(chars.as_str()),
            _ => {}
        }
    }
}

/// The text starts after the `[`.
fn after_brackets(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('^').unwrap_or(text);
    let mut rest = rest.strip_prefix(']').unwrap_or(rest);
    loop {
        rest = &rest[rest.find(['[', ']'])?..];
        if let Some(after) = rest.strip_prefix(']') {
            return Some(after);
        }
        let class = rest.strip_prefix("[:")?;
        rest = class.trim_start_matches(|char: char| char.is_ascii_lowercase()).strip_prefix(":]")?;
    }
}

fn after_replacement(text: &str, delimiter: char) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '\n' => return None,
            '\\' => _ = chars.next()?,
            char if char == delimiter => return Some(chars.as_str()),
            _ => {}
        }
    }
}
