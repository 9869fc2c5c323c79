//! One solution of a world, ready to be drawn.

use gridworld_core::{ActionSet, Table, World};

use super::naming::items;
use super::route::Route;
use super::scene::Scene;
use super::viewport::Viewport;
use crate::error::Error;

/// A world with its values and a policy. It draws itself as [`text`](Self::text) or as [`svg`](Self::svg).
///
/// ```
/// use gridworld_core::World;
/// use solvers::plan::{Model, ValueIteration};
///
/// let world = World::from_toml("world = { map = 'S.G', gamma = 0.9 }\ntiles.G = { reward = 1, terminal = true }")?;
/// let model = Model::new(world.table());
/// let solution = ValueIteration::default().solve(&model);
/// let picture = runner::Picture::new(&world, model.table(), &solution.values, &solution.policy, &solution.ties);
/// assert!(picture.text(80, false).contains("0.90") && picture.svg("corridor").starts_with("<svg"));
/// # Ok::<(), gridworld_core::Error>(())
/// ```
pub struct Picture {
    pub(super) world: World,
    pub(super) held: usize,
    pub(super) scene: Scene,
    /// By state, as are the next two.
    pub(super) values: Vec<f64>,
    pub(super) policy: Vec<ActionSet>,
    /// The actions that get an arrow, which include the policy's.
    pub(super) arrows: Vec<ActionSet>,
    /// By state, then action. Empty if there are none.
    pub(super) q_values: Vec<f64>,
    pub(super) route: Option<Route>,
    /// Whether an arrow that the policy does not follow may be a move that loses nothing and gets nowhere.
    pub(super) has_idle_ties: bool,
}

impl Picture {
    /// `table` is that of `world`, and the lists are by state. The likeliest route follows `policy`, and
    /// `ties` are further actions to draw.
    pub fn new(
        world: &World,
        table: &Table,
        values: &[f64],
        policy: &[ActionSet],
        ties: &[ActionSet],
    ) -> Self {
        let states = || 0..table.states();
        let open = |sets: &[ActionSet], state: usize| match sets.get(state) {
            Some(set) if table.row(state).has_choice() => set.0 & table.actions_in(state).0,
            _ => 0,
        };
        let values: Vec<f64> = states().map(|state| values.get(state).copied().unwrap_or(f64::NAN)).collect();
        let arrows = states().map(|state| ActionSet(open(policy, state) | open(ties, state))).collect();
        let policy: Vec<ActionSet> = states().map(|state| ActionSet(open(policy, state))).collect();
        Self {
            world: world.clone(),
            held: 0,
            scene: Scene::new(world, Viewport::cropped(world, 0)),
            route: Route::of(table, &policy, &values),
            values,
            policy,
            arrows,
            q_values: Vec::new(),
            has_idle_ties: table.gamma() == 1.0 && world.step_reward() == 0.0 && table.terrain().is_none(),
        }
    }

    /// Draws the states that hold these items, in place of those that hold none.
    pub fn holding(self, held: usize) -> Result<Self, Error> {
        check_held(&self.world, held)?;
        if held == self.held {
            return Ok(self);
        }
        Ok(Self { held, scene: Scene::new(&self.world, Viewport::cropped(&self.world, held)), ..self })
    }

    /// Leaves the route out, as for a policy that changes while a horizon runs out.
    pub fn without_route(self) -> Self {
        Self { route: None, has_idle_ties: false, ..self }
    }

    /// Stops the route where all actions tie. A planner that was stopped early breaks such ties by the map, not
    /// by what its values have found.
    pub(crate) fn stopped_early(mut self) -> Self {
        let actions = self.world.action_names().len();
        if let Some(route) = &mut self.route {
            route.cut_at(|state| self.arrows[state].len() == actions);
        }
        self
    }

    /// The states in view where the agent acts.
    pub(super) fn active(&self) -> impl Iterator<Item = usize> + Clone {
        self.scene.viewport.states().filter(|&state| self.world.is_active(state))
    }

    /// Those of them that take the colour of their value, which an exit does not.
    pub(super) fn shaded(&self) -> impl Iterator<Item = usize> + Clone {
        self.scene.viewport.states().filter(|&state| self.scene.solid(state).is_none())
    }

    pub(super) fn shaded_values(&self) -> impl Iterator<Item = f64> {
        self.shaded().map(|state| self.values[state])
    }

    /// The value of each action in `state`, if they are known.
    pub(super) fn q_values_of(&self, state: usize) -> &[f64] {
        let actions = self.q_values.len() / self.values.len();
        &self.q_values[state * actions..][..actions]
    }

    /// What a step into the cell of `state` pays, unless no step ends there.
    pub(super) fn step_reward(&self, state: usize) -> f64 {
        match self.world.cell(state) {
            cell if cell.wall => f64::NAN,
            cell => cell.step_reward,
        }
    }

    /// Says which items are held, if the world has any.
    pub(super) fn holding_note(&self) -> Option<String> {
        let (held, last) = (self.held, self.world.holdings() - 1);
        (last > 0).then(|| format!("Holding {}: --held {held}, of 0 to {last}.", items(&self.world, held)))
    }

    /// At most `most` states of a table to list, in order, and a note if those are not all. The route's go first.
    pub(super) fn listed(&self, most: usize) -> (Vec<usize>, Option<String>) {
        let all = || (0..self.values.len()).filter(|&state| self.world.exists(state));
        let (mut listed, count) = (std::collections::BTreeSet::new(), all().count());
        let mut wanted = self.route.iter().flat_map(|route| route.states.iter().copied()).chain(all());
        while let Some(state) = wanted.next().filter(|_| listed.len() < most) {
            listed.insert(state);
        }
        let note =
            format!("Only {most} of {count} states are listed: those on the route, and the first others.");
        (listed.into_iter().collect(), (count > most).then_some(note))
    }

    /// Whether a route of at least one step passes `state`.
    pub(super) fn is_on_route(&self, state: usize) -> bool {
        self.route.as_ref().is_some_and(|route| !route.steps.is_empty() && route.states.contains(&state))
    }

    /// The actions of `state` that get an arrow, the policy's first.
    pub(super) fn best_actions(&self, state: usize) -> impl Iterator<Item = usize> {
        let (chosen, all) = (self.policy[state], self.arrows[state]);
        chosen.iter().chain(all.filter(|action| !chosen.contains(action)).iter())
    }
}

pub(super) fn check_held(world: &World, held: usize) -> Result<(), Error> {
    match held < world.holdings() {
        true => Ok(()),
        false => Err(Error::NoSuchHolding { held, items: world.item_cells().len() }),
    }
}
