//! `-match`, `-files` and the keys that make assets.

use super::Compiler;
use super::names::{self, identifier};
use super::pending::{Local, Site, Want};
use crate::asset::scene::Up;
use crate::bytes::glob;
use crate::codec::catalogue::{PaletteCoding, PixelFormat, SampleFormat, SoundCoding};
use crate::formats::layouts::fault::{Checked, suggestion};
use crate::formats::layouts::program::{
    AssetKey, Claim, ExprId, FilesKey, Loop, MeshKey, PaletteKey, PathKey, PictureKey, ROOT, SoundKey,
    TableKey, Topology, Ty, TypeId,
};
use crate::formats::layouts::yaml::Node;

const LOOP_KEYS: &[&str] = &["for", "if"];
const ASSET_KEYS: [&str; 5] = ["-picture", "-mesh", "-path", "-sound", "-table"];
const MOST_LOOPS: usize = 8;
const DATA: Want = Want::OneOf("bytes, a struct or an array", |ty| *ty == Ty::Bytes || !ty.is_plain());
const TOPOLOGIES: [(&str, Topology); 4] = [
    ("triangles", Topology::Triangles),
    ("strip", Topology::Strip),
    ("fan", Topology::Fan),
    ("points", Topology::Points),
];

impl Compiler<'_, '_> {
    pub(super) fn read_keys(&mut self, id: TypeId, node: &Node) -> Checked<()> {
        if id == ROOT {
            self.program.claim = node.read("-match", |claim| self.claim(claim))?;
        }
        self.program.types[id].files = node.read("-files", |files| self.files(id, files))?;
        let ours = || ASSET_KEYS.into_iter().chain(["-match", "-files", "-extends"]);
        for entry in node.entries()?.iter().filter(|entry| entry.key.starts_with('-')) {
            let key = &entry.node;
            let asset = match entry.key.as_str() {
                "-picture" => AssetKey::Picture(self.picture(id, key)?),
                "-mesh" => AssetKey::Mesh(self.mesh(id, key)?),
                "-path" => AssetKey::Path(self.path(id, key)?),
                "-sound" => AssetKey::Sound(self.sound(id, key)?),
                "-table" => AssetKey::Table(self.table(id, key)?),
                other => {
                    let hint = suggestion(other, ours());
                    if !hint.is_empty() && !ours().any(|key| key == other) {
                        self.faults.push(entry.at.warning(format!("the key `{other}` is ignored{hint}")));
                    }
                    continue;
                }
            };
            if self.program.types[id].asset.replace(asset).is_some() {
                return Err(entry
                    .at
                    .error("a type is one asset; give the other a type of its own, under `-files`"));
            }
        }
        Ok(())
    }

    fn claim(&mut self, node: &Node) -> Checked<Claim> {
        node.allow(&[&["name", "if", "type", "field", "child"]])?;
        let names = node.get("name").map_or(&[][..], Node::one_or_more).iter();
        let claim = Claim {
            names: names
                .map(|it| glob::glob(it.text()?).map_err(|why| it.at.error(why)))
                .collect::<Checked<_>>()?,
            condition: self.optional(node, "if", &Site::of(ROOT), Want::BOOL)?,
            type_name: node.read("type", Node::text)?.map(Into::into),
            child: node.read("child", Node::text)?.map(Into::into),
            field: node.read("field", |it| glob::parse(it.text()?).map_err(|why| it.at.error(why)))?,
        };
        match &claim {
            Claim { field: Some(_), type_name: None, .. } => Err(node.at.error("`field` needs a `type`")),
            Claim { condition: None, type_name: None, names, .. } if names.is_empty() => {
                Err(node.at.error("`-match` needs a `name`, an `if` or a `type`"))
            }
            _ => Ok(claim),
        }
    }

