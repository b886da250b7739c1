//! The layouts that are on, and which of them reads a node.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::content::Whole;
use super::layout::{Layout, Loader};
use super::refine::Refinements;
use super::sources::{EXTENSIONS, SHIPPED, SHIPPED_FOLDER};
use crate::bytes::{Address, Layer};
use crate::formats::{Claim, Confidence, Entry, Identity, Place};

const HEAD_BYTES: u64 = 4096;

/// Why a layout is on. Earlier ones have priority.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It reads the node at this address, or the files of that folder, whatever they are.
    Pinned(Address),
    /// It was named for this run.
    Given,
    /// It lies in the data folder.
    Installed,
    /// It yields to every format that is more than a guess.
    Shipped,
}

#[derive(Clone)]
pub struct Layouts {
    pub loader: Loader,
    /// All but the shipped ones.
    users: Vec<(Standing, Arc<Layout>)>,
    /// Compiled when first needed, which on the files of a built-in format is never.
    shipped: Arc<Shipped>,
}

type Shipped =
    LazyLock<Vec<(Standing, Arc<Layout>)>, Box<dyn FnOnce() -> Vec<(Standing, Arc<Layout>)> + Send>>;

/// What layouts make of one node.
#[derive(Default)]
pub struct Applied {
    /// It takes the place of the built-in one.
    pub identity: Option<Identity>,
    pub children: Vec<Entry>,
    pub refinements: Refinements,
}

impl Applied {
    pub fn is_empty(&self) -> bool {
        self.identity.is_none() && self.children.is_empty() && self.refinements.is_empty()
    }
}

impl Layouts {
    pub fn shipped(loader: Loader) -> Self {
        let own = loader.clone();
        let load = move |name: &Path| Arc::new(own.load(&Path::new(SHIPPED_FOLDER).join(name), None));
        let compile = move || SHIPPED.files().map(|file| (Standing::Shipped, load(file.path()))).collect();
        Self { loader, users: Vec::new(), shipped: Arc::new(Shipped::new(Box::new(compile))) }
    }

    /// Where in the data folder the layouts lie that are always on.
    pub fn folder_in(data_folder: &Path) -> PathBuf {
        data_folder.join("layouts")
    }

    /// Adds every layout in a folder, in which they can also import each other.
    pub fn install(&mut self, folder: &Path) {
        self.loader.folders.push(folder.to_owned());
        for path in Self::files_in(folder) {
            self.add(Standing::Installed, Arc::new(self.loader.load(&path, None)));
        }
    }

    /// Oldest first.
    pub fn files_in(folder: &Path) -> Vec<PathBuf> {
        let paths = folder.read_dir().into_iter().flatten().filter_map(|entry| Some(entry.ok()?.path()));
        let mut paths: Vec<_> = paths.filter(|path| Self::is_layout(path)).collect();
        paths.sort_by_cached_key(|path| (path.metadata().and_then(|it| it.modified()).ok(), path.clone()));
        paths
    }

    pub fn is_layout(path: &Path) -> bool {
        path.extension()
            .is_some_and(|extension| EXTENSIONS.iter().any(|ours| extension.eq_ignore_ascii_case(ours)))
    }

    /// It comes before the others of its standing.
    pub fn add(&mut self, standing: Standing, layout: Arc<Layout>) {
        self.users.insert(self.users.partition_point(|(other, _)| *other < standing), (standing, layout));
    }

    /// Puts a layout in the place of every one from the same file. If there is none, it gets this standing.
    pub fn put(&mut self, standing: Standing, layout: &Arc<Layout>) {
        let same = self.users.iter_mut().filter(|(_, known)| known.is_at(&layout.path));
        if same.map(|(_, known)| *known = layout.clone()).count() == 0 {
            self.add(standing, layout.clone());
        }
    }

    /// The layouts that are made from a file, loaded anew.
    pub fn reloaded(&self, changed: &Path) -> Vec<Arc<Layout>> {
        let mut paths: Vec<&Path> = self
            .iter()
            .filter(|(_, it)| it.files.iter().any(|file| file == changed))
            .map(|(_, it)| &*it.path)
            .collect();
        paths.sort();
        paths.dedup();
        paths.into_iter().map(|path| Arc::new(self.loader.load(path, None))).collect()
    }

