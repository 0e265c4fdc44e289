//! Where the current branch and another revision parted, also in a shallow clone.

use std::collections::HashSet;

use super::git::{Git, GitError};

/// The last commit that `commit` and `HEAD` share, if the clone has it.
pub(super) fn find(git: &Git, commit: &str) -> Result<Option<String>, GitError> {
    if let Some(base) = git.answer(&["merge-base", commit, "HEAD"])? {
        return Ok(Some(base));
    }
    // A shallow clone hides the parents of its oldest commits, but their text still names them. That finds the base of
    // the merge commit which CI checks out for a pull request.
    for (cut, other) in [("HEAD", commit), (commit, "HEAD")] {
        let Some(oldest) = git.answer(&["rev-list", "--max-parents=0", cut, "--"])? else { continue };
        let Some(history) = git.answer(&["rev-list", other, "--"])? else { continue };
        let texts: Vec<Vec<u8>> = git.objects(oldest.lines())?.into_iter().flatten().collect();
        let header =
            texts.iter().flat_map(|text| text.split(|&byte| byte == b'\n').take_while(|line| !line.is_empty()));
        let parents: HashSet<&[u8]> = header.filter_map(|line| line.strip_prefix(b"parent ")).collect();
        if let Some(base) = history.lines().find(|id| parents.contains(id.as_bytes())) {
            return Ok(Some(base.to_owned()));
        }
    }
    Ok(None)
}
