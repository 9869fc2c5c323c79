//! What can go on for ever at gamma 1: loops that pay, loops that are free, and places with no way out.

use gridworld_core::ActionSet;

use super::process::{Method, Nodes, Process, REST};
use crate::lists::Lists;
use crate::plan::graph::{EndComponents, Graph};
use crate::plan::order::Order;
use crate::plan::rewards::mean_reward;

pub(in crate::plan) struct Loops {
    /// Where infinite reward can be collected, an action that goes for it.
    pub paying: Vec<ActionSet>,
    /// Where the agent can stay for ever at no cost, and so rest on what it has.
    pub free: EndComponents,
    /// The actions with a finite value. None where the value is infinite.
    pub safe: Vec<ActionSet>,
    /// Some loop that does not pay holds a positive reward, so its rewards may cancel exactly.
    pub may_cancel: bool,
}

impl Loops {
    /// `steps_cost` promises that every action that cannot end the episode has a negative reward.
    pub fn new(graph: &Graph<'_>, order: &Order, steps_cost: bool) -> Self {
        let table = graph.table;
        let none = vec![ActionSet::EMPTY; table.states()];
        let mut loops = Self {
            paying: none.clone(),
            free: EndComponents { inner: none, members: Lists::with_capacity(0, 0) },
            safe: (0..table.states()).map(|state| table.actions_in(state)).collect(),
            may_cancel: false,
        };
        if table.gamma() < 1.0 {
            return loops;
        }
        if steps_cost {
            // The order has found the states with no way out. Unless one can be walked into, that is all.
            let mut enterable = false;
            for &state in &order.states[order.connected..] {
                loops.safe[state as usize] = ActionSet::EMPTY;
                graph.predecessors.each(state as usize, |from| {
                    enterable |= (order.positions[from] as usize) < order.connected
                });
            }
            if !enterable {
                return loops;
            }
        } else {
            loops.find_paying(graph, order);
            let is_free = |state, action| mean_reward(table.row(state).outcomes(action)) == 0.0;
            loops.free = graph
                .end_components(|state, action| loops.paying[state].is_empty() && is_free(state, action));
        }
        graph.keep_safe(&mut loops.safe, &loops.free.inner);
        loops
    }

    pub fn is_unbounded(&self) -> bool {
        self.paying.iter().any(|actions| !actions.is_empty())
    }

    /// The value of `state` if it is infinite.
    pub fn infinite_value(&self, graph: &Graph<'_>, state: usize) -> Option<f64> {
        let sign = if self.paying[state].is_empty() { -1.0 } else { 1.0 };
        (graph.table.is_active(state) && self.safe[state].is_empty()).then_some(sign * f64::INFINITY)
    }

    /// In each end component with a positive reward, improves on resting until a loop closes or none can.
    fn find_paying(&mut self, graph: &Graph<'_>, order: &Order) {
        let table = graph.table;
        let pays = |outcomes: &[_]| {
            mean_reward(outcomes) > 0.0 && !outcomes.iter().any(gridworld_core::Outcome::ends)
        };
        if !table.outcomes_by_action().any(pays) {
            return;
        }
        let reward = |state, action| mean_reward(table.row(state).outcomes(action));
        let EndComponents { inner, members } = graph.end_components(|_, _| true);
        let mut of_state = vec![0; table.states()];
        for states in members.iter() {
            let pays = |&state: &u32| {
                inner[state as usize].iter().any(|action| reward(state as usize, action) > 0.0)
            };
            if !states.iter().any(pays) {
                continue;
            }
            let mut singles = Lists { bounds: (0..=states.len() as u32).collect(), items: states.to_vec() };
            singles.items.sort_unstable_by_key(|&state| order.positions[state as usize]);
            singles.items.iter().zip(0..).for_each(|(&state, node)| of_state[state as usize] = node);
            let nodes = Nodes { members: &singles, of_state: &of_state };
            let process = Process::new(table, &nodes, |state| (inner[state], Some(0.0)), reward);
            let method = Method { sweeps: 8, least_gain: &|_| 0.0, ceiling: f64::MAX, most_rounds: u64::MAX };
            let found = process.iterate(process.policy_where(|_, action| action == REST), method);
            self.may_cancel |= !found.values.contains(&f64::INFINITY);
            for (&choice, _) in
                found.policy.iter().zip(&found.values).filter(|(_, value)| **value == f64::INFINITY)
            {
                let choice = process.choices.items[choice as usize];
                self.paying[choice.state as usize] = ActionSet::only(choice.action.into());
            }
        }
        // Where it can, the way to a paying loop stays inside the component and so risks nothing.
        graph.attract(&inner, &mut self.paying, |_| false);
        let mut riskless = self.safe.clone();
        graph.keep_safe(&mut riskless, &self.paying);
        graph.attract(&riskless, &mut self.paying, |_| false);
        graph.attract(&self.safe, &mut self.paying, |_| false);
        for (safe, _) in self.safe.iter_mut().zip(&self.paying).filter(|(_, paying)| !paying.is_empty()) {
            *safe = ActionSet::EMPTY;
        }
    }
}
