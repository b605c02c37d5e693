//! The shape of `src/`: its parts depend one way, and no files depend on each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// A path from the crate's root, such as `["site", "answer"]`.
type ModulePath = Vec<String>;

struct Module {
    /// The paths that it names, each from the crate's root.
    uses: Vec<ModulePath>,
}

static MODULES: LazyLock<BTreeMap<ModulePath, Module>> = LazyLock::new(|| {
    let mut modules = BTreeMap::new();
    read_folder(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        &[],
        &mut modules,
    );
    modules
});

/// Reads the product's files. Tests may use anything.
fn read_folder(folder: &Path, parent: &[String], modules: &mut BTreeMap<ModulePath, Module>) {
    for entry in folder.read_dir().unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        let path = match name {
            "main" | "tests" | "testkit" | "oracle" => continue,
            "cases" if parent.first().is_some_and(|part| part == "checks") => continue,
            "lib" | "mod" => parent.to_vec(),
            _ => [parent, &[name.to_owned()]].concat(),
        };
        if file.is_dir() {
            read_folder(&file, &path, modules);
        } else if file.extension().is_some_and(|extension| extension == "rs") {
            let module = Module::parse(&std::fs::read_to_string(&file).unwrap(), &path);
            modules.insert(path, module);
        }
    }
}

fn patterns() -> &'static [Regex; 5] {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"(?m)^ *//.*$|(?s)\n#\[cfg\(test\)\]\nmod tests \{.*",
            r"(?m)^ *(?:pub(?:\([a-z]+\))? )?use ([^;]+);",
            r"(?:crate|super)(?:::[[:word:]]+)+",
            r" as [[:word:]]+|[ \n]",
            r"([[:word:]:]*)\{([^{}]*)\}",
        ]
        .map(|pattern| Regex::new(pattern).unwrap())
    });
    &PATTERNS
}

impl Module {
    fn parse(source: &str, path: &[String]) -> Self {
        let [comments_and_tests, declaration, inline_path, ..] = patterns();
        let code = comments_and_tests.replace_all(source, "");
        let declared = declaration
            .captures_iter(&code)
            .flat_map(|found| expand(&found[1]));
        let rest = declaration.replace_all(&code, "");
        let inline = inline_path
            .find_iter(&rest)
            .map(|found| found.as_str().to_owned());
        Self {
            uses: declared
                .chain(inline)
                .map(|used| absolute(&used, path))
                .collect(),
        }
    }
}

/// Turns `a::{b, c::{d, e}}` into `a::b`, `a::c::d` and `a::c::e`.
fn expand(tree: &str) -> Vec<String> {
    let [.., aliases_and_spaces, innermost_list] = patterns();
    let mut tree = aliases_and_spaces.replace_all(tree, "").into_owned();
    while let Some(list) = innermost_list.captures(&tree) {
        let items = list[2]
            .split_terminator(',')
            .map(|item| format!("{}{item}", &list[1]));
        tree = tree.replacen(&list[0], &items.collect::<Vec<_>>().join(","), 1);
    }
    tree.split(',').map(str::to_owned).collect()
}

/// Another crate's path ends up under the module itself, where it names nothing.
fn absolute(used: &str, module: &[String]) -> ModulePath {
    let mut path = module.to_vec();
    for segment in used.split("::") {
        match segment {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" => {}
            _ => path.push(segment.to_owned()),
        }
    }
    path
}

/// The module that defines what a path names, through any re-exports.
fn defining_module(path: &[String]) -> &[String] {
    let known = |len: &usize| MODULES.contains_key(&path[..*len]);
    let (module, rest) = path.split_at((0..=path.len()).rfind(known).unwrap());
    let is_reexport = |used: &&ModulePath| {
        used.last() == rest.first()
            && used.len() > 1
            && MODULES.contains_key(&used[..used.len() - 1])
            && used[..used.len() - 1] != *module
    };
    MODULES[module]
        .uses
        .iter()
        .find(is_reexport)
        .map_or(module, |used| defining_module(used))
}

/// The rows of the table in `docs/architecture.md`, each with the parts that it names.
fn layers() -> Vec<Vec<&'static str>> {
    let manual = include_str!("../../docs/architecture.md");
    let table = manual
        .lines()
        .skip_while(|line| !line.starts_with("| In `src/`"))
        .skip(2);
    let parts = |row: &'static str| {
        let quoted = row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2);
        quoted
            .filter_map(|name| name.split(['/', '.']).next())
            .collect()
    };
    table
        .take_while(|line| line.starts_with('|'))
        .map(parts)
        .collect()
}

#[test]
fn each_part_uses_only_those_above_it() {
    let layers = layers();
    let layer_of = |part: &str| {
        let row = layers.iter().position(|names| names.contains(&part));
        row.unwrap_or_else(|| panic!("add {part} to the table in docs/architecture.md"))
    };
    let mut wrong = Vec::new();
    for (path, module) in MODULES.iter().filter(|(path, _)| !path.is_empty()) {
        let own = layer_of(&path[0]);
        for used in &module.uses {
            let part = defining_module(used).first();
            if part.is_some_and(|part| *part != path[0] && layer_of(part) >= own) {
                wrong.push(format!("{} uses {}", path.join("::"), used.join("::")));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

/// The other files that a file uses. A folder's `mod.rs` may hold what its files share, so it doesn't count.
fn dependencies(path: &[String]) -> BTreeSet<&'static [String]> {
    let used = MODULES[path].uses.iter().map(|used| defining_module(used));
    used.filter(|other| !path.starts_with(other)).collect()
}

#[test]
fn no_files_depend_on_each_other() {
    let mut left: BTreeMap<&[String], _> = MODULES
        .keys()
        .map(|path| (path.as_slice(), dependencies(path)))
        .collect();
    // A file that uses none of the others, or that none of them uses, is in no cycle.
    while let Some(free) = left.keys().copied().find(|path| {
        !left[path].iter().any(|used| left.contains_key(used))
            || !left.values().any(|used| used.contains(path))
    }) {
        left.remove(free);
    }
    let in_cycles: Vec<_> = left.keys().map(|path| path.join("::")).collect();
    assert_eq!(in_cycles, [""; 0]);
}

#[test]
fn lists_are_read_across_lines_and_reexports_are_followed() {
    let source = "use crate::{\n    site::{Answer, Cite as Place},\n    diff,\n};\n// crate::cli\nstruct A(super::B);";
    let module = Module::parse(source, &["probe".to_owned(), "shop".to_owned()]);
    let uses: Vec<_> = module.uses.iter().map(|used| used.join("::")).collect();
    assert_eq!(uses, ["site::Answer", "site::Cite", "diff", "probe::B"]);
    assert_eq!(defining_module(&module.uses[0]), ["site", "answer"]);
}

#[test]
fn the_worked_example_is_the_real_code() {
    let manual = include_str!("../../docs/architecture.md");
    let blocks: Vec<_> = manual.split("```rust\n// ").skip(1).collect();
    assert_eq!(blocks.len(), 3);
    for block in blocks {
        let (file, code) = block.split("```").next().unwrap().split_once('\n').unwrap();
        let source = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file));
        assert!(
            source.unwrap().contains(code),
            "{file} no longer has\n{code}"
        );
    }
}
