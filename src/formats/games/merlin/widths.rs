//! How well a file's video reads as RL7 at each width. Compressed or random bytes stay far below true RL7.

use rayon::prelude::*;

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

/// Decodes lines of `width` pixels. Gives how many end exactly on the edge, and how many there are.
fn edge_hits(stream: &[u8], width: usize) -> (usize, usize) {
    let (mut bytes, mut column, mut hits, mut lines) = (stream.iter(), 0, 0, 0);
    while let Some(code) = bytes.next() {
        column = match if *code < 0x80 { Some(&1) } else { bytes.next() } {
            Some(0) => width,
            Some(count) => column + usize::from(*count),
            None => break,
        };
        if column >= width {
            (hits, lines, column) = (hits + usize::from(column == width), lines + 1, 0);
        }
    }
    (hits, lines)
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
        let rows = (1..=WIDEST / STEP).into_par_iter().map(|step| {
            let width = step * STEP;
            let (hits, decoded) = edge_hits(&pixels, width);
            let good = lines.iter().filter(|line| line.is_good(width)).count();
            let cells = vec![width.into(), percent(hits, decoded).into(), percent(good, lines.len()).into()];
            Row { cells, ..Row::default() }
        });
        let table =
            Table::new(&["width", "lines that end on the edge %", "good lines %"], rows.collect::<Vec<_>>());
        Ok(Asset::Table(Table { has_curves: true, ..table }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_passes_the_edge_misses_it() {
        let lines = [5, 0x86, 9, 0x80, 0].repeat(3);
        assert_eq!([8, 10, 384].map(|width| edge_hits(&lines, width)), [(3, 6), (6, 6), (3, 3)]);
    }
}
