//! How well a file's video reads as RL7 at each width. Compressed or random bytes stay far below true RL7.

use super::framing::strip_lines;
use super::{FILM_CHANNEL, sectors_of};
use crate::asset::{Asset, Row, Table};
use crate::bytes::{Reader, Result};
use crate::formats::platforms::cd::census::{Census, percent};
use crate::formats::platforms::cd::sector::Type;
use crate::formats::platforms::cd::sectors::Sectors;
use crate::formats::{Content, Context};

/// About a megabyte, taken from the start.
const SECTORS_TESTED: usize = 450;
const WIDEST: usize = 768;
const STEP: usize = 8;

pub struct Widths(pub Sectors);

/// Decodes lines of each width. Gives how many end exactly on the edge, and how many there are.
///
/// All widths advance together and without branches, so that the compiler can use vector instructions.
fn edge_hits<const N: usize>(stream: &[u8], widths: [i32; N]) -> [(usize, usize); N] {
    let (mut bytes, mut room, mut hits, mut lines) = (stream.iter(), widths, [0_u32; N], [0_u32; N]);
    while let Some(&count) = bytes.next().and_then(|code| if *code < 0x80 { Some(&1) } else { bytes.next() })
    {
        for at in 0..N {
            let left = if count == 0 { 0 } else { room[at] - i32::from(count) };
            hits[at] += u32::from(left == 0);
            lines[at] += u32::from(left <= 0);
            room[at] = if left <= 0 { widths[at] } else { left };
        }
    }
    std::array::from_fn(|at| (hits[at] as usize, lines[at] as usize))
}

impl Content for Widths {
    fn decode(&self, _: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let census = Census::of(&self.0, cx.progress)?;
        let mut sectors = sectors_of(&census, FILM_CHANNEL, Type::Video);
        sectors.truncate(SECTORS_TESTED);
        let stream = census.payload("channel 15 video", &sectors).all().read()?;
        let lines: Vec<_> = strip_lines(&stream).collect();
        // Without the filler between frames, which would count as whole lines of any width.
        let pixels: Vec<u8> = lines.iter().flat_map(|line| &stream[line.bytes.clone()]).copied().collect();
        cx.fact("Tested", format!("the first {} video sectors of channel 15", sectors.len()));
        let widths: [usize; WIDEST / STEP] = std::array::from_fn(|at| (at + 1) * STEP);
        let counts = edge_hits(&pixels, widths.map(|width| width as i32));
        let rows = widths.into_iter().zip(counts).map(|(width, (hits, decoded))| {
            let good = lines.iter().filter(|line| line.is_good(width)).count();
            let cells = vec![width.into(), percent(hits, decoded).into(), percent(good, lines.len()).into()];
            Row { cells, ..Row::default() }
        });
        let table = Table::new(&["width", "lines that end on the edge %", "good lines %"], rows);
        Ok(Asset::Table(Table { has_curves: true, ..table }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_passes_the_edge_misses_it() {
        let lines = [5, 0x86, 9, 0x80, 0].repeat(3);
        assert_eq!(edge_hits(&lines, [8, 10, 384]), [(3, 6), (6, 6), (3, 3)]);
    }
}
