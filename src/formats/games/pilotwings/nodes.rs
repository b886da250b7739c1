//! The tree: `TYPE/n` for every asset, whether it is a file or one chunk of a file.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::container::form::{self, Packaging, Stored, Tag, tag_text};
use super::container::table::{FILES, Layout};
use super::game::{Catalog, Game, Handle, Item, Subject};
use super::gameplay::{self, sound};
use super::graphics::{blit, texture};
use super::retail::{self, Release};
use super::types::{FileType, Numbering};
use crate::asset::{Asset, Kind, NewPicture};
use crate::bytes::{Field, Layer, Patches, Reader, Result, Role, Span};
use crate::formats::kit::{Lookup, Resolver};
use crate::formats::{Content, Context, Entry, Identity, Place};

/// A file of a file system. Its layer is named by its path.
#[derive(Clone)]
pub struct Member {
    tag: Tag,
    ordinal: usize,
    user_index: Option<usize>,
    pub span: Span,
    pub stored: Stored,
}

/// The table, if there is one, and then the files.
pub fn number(layout: &Layout) -> Vec<Member> {
    let table = layout.table.iter().map(|span| (*b"UVRM", span));
    let (mut counts, mut user_indices) = (HashMap::new(), 0..);
    let members =
        table.chain(layout.files.iter().map(|file| (file.file_type, &file.span))).map(|(tag, span)| {
            let ordinal = *counts.entry(tag).and_modify(|count| *count += 1).or_insert(0);
            let numbering = FileType::of(tag).numbering;
            let path = match (numbering, ordinal) {
                (Numbering::Chunks, 0) => tag_text(tag),
                (Numbering::Chunks, _) => format!("{}~{}", tag_text(tag), ordinal + 1),
                _ => format!("{}/{ordinal}", tag_text(tag)),
            };
            let user_index = (numbering == Numbering::User).then(|| user_indices.next()).flatten();
            Member {
                tag,
                ordinal,
                user_index,
                span: span.clone(),
                stored: Stored::form(span.to_layer(path), tag),
            }
        });
    members.collect()
}

pub fn catalog_of(members: &[Member], release: Option<Release>) -> Catalog {
    let mut catalog = Catalog::new(release);
    for member in members {
        let item = |stored: Stored| Item {
            path: stored.layer.name().to_owned(),
            stored,
            user_index: member.user_index,
        };
        match (FileType::of(member.tag).numbering, member.ordinal) {
            (Numbering::Chunks, 0) => {
                assets_in(&member.stored).for_each(|stored| catalog.push(member.tag, item(stored)));
            }
            // The game looks no further than the first file of such a type.
            (Numbering::Chunks, _) => {}
            _ => catalog.push(member.tag, item(member.stored.clone())),
        }
        if member.tag != *b"UVRM" {
            catalog.file_paths.push(member.stored.layer.name().to_owned());
        }
    }
    catalog
}

/// The assets of a file that has one in each `COMM` chunk.
pub fn assets_in(file: &Stored) -> impl Iterator<Item = Stored> {
    let chunks = file.chunks().filter(|chunk| chunk.tag == *b"COMM");
    chunks.enumerate().map(|(index, chunk)| Stored {
        layer: chunk.stored.to_layer(format!("{}/{index}", file.layer.name())),
        packaging: Packaging::Chunk,
    })
}

/// The top of a file system's tree, in the order that the types first appear.
pub fn by_type(members: &[Member], catalog: &Arc<Catalog>) -> Vec<Entry> {
    let entries = members.iter().filter_map(|member| {
        let file_type = FileType::of(member.tag);
        let entry = if file_type.numbering == Numbering::Chunks {
            let identity = identity(AssetNode::new(file_type, &member.stored));
            Entry::known(member.stored.layer.name(), member.stored.layer.clone(), identity)
        } else if member.ordinal == 0 {
            let files = Files { tag: member.tag, catalog: catalog.clone() };
            Entry::derived(tag_text(member.tag), Identity::new(Kind::Container, "folder", files))
        } else {
            return None;
        };
        Some(Entry { caption: Some(file_type.title.to_owned()), ..entry })
    });
    entries.collect()
}

pub fn identity(node: AssetNode) -> Identity {
    let FileType { tag, kind, .. } = node.file_type;
    match node.stored.packaging {
        _ if node.holds_assets() => Identity::new(Kind::Container, "FORM", node),
        Packaging::Form(found) if found != *tag => Identity::new(kind(&node.stored), tag_text(found), node),
        _ => Identity::new(kind(&node.stored), String::from_utf8_lossy(tag), node),
    }
}

/// The files of one type.
struct Files {
    tag: Tag,
    catalog: Arc<Catalog>,
}

impl Content for Files {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        let titles =
            if self.tag == *b"UPWT" { gameplay::text::titles(&self.catalog) } else { HashMap::new() };
        let items = (0..).map_while(|index| Some((index, self.catalog.get((self.tag, index))?)));
        let entries = items.map(|(index, item)| {
            let identity = identity(AssetNode {
                user_index: item.user_index,
                ..AssetNode::new(FileType::of(self.tag), &item.stored)
            });
            let caption = match &self.tag {
                b"UPWT" => gameplay::mission::caption(&item.stored, &titles),
                b"PDAT" => gameplay::flight::caption(&item.stored),
                _ => self.catalog.release().and_then(|_| retail::caption(self.tag, index)),
            };
            Entry { caption, ..Entry::known(index.to_string(), item.stored.layer.clone(), identity) }
        });
        Ok(entries.collect())
    }

    fn decode(&self, _: &mut Reader, _: &mut Context) -> Result<Asset> {
        Ok(Asset::None)
    }
}

