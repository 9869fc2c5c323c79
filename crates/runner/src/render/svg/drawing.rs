//! The plots of one folder, before they are written.

/// Leaves room for the rest of a name within the usual 255 bytes.
const MOST_NAME_BYTES: usize = 150;

pub(super) struct Drawings {
    /// Each file's name and text.
    pub files: Vec<(String, String)>,
    /// The plots that could not be drawn, each with the reason.
    pub skipped: Vec<(String, String)>,
    has_format_1_intervals: bool,
}

impl Drawings {
    pub fn new(format: u64) -> Self {
        Self { files: Vec::new(), skipped: Vec::new(), has_format_1_intervals: format == 1 }
    }

    /// What a plot with intervals must say of them.
    pub fn caveat(&self) -> Option<String> {
        let caveat =
            "Intervals from this earlier gridlab are too narrow below 30 seeds; sweep again to renew them.";
        self.has_format_1_intervals.then(|| caveat.to_owned())
    }

    /// A file name that is safe anywhere, and that no earlier plot has even where case is ignored.
    fn name(&self, stem: &str) -> String {
        let is_safe = |c: char| {
            c.is_alphanumeric() || "._".contains(c) || !c.is_ascii() && !c.is_control() && !c.is_whitespace()
        };
        let kept = stem.char_indices().take_while(|&(at, _)| at < MOST_NAME_BYTES);
        let stem: String = kept.map(|(_, c)| if is_safe(c) { c } else { '-' }).collect();
        let is_free =
            |name: &String| self.files.iter().all(|(taken, _)| taken.to_lowercase() != name.to_lowercase());
        let numbered = (2..).map(|number| format!("{stem}-{number}.svg"));
        [format!("{stem}.svg")].into_iter().chain(numbered).find(is_free).expect("the numbers never run out")
    }

    pub fn add(&mut self, stem: &str, svg: String) {
        self.files.push((self.name(stem), svg));
    }

    pub fn skip(&mut self, stem: &str, why: &str) {
        self.skipped.push((self.name(stem), why.to_owned()));
    }
}
