//! `trace`

use std::process::ExitCode;

use serde_json::{Value as Json, json};

use super::args::{SetArgs, address, open, parse_pair};
use super::output::{Stdout, plain, report, with_progress};
use crate::bytes::{Error, Fragment, Region, Result, Trail, Value, damage_in};
use crate::export::layers::LayerRanges;
use crate::library::{self, Detail, Element};

const SHOWN_RANGES: usize = 12;
const SHOWN_BYTES: u64 = 16;

/// Print the bytes behind a pixel, triangle, point, sample, offset or field, through every layer
#[derive(clap::Args)]
#[command(after_help = "Numbering starts at 0. An address with a # part needs none of the flags.

Examples:
  assetscope trace demo:/kohan/unit.tgr --pixel 24,30 --frame 3
  assetscope trace demo:/kohan/base.tgw --offset 0x1024 --json")]
pub struct Trace {
    /// The asset, or with a # part the field or bytes
    #[arg(value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    address: String,
    /// A point of the canvas
    #[arg(long, group = "what", value_name = "X,Y", value_parser = parse_pixel, allow_hyphen_values = true)]
    pixel: Option<[i32; 2]>,
    /// The pixel's frame
    #[arg(long, requires = "pixel", value_name = "N")]
    frame: Option<usize>,
    /// A triangle of a scene
    #[arg(long, group = "what", value_name = "N")]
    triangle: Option<usize>,
    /// A stored point of a scene's curves
    #[arg(long, group = "what", value_name = "N")]
    point: Option<usize>,
    /// A position in a sound
    #[arg(long, group = "what", value_name = "N")]
    sample: Option<usize>,
    /// A byte of the node, in decimal or with 0x
    #[arg(long, group = "what", value_name = "N", value_parser = parse_offset)]
    offset: Option<u64>,
    #[command(flatten)]
    set: SetArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn parse_pixel(text: &str) -> Result<[i32; 2], &'static str> {
    parse_pair(text, &[',']).ok_or("expected X,Y")
}

fn parse_offset(text: &str) -> Result<u64, &'static str> {
    Fragment::number(text).ok_or("expected a number such as 6720 or 0x1A40")
}

impl Trace {
    pub fn run(self) -> Result<ExitCode> {
        let (node, fragment) = open(&self.address, Detail::Fields)?;
        let settings = self.set.settings();
        let pixel = self.pixel.map(|[x, y]| Element::Pixel { frame: self.frame.unwrap_or(0), x, y });
        let element = pixel
            .or(self.triangle.map(Element::Triangle))
            .or(self.point.map(Element::Point))
            .or(self.sample.map(Element::Sample))
            .or(self.offset.map(Element::Offset));
        let trace = with_progress("Tracing", |progress| match (element, &fragment) {
            (Some(element), _) => {
                let spot = node.spot(fragment.as_ref(), &settings, progress)?;
                self.set.check(&spot.node, &spot.document)?;
                spot.node.trace(element, &settings, progress)
            }
            (None, Some(fragment)) => node.trace_fragment(fragment, &settings, progress),
            (None, None) => {
                Err(Error::usage("say what to trace: --pixel, --triangle, --point, --sample or --offset"))
            }
        })?;
        let mut out = Stdout::new();
        let regions = [&trace.trail]
            .into_iter()
            .chain(trace.also.iter().map(|(_, trail)| trail))
            .map(|it| it.start().clone());
        out.fail_if(report(&trace.spot.node, &with_progress("Checking", |it| damage_in(regions, it))?));
        if self.json { out.json(&as_json(&trace)) } else { print(&trace, &mut out) }?;
        out.finish(false)
    }
}

fn as_json(trace: &library::Trace) -> Json {
    let also =
        trace.also.iter().map(|(name, trail)| json!({ "name": name, "layers": LayerRanges::of(trail) }));
    let outermost = trace.trail.steps().last().map(|step| &step.region.layer);
    let duties =
        outermost.into_iter().flat_map(|layer| trace.whereabouts.duties_in(layer)).map(|(duty, ranges)| {
            (duty.plural(), ranges.iter().map(|it| json!([it.start, it.end - it.start])).collect::<Json>())
        });
    let duties: Vec<_> = duties.collect();
    let mut object = json!({
        "address": trace.spot.node.address(),
        "field": trace.spot.field_text(),
        "values": trace.values.iter().cloned().collect::<Json>(),
        "layers": LayerRanges::of(&trace.trail),
        "also": also.collect::<Json>(),
    });
    if !duties.is_empty() {
        object["compressed"] = duties.into_iter().collect();
    }
    if let Some(sector) = &trace.whereabouts.sector {
        object["sector"] = json!(sector);
    }
    object
}

fn print(trace: &library::Trace, out: &mut Stdout) -> Result<()> {
    let node = trace.spot.node.address();
    let address = trace.spot.field_text().map_or_else(|| trace.spot.address(), |field| node.at_field(field));
    writeln!(out, "{}", plain(address.as_str()))?;
    for (name, value) in &trace.values {
        writeln!(out, "  {name}: {}", plain(value))?;
    }
    trace.whereabouts.sector.iter().try_for_each(|sector| writeln!(out, "  on the disc: {sector}"))?;
    print_trail("Bytes", &trace.trail, out)?;
    if let Some(layer) = trace.trail.steps().last().map(|step| &step.region.layer) {
        for (duty, ranges) in trace.whereabouts.duties_in(layer) {
            writeln!(out, "    {}:{}", duty.plural(), listed(&Region { layer: layer.clone(), ranges })?)?;
        }
    }
    trace.also.iter().try_for_each(|(name, trail)| print_trail(&format!("Also, {name}"), trail, out))
}

fn print_trail(title: &str, trail: &Trail, out: &mut Stdout) -> Result<()> {
    writeln!(out, "{title}")?;
    for (layer, step) in LayerRanges::of(trail).iter().zip(trail.steps()) {
        let line = format!("  {}:{}", layer.file.as_ref().unwrap_or(&layer.name), listed(&step.region)?);
        writeln!(out, "{}{}", plain(&line), if layer.exact { "" } else { " (somewhere in this block)" })?;
    }
    Ok(())
}

/// Each range with a space before it, and with its bytes if there are few.
fn listed(region: &Region) -> Result<String> {
    let mut line = String::new();
    for span in region.spans().take(SHOWN_RANGES) {
        line += &format!(" {:#X}+{}", span.start, span.len);
        if region.ranges.count() <= SHOWN_BYTES {
            line += &format!(" [{}]", Value::Bytes(span.read()?));
        }
    }
    if let more @ 1.. = region.ranges.iter().len().saturating_sub(SHOWN_RANGES) {
        line += &format!(" and {more} more");
    }
    Ok(line)
}
