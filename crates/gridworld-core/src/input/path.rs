//! Dotted paths such as `tiles."#".reward`.
//!
//! In the plain form, quotes only hide dots and every other character stands for itself. It cannot spell an
//! empty key or one that holds `"`, so what it cannot read is read as a TOML key.

use toml::de::{DeTable, DeValue};

/// No setting is nested nearly this deep, and the limit keeps recursion over the tree shallow.
const MOST_KEYS: usize = 16;

pub(super) fn parse(dotted: &str) -> Option<Vec<String>> {
    parse_plain(dotted).or_else(|| parse_toml(dotted)).filter(|path| path.len() <= MOST_KEYS)
}

fn parse_plain(dotted: &str) -> Option<Vec<String>> {
    let mut path = vec![String::new()];
    let mut quoted = false;
    for character in dotted.trim().chars() {
        match character {
            '"' => quoted = !quoted,
            '.' if !quoted && path.len() > MOST_KEYS => return None,
            '.' if !quoted => path.push(String::new()),
            _ => path.last_mut()?.push(character),
        }
    }
    (!quoted && path.iter().all(|key| !key.is_empty())).then_some(path)
}

fn parse_toml(dotted: &str) -> Option<Vec<String>> {
    let line = format!("{dotted}=0");
    let (mut table, mut path) = (super::syntax::parse(&line).ok()?, Vec::new());
    loop {
        let (key, value) = Some(table).filter(|table: &DeTable<'_>| table.len() == 1)?.into_iter().next()?;
        path.push(key.into_inner().into_owned());
        // The 0 must be the one added here, or `dotted` was more than a key.
        let is_added = value.span().start == line.len() - 1;
        match value.into_inner() {
            DeValue::Table(inner) => table = inner,
            _ => return is_added.then_some(path),
        }
    }
}

pub(super) fn format(path: &[String]) -> String {
    if path.iter().any(|key| key.is_empty() || key.contains('"')) {
        return format_toml(path);
    }
    let plain = |(at, key): (usize, &String)| {
        let would_be_trimmed = (at == 0 && key.starts_with(char::is_whitespace))
            || (at + 1 == path.len() && key.ends_with(char::is_whitespace));
        if key.contains('.') || would_be_trimmed { format!("\"{key}\"") } else { key.clone() }
    };
    path.iter().enumerate().map(plain).collect::<Vec<_>>().join(".")
}

fn format_toml(path: &[String]) -> String {
    // Only the first `"` is written as itself. That leaves an odd number, which the plain form cannot read.
    let mut first_quote = Some("\\\"");
    let mut escaped = |character: char| match character {
        '"' => first_quote.take().unwrap_or("\\u0022").to_owned(),
        '\\' => "\\\\".to_owned(),
        _ if character.is_control() => format!("\\u{:04X}", u32::from(character)),
        _ => character.to_string(),
    };
    let quoted = |key: &String| {
        let is_bare =
            !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
        if is_bare {
            key.clone()
        } else {
            format!("\"{}\"", key.chars().map(&mut escaped).collect::<String>())
        }
    };
    path.iter().map(quoted).collect::<Vec<_>>().join(".")
}
