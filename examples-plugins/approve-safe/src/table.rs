//! The programs that only read, each with its harmless options.
//!
//! An option is listed only if it writes nothing, starts nothing, names no file and follows no symlink while
//! recursing. It must also take the same number of words in the GNU and BSD versions. `options::Takes` explains
//! the notation. The tests run every entry against the real program.

/// How a program reads its options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Letters may be joined. Only the GNU version finds options after an operand.
    Posix,
    /// Letters may be joined, and every version finds options after an operand.
    Anywhere,
    /// The program has its own ideas of joined letters, so each option and value must be a word of its own.
    Separate,
}

/// What a program's operands are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operands {
    None,
    /// Text that names no file.
    Text,
    /// The names of programs to look up.
    Programs,
    Paths,
    /// Paths that are not folders, since the program would follow the symlinks in those.
    Files,
    /// At most one path, since a second would be written.
    OnePath,
    /// Paths, but only with one of these options. Without, an operand is something to create.
    PathsWith(&'static str),
    /// A pattern, and then paths.
    Search,
    /// A script, and then paths.
    Script,
}

pub struct Program {
    /// For git, this includes the subcommand.
    pub name: &'static str,
    pub style: Style,
    pub operands: Operands,
    pub options: &'static [&'static str],
}

pub fn find(name: &str) -> Option<&'static Program> {
    PROGRAMS.iter().find(|program| program.name == name)
}

