//! Writing a first sitetape.toml. No secret goes into it.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;
use url::Url;

use super::target::is_folder_name;
use crate::cassette::secrets::has_secret;
use crate::record::options::RecordOptions;

const RULE_EXAMPLE: &str = r#"# Add rules of your own, like this one:
# [rules.price-in-html]
# pages = "/pricing/"
# matches = '\$\d+'
"#;

/// The file for one site.
pub(crate) struct Draft {
    name: String,
    folder: PathBuf,
    site_lines: String,
    record_lines: String,
    assert_lines: String,
    variables: Vec<String>,
}

impl Draft {
    /// `folder` is where the file will be.
    pub fn new(name: &str, folder: &Path) -> Self {
        Self {
            name: name.to_owned(),
            folder: folder.to_owned(),
            site_lines: String::new(),
            record_lines: String::new(),
            assert_lines: String::new(),
            variables: Vec::new(),
        }
    }

    /// The environment variables that stand for secrets.
    pub fn variables(&self) -> &[String] {
        &self.variables
    }

    pub fn target(&mut self, target: &str) {
        let url = if is_folder_name(target) {
            self.seen_from_file(Path::new(target))
        } else {
            self.without_secret(target)
        };
        self.site_lines += &line("url", &url.into());
    }

    pub fn start(&mut self, command: Option<&str>, timeout: Option<u64>) {
        self.command("start", command);
        self.site_lines += &line("start-timeout", &timeout.into());
    }

    /// Compares with a branch. `cassette` is a place that git ignores, from the file's folder.
    pub fn base(&mut self, branch: &str, setup: Option<&str>, cassette: &str) {
        self.command("setup", setup);
        self.site_lines += &line("base", &branch.into());
        self.site_lines += &line("cassette", &cassette.into());
    }

    /// Compares with a file, which exists.
    pub fn baseline(&mut self, path: &Path) {
        let path = self.seen_from_file(path);
        self.assert_lines += &line("baseline", &path.trim_start_matches("./").into());
    }

    fn command(&mut self, key: &str, command: Option<&str>) {
        let command = command.map(|command| {
            super::shell::without_secrets(command, |assigned| match assigned {
                Some(name) => {
                    self.variables.push(name.to_owned());
                    name.to_owned()
                }
                None => self.new_variable(key),
            })
        });
        self.site_lines += &line(key, &command.into());
    }

    pub fn record(&mut self, mut keys: RecordOptions) {
        // These two are about one recording, not about the site.
        (keys.label, keys.like) = (None, None);
        for header in &mut keys.header {
            let name = header.split(':').next().unwrap_or_default().trim();
            *header = format!("{name}: {}", self.variable(name));
        }
        for text in &mut keys.redact {
            *text = self.variable("REDACT");
        }
        for (_, url) in keys.urls() {
            *url = self.without_secret(url);
        }
        for path in keys.paths() {
            *path = self.seen_from_file(path).into();
        }
        let as_table = |keys| serde_json::to_value(keys).unwrap_or_default();
        let given = as_table(keys);
        let defaults = as_table(RecordOptions::default());
        for (key, value) in given.as_object().into_iter().flatten() {
            if *value != defaults[key] {
                self.record_lines += &line(key, value);
            }
        }
    }

    pub fn text(&self) -> String {
        let name = &self.name;
        let mut tables = vec![format!("[sites.{name}]\n{}", self.site_lines)];
        if !self.record_lines.is_empty() {
            tables.push(format!("[sites.{name}.record]\n{}", self.record_lines));
        }
        if !self.assert_lines.is_empty() {
            tables.push(format!("[sites.{name}.assert]\n{}", self.assert_lines));
        }
        tables.push(RULE_EXAMPLE.to_owned());
        tables.join("\n")
    }

    /// A reference to a new environment variable.
    fn variable(&mut self, purpose: &str) -> String {
        format!("${{{}}}", self.new_variable(purpose))
    }

    fn new_variable(&mut self, purpose: &str) -> String {
        let stem = format!(
            "SITE_{}",
            purpose
                .to_ascii_uppercase()
                .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        );
        let name = match self
            .variables
            .iter()
            .filter(|name| name.starts_with(&stem))
            .count()
        {
            0 => stem,
            earlier => format!("{stem}_{}", earlier + 1),
        };
        self.variables.push(name.clone());
        name
    }

    fn without_secret(&mut self, address: &str) -> String {
        let absolute = match address {
            _ if address.contains("://") => address.to_owned(),
            path if path.starts_with('/') => format!("http://localhost{path}"),
            host => format!("http://{host}"),
        };
        let has_secret = Url::parse(&absolute).is_ok_and(|url| {
            !url.username().is_empty() || url.password().is_some() || has_secret(&url)
        });
        if has_secret {
            self.variable("URL")
        } else {
            address.to_owned()
        }
    }

    /// A relative path with forward slashes, which works in every clone.
    fn seen_from_file(&self, path: &Path) -> String {
        let (Ok(from), Ok(to)) = (
            Path::new(".").join(&self.folder).canonicalize(),
            path.canonicalize(),
        ) else {
            return path.to_string_lossy().into_owned();
        };
        let shared = from
            .components()
            .zip(to.components())
            .take_while(|(a, b)| a == b)
            .count();
        let ups = from.components().skip(shared).map(|_| Component::ParentDir);
        let steps = [Component::CurDir]
            .into_iter()
            .chain(ups)
            .chain(to.components().skip(shared));
        Vec::from_iter(steps.map(|step| step.as_os_str().to_string_lossy())).join("/")
    }
}

/// JSON's strings, numbers, booleans and lists of them are TOML's too. Null is no line.
fn line(key: &str, value: &Value) -> String {
    if value.is_null() {
        String::new()
    } else {
        format!("{key} = {value}\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    #[test]
    fn the_file_reads_back_and_holds_no_secret() {
        let mut draft = Draft::new("shop", Path::new(""));
        draft.target("https://me:hunter2@tea.example");
        draft.start(Some(r#"sh -c "echo \ 'é'""#), None);
        draft.record(RecordOptions {
            header: vec!["X-Key: hunter2".to_owned()],
            redact: vec!["hunter2".to_owned(), "hunter2".to_owned()],
            feed: Some("/feed.xml?token=hunter2".to_owned()),
            product: vec!["/products/assam".to_owned()],
            journey: true,
            pages: Some(5.into()),
            ..RecordOptions::default()
        });
        let text = draft.text();
        assert!(!text.contains("hunter2"), "{text}");
        assert_eq!(
            draft.variables(),
            [
                "SITE_URL",
                "SITE_X_KEY",
                "SITE_REDACT",
                "SITE_REDACT_2",
                "SITE_URL_2"
            ]
        );
        let config = Config::parse(&text, Path::new("")).unwrap();
        let shop = config.site("shop").unwrap();
        assert_eq!(shop.start.as_deref(), Some(r#"sh -c "echo \ 'é'""#));
        assert_eq!(shop.record.pages, Some(5.into()));
        assert!(shop.record.journey && shop.record.product == ["/products/assam"]);
    }
}
