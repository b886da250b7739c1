//! IPS: records that each overwrite some bytes. It has no checksums.

use crate::bytes::Result;

pub const MAGIC: &[u8] = b"PATCH";
const END: &[u8] = b"EOF";
/// Eight bytes of a patch can fill 64 KiB, over and over. No real patch writes a file sixteen times.
const MOST_WRITTEN: usize = 256 << 20;

fn number(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

pub fn apply(patch: &[u8], source: &[u8]) -> Result<Vec<u8>> {
    let (mut target, mut at, mut written) = (source.to_vec(), MAGIC.len(), 0);
    loop {
        let record = at;
        let mut take = |len: usize| {
            at += len;
            patch.get(at - len..at).ok_or_else(|| super::damaged("IPS", record, "it is cut short"))
        };
        let start = take(3)?;
        // A record may start at the offset that spells the end mark. Only a new length follows the real one.
        if start == END && matches!(patch.len() - record - END.len(), 0..=3) {
            if let Ok(len) = take(3) {
                target.truncate(number(len));
            }
            return Ok(target);
        }
        let (start, len) = (number(start), number(take(2)?));
        let bytes = if len > 0 {
            take(len)?.to_vec()
        } else {
            let count = number(take(2)?);
            take(1)?.repeat(count)
        };
        written += bytes.len();
        if written > MOST_WRITTEN {
            return Err(super::damaged(
                "IPS",
                record,
                format_args!("it passes the limit of {MOST_WRITTEN} bytes written"),
            ));
        }
        target.resize(target.len().max(start + bytes.len()), 0);
        target[start..start + bytes.len()].copy_from_slice(&bytes);
    }
}
