//! Published designs to start from. Each is a file in `core/templates/`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::brief::Brief;
use super::from_brief::design_from_brief;
use crate::base::error::did_you_mean;
use crate::base::{ErrorCode, InputError};
use crate::design::{Design, ModelChoice, Project, validate};

/// The JSON text of each template, in the order that they are listed.
const TEMPLATE_FILES: &[&str] = &[
    include_str!("../../templates/h100-weka.json"),
    include_str!("../../templates/asterfusion-storage.json"),
    include_str!("../../templates/juniper-lab.json"),
    include_str!("../../templates/dgx-superpod.json"),
    include_str!("../../templates/dgx-b200-superpod.json"),
    include_str!("../../templates/dgx-gb200-superpod.json"),
    include_str!("../../templates/spectrum-x.json"),
    include_str!("../../templates/ocp-opg.json"),
    include_str!("../../templates/gaudi-three-ply.json"),
    include_str!("../../templates/small-converged.json"),
];

/// A design to start from, and the document that it follows.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Template {
    pub id: String,
    pub name: String,
    pub summary: String,
    pub source: Option<TemplateSource>,
    /// What the template assumes where its source is silent, and where it cannot follow it.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The model that it trains, where the default one does not suit its GPUs.
    model: Option<ModelChoice>,
    /// The brief from which the design is built.
    brief: Option<Brief>,
    /// The design itself, if it is too irregular for a brief.
    design: Option<Design>,
}

/// The published document that a template follows.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TemplateSource {
    pub title: String,
    /// The document's web address.
    pub address: Option<String>,
}

/// Returns every template.
pub fn templates() -> &'static [Template] {
    static TEMPLATES: LazyLock<Vec<Template>> = LazyLock::new(|| {
        TEMPLATE_FILES
            .iter()
            .map(|text| serde_json::from_str(text).expect("the template tests read every file"))
            .collect()
    });

    &TEMPLATES
}

/// Finds a template by its id, in any case. The error lists the ids that exist.
pub fn find_template(id: &str) -> Result<&'static Template, InputError> {
    let lowercase_id = id.to_lowercase();
    if let Some(template) = templates()
        .iter()
        .find(|template| template.id == lowercase_id)
    {
        return Ok(template);
    }

    let known_ids: Vec<&str> = templates()
        .iter()
        .map(|template| template.id.as_str())
        .collect();
    let listing = known_ids.join(", ");
    let suggestion = did_you_mean(id, known_ids);
    let message = format!("There is no template `{id}`. The templates are {listing}.{suggestion}");
    Err(InputError::new(ErrorCode::UnknownName, message))
}

impl Template {
    /// Builds a new project from the template. Its design remembers which template that was.
    pub fn project(&self) -> Result<Project, InputError> {
        let mut project = match &self.brief {
            Some(brief) => design_from_brief(brief)?,
            None => Project {
                options: self.design.iter().cloned().collect(),
                ..Project::empty(&self.name)
            },
        };
        project.name.clone_from(&self.name);
        if self.model.is_some() {
            project.workload.model.clone_from(&self.model);
        }

        // A template's choices are deliberate, so the user is not asked to confirm them.
        for design in &mut project.options {
            design.template = Some(self.id.clone());
            design.assumptions.clear();
            design.name_switches_after_fabrics(&Design::default());
        }

        validate(&project)?;
        Ok(project)
    }
}
