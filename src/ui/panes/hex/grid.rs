//! Where each byte lies on screen, and drawing it.

use std::ops::Range;

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Color32, Pos2, Rangef, Rect, StrokeKind, Ui, pos2, vec2};

use super::page::Page;
use crate::bytes::{Duty, Ranges, Role};
use crate::ui::theme::{self, Colours};
use crate::ui::widgets::VisibleRows;

pub const ROW_HEIGHT: f32 = 17.0;
const MARGIN: f32 = 8.0;

pub struct Marks<'a> {
    pub selected: &'a Ranges,
    /// The range of a scattered selection that has been stepped to.
    pub current: Option<Range<u64>>,
    pub duties: &'a [(Duty, Ranges)],
    pub edited: &'a Ranges,
    /// The offset and first digit of a byte that is being typed.
    pub half_typed: Option<(u64, u8)>,
    /// Where typing goes, and whether that is in the text column.
    pub caret: Option<(u64, bool)>,
    pub hovered: Option<&'a Ranges>,
    pub changed: Option<&'a Ranges>,
    pub noted: &'a Ranges,
}

pub struct Grid {
    pub bytes_per_row: u64,
    base: u64,
    len: u64,
    digits: usize,
    glyph: f32,
    /// From one byte's digits to the next's.
    pitch: f32,
    hex_left: f32,
    text_left: f32,
}

impl Grid {
    /// With no `wanted` length, rows are as long as fits.
    pub fn new(ui: &Ui, base: u64, len: u64, wanted: Option<u64>) -> Self {
        /// The least and the most distance between bytes, in glyphs.
        const PITCHES: (f32, f32) = (2.6, 4.0);
        let glyph = ui.ctx().fonts_mut(|fonts| fonts.glyph_width(&theme::MONO, '0'));
        let digits = format!("{:X}", base.saturating_add(len)).len().max(6);
        let hex_left = ui.max_rect().left() + MARGIN + (digits as f32 + 3.5) * glyph;
        let room = (ui.max_rect().right() - hex_left) / glyph - 3.0;
        // Besides its digits, a byte takes a letter of the text column. Each eight are followed by a gap.
        let pitch_of = |bytes: u64| (room - (bytes + bytes / 8) as f32) / bytes as f32;
        let fitting = [64, 48, 32, 24, 16, 8].into_iter().find(|bytes| pitch_of(*bytes) >= PITCHES.0);
        let bytes_per_row = wanted.or(fitting).unwrap_or(4);
        let pitch = (pitch_of(bytes_per_row).clamp(PITCHES.0, PITCHES.1) * glyph).floor();
        let text_left = hex_left + bytes_per_row as f32 * pitch + (bytes_per_row / 8 + 1) as f32 * glyph;
        Self { bytes_per_row, base, len, digits, glyph, pitch, hex_left, text_left }
    }

    fn gap(&self) -> f32 {
        self.pitch - 2.0 * self.glyph
    }

    fn hex_x(&self, column: u64) -> f32 {
        self.hex_left + column as f32 * self.pitch + (column / 8) as f32 * self.glyph
    }

    pub fn is_in_text(&self, point: Pos2) -> bool {
        point.x >= self.text_left - self.glyph
    }

    /// The byte nearest to a point, in either column. It may be past the end.
    pub fn byte_near(&self, visible: &VisibleRows, point: Pos2) -> u64 {
        let column = match self.is_in_text(point) {
            true => ((point.x - self.text_left) / self.glyph) as u64,
            false => (1..self.bytes_per_row)
                .take_while(|it| self.hex_x(*it) - self.gap() / 2.0 <= point.x)
                .count() as u64,
        };
        visible
            .row_near(point)
            .saturating_mul(self.bytes_per_row)
            .saturating_add(column.min(self.bytes_per_row - 1))
    }

    pub fn byte_under(&self, visible: &VisibleRows, point: Pos2) -> Option<u64> {
        let across = self.hex_left - self.glyph..self.text_left + self.bytes_per_row as f32 * self.glyph;
        Some(self.byte_near(visible, point)).filter(|offset| *offset < self.len && across.contains(&point.x))
    }

