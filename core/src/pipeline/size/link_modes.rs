//! Choosing speeds and breakouts, among the port modes that some optic or cable can connect.

use std::cmp::Reverse;

use crate::base::sort;
use crate::base::units::Gbps;
use crate::catalog::hardware::DeviceHardware;
use crate::catalog::{BreakoutMode, Catalog, Role, Technology};

/// A bank of a device's ports, in one of its breakout modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortMode {
    /// The index of the bank in the device's hardware.
    pub bank: usize,
    /// The index of `mode` among the bank's modes.
    pub mode_index: usize,
    pub mode: BreakoutMode,
}

/// The port modes at the two ends of a bundle's links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkModes {
    /// The mode at the host, or at the switch of the lower tier.
    pub lower: PortMode,
    /// The mode at the switch of the upper tier.
    pub upper: PortMode,
}

impl LinkModes {
    /// Returns the speed of one link.
    pub fn speed(self) -> Gbps {
        self.lower.mode.gbps
    }
}

/// A reason why the two ends of a bundle cannot be connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkMismatch {
    /// One end has no ports of the kind that the bundle needs.
    NoPorts,
    /// The lower end's ports do not support the fabric's technology.
    LowerTechnology,
    /// The upper end's ports do not support the fabric's technology.
    UpperTechnology,
    /// No optic or cable connects the cages at a speed that is allowed.
    Speed,
    /// The ports cannot be divided evenly over the planes and leaves.
    Split,
}

/// The constraints that a host bundle puts on its modes.
#[derive(Clone, Copy, Debug)]
pub struct HostLinkRequest {
    pub role: Role,
    /// The speed of each link, if it is pinned.
    pub gbps: Option<Gbps>,
    /// The number of links from each host cage, if it is pinned.
    pub split: Option<u32>,
    /// The cages in use must give a multiple of this many links.
    pub link_count_multiple: u32,
    /// The number of cages in use, or `None` for the whole bank.
    pub cages: Option<u32>,
}

impl HostLinkRequest {
    /// Creates a request for all ports of a role, at any speed and breakout.
    pub fn unconstrained(role: Role) -> Self {
        Self {
            role,
            gbps: None,
            split: None,
            link_count_multiple: 1,
            cages: None,
        }
    }
}

/// The hardware at the two ends of a bundle, and the technology that connects them.
#[derive(Clone, Copy)]
pub struct BundleEnds<'a> {
    pub catalog: Catalog<'a>,
    pub technology: Technology,
    /// The host, or the switch of the lower tier.
    pub lower: &'a DeviceHardware,
    /// The switch of the upper tier.
    pub upper: &'a DeviceHardware,
}

impl BundleEnds<'_> {
    /// Returns the best modes that satisfy a request for a host's ports of one role.
    pub fn best_host_modes(self, request: HostLinkRequest) -> Result<LinkModes, LinkMismatch> {
        let Some((_, bank)) = self.lower.bank_for_role(request.role) else {
            return Err(LinkMismatch::NoPorts);
        };

        let cage_count = request.cages.unwrap_or(bank.cage_count());
        let mut candidates = self.compatible_modes(Some(request.role), request.gbps)?;
        candidates.retain(|modes| {
            let split = modes.lower.mode.links;
            (cage_count * split).is_multiple_of(request.link_count_multiple)
                && request
                    .split
                    .is_none_or(|pinned_split| pinned_split == split)
        });

        // A GPU gets all of its NIC's bandwidth even if that takes a breakout. Other ports stay
        // whole.
        let prefers_bandwidth = request.role == Role::Compute && request.gbps.is_none();
        let native_split = bank
            .native_mode(self.technology)
            .map_or(1, |mode| mode.links);
        let best = candidates.into_iter().max_by_key(|modes| {
            let mode = modes.lower.mode;
            HostModeRank {
                bandwidth_per_cage: if prefers_bandwidth {
                    mode.bandwidth_per_cage()
                } else {
                    Gbps(0)
                },
                has_every_native_link: mode.links >= native_split,
                distance_from_native: Reverse(mode.links.abs_diff(native_split)),
                speed: mode.gbps,
                switch_rank: SwitchModeRank::new(self.upper, modes.upper),
            }
        });
        best.ok_or(LinkMismatch::Split)
    }

    /// Returns the best modes between two switches at each speed that they share, fastest first.
    pub fn switch_modes_by_speed(self, gbps: Option<Gbps>) -> Result<Vec<LinkModes>, LinkMismatch> {
        let mut candidates = self.compatible_modes(None, gbps)?;

        // At one speed the upper switch decides first, since its ports limit the fabric's size.
        sort::by_key(&mut candidates, |modes| {
            Reverse((
                modes.speed(),
                SwitchModeRank::new(self.upper, modes.upper),
                modes.lower.mode.bandwidth_per_cage(),
                SwitchModeRank::new(self.lower, modes.lower),
            ))
        });

        // This keeps the first of each speed, which the sort has made the best.
        candidates.dedup_by_key(|modes| modes.speed());
        Ok(candidates)
    }

    /// Returns the fastest modes between two switches of one model that are alike at both ends.
    pub fn best_peer_modes(self, gbps: Option<Gbps>) -> Result<LinkModes, LinkMismatch> {
        let candidates = self.compatible_modes(None, gbps)?.into_iter();
        candidates
            .filter(|modes| modes.lower == modes.upper)
            .max_by_key(|modes| (modes.speed(), SwitchModeRank::new(self.upper, modes.upper)))
            .ok_or(LinkMismatch::Speed)
    }

    /// Returns every pair of modes that an optic or cable connects. The list is never empty.
    ///
    /// `role` selects a host's ports, or a switch's data ports if it is `None`.
    pub fn compatible_modes(
        self,
        role: Option<Role>,
        gbps: Option<Gbps>,
    ) -> Result<Vec<LinkModes>, LinkMismatch> {
        let lower_ports = port_modes(self.lower, role, self.technology)?;
        let upper_ports = port_modes(self.upper, None, self.technology)?;
        if upper_ports.is_empty() {
            return Err(LinkMismatch::UpperTechnology);
        }
        if lower_ports.is_empty() {
            return Err(LinkMismatch::LowerTechnology);
        }

        let mut compatible = Vec::new();
        for lower in lower_ports {
            if gbps.is_some_and(|pinned_speed| lower.mode.gbps != pinned_speed) {
                continue;
            }
            for &upper in &upper_ports {
                if self.can_connect(lower, upper) {
                    compatible.push(LinkModes { lower, upper });
                }
            }
        }

        if compatible.is_empty() {
            return Err(LinkMismatch::Speed);
        }
        Ok(compatible)
    }

    /// Returns a sentence that tells the user why the ends cannot be connected.
    pub fn explain_mismatch(
        self,
        mismatch: LinkMismatch,
        role: Option<Role>,
        gbps: Option<Gbps>,
    ) -> String {
        let lower = &self.lower.model.name;
        let upper = &self.upper.model.name;
        let ports = role.map_or("data", Role::label);
        let technology = self.technology.label();

        match mismatch {
            LinkMismatch::NoPorts => format!("{lower} has no {ports} ports."),
            LinkMismatch::LowerTechnology => {
                format!("The {ports} ports of {lower} do not support {technology}.")
            }
            LinkMismatch::UpperTechnology => format!("{upper} does not support {technology}."),
            LinkMismatch::Speed => {
                let at_speed = match gbps {
                    Some(speed) => format!(" at {}", speed.port_speed_label()),
                    None => String::new(),
                };
                format!(
                    "No optic or cable joins the {ports} ports of {lower} ({}) to {upper} \
                     ({}){at_speed}.",
                    describe_banks(self.lower, role),
                    describe_banks(self.upper, None),
                )
            }
            LinkMismatch::Split => format!(
                "The {ports} ports of {lower} ({}) have no breakout to {upper} that suits the \
                 planes, homing and split.",
                describe_banks(self.lower, role),
            ),
        }
    }

    /// Returns whether the catalog has an optic or cable between two port modes.
    fn can_connect(self, lower: PortMode, upper: PortMode) -> bool {
        let lower_form = self.lower.banks[lower.bank].bank.form;
        let upper_form = self.upper.banks[upper.bank].bank.form;
        self.catalog.can_connect(
            self.technology,
            (lower_form, lower.mode),
            (upper_form, upper.mode),
        )
    }
}

