//! What differs within one pair of assets: fields, bytes and pictures.

use egui::{Align2, Key, Rect, Ui, vec2};

use super::scenes::{ScenePair, SceneViewers};
use crate::asset::{Raster, Settings};
use crate::bytes::{Address, Bytes, Result, Span};
use crate::jobs::Progress;
use crate::library::Node;
use crate::ui::session::View;
use crate::ui::task::Derived;
use crate::ui::theme::{self, Icon};
use crate::ui::viewers::Viewer;
use crate::ui::viewers::raster::RasterViewer;
use crate::ui::widgets::{self, Rows};
use crate::ui::workbench::listing::Listing;
use crate::ui::workbench::{borrowed_viewer_ui, tabs_ui};
use crate::ui::{Action, Cx};
use crate::workbench::diff;
use crate::workbench::diff::{Comparison, Pair, PictureDifference, Side};

const LINE_BYTES: u64 = 8;
const MOST_LINES: usize = 20_000;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Fields,
    Bytes,
    Picture(Shown),
    Scenes,
}

#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Left,
    Right,
    Difference,
}

#[derive(Default)]
pub struct Detail {
    tab: Tab,
    keeps_equal: bool,
    findings: Derived<([Node; 2], bool), Findings>,
    /// What the lists and the viewer below were made for.
    key: Option<([Node; 2], bool)>,
    fields: Listing,
    lines: Rows,
    viewer: Option<(Shown, RasterViewer)>,
    scenes: Option<SceneViewers>,
}

struct Findings {
    comparison: Comparison,
    lines: Vec<Line>,
    pictures: Option<([Raster; 2], PictureDifference)>,
    scenes: Option<ScenePair>,
}

/// A few bytes of each side, of which some differ.
struct Line {
    label: String,
    sides: [Option<(Span, Bytes)>; 2],
}

impl Findings {
    fn of([left, right]: &[Node; 2], keep_equal: bool, progress: &Progress) -> Result<Self> {
        let comparison = diff::compare(left, right, keep_equal, progress)?;
        let mut lines = Vec::new();
        for pair in comparison.pairs.iter().filter(|pair| pair.differs) {
            add_lines(pair, &mut lines, progress)?;
        }
        let view = |node: &Node| View::decode(node.clone(), Settings::new(), progress);
        let views = [view(left)?, view(right)?];
        let pictures = match views.each_ref().map(|view| view.document.asset.raster().cloned()) {
            [Some(old), Some(new)] => {
                let difference = PictureDifference::of(&old, &new, progress)?;
                Some(([old, new], difference))
            }
            _ => None,
        };
        Ok(Self { comparison, lines, pictures, scenes: ScenePair::of(views) })
    }
}

fn add_lines(pair: &Pair, lines: &mut Vec<Line>, progress: &Progress) -> Result<()> {
    let spans = [&pair.left, &pair.right].map(|side| side.as_ref().map(|side| &side.span));
    let differing = match spans {
        [Some(left), Some(right)] => diff::differing(left, right, progress)?,
        [left, right] => (0..left.or(right).map_or(0, |only| only.len)).into(),
    };
    let numbers: crate::bytes::Ranges =
        differing.iter().map(|it| it.start / LINE_BYTES..it.end.div_ceil(LINE_BYTES)).collect();
    for start in numbers.members().map(|line| line * LINE_BYTES).take(MOST_LINES - lines.len()) {
        let part = |span: Option<&Span>| {
            let part = span
                .filter(|span| start < span.len)
                .map(|span| span.sub(start, LINE_BYTES.min(span.len - start)));
            part.map(|span| span.read().map(|bytes| (span, bytes))).transpose()
        };
        lines.push(Line {
            label: pair.field.clone().unwrap_or_default(),
            sides: [part(spans[0])?, part(spans[1])?],
        });
    }
    Ok(())
}

