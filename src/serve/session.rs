//! The loop that compiles again whenever a file is saved or the browser sends an edit.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow};
use explorer::{Files, Live};
use frontend::{Failure, Request};
use ir::Program;
use serde_json::json;

use super::saved::{GLANCE, Saved, Stamp, stamp};
use super::{Board, Posting};
use crate::cli::PassFlags;
use crate::explore::live::{Edit, Problem, problems};
use crate::output::InputError;

type Render<'a> = &'a dyn Fn(&Request, &PassFlags, Live, Program) -> Result<Files>;

pub struct Session<'a> {
    request: Request,
    flags: &'a PassFlags,
    render: Render<'a>,
    edit: Edit,
    /// The user's files. No other can be read or edited from the browser.
    files: BTreeMap<String, Saved>,
    /// Their folders, which change when a file is added.
    folders: BTreeMap<String, Stamp>,
    /// Those of the last compilation that had no errors.
    pages: Arc<Files>,
    problems: Vec<Problem>,
    took: Duration,
    board: Arc<Board>,
}

impl<'a> Session<'a> {
    /// Fails only for a fault that no edit could mend, such as a target that does not exist.
    pub fn start(
        request: Request,
        flags: &'a PassFlags,
        render: Render<'a>,
    ) -> Result<Session<'a>> {
        let mut session = Session {
            request,
            flags,
            render,
            edit: Edit::default(),
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
            pages: Arc::default(),
            problems: Vec::new(),
            took: Duration::ZERO,
            board: Arc::default(),
        };
        match session.update() {
            Some(error) if session.files.is_empty() || !error.is::<Failure>() => Err(error
                .downcast::<Failure>()
                .map_or_else(|other| other, |it| InputError::from(it).into())),
            _ => Ok(session),
        }
    }

    pub fn board(&self) -> Arc<Board> {
        Arc::clone(&self.board)
    }

    /// Returns only if the server stops.
    pub fn follow(mut self, edits: &Receiver<Edit>) {
        loop {
            let first = match edits.recv_timeout(GLANCE) {
                Err(RecvTimeoutError::Disconnected) => return,
                received => received.ok(),
            };
            let latest = first.into_iter().chain(edits.try_iter()).last();
            let (is_asked, mut is_changed) = (latest.is_some(), self.notice_saves());
            if let Some(edit) = latest {
                // A page that has just opened often asks for what is there already.
                self.edit.id.clone_from(&edit.id);
                is_changed |= std::mem::replace(&mut self.edit, edit) != self.edit;
            }
            if is_changed {
                self.update();
            } else if is_asked {
                self.post();
            }
        }
    }

    fn notice_saves(&mut self) -> bool {
        let mut is_changed = false;
        for (name, saved) in &mut self.files {
            is_changed |= saved.refresh(name);
        }
        for (name, known) in &mut self.folders {
            is_changed |= std::mem::replace(known, stamp(name)) != *known;
        }
        is_changed
    }

    /// Compiles and posts the result. Returns the error, if there is one.
    fn update(&mut self) -> Option<anyhow::Error> {
        let start = Instant::now();
        let result = catch_unwind(AssertUnwindSafe(|| self.compile())).unwrap_or_else(|_| {
            Err(anyhow!("phiscope failed on this program; the terminal says where"))
        });
        let error = result.map(|pages| self.pages = Arc::new(pages)).err();
        let problems = error.as_ref().map(problems).unwrap_or_default();
        // The errors may be all that is known of the files.
        for problem in problems.iter().filter(|problem| Path::new(&problem.file).is_file()) {
            self.watch(&problem.file);
        }
        (self.problems, self.took) = (problems, start.elapsed());
        self.post();
        error
    }

    fn compile(&mut self) -> Result<Files> {
        self.request.replaced = self.edit.drafts.clone();
        self.request.replaced.retain(|name, _| self.files.contains_key(name));
        let built = frontend::build(&self.request)?;
        self.files.retain(|name, _| built.inputs.iter().any(|input| input == Path::new(name)));
        built.inputs.iter().for_each(|input| self.watch(&input.to_string_lossy()));
        let (passes, live) = self.edit.choices(&self.flags.passes)?;
        let flags = PassFlags { passes, ..self.flags.clone() };
        (self.render)(&self.request, &flags, live, built.program)
    }

    fn post(&self) {
        // A page that outlives the server must not mistake the next server's versions for its own.
        let version = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().to_string();
        let files = self.files.iter().map(|(name, it)| json!({ "name": name, "text": it.text }));
        let mut state = self.edit.outcome(&self.flags.passes, &self.pages, &self.problems);
        state["version"] = json!(version);
        state["project"] = json!(std::env::current_dir().unwrap_or_default().to_string_lossy());
        state["files"] = files.collect();
        state["milliseconds"] = json!(self.took.as_millis() as u64);
        let pages = Arc::clone(&self.pages);
        self.board.post(Posting { version, state: state.to_string().into(), pages });
    }

    fn watch(&mut self, name: &str) {
        self.files.entry(name.to_owned()).or_insert_with(|| Saved::read(name));
        if !self.request.targets.iter().any(|target| target == name) {
            let folder =
                Path::new(".").join(name).with_file_name("").to_string_lossy().into_owned();
            self.folders.entry(folder).or_insert_with_key(|folder| stamp(folder));
        }
    }
}
