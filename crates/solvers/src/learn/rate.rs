//! Alpha or epsilon, as it stands in a run.

use std::cell::RefCell;

use super::Schedule;

/// How a rate is found at each step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counting {
    /// It changes only between episodes.
    No,
    /// 1 / n on the nth visit.
    Reciprocal,
    /// 1 / n^w on the nth visit.
    Power,
}

impl Counting {
    pub fn of(schedule: Schedule) -> Self {
        match schedule {
            Schedule::Visits(1.0) => Self::Reciprocal,
            Schedule::Visits(_) => Self::Power,
            _ => Self::No,
        }
    }
}

pub(super) struct Rate {
    /// The value in this episode, unless it goes by visits.
    pub current: f64,
    /// Empty unless it goes by visits.
    visits: Vec<i64>,
    power: f64,
    /// 1 / n^power for the n seen so far, since a power takes longer than a whole step.
    powers: Vec<f64>,
}

impl Rate {
    const REMEMBERED: usize = 1 << 20;

    pub fn new(schedule: Schedule, counters: usize) -> Self {
        let (visits, power) = match schedule {
            Schedule::Visits(power) => (vec![0; counters], power),
            _ => (Vec::new(), 0.0),
        };
        let reuse = |spares: &mut Vec<_>| spares.extract_if(.., |(other, _)| *other == power).next();
        let powers = SPARE_POWERS.with_borrow_mut(reuse).map_or_else(Vec::new, |(_, powers)| powers);
        Self { current: schedule.first(), visits, power, powers }
    }

    /// The value after counting `more` visits to `counter`.
    #[inline(always)]
    pub fn after(&mut self, counting: Counting, counter: usize, more: i64) -> f64 {
        if counting != Counting::No {
            self.visits[counter] += more;
        }
        self.ahead(counting, counter, 0)
    }

    /// The value that the next visit to `counter` will have.
    #[inline(always)]
    pub fn upcoming(&mut self, counting: Counting, counter: usize) -> f64 {
        self.ahead(counting, counter, 1)
    }

    #[inline(always)]
    fn ahead(&mut self, counting: Counting, counter: usize, more: i64) -> f64 {
        match counting {
            Counting::No => self.current,
            Counting::Reciprocal => 1.0 / (self.visits[counter] + more) as f64,
            Counting::Power => {
                let visits = self.visits[counter] + more;
                self.powers.get(visits as usize).copied().unwrap_or_else(|| self.work_out(visits))
            }
        }
    }

    #[cold]
    fn work_out(&mut self, visits: i64) -> f64 {
        let power = self.power;
        let rate = |n: f64| 1.0 / if power == 0.5 { n.sqrt() } else { libm::pow(n, power) };
        if (visits as usize) < Self::REMEMBERED {
            self.powers.extend((self.powers.len()..visits as usize + 64).map(|n| rate(n as f64)));
        }
        rate(visits as f64)
    }
}

thread_local! {
    /// The powers that earlier runs worked out. A short run would spend more time on them than on its steps.
    static SPARE_POWERS: RefCell<Vec<(f64, Vec<f64>)>> = const { RefCell::new(Vec::new()) };
}

impl Drop for Rate {
    fn drop(&mut self) {
        if !self.powers.is_empty() {
            SPARE_POWERS.with_borrow_mut(|spares| {
                spares.insert(0, (self.power, std::mem::take(&mut self.powers)));
                spares.truncate(12);
            });
        }
    }
}
