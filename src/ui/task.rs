//! Background work that wakes the window when it is done.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

use crate::bytes::Result;
use crate::jobs::{Job, Progress};

/// How often running work is redrawn for its progress.
pub const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Most work for a pane ends within this. Drawing the frame without it would flicker.
const MOMENT: Duration = Duration::from_millis(2);
/// How long a frame waits at each step from an edit to its picture. Without the picture, it would be drawn for nothing.
pub const REDRAW_PATIENCE: Duration = Duration::from_millis(5);

/// One piece of work. Dropping it cancels it.
pub struct Task<T>(Job<Result<T>>);

impl<T: Send + 'static> Task<T> {
    pub fn spawn(ctx: &egui::Context, work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        let (ctx, running) = (ctx.clone(), Running::start(ctx));
        // The closure is dropped, and the task counts as ended, whether or not it is called.
        Self(Job::spawn(work, move || {
            ctx.request_repaint();
            drop(running);
        }))
    }

    pub fn progress(&self) -> &Progress {
        self.0.progress()
    }

    /// Takes the result of the task in `slot`, emptying it, once there is one.
    pub fn finish(slot: &mut Option<Self>) -> Option<Result<T>> {
        Self::finish_within(slot, Duration::ZERO)
    }

    /// [`Task::finish`] for a task that has just been started, and that the present frame needs.
    pub fn finish_soon(slot: &mut Option<Self>) -> Option<Result<T>> {
        Self::finish_within(slot, MOMENT)
    }

    /// [`Task::finish`] that waits.
    pub fn finish_within(slot: &mut Option<Self>, patience: Duration) -> Option<Result<T>> {
        let result = slot.as_ref()?.0.wait(patience)?;
        *slot = None;
        Some(result.unwrap_or_else(|interrupted| Err(interrupted.into())))
    }
}

/// How many tasks one window has started, and how many of those have ended.
#[derive(Default)]
struct Counts {
    started: AtomicU64,
    ended: AtomicU64,
}

fn counts(ctx: &egui::Context) -> Arc<Counts> {
    ctx.data_mut(|data| data.get_temp_mut_or_default::<Arc<Counts>>(egui::Id::unique("tasks")).clone())
}

/// Counts a task as running until it is dropped.
struct Running(Arc<Counts>);

impl Running {
    fn start(ctx: &egui::Context) -> Self {
        let counts = counts(ctx);
        counts.started.fetch_add(1, Ordering::SeqCst);
        Self(counts)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.ended.fetch_add(1, Ordering::SeqCst);
    }
}

pub fn any_running(ctx: &egui::Context) -> bool {
    counts(ctx).ended.load(Ordering::SeqCst) < started(ctx)
}

pub fn started(ctx: &egui::Context) -> u64 {
    counts(ctx).started.load(Ordering::SeqCst)
}

/// A value that is worked out in the background, again whenever its key changes.
pub struct Derived<K, T> {
    wanted: Option<K>,
    task: Option<Task<T>>,
    done: Option<(K, Result<T>)>,
}

impl<K, T> Default for Derived<K, T> {
    fn default() -> Self {
        Self { wanted: None, task: None, done: None }
    }
}

