//! `kaas_eks_node_group`.

mod checks;
mod drain;
pub mod footprint;
mod lifecycle;
mod name;
mod read_ahead;
mod requests;
mod rotation;
mod survey;
mod table;
pub mod upgrade;

pub use self::table::{NodeGroup, Taint};
