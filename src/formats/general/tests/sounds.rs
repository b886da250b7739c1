//! WAV, and the chunks that it shares with IFF.

use super::{Opened, build};
use crate::asset::Kind;
use crate::bytes::{Severity, Value};

#[test]
fn samples_of_every_width_come_out_as_16_bits() {
    let floats = [0.5_f32, -2.0].map(f32::to_le_bytes).concat();
    let cases: [(u16, u16, &[u8]); 6] = [
        (1, 8, &[0xC0, 0]),
        (1, 12, &[0, 0x40, 0, 0x80]),
        (1, 16, &[0, 0x40, 0, 0x80]),
        (1, 24, &[9, 0, 0x40, 9, 0, 0x80]),
        (1, 32, &[9, 9, 0, 0x40, 9, 9, 0, 0x80]),
        (3, 32, &floats),
    ];
    for (coding, bits, data) in cases {
        let file = Opened::new("sound", &build::wav(coding, 1, bits, data, &[]));
        let sound = file.document().asset.sound().unwrap().clone();
        assert_eq!((sound.rate, sound.pcm().unwrap()), (8000, vec![0x4000, -0x8000]), "{bits}");
        assert_eq!(sound.source.origin(1).unwrap().focus.read().unwrap(), data[data.len() / 2..]);
    }
}

#[test]
fn a_chunk_of_odd_size_may_come_first_with_or_without_its_padding() {
    let odd = build::riff_chunk(b"note", b"odd");
    for chunk in [&odd[..], &odd[..odd.len() - 1]] {
        let file = Opened::new(
            "sound",
            &build::wav(1, 2, 16, &[1, 0, 2, 0], &[chunk, &build::sampler(0, 0)].concat()),
        );
        let (document, problems) = (file.document(), file.problems(Severity::Warning));
        let sound = document.asset.sound().unwrap();
        assert_eq!(
            (sound.pcm().unwrap(), sound.loop_range.clone(), problems.as_str()),
            (vec![1, 2], Some(0..1), "")
        );
        assert_eq!(document.field("data.samples[0][1]").value, Value::Int(2));
    }
}

#[test]
fn a_sound_that_is_cut_short_keeps_its_start_and_one_from_a_pipe_is_whole() {
    let mut bytes = build::wav(1, 1, 8, &[0x80; 100], &[]);
    let cut = Opened::new("sound", &bytes[..84]);
    assert_eq!(cut.document().asset.sound().unwrap().len, 40);
    assert!(cut.problems(Severity::Error).contains("iff.chunk.size 100 40"));
    [4, 40].into_iter().for_each(|at| bytes[at..at + 4].fill(0xFF));
    let piped = Opened::new("sound", &bytes);
    assert_eq!(
        (piped.document().asset.sound().unwrap().len, piped.problems(Severity::Note).as_str()),
        (100, "")
    );
}

#[test]
fn a_coding_that_is_not_decoded_is_named_and_stays_data() {
    let file = Opened::new("sound", &build::wav(0x11, 1, 4, &[0; 8], &[]));
    assert_eq!((file.node.kind(), file.problems(Severity::Error).as_str()), (Kind::Data, ""));
    assert!(file.problems(Severity::Warning).contains("wav.coding"));
}

#[test]
fn chunks_nest_and_are_found_by_their_tags() {
    let document = Opened::new("file", &build::iff()).document();
    assert_eq!(document.field("NAME.text").value, "odd".into());
    assert_eq!(document.field("FORM.BODY.unknown").span.range(), 44..47);
    assert_eq!(document.field("LAST").span.range(), 48..66);
}

#[test]
fn a_kohan_map_does_not_count_its_type_in_its_size() {
    let mut map = build::iff_chunk(b"FORM", &[&b"TGSV"[..], &build::iff_chunk(b"HEDR", &[0; 8])].concat());
    map[7] -= 4;
    let file = Opened::new("map", &map);
    assert_eq!((file.node.type_name(), file.problems(Severity::Note).as_str()), ("IFF", ""));
    assert_eq!(super::super::chunks::measure(&file.node.bytes().unwrap().all()), Some(28));
}

#[test]
fn endless_chunks_meet_a_limit() {
    let many = build::iff_chunk(
        b"FORM",
        &[b"TEST".to_vec(), build::iff_chunk(b"NONE", &[]).repeat(50_001)].concat(),
    );
    let deep =
        (0..100).fold(Vec::new(), |inner, _| build::iff_chunk(b"FORM", &[b"TEST", &inner[..]].concat()));
    for (bytes, limit) in [(many, "limit.file.parts"), (deep, "limit.field_depth")] {
        assert!(Opened::new("file", &bytes).problems(Severity::Error).contains(limit));
    }
}
