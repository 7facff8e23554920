//! Spells zsh's globs, and quoted wildcards, as the plain globs that hooks know.

use super::expand::{CLOSE, COMMA, OPEN};
use super::{Walker, output};
use crate::{Result, is_one_of, mark, path};
use shell_syntax::{Part, Qualifiers, Word};

/// No real variable can have this name. It is set after `setopt extendedglob`.
const EXTENDED: &str = "(extended globs)";

impl Walker<'_, '_> {
    /// What a part in parentheses adds to `text`, which is the word so far.
    pub(super) fn glob_group(&mut self, group: &str, text: &mut String, is_last: bool) -> Result<String> {
        let inside = &group[1..group.len() - 1];
        let is_for_bash = text.ends_with(['!', '@', '+']);
        if !is_for_bash
            && is_last
            && let Some(qualifiers) = Qualifiers::parse(inside)
        {
            return self.qualify(&qualifiers, text).map(|()| String::new());
        }
        let expanded = self.nested(|walker| walker.interpolate(inside))?;
        Ok(if is_for_bash || expanded.contains('(') {
            format!("({expanded})")
        } else if expanded.starts_with('#') {
            // Flags such as `(#i)` match no text of their own.
            String::new()
        } else if expanded.contains('|') {
            format!("{OPEN}{}{CLOSE}", expanded.replace('|', COMMA.encode_utf8(&mut [0; 4])))
        } else {
            format!("({expanded})")
        })
    }

    fn qualify(&mut self, qualifiers: &Qualifiers, glob: &mut String) -> Result<()> {
        for code in &qualifiers.code {
            self.subshell(|walker| {
                walker.variables.set("REPLY", if glob.contains([OPEN, COMMA]) { output::UNKNOWN } else { glob });
                // Where the code ends is a guess, so a mistake in it is none of the command's.
                let result = walker.code(code, None);
                walker.unless_malformed(result)
            })?;
        }
        if qualifiers.is_narrow && (glob == "*" || glob.ends_with("/*")) {
            glob.pop();
            glob.push(mark::SOME);
        }
        Ok(())
    }

    pub(super) fn set_zsh_options(&mut self, names: &[String]) {
        for name in names {
            match name.replace('_', "").to_ascii_lowercase().as_str() {
                "extendedglob" => self.variables.set(EXTENDED, ""),
                "errexit" => self.exit_on_error(),
                _ => {}
            }
        }
    }

    /// Turns zsh's `^name` and `*~name` at the end of a word into Bash's `!(name)`.
    pub(super) fn spell_exclusion(&self, word: &Word, text: &mut String) {
        if self.variables.get(EXTENDED).is_none() || !matches!(word.last(), Some(Part::Bare(_) | Part::Group(_))) {
            return;
        }
        let start = text.rfind('/').map_or(0, |slash| slash + 1);
        if let Some(excluded) = text[start..].strip_prefix('^').or(text[start..].strip_prefix("*~")) {
            *text = format!("{}!({excluded})", &text[..start]);
        }
    }

    /// Whether the program that these words start takes each wildcard that reaches it for a plain character.
    pub(super) fn takes_names_as_they_are(&self, fields: &[String]) -> bool {
        let mut words = fields.iter().map(String::as_str).skip_while(|word| matches!(*word, "sudo" | "command"));
        let changes_files = words.next().is_some_and(|program| is_one_of(program, "rm chmod chown chgrp"));
        // On Windows, programs expand wildcards themselves.
        changes_files && !self.shell.is_windows() && !path::has_drive(self.source.home)
    }
}

pub(super) fn has_quoted_wildcard(word: &Word) -> bool {
    word.iter().any(|part| matches!(part, Part::Quoted(text) if text.contains(['*', '?'])))
}

/// The glob that matches only this text.
pub(super) fn escape(text: &str) -> String {
    text.replace('*', "[*]").replace('?', "[?]")
}
