//! The fields that give a group of switches its place in a fabric.

use closplan_core::base::parse;
use closplan_core::catalog::Role;
use closplan_core::design::{
    Design, Edit, Fabric, Group, HostAttachment, OversubscriptionMethod, Project, RailsPerLeaf,
    SwitchSettings, Tier, UplinkFill, unused_name,
};
use closplan_core::pipeline::measure::DesignFigures;

use super::builder::{FormBuilder, auto_placeholder, count_up_to, named};
use super::{bundle, peer_links, roce};

const MAX_PORTS: u32 = 16_384;
const MAX_HOMING: u32 = 8;
/// The default under a top-of-rack leaf. Air-cooled racks of eight-GPU servers often hold two.
const SERVERS_PER_RACK: u32 = 2;

/// A group of switches with its settings and its fabric.
#[derive(Clone, Copy)]
pub(super) struct EditedSwitchGroup<'a> {
    pub group: &'a Group,
    pub settings: &'a SwitchSettings,
    pub fabric: &'a Fabric,
}

impl EditedSwitchGroup<'_> {
    /// Returns the edit that changes the group's switch settings.
    fn edit(self, change: impl FnOnce(&mut SwitchSettings)) -> Edit {
        Edit::PutGroup(self.group.with_switch_settings(change))
    }
}

/// The ways to attach hosts that the form offers. Each stands for a combination of settings.
#[derive(Clone, Copy, PartialEq)]
enum AttachmentChoice {
    Rail,
    Block,
    DualHomed,
    TopOfRack,
    Rack,
}

/// Adds the switch settings that apply at the group's tier.
pub(super) fn add_switch_fields<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    figures: &DesignFigures,
    switches: EditedSwitchGroup<'a>,
) {
    let design = project.design();
    let settings = switches.settings;
    let is_leaf = settings.tier == Tier::Leaf;
    let uplink_bundle = design.uplink_bundle(switches.group.id);
    let has_uplinks = uplink_bundle.is_some();

    if is_leaf {
        add_attachment(form, project, switches);
        add_hosts_per_leaf(form, switches);
        peer_links::add_peer_link_fields(form, design, figures, switches.group);
    }
    if is_leaf || has_uplinks {
        add_target_ratio(form, switches);
    }
    if let Some(uplink_bundle) = uplink_bundle {
        bundle::add_speed_field(form, "Uplink speed", figures, uplink_bundle);
    }

    // The fields from here on are shown only when the user asks for more settings.
    form.is_advanced = true;
    if is_leaf {
        add_homing(form, figures, switches);
    }
    if settings.attach == HostAttachment::Rail {
        add_rails_per_leaf(form, switches);
    }
    if is_leaf || has_uplinks {
        add_down_ports(form, switches);
    }
    if has_uplinks {
        add_uplinks(form, figures, switches);
    }
    if settings.tier == Tier::Spine && !has_uplinks {
        add_minimum_spines(form, switches);
    }

    if design.is_lossless_ethernet(switches.fabric) {
        roce::add_roce_fields(form, &settings.roce, "Fabric default", move |roce| {
            switches.edit(|settings| settings.roce = roce)
        });
    }
}

/// Adds the choice of how hosts are wired to a group of leaves.
fn add_attachment<'a>(
    form: &mut FormBuilder<'a>,
    project: &'a Project,
    leaves: EditedSwitchGroup<'a>,
) {
    let current = current_attachment(leaves.settings);
    let hosts_per_rack = hosts_per_enclosure(project, leaves.group).unwrap_or(SERVERS_PER_RACK);

    // Rails are offered only where compute ports attach, unless they are in use already.
    let has_compute_ports = project
        .design()
        .bundles
        .iter()
        .any(|bundle| bundle.to == leaves.group.id && bundle.ports == Some(Role::Compute));
    let mut options = Vec::new();
    if has_compute_ports || current == AttachmentChoice::Rail {
        options.push((AttachmentChoice::Rail, "By rail"));
    }
    if leaves.fabric.role == Role::Management || current == AttachmentChoice::Rack {
        options.push((AttachmentChoice::Rack, "By rack"));
    }
    options.extend([
        (AttachmentChoice::Block, "By block"),
        (AttachmentChoice::DualHomed, "To redundant pairs"),
        (AttachmentChoice::TopOfRack, "Top of rack"),
    ]);

    form.choice("Host attachment", &current, named(options), move |chosen| {
        // Choosing the current attachment again must not reset its homing or its hosts per leaf.
        if chosen == current {
            return Ok(Edit::Batch(Vec::new()));
        }
        let mut group = with_attachment(leaves.group, chosen, hosts_per_rack);
        group.name = name_for_attachment(project.design(), leaves.group, chosen);
        Ok(Edit::PutGroup(group))
    })
    .with_help(
        "By rail, GPU n of every server goes to leaf n. \
         By block, hosts fill one leaf and then the next. \
         By rack, every three racks have a management leaf.",
    );
}

