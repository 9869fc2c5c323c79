//! Each rule of movement and reward, against outcomes worked out by hand.

use gridworld_core::{Action, Action::*, ActionSet, Table, World};

fn world(map: &str, rules: &str, tiles: &str) -> World {
    World::from_toml(&format!("[world]\nmap = '''\n{map}'''\ngamma = 1\n{rules}\n[tiles]\n{tiles}")).unwrap()
}

/// Each outcome as `chance row,col reward`, with `!` if it ends the episode.
fn outcomes(world: &World, (row, column): (usize, usize), action: Action) -> String {
    let (table, state) = (world.table(), world.state_at(row, column).unwrap());
    let index = table.actions().iter().position(|&known| known == action).unwrap();
    let describe = |outcome: &gridworld_core::Outcome| {
        let (next, chance) = (outcome.next(state), (outcome.probability * 1e9).round() / 1e9);
        let end = if outcome.ends() { "!" } else { "" };
        let (row, column) = world.coordinates(next);
        format!("{chance} {row},{column} {}{end}", outcome.reward)
    };
    table.row(state).outcomes(index).iter().map(describe).collect::<Vec<_>>().join("; ")
}

const OPEN: &str = "...\n...\n...";

#[test]
fn slips_turn_by_one_direction_of_the_move_set() {
    let slip = "slip = { forward = 0.4, left = 0.3, right = 0.15, back = 0.1, stay = 0.05 }\nstay = true";
    let (four, eight) = (world(OPEN, slip, ""), world(OPEN, &format!("{slip}\nmoves = 8"), ""));
    assert_eq!(outcomes(&four, (1, 1), Up), "0.4 0,1 0; 0.3 1,0 0; 0.15 1,2 0; 0.1 2,1 0; 0.05 1,1 0");
    assert_eq!(outcomes(&eight, (1, 1), Right), "0.4 1,2 0; 0.3 0,2 0; 0.15 2,2 0; 0.1 1,0 0; 0.05 1,1 0");
    assert_eq!(outcomes(&four, (1, 1), Stay), "1 1,1 0");
}

#[test]
fn a_tile_has_its_own_slip_for_moves_that_start_on_it() {
    let world = world(".I.", "", "I = { slip = { forward = '2/3', back = '1/3' } }");
    assert_eq!(outcomes(&world, (0, 0), Right), "1 0,1 0");
    assert_eq!(outcomes(&world, (0, 1), Right), "0.666666667 0,2 0; 0.333333333 0,0 0");
}

#[test]
fn a_blocked_move_enters_its_own_cell_again() {
    let rules = "step_reward = -1\nbump_reward = -10\nstay = true\nbarriers = [[[1, 0], [0, 0]]]";
    let world = world("X#\n..", rules, "X = { reward = -5 }");
    for action in [Up, Right, Down] {
        assert_eq!(outcomes(&world, (0, 0), action), "1 0,0 -15");
    }
    assert_eq!(outcomes(&world, (0, 0), Stay), "1 0,0 -5");
    assert_eq!(outcomes(&world, (1, 0), Up), "1 1,0 -11");
}

#[test]
fn diagonals_cost_more_and_respect_corners() {
    let rules = "moves = 8\nstep_reward = -1\ndiagonal_cost = 1.5";
    assert_eq!(outcomes(&world(OPEN, rules, ""), (1, 1), UpLeft), "1 0,0 -1.5");
    assert_eq!(outcomes(&world(".#\n..", rules, ""), (0, 0), DownRight), "1 0,0 -1.5");
    assert_eq!(
        outcomes(&world(".#\n#.", &format!("{rules}\ncut_corners = true"), ""), (0, 0), DownRight),
        "1 1,1 -1.5"
    );
    let fence = format!("{rules}\ncut_corners = true\nbarriers = [[[0, 0], [0, 1]], [[1, 0], [1, 1]]]");
    assert_eq!(outcomes(&world("..\n..", &fence, ""), (0, 0), DownRight), "1 0,0 -1.5");
}

