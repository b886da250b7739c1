//! Histogram, entropy, bits, autocorrelation and strings of some bytes.

use egui::Ui;
use egui_plot::{Bar, HLine, HoverPosition, Line, LineStyle};

use super::listing::Listing;
use super::search::Search;
use super::subject::{Pinned, Subject};
use super::{plots, tabs_ui};
use crate::asset::Origin;
use crate::bytes::{Span, Value};
use crate::codec::stats::{self, Autocorrelation, DEFAULT_MAX_PITCH, DEFAULT_STRING_LEN, Histogram, Stats};
use crate::ui::task::Derived;
use crate::ui::theme::{self, Icon};
use crate::ui::{Action, Cx, widgets};

const PEAKS_SHOWN: usize = 5;

#[derive(Default)]
pub struct Statistics {
    pub subject: Pinned,
    shows_strings: bool,
    stats: Derived<Subject, Stats>,
    min_len: Option<usize>,
    strings: Option<Strings>,
}

struct Strings {
    key: (Subject, usize),
    search: Search<(Span, String)>,
    listing: Listing,
}

impl Statistics {
    pub fn ui(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(subject) = self.subject.get(cx) else {
            return widgets::placeholder(
                ui,
                Icon::ChartColumn,
                "Select some bytes, or an asset that has bytes of its own.",
            );
        };
        widgets::toolbar(ui, |ui| {
            tabs_ui(
                ui,
                &mut self.shows_strings,
                &[
                    (false, "Patterns", "Histogram, entropy, bits and autocorrelation"),
                    (true, "Strings", "Runs of ASCII text"),
                ],
            );
            ui.separator();
            self.subject.ui(ui, cx);
            if self.shows_strings {
                let min_len = egui::DragValue::new(self.min_len.get_or_insert(DEFAULT_STRING_LEN));
                ui.add(min_len.range(1..=64).prefix("at least ").suffix(" letters"))
                    .accessible_name("Shortest string")
                    .on_hover_text("The fewest letters that make a string");
                self.strings.iter().for_each(|strings| strings.search.status_ui(ui, "Reading"));
            } else if let Some(progress) = self.stats.progress() {
                widgets::progress_ui(ui, "Measuring", progress);
            }
        });
        if self.shows_strings {
            return self.strings_ui(ui, subject, cx);
        }
        let measure = || {
            let subject = subject.clone();
            move |progress: &_| Stats::of(&subject.bytes()?, DEFAULT_MAX_PITCH, progress)
        };
        match self.stats.get(ui.ctx(), subject.clone(), measure) {
            Some(Ok(stats)) => widgets::padded(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                histogram_ui(ui, &stats.histogram);
                autocorrelation_ui(ui, &stats.autocorrelation);
            }),
            Some(Err(error)) => widgets::failure_ui(ui, error),
            None => {}
        }
    }

    fn strings_ui(&mut self, ui: &mut Ui, subject: Subject, cx: &mut Cx) {
        let key = (subject, self.min_len.unwrap_or(DEFAULT_STRING_LEN));
        self.strings.take_if(|strings| strings.key != key);
        let Strings { key, search, listing } =
            self.strings.get_or_insert_with(|| Strings::start(ui.ctx(), key));
        if search.poll(ui.ctx()).is_empty() {
            return search.empty_ui(ui, Icon::Type, "There is no text in these bytes.");
        }
        let cells = |(span, text): &(Span, String)| vec![Value::Hex(span.start), text.as_str().into()];
        if let Some((span, _)) = listing.ui(ui, &["offset", "text"], search.items(), cells) {
            cx.act(Action::Pick(Origin::new(span.clone()).owned_by(key.0.node.address().clone())));
        }
    }
}

