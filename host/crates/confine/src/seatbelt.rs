//! Writes grants as a Seatbelt profile, in which the last rule that matches counts.

use crate::Access;
use hookbox_common::paths;
use std::path::Path;

const BASE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (require-not (sysctl-name-prefix "kern.proc")))
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow file-read* file-map-executable
  (subpath "/System/Library") (subpath "/System/Cryptexes") (subpath "/System/Volumes/Preboot/Cryptexes")
  (subpath "/Library/Apple") (subpath "/Library/Developer") (subpath "/Library/Frameworks") (subpath "/Library/Java")
  (subpath "/Applications/Xcode.app") (subpath "/private/etc") (subpath "/private/var/select")
  (subpath "/private/var/db/dyld") (subpath "/private/var/db/timezone"))
(allow system-socket (socket-domain AF_UNIX))
"#;

/// Looking up a name and checking a certificate go through the system's own services.
const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.networkd"))
"#;

pub(crate) fn profile(access: &Access, temp: &Path) -> String {
    let mut profile = String::from(BASE);
    let mut add = |rule: String| profile += &format!("({rule})\n");
    for place in &access.readable {
        add(format!("allow file-read* file-map-executable (subpath {})", path(&paths::resolve(place))));
    }
    let writable = &access.writable;
    for folder in &writable.folders {
        add(format!("allow file-write* (subpath {})", path(folder)));
    }
    for folder in &writable.folders {
        let start = any_case(&folder.to_string_lossy());
        for name in &writable.protected_names {
            add(format!("deny file-write* (regex {})", string(&format!("^{start}/(.*/)?{}(/|$)", any_case(name)))));
        }
        // A folder could be filled under one name, and then be moved or linked to where that counts.
        add(format!("deny file-write-create (require-all (subpath {}) (vnode-type SYMLINK))", path(folder)));
    }
    for place in &writable.protected_places {
        add(format!("deny file-write* (regex {})", string(&format!("^{}(/|$)", any_case(&place.to_string_lossy())))));
        for above in place.ancestors().skip(1).filter(|above| writable.holds(above)) {
            add(format!("deny file-write-create file-write-unlink (literal {})", path(above)));
        }
    }
    add(format!("allow file-read* file-write* file-map-executable network* (subpath {})", path(temp)));
    add("deny file-link file-write-setugid file-write-flags".into());
    for socket in &access.sockets {
        add(format!("allow network-outbound (literal {})", path(socket)));
    }
    if access.network {
        profile += NETWORK;
    }
    profile
}

fn path(path: &Path) -> String {
    string(&path.to_string_lossy())
}

fn string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// A regular expression for this very text. A Mac's disk takes `.GIT` for `.git`.
fn any_case(text: &str) -> String {
    let mut expression = String::new();
    for character in text.chars() {
        if character.is_ascii_alphabetic() {
            expression.extend(['[', character.to_ascii_lowercase(), character.to_ascii_uppercase(), ']']);
        } else if r"\.^$*+?()[]{}|".contains(character) {
            expression.extend(['\\', character]);
        } else {
            expression.push(character);
        }
    }
    expression
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::Writable;

    #[test]
    fn a_folders_name_stays_text_and_denials_follow_the_grant() {
        let folders = vec![r#"/1") (allow default) ("."#.into()];
        let writable = Writable { folders, protected_names: vec![".git"], protected_places: Vec::new() };
        let text = profile(&Access { writable, ..Access::default() }, Path::new("/t"));
        let grant = text.find(r#"(allow file-write* (subpath "/1\") (allow default) (\"."))"#).unwrap();
        let denial = text.find(r#"\\(\"\\./(.*/)?\\.[gG][iI][tT](/|$)"))"#).unwrap();
        assert!(grant < denial);
        assert!(!text.contains("remote ip"));
    }
}
