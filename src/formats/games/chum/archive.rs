//! The data file: a banner, then equal chunks of records. Either file of a pair opens it.

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use smol_str::SmolStr;

use super::catalog::{Catalog, Listed};
use super::name_table;
use super::names::{self, Names};
use super::records::{Dialect, Record, Version};
use super::repack::{BANNER_BYTES, HEADER_BYTES, RECORD_HEADER_BYTES, repacked};
use super::scope::Scope;
use super::show::Level;
use super::types::Type;
use crate::asset::{Asset, Kind};
use crate::bytes::{
    Endian, Error, Label, Layer, Patches, Problem, Reader, Result, Role, Severity, Span, latin1, limits,
};
use crate::formats::kit::rebuild::with_partners;
use crate::formats::kit::{Resolver, Tree};
use crate::formats::{Candidate, Claim, Confidence, Content, Context, Entry, Identity, Place};

const FIRST_TYPE_AT: usize = 0x808;
const SIGNATURE: &[u8] = b"TotemTech Data v";
const LEVEL: &str = "level";

/// The extensions of the data file and the name file.
fn extensions(endian: Endian) -> [&'static str; 2] {
    match endian {
        Endian::Big => ["DGC", "NGC"],
        Endian::Little => ["DPS", "NPS"],
    }
}

fn partner(place: &dyn Place, extension: &str) -> Option<Layer> {
    let stem = place.name().rsplit_once('.').map_or(place.name(), |(stem, _)| stem);
    place.sibling(&format!("{stem}.{extension}"))?.bytes().cloned()
}

pub fn probe(candidate: &Candidate) -> Option<Claim> {
    let (head, extension) = (candidate.head, candidate.extension());
    let foreign = |what: &str| {
        let error = Error::unsupported("chum.foreign", format!("this is {what}, not a TotemTech archive"));
        Some(Identity { type_name: "foreign".into(), ..Identity::failed(error) }.with(Confidence::Weak))
    };
    if head.starts_with(b"MDGC0200") {
        return foreign("an MDGC archive, as in Superman: Shadow of Apokolips");
    }
    if head.starts_with(b"v1.") && latin1(&head[..head.len().min(64)]).contains("Asobo Studio") {
        return foreign("an archive of Asobo Studio's later engine, as in Ratatouille");
    }
    let usual = candidate.is_chosen.then_some(Dialect { endian: Endian::Big, version: Version::V173 });
    let Some(dialect) = dialect_of(candidate.bytes, head, &extension).or(usual) else {
        let is_named_so = matches!(extension.as_str(), "DGC" | "DPS");
        return if is_named_so { foreign("a file with neither the banner nor the chunks") } else { None };
    };
    let [type_name, usual] = extensions(dialect.endian);
    let name_extension = match extension.as_str() {
        "DGC" => "NGC",
        "DPS" => "NPS",
        _ => usual,
    };
    let names = partner(candidate.place, name_extension);
    Some(
        Archive::identity(type_name, candidate.bytes.clone(), names, dialect, false)
            .with(Confidence::Certain),
    )
}

pub fn probe_names(candidate: &Candidate) -> Option<Identity> {
    let extension = candidate.extension();
    let is_listing = names::is_name_file(candidate.head);
    let data_extensions: &[&str] = match extension.as_str() {
        "NGC" => &["DGC"],
        "NPS" => &["DPS"],
        _ if is_listing => &["DGC", "DPS"],
        _ => return None,
    };
    let pair = data_extensions.iter().find_map(|extension| {
        let data = partner(candidate.place, extension)?;
        let dialect = dialect_of(&data, &data.head(2 * HEADER_BYTES).ok()?, extension)?;
        let names = Some(candidate.bytes.clone());
        Some(Archive::identity(extensions(dialect.endian)[1], data, names, dialect, true))
    });
    let orphan = || Identity::new(Kind::Table, "names", name_table::Orphan(candidate.bytes.clone()));
    pair.or_else(|| is_listing.then(orphan))
}

/// No field states the byte order, and mod tools write any banner, so the first record decides if it can.
fn dialect_of(data: &Layer, head: &[u8], extension: &str) -> Option<Dialect> {
    let has_signature = head.starts_with(SIGNATURE);
    let is_version_175 = has_signature && head[SIGNATURE.len()..].starts_with(b"1.75");
    let version = if is_version_175 { Version::V175 } else { Version::V173 };
    let hinted =
        if extension == "DPS" { [Endian::Little, Endian::Big] } else { [Endian::Big, Endian::Little] };
    let dialects = hinted.map(|endian| Dialect { endian, version });
    let starts_with_type = |it: &Dialect| it.u32_at(head, FIRST_TYPE_AT).and_then(Type::from_id).is_some();
    let walks_cleanly = |it: &Dialect| {
        let chunk_len = it.u32_at(head, BANNER_BYTES).map_or(0, u64::from);
        (has_signature || matches!(extension, "DGC" | "DPS"))
            && chunk_len.is_multiple_of(HEADER_BYTES)
            && data.len().checked_sub(HEADER_BYTES).is_some_and(|len| len.is_multiple_of(chunk_len))
            && walk_quietly(data, *it).1.is_empty()
    };
    let by_content =
        dialects.into_iter().find(starts_with_type).or_else(|| dialects.into_iter().find(walks_cleanly));
    by_content.or(has_signature.then_some(dialects[0]))
}

