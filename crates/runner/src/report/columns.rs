//! A CSV table as one list of columns, which gives both its header and its rows.

use std::borrow::Cow;
use std::io::Write;

use csv::ByteRecord;

/// Something that a CSV field can hold.
pub trait Field {
    fn push_to(self, record: &mut ByteRecord);
}

impl Field for u64 {
    #[inline]
    fn push_to(self, record: &mut ByteRecord) {
        record.push_field(itoa::Buffer::new().format(self).as_bytes());
    }
}

impl Field for usize {
    #[inline]
    fn push_to(self, record: &mut ByteRecord) {
        (self as u64).push_to(record);
    }
}

/// The shortest digits that read back exactly. What is undefined is empty.
impl Field for f64 {
    #[inline]
    fn push_to(self, record: &mut ByteRecord) {
        // Adding zero turns -0 into 0.
        let mut digits = zmij::Buffer::new();
        record.push_field(if self.is_nan() { b"" } else { digits.format(self + 0.0).as_bytes() });
    }
}

/// In capitals, which R, pandas and spreadsheets all read as logical.
impl Field for bool {
    #[inline]
    fn push_to(self, record: &mut ByteRecord) {
        record.push_field(if self { b"TRUE" } else { b"FALSE" });
    }
}

/// Text as it is. A user's text goes through [`defused`] first.
impl Field for &str {
    #[inline]
    fn push_to(self, record: &mut ByteRecord) {
        record.push_field(self.as_bytes());
    }
}

impl Field for Cow<'_, str> {
    #[inline]
    fn push_to(self, record: &mut ByteRecord) {
        (*self).push_to(record);
    }
}

impl<F: Field> Field for Option<F> {
    #[inline]
    fn push_to(self, record: &mut ByteRecord) {
        match self {
            Some(field) => field.push_to(record),
            None => record.push_field(b""),
        }
    }
}

/// Puts an apostrophe before anything that a spreadsheet would run as a formula.
pub fn defused(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

pub fn csv_writer<W: Write>(out: W) -> csv::Writer<W> {
    // Rows are written in pieces that have no header to be compared with.
    csv::WriterBuilder::new().flexible(true).from_writer(out)
}

pub fn write_header(out: &mut csv::Writer<impl Write>, names: &[String]) -> csv::Result<()> {
    out.write_record(names.iter().map(|name| defused(name).into_owned()))
}

type Push<T> = Box<dyn Fn(&T, usize, &mut ByteRecord) + Send + Sync>;

/// The columns of a table in which each `T` gives some rows, told apart by an index.
pub struct Columns<T> {
    names: Vec<String>,
    pushes: Vec<Push<T>>,
    /// How many of the first columns are the same in all the rows of one `T`, and so are formatted once.
    leading: usize,
}

impl<T: 'static> Columns<T> {
    pub fn new() -> Self {
        Self { names: Vec::new(), pushes: Vec::new(), leading: 0 }
    }

    fn push(&mut self, name: &str, varies: bool, push: Push<T>) -> &mut Self {
        self.leading += usize::from(!varies && self.leading == self.names.len());
        self.names.push(name.to_owned());
        self.pushes.push(push);
        self
    }

    /// Adds a column that is the same in all the rows of one `T`.
    pub fn add<F: Field>(&mut self, name: &str, get: impl Fn(&T) -> F + Send + Sync + 'static) -> &mut Self {
        self.push(name, false, Box::new(move |item, _, record| get(item).push_to(record)))
    }

    /// The same for text that the `T` holds.
    pub fn add_text(&mut self, name: &str, get: impl Fn(&T) -> &str + Send + Sync + 'static) -> &mut Self {
        self.push(name, false, Box::new(move |item, _, record| get(item).push_to(record)))
    }

    /// Adds a column that is the same in every row.
    pub fn add_constant(&mut self, name: &str, text: &str) -> &mut Self {
        let text = text.to_owned();
        self.push(name, false, Box::new(move |_, _, record| text.push_to(record)))
    }

    /// Adds a column that depends on the row's index.
    pub fn each<F: Field>(
        &mut self,
        name: &str,
        get: impl Fn(&T, usize) -> F + Send + Sync + 'static,
    ) -> &mut Self {
        self.push(name, true, Box::new(move |item, index, record| get(item, index).push_to(record)))
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Writes a row for each of `indices`. `record` is only room to work in.
    pub fn write(
        &self,
        out: &mut csv::Writer<impl Write>,
        record: &mut ByteRecord,
        item: &T,
        indices: impl Iterator<Item = usize>,
    ) -> csv::Result<()> {
        record.clear();
        for index in indices {
            record.truncate(self.leading);
            self.pushes[record.len()..].iter().for_each(|push| push(item, index, record));
            out.write_byte_record(record)?;
        }
        Ok(())
    }
}
