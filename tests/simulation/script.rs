//! The bytes that a call sends, and the answers that the engine says it must get.

use std::io::{Read, Write};
use std::iter;

use bytes::Bytes;
use coinrow::pb::play_match_request::Action;
use coinrow::pb::predict_batch_response::Result as RowResult;
use coinrow::pb::review_response::Item;
use coinrow::{Deal, Method, PredictOptions, Row, Session, Setup, Side, pb};
use fastrand::Rng;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use prost::Message;
use tonic::Code;
use tonic_health::pb::HealthCheckResponse;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::{ServerReflectionRequest, ServerReflectionResponse};

use crate::scenario::{CallPlan, Mishap, Opening, Question, RowPlan, Rpc};
use crate::support::client::{match_request, move_request, predict_request, start_request};
use crate::support::{raw, rows};

/// What matters in a response.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Prediction {
        margin: i64,
        line: Vec<i32>,
        table: Vec<Vec<i64>>,
    },
    /// A row of a batch has failed with this code.
    Failure(Code),
    Turn {
        moves: Vec<pb::Move>,
        dealt: Vec<i64>,
        result: Option<pb::Summary>,
    },
    Rejection,
    Graded(Item),
    Descriptor,
    Health(ServingStatus),
}

pub struct Script {
    pub plan: CallPlan,
    pub path: String,
    /// The requests, each with its header.
    pub requests: Vec<Bytes>,
    pub answers: Vec<Answer>,
    pub status: Code,
}

impl Script {
    pub fn new(plan: &CallPlan, max_row_length: usize) -> Self {
        let mut writer = Writer {
            max_row_length,
            messages: Vec::new(),
            answers: Vec::new(),
        };
        let status = writer.write(plan.rpc).err().unwrap_or(Code::Ok);
        let frame = |message: Vec<u8>| frame(message, plan.uses_gzip);
        let mut script = Self {
            plan: plan.clone(),
            path: path(plan.rpc),
            requests: writer.messages.into_iter().map(frame).collect(),
            answers: writer.answers,
            status,
        };
        match (plan.rpc, plan.mishap) {
            (Rpc::Oversize, _) => script.requests.push(raw::header(1 << 30).into()),
            (Rpc::UnknownMethod, _) => {}
            (_, Some(Mishap::HalfCloses { after })) => script.cut_short(after),
            _ => {}
        }
        script
    }

    pub fn request_bytes(&self) -> usize {
        self.requests.iter().map(Bytes::len).sum()
    }

    /// Roughly how many bytes its responses take.
    pub fn response_bytes(&self) -> usize {
        let size = |answer: &Answer| match answer {
            Answer::Prediction { line, table, .. } => {
                let cells = table.iter().flatten().map(|&lead| varint_bytes(lead));
                50 + line.len() + cells.sum::<usize>()
            }
            Answer::Turn { dealt, .. } => 70 + dealt.len(),
            Answer::Descriptor => 20 << 10,
            Answer::Graded(_) | Answer::Health(_) => 20,
            Answer::Failure(_) | Answer::Rejection => 80,
        };
        self.answers.iter().map(size).sum()
    }

    /// Whether each request has a response of its own, so that the client may wait for it.
    pub fn is_dialogue(&self) -> bool {
        matches!(
            self.plan.rpc,
            Rpc::Batch { .. } | Rpc::Match { .. } | Rpc::Reflection { .. }
        )
    }

    /// Ends the requests after a share of their bytes: between messages in half of all cases.
    fn cut_short(&mut self, share: f64) {
        let whole = (self.requests.len() as f64 * share) as usize;
        let cut = self.requests[whole].clone();
        let kept = (cut.len() as f64 * share) as usize;
        let is_mid_message = kept % 2 == 1;
        self.requests.truncate(whole);
        self.requests
            .extend(is_mid_message.then(|| cut.slice(..kept)));
        self.answers.truncate(whole);
        let is_clean = self.is_dialogue() && !is_mid_message;
        self.status = if is_clean { Code::Ok } else { Code::Internal };
    }

    /// Reads a response, which is still compressed if its flag says so.
    pub fn read(&self, is_compressed: bool, message: &[u8]) -> Answer {
        if is_compressed {
            assert!(self.plan.uses_gzip, "a reply was compressed unasked");
            let mut plain = Vec::new();
            GzDecoder::new(message).read_to_end(&mut plain).unwrap();
            return self.read(false, &plain);
        }
        match self.plan.rpc {
            Rpc::Predict(_) => prediction(Message::decode(message).unwrap()),
            Rpc::Batch { .. } => match pb::PredictBatchResponse::decode(message)
                .unwrap()
                .result
                .unwrap()
            {
                RowResult::Prediction(response) => prediction(response),
                RowResult::Error(error) => Answer::Failure(error.code.into()),
                other => panic!("{other:?}"),
            },
            Rpc::Match { .. } => turn(Message::decode(message).unwrap()),
            Rpc::Review { .. } => {
                Answer::Graded(pb::ReviewResponse::decode(message).unwrap().item.unwrap())
            }
            Rpc::Reflection { .. } => {
                let response = ServerReflectionResponse::decode(message)
                    .unwrap()
                    .message_response;
                assert!(matches!(
                    response,
                    Some(MessageResponse::FileDescriptorResponse(_))
                ));
                Answer::Descriptor
            }
            _ => Answer::Health(HealthCheckResponse::decode(message).unwrap().status()),
        }
    }
}