    /// For each row that `range` touches, its boxes in the hex and the text column.
    fn boxes(&self, visible: &VisibleRows, range: Range<u64>) -> impl Iterator<Item = [Rect; 2]> {
        let rows = range.start / self.bytes_per_row..range.end.div_ceil(self.bytes_per_row);
        let rows = rows.start.max(visible.range.start)..rows.end.min(visible.range.end);
        rows.map(move |row| {
            let start = row * self.bytes_per_row;
            let (first, end) =
                (range.start.saturating_sub(start), (range.end - start).min(self.bytes_per_row));
            let hex = Rangef::new(self.hex_x(first), self.hex_x(end.max(1) - 1) + 2.0 * self.glyph)
                .expand(self.gap() / 2.0 - 1.0);
            let text = Rangef::new(
                self.text_left + first as f32 * self.glyph,
                self.text_left + end as f32 * self.glyph,
            );
            [hex, text].map(|across| Rect::from_x_y_ranges(across, visible.rect(row).y_range().shrink(1.0)))
        })
    }

    pub fn paint(&self, ui: &Ui, visible: &VisibleRows, shown: Range<u64>, page: &Page, marks: &Marks) {
        let (colours, painter) = (theme::colours(ui), &visible.painter);
        let roles = self.paint_fields(visible, colours, &shown, page);
        let boxes = |ranges: &Ranges| {
            ranges.within(shown.clone()).flat_map(|it| self.boxes(visible, it)).flatten().collect::<Vec<_>>()
        };
        for rect in boxes(marks.selected) {
            painter.rect_filled(rect, 2.0, colours.highlight);
        }
        for (duty, ranges) in marks.duties.iter().rev() {
            boxes(ranges).into_iter().for_each(|rect| {
                _ = painter.rect_filled(rect, 2.0, super::scattered::colour_of(*duty, colours));
            });
        }
        for start in page.sectors.iter().filter(|start| shown.contains(start)) {
            // A sector may start in the middle of a row, so its line has a step.
            let row = visible.rect(start / self.bytes_per_row);
            let (left, x, right) =
                (row.left(), self.hex_x(start % self.bytes_per_row) - self.gap() / 2.0, row.right());
            let y = if start % self.bytes_per_row == 0 { row.top() } else { row.bottom() };
            painter.line(
                vec![pos2(left, y), pos2(x, y), pos2(x, row.top()), pos2(right, row.top())],
                (1.5, colours.accent),
            );
        }
        for rect in marks.current.clone().map(|range| boxes(&range.into())).unwrap_or_default() {
            painter.rect_stroke(rect, 2.0, (2.0, colours.strong), StrokeKind::Outside);
        }
        for rect in marks.hovered.map(boxes).unwrap_or_default() {
            painter.rect_stroke(rect, 2.0, (1.0, colours.text.gamma_multiply(0.7)), StrokeKind::Inside);
        }
        for rect in marks.changed.map(boxes).unwrap_or_default() {
            painter.rect_stroke(rect, 0.0, (1.5, colours.error), StrokeKind::Middle);
        }
        for rect in boxes(marks.edited) {
            painter.rect_stroke(rect, 2.0, (1.5, colours.edited()), StrokeKind::Middle);
        }
        if let Some((offset, is_in_text)) = marks.caret {
            for rect in self.boxes(visible, offset..offset + 1).map(|both| both[usize::from(is_in_text)]) {
                painter.vline(rect.left(), rect.y_range().expand(1.0), (2.0, colours.strong));
            }
        }
        for rect in boxes(marks.noted) {
            painter.hline(rect.x_range(), rect.bottom(), (2.0, colours.warning));
        }

        for row in visible.range.clone() {
            let (start, rect) = (row * self.bytes_per_row, visible.rect(row));
            let label = format!("{:01$X}", self.base.wrapping_add(start), self.digits);
            painter.text(
                rect.left_center() + vec2(MARGIN, 0.0),
                Align2::LEFT_CENTER,
                format!("0x{label}"),
                theme::MONO,
                colours.weak,
            );
            let mut text = LayoutJob::default();
            for (column, offset) in (0..self.bytes_per_row).zip(start..self.len) {
                let Some(byte) = page.byte(offset) else { continue };
                let colour = match roles.get((offset - shown.start) as usize) {
                    _ if marks.selected.contains(offset) => colours.on_highlight,
                    _ if marks.edited.contains(offset) => colours.edited(),
                    Some(Some(Role::Padding | Role::Junk)) => colours.weak.gamma_multiply(0.6),
                    _ if byte == 0 => colours.weak,
                    _ => colours.text,
                };
                let at = pos2(self.hex_x(column), rect.center().y);
                let half = marks.half_typed.filter(|(at, _)| *at == offset);
                let digits = half.map_or_else(|| format!("{byte:02X}"), |(_, digit)| format!("{digit:X}_"));
                painter.text(at, Align2::LEFT_CENTER, digits, theme::MONO, colour);
                let is_printable = byte.is_ascii_graphic() || byte == b' ';
                let faint = if colour == colours.text && !is_printable { colours.weak } else { colour };
                let letter = if is_printable { char::from(byte) } else { '·' };
                text.append(letter.encode_utf8(&mut [0; 4]), 0.0, TextFormat::simple(theme::MONO, faint));
            }
            let galley = painter.layout_job(text);
            painter.galley(
                pos2(self.text_left, rect.center().y - galley.size().y / 2.0),
                galley,
                Color32::PLACEHOLDER,
            );
            let across = self.hex_left..=self.hex_x(self.bytes_per_row - 1) + 2.0 * self.glyph;
            let cells = Rect::from_x_y_ranges(across, rect.y_range());
            let is_changed = marks.changed.is_some_and(|it| it.overlaps(start..start + self.bytes_per_row));
            let is_edited = marks.edited.overlaps(start..start + self.bytes_per_row);
            let state = if is_edited {
                ", edited"
            } else if is_changed {
                ", changed"
            } else {
                ""
            };
            let name = || format!("Bytes at {label}{state}");
            visible.name_item(ui, row - visible.range.start, cells, false, name);
        }
    }