#[test]
fn triggers_fire_on_entering_or_leaving() {
    let tiles = "A = { reward = 2, on = 'leave' }\nB = { reward = 3, terminal = true }\nC = { reward = 7, terminal = true, on = 'leave' }";
    let world = world("CAB", "step_reward = -1", tiles);
    assert_eq!(outcomes(&world, (0, 1), Right), "1 0,2 5!");
    assert_eq!(outcomes(&world, (0, 1), Left), "1 0,0 2");
    assert_eq!(outcomes(&world, (0, 0), Up), "1 0,0 7!");
    assert!(!world.table().is_active(2) && !world.table().row(0).has_choice());
}

#[test]
fn a_jump_lands_uniformly_without_triggering() {
    let world = world("a.Ja", "step_reward = -1", "J = { jump = 'a' }\na = { reward = 9 }");
    assert_eq!(outcomes(&world, (0, 1), Right), "0.5 0,0 -1; 0.5 0,3 -1");
    assert!(!world.table().exists(2));
}

/// A row of `landings` floor cells after a start and a trapdoor.
fn trapdoor(landings: usize) -> Table {
    world(&format!("SX{}", ".".repeat(landings)), "", "X = { jump = '.', reward = -3 }").table()
}

#[test]
fn a_wide_jump_is_one_outcome_to_a_chance_node() {
    let (narrow, wide) = (trapdoor(32), trapdoor(33));
    assert!(narrow.chance_nodes().is_empty());
    assert_eq!((wide.states(), wide.chance_nodes()), (35, 35..36));
    assert_eq!(wide.landings(35), Vec::from_iter(2..35));
    let [outcome] = wide.row(0).outcomes(3) else { panic!("one outcome") };
    assert_eq!(
        (outcome.next(0), outcome.probability, outcome.reward, outcome.ends()),
        (35, 1.0, -3.0, false)
    );

    for (table, count) in [(&narrow, 32), (&wide, 33)] {
        let spelled = table.spelled_out(table.row(0).outcomes(3));
        let expected = (2..2 + count).map(|landing| (landing, 1.0 / count as f64, -3.0));
        assert!(spelled.map(|outcome| (outcome.next(0), outcome.probability, outcome.reward)).eq(expected));
    }
    let mut values: Vec<f64> = (0..36).map(f64::from).collect();
    wide.average_landings(&mut values);
    assert_eq!(values[35], 18.0);
}

#[test]
fn a_table_grows_with_jumps_plus_landings() {
    let scenario =
        "world = { gamma = 1, slip = 0.2, generate = { kind = 'open', size = 512, hazards = 0.5 } }";
    let table = World::from_toml(&format!("{scenario}\ntiles.X.jump = '.'")).unwrap().table();
    assert_eq!(table.chance_nodes().len(), 1);
    assert!(table.landings(table.states()).len() > 100_000);
    assert!(table.outcomes_by_action().flatten().count() < 1000);
}

#[test]
fn cells_and_states_correspond() {
    let world = world("...\n.#.", "", "");
    assert_eq!((world.states(), world.coordinates(5), world.state_at(1, 1)), (6, (1, 2), Some(4)));
    assert_eq!((world.state_at(2, 0), world.state_at(0, 3)), (None, None));
}

#[test]
fn a_drawn_policy_has_one_action_wherever_the_agent_acts() {
    let world = world(".#.\n.GE", "stay = true", "G.terminal = true\nE = { terminal = true, on = 'leave' }");
    let drawn = world.read_policy("v#o\n→GE").unwrap();
    assert_eq!(*drawn, [1 << 1, 0, 1 << 4, 1 << 3, 0, 1].map(ActionSet));
    assert_eq!(world.uniform_policy(), world.table().uniform_policy());
    assert!(world.read_policy("v#?\n→GE").unwrap_err().to_string().starts_with("[0, 2] needs one of"));
}

#[test]
fn a_strong_wind_stops_at_the_first_obstacle() {
    let tiles = "W = { wind = { towards = 'left', cells = { one_of = [1e9, -1e9] } } }";
    let world = world(".#..W...", "barriers = [[[0, 6], [0, 7]]]", tiles);
    assert_eq!(outcomes(&world, (0, 4), Up), "0.5 0,2 0; 0.5 0,6 0");
}