pub struct Archive {
    data: Layer,
    names: Option<Layer>,
    dialect: Dialect,
    /// Whether the node is the name file.
    is_name_half: bool,
    index: OnceLock<Index>,
}

struct Index {
    catalog: Arc<Catalog>,
    entries: Result<Vec<Entry>>,
    problems: Vec<Problem>,
}

impl Archive {
    fn identity(
        type_name: &'static str,
        data: Layer,
        names: Option<Layer>,
        dialect: Dialect,
        is_name_half: bool,
    ) -> Identity {
        let archive = Self { data, names, dialect, is_name_half, index: OnceLock::new() };
        Identity::new(Kind::Container, type_name, archive)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let (mut records, mut problems) = walk_quietly(&self.data, self.dialect);
            let charged = self.data.all().charge_members(records.len()).inspect_err(|_| records = Vec::new());
            let names = self.names.as_ref().map_or_else(|| Ok(Names::default()), names::read);
            let names = names.map_err(|error| problems.push(error.into_problem())).unwrap_or_default();
            let (records, entries) = arrange(records, &names, self.dialect);
            Index {
                catalog: Arc::new(Catalog::new(records, names)),
                entries: charged.map(|()| entries),
                problems,
            }
        })
    }

    fn summarise(&self, r: &mut Reader, cx: &mut Context) {
        let catalog = &self.index().catalog;
        let platform = match self.dialect.endian {
            Endian::Big => "GameCube (big-endian)",
            Endian::Little => "PlayStation 2 (little-endian)",
        };
        cx.fact("Platform", platform);
        cx.fact("Records", catalog.records.len());
        let mut counts = BTreeMap::<_, usize>::new();
        catalog.records.iter().for_each(|it| *counts.entry(it.record.type_name()).or_default() += 1);
        let counts: Vec<_> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
        cx.fact("Types", counts.join(", "));
        let unnamed = catalog.records.iter().filter(|it| catalog.names.get(it.record.id).is_none()).count();
        match &self.names {
            Some(file) => {
                cx.fact("Names", format!("{} in {}", catalog.names.len(), file.name()));
                if unnamed > 0 {
                    let message = format!(
                        "{} lacks the names of {unnamed} records, which go by their ids",
                        file.name()
                    );
                    r.report("chum.names.incomplete", Severity::Note, None, message);
                }
            }
            None => {
                let extension = extensions(self.dialect.endian)[1];
                let message =
                    format!("there is no .{extension} name file beside this one, so records go by their ids");
                r.report("chum.names.missing", Severity::Note, None, message);
            }
        }
    }
}

impl Content for Archive {
    fn is_branch(&self) -> bool {
        true
    }

    fn resolver(&self, place: &dyn Place) -> Option<Box<dyn Any>> {
        Some(Box::new(Resolver::new(self.index().catalog.clone(), place)))
    }

    fn mirrors_sibling(&self) -> bool {
        self.is_name_half
    }

    fn partners(&self, _: &dyn Place) -> Vec<Layer> {
        if self.is_name_half { Some(&self.data) } else { self.names.as_ref() }.into_iter().cloned().collect()
    }

    fn copy_files(&self, name: &str, cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        Ok(with_partners(name, cx.place, self.partners(cx.place)))
    }

    fn write_back(&self, _: &mut Context, patches: &mut Patches) -> Result<()> {
        let Index { catalog, problems, .. } = self.index();
        let payloads: Vec<&Layer> = catalog.records.iter().map(|it| &it.record.bytes).collect();
        if !payloads.iter().any(|payload| patches.is_pending(payload)) {
            return Ok(());
        }
        if let Some(problem) = problems.iter().find(|it| it.severity == Severity::Error) {
            let message = format!("a damaged archive would lose records if it were repacked: {problem}");
            return Err(Error::damaged("edit.rebuild", message));
        }
        patches.replace(&self.data, repacked(&self.data, &payloads, self.dialect.endian, patches)?)
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        self.index().entries.clone()
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        self.summarise(r, cx);
        let scope = Scope::of(cx.place);
        if let Some(names) = self.names.as_ref().filter(|_| self.is_name_half) {
            for problem in &self.index().problems {
                r.report(
                    problem.code,
                    problem.severity,
                    None,
                    format_args!("in {}, {problem}", self.data.name()),
                );
            }
            return name_table::table(r, names, &scope).map(Asset::Table);
        }
        Walk::new(self.dialect, &scope).file(r, &self.data).map(|()| Asset::None)
    }
}