/// The preference for a host's port mode. Higher is better, and fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HostModeRank {
    /// The bandwidth of a cage, or zero where bandwidth does not come first.
    bandwidth_per_cage: Gbps,
    /// Whether a cage gives at least as many links as it does in its native mode.
    has_every_native_link: bool,
    /// The difference from the native mode's number of links.
    distance_from_native: Reverse<u32>,
    speed: Gbps,
    switch_rank: SwitchModeRank,
}

/// The preference for a switch's port mode. Higher is better, and fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SwitchModeRank {
    /// The number of links that the whole bank offers in this mode.
    link_count: u32,
    keeps_neighbour_enabled: bool,
    /// Whether the catalog gives the mode as a fact, and not as an estimate.
    is_confirmed: bool,
}

impl SwitchModeRank {
    /// Ranks one of a switch's port modes.
    fn new(switch: &DeviceHardware, port: PortMode) -> Self {
        let links_in_cages = port
            .mode
            .links_in_cages(switch.banks[port.bank].cage_count());
        Self {
            link_count: links_in_cages.min(switch.max_logical_ports()),
            keeps_neighbour_enabled: !port.mode.disables_neighbour,
            is_confirmed: !port.mode.estimate,
        }
    }
}

/// Returns the modes that a device's banks of one role have for a technology.
///
/// It is an error if the device has no such bank.
fn port_modes(
    hardware: &DeviceHardware,
    role: Option<Role>,
    technology: Technology,
) -> Result<Vec<PortMode>, LinkMismatch> {
    if !hardware.banks.iter().any(|bank| bank.role == role) {
        return Err(LinkMismatch::NoPorts);
    }

    let mut ports = Vec::new();
    for (bank_index, bank) in hardware.banks.iter().enumerate() {
        if bank.role != role {
            continue;
        }

        for (mode_index, mode) in bank.modes(technology) {
            ports.push(PortMode {
                bank: bank_index,
                mode_index,
                mode,
            });
        }

        // A host's role lives in its first such bank, but a switch may have several data banks.
        if role.is_some() {
            break;
        }
    }
    Ok(ports)
}

/// Lists the native speed and the form factor of each of a device's banks of one role.
fn describe_banks(hardware: &DeviceHardware, role: Option<Role>) -> String {
    let mut descriptions = Vec::new();
    for installed in hardware.banks.iter().filter(|bank| bank.role == role) {
        let native_mode = installed.bank.native_mode();
        let speed = native_mode.map_or(Gbps(0), BreakoutMode::bandwidth_per_cage);
        descriptions.push(format!(
            "{} {}",
            speed.port_speed_label(),
            installed.bank.form.label()
        ));
    }
    descriptions.join(", ")
}
