//! Everything that decoding one node gives.

use std::sync::Arc;

use super::dependencies::Dependencies;
use super::{Detail, Node};
use crate::asset::{Asset, Kind, Settings};
use crate::bytes::cache::Weigh;
use crate::bytes::{
    Bytes, Error, ErrorKind, Field, FieldTree, Layer, Problem, Read, Reader, Reference, Region, Result,
    Severity, Span, damage_in,
};
use crate::formats::{Context, Remarks};
use crate::jobs::{Progress, contain_panic};

/// Small documents are quickly made again. Thousands of them would hold more than they seem to, in scraps
/// that keep the allocator from reusing whole pages.
const LEAST_WEIGHT: usize = 256 << 10;

pub struct Document {
    /// The node's own bytes.
    pub bytes: Option<Layer>,
    pub asset: Asset,
    pub fields: FieldTree,
    pub problems: Vec<Problem>,
    pub references: Vec<Reference>,
    pub remarks: Remarks,
    pub dependencies: Arc<Dependencies>,
}

impl Document {
    pub fn decode(node: &Node, detail: Detail, settings: &Settings, progress: &Progress) -> Result<Self> {
        progress.check()?;
        let dependencies = Arc::default();
        let place = node.visit(&dependencies);
        let bytes = node.bytes().cloned();
        let layer = bytes.clone().unwrap_or_else(|| Layer::of_bytes(node.name(), Bytes::new()));
        let mut reader = Reader::new(&layer, detail);
        let mut cx = Context::new(&place, settings, progress);
        let decoded = contain_panic(|| {
            let content = &*node.identity().content;
            match node.applied().map(|applied| &applied.refinements).filter(|it| !it.is_empty()) {
                Some(refinements) => refinements.decode(content, &mut reader, &mut cx),
                None => content.decode(&mut reader, &mut cx),
            }
        });
        let asset = match decoded.unwrap_or_else(|panic| Err(panic.into())) {
            Err(error) if error.kind() == ErrorKind::Usage => return Err(error),
            result => reader.recover(result).unwrap_or_default(),
        };
        let Read { fields, problems: found, references, inputs } = reader.finish();
        let damage = node.damage(inputs, &progress.inner());
        // A parser may have kept a cancellation as a problem; such a document must not be cached.
        progress.check()?;
        // Damaged bytes come first, since they are the likely cause of whatever else was found.
        let mut problems = damage.unwrap_or_else(|error| vec![error.into_problem()]);
        problems.retain(|fault| !found.iter().any(|problem| says_the_same(problem, fault)));
        problems.extend(found);
        if problems.iter().all(|problem| problem.severity < Severity::Error)
            && let Err(fault) = node.read_last_byte().map_err(Error::into_problem)
            && !problems.iter().any(|problem| says_the_same(problem, &fault))
        {
            problems.push(fault);
        }
        node.remember_errors(&problems, settings);
        Ok(Self { bytes, asset, fields, problems, references, remarks: cx.finish(), dependencies })
    }

    pub fn worst_problem(&self) -> Option<Severity> {
        self.problems.iter().map(|problem| problem.severity).max()
    }

    /// The node's own layer, then the layers made from it that have fields.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        let is_inner =
            |layer: &&Layer| self.bytes.as_ref().is_some_and(|own| *layer != own && layer.is_within(own));
        self.bytes.iter().chain(self.fields.layers().filter(is_inner))
    }
}

fn says_the_same(problem: &Problem, fault: &Problem) -> bool {
    let is_same_place = problem.span.is_some() && problem.span == fault.span;
    problem.message == fault.message || is_same_place && problem.severity == fault.severity
}

impl Node {
    /// The checksums that fail under this node's bytes and under `others`, which it also read.
    fn damage(&self, others: Vec<Span>, progress: &Progress) -> Result<Vec<Problem>> {
        // A level has no bytes of its own, and is made from those of the nearest node around it.
        let made_from = self.lineage().find_map(Self::bytes).filter(|_| !self.is_folder());
        let regions = made_from.map(Layer::all).into_iter().chain(others).map(Region::from);
        contain_panic(|| damage_in(regions, progress))?
    }

    /// A compressed member that is broken shows it only when it is read that far.
    fn read_last_byte(&self) -> Result<()> {
        let Some(bytes) = self.bytes().filter(|bytes| bytes.depth() > 0 && !bytes.is_empty()) else {
            return Ok(());
        };
        contain_panic(|| bytes.span(bytes.len() - 1, 1).read())?.map(drop)
    }

