//! What the program refuses, so that no file can exhaust the machine. Each is far above any real file.

use foldhash::HashSet;
use parking_lot::Mutex;

use super::{Code, Error, LayerId, Result};

const MIB: u64 = 1 << 20;

/// A named ceiling.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub code: Code,
    pub name: &'static str,
    pub max: u64,
}

impl Limit {
    pub fn check(self, wanted: u64) -> Result<()> {
        if wanted <= self.max { Ok(()) } else { Err(self.exceeded(wanted)) }
    }

    pub fn exceeded(self, wanted: u64) -> Error {
        Error::limit(self.code, format!("{wanted} is past the limit of {} on {}", self.max, self.name))
    }
}

pub const NESTING: Limit = Limit { code: "limit.nesting", name: "layers inside layers", max: 24 };
pub const PATH_DEPTH: Limit = Limit { code: "limit.path_depth", name: "folders inside folders", max: 64 };
pub const FIELD_DEPTH: Limit = Limit { code: "limit.field_depth", name: "fields inside fields", max: 64 };
pub const READ_BYTES: Limit =
    Limit { code: "limit.read_bytes", name: "bytes held in memory at once", max: 256 * MIB };
pub const REBUILT_BYTES: Limit = Limit {
    code: "limit.rebuilt_bytes",
    name: "bytes in a file that is patched or rebuilt",
    max: 1024 * MIB,
};
pub const UNPACKED_BYTES: Limit =
    Limit { code: "limit.unpacked_bytes", name: "the decompressed size of one block", max: 16 * MIB };
pub const PICTURE_PIXELS: Limit =
    Limit { code: "limit.picture_pixels", name: "pixels in one picture", max: 32 * MIB };
pub const SOUND_SAMPLES: Limit =
    Limit { code: "limit.sound_samples", name: "samples in one sound", max: 1024 * MIB };
pub const MEMBERS: Limit = Limit { code: "limit.members", name: "members of one archive", max: 250_000 };
pub const SCENE_OBJECTS: Limit =
    Limit { code: "limit.scene_objects", name: "objects in one scene", max: 250_000 };
pub const SCENE_TRIANGLES: Limit =
    Limit { code: "limit.scene_triangles", name: "triangles in one scene", max: 20_000_000 };
pub const DISTINCT_TRIANGLES: Limit = Limit {
    code: "limit.distinct_triangles",
    name: "triangles in the different meshes of one scene",
    max: 2_000_000,
};

/// Problems kept for one asset; further ones are only counted.
pub const PROBLEMS_KEPT: usize = 500;

/// What a frame or picture is charged at least, since even an empty one takes time and a file of its own.
pub const LEAST_PIXELS: u64 = 4096;

const PIXELS_FLOOR: u64 = 256 * MIB;
const PIXELS_PER_BYTE: u64 = 1024;
const EXPANSION_FLOOR: u64 = 256 * MIB;
const EXPANSION_PER_BYTE: u64 = 256;
const MEMBERS_FLOOR: u64 = 25_000;
const BYTES_PER_MEMBER: u64 = 64;
const NODES_PER_MEMBER: u64 = 4;
/// A node takes about a kilobyte, and stays in memory once it has been listed.
const MOST_NODES: u64 = 400_000;

/// What one file on disk may give, through every level of nesting.
#[derive(Debug)]
pub(super) struct Budget {
    pub expansion: Allowance,
    pub members: Allowance,
    /// Members are charged once however often they are listed, so the listings are counted too.
    pub nodes: Allowance,
    /// A few bytes can ask for a huge picture, or for one picture many times.
    pub pixels: Allowance,
}

impl Budget {
    pub fn for_file(len: u64) -> Self {
        let allow = |code, name, max| Allowance { limit: Limit { code, name, max }, spent: Mutex::default() };
        let expansion = EXPANSION_FLOOR.saturating_add(len.saturating_mul(EXPANSION_PER_BYTE));
        let members = (MEMBERS_FLOOR + len / BYTES_PER_MEMBER).min(MOST_NODES);
        let nodes = (members * NODES_PER_MEMBER).min(MOST_NODES);
        let pixels = PIXELS_FLOOR.saturating_add(len.saturating_mul(PIXELS_PER_BYTE));
        Self {
            pixels: allow("limit.file.pixels", "pixels drawn from this file", pixels),
            expansion: allow("limit.file.expansion", "bytes decompressed from this file", expansion),
            members: allow("limit.file.members", "members listed from this file", members),
            nodes: allow("limit.file.nodes", "nodes in the tree from this file", nodes),
        }
    }
}

#[derive(Debug)]
pub(super) struct Allowance {
    limit: Limit,
    spent: Mutex<(u64, HashSet<LayerId>)>,
}

impl Allowance {
    /// Charges a layer once, however often it is evicted and made again.
    pub fn charge(&self, layer: LayerId, len: u64) -> Result<()> {
        let (spent, charged) = &mut *self.spent.lock();
        if !charged.contains(&layer) {
            self.limit.check(spent.saturating_add(len))?;
            *spent += len;
            charged.insert(layer);
        }
        Ok(())
    }

    /// Charges for something that costs as much each time.
    pub fn charge_again(&self, amount: u64) -> Result<()> {
        let (spent, _) = &mut *self.spent.lock();
        self.limit.check(spent.saturating_add(amount)).map(|()| *spent += amount)
    }
}
