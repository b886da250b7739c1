//! Dragging things in assets.

use glam::Vec3;

use super::*;
use crate::asset::scene::Form;
use crate::asset::{Asset, Handle};

const MOVE: Vec3 = Vec3::new(3.0, -2.0, 5.5);

/// Every handle of the asset, but of a curve only the first few.
fn handles(node: &Node) -> Vec<Handle> {
    match &node.decoded().asset {
        Asset::Scene(scene) => (0..scene.objects.len())
            .flat_map(|index| {
                let points = if let Form::Curve(_) = scene.objects[index].form { 0..3 } else { 0..0 };
                let own = scene
                    .object_handle(index)
                    .filter(|_| scene.objects[index].origin.as_ref().is_some_and(|it| it.handle.is_some()));
                points.filter_map(move |point| scene.point_handle(index, point)).chain(own)
            })
            .collect(),
        asset => asset.raster().unwrap().overlays.iter().flat_map(|it| it.handles.clone()).collect(),
    }
}

/// Drags some of the handles that `is_wanted`, each from the unedited source, and gives how many.
fn drag_each(
    session: &mut Session,
    rest: &str,
    most: usize,
    is_wanted: impl Fn(&Node, &Handle) -> bool,
) -> usize {
    session.edited = Edited::new(session.source.library());
    let node = session.node(rest);
    let wanted: Vec<_> =
        handles(&node).into_iter().enumerate().filter(|(_, it)| is_wanted(&node, it)).collect();
    for (index, handle) in wanted.iter().step_by(wanted.len().div_ceil(most).max(1)) {
        session.edited = Edited::new(session.source.library());
        let by = Vec3::select(handle.axes(), MOVE, Vec3::ZERO);
        let mut counts = Vec::new();
        for to in [handle.position + Vec3::ONE, handle.position + by] {
            let edits = Edit::drag(&session.node(rest), handle, to, &Progress::default()).unwrap();
            session.try_add(edits).unwrap();
            counts.push(session.edited.edits().len());
        }
        let found = handles(&session.node(rest))[*index].position;
        assert!(
            found.abs_diff_eq(handle.position + by, 0.01) && counts[0] == counts[1],
            "{:?}: {found}, {handle:?}",
            session.edited.edits()
        );
    }
    wanted.len()
}

#[test]
fn a_hotspot_and_the_edges_of_a_box_follow_their_handles() {
    let mut sprite = Session::of(UNIT);
    sprite.set("#header.click_box", "5, 5, 20, 20");
    let copy = sprite.saved();
    assert_eq!(drag_each(&mut Session::of(copy.path().unwrap()), "", 5, |_, _| true), 5);
}

#[test]
fn everything_that_missions_islands_and_paths_place_follows_its_handle() {
    let mut rom = Session::of(ROM);
    for type_name in ["UPWT", "UPWL", "SPTH", "3VUE", "PDAT"] {
        // Models that the game's code places take their handles from these.
        let is_own = |_: &Node, handle: &Handle| handle.owner.is_none();
        let paths: Vec<_> =
            of_type(&rom.source, type_name).iter().map(|it| path_in(&rom.source, it)).collect();
        assert!(
            paths.iter().map(|rest| drag_each(&mut rom, rest, 20, is_own)).sum::<usize>() > 0,
            "{type_name}"
        );
    }
}

#[test]
fn models_on_terrain_and_nodes_and_splines_of_a_level_follow_their_handles() {
    let is_in_cell =
        |_: &Node, it: &Handle| it.owner.as_ref().is_some_and(|owner| owner.as_str().contains("UVCT"));
    assert!(drag_each(&mut Session::of(ROM), "UVTR/0", 8, is_in_cell) > 0);
    let mut level = Session::of(LEVEL);
    assert!(drag_each(&mut level, "level", 12, |_, _| true) > 0);
    let spline = path_in(&level.source, &of_type(&level.source, "SPLINE")[0]);
    assert_eq!(drag_each(&mut level, &spline, 3, |_, _| true), 3);
}
