//! A drawing together with the port map that it shows, and the failures that a scenario puts on it.

use serde::{Deserialize, Serialize};

use crate::base::InputError;
use crate::design::{Design, FabricId, Failure};
use crate::failures::{Component, ComponentIndex, FailureMask};
use crate::pipeline::Analysis;
use crate::pipeline::measure::PortUsage;
use crate::pipeline::wire::{DeviceId, DeviceNames, Link, PortMap};
use crate::presentation::topology::{Line, TopologyDrawing};

/// One fabric's drawing, indexed for questions about what it shows.
pub struct DrawnFabric<'a> {
    pub(super) design: &'a Design,
    pub(super) analysis: &'a Analysis,
    pub(super) fabric: FabricId,
    pub(super) drawing: &'a TopologyDrawing,
    pub(super) names: DeviceNames<'a>,
    pub(super) usage: PortUsage<'a>,
    pub(super) components: ComponentIndex<'a>,
    pub(super) mask: FailureMask,
    pub(super) failures: Vec<ResolvedFailure<'a>>,
    /// By group and ordinal, the share of its speed that failures have left a device.
    speed_share_by_device: Vec<Vec<f64>>,
}

/// A scenario's failure, with the part that it names or the reason why it names none.
pub(super) struct ResolvedFailure<'a> {
    pub failure: &'a Failure,
    pub component: Result<Component, InputError>,
}

/// What failures have done to the links of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineState {
    Working,
    /// Some of its links are down or slow.
    Impaired,
    /// All of its links are down.
    Down,
}

impl<'a> DrawnFabric<'a> {
    /// Indexes the drawing of a fabric. A failure of a part that the design lacks has no effect.
    pub fn new(
        design: &'a Design,
        analysis: &'a Analysis,
        fabric: FabricId,
        drawing: &'a TopologyDrawing,
        failures: &'a [Failure],
    ) -> Self {
        let mut drawn = Self {
            design,
            analysis,
            fabric,
            drawing,
            names: DeviceNames::new(design, &analysis.map),
            usage: PortUsage::new(design, &analysis.map),
            components: ComponentIndex::new(design, analysis),
            mask: FailureMask::default(),
            failures: Vec::new(),
            speed_share_by_device: analysis.map.device_table(1.0),
        };

        for failure in failures {
            drawn.add_failure(failure);
        }
        drawn
    }

    pub(super) fn map(&self) -> &'a PortMap {
        &self.analysis.map
    }

    /// Lists the port map's indexes of a device's links in this fabric.
    pub(super) fn links_at(&self, device: DeviceId) -> Vec<usize> {
        let mut links: Vec<usize> = self.components.links_at(device).collect();
        links.retain(|&link| self.usage.fabric(self.link(link)) == self.fabric);

        // A switch that serves its own management port has both ends of that link.
        links.dedup();
        links
    }

    /// Returns the link at an index of the port map.
    pub(super) fn link(&self, link: usize) -> &'a Link {
        self.components.link(link)
    }

    pub(super) fn is_link_down(&self, link: usize) -> bool {
        self.mask.speed_share(link) == 0.0
    }

    pub(super) fn is_device_down(&self, device: DeviceId) -> bool {
        self.device_speed_share(device) == 0.0
    }

    /// Returns the share of its speed that failures have left a device.
    pub(super) fn device_speed_share(&self, device: DeviceId) -> f64 {
        self.speed_share_by_device[device.group()][device.ordinal() as usize]
    }

    /// Sums up what the failures have done to a line.
    pub(super) fn line_state(&self, line: &Line) -> LineState {
        let speed_share = |link: &u32| self.mask.speed_share(*link as usize);
        let shares = || line.link_indexes.iter().map(speed_share);

        if shares().all(|share| share == 1.0) {
            LineState::Working
        } else if shares().all(|share| share == 0.0) {
            LineState::Down
        } else {
            LineState::Impaired
        }
    }

    /// Lists the indexes of the lines that stand for any of some links.
    pub(super) fn lines_of_links(&self, links: &[usize]) -> Vec<usize> {
        let mut is_listed = vec![false; self.map().links.len()];
        for &link in links {
            is_listed[link] = true;
        }

        let has_listed_link = |line: &usize| {
            let links = &self.drawing.lines[*line].link_indexes;
            links.iter().any(|&link| is_listed[link as usize])
        };
        (0..self.drawing.lines.len())
            .filter(has_listed_link)
            .collect()
    }

    /// Records a failure, and takes down or slows what it names.
    fn add_failure(&mut self, failure: &'a Failure) {
        let component = self.components.resolve_failure(failure);

        if let Ok(component) = component {
            self.mask
                .add_failure(&self.components, component, failure.capacity);

            for device in self.components.affected_devices(component) {
                let shares = &mut self.speed_share_by_device[device.group()];
                let share = &mut shares[device.ordinal() as usize];
                *share = share.min(failure.capacity);
            }
        }
        self.failures.push(ResolvedFailure { failure, component });
    }
}
