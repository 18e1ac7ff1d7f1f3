//! A fake of Exchange Web Services. It knows the operations that read, and fails on any other.

use base64_simd::STANDARD;
use quick_xml::escape::escape;

use super::http::{Delivery, Http, Request, Response};
use super::tenant::{Exchange, Folder, Mailbox, Tenant};
use super::{SECRET, SECRET_REFERENCE, ews_items, graph};

const NAMESPACES: &str = "xmlns:soap=\"http://schemas.xmlsoap.org/soap/envelope/\" \
    xmlns:m=\"http://schemas.microsoft.com/exchange/services/2006/messages\" \
    xmlns:t=\"http://schemas.microsoft.com/exchange/services/2006/types\" \
    xmlns:e=\"http://schemas.microsoft.com/exchange/services/2006/errors\"";

/// A response message's content, or its error code.
pub type Part = Result<String, &'static str>;

pub fn start() -> Exchange {
    let shared = Tenant::shared(false);
    let tenant = shared.clone();
    let http = Http::start(move |request| answer(&mut tenant.lock().unwrap(), request));
    let settings = format!(
        "kind = \"ews\"\nurl = \"{}\"\nauth = \"basic\"\nusername = \"archiver\"\npassword = {SECRET_REFERENCE}\n",
        http.url
    );
    Exchange { http, shared, settings }
}

fn envelope(status: u16, body: &str) -> Response {
    let version = r#"MajorVersion="15" MinorVersion="2" MajorBuildNumber="1544" MinorBuildNumber="4""#;
    let header = format!("<soap:Header><t:ServerVersionInfo {version}/></soap:Header>");
    let xml = format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?><soap:Envelope {NAMESPACES}>{header}<soap:Body>{body}</soap:Body></soap:Envelope>"
    );
    Response::new(status, "text/xml; charset=utf-8", xml)
}

/// The failure of a whole request.
pub fn fault(code: &str) -> Response {
    let wait = r#"<t:MessageXml><t:Value Name="BackOffMilliseconds">20</t:Value></t:MessageXml>"#;
    let detail = format!("<detail><e:ResponseCode>{code}</e:ResponseCode><e:Message>Nein.</e:Message>{wait}</detail>");
    envelope(
        500,
        &format!("<soap:Fault><faultcode>t:{code}</faultcode><faultstring>Nein.</faultstring>{detail}</soap:Fault>"),
    )
}

pub fn reply(operation: &str, parts: Vec<Part>) -> Response {
    let message = |part: Part| {
        let (class, content) = match part {
            Ok(content) => ("Success", format!("<m:ResponseCode>NoError</m:ResponseCode>{content}")),
            Err(code) => {
                let end = match operation {
                    // A failed sync looks like one that has finished.
                    "SyncFolderItems" => "<m:SyncState/><m:IncludesLastItemInRange>true</m:IncludesLastItemInRange>",
                    "GetItem" => "<m:Items/>",
                    _ => "",
                };
                ("Error", format!("<m:MessageText>Nein.</m:MessageText><m:ResponseCode>{code}</m:ResponseCode>{end}"))
            }
        };
        format!("<m:{operation}ResponseMessage ResponseClass=\"{class}\">{content}</m:{operation}ResponseMessage>")
    };
    let messages = String::from_iter(parts.into_iter().map(message));
    envelope(
        200,
        &format!("<m:{operation}Response><m:ResponseMessages>{messages}</m:ResponseMessages></m:{operation}Response>"),
    )
}

/// Each piece of text that follows `start`, up to the end of its attribute or its element.
fn after<'a>(xml: &'a str, start: &str) -> Vec<&'a str> {
    xml.split(start).skip(1).filter_map(|rest| rest.split(['"', '<']).next()).collect()
}

fn answer(tenant: &mut Tenant, request: &Request) -> Response {
    if request.target.ends_with("/token") {
        return graph::issue_token(tenant, request);
    }
    let authorization = request.header("authorization");
    if authorization != format!("Basic {}", STANDARD.encode_to_string(format!("archiver:{SECRET}")))
        && !tenant.takes_token(authorization)
    {
        return Response::new(401, "text/html", "").with("WWW-Authenticate", "Basic realm=\"fake\"");
    }
    let (header, body) = request.body.split_once(":Body><m:").unwrap();
    let operation = body.split([' ', '>', '/']).next().unwrap();
    match operation {
        "ExpandDL" => return reply(operation, vec![expand(tenant, after(body, "<t:EmailAddress>")[0])]),
        "GetSearchableMailboxes" => return searchable(tenant),
        _ => {}
    }
    let named =
        [after(header, "SmtpAddress>"), after(body, "<t:EmailAddress>"), vec![request.header("x-anchormailbox")]];
    let Some(mailbox) = tenant.mailboxes.get(named.concat()[0]) else { return fault("ErrorNonExistentMailbox") };
    let folders = after(body, "FolderId Id=\"").into_iter().map(|id| mailbox.folder(id).ok_or("ErrorFolderNotFound"));
    let number = |start| after(body, start).first().map(|text| text.parse::<usize>().unwrap());
    let with_mime = body.contains("IncludeMimeContent>true") || body.contains("item:MimeContent");
    let item = |id| mailbox.item(str::trim_end_matches(id, "-moved")).ok_or("ErrorItemNotFound");
    let parts: Vec<Part> = match operation {
        "GetFolder" => folders.map(|own| Ok(format!("<m:Folders>{}</m:Folders>", describe(mailbox, own?)))).collect(),
        "FindFolder" => folders.map(|own| Ok(find(tenant, mailbox, own?, number(" Offset=\"").unwrap_or(0)))).collect(),
        "SyncFolderItems" => {
            folders.map(|own| sync(tenant, own?, after(body, "<m:SyncState>").first().copied())).collect()
        }
        "GetItem" => {
            after(body, "ItemId Id=\"").into_iter().map(|id| ews_items::get(item(id)?, id, with_mime)).collect()
        }
        "GetAttachment" => {
            after(body, "AttachmentId Id=\"").into_iter().map(|id| Ok(ews_items::attachment(item(id)?))).collect()
        }
        other => panic!("{other} is no operation that reads"),
    };
    reply(operation, parts).delivered(if operation == "GetFolder" { Delivery::Streamed } else { Delivery::Whole })
}

