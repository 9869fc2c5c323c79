//! gridlab replaces or deletes only what it wrote and nobody has changed since.

use std::fs;

use crate::lab::{HAZARD, Lab, computed, mixed, workspace};

#[test]
fn a_users_own_file_stops_the_sweep_before_it_runs() {
    for name in ["summary.csv", "manifest.toml", "timings.csv"] {
        let (lab, file) = (Lab::new(HAZARD), format!("results/case/{name}"));
        lab.write(&file, "scenario,solver\n1,2\n");
        let error = lab.fail("sweep scenarios/corners.toml case.toml", 2);
        assert!(
            error.contains(&file) && error.contains("not written by gridlab") && error.contains("move"),
            "{error}"
        );
        assert!(lab.read(&file) == "scenario,solver\n1,2\n" && lab.files("results/case", "").len() == 1);
        assert!(!lab.path("results/corners").exists());
    }
}

#[test]
fn an_edited_result_is_never_replaced() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml");
    for name in [
        "runs.csv",
        "values.csv",
        "curves.csv",
        "summary.csv",
        "curve_summary.csv",
        "timings.csv",
        "manifest.toml",
    ] {
        let file = format!("results/case/{name}");
        let (written, edited) = (lab.read(&file), lab.read(&file).replacen('1', "2", 1));
        lab.write(&file, &edited);
        for command in ["sweep", "merge"] {
            assert!(lab.fail(&format!("{command} case.toml"), 2).contains(&format!("{name} was changed")));
        }
        assert_eq!(lab.read(&file), edited);
        lab.write(&file, written);
    }
    fs::remove_file(lab.path("results/case/summary.csv")).unwrap();
    assert_eq!(computed(&lab.run("sweep case.toml")), 0);
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let lab = Lab::new(HAZARD);
    lab.write("thesis.txt", "mine");
    lab.run("sweep case.toml");
    for (name, command) in [("values.svg", "plot results"), ("runs.csv", "sweep case.toml")] {
        let link = lab.path(&format!("results/case/{name}"));
        let _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(lab.path("thesis.txt"), &link).unwrap();
        assert!(
            lab.fail(command, 2).contains("is a link")
                && link.is_symlink()
                && lab.read("thesis.txt") == "mine"
        );
    }
}

#[test]
fn only_our_own_unwanted_files_are_removed() {
    let lab = Lab::new(HAZARD);
    lab.run("sweep case.toml");
    lab.run("sweep case.toml --set output.values=false");
    assert!(!lab.path("results/case/values.csv").exists());
    lab.write("results/case/values.csv", "mine");
    lab.run("sweep case.toml --set output.values=false --set world.slip=0.1");
    assert_eq!(lab.read("results/case/values.csv"), "mine");
}

#[test]
fn new_results_take_old_plots_away_but_not_edited_ones_or_copies() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml");
    lab.run("plot results");
    let plots = || lab.files("results/case", ".svg").len();
    let (all, edited) = (plots(), lab.read("results/case/curves.svg").replace("learning curves", "Figure 1"));
    lab.run("sweep case.toml --recompute");
    assert_eq!(plots(), all, "the results are the same");

    lab.write("results/case/curves.svg", &edited);
    lab.write("results/case/kept.svg", lab.read("results/case/values.svg"));
    assert!(lab.notes("sweep case.toml --set world.slip=0").contains("curves.svg is out of date"));
    assert!(lab.fail("plot results", 2).contains("curves.svg was changed"));
    assert!(plots() == 2 && lab.read("results/case/curves.svg") == edited);
}