/// Folders follow the `>` paths. A record without a name goes by its id, in a folder for its type.
fn arrange(records: Vec<Header>, names: &Names, dialect: Dialect) -> (Vec<Listed>, Vec<Entry>) {
    let mut tree = Tree::default();
    let has_level = records.iter().any(|record| record.type_id == Type::Node as u32);
    if has_level {
        let entry = Entry::derived(LEVEL, Identity::new(Kind::Scene, "level", Level));
        tree.insert([], Entry { caption: Some("all nodes".to_owned()), ..entry });
    }
    let list = |Header { id, link, type_id, payload }| {
        let full_name: Cow<str> = match names.get(id) {
            Some(name) => name.strip_prefix("DB:>").unwrap_or(name).into(),
            None => format!("{}>{id:08X}", Type::name_of(type_id)).into(),
        };
        let (folders, name) = full_name.rsplit_once('>').unwrap_or(("", &full_name));
        let name = SmolStr::new(name);
        let record = Record { id, link, type_id, bytes: payload.to_layer(name.clone()), dialect }
            .with_fitting_version();
        let entry = Entry::known(name, record.bytes.clone(), record.identity());
        Listed { record, path: tree.insert(folders.split('>'), entry) }
    };
    let listed = records.into_iter().map(list).collect();
    let mut entries = tree.into_entries();
    entries.sort_by_key(|entry| !has_level || entry.name != LEVEL);
    (listed, entries)
}

fn walk_quietly(data: &Layer, dialect: Dialect) -> (Vec<Header>, Vec<Problem>) {
    let (mut r, scope) = (Reader::silent(data), Scope::silent());
    let mut walk = Walk::new(dialect, &scope);
    r.attempt(|r| walk.file(r, data));
    (walk.records, r.finish().problems)
}

/// What the 16 bytes before a payload say.
struct Header {
    id: u32,
    link: u32,
    type_id: u32,
    payload: Span,
}

struct Walk<'a> {
    dialect: Dialect,
    scope: &'a Scope<'a>,
    records: Vec<Header>,
    ids: HashSet<u32>,
}

impl<'a> Walk<'a> {
    fn new(dialect: Dialect, scope: &'a Scope<'a>) -> Self {
        Self { dialect, scope, records: Vec::new(), ids: HashSet::default() }
    }

    fn file(&mut self, r: &mut Reader, data: &Layer) -> Result<()> {
        r.set_endian(self.dialect.endian);
        let chunk_len = r.open(&data.span(0, HEADER_BYTES).clipped(), |r| r.group("header", read_header))?;
        let count = (data.len() - HEADER_BYTES).div_ceil(chunk_len);
        limits::MEMBERS.check(count)?;
        r.group("chunks", |r| {
            for index in 0..count {
                let span = data.span(HEADER_BYTES + index * chunk_len, chunk_len).clipped();
                r.attempt(|r| {
                    r.open(&span, |r| {
                        r.group(index as usize, |r| r.limited(r.remaining(), |r| self.chunk(r, chunk_len)))
                    })
                });
            }
            Ok(())
        })
    }

    fn chunk(&mut self, r: &mut Reader, full_len: u64) -> Result<()> {
        let len = r.remaining() as u64;
        let count = r.u32("record_count")? as usize;
        r.group("records", |r| (0..count).try_for_each(|index| r.group(index, |r| self.record(r))))?;
        r.rest(("junk", "Whatever was in the build tool's memory."));
        if len < full_len {
            r.warn(
                "chum.chunk.cut_short",
                format_args!("the file ends {} bytes before its last chunk does", full_len - len),
            );
        }
        Ok(())
    }

    fn record(&mut self, r: &mut Reader) -> Result<()> {
        limits::MEMBERS.check(self.records.len() as u64)?;
        let room = r.remaining();
        let size = r.u32(("size", "Includes these 16 bytes."))?;
        if size < RECORD_HEADER_BYTES || size as usize > room {
            let message = format!(
                "a record claims {size} bytes, but must have at least 16, and its chunk has {room} left"
            );
            return Err(r.damaged("chum.record.size", message));
        }
        let type_id = self.scope.hash(r, "type")?;
        let id = self.scope.hash(r, ("name", "The hash of the full path. Other records refer to this."))?;
        if !self.ids.insert(id) {
            r.note(
                "chum.record.repeated_id",
                "an earlier record has this id too; references lead to the later one",
            );
        }
        let link = self.scope.hash(r, ("link_name", "The hash of a short name, or the same again."))?;
        let payload = r.ahead().sub(0, (size - RECORD_HEADER_BYTES).into());
        r.skip(Label::from("payload").role(Role::Member), payload.len as usize)?;
        self.records.push(Header { id, link, type_id, payload });
        Ok(())
    }
}

/// Gives the length of a chunk.
fn read_header(r: &mut Reader) -> Result<u64> {
    const SMALLEST_CHUNK: u32 = 4 + RECORD_HEADER_BYTES;
    r.text("banner", BANNER_BYTES)?;
    let chunk_len = r.u32("chunk_size")?;
    if chunk_len < SMALLEST_CHUNK {
        return Err(
            r.damaged("chum.chunk.size", format!("a chunk of {chunk_len} bytes has no room for a record"))
        );
    }
    r.skip("junk", HEADER_BYTES as usize - BANNER_BYTES - 4)?;
    Ok(chunk_len.into())
}
