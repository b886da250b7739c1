//! A material's texture with the triangles that use it drawn on top.

use std::sync::Arc;

use egui::emath::RectTransform;
use egui::{CursorIcon, Rect, Sense, Shape, TextureHandle, TextureOptions, Ui, pos2, vec2};
use glam::Vec2;

use crate::asset::Picture;
use crate::asset::scene::{Material, Mesh, Wrap};
use crate::render::Part;
use crate::ui::{Action, Cx, theme, widgets};

const TALLEST: f32 = 132.0;
const MOST_REPEATS: f32 = 12.0;
const MOST_TRIANGLES: usize = 3000;

#[derive(Default)]
pub struct UvMap(Option<(Arc<Picture>, TextureHandle)>);

impl UvMap {
    /// `current` is the `material` as it is now.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        mesh: &Mesh,
        material: &Arc<Material>,
        current: &Material,
        part: Part,
        cx: &mut Cx,
    ) {
        let largest = ui.input(|input| input.max_texture_side) as u32;
        let fits = |size: glam::UVec2| size.min_element() > 0 && size.max_element() <= largest;
        let Some(texture) = current.textures.first().filter(|it| fits(it.picture.size)) else { return };
        self.0.take_if(|(picture, _)| !Arc::ptr_eq(picture, &texture.picture));
        let (picture, handle) = self.0.get_or_insert_with(|| {
            let image = widgets::color_image(&texture.picture);
            (texture.picture.clone(), ui.ctx().load_texture("uv map", image, TextureOptions::NEAREST))
        });
        let uv = |stored: Vec2| {
            Some(texture.uv_matrix.transform_point2(stored))
                .filter(|it| it.abs().cmplt(Vec2::splat(1e6)).all())
        };
        let corners =
            |triangle| mesh.corners(triangle)?.into_iter().map(|it| uv(it.uv)).collect::<Option<Vec<_>>>();
        let picked = match part {
            Part::Triangle(triangle) => corners(triangle),
            Part::Vertex(vertex) => mesh.vertices.get(vertex).and_then(|it| uv(it.uv)).map(|it| vec![it]),
            Part::Whole | Part::Point(_) => None,
        };
        let Some(picked) = picked else { return };

        // As many repeats of the texture as the picked part reaches into.
        let first = (picked.iter().fold(Vec2::MAX, |min, it| min.min(*it)) + 0.02).floor();
        let last = (picked.iter().fold(Vec2::MIN, |max, it| max.max(*it)) - 0.02).ceil();
        let repeats = (last - first).clamp(Vec2::ONE, Vec2::splat(MOST_REPEATS));
        let texels = repeats * picture.size.as_vec2();
        let size = texels * (Vec2::new(ui.available_width(), TALLEST) / texels).min_element();
        ui.add_space(4.0);
        let (room, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), size.y + 3.0), Sense::click());
        let rect = Rect::from_center_size(room.center(), vec2(size.x, size.y));
        let ui_from_uv = RectTransform::from_to(
            Rect::from_min_size(pos2(first.x, first.y), vec2(repeats.x, repeats.y)),
            rect,
        );
        let place = |uv: &Vec2| ui_from_uv * pos2(uv.x, uv.y);

        let (colours, painter) = (theme::colours(ui), ui.painter_at(rect.expand(1.5)));
        painter.rect_filled(rect, 0.0, colours.well);
        for step in (0..repeats.y as u32)
            .flat_map(|y| (0..repeats.x as u32).map(move |x| Vec2::new(x as f32, y as f32)))
        {
            let tile = first + step;
            let ([left, right], [top, bottom]) =
                (span(texture.wrap[0], tile.x), span(texture.wrap[1], tile.y));
            let part = Rect::from_min_max(pos2(left, top), pos2(right, bottom));
            painter.image(
                handle.id(),
                Rect::from_min_max(place(&tile), place(&(tile + 1.0))),
                part,
                egui::Color32::WHITE,
            );
        }
        let outline = |corners: &[Vec2], width: f32, colour| {
            let edges = corners.iter().zip(corners.iter().cycle().skip(1));
            painter.extend(
                edges.map(|(from, to)| Shape::line_segment([place(from), place(to)], (width, colour))),
            );
        };
        let batches = mesh.batches.iter().filter(|batch| Arc::ptr_eq(&batch.material, material));
        let others: Vec<_> =
            batches.flat_map(|it| it.triangles.clone()).take(MOST_TRIANGLES).filter_map(corners).collect();
        others.iter().for_each(|it| outline(it, 1.5, colours.on_highlight.gamma_multiply(0.25)));
        others.iter().for_each(|it| outline(it, 0.6, egui::Color32::WHITE.gamma_multiply(0.6)));
        outline(&picked, 3.5, colours.on_highlight);
        outline(&picked, 1.8, colours.highlight);
        for corner in &picked {
            painter.circle(place(corner), 3.0, colours.highlight, (1.0, colours.on_highlight));
        }

        let hint = format!("{}×{} texels, with this material's UVs", picture.size.x, picture.size.y);
        let response = response.accessible_name("Texture with UVs").on_hover_text(hint);
        if let Some(link) = &texture.link
            && response.on_hover_cursor(CursorIcon::PointingHand).clicked()
        {
            cx.act(Action::Go(link.clone()));
        }
    }
}

/// From where to where the texture is read across one repeat.
fn span(wrap: Wrap, repeat: f32) -> [f32; 2] {
    match wrap {
        Wrap::Mirror if repeat.rem_euclid(2.0) == 1.0 => [1.0, 0.0],
        Wrap::Repeat | Wrap::Mirror => [0.0, 1.0],
        Wrap::Clamp => [repeat, repeat + 1.0].map(|edge| edge.clamp(0.0, 1.0)),
    }
}
