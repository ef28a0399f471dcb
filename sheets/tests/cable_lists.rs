//! Cable lists as designs.

use closplan_core::catalog::{Role, Technology};
use closplan_core::compose::{design_from_brief, templates};
use closplan_core::document::Project;
use closplan_core::finding::Code;
use closplan_core::format::{read_file, read_json, write_file};
use closplan_core::schedule::{cable_page, cables_csv};
use closplan_core::survey::{Answers, Survey};
use closplan_core::units::Gbps;
use closplan_core::{Refusal, analyse};
use closplan_sheets::cable_list::{Choices, Meaning, read};
use closplan_sheets::write_workbook;
use serde_json::json;

fn chosen(list: impl AsRef<[u8]>, choices: &Choices) -> Result<Survey, Refusal> {
    read(list.as_ref(), &[], choices)?.survey
}

fn surveyed(list: impl AsRef<[u8]>) -> Survey {
    chosen(list, &Choices::default()).unwrap()
}

/// Each link's devices, ports and speed, sorted.
fn links(project: &Project) -> Vec<String> {
    let rows = cable_page(project.design(), &analyse(project), None, 0..u32::MAX).rows;
    let mut links: Vec<String> = rows
        .iter()
        .map(|row| {
            format!("{} {} {} {} {}", row.from.device, row.from.port, row.to.device, row.to.port, row.speed.0)
        })
        .collect();
    links.sort();
    links
}

fn groups(survey: &Survey) -> Vec<String> {
    survey.groups.iter().map(|group| format!("{} {} {}", group.count, group.name, group.function)).collect()
}

/// Four servers of four ports on two leaves, which each have two links to one spine.
fn small(names: [&str; 3], down: fn(u32) -> String, up: fn(u32) -> String) -> String {
    let [host, leaf, spine] = names;
    let hosts = (0..16).map(|link| {
        format!("{host}{},p{},{leaf}{},{}\n", link / 4 + 1, link % 4, link % 2 + 1, down(link / 2))
    });
    let uplinks =
        (0..4).map(|link| format!("{spine}1,{},{leaf}{},{}\n", up(link), link % 2 + 1, up(30 + link / 2)));
    "Source Device,Source Port,Destination Device,Destination Port\n".to_owned()
        + &hosts.chain(uplinks).collect::<String>()
}

fn cumulus() -> String {
    small(
        ["gpu", "leaf", "spine"],
        |link| format!("swp{}s{}", link / 2 + 1, link % 2),
        |cage| format!("swp{}", cage + 1),
    )
}

#[test]
fn our_own_schedule_comes_back_with_the_same_links_and_figures() {
    let briefs = [
        json!({"servers": [{"model": "hgx-h100", "count": 40}], "fabrics": [{"role": "compute", "leaf": "generic-16x400g", "uplink_gbps": 400}]}),
        json!({"servers": [{"model": "dgx-a100", "count": 8}], "fabrics": [{"role": "compute", "leaf": "sn5600", "spine": null}]}),
        json!({"servers": [{"model": "dgx-b300", "count": 9}], "switches": "nvidia-infiniband"}),
        json!({"servers": [{"model": "mi300x-server", "count": 3}], "fabrics": [{"role": "compute", "leaf": "7060x6-64pe", "planes": 2}]}),
    ];
    let planned =
        briefs.map(|brief| design_from_brief(&read_json("brief", &brief.to_string()).unwrap()).unwrap());
    for project in templates().iter().map(|template| template.project().unwrap()).chain(planned) {
        let before = analyse(&project);
        let survey = surveyed(cables_csv(project.design(), &before));
        assert_eq!(survey.problems, [], "{}", project.name);
        assert_eq!(links(&survey.project), links(&project), "{}", project.name);
        let after = analyse(&survey.project).summary;
        assert!(
            !after.has_errors() && survey.groups.iter().all(|group| !group.is_assumed),
            "{}: {:?}",
            project.name,
            after.findings
        );
        for (fabric, figures) in project.design().fabrics.iter().zip(&before.summary.figures.fabrics) {
            let found = survey.project.design().fabrics.iter().find(|own| own.name == fabric.name).unwrap();
            let own = after.figures.fabric(found.id).unwrap();
            assert_eq!(
                (found.role, found.planes, own.switches, own.oversubscription, own.bisection),
                (fabric.role, fabric.planes, figures.switches, figures.oversubscription, figures.bisection),
                "{}: {}",
                project.name,
                fabric.name
            );
        }
    }
}

