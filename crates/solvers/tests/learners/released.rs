//! Stored runs stay valid only while the same settings and seed give the same bits.

use solvers::learn::Schedule::{Constant, Geometric, Linear, Visits};
use solvers::learn::{Algorithm, Budget, InitialQ, Learner, Settings};

use crate::prepare;

/// What version 0.1.0 gave for each of `Algorithm::ALL`, over all the worlds and settings below.
const DIGESTS: [u64; 5] = [
    13094009117519452837,
    10790858747061622699,
    7260906265772460923,
    5366047784805347757,
    4997985619272621551,
];

fn worlds() -> [String; 5] {
    let world = |start: char, rules: &str, hazard: &str| {
        format!(
            "world = {{ map = \"S..X.......\\n..X.G.#..H.\\n.{start}.........\\n...........\", step_reward = -0.04, {rules} }}\n\
             tiles = {{ G = {{ reward = 1, terminal = true }}, H = {{ reward = 1, terminal = true }}, X = {{ {hazard} }} }}"
        )
    };
    [
        world('.', "gamma = 0.99, slip = 0.2", "reward = -0.7"),
        world('S', "gamma = 1, stay = true", "reward = { one_of = [-1.1, 0.3] }"),
        world('.', "gamma = 0.9, slip = 0.3, moves = 8", "jump = '.'"),
        world('S', "gamma = 0.9, slip = 0.1, moves = 8, stay = true", "reward = -0.7"),
        world('.', "gamma = 0, slip = '2/3'", "wind = { towards = 'up', cells = { one_of = [0, 1] } }"),
    ]
}

fn settings() -> [Settings; 4] {
    let (episodes, steps) = (Settings::new(Budget::Episodes(200)), Settings::new(Budget::Steps(3000)));
    let falling = Linear { start: 1.0, end: 0.1, subtract: 0.01 };
    [
        Settings { alpha: Visits(1.0), epsilon: falling, max_steps: Some(15), ..episodes },
        Settings { alpha: Geometric { start: 0.9, end: 0.2, multiply: 0.98 }, epsilon: Visits(0.5), ..steps },
        Settings {
            alpha: Visits(0.8),
            epsilon: Constant(0.3),
            initial_q: InitialQ::Uniform(-1.0, 1.0),
            ..steps
        },
        episodes,
    ]
}

#[test]
fn every_learner_gives_the_bits_that_it_was_released_with() {
    let environments = worlds().map(|world| prepare(&world).1);
    let digest = |&algorithm| {
        let mut text = String::new();
        for (seed, environment) in (0..).zip(&environments) {
            for settings in settings() {
                let run = Learner { algorithm, settings, curve_points: 7 }.learn(environment, seed);
                let (totals, curve) = (run.totals, run.curve.iter());
                let curve: Vec<_> =
                    curve.map(|p| (p.episodes, p.steps, p.mean_return, p.mean_length)).collect();
                let totals = (totals.ended, totals.truncated, totals.steps, totals.reward);
                text += &format!("{:?}", (totals, curve, run.values, run.q_values.unwrap()));
            }
        }
        // FNV-1a.
        text.bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    };
    assert_eq!(Algorithm::ALL.iter().map(digest).collect::<Vec<u64>>(), DIGESTS);
}
