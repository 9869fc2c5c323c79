//! Files as people save them, and the mistakes they make.

use gridworld_core::{Document, World};

const CLEAN: &str = "[world]\nmap = \"\"\"\nS.#\n..G\n\"\"\"\ngamma = 1.0\nslip = 0.25\n\n[tiles]\nG = { reward = 1, terminal = true }\n";

fn with_map_file(scenario: &str, map: &str) -> Result<World, String> {
    let document = Document::parse("scenario", scenario).map_err(|error| error.to_string())?;
    let explain = |fault| document.explain(&document.root, &fault).to_string();
    World::from_node(&document.root, &|_| Ok(map.to_owned())).map_err(explain)
}

#[test]
fn untidy_text_gives_the_same_world() {
    let clean = World::from_toml(CLEAN).unwrap().fingerprint();
    let edits = [
        ("\n", "\r\n"),
        ("S.#\n..G", "    S.#\n\t..G"),
        ("S.#\n..G", "\n\nS.#  \n..G \u{a0}\n  \n"),
        ("S.#\n..G", "S . #\n. . G"),
        ("1.0", "1"),
        ("0.25", "\"1/4\""),
        ("0.25", "{ forward = 0.75, left = \"1/8\", right = 0.125 }"),
    ];
    for (old, new) in edits {
        assert_eq!(World::from_toml(&CLEAN.replace(old, new)).unwrap().fingerprint(), clean, "{new:?}");
    }
    let from_file = CLEAN.replace("map = \"\"\"\nS.#\n..G\n\"\"\"", "file = 'rows.txt'");
    for rows in ["S.#\r\n..G", "S . #\r. . G\r"] {
        assert_eq!(with_map_file(&from_file, rows).unwrap().fingerprint(), clean);
    }
}

#[test]
fn a_tile_may_be_any_character_a_reader_sees_as_one() {
    for symbol in ["é", "★", "☠\u{fe0f}", "👩\u{200d}🚀"] {
        let world = World::from_toml(
            &CLEAN.replace("..G", &format!("..{symbol}")).replace("G =", &format!("'{symbol}' =")),
        )
        .unwrap();
        assert!(world.columns() == 3 && world.cell(5).terminal, "{symbol}");
    }
}

#[test]
fn moving_ai_letters_are_terrain() {
    let scenario = "world = { file = 'a.map', gamma = 1 }\ntiles.G = { terminal = true, at = [[1, 0]] }";
    let map = "type octile\r\nheight 2\r\nwidth 4\r\nmap\r\nSG.@\r\n.TOW";
    let world = with_map_file(scenario, map).unwrap();
    assert_eq!((0..8).map(|state| world.cell(state).tile).collect::<String>(), "...#G###");
    assert!(world.starts().is_empty());
    assert!(with_map_file(scenario, &map.replace("height 2", "height 3")).unwrap_err().contains("a.map:2"));
    assert!(
        with_map_file(scenario, &map.replace("height 2", "height 99999999")).unwrap_err().contains("limit")
    );
}

#[test]
fn a_mistake_is_refused_with_its_line_and_cause() {
    let mistakes = [
        ("..G", ".G", 4, "row 1 has 2 cells"),
        ("..G", ".QG", 4, "unknown tile `Q`"),
        ("..G", ". .G", 4, "a space is not a cell"),
        ("slip", "slpi", 7, "did you mean `slip`?"),
        ("terminal", "termnial", 10, "did you mean `terminal`?"),
        ("1.0", "1.5", 6, "from 0 to 1"),
        ("1.0", "nan", 6, "finite"),
        ("1.0", "\"1/0\"", 6, "finite"),
        ("1.0", "0,9", 6, "not valid TOML"),
        ("0.25", "[0.1, 0.2]", 7, "belongs under [sweep]"),
        ("0.25", "{ forward = 0.8, left = 0.3 }", 7, "sum to 1.1"),
        ("0.25", "0\nmoves = 6", 8, "4 or 8"),
        ("0.25", "0\nbarriers = [[[0, 0], [1, 1]]]", 8, "do not share a side"),
        ("0.25", "0\nfile = 'a'", 1, "exactly one of"),
        ("gamma = 1.0", "", 1, "`gamma` is required"),
        ("reward = 1", "at = [[2, 0]]", 10, "[row, col]"),
        ("reward = 1", "at = [[0, -1]]", 10, "off the grid"),
        ("reward = 1", "at = [[0, 1, 2]]", 10, "expected 2 items"),
        ("reward = 1", "at = [0, 1]", 10, "looks like [[0, 1]"),
        ("0.25", "1/4", 7, "fraction in quotes"),
        ("G =", "é =", 10, "in quotes"),
        ("G =", "ice = { slip = 1, at = [[1, 2]] }\nG =", 10, "already holds the tile `G`"),
        ("reward = 1", "at = [[0, 2]]", 10, "is a wall"),
        ("reward = 1", "jump = 'S'", 10, "both end the episode and jump"),
        ("reward = 1", "reward = { one_of = [1, 2], weights = [1] }", 10, "`weights` has 1"),
        ("reward = 1", "on = 'exit'", 10, "`enter`, `leave`"),
        ("terminal = true", "jump = '#'", 10, "cannot be stood on"),
        ("terminal = true", "jump = 'G'", 10, "jumps on entry"),
        ("terminal = true", "wind = { towards = 'up', cells = 0.5 }", 10, "whole number"),
    ];
    for (old, new, line, cause) in mistakes {
        for ending in ["\n", "\r\n"] {
            let error =
                World::from_toml(&CLEAN.replace(old, new).replace('\n', ending)).unwrap_err().to_string();
            assert!(error.contains(&format!("scenario:{line}:")) && error.contains(cause), "{new}:\n{error}");
        }
    }
}

#[test]
fn worlds_past_the_limits_are_refused() {
    let generated = |generator: &str, rest: &str| {
        World::from_toml(&format!("world = {{ gamma = 1, generate = {{ {generator} }} }}\n{rest}"))
            .unwrap_err()
            .to_string()
    };
    assert!(generated("kind = 'maze', size = 9000000000", "").contains("limit of 33554432 cells"));
    let many = format!("tiles.G.reward.one_of = [{}]", "1, ".repeat(300_000));
    assert!(generated("kind = 'open', size = 2", &many).contains("outcomes in one cell"));
}

#[test]
fn no_single_edit_panics() {
    let rich = CLEAN.replace("reward = 1", "reward = { one_of = [1, 2] }, at = [[0, 1]]")
        + "'.' = { wind = { towards = 'up', cells = 1 } }";
    let mut accepted = 0;
    for at in 0..rich.len() {
        for new in ["", " ", "\n", "9", "-", "é", "\"", "[", "e99", "S", "#"] {
            let edited = format!("{}{new}{}", &rich[..at], &rich[at + 1..]);
            accepted += World::from_toml(&edited).map_or(0, |world| world.table().states().min(1));
        }
    }
    assert!(accepted > 100);
}
