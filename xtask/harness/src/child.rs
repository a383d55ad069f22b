//! A long-lived child process for work that may crash or hang, started again after either.

use std::cell::RefCell;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{self, Command, ExitStatus};
use std::time::Duration;
use std::{error, fmt, io};

use protocol::{DeBin, SerBin};

/// Why a request has no answer.
#[derive(Debug)]
pub enum Failure {
    /// The tool rejected the request, with this message.
    Refused(String),
    Crashed(ExitStatus),
    /// There was no answer within this time.
    Hung(Duration),
    /// The child process could not be started.
    Unavailable(io::Error),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why) => write!(f, "refused: {why}"),
            Self::Crashed(status) => write!(f, "crashed ({status})"),
            Self::Hung(limit) => write!(f, "gave no answer in {limit:?}"),
            Self::Unavailable(error) => write!(f, "cannot start a child process: {error}"),
        }
    }
}

impl error::Error for Failure {}

/// A program that calls [`protocol::serve`]. It starts on the first request.
pub struct Child {
    command: RefCell<Command>,
    limit: Duration,
    running: RefCell<Option<Running>>,
}

struct Running {
    process: process::Child,
    stream: UnixStream,
}

impl Child {
    pub(crate) fn new(command: Command, limit: Duration) -> Self {
        Self { command: command.into(), limit, running: None.into() }
    }

    pub fn ask<T: DeBin>(&self, request: &impl SerBin) -> Result<T, Failure> {
        let mut running = match self.running.take() {
            Some(running) => running,
            None => self.start().map_err(Failure::Unavailable)?,
        };
        let sent = protocol::send(&mut running.stream, request);
        match sent.and_then(|()| protocol::receive_reply(&mut running.stream)) {
            Ok(reply) => {
                self.running.replace(Some(running));
                reply.map_err(Failure::Refused)
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                Err(Failure::Hung(self.limit))
            }
            Err(_) => Err(running.stop().map_or_else(Failure::Unavailable, Failure::Crashed)),
        }
    }

    fn start(&self) -> io::Result<Running> {
        let (stream, theirs) = UnixStream::pair()?;
        stream.set_read_timeout(Some(self.limit))?;
        stream.set_write_timeout(Some(self.limit))?;
        let mut command = self.command.borrow_mut();
        let process = command.stdin(OwnedFd::from(theirs)).spawn();
        // Close our copy of the child's end, or its death would look like a hang.
        command.stdin(process::Stdio::null());
        let process = process.map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", command.get_program().display()))
        })?;
        Ok(Running { process, stream })
    }
}

impl Running {
    fn stop(&mut self) -> io::Result<ExitStatus> {
        self.process.kill()?;
        self.process.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Child {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        Child::new(command, limit)
    }

    #[test]
    fn a_crash_is_reported_and_the_next_request_gets_a_new_process() {
        let child = shell("exit 7", Duration::from_secs(60));
        for _ in 0..2 {
            let reply = child.ask::<u8>(&0u8);
            assert!(matches!(reply, Err(Failure::Crashed(status)) if status.code() == Some(7)));
        }
    }

    #[test]
    fn silence_is_a_hang() {
        let child = shell("exec sleep 60", Duration::from_millis(50));
        assert!(matches!(child.ask::<u8>(&0u8), Err(Failure::Hung(_))));
    }
}
