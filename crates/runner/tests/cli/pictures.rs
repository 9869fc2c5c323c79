//! `values.svg` and `q-values.svg`, on each kind of world.

use crate::lab::{HAZARD, Lab};
use crate::svg::{Point, Svg};

const ROUTE: &str = "#ff9500";
const INK: &str = "#000000";

/// The row and column at a point of a lone grid, by its rulers.
fn cell_at(svg: &Svg, (x, y): Point) -> (i32, i32) {
    // The rulers' labels come before the colour bar's: first the column's, then the row's.
    let [zero, one] = ["0", "1"].map(|label| svg.places(label));
    let side = one[0].0 - zero[0].0;
    (((y - zero[1].1) / side).round() as i32, ((x - zero[0].0) / side).round() as i32)
}

/// The corners of the first `stretches` of the route. Later strokes of its colour are the key's.
fn route(svg: &Svg, stretches: usize) -> Vec<Vec<(i32, i32)>> {
    let corners = |stroke: &Vec<Point>| stroke.iter().map(|&point| cell_at(svg, point)).collect();
    svg.strokes(ROUTE).iter().take(stretches).map(corners).collect()
}

#[test]
fn the_route_goes_round_the_hazard_and_on_across_what_is_held() {
    let lab = Lab::plotted(
        "world = { map = \"S.X.\\n#..G\", gamma = 1, step_reward = -1, slip = 0.1 }\n\
         tiles = { X = { reward = -9, terminal = true }, G = { terminal = true } }",
        "",
    );
    assert_eq!(route(&lab.svg("values"), 1), [[(0, 0), (0, 1), (1, 1), (1, 3)]]);

    let lab = Lab::plotted(
        "world = { map = \"SDG\\nK##\", gamma = 1, step_reward = -1 }\n\
         tiles = { K.item = true, D.needs = ['K'], G.terminal = true }",
        "",
    );
    let before = lab.svg("values");
    assert_eq!(route(&before, 2), [vec![(0, 0), (1, 0)], vec![(1, 0), (0, 0), (0, 2)]]);
    before.says(&["-4.00", "K: an item", "D: a shut door"]);
    lab.run("plot results/case --held 1");
    lab.svg("values").says(&["-3.00", "-2.00", "-1.00", "D: an open door", "Holding K [1, 0]"]);
    assert!(lab.fail("plot results/case --held 2", 2).contains("from 0 to 1"));
}

#[test]
fn a_learner_that_learned_nothing_has_every_arrow_and_no_route() {
    let lab = Lab::plotted(
        "world = { map = \"S..\\n..G\", gamma = 0.9 }\ntiles.G = { reward = 1, terminal = true }\n\
         q_learning.steps = 1",
        "",
    );
    let svg = lab.svg("values");
    // A shaft and a head for each of four actions in five cells.
    assert_eq!((svg.strokes(INK).len(), svg.strokes(ROUTE).len()), (2 * 4 * 5, 0));
    svg.says(&["prefers no action"]);
}

#[test]
fn tiles_show_what_they_do() {
    let lab = Lab::plotted(
        "world = { map = 'HS.WJX.G', gamma = 0.9 }\n[tiles]\nG = { reward = 7, terminal = true }\nH.terminal = true\n\
         W.wind = { towards = 'left', cells = 2 }\nJ = { jump = 'S', on = 'leave' }\nX.reward = -3",
        "",
    );
    let svg = lab.svg("values");
    svg.says(&["G: ends, pays 7", "+7", "H: ends", "W: wind left 2", "J: jumps to S", "X: pays -3"]);
    let [goal, hole] = ["G", "H"].map(|name| svg.fill_at(svg.places(name)[0]));
    assert_eq!([&*goal, &*hole], ["#009e73", "#c8401e"]);
    let arc = &svg.strokes("#ffffff")[0];
    let [from, to] = ["J", "S"].map(|name| svg.places(name)[0].0);
    assert!((arc[0].0 - arc[arc.len() - 1].0 - (from - to)).abs() < 0.2);
}

#[test]
fn each_triangle_has_the_value_of_its_action() {
    let lab = Lab::plotted(
        &format!("{}[output]\nq_values = true", HAZARD.replace("gamma", "slip = 0.1\ngamma")),
        "",
    );
    let (svg, row) = (lab.svg("q-values"), &lab.csv("results/case/values.csv")[10]);
    let [up, down, left, right] = ["up", "down", "left", "right"].map(|action| {
        let places = svg.places(&format!("{:.2}", row.number(&format!("q_{action}"))));
        places.into_iter().find(|&place| cell_at(&svg, place) == (2, 2)).unwrap()
    });
    assert!(up.1 < left.1 && left.1 < down.1 && left.0 < up.0 && up.0 < right.0);
}

