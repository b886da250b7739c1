//! Saving edits as a copy, a patch or a list. A source is never written.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::apply::own_bytes;
use super::list::List;
use super::patch::bps;
use super::verify::verify;
use super::write_back::WriteBack;
use super::{Edited, Edits};
use crate::asset::Settings;
use crate::bytes::{Address, Error, Layer, Result};
use crate::formats::{Content, Context, Packer};
use crate::jobs::{Progress, contain_panic};
use crate::library::writing::{Drafts, require_writable, through_links, write_file};
use crate::library::{Node, absolute_address, address_of_path};

const BLOCK_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Copy,
    Bps,
    Edits,
}

#[derive(Clone, Debug, Default)]
pub struct Saved {
    /// The one that was asked for comes first.
    pub files: Vec<PathBuf>,
    /// What the user should know of the result.
    pub notes: Vec<String>,
}

/// A name for the result that is not the source's.
pub fn suggested_name(source: &Node, output: Output) -> String {
    let (stem, own) = source.name().rsplit_once('.').unwrap_or((source.name(), "bin"));
    let converted =
        ask(source, &Progress::default(), |content, cx| Ok(content.converts_to(cx))).ok().flatten();
    match (output, packers(source).next()) {
        (Output::Bps, _) => format!("{stem}.bps"),
        (Output::Edits, _) => format!("{stem}.edits.json"),
        (Output::Copy, Some(packer)) if source.is_folder() => {
            format!("{}.{}", source.name(), packer.extension)
        }
        (Output::Copy, _) => format!("{stem}-edited.{}", converted.unwrap_or(own)),
    }
}

/// Saves the edits that lie in `source`. A folder is packed as an archive. After an error, nothing is written.
pub fn save(
    edited: &Edited,
    source: &Node,
    path: &Path,
    output: Output,
    force: bool,
    progress: &Progress,
) -> Result<Saved> {
    let source = &edited.library().current(source)?;
    let partners = ask(source, progress, |content, cx| Ok(content.partners(cx.place)))?;
    let job = Job { source, partners, path: &through_links(path), force, progress };
    job.require_free(job.path)?;
    if output == Output::Edits {
        write_file(job.path, List::of(source, edited.edits(), progress)?.to_json()?, force)?;
        return Ok(Saved { files: vec![path.to_owned()], notes: Vec::new() });
    }
    let edits = job.own_edits(edited)?;
    match output {
        _ if source.is_folder() => job.pack_folder(&edits, output),
        Output::Bps => job.save_patch(&edits),
        _ => job.save_copy(&edits),
    }
}

fn ask<T>(
    node: &Node,
    progress: &Progress,
    question: impl FnOnce(&dyn Content, &mut Context) -> Result<T>,
) -> Result<T> {
    let (place, options) = (node.place(), Settings::new());
    contain_panic(|| question(&*node.identity().content, &mut Context::new(&*place, &options, progress)))?
}

fn packers(node: &Node) -> impl Iterator<Item = &'_ Packer> {
    node.library().registry().extensions()
}

fn extension_of(name: &str) -> String {
    name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

/// Refuses outputs that lack an edit, whatever the formats have made of it.
fn require_stored(source: &Node, outputs: &[Layer]) -> Result<()> {
    let patches = source.library().patches();
    let lost = source.bytes().into_iter().chain(outputs).find_map(|file| patches.left_out_of(file, outputs));
    let refusal = |name| {
        Error::unsupported("edit.no_encoder", format!("{name} cannot be written back into {}", source.name()))
    };
    lost.map(refusal).map_or(Ok(()), Err)
}

struct Job<'a> {
    source: &'a Node,
    partners: Vec<Layer>,
    path: &'a Path,
    force: bool,
    progress: &'a Progress,
}

/// A copy that is on the disk and has passed verification, but has no name yet.
struct Verified {
    drafts: Drafts,
    /// Each draft, and the path that it is meant for.
    files: Vec<(PathBuf, PathBuf)>,
    /// The source, with everything written back.
    source: Node,
    notes: Vec<String>,
}

