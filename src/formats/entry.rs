//! What a format says about a node before it is decoded.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{Context, Place};
use crate::asset::{Asset, Kind, NewPicture};
use crate::bytes::{Error, Field, Layer, Patches, Reader, Result};

/// How to list and decode one node. Both may be called again at any time, from any thread.
pub trait Content: Any + Send + Sync {
    /// Whether [`Content::children`] is worth asking.
    fn is_branch(&self) -> bool {
        false
    }

    /// Whether a sibling lists the same children, as the other half of a pair of files does. A walk of
    /// the folder then goes through them once.
    fn mirrors_sibling(&self) -> bool {
        false
    }

    /// The bytes of the files beside it that are parts of it, as a cue sheet's tracks are. A walk of the
    /// folder names those files, but neither decodes nor enters them.
    fn companions(&self, _place: &dyn Place) -> Vec<Layer> {
        Vec::new()
    }

    /// The `Resolver` for references from this node and from those below it, if it has one.
    fn resolver(&self, _place: &dyn Place) -> Option<Box<dyn Any>> {
        None
    }

    /// The files that a dump database lists for it, by name. With none, its own bytes are hashed.
    fn dump_files(&self, _cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        Ok(Vec::new())
    }

    /// The node's bytes with their compression undone, if they are stored with any.
    fn unpacked(&self) -> Result<Option<Layer>> {
        Ok(None)
    }

    /// Lists the children, without scanning more than it must. The library remembers the answer.
    ///
    /// List whatever can be read. Damage is for [`Content::decode`] to report.
    fn children(&self, _cx: &mut Context) -> Result<Vec<Entry>> {
        Ok(Vec::new())
    }

    /// Reads the node's own fields and its asset. After an error, the fields so far are kept.
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset>;

    /// Stores typed text in a field that only the format can encode. False if it cannot.
    fn store_value(&self, _field: &Field, _text: &str, _patches: &mut Patches) -> Result<bool> {
        Ok(false)
    }

    /// Encodes a picture over one of the asset's frames. False if the format has no encoder.
    fn store_picture(&self, _new: &NewPicture, _cx: &mut Context, _patches: &mut Patches) -> Result<bool> {
        Ok(false)
    }

    /// What the node's own bytes must be for [`Content::unpacked`] to give `bytes`, where that is no one layer.
    fn repacked(&self, _bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// For saving: stores the [pending](Patches::is_pending) changes of its members and inner layers, and
    /// mends its sizes, offsets and checksums. The nodes below it have had their turn. Facts are shown to the user.
    ///
    /// It is called again on the result until it changes nothing, so checksums can wait for a second round.
    fn write_back(&self, _cx: &mut Context, _patches: &mut Patches) -> Result<()> {
        Ok(())
    }

    /// The files beside it that a copy needs too.
    fn partners(&self, place: &dyn Place) -> Vec<Layer> {
        self.companions(place)
    }

    /// The extension of an edited copy, if that has to be in another container.
    fn converts_to(&self, _cx: &mut Context) -> Option<&'static str> {
        None
    }

    /// The files of a copy that is called `name`, that one first. With none, the copy is the node's bytes.
    fn copy_files(&self, _name: &str, _cx: &mut Context) -> Result<Vec<(String, Layer)>> {
        Ok(Vec::new())
    }
}

/// Makes an archive of a folder. It is an [extension](super::Registry::extend).
pub struct Packer {
    /// Of the archive, in lower case.
    pub extension: &'static str,
    pub pack: Pack,
}

/// Takes each file's path in the folder, with `/` between names.
type Pack = fn(&[(String, Layer)]) -> Result<Vec<u8>>;

/// What a node is.
#[derive(Clone)]
pub struct Identity {
    pub kind: Kind,
    /// The format's own word for it: `TGR`, `UVMD`, `animation`. It is borrowed unless a file supplied it.
    pub type_name: Cow<'static, str>,
    pub content: Arc<dyn Content>,
}

impl Identity {
    pub fn new(kind: Kind, type_name: impl Into<Cow<'static, str>>, content: impl Content) -> Self {
        Self { kind, type_name: type_name.into(), content: Arc::new(content) }
    }

    pub fn unknown() -> Self {
        Self::new(Kind::Data, "unknown", Opaque)
    }

    /// A node that can only say what is wrong with it.
    pub fn failed(error: Error) -> Self {
        Self::new(Kind::Data, "unreadable", Failed(error))
    }

    /// An archive that is recognised but cannot be read. The error should say what to do about it.
    pub fn unreadable_archive(type_name: impl Into<Cow<'static, str>>, error: Error) -> Self {
        Self::new(Kind::Container, type_name, Failed(error))
    }

    /// What is wrong with a node that [failed](Identity::failed).
    pub fn failure(&self) -> Option<&Error> {
        (&*self.content as &dyn Any).downcast_ref().map(|Failed(error)| error)
    }

    pub fn folder(children: Vec<Entry>) -> Self {
        Self::new(Kind::Container, "folder", Folder(children))
    }
}

/// A child, as its parent lists it.
#[derive(Clone)]
pub struct Entry {
    /// Its segment of the address.
    pub name: SmolStr,
    /// Shown beside the name: a mission's title.
    pub caption: Option<String>,
    /// What `cat` prints and offsets count in. Fields may lie here and in layers made from it.
    pub bytes: Option<Layer>,
    /// A view of bytes that other nodes account for. It adds no coverage.
    pub is_derived: bool,
    /// `None` for a file, which the registry recognises by its content.
    pub identity: Option<Identity>,
}

impl Entry {
    pub fn file(name: impl Into<SmolStr>, bytes: Layer) -> Self {
        Self { name: name.into(), caption: None, bytes: Some(bytes), is_derived: false, identity: None }
    }

    pub fn known(name: impl Into<SmolStr>, bytes: Layer, identity: Identity) -> Self {
        Self { identity: Some(identity), ..Self::file(name, bytes) }
    }

    /// A node with no bytes of its own: a folder, a level.
    pub fn derived(name: impl Into<SmolStr>, identity: Identity) -> Self {
        Self { name: name.into(), caption: None, bytes: None, is_derived: true, identity: Some(identity) }
    }

    pub fn folder(name: impl Into<SmolStr>, children: Vec<Self>) -> Self {
        Self::derived(name, Identity::folder(children))
    }
}

/// Bytes of no known layout.
struct Opaque;

impl Content for Opaque {
    fn decode(&self, _: &mut Reader, _: &mut Context) -> Result<Asset> {
        Ok(Asset::None)
    }
}

struct Folder(Vec<Entry>);

impl Content for Folder {
    fn is_branch(&self) -> bool {
        true
    }

    fn children(&self, _: &mut Context) -> Result<Vec<Entry>> {
        Ok(self.0.clone())
    }

    fn decode(&self, _: &mut Reader, _: &mut Context) -> Result<Asset> {
        Ok(Asset::None)
    }
}

struct Failed(Error);

impl Content for Failed {
    fn decode(&self, _: &mut Reader, _: &mut Context) -> Result<Asset> {
        Err(self.0.clone())
    }
}
