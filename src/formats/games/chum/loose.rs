//! Payloads that an extractor has written to files, which state neither their type nor their byte order.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;

use super::catalog::{Catalog, Listed};
use super::names::{self, Names};
use super::records::{Dialect, Record, Version};
use super::types::Type;
use crate::asset::{Asset, NewPicture};
use crate::bytes::cache::{OfType, Weigh};
use crate::bytes::{Endian, Error, Layer, Patches, Reader, Result};
use crate::formats::kit::loose::{self, Neighbour};
use crate::formats::kit::text::looks_like_text;
use crate::formats::kit::{Resolver, outwards};
use crate::formats::{Candidate, Claim, Confidence, Content, Context, Identity, Place};

/// Larger files are not tried: a whole level is about a third of this.
const LARGEST_BYTES: u64 = 16 << 20;
/// How far below its manifest an extracted file may lie.
const DEEPEST_FOLDER: usize = 8;
const HEADER_KIND_AT: usize = 96;

pub struct Loose(pub Record);

impl Content for Loose {
    /// It finds the files that were extracted with this one: all below the manifest, or else its folder.
    fn resolver(&self, place: &dyn Place) -> Option<Box<dyn Any>> {
        let (top, manifest) = match manifest_above(place) {
            Some((top, manifest)) => (top, Some(manifest)),
            None => (place.outer()?, None),
        };
        let deepest = if manifest.is_some() { DEEPEST_FOLDER } else { 0 };
        let list = |Neighbour { place, path }| {
            let Self(record) = id_in(place.name()).and_then(|_| place.content())?;
            Some(Listed { record: record.clone(), path })
        };
        let catalog = loose::catalog(
            top,
            |_, depth| depth <= deepest,
            |files| {
                let names = manifest.map(|it| it.names.clone()).unwrap_or_default();
                Catalog::new(files.into_iter().filter_map(list).collect(), names)
            },
        );
        Some(Box::new(Resolver::new(catalog.ok()?, top)))
    }

    fn store_picture(&self, new: &NewPicture, cx: &mut Context, patches: &mut Patches) -> Result<bool> {
        self.0.store_picture(new, cx, patches)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        self.0.decode(r, cx)
    }
}

pub fn probe(candidate: &Candidate) -> Option<Claim> {
    let Candidate { head, bytes, .. } = *candidate;
    if bytes.len() > LARGEST_BYTES {
        return None;
    }
    let id = id_in(candidate.name);
    let extension = candidate.extension();
    let stated = id.and_then(|id| manifest_above(candidate.place)?.1.types.get(&id).copied());
    // Other programs' files have these extensions too.
    let is_common = matches!(extension.as_str(), "TGA" | "TXT" | "WAV" | "PYC");
    let named = stated.map_or_else(|| types_of_extension(&extension), |it| vec![it]);
    let record = |kind: Type, dialect| Record {
        id: id.unwrap_or(0),
        link: 0,
        type_id: kind as u32,
        bytes: bytes.clone(),
        dialect,
    };
    let dialects = likeliest_first(head);
    let told = named.iter().flat_map(|kind| dialects.map(|dialect| record(*kind, dialect)));
    let sniffed =
        dialects.iter().filter_map(|it| Some(record(sniff(head, bytes.len(), *it, id.is_some())?, *it)));
    let damaged = || {
        named
            .first()
            .filter(|_| id.is_some() || !is_common || candidate.is_chosen)
            .map(|it| record(*it, dialects[0]))
    };
    let fitting = told.chain(sniffed).find(Record::fits).map(|record| (record, Confidence::Likely));
    let (record, confidence) = fitting.or_else(|| Some((damaged()?, Confidence::Weak)))?;
    Some(Identity { content: Arc::new(Loose(record.clone())), ..record.identity() }.with(confidence))
}

/// The id in `NAME_1234ABCD_.EXT`, where one extractor writes leading zeros as `_`.
fn id_in(file_name: &str) -> Option<u32> {
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).strip_suffix('_')?;
    let digits = stem.get(stem.len().checked_sub(9)?..)?.strip_prefix('_')?;
    u32::from_str_radix(digits.trim_start_matches('_'), 16).ok()
}