#[test]
fn the_workbook_s_sheet_of_cables_is_a_list_too() {
    let project = templates().last().unwrap().project().unwrap();
    let workbook = write_workbook(&project, &analyse(&project), &Default::default()).unwrap();
    assert_eq!(links(&surveyed(workbook).project).len(), links(&project).len());
}

#[test]
fn each_system_s_port_names_give_the_same_breakouts_and_speeds() {
    type Namer = fn(u32) -> String;
    let systems: [(Namer, Namer); 5] = [
        (|link| format!("swp{}s{}", link / 2 + 1, link % 2), |cage| format!("swp{}", cage + 1)),
        (|link| format!("et-0/0/{}:{}", link / 2, link % 2), |cage| format!("et-0/0/{cage}")),
        (|link| format!("E1/{}/{}", link / 2 + 1, link % 2 + 1), |cage| format!("E1/{}", cage + 1)),
        (
            |link| format!("Ethernet{}/{}", link / 2 + 1, link % 2 * 4 + 1),
            |cage| format!("Ethernet{}/1", cage + 1),
        ),
        (
            |link| format!("etp{}{}", link / 2 + 1, ["a", "b"][link as usize % 2]),
            |cage| format!("etp{}", cage + 1),
        ),
    ];
    for (down, up) in systems {
        let survey = surveyed(small(["gpu", "leaf", "spine"], down, up));
        assert_eq!(groups(&survey), ["4 gpu GPU server", "2 leaf Leaf", "1 spine Spine"]);
        let links = links(&survey.project);
        assert!(
            links.contains(&"gpu1 compute3 leaf1 port1/2 400".into())
                && links.contains(&"leaf2 port32 spine1 port4 800".into()),
            "{links:?}"
        );
        // 8 × 400G down over 2 × 800G up.
        assert_eq!(analyse(&survey.project).summary.figures.fabrics[0].oversubscription.unwrap().0, 2.0);
    }
}

#[test]
fn with_names_that_say_nothing_tiers_come_from_the_wiring() {
    let survey = surveyed(small(
        ["ant", "bee", "cat"],
        |link| format!("{}", link + 1),
        |cage| format!("Ethernet{}", cage + 1),
    ));
    assert_eq!(groups(&survey), ["4 ant GPU server", "2 bee Leaf", "1 cat Spine"]);
}

#[test]
fn what_is_assumed_is_a_finding_until_it_is_answered() {
    let assumed = |survey: &Survey| {
        let project = read_file(&write_file(&survey.project)).unwrap().project;
        let findings = analyse(&project).summary.findings;
        [Code::AssumedModel, Code::AssumedSpeed]
            .map(|code| findings.iter().filter(|finding| finding.code == code).count())
    };
    assert_eq!(assumed(&surveyed(cumulus())), [3, 1]);
    let answers = Answers {
        models: ["leaf", "spine"].map(|name| (name.into(), "sn4700".into())).into(),
        speeds: [("gpu p# to leaf".into(), Gbps(200))].into(),
        roles: [("gpu p# to leaf".into(), Role::Storage)].into(),
    };
    let survey = chosen(cumulus(), &Choices { answers, ..Choices::default() }).unwrap();
    assert_eq!((assumed(&survey), survey.project.design().fabrics[0].role), ([1, 0], Role::Storage));
    let links = links(&survey.project);
    assert!(
        links.contains(&"gpu1 storage3 leaf1 swp1s1 200".into())
            && links.contains(&"leaf2 swp32 spine1 swp4 400".into()),
        "{links:?}"
    );
}