#[test]
fn two_scenarios_of_one_name_do_not_share_a_folder() {
    let lab = Lab::new("");
    lab.write("a/maze.toml", HAZARD);
    lab.write("b/maze.toml", mixed());
    lab.run("sweep a/maze.toml");
    let error = lab.fail("sweep b/maze.toml", 2);
    assert!(error.contains("another scenario") && error.contains("a/maze.toml") && error.contains("--out"));
    assert_eq!(lab.csv("results/maze/runs.csv").len(), 1);
    lab.fail("sweep b/maze.toml --shard 0/2", 2);
    // A scenario that has moved is no longer in the way.
    fs::remove_file(lab.path("a/maze.toml")).unwrap();
    lab.run("sweep b/maze.toml");

    for (folder, map) in [("c", "S."), ("d", "S."), ("e", "S..")] {
        lab.write(&format!("{folder}/same.toml"), "world = { file = 'map.txt', gamma = 0.5 }");
        lab.write(&format!("{folder}/map.txt"), map);
    }
    lab.run("sweep c");
    lab.run("sweep d");
    assert!(lab.fail("sweep e", 2).contains("another scenario"));
}

#[test]
fn the_line_ends_of_a_windows_clone_are_no_edit() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml");
    lab.run("plot results");
    fs::remove_dir_all(lab.path("results/case/store")).unwrap();
    for file in lab.files("results/case", "") {
        fs::write(&file, fs::read_to_string(&file).unwrap().replace('\n', "\r\n")).unwrap();
    }
    lab.run("plot results");
    lab.run("sweep case.toml --set world.gamma=0.5");
    assert!(lab.files("results/case", ".svg").is_empty() && !lab.path("results/case/replaced-1").exists());
    fs::remove_file(lab.path("results/case/values.csv")).unwrap();
    assert!(lab.fail("plot results", 2).contains("lacks values.csv"));
}

#[test]
fn a_manifests_rerun_has_its_own_folder_and_never_replaces_its_input() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml scenarios/corners.toml");
    lab.run("sweep results/case/manifest.toml results/corners/manifest.toml");
    lab.assert_same("results/case", "results/case-rerun");
    lab.assert_same("results/corners", "results/corners-rerun");
    assert!(
        lab.fail("sweep results/case-rerun/manifest.toml --set world.slip=0", 2)
            .contains("read by this scenario")
    );
    lab.write("results/manifest/manifest.toml", HAZARD);
    lab.fail("sweep results/manifest/manifest.toml", 2);
    assert_eq!(lab.read("results/manifest/manifest.toml"), HAZARD);
}

#[test]
fn a_clone_an_edit_and_a_move_just_run() {
    let lab = Lab::new("");
    for file in ["summary.csv", "manifest.toml"] {
        lab.write(
            &format!("results/windy/{file}"),
            fs::read(workspace().join("results/windy").join(file)).unwrap(),
        );
    }
    lab.write("scenarios/windy.toml", lab.read("scenarios/windy.toml").replace("gamma = 1", "gamma = 0.9"));
    lab.run("sweep scenarios/windy.toml");
    lab.run("plot results");

    let moved = Lab::new("");
    moved.copy(&lab.path(""), ".");
    assert_eq!(computed(&moved.run("sweep scenarios/windy.toml")), 0);
    fs::remove_dir_all(moved.path("results/windy/store")).unwrap();
    moved.run("sweep scenarios/windy.toml --set world.gamma=0.8");
    moved.run("plot results");
}

/// What a kill between the final renames leaves, made by putting each old file back in turn.
#[test]
fn a_folder_of_old_and_new_files_is_never_taken_for_whole() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml --out clean --set world.gamma=0.5");
    for name in ["runs.csv", "values.csv", "curves.csv", "summary.csv", "curve_summary.csv", "manifest.toml"]
    {
        let file = format!("results/case/{name}");
        lab.run("sweep case.toml");
        let old = lab.read(&file);
        lab.run("sweep case.toml --set world.gamma=0.5");
        lab.write(&file, old);
        assert!(
            lab.fail("plot results", 2).contains("does not go with")
                && lab.files("results/case", ".svg").is_empty()
        );
        assert_eq!(computed(&lab.run("sweep case.toml --set world.gamma=0.5")), 0);
        lab.assert_same("clean/case", "results/case");
    }
}
