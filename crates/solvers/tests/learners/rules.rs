//! Each update rule, replayed by plain code from the steps that it took.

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
    // SARSA chose its second action before the first update, and its third after.
    assert!((first_two(Sarsa, 0.0).1 - 2.4).abs() < 1e-12);
    assert!((first_two(ExpectedSarsa, 0.4).1 - (0.6 * 2.4 + 0.4 * 2.1)).abs() < 1e-12);
    // One table has learned; either it is updated from the other, or the other from it.
    let double = first_two(DoubleQLearning, 0.0);
    assert!(close(double, 2.4, 2.0) || close(double, 2.0, 2.0) || close(double, 2.0, 2.4));
    // The replay in between: 2.4 + 0.5 * (1 + 0.9 * 2.4 - 2.4).
    assert!(close(first_two(DynaQ, 0.0), 2.78, 2.78));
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
