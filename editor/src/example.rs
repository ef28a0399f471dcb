//! The design that a first visit opens on.

use closplan_core::design::Project;
use closplan_core::file_format::read_json;
use closplan_core::wizard::find_template;

/// It is written out, and not made by the wizard, so that the first screen waits for no trials.
const EXAMPLE: &str = include_str!("example.json");

/// The key in the address's query that names a template to show in the example's place.
const TEMPLATE_KEY: &str = "example=";

/// Returns the example: 1,024 Blackwell GPUs on Ethernet, with storage and management.
pub fn project() -> Project {
    read_json("example", EXAMPLE).unwrap_or_else(|_| Project::empty("Untitled"))
}

/// Returns the template that a query such as `?example=dgx-superpod` names, if there is one.
pub fn named_in_query(query: &str) -> Option<Project> {
    let mut parameters = query.trim_start_matches('?').split('&');
    let id = parameters.find_map(|parameter| parameter.strip_prefix(TEMPLATE_KEY))?;

    find_template(id).ok()?.project().ok()
}
