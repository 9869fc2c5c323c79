//! Dotted paths, as `--set`, axes and column names spell them.

use gridworld_core::Document;
use proptest::prelude::*;

fn keys(path: &[&str]) -> Vec<String> {
    path.iter().map(|&key| key.to_owned()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_keys_survive_formatting(path in prop::collection::vec("[a.\"'\\\\ =#\n\u{7f}\u{a0}★]{0,4}", 1..5)) {
        let dotted = Document::format_path(&path);
        prop_assert_eq!(Document::parse_path(&dotted), Some(path), "{}", dotted);
    }
}

#[test]
fn only_a_dot_needs_quotes() {
    let spellings: [(&str, &[&str]); 6] = [
        ("world.gamma", &["world", "gamma"]),
        ("tiles.★.reward", &["tiles", "★", "reward"]),
        ("tiles.\\.reward", &["tiles", "\\", "reward"]),
        ("tiles.'a'.at.0", &["tiles", "'a'", "at", "0"]),
        ("tiles.\".\".reward", &["tiles", ".", "reward"]),
        (r#"tiles."\"".reward"#, &["tiles", "\"", "reward"]),
    ];
    for (dotted, path) in spellings {
        assert_eq!(Document::format_path(&keys(path)), dotted);
        assert_eq!(Document::parse_path(dotted), Some(keys(path)));
    }
    for malformed in ["", "a..b", "a.", "a.\"b", "a = 1 # \"", "[a] #\"", &["a"; 17].join(".")] {
        assert_eq!(Document::parse_path(malformed), None, "{malformed}");
    }
}

#[test]
fn an_assignment_reaches_any_tile() {
    let spellings =
        [("=", "="), ("\"=\"", "="), ("'\"'", "\""), (r#""\"""#, "\""), ("\".\"", "."), ("#", "#")];
    for (written, tile) in spellings {
        let mut document = Document::parse("scenario", "").unwrap();
        let (path, value) = document.parse_assignment("--set", &format!("tiles.{written}.jump==")).unwrap();
        assert_eq!((path, value.read::<&str>().unwrap()), (keys(&["tiles", tile, "jump"]), "="));
    }
}

#[test]
fn a_table_keeps_the_order_of_its_keys() {
    let text =
        "[sweep]\nz = { from = 0, to = 1, count = 2 }\n'b.c' = [1]\ny.k = [2]\na = [3]\n[sweep.m]\nn = [4]";
    let document = Document::parse("scenario", text).unwrap();
    let entries = document.root.get("sweep").unwrap().entries();
    assert!(entries.iter().map(|(key, _)| &**key).eq(["z", "b.c", "y", "a", "m"]));
}