const fn posix(name: &'static str, operands: Operands, options: &'static [&'static str]) -> Program {
    Program { name, style: Style::Posix, operands, options }
}

const fn anywhere(name: &'static str, operands: Operands, options: &'static [&'static str]) -> Program {
    Program { name, style: Style::Anywhere, operands, options }
}

const fn separate(name: &'static str, operands: Operands, options: &'static [&'static str]) -> Program {
    Program { name, style: Style::Separate, operands, options }
}

const ENDS: &str = "-NUM -n=N -c=N -q -v --lines=N --bytes=N";

const GREP: &str = "-NUM -A=N -B=N -C=N -E -F -G -H -I -L -P -a -b -c -e=S -h -i -l -m=N -n -o -q -r -s -v -w -x -z \
    --after-context=N --before-context=N --binary-files=T --color[=T] --colour[=T] --context[=N] --count --exclude=T \
    --exclude-dir=T --extended-regexp --files-with-matches --files-without-match --fixed-strings --ignore-case \
    --include=T --invert-match --line-buffered --line-number --max-count=N --no-filename --no-messages --null \
    --only-matching --perl-regexp --quiet --recursive --regexp=S --text --with-filename --word-regexp";

const RIPGREP: &str = "-. -0 -A=N -B=N -C=N -F -H -I -M=N -N -P -S -T=T -U -a -b -c -e=S -g=T -i -l -m=N -n -o -p -q \
    -r=T -s -t=T -u -v -w -x --after-context=N --before-context=N --case-sensitive --color=T --column --context=N \
    --count --count-matches --files --files-with-matches --files-without-match --fixed-strings --glob=T --heading \
    --hidden --iglob=T --ignore-case --invert-match --json --line-number --max-columns=N --max-count=N --max-depth=N \
    --max-filesize=T --multiline --multiline-dotall --no-filename --no-heading --no-ignore --no-ignore-vcs \
    --no-line-number --no-messages --null --only-matching --pcre2 --quiet --regexp=S --replace=T --smart-case --sort=T \
    --stats --text --trim --type=T --type-not=T --vimgrep --with-filename --word-regexp";

const GIT_DIFF: &str = "-G=T -M[=N] -R -S=T -U[=N] -W -b -p -s -u -w -z --abbrev[=N] --check --color[=T] \
    --color-words --compact-summary --diff-filter=T --exit-code --find-renames[=N] --function-context --histogram \
    --ignore-all-space --ignore-blank-lines --ignore-space-change --minimal --name-only --name-status --no-color \
    --no-ext-diff --no-patch --no-prefix --no-renames --no-textconv --numstat --patch --patience --quiet --raw \
    --relative --shortstat --stat[=T] --summary --unified[=N] --word-diff[=T]";

const GIT_COMMITS: &str = "-NUM -E -i -n=N --after=T --all --author=T --before=T --branches --committer=T \
    --first-parent --grep=T --max-count=N --merges --no-merges --remotes --since=T --skip=N --tags --until=T";

const GIT_FORMATS: &str = "--abbrev-commit --date=T --date-order --format[=T] --left-right --oneline --parents \
    --pretty[=T] --reverse --topo-order";

const GIT_LOG: &str = "--decorate[=T] --no-decorate --source";

const GIT_REFS: &str = "--contains --format=T --merged --no-merged --sort=T";

#[rustfmt::skip]
pub const PROGRAMS: &[Program] = &[
    posix("awk", Operands::Script, &["-F=T -v=T"]),
    posix("basename", Operands::Text, &[]),
    posix("cat", Operands::Paths, &["-A -E -T -b -e -n -s -t -v --number"]),
    posix("cmp", Operands::Paths, &["-l -s"]),
    posix("column", Operands::Paths, &["-s=T -t"]),
    posix("comm", Operands::Paths, &["-1 -2 -3"]),
    posix("cut", Operands::Paths, &["-b=T -c=T -d=T -f=T -s --complement --delimiter=T --fields=T"]),
    posix("diff", Operands::Files, &["-B -N -U=N -a -b -c -i -q -s -u -w -y --brief --color[=T] --side-by-side \
        --suppress-common-lines --unified[=N]"]),
    posix("dirname", Operands::Text, &[]),
    posix("du", Operands::Paths, &["-a -c -d=N -h -k -m -s --exclude=T --max-depth=N"]),
    anywhere("egrep", Operands::Search, &["-A=N -B=N -C=N -H -c -e=S -h -i -l -n -o -q -r -v -w --include=T"]),
    posix("false", Operands::None, &[]),
    posix("file", Operands::Paths, &["-b -i --brief --mime --mime-type"]),
    posix("fold", Operands::Paths, &["-s -w=N"]),
    anywhere("grep", Operands::Search, &[GREP]),
    posix("head", Operands::Paths, &[ENDS]),
    posix("hexdump", Operands::Paths, &["-C -c -n=N -s=N -v"]),
    anywhere("jq", Operands::Script, &["-C -M -R -S -a -c -e -j -n -r -s --compact-output --raw-output --slurp \
        --sort-keys --tab"]),
    posix("ls", Operands::Paths, &["-1 -A -C -F -G -R -S -a -c -d -g -h -i -l -m -n -o -p -r -s -t -u -x --all \
        --color[=T] --full-time --group-directories-first --human-readable --time-style=T"]),
    posix("md5sum", Operands::Paths, &[]),
    posix("nl", Operands::Paths, &["-b=T -i=N -n=T -s=T -v=N -w=N"]),
    posix("od", Operands::Paths, &["-A=T -N=N -a -b -c -j=N -t=T -v -x"]),
    posix("paste", Operands::Paths, &["-d=T -s"]),
    posix("pwd", Operands::None, &["-L -P"]),
    posix("readlink", Operands::Paths, &["-f"]),
    posix("realpath", Operands::Paths, &[]),
    posix("rev", Operands::Paths, &[]),
    anywhere("rg", Operands::Search, &[RIPGREP]),
    posix("sed", Operands::Script, &["-E -e=S -n -r --expression=S --quiet --regexp-extended"]),
    posix("sha1sum", Operands::Paths, &[]),
    posix("sha256sum", Operands::Paths, &[]),
    posix("sleep", Operands::Text, &[]),
    posix("sort", Operands::Paths, &["-V -b -d -f -g -h -k=T -n -r -s -t=T -u -z --numeric-sort --reverse --unique"]),
    posix("stat", Operands::Paths, &["-c=T -f --format=T --printf=T"]),
    posix("tail", Operands::Paths, &[ENDS]),
    posix("tr", Operands::Text, &["-c -d -s"]),
    separate("tree", Operands::Paths, &["-C -F -I=T -L=N -P=T -a -d -f -h -i -n -s --dirsfirst --gitignore \
        --noreport --prune"]),
    posix("true", Operands::None, &[]),
    posix("uname", Operands::None, &["-a -m -r -s"]),
    posix("uniq", Operands::OnePath, &["-c -d -i -u"]),
    posix("wc", Operands::Paths, &["-L -c -l -m -w --bytes --lines --words"]),
    posix("which", Operands::Programs, &["-a"]),
    posix("whoami", Operands::None, &[]),
    separate("xxd", Operands::OnePath, &["-c=N -g=N -l=N -p -s=N"]),

    anywhere("git --version", Operands::None, &[]),
    anywhere("git blame", Operands::Paths, &["-C -L=T -M -e -l -n -p -s -w --date=T --line-porcelain --porcelain"]),
    anywhere("git branch", Operands::PathsWith("--list --contains --merged --no-merged"),
        &[GIT_REFS, "-a -r -v --all --list --no-color --remotes --show-current --verbose"]),
    anywhere("git cat-file", Operands::Paths, &["-e -p -s -t"]),
    anywhere("git check-ignore", Operands::Paths, &["-q -v"]),
    anywhere("git describe", Operands::Paths, &["--abbrev[=N] --all --always --contains --exact-match --long --tags"]),
    anywhere("git diff", Operands::Paths, &[GIT_DIFF, "--cached --merge-base --staged"]),
    anywhere("git diff-tree", Operands::Paths, &["-p -r --name-only --name-status --no-commit-id --stat[=T]"]),
    anywhere("git for-each-ref", Operands::Paths, &["--count=N --format=T --sort=T"]),
    anywhere("git grep", Operands::Search, &["-NUM -A=N -B=N -C=N -E -F -H -I -L -P -W -c -e=S -h -i -l -n -o -p -q -v -w \
        --break --cached --count --files-with-matches --heading --ignore-case --line-number --name-only --no-color \
        --untracked"]),
    anywhere("git log", Operands::Paths, &[GIT_COMMITS, GIT_FORMATS, GIT_LOG, GIT_DIFF, "-L=T --follow --graph"]),
    anywhere("git ls-files", Operands::Paths, &["-c -d -m -o -s -u -z --cached --deleted --error-unmatch \
        --exclude-standard --full-name --ignored --modified --others --stage"]),
    anywhere("git ls-tree", Operands::Paths, &["-d -l -r -t --full-tree --name-only"]),
    anywhere("git merge-base", Operands::Paths, &["--all --is-ancestor"]),
    anywhere("git reflog", Operands::None, &["-NUM -n=N --all --date=T --oneline"]),
    anywhere("git reflog show", Operands::Paths, &["-NUM -n=N --all --date=T --oneline"]),
    // `-v` is missing because a remote's address can hold a password or a token.
    anywhere("git remote", Operands::None, &[]),
    anywhere("git rev-list", Operands::Paths, &[GIT_COMMITS, GIT_FORMATS, "--count"]),
    anywhere("git rev-parse", Operands::Paths, &["-q --abbrev-ref --git-common-dir --git-dir --is-inside-work-tree \
        --quiet --short[=N] --show-prefix --show-toplevel --symbolic-full-name --verify"]),
    anywhere("git shortlog", Operands::Paths, &["-e -n -s --all --no-merges --since=T"]),
    anywhere("git show", Operands::Paths, &[GIT_FORMATS, GIT_LOG, GIT_DIFF, "-NUM"]),
    anywhere("git show-ref", Operands::Paths, &["--heads --quiet --tags --verify"]),
    anywhere("git stash list", Operands::None, &["--date=T --oneline"]),
    anywhere("git stash show", Operands::Paths, &["-p --name-only --name-status --patch --stat[=T]"]),
    anywhere("git status", Operands::Paths, &["-b -s -u[=T] -v -z --branch --ignored[=T] --long --porcelain[=T] --short \
        --untracked-files[=T]"]),
    anywhere("git tag", Operands::PathsWith("-l --list --contains --merged --no-merged"), &[GIT_REFS, "-l -n[=N] --list"]),
    anywhere("git worktree list", Operands::None, &["--porcelain"]),
];

/// The tests and actions of `find` that take no value.
pub const FIND_FLAGS: &str = "-depth -empty -executable -false -ls -print -print0 -prune -quit -readable -true -xdev";

/// Those that take one word, which names no file.
pub const FIND_VALUED: &str = "-iname -ipath -iregex -maxdepth -mindepth -mmin -mtime -name -newermt -path -perm -printf -regex \
    -size -type -wholename";
