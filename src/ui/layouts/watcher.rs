//! Noticing that another program has saved a layout.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};

use crate::formats::layouts::{Layout, Layouts, read_text};
use crate::ui::watcher::{POLL_INTERVAL, Stamp, stamp};

pub struct Change {
    pub path: PathBuf,
    /// None if the file is gone.
    pub text: Option<String>,
    /// The layouts that are made from the file, as they are now.
    pub layouts: Vec<Arc<Layout>>,
}

/// It has a thread of its own, so that an idle window draws nothing.
pub struct Watcher {
    watched: Sender<Arc<Layouts>>,
    changes: Receiver<Change>,
}

impl Watcher {
    /// A file that appears in `folder` is a change too.
    pub fn new(ctx: &egui::Context, folder: Option<PathBuf>) -> Self {
        let ((watched, requests), (sender, changes), ctx) = (channel(), channel(), ctx.clone());
        std::thread::spawn(move || {
            watch(&requests, folder, |change| {
                if sender.send(change).is_ok() {
                    ctx.request_repaint();
                }
            });
        });
        Self { watched, changes }
    }

    pub fn follow(&self, layouts: &Arc<Layouts>) {
        _ = self.watched.send(layouts.clone());
    }

    pub fn poll(&self) -> Option<Change> {
        self.changes.try_recv().ok()
    }
}

fn watch(requests: &Receiver<Arc<Layouts>>, folder: Option<PathBuf>, report: impl Fn(Change)) {
    let Ok(mut layouts) = requests.recv() else { return };
    // For each file, its stamp when it was last read, and when it was last looked at.
    let mut stamps: HashMap<PathBuf, [Stamp; 2]> = HashMap::new();
    loop {
        for file in layouts.iter().flat_map(|(_, layout)| &layout.files) {
            stamps.entry(file.clone()).or_insert_with(|| [stamp(file); 2]);
        }
        match requests.recv_timeout(POLL_INTERVAL) {
            Ok(next) => layouts = next,
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                folder
                    .iter()
                    .flat_map(|it| Layouts::files_in(it))
                    .for_each(|file| _ = stamps.entry(file).or_default());
                for (path, [read, seen]) in &mut stamps {
                    // An editor may remove a file before it writes it, so a stamp has to be the same twice.
                    let now = stamp(path);
                    if std::mem::replace(seen, now) != now || std::mem::replace(read, now) == now {
                        continue;
                    }
                    let mut reloaded = layouts.reloaded(path);
                    if reloaded.is_empty() && now.is_some() && path.parent() == folder.as_deref() {
                        reloaded.push(Arc::new(layouts.loader.load(path, None)));
                    }
                    report(Change { path: path.clone(), text: read_text(path).ok(), layouts: reloaded });
                }
            }
        }
    }
}
