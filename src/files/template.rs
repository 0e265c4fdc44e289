//! Telling another tool's template from a broken manifest. Skipping takes evidence beyond a stray pair of braces.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use memchr::memmem::{Finder, FinderRev};

use super::input::Input;
use super::paths::lies_in;
use super::view::Files;
use crate::yaml;

/// Kinds of these groups hold templates of their own, where a pair of braces without quotes is a real mistake.
const GROUPS_WITH_TEMPLATES: [&str; 4] =
    ["monitoring.coreos.com/", "argoproj.io/", "external-secrets.io/", "kyverno.io/"];
const GO_KEYWORDS: [&str; 9] = ["if", "else", "end", "range", "with", "define", "template", "include", "toYaml"];
/// Parts of a file's or a folder's name that mark templates.
const NAMES: [&str; 9] = ["template", "templates", "tmpl", "tpl", "tftpl", "j2", "jinja", "gotmpl", "envsubst"];

/// The lines of a file that may be a template's. Only the documents around them need a closer look.
#[derive(Default)]
struct Suspects<'a> {
    lines: Vec<&'a str>,
    /// Each with the offset of its end.
    documents: Vec<(&'a str, usize)>,
}

impl<'a> Suspects<'a> {
    fn add(&mut self, text: &'a str, line: Range<usize>) {
        static SEPARATOR: LazyLock<(FinderRev, Finder)> =
            LazyLock::new(|| (FinderRev::new("\n---"), Finder::new("\n---")));
        if self.documents.last().is_none_or(|&(_, end)| end < line.end) {
            let (before, after) = text.split_at(line.end);
            let start = SEPARATOR.0.rfind(before).unwrap_or(0);
            let end = line.end + SEPARATOR.1.find(after.as_bytes()).unwrap_or(after.len());
            self.documents.push((&text[start..end], end));
        }
        self.lines.push(&text[line]);
    }

    fn documents(&self) -> impl Iterator<Item = &'a str> {
        self.documents.iter().map(|&(document, _)| document)
    }
}

/// Whether the file is a template of Ansible, Backstage, Jinja, Go, Terraform or ytt. Standard input is what one has rendered.
pub(crate) fn is_template(input: &Input, files: &Files) -> bool {
    let text = input.source.text.as_str();
    if input.source.is_stdin() {
        return false;
    }
    // Most files have none of this, and a large CRD only on a few lines.
    let (mut with_braces, mut with_dollar, mut line_end) = (Suspects::default(), Suspects::default(), 0);
    for at in memchr::memchr_iter(b'{', text.as_bytes()) {
        let is_double = matches!(text.as_bytes().get(at + 1), Some(b'{' | b'%' | b'#'));
        if at >= line_end && (is_double || text[..at].ends_with(['$', '%'])) {
            line_end = memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length);
            let line = memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |newline| newline + 1)..line_end;
            if has_braces(&text[line.clone()]) {
                with_braces.add(text, line.clone());
            }
            if has_interpolation(&text[line.clone()]) {
                with_dollar.add(text, line);
            }
        }
    }
    is_ytt(text)
        || !with_braces.lines.is_empty() && is_jinja_or_go(input, &with_braces)
        || !with_dollar.lines.is_empty() && is_terraform(input, &with_dollar, files)
}

/// Whether a kustomization is only written out by another tool. Its paths then count from a place that is not known.
pub(crate) fn is_scaffold(input: &Input, files: &Files) -> bool {
    is_ansible_template(input.origin()) || is_backstage_skeleton(input.origin(), files) || is_template(input, files)
}

/// Whether Go or Jinja would fill in `value`, which is of an object of `api_version`.
pub(crate) fn is_left_to_a_template(value: &str, api_version: &str) -> bool {
    let has_own_templates = GROUPS_WITH_TEMPLATES.iter().any(|group| api_version.contains(group));
    let is_evidence = |action: &str| is_helm_code(action) || !has_own_templates && is_template_code(action);
    value.contains("}}") && actions(value).any(is_evidence)
}

