//! Numbers as people read them.

/// `1,234,567`
pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 item`, `1,200 items`
pub fn plural(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with(['x', 'h']) => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", thousands(count))
}

/// `1.20 MB`
pub fn byte_size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}
