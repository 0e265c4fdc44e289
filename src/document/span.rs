//! Places in files.

/// Names one text of one file, for as long as the process runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(pub u32);

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of a node that stands in no file.
    pub(super) const NONE: Span = Span { start: u32::MAX, end: u32::MAX };

    /// Offsets fit: the readers refuse a text that is longer than `u32` can count.
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether the byte at `at` lies in one of `sorted`, which do not overlap.
    pub fn any_holds(sorted: &[Span], at: usize) -> bool {
        sorted[..sorted.partition_point(|span| span.start as usize <= at)]
            .last()
            .is_some_and(|span| at < span.end as usize)
    }

    pub(super) fn known(self) -> Option<Span> {
        (self != Span::NONE).then_some(self)
    }
}

/// Where a value was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub file: FileId,
    pub span: Span,
    pub key_span: Option<Span>,
}