    /// The loop of a key, and the names that can be used inside it.
    fn each(&mut self, owner: TypeId, key: &Node, own_keys: &[&str]) -> Checked<(Loop, Site)> {
        key.allow(&[own_keys, LOOP_KEYS])?;
        let (mut site, mut arrays) = (Site::of(owner), Vec::new());
        for entry in key.read("for", Node::entries)?.unwrap_or_default() {
            if arrays.len() == MOST_LOOPS {
                return Err(entry.at.error(format!("a `for` has at most {MOST_LOOPS} names")));
            }
            let want = Want::OneOf("an array", |ty| matches!(ty, Ty::Array(_) | Ty::Bytes));
            let array = self.expression(&entry.node, &site, want)?;
            site.locals.push((identifier(&entry.key, &entry.at)?, Local::ElementOf(array)));
            site.has_index = true;
            arrays.push(array);
        }
        Ok((Loop { arrays, condition: self.optional(key, "if", &site, Want::BOOL)? }, site))
    }

    fn several(&mut self, node: &Node, site: &Site, counts: &[usize], want: &Want) -> Checked<Vec<ExprId>> {
        if !counts.contains(&node.one_or_more().len()) {
            let counts: Vec<String> = counts.iter().map(usize::to_string).collect();
            return Err(node.at.error(format!("expected a list of {} expressions", counts.join(" or "))));
        }
        node.one_or_more().iter().map(|item| self.expression(item, site, want.clone())).collect()
    }

    fn vector<const N: usize>(&mut self, node: &Node, site: &Site) -> Checked<[ExprId; N]> {
        let parts = self.several(node, site, &[N], &Want::NUMBER)?;
        Ok(std::array::from_fn(|axis| parts[axis]))
    }

    fn files(&mut self, owner: TypeId, key: &Node) -> Checked<FilesKey> {
        let (each, site) = self.each(owner, key, &["name", "data"])?;
        let name = Want::OneOf("text or an integer", |ty| matches!(ty, Ty::Text | Ty::Integer));
        let name = self.optional(key, "name", &site, name)?;
        Ok(FilesKey { each, name, data: self.expression(key.require("data")?, &site, DATA)? })
    }

    fn picture(&mut self, owner: TypeId, key: &Node) -> Checked<PictureKey> {
        let keys =
            ["data", "format", "width", "height", "stride", "flip", "palette", "transparent", "hotspot"];
        let (each, site) = self.each(owner, key, &keys)?;
        Ok(PictureKey {
            each,
            data: self.expression(key.require("data")?, &site, DATA)?,
            format: self.switch(key.require("format")?, &site, |this, name| this.pixel_format(name))?,
            width: self.expression(key.require("width")?, &site, Want::INTEGER)?,
            height: self.optional(key, "height", &site, Want::INTEGER)?,
            stride: self.optional(key, "stride", &site, Want::INTEGER)?,
            flip: self.optional(key, "flip", &site, Want::BOOL)?,
            palette: key.read("palette", |palette| self.palette(palette, &site))?,
            transparent: self.optional(key, "transparent", &site, Want::INTEGER)?,
            hotspot: key.read("hotspot", |point| self.vector(point, &site))?,
        })
    }

    fn pixel_format(&self, node: &Node) -> Checked<PixelFormat> {
        let name = node.text()?;
        PixelFormat::named(name, self.pixel_formats).ok_or_else(|| {
            let known: Vec<String> = self.pixel_formats.iter().map(|format| format.id()).collect();
            let hint = suggestion(name, known.iter().map(String::as_str));
            node.at.error(format!("`{name}` is no pixel format, such as r8g8b8, r5g6b5le or index8{hint}"))
        })
    }

    fn palette(&mut self, node: &Node, site: &Site) -> Checked<PaletteKey> {
        node.allow(&[&["data", "file", "offset", "format", "if"]])?;
        if node.get("data").is_some() == node.get("file").is_some() {
            return Err(node.at.error("a palette has either `data` or a `file`"));
        }
        if node.get("file").is_none() {
            node.require("format")?;
        }
        let coding = |this: &mut Self, name: &Node| {
            let known = PaletteCoding::all().find(|coding| name.text() == Ok(&coding.id()));
            known.map_or_else(|| this.pixel_format(name).map(PaletteCoding::Row), Ok)
        };
        Ok(PaletteKey {
            condition: self.optional(node, "if", site, Want::BOOL)?,
            data: self.optional(node, "data", site, DATA)?,
            file: self.optional(node, "file", site, Want::TEXT)?,
            offset: self.optional(node, "offset", site, Want::INTEGER)?,
            format: node.read("format", |format| self.switch(format, site, coding))?,
        })
    }

