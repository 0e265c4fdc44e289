//! All of YAML, through a port of libyaml, from which kubectl's parser descends too.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use libyaml_safer::{Event, EventData, MappingStyle, ScalarStyle, SequenceStyle};

use super::dialect::Dialect;
use super::expansion::Expansion;
use super::limits::{MAX_DEPTH, MAX_NODES};
use super::{Parsed, SyntaxError, scalar};
use crate::document::{Builder, Node, NodeId, Opened, Raw, Span, Style, Text, Value, decode_base64};

const CORE_TAGS: &str = "tag:yaml.org,2002:";

pub(super) fn parse(text: &Arc<String>, span: Span) -> Result<Option<Parsed>, SyntaxError> {
    let mut dialect = Dialect::new(text, span)?;
    loop {
        let mut parser = libyaml_safer::Parser::new();
        // Left to guess, it takes any first byte 0xEF for a byte order mark.
        parser.set_encoding(libyaml_safer::Encoding::Utf8);
        parser.set_input(dialect.input());
        let builder = Builder::new(text.clone(), span.range().len());
        let mut reader = Reader {
            text,
            dialect: &dialect,
            parser,
            builder,
            anchors: HashMap::new(),
            expansion: Expansion::default(),
            in_flow: 0,
            read_to: 0,
        };
        match reader.document() {
            Ok(None) => return Ok(None),
            Ok(Some((root, ignored))) => {
                let (document, duplicates) = reader.builder.finish(root);
                refuse_infinity(document.root())?;
                return Ok(Some(Parsed { document, span, duplicates, ignored }));
            }
            Err(Stop::Refused(error)) => return Err(error),
            Err(Stop::Libyaml(error)) => dialect.mend(&error)?,
            Err(Stop::Panicked { after }) => dialect.mend_panic(after)?,
        }
    }
}

fn refuse_infinity(node: Node) -> Result<(), SyntaxError> {
    match node.value() {
        Value::Float(number) if !number.is_finite() => {
            let message = "YAML reads this as infinity or not-a-number, which JSON cannot hold";
            Err(SyntaxError::new(node.span().unwrap_or_default().start as usize, message, "put it in quotes")
                .well_formed())
        }
        _ => node.children().try_for_each(refuse_infinity),
    }
}

enum Stop {
    Libyaml(libyaml_safer::Error),
    Panicked { after: usize },
    Refused(SyntaxError),
}

fn refuse<T>(at: Span, message: &'static str, help: &'static str) -> Result<T, Stop> {
    Err(Stop::Refused(SyntaxError::new(at.start as usize, message, help).well_formed()))
}

struct Reader<'a> {
    text: &'a str,
    dialect: &'a Dialect<'a>,
    parser: libyaml_safer::Parser<&'a [u8]>,
    builder: Builder,
    /// An anchor has no node yet while its own collection is being read.
    anchors: HashMap<String, Option<NodeId>>,
    expansion: Expansion,
    in_flow: usize,
    read_to: usize,
}

