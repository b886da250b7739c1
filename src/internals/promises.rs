//! What viewers and exporters rely on in any document, however damaged its bytes. A broken promise panics.

use crate::asset::scene::{Form, Scene};
use crate::asset::{Asset, Picture, Provenance, Settings};
use crate::bytes::{Field, Trail, Value};
use crate::jobs::{Interrupted, Progress};
use crate::library::{Coverage, Detail, Document, Node};

/// The program turns its own panics into messages, which must not hide them here.
/// Only the start counts: the rest may quote the input.
pub fn assert_not_internal(message: &str) {
    assert!(!message.starts_with(&Interrupted::Panicked(String::new()).to_string()), "{message}");
}

pub fn assert_usable(document: &Document) {
    assert!(document.problems.iter().all(|problem| problem.code != "internal"), "{:?}", document.problems);
    if let Asset::Scene(scene) = &document.asset {
        assert_drawable(scene);
    }
}

/// `check`, `export` and the window record different amounts, and must still find the same.
pub fn assert_same_at_every_detail(node: &Node, settings: &Settings) {
    let findings = |detail| {
        let document = Document::decode(node, detail, settings, &Progress::default()).ok()?;
        let coverage = (detail != Detail::AssetsOnly).then(|| Coverage::of(node, &document));
        let verdicts: Vec<_> =
            document.remarks.facts.into_iter().map(|it| (it.label, it.value, it.passed)).collect();
        Some((document.problems, verdicts, coverage))
    };
    let [fields, roles, assets] = [Detail::Fields, Detail::Roles, Detail::AssetsOnly].map(findings);
    assert_eq!(fields, roles, "{node:?}");
    assert_eq!(fields.map(|(problems, verdicts, _)| (problems, verdicts, None)), assets, "{node:?}");
}

/// A field's storage gives its value, and storing that value again changes nothing.
pub fn assert_typed(field: &Field) {
    const LONGEST_BYTES: u64 = 256;
    let Some(stored) = (field.span.len <= LONGEST_BYTES).then(|| field.span.read().ok()).flatten() else {
        return;
    };
    let Some(value) = field.storage.decode(&stored).filter(|_| field.value != Value::None) else { return };
    let number_or_text = |value: &Value| value.as_integer().ok_or_else(|| value.to_string());
    assert_eq!(number_or_text(&value), number_or_text(&field.value), "{field:?}");
    let mut again = stored.to_vec();
    assert!(field.storage.encode(&value, &mut again).is_ok() && again == stored, "{field:?}");
}

fn assert_drawable(scene: &Scene) {
    let mut seen = std::collections::HashSet::new();
    for (index, object) in scene.objects.iter().enumerate() {
        assert!(object.world_from_object.is_finite() && object.parent.is_none_or(|parent| parent < index));
        match &object.form {
            Form::Mesh(mesh) if seen.insert(std::sync::Arc::as_ptr(mesh)) => {
                assert!(mesh.vertices.iter().all(|it| it.position.is_finite() && it.uv.is_finite()));
                assert!(mesh.triangles.as_flattened().iter().all(|it| (*it as usize) < mesh.vertices.len()));
                let batched: usize = mesh.batches.iter().map(|batch| batch.triangles.len()).sum();
                assert_eq!(batched, mesh.triangles.len());
            }
            Form::Curve(curve) => {
                assert!(curve.line.is_sorted_by_key(|pose| pose.time));
                assert!(curve.line.iter().all(|pose| pose.position.is_finite()));
            }
            _ => {}
        }
    }
}

/// Pixels, triangles, samples or the like, and how many there are.
pub struct Elements<'a>(&'a dyn Provenance, pub usize);

impl<'a> Elements<'a> {
    pub fn of_picture(picture: &'a Picture) -> Self {
        Self(&*picture.source, picture.pixels.len())
    }