impl Job<'_> {
    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn require_free(&self, path: &Path) -> Result<()> {
        let own = self.source.lineage().find_map(Node::path);
        let sources = own.into_iter().chain(self.partners.iter().filter_map(Layer::file));
        if let Ok(path) = path.canonicalize()
            && sources.filter_map(|it| it.canonicalize().ok()).any(|source| path.starts_with(source))
        {
            return Err(Error::usage(format!(
                "{} is a source, and is never written; choose another name",
                path.display()
            )));
        }
        require_writable(path, self.force)
    }

    /// The edits in the source and in the files that belong to it. All that are switched on must have applied.
    fn own_edits(&self, edited: &Edited) -> Result<Edits> {
        let is_partner = |file: &Node| file.bytes().is_some_and(|bytes| self.partners.contains(bytes));
        let mut tops: Vec<Address> =
            edited.sources().iter().filter(|it| is_partner(it)).map(|it| it.address().clone()).collect();
        tops.push(self.source.address().clone());
        let own = edited
            .edits()
            .iter()
            .enumerate()
            .filter(|(_, it)| tops.iter().any(|top| it.address.starts_with(top)));
        own.map(|(index, edit)| match edited.fault(index) {
            Some(fault) => {
                Err(Error::usage(format!("an edit cannot be applied, so switch it off first: {fault}")))
            }
            None => Ok(edit.clone()),
        })
        .collect()
    }

    fn save_copy(&self, edits: &Edits) -> Result<Saved> {
        let Verified { drafts, files, notes, .. } = self.draft(edits, &self.name(), true)?;
        // The file that leads to the others comes last, so that it never lacks them.
        files.iter().rev().try_for_each(|(draft, path)| drafts.publish(draft, path, self.force))?;
        Ok(Saved { files: files.into_iter().map(|(_, path)| path).collect(), notes })
    }

    fn save_patch(&self, edits: &Edits) -> Result<Saved> {
        if let Some(extension) = ask(self.source, self.progress, |content, cx| Ok(content.converts_to(cx)))? {
            let name = self.source.name();
            return Err(Error::usage(format!(
                "{name} is compressed, so no patch fits it: save it as .{extension}, and make the patch from that"
            )));
        }
        let Verified { source, mut notes, .. } = self.draft(edits, self.source.name(), false)?;
        let files_of = |node: &Node| {
            let partners = ask(node, self.progress, |content, cx| Ok(content.partners(cx.place)))?;
            Ok::<_, Error>([vec![own_bytes(node)?.clone()], partners].concat())
        };
        let (old, new) = (files_of(&source.library().unedited().current(&source)?)?, files_of(&source)?);
        let mut changed = old.iter().zip(&new).filter(|(_, new)| new.is_edited());
        let (old, new) = changed.next().unwrap_or((&old[0], &new[0]));
        if let Some((other, _)) = changed.next() {
            let (first, second) = (old.name(), other.name());
            return Err(Error::usage(format!(
                "a patch changes one file, but {first} and {second} have edits; save a copy"
            )));
        }
        if Some(old) != source.bytes() {
            notes.push(format!("the patch is for {}", old.name()));
        }
        write_file(self.path, bps::between(old, new, self.progress)?, self.force)?;
        Ok(Saved { files: vec![self.path.to_owned()], notes })
    }

    fn draft(&self, edits: &Edits, name: &str, is_kept: bool) -> Result<Verified> {
        let (own, progress) = (own_bytes(self.source)?, self.progress);
        let converted = ask(self.source, progress, |content, cx| Ok(content.converts_to(cx)))?;
        let stays_as_it_is = converted.is_some_and(|extension| extension != extension_of(name));
        if let Some(extension) = converted.filter(|_| stays_as_it_is && own.has_inner_edits()) {
            let kind = self.source.type_name();
            return Err(Error::usage(format!(
                "an edited {kind} image is saved unpacked, so its name must end in .{extension}"
            )));
        }
        let mut written = WriteBack::run(self.source, edits, progress)?;
        if converted.is_none() {
            [own].into_iter().chain(&self.partners).try_for_each(|file| written.pack_inside(file))?;
        }
        let source = written.library.current(self.source)?;
        let mut files = if stays_as_it_is {
            Vec::new()
        } else {
            ask(&source, progress, |it, cx| it.copy_files(name, cx))?
        };
        let is_one_file = files.is_empty();
        if is_one_file {
            // Some formats are known by their names, so the draft has the source's.
            files.push((source.name().to_owned(), own_bytes(&source)?.clone()));
        }
        let outputs: Vec<Layer> = files.iter().map(|(_, bytes)| bytes.clone()).collect();
        require_stored(&source, &outputs)?;
        if files[1..].iter().any(|(other, _)| other.eq_ignore_ascii_case(name)) {
            return Err(Error::usage(format!(
                "{name} is the name of a file that is written beside the copy; choose another extension"
            )));
        }
        let others = files[1..].iter().map(|(name, _)| through_links(&self.path.with_file_name(name)));
        let paths: Vec<PathBuf> = [self.path.to_owned()].into_iter().chain(others).collect();
        paths.iter().filter(|_| is_kept).try_for_each(|path| self.require_free(path))?;

        let drafts = Drafts::beside(self.path)?;
        let write = |((name, bytes), path): (&(String, Layer), PathBuf)| {
            Ok((self.write(&drafts, name, &path, bytes)?, path))
        };
        let files: Vec<_> = files.iter().zip(paths).map(write).collect::<Result<_>>()?;
        let copy = absolute_address(&address_of_path(&files[0].0));
        let copy = source.library().for_copy(source.address(), &copy).node(copy.as_str())?;
        verify(self.source, &copy, &edits.below(source.address()), is_one_file, progress)?;
        Ok(Verified { drafts, files, source, notes: written.notes })
    }

    fn write(&self, drafts: &Drafts, name: &str, path: &Path, bytes: &Layer) -> Result<PathBuf> {
        drafts.write(name, path, |sink| {
            bytes.all().blocks(BLOCK_BYTES).try_for_each(|block| {
                self.progress.check()?;
                Ok(sink.write_all(&block.read()?)?)
            })
        })
    }

    fn pack_folder(&self, edits: &Edits, output: Output) -> Result<Saved> {
        let name = self.name();
        let packer =
            packers(self.source).find(|it| output == Output::Copy && it.extension == extension_of(&name));
        let packer = packer.ok_or_else(|| {
            let known: Vec<_> = packers(self.source).map(|packer| packer.extension).collect();
            Error::usage(format!(
                "a folder can only be packed, as a copy whose name ends in .{}",
                known.join(" or .")
            ))
        })?;
        let written = WriteBack::run(self.source, edits, self.progress)?;
        let (folder, mut files) = (written.library.current(self.source)?, Vec::new());
        self.collect_files(&folder, "", &mut files)?;
        require_stored(&folder, &files.iter().map(|(_, bytes)| bytes.clone()).collect::<Vec<_>>())?;
        let archive = Layer::of_bytes(&name, (packer.pack)(&files)?);
        let drafts = Drafts::beside(self.path)?;
        let draft = self.write(&drafts, &name, self.path, &archive)?;
        let copy = absolute_address(&address_of_path(&draft));
        let library = folder.library().for_copy(folder.address(), &copy);
        for (path, bytes) in &files {
            if own_bytes(&library.node(copy.join(path).as_str())?)?.read_whole()? != bytes.read_whole()? {
                return Err(Error::damaged(
                    "edit.verification",
                    format!("nothing was saved, since {path} does not read back"),
                ));
            }
        }
        drafts.publish(&draft, self.path, self.force)?;
        Ok(Saved { files: vec![self.path.to_owned()], notes: vec![format!("packed {} files", files.len())] })
    }

    /// Hidden files are the system's or a tool's, and are left out.
    fn collect_files(&self, folder: &Node, prefix: &str, files: &mut Vec<(String, Layer)>) -> Result<()> {
        for child in folder.children(self.progress)?.iter().filter(|it| !it.name().starts_with('.')) {
            let path = format!("{prefix}{}", child.name());
            match child.bytes() {
                Some(bytes) => files.push((path, bytes.clone())),
                None if let Some(failure) = child.identity().failure() => {
                    return Err(Error::io(child.address(), failure));
                }
                None => self.collect_files(child, &format!("{path}/"), files)?,
            }
        }
        Ok(())
    }
}
