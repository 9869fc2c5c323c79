//! A place in a text.

use std::ops::Range;

/// Where a mistake was written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The name of the file, or of the option that held the text.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// How many characters of the line are at fault.
    pub length: usize,
    /// The whole line.
    pub source_line: String,
}

impl Location {
    /// The part of the bytes `span` that is on their first line.
    pub(super) fn of_span(file: &str, text: &str, span: Range<usize>) -> Self {
        let start = (0..=span.start.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |at| start + at);
        Self {
            file: file.to_owned(),
            line: text[..line_start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            length: text[start..line_end].char_indices().take_while(|(at, _)| start + at < span.end).count(),
            source_line: text[line_start..line_end].to_owned(),
        }
    }
}

/// The bytes of `text` from the start of a line, counted from 0.
pub(super) fn from_line(text: &str, line: usize) -> Range<usize> {
    text.split_inclusive('\n').take(line).map(str::len).sum()..text.len()
}
