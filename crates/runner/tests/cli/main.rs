//! The real binary, used as a person would.

mod docs;
mod gallery;
mod input;
mod lab;
mod plot;
mod results;
mod resume;
#[cfg(unix)]
mod slurm;
mod views;
