//! NODE, which places a resource in the level, and GAMEOBJ, a list of nodes to copy.

use glam::{Mat3, Mat4, Quat, Vec3};

use super::common::{count, floats, list, matrix, references, shown, shown_matrix, text, values, words};
use super::{Ref, material};
use crate::asset::{Coordinate, Handle};
use crate::bytes::{Error, Hex, Reader, Result, Span, guess};
use crate::formats::games::chum::scope::Scope;
use crate::formats::games::chum::types::{Type, id_of};

const TAIL_BYTES: usize = 384;

const MESH_DATA: u32 = id_of("MESHDATA");
const PARTICLES_DATA: u32 = id_of("PARTICLESDATA");
const ROTSHAPE_DATA: u32 = id_of("ROTSHAPEDATA");
const SURFACE_DATA: u32 = id_of("SURFACEDATAS");
const LOD_DATA: u32 = id_of("LODDATA");
const SKELETON: u32 = Type::Skel as u32;

pub struct Node {
    pub parent: Ref,
    pub resource: u32,
    pub light: u32,
    pub fog: u32,
    pub tags: u32,
    /// Includes the parents.
    pub world: Option<Mat4>,
    pub world_span: Span,
    /// How far before the world matrix the local one starts.
    local_distance: i64,
}

impl Node {
    /// It moves all four copies of the node's position. Its children keep their own world matrices.
    pub fn handle(&self, world: Mat4) -> Handle {
        const MATRIX_BYTES: i64 = 64;
        const TRANSLATION_AT: i64 = 48;
        let local = [TRANSLATION_AT, MATRIX_BYTES].map(|at| Coordinate::floats(at - self.local_distance));
        let rows = -Mat3::from_mat4(world).inverse().transpose();
        let inverse = Coordinate::floats(MATRIX_BYTES + TRANSLATION_AT)
            .map(|it| Coordinate { gradient: rows * it.gradient, ..it });
        let coordinates =
            local.into_iter().flatten().map(Coordinate::relative).chain(Coordinate::floats(TRANSLATION_AT));
        Handle::new(&self.world_span, coordinates.chain(inverse.into_iter().filter(|_| rows.is_finite())))
    }
}

pub struct Prefab {
    pub name: u32,
    pub node: Node,
    pub span: Span,
}

/// The tail has a fixed size and follows the data. If the data cannot be read, the tail is taken to end the
/// record, so that the node is still placed.
pub fn read(r: &mut Reader, scope: &Scope) -> Result<Node> {
    read_around(r, scope, |r| {
        let Some(room) = r.remaining().checked_sub(TAIL_BYTES) else {
            return Err(r.damaged(
                "chum.node.size",
                format!("a node ends with {TAIL_BYTES} bytes, but {} are left", r.remaining()),
            ));
        };
        let endian = r.endian();
        let len = Reader::quietly(&r.ahead().sub(0, room as u64), |r| {
            r.set_endian(endian);
            read_data(r, &Scope::silent()).map(|()| room - r.remaining())
        });
        r.attempt(|r| r.group("data", |r| r.limited(len.unwrap_or(room), |r| read_data(r, scope))));
        Ok(())
    })
}

pub fn read_prefabs(r: &mut Reader, scope: &Scope) -> Result<Vec<Prefab>> {
    let mut prefabs = Vec::new();
    let complete = r.attempt(|r| {
        list(r, ["prefab_count", "prefabs"], |r| {
            let start = r.offset();
            let name = read_embedded_header(r, scope)?;
            let node = read_around(r, scope, |r| r.group("data", |r| read_data(r, scope)))?;
            prefabs.push(Prefab { name, node, span: r.since(start) });
            Ok(())
        })
    });
    if complete.is_none() {
        r.rest("unknown");
    }
    Ok(prefabs)
}

/// The three hashes that open a record inside another. Gives its name.
fn read_embedded_header(r: &mut Reader, scope: &Scope) -> Result<u32> {
    scope.hash(r, "type")?;
    let name = scope.hash(r, "name")?;
    scope.hash(r, "link_name")?;
    Ok(name)
}