#[test]
fn wind_adds_to_the_move_and_stops_at_walls() {
    let tiles = "W = { wind = { towards = 'up', cells = 2 } }\nX = { reward = -9, terminal = true }";
    let world = world("..W\n#X.\n...\nWW.", "bump_reward = -1", tiles);
    assert_eq!(outcomes(&world, (3, 1), Up), "1 0,1 0");
    assert_eq!(outcomes(&world, (3, 1), Down), "1 2,1 0");
    assert_eq!(outcomes(&world, (3, 0), Right), "1 1,1 -9!");
    assert_eq!(outcomes(&world, (3, 0), Up), "1 2,0 0");
    assert_eq!(outcomes(&world, (0, 2), Right), "1 0,2 0");
}

#[test]
fn wind_carries_a_move_round_a_wall_but_never_through_one() {
    let tiles = "W = { wind = { towards = 'up', cells = 1 } }";
    assert_eq!(outcomes(&world("..\nW#", "bump_reward = -1", tiles), (1, 0), Right), "1 0,1 0");
    assert_eq!(outcomes(&world("#.\nW#", "bump_reward = -1", tiles), (1, 0), Right), "1 1,0 -1");
}

#[test]
fn each_value_of_a_random_reward_is_an_outcome() {
    let world = world("..", "step_reward = { one_of = [-12, 10, 4], weights = [3, 1, 0] }", "");
    assert_eq!(outcomes(&world, (0, 0), Right), "0.75 0,1 -12; 0.25 0,1 10");
}

#[test]
fn a_start_placed_with_at_shares_its_cell() {
    let world = world(
        "SX.",
        "",
        "X = { reward = -5 }\nS = { at = [[0, 1]] }\ngoal = { terminal = true, at = [[0, 2]] }",
    );
    assert_eq!(world.starts(), [0, 1]);
    assert_eq!(outcomes(&world, (0, 0), Right), "1 0,1 -5");
    assert_eq!(outcomes(&world, (0, 1), Right), "1 0,2 0!");
}

fn generated(kind: &str, size: &str, density: f64, seed: u64) -> World {
    let density = if kind == "open" { 0.0 } else { density };
    let generator = format!("{{ kind = '{kind}', size = {size}, density = {density}, seed = {seed} }}");
    World::from_toml(&format!("world = {{ gamma = 1, generate = {generator} }}")).unwrap()
}

#[test]
fn every_generator_joins_its_start_to_its_goal() {
    for kind in ["open", "cluttered", "maze", "rooms", "frozen_lake"] {
        for (seed, size) in
            ["2", "[1, 9]", "[17, 1]", "8", "9", "[16, 31]", "40"].into_iter().cycle().take(42).enumerate()
        {
            let table = generated(kind, size, [0.0, 0.3, 0.6, 1.0][seed % 4], seed as u64).table();
            let (mut reached, mut won) = (vec![0], false);
            for at in 0.. {
                let Some(&state) = reached.get(at) else { break };
                for outcome in table.row(state).all_outcomes() {
                    won |= outcome.reward == 1.0;
                    reached.extend((!reached.contains(&outcome.next(state))).then_some(outcome.next(state)));
                }
            }
            assert!(won && table.starts() == [0], "{kind} {size} {seed}");
        }
    }
}

#[test]
fn a_perfect_maze_has_one_path_between_any_two_cells() {
    let table = generated("maze", "21", 1.0, 3).table();
    let cells = (0..table.states()).filter(|&state| table.exists(state)).count();
    // A tree on 11 x 11 chambers has one door fewer than chambers.
    assert_eq!(cells, 121 + 120);
}

#[test]
fn alike_cells_share_their_rows() {
    assert!(generated("cluttered", "300", 0.2, 0).table().rows().len() < 30);
}

/// Users' scenarios name a map by its seed, so these must never change.
#[test]
fn a_seed_always_draws_the_same_map() {
    let drawn = ["cluttered", "maze", "rooms", "frozen_lake"].map(|kind| {
        let world = generated(kind, "[9, 9]", 0.4, 1);
        (0..81).map(|state| world.cell(state).tile).collect::<String>()
    });
    assert_eq!(
        drawn,
        [
            "S..##..#..#.###......##..#..#..........#.#.#....#......#.##..##.####..#.#.#.##..G",
            "S..#......#.#.#.#..#...#....#.#.#.##.....#.#..#.###.#........#..#.#.###.........G",
            "S......#........#.................#........#........#........#.###.####.........G",
            "S..HH..H..H.HHH......HH..H..H..........H.H.H....H......H.HH..HH.HHHH..H.H.H.HH..G"
        ]
    );
}
