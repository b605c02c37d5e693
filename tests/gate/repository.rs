//! `check --base` and `accept`, in a real git repository.
#![cfg(unix)]

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::project::{NOINDEX, Project};

const PAGE: &str = "site/docs/page-1/index.html";
/// It counts its runs in a file that every checkout shares.
const BUILD: &str =
    r#"echo >> "$(git rev-parse --git-common-dir)/builds"; rm -rf dist; cp -r site dist"#;

impl Project {
    /// Runs a script that must succeed, and gives what it printed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.path(""));
        for who in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{who}_NAME"), "Test");
            shell.env(format!("GIT_{who}_EMAIL"), "test@tea.example");
        }
        let output = shell
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{script}: {said}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// A site in `folder` that is committed on main. The gate is set up on a branch, so the base has no sitetape.toml.
    pub fn in_repository(folder: &str) -> Self {
        let project = Self::new();
        project.build(&format!("{folder}site"), "https://tea.example", "/");
        project.write(".gitignore", "dist\n");
        project.sh("git init -qb main; git add -A; git commit -qm Site; git checkout -qb change");
        project.expect_in(folder, 0, &["init", "dist", "--start", BUILD]);
        project.sh("git add -A; git commit -qm Gate");
        project
    }

    pub fn builds(&self) -> usize {
        self.read(".git/builds").len()
    }

    pub fn config(&self) -> String {
        String::from_utf8(self.read("sitetape.toml")).unwrap()
    }

    fn worktrees(&self) -> usize {
        self.sh("git worktree list").lines().count()
    }
}

#[test]
fn init_commits_only_text_and_a_cached_base_is_not_built_again() {
    let project = Project::in_repository("");
    assert_eq!(
        project.sh("git show --name-only --format="),
        "sitetape.toml\n"
    );
    project.append(PAGE, "<p>Staged</p>");
    project.sh("git add -A");
    project.append(PAGE, "<p>Not staged</p>");
    let state = "git for-each-ref; git stash list; git --no-optional-locks status --porcelain; cksum .git/index .git/config";
    let before = project.sh(state);
    // A git hook runs its commands with these.
    let mut in_hook = project.command("", &["check"]);
    in_hook
        .env("GIT_DIR", project.path(".git"))
        .env("GIT_INDEX_FILE", project.path(".git/index"));
    assert!(in_hook.output().unwrap().status.success());
    assert_eq!((project.builds(), project.worktrees()), (3, 1));
    project.expect(0, "check");
    assert_eq!(project.builds(), 4);
    assert_eq!(project.sh(state), before);

    project.expect(0, "check --exclude /docs/page-2/");
    assert_eq!(project.builds(), 6, "other options need another recording");
    project.sh("for file in .sitetape/base/*; do echo damaged > $file; done");
    project.expect(0, "check");
    assert_eq!(project.builds(), 8);
    assert!(
        project
            .expect(2, "check --update")
            .contains("sitetape accept")
    );
}