impl<K: Clone + PartialEq, T: Send + 'static> Derived<K, T> {
    /// The result for `key`, if it is ready. For a new key, `prepare` gives the work to run.
    pub fn get<W>(&mut self, ctx: &egui::Context, key: K, prepare: impl FnOnce() -> W) -> Option<&Result<T>>
    where
        W: FnOnce(&Progress) -> Result<T> + Send + 'static,
    {
        self.collect();
        let is_done = self.done.as_ref().is_some_and(|(done, _)| *done == key);
        if self.wanted.as_ref() != Some(&key) {
            self.task = (!is_done).then(|| Task::spawn(ctx, prepare()));
            self.wanted = Some(key);
        }
        self.done.as_ref().filter(|_| is_done).map(|(_, result)| result)
    }

    /// [`Derived::get`] for quick work that the present frame needs.
    pub fn get_soon<W>(
        &mut self,
        ctx: &egui::Context,
        key: K,
        prepare: impl FnOnce() -> W,
    ) -> Option<&Result<T>>
    where
        W: FnOnce(&Progress) -> Result<T> + Send + 'static,
    {
        let is_new = self.wanted.as_ref() != Some(&key);
        self.get(ctx, key.clone(), prepare);
        if is_new && let Some(result) = Task::finish_soon(&mut self.task) {
            self.done = Some((key.clone(), result));
        }
        self.done.as_ref().filter(|(done, _)| *done == key).map(|(_, result)| result)
    }

    /// [`Derived::get_soon`] for a key that follows the pointer. Running work is left to end first, so only
    /// one piece runs at a time, and the keys that came in between are skipped.
    pub fn follow<W>(&mut self, ctx: &egui::Context, key: K, prepare: impl FnOnce() -> W)
    where
        W: FnOnce(&Progress) -> Result<T> + Send + 'static,
    {
        self.collect();
        if self.task.is_none() {
            self.get_soon(ctx, key, prepare);
        }
    }

    fn collect(&mut self) {
        if let (Some(result), Some(wanted)) = (Task::finish(&mut self.task), &self.wanted) {
            self.done = Some((wanted.clone(), result));
        }
    }

    /// The newest result and its key, to show while the next is worked out.
    pub fn latest(&self) -> Option<(&K, &T)> {
        let (key, result) = self.done.as_ref()?;
        Some((key, result.as_ref().ok()?))
    }

    /// The progress of the work that is running.
    pub fn progress(&self) -> Option<&Progress> {
        self.task.as_ref().map(Task::progress)
    }
}

/// Results that arrive one by one. Dropping this cancels the work.
pub struct Stream<T> {
    pub items: Vec<T>,
    /// Why the work stopped short.
    pub failure: Option<crate::bytes::Error>,
    arrived: Arc<Mutex<Vec<T>>>,
    task: Option<Task<()>>,
}

impl<T: Send + 'static> Stream<T> {
    pub fn spawn(
        ctx: &egui::Context,
        work: impl FnOnce(&Progress, &(dyn Fn(T) + Sync)) -> Result<()> + Send + 'static,
    ) -> Self {
        let arrived = Arc::new(Mutex::new(Vec::new()));
        let sink = arrived.clone();
        let task = Task::spawn(ctx, move |progress| work(progress, &|item| sink.lock().push(item)));
        Self { items: Vec::new(), failure: None, arrived, task: Some(task) }
    }

    /// Moves what has arrived into `items`, and says whether there was any. Call it every frame.
    pub fn poll(&mut self, ctx: &egui::Context) -> bool {
        if let Some(result) = Task::finish(&mut self.task) {
            self.failure = result.err();
        }
        if self.task.is_some() {
            ctx.request_repaint_after(PROGRESS_INTERVAL);
        }
        let before = self.items.len();
        self.items.append(&mut self.arrived.lock());
        self.items.len() > before
    }

    /// The progress of the work, while it runs.
    pub fn progress(&self) -> Option<&Progress> {
        self.task.as_ref().map(Task::progress)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn following_the_pointer_runs_one_task_at_a_time_and_ends_on_the_last_key() {
        let (ctx, mut derived) = (egui::Context::default(), Derived::<u32, u32>::default());
        let (release, gate) = channel::<()>();
        derived.follow(&ctx, 0, || move |_| Ok(gate.recv().map_or(0, |()| 1)));
        (1..100).for_each(|key| derived.follow(&ctx, key, || move |_| Ok(key)));
        assert!(any_running(&ctx) && started(&ctx) == 1);
        drop(release);
        while derived.latest() != Some((&99, &99)) || any_running(&ctx) {
            derived.follow(&ctx, 99, || |_| Ok(99));
        }
        assert_eq!(started(&ctx), 2);
    }
}
