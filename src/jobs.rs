//! Background work with progress and cancel.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use parking_lot::Mutex;

/// Why a piece of work gave no result.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Interrupted {
    #[error("cancelled")]
    Cancelled,
    #[error("internal error, please report it: {0}")]
    Panicked(String),
}

/// How far some work has come, and whether it is still wanted. Clones share both.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    counts: Arc<(AtomicU64, AtomicU64)>,
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    /// Announces `steps` more steps.
    pub fn expect(&self, steps: u64) {
        self.counts.1.fetch_add(steps, Relaxed);
    }

    pub fn advance(&self, steps: u64) {
        self.counts.0.fetch_add(steps, Relaxed);
    }

    /// Steps done and steps expected.
    pub fn counts(&self) -> (u64, u64) {
        (self.counts.0.load(Relaxed), self.counts.1.load(Relaxed))
    }

    pub fn fraction(&self) -> Option<f32> {
        let (done, total) = self.counts();
        (total > 0).then(|| (done as f64 / total as f64).min(1.0) as f32)
    }

    /// For work inside one step: cancelled with this, but counted apart.
    pub fn inner(&self) -> Self {
        Self { counts: Arc::default(), cancelled: self.cancelled.clone() }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.cancelled.load(Relaxed) { Err(Interrupted::Cancelled) } else { Ok(()) }
    }
}

/// Work in the background, on a pool that reuses its idle threads. Dropping the job cancels it.
pub struct Job<T> {
    progress: Progress,
    result: Arc<Mutex<Option<Result<T, Interrupted>>>>,
    ended: Receiver<()>,
}

impl<T: Send + 'static> Job<T> {
    /// Starts `work`, and calls `wake` once its result can be taken.
    pub fn spawn(
        work: impl FnOnce(&Progress) -> T + Send + 'static,
        wake: impl FnOnce() + Send + 'static,
    ) -> Self {
        let (progress, result) = (Progress::default(), Arc::new(Mutex::new(None)));
        let (shared, slot) = (progress.clone(), result.clone());
        let run = move || *slot.lock() = Some(contain_panic(|| work(&shared)));
        Self { progress, result, ended: start(Box::new(run), Box::new(wake)) }
    }

    /// The result, once, if it is ready in time.
    pub fn wait(&self, patience: Duration) -> Option<Result<T, Interrupted>> {
        self.ended.recv_timeout(patience).ok().and_then(|()| self.result.lock().take())
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }
}

/// Not generic: a channel and a pool's task for each kind of job would add a megabyte to the program.
fn start(run: Box<dyn FnOnce() + Send>, wake: Box<dyn FnOnce() + Send>) -> Receiver<()> {
    let (sender, ended) = channel();
    let task = blocking::unblock(move || {
        run();
        if sender.send(()).is_ok() {
            wake();
        }
    });
    task.detach();
    ended
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

thread_local! {
    static IS_DRAWING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `draw`, which must leave whatever [`may_take_long`] to jobs.
#[cfg(feature = "window")]
pub fn drawing(draw: impl FnOnce()) {
    IS_DRAWING.set(true);
    draw();
    IS_DRAWING.set(false);
}

/// Marks reading and parsing. In a debug build, and so in every test, the window may do neither itself.
#[inline]
pub fn may_take_long() {
    debug_assert!(!IS_DRAWING.get(), "the window must not wait for this");
}

/// Runs `work` so that a bug in it costs that work alone.
pub fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T, Interrupted> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| Interrupted::Panicked(panic_message(&*payload)))
}

fn panic_message(payload: &(dyn Any + Send)) -> String {
    let literal = payload.downcast_ref::<&str>().map(|text| (*text).to_owned());
    literal.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_message() {
        let (woken, wait) = channel();
        let job = Job::<()>::spawn(|_| panic!("boom {}", 7), move || woken.send(()).unwrap());
        wait.recv().unwrap();
        assert!(job.wait(Duration::ZERO).unwrap().unwrap_err().to_string().ends_with("boom 7"));
    }

    #[test]
    fn dropping_a_job_cancels_its_inner_work() {
        let job = Job::spawn(|_| (), || ());
        let inner = job.progress().inner();
        assert!(inner.check().is_ok());
        drop(job);
        assert!(inner.check().is_err());
    }
}
