//! The order in which value spreads: outward from where reward is to be had.
//!
//! It is a breadth-first search backwards from every state that can end the episode or is paid well.

use gridworld_core::{Outcome, Row, Table};

use super::graph::Graph;
use super::rewards::mean_reward;
use crate::linear::CANCELLING;

/// The position of states that are not active.
pub(super) const NOWHERE: u32 = u32::MAX;

pub(super) struct Order {
    /// The active states, nearest to reward first.
    pub states: Vec<u32>,
    /// Each state's place in `states`.
    pub positions: Vec<u32>,
    /// Where each distance ends in `states`.
    pub level_ends: Vec<u32>,
    /// How many of `states` can reach an ending or an unusually good reward. They come first.
    pub connected: usize,
    /// The reward per step that most states can get.
    pub typical_reward: f64,
    /// The most that an ending or an unusually good reward adds to the start's value, beyond what the typical
    /// reward for ever is worth. `None` if no start can reach one that adds anything.
    pub start_prospect: Option<f64>,
    /// Every state that the search began from can end the episode.
    pub only_endings: bool,
}

/// A source that only starts once everything nearer is ordered.
const LAST: u32 = u32::MAX - 1;
const NO_SOURCE: u32 = u32::MAX;

impl Order {
    pub fn new(graph: &Graph<'_>) -> Self {
        let table = graph.table;
        let best_reward = |row: Row<'_>| {
            (0..table.actions().len())
                .map(|action| mean_reward(row.outcomes(action)))
                .fold(f64::MIN, f64::max)
        };
        let best_rewards: Vec<f64> = table.rows().map(best_reward).collect();
        let active = (0..table.states()).filter(|&state| table.is_active(state));
        let typical_reward = weighted_median(&best_rewards, active.clone().map(|state| table.row_id(state)));
        let (delays, best_gain) = delays(table, &best_rewards, typical_reward);
        let with_delay = active.clone().map(|state| (delays[table.row_id(state)], state as u32));
        let mut sources: Vec<(u32, u32)> = with_delay.filter(|&(delay, _)| delay != NO_SOURCE).collect();
        sources.sort_by_key(|&(delay, _)| delay);
        let mut sources = sources.into_iter().chain(active.map(|state| (NO_SOURCE, state as u32))).peekable();

        let mut positions = vec![NOWHERE; table.states()];
        // One spare slot lets the search write before it knows whether a state is new.
        let mut states = vec![0; table.states() + 1];
        let mut level_ends = Vec::with_capacity(16);
        let (mut head, mut tail, mut level, mut connected) = (0, 0, 0, None);
        let mut levels = Vec::with_capacity(16);
        let mut visit = |states: &mut [u32], tail: &mut usize, state: u32| {
            let old = positions[state as usize];
            states[*tail] = state;
            positions[state as usize] = old.min(*tail as u32);
            *tail += usize::from(old == NOWHERE);
        };
        loop {
            if head == tail {
                let Some((delay, state)) = sources.next() else { break };
                level = delay.min(LAST);
                connected = connected.or((delay == NO_SOURCE).then_some(tail));
                visit(&mut states, &mut tail, state);
            }
            while let Some((_, state)) = sources.next_if(|&(delay, _)| delay <= level) {
                visit(&mut states, &mut tail, state);
            }
            let end = tail;
            for at in head..end {
                graph
                    .predecessors
                    .each(states[at] as usize, |before| visit(&mut states, &mut tail, before as u32));
            }
            level_ends.extend((end > head).then_some(end as u32));
            levels.extend((end > head).then_some(level));
            head = end;
            level = (level + 1).min(LAST);
        }
        states.truncate(tail);
        let connected = connected.unwrap_or(tail);

        let nearest_start = table.starts().iter().map(|&start| positions[start as usize]).min();
        let start_prospect = (nearest_start.filter(|&position| (position as usize) < connected))
            .map(|position| levels[level_ends.partition_point(|&end| end <= position)])
            .filter(|&level| level < LAST && best_gain > 0.0)
            .map(|level| best_gain * libm::pow(table.gamma(), level.into()));
        let only_endings = (table.rows().zip(delays))
            .all(|(row, delay)| delay == NO_SOURCE || row.all_outcomes().iter().any(Outcome::ends));
        Self { states, positions, level_ends, connected, typical_reward, start_prospect, only_endings }
    }
}

/// The median of `values[index]` over `indices`.
fn weighted_median(values: &[f64], indices: impl Iterator<Item = usize>) -> f64 {
    let mut counted: Vec<(f64, usize)> = values.iter().map(|&value| (value, 0)).collect();
    indices.for_each(|index| counted[index].1 += 1);
    counted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut to_pass = counted.iter().map(|&(_, count)| count as isize).sum::<isize>() / 2;
    let middle = counted.iter().find(|&&(_, count)| {
        to_pass -= count as isize;
        to_pass < 0
    });
    middle.map_or(0.0, |&(value, _)| value)
}

/// For each row, how many steps from the best source of reward a state must be to be worth as little; and
/// how much more that source is worth than the typical reward for ever.
fn delays(table: &Table, best_rewards: &[f64], typical: f64) -> (Vec<u32>, f64) {
    let gamma = table.gamma();
    let wandering = if gamma < 1.0 { typical / (1.0 - gamma) } else { 0.0 };
    let worth = |(row, &best_reward): (Row<'_>, &f64)| {
        let endings =
            row.all_outcomes().iter().filter(|outcome| outcome.ends()).map(|outcome| outcome.reward);
        let pays_well =
            !row.all_outcomes().is_empty() && best_reward > typical && (gamma < 1.0 || best_reward > 0.0);
        endings.reduce(f64::max).or(pays_well.then_some(best_reward + gamma * wandering))
    };
    let worths = table.rows().zip(best_rewards).map(worth);
    let best = worths.clone().flatten().fold(f64::MIN, f64::max);
    let delay = |worth: f64| match () {
        _ if worth == best => 0,
        _ if gamma == 1.0 && typical < 0.0 => (((worth - best) / typical) as u32).min(LAST),
        _ if gamma < 1.0 && worth > wandering => {
            ((libm::log((worth - wandering) / (best - wandering)) / libm::log(gamma)) as u32).min(LAST)
        }
        _ => LAST,
    };
    // Chances that sum to 1 only up to rounding can make an ordinary reward seem a little better.
    let gain = if best - wandering > CANCELLING * wandering.abs() { best - wandering } else { 0.0 };
    (worths.map(|worth| worth.map_or(NO_SOURCE, delay)).collect(), gain)
}
