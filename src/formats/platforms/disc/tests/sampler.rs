//! Other people's files: a disc laid out by a period mastering program, and KDE's reference pictures.

use super::*;
use crate::testing::in_shared;

fn real(name: &str) -> Node {
    open(in_shared(&format!("samples/cdi/real/{name}")))
}

fn expected() -> Value {
    json(&in_shared("samples/cdi/real/expected.json"))
}

fn picture_hash(document: &Document) -> String {
    sha256(rgb(&document.asset.raster().unwrap().frames[0].picture().unwrap().unwrap()))
}

#[test]
#[ignore = "needs ../shared"]
fn the_sampler_matches_in_every_container() {
    let expected = expected();
    for (name, key) in
        [("sampler.img", "sampler"), ("sampler.chd", "sampler"), ("sampler-ready.chd", "sampler-ready.chd")]
    {
        let (disc, expected) = (real(name), &expected[key]);
        assert_eq!(disc.problems_below(Severity::Warning), [""; 0]);
        assert!(fact(&disc.decoded(), "Sectors").starts_with(&format!("{} ", expected["sectors"])));
        for file in each(&expected["files"]).filter(|file| file["sha256"].is_string()) {
            let node = disc.at(text(&file["path"]));
            assert_eq!(sha256(payload(&node)), file["sha256"], "{node:?}");
            if let Some(hash) = file["picture"]["rgb_sha256"].as_str() {
                assert_eq!(picture_hash(&node.decoded()), hash, "{node:?}");
            }
            if let Some(hash) = file["pcm_sha256"].as_str() {
                assert_eq!(pcm_hash(node.decoded().asset.sound().unwrap()), hash);
            }
            for stream in file["streams"].as_array().into_iter().flatten().filter(|it| it["type"] != "empty")
            {
                let name = format!("{}-{}", stream["channel"], text(&stream["type"]));
                let found = node
                    .child(&name)
                    .unwrap()
                    .unwrap_or_else(|| node.at(&format!("{name}-0{}", stream["coding"])));
                assert_eq!(sha256(bytes(&found)), stream["stream_sha256"]);
                if let Some(hash) = stream["pcm_sha256"].as_str() {
                    assert_eq!(pcm_hash(found.decoded().asset.sound().unwrap()), hash);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn pictures_in_streams_are_inferred_as_their_iff_twins_declare() {
    let disc = real("sampler.chd");
    let inferred = |name: &str| fact(&disc.at(&format!("RTF/pictures.rtf/{name}")).decoded(), "Inferred");
    let found = ["1-video", "2-video", "3-video", "4-video", "5-video", "6-video", "7-rgb555"].map(inferred);
    assert_eq!(
        found,
        ["CLUT4", "CLUT7", "CLUT8", "RL3", "RL7", "DYUV", "RGB555"].map(|it| format!("{it}, 192x96"))
    );
    for (stream, twin) in [("6-video", "card.d"), ("7-rgb555", "card.rgb")] {
        let [stream, twin] =
            [format!("RTF/pictures.rtf/{stream}"), format!("IFF/{twin}")].map(|it| disc.at(&it).decoded());
        assert_eq!(picture_hash(&stream), picture_hash(&twin));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn loose_pictures_and_palettes_match() {
    let expected = expected();
    for name in ["cdi_cl7.iff", "cdi_dyuv_each.iff"] {
        assert_eq!(picture_hash(&real(name).decoded()), expected[name]["rgb_sha256"]);
    }
    let Asset::Palette(palette) = &real("nobelia.pal").decoded().asset else { panic!() };
    let triples: Vec<u8> = palette.colours.iter().flat_map(|it| it[..3].to_vec()).collect();
    assert_eq!(sha256(triples), expected["nobelia.pal"]["palette_sha256"]);
}

#[test]
#[ignore = "needs ../shared"]
fn a_real_bare_rl7_picture_opens_with_the_palette_beside_it() {
    let picture = real("nobelia-logo.rl7.bin").decoded_with(&[("palette", "nobelia.pal")]);
    assert_eq!(picture.worst_problem(), None);
    assert_eq!(picture_hash(&picture), expected()["nobelia-logo.rl7.bin"]["rgb_sha256"]);
}

#[test]
#[ignore = "needs ../shared"]
fn traces_give_the_stored_indices_and_yuv_of_every_pixel() {
    let (expected, disc) = (expected(), real("sampler.img"));
    let loose = ["cdi_cl7.iff", "cdi_dyuv_each.iff"].map(|name| (real(name), &expected[name]));
    let on_disc = each(&expected["sampler"]["files"]).filter(|file| file["picture"].is_object());
    let mut compared = 0;
    for (node, expected) in on_disc.map(|file| (disc.at(text(&file["path"])), &file["picture"])).chain(loose)
    {
        let picture = node.decoded().asset.raster().unwrap().frames[0].picture().unwrap().unwrap();
        for (key, name) in [("pixels_sha256", "index"), ("yuv_sha256", "YUV")] {
            let Some(hash) = expected[key].as_str() else { continue };
            let stored = |pixel: usize| {
                let values = picture.source.origin(pixel).unwrap().values;
                let (_, text) = values.iter().find(|(found, _)| *found == name).unwrap();
                text.split(", ").map(|number| number.parse::<u8>().unwrap()).collect::<Vec<_>>()
            };
            assert_eq!(
                sha256((0..picture.pixels.len()).flat_map(stored).collect::<Vec<_>>()),
                hash,
                "{node:?}"
            );
            compared += 1;
        }
    }
    assert!(compared >= 8, "only {compared} pictures were compared");
}
