//! Curves, lines and maps, and what `plot` does with folders.

use crate::lab::{HAZARD, Lab, mixed};
use crate::svg::Svg;

/// The colour of a chart's first line.
const FIRST: &str = "#0072b2";
const OPEN: &str =
    "world = { map = \"S..\\n...\\n..G\", gamma = 0.9 }\ntiles.G = { reward = 1, terminal = true }\n";

/// How far the first line of a chart falls from its first point to its last, in pixels.
fn fall(svg: &Svg) -> f64 {
    let line = &svg.strokes(FIRST)[0];
    line[line.len() - 1].1 - line[0].1
}

#[test]
fn every_shipped_scenario_plots() {
    let lab = Lab::new("");
    lab.run("sweep scenarios --set output.curve_points=20");
    let written = lab.run("plot results");
    assert!(written.lines().count() > 30 && written.lines().all(|file| Svg::new(lab.read(file)).has(": ")));
    let svg = |file: &str| Svg::new(lab.read(&format!("results/{file}.svg")));
    svg("russell-norvig-3rd/values").says(&["0.71", "row", "column", "wall"]);
    svg("cliff/curves").says(&["sarsa", "optimal policy", "reward per episode", "95%"]);
    svg("random-walk-5/lines-td.alpha").says(&["td n=1", "td n=episode"]);
    svg("windy/curves").says(&["episodes so far"]);
    svg("random-walk-5/curves").says(&["RMS error", "td n=episode alpha=0.04"]);
    svg("russell-norvig-regions/map-value_iteration").says(&[
        "world.slip",
        "world.step_reward",
        "optimal policies",
    ]);
    svg("russell-norvig-policies/lines-world.step_reward").says(&["optimal policy changes"]);
}

#[test]
fn the_default_curve_shows_learning() {
    let lab = Lab::plotted(&format!("{OPEN}q_learning = {{ episodes = 100, seeds = 20 }}"), "");
    assert!(lab.svg("curves").has("steps per episode") && fall(&lab.svg("curves")) > 200.0);

    let lab = Lab::plotted(
        &format!("{OPEN}q_learning = {{ steps = 1000, seeds = 20 }}\noutput.curve_value_error = true"),
        "",
    );
    assert!(lab.svg("curves").has("total reward") && fall(&lab.svg("curves")) < -200.0);
    assert!(fall(&lab.svg("curves-rate")) < -100.0 && fall(&lab.svg("curves-value-error")) > 20.0);
}

#[test]
fn a_change_is_marked_and_moves_the_optimum() {
    let lab = Lab::plotted(
        "world = { map = 'S.G..', gamma = 1, step_reward = -1 }\ntiles.G.terminal = true\nq_learning.episodes = 100\n\
         [[change]]\nafter.episodes = 40\nworld.map = 'S...G'",
        "",
    );
    let svg = lab.svg("curves");
    let (x, [mark, optimum]) = (svg.places("40")[0].0, ["#666", "#222"].map(|colour| svg.strokes(colour)));
    assert!(svg.has("world changes") && mark[0][0].0 == x);
    assert!(optimum[0][1].0 == x && optimum[1][0].0 == x && optimum[0][1].1 < optimum[1][0].1);
}

#[test]
fn a_change_is_marked_where_the_episode_under_way_ends() {
    let scenario = |steps: u32| {
        format!(
            "world = {{ map = 'S..G', gamma = 0.9 }}\ntiles.G.reward = 1\nq_learning = {{ steps = {steps}, max_steps = 1000 }}\n\
             [[change]]\nafter.steps = 300\nworld.map = 'SG..'"
        )
    };
    let svg = Lab::plotted(&scenario(3000), "").svg("curves");
    let thousand = svg.places("1000").into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    assert!((svg.strokes("#666")[0][0].0 - thousand.0).abs() < 5.0);
    assert!(!Lab::plotted(&scenario(600), "").svg("curves").has("world changes"));
}

#[test]
fn convergence_is_straight_on_a_log_scale() {
    // Each sweep changes the value by half as much as the one before.
    let lab = Lab::plotted(
        "world = { map = 'S', gamma = 0.5, step_reward = 1 }\noutput.history = true\n\
         value_iteration = { method = 'synchronous', max_iterations = 12 }",
        "",
    );
    let line = &lab.svg("convergence").strokes(FIRST)[0];
    let drop = (line[11].1 - line[0].1) / 11.0;
    assert!(
        line.len() == 12
            && drop > 20.0
            && line.windows(2).all(|pair| (pair[1].1 - pair[0].1 - drop).abs() < 0.2)
    );
}

