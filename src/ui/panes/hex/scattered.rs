//! Stepping through a selection that lies in several ranges.

use std::ops::Range;

use egui::{Color32, Key, Ui};

use crate::bytes::{Duty, Layer, Ranges, Span, Trail};
use crate::library::Whereabouts;
use crate::ui::theme::{self, Colours, Icon};
use crate::ui::widgets;

/// A selection as one layer has it.
#[derive(Clone, Default, PartialEq)]
pub struct Selected {
    pub ranges: Ranges,
    /// In compressed data, the same bytes by what they do.
    pub duties: Vec<(Duty, Ranges)>,
    /// The byte that matters most.
    pub lead: Option<u64>,
}

impl Selected {
    /// This may replay a decoder.
    pub fn of(trail: &Trail, focus: Option<&Span>, layer: &Layer) -> Self {
        let (ranges, whereabouts) = (trail.seen_from(layer), Whereabouts::of(trail, focus));
        let own = focus.filter(|focus| focus.layer == *layer).map(|focus| focus.start);
        let lead = own.or(whereabouts.lead_in(layer)).or(ranges.hull().map(|hull| hull.start));
        Self { duties: whereabouts.duties_in(layer), lead, ranges }
    }

    /// Literals come first, since they hold the values.
    fn nth(&self, index: usize) -> Option<(Option<Duty>, Range<u64>)> {
        let mut by_duty =
            self.duties.iter().flat_map(|(duty, it)| it.iter().map(|range| (Some(*duty), range)));
        if self.duties.is_empty() {
            self.ranges.iter().nth(index).map(|it| (None, it))
        } else {
            by_duty.nth(index)
        }
    }

    fn range_count(&self) -> usize {
        self.duties.iter().map(|(_, it)| it.iter().len()).sum::<usize>().max(self.ranges.iter().len())
    }
}

pub fn colour_of(duty: Duty, colours: &Colours) -> Color32 {
    match duty {
        Duty::Literal => colours.highlight,
        Duty::Match => colours.highlight_of_matches,
        Duty::Flag => colours.highlight_of_flags,
    }
}

#[derive(Default)]
pub struct Stepper {
    selected: Selected,
    /// The number of the range that has been stepped to.
    position: Option<usize>,
}

impl Stepper {
    pub fn current(&self) -> Option<Range<u64>> {
        Some(self.selected.nth(self.position?)?.1)
    }

    /// Call it every frame. Gives whether there is anything to step through.
    pub fn follow(&mut self, selected: &Selected) -> bool {
        if self.selected != *selected {
            *self = Self { selected: selected.clone(), position: None };
        }
        selected.range_count() > 1
    }

    /// Gives the offset to scroll to, when the user steps.
    pub fn ui(&mut self, ui: &mut Ui) -> Option<u64> {
        let (count, before) = (self.selected.range_count(), self.position);
        let steps = [
            (Icon::ChevronLeft, "Previous range ([)", Key::OpenBracket, count - 1, count - 1),
            (Icon::ChevronRight, "Next range (])", Key::CloseBracket, 0, 1),
        ];
        for (icon, label, key, first, by) in steps {
            if widgets::icon_button(ui, icon, label).clicked() || widgets::viewer_key(ui, key) {
                self.position = Some(self.position.map_or(first, |position| (position + by) % count));
            }
        }
        ui.weak(match self.position.and_then(|position| Some((position, self.selected.nth(position)?))) {
            Some((position, (duty, range))) => {
                let size = widgets::count(range.end - range.start, "byte");
                let of = duty.map(|duty| format!(" of {}", duty.plural())).unwrap_or_default();
                format!("Range {} of {count}: {:#X}, {size}{of}", position + 1, range.start)
            }
            None => format!("{} in {count} ranges", widgets::count(self.selected.ranges.count(), "byte")),
        });
        for (duty, _) in &self.selected.duties {
            ui.add_space(6.0);
            ui.label(egui::RichText::new("■").monospace().color(colour_of(*duty, theme::colours(ui))));
            ui.label(duty.plural());
        }
        self.current().filter(|_| self.position != before).map(|range| range.start)
    }
}