    /// The problems that make a command on this node fail: its errors, or else the warnings of an archive
    /// in which nothing can be listed.
    pub fn failures<'a>(&self, document: &'a Document) -> Vec<&'a Problem> {
        let lists_nothing = || self.children(&Progress::default()).unwrap_or_default().is_empty();
        let least = match document.worst_problem() {
            Some(Severity::Warning) if self.kind() == Kind::Container && lists_nothing() => Severity::Warning,
            _ => Severity::Error,
        };
        document.problems.iter().filter(|problem| problem.severity >= least).collect()
    }

    /// [`Node::failures`] for a caller that has no use for the document.
    pub fn find_failures(&self, settings: &Settings, progress: &Progress) -> Result<Vec<Problem>> {
        let document = Document::decode(self, Detail::Roles, settings, progress)?;
        Ok(self.failures(&document).into_iter().cloned().collect())
    }
}

impl Weigh for Document {
    fn weight(&self) -> usize {
        // Fields keep the bytes that they were read from alive.
        const LARGEST_WINDOW: u64 = 16 << 20;
        let windows = self.fields.layers().map(Layer::len).filter(|len| *len <= LARGEST_WINDOW).sum::<u64>();
        let estimate = self.asset.weight() + self.fields.held() * 2 * size_of::<Field>() + windows as usize;
        estimate.max(LEAST_WEIGHT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::{Content, Entry, Identity};
    use crate::library::{DEMO, Library};
    use crate::testing::BadBytes;

    /// Reads some bytes besides its own, and says how many roots there are.
    struct Borrower(Option<Span>);

    impl Content for Borrower {
        fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
            cx.fact("Roots", cx.place.roots().len());
            self.0.iter().try_for_each(|span| r.open(span, |r| r.u8("borrowed").map(drop)))?;
            Ok(Asset::None)
        }
    }

    fn borrower(span: Option<Span>) -> Identity {
        Identity::new(Kind::Table, "borrower", Borrower(span))
    }

    #[test]
    fn whatever_reads_damaged_bytes_reports_them_and_marks_its_container() {
        let plain = Layer::of_bytes("file", vec![0; 8]);
        let file = plain.checked_by(BadBytes(plain.span(1, 1)));
        let [bad, good] = [0, 4].map(|start| file.span(start, 4).to_layer("half"));
        let members = vec![
            Entry::known("clean", good.clone(), borrower(Some(file.span(0, 1)))),
            Entry::file("lies on it", bad.clone()),
            Entry::known("reads it", good, borrower(Some(bad.all()))),
            Entry::derived("made from the whole", borrower(None)),
        ];
        let archive = Entry::known("archive", file, Identity::folder(members));
        let folder = Library::new(Detail::Fields).node_of(Entry::folder("folder", vec![archive]));
        for member in folder.at("archive").children(&Progress::default()).unwrap() {
            let problems: Vec<_> = member.decoded().problems.iter().map(Problem::to_string).collect();
            let is_clean = member.name() == "clean";
            assert_eq!(problems, ["at 0x1: bad bytes"][usize::from(is_clean)..], "{member:?}");
            assert_eq!((member.has_known_errors(), folder.has_known_errors()), (!is_clean, !is_clean));
        }
    }

    #[test]
    fn only_documents_that_asked_for_the_roots_are_dropped_when_those_change() {
        let library = Library::new(Detail::Fields);
        let asker = library.node_of(Entry::derived("asker", borrower(None)));
        let other = library.node_of(Entry::file("other", Layer::of_bytes("other", vec![0])));
        let (asked, kept) = (asker.decoded(), other.decoded());
        library.set_roots(Vec::new());
        assert!(Arc::ptr_eq(&asked, &asker.decoded()));
        library.set_roots(vec![DEMO.into()]);
        assert!(Arc::ptr_eq(&kept, &other.decoded()));
        assert_eq!([&asked, &asker.decoded()].map(|it| it.remarks.facts[0].value.clone()), ["0", "1"]);
    }

    #[test]
    fn forgetting_a_file_drops_the_documents_that_read_it_and_no_others() {
        let sample =
            |name| std::fs::read(crate::testing::in_repository(&format!("assets/demo/{name}"))).unwrap();
        let cue = b"FILE a.bin BINARY
TRACK 01 AUDIO
INDEX 01 00:00:00
";
        let folder = crate::testing::folder_of(&[
            ("a.cue", cue),
            ("a.bin", &[1; 2352]),
            ("b.tgr", &sample("kohan/unit.tgr")),
        ]);
        let library = Library::new(Detail::Fields);
        let node = |name| library.node(folder.path().join(name).to_str().unwrap()).unwrap();
        let [sheet, sprite] = ["a.cue", "b.tgr"].map(|name| node(name).decoded());

        std::fs::write(folder.path().join("a.bin"), [1; 2 * 2352]).unwrap();
        library.forget(&folder.path().join("a.bin"));
        assert!(Arc::ptr_eq(&sprite, &node("b.tgr").decoded()));
        assert!(library.is_outdated(&sheet));
        assert_eq!(node("a.cue").decoded().field("track_1.sectors").span.len, 2 * 2352);
    }
}