#[test]
fn a_monorepos_site_gets_its_source_from_the_root() {
    let project = Project::in_repository("apps/web/");
    project.append(&format!("apps/web/{PAGE}"), NOINDEX);
    project.write("apps/api/main.py", "print('ready')\n");
    let said = project.expect_in("apps/web/site", 1, &["check", "--format", "json"]);
    assert!(
        said.contains(&format!(r#""file": "apps/web/{PAGE}""#)),
        "{said}"
    );
    assert!(said.contains("sitetape accept"), "{said}");
}

#[test]
fn a_copy_of_a_page_is_traced_to_its_source_and_lost_text_to_the_template() {
    let project = Project::in_repository("");
    let chapter = "<p>Steep the leaves for three whole minutes, and see <a href='/docs/page-1/'>the first page</a>.</p>\n\
                   <p>Pour the water well before it comes to the boil.</p>\n";
    project.write("steeping.md", chapter);
    project.write("README.md", "Steep the leaves for three whole minutes.\nThis repository holds our site.\nBuild it with the usual command.\nOpen a pull request for each change.\n");
    let head = "<html lang=en><title>Steeping tea</title><main><h1>Steeping</h1>";
    project.write("render.sh", format!("for page in steeping print; do\necho '{head}' > dist/$page.html\ncat steeping.md >> dist/$page.html\ndone\n"));
    project.sh("git add -A; git commit -qm Chapter; git branch -f main; echo Thanks. >> README.md");
    let start = format!("{BUILD}; sh render.sh");
    let sources = |edit: &str| {
        project.sh(&format!("git checkout -q steeping.md render.sh; {edit}"));
        let moves = project.json(1, &["check", "--start", &start, "--fail-on", "warning"])["diff"]
            ["moves"]
            .to_string();
        let mut files = Vec::from_iter(
            moves
                .split(r#""source":{"file":""#)
                .skip(1)
                .map(|rest| rest.split('"').next().unwrap().to_owned()),
        );
        files.dedup();
        files
    };
    assert_eq!(
        sources("echo '<a href=/nowhere/>Kettles</a>' >> steeping.md"),
        ["steeping.md"]
    );
    assert_eq!(
        sources("grep -v ^cat render.sh > new; mv new render.sh"),
        ["render.sh"]
    );
}

#[test]
fn a_page_that_is_left_from_an_earlier_build_is_not_green() {
    let project = Project::in_repository("");
    let check = [
        "check",
        "--start",
        "mkdir -p dist; cp -r site/. dist; touch -t 202001010000 dist/docs/page-[12]/index.html",
    ];
    project.expect_in("", 0, &check);
    project.sh(&format!("rm {PAGE}"));
    let said = project.expect_in("", 2, &check);
    assert!(
        said.contains("didn't write ./dist/docs/page-1/index.html\n"),
        "{said}"
    );
    assert!(said.find("FAILED") < said.find("pages compared"), "{said}");
    project.sh("rm -r dist");
    project.expect_in("", 1, &check);
}

#[test]
fn a_harmless_check_takes_five_lines_with_all_its_expectations() {
    let project = Project::in_repository("");
    project.sh(&format!(
        "sed -i.bak 's/How we brew/How to brew/' {PAGE}; rm {PAGE}.bak"
    ));
    let output = project
        .command("", &["check", "--min-ari", "1"])
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && text.lines().count() <= 5,
        "{text}"
    );
    assert!(
        project
            .expect(0, "check --min-ari 1 --verbose")
            .contains("ARI-100 at least 1")
    );
}

#[test]
fn an_address_that_only_a_base_tag_has_is_found_and_kept_out_of_a_generators_redirect() {
    let project = Project::new();
    let page = |text: &str| {
        format!(
            "<!-- Book generated using mdBook --><html lang=en><title>Tea</title><main><p>{text}</p></main>"
        )
    };
    project.write("book/index.html", page("See <a href=pot.html>the pot</a>."));
    project.write(
        "book/pot.html",
        page("Warm the pot first, and then measure one spoon of leaves for each cup."),
    );
    project.write(
        "book/404.html",
        "<base href='https://tea.example/guide/'><h1>Not found</h1>",
    );
    project.expect(0, "init book");
    assert!(
        project
            .config()
            .contains(r#"as = "https://tea.example/guide/""#),
        "{}",
        project.config()
    );
    project.sh("mv book/pot.html book/teapot.html");
    let said = project.expect(1, "check");
    assert!(
        said.contains("`/guide/pot.html /guide/teapot.html 301`")
            && said.contains("leaves out `/guide/`, as in `/pot.html`"),
        "{said}"
    );
}

#[test]
fn content_that_many_pages_lose_is_not_laid_to_one_pages_file() {
    let project = Project::in_repository("");
    let teas = "assam oolong sencha matcha rooibos";
    project.sh(&format!(
        "mkdir api; for tea in {teas}; do echo \"<p>All that there is to know of $tea is written in this long line of $tea.</p>\" > api/$tea.txt; done"
    ));
    project.write("options", "api\n");
    project.write("render.sh", format!(
        "for tea in {teas}; do\necho \"<html lang=en><title>$tea</title><main><h1>$tea</h1>\" > dist/$tea.html\n\
         [ $tea = assam ] || echo \"<p>On $tea.</p>\" >> dist/$tea.html\n\
         if grep -q api options; then grep '<p>' api/$tea.txt >> dist/$tea.html; fi\ndone\n"
    ));
    project.sh("git add -A; git commit -qm Reference; git branch -f main; echo > options; echo '# A note' >> api/assam.txt");
    let start = format!("{BUILD}; sh render.sh");
    let said = project.expect_in("", 1, &["check", "--start", &start, "--fail-on", "warning"]);
    assert!(
        said.contains("5 pages lost content") && !said.contains("assam.txt"),
        "{said}"
    );
}

#[test]
fn a_build_that_is_committed_is_no_source() {
    let project = Project::in_repository("");
    project.sh(&format!(
        "git add -f dist; git commit -qm Built; git branch -f main; rm {PAGE}"
    ));
    let moves = project.json(1, &["check"])["diff"]["moves"].clone();
    let served = moves
        .as_array()
        .unwrap()
        .iter()
        .find(|moved| moved["id"] == "page.served")
        .unwrap();
    assert_eq!(
        served["causes"][0]["source"],
        json!({"file": PAGE, "line": 1})
    );
}

#[test]
fn a_committed_baseline_gets_sources_too_and_says_what_it_does_not_guard() {
    let project = Project::new();
    project.build("site", "https://tea.example", "/");
    project.sh("git init -qb main");
    project.expect(0, "init site");
    project.sh("echo cassettes/site.cassette > .gitignore; git add -A; git commit -qm Site");
    project.sh("mkdir site/docs/new; sed s/page-1/new/g site/docs/page-1/index.html > site/docs/new/index.html");
    assert!(
        project
            .expect(0, "check")
            .contains("doesn't guard 1 new page yet")
    );
    project.append(PAGE, "<a href='/docs/gone/'>Gone</a>");
    let moves = project.json(1, &["check"])["diff"]["moves"].clone();
    let links = moves
        .as_array()
        .unwrap()
        .iter()
        .find(|moved| moved["id"] == "page.links")
        .unwrap();
    let source = json!({"file": PAGE, "line": 3});
    assert_eq!(
        [&links["causes"][0]["source"], &links["items"][0]["source"]],
        [&source; 2]
    );
}

#[test]
fn a_base_that_cannot_be_had_names_the_next_step() {
    let project = Project::in_repository("");
    assert!(
        project
            .expect(2, "check --base origin/trunk")
            .contains("git fetch origin trunk")
    );

    project.sh("git clone -q --depth 1 --no-single-branch file://$PWD shallow");
    let said = project.expect_in("shallow", 2, &["check"]);
    let fetch = said.split('`').nth(1).unwrap();
    assert!(fetch.starts_with("git fetch --unshallow"), "{said}");
    project.sh(&format!("cd shallow; {fetch}"));
    project.expect_in("shallow", 0, &["check"]);
    project.sh("rm -rf shallow");

    project.write("tools/installed", "");
    let start = format!("test -e tools/installed || exit 3; {BUILD}");
    let said = project.expect_in("", 2, &["check", "--start", &start]);
    assert!(
        said.contains("the merge base") && said.contains("`setup`"),
        "{said}"
    );
    assert_eq!(project.worktrees(), 1);
    let setup = "mkdir tools; touch tools/installed";
    project.expect_in("", 0, &["check", "--start", &start, "--setup", setup]);

    let absolute = format!(
        "cd {}; {BUILD}",
        project.path("").canonicalize().unwrap().display()
    );
    assert!(
        project
            .expect_in("", 2, &["check", "--start", &absolute])
            .contains("relative")
    );
    project.sh("mkdir new; cp -r site sitetape.toml new");
    assert!(
        project
            .expect_in("new", 2, &["check"])
            .contains("not in that commit yet")
    );
    project.sh("rm -rf .git");
    assert!(project.expect(2, "check").contains("--baseline"));
}

#[test]
fn the_base_gets_its_own_version_of_a_submodule() {
    let theme = Project::new();
    theme.write("head.html", "<!-- ours -->");
    theme.sh("git init -qb main; git add -A; git commit -qm Theme");
    let project = Project::in_repository("");
    let url = theme.path("").display().to_string();
    project.sh(&format!("git -c protocol.file.allow=always submodule -q add {url} theme; git commit -qm Theme; git branch -f main"));
    project.write("theme/head.html", NOINDEX);
    let start = format!("{BUILD}; cat theme/head.html >> dist/docs/page-1/index.html");
    assert!(
        project
            .expect_in("", 1, &["check", "--start", &start])
            .contains("noindex")
    );
    assert_eq!(project.sh("git -C theme worktree list").lines().count(), 1);
}

#[test]
fn a_check_that_is_killed_leaves_no_worktree_and_no_process() {
    let project = Project::in_repository("");
    let note = project.path("building");
    let start = format!(
        "echo $$ $PWD > {0}.new; mv {0}.new {0}; exec sleep 600",
        "\"$NOTE\""
    );
    let mut check = project.command("", &["check", "--start", &start]);
    let mut check = check
        .env("NOTE", &note)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let wait_until = |holds: &dyn Fn() -> bool| {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !holds() {
            assert!(Instant::now() < deadline, "it never happened");
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    wait_until(&|| note.exists());
    assert_eq!(project.worktrees(), 2);
    check.kill().unwrap();
    check.wait().unwrap();
    wait_until(&|| project.worktrees() == 1);
    project.sh("read -r pid folder < building; test ! -e $folder; test -z \"$(ps -o stat= -p $pid | grep -v Z)\"");
}

#[test]
fn an_acceptance_is_narrow_shows_in_the_report_and_is_dropped_once_it_matches_nothing() {
    let project = Project::in_repository("");
    assert!(
        project
            .expect(2, "accept --reason Meant")
            .contains("run `sitetape check` first")
    );
    project.append(PAGE, NOINDEX);
    project.expect(1, "check");
    assert!(project.expect(2, "accept").contains("--reason"));
    assert!(
        project
            .expect(2, "accept --reason Meant page.title")
            .contains("page.indexable")
    );
    let before = project.config();
    project.expect(0, "accept --reason Unreleased");
    let entry = "\n[sites.site.accept]\n\"page.indexable /docs/page-1/\" = \"Unreleased\"\n";
    assert_eq!(project.config().replace(entry, ""), before);
    assert!(
        project
            .expect(0, "check --format markdown")
            .contains("Unreleased")
    );

    project.append("site/docs/page-2/index.html", NOINDEX);
    project.expect(1, "check");
    project.sh("git checkout -qb other");
    assert!(
        project
            .expect(2, "accept --reason Meant")
            .contains("another branch")
    );

    project.sh("git checkout site");
    assert!(
        project
            .expect(0, "check")
            .contains("Nothing matches the acceptance")
    );
    project.expect(0, "accept");
    assert_eq!(project.config(), before);
}
