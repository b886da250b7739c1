//! How time and memory grow with use and with the size of the input.

use std::fs;
use std::path::Path;

use assetscope::internals::Opened;

use crate::measure::{address, assetscope, best, child, megabytes, output, peak_megabytes, time_command};
use crate::report::Target::Within;
use crate::report::{self};
use crate::{Inputs, Result, SAMPLES, samples};

/// The allocator's own scatter.
const NO_GROWTH: f64 = 1.05;
const PASSES: usize = 3;
/// What ten times the input may cost.
const TENFOLD: f64 = 11.0;

pub fn browsing<'a>(archives: impl Iterator<Item = &'a Path>) -> Result {
    let mut browser = child(&[])?;
    for path in archives.chain([Path::new(SAMPLES)]) {
        browser.arg("--browse").arg(path);
    }
    let printed = String::from_utf8(output(&mut browser)?.stdout)?;
    let peaks: Vec<f64> = printed.lines().map(str::parse).collect::<Result<_, _>>()?;
    for (passes, pair) in (2..).zip(peaks.windows(2)) {
        let work = format!("Peak memory after browsing every asset {passes} times");
        report::megabytes(&work, pair[1], ("one time fewer", pair[0]), Within(NO_GROWTH));
    }
    Ok(())
}

/// Prints the peak megabytes of this process after each pass.
pub fn browse(addresses: &[String]) -> Result {
    // Listed beforehand, or the first archive would be browsed beside a smaller tree the first time.
    let trees =
        Opened::in_one_window(addresses)?.iter().map(Opened::descendants).collect::<Result<Vec<_>, _>>()?;
    for _ in 0..PASSES {
        trees.iter().flatten().try_for_each(|node| node.visit().map(drop))?;
        let status = fs::read_to_string("/proc/self/status")?;
        let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
        println!("{}", megabytes(peak.ok_or("the system gives no peak")?.parse()?));
    }
    Ok(())
}

pub fn scaling(inputs: &Inputs) -> Result {
    tenfold("zip of 200,000 files", |folder, times| samples::zip(folder, 20_000 * times))?;
    tenfold("10,000 loose Pilotwings files", |folder, times| {
        samples::loose(folder, "pilotwings64/loose/0007_UVMD.bin", 1000 * times, |it| {
            format!("{it:05}_UVMD.bin")
        })
    })?;
    tenfold("10,000 loose Chum files", |folder, times| {
        let name = |it| format!("PART{it}_{:08X}_.TMESH", it + 1);
        samples::loose(folder, "chum/loose/LIGHTHOUSE_2111665F_.TMESH", 1000 * times, name)
    })?;
    if let Some(rom) = &inputs.rom {
        tenfold("folder of ten ROMs", |folder, times| samples::copies(folder, &[rom], times))?;
    }
    if let Some(level) = &inputs.level {
        let names = level.with_extension("NGC");
        tenfold("folder of ten levels", |folder, times| samples::copies(folder, &[level, &names], times))?;
    }
    if let Some(disc) = &inputs.disc {
        tenfold("250 minutes of ADPCM", |folder, times| {
            samples::sound_sectors(folder, disc, 25 * 60 * times)
        })?;
    }
    Ok(())
}

fn tenfold(input: &str, make: impl Fn(&Path, usize) -> Result<std::path::PathBuf>) -> Result {
    let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
    let (small, large) = (make(folders[0].path(), 1)?, make(folders[1].path(), 10)?);
    let (small, large) = (address(&small)?, address(&large)?);
    let check = |path| assetscope(&["check", path]);
    let [ours, tenth] = best([&|| time_command(&mut check(large)), &|| time_command(&mut check(small))])?;
    report::seconds(&format!("`check`, {input}"), ours, ("a tenth as much", tenth), Within(TENFOLD));
    let (ours, tenth) = (peak_megabytes(&check(large))?, peak_megabytes(&check(small))?);
    report::megabytes(
        &format!("`check`, {input}, peak memory"),
        ours,
        ("a tenth as much", tenth),
        Within(TENFOLD),
    );
    Ok(())
}
