//! The checksum that a cartridge's boot code tests, which depends on its lockout chip.
//!
//! Sources:
//! - Decompollaborate's ipl3checksum: <https://github.com/Decompollaborate/ipl3checksum>

const START: usize = 0x1000;
/// The checksum covers the ROM from the end of the boot code to here.
pub const END: usize = START + (1 << 20);
/// The 6105 mixes in 64 words of its own boot code.
const TABLE_OF_6105: usize = 0x750;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cic {
    /// The 6101, 7101 and 7102 sum alike.
    Nus6102,
    Nus6103,
    Nus6105,
    Nus6106,
}

impl Cic {
    pub const ALL: [Self; 4] = [Self::Nus6102, Self::Nus6103, Self::Nus6105, Self::Nus6106];

    pub fn number(self) -> u32 {
        [6102, 6103, 6105, 6106][self as usize]
    }

    /// `None` for a ROM that ends before the checksum does.
    pub fn checksums(self, rom: &[u8]) -> Option<[u32; 2]> {
        let (seed, multiplier): (u32, u32) = match self {
            Self::Nus6102 => (0x3F, 0x5D58_8B65),
            Self::Nus6103 => (0x78, 0x6C07_8965),
            Self::Nus6105 => (0x91, 0x5D58_8B65),
            Self::Nus6106 => (0x85, 0x6C07_8965),
        };
        let [mut sum, mut carries, mut parity, mut rotated, mut mixed, mut outer] =
            [seed.wrapping_mul(multiplier).wrapping_add(1); 6];
        let words =
            |bytes: &'_ [u8]| bytes.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect::<Vec<_>>();
        let (program, table) = (words(rom.get(START..END)?), words(&rom[TABLE_OF_6105..][..256]));
        for (&word, &key) in program.iter().zip(table.iter().cycle()) {
            let (carry, turned);
            ((sum, carry), turned) = (sum.overflowing_add(word), word.rotate_left(word % 32));
            carries = carries.wrapping_add(carry.into());
            parity ^= word;
            rotated = rotated.wrapping_add(turned);
            mixed ^= if mixed < word { sum ^ word } else { turned };
            outer = outer.wrapping_add(word ^ if self == Self::Nus6105 { key } else { rotated });
        }
        Some([[sum, carries, parity], [rotated, mixed, outer]].map(|[first, second, third]| match self {
            Self::Nus6103 => (first ^ second).wrapping_add(third),
            Self::Nus6106 => first.wrapping_mul(second).wrapping_add(third),
            _ => first ^ second ^ third,
        }))
    }
}

#[cfg(test)]
mod tests {
    use ipl3checksum::CICKind;

    use super::*;

    #[test]
    fn every_chip_sums_as_in_ipl3checksum() {
        let rom: Vec<u8> =
            (0..END as u32 / 4).flat_map(|it| it.wrapping_mul(0x9E37_79B9).to_be_bytes()).collect();
        let kinds = [CICKind::CIC_6102_7101, CICKind::CIC_X103, CICKind::CIC_X105, CICKind::CIC_X106];
        for (cic, kind) in Cic::ALL.into_iter().zip(kinds) {
            assert_eq!(cic.checksums(&rom), Some(kind.calculate_checksum(&rom).unwrap().into()));
        }
        assert_eq!(Cic::Nus6102.checksums(&rom[1..]), None);
    }
}
