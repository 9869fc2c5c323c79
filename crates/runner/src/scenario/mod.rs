//! A scenario file, expanded into numbered runs and validated whole.
//!
//! Runs are numbered by world, then solver, then the solver's settings, then seed. Nothing is stored per
//! run: a [`Cursor`] substitutes a run's values into the document and reads it again.

mod axis;
mod cursor;
mod discover;
mod manifest;
mod overrides;
mod schema;
mod solver;
mod survey;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use gridworld_core::input::{Node, Value, suggestion};
use gridworld_core::{Document, Error, Fault, WorldSpec};
use schemars::JsonSchema;
use serde::Deserialize;

pub use axis::Axis;
pub use cursor::{Cursor, Place};
pub use discover::load_all;
pub use manifest::{MANIFEST, Manifest};
pub use schema::schema;
pub use solver::{Kind, Solver, evaluated_policy};
pub use survey::Survey;

/// The most runs in one scenario.
pub const MOST_RUNS: u64 = 100_000_000;
const MOST_CURVE_POINTS: u64 = 1_000_000;

/// What goes into the result files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Output {
    /// Write values.csv.
    pub values: bool,
    /// Add each action's value to values.csv.
    pub q_values: bool,
    /// The most points on each run's learning curve; 0 for none.
    pub curve_points: u64,
    /// Add the exact value of the greedy policy to each point of a curve.
    pub curve_policy_value: bool,
}

impl Default for Output {
    fn default() -> Self {
        Self { values: true, q_values: false, curve_points: 100, curve_policy_value: false }
    }
}

/// One solver's runs within a world.
pub struct Block {
    pub kind: Kind,
    /// Its axes, the slowest first. An axis on `seeds` comes last.
    axes: Vec<usize>,
    pub configurations: u64,
    /// Running totals of the runs under each value of the `seeds` axis, from 0.
    seed_totals: Vec<u64>,
    first_run: u64,
}

pub struct Scenario {
    pub name: String,
    pub description: Option<String>,
    pub output: Output,
    pub axes: Vec<Axis>,
    pub blocks: Vec<Block>,
    pub worlds: u64,
    pub runs_per_world: u64,
    pub survey: Survey,
    world_axes: Vec<usize>,
    /// With the overrides applied, and without `[sweep]`.
    document: Document,
    overrides: Vec<String>,
    folder: PathBuf,
    /// Map files, each read once so that a sweep sees one version of it.
    maps: Mutex<BTreeMap<String, String>>,
}

