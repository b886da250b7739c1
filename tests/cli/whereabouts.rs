//! What `trace` and `show` add to offsets: the parts of compressed data, sectors, and the user's names.

use serde_json::json;

use crate::sandbox::Sandbox;

fn demo(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/assets/demo/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_compressed_value_is_found_among_its_literals() {
    let rom = demo("pilotwings/island.z64");
    let sandbox = Sandbox::with(&[("game.z64", &rom)]);
    let field = "UVTX/0#COMM.width";
    let trace = sandbox.expect(0, &format!("trace game.z64/{field} --json")).json();
    let offsets = |ranges: &serde_json::Value| -> Vec<usize> {
        let ranges: Vec<[usize; 2]> = serde_json::from_value(ranges.clone()).unwrap_or_default();
        ranges.into_iter().flat_map(|[start, len]| start..start + len).collect()
    };
    let duties = ["literals", "matches", "flags"].map(|duty| offsets(&trace["compressed"][duty]));
    let mut all = duties.concat();
    all.sort_unstable();
    assert_eq!(all, offsets(&trace["layers"].as_array().unwrap().last().unwrap()["ranges"]));

    let width: u8 = trace["values"]["value"].as_str().unwrap().parse().unwrap();
    let literal = *duties[0].iter().find(|offset| rom[**offset] == width).unwrap();
    let text = sandbox.expect(0, &format!("trace game.z64 --offset {literal}")).text();
    assert!(
        text.contains(&format!("{literal:#X} is among the literals")) && text.contains("    flags: 0x"),
        "{text}"
    );
}

#[test]
fn a_pixel_of_a_disc_names_its_sector_time_and_channel() {
    let sandbox = Sandbox::with(&[]);
    let pixel = "trace demo:/cdi/disc.chd/tcanim.toc/4 --pixel 100,100";
    let trace = sandbox.expect(0, &format!("{pixel} --json")).json();
    let track = trace["layers"].as_array().unwrap().iter().find(|layer| layer["name"] == "track 1").unwrap();
    assert_eq!(track["ranges"][0][0].as_u64().unwrap() / 2352, 366);
    // The disc's clock starts 150 sectors earlier, and counts 75 to a second.
    assert_eq!(trace["sector"], json!({ "number": 366, "time": "00:06:66", "channel": 15 }));
    assert!(sandbox.expect(0, pixel).text().contains("on the disc: sector 366, 00:06:66, channel 15"));
}

#[test]
fn show_has_the_names_of_the_asset_its_fields_and_its_ranges() {
    let sandbox = Sandbox::with(&[("t.tgr", &demo("kohan/terrain.tgr"))]);
    for (part, name) in [("", "meadow"), ("#header.hotspot.x", "across"), ("#0x27", "high")] {
        sandbox.expect(0, &format!("notes add t.tgr{part} --name {name}"));
    }
    let text = sandbox.expect(0, "show t.tgr").text();
    for line in ["\n  meadow\n", "  high: header.hotspot.y at 0x1+1\n", "x \"across\" = "] {
        assert!(text.contains(line), "{text}");
    }
}
