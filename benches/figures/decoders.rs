//! Decoding, against other decoders of the same formats. Every run of ours opens its file anew.

use std::io::Cursor;
use std::path::Path;

use assetscope::internals::{Opened, expand_mio0};
use bytes::Bytes;
use rayon::prelude::*;

use crate::Result;
use crate::measure::{address, best, one_thread, time, time_peer};
use crate::report::Target::Faster;
use crate::report::{self};

pub fn picture(path: &Path, peer: Option<&str>) -> Result {
    let stored = Bytes::from(std::fs::read(path)?);
    let open =
        || -> Result<Opened> { Ok(Opened::in_memory(stored.clone())?.ok_or("the file did not open")?) };
    let (width, height, pixels) = open()?.first_picture()?.ok_or("the file holds no picture")?;
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels)?;
    let from_png = || {
        let mut decoded = vec![0; pixels.len()];
        png::Decoder::new(Cursor::new(&png)).read_info()?.next_frame(&mut decoded)?;
        Ok(decoded)
    };

    let work = format!("TGR to RGBA, {width} × {height}");
    let [ours, theirs] = best([&|| time(|| Ok(open()?.decode()?)), &|| time(from_png)])?;
    report::seconds(&work, ours, ("`png`", theirs), Faster(2.0));
    if let Some(peer) = peer {
        let [theirs] = best([&|| time_peer(peer, path)])?;
        report::seconds(&work, ours, ("peer", theirs), Faster(500.0));
    }
    Ok(())
}

pub fn mio0(rom: &Path) -> Result {
    let rom = Bytes::from(std::fs::read(rom)?);
    let mut streams = Vec::new();
    for packed in memchr::memmem::find_iter(&rom, b"MIO0").map(|start| rom.slice(start..)) {
        let len = packed[4..].first_chunk().map_or(0, |len| u32::from_be_bytes(*len) as usize);
        if let Ok(ours) = expand_mio0(packed.clone(), len) {
            if *ours != *crunch64::mio0::decompress(&packed)? {
                return Err("the two decoders disagree".into());
            }
            streams.push((packed, len));
        }
    }
    if streams.is_empty() {
        return Err("the ROM holds no MIO0; is it in big-endian order?".into());
    }

    let each = |expand: &dyn Fn(&Bytes, usize) -> Result<usize>| {
        time(|| streams.iter().map(|(packed, len)| expand(packed, *len)).sum::<Result<usize>>())
    };
    let [ours, theirs] =
        best([&|| each(&|packed, len| Ok(expand_mio0(packed.clone(), len)?.len())), &|| {
            each(&|packed, _| Ok(crunch64::mio0::decompress(packed)?.len()))
        }])?;
    report::seconds(&format!("MIO0, {} streams", streams.len()), ours, ("crunch64", theirs), Faster(1.0));
    Ok(())
}

pub fn rom(path: &Path, peer: Option<&str>) -> Result {
    let decode = |node: &Opened| {
        node.expand()?;
        Ok(match node.type_name() {
            "UVTX" | "UVMD" | "UVCT" => node.decode()?,
            // The peer makes each cell's triangles once, and not again for each island's time of day.
            "UVTR" => node.parse().map(|()| 0)?,
            _ => 0,
        })
    };
    archive("ROM: unpack all; decode textures, models, terrain", path, decode, peer, 3.0)
}

pub fn level(path: &Path, peer: Option<&str>) -> Result {
    // The peer parses materials too, but it paints no swatches of them.
    let decode = |node: &Opened| match node.type_name() {
        _ if node.is_derived() => Ok(0),
        "MATERIAL" | "MATERIALANIM" => Ok(node.parse().map(|()| 0)?),
        _ => Ok(node.decode()?),
    };
    archive("Level: decode every record", path, decode, peer, 3.0)
}

fn archive(
    work: &str,
    path: &Path,
    decode: impl Fn(&Opened) -> Result<usize> + Sync,
    peer: Option<&str>,
    times_faster: f64,
) -> Result {
    let decode_all = || {
        let nodes = Opened::for_assets(address(path)?)?.descendants()?;
        match nodes.par_iter().with_max_len(1).map(&decode).sum::<Result<usize>>()? {
            0 => Err("nothing was decoded".into()),
            made => Ok(made),
        }
    };
    let pool = one_thread()?;
    let [single, parallel] = best([&|| pool.install(|| time(decode_all)), &|| time(decode_all)])?;
    let theirs = peer.map(|peer| best([&|| time_peer(peer, path)])).transpose()?;
    for (threads, ours) in [("one thread", single), ("all cores", parallel)] {
        let work = format!("{work}, on {threads}");
        match theirs {
            Some([theirs]) => report::seconds(&work, ours, ("peer", theirs), Faster(times_faster)),
            None => report::alone(&work, ours),
        }
    }
    Ok(())
}
