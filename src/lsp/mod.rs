//! `ksplint lsp`: the Language Server Protocol on standard input and output.
//!
//! One thread reads messages, and the main one answers them in order. Findings come from the same
//! [`Workspace`](crate::check::Workspace) as on the command line, with the editor's text laid over the disk. They are
//! made whenever no message is waiting, so fast typing is judged once.

mod actions;
mod completion;
mod cursor;
mod diagnostics;
mod documents;
mod hover;
mod positions;
mod project;
mod server;
mod shape;
mod transport;
mod uri;
mod watch;

pub(crate) use server::serve;