/// ytt's templates are valid YAML whose values are still in its comments.
fn is_ytt(text: &str) -> bool {
    const AFTER_THE_MARK: [&str; 4] = [" load(", " data.values", "data/", "overlay/"];
    memchr::memchr_iter(b'@', text.as_bytes())
        .any(|at| text[..at].ends_with('#') && AFTER_THE_MARK.iter().any(|word| text[at + 1..].starts_with(word)))
}

/// `suspects` are the lines that have a template's braces.
fn is_jinja_or_go(input: &Input, suspects: &Suspects) -> bool {
    let text = &input.source.text;
    let is_for_backstage = suspects.lines.iter().any(|line| has_backstage_value(line))
        && suspects.documents().flat_map(structural_lines).any(has_backstage_value);
    if is_for_backstage || is_ansible_template(input.origin()) {
        return true;
    }
    let has_own_templates = std::cell::LazyCell::new(|| GROUPS_WITH_TEMPLATES.iter().any(|group| text.contains(group)));
    let with_braces = || yaml::split(text).into_iter().filter(|piece| has_braces(&text[piece.span.range()]));
    let is_broken = || with_braces().any(|piece| piece.parse(text).is_err());
    let is_evidence = |line: &str| {
        let starts_line = line.trim_start().starts_with('{');
        line.trim_start().starts_with("{#")
            || line.contains("{%") && line.contains("%}")
            || actions(line)
                .any(|action| is_template_code(action) && (starts_line || is_helm_code(action) || !*has_own_templates))
    };
    let is_expected =
        is_named_as_template(input.origin(), input.folder.repository.as_deref()) || input.folder.chart.is_some();
    // What parses may be a template too, if an object's name is left to fill in. No kind does that for itself.
    let leaves_open =
        |line: &str| is_evidence(line) || actions(line).any(|action| is_expected || is_template_code(action));
    let breaks_yaml = |line: &str| is_evidence(line) && !is_quoted_value(line);
    suspects.lines.iter().any(|line| gives_a_name(line) && leaves_open(line))
        && suspects.documents().flat_map(identity_lines).any(leaves_open)
        || (is_expected
            || suspects.lines.iter().any(|line| breaks_yaml(line))
                && suspects.documents().flat_map(structural_lines).any(breaks_yaml))
            && is_broken()
}

/// The lines that give an object its name and namespace.
fn identity_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut in_metadata = false;
    structural_lines(text).filter(move |line| {
        in_metadata = line.trim_end() == "metadata:" || in_metadata && line.starts_with(' ');
        in_metadata && gives_a_name(line)
    })
}

fn gives_a_name(line: &str) -> bool {
    line.starts_with("  name:") || line.starts_with("  namespace:")
}

/// Ansible looks for a role's templates beside its tasks.
fn is_ansible_template(file: &Path) -> bool {
    let mut templates = file.ancestors().skip(1).filter(|folder| folder.ends_with("templates"));
    templates.any(|folder| folder.with_file_name("tasks").is_dir())
}

/// Backstage copies the folder beside a `template.yaml` into a new repository, and fills it in on the way.
fn is_backstage_skeleton(file: &Path, files: &Files) -> bool {
    let is_template = |file: &Path| files.read(file).is_ok_and(|it| it.text.contains("scaffolder.backstage.io/"));
    let is_skeleton = |folder: &&Path| ["skeleton", "content", "template"].iter().any(|name| folder.ends_with(name));
    file.ancestors().skip(1).filter(is_skeleton).any(|folder| is_template(&folder.with_file_name("template.yaml")))
}

fn has_backstage_value(line: &str) -> bool {
    line.split("${{").skip(1).any(|action| action.trim_start().starts_with("values."))
}

/// Whether the file's name says "template", or that of its folder, if that lies below `root`.
pub(crate) fn is_named_as_template(file: &Path, root: Option<&Path>) -> bool {
    let own = root.and_then(|root| file.strip_prefix(root).ok());
    let last_two: Vec<_> = own.unwrap_or(file).iter().rev().take(2).collect();
    last_two.iter().any(|name| name.to_string_lossy().split(['.', '-', '_']).any(|word| NAMES.contains(&word)))
}

