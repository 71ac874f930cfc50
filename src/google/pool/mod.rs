//! `kaas_gke_node_pool`.

pub mod containerd;
pub mod document;
pub mod footprint;
pub mod hardware;
pub mod kubelet;
mod lifecycle;
pub mod linux;
pub mod network;
pub mod node_config;
pub mod requests;
pub mod rotation;
mod successor;
pub mod table;
pub mod taints;
pub mod upgrades;

pub use lifecycle::NodePools;
