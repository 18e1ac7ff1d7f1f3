//! The properties that mailkeep interprets (MS-OXPROPS). All others are kept all the same.

use std::borrow::Cow;

use super::{Key, Properties};
use crate::formats::charset::to_utf16;

/// One of the GUIDs `xxxxxxxx-0000-0000-C000-000000000046`.
pub const fn ole_guid(first: u32) -> [u8; 16] {
    (0x4600_0000_0000_00C0_u128 << 64 | first as u128).to_le_bytes()
}

pub const SET_MAPI: [u8; 16] = ole_guid(0x0002_0328);
pub const SET_PUBLIC_STRINGS: [u8; 16] = ole_guid(0x0002_0329);
pub const SET_INTERNET_HEADERS: [u8; 16] = ole_guid(0x0002_0386);
pub const SET_APPOINTMENT: [u8; 16] = ole_guid(0x0006_2002);
pub const SET_TASK: [u8; 16] = ole_guid(0x0006_2003);
pub const SET_ADDRESS: [u8; 16] = ole_guid(0x0006_2004);
pub const SET_COMMON: [u8; 16] = ole_guid(0x0006_2008);
pub const SET_LOG: [u8; 16] = ole_guid(0x0006_200A);
/// Our own set, for properties whose name the file does not give.
pub const SET_UNNAMED: [u8; 16] = *b"mailkeep.unnamed";

/// Marks an entry id that spells out a name and an address (MS-OXCDATA 2.2.5.1).
pub const ONE_OFF_PROVIDER: [u8; 16] = 0x812B_1FA4_BEA3_1019_9D6E_00DD_010F_5402_u128.to_be_bytes();

/// Such an entry id for an Internet address.
pub fn one_off_entry(name: &str, address: &str) -> Vec<u8> {
    let strings = to_utf16(&format!("{name}\0SMTP\0{address}\0"));
    [&[0; 4][..], &ONE_OFF_PROVIDER, &[0, 0, 1, 0x80], &strings].concat()
}

pub const IMPORTANCE: Key = Key::Id(0x0017);
pub const MESSAGE_CLASS: Key = Key::Id(0x001A);
pub const SENSITIVITY: Key = Key::Id(0x0036);
pub const SUBJECT: Key = Key::Id(0x0037);
pub const CLIENT_SUBMIT_TIME: Key = Key::Id(0x0039);
pub const SUBJECT_PREFIX: Key = Key::Id(0x003D);
pub const REPLY_RECIPIENT_ENTRIES: Key = Key::Id(0x004F);
pub const REPLY_RECIPIENT_NAMES: Key = Key::Id(0x0050);
pub const START_DATE: Key = Key::Id(0x0060);
pub const END_DATE: Key = Key::Id(0x0061);
pub const CONVERSATION_TOPIC: Key = Key::Id(0x0070);
pub const CONVERSATION_INDEX: Key = Key::Id(0x0071);
pub const TRANSPORT_HEADERS: Key = Key::Id(0x007D);
pub const RECIPIENT_TYPE: Key = Key::Id(0x0C15);
pub const SUPPLEMENTARY_INFO: Key = Key::Id(0x0C1B);
pub const DISPLAY_BCC: Key = Key::Id(0x0E02);
pub const DISPLAY_CC: Key = Key::Id(0x0E03);
pub const DISPLAY_TO: Key = Key::Id(0x0E04);
pub const DELIVERY_TIME: Key = Key::Id(0x0E06);
pub const MESSAGE_FLAGS: Key = Key::Id(0x0E07);
pub const MESSAGE_SIZE: Key = Key::Id(0x0E08);
pub const NORMALIZED_SUBJECT: Key = Key::Id(0x0E1D);
pub const RECORD_KEY: Key = Key::Id(0x0FF9);
pub const ENTRY_ID: Key = Key::Id(0x0FFF);
pub const BODY: Key = Key::Id(0x1000);
pub const REPORT_TEXT: Key = Key::Id(0x1001);
pub const RTF_COMPRESSED: Key = Key::Id(0x1009);
pub const HTML: Key = Key::Id(0x1013);
pub const INTERNET_MESSAGE_ID: Key = Key::Id(0x1035);
pub const INTERNET_REFERENCES: Key = Key::Id(0x1039);
pub const IN_REPLY_TO: Key = Key::Id(0x1042);
pub const LAST_VERB: Key = Key::Id(0x1081);
pub const FLAG_STATUS: Key = Key::Id(0x1090);
pub const DISPLAY_NAME: Key = Key::Id(0x3001);
pub const CREATION_TIME: Key = Key::Id(0x3007);
pub const LAST_MODIFICATION_TIME: Key = Key::Id(0x3008);
pub const STORE_SUPPORT_MASK: Key = Key::Id(0x340D);
pub const INTERNET_CODEPAGE: Key = Key::Id(0x3FDE);
pub const MESSAGE_LOCALE: Key = Key::Id(0x3FF1);
pub const MESSAGE_CODEPAGE: Key = Key::Id(0x3FFD);
pub const RECIPIENT_FLAGS: Key = Key::Id(0x5FFD);

