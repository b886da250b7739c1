use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::asset::{Asset, scene};
use crate::codec::catalogue::{Compression, Lent, PaletteCoding};
use crate::formats::layouts::{Layouts, Standing};
use crate::testing::{folder_of, open};

/// What can be compared of an asset.
fn content(asset: &Asset) -> String {
    match asset {
        Asset::Image(raster) => {
            format!("{} {:?}", raster.canvas, raster.frames[0].picture().unwrap().unwrap().pixels)
        }
        Asset::Sound(sound) => format!("{} {} {:?}", sound.rate, sound.channels, sound.pcm().unwrap()),
        Asset::Table(table) => {
            let numbers = table
                .rows
                .iter()
                .flat_map(|row| &row.cells)
                .filter(|it| matches!(it, crate::bytes::Value::Int(_)));
            format!("{:?}", numbers.collect::<Vec<_>>())
        }
        Asset::Scene(scene) if let scene::Form::Curve(curve) = &scene.objects[0].form => {
            format!("{:?} {:?}", curve.points, curve.line)
        }
        _ => panic!("no asset"),
    }
}

fn assert_kept(node: &Node, span: &Span, reading: &Reading) {
    let starter = Starter::new(node, span, "3 Tries!", Reach::One).unwrap();
    let text = starter.keeping(reading).unwrap();
    let mut layouts = Layouts::clone(node.library().layouts());
    let layout = layouts.loader.load(Path::new("kept.ksy"), Some(&text));
    assert_eq!(layout.faults, [], "{text}");
    layouts.add(Standing::Installed, Arc::new(layout));
    let kept = node.library().with_layouts(layouts).node(starter.address().as_str()).unwrap().decoded();
    assert_eq!(kept.problems, [], "{text}");
    assert_eq!(content(&kept.asset), content(&reading.asset(span).unwrap()), "{text}");
}

#[test]
fn every_form_is_kept_as_it_was_shown() {
    let plain: Vec<u8> = (0..2400_u32).map(|index| (index * index / 7) as u8 | 1).collect();
    let packed = [&[9; 5], &crunch64::yaz0::compress(&plain).unwrap()[..]].concat();
    let odd = if cfg!(windows) { "odd [name] '1'.bin" } else { "odd [name] \"1\".bin" };
    let folder = folder_of(&[(odd, &plain), ("packed.bin", &packed)]);
    let yaz0 = Compression::ALL.into_iter().find(|it| it.id() == "yaz0");
    for (name, start, len, compression) in
        [(odd, 48, 960, None), ("packed.bin", 5, packed.len() as u64 - 5, yaz0)]
    {
        let node = open(folder.path().join(name));
        let span = node.bytes().unwrap().span(start, len);
        let mut reading = Reading { compression, skip: 48, ..Reading::default() };
        reading.points.scalar = Scalar::I16BE;
        (reading.picture.width, reading.picture.row_padding, reading.picture.most_rows) = (10, 2, 20);
        reading.picture.colours =
            Colours::Stored(node.bytes().unwrap().all(), PaletteCoding::all().next().unwrap());
        for form in [Form::Picture, Form::Points, Form::Sound, Form::Records] {
            assert_kept(&node, &span, &Reading { form, ..reading.clone() });
        }
    }
}

#[test]
fn a_new_layout_has_the_byte_order_of_the_archive_around_it() {
    let order_of = |address: &str| {
        let node = open(address);
        let text = Starter::new(&node, &node.bytes().unwrap().all(), "new", Reach::Alike).unwrap().blank();
        text.lines().find_map(|line| Some(line.strip_prefix("  endian: ")?.to_owned())).unwrap()
    };
    assert_eq!(
        ["demo:/chum/COVE.DGC/GAMEOBJ/BUOY_BOB.TANIM", "demo:/unknown/dawn.pic"].map(order_of),
        ["be", "le"]
    );
}

#[test]
fn compressed_bytes_of_a_game_are_kept_with_a_palette_from_another_file() {
    let node = open("demo:/pilotwings/island.z64/UVTX/0");
    let lender = node.library().node("demo:/kohan/opcodes.tgr").unwrap();
    let palette = lender.decoded().asset.raster().unwrap().palette.clone().unwrap().into();
    let mut reading = Reading::default();
    (reading.picture.width, reading.picture.colours) =
        (16, Colours::Lent(Lent { owner: lender.address().clone(), palette }));
    let inner = node.decoded().layers().last().unwrap().span(32, 256);
    assert_kept(&node, &inner, &reading);
}
