//! A frame's rows: their layout, their fields and their checks.

use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;

use super::runs::{Ink, Opcodes, Run, RunType};
use crate::bytes::{Code, Error, Reader, Result, Role, Severity, Storage};
use crate::formats::games::kohan::frames::colour::Style;

/// A number of one byte, or of two if the first has its top bit set. Gives the value and the length.
#[inline]
pub fn number(bytes: &[u8]) -> Option<(usize, usize)> {
    match *bytes {
        [first @ ..0x80, ..] => Some((first.into(), 1)),
        [high, low, ..] => Some((u16::from_be_bytes([high & 0x7F, low]).into(), 2)),
        _ => None,
    }
}

/// Where the parts of one row lie in its frame's bytes.
pub struct Row {
    pub row_bytes: Range<usize>,
    pub lead_bytes: Range<usize>,
    pub runs: Range<usize>,
    /// Transparent pixels before the first run.
    pub lead: usize,
}

/// The rows at the start of `bytes`, up to the first that does not fit.
pub fn rows(bytes: &[u8]) -> impl Iterator<Item = Row> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        let mut at = start;
        let mut take = || {
            let (value, len) = number(bytes.get(at..)?)?;
            at += len;
            Some((value, at - len..at))
        };
        let ((len, row_bytes), (lead, lead_bytes), _) = (take()?, take()?, take()?);
        next = start + len;
        (at <= next && next <= bytes.len()).then_some(Row { row_bytes, lead_bytes, runs: at..next, lead })
    })
}

/// Reads and checks every row, and gives how many of them failed a check.
pub fn read_rows(r: &mut Reader, size: UVec2, style: &Arc<Style>) -> Result<usize> {
    let style = style.clone();
    r.deferred(("rows", "One record for each line of the frame, from the top."), move |r| {
        (0..size.y as usize).try_fold(0, |failed, y| {
            let style = style.clone();
            let passed = r.deferred(y, move |r| read_row(r, size.x as usize, &style))?;
            Ok(failed + usize::from(!passed))
        })
    })
}

fn read_number(r: &mut Reader, name: &'static str, doc: &'static str) -> Result<usize> {
    let (value, len) = number(r.peek()).unwrap_or((0, r.remaining() + 1));
    r.decoded((name, doc), len, Storage::Custom(if len == 1 { "u7" } else { "u15be" }), value)?;
    Ok(value)
}

fn read_row(r: &mut Reader, width: usize, style: &Arc<Style>) -> Result<bool> {
    let start = r.offset();
    let row_bytes = read_number(r, "row_bytes", "The length of the row, with these three numbers.")?;
    let lead = read_number(r, "lead", "Transparent pixels before the first run.")?;
    let pixel_count = read_number(r, "pixel_count", "How many pixels the runs make.")?;
    let header = r.since(start);
    let Some(len) = row_bytes.checked_sub(header.len as usize) else {
        let message = format!("the row claims {row_bytes} bytes, but its header alone takes {}", header.len);
        return Err(Error::damaged("tgr.row.length", message).at(header));
    };
    let shown = style.clone();
    let runs =
        if len == 0 { Default::default() } else { r.lazy("runs", len, move |r| read_runs(r, &shown))? };
    let complaints = check(&runs, lead, pixel_count, width, style);
    for (code, message) in &complaints {
        r.report(code, Severity::Warning, Some(r.since(start)), message);
    }
    Ok(complaints.is_empty())
}