#[test]
fn learners_share_an_axis_which_may_be_logarithmic() {
    let learners = "q_learning.episodes = 20\nsarsa.episodes = 20\n[sweep]\n";
    let lab = Lab::plotted(
        &format!("{OPEN}{learners}learners.alpha = {{ from = 0.1, to = 0.4, count = 3, log = true }}"),
        "--metric steps",
    );
    let svg = lab.svg("lines-learners.alpha");
    svg.says(&["q_learning", "sarsa", "learners.alpha (log scale)", "steps by"]);
    let line = &svg.strokes(FIRST)[0];
    assert!((line[0].0 + line[2].0 - 2.0 * line[1].0).abs() < 0.3);

    let lab =
        Lab::plotted(&format!("{OPEN}{learners}q_learning.alpha = [0.1, 0.3]\nsarsa.alpha = [0.2, 0.3]"), "");
    let [first, second] = [FIRST, "#d55e00"].map(|colour| lab.svg("lines-alpha").strokes(colour).remove(0));
    assert!(first[1].0 == second[1].0 && (first[0].0 + first[1].0 - 2.0 * second[0].0).abs() < 0.3);
}

#[test]
fn errors_that_blow_up_do_not_flatten_the_others() {
    let lab = Lab::plotted(
        "world = { map = 'L.........S.........R', gamma = 1, moves = ['left', 'right'] }\n\
         tiles = { L = { reward = -1, terminal = true }, R = { reward = 1, terminal = true } }\n\
         td = { policy = 'uniform', episodes = 10, traces = 'accumulating', seeds = 5 }\n\
         sweep.td = { lambda = [0, 0.4, 1], alpha = [0.05, 0.1, 0.2, 0.4] }",
        "",
    );
    assert!(lab.csv("results/case/summary.csv")[11].number("value_error_mean") > 1e9);
    lab.svg("map-td").says(&["off the scale"]);
    for plot in ["map-td", "lines-td.alpha"] {
        let numbers: Vec<f64> = lab.svg(plot).texts().iter().filter_map(|text| text.parse().ok()).collect();
        assert!(numbers.iter().all(|number| number.abs() <= 1.0), "{plot}: {numbers:?}");
    }
}

#[test]
fn nor_do_their_intervals() {
    // Runs blow up by very different amounts, so the interval of their mean reaches far below 0.
    let lab = Lab::plotted(
        "world = { map = 'L.........S.........R', gamma = 1, moves = ['left', 'right'] }\n\
         tiles = { L = { reward = -1, terminal = true }, R = { reward = 1, terminal = true } }\n\
         td = { policy = 'uniform', episodes = 10, traces = 'accumulating', lambda = 0.9, seeds = 30 }\n\
         sweep.td.alpha = { from = 0, to = 1, step = 0.1 }\noutput.curve_value_error = true",
        "",
    );
    assert!(lab.csv("results/case/summary.csv")[10].number("value_error_mean") > 1e9);
    let numbers: Vec<f64> =
        lab.svg("lines-td.alpha").texts().iter().filter_map(|text| text.parse().ok()).collect();
    assert!(numbers.len() > 5 && numbers.iter().all(|number| (0.0..=1.0).contains(number)), "{numbers:?}");
}

#[test]
fn any_numeric_column_is_a_metric() {
    let lab = Lab::plotted(
        "world = { map = 'S...', gamma = 0.9 }\ntiles.G = { reward = 1, terminal = true }\n\
         sweep.tiles.G.at = [[[0, 1]], [[0, 3]], [[0, 2]]]",
        "--metric expected_steps",
    );
    let svg = lab.svg("lines-tiles.G.at");
    let heights: Vec<f64> = svg.strokes(FIRST)[0].iter().map(|point| point.1).collect();
    assert_eq!(heights, ["1", "3", "2"].map(|tick| svg.places(tick)[0].1));
    for metric in ["p_end_G", "solve_seconds", "regret_median"] {
        lab.run(&format!("plot results --metric {metric}"));
        lab.svg("lines-tiles.G.at").says(&[metric]);
    }
    assert!(lab.fail("plot results --metric status", 2).contains("choose from iterations"));
}

