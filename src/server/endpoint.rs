//! Which RPC a call is for, by its path, and what that is called in logs and metrics.

/// The RPC that a call is for. The raw path is never a label, because a caller can choose it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Endpoint {
    Predict,
    PlayMatch,
    PredictBatch,
    Review,
    Health,
    Reflection,
    Other,
}

impl Endpoint {
    pub(crate) const COUNT: usize = Self::Other as usize + 1;

    pub(crate) const PREDICT_PATH: &str = "/game.v1.GameService/Predict";

    pub(crate) fn of(path: &str) -> Self {
        match path {
            Self::PREDICT_PATH => Self::Predict,
            "/game.v1.GameService/PlayMatch" => Self::PlayMatch,
            "/game.v1.GameService/PredictBatch" => Self::PredictBatch,
            "/game.v1.GameService/Review" => Self::Review,
            _ if path.starts_with("/grpc.health.v1.Health/") => Self::Health,
            _ if path.starts_with("/grpc.reflection.") => Self::Reflection,
            _ => Self::Other,
        }
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Predict => "Predict",
            Self::PlayMatch => "PlayMatch",
            Self::PredictBatch => "PredictBatch",
            Self::Review => "Review",
            Self::Health => "Health",
            Self::Reflection => "Reflection",
            Self::Other => "Other",
        }
    }
}
