//! Job arrays on a real Slurm, which `.ci/with-slurm.sh` starts.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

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

/// Starts a sweep in a process group of its own, as a shell does, and returns it with its job's id.
fn submitted(mut command: Command) -> (Child, String) {
    let mut child = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
    let id =
        said.find_map(|line| Some(line.strip_prefix("submitted Slurm job ")?.split(' ').next()?.to_owned()));
    (child, id.unwrap())
}

fn shell(line: &str) -> String {
    let output = Command::new("bash").args(["-c", line]).output().unwrap();
    assert!(output.status.success(), "{line}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs Slurm"]
fn the_terminals_ctrl_c_cancels_a_quiet_throttled_array() {
    let lab = Lab::new(&mixed());
    let (mut child, id) = submitted(lab.command("sweep case.toml --slurm 6 -- --hold --quiet --array=0-5%4"));
    assert!(shell(&format!("scontrol show job {id}")).contains("ArrayTaskThrottle=4"));
    shell(&format!("kill -INT -- -{}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(shell(&format!("squeue --noheader --states=PENDING --jobs {id}")), "");
}

#[test]
#[ignore = "needs Slurm"]
fn waiting_tasks_run_the_scenario_as_it_was_submitted() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml --out clean");
    let (mut child, id) = submitted(lab.command("sweep case.toml --slurm 2 -- -HQ"));
    lab.write("case.toml", "half an edit");
    shell(&format!("scontrol release {id}"));
    assert!(child.wait().unwrap().success());
    lab.assert_same("clean/case", "results/case");
}

#[test]
#[ignore = "needs Slurm"]
fn cancelled_tasks_have_recomputed_nothing() {
    let lab = Lab::new(&mixed());
    lab.run("sweep case.toml");
    let (child, id) = submitted(lab.command("sweep case.toml --recompute --slurm 2 -- --hold"));
    shell(&format!("scancel {id}"));
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("48 of 48 runs missing")
    );
}

#[test]
#[ignore = "needs Slurm"]
fn too_large_an_array_is_explained() {
    let error = Lab::new(&mixed()).fail("sweep case.toml --set q_learning.seeds=600 --slurm 2000", 1);
    assert!(error.contains("MaxArraySize is 1001, so use --slurm 1001"), "{error}");
}

/// Mocks stand in for a second cluster, and for a controller that answers only after Ctrl-C.
#[test]
fn ctrl_c_during_submission_cancels_on_the_right_cluster() {
    let lab = Lab::new(&mixed());
    let mocks = [
        (
            "sbatch",
            ": > began; until [ -e signalled ]; do sleep 0.01; done; sleep 0.1; echo '77;far'; exec sleep 60",
        ),
        ("scancel", "echo \"$@\" > cancelled"),
    ];
    for (program, script) in mocks {
        lab.write(&format!("{program}.sh"), format!("#!/bin/sh\n{script}\n"));
        // Copied by another process, since a file that this one has open for writing cannot be run.
        shell(&format!("cd '{}' && install -D {program}.sh bin/{program}", lab.path("").display()));
    }
    let path = format!("{}:{}", lab.path("bin").display(), std::env::var("PATH").unwrap());
    let mut sweep = lab.command("sweep case.toml --slurm 2 -- --clusters=far");
    let mut child = sweep.env("PATH", path).process_group(0).stderr(Stdio::null()).spawn().unwrap();
    while !lab.path("began").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    shell(&format!("kill -INT -- -{}", child.id()));
    lab.write("signalled", "");
    assert_eq!((child.wait().unwrap().code(), &*lab.read("cancelled")), (Some(130), "--clusters=far 77\n"));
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
