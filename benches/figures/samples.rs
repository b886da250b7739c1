//! Inputs of any size, each written into a given folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;

use crate::Result;

const SECTOR_BYTES: usize = 2352;

/// Zeros, which take no room on most file systems.
pub fn zeros(folder: &Path, len: u64) -> Result<PathBuf> {
    let path = folder.join("zeros.bin");
    File::create(&path)?.set_len(len)?;
    Ok(path)
}

/// Small text files named `0`, `1` and so on.
pub fn zip(folder: &Path, files: usize) -> Result<PathBuf> {
    let path = folder.join("files.zip");
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for index in 0..files {
        zip.start_file(index.to_string(), options)?;
        writeln!(zip, "This is one file of many.")?;
    }
    fs::write(&path, zip.finish()?.into_inner())?;
    Ok(path)
}

/// The cue sheet of one silent audio track, each of whose samples is a field.
pub fn audio_track(folder: &Path, samples: u64) -> Result<PathBuf> {
    zeros(folder, (4 * samples).next_multiple_of(SECTOR_BYTES as u64))?;
    let path = folder.join("track.cue");
    fs::write(&path, "FILE \"zeros.bin\" BINARY\n  TRACK 01 AUDIO\n    INDEX 01 00:00:00\n")?;
    Ok(path)
}

/// The folder, with `files` in each of `count` folders inside it.
pub fn copies(folder: &Path, files: &[&PathBuf], count: usize) -> Result<PathBuf> {
    for copy in (0..count).map(|index| folder.join(index.to_string())) {
        fs::create_dir(&copy)?;
        for file in files {
            fs::copy(file, copy.join(file.file_name().unwrap_or_default()))?;
        }
    }
    Ok(folder.to_owned())
}

/// The folder, with `count` copies of one of the tests' samples.
pub fn loose(folder: &Path, sample: &str, count: usize, name: impl Fn(usize) -> String) -> Result<PathBuf> {
    let bytes = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(sample))?;
    (0..count).try_for_each(|index| fs::write(folder.join(name(index)), &bytes))?;
    Ok(folder.to_owned())
}

/// The disc's fullest channel of level B mono sound, repeated until it lasts `seconds`.
pub fn sound_sectors(folder: &Path, disc: &Path, seconds: usize) -> Result<PathBuf> {
    const AUDIO: u8 = 0x04;
    const SAMPLES_PER_SECOND: usize = 37_800;
    const SAMPLES_PER_SECTOR: usize = 4032;
    let disc = fs::read(disc)?;
    let mut channels = BTreeMap::<_, Vec<_>>::new();
    for sector in disc.as_chunks::<SECTOR_BYTES>().0 {
        if let [file, channel, submode, 0] = sector[16..20]
            && submode & AUDIO != 0
        {
            channels.entry((file, channel, submode)).or_default().push(sector);
        }
    }
    let fullest = channels.into_values().max_by_key(Vec::len).ok_or("the disc has no level B mono sound")?;
    let path = folder.join("sound.rtf");
    let mut file = BufWriter::new(File::create(&path)?);
    for sector in fullest.iter().cycle().take((seconds * SAMPLES_PER_SECOND).div_ceil(SAMPLES_PER_SECTOR)) {
        file.write_all(*sector)?;
    }
    file.flush()?;
    Ok(path)
}
