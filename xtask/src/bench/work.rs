//! The scenarios that are timed.

pub const SLIP: f64 = 0.2;
pub const LAKE_SLIP: f64 = 2.0 / 3.0;

/// A generated world with 1% hazards that cost 70, steps that cost 1, slip 0.2 and a goal that pays 100.
pub fn grid(kind: &str, size: usize, gamma: f64, rules: &str) -> String {
    format!(
        "[world]\ngenerate = {{ kind = '{kind}', size = {size}, hazards = 0.01 }}\ngamma = {gamma}\n\
         step_reward = -1\nslip = {SLIP}\n{rules}\n[tiles]\nG = {{ reward = 100 }}\nX = {{ reward = -70 }}\n"
    )
}

/// FrozenLake's rules, with 10% holes.
pub fn lake(size: usize, gamma: f64) -> String {
    format!(
        "[world]\ngenerate = {{ kind = 'frozen_lake', size = {size}, density = 0.1 }}\ngamma = {gamma}\nslip = {LAKE_SLIP}\n"
    )
}

/// The cluttered grid, with gusts on 30% of its floor instead of hazards.
pub fn windy(size: usize, gamma: f64) -> String {
    patchy(size, gamma, "wind = { towards = 'up', cells = { one_of = [0, 1, 2] } }")
}

/// The same with slip 0.6 in place of the gusts.
pub fn icy(size: usize, gamma: f64) -> String {
    patchy(size, gamma, "slip = 0.6")
}

fn patchy(size: usize, gamma: f64, tile: &str) -> String {
    grid("cluttered", size, gamma, "").replace("0.01", "0.3").replace("reward = -70", tile)
}

/// Learning workload A is the 4x4 hazard grid, and B an open 64x64 grid.
pub fn workload(name: char, seeds: usize) -> String {
    let (map, learning) = match name {
        'A' => (
            "map = \"....\\nS...\\n.X..\\n...G\"",
            "episodes = 10000\nmax_steps = 100\nalpha = { visits = 1 }",
        ),
        _ => ("generate = { kind = 'open', size = 64 }", "episodes = 2000\nmax_steps = 10000\nalpha = 0.1"),
    };
    format!(
        "[world]\n{map}\ngamma = 0.99\nstep_reward = -1\nslip = 0.1\n\
         [tiles]\nG = {{ reward = 100, terminal = true }}\nX = {{ reward = -70 }}\n\
         [q_learning]\n{learning}\nepsilon = 0.2\nseeds = {seeds}\n"
    )
}

/// Seeds enough for about a second of each workload.
pub const WORKLOADS: [(char, usize); 2] = [('A', 4096), ('B', 64)];

/// The 4x3 world over two axes.
pub fn tiny_runs(runs: usize) -> String {
    format!(
        "[world]\nmap = \"...G\\n.#.X\\nS...\"\ngamma = 1\n\
         [tiles]\nG = {{ reward = 1, terminal = true }}\nX = {{ reward = -1, terminal = true }}\n\
         [sweep]\nworld.step_reward = {{ from = -2, to = -0.01, count = {} }}\n\
         world.slip = {{ from = 0, to = 0.5, count = 100 }}\n",
        runs / 100
    )
}
