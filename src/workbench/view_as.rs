//! Any bytes read as points, sound or records: plain assets that keep their link to the bytes.
//!
//! Pictures come from [`catalogue`](crate::codec::catalogue).

use std::sync::Arc;

use glam::{Mat4, Vec3};

use crate::asset::scene::{Curve, CurvePoint, Object, Pose, Purpose, Up};
use crate::asset::{Asset, PerElement, Row, Scene, Table, scene};
use crate::bytes::{Error, Result, Scalar, Span, Value};
use crate::codec::catalogue::{Compression, Pcm, PictureLayout, SoundCoding, start_of};
use crate::library::Node;

/// A preview takes no more of a longer selection, so that it keeps up with a slider.
pub const MOST_ELEMENTS: u64 = 50_000;
const MOST_COLUMNS: usize = 64;
const MOST_BYTES: u64 = 32 << 20;

/// The start of `span`: as much as `count` elements take.
fn first(span: &Span, count: u64, stride: usize) -> Span {
    span.sub(0, span.len.min(count.saturating_mul(stride as u64)).min(MOST_BYTES))
}

fn too_short(what: &str, needed: usize, span: &Span) -> Error {
    Error::usage(format!("one {what} takes {needed} bytes, and the selection has {}", span.len))
}

/// Three coordinates at the start of each record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Points {
    pub scalar: Scalar,
    pub stride: usize,
    pub is_path: bool,
    pub up: Up,
}

impl Points {
    /// Points that are not finite or absurdly far are left out, or one would hide all the others.
    pub fn scene(self, span: &Span) -> Result<Scene> {
        const FARTHEST: f32 = 1e10;
        const COLOUR: [u8; 4] = [255, 170, 40, 255];
        let (size, stride) = (self.scalar.size(), self.stride.max(1));
        let bytes = first(span, MOST_ELEMENTS, stride).read()?;
        let position_at = |offset: usize| {
            let axis =
                |axis: usize| Some(self.scalar.read(bytes.get(offset + axis * size..)?)?.as_f64()? as f32);
            Some(Vec3::new(axis(0)?, axis(1)?, axis(2)?))
                .filter(|it| it.is_finite() && it.abs().max_element() < FARTHEST)
        };
        if bytes.len() < 3 * size {
            return Err(too_short("point", 3 * size, span));
        }
        let found = (0..bytes.len())
            .step_by(stride)
            .filter_map(|it| Some((span.start + it as u64, position_at(it)?)));
        let (starts, positions): (Vec<u64>, Vec<Vec3>) = found.unzip();
        if positions.is_empty() {
            return Err(Error::usage(format!("read as {}, these bytes give no usable point", self.scalar)));
        }
        let poses = positions.iter().enumerate().map(|(index, it)| Pose {
            time: index as f32,
            position: *it,
            rotation: None,
        });
        let curve = Curve {
            colour: COLOUR,
            points: poses.clone().map(|pose| CurvePoint { pose, handle_of: None, angles: None }).collect(),
            line: poses.filter(|_| self.is_path).collect(),
            source: Arc::new(PerElement {
                layer: span.layer.clone(),
                count: starts.len(),
                locate: move |index: usize| std::iter::once(starts[index]..starts[index] + 3 * size as u64),
                describe: |_, origin| origin,
            }),
            time_unit: "points".into(),
            time_per_second: 10.0,
        };
        let mut scene = Scene::new(self.up);
        let group = scene.group("Points", Purpose::Content);
        scene.add(Object::new("points", group, Mat4::IDENTITY, scene::Form::Curve(Arc::new(curve))))?;
        Ok(scene)
    }
}

/// Records of one size. The last type repeats until the record is full.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Records {
    /// Types, each with an optional name: `id:u16be flags:u16be f32be`.
    pub layout: String,
    pub stride: usize,
}

impl Records {
    /// Each column's heading, offset and type.
    pub fn columns(&self) -> Result<Vec<(String, usize, Scalar)>> {
        let words = self.layout.split([' ', ',']).filter(|word| !word.is_empty());
        let named = words.map(|word| word.split_once(':').unwrap_or(("", word)));
        let given: Vec<(&str, Scalar)> =
            named.map(|(name, scalar)| Ok((name, scalar.parse()?))).collect::<Result<_>>()?;
        let last = given.last().map_or(Scalar::U8, |(_, scalar)| *scalar);
        let (mut columns, mut offset) = (Vec::new(), 0);
        for (name, scalar) in given.into_iter().chain(std::iter::repeat(("", last))).take(MOST_COLUMNS) {
            if offset + scalar.size() > self.stride {
                break;
            }
            columns.push((
                if name.is_empty() { format!("+{offset:#X}") } else { name.to_owned() },
                offset,
                scalar,
            ));
            offset += scalar.size();
        }
        if columns.is_empty() {
            return Err(Error::usage(format!(
                "a record of {} bytes cannot hold the first type",
                self.stride
            )));
        }
        Ok(columns)
    }

