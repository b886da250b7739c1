//! Whole commands, from the start of the program to its end.

use std::fs;
use std::path::Path;

use crate::Result;
use crate::measure::{address, assetscope, best, command, peak_megabytes, time_command};
use crate::report::Target::*;
use crate::report::{self};

pub fn check(name: &str, path: &Path) -> Result {
    let path = address(path)?;
    let check = || assetscope(&["check", path]);
    let [ours, theirs] =
        best([&|| time_command(&mut check()), &|| time_command(&mut command("sha256sum", &[path]))])?;
    let work = format!("`check` of the {name}");
    report::seconds(&work, ours, ("`sha256sum`", theirs), Within(2.0));
    report::megabytes(
        &format!("{work}, peak memory"),
        peak_megabytes(&check())?,
        ("limit", 150.0),
        Within(1.0),
    );
    Ok(())
}

pub fn searches(disc: &Path) -> Result {
    let disc = address(disc)?;
    for (work, arguments, most) in [
        ("`query '**.unknown*'` on the disc", &["query", disc, "**.unknown*"][..], 5.0),
        ("`find --hex` on the disc", &["find", disc, "--hex", "DE AD BE EF"], 0.5),
    ] {
        let [ours, theirs] = best([&|| time_command(&mut assetscope(arguments)), &|| {
            time_command(&mut command("sha256sum", &[disc]))
        }])?;
        report::seconds(work, ours, ("`sha256sum`", theirs), Within(most));
    }
    Ok(())
}

pub fn export(rom: &Path) -> Result {
    let (rom, folder) = (address(rom)?, tempfile::tempdir()?);
    let export = |jobs: &str| {
        let target = folder.path().join(jobs);
        if target.exists() {
            fs::remove_dir_all(&target)?;
        }
        time_command(assetscope(&["export", rom, "--jobs", jobs, "-o"]).arg(target))
    };
    let [two, one] = best([&|| export("2"), &|| export("1")])?;
    compare(&folder.path().join("1"), &folder.path().join("2"))?;
    report::seconds("`export` of the ROM on two threads, same files", two, ("one thread", one), Faster(1.7));
    Ok(())
}

fn compare(left: &Path, right: &Path) -> Result {
    let is_same = if left.is_dir() {
        for entry in fs::read_dir(left)? {
            let name = entry?.file_name();
            compare(&left.join(&name), &right.join(&name))?;
        }
        fs::read_dir(left)?.count() == fs::read_dir(right)?.count()
    } else {
        fs::read(left)? == fs::read(right)?
    };
    if is_same { Ok(()) } else { Err(format!("{} depends on the number of threads", left.display()).into()) }
}
