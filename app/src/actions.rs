//! What the user can do to the design, whether by pointer, key or button.

use closplan_core::design::finding::FindingSubject;
use closplan_core::design::{Edit, Failure, GroupId, Project, apply};
use closplan_core::pipeline::with_follow_up;
use closplan_core::presentation::canvas::{CARD_SIZE, Point, Rect, Viewport};
use closplan_core::wizard::{add_group, offers_between, offers_for_new_group, why_no_offers};
use closplan_editor::follow_up::describe_follow_up;
use closplan_editor::forms::customise;
use closplan_editor::selection::Selection;
use closplan_editor::what_if::WhatIfQuestion;
use closplan_editor::what_if::edits::{add_failures, fail_next};
use closplan_editor::what_if::revisions::has_changed_since;
use leptos::prelude::*;

use crate::browser;
use crate::state::{AppState, OfferMenu, Tab, ViewportMode};

/// How much one press of a zoom key or button magnifies the canvas.
const ZOOM_FACTOR: f64 = 1.25;

impl AppState {
    /// Adds a group of a model, and offers to wire it. Its card goes to the free place nearest to
    /// `centre`, or else where the layout puts it.
    pub fn add(self, model: &str, centre: Option<Point>) {
        let mut project = Project::clone(&self.project.get());
        let mut edits = Vec::new();

        // A model from the library is copied into the project in the same undo step.
        if let Some(kept) = self.model_on_offer(model) {
            project.models.push(kept.clone());
            edits.push(Edit::PutModel(Box::new(kept)));
        }

        let (group, add_edit) = add_group(&project, model);
        edits.push(add_edit);
        if let Some(centre) = centre {
            let position = self.layout.read().position_for_drop(centre);
            self.follow_placed_cards(Rect {
                origin: position.into(),
                size: CARD_SIZE,
            });

            // The other cards are pinned, so that the layout does not move them around the new one.
            edits.push(self.layout.read().pin_positions());
            edits.push(Edit::Move(group, position));
        } else {
            self.viewport_mode.set(ViewportMode::Follow);
        }
        if !self.edit(&Edit::Batch(edits)) {
            return;
        }

        self.select(Selection::Groups(vec![group]));
        if self.show_wiring_offers(group) {
            return;
        }

        // The first card of a design has nothing to be wired to, which needs no explaining.
        let project = self.project.get();
        if project.design().groups.len() > 1 {
            self.show_toast(why_no_offers(&project, group));
        }
        self.focus_after_wiring(group);
    }

    /// Selects a group, and shows the ways to wire it.
    pub fn wire(self, group: GroupId) {
        if self.refuses_edits() {
            return;
        }

        self.select(Selection::Groups(vec![group]));
        if !self.show_wiring_offers(group) {
            self.show_toast(why_no_offers(&self.project.get(), group));
        }
    }

    /// Wires two groups at once if exactly one way is recommended, and otherwise shows the ways.
    pub fn wire_between(self, start: GroupId, end: GroupId) {
        let offers = match offers_between(&self.project.get(), start, end) {
            Ok(offers) => offers,
            Err(error) => {
                self.show_toast(error.message);
                return;
            }
        };

        let recommended_count = offers.iter().filter(|offer| offer.is_recommended).count();

        // Recommended offers come first.
        if recommended_count == 1 && !offers[0].changes_hardware {
            self.edit_and_follow_up(&offers[0].edit);
        } else {
            self.offer_menu.set(Some(OfferMenu { group: end, offers }));
        }
    }

    /// Moves the focus to the next step for a group. New servers need their count next, whereas
    /// switches and storage size themselves.
    pub fn focus_after_wiring(self, id: GroupId) {
        let is_selected = self.selection.read().group() == Some(id);

        if is_selected && has_pinned_count(&self.project.read(), id) {
            browser::focus(".inspector input:is([name='Count'], [name='Racks'])");
        } else {
            browser::focus(card_selector(id));
        }
    }

    /// Moves cards by an offset in canvas units, and pins every card where it then is.
    pub fn move_cards(self, groups: &[GroupId], offset: Point) {
        let mut layout = self.layout.get();
        layout.shift(groups, offset);

        if let Some(area) = Rect::bounding_box(groups.iter().filter_map(|id| layout.card(*id))) {
            self.follow_placed_cards(area);
        }
        self.edit(&layout.pin_positions());
    }

    /// Keeps in view the area where cards are about to be put down, which is not always where the
    /// user let go. Otherwise the canvas stays still while cards are being arranged.
    fn follow_placed_cards(self, area: Rect) {
        let viewport = self.viewport.get();
        let frame_size = self.canvas_frame.get().size;
        let is_in_view = |area: Rect| viewport.is_fully_visible(area, frame_size);
        let shows_whole_design = self.scene.read().outline().is_some_and(is_in_view);

        if is_in_view(area) {
            self.viewport_mode.set(ViewportMode::Free);
        } else if shows_whole_design {
            self.viewport_mode.set(ViewportMode::Fit);
        } else {
            self.move_viewport(|viewport| viewport.revealing(area, frame_size));
        }
    }

    /// Deletes what is selected, unless it is a model that a group uses.
    pub fn delete(self) {
        let selection = self.selection.get();
        let project = self.project.get();

        if let Selection::Model(model) = &selection
            && is_model_used(&project, model)
        {
            self.show_toast("A group uses this model. Change or delete the group first.");
            return;
        }

        if self.edit(&selection.delete(project.design())) {
            browser::focus(".canvas");
        }
    }

