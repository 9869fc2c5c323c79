//! The SVG files.

use crate::lab::{Lab, mixed};

/// The texts in a file, which must be sound XML with only finite coordinates.
fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let attributes = document
        .descendants()
        .flat_map(|node| node.attributes())
        .filter(|attribute| attribute.name() != "href");
    assert!(
        attributes
            .map(|attribute| attribute.value())
            .all(|value| !value.contains("NaN") && !value.contains("inf"))
    );
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text().map(String::from))
        .collect()
}

#[test]
fn every_shipped_scenario_plots() {
    let lab = Lab::new("");
    lab.run("sweep scenarios --set output.curve_points=20");
    let written = lab.run("plot results");
    assert!(written.lines().count() > 30 && written.lines().all(|file| !texts(&lab.read(file)).is_empty()));
    let has = |file: &str, wanted: &[&str]| {
        let texts = texts(&lab.read(&format!("results/{file}.svg")));
        assert!(
            wanted.iter().all(|wanted| texts.iter().any(|text| text.contains(wanted))),
            "{file}: {texts:?}"
        );
    };
    has("russell-norvig-3rd/values", &["0.71", "row", "column", "wall"]);
    has("cliff/curves", &["sarsa", "optimal policy", "episodes", "95%"]);
    has(
        "russell-norvig-regions/map-value_iteration",
        &["world.slip", "world.step_reward", "optimal policies"],
    );
    has("russell-norvig-policies/lines-world.step_reward", &["optimal policy changes"]);
}

#[test]
fn a_million_cells_make_a_small_file() {
    let lab =
        Lab::new("world = { generate = { kind = 'cluttered', size = 1000 }, gamma = 1, step_reward = -1 }");
    lab.run("sweep case.toml");
    lab.run("plot results/case");
    let svg = lab.read("results/case/values.svg");
    assert!(svg.len() < 400_000 && texts(&svg).contains(&"G".to_owned()));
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
        assert!(texts(&lab.read(file))[0].starts_with("<a>&'b: "));
    }
    lab.fail("plot scenarios", 2);
    lab.fail("plot results --run 999", 2);
}

#[test]
fn plots_of_an_earlier_sweep_go_but_copies_stay() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml");
    lab.run("plot results");
    lab.write("results/case/lines-kept.svg", lab.read("results/case/lines-world.slip.svg"));
    lab.run("sweep case.toml --set world.slip=0");
    lab.run("plot results");
    assert!(
        lab.path("results/case/lines-kept.svg").exists()
            && !lab.path("results/case/lines-world.slip.svg").exists()
    );
}
