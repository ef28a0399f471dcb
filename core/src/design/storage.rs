//! How a design's storage is set up, and how servers reach it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::{check_name, check_positive};
use super::defaults::is_default;
use super::limits::MAX_AMOUNT;
use crate::base::error::{did_you_mean, ensure};
use crate::base::units::{ByteRate, Iops, Seconds};
use crate::base::{ErrorCode, InputError};
use crate::catalog::{Catalog, DataProtection};

/// How servers reach storage. `None` takes the catalog's figure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StorageAccess {
    /// A protocol's id. By default, the first of the storage model's that suits the fabric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<String>,
    /// Whether data passes through host memory, even where the protocol could use GPUDirect
    /// Storage.
    #[serde(skip_serializing_if = "is_default")]
    pub without_gpudirect: bool,
    /// The most that one server's software can move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_bytes_per_second: Option<ByteRate>,
    /// The latency that the protocol's software adds to a read, at both ends together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol_seconds: Option<Seconds>,
    /// The latency of a read on the drive itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub media_seconds: Option<Seconds>,
}

/// The settings of a group that stores data. `None` takes the catalog's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StorageNodeSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protection: Option<DataProtection>,
    /// The share of the flash that is kept empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overprovisioning: Option<f64>,
    /// The share of each surviving node that a rebuild may use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rebuild_share: Option<f64>,
    /// Whether the nodes are spread over enough racks to survive the loss of one. By default they
    /// are packed together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread_over_racks: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured: Option<Box<MeasuredPerformance>>,
}

/// The measured performance of one storage node. It replaces the catalog's figures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MeasuredPerformance {
    /// How the node was measured: `fio-3.33, over 8 nodes`.
    pub origin: String,
    /// The protection that the group had when it was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protection: Option<DataProtection>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_bytes_per_second: Option<ByteRate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_bytes_per_second: Option<ByteRate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub iops: Option<Iops>,
    /// The latency of a small read with no load, as a client sees it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_seconds: Option<Seconds>,
}

impl StorageAccess {
    /// Checks that the protocol exists, and that every overridden figure is in range.
    pub(super) fn validate(&self, catalog: Catalog) -> Result<(), InputError> {
        if let Some(id) = &self.protocol {
            validate_protocol_id(catalog, id)?;
        }

        if let Some(rate) = self.host_bytes_per_second {
            check_positive("Client limit per server", rate.0, MAX_AMOUNT)?;
        }
        if let Some(latency) = self.protocol_seconds {
            check_positive("The protocol's latency", latency.0, MAX_AMOUNT)?;
        }
        if let Some(latency) = self.media_seconds {
            check_positive("The drives' latency", latency.0, MAX_AMOUNT)?;
        }
        Ok(())
    }
}

impl StorageNodeSettings {
    /// Checks the protection, the shares and any measurement. `owner` names the group in messages.
    pub(super) fn validate(&self, catalog: Catalog, owner: &str) -> Result<(), InputError> {
        if let Some(protection) = &self.protection {
            validate_protection(catalog, owner, protection)?;
        }
        if let Some(measured) = &self.measured
            && let Some(protection) = &measured.protection
        {
            validate_protection(catalog, owner, protection)?;
        }

        ensure!(
            self.overprovisioning
                .is_none_or(|share| (0.0..=0.9).contains(&share)),
            OutOfRange,
            "{owner}: overprovisioning must be from 0 to 90%."
        );
        ensure!(
            self.rebuild_share
                .is_none_or(|share| (0.01..=1.0).contains(&share)),
            OutOfRange,
            "{owner}: a rebuild's share must be from 1 to 100%."
        );

        if let Some(measured) = &self.measured {
            measured.validate_figures()?;
        }
        Ok(())
    }
}

impl MeasuredPerformance {
    /// Checks that the measurement names its origin, and that its figures are in range.
    fn validate_figures(&self) -> Result<(), InputError> {
        check_name("A measurement", &self.origin)?;

        if let Some(rate) = self.read_bytes_per_second {
            check_positive("The measured read rate", rate.0, MAX_AMOUNT)?;
        }
        if let Some(rate) = self.write_bytes_per_second {
            check_positive("The measured write rate", rate.0, MAX_AMOUNT)?;
        }
        if let Some(iops) = self.iops {
            check_positive("The measured IOPS", iops.0, MAX_AMOUNT)?;
        }
        if let Some(latency) = self.latency_seconds {
            check_positive("The measured latency", latency.0, MAX_AMOUNT)?;
        }
        Ok(())
    }
}

/// Checks that the catalog has a storage protocol with this id.
pub(super) fn validate_protocol_id(catalog: Catalog, id: &str) -> Result<(), InputError> {
    let known_ids = catalog
        .protocols()
        .iter()
        .map(|protocol| protocol.id.as_str());
    ensure!(
        catalog.protocol(id).is_some(),
        UnknownName,
        "There is no protocol `{id}`.{}",
        did_you_mean(id, known_ids)
    );
    Ok(())
}

/// Checks that a protection names a known scheme, with block counts that the scheme allows.
pub(super) fn validate_protection(
    catalog: Catalog,
    owner: &str,
    protection: &DataProtection,
) -> Result<(), InputError> {
    let scheme_id = &protection.scheme;
    let Some(scheme) = catalog.protection_scheme(scheme_id) else {
        let known_ids = catalog
            .protection_schemes()
            .iter()
            .map(|scheme| scheme.id.as_str());
        let hint = did_you_mean(scheme_id, known_ids);
        let message = format!("{owner}: there is no protection scheme `{scheme_id}`.{hint}");
        return Err(InputError::new(ErrorCode::UnknownName, message));
    };

    let block_counts = [
        ("data", protection.data, scheme.data),
        ("parity", protection.parity, scheme.parity),
    ];
    for (kind, count, [min, max]) in block_counts {
        let allowed = if min == max {
            min.to_string()
        } else {
            format!("from {min} to {max}")
        };
        ensure!(
            (min..=max).contains(&count),
            OutOfRange,
            "{owner}: {} takes {allowed} {kind} blocks.",
            scheme.name
        );
    }

    ensure!(
        protection.spares <= 100,
        OutOfRange,
        "{owner}: there can be at most 100 spares."
    );
    Ok(())
}
