//! The records of one archive or extracted folder, by id.

use std::fmt::Display;

use foldhash::HashMap;

use super::names::Names;
use super::record::Record;
use crate::bytes::cache::Weigh;
use crate::formats::kit::Lookup;

pub struct Catalog {
    /// In file order.
    pub records: Vec<Listed>,
    pub names: Names,
    by_id: HashMap<u32, usize>,
    /// Which low halves occur among the ids. Payloads of unknown layout are searched at every byte.
    low_halves: Vec<bool>,
}

pub struct Listed {
    pub record: Record,
    /// The address of its node, from the top of the archive or folder.
    pub path: String,
}

impl Catalog {
    /// Of records that share an id, the last is found.
    pub fn new(records: Vec<Listed>, names: Names) -> Self {
        let by_id: HashMap<_, _> =
            records.iter().enumerate().map(|(index, it)| (it.record.id, index)).collect();
        let mut low_halves = vec![false; 1 << 16];
        by_id.keys().filter(|id| **id != 0).for_each(|id| low_halves[usize::from(*id as u16)] = true);
        Self { records, names, by_id, low_halves }
    }
}

impl Lookup for Catalog {
    type Id = u32;
    type Item = Listed;

    fn path(listed: &Listed) -> impl Display {
        &listed.path
    }

    #[inline]
    fn get(&self, id: u32) -> Option<&Listed> {
        let is_possible = id != 0 && self.low_halves[usize::from(id as u16)];
        is_possible.then(|| self.records.get(*self.by_id.get(&id)?)).flatten()
    }
}

impl Weigh for Catalog {
    fn weight(&self) -> usize {
        const BYTES_PER_NAME: usize = 128;
        (self.records.len() * 2 + self.names.len()) * BYTES_PER_NAME + self.low_halves.len()
    }
}
