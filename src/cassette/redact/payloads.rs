//! The state that Nuxt and SvelteKit send with a page, where a value stands far from its name.

use std::collections::HashMap;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;
use serde_json::value::RawValue;

use super::pattern::compile;
use crate::formats::Span;

/// Each string of such a payload, without its quotes, with each name that leads to it.
pub(super) fn named_strings(text: &[u8]) -> Vec<(String, Span)> {
    let mut named = in_flat_lists(text);
    named.extend(in_arguments(text).unwrap_or_default());
    let strings = named
        .into_iter()
        .filter(|(_, value)| value.len() > 2 && value[0] == b'"');
    let span_of = |value: &[u8]| {
        let start = value.as_ptr().addr() - text.as_ptr().addr();
        start + 1..start + value.len() - 1
    };
    strings
        .map(|(name, value)| (name, span_of(value)))
        .collect()
}

/// `[{"token": 1}, "…"]`: an object's members are places in the list.
fn in_flat_lists(text: &[u8]) -> Vec<(String, &[u8])> {
    static START: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"\[(?:\s*\{\s*"[^"]{1,40}"\s*:\s*1\s*[,}]|\s*\["\w+",\s*1\])"#));
    let mut named = Vec::new();
    let mut from = 0;
    while let Some(start) = START.find_at(text, from) {
        let mut lists = serde_json::Deserializer::from_slice(&text[start.start()..]).into_iter();
        let Some(Ok::<Vec<&RawValue>, _>(items)) = lists.next() else {
            break;
        };
        from = start.start() + lists.byte_offset();
        // A value may be wrapped, as in `["Ref", 7]`.
        let unwrapped = |place: usize| {
            let item = items.get(place)?.get();
            let inner = serde_json::from_str::<(&str, usize)>(item).ok();
            inner.map_or(Some(item), |(_, place)| Some(items.get(place)?.get()))
        };
        for item in items.iter().filter(|item| item.get().starts_with('{')) {
            let members: serde_json::Map<_, _> =
                serde_json::from_str(item.get()).unwrap_or_default();
            named.extend(members.into_iter().filter_map(|(name, place)| {
                Some((name, unwrapped(place.as_u64()? as usize)?.as_bytes()))
            }));
        }
    }
    named
}

/// `__NUXT__=(function(a){return {token:a}}("…"))`: a value that is used twice is an argument.
fn in_arguments(text: &[u8]) -> Option<Vec<(String, &[u8])>> {
    static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
        compile(r"__NUXT(?:__\s*=\s*|_JSONP__\([^()]*)\(function\s*\(([\w$,]+)\)")
    });
    static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| compile(r#""(?:[^"\\]|\\.)*"|[^,"]+"#));
    static MEMBER: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"([\w-]+)"?[:=]([\w$]{1,3})(?:[,;}]|$)"#));
    let parameters = FUNCTION.captures(text)?.get(1)?;
    let rest = &text[parameters.end()..];
    let script = &rest[..memmem::find(rest, b"</script").unwrap_or(rest.len())];
    let mut calls = ["}}(", "}})("].into_iter();
    let call = calls.find_map(|call| Some(memmem::find(script, call.as_bytes())? + call.len()))?;
    let (body, arguments) = script.split_at(call);
    let parameters = parameters.as_bytes();
    let arguments = ARGUMENT
        .find_iter(arguments)
        .map(|argument| argument.as_bytes());
    let values: HashMap<_, _> = parameters
        .split(|byte| *byte == b',')
        .zip(arguments)
        .collect();
    let members = MEMBER.captures_iter(body).filter_map(|member| {
        let [name, parameter] = member.extract().1;
        Some((
            String::from_utf8_lossy(name).into_owned(),
            *values.get(parameter)?,
        ))
    });
    Some(members.collect())
}
