//! QV-learning (Wiering, 2005), which gridlab does not ship, swept beside Q-learning into `results/qv/`.
//!
//! ```text
//! Q(S, A) += alpha * (R + gamma * V(S') - Q(S, A))
//! V(S)    += beta  * (R + gamma * V(S') - V(S))
//! ```

use gridworld_core::{Table, input::Fraction};
use runner::{Folder, Lab, PlotOptions, Reuse};
use solvers::learn::{Agent, EpsilonGreedy, Estimate, InitialQ, LearningMethod, Schedule};
use solvers::learn::{Stream, TdControl, Transition};
use solvers::registry::{Registration, Registry};

/// The keys of `[qv_learning]`, beside the budget and the seeds.
#[derive(Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct QvLearning {
    alpha: Schedule,
    epsilon: Schedule,
    beta: Option<Fraction>,
}

struct QvAgent {
    control: TdControl<EpsilonGreedy>,
    v: Vec<f64>,
    beta: f64,
}

impl LearningMethod for QvLearning {
    type Agent = QvAgent;

    fn agent(&self, table: &Table, random: &mut Stream) -> QvAgent {
        let exploration = EpsilonGreedy::new(table, self.epsilon);
        let control = TdControl::new(table, InitialQ::default(), self.alpha, exploration, random);
        QvAgent { control, v: vec![0.0; table.states()], beta: self.beta.map_or(0.1, Fraction::get) }
    }
}

impl Agent for QvAgent {
    fn begin_episode(&mut self, _: usize, _: &mut Stream) {
        self.control.begin_episode();
    }

    fn act(&mut self, state: usize, random: &mut Stream) -> usize {
        self.control.act(state, random)
    }

    fn observe(&mut self, step: &Transition, _: &mut Stream) {
        let next = self.v[step.next];
        self.control.learn(step, next);
        self.v[step.state] += self.beta * (step.reward + step.discount * next - self.v[step.state]);
    }

    fn estimate(&self) -> Estimate {
        let mean_v = self.v.iter().sum::<f64>() / self.v.len() as f64;
        Estimate { metrics: vec![mean_v], ..self.control.q.estimate() }
    }
}

const SCENARIO: &str = r#"
world = { generate = { kind = "rooms", size = 15 }, gamma = 0.99, step_reward = -1 }
q_learning = { episodes = 1000, alpha = 0.3, seeds = 30 }
qv_learning = { episodes = 1000, alpha = 0.3, beta = 0.3, seeds = 30 }
sweep.world.slip = [0.1, 0.2, 0.3]
"#;

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut registry = Registry::default();
    registry.add(Registration::learner::<QvLearning>("qv_learning").with_metrics(&["mean_v"]))?;
    let lab = Lab::new(registry, 0)?;
    let scenario = lab.load_text("qv", SCENARIO, &[])?;
    let folder = Folder::of(&scenario, "results");
    lab.sweep(&scenario, &folder, &Reuse::All)?;
    println!("{}", runner::digest(&scenario, &folder)?.join("\n"));
    lab.plot(&lab.results(folder)?, &PlotOptions::default())?;
    Ok(())
}