fn types_of_extension(extension: &str) -> Vec<Type> {
    match extension {
        "TGA" => vec![Type::Bitmap],
        "TXT" | "PYC" => vec![Type::Txt],
        "WAV" => vec![Type::Sound],
        "TANIM" => vec![Type::Animation],
        "TVOLUME" => vec![Type::CollisionVol],
        "TDLIGHT" => vec![Type::Light],
        "T3DNODE" => vec![Type::Node],
        "T3DNODE_UDEF" => vec![Type::UserDefine],
        "TBITMAP" => vec![Type::MaterialAnim, Type::Material],
        "TBITMAP_MAT" => vec![Type::Material, Type::MaterialAnim],
        _ => Type::ALL.iter().copied().filter(|it| extension.strip_prefix('T') == Some(it.name())).collect(),
    }
}

/// The right byte order makes more of the words small counts and moderate floats.
fn likeliest_first(head: &[u8]) -> [Dialect; 2] {
    let mut dialects = [Endian::Big, Endian::Little].map(|endian| Dialect { endian, version: Version::V173 });
    dialects.sort_by_cached_key(|dialect| {
        let words = (0..128).filter_map(|index| dialect.u32_at(head, index * 4));
        let odd = words.filter(|word| *word >= 0x1000 && !(1e-4..1e6).contains(&f32::from_bits(*word).abs()));
        (header_type(head, *dialect).is_none(), odd.count())
    });
    dialects
}

/// The type that an object header states, and its flags.
fn header_type(head: &[u8], dialect: Dialect) -> Option<(Type, u16)> {
    let both = dialect.u32_at(head, HEADER_KIND_AT)?;
    let both = if dialect.is_ps2() { both } else { both.rotate_left(16) };
    Some((Type::of_header_kind(both as u16)?, (both >> 16) as u16))
}

/// A type worth trying. Without an extractor's name, only one that decoding can confirm.
fn sniff(head: &[u8], len: u64, dialect: Dialect, has_id: bool) -> Option<Type> {
    let (first, second) = (u64::from(dialect.u32_at(head, 0)?), dialect.u32_at(head, 4)?);
    let is_side = |side: u64| (1..=4096).contains(&side);
    // From four bits to four bytes a pixel, with room for a palette and for whole tiles.
    let holds_pixels = |count: u64| (count / 2..count * 5 + 2048).contains(&len);
    if is_side(first) && is_side(second.into()) && holds_pixels(first * u64::from(second)) && first + 4 != len
    {
        return Some(Type::Bitmap);
    }
    if first + 4 == len && (has_id || looks_like_text(&head[4..])) {
        return Some(Type::Txt);
    }
    let (kind, flags) = header_type(head, dialect)?;
    (has_id || (kind.has_layout() && kind.header()?.1.contains(&flags))).then_some(kind)
}

/// The `meta.json` that `chumcli extract` writes above its folders.
#[derive(Deserialize)]
struct StoredManifest {
    #[serde(default)]
    unused_names: Vec<String>,
    files: Vec<StoredFile>,
}

#[derive(Deserialize)]
struct StoredFile {
    id: String,
    type_id: String,
    subtype_id: String,
}

struct Manifest {
    types: HashMap<u32, Type>,
    names: Names,
}

impl Weigh for Manifest {
    fn weight(&self) -> usize {
        self.names.len() * 128
    }
}

impl Manifest {
    fn read(file: &Layer) -> Result<Self> {
        let stored: StoredManifest = serde_json::from_slice(&file.all().read()?)
            .map_err(|cause| Error::damaged("chum.manifest", cause))?;
        let typed = |it: &StoredFile| Some((names::hash(&it.id), Type::from_id(names::hash(&it.type_id))?));
        let types = stored.files.iter().filter_map(typed).collect();
        let texts = stored.files.into_iter().flat_map(|it| [it.id, it.subtype_id]).chain(stored.unused_names);
        let mut names = Names::default();
        texts.for_each(|name| names.insert(names::hash(&name), &name));
        Ok(Self { types, names })
    }
}

fn manifest_above(place: &dyn Place) -> Option<(&dyn Place, Arc<Manifest>)> {
    outwards(place).take(DEEPEST_FOLDER).find_map(|folder| {
        let file = folder.named("meta.json")?.bytes()?.clone();
        Some((folder, file.all().cached(&OfType::new(), || Manifest::read(&file)).ok()?))
    })
}
