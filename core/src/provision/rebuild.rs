//! Whether a group can hold its stripes, and how fast it rebuilds them.

use super::Provided;
use crate::units::{ByteRate, Bytes, Seconds, counted};

/// The rebuilding of a failed node, or of a drive where stripes are across drives.
pub(crate) struct Rebuild {
    pub unit: &'static str,
    pub bytes: Bytes,
    /// Bytes read from other nodes for each one that is rebuilt.
    pub reads: f64,
    pub rate: ByteRate,
    pub limit: &'static str,
}

impl Rebuild {
    /// `None` where nothing can be rebuilt, or a figure is missing.
    pub fn of(provided: &Provided) -> Option<Self> {
        let (node, stripe) = (&provided.node, provided.node.stripe(provided.count));
        let (bytes, reads) = (node.rebuilt_bytes()?, node.rebuild_reads(&stripe));
        let (unit, helpers) =
            if node.scheme.across_drives { ("drive", provided.count) } else { ("node", provided.count - 1) };
        let limits = [
            ("their ports", Some(node.backend_ports.scaled(1.0 / reads))),
            ("their read rate", node.read.as_ref().map(|rate| rate.value.scaled(1.0 / reads))),
            ("their write rate", node.write.as_ref().map(|rate| rate.value.scaled(stripe.overhead()))),
        ];
        let known = limits.into_iter().filter_map(|(limit, rate)| Some((limit, rate?)));
        let (limit, each) = known.min_by(|left, right| left.1.0.total_cmp(&right.1.0))?;
        let rate = (each * helpers).scaled(node.rebuild_share);
        (stripe.parity > 0 && rate.0 > 0.0 && lacks_stripe(provided).is_none()).then_some(Self {
            unit,
            bytes,
            reads,
            rate,
            limit,
        })
    }

    /// What it sends between the nodes.
    pub fn traffic(&self) -> ByteRate {
        self.rate.scaled(self.reads)
    }

    pub fn time(&self) -> Seconds {
        Seconds(self.bytes.0 / self.rate.0)
    }
}

/// Why a group cannot store anything, where it has fewer nodes than a stripe spreads over.
pub(crate) fn lacks_stripe(provided: &Provided) -> Option<String> {
    let (node, least) = (&provided.node, provided.node.stripe_nodes());
    (provided.count < least && node.storage.usable_bytes.is_none()).then(|| {
        format!(
            "Protection by {} takes {}, and the group has {}",
            node.protection,
            counted(least, "node", "nodes"),
            provided.count
        )
    })
}
