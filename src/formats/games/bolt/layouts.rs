//! The resource types that are lists of records, and the test that a member fits its type's layout.
//!
//! The layouts are the PC port's. The viewport's is confirmed by CD-i data.

use super::index::{Id, Index, Member};
use super::types::{
    BUTTONS, COLOURS, CYCLE, CYCLES, LOOKS, PALETTE, PICTURE, PLANE, RECTANGLES, SCENE, SPRITES, VIEWPORT,
    type_name,
};
use crate::bytes::{Label, Naming, Reader, Result, Role, Span};
use crate::formats::kit::Resolver;

const NO_REFERENCE: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Slot {
    U8,
    U16,
    I16,
    U32,
    /// A reference to a member of this type.
    To(u8),
    ToAny,
    Bytes(usize),
}

use Slot::{Bytes, I16, To, ToAny, U8, U16, U32};

impl Slot {
    fn size(self) -> usize {
        match self {
            U8 => 1,
            U16 | I16 => 2,
            U32 | To(_) | ToAny => 4,
            Bytes(len) => len,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Layout(&'static [(&'static str, Slot)]);

#[rustfmt::skip]
fn slots(kind: u8) -> Option<&'static [(&'static str, Slot)]> {
    Some(match kind {
        1 => &[("value", U8)],
        2 => &[("value", I16)],
        3 => &[("value", U16)],
        4 => &[("value", U32)],
        6 => &[("member", ToAny)],
        CYCLES => &[
            ("in_use_0", U16), ("in_use_1", U16), ("in_use_2", U16), ("in_use_3", U16),
            ("cycle_0", To(CYCLE)), ("cycle_1", To(CYCLE)), ("cycle_2", To(CYCLE)), ("cycle_3", To(CYCLE)),
        ],
        CYCLE => &[("first", U16), ("last", U16), ("delay_ticks", U8), ("direction", U8)],
        RECTANGLES => &[("edge_0", I16), ("edge_1", I16), ("edge_2", I16), ("edge_3", I16)],
        VIEWPORT => &[
            ("flags", U16), ("parent", To(VIEWPORT)), ("page_count", U16), ("unknown_0x08", Bytes(4)),
            ("x", I16), ("y", I16), ("width", U16), ("height", U16), ("unknown_0x14", Bytes(12)),
            ("current_page", To(PICTURE)), ("unknown_0x24", Bytes(4)),
            ("page_0", To(PICTURE)), ("page_1", To(PICTURE)), ("unknown_0x30", Bytes(4)),
            ("rectangles_0", To(RECTANGLES)), ("rectangles_1", To(RECTANGLES)), ("unknown_0x3c", Bytes(82)),
        ],
        PLANE => &[
            ("picture", To(PICTURE)), ("palette", To(PALETTE)), ("hot_spots", To(PICTURE)),
            ("unknown_0x0c", Bytes(4)),
        ],
        SPRITES => &[("x", I16), ("y", I16), ("picture", To(PICTURE))],
        COLOURS => &[("red", U8), ("green", U8), ("blue", U8)],
        29 => &[("first", U8), ("count", U8), ("colours", To(COLOURS))],
        LOOKS => &[("kind", U16), ("extra", ToAny), ("hovered", ToAny), ("idle", ToAny)],
        BUTTONS => &[
            ("kind", U16), ("left", I16), ("right", I16), ("top", I16), ("bottom", I16), ("plane", U16),
            ("look_count", U16), ("unknown_0x0e", Bytes(2)), ("looks", To(LOOKS)),
        ],
        SCENE => &[
            ("front_plane", To(PLANE)), ("back_plane", To(PLANE)), ("sprite_count", U8), ("padding", Bytes(1)),
            ("sprites", To(SPRITES)), ("unknown_0x0e", Bytes(8)), ("colour_cycles", To(CYCLES)),
            ("button_count", U16), ("buttons", To(BUTTONS)), ("origin_x", I16), ("origin_y", I16),
        ],
        _ => return None,
    })
}

/// The values of one record, by the names of its layout.
#[derive(Clone)]
pub struct Record {
    layout: Layout,
    values: smallvec::SmallVec<[i64; 4]>,
    pub span: Span,
}

impl Record {
    fn value(&self, name: &str) -> Option<i64> {
        self.values.get(self.layout.0.iter().position(|slot| slot.0 == name)?).copied()
    }

    pub fn number(&self, name: &str) -> i32 {
        self.value(name).unwrap_or(0) as i32
    }

    pub fn reference(&self, name: &str) -> Option<Id> {
        target(self.value(name)? as u32)
    }

