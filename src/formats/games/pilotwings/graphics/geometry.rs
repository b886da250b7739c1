//! What models and terrain cells share: vertices, and batches of commands that draw from a cache of them.

use std::ops::Range;
use std::sync::OnceLock;

use glam::{Vec2, Vec3};

use crate::asset::scene::Bounds;
use crate::bytes::cache::Weigh;
use crate::bytes::{
    ElementLayout, Error, Hex, Naming, Problem, Reader, Result, Rgba8, Severity, Span, Storage, Stored,
    Value, Values, record,
};
use crate::formats::games::pilotwings::game::{Game, Handle};

pub const TRIANGLE_COMMAND_BYTES: usize = 2;
const LOAD_COMMAND_BYTES: usize = 3;
const CACHE_SLOTS: usize = 16;
const USUAL_TRIANGLES: usize = 4096;
const IS_TRIANGLE: u16 = 0x4000;
const FIRST_VERTEX: u16 = 0x3FFF;

/// How a batch is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State(pub u32);

impl State {
    const SMOOTH: u32 = 0x0002_0000;
    pub const CULL_FRONT: u32 = 0x0008_0000;
    pub const CULL_BACK: u32 = 0x0010_0000;
    pub const DEPTH_TEST: u32 = 0x0020_0000;
    pub const ANTIALIAS: u32 = 0x0040_0000;
    pub const ALPHA: u32 = 0x0080_0000;
    pub const DECAL: u32 = 0x0100_0000;
    pub const MULTIPASS: u32 = 0x0200_0000;
    pub const BLEND: u32 = 0x0400_0000;
    pub const REFLECTION: u32 = 0x0800_0000;

    const FLAGS: [(&str, u32); 12] = [
        ("smooth", Self::SMOOTH),
        ("cull_front", Self::CULL_FRONT),
        ("cull_back", Self::CULL_BACK),
        ("depth_test", Self::DEPTH_TEST),
        ("antialias", Self::ANTIALIAS),
        ("alpha", Self::ALPHA),
        ("decal", Self::DECAL),
        ("multipass", Self::MULTIPASS),
        ("blend", Self::BLEND),
        ("reflection", Self::REFLECTION),
        ("special_blend", 0x1000_0000),
        ("fog", 0x8000_0000),
    ];

    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }

    /// Whether it has exactly the bits of surf, fountains and thermals, whose combiner fog replaces.
    pub fn is_plainly_translucent(self) -> bool {
        let wanted = Self::ALPHA | Self::ANTIALIAS | Self::DEPTH_TEST;
        self.0 & (wanted | Self::DECAL) == wanted
    }

    pub fn texture(self) -> Option<u16> {
        texture_index(self.0 as u16)
    }

    fn read(r: &mut Reader, game: &Game) -> Result<Self> {
        let state = Self(r.hex::<u32>(("state", "The texture and how the triangles are drawn."))?);
        if let Some(texture) = state.texture() {
            game.link(r, *b"UVTX", texture);
            r.last().bits("texture", 0xFFF);
        }
        for (name, flag) in Self::FLAGS.into_iter().filter(|(_, flag)| state.has(*flag)) {
            r.last().flag(name, flag.into());
        }
        Ok(state)
    }
}

/// The low twelve bits, whose two highest values mean "none".
pub fn texture_index(word: u16) -> Option<u16> {
    Some(word & 0xFFF).filter(|index| *index < 0xFFE)
}

record! {
    #[derive(Default)]
    pub struct Position {
        x: i16,
        y: i16,
        z: i16,
    }
}

record! {
    #[derive(Default)]
    pub struct Texel {
        s: i16,
        t: i16,
    }
}

record! {
    #[derive(Default)]
    pub struct StoredVertex {
        position: Position,
        /// With 0, dusk and night change the colour three times as much.
        flag: u16,
        /// In 1/32 of a texel.
        texel: Texel,
        /// In a reflecting batch, the first three are a signed normal.
        colour: Rgba8,
    }
}

impl StoredVertex {
    #[inline]
    pub fn position(self) -> Vec3 {
        Vec3::new(self.position.x.into(), self.position.y.into(), self.position.z.into())
    }

    /// In whole texels.
    #[inline]
    pub fn texel(self) -> Vec2 {
        Vec2::new(self.texel.s.into(), self.texel.t.into()) / 32.0
    }
}

record! {
    struct Corners {
        a: u16,
        b: u16,
        c: u16,
    }
}

record! {
    struct MaskedCorners {
        vertices: Corners,
        /// Which sixteenths of the cell it touches, the top bit being the lowest x and y.
        area_mask: Hex<u16>,
    }
}

#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [u16; 3],
    /// Where its command or record starts.
    pub offset: u32,
}

#[derive(Clone)]
pub struct Batch {
    pub state: State,
    pub state_field: Span,
    pub triangles: Range<usize>,
}

