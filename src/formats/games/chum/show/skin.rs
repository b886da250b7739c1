//! The bones of a SKIN, bound to the vertices of its meshes.
//!
//! A SKIN names its bones and weights them, but does not place them, and the skeleton in a NODE is not
//! understood. So each bone stands alone, at the centre of what it moves.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Vec3, Vec4};

use super::mesh::Triangulated;
use super::piece::Piece;
use crate::asset::scene::{Bone, Skin};
use crate::formats::games::chum::records::mesh::Mesh;
use crate::formats::games::chum::records::model::Model;
use crate::formats::games::chum::scope::Scope;

/// Bones and their weights, the heaviest first.
type Weights = [(u16, f32); 4];

/// `parts` has the pieces of each of the model's parts. Only meshes are bound: a surface's weights
/// belong to control points, which its vertices are not.
pub fn bind(model: &Model, parts: &mut [Vec<Piece>], scope: &Scope) {
    // Exports number the bones in 16 bits, and add one for the vertices that none moves.
    let stored = &model.bones[..model.bones.len().min(u16::MAX.into())];
    let mut by_part: HashMap<usize, HashMap<usize, Weights>> = HashMap::default();
    for (number, bone) in (0..).zip(stored) {
        for influence in &bone.influences {
            let by_position = by_part.entry(influence.part).or_default();
            for it in influence.weights.iter().filter(|it| it.weight.is_normal() && it.weight > 0.0) {
                add(by_position.entry(it.index as usize).or_default(), number, it.weight.min(1.0));
            }
        }
    }
    // The weighted sum of each bone's positions, and the sum of its weights.
    let mut sums = vec![Vec4::ZERO; stored.len()];
    let mut bound = Vec::new();
    for (part, pieces) in parts.iter_mut().enumerate() {
        let (Some(by_position), Some(piece)) = (by_part.get(&part), pieces.first_mut()) else { continue };
        let Some(mesh) = &piece.stored else { continue };
        let weights = by_vertex(mesh, by_position, &mut sums);
        bound.push((piece, weights));
    }
    let centre = |sum: Vec4| Some(sum.truncate() / sum.w).filter(|it| it.is_finite()).unwrap_or(Vec3::ZERO);
    let bones: Arc<[Bone]> = (stored.iter().zip(sums))
        .map(|(bone, sum)| Bone { name: scope.label(bone.name), position: centre(sum) })
        .collect();
    for (piece, weights) in bound {
        piece.skin = Some(Arc::new(Skin { bones: bones.clone(), weights }));
    }
}

fn add(weights: &mut Weights, bone: u16, weight: f32) {
    if let Some(same) = weights.iter_mut().find(|it| it.0 == bone && it.1 > 0.0) {
        same.1 += weight;
    } else if weight > weights[3].1 {
        weights[3] = (bone, weight);
    }
    weights.sort_by(|left, right| right.1.total_cmp(&left.1));
}

fn by_vertex(mesh: &Arc<Mesh>, by_position: &HashMap<usize, Weights>, sums: &mut [Vec4]) -> Vec<Weights> {
    let weights = Triangulated::new(mesh.clone()).corners.into_iter().map(|[position, ..]| {
        let Some(weights) = by_position.get(&position) else { return Weights::default() };
        let total: f32 = weights.iter().map(|it| it.1).sum();
        weights.map(|(bone, weight)| {
            sums[usize::from(bone)] += mesh.position(position).unwrap_or_default().extend(1.0) * weight;
            (bone, weight / total)
        })
    });
    weights.collect()
}
