//! Why a build stops, or what it has to say on the way.

use crate::builders::build::Remark;
use crate::document::{FileId, Node, Origin, Span};
use crate::files::{Files, Place};
use crate::finding::{Finding, Rule};

/// A stretch of a file, which is cheaper to pass around than a [`Place`].
pub(crate) type Spot = (FileId, Span);

/// What a fault can point at.
pub(crate) trait Pointer {
    fn spot(self) -> Option<Spot>;
}

impl Pointer for Node<'_> {
    fn spot(self) -> Option<Spot> {
        self.stretch(false)
    }
}

impl Pointer for Option<Origin> {
    fn spot(self) -> Option<Spot> {
        self.map(|origin| (origin.file, origin.span))
    }
}

impl Pointer for Option<Spot> {
    fn spot(self) -> Option<Spot> {
        self
    }
}

impl Pointer for Spot {
    fn spot(self) -> Option<Spot> {
        Some(self)
    }
}

/// Something to tell the user. It never quotes a value of a Secret.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub at: Option<Spot>,
    pub message: String,
    pub help: Option<String>,
    pub related: Vec<(Spot, String)>,
}

impl Fault {
    pub fn new(at: impl Pointer, message: impl Into<String>) -> Fault {
        Fault { at: at.spot(), message: message.into(), help: None, related: Vec::new() }
    }

    pub fn help(self, help: impl Into<String>) -> Fault {
        Fault { help: Some(help.into()), ..self }
    }

    pub fn related(mut self, at: impl Pointer, label: impl Into<String>) -> Fault {
        self.related.extend(at.spot().filter(|spot| Some(*spot) != self.at).map(|spot| (spot, label.into())));
        self
    }

    /// kustomize fails here.
    pub fn fails(self) -> Stop {
        Stop { fault: Box::new(self), is_sure: true }
    }

    /// Only kustomize itself can tell what comes of this.
    pub fn raises_doubt(self) -> Stop {
        Stop { fault: Box::new(self), is_sure: false }
    }

    /// `fallback` stands in where the fault is in no file.
    pub fn remark(&self, rule: &'static Rule, files: &Files, fallback: &Place) -> Remark {
        let place = |(file, span): Spot| files.place(file, span);
        let finding = Finding { help: self.help.clone(), ..Finding::whole(rule, &self.message, "") };
        let related = self.related.iter().filter_map(|(spot, label)| Some((place(*spot)?, label.clone()))).collect();
        Remark { finding, place: self.at.and_then(place).unwrap_or_else(|| fallback.clone()), related }
    }
}

/// The end of a step that gives no result.
#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub fault: Box<Fault>,
    /// Whether kustomize is known to fail. Otherwise the build is handed over to it.
    pub is_sure: bool,
}

impl Stop {
    pub fn related(self, at: impl Pointer, label: impl Into<String>) -> Stop {
        Stop { fault: Box::new(self.fault.related(at, label)), ..self }
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

pub(super) fn fail<T>(at: impl Pointer, message: impl Into<String>, help: impl Into<String>) -> Outcome<T> {
    Err(Fault::new(at, message).help(help).fails())
}

pub(super) fn doubt<T>(at: impl Pointer, message: impl Into<String>) -> Outcome<T> {
    Err(Fault::new(at, message).raises_doubt())
}
