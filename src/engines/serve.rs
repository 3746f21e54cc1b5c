//! The threads that serve a running program: one reads its events, and one compiles.

use std::io::{self, BufReader, PipeReader, PipeWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow};
use engine::recording::Topic;
use engine::{Event, Host, Image};

use crate::launch::{self, SharedFile};

pub struct Server {
    pub host: Host,
    pipe: (PipeReader, PipeWriter),
}

/// Dropping it, once the program has ended, lets its threads end too.
pub struct Service {
    worker: JoinHandle<Host>,
    writer: PipeWriter,
}

impl Server {
    /// Also returns the executable, which will look for this server.
    pub fn new(mut image: Image) -> Result<(Vec<u8>, Server)> {
        let shared = SharedFile::new(Host::SHARED_BYTES).context("cannot make shared memory")?;
        let pipe = io::pipe().context("cannot make a pipe")?;
        let bytes =
            image.take_executable(Some([&launch::path_of(&shared.0), &launch::path_of(&pipe.1)]));
        Ok((bytes, Server { host: Host::new(image, Box::new(shared)), pipe }))
    }

    /// It prints the `traced` happenings. With `None` it keeps them all instead.
    pub fn start(self, traced: Option<Vec<Topic>>) -> Result<Service> {
        let (Server { mut host, pipe: (reader, writer) }, (sender, events)) =
            (self, mpsc::channel());
        let listen = move || {
            let mut reader = BufReader::new(reader);
            while Event::read(&mut reader).is_ok_and(|event| sender.send(event).is_ok()) {}
        };
        thread::Builder::new().spawn(listen).context("cannot start a thread")?;
        let work = move || {
            // The program may be waiting for code, and a fault of ours must not pass unseen.
            if catch_unwind(AssertUnwindSafe(|| serve(&mut host, &events, traced.as_deref())))
                .is_err()
            {
                crate::report_bug();
                std::process::exit(crate::INTERNAL_ERROR.into());
            }
            host
        };
        let worker = thread::Builder::new().stack_size(crate::threads::stack_bytes()).spawn(work);
        Ok(Service { worker: worker.context("cannot start a thread")?, writer })
    }
}

impl Service {
    /// After the program has ended: gives the host back, when it has heard everything.
    pub fn finish(self) -> Result<Host> {
        drop(self.writer);
        self.worker.join().map_err(|_| anyhow!("the JIT has failed"))
    }
}

fn serve(host: &mut Host, events: &Receiver<Event>, traced: Option<&[Topic]>) {
    let show = |host: &mut Host| {
        let Some(traced) = traced else { return };
        for happening in host.recording.happenings.drain(..).filter(|it| traced.contains(&it.topic))
        {
            _ = io::stderr().write_all((happening.render() + "\n").as_bytes());
        }
    };
    host.prepare();
    loop {
        let event = match events.try_recv() {
            Err(TryRecvError::Empty) if host.compile_next() => {
                show(host);
                host.offer();
                continue;
            }
            Err(TryRecvError::Empty) => events.recv().ok(),
            other => other.ok(),
        };
        let Some(event) = event else { return };
        host.hear(&event);
        show(host);
        host.acknowledge();
    }
}
