//! A fake of Microsoft Graph and its token service. It answers GET, and nothing that would write.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::http::{Http, Request, Response};
use super::tenant::{Exchange, Folder, Mailbox, Tenant};
use super::{SECRET, SECRET_REFERENCE, graph_items};

pub fn start() -> Exchange {
    let shared = Tenant::shared(true);
    let tenant = shared.clone();
    let http = Http::start(move |request| answer(&mut tenant.lock().unwrap(), request));
    let settings = format!("kind = \"graph\"\nurl = \"{}\"\n{}", http.url, app_settings(&http));
    Exchange { http, shared, settings }
}

pub fn app_settings(http: &Http) -> String {
    format!(
        "login_url = \"{}\"\ntenant = \"example.org\"\nclient_id = \"app\"\nclient_secret = {SECRET_REFERENCE}\n",
        http.url
    )
}

pub fn ok(body: Value) -> Response {
    Response::new(200, "application/json", body)
}

pub fn error(status: u16, code: &str) -> Response {
    Response::new(status, "application/json", json!({"error": {"code": code, "message": "No."}}))
        .with("request-id", "r1")
}

pub fn issue_token(tenant: &mut Tenant, request: &Request) -> Response {
    let form: HashMap<_, _> = url::form_urlencoded::parse(request.body.as_bytes()).collect();
    assert_eq!(form["grant_type"], "client_credentials");
    if !form.contains_key("client_assertion") && form["client_secret"] != SECRET {
        let refusal = json!({"error": "invalid_client", "error_description": "Invalid.", "error_codes": [7_000_215]});
        return Response::new(401, "application/json", refusal);
    }
    tenant.tokens += 1;
    ok(json!({"token_type": "Bearer", "expires_in": 3599, "access_token": format!("t0ken-{}", tenant.tokens - 1)}))
}

/// One request that has passed the door.
pub struct Call<'a> {
    pub tenant: &'a Tenant,
    /// The request's URL without its query.
    pub link: String,
    pub query: HashMap<&'a str, &'a str>,
}

impl Call<'_> {
    /// One page of a list. The last one carries `delta_link`, if there is one.
    pub fn page(&self, entries: Vec<Value>, delta_link: Option<String>) -> Response {
        let start: usize = self.query.get("$skiptoken").map_or(0, |token| token.parse().unwrap());
        let end = entries.len().min(start + self.tenant.page_size);
        let mut page = json!({"value": entries[start.min(end)..end]});
        if self.query.contains_key("$count") {
            page["@odata.count"] = entries.len().into();
        }
        let kept = self.query.iter().filter(|(name, _)| **name != "$skiptoken");
        match delta_link {
            _ if end < entries.len() => {
                let kept = String::from_iter(kept.map(|(name, value)| format!("&{name}={value}")));
                page["@odata.nextLink"] = format!("{}?%24skiptoken={end}{kept}", self.link).into();
            }
            Some(link) => page["@odata.deltaLink"] = link.into(),
            None => {}
        }
        ok(page)
    }

    pub fn needs(&self, permission: &str) -> Result<(), Response> {
        if self.tenant.withheld.contains(&permission) { Err(error(403, "ErrorAccessDenied")) } else { Ok(()) }
    }

    fn filtered(&self, mut entries: Vec<Value>) -> Response {
        if let Some((property, value)) = self.query.get("$filter").and_then(|filter| filter.split_once(" eq ")) {
            entries.retain(|entry| entry[property] == value[1..value.len() - 1].replace("''", "'"));
        }
        self.page(entries, None)
    }

    /// By its address, the user's id, or a mailbox id.
    fn mailbox(&self, id: &str) -> Result<&Mailbox, Response> {
        let address = id.trim_start_matches("id-").trim_start_matches("MBX:").trim_start_matches("archive-");
        self.tenant.mailboxes.get(address).ok_or_else(|| error(404, "ErrorInvalidUser"))
    }
}

