//! Following the small integers by which assets refer to each other.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use foldhash::HashMap;

use super::container::form::{Stored, Tag, tag_text};
use super::retail::Release;
use super::reuse::{self, Input, Made, Versions, VersionsOf};
use crate::bytes::cache::{self, Key, Weigh};
use crate::bytes::{Address, Error, LayerId, Reader, Result};
use crate::formats::kit::{Lookup, Resolver};

/// The assets that can refer to each other: those of a ROM, or the loose files of one folder.
#[derive(Default)]
pub struct Catalog {
    assets: BTreeMap<Tag, BTreeMap<usize, Item>>,
    /// The index of the asset that has these bytes.
    indices: HashMap<LayerId, usize>,
    /// The path of each file, in the order of the file table.
    pub file_paths: Vec<String>,
    release: Option<Release>,
    is_loose: bool,
    /// A hash of which bytes have which index. Only an edit of the container changes it.
    arrangement: u64,
    /// A hash of what all the assets hold, which any edit changes.
    contents: u64,
    /// Whether models were numbered by the order of their names.
    pub has_guessed_models: bool,
}

#[derive(Clone)]
pub struct Item {
    /// From the ROM or the folder.
    pub path: String,
    pub stored: Stored,
    /// The number by which the game's code loads a user file.
    pub user_index: Option<usize>,
}

impl Catalog {
    pub fn new(release: Option<Release>) -> Self {
        Self { release, ..Self::default() }
    }

    pub fn loose() -> Self {
        Self { is_loose: true, ..Self::default() }
    }

    /// The first asset to claim an index keeps it.
    pub fn insert(&mut self, file_type: Tag, index: usize, item: Item) {
        self.arrangement = cache::fingerprint(&(self.arrangement, file_type, index, item.stored.layer.id()));
        self.contents = cache::fingerprint(&(self.contents, item.stored.layer.content_id()));
        self.indices.insert(item.stored.layer.id(), index);
        self.assets.entry(file_type).or_default().entry(index).or_insert(item);
    }

    pub fn push(&mut self, file_type: Tag, item: Item) {
        self.insert(file_type, self.assets.get(&file_type).map_or(0, BTreeMap::len), item);
    }

    pub fn release(&self) -> Option<Release> {
        self.release
    }
}

impl Lookup for Catalog {
    type Id = (Tag, usize);
    type Item = Item;

    fn get(&self, (file_type, index): Self::Id) -> Option<&Item> {
        self.assets.get(&file_type)?.get(&index)
    }

    fn path(item: &Item) -> impl Display {
        &item.path
    }
}

impl Weigh for Catalog {
    fn weight(&self) -> usize {
        self.indices.len() * 2 * size_of::<Item>()
    }
}

/// An asset's bytes and the address of its node.
#[derive(Clone)]
pub struct Handle {
    pub stored: Stored,
    pub address: Address,
}

impl Handle {
    /// `UVMD/12`, or the name of a loose file.
    pub fn name(&self) -> &str {
        self.stored.layer.name()
    }
}

/// A type of asset that others use.
pub trait Parse: Weigh + Any + Send + Sync + Sized {
    const TYPE: Tag;

    /// `game` is for making links. Only a flight loads others, and missions load none, so there are no cycles.
    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self>;
}

/// The asset that has these bytes.
struct Parsed<T>(LayerId, PhantomData<T>);

impl<T> Hash for Parsed<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T: Parse> Key for Parsed<T> {
    type Value = T;
}

/// The assets, as reached by some address. Cheap to clone.
#[derive(Clone)]
pub struct Game(pub Resolver<Catalog>);

impl Game {
    pub fn release(&self) -> Option<Release> {
        self.0.catalog.release
    }

    /// Whether the numbers by which the US release's code names models and paths mean the same here.
    pub fn has_us_numbering(&self) -> bool {
        let count = |file_type: Tag| self.0.catalog.assets.get(&file_type).map_or(0, BTreeMap::len);
        self.release() == Some(Release::America) && Release::has_us_files(count)
    }

    /// An asset's number among those of its type.
    pub fn index_of(&self, asset: &Handle) -> Option<usize> {
        self.0.catalog.indices.get(&asset.stored.layer.id()).copied()
    }

    /// The index among its type of the file that the game's code loads by this number.
    pub fn user_file(&self, file_type: Tag, user_index: usize) -> Option<usize> {
        let mut items = self.0.catalog.assets.get(&file_type)?.iter();
        items.find(|(_, item)| item.user_index == Some(user_index)).map(|(index, _)| *index)
    }

    pub fn is_loose(&self) -> bool {
        self.0.catalog.is_loose
    }

    pub fn has_guessed_models(&self) -> bool {
        self.0.catalog.has_guessed_models
    }

    pub fn address_of(&self, path: &str) -> Address {
        self.0.top.join(path)
    }

    pub fn file_addresses(&self) -> impl Iterator<Item = Address> {
        self.0.catalog.file_paths.iter().map(|path| self.address_of(path))
    }

