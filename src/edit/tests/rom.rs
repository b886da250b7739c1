//! The rules for writing a Pilotwings 64 ROM.

use ipl3checksum::CICKind;

use super::*;
use crate::testing::folder_of;

const AUDIO: &[u8] = b"S1 and the rest of the music";
const ADDRESSES: [(usize, usize, usize); 7] = [
    (0x49B4, 0x49B8, 0),
    (0x49FC, 0x4A04, 0),
    (0x4A18, 0x4A1C, 0),
    (0x2F1A8, 0x2F1AC, 0),
    (0x5508, 0x5510, 0x4000),
    (0x550C, 0x5518, 0x8000),
    (0x5550, 0x5554, 0x8000),
];

/// The demo as tight as the retail game: music straight after the files, and a right checksum.
fn like_retail(has_code: bool) -> (TempDir, usize) {
    let mut rom = std::fs::read(in_repository(ROM)).unwrap();
    let audio = open(in_repository(ROM)).decoded().field("files").span.end().next_multiple_of(16) as usize;
    rom.truncate(audio);
    rom.extend(AUDIO);
    rom.resize(audio + 0x2000, 0xFF);
    for (high, low, offset) in ADDRESSES.into_iter().filter(|_| has_code) {
        let address = (audio + offset) as u32;
        rom[high..][..4].copy_from_slice(&(0x3C05_0000 | (address + 0x8000) >> 16).to_be_bytes());
        rom[low..][..4].copy_from_slice(&(0x24A5_0000 | address & 0xFFFF).to_be_bytes());
    }
    let sums = checksums(&rom);
    rom[0x10..0x18].copy_from_slice(&sums);
    (folder_of(&[("game.z64", &rom)]), audio)
}

fn checksums(rom: &[u8]) -> Vec<u8> {
    <[u32; 2]>::from(CICKind::CIC_6102_7101.calculate_checksum(rom).unwrap()).map(u32::to_be_bytes).concat()
}

/// Makes a file larger by a chunk that the game ignores.
fn grow(rom: &mut Session, path: &str, len: usize) {
    let mut file =
        [&content(&rom.node(path))[..], b"JUNK", &(len as u32).to_be_bytes(), &noise(len)].concat();
    let size = file.len() as u32 - 8;
    file[4..8].copy_from_slice(&size.to_be_bytes());
    rom.replace(path, &file);
}

#[test]
fn an_edit_inside_mio0_is_packed_as_tightly_as_crunch64_packs_it() {
    let mut rom = Session::of(ROM);
    rom.write("UVTX/0#0x14@MIO0", &noise(40));
    let [meant, found] = [rom.node("UVTX/0"), rom.saved().at("UVTX/0")].map(|it| it.decoded());
    let (plain, stream) =
        (meant.field("COMM.texels").span.layer.read_whole().unwrap(), found.field("COMM.mio0").span);
    assert_eq!(*crunch64::mio0::decompress(&stream.read().unwrap()).unwrap(), plain);
    assert!(stream.len as usize <= crunch64::mio0::compress(&plain).unwrap().len().next_multiple_of(8));
}

#[test]
fn a_copy_keeps_its_byte_order_and_a_patch_for_a_z64_fits_any_order() {
    let edited = |path: &Path| {
        let mut rom = Session::of(path);
        rom.set(RING, "180");
        rom.write("UVTX/0#0x14@MIO0", &noise(200));
        rom
    };
    let plain = edited(ROM.as_ref());
    let (expected, patch) =
        (plain.saved(), std::fs::read(plain.try_save("hack.bps", Output::Bps).unwrap()).unwrap());
    for unit in [2, 4] {
        let swapped =
            |node: &Node| node.bytes().unwrap().all().reversed("swapped", unit).read_whole().unwrap();
        let folder = folder_of(&[("game", &swapped(&plain.source))]);
        assert!(content(&edited(&folder.path().join("game")).saved()) == swapped(&expected));
        let mut patched = Session::of(folder.path().join("game"));
        patched.try_change("", Change::Patch(patch.clone().into())).unwrap();
        assert!(content(&patched.saved()) == swapped(&expected));
    }
}