fn answer(tenant: &mut Tenant, request: &Request) -> Response {
    if request.target == "/example.org/oauth2/v2.0/token" {
        return issue_token(tenant, request);
    }
    assert_eq!(request.method, "GET", "only reading is allowed");
    assert!(request.header("prefer").contains(r#"IdType="ImmutableId""#));
    if !tenant.takes_token(request.header("authorization")) {
        return error(401, "InvalidAuthenticationToken");
    }
    let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
    let query = query.split('&').filter_map(|pair| pair.split_once('=')).collect();
    let call = Call { tenant, link: format!("http://{}{path}", request.header("host")), query };
    route(&call, &path.split('/').skip(1).collect::<Vec<_>>()).unwrap_or_else(|refusal| refusal)
}

fn route(call: &Call, path: &[&str]) -> Result<Response, Response> {
    let tenant = call.tenant;
    Ok(match path {
        ["v1.0", "users"] => {
            call.needs("User.Read.All")?;
            call.filtered(tenant.mailboxes.keys().map(|address| member(tenant, address)).collect())
        }
        ["v1.0", "groups"] => {
            call.needs("GroupMember.Read.All")?;
            call.filtered(tenant.groups.keys().map(|address| member(tenant, address)).collect())
        }
        ["v1.0", "groups", id, "transitiveMembers"] => {
            let (mut members, mut waiting) = (BTreeSet::new(), vec![id.trim_start_matches("id-")]);
            while let Some(group) = waiting.pop() {
                let inner = tenant.groups.get(group).into_iter().flatten().map(String::as_str);
                waiting.extend(inner.filter(|address| members.insert(*address)));
            }
            call.page(members.into_iter().map(|address| member(tenant, address)).collect(), None)
        }
        ["beta", "users", id, "settings", "exchange"] => {
            call.needs("User.Read.All")?;
            let archive = call.mailbox(id)?.folder("archivemsgfolderroot").map(|_| format!("MBX:archive-{}", &id[3..]));
            ok(json!({"primaryMailboxId": format!("MBX:{}", &id[3..]), "inPlaceArchiveMailboxId": archive}))
        }
        ["v1.0", "admin", "exchange", "mailboxes", id, "folders", rest @ ..] => {
            call.needs("MailboxFolder.Read.All")?;
            let mailbox = call.mailbox(id)?;
            let children = mailbox.children(mailbox.folder(rest.first().unwrap_or(&"msgfolderroot")).unwrap());
            let counted = children.into_iter().filter(|own| own.class != "search").map(|own| {
                json!({"id": own.id, "displayName": own.name, "type": own.class,
                       "totalItemCount": own.items.len(), "childFolderCount": mailbox.children(own).len()})
            });
            call.page(counted.collect(), None)
        }
        [_, "users", id, "mailFolders", rest @ ..] => {
            let mailbox = call.mailbox(id)?;
            call.needs("Mail.Read")?;
            mail_folders(call, mailbox, id.starts_with("MBX:archive-"), rest)?
        }
        [_, "users", id, rest @ ..] => graph_items::route(call, call.mailbox(id)?, rest)?,
        _ => error(400, "BadRequest"),
    })
}

fn member(tenant: &Tenant, address: &str) -> Value {
    let id = format!("id-{address}");
    match address {
        _ if tenant.groups.contains_key(address) => {
            json!({"@odata.type": "#microsoft.graph.group", "id": id, "displayName": address, "mail": address})
        }
        _ if tenant.withheld.contains(&"User.Read.All") => {
            json!({"@odata.type": "#microsoft.graph.user", "id": id, "mail": null, "userPrincipalName": null})
        }
        _ => {
            let kind = if tenant.mailboxes.contains_key(address) { "Member" } else { "Guest" };
            json!({"@odata.type": "#microsoft.graph.user", "id": id, "mail": address,
                   "userPrincipalName": format!("login.{address}"), "userType": kind})
        }
    }
}

fn mail_folders(call: &Call, mailbox: &Mailbox, is_archive: bool, path: &[&str]) -> Result<Response, Response> {
    let describe = |folder: &Folder| {
        let kind = if folder.class == "search" { "mailSearchFolder" } else { "mailFolder" };
        json!({"@odata.type": format!("#microsoft.graph.{kind}"), "id": folder.id, "displayName": folder.name,
               "parentFolderId": folder.parent, "childFolderCount": mailbox.children(folder).len(),
               "totalItemCount": folder.items.len(), "isHidden": folder.is_hidden})
    };
    let id = path.first().unwrap_or(if is_archive { &"archivemsgfolderroot" } else { &"msgfolderroot" });
    let folder = mailbox.folder(id).filter(|folder| !is_archive || path.is_empty() || folder.id == *id);
    let folder = folder.ok_or_else(|| error(404, "ErrorFolderNotFound"))?;
    Ok(match path {
        [_] => ok(describe(folder)),
        [] | [_, "childFolders"] => {
            let mut children = mailbox.children(folder);
            children.retain(|own| ["IPF.Note", "search"].contains(&own.class));
            children.retain(|own| !own.is_hidden || call.query.contains_key("includeHiddenFolders"));
            call.page(children.into_iter().map(describe).collect(), None)
        }
        [_, "messages"] => {
            let messages = folder.items.iter().filter(|item| graph_items::is_message(item));
            call.page(messages.map(graph_items::message).collect(), None)
        }
        [_, "messages", "delta"] => {
            let since = call.query.get("$deltatoken").map(|token| token.parse().unwrap());
            if since.is_some_and(|since| since < call.tenant.oldest_state) {
                return Err(error(410, "syncStateNotFound"));
            }
            let changes = folder.changes(since).into_iter().filter_map(|change| match change {
                Ok(item) => {
                    graph_items::is_message(item).then(|| json!({"id": item.id, "changeKey": item.changed.to_string()}))
                }
                Err(id) => Some(json!({"id": id, "@removed": {"reason": "deleted"}})),
            });
            call.page(changes.collect(), Some(format!("{}?$deltatoken={}", call.link, call.tenant.clock)))
        }
        _ => error(405, "ErrorInvalidRequest"),
    })
}