fn path(rpc: Rpc) -> String {
    match rpc {
        Rpc::Predict(_) | Rpc::Oversize => raw::game("Predict"),
        Rpc::Batch { .. } => raw::game("PredictBatch"),
        Rpc::Match { .. } => raw::game("PlayMatch"),
        Rpc::Review { .. } => raw::game("Review"),
        Rpc::Reflection { .. } => {
            "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo".into()
        }
        Rpc::Check => raw::CHECK.into(),
        Rpc::Watch => raw::WATCH.into(),
        Rpc::UnknownMethod => raw::game("Invented"),
    }
}

fn frame(mut message: Vec<u8>, uses_gzip: bool) -> Bytes {
    // Each message says whether it is compressed, and compressing thousands of them takes long.
    let is_compressed = uses_gzip && (message.len() > 100 || fastrand::u8(..16) == 0);
    if is_compressed {
        let mut compressor = GzEncoder::new(Vec::new(), Compression::fast());
        compressor.write_all(&message).unwrap();
        message = compressor.finish().unwrap();
    }
    let mut header = raw::header(message.len());
    header[0] = is_compressed.into();
    [header, message].concat().into()
}

fn varint_bytes(number: i64) -> usize {
    prost::length_delimiter_len(2 * number.unsigned_abs() as usize)
}

fn prediction(response: pb::PredictResponse) -> Answer {
    Answer::Prediction {
        margin: response.margin(),
        line: response.line,
        table: response.table.into_iter().map(|row| row.leads).collect(),
    }
}

fn turn(response: pb::PlayMatchResponse) -> Answer {
    if response.rejection.is_some() {
        return Answer::Rejection;
    }
    Answer::Turn {
        moves: response.moves,
        dealt: response.started.unwrap_or_default().dealt,
        result: response.result,
    }
}

/// Writes a call's messages and its answers. Each method fails with the status that ends the call.
struct Writer {
    max_row_length: usize,
    messages: Vec<Vec<u8>>,
    answers: Vec<Answer>,
}

impl Writer {
    fn write(&mut self, rpc: Rpc) -> Result<(), Code> {
        match rpc {
            Rpc::Predict(question) => {
                let (request, answer) = self.ask(question);
                self.messages.push(request.encode_to_vec());
                self.answers.push(answer?);
            }
            Rpc::Batch { question, rows } => self.batch(question, rows),
            Rpc::Match {
                row,
                opening,
                turns,
                stale_moves,
            } => self.play(row, opening, turns, stale_moves)?,
            Rpc::Review { row, moves } => self.review(row, moves)?,
            Rpc::Reflection { requests } => {
                let request = ServerReflectionRequest {
                    host: String::new(),
                    message_request: Some(MessageRequest::FileByFilename("game.proto".into())),
                };
                self.messages = vec![request.encode_to_vec(); requests];
                self.answers = vec![Answer::Descriptor; requests];
            }
            Rpc::Check | Rpc::Watch => {
                self.messages.push(Vec::new());
                self.answers.push(Answer::Health(ServingStatus::Serving));
            }
            Rpc::Oversize => return Err(Code::OutOfRange),
            Rpc::UnknownMethod => return Err(Code::Unimplemented),
        }
        Ok(())
    }

    fn numbers(&self, row: RowPlan) -> Vec<i64> {
        // A row that is far past the limit would be refused for its bytes, and not its length.
        let length = row.length.min(self.max_row_length + 2);
        let numbers = rows::shaped(row.shape, length, length as u64).into_iter();
        let scale = if row.is_wide { 1 << 20 } else { 1 };
        numbers.map(|number| number * scale).collect()
    }

    fn check_length(&self, length: usize) -> Result<(), Code> {
        if length > self.max_row_length {
            return Err(Code::InvalidArgument);
        }
        Ok(())
    }

