//! Replaces a pool's nodes without losing capacity, and ends under the same name.
//!
//! Each step is chosen from the pools that exist, never from stored progress, so a run that stopped anywhere is
//! finished by the next one, whatever the configuration says by then.

use async_trait::async_trait;

use super::step::Step;
use super::{Mark, Pool, Settings, names};
use crate::engine::Change;
use crate::runtime::{Cause, Context, Error, Health, Result};
use crate::schema::Json;

/// One pool's update.
pub struct Rotation<'a> {
    pub cx: &'a Context,
    /// Names the cluster among all that this process may touch.
    pub cluster: String,
    pub name: &'a str,
    /// `temporary_name_for_rotation`.
    pub temporary_name: Option<&'a str>,
    /// The most characters that the cloud allows in this pool's name.
    pub longest_name: usize,
    /// Whether some edit needs new nodes.
    pub needs_new_nodes: bool,
    pub mark: Mark,
    pub settings: Settings<'a>,
}

/// What a cloud supplies. Each write returns once the cloud has finished it.
#[async_trait]
pub trait Pools: Sync {
    /// The names of the temporary pools that carry this pool's mark.
    async fn stand_ins(&self) -> Result<Vec<String>>;
    /// The pool, after any running operation on it has ended.
    async fn settled(&self, name: &str) -> Result<Option<Pool>>;
    /// How many nodes the plan gives a pool that has `live` nodes now.
    fn planned_size(&self, live: i64) -> Result<i64>;
    async fn create(&self, pool: NewPool<'_>) -> Result<()>;
    async fn resize(&self, name: &str, size: i64) -> Result<()>;
    /// Sends edits to the pool itself. If the change is unfinished, it also repairs the pool where the cloud can.
    async fn edit_in_place(&self, change: &Change) -> Result<()>;
    /// Moves the workloads to `heir` within their disruption budgets, and deletes the pool.
    async fn retire(&self, name: &str, heir: &str) -> Result<()>;
}

pub struct NewPool<'a> {
    pub name: &'a str,
    pub size: i64,
    pub is_temporary: bool,
    /// The live pool that it is modelled on.
    pub model: &'a Json,
    /// The model plus the edit, and the mark if it is temporary. It still holds what only a reply may.
    pub settings: Json,
}

impl Rotation<'_> {
    /// Makes the planned change, in place if it can, and removes whatever an earlier rotation left.
    pub async fn apply(&self, pools: &dyn Pools) -> Result<()> {
        let may_have_stand_ins = self.needs_new_nodes || self.settings.change.unfinished.is_some();
        let stand_ins = if may_have_stand_ins { pools.stand_ins().await? } else { Vec::new() };
        if stand_ins.is_empty() && !self.needs_new_nodes {
            return pools.edit_in_place(self.settings.change).await;
        }
        // Pools that share one temporary name take turns with it.
        let temporary = self.temporary_name.unwrap_or(self.name);
        let _turn = self.cx.exclusive(&format!("{}/rotations/{temporary}", self.cluster)).await?;
        let mut run = Run { rotation: self, pools, live: Vec::new(), most_nodes: 0, step: Step::Survey };
        let outcome = run.finish(&stand_ins).await;
        outcome.map_err(|error| Error { message: format!("{error}\n\n{}", run.outlook()), ..error })
    }
}

struct Run<'a> {
    rotation: &'a Rotation<'a>,
    pools: &'a dyn Pools,
    /// The pool and its temporary pools, as they were last seen.
    live: Vec<Pool>,
    /// The largest size that any of them has been seen at.
    most_nodes: i64,
    step: Step,
}