    /// Every sort that an asset has, apart from the pixels of its frames.
    pub fn of(asset: &'a Asset) -> Vec<Self> {
        let mut all = match asset {
            Asset::Scene(scene) => scene.objects.iter().flat_map(|it| Self::of_form(&it.form)).collect(),
            Asset::Palette(palette) => vec![Self(&*palette.source, palette.colours.len())],
            Asset::Timeline(timeline) => vec![Self(&*timeline.source, timeline.slots.len())],
            Asset::Text(text) => vec![Self(&*text.source, text.text.chars().count())],
            _ => Vec::new(),
        };
        all.extend(asset.sound().map(|sound| Self(&*sound.source, sound.len)));
        all
    }

    fn of_form(form: &'a Form) -> Vec<Self> {
        match form {
            Form::Mesh(mesh) => vec![
                Self(&*mesh.triangle_source, mesh.triangles.len()),
                Self(&*mesh.vertex_source, mesh.vertices.len()),
            ],
            Form::Curve(curve) => vec![Self(&*curve.source, curve.points.len())],
            _ => Vec::new(),
        }
    }

    /// The bytes behind an element lead back to it.
    pub fn assert_round_trip(&self, element: usize) {
        if let Some(origin) = (element < self.1).then(|| self.0.origin(element)).flatten() {
            let back = self.0.elements(&Trail::new(origin.focus.clone()));
            assert!(back.contains(element as u64), "{element} at {} leads to {back:?}", origin.focus);
        }
    }
}

/// What a field says of the names below it is so, as far as a sample of its elements shows.
#[cfg(test)]
fn assert_named_as_said(field: &Field) {
    use std::collections::{BTreeSet, HashMap};

    use crate::bytes::Naming;

    fn sample(field: &Field) -> Vec<(usize, Field)> {
        let children = field.children();
        let step = if field.element_count().is_some() { children.len().div_ceil(8).max(1) } else { 1 };
        (0..children.len()).step_by(step).filter_map(|index| Some((index, children.get(index)?))).collect()
    }
    fn names_below(field: &Field) -> BTreeSet<String> {
        let with_own =
            |child: Field| names_below(&child).into_iter().chain(child.name.text().map(Into::into));
        sample(field).into_iter().flat_map(|(_, child)| with_own(child)).collect()
    }
    match field.naming {
        Naming::Varied => {}
        Naming::Numbered => assert_eq!(names_below(field), BTreeSet::new(), "{field:?}"),
        Naming::Alike => {
            let mut by_key = HashMap::new();
            for (index, element) in sample(field).into_iter().filter(|(_, it)| it.has_children()) {
                let names = names_below(&element);
                assert_eq!(
                    *by_key.entry(field.layout.key_of(index)).or_insert(names.clone()),
                    names,
                    "{field:?}"
                );
            }
        }
    }
}

/// Holds a node to every promise, at both ends of each of its lists.
#[cfg(test)]
pub fn inspect(node: &Node) {
    fn expand(field: &Field) {
        assert!(field.span.end() <= field.span.layer.len(), "{field:?}");
        assert_typed(field);
        assert_named_as_said(field);
        let children = field.children();
        let is_shown = |index: &usize| {
            field.storage != crate::bytes::Storage::Array || *index < 12 || index + 2 >= children.len()
        };
        (0..children.len()).filter(is_shown).filter_map(|it| children.get(it)).for_each(|it| expand(&it));
    }

    let document = node.decoded();
    assert_usable(&document);
    document.fields.roots().iter().for_each(|field| expand(&field));
    assert_same_at_every_detail(node, &Settings::new());
    let _ = node.unpacked_bytes().map(|bytes| bytes.map(|it| it.all().read()));
    if let Some(sound) = document.asset.sound() {
        assert_eq!(sound.pcm().unwrap().len(), sound.len);
    }
    let frames = document.asset.raster().map_or(&[][..], |raster| &raster.frames);
    let pictures: Vec<_> =
        frames.iter().take(4).chain(frames.last()).filter_map(|frame| frame.picture().ok()?).collect();
    let others = Elements::of(&document.asset);
    for elements in pictures.iter().map(|it| Elements::of_picture(it)).chain(others.into_iter().take(16)) {
        assert!(elements.0.origin(elements.1).is_none(), "{node:?} has an element past its last");
        elements.assert_round_trip(0);
        elements.assert_round_trip(elements.1.saturating_sub(1));
    }
}
