//! Reading objects and patches as kustomize does.
//!
//! Our parser reads as kubectl does. What kustomize's takes otherwise is put right afterwards, by each node's text.

use std::collections::VecDeque;
use std::sync::Arc;

use super::marshal::{self, Reading};
use super::notes;
use super::resource::Resource;
use super::scalar::{self};
use super::survey::{Survey, starts_json_comment};
use crate::builders::kustomize::fault::{Fault, Outcome, Spot, Stop, doubt, fail};
use crate::document::{Document, Duplicate, FileId, Node, NodeId, Span, Style};
use crate::files::Source;
use crate::yaml::{self, Parsed, SyntaxError};

/// A text of YAML, and where it stands.
pub(crate) struct Text {
    pub content: Arc<String>,
    pub file: Option<FileId>,
    /// For a text that is a string inside its file, where each of its bytes and its end stand there.
    pub offsets: Option<Vec<u32>>,
}

/// What a text holds.
#[derive(Default)]
pub(crate) struct Contents {
    /// Each with its first key that kustomize reads and cannot write, if it has one.
    documents: Vec<(Arc<Document>, Option<Fault>)>,
    /// The first thing in it that kustomize may take in another way.
    pub doubt: Option<Stop>,
}

impl Contents {
    pub fn into_resources(self) -> Vec<Arc<Resource>> {
        let resource =
            |(document, flaw): (_, Option<Fault>)| Resource { flaw: flaw.map(Arc::new), ..Resource::new(document) };
        self.documents.into_iter().map(resource).map(Arc::new).collect()
    }

    /// The documents as patches, of which only a part may be written. So a flaw in one is a doubt.
    pub fn into_patches(self) -> (Vec<Arc<Document>>, Option<Stop>) {
        let (documents, flaws): (Vec<_>, Vec<_>) = self.documents.into_iter().unzip();
        (documents, self.doubt.or(flaws.into_iter().flatten().next().map(Fault::raises_doubt)))
    }
}

impl Text {
    pub fn of(source: &Source) -> Text {
        Text { content: source.text.clone(), file: Some(source.id), offsets: None }
    }

    fn moved(&self, span: Span) -> Span {
        let Some(offsets) = &self.offsets else { return span };
        let at = |offset: u32| offsets[(offset as usize).min(offsets.len() - 1)];
        let start = at(span.start);
        Span { start, end: if span.end > span.start { (at(span.end - 1) + 1).max(start) } else { start } }
    }

    fn spot(&self, span: Span) -> Option<Spot> {
        Some((self.file?, self.moved(span)))
    }

    fn place(&self, document: &mut Document) {
        let unended = unended_block(document.root(), &self.content);
        match (self.file, &self.offsets) {
            (Some(file), Some(_)) => document.relocate(file, |span| self.moved(span)),
            (Some(file), None) => document.stamp(file),
            (None, _) => {}
        }
        if let Some((id, text)) = unended {
            scalar::set_string(document, id, &text, None);
        }
    }

    fn refuse(&self, error: &SyntaxError) -> Stop {
        let fault = Fault::new(self.spot(Span::new(error.offset, error.offset)), &*error.message).help(error.help);
        // kustomize's parser is more patient with tabs before a comment.
        let rest = self.content.get(error.offset..).unwrap_or_default();
        let is_before_comment = rest.starts_with('\t') && rest.trim_start().starts_with('#');
        if error.is_well_formed || is_before_comment { fault.raises_doubt() } else { fault.fails() }
    }

    /// The first document, as kubectl reads it. That is how kustomize reads its own settings, and JSON patches.
    pub fn settings(&self) -> Outcome<Option<Document>> {
        Ok(self.first()?.map(|parsed| parsed.document))
    }

    /// The same, for a file in which kustomize may refuse a repeated key.
    pub fn strict_settings(&self) -> Outcome<Option<Document>> {
        let first = self.first()?;
        match first.as_ref().and_then(|parsed| parsed.duplicates.first()) {
            Some(duplicate) => doubt(self.spot(duplicate.second), "this key is there twice"),
            None => Ok(first.map(|parsed| parsed.document)),
        }
    }

    fn first(&self) -> Outcome<Option<Parsed>> {
        let first = yaml::split(&self.content).into_iter().find_map(|piece| piece.parse(&self.content).transpose());
        let mut first = first.transpose().map_err(|error| self.refuse(&error))?;
        first.iter_mut().for_each(|parsed| self.place(&mut parsed.document));
        Ok(first)
    }

    /// The operations of a JSON patch that starts with `[`, which must then be JSON and not just YAML.
    pub fn json(&self) -> Outcome<Document> {
        let mut document = yaml::json(self.content.clone()).map_err(|error| {
            let mut stop = self.refuse(&error);
            stop.fault.help =
                Some("a patch that starts with `[` must be JSON: write it so, or as a list with `-`".into());
            stop
        })?;
        self.place(&mut document);
        Ok(document)
    }

