//! A confirmed device type as a catalog entry.

use closplan_core::Refusal;
use closplan_core::catalog::{
    Bank, Catalog, Figure, Form, Gpus, Grade, Kind, Mode, Model, Role, Technology, generic_bank,
};

use super::{DeviceType, Purpose, Run};
use crate::text::slug;

const ORIGIN: &str = "From an imported NetBox device type.";

impl DeviceType {
    /// Its id is made from its name.
    pub fn to_model(&self) -> Result<Model, Refusal> {
        let mut ports: Vec<Bank> = Vec::new();
        for run in self.runs.iter().filter(|run| run.purpose != Purpose::Unused) {
            let role = if let Purpose::Role(role) = run.purpose { Some(role) } else { None };
            let bank = Bank {
                cages: reported(run.cages),
                role,
                nic: None,
                plies: None,
                line_card: None,
                ..self.cage(run)
            };
            match ports
                .iter_mut()
                .find(|other| other.role == role && (role.is_some() || other.modes == bank.modes))
            {
                // One management port is wired, however many there are.
                Some(_) if role == Some(Role::Management) => {}
                Some(other) if other.modes == bank.modes => other.cages.value += run.cages,
                Some(_) => {
                    let purpose = run.purpose.title();
                    return Err(Refusal(format!(
                        "Ports of two types are set to {purpose}. A role takes one type."
                    )));
                }
                None if role == Some(Role::Management) => ports.push(Bank { cages: reported(1), ..bank }),
                None => ports.push(bank),
            }
        }
        if ports.iter().all(|bank| bank.role == Some(Role::Management)) {
            return Err(Refusal("Give at least one run of ports a use other than management.".into()));
        }
        ports.sort_by_key(|bank| bank.role);
        let gpus = Gpus { count: self.gpus, name: "GPU".to_owned(), scale_up_bytes_per_second: None };
        let mut technologies = vec![self.technology];
        let is_ethernet = |run: &Run| {
            run.purpose != Purpose::Unused && run.form != Form::Rj45 && !run.slug.starts_with("infiniband")
        };
        if self.kind != Kind::Switch
            && self.technology == Technology::InfiniBand
            && self.runs.iter().any(is_ethernet)
        {
            technologies.insert(0, Technology::Ethernet);
        }
        let id = format!("own-{}", slug(&self.model, "model"));
        Ok(Model {
            technologies,
            ports,
            gpus: (self.kind == Kind::GpuServer).then_some(gpus),
            storage: (self.kind == Kind::Storage).then(Default::default),
            part_number: self.part_number.clone().map(reported),
            rack_units: self.rack_units.map(reported),
            kilograms: self.kilograms.map(reported),
            power_cords: (self.power_ports > 0).then(|| reported(self.power_ports)),
            maximum_watts: self.maximum_watts.map(|watts| Figure::estimate(watts, "Entered on import.")),
            ..Model::blank(&id, &self.model, &self.manufacturer, self.kind)
        })
    }

    /// The format has no breakouts, so they are those of a like cage in the catalog, as estimates.
    fn cage(&self, run: &Run) -> Bank {
        let (catalog, rate, is_switch) =
            (Catalog::default(), run.gbps * run.ports_per_cage, self.kind == Kind::Switch);
        let is_osfp = |form: Form| form.label().ends_with("OSFP");
        let fixed = catalog.models().filter(|model| model.is_switch() == is_switch);
        let fixed = fixed.flat_map(|model| model.ports.iter().map(|bank| (bank, &model.technologies)));
        let cards = catalog.nics().filter(|_| !is_switch).map(|nic| (&nic.ports, &nic.technologies));
        let like = cards.chain(fixed).find(|(bank, technologies)| {
            let is_same_cage =
                bank.form.label() == run.form.label() || is_osfp(bank.form) && is_osfp(run.form);
            let is_same_rate = bank
                .native_mode()
                .is_some_and(|mode| (mode.cage_rate(), mode.links) == (rate, run.ports_per_cage));
            is_same_cage
                && is_same_rate
                && (technologies.contains(&self.technology) || run.form == Form::Rj45)
        });
        let Some((bank, _)) = like else { return generic_bank(run.cages, rate, None) };
        let guessed = |mode: &Mode| Mode { estimate: Some(*mode) != bank.native_mode(), ..*mode };
        Bank { modes: bank.modes.iter().map(guessed).collect(), ..bank.clone() }
    }
}

fn reported<T>(value: T) -> Figure<T> {
    Figure { value, grade: Grade::Reported, source: None, note: Some(ORIGIN.to_owned()) }
}
