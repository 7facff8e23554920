//! Git and other version control.

pub const UNCOMMITTED_WORK: &[&str] = &[
    "git reset --har*|--merge",
    "git checkout -f|--force",
    "git switch -f|--force|--discard-changes",
    "git restore !-S|--staged|-p|--patch|--ours|--theirs",
    "git restore -W|--worktree !-p|--patch",
    "git clean -f|--force|-d|-x|-X !-n|-i|--interactive",
    "git rm .|./ -f|--force !--cached|-n",
    "git checkout-index -f|--force -a|--all !--prefix",
    "git read-tree --reset -u",
    "git worktree remove -f|--force",
    "git submodule deinit|update -f|--force",
    "hg revert -a|--all",
    "hg update|up -C|--clean",
    "hg purge !-p|--print",
    "svn revert -R|--recursive",
    "jj restore $ !-i|--interactive",
    "sl revert -a|--all",
    "sl goto -C|--clean",
    "p4 clean !-n",
];

pub const HISTORY: &[&str] = &[
    "git stash drop|clear",
    "git branch -D !-r|--remotes",
    "git branch -f|--force",
    "git branch * main|master -M",
    "git tag -d|--delete <computed>",
    "git reflog expire|delete|drop !-n",
    "git gc --prune",
    "git prune !-n",
    "git filter-branch|filter-repo !--analyze",
    "git update-ref -d|--delete",
    "jj op|operation abandon",
    "hg strip !-k|--keep",
    "git-filter-repo|bfg !--analyze|--version",
    "git lfs prune -f|--force",
    "dvc gc|destroy",
];

pub const REMOTES: &[&str] = &[
    "git push -f|--force|-d|--delete|--mirror|--prune !-n",
    "git push ... +*|:* !-n",
    "git push ... main|master|trunk|develop|production|release*|*:main|*:master|*heads/main|*heads/master \
        --force-with-lease !-n",
    "gh|glab repo|release|project delete",
    "gh repo sync --force",
];