/// What stands between each `{{` of a line and its `}}`.
fn actions(line: &str) -> impl Iterator<Item = &str> {
    line.split("{{").skip(1).map(|rest| rest.split("}}").next().unwrap_or_default())
}

/// Whether an action is more than a bare word, which may as well be a placeholder that someone forgot.
fn is_template_code(action: &str) -> bool {
    let first = action.split_whitespace().next().unwrap_or_default();
    let is_of_an_alert = first.starts_with("$labels") || action.trim() == "$value";
    let is_mustache = action.strip_prefix('{').is_some_and(|name| name.starts_with(char::is_alphabetic));
    action.starts_with('-')
        || is_mustache
        || first.starts_with("/*")
        || GO_KEYWORDS.contains(&first)
        || (action.contains(['|', '(', '.']) || first.starts_with('$')) && !is_of_an_alert
}

fn is_helm_code(action: &str) -> bool {
    [".Values.", ".Release.", ".Chart."].iter().any(|object| action.contains(object))
}

fn is_quoted_value(line: &str) -> bool {
    let before = line.split("{{").next().unwrap_or_default();
    let quotes = |text: &str, quote: char| text.matches(quote).count();
    ['"', '\''].into_iter().any(|quote| quotes(before, quote) == 1 && quotes(line, quote) == 2)
}

/// The lines that are neither comments nor inside a block scalar, where anything may stand.
fn structural_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut block_margin = None;
    text.lines().filter(move |line| {
        let content = line.trim();
        let margin = line.len() - line.trim_start().len();
        if content.is_empty() || block_margin.is_some_and(|above| margin > above) {
            return false;
        }
        block_margin = content.trim_end_matches(['-', '+']).ends_with(['|', '>']).then_some(margin);
        !content.starts_with('#')
    })
}

fn has_braces(text: &str) -> bool {
    memchr::memchr_iter(b'{', text.as_bytes()).any(|at| matches!(text.as_bytes().get(at + 1), Some(b'{' | b'%' | b'#')))
}

fn has_interpolation(line: &str) -> bool {
    line.as_bytes().windows(2).any(|pair| matches!(pair, b"${" | b"%{"))
}

/// `suspects` are the lines that have an interpolation or a directive.
fn is_terraform(input: &Input, suspects: &Suspects, files: &Files) -> bool {
    const DIRECTIVES: [&str; 4] = ["if ", "for ", "endif", "endfor"];
    const EXPRESSIONS: [&str; 4] = ["${var.", "${jsonencode(", "${yamlencode(", "${indent("];
    let is_directive = |line: &str| {
        let code = line.trim_start().strip_prefix("%{").map(|code| code.trim_start_matches(['~', ' ']));
        code.is_some_and(|code| DIRECTIVES.iter().any(|directive| code.starts_with(directive)))
    };
    let is_evidence = |line: &str| is_directive(line) || EXPRESSIONS.iter().any(|start| line.contains(start));
    let any_line = |holds: &dyn Fn(&str) -> bool| suspects.documents().flat_map(structural_lines).any(holds);
    suspects.lines.iter().any(|line| is_evidence(line)) && any_line(&is_evidence)
        || is_rendered_by_terraform(input, files) && any_line(&has_interpolation)
}

/// Whether a module in the file's folder, or in one of the two above, passes it to a function that renders templates.
fn is_rendered_by_terraform(input: &Input, files: &Files) -> bool {
    let Some(name) = input.origin().file_name().and_then(|name| name.to_str()) else { return false };
    let root = input.folder.repository.as_deref().unwrap_or(Path::new("/"));
    let folders = input.origin().ancestors().skip(1).take(3).filter(|folder| lies_in(folder, root));
    folders.flat_map(|folder| files.terraform_in(folder).to_vec()).any(|module| {
        module.text.contains(name) && ["templatefile", "template_file"].iter().any(|word| module.text.contains(word))
    })
}
