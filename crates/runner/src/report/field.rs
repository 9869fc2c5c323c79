//! What a CSV field can hold, and how it is spelled.

use std::borrow::Cow;

use csv::ByteRecord;

/// A number, a flag or one of gridlab's own words. None of them ever needs quotes.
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

/// The shortest digits that read back exactly. What is undefined is empty, and -0 is 0.
impl Field for f64 {
    fn push_to(self, record: &mut ByteRecord) {
        let whole = self as i32;
        if f64::from(whole) != self {
            let mut digits = zmij::Buffer::new();
            return record.push_field(if self.is_nan() { b"" } else { digits.format(self).as_bytes() });
        }
        // Rewards and lengths are mostly whole, and then this gives the same text several times faster.
        let (mut text, mut rest) = (*b"-2147483648.0", whole.unsigned_abs());
        let mut start = text.len() - ".0".len();
        loop {
            start -= 1;
            (text[start], rest) = (b'0' + (rest % 10) as u8, rest / 10);
            if rest == 0 {
                break;
            }
        }
        text[start - 1] = b'-';
        record.push_field(&text[start - usize::from(whole < 0)..]);
    }
}

/// In capitals, which R, pandas and spreadsheets all read as logical.
impl Field for bool {
    #[inline]
    fn push_to(self, record: &mut ByteRecord) {
        record.push_field(if self { b"TRUE" } else { b"FALSE" });
    }
}

impl Field for &'static str {
    #[inline]
    fn push_to(self, record: &mut ByteRecord) {
        record.push_field(self.as_bytes());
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

/// A user's text, with an apostrophe before anything that a spreadsheet would run as a formula.
pub fn defused(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_spelled_as_all_others_are() {
        let edges =
            [i32::MIN, i32::MAX].map(f64::from).into_iter().flat_map(|edge| [edge - 1.0, edge, edge + 1.0]);
        for number in (-2002..2002).map(|half| f64::from(half) / 2.0).chain(edges).chain([-0.0, 1e300]) {
            let mut record = ByteRecord::new();
            number.push_to(&mut record);
            assert_eq!(&record[0], zmij::Buffer::new().format(number + 0.0).as_bytes());
        }
    }
}