/// The vertices of one file and every triangle that it draws, in stored order.
pub struct Geometry {
    pub owner: Handle,
    pub vertices: Values<StoredVertex>,
    pub triangles: Vec<Triangle>,
    pub collision: Vec<Triangle>,
    /// A load replaces only the slots that it names, and later batches rely on the rest.
    slots: [Option<u16>; CACHE_SLOTS],
    /// How much the time of day recolours the vertices.
    pub tint_weight: f32,
    /// By slot, the last load that put a vertex from past the array there. The game does not check for
    /// that, and it does no harm until a triangle uses the slot.
    overruns: Box<[Option<Error>; CACHE_SLOTS]>,
    bounds: OnceLock<Option<Bounds>>,
}

impl Geometry {
    pub fn read_vertices(r: &mut Reader, count: u16, owner: &Handle) -> Result<Self> {
        Ok(Self {
            owner: owner.clone(),
            vertices: r.values("vertices", count.into())?,
            triangles: Vec::new(),
            collision: Vec::new(),
            slots: [None; CACHE_SLOTS],
            tint_weight: 0.0,
            overruns: Box::default(),
            bounds: OnceLock::new(),
        })
    }

    pub fn vertex_count(&self) -> usize {
        self.vertices.len()
    }

    /// Triangles hold only indices that are in range.
    #[inline]
    pub fn vertex(&self, index: u16) -> StoredVertex {
        self.vertices.get(index.into()).unwrap_or_default()
    }

    /// Around every triangle that is drawn, once all have been read.
    pub fn bounds(&self) -> Option<Bounds> {
        *self.bounds.get_or_init(|| {
            let mut is_drawn = vec![false; self.vertex_count()];
            self.triangles.iter().flat_map(|it| it.corners).for_each(|it| is_drawn[usize::from(it)] = true);
            let drawn = self.vertices.iter().zip(is_drawn).filter(|(_, is_drawn)| *is_drawn);
            Bounds::around(drawn.map(|(vertex, _)| vertex.position()))
        })
    }

    pub fn vertex_range(&self, index: u16) -> Range<u64> {
        self.vertices.span_of(index.into()).range()
    }

    /// Reads a batch into the current group.
    pub fn read_batch(&mut self, r: &mut Reader, game: &Game) -> Result<Batch> {
        let state = State::read(r, game)?;
        let state_field = r.last_span();
        r.u16(("vertices_loaded", "Summed over the commands; only a statistic."))?;
        let promised = usize::from(r.u16("triangle_count")?);
        let count_field = r.last_span();
        let command_count = usize::from(r.u16("command_count")?);

        let first = self.triangles.len();
        // The batches that follow are nearly all commands too.
        self.triangles
            .reserve((r.remaining() / TRIANGLE_COMMAND_BYTES).min(USUAL_TRIANGLES.saturating_sub(first)));
        let (mut len, mut overruns) = (0, Vec::new());
        let outcome = self.run(r.peek(), &r.ahead(), command_count, &mut len, &mut overruns);
        for Problem { span, message, .. } in overruns.into_iter().map(Error::into_problem) {
            let message = format!("{message}; that is harmless unless it is drawn");
            r.report("pw64.batch.unused_overrun", Severity::Note, span, message);
        }
        r.lazy("commands", len, read_commands)?;
        r.last().mark_layout(ElementLayout::Dense).mark_naming(Naming::Numbered);
        outcome?;
        let drawn = self.triangles.len() - first;
        if drawn != promised {
            let message = format!("the batch promises {promised} triangles, but its commands draw {drawn}");
            r.report("pw64.batch.triangle_count", Severity::Error, Some(count_field), message);
        }
        Ok(Batch { state, state_field, triangles: first..self.triangles.len() })
    }

    /// Runs `count` commands from the start of `stored`, which lies at `span`. `len` counts their bytes.
    fn run(
        &mut self,
        stored: &[u8],
        span: &Span,
        count: usize,
        len: &mut usize,
        overruns: &mut Vec<Error>,
    ) -> Result<()> {
        let mut rest = stored;
        let outcome = (0..count).try_for_each(|index| {
            let (command, at) = (Command::at(rest), (stored.len() - rest.len()) as u64);
            let size = command.map_or(0, Command::len);
            rest = &rest[size..];
            let fault = move |reason: String| command_fault(index, span.sub(at, size as u64), &reason);
            match command {
                Some(Command::Triangle(slots)) => match slots.map(|slot| self.slots[slot]) {
                    [Some(a), Some(b), Some(c)] => {
                        self.triangles
                            .push(Triangle { corners: [a, b, c], offset: (span.start + at) as u32 });
                    }
                    _ => return Err(self.why_not_drawn(slots, fault)),
                },
                Some(Command::Load { first_vertex, count, first_slot }) => {
                    overruns.extend(self.load(first_vertex, first_slot..first_slot + count, fault)?);
                }
                None => return Err(fault("lies past the end of the data".to_owned())),
            }
            Ok(())
        });
        *len = stored.len() - rest.len();
        outcome
    }

