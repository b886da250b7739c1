//! Every colour, font and size of the window.

use std::hash::Hasher;

use egui::{Color32, CornerRadius, FontData, FontFamily, FontId, Stroke, TextStyle, Theme, Visuals, vec2};
pub use lucide_icons::Icon;

use crate::asset::{Kind, Rgba};
use crate::bytes::Severity;

pub const ROW_HEIGHT: f32 = 19.0;
pub const BODY: FontId = FontId::proportional(13.0);
pub const SMALL: FontId = FontId::proportional(11.0);
pub const MONO: FontId = FontId::monospace(11.5);

/// A background like the ground that sprites were drawn for.
pub const GRASS: Color32 = rgb(0x587A3C);

/// Both black and white art shows against it.
pub const BEHIND_THUMBNAILS: Color32 = rgb(0x596070);

/// The colours of one theme.
pub struct Colours {
    /// Behind tabs and bars.
    pub chrome: Color32,
    pub panel: Color32,
    /// Behind pictures and inputs.
    pub well: Color32,
    pub control: Color32,
    pub line: Color32,
    pub text: Color32,
    pub strong: Color32,
    pub weak: Color32,
    pub accent: Color32,
    /// Behind a selected row.
    pub selected: Color32,
    /// Selected pixels, geometry and bytes. It stands out from any game's art.
    pub highlight: Color32,
    /// Selected compressed bytes that hold no value themselves.
    pub highlight_of_matches: Color32,
    pub highlight_of_flags: Color32,
    pub on_highlight: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub error: Color32,
    /// For telling fields, lanes and series apart.
    pub series: [Color32; 10],
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const fn series(hex: [u32; 10]) -> [Color32; 10] {
    let mut colours = [Color32::BLACK; 10];
    let mut index = 0;
    while index < hex.len() {
        colours[index] = rgb(hex[index]);
        index += 1;
    }
    colours
}

const DARK: Colours = Colours {
    chrome: rgb(0x14161B),
    panel: rgb(0x1D2027),
    well: rgb(0x101216),
    control: rgb(0x2C303A),
    line: rgb(0x333845),
    text: rgb(0xD5D9E2),
    strong: rgb(0xFFFFFF),
    weak: rgb(0x8E96A8),
    accent: rgb(0x6CB2FF),
    selected: rgb(0x27466E),
    highlight: rgb(0xFFD23F),
    highlight_of_matches: rgb(0x8FD0FF),
    highlight_of_flags: rgb(0xB9BEC9),
    on_highlight: rgb(0x1A1500),
    good: rgb(0x67D391),
    warning: rgb(0xF2B450),
    error: rgb(0xFF7373),
    series: series([
        0x5AA9FF, 0x4FD1A5, 0xF08AC0, 0xB392F9, 0xFF9E64, 0x56D0E8, 0xA3D55C, 0xF57F7F, 0x8793FF, 0xD9B382,
    ]),
};

const LIGHT: Colours = Colours {
    chrome: rgb(0xE6E8EE),
    panel: rgb(0xFAFBFD),
    well: rgb(0xEFF1F5),
    control: rgb(0xDFE3EB),
    line: rgb(0xCBD0DB),
    text: rgb(0x1B1F29),
    strong: rgb(0x000000),
    weak: rgb(0x5C6476),
    accent: rgb(0x1263C7),
    selected: rgb(0xC6DDFB),
    highlight: rgb(0xFFBE0B),
    highlight_of_matches: rgb(0x8FD0FF),
    highlight_of_flags: rgb(0xB9BEC9),
    on_highlight: rgb(0x1A1500),
    good: rgb(0x15803D),
    warning: rgb(0xA35C00),
    error: rgb(0xC62828),
    series: series([
        0x1F77E0, 0x0E9F73, 0xD6409A, 0x8250DF, 0xE36A17, 0x0A9BB8, 0x5E9A0C, 0xDB4444, 0x4C58DB, 0xA1742F,
    ]),
};

pub fn colours(ui: &egui::Ui) -> &'static Colours {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

impl Colours {
    pub fn nth(&self, index: usize) -> Color32 {
        self.series[index % self.series.len()]
    }

    /// For bytes whose meaning nobody knows.
    pub fn unknown(&self) -> Color32 {
        self.nth(4)
    }

    /// For whatever the user has changed.
    pub fn edited(&self) -> Color32 {
        self.nth(2)
    }

