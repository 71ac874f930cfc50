//! A token bucket, which keeps all of a process's operations within one rate limit.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::registry::Registry;

static OF_OBJECTS: Registry<Pace> = Registry::new();

pub struct Pace {
    burst: u32,
    interval: Duration,
    /// When the bucket will be full again.
    full_at: Mutex<Option<Instant>>,
}

impl Pace {
    /// Lets `burst` requests through at once, and then one per `interval`.
    pub const fn new(burst: u32, interval: Duration) -> Self {
        Self { burst, interval, full_at: Mutex::new(None) }
    }

    pub const fn unlimited() -> Self {
        Self::new(0, Duration::ZERO)
    }

    /// The pace of a limit that each object has to itself. `key` is the object's full id.
    pub fn of(key: &str, make: impl FnOnce() -> Self) -> Arc<Self> {
        OF_OBJECTS.entry(key, make)
    }

    /// Takes a token, and returns how long to wait before using it.
    pub fn reserve(&self) -> Duration {
        let mut full_at = self.full_at.lock();
        let (refilled, wait) = self.next_token(*full_at);
        *full_at = Some(refilled);
        wait
    }

    /// Takes a token if one can be used at once.
    pub fn try_take(&self) -> bool {
        let mut full_at = self.full_at.lock();
        let (refilled, wait) = self.next_token(*full_at);
        if wait.is_zero() {
            *full_at = Some(refilled);
        }
        wait.is_zero()
    }

    /// When the bucket will be full again if one more token is taken, and how long that token takes to come.
    fn next_token(&self, full_at: Option<Instant>) -> (Instant, Duration) {
        let now = Instant::now();
        let refilled = full_at.map_or(now, |at| at.max(now)) + self.interval;
        (refilled, (refilled - now).saturating_sub(self.interval * self.burst))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_only_after_the_burst() {
        let pace = Pace::new(2, Duration::from_secs(3600));
        let hours: Vec<_> = (0..4).map(|_| (pace.reserve().as_secs_f64() / 3600.0).round()).collect();
        assert_eq!(hours, [0.0, 0.0, 1.0, 2.0]);
    }
}
