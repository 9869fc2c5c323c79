//! The SVG files.

use crate::lab::{HAZARD, Lab, mixed};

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
    assert!(svg.len() < 400_000 && svg.contains(" xlink:href=") && texts(&svg).contains(&"G".to_owned()));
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
fn a_plot_says_what_it_leaves_out() {
    let lab = Lab::new(&format!(
        "{HAZARD}[value_iteration]\n[q_learning]\nsteps = 400\nseeds = 20\n[sweep]\nworld.slip = [0, 0.1]\n\
         q_learning.alpha = {{ from = 0.1, to = 0.9, step = 0.1 }}\n[output]\ncurve_points = 10"
    ));
    lab.run("sweep case.toml");
    lab.run("plot results");
    let says = |file: &str, part: &str| {
        let texts = texts(&lab.read(&format!("results/case/{file}.svg")));
        assert!(texts.iter().any(|text| text.contains(part)), "{part}: {texts:?}");
    };
    says("curves", "Only 14 of 18 curves");
    says("curves", "where some run finished no episode");
    says("lines-world.slip", "value_iteration is not drawn; --metric start_value");
    says("lines-world.slip", "Only 5 of 9 lines");

    lab.run("sweep case.toml --set q_learning.steps=2");
    assert!(lab.notes("plot results").contains("curves.svg is not drawn"));
    assert!(lab.fail("plot results --metric regrett", 2).contains("choose from regret, mean_return"));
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
