//! Finding items among the tokens: lines of cells, arrays and objects.

mod arrays;
mod cells;
mod checks;
pub(super) mod item;
mod labels;
mod notes;
mod object;
mod opening;
mod prefix;
mod row_start;
pub(super) mod scanner;
mod section;
mod separators;
mod text_lines;