    fn mesh(&mut self, owner: TypeId, key: &Node) -> Checked<MeshKey> {
        let (each, site) =
            self.each(owner, key, &["position", "uv", "normal", "colour", "texture", "up", "topology"])?;
        key.require("for")?;
        Ok(MeshKey {
            each,
            position: self.vector(key.require("position")?, &site)?,
            uv: key.read("uv", |uv| self.vector(uv, &site))?,
            normal: key.read("normal", |normal| self.vector(normal, &site))?,
            colour: key
                .read("colour", |it| self.several(it, &site, &[3, 4], &Want::NUMBER))?
                .unwrap_or_default(),
            texture: self.optional(key, "texture", &site, Want::Is(Ty::AnyStruct))?,
            up: up(key)?,
            topology: key.read("topology", |word| word.word(&TOPOLOGIES))?.unwrap_or(Topology::Triangles),
        })
    }

    fn path(&mut self, owner: TypeId, key: &Node) -> Checked<PathKey> {
        let (each, site) = self.each(owner, key, &["position", "time", "up"])?;
        key.require("for")?;
        let position = self.vector(key.require("position")?, &site)?;
        Ok(PathKey { each, position, time: self.optional(key, "time", &site, Want::NUMBER)?, up: up(key)? })
    }

    fn sound(&mut self, owner: TypeId, key: &Node) -> Checked<SoundKey> {
        key.allow(&[&["data", "format", "rate", "channels", "loop"]])?;
        let site = Site::of(owner);
        let format = self.switch(key.require("format")?, &site, |_, name| sample_format(name))?;
        if format.options().any(|format| format.takes_rate()) {
            key.require("rate")?;
        }
        Ok(SoundKey {
            data: self.expression(key.require("data")?, &site, DATA)?,
            format,
            rate: self.optional(key, "rate", &site, Want::NUMBER)?,
            channels: self.optional(key, "channels", &site, Want::INTEGER)?,
            repeat: key
                .read("loop", |it| self.several(it, &site, &[1, 2], &Want::INTEGER))?
                .unwrap_or_default(),
        })
    }

    fn table(&mut self, owner: TypeId, key: &Node) -> Checked<TableKey> {
        let (each, site) = self.each(owner, key, &["columns"])?;
        key.require("for")?;
        let named: Vec<(&str, &Node)> = match key.get("columns") {
            None => Vec::new(),
            Some(map) if map.is_map() => {
                map.entries()?.iter().map(|it| (it.key.as_str(), &it.node)).collect()
            }
            Some(list) => list.list()?.iter().map(|it| Ok((it.text()?, it))).collect::<Checked<_>>()?,
        };
        let column =
            |(name, node): (&str, &Node)| Ok((name.into(), self.expression(node, &site, Want::Anything)?));
        Ok(TableKey { each, columns: named.into_iter().map(column).collect::<Checked<_>>()? })
    }
}

fn up(key: &Node) -> Checked<Up> {
    Ok(key.read("up", |axis| axis.word(&[("y", Up::Y), ("z", Up::Z)]))?.unwrap_or_default())
}

fn sample_format(node: &Node) -> Checked<SampleFormat> {
    let name = node.text()?;
    let plain = names::number(name).filter(|(_, has_endian)| *has_endian).map(|it| SampleFormat::Plain(it.0));
    plain.or_else(|| SoundCoding::all().find(|it| it.id() == name).map(SampleFormat::Coded)).ok_or_else(
        || {
            let codings: Vec<String> = SoundCoding::all().map(SoundCoding::id).collect();
            node.at.error(format!("expected a number such as u1 or s2le, or one of {}", codings.join(", ")))
        },
    )
}