impl Detail {
    pub fn ui(&mut self, ui: &mut Ui, nodes: [&Node; 2], cx: &mut Cx) {
        let key = (nodes.map(Node::clone), self.keeps_equal);
        if self.key.replace(key.clone()) != self.key {
            (self.fields, self.lines, self.viewer, self.scenes) = Default::default();
        }
        let compare = || {
            let (nodes, keeps_equal) = key.clone();
            move |progress: &_| Findings::of(&nodes, keeps_equal, progress)
        };
        let findings = match self.findings.get(ui.ctx(), key.clone(), compare) {
            Some(Ok(findings)) => findings,
            Some(Err(error)) => return widgets::failure_ui(ui, error),
            None => {
                widgets::toolbar(ui, |ui| {
                    self.findings.progress().map(|it| widgets::progress_ui(ui, "Comparing", it))
                });
                return;
            }
        };
        if (findings.pictures.is_none() && matches!(self.tab, Tab::Picture(_)))
            || (findings.scenes.is_none() && self.tab == Tab::Scenes)
        {
            self.tab = Tab::Fields;
        }
        widgets::toolbar(ui, |ui| {
            tabs_ui(
                ui,
                &mut self.tab,
                &[
                    (Tab::Fields, "Fields", "The fields that differ"),
                    (Tab::Bytes, "Bytes", "The bytes that differ, A beside B"),
                ],
            );
            if findings.scenes.is_some() {
                tabs_ui(ui, &mut self.tab, &[(Tab::Scenes, "Scenes", "Both, with what differs marked")]);
            }
            if findings.pictures.is_some() {
                let [left, right, difference] =
                    [Shown::Left, Shown::Right, Shown::Difference].map(Tab::Picture);
                tabs_ui(
                    ui,
                    &mut self.tab,
                    &[
                        (left, "Picture A", "As A has it"),
                        (right, "Picture B", "As B has it"),
                        (difference, "Difference", "The pixels that changed"),
                    ],
                );
                if widgets::icon_button(ui, Icon::Repeat, "Flip between A and B (X)").clicked()
                    || widgets::viewer_key(ui, Key::X)
                {
                    self.tab = if self.tab == left { right } else { left };
                }
            }
            if self.tab == Tab::Fields {
                widgets::icon_toggle(ui, Icon::Equal, "List equal fields too", &mut self.keeps_equal);
            }
            ui.separator();
            match (self.tab, &findings.pictures) {
                (Tab::Picture(_), Some((_, it))) => ui.weak(format!(
                    "{} in {}",
                    widgets::count(it.pixels, "changed pixel"),
                    widgets::count(it.frames.len() as u64, "frame")
                )),
                (Tab::Scenes, _) => {
                    ui.weak(findings.scenes.as_ref().map(ScenePair::summary).unwrap_or_default())
                }
                _ => ui.weak(findings.comparison.summary()),
            };
        });
        if let Some(pair) = findings.scenes.as_ref().filter(|_| self.tab == Tab::Scenes) {
            return self.scenes.get_or_insert_with(|| SceneViewers::new(pair)).ui(ui, pair, cx);
        }
        let target = match (self.tab, &findings.pictures) {
            (Tab::Picture(shown), Some((rasters, difference))) => {
                let (raster, owner) = match shown {
                    Shown::Left => (&rasters[0], nodes[0]),
                    Shown::Right => (&rasters[1], nodes[1]),
                    Shown::Difference => (&difference.raster, nodes[1]),
                };
                let (showing, viewer) = self.viewer.get_or_insert_with(|| {
                    let mut viewer = RasterViewer::new(raster.clone());
                    viewer.set_frame(difference.frames.first().copied().unwrap_or(0));
                    (shown, viewer)
                });
                if std::mem::replace(showing, shown) != shown {
                    viewer.set_raster(raster.clone());
                }
                return borrowed_viewer_ui(ui, owner, cx, |ui, cx| viewer.ui(ui, cx));
            }
            _ if findings.comparison.pairs.is_empty() => {
                return widgets::placeholder(
                    ui,
                    Icon::Equal,
                    "No field of its own differs. Compare the archives to see which members do.",
                );
            }
            (Tab::Bytes, _) => lines_ui(ui, &mut self.lines, &findings.lines, nodes),
            _ => fields_ui(ui, &mut self.fields, &findings.comparison.pairs, nodes),
        };
        if let Some(address) = target {
            cx.act(Action::Go(address));
        }
    }
}