    /// How the first reference that does not land on a member of its type goes wrong.
    fn misfit(&self, index: &Index) -> Option<String> {
        self.layout.0.iter().zip(&self.values).find_map(|((name, slot), value)| {
            let id = target(*value as u32).filter(|_| matches!(slot, To(_) | ToAny))?;
            match (index.member(id), slot) {
                (None, _) => Some(format!("its {name}, {id}, does not exist")),
                (Some(found), To(wanted)) if found.record.kind != *wanted => {
                    Some(format!("its {name}, {id}, has type {} and not {wanted}", found.record.kind))
                }
                _ => None,
            }
        })
    }
}

/// The low half of a reference is an offset within the member.
fn target(reference: u32) -> Option<Id> {
    let [group, member, ..] = reference.to_be_bytes();
    (reference != NO_REFERENCE).then_some(Id { group, member })
}

impl Layout {
    pub fn of(kind: u8) -> Option<Self> {
        slots(kind).map(Self)
    }

    fn record_size(self) -> usize {
        self.0.iter().map(|(_, slot)| slot.size()).sum()
    }

    pub fn has_references(self) -> bool {
        self.0.iter().any(|(_, slot)| matches!(slot, To(_) | ToAny))
    }

    pub fn fits_size(self, size: u64) -> bool {
        size.is_multiple_of(self.record_size() as u64)
    }

    /// A member's records if it passes the test, or else why it does not.
    ///
    /// Lists of plain numbers can be long and have nothing to test but their size: they give no records.
    pub fn test(self, index: &Index, member: &Member) -> Result<Result<Vec<Record>, String>> {
        // Far more than the few dozen sprites or buttons that fit on a screen.
        const MOST_RECORDS: u64 = 4096;
        let (size, record_size) = (member.record.size, self.record_size() as u64);
        if !self.fits_size(size) {
            return Ok(Err(format!("{size} bytes are no whole number of {record_size}-byte records")));
        }
        if !self.has_references() {
            return Ok(Ok(Vec::new()));
        }
        if size / record_size > MOST_RECORDS {
            return Ok(Err(format!("it would have more than {MOST_RECORDS} records")));
        }
        let records: Vec<Record> =
            index.parse(member, |r| (0..size / record_size).map(|_| self.read_record(r, None)).collect())?;
        Ok(records.iter().find_map(|record| record.misfit(index)).map_or(Ok(records), Err))
    }

    /// Records the fields of a member that has passed the test.
    pub fn read(self, r: &mut Reader, library: &Resolver<Index>) -> Result<()> {
        let (size, links) = (self.record_size(), library.clone());
        let count = r.remaining() / size;
        let read = move |r: &mut Reader| self.read_record(r, Some(&links)).map(drop);
        match count {
            1 => return read(r),
            _ if self.has_references() => r.array("records", count, size, read).map(drop)?,
            _ => r.lazy_array("records", count, size, read).map(drop)?,
        }
        r.last().mark_naming(Naming::Alike);
        Ok(())
    }

    fn read_record(self, r: &mut Reader, links: Option<&Resolver<Index>>) -> Result<Record> {
        let start = r.offset();
        let read = |&(name, slot): &(&'static str, Slot)| {
            let mut label = Label::from(name);
            if name.starts_with("edge") {
                label = label.role(Role::Guess).doc("The order of the edges is not known.");
            }
            Ok(match slot {
                U8 => r.u8(label)?.into(),
                U16 => r.u16(label)?.into(),
                I16 => r.i16(label)?.into(),
                U32 => r.u32(label)?.into(),
                To(_) | ToAny => read_reference(r, label, links)?.into(),
                Bytes(len) => r.skip(label, len).map(|()| 0)?,
            })
        };
        let values = self.0.iter().map(read).collect::<Result<_>>()?;
        Ok(Record { layout: self, values, span: r.since(start) })
    }
}

fn read_reference(r: &mut Reader, label: Label, links: Option<&Resolver<Index>>) -> Result<u32> {
    let reference = r.hex::<u32>(label.doc("A member's id, then an offset in it."))?;
    let member = links.and_then(|library| library.link(r, target(reference)?));
    r.last()
        .means(|| member.map_or("none".to_owned(), |it| format!("{} {}", type_name(it.record.kind), it.id)));
    Ok(reference)
}

impl Index {
    /// The records of a member, if it is of this type and passes its test.
    pub fn records(&self, id: Option<Id>, kind: u8) -> Vec<Record> {
        let member = id.and_then(|id| self.member(id)).filter(|member| member.record.kind == kind);
        member.and_then(|member| Layout::of(kind)?.test(self, member).ok()?.ok()).unwrap_or_default()
    }

    pub fn record(&self, id: Option<Id>, kind: u8) -> Option<Record> {
        self.records(id, kind).into_iter().next()
    }
}
