//! The error for a message that the engine cannot take.

use std::fmt::Display;

use prost::DecodeError;

use crate::analysis::PredictError;
use crate::game::{RowError, TooManyMoves};
use crate::play::DealError;

/// What is wrong with a message.
#[derive(Debug, thiserror::Error)]
#[error("{field}: {problem}")]
pub(crate) struct BadField {
    pub(crate) field: String,
    pub(crate) problem: String,
}

impl BadField {
    pub(crate) fn new(field: impl Display, problem: impl Display) -> Self {
        Self {
            field: field.to_string(),
            problem: problem.to_string(),
        }
    }

    #[cfg(feature = "server")]
    pub(crate) fn check_length(
        field: &str,
        length: usize,
        unit: &str,
        limit: usize,
    ) -> Result<(), Self> {
        if length > limit {
            return Err(Self::new(
                field,
                format!("{length} {unit} are too many; the limit is {limit}"),
            ));
        }
        Ok(())
    }
}

impl From<DecodeError> for BadField {
    fn from(error: DecodeError) -> Self {
        Self::new("message", error)
    }
}

impl From<RowError> for BadField {
    fn from(error: RowError) -> Self {
        Self::new("nums", error)
    }
}

impl From<TooManyMoves> for BadField {
    fn from(error: TooManyMoves) -> Self {
        Self::new("moves", error)
    }
}

impl From<PredictError> for BadField {
    fn from(error: PredictError) -> Self {
        match error {
            PredictError::RecursionTooLong(_) | PredictError::TableTooLong(_) => {
                Self::new("method", error)
            }
            PredictError::TableTooLarge(_) => Self::new("include_table", error),
        }
    }
}

impl From<DealError> for BadField {
    fn from(error: DealError) -> Self {
        match error {
            DealError::Length(_) => Self::new("deal.length", error),
            DealError::EmptyRange { .. } => Self::new("deal.min", error),
            DealError::TooLarge { .. } => Self::new("deal", error),
        }
    }
}
