//! OS-9 modules.

use super::build::module;
use super::*;
use crate::library::Coverage;

/// 16 bytes of code at 0x48, four of initial data, and one relocation.
fn program() -> Vec<u8> {
    let data = [0, 0, 0, 0x10, 0, 0, 0, 4, 0, 0, 0, 0x4A];
    let relocations = [0, 0, 0, 1, 0, 0x10, 0, 0, 0, 0, 0, 0, 0, 0];
    let body = [&b"\x4E\x71\xFFanims.rtf\0\0\x4E\x75"[..], &data, &relocations].concat();
    module("cdi_demo", [1, 1], &[0x48, 0, 0x400, 0xC00, 0x58, 0x64], &body)
}

fn data_module() -> Vec<u8> {
    module("greeting", [4, 0], &[0x34], b"hello, world\r\n")
}

#[test]
fn a_program_shows_its_header_sections_and_strings() {
    let (file, _folder) = opened(&[("cdi_demo", &program())]);
    let document = file.decoded();
    assert_eq!(
        (fact(&document, "Name"), fact(&document, "Module type")),
        ("cdi_demo".into(), "program".into())
    );
    assert_eq!(document.field("header.stack_size").value.to_string(), "3072");
    assert_eq!(document.field("code").span.range(), 0x48..0x58);
    assert_eq!(document.field("initial_data.bytes").span.range(), 0x60..0x64);
    assert_eq!(document.field("relocations.to_code[0].low_words[0]").value.to_string(), "0x10");
    assert_eq!(document.field("crc").meaning.as_deref(), Some("valid"));
    assert_eq!((document.worst_problem(), Coverage::of(&file, &document).unread), (None, 0));
    let Asset::Table(strings) = &file.at("strings").decoded().asset else { panic!() };
    assert_eq!(column(strings, "text"), ["anims.rtf", "cdi_demo"]);
}

#[test]
fn joined_modules_are_listed_by_name_and_their_data_is_recognised() {
    let (file, _folder) = opened(&[("merged", &[program(), data_module(), vec![0xFF; 10]].concat())]);
    assert_eq!(names(&file), ["cdi_demo", "greeting"]);
    assert_eq!(bytes(&file.at("greeting/data")), b"hello, world\r\n"[..]);
    assert_eq!(file.at("greeting/data").kind(), crate::asset::Kind::Text);
    assert_eq!(file.problems_below(Severity::Note), [""; 0]);
}

#[test]
fn every_change_and_truncation_of_a_module_is_reported() {
    let whole = program();
    for at in 8..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 0x11;
        let cut = &whole[..at.max(48)];
        for damaged in [&changed[..], cut] {
            let (file, _folder) = opened(&[("a", damaged)]);
            assert_eq!(file.decoded().worst_problem(), Some(Severity::Error), "at {at}");
            crate::testing::assert_survives(&[("a", damaged)], at as u64);
        }
    }
}
