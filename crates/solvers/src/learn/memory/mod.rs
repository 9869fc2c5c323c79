//! What the built-in agents remember besides their values: steps, traces, models and queues.

mod counts;
mod error_log;
mod expected_model;
mod priority_queue;
mod sample_model;
mod span;
mod stored;
mod traces;

pub(super) use expected_model::ExpectedModel;
pub(super) use priority_queue::PriorityQueue;
pub use sample_model::ModelKind;
pub(super) use sample_model::SampleModel;
pub(super) use span::Span;
pub(super) use stored::{LateUpdates, MOST_WAITING, StoredStep};
pub use traces::TraceKind;
pub(super) use traces::Traces;
