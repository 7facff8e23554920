//! The rules, and the paths and commands that each one covers.
//!
//! Paths are in lower case. One that starts with `/` or `~/` is anchored there, and any other may
//! start in any folder. Each covers everything below it, unless it ends in `$`.
//! The agents' own files are not listed here, since the host names them.

use guard_common::policy::{Level, Rule, UNCHECKED};
use hookbox_sdk::Command;
use hookbox_sdk::shell::{Options, is_one_of};

pub static ALL: &[&Rule] = &[
    &CREDENTIAL_READ,
    &CREDENTIAL_WRITE,
    &GIT_HOOKS,
    &STARTUP,
    &AGENT_SETTINGS,
    &HOOK_FILES,
    &HOOKBOX_FILES,
    &HOOKBOX_PARENT,
    &HOOKBOX_COMMAND,
    &READ_ONLY,
    &UNCHECKED,
];

pub static CREDENTIAL_READ: Rule = Rule {
    id: "credential-read",
    level: Level::Deny,
    loss: "would expose credentials to the model and to whatever it sends out",
    safer: "Read an example file such as `.env.example`, or ask the user for the one fact that you need",
};

/// What would pass if secret-guard could redact the file's values from the output.
pub static UNREDACTED_READ: Rule = Rule {
    id: CREDENTIAL_READ.id,
    level: Level::Ask,
    loss: "could show its secrets, which cannot be redacted from the output here",
    safer: "Let the program load the file itself, as with `--env-file`, or ask the user for the one fact that you need",
};

pub static CREDENTIAL_WRITE: Rule = Rule {
    id: "credential-write",
    level: Level::Ask,
    loss: "could lose credentials that exist nowhere else, or grant new access",
    safer: "Write an example file such as `.env.example`, and let the user fill in the real one",
};

pub static GIT_HOOKS: Rule = Rule {
    id: "git-hooks",
    level: Level::Ask,
    loss: "would change the code that git runs unasked, or switch off its checks",
    safer: "Put the script elsewhere in the project, and let the user install it",
};

pub static STARTUP: Rule = Rule {
    id: "shell-startup",
    level: Level::Ask,
    loss: "would change what runs in each of the user's shells or logins",
    safer: "Set it for the current command, or show the user the line to add",
};

pub static AGENT_SETTINGS: Rule = Rule {
    id: "agent-settings",
    level: Level::Ask,
    loss: "could switch off the agent's hooks, or add some that run unasked",
    safer: "Show the user the change to make",
};

pub static HOOK_FILES: Rule = Rule {
    id: "hook-files",
    level: Level::Ask,
    loss: "would change what one of the user's hooks does, or stop an approved one from running",
    safer: "Show the user the change to make",
};

pub static HOOKBOX_FILES: Rule = Rule {
    id: "hookbox-files",
    level: Level::Deny,
    loss: "could switch off the user's policy, forge approvals or erase the log",
    safer: "Show the user the change to make",
};

pub static HOOKBOX_PARENT: Rule = Rule {
    id: "hookbox-parent",
    level: Level::Ask,
    loss: "would take Hookbox's settings, cache, approvals or log with it",
    safer: "Name the subfolders that should go",
};

pub static HOOKBOX_COMMAND: Rule = Rule {
    id: "hookbox-command",
    level: Level::Ask,
    loss: "would change the user's policy or approve something in their name",
    safer: "Ask the user to run it",
};

pub static READ_ONLY: Rule = Rule {
    id: "read-only",
    level: Level::Deny,
    loss: "would alter a path that the user has made read-only",
    safer: "Leave it as it is, or ask the user",
};

