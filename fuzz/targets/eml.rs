#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mailkeep_fuzz::eml(bytes));
