//! The plots that the tools draw.

use egui::Ui;
use egui_plot::{AxisHints, Bar, BarChart, GridMark, HoverPosition, Plot, Points};

use crate::ui::theme;

const MOST_BINS: usize = 64;
/// How near a click has to be to a point, in points.
const REACH: f32 = 10.0;

/// A plot that always shows all its data.
pub fn fixed(name: &str) -> Plot<'_> {
    Plot::new(name)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_crosshair(false)
        .show_grid([false, true])
        .include_y(0.0)
}

/// Grid lines at every multiple of `step`.
pub fn every(step: f64) -> impl Fn(egui_plot::GridInput) -> Vec<GridMark> {
    move |input| {
        let multiples = (input.bounds.0 / step).ceil() as i64..=(input.bounds.1 / step).floor() as i64;
        multiples.map(|it| GridMark { value: it as f64 * step, step_size: step }).collect()
    }
}

/// Labels that are either shown in full or not at all, where the default would fade them.
pub fn x_axis<'a>(label: impl Fn(f64) -> String + 'a) -> Vec<AxisHints<'a>> {
    vec![AxisHints::new_x().label_spacing(34.0..=35.0).formatter(move |mark, _| label(mark.value))]
}

pub fn y_axis<'a>(label: impl Fn(f64) -> String + 'a) -> Vec<AxisHints<'a>> {
    vec![
        AxisHints::new_y()
            .min_thickness(38.0)
            .label_spacing(14.0..=15.0)
            .formatter(move |mark, _| label(mark.value)),
    ]
}

/// Axes of plain numbers, with their names.
pub fn named_axes<'a>(plot: Plot<'a>, [across, upward]: [&str; 2]) -> Plot<'a> {
    let named =
        |axes: Vec<AxisHints<'a>>, name: &str| axes.into_iter().map(|axis| axis.label(name)).collect();
    plot.custom_x_axes(named(x_axis(number), across))
        .custom_y_axes(named(y_axis(number), upward))
        .grid_spacing(14.0..=400.0)
}

/// Suits an axis to its values: whole numbers get no fractions between them, and a constant gets room around it.
pub fn fitted(plot: Plot<'_>, axis: usize, values: impl Iterator<Item = f64> + Clone) -> Plot<'_> {
    let (least, most) =
        values.clone().fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), it| (a.min(it), b.max(it)));
    let is_whole = values.into_iter().all(|value| value.fract() == 0.0);
    let margin = if is_whole {
        1.0
    } else if least == most {
        least.abs() / 10.0
    } else {
        0.0
    };
    let marks = move |input: egui_plot::GridInput| {
        let mut marks = egui_plot::log_grid_spacer(10)(input);
        marks.retain(|mark| !is_whole || mark.step_size >= 1.0);
        marks
    };
    match axis {
        _ if least > most => plot,
        0 => plot.include_x(least - margin).include_x(most + margin).x_grid_spacer(marks),
        _ => plot.include_y(least - margin).include_y(most + margin).y_grid_spacer(marks),
    }
}

/// Each bar's name is its tooltip.
pub fn bars(ui: &Ui, bars: Vec<Bar>) -> BarChart {
    let colour = theme::colours(ui).accent;
    let filled = bars.into_iter().map(|bar| bar.fill(colour.gamma_multiply(0.75)).stroke(egui::Stroke::NONE));
    BarChart::new("", filled.collect()).element_formatter(Box::new(|bar, _| bar.name.clone()))
}

/// Equal bins. Whole numbers get bins of a whole width, centred on them.
pub fn histogram(values: &[f64]) -> Vec<Bar> {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let spread = values.iter().map(|value| value - least).fold(0.0, f64::max);
    let is_whole = values.iter().all(|value| value.fract() == 0.0);
    let width = match spread / (MOST_BINS - 1) as f64 {
        width if is_whole || width == 0.0 => width.ceil().max(1.0),
        width => width,
    };
    let mut counts = [0_u64; MOST_BINS];
    for value in values {
        counts[(((value - least) / width) as usize).min(MOST_BINS - 1)] += 1;
    }
    let bars = counts.into_iter().enumerate().filter(|(_, count)| *count > 0).map(|(bin, count)| {
        let start = least + bin as f64 * width;
        let last = if is_whole || spread == 0.0 { start + width - 1.0 } else { start + width };
        let range =
            if last == start { number(start) } else { format!("{} to {}", number(start), number(last)) };
        Bar::new(start.midpoint(last), count as f64).width(width * 0.9).name(format!("{range}: {count}"))
    });
    bars.collect()
}

/// Fields hold no more than an `f32` or a whole number does.
fn number(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 { value.to_string() } else { format!("{:?}", value as f32) }
}

/// Gives the index of the point that was clicked.
pub fn scatter_ui(
    ui: &mut Ui,
    axes: [&str; 2],
    points: &[[f64; 2]],
    name_of: impl Fn(usize) -> String,
) -> Option<usize> {
    let colour = theme::colours(ui).accent;
    let plot = named_axes(Plot::new(("scatter", axes)), axes);
    let plot =
        (0..2).fold(plot, |plot, axis| fitted(plot, axis, points.iter().map(move |point| point[axis])));
    let plot = plot.show_crosshair(false).label_formatter(|hover| match hover {
        HoverPosition::NearDataPoint { position, index, .. } => {
            Some(format!("{}\n{}, {}", name_of(*index), number(position.x), number(position.y)))
        }
        HoverPosition::Elsewhere { .. } => None,
    });
    let radius = if points.len() > 1000 { 1.5 } else { 3.5 };
    let shown =
        plot.show(ui, |plot| plot.points(Points::new("", points.to_vec()).radius(radius).color(colour)));
    let click = shown.response.interact_pointer_pos().filter(|_| shown.response.clicked())?;
    let distances =
        points.iter().map(|point| shown.transform.position_from_point(&(*point).into()).distance(click));
    let (index, distance) = distances.enumerate().min_by(|left, right| left.1.total_cmp(&right.1))?;
    (distance <= REACH).then_some(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_get_no_fractions_and_a_constant_gets_room() {
        let mut harness = egui_kittest::Harness::new_ui(|ui| {
            scatter_ui(ui, ["x", "y"], &[[1.0, 50.0], [2.0, 50.0]], |_| String::new());
        });
        harness.run();
        let painted = harness.output().shapes.iter().filter_map(|it| match &it.shape {
            egui::Shape::Text(text) => text.galley.text().parse::<f64>().ok(),
            _ => None,
        });
        let mut labels: Vec<f64> = painted.collect();
        labels.sort_by(f64::total_cmp);
        labels.dedup();
        assert_eq!(labels, [0.0, 1.0, 2.0, 3.0, 49.0, 50.0, 51.0]);
    }

    #[test]
    fn bins_hold_every_value() {
        let names = |values: &[f64]| histogram(values).into_iter().map(|bar| bar.name).collect::<Vec<_>>();
        assert_eq!(names(&[3.0, 5.0, 3.0]), ["3: 2", "5: 1"]);
        assert_eq!(names(&[0.0, 1.0, 100.0]), ["0 to 1: 2", "100 to 101: 1"]);
        assert_eq!(names(&[0.5, 0.5]), ["0.5: 2"]);
    }
}