#[test]
fn a_crowded_plot_keeps_every_solver_and_says_what_it_leaves_out() {
    let lab = Lab::plotted(
        &format!(
            "{HAZARD}[value_iteration]\n[q_learning]\nsteps = 400\nseeds = 5\n[sarsa]\nsteps = 400\n[sweep]\n\
             world.slip = [0, 0.1]\nq_learning.alpha = {{ from = 0.01, to = 1, step = 0.01 }}\n[output]\ncurve_points = 20"
        ),
        "",
    );
    let total = |alpha: f64| -> f64 {
        let rows = lab.csv("results/case/curve_summary.csv").into_iter();
        let own = rows.filter(|row| row.text("solver") == "q_learning" && row.number("world.slip") == 0.0);
        own.filter(|row| row.number("q_learning.alpha") == alpha)
            .map(|row| row.number("total_reward_mean"))
            .sum()
    };
    let names = lab.svg("curves").texts();
    let named = names.iter().filter_map(|name| name.strip_prefix("q_learning alpha=")?.parse().ok());
    let totals: Vec<f64> = named.take(5).map(total).collect();
    assert!(totals.is_sorted_by(|a, b| a >= b) && totals[0] > totals[4]);
    lab.svg("curves").says(&["sarsa", "6 of 101 lines are named"]);
    lab.svg("curves-return").says(&["where some run finished no episode"]);
    lab.svg("lines-world.slip").says(&[
        "value_iteration",
        "sarsa",
        "q_learning alpha=1",
        "and start_value by",
    ]);

    lab.run("plot results --where alpha=0.5 --where slip=0.1");
    assert!(lab.svg("curves").has("alpha=0.5") && !lab.svg("curves").has("sarsa"));
    assert!(!lab.path("results/case/lines-world.slip.svg").exists());
    lab.run("sweep case.toml --set q_learning.steps=2 --set sarsa.steps=2");
    assert!(lab.notes("plot results").contains("curves-length.svg is not drawn"));
}

#[test]
fn users_text_is_escaped() {
    let lab = Lab::new("");
    lab.write(
        "<a>&'b.toml",
        mixed().replace("X =", "'<' =").replace(".X", ".<") + "tiles.'<'.reward = [-1, -2]",
    );
    lab.run("sweep \"<a>&'b.toml\"");
    for file in lab.run("plot results --metric mean_return --run 3").lines() {
        assert!(Svg::new(lab.read(file)).texts()[0].starts_with("<a>&'b: "));
    }
    lab.fail("plot scenarios", 2);
    lab.fail("plot results --run 999", 2);
}

#[test]
fn every_axis_has_a_file_of_its_own() {
    let lab = Lab::new(
        "world = { map = 'S★☆aA<>', gamma = 0.5 }\n[sweep.tiles]\n'★'.reward = [1, 2]\n'☆'.reward = [1, 2]\n\
         a.reward = [1, 2]\nA.reward = [1, 2]\n'<'.reward = [1, 2]\n'>'.reward = [1, 2]",
    );
    lab.run("sweep case.toml");
    let written = lab.run("plot results").to_lowercase();
    let lines: std::collections::BTreeSet<&str> =
        written.lines().filter(|file| file.contains("lines-")).collect();
    assert!(lines.len() == 6 && written.contains("lines-tiles.★.reward.svg"), "{written}");
}

#[test]
fn one_bad_folder_does_not_stop_the_others() {
    let lab = Lab::new(HAZARD);
    lab.run("sweep case.toml scenarios/corners.toml");
    lab.run("sweep scenarios/cliff.toml --shard 0/2");
    assert!(
        lab.notes("plot results").contains("cliff has no results yet")
            && lab.path("results/case/values.svg").exists()
    );
    lab.fail("plot results/cliff", 2);

    lab.write("results/case/manifest.toml", &lab.read("results/case/manifest.toml")[..120]);
    std::fs::remove_file(lab.path("results/corners/values.svg")).unwrap();
    assert!(lab.fail("plot results/case", 2).contains("manifest.toml is damaged"));
    assert!(
        lab.fail("plot results", 1).contains("damaged") && lab.path("results/corners/values.svg").exists()
    );
    assert!(lab.fail("plot scenarios/cliff.toml", 2).contains("such as results/cliff"));
}
