//! Changes some commands of a shell text, and leaves the rest as it is.

use crate::Command;

/// The text with the program's word of each of the commands replaced, or `None` if one has no place in it.
pub fn rewrite_programs(text: &str, commands: &[Command], replacement: &str) -> Option<String> {
    let mut places = commands.iter().map(|command| command.place).collect::<Option<Vec<_>>>()?;
    places.sort();
    let (mut rewritten, mut copied) = (String::new(), 0);
    for place in places {
        // The rounds of a loop share a place, and a program's word can hold another command.
        if place.start >= copied {
            rewritten += text.get(copied..place.start)?;
            rewritten += replacement;
            copied = place.program_end;
        }
    }
    Some(rewritten + text.get(copied..)?)
}
