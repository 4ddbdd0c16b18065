//! A real repository, from which the real `git` makes the stand-in's answers.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::os::unix::fs::symlink;

use super::*;

pub struct Git<'a> {
    setup: &'a FetchSetup,
    home: Scratch,
}

impl<'a> Git<'a> {
    /// `a -> b` is a link. The attributes are committed last, so that no file is converted on its
    /// way in.
    pub fn with(setup: &'a FetchSetup, files: &[(&str, &str)], attributes: &str) -> Self {
        let git = Self { setup, home: Scratch::new() };
        fs::create_dir(git.home.path("kit")).unwrap();
        git.run("init --quiet");
        for (path, text) in files {
            match path.split_once(" -> ") {
                Some((link, target)) => {
                    let link = git.home.path(format!("kit/{link}"));
                    fs::create_dir_all(link.parent().unwrap()).unwrap();
                    symlink(target, link).unwrap();
                }
                None => git.home.write(&format!("kit/{path}"), text),
            }
        }
        git.run("add --all");
        git.home.write("kit/.gitattributes", attributes);
        git.run("add .gitattributes");
        git
    }

    pub fn run(&self, arguments: &str) -> Vec<u8> {
        let output = Command::new("git")
            .args(["-c", "user.name=Ann", "-c", "user.email=ann@kit.example"])
            .args(arguments.split(' '))
            .current_dir(self.home.path("kit"))
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("HOME", self.home.path(""))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    fn text(&self, arguments: &str) -> String {
        String::from_utf8(self.run(arguments)).unwrap().trim_end_matches(['\n', '\0']).to_owned()
    }

    /// Commits, and serves the commit as `ann/kit`.
    pub fn publish(&self, message: &str) {
        self.home.write("message", message);
        self.run("commit --quiet --file ../message");
        let commit = self.text("rev-parse HEAD");
        self.serve("commits/HEAD", commit.as_str());
        self.serve(
            &format!("zipball/{commit}"),
            self.run("archive --format=zip --prefix=kit/ HEAD"),
        );
        let tree = self.list("-r -t HEAD");
        for blob in tree.iter().filter(|entry| entry["type"] == "blob") {
            let id = blob["sha"].as_str().unwrap();
            self.serve(&format!("git/blobs/{id}"), self.run(&format!("cat-file blob {id}")));
        }
        self.serve_lists("HEAD", &[(&tree, false)]);
    }

    fn serve(&self, route: &str, body: impl Into<Vec<u8>>) {
        self.setup.registry.serve(&format!("{REPOSITORY}/{route}"), [Reply::ok(body)]);
    }

    /// Each is the entries and whether they are cut short, for one request after another.
    pub fn serve_lists(&self, object: &str, lists: &[(&[Value], bool)]) {
        let id = self.text(&format!("rev-parse {object}"));
        let replies = lists.iter().map(|(tree, truncated)| {
            Reply::ok(json!({"sha": id, "tree": tree, "truncated": truncated}).to_string())
        });
        self.setup.registry.serve(&format!("{REPOSITORY}/git/trees/{id}"), replies);
    }

    pub fn list(&self, arguments: &str) -> Vec<Value> {
        let entry = |line: &str| {
            let (fields, path) = line.split_once('\t').unwrap();
            let fields: Vec<_> = fields.split_whitespace().collect();
            let size = fields[3].parse::<u64>().ok();
            json!({"path": path, "mode": fields[0], "type": fields[1], "sha": fields[2], "size": size})
        };
        self.text(&format!("ls-tree -l -z {arguments}")).split('\0').map(entry).collect()
    }

    /// The files that a clone has in `folder`.
    pub fn cloned(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        self.run("clone --quiet . ../clone");
        let root = self.home.path(format!("clone/{folder}"));
        let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
        let files = entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path());
        files
            .map(|it| {
                (it.strip_prefix(&root).unwrap().display().to_string(), fs::read(it).unwrap())
            })
            .collect()
    }
}

impl FetchSetup {
    /// The files in the one drop.
    pub fn fetched(&self) -> BTreeMap<String, Vec<u8>> {
        let drop = fs::File::open(self.scratch.path(self.only("vault/inbound"))).unwrap();
        let mut tar = tar::Archive::new(flate2::read::GzDecoder::new(drop));
        let mut files = BTreeMap::new();
        for mut entry in tar.entries().unwrap().map(Result::unwrap) {
            let path = entry.path().unwrap().display().to_string();
            if entry.header().entry_type().is_file() {
                let bytes = files.entry(path.split_once('/').unwrap().1.to_owned()).or_default();
                entry.read_to_end(bytes).unwrap();
            }
        }
        files
    }

    pub fn blobs_asked_for(&self) -> usize {
        self.registry.targets().iter().filter(|it| it.contains("/git/blobs/")).count()
    }
}
