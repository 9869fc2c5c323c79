//! Speeds up worlds where value flows round a long loop, as when the goal leads back to the start.
//!
//! Passes hold still the values that are read from far back in the order, and those of chance nodes. Each round
//! of passes then settles everything else in one moving band, and shrinks the error by a steady factor. So the
//! error soon has one shape, and the secant through two rounds removes most of it.

use super::values::{SharedValues, is_lost, load, store};

/// Two rounds' changes must point the same way to within this cosine, or the error has more than one shape.
const ALIGNED: f64 = 0.9;

pub(super) struct Feedback<'f> {
    /// The positions that are held still.
    held: &'f [u32],
    /// Their values when the round began.
    began: Vec<f64>,
    /// How the round before changed them, and all values as it left them.
    last: Option<(Vec<f64>, Vec<f64>)>,
}

impl<'f> Feedback<'f> {
    pub fn new(held: &'f [u32], values: &SharedValues) -> Self {
        let mut feedback = Self { held, began: Vec::new(), last: None };
        feedback.begin_round(values);
        feedback
    }

    pub fn begin_round(&mut self, values: &SharedValues) {
        self.began = self.held.iter().map(|&position| load(&values[position as usize])).collect();
    }

    /// Each held value as it was when the round began, and as it is now.
    pub fn moves<'a>(&'a self, values: &'a SharedValues) -> impl Iterator<Item = (f64, f64)> + 'a {
        let now = self.held.iter().map(|&position| load(&values[position as usize]));
        self.began
            .iter()
            .copied()
            .zip(now)
            .map(|(old, new)| if is_lost(new) { (0.0, 0.0) } else { (old, new) })
    }

    /// Moves all values to where the line through this round and the last says that the held ones stop moving.
    pub fn extrapolate(&mut self, values: &SharedValues) {
        let change: Vec<f64> = self.moves(values).map(|(old, new)| new - old).collect();
        let reached: Vec<f64> = values.iter().map(load).collect();
        if let Some((earlier_change, earlier)) = &self.last {
            // Dividing by the size first keeps the squares within range.
            let size =
                change.iter().chain(earlier_change).fold(0.0, |size: f64, change| size.max(change.abs()));
            let dot =
                |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a / size) * (b / size)).sum::<f64>();
            let (new, both, old) =
                (dot(&change, &change), dot(&change, earlier_change), dot(earlier_change, earlier_change));
            if both * both >= ALIGNED * ALIGNED * new * old && new < old {
                // The point on that line where the change is least.
                let beyond = (both - new) / (new - 2.0 * both + old);
                for ((value, &reached), earlier) in values.iter().zip(&reached).zip(earlier) {
                    store(
                        value,
                        if is_lost(reached) { reached } else { reached + beyond * (reached - earlier) },
                    );
                }
            }
        }
        self.last = Some((change, reached));
    }
}
