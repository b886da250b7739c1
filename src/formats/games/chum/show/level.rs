//! Every node of an archive in its place, lit and under its sky.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Mat4, Vec3};
use smallvec::SmallVec;

use super::assembler::Assembler;
use super::loader::Loader;
use super::piece::{Category, Piece};
use super::resource::studio_lighting;
use super::{references, shapes};
use crate::asset::scene::{
    Bounds, Facing, Falloff, Form, HeightFog, Lighting, MarkerShape, PointLight, Viewpoint,
};
use crate::asset::{Asset, Handle, Origin};
use crate::bytes::{Reader, Result, Severity};
use crate::formats::games::chum::records::Payload;
use crate::formats::games::chum::records::node::Node;
use crate::formats::games::chum::scope::{Archive, Scope, Target};
use crate::formats::games::chum::types::{Type, id_of};
use crate::formats::{Content, Context};

/// Models that mark scripts in the editor and that the game does not draw. The misspelling is the game's.
const STAND_INS: [u32; 3] = [
    id_of("DB:>GAMEOBJ>SCRIPT_OBJ.TLOD"),
    id_of("DB:>GAMEOBJ>SCRIPT_DAMAGE_OBJ.TLOD"),
    id_of("DB:>GAMEOBJ>DAMGEAGENT.TLOD"),
];
const POINT_LIGHTS_PER_OBJECT: usize = 4;
/// Each object is tested against each of these. Further ones are marked but shed no light.
const POINT_LIGHTS_USED: usize = 1024;

pub struct Level;

impl Content for Level {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let scope = Scope::of(cx.place);
        let Some(home) = scope.home() else { return Ok(Asset::None) };
        let mut loader = Loader::new(&scope, cx);
        loader.choose_patch_steps(cx)?;
        let has_game_lights = cx.switch("lights", "Game's lights", true)?;
        loader.guesses.choose_for_level(cx)?;
        let nodes = Nodes::read(home, r);
        let mut builder = Builder::new(loader, &nodes);
        builder.stand_in_lighting = (!has_game_lights).then(studio_lighting);
        r.attempt(|r| builder.build(home, r, cx));
        let loader = builder.assembler.loader;
        cx.fact("Nodes", nodes.all.len());
        let meshes = loader.scene.content().filter_map(|object| match &object.form {
            Form::Mesh(mesh) => Some(mesh.triangle_count()),
            _ => None,
        });
        cx.fact("Triangles", meshes.sum::<usize>());
        let placed = nodes.all.iter().flat_map(|(_, node)| [node.resource, node.light, node.fog]);
        let skies = records_of(home, Type::Warp).map(|sky| sky.record.id);
        references::follow(&loader, placed.chain(skies).collect(), r, cx.progress)?.report_for_level(r, cx);
        let scene = loader.scene.finish(r);
        if nodes.all.iter().any(|(target, _)| target.record.is_foreign()) {
            cx.fact("Layout", "unverified for this build: the GameCube 1.73 layout passes every check");
        }
        Ok(if nodes.all.is_empty() { Asset::None } else { Asset::Scene(scene) })
    }
}

fn records_of(home: &Archive, kind: Type) -> impl Iterator<Item = Target> {
    home.catalog.records.iter().filter(move |it| it.record.type_id == kind as u32).map(|it| home.target(it))
}

struct Nodes {
    all: Vec<(Target, Node)>,
    by_id: HashMap<u32, usize>,
}

impl Nodes {
    fn read(home: &Archive, r: &mut Reader) -> Self {
        let (mut all, mut unread) = (Vec::new(), Vec::new());
        for target in records_of(home, Type::Node) {
            match target.record.load() {
                Ok(Payload::Node(node)) => all.push((target, node)),
                _ => unread.push(target),
            }
        }
        if let Some(first) = unread.first() {
            let severity = if first.record.is_foreign() { Severity::Note } else { Severity::Warning };
            let (count, name) = (unread.len(), first.name());
            r.report(
                "chum.level.unread_nodes",
                severity,
                None,
                format_args!("nodes that cannot be read are left out: {count}, starting with {name}"),
            );
        }
        let by_id = all.iter().enumerate().map(|(index, (target, _))| (target.record.id, index)).collect();
        Self { all, by_id }
    }

    fn index_of(&self, id: u32) -> Option<usize> {
        self.by_id.get(&id).copied().filter(|_| id != 0)
    }

