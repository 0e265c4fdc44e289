//! A repository to pull for, and the upstreams around it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use crate::support::{Folder, Output, run};

/// `https://github.com/` leads into the folder `github`, and git may use no other protocol than `file`.
pub struct World {
    pub outside: Folder,
    pub tree: Folder,
}

impl World {
    pub fn with(files: &[(&str, &str)]) -> World {
        let (outside, tree) = (Folder::with(&[]), Folder::with(files));
        let config = format!(
            "[url \"file://{}/\"]\ninsteadOf = https://github.com/\n[uploadpack]\nallowFilter = true\n\
             [user]\nname = test\nemail = test@example.test\n",
            outside.path("github").display()
        );
        outside.write("gitconfig", config);
        tree.run("git init -q").success();
        World { outside, tree }
    }

    /// Runs a command line in the tree.
    pub fn run(&self, line: &str) -> Output {
        let mut words = line.split_whitespace();
        let mut command = self.tree.command(words.next().unwrap());
        command.env("GIT_CONFIG_GLOBAL", self.outside.path("gitconfig")).env("GIT_ALLOW_PROTOCOL", "file");
        for (variable, folder) in
            [("KSP_CACHE_DIR", "cache"), ("HELM_CONFIG_HOME", "helm"), ("HELM_CACHE_HOME", "helm")]
        {
            command.env(variable, self.outside.path(folder));
        }
        run(command.env("KUBECACHEDIR", self.outside.path("kube")).env("no_proxy", "127.0.0.1").args(words), "")
    }

    pub fn pull(&self) -> Output {
        self.run("ksplint pull")
    }

    pub fn check(&self) -> Output {
        self.run("ksplint check --format json")
    }

    /// Commits `files` to the repository `owner/name`, and tags that.
    pub fn release(&self, repository: &str, tag: &str, files: &[(&str, &str)]) {
        files.iter().for_each(|(name, text)| self.outside.write(format!("github/{repository}/{name}"), text));
        let folder = self.outside.path(format!("github/{repository}"));
        std::fs::create_dir_all(&folder).unwrap();
        for line in ["init -q -b main", "add -A", "commit -q --allow-empty -m release", &format!("tag -f {tag}")] {
            self.run(&format!("git -C {} {line}", folder.display())).success();
        }
    }

    /// The text of each file in `.ksp`.
    pub fn stored(&self) -> BTreeMap<String, String> {
        let listed = self.tree.run("find .ksp -type f").stdout;
        listed.lines().map(|name| (name.into(), std::fs::read_to_string(self.tree.path(name)).unwrap())).collect()
    }

    /// Serves the folder `web` over HTTP, and returns its host and port.
    pub fn serve(&self) -> String {
        let (listener, root) = (TcpListener::bind("127.0.0.1:0").unwrap(), self.outside.path("web"));
        let address = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| answer(stream, root.clone())));
        address
    }
}

fn answer(mut stream: std::net::TcpStream, root: PathBuf) {
    let head: Vec<String> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or("/");
    let (status, body) = std::fs::read(root.join(&path[1..])).map_or(("404 Not Found", vec![]), |it| ("200 OK", it));
    let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    // A client may hang up first.
    let _ = stream.write_all(&[head.as_bytes(), &body].concat());
}

/// A CRD whose `spec` has one integer field.
pub fn crd(api_version: &str, kind: &str, field: &str) -> String {
    let ((group, version), plural) = (api_version.split_once('/').unwrap(), kind.to_lowercase() + "s");
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: {plural}.{group}\nspec:\n  \
         group: {group}\n  names: {{kind: {kind}, plural: {plural}}}\n  scope: Namespaced\n  versions:\n  - name: {version}\n    \
         served: true\n    storage: true\n    schema:\n      openAPIV3Schema:\n        type: object\n        properties:\n          \
         spec:\n            type: object\n            description: Much prose.\n            properties:\n              \
         {field}: {{type: integer}}\n"
    )
}

/// An object that has `field` on line 5.
pub fn object(api_version: &str, kind: &str, field: &str) -> String {
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a, namespace: default}}\nspec:\n  {field}: 1\n")
}

/// The findings of a report that are errors, each as `file:line`.
pub fn errors(report: &Output) -> Vec<String> {
    report.findings().iter().filter_map(|finding| Some(finding.split_once(" error ")?.0.to_owned())).collect()
}
