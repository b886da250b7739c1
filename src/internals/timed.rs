//! What the benchmarks time.

use crate::asset::scene::Form;
use std::hint::black_box;

use crate::asset::{Asset, Settings};
use crate::bytes::{Bytes, Codec, Layer, Result};
use crate::codec::n64::mio0::Mio0;
use crate::jobs::Progress;
use crate::library::{Detail, Library, Node};
#[cfg(all(feature = "internals", feature = "window"))]
pub use crate::ui::timed::Window;

/// A node of a library of its own, so that nothing about it is cached yet.
#[derive(Clone)]
pub struct Opened(Node);

impl Opened {
    /// Opens `address` as `export` does, for its assets alone.
    pub fn for_assets(address: &str) -> Result<Self> {
        Library::new(Detail::AssetsOnly).node(address).map(Self)
    }

    /// [`Opened::for_assets`] of a file that has been read already.
    pub fn in_memory(bytes: Bytes) -> Result<Option<Self>> {
        let folder = Library::in_memory(Detail::AssetsOnly, [("file", bytes)]);
        Ok(folder.child("file")?.map(Self))
    }

    /// Opens `address` as the window does, with every field recorded.
    pub fn for_fields(address: &str) -> Result<Self> {
        Library::new(Detail::Fields).node(address).map(Self)
    }

    /// Opens `addresses` so that they share their caches.
    pub fn in_one_window(addresses: &[String]) -> Result<Vec<Self>> {
        let library = Library::new(Detail::Fields);
        addresses.iter().map(|address| library.node(address).map(Self)).collect()
    }

    /// The format's own word for the node.
    pub fn type_name(&self) -> &str {
        self.0.type_name()
    }

    /// Whether it only holds other nodes.
    pub fn is_folder(&self) -> bool {
        self.0.is_folder()
    }

    /// Whether it only shows bytes that other nodes account for.
    pub fn is_derived(&self) -> bool {
        self.0.is_derived()
    }

    /// The nodes directly below.
    pub fn children(&self) -> Result<Vec<Self>> {
        Ok(self.0.children(&Progress::default())?.into_iter().map(Self).collect())
    }

    /// This node and all below it.
    pub fn descendants(&self) -> Result<Vec<Self>> {
        Ok(self.0.descendants(&Progress::default())?.into_iter().map(Self).collect())
    }

    /// Decompresses whatever is compressed in the node, without joining it to the rest.
    pub fn expand(&self) -> Result<()> {
        let unpacked = self.0.identity().content.unpacked()?;
        unpacked.iter().flat_map(Layer::origins).try_for_each(|part| part.read().map(drop))
    }

    /// Decodes the asset, but not the pixels and samples that it makes on demand.
    pub fn parse(&self) -> Result<()> {
        self.0.decode(&Settings::new(), &Progress::default()).map(drop)
    }

    /// Decodes the asset down to its last pixel, triangle and sample, and gives how many of those it has.
    pub fn decode(&self) -> Result<usize> {
        finish(&self.0.decode(&Settings::new(), &Progress::default())?.asset)
    }

    /// [`Opened::decode`] through the cache of documents, as when the node is clicked.
    pub fn visit(&self) -> Result<usize> {
        finish(&self.0.document(&Settings::new(), &Progress::default())?.asset)
    }

    /// The width, height and RGBA bytes of the first frame.
    pub fn first_picture(&self) -> Result<Option<(u32, u32, Vec<u8>)>> {
        let document = self.0.decode(&Settings::new(), &Progress::default())?;
        let frame = document.asset.raster().and_then(|raster| raster.frames.first());
        let picture = frame.map(|frame| frame.picture()).transpose()?.flatten();
        Ok(picture.map(|it| (it.size.x, it.size.y, it.as_bytes().to_vec())))
    }
}

fn finish(asset: &Asset) -> Result<usize> {
    let mut made = 0;
    for frame in asset.raster().iter().flat_map(|raster| &raster.frames) {
        made += black_box(frame.picture()?).map_or(0, |picture| picture.pixels.len());
    }
    if let Asset::Scene(scene) = asset {
        for object in scene.content() {
            if let Form::Mesh(mesh) = &object.form {
                made += black_box(&mesh.triangles).len();
            }
        }
    }
    if let Some(sound) = asset.sound() {
        sound.samples.decode(&mut |block| {
            made += black_box(block).len();
            Ok(())
        })?;
    }
    Ok(made)
}

/// The `len` bytes of a MIO0 stream.
pub fn expand_mio0(packed: Bytes, len: usize) -> Result<Vec<u8>> {
    Mio0.expand(&Layer::of_bytes("MIO0", packed).all(), len)
}
