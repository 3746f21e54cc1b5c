//! The server. It answers from memory, and only to its own page on this machine.

use std::io::{BufReader, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Context, Result};
use explorer::{Files, Host};
use oxhttp::model::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS,
};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};

use super::Board;
use crate::explore::live::Edit;

const LARGEST_EDIT: u64 = 16 << 20;
/// The editor brings its own style sheets.
const POLICY: &str =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'self'";

struct Server {
    port: u16,
    studio: Files,
    board: Arc<Board>,
    edits: Sender<Edit>,
}

/// Starts answering, on threads of its own. Returns the address, and the edits as they come.
pub fn listen(
    port: Option<u16>,
    title: &str,
    board: Arc<Board>,
) -> Result<(SocketAddr, Receiver<Edit>)> {
    // The server does not tell which port it was given, so we ask for one first.
    let wanted = [port.unwrap_or_else(|| usual_port(title)), port.unwrap_or(0)]
        .map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let failed = || format!("cannot listen on {}", wanted[1]);
    let address =
        TcpListener::bind(&wanted[..]).and_then(|probe| probe.local_addr()).with_context(failed)?;
    let (edits, received) = mpsc::channel();
    let server = Server {
        port: address.port(),
        studio: explorer::studio(title, Host::Server),
        board,
        edits,
    };
    oxhttp::Server::new(move |request| server.answer(request))
        .bind(address)
        .spawn()
        .with_context(failed)?;
    Ok((address, received))
}

/// A browser keeps drafts for each port, so the same command gets the same one while it is free.
fn usual_port(title: &str) -> u16 {
    const PORTS: Range<u16> = 20_000..30_000;
    let place = std::env::current_dir().unwrap_or_default().join(title);
    let hash = xxhash_rust::xxh3::xxh3_64(place.as_os_str().as_encoded_bytes());
    PORTS.start + (hash % PORTS.len() as u64) as u16
}

impl Server {
    fn answer(&self, request: &mut Request<Body>) -> Response<Body> {
        if !self.is_from_our_page(request) {
            return reply(
                StatusCode::FORBIDDEN,
                "",
                "phiscope serves only its own page, at 127.0.0.1",
            );
        }
        let (uri, method) = (request.uri().clone(), request.method().clone());
        match (method, uri.path().trim_start_matches('/')) {
            (Method::POST, "edit") => {
                let edit =
                    serde_json::from_reader(BufReader::new(request.body_mut().take(LARGEST_EDIT)));
                match edit.ok().and_then(|edit| self.edits.send(edit).ok()) {
                    Some(()) => reply(StatusCode::OK, "", ""),
                    None => reply(StatusCode::BAD_REQUEST, "", "this is no edit, or is too large"),
                }
            }
            (Method::GET, "state") => reply(
                StatusCode::OK,
                ".json",
                &self.board.other_than(uri.query().unwrap_or("")).state,
            ),
            (Method::GET, path) => self.file(if path.is_empty() { "index.html" } else { path }),
            _ => reply(StatusCode::METHOD_NOT_ALLOWED, "", ""),
        }
    }

    /// Another site can reach loopback through the user's browser: by a name of its own that it
    /// points here, which shows in `Host`, or from its own pages, which shows in the other two.
    fn is_from_our_page(&self, request: &Request<Body>) -> bool {
        let header =
            |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or(""));
        let port = if self.port == 80 { String::new() } else { format!(":{}", self.port) };
        let host = header(HOST.as_str()).unwrap_or("");
        matches!(host.strip_suffix(&port), Some("127.0.0.1" | "localhost"))
            && header(ORIGIN.as_str()).map_or(request.method() == Method::GET, |origin| {
                origin.strip_prefix("http://") == Some(host)
            })
            && header("sec-fetch-site").is_none_or(|site| matches!(site, "same-origin" | "none"))
    }

    fn file(&self, path: &str) -> Response<Body> {
        let pages = self.board.latest().pages;
        let page = path.strip_prefix("pages/");
        match page.map_or(self.studio.get(path), |page| pages.get(page)) {
            Some(text) => reply(StatusCode::OK, path, text),
            None => reply(StatusCode::NOT_FOUND, "", "there is no such page"),
        }
    }
}

fn reply(status: StatusCode, name: &str, text: &str) -> Response<Body> {
    let kind = match name.rsplit_once('.').map(|(_, ending)| ending) {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        _ => "text/plain",
    };
    Response::builder()
        .status(status)
        .header(CONTENT_TYPE, format!("{kind}; charset=utf-8"))
        .header(CACHE_CONTROL, "no-store")
        .header(CONTENT_SECURITY_POLICY, POLICY)
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .body(Body::from(text.to_owned()))
        .expect("the headers are valid")
}
