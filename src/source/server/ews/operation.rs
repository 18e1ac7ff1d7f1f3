//! The requests that can be built. Impersonation carries all of an owner's rights, so these only read.

use quick_xml::escape::escape;

use crate::model::WellKnown;

const FOLDER_FIELDS: [&str; 3] = ["folder:ParentFolderId", "folder:DisplayName", "folder:TotalCount"];
const MAIL_FIELDS: [&str; 6] =
    ["item:ItemClass", "item:DateTimeReceived", "item:Categories", "item:IsDraft", "item:Flag", "message:IsRead"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Mime,
    Properties,
}

pub enum Operation<'a> {
    /// `owner` is named when the mailbox is not impersonated.
    GetFolder {
        roles: &'a [WellKnown],
        owner: Option<&'a str>,
    },
    FindFolder {
        below: &'a str,
        offset: u64,
    },
    SyncFolderItems {
        folder: &'a str,
        state: Option<&'a str>,
    },
    GetItem {
        ids: &'a [&'a str],
        shape: Shape,
    },
    GetAttachment {
        id: &'a str,
        shape: Shape,
    },
    ExpandDl {
        group: &'a str,
    },
    GetSearchableMailboxes,
}

impl Operation<'_> {
    /// How many response messages the answer must have.
    pub fn parts(&self) -> usize {
        match self {
            Operation::GetFolder { roles, .. } => roles.len(),
            Operation::GetItem { ids, .. } => ids.len(),
            _ => 1,
        }
    }

    pub fn envelope(&self, impersonated: Option<&str>) -> String {
        let impersonation = impersonated.map(|address| {
            let sid = format!("<t:ConnectingSID><t:SmtpAddress>{}</t:SmtpAddress></t:ConnectingSID>", escape(address));
            format!("<t:ExchangeImpersonation>{sid}</t:ExchangeImpersonation>")
        });
        format!(
            "<?xml version=\"1.0\" encoding=\"utf-8\"?>\
             <s:Envelope xmlns:s=\"http://schemas.xmlsoap.org/soap/envelope/\" \
             xmlns:m=\"http://schemas.microsoft.com/exchange/services/2006/messages\" \
             xmlns:t=\"http://schemas.microsoft.com/exchange/services/2006/types\">\
             <s:Header><t:RequestServerVersion Version=\"Exchange2013_SP1\"/>{}</s:Header>\
             <s:Body>{}</s:Body></s:Envelope>",
            impersonation.unwrap_or_default(),
            self.body()
        )
    }

    fn body(&self) -> String {
        let folder_shape = || shape("FolderShape", "<t:BaseShape>IdOnly</t:BaseShape>", &FOLDER_FIELDS);
        let id = |element: &str, id: &str| format!("<t:{element} Id=\"{}\"/>", escape(id));
        match *self {
            Operation::GetFolder { roles, owner } => {
                let owner =
                    owner.map(|address| format!("<t:Mailbox>{}</t:Mailbox>", email(address))).unwrap_or_default();
                let names = roles.iter().map(|role| role.to_string().to_lowercase());
                let ids = names
                    .map(|name| format!("<t:DistinguishedFolderId Id=\"{name}\">{owner}</t:DistinguishedFolderId>"));
                format!(
                    "<m:GetFolder>{}<m:FolderIds>{}</m:FolderIds></m:GetFolder>",
                    folder_shape(),
                    String::from_iter(ids)
                )
            }
            Operation::FindFolder { below, offset } => format!(
                "<m:FindFolder Traversal=\"Deep\">{}\
                 <m:IndexedPageFolderView MaxEntriesReturned=\"500\" Offset=\"{offset}\" BasePoint=\"Beginning\"/>\
                 <m:ParentFolderIds>{}</m:ParentFolderIds></m:FindFolder>",
                folder_shape(),
                id("FolderId", below)
            ),
            Operation::SyncFolderItems { folder, state } => format!(
                "<m:SyncFolderItems>{}<m:SyncFolderId>{}</m:SyncFolderId>{}\
                 <m:MaxChangesReturned>512</m:MaxChangesReturned><m:SyncScope>NormalItems</m:SyncScope></m:SyncFolderItems>",
                shape("ItemShape", "<t:BaseShape>IdOnly</t:BaseShape>", &["item:Size"]),
                id("FolderId", folder),
                state.map(|state| format!("<m:SyncState>{}</m:SyncState>", escape(state))).unwrap_or_default()
            ),
            Operation::GetItem { ids, shape: wanted } => {
                let shape = match wanted {
                    Shape::Mime => {
                        shape("ItemShape", &format!("<t:BaseShape>IdOnly</t:BaseShape>{WITH_MIME}"), &MAIL_FIELDS)
                    }
                    Shape::Properties => shape("ItemShape", "<t:BaseShape>AllProperties</t:BaseShape>", &["item:Flag"]),
                };
                let ids = String::from_iter(ids.iter().map(|own| id("ItemId", own)));
                format!("<m:GetItem>{shape}<m:ItemIds>{ids}</m:ItemIds></m:GetItem>")
            }
            Operation::GetAttachment { id: own, shape } => format!(
                "<m:GetAttachment><m:AttachmentShape>{}</m:AttachmentShape>\
                 <m:AttachmentIds>{}</m:AttachmentIds></m:GetAttachment>",
                if shape == Shape::Mime { WITH_MIME } else { "" },
                id("AttachmentId", own)
            ),
            Operation::ExpandDl { group } => {
                format!("<m:ExpandDL><m:Mailbox>{}</m:Mailbox></m:ExpandDL>", email(group))
            }
            Operation::GetSearchableMailboxes => "<m:GetSearchableMailboxes/>".to_owned(),
        }
    }
}

const WITH_MIME: &str = "<t:IncludeMimeContent>true</t:IncludeMimeContent>";

fn shape(element: &str, base: &str, fields: &[&str]) -> String {
    let fields = String::from_iter(fields.iter().map(|field| format!("<t:FieldURI FieldURI=\"{field}\"/>")));
    format!("<m:{element}>{base}<t:AdditionalProperties>{fields}</t:AdditionalProperties></m:{element}>")
}

fn email(address: &str) -> String {
    format!("<t:EmailAddress>{}</t:EmailAddress>", escape(address))
}