fn read_around(r: &mut Reader, scope: &Scope, data: impl FnOnce(&mut Reader) -> Result<()>) -> Result<Node> {
    let parent = Ref::read(r, "parent", scope)?;
    for name in ["first_child", "previous_sibling", "next_sibling"] {
        scope.reference(r, guess(name, "So used in the engine's successor."))?;
    }
    let resource = scope.reference(r, ("resource", "What the node places."))?;
    data(r)?;
    let light = scope.reference(r, "light")?;
    let fog = scope.reference(r, "fog")?;
    let tags = scope.reference(r, ("user_define", "The designer's tags."))?;
    floats(r, "unknown_rotations", 18)?;
    let local_start = r.offset();
    shown_matrix(r, "local")?;
    r.value::<Vec3>("translation")?;
    r.skip("junk", 4)?;
    r.value::<Quat>("rotation")?;
    r.value::<Vec3>("scale")?;
    r.skip("junk", 4)?;
    floats(r, "unknown_floats", 2)?;
    words(r, "unknown_words", 8)?;
    floats(r, "unknown_tint", 4)?;
    r.u16("unknown_flags")?;
    r.hex::<u16>("flags")?;
    r.last().flag(guess("no_collision", ""), 0x8000).flag(guess("skinned", ""), 0x0800);
    let world = matrix(r, ("world", "Includes the parents."))?;
    let world_span = r.last_span();
    shown_matrix(r, "inverse_world")?;
    let local_distance = (world_span.start - local_start) as i64;
    Ok(Node { parent, resource, light, fog, tags, world, world_span, local_distance })
}

/// What a node keeps about its own copy of the resource. It nests, as deep as the reader lets groups go.
fn read_data(r: &mut Reader, scope: &Scope) -> Result<()> {
    let tag = r.hex::<u32>("tag")?;
    let (name, read_rest): (_, fn(&mut Reader, &Scope) -> Result<()>) = match tag {
        0 => {
            r.last().means(|| "none");
            return Ok(());
        }
        MESH_DATA => ("MESHDATA", |_, _| Ok(())),
        PARTICLES_DATA => ("PARTICLESDATA", |r, _| r.u16("unknown_word").map(drop)),
        ROTSHAPE_DATA => ("ROTSHAPEDATA", read_billboard_data),
        SURFACE_DATA => ("SURFACEDATAS", read_surface_data),
        LOD_DATA => ("LODDATA", read_lod_data),
        SKELETON => ("SKEL", read_skeleton),
        _ => {
            return Err(Error::unsupported(
                "chum.node.data_tag",
                format!("node data with the tag {tag:08X} is not known"),
            )
            .at(r.last_span()));
        }
    };
    r.last().means(|| name);
    scope.hash(r, "name")?;
    scope.hash(r, "link_name")?;
    floats(r, "unknown_floats", 5)?;
    read_rest(r, scope)
}

fn read_billboard_data(r: &mut Reader, _: &Scope) -> Result<()> {
    r.u32("unknown_0x20")?;
    r.u16("unknown_0x24")?;
    r.skip("junk", 28)
}

fn read_surface_data(r: &mut Reader, _: &Scope) -> Result<()> {
    shown(r, ["block_count", "unknown_blocks"], 104, |r| r.bytes("unknown", 104))?;
    words(r, "unknown_words", 2)
}

fn read_lod_data(r: &mut Reader, scope: &Scope) -> Result<()> {
    list(r, ["part_count", "parts"], |r| read_data(r, scope))?;
    r.skip("unknown_block", 100)?;
    for name in ["node", "first_light", "second_light"] {
        scope.reference(r, name)?;
    }
    references(r, ["node_count", "nodes"], scope)?;
    values::<Hex<u32>>(r, ["word_count", "unknown_words"]).map(drop)
}

fn read_skeleton(r: &mut Reader, scope: &Scope) -> Result<()> {
    list(r, ["bone_count", "bones"], |r| read_bone(r, scope))?;
    r.u32("unknown_word")?;
    list(r, ["material_count", "materials"], |r| {
        read_embedded_header(r, scope)?;
        material::read(r, scope)
    })?;
    for names in [
        ["first_count", "unknown_first"],
        ["second_count", "unknown_second"],
        ["third_count", "unknown_third"],
    ] {
        shown(r, names, 24, |r| floats(r, "floats", 4).and_then(|()| words(r, "words", 2)))?;
    }
    let part_count = count(r, "part_count")?;
    r.list("parts", part_count, |r, _| read_data(r, scope))?;
    r.list("unknown_per_part", part_count, |r, _| values::<Hex<u32>>(r, ["count", "words"])).map(drop)
}

fn read_bone(r: &mut Reader, scope: &Scope) -> Result<()> {
    r.group(guess("ids", "Perhaps the bone's name and its relatives'."), |r| {
        (0..5usize).try_for_each(|index| scope.hash(r, index).map(drop))
    })?;
    match scope.hash(r, "tags_type")? {
        0 => {}
        tag if tag == Type::UserDefine as u32 => r.group("tags", |r| {
            scope.hash(r, "name")?;
            scope.hash(r, "link_name")?;
            text(r).map(drop)
        })?,
        tag => {
            r.note(
                "chum.bone.tags",
                format_args!("a bone's tags are of the unknown type {tag:08X}, and are taken to be empty"),
            );
        }
    }
    r.value::<Vec3>("translation")?;
    r.skip("junk", 4)?;
    r.value::<Quat>("rotation")?;
    r.value::<Vec3>("scale")?;
    floats(r, "unknown_rotations", 18)?;
    floats(r, "unknown_matrices", 32)
}
