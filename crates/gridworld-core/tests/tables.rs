//! Tables built from a list of outcomes, and policies.

use gridworld_core::TableError::*;
use gridworld_core::{Action, ActionSet, Policy, Table, TableBuilder, TableEntry, TableError, Target, World};

const STAY: TableEntry<'_> =
    TableEntry { state: 0, action: 0, next: 0, probability: 1.0, reward: 0.0, ending: None };

fn build(actions: &[&str], entries: &[TableEntry<'_>], starts: &[usize]) -> Result<Table, TableError> {
    let mut builder = TableBuilder::new(0.9, actions.iter().copied())?;
    entries.iter().try_for_each(|&entry| builder.add(entry))?;
    starts.iter().try_for_each(|&state| builder.start(state))?;
    builder.build()
}

#[test]
fn entries_may_come_in_any_order() {
    let entries = [
        TableEntry { state: 1, action: 1, next: 3, reward: 5.0, ending: Some("won"), ..STAY },
        TableEntry { action: 1, next: 1, probability: 0.25, ..STAY },
        TableEntry { state: 1, next: 0, ending: Some("lost"), ..STAY },
        TableEntry { action: 1, next: 2, probability: 0.0, ..STAY },
        TableEntry { action: 1, probability: 0.75, ..STAY },
        STAY,
    ];
    let table = build(&["rest", "right"], &entries, &[1, 0, 1]).unwrap();
    assert_eq!(table.actions(), [Action::Other(0), Action::Right]);
    assert!(table.action_names().eq(["rest", "right"]));
    assert_eq!((table.starts(), table.endings()), (&[0, 1][..], &["won".to_owned(), "lost".to_owned()][..]));
    let kinds = [0, 1, 2, 3].map(|state| (table.exists(state), table.is_active(state)));
    assert_eq!(kinds, [(true, true), (true, true), (false, false), (true, false)]);
    let [swim, slip] = table.row(0).outcomes(1) else { panic!("two possible outcomes") };
    assert_eq!((swim.next(0), swim.probability, slip.target), (1, 0.25, Target::HERE));
    assert_eq!(table.row(1).outcomes(0)[0].ending, Some(1));
}

#[test]
fn a_world_entered_outcome_by_outcome_gives_its_table_again() {
    let world = World::from_toml(
        "world = { gamma = 0.9, slip = 0.5, moves = 8, generate = { kind = 'frozen_lake', size = 9 } }",
    );
    let table = world.unwrap().table();
    let entries = |table: &Table, state, action| -> Vec<_> {
        let outcomes = table.row(state).outcomes(action).iter();
        let ending = |ending: u16| table.endings()[usize::from(ending)].clone();
        outcomes.map(|o| (o.next(state), o.probability, o.reward, o.ending.map(ending))).collect()
    };
    let pairs = (0..81).flat_map(|state| (0..8).map(move |action| (state, action)));
    let mut builder = TableBuilder::new(table.gamma(), table.action_names()).unwrap();
    for (state, action) in pairs.clone().rev() {
        for (next, probability, reward, ending) in entries(&table, state, action) {
            builder
                .add(TableEntry { state, action, next, probability, reward, ending: ending.as_deref() })
                .unwrap();
        }
    }
    let built = builder.build().unwrap();
    assert_eq!(built.actions(), table.actions());
    for (state, action) in pairs {
        assert_eq!(entries(&built, state, action), entries(&table, state, action));
    }
}

#[test]
fn alike_states_share_a_row() {
    let step = |state| TableEntry { state, next: state + 1, ending: (state == 999).then_some("end"), ..STAY };
    let table = build(&["on"], &Vec::from_iter((0..1000).map(step)), &[]).unwrap();
    assert!((0..999).all(|state| table.row_id(state) == table.row_id(0)));
    assert_ne!(table.row_id(999), table.row_id(0));
}

#[test]
fn sixteen_actions_fit() {
    let names: Vec<String> = (0..17).map(|action| format!("a{action}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let entries: Vec<_> = (0..16).map(|action| TableEntry { action, ..STAY }).collect();
    let table = build(&names[..16], &entries, &[]).unwrap();
    assert!(table.actions_in(0).iter().eq(0..16));
    assert_eq!(table.action_name(table.actions()[15]), "a15");
    assert_eq!(build(&names, &entries, &[]).unwrap_err(), ActionCount { count: 17 });
}

#[test]
fn probabilities_that_nearly_sum_to_one_are_scaled() {
    let table = build(&["a"], &[TableEntry { probability: 0.3333333333, ..STAY }; 3], &[]).unwrap();
    let sum: f64 = table.row(0).outcomes(0).iter().map(|outcome| outcome.probability).sum();
    assert!((sum - 1.0).abs() <= f64::EPSILON);
}

#[test]
fn a_bad_table_is_refused_with_its_cause() {
    let (state, action, infinity) = (0, || "a".to_owned(), f64::INFINITY);
    let cases = [
        (TableEntry { probability: 0.5, ..STAY }, Sum { state, action: action(), sum: 0.5 }),
        (
            TableEntry { probability: -1.0, ..STAY },
            Probability { state, action: action(), probability: -1.0 },
        ),
        (TableEntry { reward: infinity, ..STAY }, Reward { state, action: action(), reward: infinity }),
        (TableEntry { next: 4, ..STAY }, LeadsNowhere { state, action: action(), next: 4 }),
        (TableEntry { action: 1, ..STAY }, UnknownAction { state, action: 1 }),
        (TableEntry { next: usize::MAX, ..STAY }, Limit { what: "states", limit: 1 << 25 }),
    ];
    for (entry, error) in cases {
        assert_eq!(build(&["a"], &[entry], &[]).unwrap_err(), error);
    }
    assert!(matches!(build(&["a"], &[TableEntry { reward: f64::NAN, ..STAY }], &[]), Err(Reward { .. })));
    assert_eq!(build(&["a"], &[STAY], &[1]).unwrap_err(), IdleStart { state: 1 });
    assert_eq!(build(&["a"], &[], &[]).unwrap_err(), Empty);
    assert_eq!(build(&["a", "a"], &[], &[]).unwrap_err(), ActionName { name: action() });
    assert_eq!(TableBuilder::new(1.5, ["a"]).unwrap_err(), Gamma { gamma: 1.5 });
    for (given, missing) in [(0, "b"), (1, "a")] {
        let error = build(&["a", "b"], &[TableEntry { action: given, ..STAY }], &[]).unwrap_err();
        assert_eq!(error, MissingAction { state, action: missing.into() });
        assert!(error.to_string().starts_with(&format!("state 0, action `{missing}`: ")));
    }
    let names: Vec<String> = (0..257).map(|ending| ending.to_string()).collect();
    let endings: Vec<_> = names.iter().map(|name| TableEntry { ending: Some(name), ..STAY }).collect();
    assert_eq!(build(&["a"], &endings, &[]).unwrap_err(), Limit { what: "endings", limit: 256 });
}

#[test]
fn weights_become_chances() {
    let policy = Policy::weighted(3, vec![1.0, 0.0, 3.0, 0.0, 0.0, 0.0, f64::MAX, f64::MAX, 0.0]).unwrap();
    assert_eq!(*policy, [ActionSet(0b101), ActionSet::EMPTY, ActionSet(0b011)]);
    let chances = [0, 1, 2].map(|state| policy.chances(state).collect::<Vec<_>>());
    assert_eq!(chances, [vec![(0, 0.25), (2, 0.75)], vec![], vec![(0, 0.5), (1, 0.5)]]);
    let tiny = Policy::weighted(2, vec![5e-324, 1.5e-323]).unwrap();
    assert_eq!(tiny.weights(), Some(&[0.25, 0.75][..]));
    for weights in [vec![1.0, -1.0], vec![1.0, f64::NAN], vec![1.0, f64::INFINITY], vec![1.0]] {
        assert_eq!(Policy::weighted(2, weights), None);
    }
}

#[test]
fn a_policy_without_weights_is_uniform_over_its_sets() {
    let policy = Policy::from(vec![ActionSet(0b1010), ActionSet::EMPTY]);
    assert!(policy.weights().is_none() && policy.chances(0).eq([(1, 0.5), (3, 0.5)]));
    assert_eq!(policy.chances(1).count(), 0);
}
