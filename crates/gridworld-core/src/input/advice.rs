//! What to tell someone who wrote a word that we do not know.

use super::glossary::{HOMES, SYNONYMS, Synonyms};

/// The Jaro-Winkler similarity above which a word is taken for a slip of the hand: `slpi` has 0.93.
const ALIKE: f64 = 0.82;
/// The same for a word that means something as it stands: `steps` for `step` has 0.96.
const NEARLY_EQUAL: f64 = 0.95;
/// Comparing takes the product of two lengths, and nobody types a longer word than this.
const LONGEST_WORD: usize = 64;
/// More choices than this would bury the message.
const MOST_LISTED: usize = 24;

/// Advice for a word that is not among `choices`: ours for it, the nearest one, or else all of them.
pub fn suggestion(word: &str, choices: &[&str]) -> String {
    meant(word, choices, ALIKE).unwrap_or_else(|| {
        format!("expected one of `{}`", choices[..choices.len().min(MOST_LISTED)].join("`, `"))
    })
}

/// As [`suggestion`], but a key that has no place among `expected` is led to its own table.
pub(super) fn for_key(key: &str, expected: &[&str]) -> String {
    meant(key, expected, NEARLY_EQUAL).or_else(|| home_of(key)).unwrap_or_else(|| suggestion(key, expected))
}

/// Says which table `word` belongs in, if it is one of our keys or another word for one.
pub(crate) fn home_of(word: &str) -> Option<String> {
    let at_home = |key: &str| {
        let (table, path, _) = HOMES.iter().find(|(.., keys)| keys.contains(&key))?;
        Some(format!("belongs {table}, as {path}.{key}"))
    };
    if let Some(home) = at_home(&folded(word)) {
        return Some(format!("it {home}"));
    }
    let (first, home) = synonyms(word).find_map(|entry| Some((entry, at_home(entry.key)?)))?;
    // Only the keys of that same table are worth naming beside it.
    let (.., neighbours) = HOMES.iter().find(|(.., keys)| keys.contains(&first.key))?;
    let names = alternatives(word, neighbours)?;
    Some(format!("here it is called {names}, and {home}"))
}

fn meant(word: &str, choices: &[&str], similarity: f64) -> Option<String> {
    let nearest = || {
        let word = Some(folded(word)).filter(|word| word.len() <= LONGEST_WORD)?;
        let scored = choices.iter().map(|choice| (strsim::jaro_winkler(&word, &folded(choice)), choice));
        let (score, choice) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (score > similarity).then(|| format!("`{choice}`"))
    };
    alternatives(word, choices).or_else(nearest).map(|names| format!("did you mean {names}?"))
}

/// Those of `choices` that `word` is another word for.
fn alternatives(word: &str, choices: &[&str]) -> Option<String> {
    let describe = |Synonyms { key, remark, .. }: &Synonyms| match *remark {
        "" => format!("`{key}`"),
        _ => format!("`{key}` ({remark})"),
    };
    let found = synonyms(word).filter(|entry| choices.contains(&entry.key)).map(describe);
    found.reduce(|first, second| format!("{first} or {second}"))
}

fn synonyms(word: &str) -> impl Iterator<Item = &'static Synonyms> {
    // Without underscores, `livingReward` and `living-reward` are `living_reward`.
    let letters = |word: &str| folded(word).replace('_', "");
    let word = letters(word);
    SYNONYMS.iter().filter(move |entry| entry.words.split(' ').any(|known| letters(known) == word))
}

fn folded(word: &str) -> String {
    word.to_lowercase().replace(['-', ' '], "_")
}
