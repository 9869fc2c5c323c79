//! A schedule as it stands in a run.

use std::cell::RefCell;

use super::schedule::Schedule;
use crate::hint::unusual;

/// The longest list of powers: 8 MB.
const MOST_POWERS: usize = 1 << 20;
/// Enough lists for alpha and epsilon of the runs that step in turn.
const MOST_SPARES: usize = 8;

/// How a rate is found at each step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RateKind {
    /// It changes only between episodes.
    PerEpisode,
    /// 1 / n on the nth visit.
    Reciprocal,
    /// 1 / n^w on the nth visit.
    Power,
}

impl RateKind {
    pub fn of(schedule: Schedule) -> Self {
        match schedule {
            Schedule::Visits(1.0) => Self::Reciprocal,
            Schedule::Visits(_) => Self::Power,
            _ => Self::PerEpisode,
        }
    }
}

/// A step size or a chance of exploring, which follows a [`Schedule`].
#[derive(Clone, Debug)]
pub struct Rate {
    schedule: Schedule,
    kind: RateKind,
    /// Episodes begun, if the schedule goes by them.
    episodes: u64,
    /// The value in this episode, unless it goes by visits.
    current: f64,
    /// Empty unless it goes by visits. Signed, because that converts to `f64` in one instruction.
    visits: Vec<i64>,
    power: f64,
    /// 1 / n^power for the n seen so far, since a power takes longer than a whole step.
    powers: Vec<f64>,
}

impl Rate {
    /// A rate that counts visits to `counters` things, such as states, if its schedule goes by visits.
    pub fn new(schedule: Schedule, counters: usize) -> Self {
        let (visits, power, powers) = match schedule {
            Schedule::Visits(power) => {
                let reuse = |spares: &mut Vec<_>| spares.extract_if(.., |(other, _)| *other == power).next();
                let spare = SPARE_POWERS.with_borrow_mut(reuse);
                (vec![0; counters], power, spare.map_or_else(Vec::new, |(_, powers)| powers))
            }
            _ => (Vec::new(), 0.0, Vec::new()),
        };
        let (kind, current) = (RateKind::of(schedule), schedule.first());
        Self { schedule, kind, episodes: 0, current, visits, power, powers }
    }

    /// Moves the schedule on. Call it at the start of every episode, the first included.
    #[inline(always)]
    pub fn begin_episode(&mut self) {
        if let Schedule::Linear { .. } | Schedule::Geometric { .. } = self.schedule {
            if self.episodes > 0 {
                self.current = self.schedule.next(self.current, self.episodes);
            }
            self.episodes += 1;
        }
    }

    /// Counts a visit to `counter`, and gives the value for it.
    #[inline(always)]
    pub fn visit(&mut self, counter: usize) -> f64 {
        self.shared().unwrap_or_else(|| self.visit_as(self.kind, counter))
    }

    /// The value that the last visit to `counter` had, or that the first will have.
    #[inline(always)]
    pub fn latest(&mut self, counter: usize) -> f64 {
        self.shared().unwrap_or_else(|| self.after_visits(self.kind, self.visits[counter].max(1)))
    }

    /// The value that the next visit to `counter` will have.
    #[inline(always)]
    pub fn upcoming(&mut self, counter: usize) -> f64 {
        self.shared().unwrap_or_else(|| self.ahead(self.kind, counter, 1))
    }

    /// The value in this episode, unless it goes by visits.
    #[inline(always)]
    pub(super) fn current(&self) -> f64 {
        self.current
    }

    /// The value that every counter has in this episode, unless it goes by visits.
    #[inline(always)]
    pub(super) fn shared(&self) -> Option<f64> {
        if self.kind != RateKind::PerEpisode {
            unusual();
            return None;
        }
        Some(self.current)
    }

    /// Whether later episodes will have the value of this one.
    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        !self.schedule.is_moving(self.current)
    }

    /// As [`Rate::visit`]. A caller that knows `kind` when it is compiled pays for no other.
    #[inline(always)]
    pub(super) fn visit_as(&mut self, kind: RateKind, counter: usize) -> f64 {
        if kind == RateKind::PerEpisode {
            return self.current;
        }
        let visits = self.visits[counter] + 1;
        self.visits[counter] = visits;
        self.after_visits(kind, visits)
    }

    /// The value after `more` further visits to `counter`.
    #[inline(always)]
    pub(super) fn ahead(&mut self, kind: RateKind, counter: usize, more: i64) -> f64 {
        if kind == RateKind::PerEpisode {
            return self.current;
        }
        self.after_visits(kind, self.visits[counter] + more)
    }

    #[inline(always)]
    fn after_visits(&mut self, kind: RateKind, visits: i64) -> f64 {
        if kind == RateKind::Reciprocal {
            return 1.0 / visits as f64;
        }
        self.powers.get(visits as usize).copied().unwrap_or_else(|| self.work_out(visits))
    }

    #[cold]
    fn work_out(&mut self, visits: i64) -> f64 {
        let power = self.power;
        let rate = |n: f64| 1.0 / if power == 0.5 { n.sqrt() } else { libm::pow(n, power) };
        if (visits as usize) < MOST_POWERS {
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
            // This fails only while the thread ends, when nothing is worth keeping.
            let _ = SPARE_POWERS.try_with(|spares| {
                let mut spares = spares.borrow_mut();
                spares.insert(0, (self.power, std::mem::take(&mut self.powers)));
                spares.truncate(MOST_SPARES);
            });
        }
    }
}