pub const IPM_SUBTREE_ENTRY_ID: Key = Key::Id(0x35E0);
pub const CONTENT_COUNT: Key = Key::Id(0x3602);
pub const ROW_ID: Key = Key::Id(0x67F2);
pub const ROW_VERSION: Key = Key::Id(0x67F3);

pub const ATTACH_DATA: Key = Key::Id(0x3701);
pub const ATTACH_ENCODING: Key = Key::Id(0x3702);
pub const ATTACH_FILENAME: Key = Key::Id(0x3704);
pub const ATTACH_METHOD: Key = Key::Id(0x3705);
pub const ATTACH_LONG_FILENAME: Key = Key::Id(0x3707);
pub const ATTACH_PATHNAME: Key = Key::Id(0x3708);
pub const ATTACH_LONG_PATHNAME: Key = Key::Id(0x370D);
pub const ATTACH_MIME_TAG: Key = Key::Id(0x370E);
pub const ATTACH_CONTENT_ID: Key = Key::Id(0x3712);
pub const ATTACH_CHARSET: Key = Key::Id(0x371B);

pub const GIVEN_NAME: Key = Key::Id(0x3A06);
pub const BUSINESS_PHONE: Key = Key::Id(0x3A08);
pub const SURNAME: Key = Key::Id(0x3A11);
pub const COMPANY_NAME: Key = Key::Id(0x3A16);
pub const JOB_TITLE: Key = Key::Id(0x3A17);
pub const DEPARTMENT: Key = Key::Id(0x3A18);
pub const MOBILE_PHONE: Key = Key::Id(0x3A1C);
pub const BIRTHDAY: Key = Key::Id(0x3A42);
pub const MIDDLE_NAME: Key = Key::Id(0x3A44);
pub const MANAGER_NAME: Key = Key::Id(0x3A4E);
pub const PERSONAL_HOME_PAGE: Key = Key::Id(0x3A50);
pub const BUSINESS_HOME_PAGE: Key = Key::Id(0x3A51);

pub const KEYWORDS: Key = Key::Name(SET_PUBLIC_STRINGS, Cow::Borrowed("Keywords"));
pub const COMMON_START: Key = Key::Number(SET_COMMON, 0x8516);
pub const COMMON_END: Key = Key::Number(SET_COMMON, 0x8517);
pub const HEADER_ITEM: Key = Key::Number(SET_COMMON, 0x8578);