/// Returns the choice that a leaf's settings amount to. This is the reverse of [`with_attachment`].
fn current_attachment(settings: &SwitchSettings) -> AttachmentChoice {
    match settings.attach {
        HostAttachment::Rail => AttachmentChoice::Rail,
        HostAttachment::Rack => AttachmentChoice::Rack,
        HostAttachment::Block if settings.hosts_per_leaf.is_some() => AttachmentChoice::TopOfRack,
        HostAttachment::Block if settings.homing == Some(2) => AttachmentChoice::DualHomed,
        HostAttachment::Block => AttachmentChoice::Block,
    }
}

/// Returns the devices in one enclosure of the first rack-scale hosts that attach to the leaves.
fn hosts_per_enclosure(project: &Project, leaves: &Group) -> Option<u32> {
    let design = project.design();
    for bundle in &design.bundles {
        if bundle.to == leaves.id
            && let Some(hosts) = design.group(bundle.from)
            && let Some(model) = project.catalog().model(&hosts.model)
            && let Some(enclosure) = &model.enclosure
        {
            return Some(enclosure.devices);
        }
    }
    None
}

/// Returns a copy of a group of leaves with the settings that an attachment stands for.
fn with_attachment(leaves: &Group, attachment: AttachmentChoice, hosts_per_rack: u32) -> Group {
    leaves.with_switch_settings(|settings| {
        settings.attach = HostAttachment::Block;
        settings.homing = None;
        settings.hosts_per_leaf = None;

        match attachment {
            AttachmentChoice::Rail => settings.attach = HostAttachment::Rail,
            AttachmentChoice::Rack => settings.attach = HostAttachment::Rack,
            AttachmentChoice::Block => {}
            AttachmentChoice::DualHomed => settings.homing = Some(2),
            AttachmentChoice::TopOfRack => settings.hosts_per_leaf = Some(hosts_per_rack),
        }
    })
}

/// Returns the name for leaves whose attachment changes. A default name describes the wiring, so it
/// changes too.
fn name_for_attachment(design: &Design, leaves: &Group, attachment: AttachmentChoice) -> String {
    let fabric = design.fabric_of_switch(leaves.id);
    let plain_name = fabric.and_then(|fabric| fabric.qualify("Leaf"));
    let plain_name = plain_name.unwrap_or("Leaf".to_owned());

    if !["Rail leaf", "Leaf", plain_name.as_str()].contains(&leaves.name.as_str()) {
        return leaves.name.clone();
    }

    let name = match attachment {
        AttachmentChoice::Rail => "Rail leaf",
        _ => &plain_name,
    };
    let others = design.groups.iter().filter(|other| other.id != leaves.id);
    unused_name(name, others.map(|other| &other.name))
}

/// Adds the number of hosts under a leaf, for the attachments that have one.
fn add_hosts_per_leaf<'a>(form: &mut FormBuilder<'a>, leaves: EditedSwitchGroup<'a>) {
    let attachment = current_attachment(leaves.settings);
    let label = match attachment {
        AttachmentChoice::Rail if leaves.fabric.rail_groups.is_some() => "Servers per leaf",
        AttachmentChoice::Rail => "Servers per scalable unit",
        AttachmentChoice::TopOfRack => "Hosts per rack",
        AttachmentChoice::Block | AttachmentChoice::DualHomed | AttachmentChoice::Rack => return,
    };

    let field = form.optional(
        label,
        leaves.settings.hosts_per_leaf,
        "As many as fit",
        count_up_to(MAX_PORTS),
        move |host_count| leaves.edit(|settings| settings.hosts_per_leaf = host_count),
    );
    field.is_advanced = attachment == AttachmentChoice::Rail;
}

/// Adds the oversubscription that these switches are sized for.
fn add_target_ratio<'a>(form: &mut FormBuilder<'a>, switches: EditedSwitchGroup<'a>) {
    // The placeholder is the ratio that a group at this tier gets if it sets none.
    let tier = switches.settings.tier;
    let default_settings = SwitchSettings::new(switches.fabric.id, tier);
    let default_ratio = switches.fabric.target_oversubscription(&default_settings);
    let placeholder = match tier {
        Tier::Leaf => format!("Fabric ({})", default_ratio.exact()),
        _ => default_ratio.exact(),
    };

    form.optional(
        "Oversubscription target",
        switches.settings.ratio.map(|ratio| ratio.exact()),
        placeholder,
        parse::ratio,
        move |ratio| switches.edit(|settings| settings.ratio = ratio),
    )
    .with_help("Downlink bandwidth to uplink bandwidth, such as 2:1.");
}