    fn ask(&self, question: Question) -> (pb::PredictRequest, Result<Answer, Code>) {
        let mut request = predict_request(self.numbers(question.row));
        request.include_line = question.include_line;
        request.include_table = question.include_table;
        let (method, limit) = match question.method {
            Method::Recursion => (pb::Method::Recursion, 24),
            Method::Table => (pb::Method::Table, 10_000),
            _ => (pb::Method::Linear, usize::MAX),
        };
        request.set_method(method);

        let mut options = PredictOptions::default();
        options.include_line = question.include_line;
        options.include_table = question.include_table;
        let is_allowed = request.nums.len() <= limit.min(self.max_row_length);
        let answer = match coinrow::predict(&rows::position(&request.nums), options) {
            Ok(prediction) if is_allowed => Ok(Answer::Prediction {
                margin: prediction.margin,
                line: to_wire(&prediction.line),
                table: prediction.table,
            }),
            _ => Err(Code::InvalidArgument),
        };
        (request, answer)
    }

    fn batch(&mut self, question: Question, rows: usize) {
        let both = [Question::plain(3, Method::Linear), question].map(|question| {
            let (request, answer) = self.ask(question);
            let mut row = pb::PredictBatchRequest::default();
            row.request = Some(request);
            (row.encode_to_vec(), answer.unwrap_or_else(Answer::Failure))
        });
        (self.messages, self.answers) = both.into_iter().cycle().take(rows).unzip();
    }

    fn review(&mut self, row: RowPlan, moves: usize) -> Result<(), Code> {
        let mut request = pb::ReviewRequest::default();
        request.nums = self.numbers(row);
        let moves = random_moves(moves.min(request.nums.len()));
        request.moves = to_wire(&moves);
        self.messages.push(request.encode_to_vec());
        self.check_length(row.length)?;

        let review = coinrow::review(Row::new(request.nums).unwrap(), &moves).unwrap();
        let moves = review
            .moves
            .into_iter()
            .map(|played| Item::Move(played.into()));
        let items = moves.chain([Item::Summary(review.summary.into())]);
        self.answers = items.map(Answer::Graded).collect();
        Ok(())
    }

    fn play(
        &mut self,
        row: RowPlan,
        opening: Opening,
        turns: usize,
        stale_moves: usize,
    ) -> Result<(), Code> {
        let mut session = self.start(row, opening)?;
        let mut stale = pb::MakeMove::default();
        stale.set_side(pb::Side::Left);
        stale.ply = Some(u32::MAX);
        if session.summary().outcome.is_none() {
            let stale = match_request(Action::Move(stale)).encode_to_vec();
            self.messages.extend(iter::repeat_n(stale, stale_moves));
            self.answers
                .extend(iter::repeat_n(Answer::Rejection, stale_moves));
        }
        for side in random_moves(turns) {
            let Ok(moves) = session.play(side, None) else {
                break;
            };
            self.messages.push(move_request(side).encode_to_vec());
            self.expect_turn(&session, moves, Vec::new());
        }
        Ok(())
    }

    fn start(&mut self, row: RowPlan, opening: Opening) -> Result<Session, Code> {
        let mut setup = Setup::new(Row::new(self.numbers(row)).unwrap());
        let length = setup.row.numbers().len();
        if opening == Opening::Resumed {
            setup.moves = random_moves(length / 3);
        }
        let mut start = pb::StartMatch::from(setup.clone());
        let mut dealt = Vec::new();
        if opening == Opening::Dealt {
            setup.row = Deal::new(length as u32, 1..=100).unwrap().row(0);
            dealt = setup.row.numbers().to_vec();
            start.nums.clear();
            start.deal.insert(Default::default()).length = length as u32;
        }
        let mut message = Vec::new();
        let is_repeated = opening == Opening::Repeated && length < self.max_row_length;
        if is_repeated {
            message.extend(match_request(Action::Start(start_request(vec![1]))).encode_to_vec());
            message.extend(move_request(Side::Left).encode_to_vec());
        }
        message.extend(match_request(Action::Start(start)).encode_to_vec());
        self.messages.push(message);
        self.check_length(length)?;

        let (session, opening) = Session::start(setup).unwrap();
        self.expect_turn(&session, Vec::from_iter(opening), dealt);
        Ok(session)
    }

    fn expect_turn(&mut self, session: &Session, moves: Vec<coinrow::Move>, dealt: Vec<i64>) {
        let summary = session.summary();
        self.answers.push(Answer::Turn {
            moves: moves.into_iter().map(Into::into).collect(),
            dealt,
            result: summary.outcome.map(|_| summary.into()),
        });
    }
}

fn random_moves(count: usize) -> Vec<Side> {
    let mut rng = Rng::with_seed(count as u64);
    (0..count).map(|_| rows::random_side(&mut rng)).collect()
}

fn to_wire(moves: &[Side]) -> Vec<i32> {
    moves
        .iter()
        .map(|&side| pb::Side::from(side).into())
        .collect()
}
