//! Where an item lies in its source.

/// Where an item lies in its folder.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    /// Unique within the folder, and readable: `bytes 120-4410`, `node 0x200024`.
    pub key: String,
    /// An item whose key and version are both known is not fetched again.
    pub version: u64,
    /// Roughly how many bytes fetching it gives.
    pub size: u64,
}

/// A place for people. A source that is one file is also that file's key, which is not said twice.
pub fn describe_place(source: &str, folder_key: &str, item_key: &str) -> String {
    let is_the_source = folder_key.is_empty() && source.rsplit('/').next() == Some(item_key);
    let pieces = [source, folder_key, if is_the_source { "" } else { item_key }];
    pieces.into_iter().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("/")
}
