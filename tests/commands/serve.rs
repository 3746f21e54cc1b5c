//! What `serve` answers and refuses. `explorer/browser/serve.js` tests it from a browser.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::common::{folder_of, phiscope, text};

const SOURCE: &str = "package main\nfunc main() { println(\"first\") }\n";

struct Server {
    child: Child,
    host: String,
    folder: tempfile::TempDir,
}

impl Server {
    fn start(source: &str) -> Server {
        let folder = folder_of(&[("p.go", source), ("secret.txt", "secret")]);
        let mut child = phiscope()
            .arg("serve")
            .current_dir(folder.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Server { child, host: line.split('/').nth(2).unwrap().into(), folder }
    }

    /// The status and the body. `HOST` in the headers stands for the server's own address.
    fn ask(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let (headers, length) = (headers.replace("HOST", &self.host), body.len());
        write!(stream, "{line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.ask(&format!("GET {path}"), "Host: HOST", "")
    }

    /// Waits for a state that is `wanted`.
    fn state(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let mut state = Value::Null;
        for _ in 0..4 {
            state = serde_json::from_str(
                &self.get(&format!("/state?{}", state["version"].as_str().unwrap_or(""))).1,
            )
            .unwrap();
            if wanted(&state) {
                return state;
            }
        }
        panic!("the state is still {state}");
    }

    fn edit(&self, file: &str, text: &str) -> Value {
        let id = format!("{file} {text}");
        let edit = json!({ "id": id, "drafts": { file: text } }).to_string();
        assert_eq!(self.ask("POST /edit", "Host: HOST\r\nOrigin: http://HOST", &edit).0, 200);
        self.state(|state| state["edit"] == id)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn other_hosts_and_origins_are_refused() {
    let server = Server::start(SOURCE);
    assert!(server.host.starts_with("127.0.0.1:"));
    assert_eq!(server.get("/").0, 200);
    let edit = json!({ "id": "1", "steps": [] }).to_string();
    for (line, headers) in [
        ("GET /state", "Host: other.example"),
        ("GET /state", "Host: 127.0.0.1.other.example"),
        ("GET /state", "Host: HOST\r\nOrigin: http://other.example"),
        ("GET /pages/data.js", "Host: HOST\r\nSec-Fetch-Site: same-site"),
        ("POST /edit", "Host: HOST\r\nOrigin: null"),
        ("POST /edit", "Host: HOST"),
    ] {
        assert_eq!(server.ask(line, headers, &edit).0, 403, "{line} with {headers}");
    }
}

#[test]
fn it_serves_only_its_pages_and_writes_no_file() {
    let server = Server::start(SOURCE);
    for path in ["/p.go", "/secret.txt", "/pages/secret.txt", "/pages/../secret.txt"] {
        assert_eq!(server.get(path).0, 404, "{path}");
    }
    assert_eq!(server.ask("POST /edit", "Host: HOST\r\nOrigin: http://HOST", "{").0, 400);
    assert_eq!(server.edit("secret.txt", "changed")["files"].as_array().unwrap().len(), 1);
    server.edit("p.go", &SOURCE.replace("first", "second"));
    assert!(server.get("/pages/data.js").1.contains("second"));
    assert_eq!(fs::read_to_string(server.folder.path().join("p.go")).unwrap(), SOURCE);
    assert_eq!(fs::read_dir(server.folder.path()).unwrap().count(), 2);
}

#[test]
fn it_starts_on_a_file_with_errors_and_follows_new_files() {
    let server = Server::start("package main\nfunc main() { /* é */ helper() }\n");
    let problem =
        json!({ "file": "p.go", "line": 2, "from": 22, "to": 28, "message": "undefined: helper" });
    assert_eq!(server.state(|_| true)["problems"], json!([problem]));
    fs::write(server.folder.path().join("q.go"), "package main\nfunc helper() {}\n").unwrap();
    server.state(|state| state["problems"] == json!([]));
    assert_eq!(server.get("/pages/helper/index.html").0, 200);
}

#[test]
fn a_target_that_no_edit_could_mend_is_an_error() {
    for (args, message) in [
        (["-func=main", "absent.go"], "cannot read absent.go"),
        (["-func=mian", "examples/hello.go"], "near it: main"),
    ] {
        let output = phiscope().arg("serve").args(args).output().unwrap();
        assert!(!output.status.success() && text(&output.stderr).contains(message), "{output:?}");
    }
}
