//! Tells a bomb from an honest container by its declared sizes, before anything is unpacked.

use super::Member;
use crate::model::{Problem, ProblemCode};

/// Ordinary files shrink far less than this.
const HONEST_RATIO: u64 = 200;
/// What one container may hold in files that shrink more, such as logs and blank pictures.
const SLACK: u64 = 256 << 20;

/// The most that an item of this size is believed to expand to, all levels together.
pub fn plausible_expansion(size: u64) -> u64 {
    size.saturating_mul(HONEST_RATIO).saturating_add(4 * SLACK)
}

pub struct Allowance {
    slack: u64,
    /// What the container's size accounts for, for members that have no packed size of their own.
    shared: u64,
}

impl Allowance {
    pub fn new(container_size: u64) -> Allowance {
        Allowance::with_slack(container_size, SLACK)
    }

    pub fn with_slack(container_size: u64, slack: u64) -> Allowance {
        Allowance { slack, shared: container_size.saturating_mul(HONEST_RATIO) }
    }

    /// The largest size that `admit` would accept.
    pub fn room_for(&self, member: &Member) -> u64 {
        self.honest_size(member).saturating_add(self.slack)
    }

    pub fn admit(&mut self, member: &Member, size: u64) -> Result<(), Problem> {
        let honest = self.honest_size(member).min(size);
        self.slack = self.slack.checked_sub(size - honest).ok_or_else(Allowance::refusal)?;
        self.shared = self.shared.saturating_sub(honest);
        Ok(())
    }

    pub fn refusal() -> Problem {
        Problem::new(ProblemCode::Limit, format!("it expands more than {HONEST_RATIO} times, like a bomb"))
    }

    fn honest_size(&self, member: &Member) -> u64 {
        member.packed_size.map_or(self.shared, |packed| packed.saturating_mul(HONEST_RATIO).min(self.shared))
    }
}
