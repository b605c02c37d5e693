//! A limit on the values in a JSON file, since each can take fifty times its bytes in memory.

const MAX_VALUES: usize = 8_000_000;

pub(super) fn has_too_many_values(json: &[u8]) -> bool {
    has_more_values(json, MAX_VALUES)
}

pub(super) fn has_more_values(json: &[u8], most: usize) -> bool {
    json.len() > most && count_values(json) > most
}

/// A container counts for more than a plain value, as it takes more.
fn count_values(json: &[u8]) -> usize {
    let mut count = 0;
    let mut in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (in_string, byte) {
            (true, b'\\') => drop(bytes.next()),
            (_, b'"') => in_string = !in_string,
            (false, b',') => count += 1,
            (false, b'[' | b'{') => count += 3,
            _ => {}
        }
    }
    count
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_inside_strings_are_no_values() {
        assert_eq!(super::count_values(br#"{"a": [1, "\\", "[{,\",}]"]}"#), 8);
    }
}