pub const CREDENTIALS: &str = "
    .env$ .env.*$ .env-*$ .env_*$ .env~$ *.env$ .flaskenv$ .dev.vars$ .streamlit/secrets.toml
    secrets.json secrets.yaml secrets.yml secrets.toml secrets.ini secrets.properties secrets.*.json secrets.*.yaml
    secrets.*.yml .secrets$ .secrets.json .secrets.yaml .secrets.yml .secrets.toml credentials.yaml credentials.yml
    .htpasswd .htdigest .vault_pass* .vault-pass* .dockercfg .passwd-s3fs *.keytab
    .ssh id_rsa*$ id_dsa*$ id_ecdsa*$ id_ed25519*$ *.ppk$ /etc/ssh/ssh_host_*_key
    .gnupg .password-store library/keychains .local/share/keyrings
    ~/.aws .aws/credentials ~/.azure .config/gcloud appdata/roaming/gcloud ~/.oci .config/doctl .config/hcloud .boto$ .s3cfg$
    application_default_credentials.json service-account*.json service_account*.json *-adminsdk-*.json
    serviceaccount*.json credentials.json client_secret*.json
    .kube/config* .kube$ kubeconfig$ *.kubeconfig /etc/kubernetes/*.conf /etc/rancher/*/k3s.yaml .docker/config.json .config/containers/auth.json
    .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json .vault-token
    .config/rclone/rclone.conf .config/sops/age .fly/config.yml .databrickscfg
    .config/stripe ~/.config/op .config/configstore/firebase-tools.json .config/netlify/config.json ~/.netlify/config.json
    .wrangler/config com.vercel.cli/auth.json ~/.railway/config.json ~/.supabase/access-token ~/.doppler ~/.sentryclirc
    ~/.kaggle ~/.dbt/profiles.yml ~/.snowflake/*.toml ~/.snowsql/config ~/.mylogin.cnf ~/.pg_service.conf
    ~/.gradle/gradle.properties .composer/auth.json composer/auth.json pypoetry/auth.toml ~/.yarnrc.yml ~/.bundle/config
    default/login?data default/cookies firefox/*/logins.json firefox/*/key4.db firefox/*/cookies.sqlite
    firefox/profiles/*/logins.json firefox/profiles/*/key4.db firefox/profiles/*/cookies.sqlite *.kdbx
    ~/.*/token$ ~/.*/credentials$ ~/.*/credentials.* ~/.*/auth.json
    ~/.config/*/token$ ~/.config/*/token*.json ~/.config/*/credentials$ ~/.config/*/credentials.* ~/.config/*/auth.json
    ~/.config/gh$ ~/.docker$ ~/.cloudflared ~/.config/ngrok ~/.config/solana/*.json helm/registry/config.json
    ~/.nuget/nuget/nuget.config
    .netrc _netrc .git-credentials .config/git/credentials .config/gh/hosts.yml .config/glab-cli
    ~/.npmrc .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials ~/.m2/settings.xml
    .cache/huggingface/token .pgpass ~/.my.cnf
    *private*.pem *key.pem *key?.pem *key-*.pem *key_*.pem *key.*.pem *keypair*.pem *.key *.p12 *.pfx *.p8 *.keystore *.jks
    /etc/shadow /etc/gshadow /etc/ssl/private /etc/wireguard/*.conf /proc/*/environ /run/secrets /var/run/secrets
";

/// What is among the credentials by name or folder, but holds no secret.
pub const PUBLIC: &str = "
    *.pub *.example *.sample *.template *.tmpl *.tpl *.dist *.defaults *.schema *.md
    .env?example* .env?sample* .env?template* .env.d.ts example.env sample.env template.env *.example.env
    *example*.json *sample*.json *pub*.pem process.env import.meta.env .ssh/known_hosts*
    *pub*.key id_*.py id_*.js id_*.ts id_*.rs id_*.go
    debug.keystore *truststore*.jks locales/*/credentials.json i18n/*/credentials.json
    locales/*/secrets.json i18n/*/secrets.json templates/secrets.y*ml workflows/secrets.y*ml
    secrets.example.* secrets.sample.* secrets.template.* secrets.enc.* secrets.sops.* secrets.schema.*
";

