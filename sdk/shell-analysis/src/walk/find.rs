//! Programs that run a command on many files: `find`, `fd`, `xargs` and `parallel`.

use super::places::Line;
use super::{Stdin, Walker, output, owned};
use crate::limits::MAX_PIECES;
use crate::{Error, Options, Result, is_one_of, mark, path};

const ACTIONS: &str = "-exec -execdir -ok -okdir";
/// The primaries that do little to narrow a search.
const BROAD: &str = "-mindepth -maxdepth -depth -xdev -mount -follow -noleaf -print -print0 \
    -prune -a -and -o -or -true -ls -daystart -regextype -writable -readable";

/// What a search picks in each of its folders.
#[derive(Default)]
pub struct Selection<'a> {
    pub names: Vec<&'a str>,
    pub is_narrow: bool,
}

impl Selection<'_> {
    pub fn paths(&self, roots: &[&str]) -> Result<Vec<String>> {
        let longest = |words: &[&str]| words.iter().map(|word| word.len()).max().unwrap_or(0);
        let weight = 1 + (longest(roots) + longest(&self.names)) / 256;
        if roots.len().saturating_mul(self.names.len()).saturating_mul(weight) > MAX_PIECES {
            return Err(Error::TooLong);
        }
        let some = mark::SOME.to_string();
        let ends = match self.names[..] {
            [] if self.is_narrow => vec![some],
            [] => vec![mark::ALL.to_string()],
            _ => self.names.iter().map(|name| [&some, *name].join("/")).collect(),
        };
        let roots = if roots.is_empty() { &["."] } else { roots };
        let below = |root| ends.iter().map(move |end| path::join(root, end));
        Ok(roots.iter().copied().flat_map(below).collect())
    }
}

impl Walker<'_, '_> {
    pub(super) fn find(&mut self, args: &[String]) -> Result<()> {
        let is_flag = |arg: &&str| is_one_of(arg, "-H -L -P -E -X -x -s -d -O*");
        let mut args = args.iter().map(String::as_str).skip_while(is_flag).peekable();
        let is_root = |arg: &&str| !arg.starts_with(['-', '(', '!']);
        let roots: Vec<_> = std::iter::from_fn(|| args.next_if(is_root)).collect();
        let mut selection = Selection::default();
        let (mut negated, mut only_folders, mut only_roots) = (false, false, false);
        while let Some(arg) = args.next() {
            let found = |selection: &Selection| match only_roots {
                true => Ok(owned(&roots)),
                false => selection.paths(&roots),
            };
            match arg {
                "!" | "-not" => negated = true,
                // This only removes the folders that are empty.
                "-delete" if only_folders => {}
                "-delete" => self.run_on_each(&owned(&["rm", "--", "{}"]), "{}", &found(&selection)?)?,
                _ if is_one_of(arg, ACTIONS) => {
                    let mut words: Vec<String> = Vec::new();
                    for word in args.by_ref() {
                        if word == ";" || word == "+" && words.last().is_some_and(|last| last.contains("{}")) {
                            break;
                        }
                        words.push(word.to_owned());
                    }
                    self.run_on_each(&words, "{}", &found(&selection)?)?;
                    selection.is_narrow |= words.first().is_some_and(|first| is_one_of(first, "test [ grep"));
                }
                "-prune" if args.peek().is_some_and(|next| is_one_of(next, "-o -or")) => {
                    selection = Selection::default();
                }
                "-maxdepth" => only_roots = args.next() == Some("0"),
                _ if !arg.starts_with('-') || is_one_of(arg, BROAD) => {}
                _ if std::mem::take(&mut negated) => {}
                "-type" => match args.next() {
                    Some("f") => only_folders = false,
                    Some("d") => only_folders = true,
                    _ => selection.is_narrow = true,
                },
                "-name" | "-iname" => selection.names.extend(args.next().filter(|name| !matches!(*name, "*" | "*.*"))),
                _ => selection.is_narrow = true,
            }
        }
        if self.output.is_none() {
            return Ok(());
        }
        self.print(&selection.paths(&roots)?.join("\n"))
    }