#[test]
fn every_row_is_a_link_or_a_problem_with_its_cause() {
    let faulty = [
        ("leaf1,swp1s0,gpu1,p0", "repeats row 2"),
        ("gpu9,p0,leaf1,swp1s0", "has a cable already, in row 2"),
        ("gpu9,,leaf1,swp9", "A port"),
        ("gpu1,p7,gpu2,p7", "Neither gpu1 nor gpu2"),
        ("leaf1,swp20,leaf1,swp21", "Both ends"),
        ("gpu9,p1,leaf1,swp9,extra", "more cells"),
        ("leaf1,Console,ts1,Port 1", "console cable"),
        ("gpu8,p0,leaf1,swp99s0", "SN5600, which has no port swp99s0"),
    ];
    let answers = Answers { models: [("leaf".into(), "sn5600".into())].into(), ..Answers::default() };
    let list = cumulus() + &faulty.map(|(row, _)| row).join("\n");
    let survey = chosen(list, &Choices { answers, ..Choices::default() }).unwrap();
    assert_eq!((links(&survey.project).len(), survey.problems.len()), (20, faulty.len()));
    for ((problem, (_, cause)), row) in survey.problems.iter().zip(faulty).zip(22..) {
        assert!(problem.row == row && problem.message.contains(cause), "{problem:?}");
    }
}

#[test]
fn a_list_reads_the_same_as_spreadsheets_save_it() {
    let (clean, expected) = (cumulus(), links(&surveyed(cumulus()).project));
    let wide: Vec<u8> =
        format!("\u{FEFF}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let titled = format!("Hall 2 cabling;;;\r\n;;;\r\n{}", clean.replace(',', " ; ").replace('\n', "\r\n"));
    for list in
        [wide, titled.into(), clean.replace("Source ", "src_").replace("Destination ", "Remote").into()]
    {
        assert_eq!(links(&surveyed(list).project), expected);
    }
}

#[test]
fn unknown_headings_are_asked_for_and_can_be_mapped() {
    let list = cumulus()
        .replacen("Source Device,Source Port,Destination Device,Destination Port", "Von,Buchse,Nach,Ziel", 1)
        .replace(',', ";");
    assert!(
        chosen(&list, &Choices::default())
            .unwrap_err()
            .0
            .contains("A device, A port, B device, B port. The headings are “Von”")
    );
    let columns = Meaning::CHOSEN
        .iter()
        .zip(["Von", "Buchse", "Nach", "Ziel"])
        .map(|((meaning, _), heading)| (*meaning, heading.into()));
    assert_eq!(
        links(&chosen(&list, &Choices { columns: columns.collect(), ..Choices::default() }).unwrap().project)
            .len(),
        20
    );
}

#[test]
fn a_netbox_row_with_several_ports_is_a_split_cable() {
    let list = "ID,Label,Device A,Termination A,Device B,Termination B,Type\n\
        1,,ib-leaf1,1,\"gpu1,gpu2\",\"ib0,ib0\",DAC\n2,,ib-leaf1,PSU1,pdu1,4,Power\n";
    let survey = surveyed(list);
    assert_eq!(
        links(&survey.project),
        ["gpu1 compute1 ib-leaf1 port1/1 400", "gpu2 compute1 ib-leaf1 port1/2 400"]
    );
    assert_eq!(
        (survey.project.design().fabrics[0].technology, survey.problems[0].row),
        (Technology::InfiniBand, 3)
    );
}

#[test]
fn names_are_made_fit_for_every_file_and_stay_apart() {
    let survey = surveyed(
        "From,From port,To,To port\n=gpu 1,eth1,leaf,swp1\ngpu/1,eth1,leaf,swp2\nmay-01,eth1,leaf,swp3\n",
    );
    let schedule = cables_csv(survey.project.design(), &analyse(&survey.project));
    assert!([",gpu-1,", ",gpu-1-", ",'may-01,"].iter().all(|name| schedule.contains(name)), "{schedule}");
}
