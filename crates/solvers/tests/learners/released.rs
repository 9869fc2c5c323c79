//! Stored runs stay valid only while the same settings and seed give the same bits.

use solvers::learn::Schedule::{Constant, Geometric, Linear, Visits};
use solvers::learn::*;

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

fn fnv_1a(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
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
        fnv_1a(&text)
    };
    assert_eq!(Algorithm::ALL.iter().map(digest).collect::<Vec<u64>>(), DIGESTS);
}

/// Those worlds, one with terrain, and one whose exit and gamma change.
fn more_environments() -> Vec<Environment> {
    let terrain = "world = { map = \"S 2 3 4\\n5 6 7 X\\n9 1 2 G\", gamma = 0.95, slip = 0.1, numbers.step_reward = -0.1 }
                   tiles = { G = { reward = 9, terminal = true }, X = { reward = -7 } }";
    let corridor = |gamma: f64, exit: &str| {
        format!(
            "world = {{ map = 'X.SY.G', gamma = {gamma}, slip = 0.2, step_reward = -0.1 }}
             tiles = {{ X = {{}}, Y = {{}}, G = {{ terminal = true }} }}"
        )
        .replace(
            &format!("{exit} = {{}}"),
            &format!("{exit} = {{ reward = -1, terminal = true, on = 'leave' }}"),
        )
    };
    let later = prepare(&corridor(0.8, "Y")).1.table().clone();
    let changing = prepare(&corridor(0.9, "X")).1.changing(Budget::Episodes(20), later).unwrap();
    worlds()
        .iter()
        .map(String::as_str)
        .chain([terrain])
        .map(|world| prepare(world).1)
        .chain([changing])
        .collect()
}

/// Of a method with these `keys`, in each environment, under two step sizes and both kinds of budget.
fn digest_of<M: LearningMethod + serde::de::DeserializeOwned>(
    environments: &[Environment],
    keys: &str,
) -> u64 {
    let mut text = String::new();
    for (alpha, budget) in [("0.3", Budget::Episodes(60)), (r#"{ "visits": 0.7 }"#, Budget::Steps(1500))] {
        let method: M = serde_json::from_str(&format!(r#"{{ "alpha": {alpha}, {keys} }}"#)).unwrap();
        let training = Training { budget, max_steps: Some(40), curve_points: 7 };
        for (seed, environment) in (0..).zip(environments) {
            let Learned { totals, curve, values, q_values, .. } = method.learn(environment, &training, seed);
            let curve: Vec<_> =
                curve.iter().map(|p| (p.episodes, p.steps, p.mean_return, p.total_reward)).collect();
            text += &format!("{:?}", (totals.updates, totals.saw_reward, curve, values, q_values));
        }
    }
    fnv_1a(&text)
}

#[test]
fn so_do_those_of_version_0_3() {
    type Digest = fn(&[Environment], &str) -> u64;
    let released: [(Digest, &str, u64); _] = [
        (digest_of::<Sarsa>, r#""n": 3"#, 16287243386716864176),
        (digest_of::<Sarsa>, r#""n": "episode", "softmax": 0.5"#, 6486736711849450354),
        (digest_of::<Sarsa>, r#""lambda": 0.8, "traces": "accumulating""#, 6428252819267961059),
        (digest_of::<QLearning>, r#""lambda": 0.9, "epsilon": { "visits": 0.5 }"#, 13249710407313880377),
        (digest_of::<QLearning>, r#""ucb": 1.5"#, 11476990692454155655),
        (digest_of::<ExpectedSarsa>, r#""softmax": { "start": 2.5, "multiply": 0.9 }"#, 1258468192964756583),
        (
            digest_of::<MonteCarlo>,
            r#""epsilon": { "start": 0.9, "end": 0.2, "subtract": 0.05 }"#,
            7159865835407015604,
        ),
        (digest_of::<MonteCarlo>, r#""first_visit": false"#, 15432804154405510008),
        (digest_of::<Td>, r#""policy": "uniform""#, 15473686162668433198),
        (digest_of::<Td>, r#""policy": "uniform", "n": 4"#, 18074031652767953081),
        (digest_of::<Td>, r#""policy": "uniform", "lambda": 0.9"#, 4655513717046001940),
        (digest_of::<DynaQ>, r#""model": "last""#, 7799960044671521534),
        (digest_of::<DynaQ>, r#""bonus": 0.01"#, 1295988827298389777),
        (digest_of::<PrioritizedSweeping>, r#""model": "last""#, 2600574890796786871),
        (digest_of::<PrioritizedSweeping>, r#""model": "counts""#, 13882507018624979823),
        (digest_of::<ActorCritic>, r#""policy_alpha": 0.5"#, 13355505915335057042),
    ];
    let environments = more_environments();
    for (digest, keys, expected) in released {
        assert_eq!(digest(&environments, keys), expected, "{keys}");
    }
}