    pub fn address(&self, file_type: Tag, index: impl Into<usize>) -> Option<Address> {
        Some(self.0.address(self.0.get((file_type, index.into()))?))
    }

    pub fn handle(&self, file_type: Tag, index: usize) -> Option<Handle> {
        let item = self.read((file_type, index))?;
        Some(Handle { stored: item.stored.clone(), address: self.address_of(&item.path) })
    }

    pub fn indices(&self, file_type: Tag) -> impl Iterator<Item = usize> {
        self.0.catalog.assets.get(&file_type).into_iter().flat_map(BTreeMap::keys).copied()
    }

    /// Makes the field that was read last a link to an asset, and tells whether there is one.
    pub fn link(&self, r: &mut Reader, file_type: Tag, index: impl Into<usize>) -> bool {
        self.0.link(r, (file_type, index.into())).is_some()
    }

    /// [`Game::link`] with a warning if the asset is missing. Loose files are expected to lack some.
    pub fn refer(&self, r: &mut Reader, file_type: Tag, index: u16) {
        if !self.link(r, file_type, index) && !self.is_loose() {
            r.warn("pw64.reference.missing", self.missing(file_type, index.into()));
        }
    }

    /// Another asset. If it is damaged, the error says so and its own node says why.
    pub fn load<T: Parse>(&self, index: impl Into<usize>) -> Result<Arc<T>> {
        let index = index.into();
        let item = self
            .read((T::TYPE, index))
            .ok_or_else(|| Error::damaged("pw64.reference.missing", self.missing(T::TYPE, index)))?;
        let bytes = item.stored.layer.all();
        let parsed = self.shared(Parsed(bytes.layer.content_id(), PhantomData), || {
            let own = Handle { stored: item.stored.clone(), address: self.0.address(item) };
            Reader::quietly(&bytes, |r| T::parse(r, &own, self))
        });
        parsed.map_err(|error| {
            Error::damaged(
                "pw64.reference.damaged",
                format!("{} cannot be read ({})", item.path, error.into_problem().message),
            )
        })
    }

    /// Something made from these assets, kept until one that `make` loads is edited. For any that was loaded
    /// beforehand, the key holds the content id.
    pub fn shared<K: Key>(&self, key: K, make: impl FnOnce() -> Result<K::Value>) -> Result<Arc<K::Value>> {
        self.kept(key, || Made::by(make))
    }

    fn kept<K: Key>(&self, key: K, make: impl FnOnce() -> Result<Made<K::Value>>) -> Result<Arc<K::Value>> {
        let mut make = Some(make);
        let mut make = || {
            make.take().map_or_else(|| Err(Error::usage("an asset changed while it was read")), |make| make())
        };
        let Catalog { arrangement, contents, release, .. } = &*self.0.catalog;
        let key =
            VersionsOf { key, arrangement: cache::fingerprint(&(*arrangement, release.map(|it| it as u8))) };
        let mut own = None;
        let versions = self.0.cached(key, || {
            let first = make()?;
            own = Some(Made { value: first.value.clone(), inputs: first.inputs.clone() });
            Ok(Versions { first, contents: *contents, latest: None.into() })
        })?;
        let used = |made: &Made<K::Value>| {
            reuse::depend_on(&made.inputs);
            Ok(made.value.clone())
        };
        if versions.contents == *contents || self.has(&versions.first.inputs) {
            return used(&versions.first);
        }
        let latest = versions.latest.lock().clone();
        if let Some(latest) = latest.filter(|it| self.has(&it.inputs)) {
            return used(&latest);
        }
        let made = Arc::new(own.map_or_else(make, Ok)?);
        *versions.latest.lock() = Some(made.clone());
        used(&made)
    }

    fn has(&self, inputs: &[Input]) -> bool {
        inputs
            .iter()
            .all(|(id, content)| self.0.get(*id).is_some_and(|it| it.stored.layer.content_id() == *content))
    }

    /// An asset whose bytes are about to be read.
    fn read(&self, id: (Tag, usize)) -> Option<&Item> {
        self.0.get(id).inspect(|item| reuse::depend_on(&[(id, item.stored.layer.content_id())]))
    }

    fn missing(&self, file_type: Tag, index: usize) -> String {
        let place = if self.is_loose() { "is not among the files beside this one" } else { "does not exist" };
        format!("{} {index} {place}", tag_text(file_type))
    }
}

/// The asset that is being decoded.
pub struct Subject {
    pub game: Game,
    pub own: Handle,
    pub user_index: Option<usize>,
}

impl Subject {
    /// Parses it with its fields and problems, and spares the assets that use it a second parse.
    pub fn parse<T: Parse>(&self, r: &mut Reader) -> Result<Arc<T>> {
        let made = Made::by(|| T::parse(r, &self.own, &self.game))?;
        self.game.kept(Parsed(self.own.stored.layer.content_id(), PhantomData), || Ok(made))
    }

    /// Among the assets of its type.
    pub fn index(&self) -> Option<usize> {
        self.game.index_of(&self.own)
    }
}
