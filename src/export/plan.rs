//! What is exported and under which names. Names are settled first, so that threads cannot change them.

use std::path::PathBuf;

use foldhash::HashMap;

use super::names::{Names, safe, without_extension};
use super::{Failure, Format, Part, Request, Sources, manifest};
use crate::asset::Kind;
use crate::bytes::{Error, ErrorKind, Result};
use crate::jobs::Progress;
use crate::library::{Node, NodeId};

pub struct Plan {
    pub items: Vec<Item>,
    /// Nodes that are past a limit, or whose children could not be listed.
    pub failures: Vec<Failure>,
    pub sources: Sources,
    /// The export folder, without links, if it exists already.
    target: Option<PathBuf>,
}

/// One node. Paths count from the export folder, with `/` between their segments.
#[derive(Clone)]
pub struct Item {
    pub node: Node,
    /// With none, the node is only decoded to report its damage.
    pub formats: Vec<Format>,
    /// Takes each format's endings.
    pub stem: String,
    /// For its frames and animations, if it has several.
    pub frame_folder: String,
    pub raw_path: String,
}

impl Item {
    /// For a part of the node, whose files have `suffix` in their names.
    pub fn with_suffix(&self, suffix: &str) -> Self {
        let suffix = if suffix.is_empty() { String::new() } else { safe(suffix) };
        Self {
            stem: format!("{}{suffix}", self.stem),
            frame_folder: format!("{}{suffix}", self.frame_folder),
            ..self.clone()
        }
    }

    pub fn obj_folder(&self) -> String {
        format!("{}{OBJ_FOLDER}", self.stem)
    }

    /// Every folder that it may write to.
    pub fn folders(&self) -> [String; 3] {
        let own = self.stem.rsplit_once('/').map_or("", |(folder, _)| folder);
        [own.to_owned(), self.frame_folder.clone(), self.obj_folder()]
    }
}

impl Plan {
    pub fn of(request: &Request, progress: &Progress) -> Result<Self> {
        let target = request.folder.canonicalize().ok();
        let mut plan = Self { items: Vec::new(), failures: Vec::new(), sources: Sources::default(), target };
        let mut top = Folder::default();
        top.names.claim_file(manifest::NAME);
        let is_covered = |index: usize, node: &Node| {
            request.nodes[..index].contains(node)
                || node.lineage().skip(1).any(|it| request.nodes.contains(it))
        };
        let roots = request.nodes.iter().enumerate().filter(|it| !is_covered(it.0, it.1));
        let roots = Node::with_companions_marked(roots.map(|(_, node)| node.clone()).collect());
        let is_lone = roots.iter().filter(|root| !root.is_companion()).count() == 1;
        for node in &roots {
            if plan.is_target(node) {
                let folder = request.folder.display();
                return Err(Error::usage(format!(
                    "{folder} is being exported, and so cannot take the export"
                )));
            }
            let way = if request.keeps_folders && !(is_lone && node.is_branch()) {
                way_to(node, &roots)
            } else {
                Vec::new()
            };
            plan.add(node, way.into_iter().fold(&mut top, Folder::inner), is_lone, request, progress)?;
        }
        roots.first().inspect(|root| plan.sources.add_in_use(root.library()));
        Ok(plan)
    }

    /// The export folder may lie among the sources, but what an earlier export left there is not one of them.
    fn is_target(&self, node: &Node) -> bool {
        let folder = node.path().filter(|_| node.is_folder());
        self.target.is_some() && folder.and_then(|path| path.canonicalize().ok()) == self.target
    }

    /// The children of a lone root go straight into the export folder.
    fn add(
        &mut self,
        node: &Node,
        folder: &mut Folder,
        is_lone: bool,
        request: &Request,
        progress: &Progress,
    ) -> Result<()> {
        if self.is_target(node) {
            return Ok(());
        }
        let members =
            if request.part == Part::Whole { node.members(&progress.inner()) } else { Ok(Vec::new()) };
        progress.check()?;
        self.sources.add_node(node);
        let children = match members {
            Ok(members) => members,
            Err(error) => {
                self.failures.push(Failure::new(node.address().clone(), &error));
                // Another program may be able to read an archive that this one cannot.
                let wants_copy = request.formats.is_empty() || request.formats.contains(&Format::Raw);
                if error.kind() == ErrorKind::Unsupported && wants_copy && is_inner_file(node, request) {
                    self.items.push(folder.place(node, vec![Format::Raw], false));
                }
                return Ok(());
            }
        };
        let formats = if request.filter.admits(node) { formats_for(node, request) } else { Vec::new() };
        let may_hide_damage = node.kind() == Kind::Container
            && !node.is_companion()
            && (request.filter.is_empty() || children.is_empty());
        if !formats.is_empty() || may_hide_damage {
            self.items.push(folder.place(node, formats, !children.is_empty()));
        }
        if children.is_empty() {
            return Ok(());
        }
        let folder = if is_lone { folder } else { folder.inner(node) };
        children.iter().try_for_each(|child| self.add(child, folder, false, request, progress))
    }
}

