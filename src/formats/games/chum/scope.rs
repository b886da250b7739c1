//! Where ids are looked up: the record's own archive first, then the archives around it.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use foldhash::HashSet;

use super::archive::Archive;
use super::catalog::{Catalog, Listed};
use super::loose;
use super::records::Record;
use super::types::Type;
use crate::bytes::{Address, Label, Reader, Result};
use crate::formats::Place;

/// The archives that a game's levels share: SpongeBob's, and those of Jimmy Neutron's worlds.
const SHARED_ARCHIVES: [&str; 4] = ["SPONGE.DGC", "SPONGE.DPS", "GAMEOBJ.DGC", "GAMEOBJ.DPS"];

/// A catalog, and the address that its paths count from.
pub struct Shelf<'a> {
    pub catalog: Cow<'a, Arc<Catalog>>,
    pub top: Cow<'a, Address>,
}

impl<'a> Shelf<'a> {
    fn of_archive(place: &'a dyn Place) -> Option<Self> {
        let catalog = Cow::Borrowed(place.content::<Archive>()?.catalog());
        Some(Self { catalog, top: Cow::Borrowed(place.address()) })
    }

    pub fn owning(catalog: Arc<Catalog>, top: &Address) -> Self {
        Self { catalog: Cow::Owned(catalog), top: Cow::Owned(top.clone()) }
    }

    pub fn target(&self, listed: &Listed) -> Target {
        Target { record: listed.record.clone(), address: self.top.join(&listed.path) }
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
    home: OnceCell<Option<Shelf<'a>>>,
    shared: OnceCell<Vec<Shelf<'a>>>,
    opened: OnceCell<Vec<Shelf<'a>>>,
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

    pub fn home(&self) -> Option<&Shelf<'a>> {
        let find = |place: &'a dyn Place| {
            Shelf::of_archive(place)
                .or_else(|| loose::shelf_around(place))
                .or_else(|| outwards(place).find_map(Shelf::of_archive))
        };
        self.home.get_or_init(|| find(self.place?)).as_ref()
    }

    pub fn find_at_home(&self, id: u32) -> Option<Target> {
        let home = self.home()?;
        home.catalog.get(id).map(|listed| home.target(listed))
    }

    pub fn find(&self, id: u32) -> Option<Target> {
        self.search(id, |shelf| shelf.catalog.get(id).map(|listed| shelf.target(listed)))
    }

    pub fn name(&self, id: u32) -> Option<&str> {
        self.search(id, |shelf| shelf.catalog.names.get(id)).or_else(|| Type::from_id(id).map(Type::name))
    }

    /// The name, or failing that the id in hexadecimal.
    pub fn label(&self, id: u32) -> String {
        self.name(id).map_or_else(|| format!("{id:08X}"), str::to_owned)
    }

    /// Reads the hash of a name that need not be a record's.
    pub fn hash(&self, r: &mut Reader, label: impl Into<Label>) -> Result<u32> {
        let id = r.u32(label)?;
        r.in_hex();
        if r.is_describing()
            && let Some(name) = self.name(id)
        {
            r.means(|| name);
        }
        Ok(id)
    }

    /// Reads the id of another record, or 0 for none.
    pub fn reference(&self, r: &mut Reader, label: impl Into<Label>) -> Result<u32> {
        let id = self.hash(r, label)?;
        match self.search(id, |shelf| Some((shelf, shelf.catalog.get(id)?))) {
            Some((shelf, listed)) => r.link_with(|| shelf.top.join(&listed.path)),
            None if id == 0 => r.means(|| "none"),
            None if self.place.is_some() && self.missed.borrow_mut().insert(id) => {
                r.note(format_args!("refers to {}, which is in no open archive", self.label(id)));
            }
            None => {}
        }
        Ok(id)
    }

    fn search<'s, T>(&'s self, id: u32, look: impl Fn(&'s Shelf<'a>) -> Option<T>) -> Option<T> {
        let place = self.place.filter(|_| id != 0)?;
        let shared = || self.shared.get_or_init(|| shared_around(place)).iter().find_map(&look);
        let opened = || self.opened.get_or_init(|| opened_archives(place)).iter().find_map(&look);
        self.home().and_then(&look).or_else(shared).or_else(opened)
    }
}

/// The folders and archives around a place, nearest first.
pub fn outwards(place: &dyn Place) -> impl Iterator<Item = &dyn Place> {
    std::iter::successors(place.outer(), |outer| outer.outer())
}

/// The shared archives in the folder of a place's own archive, then those in the folder above.
fn shared_around(place: &dyn Place) -> Vec<Shelf<'static>> {
    let archive = std::iter::once(place).chain(outwards(place)).find(|it| it.content::<Archive>().is_some());
    archive.into_iter().flat_map(|archive| outwards(archive).take(2)).flat_map(shared_in).collect()
}

fn shared_in(folder: &dyn Place) -> Vec<Shelf<'static>> {
    SHARED_ARCHIVES.iter().filter_map(|name| kept_shelf(&*folder.named(name)?)).collect()
}

/// The archives that the user has open, then the shared archives of open discs and folders.
fn opened_archives(place: &dyn Place) -> Vec<Shelf<'static>> {
    let roots = place.roots();
    let mut shelves: Vec<_> = roots.iter().filter_map(|root| kept_shelf(&**root)).collect();
    for root in &roots {
        shelves.extend(shared_in(&**root));
        shelves.extend(root.named("DATA").map(|folder| shared_in(&*folder)).unwrap_or_default());
    }
    shelves
}

fn kept_shelf(archive: &dyn Place) -> Option<Shelf<'static>> {
    Some(Shelf::owning(archive.content::<Archive>()?.catalog().clone(), archive.address()))
}