impl Scenario {
    /// Reads a file, applies `overrides`, and checks every world and setting that the sweep will use.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self, Error> {
        let mut document = Document::read(path)?;
        let written_tiles = document.root.get("tiles").cloned();
        let axes = overrides::apply(&mut document, overrides)?;
        let mut scenario = Self {
            name: discover::name_of(path)?,
            description: None,
            output: Output::default(),
            axes,
            blocks: Vec::new(),
            worlds: 1,
            runs_per_world: 0,
            survey: Survey::default(),
            world_axes: Vec::new(),
            document,
            overrides: overrides.to_vec(),
            folder: path.parent().unwrap_or(Path::new("")).to_owned(),
            maps: Mutex::default(),
        };
        scenario.read_top_level().map_err(|fault| scenario.explain(&fault))?;
        scenario.count_runs()?;
        scenario.survey = Survey::of(&scenario, written_tiles.as_ref())?;
        Ok(scenario)
    }

    pub fn runs(&self) -> u64 {
        self.worlds * self.runs_per_world
    }

    fn explain(&self, fault: &Fault) -> Error {
        self.document.explain(&self.document.root, fault)
    }

    fn read_top_level(&mut self) -> Result<(), Fault> {
        let root = &mut self.document.root;
        for axis in &self.axes {
            if axis.path.len() < 2
                || matches!(&*axis.path[0], "output" | "description" | "manifest" | "sweep")
            {
                root.set(&["sweep", &axis.name], axis.node().clone());
                let advice = "an axis names one setting of the world, a tile or a solver, as in world.gamma";
                return Err(Fault::new(advice).on_key().under(["sweep", &axis.name]));
            }
            root.set(&axis.path, axis.value(0));
        }
        let known = ["description", "world", "tiles", "sweep", "output", "manifest"];
        let known: Vec<&str> = known.into_iter().chain(Kind::all().map(Kind::name)).collect();
        if let Some((key, _)) = root.entries().iter().find(|(key, _)| !known.contains(&&**key)) {
            let is_worlds = schemars::schema_for!(WorldSpec)
                .get("properties")
                .is_some_and(|keys| keys.get(&**key).is_some());
            let advice = if is_worlds {
                format!("it belongs under [world], as world.{key}")
            } else {
                suggestion(key, &known)
            };
            return Err(Fault::new(format!("unknown key; {advice}")).on_key().under([key]));
        }
        if Kind::all().all(|kind| root.get(kind.name()).is_none()) {
            root.set(&[Kind::ValueIteration.name()], root.with_value(Value::Table(Vec::new())));
        }

        fn optional<'n, T: Deserialize<'n>>(root: &'n Node, key: &str) -> Result<Option<T>, Fault> {
            root.get(key).map(|node| node.read().map_err(|fault| fault.under([key]))).transpose()
        }
        self.description = optional(root, "description")?;
        self.output = optional(root, "output")?.unwrap_or_default();
        if let Some(manifest) = optional::<Manifest>(root, "manifest")? {
            self.maps = Mutex::new(manifest.into_maps()?);
            root.remove(&["manifest"]);
        }
        let Output { values, q_values, curve_points, curve_policy_value } = self.output;
        let (key, problem) = match () {
            _ if curve_points > MOST_CURVE_POINTS => {
                ("curve_points", format!("is over the limit of {MOST_CURVE_POINTS}"))
            }
            _ if q_values && !values => {
                ("q_values", "needs values = true, since they go into values.csv".into())
            }
            _ if curve_policy_value && curve_points == 0 => {
                ("curve_policy_value", "needs curve_points above 0".into())
            }
            _ => return Ok(()),
        };
        Err(Fault::new(problem).under(["output", key]))
    }

    fn count_runs(&mut self) -> Result<(), Error> {
        let axes_where = |test: &dyn Fn(&Axis) -> bool| -> Vec<usize> {
            (0..self.axes.len()).filter(|&at| test(&self.axes[at])).collect()
        };
        let product =
            |axes: &[usize]| axes.iter().map(|&axis| self.axes[axis].len).fold(1, u64::saturating_mul);
        self.world_axes = axes_where(&Axis::is_on_world);
        self.worlds = product(&self.world_axes);

        for kind in Kind::all().filter(|kind| self.document.root.get(kind.name()).is_some()) {
            let mut axes = axes_where(&|axis| axis.path[0] == kind.name());
            let is_seeds = |&axis: &usize| self.axes[axis].path[1..] == ["seeds"];
            axes.sort_by_key(is_seeds);
            let seeds_axis = axes.last().copied().filter(is_seeds).map(|axis| &self.axes[axis]);
            let (mut root, mut seed_totals) = (self.document.root.clone(), vec![0u64]);
            for index in 0..seeds_axis.map_or(1, |axis| axis.len) {
                seeds_axis.inspect(|axis| root.set(&axis.path, axis.value(index)));
                let solver =
                    kind.read(&root, &self.output).map_err(|fault| self.document.explain(&root, &fault))?;
                seed_totals.push(seed_totals[index as usize].saturating_add(solver.runs()));
            }
            let (configurations, cycle) = (product(&axes), seed_totals.len() - 1);
            let runs = (configurations / cycle as u64).saturating_mul(seed_totals[cycle]);
            self.blocks.push(Block {
                kind,
                axes,
                configurations,
                seed_totals,
                first_run: self.runs_per_world,
            });
            self.runs_per_world = self.runs_per_world.saturating_add(runs);
        }

        let runs = self.worlds as f64 * self.runs_per_world as f64;
        if runs <= MOST_RUNS as f64 {
            return Ok(());
        }
        let fault = Fault::new(format!("the sweep has {runs} runs, which is over the limit of {MOST_RUNS}"));
        let seeds = self.blocks.iter().map(|block| (block.seed_totals[1], vec![block.kind.name(), "seeds"]));
        let axes = self.axes.iter().map(|axis| (axis.len, axis.path.iter().map(String::as_str).collect()));
        Err(self.explain(&fault.under(seeds.chain(axes).max().map_or(Vec::new(), |(_, path)| path))))
    }

    fn read_map(&self, file: &str) -> std::io::Result<String> {
        let mut maps = self.maps.lock().expect("reading a map does not panic");
        if !maps.contains_key(file) {
            maps.insert(file.to_owned(), gridworld_core::input::read_text(&self.folder.join(file))?);
        }
        Ok(maps[file].clone())
    }
}
