//! The engine's answers in protobuf's JSON mapping, for `--json`.
//!
//! The generated mapping takes twice as long as all the rest of a short row's work, so this writes
//! a prediction's and a review's text directly. A test checks that the two agree.

use super::pb;
use crate::analysis::{Accuracy, Move, MoveValue, Prediction, Summary};
use crate::game::{ByPlayer, Outcome, Position, Side};

/// Appends the response's keys and values, without the braces around them.
pub(crate) fn append_prediction(out: &mut Vec<u8>, position: &Position, prediction: &Prediction) {
    let mut json = JsonText(out);
    json.text(match prediction.outcome {
        Outcome::SecondWins => r#""firstPlayerWins":false"#,
        Outcome::FirstWins | Outcome::Draw => r#""firstPlayerWins":true"#,
    });
    json.text(r#","outcome":"#)
        .name(pb::Outcome::from(prediction.outcome).as_str_name());
    json.text(r#","margin":"#).number(prediction.margin);
    json.text(r#","finalScores":"#)
        .scores(prediction.final_scores);
    if let Some(player) = position.to_move() {
        json.text(r#","toMove":"#)
            .name(pb::Player::from(player).as_str_name());
    }
    if let Some(advice) = prediction.advice {
        json.text(r#","advice":{"bestMove":"#)
            .side(advice.best_move);
        json.text(r#","left":"#).value(advice.values.left);
        json.text(r#","right":"#)
            .value(advice.values.right)
            .text("}");
    }
    if let Some(plan) = prediction.parity {
        json.text(r#","parity":{"firstMove":"#)
            .side(plan.first_move);
        json.text(r#","guaranteedLead":"#)
            .number(plan.guaranteed_lead)
            .text("}");
    }
    if !prediction.line.is_empty() {
        json.text(r#","line":"#)
            .list(&prediction.line, |json, &side| json.side(side));
    }
    if !prediction.table.is_empty() {
        json.text(r#","table":"#)
            .list(&prediction.table, |json, leads| {
                json.text(r#"{"leads":"#)
                    .list(leads, |json, &lead| json.number(lead))
                    .text("}")
            });
    }
}

/// Appends the key and the value of the `ReviewResponse` for a move.
pub(crate) fn append_move(out: &mut Vec<u8>, played: &Move) {
    let mut json = JsonText(out);
    json.text(r#""move":{"ply":"#).count(played.ply);
    json.text(r#","player":"#)
        .name(pb::Player::from(played.player).as_str_name());
    json.text(r#","side":"#).side(played.side);
    json.text(r#","number":"#).number(played.number);
    json.text(r#","pointsLost":"#).number(played.points_lost);
    json.text(r#","margin":"#).number(played.margin).text("}");
}

/// Appends the key and the value of the `ReviewResponse` for a summary.
pub(crate) fn append_summary(out: &mut Vec<u8>, summary: &Summary) {
    let mut json = JsonText(out);
    json.text(r#""summary":{"#);
    if let Some(outcome) = summary.outcome {
        json.text(r#""outcome":"#)
            .name(pb::Outcome::from(outcome).as_str_name())
            .text(",");
    }
    json.text(r#""scores":"#).scores(summary.scores);
    json.text(r#","first":"#).accuracy(summary.accuracy.first);
    json.text(r#","second":"#)
        .accuracy(summary.accuracy.second)
        .text("}");
}

struct JsonText<'a>(&'a mut Vec<u8>);

impl JsonText<'_> {
    #[inline]
    fn text(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    /// A string that needs no escapes.
    #[inline]
    fn name(&mut self, name: &str) -> &mut Self {
        self.text("\"").text(name).text("\"")
    }

    /// Protobuf's JSON has 64-bit numbers as strings.
    #[inline]
    fn number(&mut self, number: i64) -> &mut Self {
        self.name(itoa::Buffer::new().format(number))
    }

    fn count(&mut self, count: u32) -> &mut Self {
        self.text(itoa::Buffer::new().format(count))
    }

    fn scores(&mut self, scores: ByPlayer<i64>) -> &mut Self {
        self.text(r#"{"first":"#).number(scores.first);
        self.text(r#","second":"#).number(scores.second).text("}")
    }

    fn accuracy(&mut self, accuracy: Accuracy) -> &mut Self {
        self.text(r#"{"moves":"#).count(accuracy.moves);
        self.text(r#","mistakes":"#).count(accuracy.mistakes);
        self.text(r#","pointsLost":"#)
            .number(accuracy.points_lost)
            .text("}")
    }

    fn side(&mut self, side: Side) -> &mut Self {
        self.name(pb::Side::from(side).as_str_name())
    }

    fn value(&mut self, value: MoveValue) -> &mut Self {
        self.text(r#"{"margin":"#).number(value.margin);
        self.text(r#","pointsLost":"#)
            .number(value.points_lost)
            .text("}")
    }

    fn list<T>(
        &mut self,
        items: &[T],
        write: impl for<'a> Fn(&'a mut Self, &T) -> &'a mut Self,
    ) -> &mut Self {
        self.text("[");
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.text(",");
            }
            write(self, item);
        }
        self.text("]")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Deal, PredictOptions, predict, proto};

    #[test]
    fn it_writes_what_the_generated_mapping_writes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for seed in 0..2000 {
            let length = rng.u32(1..8);
            let most = 1 << rng.u32(..58);
            let row = Deal::new(length, -most..=most).unwrap().row(seed);
            let moves: Vec<Side> = (0..rng.u32(..=length))
                .map(|_| [Side::Left, Side::Right][rng.usize(..2)])
                .collect();
            let review = crate::review(row.clone(), &moves).unwrap();
            for (ply, response) in proto::review(review.clone()).enumerate() {
                let mut ours = Vec::new();
                match review.moves.get(ply) {
                    Some(played) => append_move(&mut ours, played),
                    None => append_summary(&mut ours, &review.summary),
                }
                let ours = format!("{{{}}}", String::from_utf8(ours).unwrap());
                assert_eq!(ours, serde_json::to_string(&response).unwrap());
            }
            let position = Position::after(row, &moves).unwrap();
            let options = PredictOptions {
                include_line: rng.bool(),
                include_table: rng.bool(),
                ..PredictOptions::default()
            };
            let prediction = predict(&position, options).unwrap();
            let mut ours = Vec::new();
            append_prediction(&mut ours, &position, &prediction);
            let generated =
                serde_json::to_string(&proto::prediction(&position, prediction)).unwrap();
            assert_eq!(
                format!("{{{}}}", String::from_utf8(ours).unwrap()),
                generated
            );
        }
    }
}