#[test]
fn runs_stand_side_by_side() {
    let lab = Lab::plotted(
        "world = { map = 'S..G', gamma = 0.5 }\ntiles.G = { reward = 8, terminal = true }\n\
         value_iteration.method = 'synchronous'\nq_learning = { episodes = 5, seeds = 20 }\n\
         sweep.value_iteration.max_iterations = [1, 2, 3]",
        "--where solver=value_iteration",
    );
    let counts = || ["8.00", "4.00", "2.00"].map(|value| lab.svg("values").places(value).len());
    assert_eq!(counts(), [3, 2, 1]);
    lab.svg("values").says(&["runs 0, 1, 2: value_iteration", "max_iterations=2"]);
    lab.run("plot results --run 1 --run 0");
    assert_eq!(counts(), [2, 1, 0]);
    lab.run("plot results --where solver=q_learning");
    lab.svg("values").says(&["run 3: q_learning seed=0", "Only 1 of the 20 runs"]);
    assert!(lab.fail("plot results --run 0,1,2,3,4,5,6,7,8,9,10,11,12", 2).contains("limit of 12"));
}

#[test]
fn terrain_gets_a_panel_of_its_own() {
    let lab = Lab::plotted(
        "world = { map = 'S 3 25 G', numbers.step_reward = -1, step_reward = -1, gamma = 1 }\ntiles.G.terminal = true",
        "",
    );
    lab.svg("values").says(&["terrain", "step reward", "-29.00"]);
    assert!(!lab.svg("values").places("-3").is_empty());
}

#[test]
fn a_table_is_a_list() {
    let lab = Lab::new("world = { table = 't.csv', starts = [0], gamma = 1 }\noutput.q_values = true");
    lab.write(
        "t.csv",
        "state,action,next_state,probability,reward,terminal\n0,a|<b>,1,1,1,false\n0,-1,2,1,0,true\n\
         1,a|<b>,2,1,0,true\n1,-1,2,1,5,true\n",
    );
    lab.run("sweep case.toml");
    lab.run("plot results");
    let svg = lab.svg("values");
    for (value, action) in [("6.00", "a|<b>"), ("5.00", "-1")] {
        assert_eq!(svg.places(value)[0].1, svg.places(action)[0].1);
    }
    assert_eq!(lab.svg("q-values").places("0.00").len(), 2);
}

#[test]
fn thin_walls_survive_and_solid_margins_go() {
    // An open square with one wall down it, inside a margin of 100 cells.
    let row = |row: usize| -> String {
        let is_open = |column| (100..1100).contains(&row) && (100..1100).contains(&column) && column != 601;
        (0..1200).map(|column| if is_open(column) { '.' } else { '#' }).chain(['\n']).collect()
    };
    let lab = Lab::new("world = { file = 'map.txt', gamma = 0 }");
    lab.write("map.txt", (0..1200).map(row).collect::<String>());
    lab.run("sweep case.toml");
    lab.run("plot results");
    let (pixels, drawn_width) = lab.svg("values").image();
    assert!(pixels.len() == 501 && drawn_width >= 501.0);
    let dark = |row: &Vec<u8>| (0..501).filter(|&column| row[column] < 128).collect::<Vec<_>>();
    assert!(pixels[1..500].iter().all(|row| dark(row) == [0, 251, 500]));
}

#[test]
fn a_million_cells_make_a_small_file() {
    let lab = Lab::plotted(
        "world = { generate = { kind = 'cluttered', size = 1000 }, gamma = 1, step_reward = -1 }",
        "",
    );
    assert!(lab.read("results/case/values.svg").len() < 400_000 && lab.svg("values").places("G").len() == 1);
}

#[test]
fn a_planner_that_is_stopped_early_has_no_route_until_its_values_reach_the_start() {
    let lab = Lab::plotted(
        "world = { map = \"S...\\n...G\", gamma = 0.9 }\ntiles.G = { reward = 1, terminal = true }\n\
         value_iteration.method = 'synchronous'\nsweep.value_iteration.max_iterations = [2, 3]",
        "",
    );
    assert!(lab.svg("values").strokes(ROUTE).is_empty());
    assert!(lab.run("show case.toml").contains("There is no likeliest route"));
    assert!(lab.run("show case.toml --run 1").contains("It ends at [1, 3]"));
}

#[test]
fn a_step_that_only_a_slip_makes_is_marked() {
    let case = |slip: &str| {
        format!(
            "world = {{ map = 'SG', gamma = 0.9, slip = '{slip}' }}\ntiles.G = {{ reward = 1, terminal = true }}\n\
             policy_evaluation.policy = 'up'"
        )
    };
    let lab = Lab::plotted(&case("1/5"), "");
    lab.svg("values").says(&["where it mostly stays put"]);
    assert!(lab.run("show case.toml").contains("up (mostly stays put)"));
    // On slippery ice, that is how every policy moves.
    assert!(!Lab::new(&case("2/3")).run("show case.toml").contains("stays put"));
}

#[test]
fn an_exit_shows_what_a_learner_makes_of_it_and_a_run_without_action_values_is_named() {
    let lab = Lab::plotted(
        "world = { map = 'SG', gamma = 0.9 }\ntiles.G = { reward = 1, terminal = true, on = 'leave' }\n\
         learners = { episodes = 2, alpha = 0.5 }\nq_learning = {}\nactor_critic = {}\noutput.q_values = true",
        "--run 0,1",
    );
    lab.svg("values").says(&["G +1", "V = 0.75"]);
    lab.svg("q-values").says(&["V = 0.75", "actor_critic keeps no action values"]);
}
