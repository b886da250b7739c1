use proptest::prelude::*;

use super::*;
use crate::bytes::{Layer, Trail};
use crate::testing::seeded;

fn expand(scheme: Scheme, packed: &[u8], len: usize) -> Result<Vec<u8>> {
    scheme.expand(&Layer::of_bytes("packed", packed.to_vec()).all(), len)
}

#[test]
fn every_late_code_decodes() {
    let packed = [0x1C, 1, 2, 3, 0xE1, 0x5F, 3, 0xBF, 1, 0xDF, 0, 0x77, 9, 0xE2];
    let expected = [1, 2, 3, 1, 2, 3, 1, 3, 1, 3, 1, 3, 1, 9, 9, 9, 9];
    assert_eq!(expand(Scheme::Late, &packed, 17).unwrap(), expected);
    assert_eq!(Scheme::Late.verify(&packed, 17), Ok(()));
}

#[test]
fn every_early_code_decodes() {
    let cases: [(&[u8], &[u8]); 10] = [
        (&[0x21], &[0, 0]),
        (&[0x30, 7], &[7, 7, 7]),
        (&[0x49], &[3, 4, 3]),
        (&[0x80, 0x81], &[2, 3, 4, 2]),
        (&[0x90, 0x0C], &[1, 2, 3]),
        (&[0xA1, 0, 5], &[3, 4, 3, 4, 3]),
        (&[0xB0, 0x08, 1], &[2, 3, 4, 2, 3]),
        (&[0xC4], &[3, 2]),
        (&[0xE0, 0x40], &[3, 2, 1]),
        (&[0xF0, 0, 0], &[4, 3, 2, 1]),
    ];
    for (code, output) in cases {
        let packed = [&[3, 1, 2, 3, 4], code].concat();
        assert_eq!(expand(Scheme::Early, &packed, 4 + output.len()).unwrap()[4..], *output, "{code:02X?}");
    }
}

#[test]
fn each_fault_names_its_code() {
    let cases: [(Scheme, &[u8], usize, usize, Cause); 7] = [
        (Scheme::Late, &[0x1E, 5, 0x1D, 1], 3, 2, Cause::EndsEarly(1)),
        (Scheme::Late, &[0x1E, 5, 0x5F, 2], 5, 2, Cause::BadDistance(1)),
        (Scheme::Late, &[0x1E, 5, 0x5F, 0], 5, 2, Cause::BadDistance(1)),
        (Scheme::Late, &[0xDF, 0, 0, 0], 3, 0, Cause::Overruns(1)),
        (Scheme::Late, &[0x1E, 5, 0], 1, 2, Cause::NoEndCode),
        (Scheme::Late, &[0x1E, 5, 0xE2, 0, 0], 1, 3, Cause::Leftover(2)),
        (Scheme::Early, &[0, 5, 0xC0], 3, 2, Cause::BadDistance(1)),
    ];
    for (scheme, packed, len, at, cause) in cases {
        assert_eq!(scheme.verify(packed, len), Err(Fault { at, cause }));
    }
}

#[test]
fn a_repeated_byte_traces_to_its_code_and_its_literal() {
    let packed = Layer::of_bytes("packed", vec![0x1D, 7, 8, 0x5F, 2, 0xE2]);
    let unpacked = packed.all().unpacked("BOLT", 6, Scheme::Late);
    let ranges = Trail::new(unpacked.span(3, 1)).seen_from(&packed);
    assert!(ranges.contains(2) && ranges.contains(3) && ranges.contains(4) && !ranges.contains(1));
}

proptest! {
    #![proptest_config(seeded(256))]
    #[test]
    fn noise_gives_the_size_or_an_error(packed: Vec<u8>, len in 0..600usize) {
        for scheme in [Scheme::Late, Scheme::Early] {
            match expand(scheme, &packed, len) {
                Ok(output) => prop_assert_eq!(output.len(), len),
                Err(_) => prop_assert!(scheme.verify(&packed, len).is_err()),
            }
        }
    }
}
