//! The hashes by which dump databases know a disc or a ROM.

use md5::Md5;
use sha1::{Digest, Sha1};

use super::Node;
use crate::asset::Settings;
use crate::bytes::{Error, Layer, Problem, Region, Result, damage_in};
use crate::formats::Context;
use crate::jobs::{Progress, contain_panic};

const BLOCK_BYTES: u64 = 1 << 20;

/// One file of a dump. The hashes are in lower-case hexadecimal, as Redump and No-Intro list them.
#[derive(Clone, Debug, serde::Serialize)]
pub struct FileHashes {
    pub name: String,
    pub size: u64,
    pub crc32: String,
    pub md5: String,
    pub sha1: String,
}

pub struct Hashes {
    pub files: Vec<FileHashes>,
    /// The checksums that fail in the hashed bytes.
    pub damage: Vec<Problem>,
}

impl Node {
    /// The files that a dump database lists for this node, or else its own bytes, decompressed.
    pub fn dump_files(&self, progress: &Progress) -> Result<Vec<(String, Layer)>> {
        let (settings, listing, place) = (Settings::new(), progress.inner(), self.place());
        let mut cx = Context::new(&*place, &settings, &listing);
        let mut files = contain_panic(|| self.identity().content.dump_files(&mut cx))??;
        if files.is_empty() {
            let none = || Error::usage(format!("{} has no bytes of its own; try ls", self.address()));
            files.push((self.name().to_owned(), self.unpacked_bytes()?.ok_or_else(none)?));
        }
        Ok(files)
    }

    /// Hashes its [files](Node::dump_files).
    pub fn hashes(&self, progress: &Progress) -> Result<Hashes> {
        let files = self.dump_files(progress)?;
        progress.expect(files.iter().map(|(_, bytes)| FileHashes::steps(bytes)).sum());
        let hashed = files.iter().map(|(name, bytes)| FileHashes::of(name, bytes, progress));
        Ok(Hashes {
            files: hashed.collect::<Result<_>>()?,
            damage: damage_in(files.iter().map(|(_, bytes)| Region::from(bytes.all())), &progress.inner())?,
        })
    }
}

impl FileHashes {
    /// How far hashing them advances the progress.
    pub fn steps(bytes: &Layer) -> u64 {
        bytes.len().div_ceil(BLOCK_BYTES)
    }

    pub fn of(name: &str, bytes: &Layer, progress: &Progress) -> Result<Self> {
        let (mut crc32, mut md5, mut sha1) = (crc32fast::Hasher::new(), Md5::new(), Sha1::new());
        for block in bytes.all().blocks(BLOCK_BYTES) {
            progress.check()?;
            let block = block.read()?;
            crc32.update(&block);
            rayon::join(|| md5.update(&block), || sha1.update(&block));
            progress.advance(1);
        }
        Ok(Self {
            name: name.to_owned(),
            size: bytes.len(),
            crc32: format!("{:08x}", crc32.finalize()),
            md5: hex::encode(md5.finalize()),
            sha1: hex::encode(sha1.finalize()),
        })
    }
}
