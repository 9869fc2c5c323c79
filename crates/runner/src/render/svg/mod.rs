//! SVG files from a result folder.

mod axis_data;
mod axis_lines;
mod axis_map;
mod canvas;
mod chart;
mod curves;
mod drawing;
mod frame;
mod plot;
mod values;

pub use plot::{PlotOptions, Plotted, plot};
