use super::*;
use crate::formats::platforms::cd::image::transforms::SCRAMBLER;

fn each_sector(change: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    BIN.chunks(RAW_BYTES).map(change).collect::<Vec<_>>().concat()
}

fn scrambled() -> Vec<u8> {
    each_sector(|sector| {
        sector.iter().zip([0; 12].iter().chain(&*SCRAMBLER)).map(|(byte, key)| byte ^ key).collect()
    })
}

#[test]
fn a_bare_image_opens_however_it_was_ripped() {
    let images = [
        each_sector(|sector| sector[16..].into()),
        each_sector(|sector| [sector, &[7; 96]].concat()),
        scrambled(),
        [&[0; 24][..], &scrambled()].concat(),
        [&[0; 150 * RAW_BYTES][..], &BIN].concat(),
    ];
    for image in images {
        assert_has_the_files(&opened(&[("disc.iso", &image)]).0, &EXPECTED);
    }
}

#[test]
fn a_2048_byte_image_keeps_its_plain_files_and_explains_the_rest() {
    let (disc, _folder) = opened(&[("disc.iso", &each_sector(|sector| sector[24..2072].into()))]);
    assert!(problems(&disc, Severity::Warning).contains("cdi.cooked_image"));
    assert_eq!(bytes(&disc.at("abstract.txt")), bytes(&demo().at("abstract.txt")));
    assert!(problems(&disc.at("tcanim.toc"), Severity::Warning).contains("merlin.toc.file"));
}

#[test]
fn a_cue_opens_as_people_really_have_it() {
    let cues = [
        CUE.to_lowercase().replace('\n', "\r\n"),
        format!("\u{FEFF}REM x\r{}", CUE.replace('\n', "\r").replace('"', "")),
        CUE.replace("disc.bin", "cue.file.guessed"),
        CUE.replace("disc.bin", "C:\\rips\\disc.bin"),
    ];
    for cue in cues {
        let (disc, _folder) = opened(&[("disc.CUE", cue.as_bytes()), ("DISC.BIN", &BIN)]);
        assert_eq!(fact(&disc.decoded(), "Volume"), EXPECTED["volume_id"], "{cue}");
    }
}

#[test]
fn a_cue_names_its_file_in_utf_8_or_latin_1() {
    let text = CUE.replace("disc", "café");
    for cue in [text.as_bytes(), &text.chars().map(|letter| letter as u8).collect::<Vec<_>>()] {
        let (disc, _folder) = opened(&[("other.cue", cue), ("café.bin", &BIN)]);
        assert_eq!(fact(&disc.decoded(), "Volume"), EXPECTED["volume_id"]);
    }
}

#[test]
fn a_data_file_is_walked_once_however_its_cue_spells_it() {
    let (bin, folder) = opened(&[("DISC.BIN", &BIN), ("disc.cue", CUE.as_bytes())]);
    assert_eq!(times_walked(&folder, "tcanim.toc"), 1);
    assert_has_the_files(&bin, &EXPECTED);
}

#[test]
fn audio_tracks_follow_in_the_same_file_or_their_own() {
    let audio = [vec![0; 2 * RAW_BYTES], [1, 0, 2, 0].repeat(588)].concat();
    let separate =
        format!("{CUE}FILE \"b/2.bin\" BINARY\nTRACK 02 AUDIO\nINDEX 00 00:00:00\nINDEX 01 00:00:02\n");
    let joined = format!("{CUE}TRACK 02 AUDIO\nINDEX 00 00:19:70\nINDEX 01 00:19:72\n");
    let ready = "FILE disc.bin BINARY\nTRACK 02 AUDIO\nINDEX 00 00:00:00\nINDEX 01 00:19:72\n".to_owned();
    for (cue, bin) in [
        (separate, BIN.to_vec()),
        (joined, [&BIN[..], &audio].concat()),
        (ready, [scrambled(), audio.clone()].concat()),
    ] {
        let (disc, _folder) =
            opened(&[("disc.cue", cue.as_bytes()), ("disc.bin", &bin), ("b/2.bin", &audio)]);
        assert_has_the_files(&disc, &EXPECTED);
        assert_eq!(disc.at("track-02").decoded().asset.sound().unwrap().pcm().unwrap(), [1, 2].repeat(588));
    }
}

#[test]
fn a_cue_names_the_file_that_it_misses() {
    let (disc, _folder) = opened(&[("other.cue", CUE.as_bytes())]);
    assert!(problems(&disc, Severity::Error).contains("cue.file.missing"));
}

#[test]
fn a_cue_reads_nothing_outside_its_folder() {
    let folder = folder_of(&[("secret.bin", &BIN), ("inner/keep", b"")]);
    let secret = folder.path().join("secret.bin");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, folder.path().join("inner/link.bin")).unwrap();
    let names = ["../secret.bin", "..\\secret.bin", secret.to_str().unwrap()];
    for name in names.into_iter().chain(cfg!(unix).then_some("link.bin")) {
        let cue = folder.path().join("inner/disc.cue");
        std::fs::write(&cue, CUE.replace("disc.bin", name)).unwrap();
        let disc = open(&cue);
        assert!(problems(&disc, Severity::Error).contains("cue.file.outside"), "{name}");
        assert!(disc.children(&Progress::default()).unwrap().is_empty());
    }
}

#[test]
fn a_loose_file_opens_in_every_wrapping() {
    let raw = bytes(&demo().at("help.rtf"));
    let riff =
        [b"RIFF\0\0\0\0CDXAfmt \x10\0\0\0", &[0; 16][..], b"data", &(raw.len() as u32).to_le_bytes(), &raw]
            .concat();
    let headerless = raw.chunks(RAW_BYTES).flat_map(|sector| &sector[16..]).chain(b"\n").copied().collect();
    for stored in [raw.to_vec(), riff, headerless] {
        let (file, _folder) = opened(&[("help", &stored)]);
        assert_eq!(file.problems_below(Severity::Warning), [""; 0]);
        let sound = pcm_hash(file.at("9-audio").decoded().asset.sound().unwrap());
        assert_eq!(sound, EXPECTED["help_audio"]["9"]["pcm_sha256"]);
    }
}

#[test]
fn an_interleaved_file_takes_the_sectors_of_its_number() {
    let mut bin = BIN.to_vec();
    let name = memchr::memmem::find(&bin[31 * RAW_BYTES + 24..], b"cavdir.rtf").unwrap();
    rewrite(&mut bin, 31, |directory| directory[name - 7..name - 5].fill(1));
    for block in (265..363).step_by(2) {
        (bin[block * RAW_BYTES + 16], bin[block * RAW_BYTES + 20]) = (2, 2);
        rewrite(&mut bin, block, |_| ());
    }
    let (disc, _folder) = with_cue(&bin);
    let own = bytes(&disc.at("cavdir.rtf"));
    assert_eq!(own.chunks(RAW_BYTES).map(|sector| sector[16]).collect::<Vec<_>>(), [1; 51]);
}
