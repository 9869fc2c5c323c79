//! Policy iteration on a [`Process`].

use super::process::Process;
use crate::linear::TooLarge;

/// Improving sweeps that together cost less than one evaluation, and save several.
pub(in crate::plan) const SWEEPS: usize = 8;
/// Policy iteration ends long before this; it guards against rounding that makes ties alternate.
const MOST_ROUNDS: u64 = 10_000;
/// With fewer groups than this, an evaluation is too quick to be worth confining.
const CONFINE_FROM: usize = 4096;
/// The groups that are solved again around each one that changed its choice.
const SURROUNDINGS: usize = 24;

/// A policy, as an index into `candidates.items` for each group, and its values.
pub(super) struct Iterated {
    pub policy: Vec<u32>,
    pub values: Vec<f64>,
    /// Evaluations of the whole process.
    pub rounds: u64,
    /// It stopped because no choice could be improved.
    pub is_stable: bool,
}

/// When policy iteration changes a choice, and when it gives up.
#[derive(Clone, Copy)]
pub(super) struct Limits<'l> {
    /// The most improving sweeps between exact evaluations.
    pub sweeps: usize,
    /// A gain must exceed rounding, and this for the values so far, to count. That is what makes it end
    /// despite ties.
    pub least_gain: &'l dyn Fn(&[f64]) -> f64,
    /// It stops early once a value passes this.
    pub ceiling: f64,
    pub most_rounds: u64,
}

impl Process<'_> {
    /// Policy iteration from `policy`, which must be sure to end.
    pub fn iterate(&self, policy: Vec<u32>, limits: Limits<'_>) -> Result<Iterated, TooLarge> {
        let mut best = Iterated { values: self.evaluate(&policy)?, policy, rounds: 1, is_stable: false };
        while best.rounds < limits.most_rounds.min(MOST_ROUNDS)
            && best.values.iter().all(|&v| v <= limits.ceiling)
        {
            let (mut policy, mut values) = (best.policy.clone(), best.values.clone());
            let least_gain = (limits.least_gain)(&values);
            // Value mostly spreads along the order, but a sweep against it now and then carries the rest.
            let mut improve = |sweep| self.improve(&mut policy, &mut values, sweep % 4 == 3, least_gain);
            // In a large process they wait for memory, and the later ones no longer pay.
            let sweeps = if self.len() >= CONFINE_FROM { limits.sweeps.div_ceil(2) } else { limits.sweeps };
            if (0..sweeps).take_while(|&sweep| improve(sweep)).count() == 0 {
                return Ok(Iterated { is_stable: true, ..best });
            }
            if self.len() >= CONFINE_FROM && limits.sweeps > 1 && values.iter().all(|value| value.is_finite())
            {
                self.iterate_nearby(
                    &best.policy,
                    &mut policy,
                    &values,
                    Limits { least_gain: &|_| least_gain, ..limits },
                )?;
            }
            let values = self.evaluate(&policy)?;
            // Rounding alone can close a loop whose rewards cancel. The policy before it is the answer.
            let is_spoilt = values.iter().any(|&value| value.is_nan() || value == f64::NEG_INFINITY);
            if is_spoilt && !values.contains(&f64::INFINITY) {
                return Ok(Iterated { is_stable: true, ..best });
            }
            best = Iterated { policy, values, rounds: best.rounds + 1, is_stable: false };
        }
        Ok(best)
    }

    /// One in-place sweep that only ever raises values. Returns whether any choice changed.
    ///
    /// Every gain is strict, so a loop that it closes must pay.
    fn improve(&self, policy: &mut [u32], values: &mut [f64], backwards: bool, least_gain: f64) -> bool {
        let mut switched = false;
        for at in 0..policy.len() {
            let group = if backwards { policy.len() - 1 - at } else { at };
            let current = policy[group] as usize;
            let mut best = (self.gain(values, group, current).max(0.0), current);
            let mut to_beat = best.0 + least_gain;
            for candidate in self.candidates.range(group).filter(|&candidate| candidate != current) {
                let gain = self.gain(values, group, candidate);
                // Both gains are rounded, and so are the values that they were computed from.
                if gain > to_beat
                    && (gain == f64::INFINITY
                        || gain - 4.0 * self.rounding(values, group, candidate) > to_beat)
                {
                    (best, to_beat) = ((gain, candidate), gain);
                }
            }
            switched |= best.1 != current;
            (values[group], policy[group]) = (values[group] + best.0, best.1 as u32);
        }
        switched
    }

    /// Iterates to the end around the groups where `policy` differs from the one `before`, if those are few,
    /// with `values` held fixed elsewhere.
    ///
    /// The last rounds of policy iteration each change a few choices next to those of the round before. This
    /// makes them at the price of small evaluations. The policy earns at least `values`, so it can only gain.
    fn iterate_nearby(
        &self,
        before: &[u32],
        policy: &mut [u32],
        values: &[f64],
        limits: Limits<'_>,
    ) -> Result<(), TooLarge> {
        let mut is_near: Vec<bool> = before.iter().zip(&*policy).map(|(old, new)| old != new).collect();
        let mut near: Vec<u32> = (0..self.len() as u32).filter(|&group| is_near[group as usize]).collect();
        // Past a quarter of the process, its many rounds cost more than the few that they save.
        let most = self.len() / 4;
        if near.len() * SURROUNDINGS / 2 > most {
            return Ok(());
        }
        let (size, mut done) = ((near.len() * SURROUNDINGS).clamp(most / 8, most), 0);
        while done < near.len() && near.len() < size {
            let links =
                self.candidates.range(near[done] as usize).flat_map(|candidate| &self.links[candidate]);
            let new =
                links.map(|link| link.to).filter(|&to| !std::mem::replace(&mut is_near[to as usize], true));
            near.extend(new.take(size - near.len()));
            done += 1;
        }
        near.sort_unstable();

        let confined = self.confined(&near, values);
        // A group's candidates keep their order, so only where they start differs.
        let shift =
            |place: usize| self.candidates.bounds[near[place] as usize] - confined.candidates.bounds[place];
        let start = (0..near.len()).map(|place| policy[near[place] as usize] - shift(place)).collect();
        let found = confined.iterate(start, limits)?;
        found
            .policy
            .iter()
            .enumerate()
            .for_each(|(place, at)| policy[near[place] as usize] = at + shift(place));
        Ok(())
    }
}
