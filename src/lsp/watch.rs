//! Noticing changes on the disk, for a client that does not report them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant, SystemTime};

use super::transport::Event;

const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// A pause is this many times as long as a look, so that a large repository keeps no core busy.
const PAUSE_PER_LOOK: u32 = 50;

type Stamps = HashMap<PathBuf, (Option<SystemTime>, u64)>;

/// Reports each change below `folder` from now on.
pub(super) fn poll(folder: PathBuf, events: Sender<Event>) {
    let (mut before, mut pause) = look(&folder);
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(pause);
            let (now, next_pause) = look(&folder);
            let changed = now.iter().filter(|(path, stamp)| before.get(*path) != Some(stamp)).map(|(path, _)| path);
            let changed: Vec<_> =
                changed.chain(before.keys().filter(|path| !now.contains_key(*path))).cloned().collect();
            if !changed.is_empty() && events.send(Event::Changed(changed)).is_err() {
                return;
            }
            (before, pause) = (now, next_pause);
        }
    });
}

/// The files that git does not ignore, and how long to wait until the next look.
fn look(folder: &Path) -> (Stamps, Duration) {
    let start = Instant::now();
    let entries = ignore::WalkBuilder::new(folder)
        .hidden(false)
        .ignore(false)
        .filter_entry(|it| it.file_name() != ".git")
        .build();
    let stamp = |entry: ignore::DirEntry| {
        let metadata = entry.metadata().ok().filter(|metadata| !metadata.is_dir())?;
        Some((entry.into_path(), (metadata.modified().ok(), metadata.len())))
    };
    let stamps = entries.flatten().filter_map(stamp).collect();
    (stamps, SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_LOOK))
}