type FindNeighbours = fn(&dyn Place) -> Option<Resolver<Catalog>>;

/// An asset, or a file that holds one in each `COMM` chunk.
pub struct AssetNode {
    pub file_type: &'static FileType,
    pub stored: Stored,
    pub user_index: Option<usize>,
    /// For a loose file, how it finds the files beside it.
    pub neighbours: Option<FindNeighbours>,
    /// Only textures store their index, and only loose ones are asked for it.
    pub own_index: OnceLock<Option<usize>>,
}

impl AssetNode {
    pub fn new(file_type: &'static FileType, stored: &Stored) -> Self {
        Self {
            file_type,
            stored: stored.clone(),
            user_index: None,
            neighbours: None,
            own_index: OnceLock::new(),
        }
    }

    pub fn holds_assets(&self) -> bool {
        self.file_type.numbering == Numbering::Chunks && matches!(self.stored.packaging, Packaging::Form(_))
    }

    fn subject(&self, cx: &Context) -> Subject {
        let own = Handle { stored: self.stored.clone(), address: cx.place.address().clone() };
        let game =
            Resolver::around(cx.place).unwrap_or_else(|| Resolver::new(Catalog::loose().into(), cx.place));
        Subject { game: Game(game), own, user_index: self.user_index }
    }

    fn list_assets(&self, place: &dyn Place) -> Vec<Entry> {
        // Its ROM is the node around it. A loose file has no release, and its folder need not be searched.
        let catalog = place.outer().and_then(Resolver::<Catalog>::of);
        let is_retail = catalog.is_some_and(|it| it.catalog.release().is_some());
        let entries = assets_in(&self.stored).enumerate().map(|(index, stored)| Entry {
            caption: retail::caption(self.file_type.tag, index).filter(|_| is_retail),
            ..Entry::known(
                index.to_string(),
                stored.layer.clone(),
                identity(Self::new(self.file_type, &stored)),
            )
        });
        entries.collect()
    }

    fn hand_on_assets(&self, r: &mut Reader, cx: &mut Context) -> Result<()> {
        let mut count = 0usize;
        let hand_on = |r: &mut Reader| {
            while let Some(len) = form::leading_chunk_len(r, b"COMM") {
                FILES.check(count as u64)?;
                r.bytes(count, len)?;
                r.last().mark(Role::Member);
                count += 1;
            }
            Ok(())
        };
        let result = self.stored.read_with_runs(r, hand_on, |r, _| {
            form::ignore(r);
            Ok(())
        });
        cx.fact("Assets", count);
        result
    }
}

impl Content for AssetNode {
    fn is_branch(&self) -> bool {
        self.holds_assets() || self.file_type.tag == *b"UVSX"
    }

    fn children(&self, cx: &mut Context) -> Result<Vec<Entry>> {
        Ok(if self.holds_assets() { self.list_assets(cx.place) } else { sound::entries(&self.stored) })
    }

    fn resolver(&self, place: &dyn Place) -> Option<Box<dyn Any>> {
        Some(Box::new(self.neighbours.filter(|_| self.file_type.refers_to_others)?(place)?))
    }

    fn unpacked(&self) -> Result<Option<Layer>> {
        Ok(self.stored.unwrapped())
    }

    fn store_value(&self, field: &Field, text: &str, patches: &mut Patches) -> Result<bool> {
        gameplay::text::store(&self.stored, field, text, patches)
    }

    fn store_picture(&self, new: &NewPicture, cx: &mut Context, patches: &mut Patches) -> Result<bool> {
        match &self.file_type.tag {
            b"UVTX" => texture::store(new, cx, &self.subject(cx), patches).map(|()| true),
            b"UVBT" => blit::store(new, &self.subject(cx), patches).map(|()| true),
            _ => Ok(false),
        }
    }

    fn repacked(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        self.stored.unwrapped().map(|_| self.stored.rewrapped(bytes)).transpose()
    }

    fn write_back(&self, _: &mut Context, patches: &mut Patches) -> Result<()> {
        let mut splices = self.stored.changed_chunks(patches, |_| None)?;
        let assets = self.holds_assets().then(|| assets_in(&self.stored)).into_iter().flatten();
        for asset in assets.filter(|asset| patches.is_pending(&asset.layer)) {
            splices.add(asset.layer.origins()[0].range(), asset.layer.read_whole()?);
        }
        self.stored.store(&splices, patches)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        if self.holds_assets() {
            return self.hand_on_assets(r, cx).map(|()| Asset::None);
        }
        let subject = self.subject(cx);
        let asset = (self.file_type.decode)(r, cx, &subject);
        if let Some(index) = self.user_index {
            cx.fact("User file", format!("{index} ({index:#04X})"));
        }
        asset
    }
}
