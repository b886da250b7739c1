use glam::IVec2;

use crate::bytes::Layer;
use crate::formats::{self, Entry};
use crate::internals::promises::inspect;
use crate::library::{Detail, Library, Node};

fn open(bytes: &'static [u8]) -> Node {
    let mut registry = formats::built_in();
    super::register(&mut registry);
    let library = Library::with_registry(Detail::Fields, registry.into());
    library.node_of(Entry::file("a.pic", Layer::of_bytes("a.pic", bytes)))
}

#[test]
fn a_pixel_leads_to_its_field() {
    let node = open(b"PIC1\x02\0\x01\0abcdef");
    inspect(&node);
    let document = node.decoded_with(&[("ghost", "on")]);
    let raster = document.asset.raster().unwrap();
    assert_eq!(raster.frames[0].picture().unwrap().unwrap().as_bytes(), b"abc\x80def\x80");
    let origin = raster.origin(&raster.frames[0], IVec2::new(1, 0)).unwrap().unwrap();
    assert_eq!(document.fields.path_text(&document.fields.holding(&origin.focus).unwrap()), "pixels[1]");
}

#[test]
fn damage_has_a_code_and_a_place() {
    let problem = |bytes| open(bytes).decoded().problems[0].placed();
    assert_eq!(problem(b"PIC1\x02\0\0\0"), "at 0x6: pic1.empty");
    assert_eq!(problem(b"PIC1\x02\0\x01\0abcde"), "pixels at 0x8: data.cut_short 6 5");
}

#[test]
fn the_manual_shows_this_very_code() {
    let (code, _) = include_str!("mod.rs").split_once("\n#[cfg(test)]").unwrap();
    assert!(include_str!("../../../../docs/architecture.md").contains(code));
}