/// The nodes around a root, outermost first, below the last that holds all the roots. A name that is only a
/// number says nothing without its folder.
fn way_to<'a>(root: &'a Node, roots: &[Node]) -> Vec<&'a Node> {
    let is_shared = |outer: &Node| roots.iter().all(|it| it.address().starts_with(outer.address()));
    let is_number = root.title() != root.name();
    let outwards =
        root.lineage().skip(1).enumerate().take_while(|(step, it)| *step == 0 && is_number || !is_shared(it));
    let mut way: Vec<_> = outwards.map(|(_, node)| node).collect();
    way.reverse();
    way
}

/// Whether it is a file in an archive that is being exported.
fn is_inner_file(node: &Node, request: &Request) -> bool {
    node.is_file() && node.path().is_none() && !request.nodes.contains(node) && request.filter.admits(node)
}

fn formats_for(node: &Node, request: &Request) -> Vec<Format> {
    let is_wanted = |format: &Format| match request.formats.as_slice() {
        _ if matches!(request.part, Part::Bytes(_)) => *format == Format::Raw,
        // An archive among a disc's files is copied whole as well, or the copy of the disc would lack it.
        chosen if *format == Format::Raw && chosen.contains(format) && is_inner_file(node, request) => true,
        _ if node.is_companion() => false,
        [] if matches!(request.part, Part::Samples(_)) => *format == Format::Wav,
        [] => Format::defaults_for(node.kind()).contains(format),
        chosen => chosen.contains(format) && format.suits(node.kind()),
    };
    Format::ALL.into_iter().filter(is_wanted).collect()
}

#[derive(Default)]
struct Folder {
    /// Empty, or ends in `/`.
    path: String,
    names: Names,
    inner: HashMap<NodeId, Folder>,
}

impl Folder {
    /// The folder for a node's children.
    fn inner(&mut self, node: &Node) -> &mut Self {
        let Self { path, names, inner } = self;
        inner.entry(node.id()).or_insert_with(|| {
            let name = if node.bytes().is_some() { without_extension(node.name()) } else { node.name() };
            Self { path: format!("{path}{}/", names.claim(name, &[""])), ..Self::default() }
        })
    }

    fn place(&mut self, node: &Node, formats: Vec<Format>, has_children: bool) -> Item {
        let folder_ending = if has_children { "_frames" } else { "" };
        let has_frames = matches!(node.kind(), Kind::Sprite | Kind::Timeline);
        let mut endings = Vec::new();
        for format in &formats {
            match format {
                Format::Raw => {}
                Format::Sheet => endings.extend([SHEET_PICTURE, SHEET_DATA].map(str::to_owned)),
                Format::Obj => endings.push(OBJ_FOLDER.to_owned()),
                Format::Png | Format::Indexed | Format::Apng | Format::Gif if has_frames => {
                    endings.extend([format.ending(), folder_ending.to_owned()]);
                }
                _ => endings.push(format.ending()),
            }
        }
        let mut raw_path = self.path.clone();
        if formats.contains(&Format::Raw) {
            // A name with no extension would be that of the folder for the node's frames or children.
            let is_bare = without_extension(node.name()) == node.name();
            let extension = if is_bare && (formats.len() > 1 || has_children) { ".bin" } else { "" };
            raw_path += &self.names.claim_file(&format!("{}{extension}", node.name()));
        }
        let stem = format!("{}{}", self.path, self.names.claim(without_extension(node.name()), &endings));
        Item { node: node.clone(), formats, frame_folder: format!("{stem}{folder_ending}"), stem, raw_path }
    }
}

pub const SHEET_PICTURE: &str = ".sheet.png";
pub const SHEET_DATA: &str = ".sheet.json";
const OBJ_FOLDER: &str = "_obj";
