//! Requests and replies. A child's standard input is a socket that carries them, so whatever a C++ library prints
//! cannot garble them.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use nanoserde::{DeBin, SerBin};

/// Writes one message.
pub fn send(stream: &mut impl Write, message: &impl SerBin) -> io::Result<()> {
    let bytes = message.serialize_bin();
    stream.write_all(&bytes.len().to_le_bytes())?;
    stream.write_all(&bytes)
}

/// Reads one message.
pub fn receive<T: DeBin>(stream: &mut impl Read) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    stream.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_le_bytes(length)];
    stream.read_exact(&mut bytes)?;
    T::deserialize_bin(&bytes).map_err(io::Error::other)
}

/// Reads a child's reply: its answer, or why it refused the request.
pub fn receive_reply<T: DeBin>(stream: &mut impl Read) -> io::Result<Result<T, String>> {
    Ok(if receive(stream)? { Ok(receive(stream)?) } else { Err(receive(stream)?) })
}

/// The main loop of a child: answers requests until the parent goes away.
pub fn serve<Request: DeBin, Answer: SerBin>(
    mut answer: impl FnMut(Request) -> Result<Answer, String>,
) -> io::Result<()> {
    let mut stream = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    loop {
        let reply = match receive(&mut stream) {
            Ok(request) => answer(request),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
            Err(error) => return Err(error),
        };
        send(&mut stream, &reply.is_ok())?;
        match reply {
            Ok(answer) => send(&mut stream, &answer)?,
            Err(why) => send(&mut stream, &why)?,
        }
    }
}