    /// Every node after its parent. A cycle is reported and cut.
    fn parents_first(&self, r: &mut Reader) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.all.len());
        // For each node, the climb that reached it first.
        let mut reached_in = vec![None; self.all.len()];
        for climb in 0..self.all.len() {
            let (first, mut next) = (order.len(), Some(climb));
            while let Some(index) = next.filter(|index| reached_in[*index].is_none()) {
                reached_in[index] = Some(climb);
                order.push(index);
                next = self.index_of(self.all[index].1.parent.id);
            }
            if let Some((target, node)) =
                next.filter(|it| reached_in[*it] == Some(climb)).map(|it| &self.all[it])
            {
                let message = format!("the node {} is its own ancestor", target.name());
                r.report("chum.node.cycle", Severity::Error, Some(node.parent.span.clone()), message);
            }
            order[first..].reverse();
        }
        order
    }
}

/// A LIGHT, an HFOG, and indices of point lights.
type LightingKey = (u32, u32, SmallVec<[usize; POINT_LIGHTS_PER_OBJECT]>);

struct Builder<'a> {
    assembler: Assembler<'a>,
    nodes: &'a Nodes,
    point_lights: Vec<PointLight>,
    lightings: HashMap<LightingKey, Arc<Lighting>>,
    /// What lights everything, if the game's lights are switched off.
    stand_in_lighting: Option<Arc<Lighting>>,
}

impl<'a> Builder<'a> {
    fn new(loader: Loader<'a>, nodes: &'a Nodes) -> Self {
        let (point_lights, lightings, stand_in_lighting) = Default::default();
        Self { assembler: Assembler::new(loader), nodes, point_lights, lightings, stand_in_lighting }
    }

    fn build(&mut self, home: &Archive, r: &mut Reader, cx: &Context) -> Result<()> {
        Category::Geometry.group_in(&mut self.assembler.loader.scene);
        self.nodes.all.iter().for_each(|(_, node)| self.add_light_or_viewpoint(node));
        let mut anchors = vec![None; self.nodes.all.len()];
        for index in self.nodes.parents_first(r) {
            cx.progress.check()?;
            let (target, node) = &self.nodes.all[index];
            let parent = self.nodes.index_of(node.parent.id).and_then(|parent| anchors[parent]);
            anchors[index] = self.place(target, node, parent, r)?.or(parent);
        }
        records_of(home, Type::Warp).try_for_each(|sky| self.add_sky(&sky))
    }

    fn add_light_or_viewpoint(&mut self, node: &Node) {
        let Some(world) = node.world else { return };
        let position = world.w_axis.truncate();
        match self.assembler.loader.load(node.resource, &[Type::Omni, Type::Camera]) {
            Some((_, Payload::Omni(omni))) if self.point_lights.len() < POINT_LIGHTS_USED => {
                self.point_lights.push(PointLight {
                    position,
                    colour: omni.colour,
                    inner: omni.inner,
                    outer: omni.outer,
                    falloff: self.assembler.loader.guesses.falloff,
                });
            }
            Some((record, Payload::Camera(camera))) => {
                let looked_at = self.nodes.index_of(camera.target).and_then(|it| self.nodes.all[it].1.world);
                let target = looked_at.map(|it| it.w_axis.truncate()).filter(|target| *target != position);
                self.assembler.loader.scene.viewpoints.push(Viewpoint {
                    name: record.name().to_owned(),
                    eye: position,
                    target: target.unwrap_or(position - world.z_axis.truncate().normalize_or(Vec3::Z)),
                    vertical_fov_radians: camera.fov_radians.clamp(0.05, 3.0),
                });
            }
            _ => {}
        }
    }

