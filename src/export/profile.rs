//! What review platforms expect of a load file, where the user has not said otherwise.

use strum::VariantArray;

use super::columns::{self, Column, Own, Source};
use super::{ExportFormat, Profile, Request, UsageError};
use crate::model::Field;

const RELATIVITY: &str = "\
    ControlNumber=Control Number, BegAttach=Begin Attach, EndAttach=End Attach, BegAttach=Group Identifier,
    ParentControlNumber=Parent Document ID, Custodian, AllCustodians=All Custodians, Folder=Folder Path,
    AllFolders=All Paths, Kind=Record Type, MailFrom=Email From, MailTo=Email To, MailCC=Email CC, MailBCC=Email BCC,
    MailSubject=Email Subject, DocDate=Sort Date, SentOn=Sent Date, DeliveryTime=Received Date, MessageID=Message ID,
    ConversationIndex=Conversation Index, AttachmentCount=Number of Attachments, Attachments=Attachment List,
    Name=File Name, Type=File Type, Size=File Size, Title, Author, DateCreated=Created Date,
    LastModifiedDate=Last Modified Date, SHA256=SHA256 Hash, Problems=Processing Errors, Id=Archive ID,
    NativePath=Native File, TextPath=Extracted Text";

const NUIX: [(Own, &str); 3] =
    [(Own::ControlNumber, "DOCID"), (Own::ParentControlNumber, "PARENT_DOCID"), (Own::NativePath, "ITEMPATH")];

pub fn columns(request: &Request) -> Result<Vec<Column>, UsageError> {
    let relativity = columns::parse(RELATIVITY, Source::name)?;
    let heading = |source: Source| match request.profile {
        None => source.name(),
        Some(Profile::Nuix) => {
            let special = NUIX.iter().find(|(own, _)| Source::Own(*own) == source);
            special.map_or_else(|| source.name().to_uppercase(), |(_, name)| (*name).to_owned())
        }
        Some(Profile::Relativity) => {
            relativity.iter().find(|own| own.source == source).map_or_else(|| source.name(), |own| own.heading.clone())
        }
    };
    if let Some(list) = &request.fields {
        return columns::parse(list, heading);
    }
    let is_usual = |column: &Column| match column.source {
        // What reviewers thought of a record is not for the other side.
        Source::Own(Own::Tags | Own::Notes | Own::IsMatch) => false,
        Source::Own(Own::NativePath | Own::TextPath) if request.is_metadata_only => false,
        Source::Own(Own::TextPath) => request.format == ExportFormat::Dat,
        // They are attributes there.
        Source::Own(Own::Id | Own::ParentId | Own::NativePath) => request.format != ExportFormat::Xml,
        _ => true,
    };
    let sources = Own::VARIANTS.iter().copied().map(Source::Own).chain(Field::ALL.iter().copied().map(Source::Field));
    let all = match request.profile {
        Some(Profile::Relativity) => relativity.clone(),
        _ => sources.map(|source| Column { source, heading: heading(source) }).collect(),
    };
    Ok(all.into_iter().filter(is_usual).collect())
}

impl Request {
    /// Relativity tells the encoding only by the mark, and Nuix wants none.
    pub fn has_byte_order_mark(&self) -> bool {
        self.byte_order_mark.unwrap_or(follows_concordance(self))
    }
}

pub fn date_format(request: &Request) -> Option<&str> {
    request.date_format.as_deref().or(follows_concordance(request).then_some("%m/%d/%Y %H:%M:%S"))
}

/// Relativity has taken over its habits.
fn follows_concordance(request: &Request) -> bool {
    request.profile.map_or(request.format == ExportFormat::Dat, |profile| profile == Profile::Relativity)
}
