//! Assembling a scene from parts, of which any may be missing or damaged.

use crate::bytes::cache::Weigh;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use glam::Mat4;

use crate::asset::Scene;
use crate::asset::scene::{Form, Object, Up};
use crate::bytes::{Code, Error, ErrorKind, Layer, Reader, Result, Severity, Span, limits};

/// Why a part is not drawn as it should be, and the field that asked for it.
#[derive(Clone)]
pub struct MissingPart {
    pub reason: String,
    pub field: Span,
}

/// By message, so that a part is reported once however often it is placed.
type Problems = BTreeMap<String, (Code, Severity, Option<Span>)>;

/// A scene, and what had to be left out of it.
pub struct SceneBuilder {
    scene: Scene,
    /// The bytes of the node that is being decoded. Its problems point only into those.
    own_bytes: Option<Layer>,
    /// Objects asked for, whether or not they could be added.
    attempts: u64,
    problems: Problems,
}

/// A finished part that several scenes [include](SceneBuilder::include).
pub struct SharedPart {
    scene: Arc<Scene>,
    attempts: u64,
    problems: Problems,
}

impl Weigh for SharedPart {
    fn weight(&self) -> usize {
        self.scene.objects.len() * size_of::<Object>()
    }
}

impl SceneBuilder {
    pub fn new(up: Up, own_bytes: Option<&Layer>) -> Self {
        Self { scene: Scene::new(up), own_bytes: own_bytes.cloned(), attempts: 0, problems: BTreeMap::new() }
    }

    pub fn finish(self, r: &mut Reader) -> Scene {
        for (message, (code, severity, span)) in self.problems {
            r.report(code, severity, span, message);
        }
        self.scene
    }

    pub fn share(self) -> SharedPart {
        SharedPart { scene: Arc::new(self.scene), attempts: self.attempts, problems: self.problems }
    }

    pub fn include(&mut self, part: &SharedPart) -> Result<()> {
        self.attempts += part.attempts;
        limits::SCENE_OBJECTS.check(self.attempts)?;
        for (message, (code, severity, field)) in &part.problems {
            self.report(code, *severity, field.as_ref(), message);
        }
        self.scene.include(&part.scene)
    }

    /// Adds an object. One that is nowhere keeps its place in the hierarchy, but shows nothing.
    #[inline]
    pub fn add(&mut self, mut object: Object) -> Result<usize> {
        self.attempt()?;
        if !object.world_from_object.is_finite() {
            let field = object.origin.as_ref().map(|origin| &origin.focus).filter(|span| self.owns(span));
            let severity = if field.is_some() { Severity::Error } else { Severity::Warning };
            self.report(
                "scene.place.not_finite",
                severity,
                field,
                format!("{} is left out, because its place is not a finite number", object.name),
            );
            (object.world_from_object, object.form) = (Mat4::IDENTITY, Form::Empty);
        }
        self.scene.add(object)
    }

    /// Counts work towards the limit on objects, even if no object comes of it.
    pub fn attempt(&mut self) -> Result<()> {
        self.attempts += 1;
        limits::SCENE_OBJECTS.check(self.attempts)
    }

    /// A failure costs only the part that failed. That part's own node reports damage in full.
    pub fn keep<T>(
        &mut self,
        result: Result<T>,
        field: Option<&Span>,
        word: impl FnOnce(&Error) -> String,
    ) -> Option<T> {
        let report = |error: Error| {
            let severity = match error.kind() {
                ErrorKind::Unsupported => Severity::Note,
                ErrorKind::Limit => Severity::Error,
                _ => Severity::Warning,
            };
            let message = word(&error);
            let code =
                if severity == Severity::Error { error.into_problem().code } else { "scene.part.left_out" };
            self.report(code, severity, field, message);
        };
        result.map_err(report).ok()
    }

    pub fn report_missing(&mut self, parts: &[MissingPart]) {
        parts.iter().for_each(|part| {
            self.report("scene.part.missing", Severity::Warning, Some(&part.field), &part.reason);
        });
    }

    pub fn report(&mut self, code: Code, severity: Severity, field: Option<&Span>, message: impl Display) {
        let field = field.filter(|field| self.owns(field)).cloned();
        self.problems.entry(message.to_string()).or_insert((code, severity, field));
    }

    fn owns(&self, span: &Span) -> bool {
        self.own_bytes.as_ref().is_some_and(|own| span.layer.is_within(own))
    }
}

impl Deref for SceneBuilder {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl DerefMut for SceneBuilder {
    fn deref_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }
}
