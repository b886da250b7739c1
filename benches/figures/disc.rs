//! CD-i discs, against FFmpeg, `cat` and `chdman`.

use std::path::Path;

use assetscope::internals::Opened;

use crate::measure::{address, best, command, one_thread, output, time, time_command};
use crate::report::Target::*;
use crate::report::{self};
use crate::{Result, samples};

pub fn adpcm(disc: &Path) -> Result {
    let folder = tempfile::tempdir()?;
    let sectors = samples::sound_sectors(folder.path(), disc, 25 * 60)?;
    let decode = || {
        let nodes = Opened::for_assets(address(&sectors)?)?.descendants()?;
        Ok(nodes.iter().find(|node| node.type_name() == "ADPCM").ok_or("no sound was found")?.decode()?)
    };
    // FFmpeg's own clock leaves out the loading of its libraries.
    let ffmpeg = || {
        let arguments = ["-benchmark", "-f", "psxstr", "-i", address(&sectors)?, "-f", "null", "-"];
        let log = String::from_utf8(output(&mut command("ffmpeg", &arguments))?.stderr)?;
        let seconds = log.rsplit_once("rtime=").and_then(|(_, rest)| rest.split('s').next());
        Ok(seconds.ok_or("FFmpeg printed no time")?.parse()?)
    };
    let pool = one_thread()?;
    let [ours, theirs] = best([&|| pool.install(|| time(decode)), &ffmpeg])?;
    report::seconds("25 minutes of ADPCM, on one thread", ours, ("FFmpeg", theirs), Faster(1.5));
    Ok(())
}

pub fn tree_and_census(disc: &Path) -> Result {
    let disc = address(disc)?;
    let [tree, census, cat] =
        best([&|| time(|| list_files(&Opened::for_fields(disc)?)), &|| time(|| take_census(disc)), &|| {
            time_command(&mut command("cat", &[disc]))
        }])?;
    report::seconds("Disc: list the files and the TOC's entries", tree, ("`cat`", cat), Within(1.0));
    report::seconds("Disc: census of every sector", census, ("`cat`", cat), Within(2.0));
    Ok(())
}

pub fn chd(chd: &Path) -> Result {
    let (chd, folder) = (address(chd)?, tempfile::tempdir()?);
    let extract = || {
        let mut chdman = command("chdman", &["extractcd", "--force", "--input", chd, "--output"]);
        time_command(chdman.arg(folder.path().join("disc.cue")))
    };
    let [ours, theirs] = best([&|| time(|| take_census(chd)), &extract])?;
    report::seconds("CHD: read and check every sector", ours, ("`chdman extractcd`", theirs), Faster(2.0));
    Ok(())
}

/// Tells every file's type, and lists the entries of any table of contents.
fn list_files(folder: &Opened) -> Result {
    for node in folder.children()? {
        if node.is_folder() {
            list_files(&node)?;
        } else if node.type_name() == "TOC" {
            node.children()?;
        }
    }
    Ok(())
}

/// The census covers the sectors of files, and the disc's own fields cover those between them.
fn take_census(disc: &str) -> Result {
    let disc = Opened::for_fields(disc)?;
    disc.children()?
        .iter()
        .find(|it| it.type_name() == "census")
        .ok_or("the disc has no census")?
        .decode()?;
    disc.decode()?;
    Ok(())
}
