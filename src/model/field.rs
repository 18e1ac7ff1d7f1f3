//! The one table of fields. It drives JSON, search, the preview and storage.

use serde::{Deserialize, Serialize};

/// What a field holds, and so how it is searched and printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldType {
    /// Words that a plain search finds.
    Prose,
    /// Words that are found only under the field's name.
    Label,
    /// An identifier, matched as a whole.
    Id,
    Time,
    Number,
    Flag,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum FieldGroup {
    Every,
    Item,
    /// Derived from the record's parties, never set directly.
    Address,
    Calendar,
    Contact,
    Task,
    Document,
}

macro_rules! fields {
    ($($code:literal $name:ident $group:ident $type:ident $help:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "u8", try_from = "u8")]
        #[repr(u8)]
        pub enum Field { $(#[doc = $help] $name = $code,)* }

        impl Field {
            pub const ALL: &[Field] = &[$(Field::$name,)*];

            pub fn name(self) -> &'static str {
                match self { $(Field::$name => stringify!($name),)* }
            }

            pub fn group(self) -> FieldGroup {
                match self { $(Field::$name => FieldGroup::$group,)* }
            }

            pub fn field_type(self) -> FieldType {
                match self { $(Field::$name => FieldType::$type,)* }
            }

            pub fn help(self) -> &'static str {
                match self { $(Field::$name => $help,)* }
            }
        }

        impl TryFrom<u8> for Field {
            type Error = String;

            fn try_from(code: u8) -> Result<Field, String> {
                match code {
                    $($code => Ok(Field::$name),)*
                    _ => Err(format!("no field has the code {code}")),
                }
            }
        }
    };
}

