#![no_main]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| sitetape::parsers::html_shortcut(bytes));
