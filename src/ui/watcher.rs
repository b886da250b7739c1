//! Noticing that open files change on disk, and which bytes did.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, SystemTime};

use super::session::View;
use crate::bytes::{Bytes, Layer, Ranges};

pub const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// Changes are marked in layers up to this size, since the old bytes have to be kept.
const LARGEST_SNAPSHOT: u64 = 16 << 20;

/// The bytes of some layers as they were, by name.
#[derive(Clone, Default)]
pub struct Snapshot(HashMap<String, Bytes>);

impl Snapshot {
    fn take(layers: &[Layer]) -> Self {
        let small = layers.iter().filter(|layer| layer.len() <= LARGEST_SNAPSHOT);
        Self(small.filter_map(|layer| Some((layer.name().to_owned(), layer.all().read().ok()?))).collect())
    }

    /// Which of `bytes`, which lie at `start` of `layer`, were different or absent before.
    pub fn changes(&self, layer: &Layer, start: u64, bytes: &[u8]) -> Ranges {
        let Some(old) = self.0.get(layer.name()) else { return Ranges::default() };
        let changed = (start..).zip(bytes).filter(|(at, byte)| old.get(*at as usize) != Some(byte));
        changed.map(|(at, _)| at..at + 1).collect()
    }
}

pub struct Change {
    pub path: PathBuf,
    /// What happened, as the end of a sentence.
    pub what: &'static str,
    pub is_loss: bool,
    pub before: Snapshot,
}

/// Looks at the files behind the view on a thread of its own, so that an idle window draws nothing.
pub struct Watcher {
    watched: Sender<Watched>,
    changes: Receiver<Change>,
}

#[derive(Default)]
struct Watched {
    layers: Vec<Layer>,
    stamps: Vec<(PathBuf, Stamp)>,
}

/// A file's length and time, if it exists.
pub type Stamp = Option<(u64, SystemTime)>;

pub fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

impl Watcher {
    pub fn new(ctx: &egui::Context) -> Self {
        let ((watched, requests), (sender, changes), ctx) = (channel(), channel(), ctx.clone());
        std::thread::spawn(move || {
            watch(&requests, |change| {
                if sender.send(change).is_ok() {
                    ctx.request_repaint();
                }
            });
        });
        Self { watched, changes }
    }

    pub fn follow(&self, view: &View) {
        let mut layers: Vec<Layer> = view.document.layers().cloned().collect();
        let mut outer: Vec<Layer> = view.node.lineage().filter_map(|node| node.bytes().cloned()).collect();
        while let Some(layer) = outer.pop() {
            outer.extend(layer.origins().iter().map(|origin| origin.layer.clone()));
            if layer.file().is_some() && !layers.contains(&layer) {
                layers.push(layer);
            }
        }
        let stamps =
            layers.iter().filter_map(|layer| Some((layer.file()?.to_owned(), layer.file_stamp()))).collect();
        // This fails only if the thread is gone, and then there is nothing to tell.
        let _ = self.watched.send(Watched { layers, stamps });
    }

    pub fn poll(&self) -> Option<Change> {
        self.changes.try_recv().ok()
    }
}

fn watch(requests: &Receiver<Watched>, report: impl Fn(Change)) {
    let (mut watched, mut snapshot) = (Watched::default(), None);
    let mut last_seen: HashMap<PathBuf, Stamp> = HashMap::new();
    loop {
        match requests.recv_timeout(POLL_INTERVAL) {
            Ok(next) => {
                (watched, snapshot) = (next, None);
                continue;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let before = snapshot.get_or_insert_with(|| Snapshot::take(&watched.layers));
        for (path, known) in &mut watched.stamps {
            let now = stamp(path);
            // A file that is still being written is left until it has been the same twice.
            let is_settled = last_seen.insert(path.clone(), now) == Some(now);
            if now != *known && is_settled {
                let (what, is_loss) = match (*known, now) {
                    (_, None) => ("is gone from the disk", true),
                    (Some((old, _)), Some((new, _))) if new < old => ("shrank, and was reloaded", true),
                    _ => ("changed, and was reloaded. The hex pane marks the changed bytes", false),
                };
                *known = now;
                report(Change { path: path.clone(), what, is_loss, before: before.clone() });
            }
        }
    }
}
