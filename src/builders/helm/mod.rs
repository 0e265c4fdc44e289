//! Helm charts, rendered by the user's own `helm`.
//!
//! A [`Release`] is a chart with values. [`Helm::render`] reads the chart into memory, takes out what would reach the
//! network, has helm render a private copy unless the cache has the answer, and gives each value of the result the line
//! that it came from.

mod archive;
mod cache;
mod chart;
mod charts;
mod complaint;
mod context;
mod copy;
mod gaps;
mod helm_charts;
mod ignore;
mod mentions;
mod nested;
mod origins;
mod outline;
mod output;
mod program;
mod release;
mod render;
mod rules;
mod schema;
mod schema_faults;
mod target;
mod values;

pub(super) use chart::files_of;
pub(super) use charts::{Charts, drop_deployed_defaults, is_test};
pub(crate) use gaps::{GIVE_VALUES, is_blank, printed_values};
pub(super) use helm_charts::{add_inflated_files, inflates_charts};
pub(super) use nested::{not_followed, writes_applications};
pub(crate) use release::UNNAMED;
pub(super) use release::{Purpose, Release};
pub(super) use render::Helm;
pub(super) use rules::{CHART_FAULT, RULES};
pub(crate) use rules::{NOT_FOLLOWED, NOT_RENDERED};
pub(crate) use target::Target;
pub(super) use values::{Values, typed};
