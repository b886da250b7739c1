use glam::IVec2;

use super::*;
use crate::bytes::Trail;
use crate::library::{Coverage, Element};
use crate::testing::settings;

fn assert_matches(disc: &Node, expected: &Value) {
    assert_has_the_files(disc, expected);
    assert_eq!(fact(&disc.decoded(), "Volume"), expected["volume_id"]);
    let Asset::Table(census) = &disc.at("census").decoded().asset else { panic!() };
    for file in each(&expected["files"]) {
        let row = column(census, "file").iter().position(|name| *name == file["name"]).unwrap();
        let keys = [
            ("block", "lba"),
            ("sectors", "sectors"),
            ("payload", "true_size"),
            ("directory size", "directory_size"),
        ];
        keys.iter().for_each(|(name, key)| assert_eq!(column(census, name)[row], file[key].to_string()));
        let share = 100.0 * file["sectors"].as_f64().unwrap() / 1495.0;
        assert!((column(census, "% of disc")[row].parse::<f64>().unwrap() - share).abs() < 0.06);
        if text(&file["name"]).ends_with(".rtf") {
            let file_number = disc.at(text(&file["name"])).bytes().unwrap().head(17).unwrap()[16];
            assert_eq!(column(census, "file number")[row], file_number.to_string());
            let document = disc.at(text(&file["name"])).decoded();
            for key in ["channel", "type", "coding", "sectors"] {
                let wanted: Vec<_> =
                    each(&file["census"]).map(|it| it[key].to_string().replace('"', "")).collect();
                assert_eq!(column(&timeline(&document).table, key), wanted);
            }
        }
    }
    let (toc, count) = (disc.at("tcanim.toc"), each(&expected["animations"]).count());
    let document = toc.decoded();
    assert_eq!(fact(&document, "Entries on"), format!("{count} of {count}"));
    for (name, key) in [("sector offset", "sector_offset"), ("block", "lba"), ("sectors", "sectors")] {
        let wanted: Vec<_> = each(&expected["animations"]).map(|it| it[key].to_string()).collect();
        assert_eq!(column(&timeline(&document).table, name), wanted);
    }
    each(&expected["animations"])
        .for_each(|it| assert_animation_matches(&toc.at(&it["index"].to_string()), it));
    for (channel, audio) in expected["help_audio"].as_object().unwrap() {
        let stream = disc.at(&format!("help.rtf/{channel}-audio")).decoded();
        assert_eq!(pcm_hash(stream.asset.sound().unwrap()), audio["pcm_sha256"]);
    }
}

fn assert_animation_matches(animation: &Node, expected: &Value) {
    let (document, video) = (animation.decoded_with(&[("palette", "grey")]), &expected["video"]);
    assert_eq!(pcm_hash(document.asset.sound().unwrap()), expected["audio"]["pcm_sha256"]);
    assert!(
        fact(&document, "Video")
            .contains(&format!("{} RL7 frames, framing {}", video["frames"], video["framing"]))
    );
    let mut indices = Vec::new();
    for frame in &document.asset.raster().unwrap().frames {
        indices.extend(frame.picture().unwrap().unwrap().pixels.iter().map(|grey| grey[0] / 2));
    }
    assert_eq!(sha256(indices), video["pixels_sha256"]);
    if let Some(hash) = video["palette_sha256"].as_str() {
        let colours = animation.decoded().asset.raster().unwrap().palette.clone().unwrap().colours;
        assert_eq!(sha256(colours.iter().flat_map(|it| it[..3].to_vec()).collect::<Vec<_>>()), hash);
    }
    let descriptor = animation.at("descriptor").decoded();
    let Asset::Table(events) = &descriptor.asset else { panic!() };
    let joined = |list: &Value| each(list).map(Value::to_string).collect::<Vec<_>>().join(" ");
    assert_eq!(fact(&descriptor, "Block lengths"), joined(&expected["descriptor"]["block_lengths"]));
    let wanted = || each(&expected["descriptor"]["events"]);
    assert_eq!(column(events, "time"), wanted().map(|it| it[0].to_string()).collect::<Vec<_>>());
    assert_eq!(column(events, "parameters"), wanted().map(|it| joined(&it[2])).collect::<Vec<_>>());
    let screens = animation.children(&Progress::default()).unwrap().into_iter().skip(1);
    let screens = screens.inspect(|screen| assert_eq!(fact(&screen.decoded(), "Inferred"), "CLUT7, 384x240"));
    assert_eq!(
        sha256(screens.flat_map(|it| bytes(&it)).collect::<Vec<_>>()),
        expected["channel16"]["stream_sha256"]
    );
}

#[test]
fn the_demo_disc_matches_as_chd() {
    assert_eq!(sha256(&*BIN), EXPECTED["bin_sha256"]);
    assert_matches(&demo(), &EXPECTED);
}

#[test]
fn the_demo_disc_matches_as_bin_and_cue() {
    assert_matches(&with_cue(&BIN).0, &EXPECTED);
}

#[test]
fn a_sound_disc_raises_no_alarm_and_leaves_no_byte_unread() {
    let (disc, _folder) = opened(&[("disc.img", &BIN)]);
    assert_eq!(disc.problems_below(Severity::Warning), [""; 0]);
    for node in [vec![disc.clone()], disc.at("anims.rtf").descendants(&Progress::default()).unwrap()].concat()
    {
        assert_eq!(Coverage::of(&node, &node.decoded()).unread, 0, "{node:?}");
    }
}