    /// The objects, with each List's items in its place.
    pub fn objects(&self) -> Outcome<Contents> {
        let mut contents = Contents::default();
        let (pieces, mut pending) = (yaml::split(&self.content), VecDeque::new());
        let has_separator = || self.content.contains("\n---");
        let has_json_comment =
            memchr::memchr_iter(b'#', self.content.as_bytes()).any(|at| starts_json_comment(&self.content[at..]));
        if pieces.len() > 1 && self.content.trim_start().starts_with('{') && !has_separator() {
            contents.doubt = doubt::<()>(self.spot(pieces[1].span), "kustomize reads only the first JSON value").err();
        }
        for piece in pieces {
            let Some(parsed) = piece.parse(&self.content).map_err(|error| self.refuse(&error))? else { continue };
            let (document, unsure, mut flaw) = self.adapt(parsed, has_json_comment);
            let in_list = flaw.take_if(|_| document.kind().ends_with("List"));
            contents.doubt = contents.doubt.or(unsure.or(in_list).map(Fault::raises_doubt));
            let items = document.root().get("items");
            if matches!(document.kind(), "List" | "ResourceList") && items.exists() && !has_separator() {
                pending.extend(items.children().map(|item| (item.to_document(), None)));
            } else {
                pending.push_back((document, flaw));
            }
        }
        while let Some((document, flaw)) = pending.pop_front() {
            let (root, items) = (document.root(), document.root().get("items"));
            if !root.is_set() || !root.is_scalar() && root.is_empty() {
                continue;
            }
            check_identity(root)?;
            contents.doubt = contents.doubt.or(notes::check_has_none(root).err());
            if !document.kind().ends_with("List") || !items.exists() {
                contents.documents.push((Arc::new(document), flaw));
            } else if items.is_set() && !items.is_list() {
                return fail(items, "`items` must be a list", "start each object with `-`");
            } else {
                for mut item in items.items().map(Node::to_document) {
                    marshal::read_back(&mut item, Reading::Direct)?;
                    pending.push_back((item, None));
                }
            }
        }
        Ok(contents)
    }

    /// The document as kustomize has it, what is in doubt about it, and its flaw.
    fn adapt(&self, parsed: Parsed, has_json_comment: bool) -> (Document, Option<Fault>, Option<Fault>) {
        let Parsed { mut document, duplicates, ignored, .. } = parsed;
        let mut survey = Survey::default();
        survey.visit(document.root());
        if has_json_comment && (!document.group().contains('.') || document.group().ends_with(".k8s.io")) {
            survey.schema_comments(document.root());
        }
        let mut flaw = survey.odd_key.map(|span| {
            Fault::new(self.spot(span), "this key is no string, which kustomize cannot write").help("put it in quotes")
        });
        for Duplicate { first, second, node } in duplicates {
            let fault =
                Fault::new(self.spot(second), "this key is there twice").related(self.spot(first), "first here");
            // Annotations are set anew, and a merge key may hide what it has brought.
            let mut around = std::iter::successors(Some(document.node(node)), |node| node.parent());
            if around.any(|node| node.key() == "annotations") || self.content.contains("<<") {
                survey.doubt(Some(second), "this key is there twice");
            }
            flaw.get_or_insert(fault.help("keep one; between two objects, a `---` may be missing"));
        }
        let ignored = ignored.map(|at| (Span::new(at, at), "this follows the end of its document"));
        let unsure = ignored.or(survey.doubt).map(|(span, why)| Fault::new(self.spot(span), why));
        let Survey { texts, tagged, keys, .. } = survey;
        self.place(&mut document);
        for (id, text) in texts {
            scalar::set_text(&mut document, id, &text, None);
        }
        tagged.into_iter().for_each(|id| document.set_style(id, Style::Tagged));
        for (id, key) in keys {
            document.rename(id, &key);
        }
        (document, unsure, flaw)
    }
}

/// kubectl gives a text's last line the break that it lacks, and kustomize does not. That shows in a block at the very
/// end, which this gives with the value that kustomize reads.
fn unended_block(node: Node, content: &str) -> Option<(NodeId, String)> {
    if content.ends_with('\n') {
        return None;
    }
    if let Some(last) = node.children().max_by_key(|child| child.span().map(|span| span.end)) {
        return unended_block(last, content);
    }
    let after = content.get(node.span()?.end as usize..)?;
    let text = node.as_str()?.strip_suffix('\n').filter(|_| matches!(node.style(), Style::Literal | Style::Folded))?;
    let keeps_breaks = node.as_written()?.split_whitespace().find(|word| word.starts_with(['|', '>']))?.contains('+');
    let has_last_line = !after.contains('\n') || keeps_breaks || text.rsplit('\n').next()?.trim_start().is_empty();
    (after.trim().is_empty() && has_last_line).then_some((node.id()?, text.to_owned()))
}

fn check_identity(root: Node) -> Outcome {
    let has = |node: Node| node.is_set() && !node.text().is_empty();
    if !has(root.get("kind")) {
        return fail(
            root,
            "this has no `kind`, so kustomize cannot take it for an object",
            "add `apiVersion` and `kind`",
        );
    }
    if !has(root.dig("metadata.name")) && !root.get("kind").str().ends_with("List") {
        let help = "give it a name; kustomize asks for one even of a patch with a `target`, or beside `generateName`";
        return fail(root.find("metadata").unwrap_or(root), "this has no `metadata.name`", help);
    }
    Ok(())
}
