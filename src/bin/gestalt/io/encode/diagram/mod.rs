//! SVG diagrams: the plot of `eval`, and the drawing of `explain`.

mod document;
pub mod explanation;
pub mod precision_recall;

pub use document::check_svg_extension;