/// Adds the number of leaves that each host's links are spread over.
fn add_homing<'a>(
    form: &mut FormBuilder<'a>,
    figures: &DesignFigures,
    leaves: EditedSwitchGroup<'a>,
) {
    let group_figures = figures.group(leaves.group.id);
    let derived_homing = group_figures.map(|group| group.shape.homing);

    form.optional(
        "Homing",
        leaves.settings.homing,
        auto_placeholder(derived_homing),
        count_up_to(MAX_HOMING),
        move |homing| leaves.edit(|settings| settings.homing = homing),
    )
    .with_help("How many leaves share each host's links. 2 is dual-homed.");
}

fn add_rails_per_leaf<'a>(form: &mut FormBuilder<'a>, leaves: EditedSwitchGroup<'a>) {
    // The default is one rail by the conventions. A layout by cost takes it as a free choice.
    let mut options = if leaves.fabric.is_laid_out_by_cost() {
        named([
            (RailsPerLeaf::One, "Cheapest"),
            (RailsPerLeaf::Exactly(1), "1"),
        ])
    } else if leaves.settings.rails_per_leaf == RailsPerLeaf::Exactly(1) {
        named([(RailsPerLeaf::Exactly(1), "1")])
    } else {
        named([(RailsPerLeaf::One, "1")])
    };
    options.extend(named([
        (RailsPerLeaf::Exactly(2), "2"),
        (RailsPerLeaf::Exactly(4), "4"),
        (RailsPerLeaf::Exactly(8), "8"),
        (RailsPerLeaf::Packed, "As many as fit"),
    ]));

    form.choice(
        "Rails per leaf",
        &leaves.settings.rails_per_leaf,
        options,
        move |rails| Ok(leaves.edit(|settings| settings.rails_per_leaf = rails)),
    )
    .with_help("A small cluster needs fewer leaves if rails share them.");
}

/// Adds the limit on the ports of a switch that face the tier below.
fn add_down_ports<'a>(form: &mut FormBuilder<'a>, switches: EditedSwitchGroup<'a>) {
    form.optional(
        "Max downlinks",
        switches.settings.down_ports,
        "Auto",
        count_up_to(MAX_PORTS),
        move |port_count| switches.edit(|settings| settings.down_ports = port_count),
    )
    .with_help("The maximum number of downlinks on each switch.");
}

/// Adds the fields that decide how many uplinks each switch has.
fn add_uplinks<'a>(
    form: &mut FormBuilder<'a>,
    figures: &DesignFigures,
    switches: EditedSwitchGroup<'a>,
) {
    let group_figures = figures.group(switches.group.id);
    let derived_uplinks = group_figures.map(|group| group.up.link_count());
    form.optional(
        "Uplinks",
        switches.settings.uplinks,
        auto_placeholder(derived_uplinks),
        count_up_to(MAX_PORTS),
        move |uplinks| switches.edit(|settings| settings.uplinks = uplinks),
    )
    .with_help("Links from each switch to the tier above.");

    // Rail leaves that are laid out by cost take as many hosts as is cheapest.
    let is_by_rail = switches.settings.attach == HostAttachment::Rail;
    if !(is_by_rail && switches.fabric.is_laid_out_by_cost()) {
        let methods = named([
            (OversubscriptionMethod::FewerUplinks, "Fewer uplinks"),
            (OversubscriptionMethod::MoreHosts, "More downlinks"),
        ]);
        form.choice(
            "Oversubscribe with",
            &switches.settings.oversubscribe,
            methods,
            move |method| Ok(switches.edit(|settings| settings.oversubscribe = method)),
        );
    }

    if switches.settings.tier == Tier::Leaf {
        let fills = named([
            (UplinkFill::Full, "Keep all uplinks"),
            (UplinkFill::Needed, "Only those needed"),
        ]);
        form.choice(
            "Partly filled leaves",
            &switches.fabric.uplink_fill(switches.settings),
            fills,
            move |fill| Ok(switches.edit(|settings| settings.uplink_fill = Some(fill))),
        );
    }
}

/// Adds the fewest spines that an automatic count may choose.
fn add_minimum_spines<'a>(form: &mut FormBuilder<'a>, spines: EditedSwitchGroup<'a>) {
    form.optional(
        "Minimum spines",
        spines.settings.at_least,
        "1",
        count_up_to(MAX_PORTS),
        move |minimum| spines.edit(|settings| settings.at_least = minimum),
    )
    .with_help("The fewest spines that an automatic count may choose.");
}
