//! A parsed file, with the texts that its values came from.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::{Error, Fault, Node, Real, Value};
use crate::limits;

/// Reads UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MiB", limits::FILE_BYTES >> 20));
    let file = File::open(path)?;
    if file.metadata()?.len() > limits::FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    // A pipe has no length to check beforehand.
    if file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > limits::FILE_BYTES {
        return Err(too_large());
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        let line = text.lines().position(|line| line.contains(['\0', char::REPLACEMENT_CHARACTER]));
        return Err(io::Error::other(format!(
            "line {} is not UTF-8 text; save it as UTF-8",
            line.unwrap_or(0) + 1
        )));
    }
    Ok(text.into_owned())
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    text: String,
}

impl Source {
    fn error(&self, message: &str, span: Range<usize>) -> Error {
        Error::quoting(message, &self.name, &self.text, span)
    }
}

/// A TOML document that can explain a [`Fault`] by quoting the line behind it.
#[derive(Clone, Debug)]
pub struct Document {
    /// The top-level table.
    pub root: Node,
    sources: Vec<Source>,
}

impl Document {
    /// Reads and parses a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let text = read_text(path).map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
        Self::parse(&name, &text)
    }

    /// Parses `text`, which errors will call `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let source = Source { name: name.to_owned(), text: text.to_owned() };
        let table = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let hint = hint(
                text.get(span.start..)
                    .and_then(|rest| rest.split(['\n', ',', '}', ']']).next())
                    .unwrap_or(""),
            );
            source.error(&format!("not valid TOML: {}{hint}", error.message()), span)
        })?;
        let root =
            Node::from_table(table.get_ref(), 0..0, 0).map_err(|(why, span)| source.error(why, span))?;
        Ok(Self { root, sources: vec![source] })
    }

    /// Parses `PATH=VALUE` from outside the file. A value that is not TOML is taken as text.
    pub fn parse_assignment(&mut self, name: &str, assignment: &str) -> Result<(Vec<String>, Node), Error> {
        let source = Source { name: name.to_owned(), text: assignment.to_owned() };
        let malformed = || source.error("expected PATH=VALUE, as in world.gamma=0.9", 0..assignment.len());
        let (key, value) = assignment.split_once('=').ok_or_else(malformed)?;
        let path = Self::parse_path(key).ok_or_else(malformed)?;
        let value = value.trim_start();
        let value_start = assignment.len() - value.len();
        // Padding makes the parser's spans point into the whole assignment.
        let padded = format!("v={}{value}", " ".repeat(value_start - 2));
        let parsed = DeTable::parse(&padded).map(|table| table.into_inner().into_iter().next());
        let parsed = match parsed {
            Ok(Some((_, parsed))) => parsed,
            Err(error) if value.starts_with(['[', '{', '"']) => {
                return Err(source.error(error.message(), error.span().unwrap_or(0..0)));
            }
            _ => toml::Spanned::new(value_start..assignment.len(), DeValue::String(value.into())),
        };
        let node =
            Node::from_value(&parsed, self.sources.len()).map_err(|(why, span)| source.error(why, span))?;
        self.sources.push(source);
        Ok((path, Node { key_span: 0..key.len(), ..node }))
    }

    /// Splits a dotted path such as `tiles."#".reward` into its keys.
    pub fn parse_path(dotted: &str) -> Option<Vec<String>> {
        let mut path = vec![String::new()];
        let mut quoted = false;
        for character in dotted.trim().chars() {
            match character {
                '"' => quoted = !quoted,
                '.' if !quoted => path.push(String::new()),
                _ => path.last_mut()?.push(character),
            }
        }
        (!quoted && path.len() <= 16 && path.iter().all(|key| !key.is_empty())).then_some(path)
    }

    /// Ties `fault` to its line. `root` is this document's root, or a changed copy of it.
    pub fn explain(&self, root: &Node, fault: &Fault) -> Error {
        let message = fault.to_string();
        if let Some((name, text)) = fault.file.as_deref() {
            return Error::quoting(&message, name, text, line_span(text, fault.line.unwrap_or(0)));
        }
        let node =
            (0..=fault.path.len()).rev().find_map(|depth| root.find(&fault.path[..depth])).unwrap_or(root);
        let source = &self.sources[node.source];
        let written = &source.text[node.span.clone()];
        let span = match (fault.line, &node.value) {
            (Some(line), Value::Text(_)) if written.contains('\n') => {
                // TOML drops a line break that follows the opening quotes.
                let dropped = usize::from(written[3..].starts_with(['\r', '\n']));
                let within = line_span(written, line + dropped);
                node.span.start + within.start..node.span.start + within.end
            }
            _ if fault.on_key => node.key_span.clone(),
            _ => node.span.clone(),
        };
        source.error(&message, span)
    }
}

/// Advice for the `text` at which parsing failed, where the parser's own message does not show the cause.
fn hint(text: &str) -> &'static str {
    match text.split([' ', '#']).next().unwrap_or(text) {
        word if Real::parse(word).is_some() && word.contains('/') => {
            "; write a fraction in quotes, as in \"1/3\""
        }
        word if word.contains('\u{a0}') => "; there is a no-break space here, so retype it",
        word if word.starts_with(['“', '”', '‘', '’']) => "; use straight quotes",
        word if !word.is_ascii() => "; put a name with such characters in quotes, as in \"é\" = { ... }",
        _ => "",
    }
}

fn line_span(text: &str, line: usize) -> Range<usize> {
    text.split_inclusive('\n').take(line).map(str::len).sum()..text.len()
}
