//! Entra's users and groups.

use serde_json::Value;

use super::api::{Api, escape, needs, required, text};
use crate::model::{Cause, Failure};

const USERS: &str = "User.Read.All";
const GROUPS: &str = "GroupMember.Read.All";
const USER_PROPERTIES: &str = "$select=id,mail,userPrincipalName,userType&$top=999";

fn filter(property: &str, value: &str) -> String {
    format!("$filter={property} eq '{}'", escape(&value.replace('\'', "''")))
}

/// A user's address need not be the name that they sign in with, which Graph takes as it is.
pub fn user_id(api: &Api, mailbox: &str) -> Result<String, Failure> {
    match api.all(&format!("v1.0/users?{}&$select=id", filter("mail", mailbox))) {
        Ok(users) if users.len() == 1 => Ok(required(&users[0], "id")?.to_owned()),
        Err(rejection) if rejection.code.is_none() => Err(rejection.failure),
        _ => Ok(mailbox.to_owned()),
    }
}

pub fn mailboxes(api: &Api) -> Result<Vec<String>, Failure> {
    Ok(api.all(&format!("v1.0/users?{USER_PROPERTIES}")).map_err(needs(USERS))?.iter().filter_map(address).collect())
}

pub fn groups(api: &Api) -> Result<Vec<String>, Failure> {
    let groups = api.all("v1.0/groups?$select=id,displayName,mail&$top=999").map_err(needs(GROUPS))?;
    Ok(groups.iter().map(|group| group["mail"].as_str().unwrap_or(text(group, "displayName")).to_owned()).collect())
}

/// A group goes by its address, its name or its id.
pub fn members(api: &Api, group: &str) -> Result<Vec<String>, Failure> {
    let is_id = group.len() == 36 && group.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let property = match group {
        _ if is_id => "id",
        _ if group.contains('@') => "mail",
        _ => "displayName",
    };
    let found = api.all(&format!("v1.0/groups?{}&$select=id", filter(property, group))).map_err(needs(GROUPS))?;
    let id = match &found[..] {
        [only] => escape(required(only, "id")?),
        [] => return Err(Failure::new(Cause::Missing, format!("the tenant has no group `{group}`"))),
        _ => return Err(Failure::new(Cause::Undelivered, format!("several groups are called `{group}`; give its id"))),
    };
    let mut members =
        api.all(&format!("v1.0/groups/{id}/transitiveMembers?{USER_PROPERTIES}")).map_err(needs(GROUPS))?;
    members.retain(|member| text(member, "@odata.type") == "#microsoft.graph.user");
    // Without the permission Graph still answers, but with ids alone.
    if members.iter().any(|user| user["userPrincipalName"].is_null()) {
        return Err(Failure::new(Cause::Refused, format!("the app needs the permission {USERS} to see the members")));
    }
    Ok(members.iter().filter_map(address).collect())
}

/// A guest's mailbox is in another tenant.
fn address(user: &Value) -> Option<String> {
    let is_guest = text(user, "userType") == "Guest" || text(user, "userPrincipalName").contains("#EXT#");
    user["mail"].as_str().filter(|_| !is_guest).map(str::to_owned)
}