    #[cold]
    fn why_not_drawn(&self, slots: [usize; 3], fault: impl Fn(String) -> Error) -> Error {
        let mut empty = slots.into_iter().filter(|slot| self.slots[*slot].is_none());
        let overrun = empty.clone().find_map(|slot| self.overruns[slot].clone());
        let slot = empty.next().unwrap_or_default();
        overrun.unwrap_or_else(|| fault(format!("draws from slot {slot}, which was never loaded")))
    }

    /// A load that runs past the vertices leaves those slots empty, and gives the error for drawing from one.
    #[inline]
    fn load(
        &mut self,
        first: u16,
        slots: Range<usize>,
        fault: impl Fn(String) -> Error,
    ) -> Result<Option<Error>> {
        let (count, available) = (slots.len(), self.vertex_count());
        if slots.end > CACHE_SLOTS {
            return Err(fault(format!("loads {count} vertices at slot {} of {CACHE_SLOTS}", slots.start)));
        }
        let present = available.saturating_sub(first.into()).min(count);
        self.slots[slots.clone()].iter_mut().zip(first..).for_each(|(slot, vertex)| *slot = Some(vertex));
        if present == count {
            return Ok(None);
        }
        let last = usize::from(first) + count - 1;
        let overrun = fault(format!("loads vertex {last}, but there are {available}"));
        for slot in slots.skip(present) {
            (self.slots[slot], self.overruns[slot]) = (None, Some(overrun.clone()));
        }
        Ok(Some(overrun))
    }

    /// Records of three vertex indices and, if `has_mask`, an area mask. Damaged ones become degenerate,
    /// so that the others keep their numbers.
    pub fn read_collision(&mut self, r: &mut Reader, count: u16, has_mask: bool) -> Result<()> {
        fn triangles<T: Stored>(
            r: &mut Reader,
            count: u16,
            corners: impl Fn(T) -> Corners,
        ) -> Result<Vec<Triangle>> {
            let stored = r.values::<T>("collision_triangles", count.into())?;
            let start = stored.span.start as usize;
            let triangle = |(index, Corners { a, b, c })| Triangle {
                corners: [a, b, c],
                offset: (start + index * T::BYTES) as u32,
            };
            Ok(stored.iter().map(corners).enumerate().map(triangle).collect())
        }
        self.collision = if has_mask {
            triangles(r, count, |it: MaskedCorners| it.vertices)?
        } else {
            triangles(r, count, |it| it)?
        };
        let available = self.vertex_count();
        for Triangle { corners, offset } in &mut self.collision {
            if let Some(bad) = corners.iter().find(|corner| usize::from(**corner) >= available) {
                let message = format!("a collision triangle uses vertex {bad}, but there are {available}");
                r.report(
                    "pw64.collision.vertex",
                    Severity::Error,
                    Some(r.layer().span((*offset).into(), 6)),
                    message,
                );
                *corners = [0; 3];
            }
        }
        if available == 0 {
            self.collision.clear();
        }
        Ok(())
    }
}

#[cold]
fn command_fault(index: usize, span: Span, reason: &str) -> Error {
    Error::damaged("pw64.batch.command", format!("command {index} {reason}")).at(span)
}

impl Weigh for Geometry {
    fn weight(&self) -> usize {
        self.vertices.span.layer.len() as usize + self.triangles.weight() + self.collision.weight()
    }
}

pub fn read_area_mask(r: &mut Reader) -> Result<()> {
    r.hex::<u16>((
        "area_mask",
        "Which sixteenths of the cell it touches, the top bit being the lowest x and y.",
    ))?;
    Ok(())
}

#[derive(Clone, Copy)]
enum Command {
    Triangle([usize; 3]),
    Load { first_vertex: u16, count: usize, first_slot: usize },
}

impl Command {
    #[inline]
    fn at(bytes: &[u8]) -> Option<Self> {
        let word = u16::from_be_bytes(*bytes.first_chunk()?);
        if word & IS_TRIANGLE != 0 {
            return Some(Self::Triangle(std::array::from_fn(|at| usize::from(word >> (8 - 4 * at) & 15))));
        }
        let slots = usize::from(*bytes.get(2)?);
        Some(Self::Load {
            first_vertex: word & FIRST_VERTEX,
            count: (slots >> 4) + 1,
            first_slot: slots & 15,
        })
    }

    fn len(self) -> usize {
        match self {
            Self::Triangle(_) => TRIANGLE_COMMAND_BYTES,
            Self::Load { .. } => LOAD_COMMAND_BYTES,
        }
    }
}

fn read_commands(r: &mut Reader) -> Result<()> {
    let mut index = 0;
    while let Some(command) = Command::at(r.peek()) {
        let stored = r.peek()[..command.len()].iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
        r.decoded(index, command.len(), Storage::Custom("command"), Value::Hex(stored))?;
        r.last().means(|| match command {
            Command::Triangle([a, b, c]) => format!("triangle of slots {a}, {b}, {c}"),
            Command::Load { first_vertex, count, first_slot } => {
                format!("load {count} from vertex {first_vertex} at slot {first_slot}")
            }
        });
        index += 1;
    }
    Ok(())
}