impl Run<'_> {
    async fn finish(&mut self, stand_ins: &[String]) -> Result<()> {
        let name = self.rotation.name;
        self.look_at(name).await?;
        for stand_in in stand_ins {
            self.look_at(stand_in).await?;
        }
        let gone = || Error::refused(format!("The pool {name} no longer exists. Plan again."));
        let model = self.live.first().ok_or_else(gone)?.document.clone();

        if !self.keep_own_pool().await? {
            if self.find(name).is_some() {
                let host = self.find_or_make_host(&model).await?;
                self.retire_all_but(&host).await?;
            }
            self.create(name, &model).await?;
        }
        self.retire_all_but(name).await?;
        tracing::info!("rotation of pool {name}: finished");
        Ok(())
    }

    /// Brings the pool to the plan without making it again, if that can be done. Returns whether it could.
    async fn keep_own_pool(&mut self) -> Result<bool> {
        let name = self.rotation.name;
        let Some(was_healthy) = self.find(name).map(Pool::is_healthy) else { return Ok(false) };
        if self.rotation.needs_new_nodes {
            return Ok(false);
        }
        self.begin(Step::Edit);
        match self.pools.edit_in_place(self.rotation.settings.change).await {
            Err(error) if !was_healthy && error.cause == Cause::Refused => {
                tracing::info!("rotation of pool {name}: it cannot be repaired, so it is made again: {error}");
            }
            outcome => outcome?,
        }
        let Some(pool) = self.look_at(name).await?.filter(Pool::is_healthy) else { return Ok(false) };
        // The stopped run's last write, such as one that stops the autoscaler, may have ended after the plan was made.
        let rest = self.rotation.settings.lacking_in(&pool.document);
        if !rest.edits.is_empty() {
            self.pools.edit_in_place(&rest).await?;
        }
        Ok(true)
    }

    /// The name of a healthy temporary pool with the planned settings.
    async fn find_or_make_host(&mut self, model: &Json) -> Result<String> {
        let Rotation { name, mark, settings, .. } = self.rotation;
        let is_fit = |pool: &&Pool| {
            let mut document = pool.document.clone();
            mark.remove(&mut document);
            pool.name != *name && pool.is_healthy() && settings.are_met_by(&document)
        };
        if let Some(host) = self.live.iter().find(is_fit) {
            return Ok(host.name.clone());
        }
        self.clear_failed_stand_ins().await?;
        let host = self.free_name().await?;
        self.create(&host, model).await?;
        Ok(host)
    }

    /// A temporary pool that did not come up adds no capacity, and holds the name and the quota that the next needs.
    async fn clear_failed_stand_ins(&mut self) -> Result<()> {
        let is_failed = |pool: &&Pool| pool.name != self.rotation.name && !pool.is_healthy();
        let failed: Vec<Pool> = self.live.iter().filter(is_failed).cloned().collect();
        for pool in failed {
            let can_take_over = |heir: &&Pool| heir.is_healthy() && (heir.size > 0 || pool.size == 0);
            if let Some(heir) = self.live.iter().find(can_take_over).map(|heir| heir.name.clone()) {
                self.retire(&pool.name, &heir).await?;
            }
        }
        Ok(())
    }

    async fn free_name(&self) -> Result<String> {
        let Rotation { name, temporary_name, longest_name, mark, .. } = self.rotation;
        if let Some(temporary) = temporary_name.filter(|temporary| temporary != name) {
            match self.pools.settled(temporary).await? {
                None => return Ok(temporary.to_owned()),
                Some(pool) if mark.on(&pool.document).is_none() => {
                    return Err(Error::refused(format!(
                        "A pool named {temporary} exists and was not made for this rotation, so it is left alone. \
                         Choose another temporary_name_for_rotation, or delete that pool."
                    )));
                }
                // It may hold workloads: this pool's, or those of another whose rotation stopped.
                Some(_) => {}
            }
        }
        let spares = names::spares(name, *longest_name);
        for spare in &spares {
            if self.pools.settled(spare).await?.is_none() {
                return Ok(spare.clone());
            }
        }
        Err(Error::refused(format!(
            "No name is free for another temporary pool: {} all exist. Delete one that holds no workloads.",
            spares.join(", ")
        )))
    }

    async fn create(&mut self, name: &str, model: &Json) -> Result<()> {
        let Rotation { name: own_name, mark, settings, .. } = self.rotation;
        let (size, is_temporary) = (self.pools.planned_size(self.most_nodes)?, name != *own_name);
        let mut model = model.clone();
        mark.remove(&mut model);
        let mut settings = settings.laid_over(&model);
        settings[mark.name] = name.into();
        if is_temporary {
            mark.put(&mut settings, own_name);
        }
        self.begin(Step::Create { pool: name.to_owned(), size });
        self.pools.create(NewPool { name, size, is_temporary, model: &model, settings }).await?;
        // Until it is known to be healthy, it must not be named as the place of the workloads.
        let pool = require_healthy(name, self.pools.settled(name).await?)?;
        self.live.push(pool);
        Ok(())
    }

    /// Checks the heir afresh before each deletion, since the one before may have taken an hour.
    async fn retire_all_but(&mut self, heir: &str) -> Result<()> {
        let others: Vec<String> = self.live.iter().map(|pool| pool.name.clone()).filter(|name| name != heir).collect();
        for name in others {
            self.step = Step::Retire { pool: name.clone(), heir: heir.to_owned() };
            if self.look_at(&name).await?.is_some() {
                self.make_room_on(heir).await?;
                self.retire(&name, heir).await?;
            }
        }
        Ok(())
    }

    /// An autoscaler may have grown the outgoing pool, or shrunk the idle one.
    async fn make_room_on(&mut self, name: &str) -> Result<()> {
        let pool = require_healthy(name, self.look_at(name).await?)?;
        let size = self.pools.planned_size(self.most_nodes)?;
        if pool.size < size {
            self.begin(Step::Grow { pool: name.to_owned(), size });
            self.pools.resize(name, size).await?;
            require_healthy(name, self.look_at(name).await?)?;
        }
        Ok(())
    }

    async fn retire(&mut self, name: &str, heir: &str) -> Result<()> {
        self.begin(Step::Retire { pool: name.to_owned(), heir: heir.to_owned() });
        self.pools.retire(name, heir).await?;
        self.live.retain(|pool| pool.name != name);
        Ok(())
    }

    /// Reads one pool again, and records what it finds.
    async fn look_at(&mut self, name: &str) -> Result<Option<Pool>> {
        let found = self.pools.settled(name).await?;
        let place = self.live.iter().position(|pool| pool.name == name).unwrap_or(self.live.len());
        self.live.retain(|pool| pool.name != name);
        if let Some(pool) = &found {
            self.most_nodes = self.most_nodes.max(pool.size);
            self.live.insert(place, pool.clone());
        }
        Ok(found)
    }

    fn find(&self, name: &str) -> Option<&Pool> {
        self.live.iter().find(|pool| pool.name == name)
    }

    /// Each step has the whole timeout.
    fn begin(&mut self, step: Step) {
        tracing::info!("rotation of pool {}: {step}", self.rotation.name);
        self.rotation.cx.restart_clock();
        self.step = step;
    }

    fn outlook(&self) -> String {
        self.step.outlook(self.rotation.name, &self.live)
    }
}

fn require_healthy(name: &str, pool: Option<Pool>) -> Result<Pool> {
    let reason = match pool {
        Some(pool) if pool.is_healthy() => return Ok(pool),
        Some(Pool { health: Health::Failed(reason) | Health::Degraded(reason), .. }) => reason,
        _ => "It is missing, or still changing.".to_owned(),
    };
    Err(Error::refused(format!("The pool {name} is not healthy. {reason}")))
}
