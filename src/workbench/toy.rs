//! A tiny format for tests, so that they hold whatever becomes of the real ones.

use crate::asset::{Asset, Kind};
use crate::bytes::{Layer, Reader, Result};
use crate::formats::{Content, Context, Entry, Identity};
use crate::library::{Detail, Library, Node};

/// A count, four unknown bytes, two of junk, four for each ring, and eight that are never read.
#[derive(Clone)]
pub struct Toy(pub Vec<u8>);

impl Toy {
    pub fn new(rings: &[(u16, u16)]) -> Self {
        let mut bytes = vec![0, rings.len() as u8, 0x3F, 0xC0, 0, 0, 0xAA, 0xAA];
        bytes.extend(
            rings.iter().flat_map(|(radius, other)| [radius.to_be_bytes(), other.to_be_bytes()]).flatten(),
        );
        bytes.extend(b"the tail");
        Self(bytes)
    }

    pub fn patched(mut self, offset: usize, byte: u8) -> Self {
        self.0[offset] = byte;
        self
    }

    pub fn node(self) -> Node {
        top(entry("toy", Layer::of_bytes("toy", self.0)))
    }

    pub fn archive(members: &[(&str, Self)]) -> Node {
        let file =
            Layer::of_bytes("pack", members.iter().flat_map(|(_, toy)| toy.0.clone()).collect::<Vec<_>>());
        let mut start = 0;
        let entries = members.iter().map(|(name, toy)| {
            let span = file.span(start, toy.0.len() as u64);
            start = span.end();
            entry(name, span.to_layer(*name))
        });
        let pack = Pack(entries.collect());
        top(Entry::known("pack", file, Identity::new(Kind::Container, "PACK", pack)))
    }
}

fn top(entry: Entry) -> Node {
    Library::new(Detail::Fields).node_of(entry)
}

fn entry(name: &str, bytes: Layer) -> Entry {
    Entry::known(name, bytes.clone(), Identity::new(Kind::Data, "TOY", Rings(bytes)))
}

struct Rings(Layer);

impl Content for Rings {
    fn decode(&self, r: &mut Reader, _: &mut Context) -> Result<Asset> {
        r.open(&self.0.all(), |r| {
            let count = r.group("header", |r| {
                let count = r.u16("count")?;
                r.bytes("unknown_0x02", 4)?;
                r.skip("junk", 2)?;
                Ok(count)
            })?;
            r.array("rings", count.into(), 4, |r| Ok((r.u16("radius")?, r.u16("unknown")?)))?;
            Ok(Asset::None)
        })
    }
}

struct Pack(Vec<Entry>);

impl Content for Pack {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        Ok(self.0.clone())
    }

    fn decode(&self, r: &mut Reader, _: &mut Context) -> Result<Asset> {
        for (index, bytes) in self.0.iter().filter_map(|entry| entry.bytes.as_ref()).enumerate() {
            r.member(index, &bytes.origins()[0]);
        }
        Ok(Asset::None)
    }
}
