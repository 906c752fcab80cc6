//! JSON lines on standard output, written in batches so that a request pays for no system call.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use tracing::level_filters::LevelFilter;

/// If nothing reads the log, lines past this many bytes are dropped: a stuck pipe must not stop the service.
const MOST_PENDING: usize = 8 << 20;

static PENDING: Mutex<Vec<u8>> = Mutex::new(Vec::new());

fn pending() -> MutexGuard<'static, Vec<u8>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Buffered;

impl Write for Buffered {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut pending = pending();
        if pending.len() < MOST_PENDING {
            pending.extend_from_slice(line);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes out the last lines when dropped.
pub struct Log {
    stop: mpsc::Sender<()>,
    stopped: mpsc::Receiver<()>,
}

pub fn start(level: LevelFilter) -> Log {
    let format = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    format
        .with_current_span(false)
        .with_span_list(false)
        .with_max_level(level)
        .with_writer(|| Buffered)
        .init();
    // A panic's message could hold request data, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(ToString::to_string), "panic")
    }));
    let ((stop, stopping), (done, stopped)) = (mpsc::channel(), mpsc::channel());
    std::thread::spawn(move || {
        let (mut lines, mut last) = (Vec::new(), false);
        while !last {
            last = stopping.recv_timeout(Duration::from_millis(50)).is_ok();
            std::mem::swap(&mut lines, &mut *pending());
            io::stdout().write_all(&lines).ok();
            lines.clear();
        }
        done.send(()).ok();
    });
    Log { stop, stopped }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.stop.send(()).ok();
        self.stopped.recv_timeout(Duration::from_secs(1)).ok();
    }
}
