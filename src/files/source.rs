//! One file's text, and lines and columns in it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use crate::document::{FileId, Span};
use crate::yaml::{self, Decoded, Encoding, MAX_BYTES};

pub(crate) struct Source {
    pub id: FileId,
    /// The path as the user would type it, or `-` for standard input.
    pub name: PathBuf,
    /// The absolute path. Standard input counts as a file in the current folder.
    pub origin: PathBuf,
    pub text: Arc<String>,
    /// Where the first byte stood that was not valid in the file's encoding.
    pub damaged_at: Option<usize>,
    pub is_utf16: bool,
    lines: OnceLock<Box<Lines>>,
    documents: OnceLock<Box<[Span]>>,
}

struct Lines {
    starts: Vec<u32>,
    /// The number of characters before each block of bytes, so that a column on a huge line is found at once.
    characters: Vec<u32>,
}

const BLOCK: usize = 1024;
/// Only a file that has this many bytes is asked for its size. Asking costs a tenth of what reading a manifest does.
const LARGE_FILE: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Source {
    pub fn new(name: PathBuf, origin: PathBuf, bytes: impl AsRef<[u8]>) -> Source {
        let bytes = bytes.as_ref();
        crate::threads::note_reading(bytes.len());
        let Decoded { text, damaged_at, encoding } = yaml::decode(bytes);
        let is_utf16 = matches!(encoding, Encoding::Utf16Little | Encoding::Utf16Big);
        static NEXT_ID: AtomicU32 = AtomicU32::new(1);
        let id = FileId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        Source {
            id,
            name,
            origin,
            text: Arc::new(text),
            damaged_at,
            is_utf16,
            lines: OnceLock::new(),
            documents: OnceLock::new(),
        }
    }

    pub fn read(name: &Path, origin: &Path) -> Result<Source, ReadError> {
        Ok(Source::new(name.to_owned(), origin.to_owned(), Source::bytes(name)?))
    }

    /// The content of the file at `name`, or of standard input for `-`.
    pub fn bytes(name: &Path) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::with_capacity(4 * BLOCK);
        if name.as_os_str() == "-" {
            io::stdin().lock().take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        } else {
            Source::read_into(&File::open(name)?, &mut bytes)?;
        }
        if bytes.len() > MAX_BYTES { Err(ReadError::TooLarge) } else { Ok(bytes) }
    }

    /// Puts the content of `file` in place of what `bytes` holds.
    pub(super) fn read_into(file: &File, bytes: &mut Vec<u8>) -> Result<(), ReadError> {
        let most = MAX_BYTES as u64;
        bytes.clear();
        if file.take(LARGE_FILE as u64).read_to_end(bytes)? == LARGE_FILE {
            // A pipe has size 0.
            let size = file.metadata()?.len();
            if size > most {
                return Err(ReadError::TooLarge);
            }
            bytes.reserve_exact((size as usize).saturating_sub(LARGE_FILE));
            file.take(most + 1 - LARGE_FILE as u64).read_to_end(bytes)?;
        }
        if bytes.len() > MAX_BYTES { Err(ReadError::TooLarge) } else { Ok(()) }
    }

    pub fn is_stdin(&self) -> bool {
        self.name.as_os_str() == "-"
    }

    /// The path counted from `root`, or else the name.
    pub fn path_from(&self, root: &Path) -> &Path {
        let relative = self.origin.strip_prefix(root).ok().filter(|_| !self.is_stdin() && !root.as_os_str().is_empty());
        relative.unwrap_or(&self.name)
    }

    /// The share of the text that the document at `offset` has.
    pub fn document_at(&self, offset: u32) -> Span {
        let spans = self.documents.get_or_init(|| yaml::split(&self.text).iter().map(|piece| piece.span).collect());
        let started = &spans[..spans.partition_point(|span| span.start <= offset)];
        started.last().copied().unwrap_or_default()
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1)).collect();
            let totals = bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += count_characters(block) as u32;
                Some(*total)
            });
            Box::new(Lines { starts, characters: std::iter::once(0).chain(totals).collect() })
        })
    }

    /// The line that the byte at `offset` is in, counted from 1.
    pub fn line(&self, offset: u32) -> usize {
        self.lines().starts.partition_point(|&start| start <= offset)
    }

    /// The column of the byte at `offset`, in characters and counted from 1.
    pub fn column(&self, offset: u32) -> usize {
        let before = |at: usize| {
            self.lines().characters[at / BLOCK] as usize
                + count_characters(&self.text.as_bytes()[at / BLOCK * BLOCK..at])
        };
        before((offset as usize).min(self.text.len())) - before(self.line_range(self.line(offset)).start) + 1
    }

    /// The bytes of a line, without its line break. Past the last line the range is empty.
    pub fn line_range(&self, line: usize) -> std::ops::Range<usize> {
        let start_of = |line: usize| self.lines().starts.get(line - 1).map_or(self.text.len(), |&start| start as usize);
        let start = start_of(line);
        start..start + self.text[start..start_of(line + 1)].trim_end_matches(['\n', '\r']).len()
    }
}

fn count_characters(bytes: &[u8]) -> usize {
    if bytes.is_ascii() { bytes.len() } else { bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() }
}

/// Shows the name and none of the text.
impl std::fmt::Debug for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name.fmt(formatter)
    }
}

/// A stretch of a file.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Place {
    /// The start of a file.
    pub fn top_of(source: &Arc<Source>) -> Place {
        Place { source: source.clone(), span: Span::default() }
    }

    pub fn text(&self) -> &str {
        self.source.text.get(self.span.range()).unwrap_or_default()
    }

    pub fn file(&self) -> String {
        self.source.name.to_string_lossy().into_owned()
    }

    pub fn line(&self) -> usize {
        self.source.line(self.span.start)
    }

    pub fn column(&self) -> usize {
        self.source.column(self.span.start)
    }
}

/// `file:line`.
impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file(), self.line())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_any_size_is_read_whole_into_a_used_buffer() {
        let (file, mut buffer) = (tempfile::NamedTempFile::new().unwrap(), b"left over".to_vec());
        for size in [3 * LARGE_FILE, LARGE_FILE + 1, LARGE_FILE, LARGE_FILE - 1, 1, 0] {
            let content: Vec<u8> = (0..size).map(|at| (at % 251) as u8).collect();
            std::fs::write(&file, &content).unwrap();
            Source::read_into(&file.reopen().unwrap(), &mut buffer).unwrap();
            assert!(buffer == content, "{size}");
        }
        file.as_file().set_len(MAX_BYTES as u64 + 1).unwrap();
        assert!(matches!(Source::read_into(&file.reopen().unwrap(), &mut buffer), Err(ReadError::TooLarge)));
    }
}
