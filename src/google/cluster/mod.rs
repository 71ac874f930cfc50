//! `kaas_gke_cluster`.

mod addons;
mod autopilot;
mod autoscaling;
mod checks;
mod document;
mod endpoints;
mod footprint;
mod generated;
mod inline;
mod inline_writes;
mod labels;
mod lifecycle;
mod lookup;
mod maintenance;
mod mode;
mod network;
mod observability;
mod pools;
mod requests;
mod security;
mod table;
mod upgrade;
mod upgrade_checks;
mod zones;

pub use lifecycle::Clusters;
pub use lookup::ClusterLookup;
