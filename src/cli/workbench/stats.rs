//! `assetscope stats`

use std::process::ExitCode;

use serde_json::json;

use crate::asset::Settings;
use crate::bytes::{Error, Fragment, Region, Result, Span};
use crate::cli::args::{address, open};
use crate::cli::output::{Stdout, report, with_progress};
use crate::codec::stats::{self, DEFAULT_MAX_PITCH, DEFAULT_STRING_LEN};
use crate::jobs::Progress;
use crate::library::{Detail, Node};

const PEAKS_SHOWN: usize = 8;
const STRINGS_SHOWN: usize = 20;
const STRINGS_IN_JSON: usize = 1000;

/// Describe bytes: histogram, entropy, how often each bit is set, autocorrelation and strings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  assetscope stats demo:/kohan/terrain.tgr
  assetscope stats demo:/chum/COVE.NGC --strings bitmap")]
pub struct Stats {
    /// An asset, a field (#header) or a range (#0x100+64)
    #[arg(value_parser = address())]
    address: String,
    /// Look for repeats up to this many bytes apart
    #[arg(long, value_name = "BYTES", default_value_t = DEFAULT_MAX_PITCH as u16)]
    max_pitch: u16,
    /// List only strings: all, or those that hold TEXT in either letter case
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "")]
    strings: Option<String>,
    /// The fewest characters that make a string
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STRING_LEN)]
    min_length: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// An offset with no length means everything from there on.
fn span_of(node: &Node, fragment: Option<Fragment>, progress: &Progress) -> Result<Span> {
    let settings = Settings::new();
    let span = match fragment {
        None => node.unpacked_bytes()?.map(|bytes| bytes.all()),
        Some(Fragment::Bytes { start, len, layer }) => Some(node.span_at(
            start,
            if len == 1 { u64::MAX } else { len },
            layer.as_deref(),
            &settings,
            progress,
        )?),
        field => node.spot(field.as_ref(), &settings, progress)?.bytes.and_then(|bytes| bytes.spans().next()),
    };
    span.ok_or_else(|| Error::usage(format!("{} has no bytes of its own", node.address())))
}

impl Stats {
    pub fn run(self) -> Result<ExitCode> {
        let (node, fragment) = open(&self.address, Detail::Fields)?;
        let mut out = Stdout::new();
        with_progress("Measuring", |progress| {
            let span = span_of(&node, fragment, progress)?;
            out.fail_if(report(&node, &Region::from(span.clone()).damage(&progress.inner())?));
            match &self.strings {
                Some(filter) => self.list_strings(&node, &span, &filter.to_lowercase(), progress, &mut out),
                None => self.describe(&span, progress, &mut out),
            }
        })?;
        out.finish(false)
    }

    fn list_strings(
        &self,
        node: &Node,
        span: &Span,
        filter: &str,
        progress: &Progress,
        out: &mut Stdout,
    ) -> Result<()> {
        stats::strings(span, self.min_length, progress, &mut |span, text| {
            if !text.to_lowercase().contains(filter) {
                return Ok(());
            }
            let (offset, address) = (span.start, node.address_of(&span.into()));
            if self.json {
                return out.json(&json!({ "address": address, "offset": offset, "text": text }));
            }
            writeln!(out, "{address}\t{text}")
        })
    }

    fn describe(&self, span: &Span, progress: &Progress, out: &mut Stdout) -> Result<()> {
        let stats::Stats { histogram, autocorrelation } =
            stats::Stats::of(span, self.max_pitch.into(), progress)?;
        let (mut strings, mut string_count) = (Vec::new(), 0_u64);
        stats::strings(span, self.min_length, progress, &mut |span, text| {
            string_count += 1;
            strings.extend((strings.len() < STRINGS_IN_JSON).then_some((span.start, text)));
            Ok(())
        })?;
        let (peaks, baseline) = (autocorrelation.peaks(), autocorrelation.baseline);
        if self.json {
            return out.json(&json!({
                "layer": span.layer.name(),
                "offset": span.start,
                "size": span.len,
                "entropy": histogram.entropy(),
                "bit_shares": histogram.bit_shares(),
                "histogram": histogram.0[..],
                "autocorrelation": {
                    "baseline": baseline,
                    "peaks": peaks.iter().map(|(pitch, share)| json!({ "pitch": pitch, "share": share })).collect::<Vec<_>>(),
                    "by_pitch": autocorrelation.matches,
                },
                "string_count": string_count,
                "strings": strings.iter().map(|(offset, text)| json!({ "offset": offset, "text": text })).collect::<Vec<_>>(),
            }));
        }
        writeln!(out, "Size      {} bytes at {span}", span.len)?;
        writeln!(out, "Entropy   {:.4} bits per byte", histogram.entropy())?;
        let bits = histogram.bit_shares().into_iter().enumerate().rev();
        let bits: Vec<String> = bits.map(|(bit, share)| format!("{bit}: {:.1}%", 100.0 * share)).collect();
        writeln!(out, "Bits set  {}\n\nHistogram", bits.join("  "))?;
        let width = histogram.0.iter().max().map_or(0, |count| count.to_string().len()).max(2) + 1;
        writeln!(
            out,
            "    {}",
            (0..16).map(|low| format!("{:>width$}", format!("_{low:X}"))).collect::<String>()
        )?;
        for (high, counts) in histogram.0.chunks(16).enumerate() {
            writeln!(
                out,
                "  {high:X}_{}",
                counts.iter().map(|count| format!("{count:width$}")).collect::<String>()
            )?;
        }
        writeln!(
            out,
            "\nAutocorrelation: equal bytes by pitch, against a random baseline of {:.1}%",
            100.0 * baseline
        )?;
        for (pitch, share) in peaks.iter().take(PEAKS_SHOWN) {
            writeln!(out, "  pitch {pitch:<5} {:5.1}%", 100.0 * share)?;
        }
        if peaks.is_empty() {
            writeln!(out, "  no pitch up to {} stands out", autocorrelation.matches.len())?;
        }
        let hint = if strings.len() > STRINGS_SHOWN { " (--strings lists them all)" } else { "" };
        writeln!(out, "\nStrings: {string_count}{hint}")?;
        strings
            .iter()
            .take(STRINGS_SHOWN)
            .try_for_each(|(offset, text)| writeln!(out, "  {offset:<#10X} {text:.96}"))
    }
}
