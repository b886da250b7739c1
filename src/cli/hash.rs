//! `hash`

use std::process::ExitCode;

use serde_json::json;

use super::args::{address, open_all};
use super::output::{Stdout, plain, report, with_progress};
use crate::bytes::Result;
use crate::library::{Detail, FileHashes, Node};

/// Print the CRC-32, MD5 and SHA-1 of a disc, a ROM or any file, as Redump and No-Intro list them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  assetscope hash demo:/pilotwings/island.z64
  assetscope hash demo:/cdi/disc.chd --json")]
pub struct Hash {
    /// Discs, ROMs or other files, which may lie inside archives
    #[arg(required = true, value_name = "ADDRESS", value_parser = address(), value_hint = clap::ValueHint::AnyPath)]
    addresses: Vec<String>,
    /// Print one JSON object for each address
    #[arg(long)]
    json: bool,
}

impl Hash {
    pub fn run(self) -> Result<ExitCode> {
        let mut out = Stdout::new();
        let nodes = Node::with_companions_marked(open_all(&self.addresses, Detail::AssetsOnly)?);
        for node in nodes.iter().filter(|node| !node.is_companion()) {
            let hashes = with_progress("Hashing", |progress| node.hashes(progress))?;
            out.fail_if(report(node, &hashes.damage));
            if self.json {
                out.json(&json!({ "address": node.address(), "files": hashes.files }))?;
                continue;
            }
            writeln!(out, "{}", plain(node.address().as_str()))?;
            for FileHashes { name, size, crc32, md5, sha1 } in &hashes.files {
                writeln!(out, "  {}, {size} bytes", plain(name))?;
                writeln!(out, "    CRC-32  {crc32}\n    MD5     {md5}\n    SHA-1   {sha1}")?;
            }
        }
        out.finish(false)
    }
}
