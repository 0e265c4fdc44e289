//! Routes from the top of an object to one of its fields.

use std::collections::HashSet;
use std::fmt;

/// The way to a field, shown as `spec.containers[0].image` or `metadata.labels[app.kubernetes.io/name]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FieldPath(Vec<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Segment {
    Key(String),
    Index(usize),
}

impl Segment {
    pub fn key(&self) -> Option<&str> {
        match self {
            Segment::Key(key) => Some(key),
            Segment::Index(_) => None,
        }
    }
}

impl FieldPath {
    pub(crate) fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// Whether this names the object as a whole.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The path of the field `key` below this one.
    pub(crate) fn join(mut self, key: &str) -> FieldPath {
        self.0.push(Segment::Key(key.to_owned()));
        self
    }
}

impl From<Vec<Segment>> for FieldPath {
    fn from(segments: Vec<Segment>) -> FieldPath {
        FieldPath(segments)
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word =
            |key: &str| !key.is_empty() && key.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(index) => write!(formatter, "[{index}]")?,
                Segment::Key(key) if !is_word(key) => write!(formatter, "[{key}]")?,
                Segment::Key(key) if position == 0 => formatter.write_str(key)?,
                Segment::Key(key) => write!(formatter, ".{key}")?,
            }
        }
        Ok(())
    }
}

/// Paths, with quick answers on how another path lies to them.
#[derive(Default)]
pub(crate) struct PathSet {
    paths: HashSet<Vec<Segment>>,
    ancestors: HashSet<Vec<Segment>>,
}

impl PathSet {
    /// Whether `path` is one of the paths, or lies inside one.
    pub fn covers(&self, path: &FieldPath) -> bool {
        (0..=path.0.len()).any(|length| self.paths.contains(&path.0[..length]))
    }

    /// Whether `path` is covered, or has one of the paths inside it.
    pub fn touches(&self, path: &FieldPath) -> bool {
        self.covers(path) || self.ancestors.contains(&path.0)
    }
}

impl FromIterator<FieldPath> for PathSet {
    fn from_iter<I: IntoIterator<Item = FieldPath>>(paths: I) -> PathSet {
        let mut set = PathSet::default();
        for FieldPath(segments) in paths {
            set.ancestors.extend((0..segments.len()).map(|length| segments[..length].to_vec()));
            set.paths.insert(segments);
        }
        set
    }
}