    /// Adds a node's objects, and gives the one that its children hang from.
    fn place(
        &mut self,
        target: &Target,
        node: &Node,
        parent: Option<usize>,
        r: &mut Reader,
    ) -> Result<Option<usize>> {
        let Some(world) = node.world else {
            let message = format!("the node {} is left out: its transform is not finite", target.name());
            r.report("chum.node.transform", Severity::Warning, Some(node.world_span.clone()), message);
            return Ok(None);
        };
        let mut pieces = self.assembler.pieces(node.resource);
        if pieces.is_empty() {
            pieces = [match node.resource {
                0 => Piece::new(target, Category::Geometry, Form::Empty),
                _ => Piece::marker(target, Category::Markers, MarkerShape::Point),
            }]
            .into();
        }
        let placement = Origin::new(node.world_span.clone()).owned_by(target.address.clone());
        let handle = Arc::new(Handle { owner: Some(target.address.clone()), ..node.handle(world) });
        let related = [("resource", node.resource), ("tags", node.tags)];
        let related = related
            .into_iter()
            .filter_map(|(name, id)| Some((name, self.assembler.loader.scope.find(id)?.address)));
        let links: Vec<_> = [("node", target.address.clone())].into_iter().chain(related).collect();
        let mut anchor = None;
        for (index, piece) in pieces.iter().enumerate() {
            let category =
                if STAND_INS.contains(&node.resource) { Category::StandIns } else { piece.category };
            let mut object =
                shapes::object(piece, category.group_in(&mut self.assembler.loader.scene), world);
            if index == 0 {
                object.name = target.name().into();
            }
            object.parent = anchor.or(parent);
            object.origin = Some(Arc::new(match &piece.origin {
                Some(own) => own.clone().also("placement", placement.bytes.clone()).moved_by(handle.clone()),
                None => placement.clone().moved_by(handle.clone()),
            }));
            object.links = links.as_slice().into();
            if links.iter().all(|(_, address)| *address != piece.record) {
                object.links.push(("part", piece.record.clone()));
            }
            if let Form::Mesh(mesh) = &piece.form {
                let bounds =
                    piece.bounds.or_else(|| Bounds::around(mesh.vertices.iter().map(|it| it.position)));
                object.lighting = self.lighting(node, bounds, object.world_from_object);
            }
            let added = self.assembler.loader.scene.add(object)?;
            anchor = anchor.or((category == Category::Geometry).then_some(added));
        }
        Ok(anchor)
    }

    fn lighting(&mut self, node: &Node, bounds: Option<Bounds>, world: Mat4) -> Option<Arc<Lighting>> {
        if self.stand_in_lighting.is_some() {
            return self.stand_in_lighting.clone();
        }
        // A node without a LIGHT is in full light already. noclip adds its OMNI lights even so.
        let takes_points = node.light != 0 || self.assembler.loader.guesses.falloff == Falloff::Inverse;
        let points = if takes_points { self.point_lights_near(bounds, world) } else { SmallVec::new() };
        if node.light == 0 && node.fog == 0 && points.is_empty() {
            return None;
        }
        let key = (node.light, node.fog, points);
        if let Some(known) = self.lightings.get(&key) {
            return Some(known.clone());
        }
        let mut lighting = Lighting {
            ambient: Vec3::ONE,
            colour: Vec3::ZERO,
            towards_light: Vec3::Y,
            points: key.2.iter().map(|index| self.point_lights[*index]).collect(),
            fog: None,
            is_stand_in: false,
        };
        if let Some((_, Payload::Light(light))) = self.assembler.loader.load(node.light, &[Type::Light]) {
            (lighting.ambient, lighting.colour) = (light.ambient, light.colour);
            lighting.towards_light = light.towards_light;
        }
        if let Some((_, Payload::Fog(fog))) = self.assembler.loader.load(node.fog, &[Type::HFog]) {
            let inverse = fog.world_from_fog.and_then(|it| it.try_inverse()).filter(Mat4::is_finite);
            lighting.fog = inverse.map(|fog_from_world| HeightFog { colour: fog.colour, fog_from_world });
        }
        Some(self.lightings.entry(key).or_insert(lighting.into()).clone())
    }

    fn point_lights_near(
        &self,
        bounds: Option<Bounds>,
        world: Mat4,
    ) -> SmallVec<[usize; POINT_LIGHTS_PER_OBJECT]> {
        let Some(bounds) = bounds else { return SmallVec::new() };
        let (centre, radius) = (bounds.centre(), bounds.size().length() / 2.0);
        let scale = [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.truncate().length());
        let (centre, radius) = (world.transform_point3(centre), radius * Vec3::from(scale).max_element());
        let gaps =
            self.point_lights.iter().map(|light| light.position.distance(centre) - radius - light.outer);
        let mut reaching: Vec<_> = gaps.enumerate().filter(|(_, gap)| *gap < 0.0).collect();
        reaching.sort_by(|left, right| left.1.total_cmp(&right.1));
        reaching.into_iter().take(POINT_LIGHTS_PER_OBJECT).map(|(index, _)| index).collect()
    }

    /// No node refers to the sky.
    fn add_sky(&mut self, target: &Target) -> Result<()> {
        let Some(Payload::Sky(sky)) = self.assembler.loader.keep(target, target.record.load()) else {
            return Ok(());
        };
        let piece = Piece::new(target, Category::Sky, shapes::sky(&mut self.assembler.loader, target, &sky));
        let mut object =
            shapes::object(&piece, Category::Sky.group_in(&mut self.assembler.loader.scene), Mat4::IDENTITY);
        object.facing = Facing::Surrounds { headroom: 0.0 };
        object.links.push(("resource", target.address.clone()));
        self.assembler.loader.scene.add(object).map(drop)
    }
}
