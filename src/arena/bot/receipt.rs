//! Telling a match, after the event, whether the answers that it used can be trusted.

use tokio::sync::watch;

/// It comes with an answer that was passed on before the program was known to be in step.
#[derive(Clone)]
pub(in crate::arena) struct Receipt(watch::Receiver<bool>);

/// The receipts that have been issued since the program was last seen to be in step.
#[derive(Default)]
pub(super) struct Receipts(Option<watch::Sender<bool>>);

impl Receipt {
    /// Waits until the program is seen to be in step, or has a fault that hides whether it was.
    pub(in crate::arena) async fn is_honoured(&self) -> bool {
        let mut standing = self.0.clone();
        standing.wait_for(|&is_in_step| is_in_step).await.is_ok()
    }
}

/// Two receipts are equal if they stand or fall together.
impl PartialEq for Receipt {
    fn eq(&self, other: &Self) -> bool {
        self.0.same_channel(&other.0)
    }
}

impl Receipts {
    pub(super) fn issue(&mut self) -> Receipt {
        Receipt(self.0.get_or_insert_default().subscribe())
    }

    pub(super) fn are_outstanding(&self) -> bool {
        self.0.is_some()
    }

    /// Honours them all, or none.
    pub(super) fn settle(&mut self, is_in_step: bool) {
        if let Some(outstanding) = self.0.take() {
            outstanding.send_replace(is_in_step);
        }
    }
}
