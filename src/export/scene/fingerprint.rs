//! Telling a scene's meshes, materials and pictures apart by what is exported of them.
//!
//! Which equal ones share an `Arc` depends on what the cache held, and so on the timing of threads.

use std::hash::{BuildHasher, Hash};
use std::ptr;

use bytemuck::{bytes_of, cast_slice};
use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::asset::Picture;
use crate::asset::scene::{Material, Mesh, Texture};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(parts: impl Hash) -> Self {
        Self(FixedState::default().hash_one(parts))
    }
}

/// Remembers by address, so it must not outlive its scene.
#[derive(Default)]
pub struct Fingerprints {
    meshes: HashMap<*const Mesh, Fingerprint>,
    materials: HashMap<*const Material, Fingerprint>,
    pictures: HashMap<*const Picture, Fingerprint>,
}

impl Fingerprints {
    pub fn mesh(&mut self, mesh: &Mesh) -> Fingerprint {
        if let Some(known) = self.meshes.get(&ptr::from_ref(mesh)) {
            return *known;
        }
        let batches: Vec<_> =
            mesh.batches.iter().map(|it| (&it.triangles, self.material(&it.material))).collect();
        let geometry: [&[u8]; 2] = [cast_slice(&mesh.vertices), cast_slice(&mesh.triangles)];
        *self.meshes.entry(mesh).or_insert(Fingerprint::of((&mesh.name, geometry, batches)))
    }

    pub fn material(&mut self, material: &Material) -> Fingerprint {
        if let Some(known) = self.materials.get(&ptr::from_ref(material)) {
            return *known;
        }
        let Material { name, colour, emission, blend, cull, is_decal, is_hidden, .. } = material;
        let textures: Vec<_> = material.textures.iter().map(|it| self.texture(it)).collect();
        let reflection = material.reflection.as_ref().map(|it| self.texture(it));
        let combiner = material.combiner.as_ref();
        let combiner = combiner.map(|it| (it.cycles, bytes_of(&it.primitive), bytes_of(&it.environment)));
        let state = (blend, cull, is_decal, is_hidden);
        let parts = (name, bytes_of(colour), bytes_of(emission), state, textures, combiner, reflection);
        *self.materials.entry(material).or_insert(Fingerprint::of(parts))
    }

    fn texture(&mut self, Texture { picture, wrap, filter, uv_matrix, .. }: &Texture) -> Fingerprint {
        Fingerprint::of((self.picture(picture), wrap, filter, uv_matrix.to_cols_array().map(f32::to_bits)))
    }

    pub fn picture(&mut self, picture: &Picture) -> Fingerprint {
        *self.pictures.entry(picture).or_insert_with(|| Fingerprint::of((picture.size, picture.as_bytes())))
    }
}
