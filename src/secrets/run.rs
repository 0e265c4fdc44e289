//! How the work of a command reaches its user: along the way, and when it fails.

/// Why a job could not be done. It never quotes a value.
pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A [`Failure`] with several causes, which the user can then mend in one go.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.join("; "))]
pub(crate) struct Problems(pub Vec<String>);

/// Fails with all of `problems`, if there are any.
pub(super) fn fail_on(problems: impl IntoIterator<Item = String>) -> Result<(), Failure> {
    let problems = Vec::from_iter(problems);
    if problems.is_empty() { Ok(()) } else { Err(Problems(problems).into()) }
}

/// Whoever follows a run.
pub(crate) trait Observer: Sync {
    /// One line for the user.
    fn note(&self, line: &str);

    /// Which of how many things is being worked on. `index` counts from 0.
    fn start(&self, what: &str, index: usize, total: usize);

    /// The work goes on.
    fn tick(&self);

    fn warn(&self, line: &str) {
        self.note(&format!("warning: {line}"));
    }
}
