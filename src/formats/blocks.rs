//! Disc images that are compressed a block at a time.
