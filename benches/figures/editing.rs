//! From a keystroke to the changed island, and saving.

use std::cell::{Cell, RefCell};
use std::path::Path;

use assetscope::internals::Editor;

use crate::Result;
use crate::measure::{address, assetscope, best, time, time_command};
use crate::report::Target::Within;
use crate::report::{self};

/// It lies in MIO0, and changes how every surface with that texture is drawn.
const FIELD: &str = "UVTX/0#COMM.scroll_tile_1.s";

/// Both sides end where the renderer takes over.
pub fn keystroke(rom: &Path) -> Result {
    let rom = address(rom)?;
    let (island, field) = (format!("{rom}/UVTR/0"), format!("{rom}/{FIELD}"));
    let (editor, count) = (RefCell::new(Editor::default()), Cell::new(0));
    editor.borrow().show(&island)?;
    let type_one = || {
        let text = count.replace(count.get() + 1).to_string();
        let mut editor = editor.borrow_mut();
        time(|| Ok(editor.set(&field, &text).and_then(|()| editor.show(&island))?))
    };
    let afresh = || {
        let editor = Editor::default();
        time(|| Ok(editor.show(&island)?))
    };
    let [ours, theirs] = best([&type_one, &afresh])?;
    report::seconds("A keystroke to the changed island", ours, ("opening it afresh", theirs), Within(0.1));
    Ok(())
}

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
