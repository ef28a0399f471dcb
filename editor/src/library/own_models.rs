//! The custom models that a seller keeps in the browser, for use in any design.
//!
//! A design holds its own copy of each model that it uses, so a change to the library never changes
//! a quote. A kept model and its copies are matched by their full name, which is what the seller
//! sees. A copy keeps the id wherever it can, since private prices are filed under it.

use closplan_core::base::text::format_count;
use closplan_core::base::{ErrorCode, InputError, sort};
use closplan_core::catalog::{Catalog, Model};
use closplan_core::design::{Edit, Project, unused_name};
use closplan_core::file_format::{read_models_file, write_models_file};

use super::store::{KeyValueStore, MODEL_KEY_PREFIX, NOT_STORED, unused_key};

/// A model in the library. Each has its own key, so two tabs never write over each other's.
#[derive(Clone, Debug, PartialEq)]
pub struct KeptModel {
    pub key: String,
    pub model: Model,
}

/// How a model compares with its namesake in another list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namesake {
    Absent,
    Same,
    Different,
}

/// The outcome of importing models.
#[derive(Debug, Default, PartialEq)]
pub struct ModelImportReport {
    /// The number of models that were added, those in `renamed` included.
    pub added: u32,
    /// The number of models that the library had already.
    pub already_present: u32,
    /// The new names of the models that differ from a kept model of the same name.
    pub renamed: Vec<String>,
}

impl ModelImportReport {
    /// Tells the user what was added, and under which names.
    pub fn message(&self) -> String {
        let added = format_count(self.added, "model", "models");
        let mut message = format!("Added {added} to your library.");

        if self.already_present > 0 {
            let present = format_count(self.already_present, "was", "were");
            message += &format!(" {present} there already.");
        }
        for name in &self.renamed {
            message +=
                &format!(" “{name}” differs from your model of that name, so both are kept.");
        }
        message
    }
}

/// Lists the readable models of the library, by name.
pub fn kept_models(store: &impl KeyValueStore) -> Vec<KeptModel> {
    let mut kept = Vec::new();
    for key in store.keys() {
        if key.starts_with(MODEL_KEY_PREFIX)
            && let Some(text) = store.read(&key)
            && let Ok(mut models) = read_models_file(&text)
            && let Some(model) = models.pop()
        {
            kept.push(KeptModel { key, model });
        }
    }

    sort::by_cached_key(&mut kept, |kept| kept.model.full_name().to_lowercase());
    kept
}

/// Returns the models of a list of kept ones.
pub fn models_of(kept: &[KeptModel]) -> Vec<Model> {
    kept.iter().map(|kept| kept.model.clone()).collect()
}

/// Compares a model with the one of the same name among `others`.
pub fn compare_with_namesake(model: &Model, others: &[Model]) -> Namesake {
    match find_namesake(model, others) {
        None => Namesake::Absent,
        Some(namesake) if with_id(model, &namesake.id) == *namesake => Namesake::Same,
        Some(_) => Namesake::Different,
    }
}

/// Puts a model in the library, in place of any that has its name.
pub fn keep_model(store: &impl KeyValueStore, model: &Model) -> Result<(), InputError> {
    let mut others = kept_models(store);
    let namesake = others
        .iter()
        .position(|kept| kept.model.full_name() == model.full_name());
    let key = match namesake {
        Some(index) => others.remove(index).key,
        None => unused_key(store, MODEL_KEY_PREFIX, 0.0),
    };

    let model = with_unused_id(model, &models_of(&others));
    if store.write(&key, &write_models_file(&[model])) {
        Ok(())
    } else {
        Err(InputError::new(ErrorCode::System, NOT_STORED))
    }
}

/// Adds the models that the library lacks. No kept model is changed.
pub fn import_models(
    store: &impl KeyValueStore,
    models: &[Model],
) -> Result<ModelImportReport, InputError> {
    let mut report = ModelImportReport::default();

    for model in models {
        let kept = models_of(&kept_models(store));
        if kept.iter().any(|kept| is_imported_copy(kept, model)) {
            report.already_present += 1;
            continue;
        }

        let mut model = model.clone();
        if find_namesake(&model, &kept).is_some() {
            model.name = unused_name(&model.name, kept.iter().map(|kept| &kept.name));
            report.renamed.push(model.full_name());
        }

        keep_model(store, &model)?;
        report.added += 1;
    }
    Ok(report)
}

/// Returns the kept models that a project has no copy of, under ids that are free in it.
pub fn models_on_offer(project: &Project, kept: &[KeptModel]) -> Vec<Model> {
    let mut models = project.models.clone();
    for KeptModel { model, .. } in kept {
        if find_namesake(model, &project.models).is_none() {
            models.push(with_unused_id(model, &models));
        }
    }

    models.split_off(project.models.len())
}

/// Returns the edit that copies a kept model into a project, in place of any that has its name.
pub fn copy_into_project(project: &Project, model: &Model) -> Edit {
    let copy = match find_namesake(model, &project.models) {
        // The project's groups refer to this id, and so get the library's version.
        Some(namesake) => with_id(model, &namesake.id),
        None => with_unused_id(model, &project.models),
    };
    Edit::PutModel(Box::new(copy))
}

/// Returns the model among `others` that has the same vendor and name.
fn find_namesake<'a>(model: &Model, others: &'a [Model]) -> Option<&'a Model> {
    let name = model.full_name();
    others.iter().find(|other| other.full_name() == name)
}

/// Whether a kept model is `imported`, apart from the id and the number that an import may have
/// given it. This is why importing a file twice adds nothing.
fn is_imported_copy(kept: &Model, imported: &Model) -> bool {
    let Some(suffix) = kept.name.strip_prefix(&imported.name) else {
        return false;
    };
    let is_numbered = suffix
        .strip_prefix(' ')
        .is_some_and(|number| number.parse::<u32>().is_ok());

    let mut renamed = with_id(imported, &kept.id);
    renamed.name.clone_from(&kept.name);

    (suffix.is_empty() || is_numbered) && renamed == *kept
}

/// Returns a copy of a model whose id neither the catalog nor `others` use: its own, if possible.
fn with_unused_id(model: &Model, others: &[Model]) -> Model {
    let catalog = Catalog::with_custom_models(others);

    let mut id = model.id.clone();
    let mut number: u32 = 1;
    while catalog.model(&id).is_some() {
        number += 1;
        id = format!("{}-{number}", model.id);
    }
    with_id(model, &id)
}

/// Returns a copy of a model under another id.
fn with_id(model: &Model, id: &str) -> Model {
    Model {
        id: id.to_owned(),
        ..model.clone()
    }
}