fn fields_ui(ui: &mut Ui, listing: &mut Listing, pairs: &[Pair], nodes: [&Node; 2]) -> Option<Address> {
    let text = |side: &Option<Side>| side.as_ref().map_or("absent", |side| &side.text).into();
    let columns = if pairs.iter().all(|pair| pair.differs) { 3 } else { 4 };
    let cells = |pair: &Pair| {
        let cells = [pair.label().into(), text(&pair.left), text(&pair.right), (!pair.differs).into()];
        cells[..columns].to_vec()
    };
    let pair = listing.ui(ui, &["field", "A", "B", "equal"][..columns], pairs, cells)?;
    let (node, side) = pair
        .right
        .as_ref()
        .map(|side| (nodes[1], side))
        .or(pair.left.as_ref().map(|side| (nodes[0], side)))?;
    Some(
        (pair.right_field.as_ref().or(pair.field.as_ref()))
            .map_or_else(|| node.address_of(&side.span.clone().into()), |path| node.address().at_field(path)),
    )
}

fn lines_ui(ui: &mut Ui, list: &mut Rows, lines: &[Line], nodes: [&Node; 2]) -> Option<Address> {
    const OFFSET_WIDTH: f32 = 66.0;
    const BYTE_WIDTH: f32 = 19.0;
    const SIDE_WIDTH: f32 = OFFSET_WIDTH + LINE_BYTES as f32 * BYTE_WIDTH + 14.0;
    let colours = theme::colours(ui);
    let visible = list.show(ui, "Differing bytes", lines.len() as u64, theme::ROW_HEIGHT);
    for row in visible.range.clone() {
        let line = &lines[row as usize];
        let rect =
            visible.begin_row(ui, row, false, || format!("Bytes of {}", line.label)).shrink2(vec2(8.0, 0.0));
        let paint = |left: f32, width: f32, text: &str, colour| {
            let cell = Rect::from_min_size(rect.min + vec2(left, 0.0), vec2(width, rect.height()));
            widgets::paint_text(&visible.painter, cell, Align2::LEFT_CENTER, text, theme::MONO, colour)
        };
        for (side, changed) in [colours.error, colours.good].into_iter().enumerate() {
            let Some((span, bytes)) = &line.sides[side] else { continue };
            let (left, other) =
                (side as f32 * SIDE_WIDTH, line.sides[1 - side].as_ref().map(|(_, bytes)| bytes));
            paint(left, OFFSET_WIDTH, &format!("{:08X}", span.start), colours.weak);
            for (index, byte) in bytes.iter().enumerate() {
                let is_same = other.and_then(|other| other.get(index)) == Some(byte);
                let (left, colour) = (
                    left + OFFSET_WIDTH + index as f32 * BYTE_WIDTH,
                    if is_same { colours.text } else { changed },
                );
                let digits = paint(left, BYTE_WIDTH, &format!("{byte:02X}"), colour);
                if !is_same {
                    visible.painter.hline(digits.x_range(), digits.bottom(), (1.0, colour));
                }
            }
        }
        paint(2.0 * SIDE_WIDTH, rect.width() - 2.0 * SIDE_WIDTH, &line.label, colours.weak);
    }
    let line = &lines[visible.hovered().filter(|_| visible.response.clicked())? as usize];
    let side = usize::from(visible.response.hover_pos()?.x - visible.response.rect.left() > SIDE_WIDTH);
    let (span, _) = line.sides[side].as_ref()?;
    Some(nodes[side].address_of(&span.clone().into()))
}
