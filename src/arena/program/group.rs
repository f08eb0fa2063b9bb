//! A process group that cannot outlive the arena.
//!
//! The group's leader is a shell that kills the group when its input closes. The system closes that
//! however the arena ends, even by SIGKILL. Ctrl-C and Ctrl-Z do not reach the group.

use std::io;

use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

/// Only Unix has groups. Elsewhere this does nothing.
pub(super) struct Group {
    guard: Option<Child>,
}

impl Group {
    /// Makes a group for `program` to start in.
    #[cfg(unix)]
    pub(super) async fn for_command(program: &mut Command) -> io::Result<Self> {
        use std::process::Stdio;

        // When a member uses the terminal, the system stops the whole group with TTIN or TTOU, and
        // nothing would ever continue it. The guard then says so, and kills the group at once.
        const SCRIPT: &str = "trap '' HUP INT TERM
            trap 'echo; kill -s KILL 0' TTIN TTOU
            echo
            read -r _
            kill -s KILL 0";

        let mut guard = Command::new("/bin/sh")
            .args(["-c", SCRIPT])
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        program.process_group(guard.id().map_or(0, u32::cast_signed));
        // Its first line says that its traps are set.
        read_guard_line(&mut guard).await;
        Ok(Self { guard: Some(guard) })
    }

    #[cfg(not(unix))]
    pub(super) async fn for_command(_: &mut Command) -> io::Result<Self> {
        Ok(Self { guard: None })
    }

    /// Tells the guard to kill every member, and does not wait for that.
    pub(super) fn kill(&mut self) {
        if let Some(guard) = &mut self.guard {
            guard.stdin = None;
        }
    }

    /// Kills every member, and returns whether one of them had tried to use the terminal.
    pub(super) async fn end(mut self) -> bool {
        self.kill();
        let Some(mut guard) = self.guard else {
            return false;
        };
        guard.wait().await.ok();
        read_guard_line(&mut guard).await
    }
}

/// Waits for the guard's next line, and returns whether it came.
async fn read_guard_line(guard: &mut Child) -> bool {
    match &mut guard.stdout {
        Some(output) => output.read_u8().await.is_ok(),
        None => false,
    }
}
