//! Files that an extractor has written to a folder, and that still refer to each other.

use std::sync::Arc;

use crate::bytes::Result;
use crate::bytes::cache::{OfType, Weigh};
use crate::formats::Place;

/// A folder with more files is no game's, and the rest of it is left out.
const MOST_FILES: usize = 100_000;

pub struct Neighbour {
    pub place: Box<dyn Place>,
    /// From the top folder.
    pub path: String,
}

/// The files in `top`, and in the folders below it that `enters` admits by their name and their depth from 1.
/// Archives are not entered.
pub fn files(top: &dyn Place, enters: impl Fn(&str, usize) -> bool) -> Vec<Neighbour> {
    let (mut files, mut count) = (Vec::new(), 0);
    let mut pending = vec![(top.inner().into_iter(), String::new())];
    while let Some((places, prefix)) = pending.last_mut().filter(|_| count < MOST_FILES) {
        let Some(place) = places.next() else {
            pending.pop();
            continue;
        };
        count += 1;
        let path = format!("{prefix}{}", place.name());
        if place.bytes().is_some() {
            files.push(Neighbour { place, path });
        } else if enters(place.name(), pending.len()) {
            pending.push((place.inner().into_iter(), path + "/"));
        }
    }
    files
}

/// What `build` makes of the [`files`]. It is made once for all of them, until the folder changes.
pub fn catalog<C: Weigh + Send + Sync + 'static>(
    top: &dyn Place,
    enters: impl Fn(&str, usize) -> bool,
    build: impl FnOnce(Vec<Neighbour>) -> C,
) -> Result<Arc<C>> {
    top.anchor().cached(&OfType::new(), || Ok(build(files(top, enters))))
}