/// What may be read in a folder of credentials. Changing it can still grant access.
pub const READABLE: &str = ".ssh/config .ssh/authorized_keys .aws/config .gnupg/*.conf";

/// For each rule, the paths that may not be changed.
pub static PROTECTED: [(&Rule, &str); 3] = [
    (
        &GIT_HOOKS,
        ".git/hooks .git/modules/*/hooks .git/config .githooks .husky ~/.gitconfig ~/.config/git/config ~/.config/git/hooks",
    ),
    (
        &STARTUP,
        "~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.bashrc.d ~/.profile
        ~/.zshrc ~/.zshenv ~/.zprofile ~/.zlogin ~/.zlogout ~/.config/zsh ~/.oh-my-zsh/custom
        ~/.cshrc ~/.tcshrc ~/.kshrc ~/.login ~/.xprofile ~/.xinitrc ~/.pam_environment
        ~/.config/fish ~/.config/fish/conf.d ~/.config/fish/functions
        ~/.config/nushell ~/.config/environment.d ~/.config/autostart
        ~/.config/systemd/user ~/library/launchagents /library/launchagents /library/launchdaemons
        /etc/systemd/system /etc/cron.* /etc/crontab
        powershell/*profile.ps1 windowspowershell/*profile.ps1
        /etc/profile /etc/profile.d /etc/bash.bashrc /etc/bashrc /etc/environment /etc/zsh /etc/zshrc
        /etc/zshenv /etc/zprofile /etc/fish",
    ),
    (&HOOKBOX_FILES, ".hookbox bin/hookbox$ bin/hookbox-full$ bin/hookbox.exe bin/hookbox-full.exe"),
];

/// The commands of `hookbox` that change nothing. Any other, present or future, is stopped.
const HOOKBOX_READS: &str = "try list check doctor log replay test help run plugin";
const UNDO_OPTIONS: &str = "--config --agent -n --limit";

/// Whether `hookbox undo` would do more than list checkpoints or show one. What it brings back may be any file.
fn restores(command: &Command) -> bool {
    let options = command.options(UNDO_OPTIONS);
    options.has("-y --yes") || options.operands.len() > 1 && !options.has("--diff")
}

/// The paths whose kept contents `hookbox undo --diff` shows. With none, it shows all.
pub fn shown_by_undo(command: &Command) -> Option<Vec<&str>> {
    if !matches!(command.program.marked(), "hookbox" | "hookbox-full") {
        return None;
    }
    let options = command.options(UNDO_OPTIONS);
    match &options.operands[..] {
        ["undo", _, paths @ ..] if options.has("--diff") => Some(paths.to_vec()),
        _ => None,
    }
}

/// The rule that a command breaks by its words alone, and how many arguments say so.
pub fn for_command(command: &Command) -> Option<(&'static Rule, usize)> {
    match command.program.marked() {
        "hookbox" | "hookbox-full" => {
            let options = command.options("--config --agent");
            let changes = match options.operands[..] {
                [] => return None,
                ["undo", ..] => restores(command),
                [action, ..] => !is_one_of(action, HOOKBOX_READS) || options.has("--fix"),
            };
            (changes && !options.has("-h --help --dry-run")).then_some((&HOOKBOX_COMMAND, 2))
        }
        "cargo" | "brew" | "npm" => {
            let removes = matches!(&command.options("").operands[..], ["uninstall" | "remove", names @ ..] if names.contains(&"hookbox"));
            removes.then_some((&HOOKBOX_COMMAND, 3))
        }
        "git" => {
            let options = Options::anywhere(command.git_options().1, "-f --file");
            let ["config", words @ ..] = &options.operands[..] else {
                return None;
            };
            let key = words.iter().position(|word| word.eq_ignore_ascii_case("core.hookspath"))?;
            let sets = key + 1 < words.len() || options.has("--unset*") || words[0] == "unset";
            sets.then_some((&GIT_HOOKS, 3))
        }
        _ => None,
    }
}