fn describe(mailbox: &Mailbox, folder: &Folder) -> String {
    let (element, class) = match folder.class {
        "search" => ("SearchFolder", "IPF.Note"),
        "IPF.Appointment" => ("CalendarFolder", folder.class),
        "IPF.Contact" => ("ContactsFolder", folder.class),
        "IPF.Task" => ("TasksFolder", folder.class),
        class => ("Folder", class),
    };
    format!(
        "<t:{element}><t:FolderId Id=\"{}\" ChangeKey=\"AQAA\"/><t:ParentFolderId Id=\"{}\"/><t:FolderClass>{class}</t:FolderClass>\
         <t:DisplayName>{}</t:DisplayName><t:TotalCount>{}</t:TotalCount><t:ChildFolderCount>{}</t:ChildFolderCount></t:{element}>",
        folder.id,
        folder.parent,
        escape(&folder.name),
        folder.items.len(),
        mailbox.children(folder).len()
    )
}

fn find(tenant: &Tenant, mailbox: &Mailbox, top: &Folder, offset: usize) -> String {
    let all = mailbox.descendants(top);
    let (total, end) = (all.len(), all.len().min(offset + tenant.page_size));
    format!(
        "<m:RootFolder IndexedPagingOffset=\"{end}\" TotalItemsInView=\"{total}\" IncludesLastItemInRange=\"{}\">\
         <t:Folders>{}</t:Folders></m:RootFolder>",
        end == total,
        String::from_iter(all[offset..end].iter().map(|folder| describe(mailbox, folder)))
    )
}

/// A state is the time since which changes are wanted, and how many of them were given.
fn sync(tenant: &Tenant, folder: &Folder, state: Option<&str>) -> Part {
    let (since, given) = state.and_then(|state| state.split_once('.')).unwrap_or(("all", "0"));
    let (time, given): (Option<u64>, usize) = (since.parse().ok(), given.parse().unwrap());
    if time.is_some_and(|time| time < tenant.oldest_state) {
        return Err("ErrorInvalidSyncStateData");
    }
    let changes = folder.changes(time);
    let end = changes.len().min(given + tenant.page_size);
    let page = String::from_iter(changes[given.min(end)..end].iter().map(|change| match change {
        Ok(item) => format!("<t:Create>{}</t:Create>", ews_items::listed(item)),
        Err(id) => format!("<t:Delete><t:ItemId Id=\"{id}\"/></t:Delete>"),
    }));
    let is_last = end == changes.len();
    let state = if is_last { format!("{}.0", tenant.clock) } else { format!("{since}.{end}") };
    Ok(format!(
        "<m:SyncState>{state}</m:SyncState><m:IncludesLastItemInRange>{is_last}</m:IncludesLastItemInRange>\
         <m:Changes>{page}</m:Changes>"
    ))
}

fn expand(tenant: &Tenant, group: &str) -> Part {
    let members = tenant.groups.get(group).ok_or("ErrorNameResolutionNoResults")?;
    let entries = String::from_iter(members.iter().map(|address| {
        let kind = match address {
            _ if tenant.groups.contains_key(address) => "PublicDL",
            _ if tenant.mailboxes.contains_key(address) => "Mailbox",
            _ => "Contact",
        };
        format!(
            "<t:Mailbox><t:EmailAddress>{address}</t:EmailAddress><t:MailboxType>{kind}</t:MailboxType></t:Mailbox>"
        )
    }));
    let count = members.len();
    Ok(format!(
        "<m:DLExpansion TotalItemsInView=\"{count}\" IncludesLastItemInRange=\"true\">{entries}</m:DLExpansion>"
    ))
}

fn searchable(tenant: &Tenant) -> Response {
    let entries = String::from_iter(tenant.mailboxes.keys().chain(tenant.groups.keys()).map(|address| {
        format!(
            "<t:SearchableMailbox><t:Guid>00000000-0000-0000-0000-000000000001</t:Guid>\
             <t:PrimarySmtpAddress>{address}</t:PrimarySmtpAddress><t:IsExternalMailbox>false</t:IsExternalMailbox>\
             <t:ExternalEmailAddress/><t:DisplayName>{address}</t:DisplayName>\
             <t:IsMembershipGroup>{}</t:IsMembershipGroup><t:ReferenceId>{address}</t:ReferenceId></t:SearchableMailbox>",
            tenant.groups.contains_key(address)
        )
    }));
    let content =
        format!("<m:ResponseCode>NoError</m:ResponseCode><m:SearchableMailboxes>{entries}</m:SearchableMailboxes>");
    envelope(
        200,
        &format!(
            "<m:GetSearchableMailboxesResponse ResponseClass=\"Success\">{content}</m:GetSearchableMailboxesResponse>"
        ),
    )
}
