//! Job arrays on a real Slurm, which `.ci/with-slurm.sh` starts.

use crate::lab::{Lab, mixed};

const AWKWARD: &str = "it's $HOME \"100%a\" `x`";

#[test]
#[ignore = "needs Slurm"]
fn an_array_gives_the_bytes_of_a_local_sweep() {
    let lab = Lab::new(&mixed());
    let set = "--set 'tiles.X={ reward = \"-1/3\" }'";
    lab.run(&format!("sweep case.toml --out clean {set}"));
    lab.write(&format!("{AWKWARD}/case.toml"), mixed());
    let folder = shlex::try_quote(AWKWARD).unwrap();
    lab.run(&format!(
        "sweep {folder}/case.toml --out {folder}/out {set} --slurm 3 -- --time=5 --comment='a b'"
    ));
    lab.assert_same("clean/case", &format!("{AWKWARD}/out/case"));
    let logs = lab.files(&format!("{AWKWARD}/out/slurm-logs"), ".log");
    assert!(
        logs.len() == 3
            && logs.iter().all(|log| std::fs::read_to_string(log).unwrap().contains("16 computed"))
    );
}

#[test]
#[ignore = "needs Slurm"]
fn a_failed_task_is_reported_and_only_it_is_redone() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml --out clean");
    // A task fails if its log cannot be opened.
    lab.write("logs/0/x", "");
    lab.write("logs/2/x", "");
    let error = lab
        .fail(&format!("sweep case.toml --slurm 3 -- --output='{}/%a/log'", lab.path("logs").display()), 1);
    assert!(error.contains("failed") && error.contains("16 of 48 runs missing, from shard 1/3"), "{error}");

    lab.run("sweep case.toml --slurm 3");
    lab.assert_same("clean/case", "results/case");
    lab.run("sweep case.toml --slurm 3");
    assert_eq!(lab.files("results/slurm-logs", ".log").len(), 1);
}

#[test]
#[ignore = "needs Slurm"]
fn a_refusal_by_sbatch_is_passed_on() {
    let error = Lab::new(&mixed()).fail("sweep case.toml --slurm 2 -- --partition=nowhere", 1);
    assert!(error.contains("partition") && error.contains("did not accept"), "{error}");
}

#[test]
#[ignore = "needs Slurm"]
fn ctrl_c_cancels_the_array() {
    use std::io::BufRead;
    use std::process::{Command, Stdio};
    let lab = Lab::new(&mixed());
    let mut child =
        lab.command("sweep case.toml --slurm 2 -- --hold").stderr(Stdio::piped()).spawn().unwrap();
    let mut said = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let id = said
        .find_map(|line| Some(line.strip_prefix("submitted Slurm job ")?.split(' ').next()?.to_owned()))
        .unwrap();
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(
        Command::new("squeue")
            .args(["--noheader", "--states=PENDING", "--jobs", &id])
            .output()
            .unwrap()
            .stdout
            .is_empty()
    );
}

#[test]
fn without_slurm_the_error_says_so() {
    let lab = Lab::new(&mixed());
    let output = lab.command("sweep case.toml --slurm 2").env("PATH", lab.path("")).output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("is Slurm installed?")
    );
}