    pub fn of_severity(&self, severity: Severity) -> Color32 {
        match severity {
            Severity::Note => self.accent,
            Severity::Warning => self.warning,
            Severity::Error => self.error,
        }
    }

    pub fn of_kind(&self, kind: Kind) -> Color32 {
        match kind {
            Kind::Container => self.nth(9),
            Kind::Sprite => self.nth(2),
            Kind::Image | Kind::Palette => self.nth(1),
            Kind::Scene => self.nth(0),
            Kind::Sound => self.nth(4),
            Kind::Timeline => self.nth(3),
            Kind::Table => self.nth(5),
            Kind::Text | Kind::Data => self.weak,
        }
    }
}

/// The place in [`Colours::series`] of whatever has this name, the same on every run.
pub fn series_of(name: &str) -> usize {
    let mut hasher = crc32fast::Hasher::new();
    hasher.write(name.as_bytes());
    hasher.finalize() as usize
}

pub fn from_rgba([red, green, blue, alpha]: Rgba) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn kind_icon(kind: Kind) -> Icon {
    match kind {
        Kind::Container => Icon::Archive,
        Kind::Sprite => Icon::Ghost,
        Kind::Image => Icon::Image,
        Kind::Palette => Icon::Palette,
        Kind::Scene => Icon::Box,
        Kind::Sound => Icon::AudioWaveform,
        Kind::Timeline => Icon::Film,
        Kind::Table => Icon::Table,
        Kind::Text => Icon::FileText,
        Kind::Data => Icon::Binary,
    }
}

pub fn severity_icon(severity: Severity) -> Icon {
    match severity {
        Severity::Note => Icon::Info,
        Severity::Warning => Icon::TriangleAlert,
        Severity::Error => Icon::CircleX,
    }
}

pub fn install(ctx: &egui::Context) {
    let mut fonts = egui::FontDefinitions::default();
    let lowered = egui::FontTweak { y_offset_factor: 0.08, hinting: Some(false), ..Default::default() };
    fonts
        .font_data
        .insert("icons".into(), FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(lowered).into());
    // The monospaced font has the arrows and shapes that the text font lacks.
    let monospaced = fonts.families.get(&FontFamily::Monospace).and_then(|names| names.first().cloned());
    for names in fonts.families.values_mut() {
        let after_first = names.len().min(1);
        names.splice(after_first..after_first, ["icons".to_owned()].into_iter().chain(monospaced.clone()));
    }
    ctx.set_fonts(fonts);
    ctx.set_visuals_of(Theme::Dark, visuals(Visuals::dark(), &DARK));
    ctx.set_visuals_of(Theme::Light, visuals(Visuals::light(), &LIGHT));
    ctx.all_styles_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Small, SMALL),
            (TextStyle::Monospace, MONO),
            (TextStyle::Heading, FontId::proportional(17.0)),
        ]);
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.combo_width = 40.0;
        style.spacing.combo_height = 400.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
    });
}

fn visuals(mut visuals: Visuals, colours: &Colours) -> Visuals {
    let line = Stroke::new(1.0, colours.line);
    visuals.panel_fill = colours.panel;
    visuals.window_fill = colours.panel;
    visuals.window_stroke = line;
    visuals.extreme_bg_color = colours.well;
    visuals.faint_bg_color = colours.panel.lerp_to_gamma(colours.control, 0.35);
    visuals.weak_text_color = Some(colours.weak);
    visuals.hyperlink_color = colours.accent;
    visuals.warn_fg_color = colours.warning;
    visuals.error_fg_color = colours.error;
    visuals.selection.bg_fill = colours.selected;
    visuals.selection.stroke = Stroke::new(1.0, colours.strong);
    visuals.slider_trailing_fill = true;
    // A blinking caret would keep an idle window drawing.
    visuals.text_cursor.blink = false;

    let raised = colours.control.lerp_to_gamma(colours.weak, 0.25);
    let widgets = &mut visuals.widgets;
    for (widget, fill, text) in [
        (&mut widgets.noninteractive, colours.panel, colours.text),
        (&mut widgets.inactive, colours.control, colours.text),
        (&mut widgets.hovered, raised, colours.strong),
        (&mut widgets.active, raised, colours.strong),
        (&mut widgets.open, raised, colours.strong),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
        (widget.corner_radius, widget.expansion) = (CornerRadius::same(4), 0.0);
    }
    widgets.noninteractive.bg_stroke = line;
    widgets.hovered.bg_stroke = line;
    widgets.active.bg_stroke = Stroke::new(1.0, colours.accent);
    visuals
}
