//! Writing back through archives and discs.

use std::io::{Cursor, Read, Write};

use super::*;
use crate::codec::n64::Lz;
use crate::testing::folder_of;

const MOD: &str = "tests/samples/tgr/archive/sample_mod.tgx";

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
fn every_sample_saved_without_edits_is_identical() {
    for path in ["assets/demo", "tests/samples"].iter().flat_map(|it| files_below(&in_repository(it))) {
        let copy = Session::of(&path);
        let saved = copy.try_save(copy.source.name(), Output::Copy).unwrap();
        for saved in files_below(saved.parent().unwrap()) {
            let source = path.with_file_name(saved.file_name().unwrap());
            assert!(std::fs::read(&saved).unwrap() == std::fs::read(source).unwrap(), "{}", saved.display());
        }
    }
}

#[test]
fn neither_a_source_nor_its_name_file_is_written_and_other_files_need_force() {
    let read = |name: &str| std::fs::read(in_repository(&LEVEL.replace("DGC", name))).unwrap();
    let folder = folder_of(&[("A.DGC", &read("DGC")), ("A.NGC", &read("NGC")), ("B.NGC", b"old")]);
    let level = Session::of(folder.path().join("A.DGC"));
    let save = |name, force| {
        save(
            &level.edited,
            &level.source,
            &folder.path().join(name),
            Output::Copy,
            force,
            &Progress::default(),
        )
    };
    for name in ["A.DGC", "A.NGC", "A.other"] {
        assert!(save(name, true).unwrap_err().to_string().contains("is a source"), "{name}");
    }
    assert!(save("B.DGC", false).unwrap_err().to_string().contains("--force"));
    assert_eq!(files_below(folder.path()).len(), 3);
    assert_eq!(save("B.DGC", true).unwrap().files, ["B.DGC", "B.NGC"].map(|it| folder.path().join(it)));
}

#[test]
fn members_of_a_kohan_archive_shrink_grow_and_are_edited_in_place() {
    for path in [MOD, "assets/demo/kohan/base.tgw"] {
        let mut archive = Session::of(path);
        let members = archive
            .source
            .descendants(&Progress::default())
            .unwrap()
            .into_iter()
            .filter(|it| it.is_file())
            .skip(1);
        let paths: Vec<_> = members.map(|it| path_in(&archive.source, &it)).collect();
        let sprite = path_in(&archive.source, &of_type(&archive.source, "TGR")[0]);
        archive.set(&format!("{sprite}#header.hotspot.x"), "-7");
        let others = paths.iter().filter(|it| **it != sprite).zip([9000, 0, 3, 2048, 5000]);
        let new: Vec<_> = others.map(|(path, len)| (path, vec![b'x'; len])).collect();
        new.iter().for_each(|(path, bytes)| archive.replace(path, bytes));
        let copy = archive.saved();
        assert!(new.iter().all(|(path, bytes)| content(&copy.at(path)) == *bytes));
        assert_eq!(typed(&copy, &format!("{sprite}#header.hotspot.x")), "-7");
        assert_eq!(copy.decoded().problems, archive.source.decoded().problems);
    }
}

#[test]
fn a_folder_is_packed_as_a_mod_with_its_edits() {
    let unit = std::fs::read(in_repository(UNIT)).unwrap();
    let folder = folder_of(&[
        ("Art/unit.tgr", &unit),
        ("Data/ModInfo.ini", b"[Mod]\r\n"),
        ("empty", b""),
        (".git/x", b"x"),
    ]);
    let mut session = Session::of(folder.path());
    session.set("Art/unit.tgr#header.hotspot.x", "5");
    let archive = open(session.try_save("mine.tgx", Output::Copy).unwrap());
    assert!(
        archive.decoded().problems.is_empty()
            && archive.decoded().remarks.facts.iter().any(|it| it.passed == Some(true))
    );
    assert_eq!(typed(&archive, "Art/unit.tgr#header.hotspot.x"), "5");
    let hashes =
        [0, 1, 2].map(|row| archive.decoded().field(&format!("names[{row}].path_hash")).value.as_integer());
    assert!(
        hashes.is_sorted()
            && hashes.contains(&Some(0x094F_736C))
            && typed(&archive, "#header.name_table.count") == "3"
    );
}

#[test]
fn records_of_a_chum_archive_are_repacked_into_chunks() {
    for path in [LEVEL, "tests/samples/chum/COVE.DPS", "assets/demo/chum/COVE.NGC"] {
        for len in [5, 300_000] {
            let mut level = Session::of(path);
            let text = path_in(&level.source, &of_type(&level.source, "TXT")[0]);
            let size =
                if path.ends_with("DPS") { (len as u32).to_le_bytes() } else { (len as u32).to_be_bytes() };
            let new = [&size[..], &vec![b'x'; len]].concat();
            level.replace(&text, &new);
            assert_eq!(content(&level.saved().at(&text)), new);
        }
    }
}

