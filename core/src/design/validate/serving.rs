//! Checks that a service's settings are in range.
//!
//! Whether a layout suits the model and the servers is for the job model to say, so that an edit
//! to either of those is never refused.

use crate::base::InputError;
use crate::base::error::ensure;
use crate::design::ServingSettings;
use crate::design::checks::{check_count, check_positive};

impl ServingSettings {
    /// Checks that every setting is in range, and reports the first that is not.
    pub(super) fn validate(&self) -> Result<(), InputError> {
        let check = |what, count, max| check_count("Serving", what, count, max);

        check("the input tokens", self.input_tokens, 100_000_000)?;
        check("the output tokens", self.output_tokens, 100_000_000)?;
        check("tensor parallelism", self.tensor, 4096)?;
        check("expert parallelism", self.expert, 4096)?;
        check("the prefill GPUs", self.prefill_gpus, 100_000_000)?;

        if let Some(rate) = self.requests_per_second {
            check_positive("The number of requests per second", rate, 1e9)?;
        }
        if let Some(time) = self.between_tokens_seconds {
            check_positive("The inter-token latency", time.0, 1e3)?;
        }
        if let Some(time) = self.cache_seconds {
            check_positive("The time for which KV caches are kept", time.0, 1e8)?;
        }

        ensure!(
            self.reused_share
                .is_none_or(|share| (0.0..=0.99).contains(&share)),
            OutOfRange,
            "The reused share of a prompt must be from 0 to 99%. In a file, 0.3 stands for 30%."
        );
        ensure!(
            self.lookups_per_request
                .is_none_or(|lookups| (0.0..=1e6).contains(&lookups)),
            OutOfRange,
            "The lookups of a request must be from 0 to 1,000,000."
        );
        ensure!(
            self.prefill_gpus.is_none() || self.disaggregated != Some(false),
            Conflict,
            "Serving: only separate pools have a number of prefill GPUs."
        );
        Ok(())
    }
}
