//! What is being edited, and the loop that compiles it again whenever it changes.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow};
use explorer::Files;
use frontend::{Failure, Request};
use ir::Program;
use passes::Pipeline;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::problem::Problem;
use super::{Board, Posting};
use crate::cli::PassFlags;
use crate::output::InputError;

/// How often the files are looked at. Looking survives every way that editors have of saving.
const GLANCE: Duration = Duration::from_millis(15);
const EDITS_REMEMBERED: usize = 16;

#[derive(Deserialize)]
pub struct Edit {
    id: String,
    source: Option<Source>,
    steps: Option<Vec<Step>>,
}

#[derive(Deserialize)]
struct Source {
    file: String,
    /// `None` goes back to the saved file.
    text: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Step {
    pass: String,
    on: bool,
}

type Render<'a> = &'a dyn Fn(&Request, &PassFlags, Program) -> Result<Files>;
type Stamp = Option<(SystemTime, u64)>;

pub struct Session<'a> {
    request: Request,
    flags: &'a PassFlags,
    render: Render<'a>,
    steps: Vec<Step>,
    /// The user's files. No other can be read or edited from the browser.
    files: BTreeMap<String, Saved>,
    /// Their folders, which change when a file is added.
    folders: BTreeMap<String, Stamp>,
    edits: VecDeque<String>,
    board: Arc<Board>,
}

struct Saved {
    stamp: Stamp,
    text: String,
}

impl Saved {
    fn read(name: &str) -> Saved {
        let stamp = stamp(name);
        let text = String::from_utf8_lossy(&std::fs::read(name).unwrap_or_default())
            .trim_start_matches('\u{feff}')
            .to_owned();
        Saved { stamp, text }
    }
}

impl<'a> Session<'a> {
    /// Fails only for a fault that no edit could mend, such as a target that does not exist.
    pub fn start(
        request: Request,
        flags: &'a PassFlags,
        render: Render<'a>,
    ) -> Result<Session<'a>> {
        let (steps, files, folders) = (steps_of(&flags.passes), BTreeMap::new(), BTreeMap::new());
        let mut session = Session {
            request,
            flags,
            render,
            steps,
            files,
            folders,
            edits: VecDeque::new(),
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
            let is_edited = first.is_some();
            first.into_iter().chain(edits.try_iter()).for_each(|edit| self.apply(edit));
            if self.notice_saves() || is_edited {
                self.update();
            }
        }
    }

    fn apply(&mut self, Edit { id, source, steps }: Edit) {
        self.edits.push_front(id);
        self.edits.truncate(EDITS_REMEMBERED);
        if let Some(steps) = steps {
            self.steps = steps;
        }
        if let Some(Source { file, text }) =
            source.filter(|source| self.files.contains_key(&source.file))
        {
            match text {
                Some(text) => self.request.replaced.insert(file, text),
                None => self.request.replaced.remove(&file),
            };
        }
    }

    /// A file that is saved with new text takes the place of what was typed in the browser.
    fn notice_saves(&mut self) -> bool {
        let mut is_changed = false;
        for (name, saved) in
            self.files.iter_mut().filter(|(name, saved)| saved.stamp != stamp(name))
        {
            if std::mem::replace(saved, Saved::read(name)).text != saved.text {
                self.request.replaced.remove(name);
            }
            is_changed = true;
        }
        for (name, known) in &mut self.folders {
            is_changed |= std::mem::replace(known, stamp(name)) != *known;
        }
        is_changed
    }

    /// Compiles and posts the result. Returns the error, if there is one.
    fn update(&mut self) -> Option<anyhow::Error> {
        let start = Instant::now();
        let result = catch_unwind(AssertUnwindSafe(|| self.compile()));
        let (pages, error) = match result.unwrap_or_else(|_| {
            Err(anyhow!("phiscope failed on this program; the terminal says where"))
        }) {
            Ok(pages) => (Arc::new(pages), None),
            Err(error) => (self.board.latest().pages, Some(error)),
        };
        let problems = error.iter().flat_map(|error| match error.downcast_ref::<Failure>() {
            Some(failure) => {
                failure.diagnostics.iter().map(|it| Problem::new(it, &failure.sources)).collect()
            }
            None => vec![Problem::unplaced(format!("{error:#}"))],
        });
        let problems: Vec<Problem> = problems.collect();
        // The errors may be all that is known of the files.
        problems
            .iter()
            .filter(|problem| Path::new(&problem.file).is_file())
            .for_each(|problem| self.watch(&problem.file));

        let files = self.files.iter().map(|(name, saved)| {
            let edited = self.request.replaced.get(name);
            json!({ "name": name, "text": edited.unwrap_or(&saved.text), "is_edited": edited.is_some() })
        });
        // A page that outlives the server must not mistake the next server's versions for its own.
        let version = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos().to_string();
        let state = json!({
            "version": version,
            "edits": self.edits,
            "files": files.collect::<Vec<_>>(),
            "steps": self.steps,
            "first_steps": steps_of(&self.flags.passes),
            "passes": passes::PASSES.iter().map(|pass| pass.name).collect::<Vec<_>>(),
            "problems": problems,
            "layout": layout(&pages),
            "milliseconds": start.elapsed().as_millis() as u64,
        });
        self.board.post(Posting { version, state: state.to_string().into(), pages });
        error
    }

    fn compile(&mut self) -> Result<Files> {
        let built = frontend::build(&self.request)?;
        self.files.retain(|name, _| built.inputs.iter().any(|input| input == Path::new(name)));
        built.inputs.iter().for_each(|input| self.watch(&input.to_string_lossy()));
        let passes = self.steps.iter().filter(|step| step.on).map(|step| passes::find(&step.pass));
        let passes = Pipeline(passes.collect::<Result<_, _>>().map_err(anyhow::Error::msg)?);
        (self.render)(&self.request, &PassFlags { passes, ..self.flags.clone() }, built.program)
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

fn steps_of(pipeline: &Pipeline) -> Vec<Step> {
    pipeline.0.iter().map(|pass| Step { pass: pass.name.into(), on: true }).collect()
}

fn stamp(path: &str) -> Stamp {
    let found = std::fs::metadata(path).ok()?;
    Some((found.modified().ok()?, found.len()))
}

/// Changes when pages come or go.
fn layout(pages: &Files) -> String {
    let mut hasher = DefaultHasher::new();
    pages.keys().for_each(|name| name.hash(&mut hasher));
    if pages.is_empty() { String::new() } else { hasher.finish().to_string() }
}