#[test]
fn a_pixel_leads_to_its_run_in_the_image_and_back() {
    let (disc, _folder) = with_cue(&BIN);
    let animation = disc.at("tcanim.toc/0");
    let trace = animation
        .trace(Element::Pixel { frame: 3, x: 200, y: 120 }, &settings(&[]), &Progress::default())
        .unwrap();
    assert!(trace.spot.field_text().unwrap().starts_with("video[4].lines[120]["));
    let stored = trace.trail.steps().last().unwrap().region.clone();
    assert_eq!(stored.layer.name(), "disc.bin");
    let at = stored.ranges.hull().unwrap().start as usize;
    assert_eq!(BIN[at / RAW_BYTES * RAW_BYTES + 17], 15);
    assert!(trace.values.contains(&("index", (BIN[at] & 0x7F).to_string())));
    let picture = animation.decoded().asset.raster().unwrap().frames[3].picture().unwrap().unwrap();
    let pixel = picture.index_of(IVec2::new(200, 120)).unwrap();
    assert!(picture.source.elements(&Trail::new(stored)).contains(pixel as u64));
}

#[test]
fn a_trace_through_a_chd_ends_at_its_hunk() {
    let trace =
        demo().at("tcanim.toc/1").trace(Element::Sample(5000), &settings(&[]), &Progress::default()).unwrap();
    let last = trace.trail.steps().last().unwrap();
    assert_eq!(
        (last.region.layer.name(), last.exact, last.region.ranges.iter().len()),
        ("disc.chd", false, 1)
    );
}

#[test]
fn every_link_of_the_toc_resolves() {
    let toc = demo().at("tcanim.toc");
    for (name, address) in timeline(&toc.decoded()).table.rows.iter().flat_map(|row| &row.links) {
        let (node, _) = toc.library().resolve(address.as_str()).unwrap();
        assert_eq!(node.type_name(), if *name == "timeline" { "RTF" } else { name });
    }
}

#[test]
fn channel_16_can_lie_behind_the_frames() {
    let animation = demo().at("tcanim.toc/0");
    let first = |document: &Document| document.asset.raster().unwrap().frames[0].picture().unwrap().unwrap();
    let (mixed, back) = (
        first(&animation.decoded_with(&[("background", "on")])),
        first(&animation.at("channel-16").decoded()),
    );
    let front = first(&animation.decoded_with(&[("transparent", "on")]));
    for (pixel, colour) in front.pixels.iter().enumerate() {
        assert_eq!(mixed.pixels[pixel], if colour[3] == 0 { back.pixels[pixel] } else { *colour });
    }
    assert_eq!(mixed.source.origin(0).unwrap().focus.layer.name(), "channel 16");
}

#[test]
fn an_exported_file_opens_again_and_needs_no_toc() {
    let (file, _folder) = opened(&[("anims.rtf", &bytes(&demo().at("anims.rtf")))]);
    assert_animation_matches(&file.at("animations/2"), &EXPECTED["animations"][2]);
    assert_eq!(fact(&file.at("survey").decoded(), "Opcode 1"), "3 of 3");
}

#[test]
fn a_loose_toc_lists_its_entries_and_names_what_is_missing() {
    let (toc, _folder) = opened(&[("index.dat", &bytes(&demo().at("tcanim.toc")))]);
    let Asset::Table(table) = &toc.decoded().asset else { panic!() };
    assert_eq!(table.rows.len(), 11);
    assert!(problems(&toc, Severity::Warning).contains("merlin.toc.file"));
    assert_eq!(problems(&toc, Severity::Error), "");
}

#[test]
fn the_disc_settles_the_byte_order_of_the_toc() {
    let mut bin = BIN.to_vec();
    rewrite(&mut bin, TOC_BLOCK, |toc| toc[4..48].chunks_mut(4).for_each(|entry| entry.swap(2, 3)));
    let (disc, _folder) = with_cue(&bin);
    assert_eq!(fact(&disc.at("tcanim.toc").decoded(), "Entries on"), "11 of 11");
}

#[test]
fn noise_is_never_a_picture_and_the_rest_still_works() {
    let (mut bin, mut state) = (BIN.to_vec(), 1u64);
    for block in (64..1284).filter(|block| BIN[block * RAW_BYTES + 18] & 2 != 0) {
        rewrite(&mut bin, block, |data| {
            data.fill_with(|| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (state >> 56) as u8
            });
        });
    }
    let (disc, _folder) = with_cue(&bin);
    assert_eq!(fact(&disc.at("tcanim.toc").decoded(), "Entries on"), "11 of 11");
    for node in ["tcanim.toc", "anims.rtf"]
        .iter()
        .flat_map(|it| disc.at(it).descendants(&Progress::default()).unwrap())
    {
        let document = node.decoded();
        assert!(
            document.asset.raster().is_none() && document.worst_problem() <= Some(Severity::Note),
            "{node:?}"
        );
    }
    let animation = disc.at("tcanim.toc/0");
    assert_eq!(
        pcm_hash(animation.decoded().asset.sound().unwrap()),
        EXPECTED["animations"][0]["audio"]["pcm_sha256"]
    );
    assert!(problems(&animation, Severity::Note).contains("merlin.video.layout"));
    assert!(animation.decoded_with(&[("strip", "on")]).asset.raster().is_some());
}
