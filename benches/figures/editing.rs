//! Saving an edited copy.

use std::path::Path;

use crate::Result;
use crate::measure::{address, assetscope, best, time, time_command};
use crate::report::Target::Within;
use crate::report::{self};

/// It lies in MIO0, so its file is compressed again.
const FIELD: &str = "UVTX/0#COMM.scroll_tile_1.s";

pub fn save(rom: &Path) -> Result {
    let (source, folder) = (address(rom)?, tempfile::tempdir()?);
    let copy = folder.path().join("copy.z64");
    let edit =
        || time_command(assetscope(&["edit", source, "--value", FIELD, "0.5", "--force", "-o"]).arg(&copy));
    let copy_and_check =
        || Ok(time(|| Ok(std::fs::copy(rom, &copy)?))? + time_command(assetscope(&["check"]).arg(&copy))?);
    let [ours, theirs] = best([&edit, &copy_and_check])?;
    report::seconds(
        "Saving the ROM with an edit in MIO0",
        ours,
        ("a copy and its `check`", theirs),
        Within(2.0),
    );
    Ok(())
}