pub const LOCATION: Key = Key::Number(SET_APPOINTMENT, 0x8208);
pub const APPOINTMENT_START: Key = Key::Number(SET_APPOINTMENT, 0x820D);
pub const APPOINTMENT_END: Key = Key::Number(SET_APPOINTMENT, 0x820E);
pub const ALL_DAY: Key = Key::Number(SET_APPOINTMENT, 0x8215);
pub const APPOINTMENT_RECURRENCE: Key = Key::Number(SET_APPOINTMENT, 0x8216);
pub const RECURRENCE_TEXT: Key = Key::Number(SET_APPOINTMENT, 0x8232);
pub const ALL_ATTENDEES: Key = Key::Number(SET_APPOINTMENT, 0x8238);

pub const WORK_ADDRESS: Key = Key::Number(SET_ADDRESS, 0x801B);
pub const WEB_PAGE: Key = Key::Number(SET_ADDRESS, 0x802B);
pub const LIST_NAME: Key = Key::Number(SET_ADDRESS, 0x8053);
pub const LIST_ONE_OFF_MEMBERS: Key = Key::Number(SET_ADDRESS, 0x8054);
pub const LIST_MEMBERS: Key = Key::Number(SET_ADDRESS, 0x8055);
pub const LIST_STREAM: Key = Key::Number(SET_ADDRESS, 0x8064);
pub const EMAIL1_ADDRESS: Key = Key::Number(SET_ADDRESS, 0x8083);

pub const TASK_STATUS: Key = Key::Number(SET_TASK, 0x8101);
pub const PERCENT_COMPLETE: Key = Key::Number(SET_TASK, 0x8102);
pub const TASK_START: Key = Key::Number(SET_TASK, 0x8104);
pub const TASK_DUE: Key = Key::Number(SET_TASK, 0x8105);
pub const TASK_COMPLETED: Key = Key::Number(SET_TASK, 0x810F);
pub const TASK_RECURRENCE: Key = Key::Number(SET_TASK, 0x8116);
pub const TASK_OWNER: Key = Key::Number(SET_TASK, 0x811F);

pub const LOG_START: Key = Key::Number(SET_LOG, 0x8706);
pub const LOG_END: Key = Key::Number(SET_LOG, 0x8708);

/// The properties that together name one person.
pub struct PartyKeys {
    pub name: Key,
    pub address_type: Key,
    pub address: Key,
    pub smtp: Key,
    pub entry_id: Key,
    pub search_key: Key,
}

pub const SENDER: PartyKeys = PartyKeys::new([0x0C1A, 0x0C1E, 0x0C1F, 0x5D01, 0x0C19, 0x0C1D]);
pub const SENT_REPRESENTING: PartyKeys = PartyKeys::new([0x0042, 0x0064, 0x0065, 0x5D02, 0x0041, 0x003B]);
pub const RECEIVED_BY: PartyKeys = PartyKeys::new([0x0040, 0x0075, 0x0076, 0x5D07, 0x003F, 0x0051]);
pub const RECEIVED_REPRESENTING: PartyKeys = PartyKeys::new([0x0044, 0x0077, 0x0078, 0x5D08, 0x0043, 0x0052]);
pub const RECIPIENT: PartyKeys = PartyKeys::new([0x3001, 0x3002, 0x3003, 0x39FE, 0x0FFF, 0x300B]);

impl PartyKeys {
    const fn new([name, address_type, address, smtp, entry_id, search_key]: [u16; 6]) -> PartyKeys {
        PartyKeys {
            name: Key::Id(name),
            address_type: Key::Id(address_type),
            address: Key::Id(address),
            smtp: Key::Id(smtp),
            entry_id: Key::Id(entry_id),
            search_key: Key::Id(search_key),
        }
    }

    /// An address that starts with a slash is Exchange's.
    pub(super) fn set(self, properties: &mut Properties, name: &str, address: &str) {
        properties.set(self.name, name);
        properties.set(self.address_type, if address.starts_with('/') { "EX" } else { "SMTP" });
        properties.set(self.address, address);
    }
}

/// A named property of a contact.
pub const fn contact(number: u32) -> Key {
    Key::Number(SET_ADDRESS, number)
}
