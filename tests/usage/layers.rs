//! Dependencies between the parts of `src/` point one way: up the table in `docs/architecture.md`.

use std::path::{Path, PathBuf};

/// The table's rows, each with the modules that it names.
fn layers() -> Vec<Vec<&'static str>> {
    let rows = include_str!("../../docs/architecture.md")
        .lines()
        .filter_map(|line| line.strip_prefix("| `"));
    let names = |cell: &'static str| {
        cell.split('`')
            .step_by(2)
            .filter_map(|name| name.split(['/', '.']).next())
    };
    rows.map(|row| {
        names(row.split(" |").next().unwrap())
            .filter(|name| !name.is_empty())
            .collect()
    })
    .collect()
}

/// The product's files under a path. Tests may use anything.
fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        _ if ["tests.rs", "tests", "corpus", "mangled.rs"]
            .iter()
            .any(|name| path.ends_with(name)) =>
        {
            Vec::new()
        }
        Ok(entries) => entries
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// The names that follow `crate::`, alone or in braces.
fn used(source: &str) -> Vec<&str> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines
        .flat_map(|line| line.split("crate::").skip(1))
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split(", ").collect(),
            None => vec![rest],
        });
    paths
        .filter_map(|path| {
            path.split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        })
        .collect()
}

#[test]
fn each_part_uses_only_those_above_it() {
    let layers = layers();
    let layer_of = |module: &str| layers.iter().position(|names| names.contains(&module));
    for entry in Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("src")
        .read_dir()
        .unwrap()
    {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own = layer_of(module)
            .unwrap_or_else(|| panic!("add {module} to the table in docs/architecture.md"));
        for file in sources(&path) {
            let source = std::fs::read_to_string(&file).unwrap();
            let is_allowed =
                |name: &&str| *name == module || layer_of(name).is_some_and(|other| other < own);
            // Only the topmost parts go through the crate's own exports.
            let is_export = |name: &&str| {
                name.starts_with(char::is_uppercase) && Some(own) >= layer_of("server")
            };
            let against = used(&source)
                .into_iter()
                .find(|name| !is_allowed(name) && !is_export(name));
            assert_eq!(against, None, "{}", file.display());
        }
    }
}
