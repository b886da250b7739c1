//! Telling apart assets that have no bytes of their own, such as two levels.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::asset::scene::Form;
use crate::asset::{Asset, Scene, Table};
use crate::bytes::Result;
use crate::jobs::Progress;

/// Equal for assets that look and sound the same.
pub(super) fn digest(asset: &Asset, progress: &Progress) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    for frame in asset.raster().iter().flat_map(|raster| &raster.frames) {
        progress.check()?;
        (frame.area.at, frame.area.size).hash(&mut hasher);
        frame.picture()?.iter().for_each(|picture| hasher.write(picture.as_bytes()));
    }
    if let Some(sound) = asset.sound() {
        (sound.rate, sound.channels).hash(&mut hasher);
        sound.samples.decode(&mut |block| {
            hasher.write(bytemuck::cast_slice(block));
            Ok(progress.check()?)
        })?;
    }
    match asset {
        Asset::Scene(scene) => hash_scene(scene, &mut hasher),
        Asset::Table(table) => hash_table(table, &mut hasher),
        Asset::Timeline(timeline) => hash_table(&timeline.table, &mut hasher),
        Asset::Palette(palette) => palette.colours.hash(&mut hasher),
        Asset::Text(text) => text.text.hash(&mut hasher),
        Asset::None | Asset::Sprite(_) | Asset::Image(_) | Asset::Sound(_) => {}
    }
    Ok(hasher.finish())
}

fn hash_scene(scene: &Scene, hasher: &mut DefaultHasher) {
    for object in scene.objects.iter() {
        hasher.write(bytemuck::bytes_of(&object.world_from_object));
        match &object.form {
            Form::Mesh(mesh) => {
                hasher.write(bytemuck::cast_slice(&mesh.vertices));
                mesh.triangles.hash(hasher);
            }
            Form::Curve(curve) => {
                curve.points.iter().for_each(|it| hasher.write(bytemuck::bytes_of(&it.pose.position)));
            }
            _ => {}
        }
    }
}

fn hash_table(table: &Table, hasher: &mut DefaultHasher) {
    table.rows.iter().flat_map(|row| &row.cells).for_each(|cell| cell.to_string().hash(hasher));
}
