//! Groups have distinct names, and getting them moves no host name.

use std::collections::BTreeSet;

use closplan_core::design::{Design, Edit, Fabric, Group, GroupId, Project, apply};
use closplan_core::file_format::read_file;
use closplan_core::pipeline::analyse;
use closplan_core::pipeline::wire::{DeviceId, DeviceNames};
use closplan_core::wizard::templates;
use serde_json::json;

use crate::support::{example, project};

/// Asserts that no two groups are shown alike.
#[track_caller]
fn assert_distinct(design: &Design, show: impl Fn(GroupId) -> String) {
    let shown: Vec<String> = design.groups.iter().map(|group| show(group.id)).collect();
    assert_eq!(BTreeSet::from_iter(&shown).len(), shown.len(), "{shown:?}");
}

fn names(project: &Project) -> Vec<&str> {
    let groups = project.design().groups.iter();
    groups.map(|group| group.name.as_str()).collect()
}

/// The host name of each group's first device.
fn first_hostnames(project: &Project) -> Vec<String> {
    let names = DeviceNames::new(project.design(), &analyse(project).map);
    let groups = 0..project.design().groups.len();
    groups
        .map(|group| names.name(DeviceId::new(group, 0)))
        .collect()
}

#[test]
fn the_groups_of_templates_and_briefs_have_distinct_names() {
    let split = json!({"servers": [{"model": "dgx-h100", "count": 64}], "side_networks": "split"});
    let templates = templates().iter().map(|template| template.project());

    for project in templates.chain([project(&split)]) {
        let project = project.unwrap();
        let design = project.design();
        assert_distinct(design, |id| design.group(id).unwrap().name.clone());
    }
}

#[test]
fn a_group_that_is_named_after_its_fabric_keeps_the_host_names_of_its_tier_name() {
    let mut renamed_count = 0;

    for template in templates() {
        let named = template.project().unwrap();

        // Earlier releases called these groups Leaf, Spine and Core.
        let mut released = named.clone();
        for group in &mut released.options[0].groups {
            let last_word = group.name.rsplit(' ').next().unwrap().to_owned();
            let fabric = named.design().fabric_of_switch(group.id);

            if fabric.is_some_and(|fabric| fabric.tier_name_in(&group.name).is_some()) {
                group.name = last_word;
                renamed_count += 1;
            }
        }

        assert_eq!(first_hostnames(&named), first_hostnames(&released));
    }
    assert!(renamed_count >= 20, "{renamed_count}");
}

#[test]
fn a_stored_design_keeps_its_equal_names_through_an_edit_and_is_shown_with_distinct_ones() {
    let mut stored = read_file(include_str!("../frozen/v1.closplan.json"))
        .unwrap()
        .project;
    stored.shown = 0;
    let mut edited = apply(&stored, &Edit::Rename("Other".to_owned())).unwrap();
    assert_eq!(names(&edited), names(&stored));

    let design = edited.design();
    let spines = design.groups.iter().filter(|group| group.name == "Spine");
    let labels: Vec<String> = spines.map(|group| design.group_label(group.id)).collect();
    assert_eq!(labels[..2], ["Compute spine", "Storage spine"]);

    // Even groups that nothing else tells apart are numbered.
    for name in [None, Some("Storage leaf")] {
        if let Some(name) = name {
            let groups = edited.options[0].groups.iter_mut();
            groups.for_each(|group| group.name = name.to_owned());
        }

        let design = edited.design();
        assert_distinct(design, |id| design.group_label(id));
        assert_distinct(design, |id| design.group_title(id));
    }
}

#[test]
fn a_name_follows_its_fabric_until_the_user_changes_it() {
    let planned = example();
    let rename_fabrics = |project: &Project| {
        let fabrics = project
            .design()
            .fabrics
            .iter()
            .zip(["Backend fabric", "Data"]);
        let edits = fabrics.map(|(fabric, name)| {
            Edit::PutFabric(Fabric {
                name: name.to_owned(),
                ..fabric.clone()
            })
        });
        apply(project, &Edit::Batch(edits.collect())).unwrap()
    };

    let followed = rename_fabrics(&planned.project);
    for name in ["Rail leaf", "Backend spine", "Storage leaf", "Data spine"] {
        assert!(names(&followed).contains(&name), "{name}");
    }

    let own = planned.edit(Edit::PutGroup(Group {
        name: "Spine".to_owned(),
        ..planned.group("Compute spine").clone()
    }));
    assert!(names(&rename_fabrics(&own.project)).contains(&"Spine"));
}

#[test]
fn switches_that_an_edit_adds_are_named_after_their_fabric() {
    let planned = example();
    let added = planned.edit(Edit::PutGroup(Group {
        id: planned.project.design().next_group_id(),
        name: "Spine".to_owned(),
        ..planned.group("Storage spine").clone()
    }));

    assert_eq!(names(&added.project).last(), Some(&"Storage spine 2"));
}