#[test]
fn a_right_checksum_stays_right_and_any_other_is_left() {
    let (folder, _) = like_retail(false);
    let [mut retail, mut plain] = [Session::of(folder.path().join("game.z64")), Session::of(ROM)];
    [&mut retail, &mut plain].into_iter().for_each(|rom| rom.write("#0x2000", b"code"));
    let saved = content(&retail.saved());
    assert!(
        saved[0x10..0x18] == checksums(&saved) && saved[0x10..0x18] != content(&retail.source)[0x10..0x18]
    );
    assert_eq!(content(&plain.saved())[0x10..0x18], [0; 8]);
    retail.set("#header.checksum_1", "7");
    assert_eq!(typed(&retail.saved(), "#header.checksum_1"), "0x7");
}

#[test]
fn growth_moves_the_music_and_the_addresses_in_the_code_until_the_rom_is_full() {
    let (folder, audio) = like_retail(true);
    let mut rom = Session::of(folder.path().join("game.z64"));
    grow(&mut rom, "UPWT/0", 0x1000);
    let saved = content(&rom.saved());
    let moved = memchr::memmem::find(&saved, AUDIO).unwrap();
    assert!(moved >= audio + 0x1000 && moved.is_multiple_of(16) && saved.len() == audio + 0x2000);
    for (high, low, offset) in ADDRESSES {
        let half = |at: usize| i32::from(i16::from_be_bytes([saved[at + 2], saved[at + 3]]));
        assert_eq!(((half(high) << 16) + half(low)) as usize, moved + offset);
    }
    assert_eq!(saved[0x10..0x18], checksums(&saved));

    rom.folder = TempDir::new().unwrap();
    grow(&mut rom, "UPWT/1", 0x1000);
    assert_eq!(rom.failure().code(), "edit.no_room");
}

#[test]
fn growth_is_refused_by_name_where_the_code_is_not_known() {
    let (folder, audio) = like_retail(false);
    let mut rom = Session::of(folder.path().join("game.z64"));
    let spare = audio as u64 - rom.source.decoded().field("files").span.end();
    grow(&mut rom, "UPWT/0", 96);
    assert_eq!(rom.failure().into_problem().coded(), format!("edit.no_room {} {audio:#X}", 104 - spare));
}

#[test]
fn a_file_is_replaced_in_the_form_that_cat_writes_and_is_compressed_again() {
    let mut rom = Session::of(ROM);
    let (same, other) = (content(&rom.source.at("UVMD/0")), content(&rom.source.at("UVMD/1")));
    rom.replace("UVMD/0", &same);
    assert_eq!(content(&rom.saved()), content(&rom.source));
    rom.replace("UVMD/0", &other);
    rom.replace("UVEN/0", &content(&rom.source.at("UVEN/2")));
    let copy = rom.saved();
    assert!(content(&copy.at("UVMD/0")) == other && copy.at("UVMD/0").size() < Some(other.len() as u64));
    assert_eq!(content(&copy.at("UVEN/0")), content(&rom.source.at("UVEN/2")));
}

#[test]
fn a_line_of_text_is_stored_in_glyphs_and_may_grow() {
    let mut rom = Session::of(ROM);
    for text in ["Hi", "A much longer line, with 100% more\nin it than there was room for. {0x5B}"] {
        rom.set("ADAT/0#DATA.text", text);
        assert_eq!(typed(&rom.saved(), "ADAT/0#DATA.text"), text);
    }
    assert_eq!(typed(&rom.saved(), "ADAT/0#DATA~2.text"), typed(&rom.source, "ADAT/0#DATA~2.text"));
    assert!(rom.refusal("ADAT/0#DATA.text", "é").contains("font has no 'é'"));
}

#[test]
fn a_patch_makes_the_copy_and_holds_none_of_the_files_that_moved() {
    let mut rom = Session::of(ROM);
    rom.write("UVMD/0#0x20@MIO0", &noise(64));
    let patch = std::fs::read(rom.try_save("hack.bps", Output::Bps).unwrap()).unwrap();
    let copy = std::fs::read(rom.try_save("hack.z64", Output::Copy).unwrap()).unwrap();
    assert!(
        patch::apply(&patch, &content(&rom.source)).unwrap() == copy && patch.len() < 3000,
        "{}",
        patch.len()
    );
    let refusal = Session::of(UNIT).try_change("", Change::Patch(patch.into())).unwrap_err();
    assert!(refusal.to_string().contains("is for another file"));
}