    pub(super) fn fd(&mut self, args: &[String]) -> Result<()> {
        let is_action = |arg: &String| is_one_of(arg, "-x -X --exec --exec-batch");
        let (search, action) = args.split_at(args.iter().position(is_action).unwrap_or(args.len()));
        let options = Options::anywhere(search, "-e --extension -t --type -d --max-depth -E --exclude");
        let (pattern, roots) = options.operands.split_first().unwrap_or((&"", &[]));
        let selection = Selection {
            names: Vec::new(),
            is_narrow: !matches!(*pattern, "" | ".") || options.has("-e --extension --changed*"),
        };
        let found = selection.paths(roots)?;
        match action {
            [_, words @ ..] => self.run_on_each(&with_placeholder(words), "{}", &found),
            [] => self.print(&found.join("\n")),
        }
    }

    pub(super) fn xargs(&mut self, args: &[String], stdin: Stdin) -> Result<()> {
        const VALUED: &str = "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args \
            --max-procs --max-chars";
        let (options, words) = Options::leading(args, VALUED);
        let input = if options.has("-a --arg-file") { None } else { stdin };
        let input = input.unwrap_or(output::UNKNOWN);
        let placeholder = options.value("-I -J --replace");
        match placeholder.or(options.has("-i --replace").then_some("{}")) {
            _ if words.is_empty() => self.print(input),
            Some(placeholder) => self.run_on_each(words, placeholder, &items(input.lines())?),
            None => {
                let fields = [words, &items(input.split_whitespace())?].concat();
                self.run_line(Line { fields, spans: self.line.spans_of(words) }, None)
            }
        }
    }

    pub(super) fn parallel(&mut self, args: &[String], stdin: Stdin) -> Result<()> {
        let (_, words) = Options::leading(args, "-j --jobs -n -N -P -S -a --colsep --joblog");
        let mut groups = words.splitn(2, |word| word == ":::");
        let template = with_placeholder(groups.next().unwrap_or(&[]));
        let items = match groups.next() {
            Some(items) => items.to_vec(),
            None => items(stdin.unwrap_or(output::UNKNOWN).lines())?,
        };
        // Joined into one text, the code of `bash -c 'a b'` would fall apart. With `-q` it does not.
        if template.iter().skip(1).any(|word| word.starts_with('-') && word.ends_with('c'))
            && !template[0].contains(' ')
        {
            return self.run_on_each(&template, "{}", &items);
        }
        self.run_on_each(&owned(&["sh", "-c", &template.join(" ")]), "{}", &items)
    }

    fn run_on_each(&mut self, words: &[String], placeholder: &str, items: &[String]) -> Result<()> {
        let length: usize = words.iter().map(|word| word.len() + 1).sum();
        let uses: usize = words.iter().map(|word| word.matches(placeholder).count()).sum();
        let spans = self.line.spans_of(words);
        items.iter().try_for_each(|item| {
            self.budget.commands.spend(1)?;
            self.spend(length.saturating_add(uses.saturating_mul(item.len())))?;
            let fields = words.iter().map(|word| word.replace(placeholder, item)).collect();
            self.subshell(|walker| walker.run_line(Line { fields, spans: spans.clone() }, None))
        })
    }
}

fn items<'a>(pieces: impl Iterator<Item = &'a str>) -> Result<Vec<String>> {
    let items: Vec<_> = pieces.take(MAX_PIECES + 1).map(str::to_owned).collect();
    (items.len() <= MAX_PIECES).then_some(items).ok_or(Error::TooLong)
}

fn with_placeholder(words: &[String]) -> Vec<String> {
    let mut words = words.to_vec();
    if !words.iter().any(|word| word.contains("{}")) {
        words.push("{}".into());
    }
    words
}