impl Reader<'_> {
    fn next(&mut self) -> Result<(EventData, Span), Stop> {
        let event = catch_unwind(AssertUnwindSafe(|| self.parser.parse()));
        let event = event.map_err(|_| Stop::Panicked { after: self.read_to })?;
        let Event { data, start_mark, end_mark, .. } = event.map_err(Stop::Libyaml)?;
        self.read_to = self.dialect.offset(end_mark);
        if !matches!(data, EventData::MappingEnd | EventData::SequenceEnd | EventData::StreamStart { .. }) {
            self.expansion.add_written();
        }
        Ok((data, Span::new(self.dialect.offset(start_mark), self.read_to)))
    }

    /// The root, and where any text starts that follows the document.
    fn document(&mut self) -> Result<Option<(NodeId, Option<usize>)>, Stop> {
        self.next()?;
        if self.next()?.0 == EventData::StreamEnd {
            return Ok(None);
        }
        let (event, span) = self.next()?;
        let root = self.node(event, span, 0)?;
        let end = self.next()?.1.end as usize;
        Ok(Some((root, self.dialect.content_after(end))))
    }

    fn span_of(&self, node: NodeId) -> Span {
        self.builder.document().node(node).span().unwrap_or_default()
    }

    fn node(&mut self, event: EventData, span: Span, depth: usize) -> Result<NodeId, Stop> {
        if self.builder.node_count() > MAX_NODES {
            return Err(Stop::Refused(SyntaxError::too_many_nodes(span.start as usize)));
        }
        let before = self.expansion.count();
        let (anchor, is_map, is_flow) = match event {
            EventData::Alias { anchor } => {
                return self.alias(&anchor, span, depth).inspect(|&id| self.expansion.note(id, before));
            }
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let (value, span, style) = self.scalar(tag.as_deref(), value, style, span)?;
                let node = self.builder.scalar(scalar::as_sent(value), span, style);
                return Ok(self.anchored(anchor, node));
            }
            EventData::MappingStart { anchor, style, .. } => (anchor, true, style == MappingStyle::Flow),
            EventData::SequenceStart { anchor, style, .. } => (anchor, false, style == SequenceStyle::Flow),
            _ => return refuse(span, "a value is missing here", "add it"),
        };
        if depth >= MAX_DEPTH {
            return Err(Stop::Refused(SyntaxError::too_deep(span.start as usize)));
        }
        if let Some(name) = &anchor {
            self.anchors.insert(name.clone(), None);
        }
        self.in_flow += usize::from(is_flow);
        let node = self.collection(span, is_map, is_flow, depth)?;
        self.in_flow -= usize::from(is_flow);
        self.expansion.note(node, before);
        // An anchor of the same name inside the collection came later, and wins.
        Ok(self.anchored(anchor.filter(|name| self.anchors.get(name) == Some(&None)), node))
    }

    fn anchored(&mut self, anchor: Option<String>, node: NodeId) -> NodeId {
        if let Some(name) = anchor {
            self.builder.anchor(node);
            self.anchors.insert(name, Some(node));
        }
        node
    }

    fn collection(&mut self, mut span: Span, is_map: bool, is_flow: bool, depth: usize) -> Result<NodeId, Stop> {
        let mut opened = self.builder.open();
        let is_bracketed = is_flow
            && self.text.get(..span.end as usize).is_some_and(|before| before.ends_with(['[', '{']))
            && span.end > span.start;
        loop {
            let last = match self.next()? {
                (EventData::MappingEnd | EventData::SequenceEnd, end) => {
                    span.end = if is_bracketed { end.end } else { span.end };
                    break;
                }
                (event, at) if is_map => self.entry(&mut opened, event, at, depth)?,
                (event, at) => {
                    let item = self.node(event, at, depth + 1)?;
                    self.builder.item(&mut opened, item);
                    item
                }
            };
            span.end = self.span_of(last).end.max(span.start);
        }
        let style = if is_flow { Style::Flow } else { Style::Block };
        Ok(if is_map {
            self.builder.close_map(opened, span, style)
        } else {
            self.builder.close_list(opened, span, style)
        })
    }

    /// Reads a key and its value, and returns the value.
    fn entry(&mut self, opened: &mut Opened, event: EventData, span: Span, depth: usize) -> Result<NodeId, Stop> {
        let is_merge = matches!(&event, EventData::Scalar { value, tag, plain_implicit, .. }
            if value == "<<" && (*plain_implicit || tag.as_ref().is_some_and(|tag| tag.ends_with(":merge"))));
        let key = self.key(event, span, depth)?;
        let (event, at) = self.next()?;
        let is_alias = matches!(event, EventData::Alias { .. });
        if is_merge {
            self.expansion.forget_written();
            if matches!(event, EventData::SequenceStart { .. }) {
                self.expansion.forget_written();
            }
        }
        let before = self.expansion.count();
        let value = self.node(event, at, depth + 1)?;
        if !is_merge {
            self.builder.entry(opened, key, span, value);
            return Ok(value);
        }
        // Entries take effect in the order written, and of several maps the first one wins.
        let node = self.builder.document().node(value);
        let maps: Vec<Node> = if node.is_list() && !is_alias { node.items().rev().collect() } else { vec![node] };
        if !maps.iter().all(|map| map.is_map()) {
            return refuse(at, "`<<` can merge only a map, or a list of maps", "give it an alias of a map");
        }
        self.expansion.check_merged(node, before, at).map_err(Stop::Refused)?;
        let maps: Vec<NodeId> = maps.into_iter().filter_map(Node::id).collect();
        maps.into_iter().for_each(|map| self.builder.merge(opened, map));
        Ok(value)
    }

    fn key(&mut self, event: EventData, span: Span, depth: usize) -> Result<Text, Stop> {
        let key = match event {
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let (key, span, style) = self.scalar(tag.as_deref(), value, style, span)?;
                if anchor.is_some() {
                    let node = self.builder.scalar(scalar::as_sent(key), span, style);
                    self.anchored(anchor, node);
                }
                key
            }
            event => {
                let node = self.node(event, span, depth + 1)?;
                match self.builder.document().node(node).value() {
                    Value::Str(text) => {
                        let text = text.to_owned();
                        return Ok(self.builder.owned(&text));
                    }
                    Value::Bool(value) => Raw::Bool(value),
                    Value::Int(number) => Raw::Int(number),
                    Value::Float(number) => Raw::Float(number),
                    Value::Absent | Value::Null => Raw::Null,
                    Value::Map if self.text[..span.start as usize].ends_with('{') => {
                        let help = "render the template first, or put the value in quotes";
                        return refuse(
                            Span { start: span.start - 1, ..span },
                            "YAML reads `{{ }}` as a map that is a key",
                            help,
                        );
                    }
                    Value::List | Value::Map => return refuse(span, "a list or a map cannot be a key", "use a string"),
                }
            }
        };
        match (key, scalar::key_text(key)) {
            (Raw::Str(text), _) => Ok(text),
            (_, Some(text)) => Ok(self.builder.owned(&text)),
            (_, None) => refuse(span, "YAML reads this key as null", "put it in quotes"),
        }
    }

    fn alias(&mut self, anchor: &str, span: Span, depth: usize) -> Result<NodeId, Stop> {
        let original = match self.anchors.get(anchor) {
            Some(Some(original)) => *original,
            Some(None) => {
                return refuse(span, "this alias stands inside its own anchor", "a value cannot contain itself");
            }
            None => {
                let help = "define the anchor earlier in the same document, or put the value in quotes";
                return refuse(span, "this alias names no anchor", help);
            }
        };
        self.expansion.add_alias(self.builder.document().node(original), span, depth).map_err(Stop::Refused)?;
        Ok(self.builder.alias(original, span))
    }

    fn scalar(
        &mut self,
        tag: Option<&str>,
        value: String,
        style: ScalarStyle,
        mut span: Span,
    ) -> Result<(Raw, Span, Style), Stop> {
        let style = match style {
            ScalarStyle::SingleQuoted => Style::SingleQuoted,
            ScalarStyle::DoubleQuoted => Style::DoubleQuoted,
            ScalarStyle::Literal => Style::Literal,
            ScalarStyle::Folded => Style::Folded,
            _ => Style::Plain,
        };
        let written = self.text.get(span.range()).unwrap_or_default();
        if matches!(style, Style::Literal | Style::Folded) {
            span.end = span.start + written.trim_end_matches([' ', '\n', '\r']).len() as u32;
        }
        let value = self.dialect.scalar(value, span, style, self.in_flow > 0).map_err(Stop::Refused)?;
        let resolved = match (tag, tag.and_then(|tag| tag.strip_prefix(CORE_TAGS))) {
            (None, _) if style == Style::Plain => scalar::resolve(&value),
            (_, Some("binary")) => {
                let Some(bytes) = decode_base64(&value) else {
                    return refuse(span, "this `!!binary` value is not base64", "encode it, or remove the tag");
                };
                Some(Raw::Str(self.builder.owned(&String::from_utf8_lossy(&bytes))))
            }
            (_, Some(core @ ("null" | "bool" | "int" | "float" | "timestamp"))) => {
                match (core, scalar::resolve(&value)) {
                    ("null", fits @ Some(Raw::Null))
                    | ("bool", fits @ Some(Raw::Bool(_)))
                    | ("int" | "float", fits @ Some(Raw::Int(_)))
                    | ("float", fits @ Some(Raw::Float(_))) => fits,
                    ("timestamp", None) if value.split_once('-').is_some_and(|(year, _)| year.len() == 4) => None,
                    _ => {
                        return refuse(span, "this value is not of the type that its `!!` tag names", "remove the tag");
                    }
                }
            }
            _ => None,
        };
        Ok((resolved.unwrap_or_else(|| Raw::Str(self.builder.owned(&value))), span, style))
    }
}
