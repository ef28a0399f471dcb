//! The list of hardware that can be dragged onto the canvas, and its search.

use std::borrow::Cow;

use closplan_core::base::sort;
use closplan_core::catalog::{Catalog, DeviceKind, Model};
use closplan_core::design::disambiguated_model_name;

/// The generic server and switch that are listed unless the search names another shape.
const DEFAULT_GENERIC_IDS: [&str; 2] = ["generic-gpu-8x400g", "generic-64x400g"];
const SECTION_TITLES: [&str; 3] = [SERVERS, STORAGE, SWITCHES];
const SERVERS: &str = "Servers";
const STORAGE: &str = "Storage";
const SWITCHES: &str = "Switches";

/// The heading that custom models stand under, in place of their vendors.
const OWN_MODELS: &str = "Your models";

/// A heading of the palette with the models under it.
#[derive(Clone, Debug, PartialEq)]
pub struct PaletteSection {
    pub title: &'static str,
    /// Its models, with those of each vendor together.
    pub items: Vec<PaletteItem>,
}

/// A model as the palette lists it.
#[derive(Clone, Debug, PartialEq)]
pub struct PaletteItem {
    /// The model's id in the catalog.
    pub id: String,
    /// The short name that the list shows.
    pub name: String,
    pub full_name: String,
    /// The heading that it stands under in its section.
    pub vendor: String,
    /// A summary of the model's specification.
    pub detail: String,
    pub kind: DeviceKind,
    /// Whether the user has defined the model.
    pub is_custom: bool,
}

/// Returns the models that match every word of a search, in sections. Empty sections are left out.
///
/// A shape such as `128x200` finds the generic models with that number and speed of ports.
pub fn sections(custom_models: &[Model], search: &str) -> Vec<PaletteSection> {
    let catalog = Catalog::with_custom_models(custom_models);
    let search = search.to_lowercase().replace('×', "x");

    let shaped_ids = generic_ids_for_shape(&search);
    let shaped_models: Vec<Cow<Model>> = shaped_ids
        .iter()
        .filter_map(|id| catalog.model(id))
        .collect();
    let generic_models = if shaped_models.is_empty() {
        DEFAULT_GENERIC_IDS
            .iter()
            .filter_map(|id| catalog.model(id))
            .collect()
    } else {
        shaped_models.clone()
    };

    let mut matching_items = Vec::new();
    for model in catalog
        .models()
        .chain(generic_models.iter().map(AsRef::as_ref))
    {
        // A whole rack is listed once, under its own name, and brings its parts along.
        if model.kind == DeviceKind::RackPart {
            continue;
        }
        let sold = model.as_sold();
        let is_custom = custom_models.iter().any(|custom| custom.id == model.id);
        let vendor = if is_custom { OWN_MODELS } else { &sold.vendor };
        let item = PaletteItem {
            id: model.id.clone(),
            name: disambiguated_model_name(model, sold.short_name()),
            full_name: sold.full_name(),
            vendor: vendor.to_owned(),
            detail: catalog.spec_summary(model),
            kind: model.kind,
            is_custom,
        };
        let has_shape = shaped_models.iter().any(|shaped| shaped.id == model.id);
        let terms = search_terms(model) + &nic_terms(catalog, model, &search);
        if has_shape || item.matches(&search, &terms) {
            matching_items.push(item);
        }
    }
    group_into_sections(&matching_items)
}

impl PaletteItem {
    /// Whether every word of a lower-case search occurs in the item's id, name, detail or section,
    /// or in some further terms.
    fn matches(&self, search: &str, terms: &str) -> bool {
        // The digits of a generated id would match searches for a speed or a count of ports.
        let id = if self.is_custom { "own" } else { &self.id };

        // With this, `8x400` finds a detail that reads `8 × 400G`.
        let compact_detail = self.detail.replace(" × ", "x");
        let title = section_title(self.kind);

        let text = format!(
            "{id} {} {} {compact_detail} {title} {terms}",
            self.full_name, self.detail
        );
        let text = text.to_lowercase();
        search.split_whitespace().all(|word| text.contains(word))
    }
}

/// Returns what else a model is known by: its part numbers, its GPUs and their maker, its rack, and
/// its switch family.
fn search_terms(model: &Model) -> String {
    let mut terms: Vec<&str> = Vec::new();

    let part_numbers = model.part_number.iter().chain(&model.reversed_part_number);
    terms.extend(part_numbers.map(|number| number.value.as_str()));
    if let Some(gpus) = &model.gpus {
        terms.push(&gpus.name);
        if let Some(chip) = Catalog::default().chip_of(gpus) {
            terms.extend([chip.vendor.as_str(), chip.name.as_str()]);
        }
    }
    if let Some(rack) = &model.enclosure {
        terms.push(&rack.name);
    }

    // A family may borrow another vendor's management switch, which is not known by its name.
    let families = Catalog::default().families().iter();
    let own_families =
        families.filter(|family| family.contains(&model.id) && family.name.contains(&model.vendor));
    terms.extend(own_families.map(|family| family.name.as_str()));

    terms.join(" ")
}

/// Returns the vendors and the names of those of a model's NICs that a lower-case search names. The
/// other NICs are left out, so that a vendor alone does not find every server with its NICs.
fn nic_terms(catalog: Catalog, model: &Model, search: &str) -> String {
    let in_slots = model.slots.iter().map(|slot| &slot.nic);
    let built_in = model.ports.iter().filter_map(|bank| bank.nic.as_ref());

    let mut terms = String::new();
    for nic in in_slots.chain(built_in).filter_map(|id| catalog.nic(id)) {
        // After the comma, a NIC's name lists its ports.
        let name = nic.name.split(',').next().unwrap_or_default();
        let name = name.to_lowercase();
        let spellings = format!("{name} {}", name.replace('-', ""));

        if search
            .split_whitespace()
            .any(|word| spellings.contains(word))
        {
            terms += &format!(" {} {spellings}", nic.vendor);
        }
    }
    terms
}

/// Returns the ids that a generic server and a generic switch have if the search is a shape.
fn generic_ids_for_shape(search: &str) -> [String; 2] {
    // What is left is the shape alone, so `generic gpu 8x400g` gives `8x400`.
    let shape = search
        .replace("generic", "")
        .replace("gpu", "")
        .replace([' ', '-', 'g'], "");
    [format!("generic-gpu-{shape}g"), format!("generic-{shape}g")]
}

/// Sorts items under the headings of their kinds, and leaves out headings that have none. Under each,
/// the user's own models come first, and then the vendors in the catalog's order.
fn group_into_sections(items: &[PaletteItem]) -> Vec<PaletteSection> {
    let mut sections = Vec::new();
    for title in SECTION_TITLES {
        let mut shelf: Vec<PaletteItem> = items
            .iter()
            .filter(|item| section_title(item.kind) == title)
            .cloned()
            .collect();

        let vendors: Vec<String> = shelf.iter().map(|item| item.vendor.clone()).collect();
        sort::by_cached_key(&mut shelf, |item| {
            let first_of_vendor = vendors.iter().position(|vendor| *vendor == item.vendor);
            (!item.is_custom, first_of_vendor)
        });

        if !shelf.is_empty() {
            sections.push(PaletteSection {
                title,
                items: shelf,
            });
        }
    }
    sections
}

fn section_title(kind: DeviceKind) -> &'static str {
    match kind {
        DeviceKind::GpuServer
        | DeviceKind::CpuServer
        | DeviceKind::Appliance
        | DeviceKind::RackPart => SERVERS,
        DeviceKind::Storage => STORAGE,
        DeviceKind::Switch => SWITCHES,
    }
}
