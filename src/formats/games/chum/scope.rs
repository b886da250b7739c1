//! Where ids are looked up: the record's own archive first, then the archives around it.

use std::cell::{OnceCell, RefCell};

use foldhash::HashSet;

use super::catalog::{Catalog, Listed};
use super::record::Record;
use super::types::Type;
use crate::bytes::{Address, Label, Reader, Result};
use crate::formats::Place;
use crate::formats::kit::{Resolver, outwards};

/// The archives that a game's levels share: SpongeBob's, and those of Jimmy Neutron's worlds.
const SHARED_ARCHIVES: [&str; 4] = ["SPONGE.DGC", "SPONGE.DPS", "GAMEOBJ.DGC", "GAMEOBJ.DPS"];

/// An archive, or a folder of loose records.
pub type Archive = Resolver<Catalog>;

impl Archive {
    pub fn target(&self, listed: &Listed) -> Target {
        Target { record: listed.record.clone(), address: self.address(listed) }
    }
}

/// A record and its node.
#[derive(Clone)]
pub struct Target {
    pub record: Record,
    pub address: Address,
}

impl Target {
    /// The node's name without its extension.
    pub fn name(&self) -> &str {
        let name = self.address.as_str().rsplit(['/', '\\']).next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
}

/// Nothing is indexed until an id is looked up, and other archives only once one is missing.
pub struct Scope<'a> {
    place: Option<&'a dyn Place>,
    home: OnceCell<Option<Archive>>,
    shared: OnceCell<Vec<Archive>>,
    opened: OnceCell<Vec<Archive>>,
    /// The ids that have been noted as dangling.
    missed: RefCell<HashSet<u32>>,
}

impl<'a> Scope<'a> {
    pub fn of(place: &'a dyn Place) -> Self {
        Self { place: Some(place), ..Self::silent() }
    }

    /// For reading a record only for its values: nothing is found, and nothing is missed.
    pub fn silent() -> Self {
        let (home, shared, opened, missed) = Default::default();
        Self { place: None, home, shared, opened, missed }
    }

    pub fn home(&self) -> Option<&Archive> {
        self.home.get_or_init(|| Archive::around(self.place?)).as_ref()
    }

    pub fn find_at_home(&self, id: u32) -> Option<Target> {
        let home = self.home()?;
        home.get(id).map(|listed| home.target(listed))
    }

    pub fn find(&self, id: u32) -> Option<Target> {
        self.search(id, |archive| archive.get(id).map(|listed| archive.target(listed)))
    }

    pub fn name(&self, id: u32) -> Option<&str> {
        self.search(id, |archive| archive.catalog.names.get(id)).or_else(|| Type::from_id(id).map(Type::name))
    }

    /// The name, or failing that the id in hexadecimal.
    pub fn label(&self, id: u32) -> String {
        self.name(id).map_or_else(|| format!("{id:08X}"), str::to_owned)
    }

    /// Reads the hash of a name that need not be a record's.
    pub fn hash(&self, r: &mut Reader, label: impl Into<Label>) -> Result<u32> {
        let id = r.hex::<u32>(label)?;
        r.last().means(|| self.name(id).unwrap_or_default());
        Ok(id)
    }

    /// Reads the id of another record, or 0 for none.
    pub fn reference(&self, r: &mut Reader, label: impl Into<Label>) -> Result<u32> {
        let id = self.hash(r, label)?;
        match self.search(id, |archive| archive.get(id).and(Some(archive))) {
            Some(archive) => _ = archive.link(r, id),
            None if id == 0 => _ = r.last().means(|| "none"),
            None if self.place.is_some() && self.missed.borrow_mut().insert(id) => {
                r.note(
                    "chum.reference.dangling",
                    format_args!("refers to {}, which is in no open archive", self.label(id)),
                );
            }
            None => {}
        }
        Ok(id)
    }

    fn search<'s, T>(&'s self, id: u32, look: impl Fn(&'s Archive) -> Option<T>) -> Option<T> {
        let place = self.place.filter(|_| id != 0)?;
        let shared = || self.shared.get_or_init(|| shared_around(place)).iter().find_map(&look);
        let opened = || self.opened.get_or_init(|| opened_archives(place)).iter().find_map(&look);
        self.home().and_then(&look).or_else(shared).or_else(opened)
    }
}

/// The shared archives in the folder of a place's own archive, then those in the folder above.
fn shared_around(place: &dyn Place) -> Vec<Archive> {
    let archive = std::iter::once(place).chain(outwards(place)).find(|it| Archive::of(*it).is_some());
    archive.into_iter().flat_map(|archive| outwards(archive).take(2)).flat_map(shared_in).collect()
}

fn shared_in(folder: &dyn Place) -> Vec<Archive> {
    SHARED_ARCHIVES.iter().filter_map(|name| Archive::of(&*folder.named(name)?)).collect()
}

/// The archives that the user has open, then the shared archives of open discs and folders.
fn opened_archives(place: &dyn Place) -> Vec<Archive> {
    let roots = place.roots();
    let mut archives: Vec<_> = roots.iter().filter_map(|root| Archive::of(&**root)).collect();
    for root in &roots {
        archives.extend(shared_in(&**root));
        archives.extend(root.named("DATA").map(|folder| shared_in(&*folder)).unwrap_or_default());
    }
    archives
}
