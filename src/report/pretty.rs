//! `--format pretty`: each finding with a snippet that miette draws.

use std::fmt;
use std::io::{self, Write};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan};
use rayon::prelude::*;

use super::diagnostic::Diagnostic;
use super::short::position;
use super::snippet::Snippet;
use super::tally::Report;
use super::text::{heading, printable};

const BATCH: usize = 512;

pub(super) fn write(report: &Report, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let theme = if color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler = GraphicalReportHandler::new_themed(theme).with_links(false).with_context_lines(1);
    let diagnostics = &report.diagnostics;
    let draw = |index: usize, out: &mut Vec<u8>| {
        let (diagnostic, finding) = (&diagnostics[index], &diagnostics[index].finding);
        writeln!(out, "{}: {}", heading(finding.severity, finding.rule(), color), printable(&diagnostic.message()))?;
        write_places(diagnostic, &handler, out)?;
        if let Some(help) = &finding.help {
            writeln!(out, "  help: {}", printable(help))?;
        }
        writeln!(out)
    };
    // Drawing is slow enough to share among threads, and a batch at a time keeps the memory small.
    for start in (0..diagnostics.len()).step_by(BATCH) {
        let batch = (start..diagnostics.len().min(start + BATCH)).into_par_iter();
        let texts = batch.try_fold(Vec::new, |mut text, index| draw(index, &mut text).map(|()| text));
        texts.collect::<io::Result<Vec<_>>>()?.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

fn write_places(diagnostic: &Diagnostic, handler: &GraphicalReportHandler, out: &mut dyn Write) -> io::Result<()> {
    let snippet = Snippet::of(diagnostic);
    let mut drawing = String::new();
    match &snippet {
        Some(snippet) if handler.render_report(&mut drawing, &Drawn(snippet)).is_ok() => {
            // miette puts its own line for the message first, which is empty here.
            let frame = drawing.lines().skip_while(|line| !line.contains('╭'));
            frame.into_iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
        }
        _ => writeln!(out, "  at {}", position(diagnostic))?,
    }
    for (place, label) in
        diagnostic.related.iter().filter(|(place, _)| snippet.is_none() || !diagnostic.is_drawn(place))
    {
        writeln!(out, "  see {}: {}", printable(&place.to_string()), printable(label))?;
    }
    Ok(())
}

/// A snippet as miette wants it.
struct Drawn<'a>(&'a Snippet);

impl miette::Diagnostic for Drawn<'_> {
    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(self.0)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.0.labels.iter().cloned()))
    }
}

impl std::error::Error for Drawn<'_> {}

impl fmt::Display for Drawn<'_> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl fmt::Debug for Drawn<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a snippet")
    }
}