    pub fn table(&self, span: &Span) -> Result<Table> {
        let columns = self.columns()?;
        let bytes =
            first(span, MOST_ELEMENTS.min(16 * MOST_ELEMENTS / columns.len() as u64), self.stride).read()?;
        let rows = bytes.chunks(self.stride).enumerate().map(|(index, record)| {
            let span = span.sub((index * self.stride) as u64, record.len() as u64);
            let values = columns.iter().map(|(_, offset, scalar)| scalar.read(record.get(*offset..)?));
            let cells =
                [Value::Hex(span.start)].into_iter().chain(values.map(Option::unwrap_or_default)).collect();
            Row { cells, span: Some(span), ..Row::default() }
        });
        let headings: Vec<&str> =
            ["offset"].into_iter().chain(columns.iter().map(|it| it.0.as_str())).collect();
        Ok(Table::new(&headings, rows))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Picture,
    Points,
    Sound,
    Records,
}

/// Every choice, so that each form keeps its own while another is tried.
#[derive(Clone, PartialEq)]
pub struct Reading {
    pub form: Form,
    pub compression: Option<Compression>,
    pub skip: u64,
    pub picture: PictureLayout,
    /// The node that a stored palette lies in.
    pub palette_node: Option<Node>,
    pub points: Points,
    /// With none, the samples are plain.
    pub sound_coding: Option<SoundCoding>,
    pub pcm: Pcm,
    pub records: Records,
}

impl Default for Reading {
    fn default() -> Self {
        Self {
            form: Form::Picture,
            compression: None,
            skip: 0,
            picture: PictureLayout::default(),
            palette_node: None,
            points: Points { scalar: Scalar::F32BE, stride: 12, is_path: false, up: Up::Y },
            sound_coding: None,
            pcm: Pcm { scalar: Scalar::I16BE, rate: 22_050, channels: 1 },
            records: Records { layout: "u16be".to_owned(), stride: 16 },
        }
    }
}

impl Reading {
    /// What is read of `stored`, after unpacking and skipping.
    pub fn bytes(&self, stored: &Span) -> Result<Span> {
        let unpacked = self.compression.map(|compression| compression.unpack(stored)).transpose()?;
        Ok(unpacked.map_or_else(|| stored.clone(), |layer| layer.all()).after(self.skip))
    }

    /// How far to skip without shifting the columns.
    pub fn step(&self) -> u64 {
        const WHOLE_BLOCKS: u64 = 1152;
        match self.form {
            Form::Picture => self.picture.row_bytes().map_or(1, |bytes| bytes + self.picture.row_padding),
            Form::Points => self.points.stride.max(1) as u64,
            Form::Records => self.records.stride.max(1) as u64,
            Form::Sound => WHOLE_BLOCKS,
        }
    }

    pub fn asset(&self, stored: &Span) -> Result<Asset> {
        let span = self.bytes(stored)?;
        Ok(match (self.form, self.sound_coding) {
            (Form::Picture, _) => Asset::Image(self.picture.raster(&span)?),
            (Form::Points, _) => Asset::Scene(self.points.scene(&span)?),
            (Form::Sound, Some(coding)) => Asset::Sound(coding.sound(&start_of(&span), self.pcm.rate)?),
            (Form::Sound, None) => Asset::Sound(self.pcm.sound(&start_of(&span))?),
            (Form::Records, _) => Asset::Table(self.records.table(&span)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Layer;

    fn span_of(bytes: impl IntoIterator<Item = u8>) -> Span {
        Layer::of_bytes("data", [0xEE; 4].into_iter().chain(bytes).collect::<Vec<_>>()).all().after(4)
    }

    #[test]
    fn points_keep_their_bytes_when_one_is_left_out() {
        let floats = [1.0, 2.0, 3.0, 0.0, f32::NAN, 0.0, 0.0, 0.0, 4.0, 5.0, 6.0];
        let span = span_of(floats.into_iter().flat_map(f32::to_be_bytes));
        let scene =
            Points { scalar: Scalar::F32BE, stride: 16, is_path: true, up: Up::Y }.scene(&span).unwrap();
        let scene::Form::Curve(curve) = &scene.objects[0].form else { panic!("no curve") };
        let positions: Vec<_> = curve.line.iter().map(|pose| pose.position.to_array()).collect();
        assert_eq!(positions, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
        assert_eq!(scene.point_origin(1).unwrap().focus.range(), 36..48);
    }

    #[test]
    fn samples_are_scaled_to_sixteen_bits() {
        let span = span_of([0x80, 0xFF, 0x00, 0x40, 0x01]);
        let sound = |scalar| Pcm { scalar, rate: 8000, channels: 2 }.sound(&span).unwrap();
        assert_eq!(sound(Scalar::U8).pcm().unwrap(), [0, 0x7F00, -0x8000, -0x4000]);
        assert_eq!(sound(Scalar::I16BE).pcm().unwrap(), [-0x7F01, 0x40]);
        assert_eq!(sound(Scalar::U8).source.origin(1).unwrap().focus.range(), 6..8);
    }

    #[test]
    fn the_last_type_fills_a_record() {
        let table = Records { layout: "id:u8 i16le".into(), stride: 6 }.table(&span_of(1..=8)).unwrap();
        assert_eq!(table.columns, ["offset", "id", "+0x1", "+0x3"]);
        assert_eq!(table.rows[0].cells, [Value::Hex(4), 1.into(), 0x0302.into(), 0x0504.into()]);
        assert_eq!(table.rows[1].cells, [Value::Hex(10), 7.into(), Value::None, Value::None]);
        assert!(Records { layout: "u9".into(), stride: 6 }.table(&span_of(1..=8)).is_err());
    }
}