// Archives store the codes: add new ones below 254, and never change or reuse one.
fields! {
    1 DocDate Every Time "The date by which the record sorts";
    2 DocDateSource Every Label "Where DocDate was taken from, when not from the usual field";

    10 MailFrom Address Prose "The sender, with name and address";
    11 MailTo Address Prose "The To recipients, with names and addresses";
    12 MailCC Address Prose "The Cc recipients, with names and addresses";
    13 MailBCC Address Prose "The Bcc recipients, with names and addresses";
    14 FromDisplay Address Prose "The sender's name";
    15 FromEmail Address Prose "The sender's address as stored, perhaps an Exchange name";
    16 FromSMTP Address Prose "The sender's Internet address";
    17 ToDisplay Address Prose "The To recipients' names";
    18 ToEmail Address Prose "The To recipients' addresses as stored";
    19 ToSMTP Address Prose "The To recipients' Internet addresses";
    20 CcDisplay Address Prose "The Cc recipients' names";
    21 CcEmail Address Prose "The Cc recipients' addresses as stored";
    22 CcSMTP Address Prose "The Cc recipients' Internet addresses";
    23 BccDisplay Address Prose "The Bcc recipients' names";
    24 BccEmail Address Prose "The Bcc recipients' addresses as stored";
    25 BccSMTP Address Prose "The Bcc recipients' Internet addresses";

    30 MailSubject Item Prose "The subject";
    31 Attachments Item Label "The names of the item's own attachments";
    32 AttachmentCount Item Number "How many attachments the item has";
    33 SentOn Item Time "When it was sent";
    34 StartDate Item Time "When an appointment or a task starts";
    35 DeliveryTime Item Time "When it was delivered";
    36 ClientSubmitDate Item Time "When the sender's program submitted it";
    37 CreationDate Item Time "When it was created in its store";
    38 LastModifiedDate Item Time "When it was last changed; for a file, its file time";
    39 FolderFileName Item Label "The path of its folder";
    40 CodePage Item Number "The Windows code page of its text";
    41 Priority Item Label "Low, Normal or High";
    42 MessageType Item Id "The message class, such as IPM.Note";
    43 EntryID Item Id "Its identifier in its store";
    44 MessageID Item Id "The Message-ID header, without angle brackets";
    45 ConversationIndex Item Id "Outlook's position in the thread, in hexadecimal";
    46 ConversationTopic Item Label "The subject without Re: and its kin";
    47 Sent Item Flag "Whether it was sent, and so is no draft";
    48 UnRead Item Flag "Whether it was unread when it was archived";
    49 InReplyTo Item Id "The Message-ID of the message that it answers";
    50 References Item Id "The Message-IDs of the thread before it";
    51 ReplyTo Item Label "Where replies should go";
    52 Sensitivity Item Label "Personal, Private or Confidential";
    53 Flagged Item Flag "Whether it was flagged when it was archived";
    54 Answered Item Flag "Whether it had been answered when it was archived";
    65 DocumentType Item Id "Set on the original that was retrieved for a stub, as the settings choose";
    66 RevisionID Item Id "Tells that original from every other document with the same content";
    67 StubOf Item Id "The id of the stub that it was retrieved for";

    70 EndDate Calendar Time "When an appointment ends";
    71 AllDay Calendar Flag "Whether it lasts whole days";
    72 Location Calendar Prose "Where it takes place";
    73 Organizer Calendar Prose "Who called the meeting";
    74 Attendees Calendar Prose "Who was invited";
    75 Recurrence Calendar Label "How it repeats, in words";

    90 FullName Contact Prose "The contact's name";
    91 JobTitle Contact Prose "The contact's job";
    92 Department Contact Prose "The contact's department";
    93 EmailAddresses Contact Prose "The contact's mail addresses";
    94 Phones Contact Prose "The contact's telephone numbers";
    95 PostalAddresses Contact Prose "The contact's postal addresses";
    96 WebPage Contact Prose "The contact's web page";
    97 Birthday Contact Time "The contact's birthday";
    98 Members Contact Prose "The members of a distribution list";

    110 DueDate Task Time "When the task is due";
    111 Status Task Label "How far the task is";
    112 PercentComplete Task Number "How much of the task is done";
    113 DateCompleted Task Time "When the task was finished";
    114 Owner Task Prose "Whose task it is";

    130 Title Document Prose "The document's title";
    131 Author Document Prose "Who wrote it";
    132 Subject Document Prose "The document's subject";
    133 Company Document Prose "The author's or the contact's company";
    134 Comments Document Prose "The comments among its properties";
    135 ApplicationName Document Label "The program that made it";
    136 Version Document Label "That program's version";
    137 Category Document Prose "The document's or the item's categories";
    138 Keywords Document Prose "Its keywords";
    139 Manager Document Prose "The author's manager";
    140 LastSavedBy Document Prose "Who saved it last";
    141 WordCount Document Number "Words, as the file states";
    142 PageCount Document Number "Pages";
    143 ParagraphCount Document Number "Paragraphs, as the file states";
    144 LineCount Document Number "Lines, as the file states";
    145 CharacterCount Document Number "Characters, as the file states";
    146 CharacterCountWithSpaces Document Number "Characters with spaces, as the file states";
    147 ByteCount Document Number "Bytes, as the file states";
    148 PresentationFormat Document Label "The presentation's target format";
    149 SlideCount Document Number "Slides";
    150 NoteCount Document Number "Slides with notes";
    151 HiddenSlideCount Document Number "Hidden slides";
    152 MultimediaClipCount Document Number "Sound and video clips";
    153 DateCreated Document Time "When the document was created";
    154 DateLastPrinted Document Time "When it was last printed";
    155 DateLastSaved Document Time "When it was last saved";
    156 TotalEditTime Document Number "Seconds spent editing it";
    157 Template Document Label "Its template";
    158 DocumentSecurity Document Number "The stored security flags";
    159 SharedDocument Document Flag "Whether it is shared";
    160 RevisionNumber Document Label "Its revision";
}

impl Field {
    /// The field of that name, in any letter case.
    pub fn named(name: &str) -> Option<Field> {
        Field::ALL.iter().copied().find(|field| field.name().eq_ignore_ascii_case(name))
    }
}

impl From<Field> for u8 {
    fn from(field: Field) -> u8 {
        field as u8
    }
}
