//! A2A agent cards, in the shapes of versions 0.2, 0.3 and 1.0.

use serde_json::Value;

use super::json::Loose;

/// Other formats use `agent.json` too.
pub(crate) fn is_card(card: &Value) -> bool {
    !card["skills"].is_null()
        || !card["supportedInterfaces"].is_null()
        || card.lacking(&["name", "url"]).is_empty()
}

/// The required members that the card lacks.
pub(crate) fn gaps(card: &Value) -> Vec<String> {
    let lists = ["defaultInputModes", "defaultOutputModes", "skills"];
    let mut gaps = card.lacking(&["name", "description", "version"]);
    gaps.extend((!card["capabilities"].is_object()).then(|| "capabilities".to_owned()));
    gaps.extend(
        lists
            .iter()
            .filter(|name| !card[name].is_array())
            .map(|name| (*name).to_owned()),
    );
    let each = |list: &str, required: &[&str]| -> Vec<String> {
        card[list]
            .list()
            .iter()
            .flat_map(|entry| entry.lacking(required))
            .map(|name| format!("{list}[].{name}"))
            .collect()
    };
    gaps.extend(each("skills", &["id", "name", "description", "tags"]));
    if card["url"].text().is_none() {
        gaps.extend(
            card["supportedInterfaces"]
                .list()
                .is_empty()
                .then(|| "url or supportedInterfaces".to_owned()),
        );
        gaps.extend(each(
            "supportedInterfaces",
            &["url", "protocolBinding", "protocolVersion"],
        ));
        gaps.extend(
            lists
                .iter()
                .filter(|name| card[name].as_array().is_some_and(Vec::is_empty))
                .map(|name| format!("an entry in {name}")),
        );
    }
    gaps.sort();
    gaps.dedup();
    gaps
}

/// Whether it declares an extension whose URI has `name` in it.
pub(crate) fn has_extension(card: &Value, name: &str) -> bool {
    card["capabilities"]["extensions"]
        .list()
        .iter()
        .filter_map(|extension| extension["uri"].text())
        .any(|uri| super::has_word(uri, &[name]))
}
