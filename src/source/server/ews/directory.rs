//! Exchange's groups and mailboxes.

use std::collections::HashSet;

use super::api::Api;
use super::operation::Operation;
use crate::model::{Cause, Failure, WellKnown};

/// Any answer in Exchange's own words shows that the sign-in was accepted, also that the account has no mailbox.
pub fn greet(api: &Api) -> Result<(), Failure> {
    match api.one(Operation::GetFolder { roles: &[WellKnown::MsgFolderRoot], owner: None }) {
        Err(rejection) if rejection.code.is_none() || rejection.failure.cause == Cause::Unsupported => {
            Err(rejection.failure)
        }
        _ => Ok(()),
    }
}

/// EWS lists mailboxes and groups only for eDiscovery.
pub fn searchable(api: &Api, wants_groups: bool) -> Result<Vec<String>, Failure> {
    let answer = api.one(Operation::GetSearchableMailboxes).map_err(|rejection| match rejection.code {
        None => rejection.failure,
        Some(code) => {
            let message =
                format!("listing takes the role Mailbox Search, though archiving by address does not ({code})");
            Failure::new(Cause::Refused, message)
        }
    })?;
    let entries = answer.children_at("SearchableMailboxes").iter();
    let wanted = entries.filter(|entry| (entry.text_at("IsMembershipGroup") == "true") == wants_groups);
    Ok(wanted.map(|entry| entry.text_at("PrimarySmtpAddress").to_owned()).filter(|own| !own.is_empty()).collect())
}

/// Exchange expands one level at a time, and groups can contain each other.
pub fn members(api: &Api, group: &str) -> Result<Vec<String>, Failure> {
    let (mut members, mut waiting) = (Vec::new(), vec![group.to_owned()]);
    let mut seen = HashSet::from([group.to_lowercase()]);
    while let Some(group) = waiting.pop() {
        let answer = api.one(Operation::ExpandDl { group: &group }).map_err(Failure::from);
        // Only the group that was asked for can be missing; one inside it is hidden.
        let is_inner = seen.len() > 1;
        let cause = |failure: &Failure| {
            if is_inner && failure.cause == Cause::Missing { Cause::Refused } else { failure.cause }
        };
        let answer = answer.map_err(|own| Failure::new(cause(&own), format!("cannot expand {group}: {own}")))?;
        if answer.at("DLExpansion").and_then(|own| own.attribute("IncludesLastItemInRange")) == Some("false") {
            return Err(Failure::new(Cause::Undelivered, format!("Exchange gives only some members of {group}")));
        }
        for member in answer.children_at("DLExpansion") {
            let address = member.text_at("EmailAddress");
            match member.text_at("MailboxType") {
                _ if !seen.insert(address.to_lowercase()) => {}
                "PublicDL" => waiting.push(address.to_owned()),
                "Contact" | "OneOff" | "PublicFolder" | "PrivateDL" => {}
                _ => members.push(address.to_owned()),
            }
        }
    }
    Ok(members)
}
