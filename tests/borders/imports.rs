//! What each file of the program imports, apart from its tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Item, Meta, Token, UseTree};

#[derive(Default)]
pub struct Module {
    /// Other files, by paths like `formats/kit/tree`.
    pub imports: BTreeSet<String>,
    /// The first segments of all other paths.
    pub crates: BTreeSet<String>,
}

/// The text of every module, by its path. Those that are compiled only for tests are left out.
pub fn sources() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut sources, mut pending) = (BTreeMap::new(), vec!["lib".to_owned(), "main".to_owned()]);
    while let Some(path) = pending.pop() {
        let read = |name: String| std::fs::read_to_string(root.join(name));
        let text = read(format!("{path}.rs")).or_else(|_| read(format!("{path}/mod.rs"))).unwrap();
        for item in syn::parse_file(&text).unwrap().items {
            if let Item::Mod(child) = item
                && child.content.is_none()
                && !is_for_tests(&child.attrs)
            {
                pending.push(format!("{path}/{}", child.ident).trim_start_matches("lib/").to_owned());
            }
        }
        sources.insert(path, text);
    }
    sources
}

pub fn modules(sources: &BTreeMap<String, String>) -> BTreeMap<String, Module> {
    let module = |(own, text): (&String, &String)| {
        let mut paths = Paths::default();
        paths.visit_file(&syn::parse_file(text).unwrap());
        let mut module = Module::default();
        for path in paths.0 {
            let is_own = ["crate", "self", "super"].contains(&path[0].as_str());
            if !is_own && !sources.contains_key(&format!("{own}/{}", path[0])) {
                module.crates.insert(path[0].clone());
                continue;
            }
            let mut whole: Vec<&str> = own.split('/').collect();
            for segment in &path {
                match segment.as_str() {
                    "crate" => whole.clear(),
                    "super" => _ = whole.pop(),
                    "self" => {}
                    name => whole.push(name),
                }
            }
            module.imports.extend(
                (1..=whole.len()).rev().map(|len| whole[..len].join("/")).find(|it| sources.contains_key(it)),
            );
        }
        (own.clone(), module)
    };
    sources.iter().map(module).collect()
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|it| it.path().is_ident("cfg") && it.parse_args::<Ident>().is_ok_and(|it| it == "test"))
}

/// Every path of more than one segment, and every one that is imported.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn add_tree(&mut self, start: &[String], tree: &UseTree) {
        let with = |name: &Ident| [start, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(name) => self.0.push(with(&name.ident)),
            UseTree::Glob(_) => self.0.push(start.to_vec()),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_tree(start, tree)),
        }
    }
}

type Arguments = syn::punctuated::Punctuated<syn::Expr, Token![,]>;

impl Visit<'_> for Paths {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if !is_for_tests(&module.attrs) {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if !is_for_tests(&function.attrs) {
            visit::visit_item_fn(self, function);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_tree(&[], &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_attribute(&mut self, attribute: &Attribute) {
        if let Meta::List(list) = &attribute.meta {
            self.visit_path(&list.path);
            list.parse_args_with(Arguments::parse_terminated)
                .iter()
                .flatten()
                .for_each(|it| self.visit_expr(it));
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        call.parse_body_with(Arguments::parse_terminated).iter().flatten().for_each(|it| self.visit_expr(it));
    }
}