    /// Tints each field, hatches what is not understood, and gives the role of each byte shown.
    fn paint_fields(
        &self,
        visible: &VisibleRows,
        colours: &Colours,
        shown: &Range<u64>,
        page: &Page,
    ) -> Vec<Option<Role>> {
        let Some((known, patches)) = &page.patches else { return Vec::new() };
        let mut roles = vec![None; (shown.end - shown.start) as usize];
        for patch in *patches {
            let range = patch.range.start.max(shown.start)..patch.range.end.min(shown.end);
            if range.is_empty() {
                continue;
            }
            roles[(range.start - shown.start) as usize..(range.end - shown.start) as usize]
                .fill(Some(patch.role));
            let strength = match patch.role {
                Role::Known | Role::Guess => 0.22,
                Role::Member => 0.10,
                Role::Unknown | Role::Padding | Role::Junk => continue,
            };
            for rect in self.boxes(visible, range).flatten() {
                visible.painter.rect_filled(
                    rect,
                    2.0,
                    colours.panel.lerp_to_gamma(colours.nth(patch.tint.0), strength),
                );
            }
        }
        let is_unknown = |(offset, role): &(u64, &Option<Role>)| {
            known.contains(offset) && matches!(role, None | Some(Role::Unknown))
        };
        let unknown: Ranges =
            shown.clone().zip(&roles).filter(is_unknown).map(|(at, _)| at..at + 1).collect();
        for [rect, _] in unknown.iter().flat_map(|range| self.boxes(visible, range)) {
            let hatching = visible.painter.with_clip_rect(rect);
            for x in (rect.left() - rect.height()) as i32 / 5..=rect.right() as i32 / 5 {
                let bottom = pos2(x as f32 * 5.0, rect.bottom());
                hatching.line_segment(
                    [bottom, bottom + vec2(1.0, -1.0) * rect.height()],
                    (1.0, colours.unknown().gamma_multiply(0.35)),
                );
            }
        }
        roles
    }
}
