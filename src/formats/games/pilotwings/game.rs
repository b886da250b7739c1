//! Following the small integers by which assets refer to each other.

use std::any::Any;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;

use super::container::form::{Stored, Tag, tag_text};
use super::retail::Release;
use crate::bytes::cache::{self, Weigh};
use crate::bytes::{Address, Error, Layer, LayerId, Reader, Result, Span};

/// The assets that can refer to each other: those of a ROM, or the loose files of one folder.
pub struct Shelf {
    assets: BTreeMap<Tag, BTreeMap<usize, Item>>,
    /// The index of the asset that has these bytes.
    indices: HashMap<LayerId, usize>,
    /// The path of each file, in the order of the file table.
    pub file_paths: Vec<String>,
    /// What things made from many assets are cached under.
    anchor: Span,
    /// Changes with the set of assets, since a folder's files can change one by one.
    fingerprint: u64,
    release: Option<Release>,
    is_loose: bool,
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

impl Shelf {
    pub fn new(bytes: &Layer, release: Option<Release>) -> Self {
        let (assets, indices, file_paths, fingerprint) = Default::default();
        Self {
            assets,
            indices,
            file_paths,
            anchor: bytes.all(),
            fingerprint,
            release,
            is_loose: false,
            has_guessed_models: false,
        }
    }

    pub fn loose(anchor: &Layer) -> Self {
        Self { is_loose: true, ..Self::new(anchor, None) }
    }

    /// The first asset to claim an index keeps it.
    pub fn insert(&mut self, file_type: Tag, index: usize, item: Item) {
        self.fingerprint = cache::variant((self.fingerprint, &item.stored.layer));
        self.indices.insert(item.stored.layer.id(), index);
        self.assets.entry(file_type).or_default().entry(index).or_insert(item);
    }

    pub fn push(&mut self, file_type: Tag, item: Item) {
        self.insert(file_type, self.assets.get(&file_type).map_or(0, BTreeMap::len), item);
    }

    pub fn get(&self, file_type: Tag, index: usize) -> Option<&Item> {
        self.assets.get(&file_type)?.get(&index)
    }

    pub fn release(&self) -> Option<Release> {
        self.release
    }
}

impl Weigh for Shelf {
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

struct Parsed<T> {
    asset: Arc<T>,
    /// Parsing it again would report nothing.
    is_flawless: bool,
}

impl<T> Parsed<T> {
    fn by(r: &Reader, asset: T) -> Self {
        Self { asset: Arc::new(asset), is_flawless: !r.has_problems() }
    }
}

impl<T: Weigh> Weigh for Parsed<T> {
    fn weight(&self) -> usize {
        self.asset.weight()
    }
}

/// A shelf, as reached by some address. Cheap to clone.
#[derive(Clone)]
pub struct Game {
    shelf: Arc<Shelf>,
    root: Address,
    /// Part of every cache key, because what is cached holds addresses.
    key: u64,
}

impl Game {
    pub fn new(shelf: Arc<Shelf>, root: Address) -> Self {
        Self { key: cache::variant((shelf.fingerprint, &root)), shelf, root }
    }

    pub fn release(&self) -> Option<Release> {
        self.shelf.release
    }

    /// Whether the numbers by which the US release's code names models and paths mean the same here.
    pub fn has_us_numbering(&self) -> bool {
        let count = |file_type: Tag| self.shelf.assets.get(&file_type).map_or(0, BTreeMap::len);
        self.release() == Some(Release::America) && Release::has_us_files(count)
    }

    /// An asset's number among those of its type.
    pub fn index_of(&self, asset: &Handle) -> Option<usize> {
        self.shelf.indices.get(&asset.stored.layer.id()).copied()
    }

    /// The index among its type of the file that the game's code loads by this number.
    pub fn user_file(&self, file_type: Tag, user_index: usize) -> Option<usize> {
        let mut items = self.shelf.assets.get(&file_type)?.iter();
        items.find(|(_, item)| item.user_index == Some(user_index)).map(|(index, _)| *index)
    }

    pub fn is_loose(&self) -> bool {
        self.shelf.is_loose
    }

    pub fn has_guessed_models(&self) -> bool {
        self.shelf.has_guessed_models
    }

    pub fn address_of(&self, path: &str) -> Address {
        self.root.join(path)
    }

    pub fn file_addresses(&self) -> impl Iterator<Item = Address> {
        self.shelf.file_paths.iter().map(|path| self.address_of(path))
    }

    pub fn address(&self, file_type: Tag, index: impl Into<usize>) -> Option<Address> {
        Some(self.address_of(&self.shelf.get(file_type, index.into())?.path))
    }

    pub fn handle(&self, file_type: Tag, index: usize) -> Option<Handle> {
        let item = self.shelf.get(file_type, index)?;
        Some(Handle { stored: item.stored.clone(), address: self.address_of(&item.path) })
    }

    pub fn indices(&self, file_type: Tag) -> impl Iterator<Item = usize> {
        self.shelf.assets.get(&file_type).into_iter().flat_map(BTreeMap::keys).copied()
    }

    /// Makes the field that was read last a link to an asset, and tells whether there is one.
    pub fn link(&self, r: &mut Reader, file_type: Tag, index: impl Into<usize>) -> bool {
        let item = self.shelf.get(file_type, index.into());
        item.inspect(|item| r.link_with(|| self.address_of(&item.path))).is_some()
    }

    /// [`Game::link`] with a warning if the asset is missing. Loose files are expected to lack some.
    pub fn refer(&self, r: &mut Reader, file_type: Tag, index: u16) {
        if !self.link(r, file_type, index) && !self.is_loose() {
            r.warn(self.missing(file_type, index.into()));
        }
    }

    /// Another asset. If it is damaged, the error says so and its own node says why.
    pub fn load<T: Parse>(&self, index: impl Into<usize>) -> Result<Arc<T>> {
        let index = index.into();
        let item =
            self.shelf.get(T::TYPE, index).ok_or_else(|| Error::damaged(self.missing(T::TYPE, index)))?;
        let bytes = item.stored.layer.all();
        let parsed = cache::get(&bytes, self.key, || {
            let own = Handle { stored: item.stored.clone(), address: self.address_of(&item.path) };
            let mut r = Reader::new(&bytes.layer, false);
            let asset = r.open(&bytes, |r| T::parse(r, &own, self))?;
            Ok(Parsed::by(&r, asset))
        });
        parsed.map(|parsed| parsed.asset.clone()).map_err(|error| {
            Error::damaged(format!("{} cannot be read ({})", item.path, error.into_problem().message))
        })
    }

    /// Something made from these assets, kept for the next caller that gives the same `recipe`.
    pub fn shared<T: Weigh + Any + Send + Sync>(
        &self,
        recipe: impl Hash,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        cache::get(&self.shelf.anchor, cache::variant((self.key, recipe)), make)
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
        let (bytes, key) = (self.own.stored.layer.all(), self.game.key);
        if !r.is_recording()
            && let Some(earlier) = cache::find::<Parsed<T>>(&bytes, key).filter(|it| it.is_flawless)
        {
            return Ok(earlier.asset.clone());
        }
        let asset = T::parse(r, &self.own, &self.game)?;
        Ok(cache::get(&bytes, key, || Ok(Parsed::by(r, asset)))?.asset.clone())
    }

    /// Among the assets of its type.
    pub fn index(&self) -> Option<usize> {
        self.game.index_of(&self.own)
    }
}
