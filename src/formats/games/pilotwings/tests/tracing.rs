//! From what is seen to the bytes of the user's own file, and back.

use super::*;
use crate::bytes::{Fragment, Trail};
use crate::library::{Element, Trace};

fn trace(node: &Node, element: Element) -> Trace {
    node.trace(element, &Default::default(), &Default::default()).unwrap()
}

fn layers(trail: &Trail) -> Vec<&str> {
    trail.steps().iter().map(|step| step.region.layer.name()).collect()
}

fn address_at(rom: &Node, start: u64) -> String {
    let spot = rom
        .spot(Some(&Fragment::Bytes { start, len: 1, layer: None }), &Default::default(), &Default::default())
        .unwrap();
    format!(
        "{}#{}",
        &spot.node.address().as_str()[rom.address().as_str().len()..],
        spot.field_text().unwrap()
    )
}

#[test]
fn a_triangle_is_its_command_and_three_vertices_and_each_selects_it() {
    let model = open(sample("moved.v64")).at("UVMD/1");
    let trace = trace(&model, Element::Triangle(0));
    assert_eq!(trace.spot.field_text().unwrap(), "COMM.lods[0].parts[0].batches[0].commands[1]");
    assert_eq!(trace.trail.start().ranges.count(), 2 + 3 * 16);
    assert_eq!(layers(&trace.trail), ["MIO0", "UVMD/1", "big-endian", "moved.v64"]);
    let document = model.decoded();
    let (_, mesh) = meshes(scene(&document), "Model")[0];
    let in_file = &trace.trail.steps()[3].region;
    for span in trace.trail.start().spans().chain(in_file.spans()) {
        assert!(mesh.triangle_source.elements(&Trail::new(span)).contains(0));
    }
}

#[test]
fn a_placed_model_belongs_to_its_own_file_and_names_its_placement() {
    let terra = island().at("UVTR/1");
    let trace = trace(&terra, Element::Triangle(number(&expected()["UVTR"][1]["terrain_triangles"])));
    assert!(trace.spot.node.address().as_str().ends_with("island.z64/UVMD/5"));
    assert_eq!(
        (trace.also[0].0, layers(&trace.also[0].1)),
        ("placement", vec!["MIO0", "UVCT/16", "island.z64"])
    );
}

#[test]
fn changing_the_traced_bytes_of_the_file_changes_the_pixel() {
    for (name, texture) in [("moved.n64", "UVTX/0"), ("moved.v64", "UVTX/10"), ("moved.v64", "UVBT/0")] {
        let pixel = |rom: &Node| {
            let picture = rom.at(texture).decoded().asset.raster()?.frames[0].picture().unwrap()?;
            Some(picture.pixels[picture.index_of((5, 3).into())?])
        };
        let rom = open(sample(name));
        let trace = trace(&rom.at(texture), Element::Pixel { frame: 0, x: 5, y: 3 });
        assert_eq!(trace.spot.field_text().unwrap(), "COMM.texels");
        for offset in trace.trail.seen_from(rom.bytes().unwrap()).members() {
            let mut bytes = std::fs::read(sample(name)).unwrap();
            bytes[offset as usize] ^= 0xFF;
            assert_ne!(pixel(&open_bytes(name, &bytes).0), pixel(&rom), "{texture} at {offset:#X}");
        }
    }
}

#[test]
fn a_path_point_is_its_own_record() {
    let rom = island();
    for (path, field, len) in
        [("PDAT/0", "samples[7]", 24), ("SPTH/0", "SCPX.keys[7]", 3 * 8), ("3VUE/0", "XLAT.keys[7]", 16 + 24)]
    {
        let trace = trace(&rom.at(path), Element::Point(7));
        assert_eq!(
            (trace.spot.field_text().unwrap().as_str(), trace.trail.start().ranges.count()),
            (field, len)
        );
        let in_rom = Trail::new(trace.trail.steps()[1].region.clone());
        assert_eq!(curve(&rom.at(path).decoded()).source.elements(&in_rom), (7..8).into());
    }
}

#[test]
fn an_offset_in_the_rom_leads_to_the_innermost_field() {
    for name in ROMS {
        let rom = open(sample(name));
        let first_byte_of = |path: &str, field: &str| {
            let span = rom.at(path).decoded().field(field).span.sub(0, 1);
            Trail::new(span)
                .seen_from(rom.bytes().unwrap())
                .members()
                .max_by_key(|offset| offset / 4)
                .unwrap()
        };
        for (path, field) in [
            ("UVMD/1", "COMM.wrapper.tag"),
            ("UVMD/1", "COMM.mio0.size"),
            ("UVTR/0", "COMM.cells[1].contour"),
            ("UPWT/0", "RNGS.records[2].position.z"),
            ("PDAT/0", "samples[9].inputs[1].buttons"),
            ("UVSX/0/1", "frames[3].header"),
        ] {
            assert_eq!(address_at(&rom, first_byte_of(path, field)), format!("/{path}#{field}"));
        }
        assert_eq!(
            address_at(&rom, first_byte_of("UVMD/1", "COMM.mio0.literals")),
            "/UVMD/1#COMM.vertex_count"
        );
        assert_eq!(address_at(&rom, 0x21), "#header.title");
    }
}
