//! A manifest gives the very runs that wrote it.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use runner::{Folder, Lab, Reuse};
use solvers::registry::Registry;

/// Lists, ranges and lists of tables, on the world, on awkward tiles and on solvers.
fn axes() -> impl Strategy<Value = Vec<String>> {
    let numbers = [
        "[0.25, '1/3']",
        "{ from = 0.1, to = 0.2, step = 0.1 }",
        "{ from = 0.01, to = 1, count = 2, log = true }",
    ];
    let paths = [
        "world.gamma",
        "tiles.'\"'.reward",
        "tiles.'.'.reward",
        "tiles.'\\'.reward",
        "tiles.\"'\".slip",
        "tiles.step.reward",
        "sarsa.alpha",
    ];
    let others = vec![
        "world.slip = [{ forward = 0.5, left = 0.5 }, { back = 0.5, forward = 0.5 }]",
        "tiles.G = [{ reward = { one_of = [1, 2] }, terminal = true }, { terminal = true }]",
        "sarsa.epsilon = [{ visits = 1 }, 0.5]",
        "sarsa.seeds = [2, [7]]",
        "world.barriers = [[], [[[0, 0], [0, 1]]]]",
    ];
    let numeric = (subsequence(paths.to_vec(), 0..4), prop::collection::vec(select(numbers.to_vec()), 4));
    let lines = (numeric, subsequence(others, 0..3)).prop_map(|((paths, values), others)| {
        let numeric = paths.iter().zip(values).map(|(path, values)| format!("{path} = {values}"));
        numeric.chain(others.into_iter().map(String::from)).collect::<Vec<_>>()
    });
    lines.prop_shuffle()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_manifest_repeats_its_sweep(axes in axes(), overridden in 0..3usize) {
        // The last axes come from overrides, which are not regrouped as the keys of a table are.
        let (written, set) = axes.split_at(axes.len().saturating_sub(overridden));
        // In an override, single quotes are part of a name unless they hold a double one.
        let is_plain = |line: &&String| !line.contains('\\') && !line.contains("'.'");
        let text = format!(
            "[world]\nmap = '''S\"\\'..G'''\ngamma = 0.9\n[tiles]\nG = {{ terminal = true }}\n'\"' = {{}}\n'\\' = {{}}\n\"'\" = {{}}\n\
             step = {{ at = [[0, 4]] }}\n[value_iteration]\n[sarsa]\nsteps = 20\n[output]\ncurve_points = 2\n[sweep]\n{}",
            written.iter().chain(set.iter().filter(|line| !is_plain(line))).cloned().collect::<Vec<_>>().join("\n")
        );
        let overrides: Vec<String> = set.iter().filter(is_plain).map(|line| format!("sweep.{}", line.replacen(" = ", "=", 1))).collect();
        let (lab, out) = (Lab::new(Registry::default(), 1).unwrap(), tempfile::tempdir().unwrap());
        let scenario = lab.load_text("case", &text, &overrides).unwrap();
        let first = Folder::of(&scenario, &out);
        lab.sweep(&scenario, &first, &Reuse::All).unwrap();

        let again = lab.load(first.path().join("manifest.toml"), &[]).unwrap();
        let second = Folder::of(&again, &out);
        lab.sweep(&again, &second, &Reuse::All).unwrap();
        for file in ["runs.csv", "values.csv", "curves.csv", "summary.csv"] {
            prop_assert_eq!(fs::read_to_string(first.path().join(file)).unwrap(), fs::read_to_string(second.path().join(file)).unwrap());
        }
    }
}
