//! One type that the provider serves: its names, its tables, and the contexts that its operations run in.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::session::{Session, Settings};
use super::{Resource, Spec};
use crate::engine::Conflict;
use crate::runtime::{Context, LONGEST_OUTAGE, Phase};
use crate::schema::{Object, Table};

/// A type with its table, which is built when it is first needed.
pub struct Served<T: ?Sized> {
    pub spec: Spec,
    pub lifecycle: Arc<T>,
    /// The same type under the official provider's name, which is then its `spec.name`, so that messages use the
    /// name that the user wrote.
    pub official: Option<Box<Self>>,
    pub(super) is_managed: bool,
    /// What validation left for the plan, which the CLI asks for next. The plan cannot find them by itself: under
    /// `ignore_changes`, its configuration holds values that nobody wrote.
    pub(super) conflicts: Mutex<Vec<Conflict>>,
    table: OnceLock<&'static Table>,
    list_table: OnceLock<&'static Table>,
    session: Arc<Session>,
}

pub type Managed = Served<dyn Resource>;

impl<T: ?Sized> Served<T> {
    pub(super) fn new(spec: Spec, lifecycle: Arc<T>, session: Arc<Session>) -> Self {
        Self {
            spec,
            lifecycle,
            official: None,
            is_managed: false,
            conflicts: Mutex::default(),
            table: OnceLock::new(),
            list_table: OnceLock::new(),
            session,
        }
    }

    pub(super) fn with_official_name(mut self) -> Self {
        if !self.spec.official.is_empty() {
            let spec = Spec { name: self.spec.official, ..self.spec };
            let twin = Self::new(spec, self.lifecycle.clone(), self.session.clone());
            self.official = Some(Box::new(Self { is_managed: self.is_managed, ..twin }));
        }
        self
    }

    /// The type under its kaas name, then under its official name if it has one.
    pub fn under_each_name(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.official.as_deref())
    }

    pub fn table(&self) -> &'static Table {
        self.table.get_or_init(|| self.declared().resolve())
    }

    /// The table for the CLI's schema. It is not kept, so that describing every type holds only one at a time.
    pub fn outline(&self) -> Table {
        self.declared().outline()
    }

    fn declared(&self) -> Table {
        let mut table = (self.spec.table)();
        self.spec.timeouts.add_to(&mut table);
        if self.is_managed { table } else { without_effects(table) }
    }

    /// The rows of a `list` block.
    pub fn list_table(&self) -> Option<&'static Table> {
        self.spec.list.map(|table| *self.list_table.get_or_init(|| without_effects(table()).resolve()))
    }

    pub(super) fn stores_credentials(&self) -> bool {
        // While the setting is unknown, the safe reading is the one that stores nothing.
        let setting = self.session.settings().value(Settings::STORE_CREDENTIALS);
        setting.is_null() || setting.as_bool() == Some(true)
    }

    /// A setting that is not known yet has its say in the apply, which plans again.
    pub(super) fn denies_restarts(&self) -> bool {
        self.session.settings().get(Settings::NODE_RESTARTS) == Some("deny")
    }

    pub(super) fn note_planned_create(&self) {
        self.session.plans_a_cluster.fetch_or(self.spec.is_cluster, Ordering::SeqCst);
    }

    /// Whether this process is planning to create a cluster, and has not begun to apply anything.
    pub(super) fn awaits_a_cluster(&self, cx: &Context) -> bool {
        self.session.plans_a_cluster.load(Ordering::SeqCst) && cx.phase() == Phase::Planning
    }

    /// A context with the timeout that `object` gives the operation.
    pub(super) fn context(&self, operation: &str, object: &Object) -> Context {
        self.context_lasting(self.spec.timeouts.of(operation, object))
    }

    pub(super) fn context_lasting(&self, timeout: Duration) -> Context {
        Context::new(timeout, self.session.stop.clone(), self.stores_credentials())
    }

    /// A context for the read that follows a successful write. Until Ctrl-C, it rides out an outage as the write did.
    pub(super) fn context_to_confirm(&self) -> Context {
        if self.session.stop.is_cancelled() {
            return self.context_to_read_back();
        }
        let cx = self.context_lasting(LONGEST_OUTAGE);
        cx.accepted();
        cx
    }

    /// A context for the read that follows a write. It outlives Ctrl-C, briefly, so that state is true.
    pub(super) fn context_to_read_back(&self) -> Context {
        let seconds = if self.session.stop.is_cancelled() { 3 } else { 120 };
        Context::new(Duration::from_secs(seconds), CancellationToken::new(), self.stores_credentials())
    }
}

/// Rows shared with a resource say what a change takes, which means nothing in a lookup.
fn without_effects(mut table: Table) -> Table {
    table.each(&|row| {
        (row.effect, row.sticky) = (None, false);
        row.conditions.clear();
    });
    table
}
