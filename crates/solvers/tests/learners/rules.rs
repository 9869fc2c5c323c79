//! Each update rule, replayed by plain code from the steps that it took.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use solvers::learn::Algorithm::{self, *};
use solvers::learn::{Budget, InitialQ, Schedule, Update};
use solvers::plan::ValueIteration;

use crate::{HAZARD, essence, learner, prepare, traced};

#[test]
fn the_worked_update_gives_0_54() {
    let update = Update { old: 0.5, alpha: 0.1, reward: 0.0, discount: 0.9, next_value: 1.0 };
    assert!((update.new_value() - 0.54).abs() < 1e-15);
}

/// In a lone cell that pays 1 for any action, with every value at 2, alpha 0.5 and gamma 0.9.
#[test]
fn each_rule_makes_its_worked_updates() {
    let (_, environment) = prepare("world = { map = 'S', gamma = 0.9, step_reward = 1 }");
    let first_two = |algorithm, epsilon| {
        let learner = learner(algorithm, Budget::Steps(2), |settings| {
            (settings.alpha, settings.epsilon) = (Schedule::Constant(0.5), Schedule::Constant(epsilon));
            (settings.initial_q, settings.planning_steps) = (InitialQ::Constant(2.0), 1);
        });
        let (steps, _) = traced(&learner, &environment, 1);
        assert!((steps[0].update.unwrap().new_value() - 2.4).abs() < 1e-12, "2 + 0.5 * (1 + 0.9 * 2 - 2)");
        (steps[1].update.unwrap().old, steps[1].update.unwrap().next_value)
    };
    let close =
        |found: (f64, f64), old: f64, next: f64| (found.0 - old).abs() + (found.1 - next).abs() < 1e-12;
    assert!(close(first_two(QLearning, 0.0), 2.4, 2.4));
    assert!((first_two(ExpectedSarsa, 0.4).1 - (0.6 * 2.4 + 0.4 * 2.1)).abs() < 1e-12);
    // The replay in between: 2.4 + 0.5 * (1 + 0.9 * 2.4 - 2.4).
    assert!(close(first_two(DynaQ, 0.0), 2.78, 2.78));
}

/// In the same cell, where the first action is then worth 2.4 and the others 2.
#[test]
fn sarsa_bootstraps_from_its_next_action_even_if_that_is_not_the_best() {
    let (_, environment) = prepare("world = { map = 'S', gamma = 0.9, step_reward = 1 }");
    let learner = learner(Sarsa, Budget::Steps(3), |s| {
        (s.alpha, s.epsilon) = (Schedule::Constant(0.5), Schedule::Constant(1.0));
        s.initial_q = InitialQ::Constant(2.0);
    });
    let second_next_values: Vec<f64> = (0..20)
        .map(|seed| {
            let (steps, _) = traced(&learner, &environment, seed);
            let next_value = steps[1].update.unwrap().next_value;
            assert_eq!(next_value, if steps[2].action == steps[0].action { 2.4 } else { 2.0 });
            next_value
        })
        .collect();
    assert!(second_next_values.contains(&2.0) && second_next_values.contains(&2.4));
}

/// Stream 1 of a seed, and a draw from it of a number below a count.
fn dice(seed: u8) -> (ChaCha8Rng, fn(&mut ChaCha8Rng, usize) -> usize) {
    let mut dice = ChaCha8Rng::from_seed(std::array::from_fn(|at| if at == 0 { seed } else { 0 }));
    dice.set_stream(1);
    (
        dice,
        |dice, count| {
            if count == 1 { 0 } else { ((u128::from(dice.next_u64()) * count as u128) >> 64) as usize }
        },
    )
}