#[test]
fn an_edit_in_a_compressed_member_on_a_chd_is_saved_as_cue_and_bin() {
    let mut disc = Session::of(DISC);
    let members = of_type(&disc.source, "BOLT")[0].descendants(&Progress::default()).unwrap();
    let is_packed =
        |it: &&Node| it.bytes().is_some_and(|bytes| bytes.name().ends_with("expanded") && bytes.len() > 1000);
    let member = path_in(&disc.source, members.iter().find(is_packed).unwrap());
    disc.write(&format!("{member}#0x100"), &[1, 2, 3]);
    assert_eq!(content(&disc.node(&member))[0x100..][..3], [1, 2, 3]);
    assert_eq!(disc.node("").problems_below(Severity::Error), [""; 0]);
    assert!(disc.try_save("copy.chd", Output::Copy).unwrap_err().to_string().ends_with("must end in .cue"));
    let copy = disc.saved();
    assert!(copy.type_name() == "CUE" && content(&copy.at(&member)) == content(&disc.node(&member)));

    // A patch is for the bin, and can be laid over the cue.
    let mut again = Session::of(copy.path().unwrap());
    again.write(&format!("{member}#0x100"), &[4]);
    let patch = std::fs::read(again.try_save("disc.bps", Output::Bps).unwrap()).unwrap();
    let mut patched = Session::of(copy.path().unwrap());
    patched.try_change("", Change::Patch(patch.into())).unwrap();
    assert_eq!(content(&patched.saved().at(&member))[0x100..][..3], [4, 2, 3]);
}

#[test]
fn a_file_on_a_disc_may_change_its_length_within_its_sectors() {
    for path in [
        DISC,
        "tests/samples/discs/dvd.cso",
        "tests/samples/discs/dvd.chd",
        "tests/samples/discs/mode1.bin.ecm",
    ] {
        let mut disc = Session::of(path);
        let files = disc.source.descendants(&Progress::default()).unwrap();
        let file = files
            .iter()
            .filter(|it| it.is_file() && !it.is_branch() && it.size().is_some_and(|it| it % 2324 != 0))
            .max_by_key(|it| it.size())
            .unwrap();
        let (rest, room) =
            (path_in(&disc.source, file), file.size().unwrap().next_multiple_of(2048) as usize);
        disc.replace(&rest, &vec![b'x'; room + 5]);
        let failure = disc.failure().into_problem().coded();
        assert!(
            failure.starts_with("edit.no_room") && failure.split(' ').any(|number| number == "5"),
            "{failure}"
        );
        for len in [room, 7] {
            disc.replace(&rest, &vec![b'y'; len]);
            assert_eq!(content(&disc.saved().at(&rest)), vec![b'y'; len]);
        }
    }
}

#[test]
fn a_sealed_sector_is_the_one_that_the_samples_writer_made() {
    // Its parity comes from a writer that shares no code with ours. Editing a byte and back must restore it.
    let mut disc = Session::of(DISC);
    let (original, label) = (disc.saved(), "#0x9330");
    let bin = original.path().unwrap().with_extension("bin");
    let mut there = Session::of(&bin);
    let old = there.source.bytes().unwrap().span(0x9330, 1).read().unwrap();
    there.write(label, b"#");
    disc = Session::of(there.saved().path().unwrap());
    assert!(crate::bytes::differences(&content(&disc.source), &content(&there.source)).len() > 3);
    disc.write(label, &old);
    assert!(content(&disc.saved()) == content(&there.source));
}

#[test]
fn a_zip_is_rebuilt_around_stored_and_deflated_members_and_the_zip_crate_reads_it() {
    let unit = std::fs::read(in_repository(UNIT)).unwrap();
    for (is_zip64, is_streamed) in [(false, false), (true, false), (false, true)] {
        let mut bytes = Cursor::new(Vec::new());
        fn fill(mut zip: zip::ZipWriter<impl Write + std::io::Seek>, is_zip64: bool, unit: &[u8]) {
            let options = zip::write::SimpleFileOptions::default().large_file(is_zip64);
            for (name, method) in [
                ("a.tgr", zip::CompressionMethod::Deflated),
                ("b.tgr", zip::CompressionMethod::Stored),
                ("c", zip::CompressionMethod::Deflated),
            ] {
                zip.start_file(name, options.compression_method(method)).unwrap();
                zip.write_all(unit).unwrap();
            }
            zip.add_directory("folder", options).unwrap();
            zip.finish().unwrap();
        }
        match is_streamed {
            true => fill(zip::ZipWriter::new_stream(&mut bytes), is_zip64, &unit),
            false => fill(zip::ZipWriter::new(&mut bytes), is_zip64, &unit),
        }
        let folder = folder_of(&[("mod.zip", bytes.get_ref())]);
        let mut session = Session::of(folder.path().join("mod.zip"));
        ["a.tgr", "b.tgr"].iter().for_each(|name| session.set(&format!("{name}#header.hotspot.x"), "-3"));
        session.replace("c", &noise(50_000));
        assert_eq!(session.node("").problems_below(Severity::Error), [""; 0]);
        let mut zip = zip::ZipArchive::new(Cursor::new(content(&session.saved()))).unwrap();
        for name in ["a.tgr", "b.tgr", "c"] {
            let mut found = Vec::new();
            zip.by_name(name).unwrap().read_to_end(&mut found).unwrap();
            assert!(found == content(&session.node(name)) && found != unit);
        }
    }
}

#[test]
fn compressed_files_are_packed_again_or_the_member_is_saved_by_itself() {
    let unit = std::fs::read(in_repository(UNIT)).unwrap();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&Lz::Yaz0.pack(&unit)).unwrap();
    let folder = folder_of(&[("unit.tgr.szs.gz", &gzip.finish().unwrap())]);
    let (mut nested, field) =
        (Session::of(folder.path().join("unit.tgr.szs.gz")), "unit.tgr.szs/unit.tgr#header.hotspot.x");
    nested.set(field, "-3");
    assert_eq!(typed(&open(nested.try_save("unit.tgr.szs.gz", Output::Copy).unwrap()), field), "-3");
    nested.source = nested.source.at("unit.tgr.szs/unit.tgr");
    assert_eq!(typed(&nested.saved(), "#header.hotspot.x"), "-3");
}
