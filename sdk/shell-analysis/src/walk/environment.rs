//! What variables usually hold before a command sets them. Any other could be anything.

/// The value, with `~` for the home folder.
pub fn posix(name: &str) -> Option<&'static str> {
    Some(match name {
        "USERPROFILE" => "~",
        "TMPDIR" => "/tmp",
        "SHELL" => "/bin/sh",
        "XDG_CONFIG_HOME" => "~/.config",
        "XDG_CACHE_HOME" => "~/.cache",
        "XDG_DATA_HOME" => "~/.local/share",
        "XDG_STATE_HOME" => "~/.local/state",
        "KUBECONFIG" => "~/.kube/config",
        "AWS_SHARED_CREDENTIALS_FILE" => "~/.aws/credentials",
        "GOOGLE_APPLICATION_CREDENTIALS" => "~/.config/gcloud/application_default_credentials.json",
        _ => return None,
    })
}

/// The value in PowerShell and cmd. `name` is in capitals.
pub fn windows(name: &str) -> Option<&'static str> {
    Some(match name {
        "HOMEPATH" => "~",
        "HOMEDRIVE" => "",
        "APPDATA" => "~/AppData/Roaming",
        "LOCALAPPDATA" => "~/AppData/Local",
        "TEMP" | "TMP" => "/tmp",
        "SYSTEMDRIVE" => "C:",
        "SYSTEMROOT" | "WINDIR" => "C:/Windows",
        "PROGRAMFILES" => "C:/Program Files",
        "PROGRAMDATA" => "C:/ProgramData",
        "PROFILE" => "~/Documents/PowerShell/profile.ps1",
        "TRUE" => "true",
        "FALSE" => "false",
        _ => return posix(name),
    })
}
