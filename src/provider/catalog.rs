//! The types that the provider serves.

use std::sync::{Arc, OnceLock};

use futures_util::future::join_all;

use super::action::InCloud;
use super::early_sign_in::{self, EarlySignIn};
use super::session::{Session, Settings};
use super::{Action, Cloud, DataSource, Invocable, Managed, Resource, Served, Spec};
use crate::runtime::{Result, secrets};
use crate::schema::{Block, Object, Row, Table};

#[derive(Default)]
pub struct Catalog {
    pub resources: Vec<Managed>,
    pub data_sources: Vec<Served<dyn DataSource>>,
    pub ephemerals: Vec<Served<dyn DataSource>>,
    pub actions: Vec<Served<dyn Invocable>>,
    clouds: Vec<Row>,
    sign_ins: Vec<Box<dyn EarlySignIn>>,
    table: OnceLock<&'static Table>,
    session: Arc<Session>,
}

impl Catalog {
    /// Adds a block of settings, `B`, to the provider. `make` gets it, or an empty one, and should do no I/O.
    pub fn cloud<B: Block, T: EarlySignIn + 'static>(
        &mut self,
        block: &'static str,
        make: fn(&Object) -> Result<T>,
    ) -> Cloud<T> {
        self.clouds.push(Table::default().row::<Option<B>>(block, "").local().clone());
        let cloud = Cloud::new(block, make, self.session.clone());
        self.sign_ins.push(Box::new(cloud.clone()));
        cloud
    }

    pub fn resource(&mut self, resource: impl Resource + 'static) {
        let mut served = self.serve::<dyn Resource>(resource.spec(), Arc::new(resource));
        served.is_managed = true;
        self.resources.push(served.with_official_name());
    }

    pub fn data_source(&mut self, source: impl DataSource + 'static) {
        self.data_sources.push(self.serve::<dyn DataSource>(source.spec(), Arc::new(source)).with_official_name());
    }

    pub fn ephemeral(&mut self, source: impl DataSource + 'static) {
        self.ephemerals.push(self.serve::<dyn DataSource>(source.spec(), Arc::new(source)).with_official_name());
    }

    pub fn action<A: Action>(&mut self, cloud: &Cloud<A::Client>) {
        self.actions.push(self.serve::<dyn Invocable>(InCloud::<A>::SPEC, Arc::new(InCloud::<A>(cloud.clone()))));
    }

    fn serve<T: ?Sized>(&self, spec: Spec, lifecycle: Arc<T>) -> Served<T> {
        Served::new(spec, lifecycle, self.session.clone())
    }

    /// The rows of the provider block.
    pub fn table(&self) -> &'static Table {
        self.table.get_or_init(|| {
            let mut table = Settings::table();
            table.all_rows.extend(self.clouds.iter().cloned());
            table.resolve()
        })
    }

    /// The CLI configures a process once. Nothing is checked against a cloud until one is used.
    pub fn configure(&self, settings: Object) {
        secrets::register_all(self.table(), &settings);
        self.session.settings.get_or_init(|| settings);
    }

    /// Signs in to each cloud whose credentials would not last until its first use.
    pub async fn sign_in_early(&self) {
        join_all(self.sign_ins.iter().map(|cloud| early_sign_in::attempt(cloud.as_ref()))).await;
    }

    /// Asks every running operation to stop, as on Ctrl-C.
    pub fn stop(&self) {
        self.session.stop.cancel();
    }
}
