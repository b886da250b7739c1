//! The options that the user has set, and which nodes they hold for.

use std::collections::BTreeMap;

use super::session::View;
use crate::asset::Settings;
use crate::bytes::Address;
use crate::library::Node;

#[derive(Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Choices {
    by_address: BTreeMap<Address, Settings>,
    by_type: BTreeMap<String, Settings>,
}

impl Choices {
    pub fn for_node(&self, node: &Node) -> Settings {
        let layers = [self.by_type.get(node.type_name()), self.by_address.get(node.address())];
        layers.into_iter().flatten().flat_map(Settings::clone).collect()
    }

    pub fn set(&mut self, view: &View, key: &str, value: String) {
        let is_global =
            view.document.remarks.options.iter().any(|option| option.key == key && option.is_global);
        let settings = match is_global {
            true => self.by_type.entry(view.node.type_name().to_owned()).or_default(),
            false => self.by_address.entry(view.node.address().clone()).or_default(),
        };
        settings.insert(key.to_owned(), value);
    }

    pub fn reset(&mut self, node: &Node) {
        self.by_type.remove(node.type_name());
        self.by_address.remove(node.address());
    }
}
