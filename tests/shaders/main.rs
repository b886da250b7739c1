//! Translates every shader as wgpu does for Metal and Direct3D, which the other tests cannot reach on Linux.

#![cfg(test)]

use std::path::Path;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{PipelineConstants, hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{EntryPoint, Module};

/// What the renderer puts before each of the others.
const SHARED: &str = "frame.wgsl";

fn shaders() -> Vec<(String, Module)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let parse = |name: String| {
        let source = read(SHARED) + &read(&name);
        let module = naga::front::wgsl::parse_str(&source);
        (name, module.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source))))
    };
    names.filter(|name| name != SHARED).map(parse).collect()
}

/// Each of the module's overrides at 0 and at 1, in every combination.
fn variants(module: &Module) -> impl Iterator<Item = PipelineConstants> {
    (0..1 << module.overrides.len()).map(|bits: u32| {
        let names = module.overrides.iter().map(|(_, constant)| constant.name.clone().unwrap());
        names.zip(0..).map(|(name, bit)| (name, f64::from(bits >> bit & 1))).collect()
    })
}

/// `translate` gives the text, and the name that the entry point has in it.
fn translate_all(
    capabilities: Capabilities,
    translate: impl Fn(&Module, &ModuleInfo, &EntryPoint) -> (String, String),
) {
    let shaders = shaders();
    assert!(shaders.len() >= 3);
    for (name, module) in shaders {
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).expect(&name);
        assert!(module.entry_points.len() >= 2, "{name}");
        for constants in variants(&module) {
            for entry in &module.entry_points {
                let chosen = Some((entry.stage, entry.name.as_str()));
                let (module, info) = process_overrides(&module, &info, chosen, &constants).expect(&name);
                let (text, function) = translate(&module, &info, entry);
                assert!(text.contains(&format!(" {function}(")), "{name} lacks {function}:\n{text}");
            }
        }
    }
}

#[test]
fn every_shader_translates_to_metal() {
    translate_all(msl::supported_capabilities(), |module, info, entry| {
        // The version of macOS 11, the oldest that the bundle allows.
        let options = msl::Options { lang_version: (2, 3), ..Default::default() };
        let entry_point = Some((entry.stage, entry.name.clone()));
        let pipeline = msl::PipelineOptions { entry_point, ..Default::default() };
        let (text, mut translated) = msl::write_string(module, info, &options, &pipeline).unwrap();
        (text, translated.entry_point_names.remove(0).unwrap())
    });
}

#[test]
fn every_shader_translates_to_hlsl() {
    translate_all(hlsl::supported_capabilities(), |module, info, entry| {
        // The newest model that the compiler in Windows itself takes.
        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() };
        let pipeline = hlsl::PipelineOptions { entry_point: Some((entry.stage, entry.name.clone())) };
        let mut text = String::new();
        let mut translated =
            hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None).unwrap();
        (text, translated.entry_point_names.remove(0).unwrap())
    });
}
