//! A mistake with its place, and how it is shown.

use std::fmt::{self, Display};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::fault::{Fault, Focus};
use super::location::Location;
use super::text::{is_unprintable, printable};

/// The renderer shows only a terminal's width of a line, but measures all that it is given.
const MOST_SHOWN: usize = 1000;

/// Bad input. `Display` describes it for the person who wrote it, with control characters escaped.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Fault);

impl Error {
    /// An error with no place in a file.
    pub fn new(cause: impl Into<String>) -> Self {
        Self(Fault::new(cause))
    }

    /// What is wrong, without the path or the place.
    pub fn cause(&self) -> &str {
        self.0.cause()
    }

    /// The keys that lead to the mistake, if it is in a setting.
    pub fn path(&self) -> &[String] {
        self.0.path()
    }

    /// Where the mistake was written, if that is known.
    pub fn location(&self) -> Option<&Location> {
        if let Focus::At(location) = &self.0.focus { Some(location) } else { None }
    }
}

/// The fault as it stands, with no line of the scenario.
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self(fault)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = self.0.to_string();
        let Some(Location { file, line, column, length, source_line }) = self.location() else {
            return f.write_str(&title);
        };
        // One character for another keeps the columns. The renderer turns tabs into spaces.
        let visible = |c: char| if c != '\t' && is_unprintable(c) { char::REPLACEMENT_CHARACTER } else { c };
        let shown: String = source_line.chars().take(column + MOST_SHOWN).map(visible).collect();
        let byte = |index: usize| shown.char_indices().nth(index).map_or(shown.len(), |(at, _)| at);
        let marked = AnnotationKind::Primary.span(byte(column - 1)..byte(column - 1 + length));
        let snippet = Snippet::source(&shown).line_start(*line).path(printable(file)).annotation(marked);
        f.write_str(
            &Renderer::plain().render(&[Level::ERROR.no_name().primary_title(title).element(snippet)]),
        )
    }
}

/// As `Display`, so that `unwrap` and a `main` that fails show the line.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
