//! Finding where a known format starts among unknown bytes, and where it ends.
//!
//! A signature alone turns up by chance, so each format is followed to its end before it counts.

use super::deflate::{Wrapper, is_zlib_header};
use super::{chunks, pictures, seven_zip, zip};
use crate::bytes::{Result, Span, limits};
use crate::codec::n64::Lz;
use crate::formats::{Registry, Signature};
use crate::jobs::Progress;

/// How many bytes [`Signatures::file_at`] wants to see, where there are that many.
pub const HEAD_BYTES: usize = 64;

/// The general formats' signatures, and those that a registry has besides.
pub struct Signatures<'a>(Vec<&'a Signature>);

impl<'a> Signatures<'a> {
    pub fn of(registry: &'a Registry) -> Self {
        Self(registry.extensions().collect())
    }

    /// The file or block whose signature starts `rest`, whose first bytes are `head`.
    ///
    /// A zip is found by its end record, and then starts before `rest`. Only a limit, cancelling and bytes that
    /// cannot be read are errors.
    #[inline]
    pub fn file_at(
        &self,
        head: &[u8],
        rest: impl FnOnce() -> Span,
        progress: &Progress,
    ) -> Result<Option<Span>> {
        let starts = |it: &&&Signature| head.first() == it.magic.first() && head.starts_with(it.magic);
        let Some(signature) = self.0.iter().find(starts) else {
            return general_file_at(head, rest, progress);
        };
        let rest = rest();
        Ok(start_of(&rest, (signature.len)(head, rest.len)))
    }
}

fn start_of(rest: &Span, len: Option<u64>) -> Option<Span> {
    len.filter(|len| (1..=rest.len).contains(len)).map(|len| rest.sub(0, len))
}

#[inline]
fn general_file_at(head: &[u8], rest: impl FnOnce() -> Span, progress: &Progress) -> Result<Option<Span>> {
    type Measure = fn(&Span, &[u8], &Progress) -> Result<Option<u64>>;
    let measure: Measure = match *head {
        [b'P', b'K', 5, 6, ..] => return Ok(zip::ending_at(&rest())),
        [b'M', b'I', b'O', b'0', ..] | [b'Y', b'a', b'y' | b'z', b'0', ..] => {
            |rest, head, _| lz_block(rest, head)
        }
        [0x1F, 0x8B, 8, 0..0x20, ..] => |rest, _, progress| deflated(Wrapper::Gzip, rest, progress),
        [b'7', b'z', 0xBC, 0xAF, ..] => |rest, _, _| Ok(seven_zip::measure(rest)),
        [b'F', b'O', b'R', b'M', ..] | [b'R', b'I', b'F', b'F' | b'X', ..] | [b'C', b'A', b'T', b' ', ..] => {
            |rest, _, _| Ok(chunks::measure(rest))
        }
        [0x89, b'P', b'N', b'G', ..]
        | [b'G', b'I', b'F', b'8', ..]
        | [0xFF, 0xD8, 0xFF, ..]
        | [b'B', b'M', ..] => |rest, head, _| pictures::measure(rest, head),
        [method, flags, ..] if is_zlib_header(method, flags) => {
            |rest, _, progress| deflated(Wrapper::Zlib, rest, progress)
        }
        _ => return Ok(None),
    };
    let rest = rest();
    Ok(start_of(&rest, measure(&rest, head, progress)?))
}

fn lz_block(rest: &Span, head: &[u8]) -> Result<Option<u64>> {
    const SLACK_BYTES: u64 = 4096;
    let Some((scheme, len)) = Lz::of(head).filter(|(_, len)| (1..=limits::UNPACKED_BYTES.max).contains(len))
    else {
        return Ok(None);
    };
    // At worst every byte is a literal, with a bit for its flag. The streams may also be padded.
    let longest = rest.sub(0, rest.len.min(len + len / 8 + SLACK_BYTES));
    let packed_len = scheme.packed_len(&longest.read()?, len);
    if packed_len.is_none() {
        longest.charge_expansion(longest.len)?;
    }
    Ok(packed_len.map(|it| it as u64))
}

/// Only a stream whose checksum matches counts.
fn deflated(wrapper: Wrapper, rest: &Span, progress: &Progress) -> Result<Option<u64>> {
    let extent = wrapper.measure(rest, progress)?;
    Ok((extent.damage.is_none() && extent.len > 0).then_some(extent.packed.len))
}
