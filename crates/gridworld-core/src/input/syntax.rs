//! Parses TOML, and explains the mistakes whose cause the parser's own message does not show.

use std::ops::Range;

use toml::de::DeTable;
use toml_parser::Source;

use crate::limits;

/// What typeset text has in place of `-`: the minus sign, hyphens and dashes.
const DASHES: [char; 8] = ['−', '‐', '‑', '‒', '–', '—', '﹣', '－'];

/// Gives the table, or else what is wrong and where.
pub(super) fn parse(text: &str) -> Result<DeTable<'_>, (String, Range<usize>)> {
    // A token has at least one byte, so short texts need no count.
    let excess = (text.len() > limits::TOKENS).then(|| Source::new(text).lex().nth(limits::TOKENS)).flatten();
    if let Some(token) = excess {
        let cause = format!(
            "from here on, the keys, values and punctuation are over the limit of {} tokens; \
             draw many cells in a map, and sweep many values as a range",
            limits::TOKENS
        );
        return Err((cause, token.span().start()..token.span().end()));
    }
    DeTable::parse(text).map(|table| table.into_inner()).map_err(|error| {
        let span = error.span().unwrap_or(0..0);
        // The parser takes whatever it cannot read for text without quotes, and says so. That would mislead.
        let cause = advice_at(text, span.start).unwrap_or_else(|| error.message().to_owned());
        (format!("not valid TOML: {cause}"), span)
    })
}

/// Reads `1/3` or `0.25`.
pub(super) fn parse_fraction(text: &str) -> Option<f64> {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    Some(top.trim().parse::<f64>().ok()? / bottom.trim().parse::<f64>().ok()?)
}

/// Advice on the word in which parsing failed, at byte `at`.
fn advice_at(text: &str, at: usize) -> Option<String> {
    let (before, after) = text.split_at_checked(at)?;
    // A comma where parsing fails may be a decimal one. Any other parts the items of a list.
    let is_decimal_comma = after.starts_with(',') && before.ends_with(|c: char| c.is_ascii_digit());
    let is_boundary = |character| " \t\r\n=,#[]{}".contains(character);
    let (head, rest) = after.split_at(usize::from(is_decimal_comma));
    let word = [before.rsplit(is_boundary).next()?, head, rest.split(is_boundary).next()?].concat();
    number_advice(&word).or_else(|| {
        let advice = match () {
            _ if word.contains('/') && parse_fraction(&word).is_some() => {
                "write a fraction in quotes, as in \"1/3\""
            }
            _ if word.contains('\u{a0}') => "there is a no-break space here, so retype it",
            _ if word.starts_with(['“', '”', '‘', '’']) => "use straight quotes",
            _ if word.starts_with(DASHES) => "type the keyboard's minus sign `-`, with no space after it",
            _ if word.strip_suffix('%').and_then(parse_fraction).is_some() => "write 20% as 0.2",
            _ if word.starts_with("```") => "this line is Markdown, so delete it",
            _ if !word.is_ascii() => "put a name with such characters in quotes, as in \"é\" = { ... }",
            _ => return None,
        };
        Some(advice.to_owned())
    })
}

/// How to write `word`, if it is a number as print or another language has it.
pub(super) fn number_advice(word: &str) -> Option<String> {
    let typed = word.trim().replace(DASHES, "-").replace(',', ".");
    parse_fraction(&typed)?;
    let is_digit = |character: char| character.is_ascii_digit();
    let mended = match typed.split_once('.') {
        Some((whole, _)) if !whole.ends_with(is_digit) => typed.replacen('.', "0.", 1),
        Some((_, decimals)) if !decimals.starts_with(is_digit) => typed.replacen('.', ".0", 1),
        _ => typed.clone(),
    };
    let cause = match word.chars().find(|character| DASHES.contains(character)) {
        Some(dash) => format!("`{dash}` (U+{:04X}) is not the keyboard's minus sign `-`", u32::from(dash)),
        // `1,000` may be a thousand or one, so no spelling is offered.
        None if word.contains(',') => {
            return Some("write decimals with a point, as in 0.9, and thousands with no comma".into());
        }
        None if mended != typed => "a number needs a digit on both sides of its point".into(),
        None => return None,
    };
    let quote = if mended.contains('/') { "\"" } else { "" };
    Some(format!("{cause}, so write {quote}{mended}{quote}"))
}