    /// Copies the selected groups, and selects the copies.
    pub fn duplicate(self) {
        let project = self.project.get();
        let (edit, copies) = self.selection.get().duplicate(&project);

        if copies != Selection::Nothing && self.edit(&edit) {
            self.select(copies);
            self.viewport_mode.set(ViewportMode::Follow);
        }
    }

    /// Opens a group's model for editing. A built-in model is first copied into the project.
    pub fn customise(self, id: GroupId) {
        let project = self.project.get();
        let Some(group) = project.design().group(id) else {
            return;
        };

        let model_id = if project.has_custom_model(&group.model) {
            group.model.clone()
        } else if let Some((copy_id, edit)) = customise(&project, group, browser::serial())
            && self.edit(&edit)
        {
            copy_id
        } else {
            return;
        };

        self.tab.set(Tab::Design);
        self.select(Selection::Model(model_id));
    }

    /// Applies a fix, and keeps any cards that it adds in view.
    pub fn apply_fix(self, edit: &Edit) {
        self.viewport_mode.set(ViewportMode::Follow);
        self.edit_and_follow_up(edit);
    }

    /// Makes an edit, together with any tier that another fabric then needs.
    pub fn edit_and_follow_up(self, edit: &Edit) {
        let before = self.project.get_untracked();
        let followed = with_follow_up(&before, edit.clone());

        if self.edit(&followed)
            && let Ok(as_asked) = apply(&before, edit)
        {
            self.report_follow_up(&as_asked);
        }
    }

    /// Says which switches have come, gone or been unpinned since `before`, and keeps them in view.
    pub fn report_follow_up(self, before: &Project) {
        if let Some(message) = describe_follow_up(before, &self.project.get_untracked()) {
            self.viewport_mode.set(ViewportMode::Follow);
            self.show_toast(message);
        }
    }

    /// Fails one more of a group's devices, a bundle's links or cables, or a fabric's planes, and
    /// shows what follows. For a bundle, `is_cable` chooses a whole cable over one link.
    pub fn fail_next(self, subject: FindingSubject, is_cable: bool) {
        let project = self.project.get();
        let summary = self.results.summary.get();

        match fail_next(&project, &summary.figures, subject, is_cable) {
            Ok(edit) => self.edit_failures(&edit),
            Err(error) => self.show_toast(error.message),
        }
    }

    /// Adds a failure to the project, and shows what follows.
    pub fn fail(self, failure: Failure) {
        self.edit_failures(&add_failures(&self.project.get(), &[failure]));
    }

    /// Makes an edit that changes the failures, and goes to their effects in the What-if view.
    pub fn edit_failures(self, edit: &Edit) {
        if self.edit(edit) {
            self.dialog.set(None);
            self.ask(WhatIfQuestion::Break);
        }
    }

    /// Compares the design with itself as it was opened. With no change since, it says so.
    pub fn show_changes(self) {
        let as_opened = self.history.read_untracked().initial_project().clone();

        if !has_changed_since(&self.project.get_untracked(), &as_opened) {
            self.show_toast(
                "Nothing has changed in the hardware or the workload since you opened this design.",
            );
            return;
        }

        self.earlier.set(Some(as_opened));
        self.ask(WhatIfQuestion::Compare);
    }

    /// Returns every card to its automatic position.
    pub fn tidy(self) {
        self.edit(&Edit::ClearPositions);
        self.viewport_mode.set(ViewportMode::Fit);
    }

    /// Pans or zooms the canvas for the user, after which it no longer follows the design.
    pub fn move_viewport(self, change: impl FnOnce(Viewport) -> Viewport) {
        self.viewport_mode.set(ViewportMode::Free);
        self.viewport.set(change(self.viewport.get()));
    }

    /// Zooms in by one step, about the centre of the canvas.
    pub fn zoom_in(self) {
        self.zoom_about_centre(ZOOM_FACTOR);
    }

    /// Zooms out by one step, about the centre of the canvas.
    pub fn zoom_out(self) {
        self.zoom_about_centre(1.0 / ZOOM_FACTOR);
    }

    /// Goes to the Design view and selects a subject. With `None`, it clears the selection.
    pub fn reveal(self, subject: Option<FindingSubject>) {
        self.tab.set(Tab::Design);
        self.select(subject.map(Selection::from).unwrap_or_default());
    }

    fn zoom_about_centre(self, factor: f64) {
        let centre = self.canvas_frame.get().size * 0.5;
        self.move_viewport(|viewport| viewport.zoomed(factor, centre));
    }

    /// Shows the ways to wire a group, the obvious and the nearest first. Returns whether there are
    /// any.
    fn show_wiring_offers(self, group: GroupId) -> bool {
        let project = self.project.get();
        let mut offers = offers_for_new_group(&project, group);
        self.layout
            .read()
            .sort_connection_offers(project.design(), group, &mut offers);

        if offers.is_empty() {
            self.offer_menu.set(None);
            return false;
        }
        self.offer_menu.set(Some(OfferMenu { group, offers }));
        true
    }
}

/// The CSS selector of a group's card on the canvas.
pub fn card_selector(group: GroupId) -> String {
    format!("#card-{}", group.0)
}

/// Whether the user sets a group's device count, so that sizing does not.
fn has_pinned_count(project: &Project, id: GroupId) -> bool {
    let group = project.design().group(id);
    group.is_some_and(|group| group.count.pinned().is_some())
}

/// Whether a group in any of the project's options is of this model.
fn is_model_used(project: &Project, model: &str) -> bool {
    let mut groups = project.options.iter().flat_map(|design| &design.groups);
    groups.any(|group| group.model == model)
}
