//! A parsed file, with the texts that its values came from.

use std::ops::Range;
use std::path::Path;

use toml::de::DeValue;

use super::error::Error;
use super::fault::{Fault, Focus};
use super::location::{Location, from_line};
use super::node::{Node, Value};
use super::text::read_text;
use super::{path, syntax};

#[derive(Clone, Debug)]
struct SourceText {
    name: String,
    text: String,
}

impl SourceText {
    fn error(&self, fault: Fault, span: Range<usize>) -> Error {
        fault.at(Location::of_span(&self.name, &self.text, span)).into()
    }

    fn refuse(&self, (cause, span): (impl Into<String>, Range<usize>)) -> Error {
        self.error(Fault::new(cause), span)
    }
}

/// A TOML document that can explain a [`Fault`] by quoting the line behind it.
#[derive(Clone, Debug)]
pub struct Document {
    /// The top-level table.
    pub root: Node,
    sources: Vec<SourceText>,
}

impl Document {
    /// Reads and parses a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let text = read_text(path).map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
        Self::from_source(SourceText { name, text })
    }

    /// Parses `text`, which errors will call `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::from_source(SourceText { name: name.to_owned(), text: text.to_owned() })
    }

    fn from_source(source: SourceText) -> Result<Self, Error> {
        let table = syntax::parse(&source.text).map_err(|why| source.refuse(why))?;
        let root = Node::from_table(&table, 0..0, 0).map_err(|why| source.refuse(why))?;
        drop(table);
        Ok(Self { root, sources: vec![source] })
    }

    /// Parses `PATH=VALUE` from outside the file. A value that is not TOML is taken as text.
    pub fn parse_assignment(&mut self, name: &str, assignment: &str) -> Result<(Vec<String>, Node), Error> {
        const USAGE: &str = "expected PATH=VALUE, as in world.gamma=0.9; keep the shell from removing the \
                             quotes of an odd key, as in 'tiles.\".\".reward=1' or 'tiles.\"\\\"\".reward=1'";
        /// Each try reads the path again, and no key that someone types has this many `=`.
        const MOST_TRIES: usize = 32;
        let source = SourceText { name: name.to_owned(), text: assignment.to_owned() };
        // A key may hold `=`, so the path ends at the first one that follows a whole path.
        let mut ends = assignment.match_indices('=').take(MOST_TRIES).map(|(at, _)| at);
        let (path, key_end) = ends
            .find_map(|end| Some((path::parse(&assignment[..end])?, end)))
            .ok_or_else(|| source.refuse((USAGE, 0..assignment.len())))?;
        let value = assignment[key_end + 1..].trim_start();
        let value_start = assignment.len() - value.len();
        // Padding makes the parser's spans point into the whole assignment.
        let padded = format!("v={}{value}", " ".repeat(value_start - 2));
        let parsed = match syntax::parse(&padded).map(|table| table.into_iter().next()) {
            Ok(Some((_, parsed))) => parsed,
            Err(why) if value.starts_with(['[', '{', '"']) => return Err(source.refuse(why)),
            _ => toml::Spanned::new(value_start..assignment.len(), DeValue::String(value.into())),
        };
        let node = Node::from_value(&parsed, self.sources.len()).map_err(|why| source.refuse(why))?;
        self.sources.push(source);
        Ok((path, Node { key_span: 0..key_end, ..node }))
    }

    /// Splits a dotted path such as `tiles."#".reward` into its keys, of which there may be 16.
    ///
    /// Quotes are needed only round a dot. A key that holds `"` is written as in TOML: `tiles.'"'.reward`.
    pub fn parse_path(dotted: &str) -> Option<Vec<String>> {
        path::parse(dotted)
    }

    /// Joins any keys into a path that [`Document::parse_path`] splits into them again.
    pub fn format_path(path: &[String]) -> String {
        path::format(path)
    }

    /// Ties `fault` to its line. `root` is this document's root, or a changed copy of it.
    pub fn explain(&self, root: &Node, fault: &Fault) -> Error {
        let path = fault.path();
        let node = (0..=path.len()).rev().find_map(|depth| root.find(&path[..depth])).unwrap_or(root);
        let Some(source) = self.sources.get(node.source) else { return fault.clone().into() };
        let written = source.text.get(node.span.clone()).unwrap_or("");
        let span = match (&fault.focus, &node.value) {
            (Focus::At(_), _) => return fault.clone().into(),
            (Focus::Line(line), Value::Text(_)) if written.contains('\n') => {
                // TOML drops a line break that follows the opening quotes.
                let quoted = written.strip_prefix("\"\"\"").or_else(|| written.strip_prefix("'''"));
                let dropped = usize::from(quoted.is_some_and(|text| text.starts_with(['\r', '\n'])));
                let within = from_line(written, line + dropped);
                node.span.start + within.start..node.span.start + within.end
            }
            (Focus::Key, _) => node.key_span.clone(),
            _ => node.span.clone(),
        };
        source.error(fault.clone(), span)
    }
}
