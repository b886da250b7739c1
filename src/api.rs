//! The library's public surface: open an address, list, decode and trace.

use std::sync::Arc;

use crate::asset::{Kind, Settings};
use crate::bytes::{Error, Result, Severity};
use crate::export::layers::LayerRanges;
use crate::jobs::Progress;
use crate::library::{self, Detail, Document, Element, Library};

/// Opens a file, a folder or something inside an archive. `demo:` is the embedded collection.
///
/// ```
/// use assetscope::{Element, Kind};
///
/// let folder = assetscope::open("demo:/kohan")?;
/// let unit = folder.children()?.into_iter().find(|node| node.name() == "unit.tgr").unwrap();
/// assert_eq!(unit.kind(), Kind::Sprite);
///
/// let unit = unit.with_option("player", "red");
/// let sprite = unit.decode()?;
/// assert_eq!(sprite.field("header.hotspot.x").unwrap().value, "24");
/// let frame = sprite.frame(0)?;
/// assert_eq!((frame.width, frame.height, frame.rgba.len()), (48, 48, 48 * 48 * 4));
///
/// let trace = unit.trace(Element::Pixel { frame: 0, x: 24, y: 30 })?;
/// assert_eq!(trace.field.unwrap(), "frames[0].rows[20].runs[1].shades[2]");
/// assert_eq!(trace.layers[0].ranges, [[0x59F, 1], [0x5A2, 1]]);
/// # Ok::<(), assetscope::Error>(())
/// ```
pub fn open(address: &str) -> Result<Node> {
    Ok(Node { inner: Library::new(Detail::Fields).node(address)?, settings: Settings::new() })
}

/// A folder, an archive or an asset. Nothing is read until it is asked for, and clones are cheap.
#[derive(Clone, Debug)]
pub struct Node {
    inner: library::Node,
    settings: Settings,
}

impl Node {
    /// What [`open`] and the command line take to come back here.
    pub fn address(&self) -> &str {
        self.inner.address().as_str()
    }

    /// The last segment of the address.
    pub fn name(&self) -> &str {
        self.inner.name()
    }

    /// What sort of thing it is, whatever its format.
    pub fn kind(&self) -> Kind {
        self.inner.kind()
    }

    /// The format's own word for it, such as `TGR` or `UVMD`.
    pub fn type_name(&self) -> &str {
        self.inner.type_name()
    }

    /// What it holds. The children keep this node's options.
    pub fn children(&self) -> Result<Vec<Self>> {
        let children = self.inner.children(&Progress::default())?;
        Ok(children.into_iter().map(|inner| Self { inner, settings: self.settings.clone() }).collect())
    }

    /// Its bytes, decompressed; `None` for a folder or anything else that has none of its own.
    pub fn bytes(&self) -> Result<Option<Vec<u8>>> {
        self.inner.unpacked_bytes()?.map(|layer| Ok(layer.all().read()?.into())).transpose()
    }

    /// The same node with an option set, as `--set KEY=VALUE` sets it.
    pub fn with_option(mut self, key: &str, value: &str) -> Self {
        self.settings.insert(key.to_owned(), value.to_owned());
        self
    }

    /// Damaged data is no error here: it is among the result's [problems](Decoded::problems).
    pub fn decode(&self) -> Result<Decoded> {
        self.inner.document(&self.settings, &Progress::default()).map(Decoded)
    }

    /// The bytes behind a pixel, triangle, point, sample or offset.
    pub fn trace(&self, element: Element) -> Result<Trace> {
        let trace = self.inner.trace(element, &self.settings, &Progress::default())?;
        Ok(Trace {
            address: trace.spot.node.address().to_string(),
            field: trace.spot.field_text(),
            layers: LayerRanges::of(&trace.trail),
            also: trace.also.iter().map(|(name, trail)| (*name, LayerRanges::of(trail))).collect(),
        })
    }
}

/// A node's fields, problems and pictures.
#[derive(Clone)]
pub struct Decoded(Arc<Document>);

impl Decoded {
    /// What is damaged, surprising or worth knowing, each with its place.
    pub fn problems(&self) -> Vec<(Severity, String)> {
        self.0.problems.iter().map(|problem| (problem.severity, problem.to_string())).collect()
    }

    /// The field at a path such as `frames[3].rows[0].lead`.
    pub fn field(&self, path: &str) -> Option<Field> {
        let field = self.0.fields.get(&self.0.fields.find(path)?)?;
        let (layer, offset, size) = (field.span.layer.name().to_owned(), field.span.start, field.span.len);
        Some(Field { value: field.summary(), layer, offset, size })
    }

    /// How many frames there are: 1 for an image, 0 for anything that is no picture.
    pub fn frame_count(&self) -> usize {
        self.0.asset.raster().map_or(0, |raster| raster.frames.len())
    }

    /// A frame on the whole canvas.
    pub fn frame(&self, index: usize) -> Result<Image> {
        let found = self.0.asset.raster().and_then(|raster| Some((raster, raster.frames.get(index)?)));
        let (raster, frame) = found.ok_or_else(|| Error::usage(format!("there is no frame {index}")))?;
        let picture = raster.on_canvas(frame)?;
        Ok(Image { width: picture.size.x, height: picture.size.y, rgba: picture.as_bytes().to_vec() })
    }
}

/// A named stretch of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// As `show` prints it.
    pub value: String,
    /// The layer that `offset` counts in.
    pub layer: String,
    /// Where the field starts.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
}

/// Decoded pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes to a pixel with straight alpha, top row first.
    pub rgba: Vec<u8>,
}

/// The fewest bytes that decide something.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// The node that owns the bytes.
    pub address: String,
    /// The path of their field in that node.
    pub field: Option<String>,
    /// The bytes in each layer, from the innermost out to the file.
    pub layers: Vec<LayerRanges>,
    /// Other bytes that contribute, by name, such as a palette entry.
    pub also: Vec<(&'static str, Vec<LayerRanges>)>,
}
