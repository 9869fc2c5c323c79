//! Writes CSV fields into a buffer. Every field is followed by a comma, which [`Line::end`] takes back.

pub struct Line<'b>(pub &'b mut Vec<u8>);

impl Line<'_> {
    /// Bytes that are already whole fields, each with its comma.
    #[inline]
    pub fn fields(&mut self, fields: &[u8]) -> &mut Self {
        self.0.extend_from_slice(fields);
        self
    }

    /// One of our own words, which never needs quoting.
    #[inline]
    pub fn word(&mut self, word: &str) -> &mut Self {
        self.0.extend_from_slice(word.as_bytes());
        self.0.push(b',');
        self
    }

    #[inline]
    pub fn count(&mut self, count: impl Into<Option<u64>>) -> &mut Self {
        match count.into() {
            Some(count) => self.word(itoa::Buffer::new().format(count)),
            None => self.word(""),
        }
    }

    /// The shortest digits that read back exactly. What is undefined is empty.
    #[inline]
    pub fn number(&mut self, number: impl Into<Option<f64>>) -> &mut Self {
        match number.into().filter(|number| !number.is_nan()) {
            // Adding zero turns -0 into 0.
            Some(number) => self.word(zmij::Buffer::new().format(number + 0.0)),
            None => self.word(""),
        }
    }

    /// A user's text. An apostrophe goes before anything that a spreadsheet would run as a formula.
    pub fn text(&mut self, text: &str) -> &mut Self {
        if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            return self.text(&format!("'{text}"));
        }
        if text.contains([',', '"', '\r', '\n']) {
            self.word(&format!("\"{}\"", text.replace('"', "\"\"")))
        } else {
            self.word(text)
        }
    }

    #[inline]
    pub fn end(&mut self) {
        *self.0.last_mut().expect("a line has a field") = b'\n';
    }
}
