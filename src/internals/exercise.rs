//! Everything that a user can do with a file.
