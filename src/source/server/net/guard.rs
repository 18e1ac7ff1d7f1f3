//! Keeps a wrong password from locking its account: once it is refused, the run does not send it again.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use super::{Fault, Revealed, lock};
use crate::model::{Cause, Digest, Failure};

#[derive(Default)]
pub struct Guard(Mutex<Record>);

#[derive(Default)]
struct Record {
    accepted: HashSet<Digest>,
    /// A secret that was never accepted is refused for every user, since a master password serves them all.
    refused: HashMap<(Digest, Option<String>), Failure>,
}

impl Guard {
    /// Signs in, unless that was refused before. `sign_in` reports a refusal as a lasting [`Cause::Refused`].
    pub fn attempt<T>(
        &self,
        user: &str,
        secret: &Revealed,
        sign_in: impl FnOnce() -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let digest = Digest::of(secret.expose().as_bytes());
        let keys = [(digest, None), (digest, Some(user.to_owned()))];
        let record = lock(&self.0);
        if let Some(failure) = keys.iter().find_map(|key| record.refused.get(key)) {
            return Err(Fault::from(failure.clone()).during("not tried again, so that the account is not locked"));
        }
        // Until a secret is known to be right, only one thread at a time tries it.
        let held = (!record.accepted.contains(&digest)).then_some(record);
        let outcome = sign_in();
        let [everyone, only_user] = keys;
        let key = if held.is_some() { everyone } else { only_user };
        let mut record = held.unwrap_or_else(|| lock(&self.0));
        match &outcome {
            Ok(_) => record.accepted.extend([digest]),
            Err(Fault::Lasting(failure)) if failure.cause == Cause::Refused => {
                record.refused.insert(key, failure.clone());
            }
            Err(_) => {}
        }
        outcome
    }
}
