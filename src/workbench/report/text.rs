//! The report as text for pasting.

use std::fmt::{Display, Formatter, Result};

use super::{Covered, File, Hashes, Outcome, Repeats, Report, Tested, Type};
use crate::formats::Cases;
use crate::library::Coverage;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { format, version, assetscope, checked, .. } = self;
        writeln!(f, "{format} {version}, from assetscope {assetscope}. Nodes checked: {checked}")?;
        section(f, "Files", &self.files)?;
        if self.files_not_hashed > 0 {
            writeln!(f, "  and {} smaller ones", self.files_not_hashed)?;
        }
        section(f, "Problems: how many, in how many nodes, of which type", &self.problems)?;
        let (untested, tested): (Vec<_>, Vec<_>) =
            self.guesses.iter().partition(|it| it.outcome == Outcome::Untested);
        section(f, "Guesses: the cases in which each held", &tested)?;
        for some in untested.chunks(4) {
            let codes: Vec<_> = some.iter().map(|it| it.code).collect();
            writeln!(f, "  untested, no case: {}", codes.join(", "))?;
        }
        section(
            f,
            "Coverage: nodes, bytes, and the share that is understood, unknown and unread",
            &self.coverage,
        )
    }
}

fn section(f: &mut Formatter<'_>, title: &str, lines: &[impl Display]) -> Result {
    writeln!(f, "\n{title}")?;
    if lines.is_empty() {
        return writeln!(f, "  none");
    }
    lines.iter().try_for_each(|line| writeln!(f, "  {line}"))
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.pad(&format!("{}: {}", self.format, self.name))
    }
}

impl Display for File {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}", self.of)?;
        for (number, hashes) in (1..).zip(&self.hashes) {
            match (self.hashes.len(), &self.as_stored) {
                (1, None) => write!(f, "\n    {hashes}"),
                (1, Some(_)) => write!(f, "\n    big-endian: {hashes}"),
                _ => write!(f, "\n    track {number}: {hashes}"),
            }?;
        }
        self.as_stored.iter().try_for_each(|hashes| write!(f, "\n    as stored: {hashes}"))?;
        self.failure.iter().try_for_each(|code| write!(f, "\n    cannot be hashed: {code}"))
    }
}

impl Display for Hashes {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { size, crc32, md5, sha1 } = self;
        write!(f, "{size} bytes, CRC-32 {crc32}\n      MD5 {md5}, SHA-1 {sha1}")
    }
}

impl Display for Repeats {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { severity, code, of, count, nodes } = self;
        write!(f, "{severity:7} {code:28} {count:6} in {nodes:<5} {of}")
    }
}

impl Display for Tested {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let Self { code, claim, cases: Cases { held, failed }, .. } = self;
        let outcome = if self.outcome == Outcome::Held { "held" } else { "FAILED" };
        write!(f, "{outcome:6} {held:5} of {:<5} {claim} [{code}]", held + failed)
    }
}

impl Display for Covered {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (Coverage { decoded, padding, unknown, unread, .. }, total) = (self.bytes, self.bytes.total());
        write!(f, "{:34} {:6} {total:11}", self.of, self.nodes)?;
        // Rounded so that 100% and 0% mean every byte and none.
        let per_mille = |bytes: u64| u128::from(bytes) * 1000;
        let total = u128::from(total.max(1));
        let shares = [
            per_mille(decoded + padding) / total,
            per_mille(unknown).div_ceil(total),
            per_mille(unread).div_ceil(total),
        ];
        shares.iter().try_for_each(|share| write!(f, " {:4}.{}%", share / 10, share % 10))
    }
}
