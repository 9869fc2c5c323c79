//! What is wrong with an input, and where.

use std::fmt::{self, Display};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A mistake at a key, not yet tied to a file. [`Document::explain`](super::Document::explain) ties it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub(super) message: String,
    pub(super) path: Vec<String>,
    pub(super) on_key: bool,
    /// The line within a multi-line string, from 0.
    pub(super) line: Option<usize>,
    /// The name and text of another file, if the mistake is in there.
    pub(super) file: Option<Box<(String, String)>>,
}

impl Fault {
    /// A mistake in the value at hand.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), path: Vec::new(), on_key: false, line: None, file: None }
    }

    /// The same mistake, seen from further out: `keys` lead to where it was.
    pub fn under<K: ToString>(mut self, keys: impl IntoIterator<Item = K>) -> Self {
        self.path.splice(0..0, keys.into_iter().map(|key| key.to_string()));
        self
    }

    /// Points at the key instead of its value.
    pub fn on_key(self) -> Self {
        Self { on_key: true, ..self }
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn in_file(self, name: &str, text: &str) -> Self {
        Self { file: Some(Box::new((name.to_owned(), text.to_owned()))), ..self }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path.join("."))?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

impl serde::de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(message.to_string())
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::new(format!("unknown key; {}", suggestion(field, expected))).on_key()
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self::new(format!("unknown choice `{variant}`; {}", suggestion(variant, expected)))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(format!("the key `{field}` is required"))
    }
}

/// Advice for a word that is not among `choices`: the nearest one, or else all of them.
pub fn suggestion(word: &str, choices: &[&str]) -> String {
    let word = word.to_lowercase();
    let scored = choices.iter().map(|choice| (strsim::jaro_winkler(&word, &choice.to_lowercase()), choice));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, choice)) if score > 0.82 => format!("did you mean `{choice}`?"),
        _ => format!("expected one of `{}`", choices[..choices.len().min(24)].join("`, `")),
    }
}

/// Bad input, described for the person who wrote it.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    /// An error with no place in a file.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    /// An error that quotes the first line of `span`.
    pub(super) fn quoting(message: &str, name: &str, text: &str, span: Range<usize>) -> Self {
        let start = (0..=span.start.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |at| start + at);
        let end =
            (span.end.clamp(start, line_end)..).find(|&at| text.is_char_boundary(at)).unwrap_or(line_end);
        let snippet = Snippet::source(&text[line_start..line_end])
            .line_start(text[..line_start].matches('\n').count() + 1)
            .path(name)
            .annotation(AnnotationKind::Primary.span(start - line_start..end - line_start));
        Self(Renderer::plain().render(&[Level::ERROR.no_name().primary_title(message).element(snippet)]))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
