//! What the user has opened and selected in the Topology view. None of it is saved.

use closplan_core::catalog::Role;
use closplan_core::design::{Design, FabricId, GroupId};
use closplan_core::pipeline::wire::DeviceId;
use closplan_core::presentation::canvas::Point;
use closplan_core::presentation::inspection::{BoxKey, FoundDevice, LineKey, Selected};
use closplan_core::presentation::topology::{DrawingOptions, Stack, TopologyDrawing};

use super::paint::Colouring;

/// The state of the Topology view, which outlasts a visit to another view.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exploration {
    pub selected: Selected,
    pub colouring: Colouring,
    /// The box that the keyboard is on, which is kept in view when the layout changes.
    pub current_box: Option<BoxKey>,
    chosen_fabric: Option<FabricId>,
    /// What has been opened, in order.
    openings: Vec<Opening>,
    /// The design's groups. The ids of devices hold only for as long as these stay the same.
    groups: Vec<GroupId>,
}

/// One step by which a drawing has been opened.
#[derive(Clone, Debug, PartialEq)]
enum Opening {
    Stack(Stack),
    Device(DeviceId),
}

impl Exploration {
    /// Returns the fabric to show: the chosen one, or else the compute fabric, or else the first.
    pub fn fabric(&self, design: &Design) -> Option<FabricId> {
        let chosen = self.chosen_fabric.and_then(|id| design.fabric(id));
        let compute = design.fabrics_carrying(Role::Compute).next();

        Some(chosen.or(compute).or(design.fabrics.first())?.id)
    }

    /// Goes to a fabric, with nothing open or selected in it.
    pub fn choose_fabric(&mut self, fabric: FabricId) {
        self.chosen_fabric = Some(fabric);
        self.fold_all();
    }

    /// Forgets the devices that it refers to, if an edit has given their ids another meaning.
    pub fn follow(&mut self, design: &Design) {
        let groups: Vec<GroupId> = design.groups.iter().map(|group| group.id).collect();

        if groups != self.groups {
            self.groups = groups;
            self.fold_all();
        }
    }

    /// Returns the options for a drawing of a size, with what has been opened.
    pub fn options(&self, size: Point) -> DrawingOptions {
        let mut options = DrawingOptions {
            size,
            ..DrawingOptions::default()
        };

        for opening in &self.openings {
            match opening {
                Opening::Stack(stack) => options.opened.push(stack.clone()),
                Opening::Device(device) => options.revealed.push(*device),
            }
        }
        options
    }

    /// Acts on a press of a box. One in a folded frame opens that frame. Any other is selected,
    /// and a second press opens it if it is a stack, or else lets go of it.
    pub fn press_box(&mut self, drawing: &TopologyDrawing, index: usize) {
        let Some(device_box) = drawing.boxes.get(index) else {
            return;
        };
        let key = BoxKey::of(device_box);
        let is_selected = matches!(self.selected, Selected::Box(selected) if selected.find(drawing) == Some(index));

        self.current_box = Some(key);
        match &device_box.stack {
            Some(stack) if is_selected || is_in_folded_frame(drawing, index) => self.open(stack),
            None if is_selected => self.selected = Selected::Nothing,
            _ => self.pick(key),
        }
    }

    /// Opens the frame at an index, if it is folded.
    pub fn press_frame(&mut self, drawing: &TopologyDrawing, index: usize) {
        if let Some(frame) = drawing.frames.get(index)
            && let Some(stack) = &frame.stack
        {
            let mut boxes = drawing.boxes.iter();
            let first_inside = boxes.find(|inside| frame.area.contains(inside.area.centre()));

            self.current_box = first_inside.map(BoxKey::of);
            self.open(stack);
        }
    }

    /// Selects the first of a box's lines, or the one after the line that is selected.
    pub fn select_next_line(&mut self, drawing: &TopologyDrawing, index: usize) {
        let selected_line = match self.selected {
            Selected::Line(key) => key.find(drawing),
            _ => None,
        };

        let ends_on_box = |&line: &usize| {
            let line = &drawing.lines[line];
            line.lower == index || line.upper == index
        };
        let mut lines = (0..drawing.lines.len()).filter(ends_on_box);
        let after_selected = lines
            .clone()
            .skip_while(|&line| Some(line) != selected_line)
            .nth(1);

        if let Some(line) = after_selected.or(lines.next()) {
            self.selected = Selected::Line(LineKey::of(drawing, line));
        }
    }

    /// Gives a device that a search has found a box of its own, and picks it.
    pub fn go_to(&mut self, design: &Design, found: &FoundDevice) {
        if self.fabric(design) != Some(found.fabric) {
            self.choose_fabric(found.fabric);
        }

        self.current_box = Some(found.key);
        self.pick(found.key);
        self.reveal_selection();
    }

    /// Selects one device alone, in a box of its own.
    pub fn select_device(&mut self, key: BoxKey) {
        self.current_box = Some(key);
        self.selected = Selected::Box(key);
        self.reveal_selection();
    }

    /// Counts the steps by which the drawing has been opened.
    pub fn opening_count(&self) -> usize {
        self.openings.len()
    }

    /// Takes back the last opening.
    pub fn fold(&mut self) {
        if self.openings.pop().is_some() {
            self.selected = Selected::Nothing;
        }
    }

    /// Returns to the drawing as it first was.
    pub fn fold_all(&mut self) {
        self.openings.clear();
        self.selected = Selected::Nothing;
        self.current_box = None;
    }

    /// Opens a stack. One selected device stays selected, so that it can be traced to one inside.
    fn open(&mut self, stack: &Stack) {
        let keeps_selection =
            matches!(self.selected, Selected::Box(key) if Some(key) != self.current_box);
        if !keeps_selection {
            self.selected = Selected::Nothing;
        }

        self.add_opening(Opening::Stack(stack.clone()));
    }

    /// Gives the selected devices boxes of their own, and lets earlier ones return to their piles.
    fn reveal_selection(&mut self) {
        self.openings
            .retain(|opening| matches!(opening, Opening::Stack(_)));

        let keys = match self.selected {
            Selected::Box(key) => vec![key],
            Selected::Pair(from, to) => vec![from, to],
            Selected::Nothing | Selected::Line(_) => Vec::new(),
        };
        for key in keys {
            self.add_opening(Opening::Device(key.device));
        }
    }

    /// Adds an opening once, however often it is asked for before the drawing follows.
    fn add_opening(&mut self, opening: Opening) {
        if !self.openings.contains(&opening) {
            self.openings.push(opening);
        }
    }

    /// Selects a box, or with one selected already, the pair of them.
    fn pick(&mut self, key: BoxKey) {
        self.selected = match self.selected {
            Selected::Box(first) if first.device != key.device => Selected::Pair(first, key),
            _ => Selected::Box(key),
        };
    }
}

/// Whether a box lies in a folded frame, which a press on the box then opens.
pub fn is_in_folded_frame(drawing: &TopologyDrawing, index: usize) -> bool {
    let stack = drawing
        .boxes
        .get(index)
        .and_then(|inside| inside.stack.as_ref());
    let mut frames = drawing.frames.iter();

    stack.is_some() && frames.any(|frame| frame.stack.as_ref() == stack)
}