fn check(bytes: &[u8], lead: usize, pixel_count: usize, width: usize, style: &Style) -> Vec<(Code, String)> {
    let mut complaints = Vec::new();
    let mut runs = style.opcodes.runs(bytes);
    let made = runs.by_ref().fold(0, |made, run| made + run.pixels);
    if let Some(opcode) = runs.rest.first() {
        complaints.push((
            "tgr.row.run_crosses_end",
            format!("the run with opcode {opcode:#04X} crosses the end of the row and is dropped"),
        ));
    }
    if made != pixel_count {
        complaints.push((
            "tgr.row.pixel_count",
            format!("the runs make {made} pixels, but pixel_count says {pixel_count}"),
        ));
    }
    if made > 0 && lead + made > width {
        complaints.push((
            "tgr.row.overflow",
            format!("{} pixels overflow the frame's width of {width}", lead + made),
        ));
    }
    let opcodes = style.opcodes.runs(bytes).map(|run| run.opcode()).chain(runs.rest.first().copied());
    if let Some((_, last)) = complaints.last_mut()
        && { opcodes }.any(|opcode| Opcodes::DISPUTED.contains(&opcode))
    {
        last.push_str("; the row has a disputed opcode (F8 to FB), so try the option disputed_opcodes");
    }
    if let Some(count) = style.palette.as_ref().map(|it| it.len()).filter(|count| *count < 256) {
        let mut inks = style.opcodes.runs(bytes).flat_map(|run| (0..run.pixels).map(move |it| run.ink(it)));
        complaints.extend(
            inks.find_map(|ink| match ink {
                Ink::Colour { stored, .. } if usize::from(stored) >= count => Some(format!(
                    "palette index {stored} is past the {count} colours, and is left transparent"
                )),
                _ => None,
            })
            .map(|message| ("tgr.row.palette_index", message)),
        );
    }
    complaints
}

fn read_runs(r: &mut Reader, style: &Arc<Style>) -> Result<()> {
    let bytes = r.peek().to_vec();
    for (index, run) in style.opcodes.runs(&bytes).enumerate() {
        r.group(index, |r| read_run(r, &run, style))?;
        r.last().means(|| describe(&run));
    }
    r.rest(("unknown_cut_run", "A run whose operands would cross the end of the row."));
    Ok(())
}

fn describe(run: &Run) -> String {
    format!("{}, {} pixel{}", run.run_type.name(), run.pixels, if run.pixels == 1 { "" } else { "s" })
}

fn read_run(r: &mut Reader, run: &Run, style: &Arc<Style>) -> Result<()> {
    let opcode =
        r.hex::<u8>(("opcode", "The top bits give the run type; the low five a count, alpha or shade."))?;
    r.last().means(|| match run.run_type {
        RunType::AlphaPixel => format!("alpha pixel, alpha {} of 31", opcode & 31),
        RunType::PlayerPixel => format!("player pixel, shade {}", opcode & 31),
        _ => describe(run),
    });
    if Opcodes::DISPUTED.contains(&opcode) {
        r.last().mark(Role::Guess);
    }
    let operands = run.bytes.len() - 1;
    match run.run_type {
        RunType::Skip | RunType::SoftShadow | RunType::Shadow | RunType::PlayerPixel => {}
        RunType::Fill | RunType::AlphaPixel => style.read_colour(r)?,
        RunType::AlphaFill => {
            r.u8(("alpha", "The low five bits: 0 is invisible and 31 opaque."))?;
            style.read_colour(r)?;
        }
        RunType::Literal => {
            let style = style.clone();
            r.lazy_array("colours", run.pixels, run.colour_bytes(0).len(), move |r| style.read_colour(r))?;
        }
        RunType::PlayerRun => {
            r.lazy_array(("shades", "Two player shades to a byte, high nibble first."), operands, 1, |r| {
                let pair = r.hex::<u8>("shades")?;
                r.last().means(|| format!("shades {} and {}", (pair >> 4) * 2 + 1, (pair & 15) * 2 + 1));
                Ok(())
            })?;
        }
        RunType::PlayerAlpha => {
            r.hex::<u8>(("shade_and_alpha", "The shade's top three bits, then five bits of alpha."))?;
            if let Ink::Player { shade, alpha } = run.ink(0) {
                // Both are shown as they are used, scaled up from their bits.
                r.last().part("shade", Storage::Custom("bits"), shade);
                r.last().part("alpha", Storage::Custom("bits"), alpha);
            }
        }
    }
    Ok(())
}