#[test]
fn double_q_learning_replays_exactly() {
    let ((model, environment), (mut dice, below)) = (prepare(HAZARD), dice(6));
    let learner = learner(DoubleQLearning, Budget::Episodes(300), |settings| {
        (settings.alpha, settings.epsilon) = (Schedule::Visits(1.0), Schedule::Constant(0.3));
        (settings.initial_q, settings.max_steps) = (InitialQ::Constant(5.0), Some(9));
    });
    let (mut q, mut visits) = ([[[5.0f64; 4]; 16]; 2], [[[0.0; 4]; 16]; 2]);
    for step in traced(&learner, &environment, 6).0 {
        let (state, action, coin) = (step.state, step.action, dice.next_u32() as usize % 2);
        let mean = |action: usize| (q[0][state][action] + q[1][state][action]) / 2.0;
        assert!(step.choice.unwrap().explored || (0..4).all(|other| mean(other) <= mean(action)));

        let ends = step.outcome.ends();
        let next = if ends { model.table().starts()[0] as usize } else { step.outcome.next(state) };
        let own = q[coin][next];
        let best: Vec<usize> = (0..4).filter(|&action| own.iter().all(|&q| q <= own[action])).collect();
        let next_value = q[1 - coin][next][best[below(&mut dice, best.len())]];
        let target = step.outcome.reward + if ends { 0.0 } else { 0.99 * next_value };
        visits[coin][state][action] += 1.0;
        q[coin][state][action] += 1.0 / visits[coin][state][action] * (target - q[coin][state][action]);
        assert_eq!(step.update.unwrap().new_value(), q[coin][state][action]);
    }
    let means: Vec<f64> = q[0].concat().iter().zip(q[1].concat()).map(|(a, b)| (a + b) / 2.0).collect();
    assert_eq!(learner.learn(&environment, 6).q_values.unwrap()[..60], means[..60]);
}

/// The jump gives some actions dozens of results.
#[test]
fn dyna_q_replays_exactly() {
    let map = format!("SX{}", ".".repeat(40));
    let (_, environment) = prepare(&format!(
        "world = {{ map = '{map}', gamma = 0.9, slip = 0.2 }}\ntiles.X = {{ jump = '.', reward = 1 }}"
    ));
    let learner = learner(DynaQ, Budget::Steps(3000), |s| (s.max_steps, s.planning_steps) = (Some(4), 3));
    let ((steps, learned), (mut dice, below)) = (traced(&learner, &environment, 8), dice(8));
    // For each pair tried, every result that it gave, with equal results side by side.
    let (mut q, mut model) = ([[0.0f64; 4]; 42], Vec::<(_, Vec<_>)>::new());
    let mut update = |(state, action): (usize, usize), (reward, next): (f64, usize)| {
        q[state][action] += 0.1 * (reward + 0.9 * q[next].into_iter().fold(0.0, f64::max) - q[state][action]);
    };
    for step in steps {
        let (pair, result) =
            ((step.state, step.action), (step.outcome.reward, step.outcome.next(step.state)));
        update(pair, result);
        match model.iter_mut().find(|(tried, _)| *tried == pair) {
            Some((_, seen)) => {
                seen.insert(seen.iter().position(|&old| old == result).unwrap_or(seen.len()), result)
            }
            None => model.push((pair, vec![result])),
        }
        for _ in 0..3 {
            let (pair, seen) = &model[below(&mut dice, model.len())];
            let varies = seen.first() != seen.last();
            update(*pair, seen[if varies { below(&mut dice, seen.len()) } else { 0 }]);
        }
    }
    assert!(model.iter().any(|(_, seen)| seen.chunk_by(|a, b| a == b).count() > 32));
    assert_eq!(learned.q_values.unwrap(), q.concat());
}