    pub fn at(&self, path: &Path) -> Option<&Arc<Layout>> {
        self.iter().map(|(_, layout)| layout).find(|layout| layout.path == path)
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Standing, &Layout) -> bool) {
        self.users.retain(|(standing, layout)| is_kept(standing, layout));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Standing, &Arc<Layout>)> {
        self.users().chain(self.shipped_ones())
    }

    /// Those that did not come with the program.
    pub fn users(&self) -> impl Iterator<Item = (&Standing, &Arc<Layout>)> {
        self.users.iter().map(|(standing, layout)| (standing, layout))
    }

    /// They are compiled only once the first is asked for.
    fn shipped_ones(&self) -> impl Iterator<Item = (&Standing, &Arc<Layout>)> {
        std::iter::once(&self.shipped).flat_map(|all| all.iter()).map(|(standing, layout)| (standing, layout))
    }

    /// The layouts that a file can be opened as.
    pub fn choices(&self) -> impl Iterator<Item = &Arc<Layout>> {
        let reads_files = |layout: &&Arc<Layout>| {
            layout.is_usable() && layout.claim().is_none_or(|it| it.type_name.is_none())
        };
        let is_first =
            |layout: &&Arc<Layout>| self.named(&layout.format_id()).is_some_and(|it| Arc::ptr_eq(it, layout));
        self.iter().map(|(_, layout)| layout).filter(reads_files).filter(is_first)
    }

    pub fn named(&self, format_id: &str) -> Option<&Arc<Layout>> {
        self.iter()
            .map(|(_, layout)| layout)
            .find(|layout| layout.format_id().eq_ignore_ascii_case(format_id))
    }

    /// The same layouts, with those that are pinned at other addresses.
    pub fn moved(&self, to: impl Fn(&Address) -> Address) -> Self {
        let mut moved = self.clone();
        for (standing, _) in &mut moved.users {
            if let Standing::Pinned(address) = standing {
                *address = to(address);
            }
        }
        moved
    }

    /// Whether any could apply to a node that is no file, as no shipped one does. It takes no reading to tell.
    pub fn may_read(&self, address: &Address, type_name: &str) -> bool {
        self.users().any(|(standing, layout)| match standing {
            Standing::Pinned(pinned) => pinned == address,
            _ => layout
                .claim()
                .and_then(|it| it.type_name.as_ref())
                .is_some_and(|it| it.eq_ignore_ascii_case(type_name)),
        })
    }

    /// `chosen` is the id of the format that the user has picked for the node.
    pub fn apply(
        &self,
        place: &dyn Place,
        own: &Layer,
        built_in: &Claim,
        is_file: bool,
        chosen: Option<&str>,
    ) -> Applied {
        let (mut applied, identity) = (Applied::default(), &built_in.identity);
        let payload =
            LazyCell::new(|| identity.content.unpacked().ok().flatten().unwrap_or_else(|| own.clone()));
        let (own_head, payload_head) =
            (LazyCell::new(|| own.head(HEAD_BYTES)), LazyCell::new(|| payload.head(HEAD_BYTES)));
        let chosen_layout = chosen.and_then(|id| self.named(id));
        let wants_shipped = built_in.confidence == Confidence::Weak || chosen_layout.is_some();
        let shipped = wants_shipped.then(|| self.shipped_ones()).into_iter().flatten();
        for (standing, layout) in self.users().chain(shipped) {
            let Some(program) = &layout.program else { continue };
            let (claim, is_pinned) = (layout.claim(), matches!(standing, Standing::Pinned(_)));
            let wanted_type = claim.and_then(|claim| claim.type_name.as_ref());
            let is_asset = !is_file || wanted_type.is_some();
            let bytes = || if is_asset { &*payload } else { own };
            let head = || if is_asset { &*payload_head } else { &*own_head }.clone().unwrap_or_default();
            let is_refinement = claim.is_some_and(|claim| claim.field.is_some());
            let is_meant = match (standing, wanted_type) {
                (Standing::Pinned(address), _) => {
                    place.address() == address || (is_file && lies_in(place, address))
                }
                _ if chosen_layout.is_some_and(|it| Arc::ptr_eq(it, layout)) => true,
                (_, Some(wanted)) if !wanted.eq_ignore_ascii_case(&identity.type_name) => false,
                (_, None) if !is_file || (chosen.is_some() && claim.is_none_or(|it| it.child.is_none())) => {
                    false
                }
                (Standing::Shipped, _) if built_in.confidence > Confidence::Weak => false,
                _ => is_refinement || layout.recognises(place.name(), &bytes().all(), &head),
            };
            match claim.and_then(|claim| claim.child.as_ref()).filter(|_| !is_pinned) {
                _ if !is_meant => {}
                _ if is_refinement => applied.refinements.add(layout, place.name()),
                Some(name) => {
                    let entry =
                        Entry::known(name.clone(), bytes().clone(), Whole::identity(program, bytes(), None));
                    applied.children.push(Entry { is_derived: true, ..entry });
                }
                None => {
                    let built_in = Some(identity).filter(|_| is_asset);
                    applied.identity.get_or_insert_with(|| Whole::identity(program, bytes(), built_in));
                }
            }
        }
        applied
    }
}

/// Whether only folders lie between a node and the folder at `address`.
fn lies_in(place: &dyn Place, address: &Address) -> bool {
    let outwards = std::iter::successors(place.outer(), |place| place.outer());
    place.address().starts_with(address)
        && outwards.take_while(|it| it.bytes().is_none()).any(|it| it.address() == address)
}
