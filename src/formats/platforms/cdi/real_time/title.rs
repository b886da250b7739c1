//! What a game can tell about real-time files, beyond their subheaders. Both are extensions of the registry.

use crate::asset::Timeline;
use crate::bytes::Span;
use crate::formats::platforms::cd::census::Census;
use crate::formats::platforms::cd::sector::{StreamId, Subheader};
use crate::formats::{Entry, Identity, Place, Registry};

/// One game's own layout of real-time files.
#[derive(Clone, Copy)]
pub struct Title {
    /// Whether a file has this layout.
    pub fits: fn(&Census) -> bool,
    /// Whether this sector ends the record of every stream. No other sector then ends any.
    pub ends_records: fn(Subheader) -> bool,
    /// Cuts a record that holds several things.
    pub split: fn(StreamId, Span) -> Vec<Span>,
    /// What a record that is labelled as video is, given its sectors and its bytes.
    pub identify: fn(StreamId, &Census, &[usize], &Span) -> Identity,
    /// The children of a file that fits, besides its streams.
    pub entries: fn(&Census, &dyn Place) -> Vec<Entry>,
    /// Adds to the timeline of any file, since the game's index may name one that does not fit.
    pub annotate: fn(&mut Timeline, &Census, &dyn Place),
}

impl Title {
    pub fn of(census: &Census, registry: &Registry) -> Option<Self> {
        registry.extensions::<Self>().find(|title| (title.fits)(census)).copied()
    }
}

/// Tells, by its first bytes, a game's file that is stored as a stream of Form 2 sectors.
#[derive(Clone, Copy)]
pub struct StreamFile(pub fn(&[u8]) -> bool);

pub fn is_stream_file(head: &[u8], registry: &Registry) -> bool {
    registry.extensions().any(|StreamFile(starts)| starts(head))
}
