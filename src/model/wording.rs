//! Numbers as people read them, and what they meant by a name that they mistyped.

/// `1,234,567`
pub fn thousands(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 item`, `1,200 items`
pub fn plural(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if ["x", "ch"].iter().any(|ending| noun.ends_with(ending)) => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", thousands(count))
}

/// `1.20 MB`
pub fn byte_size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}

/// The candidate whose name is most like `typed`, with that likeness from 0 to 1.
pub fn nearest<Name: ToString>(typed: &str, candidates: impl IntoIterator<Item = Name>) -> Option<(Name, f64)> {
    let rated = candidates.into_iter().map(|own| {
        let likeness = strsim::jaro_winkler(&own.to_string().to_lowercase(), &typed.to_lowercase());
        (own, likeness)
    });
    rated.max_by(|one, other| one.1.total_cmp(&other.1))
}