#[test]
fn plain_replays_reach_the_same_values() {
    for moves in ["moves = 4", "stay = true", "moves = 8", "moves = 8, stay = true"] {
        let (model, environment) = prepare(&HAZARD.replace("slip", &format!("{moves}, slip")));
        let actions = model.table().actions().len();
        for algorithm in [QLearning, Sarsa, ExpectedSarsa] {
            let learner = learner(algorithm, Budget::Episodes(300), |settings| {
                (settings.alpha, settings.epsilon) = (Schedule::Visits(0.7), Schedule::Constant(0.3));
                (settings.initial_q, settings.max_steps) = (InitialQ::Constant(5.0), Some(9));
            });
            let (steps, learned) = traced(&learner, &environment, 4);
            let (mut q, mut visits) = (vec![vec![5.0f64; actions]; 16], vec![vec![0.0f64; actions]; 16]);
            for (at, step) in steps.iter().enumerate() {
                let row = &q[step.outcome.next(step.state)];
                let best = row.iter().copied().fold(f64::MIN, f64::max);
                let next_value = match algorithm {
                    _ if step.outcome.ends() => 0.0,
                    QLearning => best,
                    ExpectedSarsa => 0.7 * best + 0.3 * row.iter().sum::<f64>() / actions as f64,
                    // A truncated episode bootstraps from an action that is never taken.
                    _ if step.truncated => {
                        *row.iter().find(|&&q| (q - step.update.unwrap().next_value).abs() < 1e-9).unwrap()
                    }
                    _ => row[steps[at + 1].action],
                };
                visits[step.state][step.action] += 1.0;
                let old = &mut q[step.state][step.action];
                *old += (step.outcome.reward + 0.99 * next_value - *old)
                    / visits[step.state][step.action].powf(0.7);
            }
            assert!(steps.iter().any(|step| step.truncated) && steps.iter().any(|step| step.outcome.ends()));
            let mut gaps = q
                .concat()
                .into_iter()
                .zip(learned.q_values.unwrap())
                .take(15 * actions)
                .map(|(a, b)| (a - b).abs());
            assert!(gaps.all(|gap| gap < 1e-9), "{algorithm:?}, {moves}");
        }
    }
}

#[test]
fn variants_collapse_to_q_learning() {
    let (_, environment) = prepare(HAZARD);
    let run = |algorithm, epsilon| {
        let learner = learner(algorithm, Budget::Episodes(200), |s| {
            (s.epsilon, s.planning_steps) = (Schedule::Constant(epsilon), 0)
        });
        essence(&learner.learn(&environment, 2))
    };
    assert_eq!(run(ExpectedSarsa, 0.0), run(QLearning, 0.0));
    assert_eq!(run(DynaQ, 0.2), run(QLearning, 0.2));
    assert_ne!(run(ExpectedSarsa, 0.2), run(QLearning, 0.2));
}

#[test]
fn off_policy_rules_find_the_optimum_of_a_slippery_world() {
    let (model, environment) = prepare(&HAZARD.replace("0.99", "0.9"));
    let best = ValueIteration::default().solve(&model).values;
    for algorithm in [QLearning, DoubleQLearning, DynaQ] {
        let learner = learner(algorithm, Budget::Steps(1_000_000), |settings| {
            (settings.alpha, settings.epsilon) = (Schedule::Visits(0.8), Schedule::Constant(1.0));
            settings.planning_steps = 5;
        });
        let learned = learner.learn(&environment, 0);
        assert!(
            learned.values.iter().zip(&best).all(|(a, b)| (a - b).abs() < 1.5),
            "{algorithm:?}: {:?}",
            learned.values
        );
    }
}

#[test]
fn nothing_is_bootstrapped_from_beyond_a_terminal() {
    let (_, environment) = prepare(HAZARD);
    for &algorithm in Algorithm::ALL {
        let learner = learner(algorithm, Budget::Episodes(3000), |settings| {
            (settings.alpha, settings.initial_q) = (Schedule::Visits(1.0), InitialQ::Uniform(0.0, 1.0));
        });
        assert!(
            (0..5).all(|seed| learner
                .learn(&environment, seed)
                .q_values
                .unwrap()
                .iter()
                .all(|&q| q <= 100.0))
        );
    }
}
