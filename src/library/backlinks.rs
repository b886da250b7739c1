//! Which nodes refer to which, the other way round.

use std::collections::HashMap;

use rayon::prelude::*;

use super::Node;
use crate::asset::Settings;
use crate::bytes::{Address, Result};
use crate::formats::{Mod, is_ini};
use crate::jobs::Progress;

/// For each node that is referred to, the first reference to it in each other node.
pub struct Backlinks(HashMap<Address, Vec<Address>>);

impl Backlinks {
    /// Decodes everything in `archive`, and the INI files of the mod that it lies in.
    pub fn within(archive: &Node, progress: &Progress) -> Result<Self> {
        let mut nodes = archive.descendants(progress)?;
        nodes.extend(ini_files_around(archive, progress)?);
        progress.expect(nodes.len() as u64);
        let references = |node: &Node| {
            let document = node.decode(&Settings::new(), &progress.inner())?;
            progress.advance(1);
            let mut first = HashMap::new();
            for reference in document.references {
                let target =
                    node.library().resolve(reference.target.as_str()).map(|(node, _)| node.address().clone());
                first
                    .entry(target.unwrap_or(reference.target))
                    .or_insert_with(|| node.address_of(&reference.span.into()));
            }
            Ok(first)
        };
        let found =
            nodes.par_iter().filter(|node| !node.is_derived()).map(references).collect::<Result<Vec<_>>>()?;
        let mut backlinks: HashMap<Address, Vec<Address>> = HashMap::new();
        for (target, source) in found.into_iter().flatten() {
            backlinks.entry(target).or_default().push(source);
        }
        Ok(Self(backlinks))
    }

    pub fn to(&self, node: &Node) -> &[Address] {
        self.0.get(node.address()).map_or(&[], Vec::as_slice)
    }
}

/// Outside any mod, only the files of the same folder are asked.
fn ini_files_around(file: &Node, progress: &Progress) -> Result<Vec<Node>> {
    let mut files = Vec::new();
    match Mod::around(&*file.place()) {
        _ if file.bytes().is_none() => {}
        Some(top) => {
            files.extend(top.files().iter().flat_map(|it| file.library().node(it.place.address().as_str())));
        }
        None => files.extend(file.enclosing().and_then(|it| it.children(progress).ok()).unwrap_or_default()),
    }
    files.retain(|other| progress.check().is_ok() && other != file && is_ini(other.identity()));
    progress.check()?;
    Ok(files)
}
