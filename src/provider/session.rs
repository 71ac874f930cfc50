//! The provider's own settings, and what all the calls of one process share.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use tokio_util::sync::CancellationToken;

use crate::schema::{Block, Object};

/// Manages Kubernetes clusters on AKS, Azure Arc, GKE and EKS. Every setting is optional.
#[derive(Block)]
pub struct Settings {
    /// Whether kubeconfigs and client keys are fetched and kept in state. With `false`, those attributes are empty
    /// and a plan needs read rights only; ephemeral resources still give access to a cluster.
    #[attr(local, default(true))]
    pub store_credentials: bool,
    /// What a plan does about a change that restarts nodes or a control plane. `deny` fails it, so that a pipeline can
    /// keep restarts for its maintenance run. It also stops replacing a pool, but not creating or destroying one.
    #[attr(local, default("warn"), one_of(&["warn", "deny"]))]
    pub node_restarts: String,
}

#[derive(Default)]
pub struct Session {
    pub settings: OnceLock<Object>,
    pub stop: CancellationToken,
    pub plans_a_cluster: AtomicBool,
}

impl Session {
    pub fn settings(&self) -> &Object {
        self.settings.get().unwrap_or(Object::empty())
    }
}