impl Strings {
    fn start(ctx: &egui::Context, key: (Subject, usize)) -> Self {
        let (subject, min_len) = key.clone();
        let search = Search::spawn(ctx, move |progress, sink| {
            stats::strings(&subject.bytes()?, min_len, progress, &mut |span, text| sink((span, text)))?;
            Ok(Vec::new())
        });
        Self { key, search, listing: Listing::default() }
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// `1`, `10`, `100`, `1k`
fn power_of_ten(exponent: f64) -> String {
    let exponent = exponent as usize;
    format!("1{}{}", "0".repeat(exponent % 3), ["", "k", "M", "G", "T"].get(exponent / 3).unwrap_or(&"?"))
}

fn histogram_ui(ui: &mut Ui, histogram: &Histogram) {
    let height = ui.available_height() * 0.5 - 28.0;
    let widths = [ui.available_width() * 0.7, ui.available_width() * 0.3 - 8.0];
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            let (entropy, size) = (histogram.entropy(), widgets::count(histogram.total(), "byte"));
            ui.label(format!("Entropy {entropy:.3} bits a byte, over {size}"));
            let bars = (0..=u8::MAX).zip(histogram.0).map(|(byte, count)| {
                // One value often outnumbers all the others, so the scale is logarithmic.
                Bar::new(byte.into(), (count as f64 + 1.0).log10())
                    .width(1.0)
                    .name(format!("{byte:#04X}: {count}"))
            });
            let chart = plots::bars(ui, bars.collect());
            let plot = plots::fixed("byte values")
                .width(widths[0])
                .height(height)
                .set_margin_fraction([0.01, 0.04].into());
            plot.x_grid_spacer(plots::every(32.0))
                .custom_x_axes(plots::x_axis(|byte| {
                    if byte < 256.0 { format!("{:02X}", byte as u8) } else { String::new() }
                }))
                .y_grid_spacer(plots::every(1.0))
                .custom_y_axes(plots::y_axis(power_of_ten))
                .show(ui, |plot| plot.bar_chart(chart));
        });
        ui.vertical(|ui| {
            ui.label("How often each bit is set");
            let bars = (0..8_u8).zip(histogram.bit_shares()).map(|(bit, share)| {
                Bar::new(bit.into(), 100.0 * share).width(0.8).name(format!("bit {bit}: {}", percent(share)))
            });
            let (chart, even) = (plots::bars(ui, bars.collect()), baseline(ui, 50.0));
            let plot = plots::fixed("bits").width(widths[1]).height(height).include_y(100.0).invert_x(true);
            let plot = plot.x_grid_spacer(plots::every(1.0)).y_grid_spacer(plots::every(25.0));
            let bit_axis = egui_plot::AxisHints::new_x().label_spacing(8.0..=9.0);
            plot.custom_x_axes(vec![bit_axis])
                .custom_y_axes(plots::y_axis(|share| format!("{share}%")))
                .show(ui, |plot| {
                    plot.bar_chart(chart);
                    plot.hline(even);
                });
        });
    });
}

fn baseline(ui: &Ui, y: f64) -> HLine {
    HLine::new("", y).color(theme::colours(ui).warning).style(LineStyle::dashed_dense()).allow_hover(false)
}

fn autocorrelation_ui(ui: &mut Ui, autocorrelation: &Autocorrelation) {
    let colours = theme::colours(ui);
    let peaks: Vec<String> =
        autocorrelation.peaks().iter().take(PEAKS_SHOWN).map(|(pitch, _)| pitch.to_string()).collect();
    ui.horizontal_wrapped(|ui| {
        ui.label("Equal bytes by pitch");
        ui.colored_label(colours.warning, format!("random baseline {}", percent(autocorrelation.baseline)));
        ui.strong(if peaks.is_empty() {
            "No pitch stands out".to_owned()
        } else {
            format!("Peaks at {}", peaks.join(", "))
        });
    });
    let points: Vec<[f64; 2]> =
        (1..).zip(&autocorrelation.matches).map(|(pitch, share)| [f64::from(pitch), 100.0 * share]).collect();
    let (line, chance) = (
        Line::new("", points).color(colours.accent).width(1.0),
        baseline(ui, 100.0 * autocorrelation.baseline),
    );
    let plot = plots::fixed("autocorrelation").allow_zoom([true, false]).allow_drag([true, false]);
    let plot = plot.set_margin_fraction([0.01, 0.04].into()).label_formatter(|hover| match hover {
        HoverPosition::NearDataPoint { position, .. } => {
            Some(format!("pitch {}: {:.1}%", position.x, position.y))
        }
        HoverPosition::Elsewhere { .. } => None,
    });
    let plot = plot.custom_x_axes(plots::x_axis(|pitch| pitch.to_string()));
    plot.custom_y_axes(plots::y_axis(|share| format!("{}%", share as f32))).show(ui, |plot| {
        plot.line(line);
        plot.hline(chance);
    });
}
