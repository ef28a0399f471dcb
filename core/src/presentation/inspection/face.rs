//! What one device looks like from close up: its ports, and a server's GPUs.

use serde::{Deserialize, Serialize};

use super::drawn_fabric::DrawnFabric;
use crate::base::text::format_count;
use crate::catalog::{Catalog, Model, Role};
use crate::pipeline::measure::CageUse;
use crate::pipeline::wire::DeviceId;

/// A switch's faceplate, or a host with its GPUs and ports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceFace {
    /// The use of each data port, in order. A GPU server's compute ports are with its GPUs instead.
    pub ports: Vec<CageUse>,
    pub gpus: Option<GpuFace>,
}

/// The GPUs of a server, with their ports and their scale-up domain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpuFace {
    pub count: u32,
    /// The use of each compute port, in order.
    pub ports: Vec<CageUse>,
    /// The size of the scale-up domain, and each GPU's rate in it where that is known.
    pub scale_up_domain: String,
}

impl DeviceFace {
    /// Reads a device's face from the port map.
    pub(super) fn of(drawn: &DrawnFabric, device: DeviceId) -> Self {
        let hardware = &drawn.map().groups[device.group()].hardware;
        let links = drawn.components.links_at(device);
        let links = links.map(|link| drawn.link(link));
        let all_ports = drawn
            .usage
            .faceplate(device.group(), device.ordinal(), links);

        let gpu_count = hardware.model.gpu_count();
        let mut ports = Vec::new();
        let mut compute_ports = Vec::new();
        for (cage, port) in (0..).zip(all_ports) {
            let role = hardware.bank_of_cage(cage).and_then(|(_, bank)| bank.role);

            if gpu_count > 0 && role == Some(Role::Compute) {
                compute_ports.push(port);
            } else {
                ports.push(port);
            }
        }

        let gpus = (gpu_count > 0).then(|| GpuFace {
            count: gpu_count,
            ports: compute_ports,
            scale_up_domain: describe_scale_up_domain(&hardware.model),
        });
        Self { ports, gpus }
    }
}

/// Words a GPU server's scale-up domain, as in `72 GPUs · 900 GB/s each`.
fn describe_scale_up_domain(model: &Model) -> String {
    let gpu_count = model.gpu_count() * model.devices_per_enclosure();
    let size = format_count(gpu_count, "GPU", "GPUs");

    let gpus = model.gpus.as_ref().filter(|_| gpu_count > 1);
    match gpus.and_then(|gpus| Catalog::default().scale_up_rate_of(gpus)) {
        Some(rate) => format!("{size} · {} each", rate.value),
        None => size,
    }
}
