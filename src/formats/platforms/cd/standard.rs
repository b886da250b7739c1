//! The two file systems of a disc, and how its label tells them apart.

pub const LABEL_BLOCK: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    GreenBook,
    Iso9660,
}

impl Standard {
    /// From the first bytes of a label.
    pub fn of(label: &[u8]) -> Option<Self> {
        match label.get(1..6)? {
            b"CD-I " => Some(Self::GreenBook),
            b"CD001" => Some(Self::Iso9660),
            _ => None,
        }
    }
}
