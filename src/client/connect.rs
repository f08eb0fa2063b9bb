//! Connecting to a server.

use std::error::Error as _;
use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use http::header::AUTHORIZATION;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;
use tonic::body::Body;
use tonic::client::GrpcService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity, Uri};
use tonic::{Request, Status};
use tonic_prost::ProstCodec;
use tower::{ServiceExt, service_fn};

use super::backoff::{self, Dialer};
use super::credentials::{Credentials, Expiry, TokenFile};
use super::error::Error;
use super::meter::Meter;
use super::proxy;
use super::wait::despite_suspension;
use crate::net::diagnosis::{Diagnosis, diagnose, explain};
use crate::net::{BoxError, STREAM_WINDOW, Token};
use crate::proto::pb::game_service_client::GameServiceClient;

/// How long to wait for a connection. It is also the time between pings, and the wait for each.
const TIMEOUT: Duration = Duration::from_secs(10);

/// h2 counts each unread small frame as up to 256 bytes, and ends the connection if they exceed
/// half of its window. The default allows about 2,000, and a busy connection has one per match.
const CONNECTION_WINDOW: u32 = 32 << 20;

/// A server with a raised row limit can send a longer line than tonic accepts by default.
pub(super) const MAX_RESPONSE_BYTES: usize = usize::MAX;

/// How a client connects. Start from the default and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The bearer token to send. By default none.
    pub token: Option<Token>,
    /// Whether the token may go without TLS to a host other than this machine's loopback. By
    /// default it may not, and connecting fails.
    pub trust_network: bool,
    /// The CA to trust for TLS. By default the system's CAs are trusted.
    pub tls_ca: Option<Certificate>,
    /// The client certificate to present, with its key. By default none.
    pub tls_identity: Option<Identity>,
    /// The name that the server's certificate must have. By default it is the address's host.
    pub tls_server_name: Option<String>,
    /// How long a match keeps trying to resume, and a prediction or a review to be answered, without
    /// progress. By default a minute. With zero, nothing is tried again.
    ///
    /// A call gives up only when an attempt that began after this time has failed. An attempt is cut
    /// off only when no data has moved for this long, or for a minute if that is longer. Time for which
    /// the process is suspended does not count.
    pub resume_for: Duration,
    /// Where to look for another token when this one is refused.
    pub(crate) token_file: Option<TokenFile>,
    pub(crate) tls_expiry: Option<Expiry>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            token: None,
            trust_network: false,
            tls_ca: None,
            tls_identity: None,
            tls_server_name: None,
            resume_for: Duration::from_mins(1),
            token_file: None,
            tls_expiry: None,
        }
    }
}

/// The result of a health check: a `ServingStatus` as a number, or the call's error.
pub(crate) type Health = Result<i32, Status>;

/// What the generated client sends its calls through.
pub(super) trait Connection:
    GrpcService<Body, ResponseBody = Body, Error = tonic::transport::Error, Future: Send>
    + Clone
    + Send
    + Sync
{
}

impl<T> Connection for T where
    T: GrpcService<Body, ResponseBody = Body, Error = tonic::transport::Error, Future: Send>
        + Clone
        + Send
        + Sync
{
}

/// A connection to a server, which is made again whenever it is lost. Clones share it.
///
/// After an attempt to connect has failed, calls fail at once until the next attempt is due. The
/// pause starts at a second and grows to ten.
#[derive(Clone)]
pub struct Client {
    channel: Channel,
    pub(super) credentials: Arc<Credentials>,
    pub(super) dialer: Dialer,
    pub(super) resume_for: Duration,
    pub(super) on_resume: Arc<dyn Fn(&Error) + Send + Sync>,
}

impl Client {
    /// Connects to an address such as `http://127.0.0.1:50051`, or one with `https://` for TLS.
    ///
    /// # Errors
    ///
    /// It fails with [`Error::Connect`] if the address is not valid, or if no gRPC server answers
    /// there. It does not wait for a server to start.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        Self::connect_with(address, Settings::default()).await
    }

    /// Connects with a token, certificates or other settings.
    ///
    /// # Errors
    ///
    /// It fails as [`Self::connect`] does. It also fails if the TLS settings cannot be used or do
    /// not suit the server, or if the token would cross a network in the clear. A wrong token is
    /// refused only at the first call.
    pub async fn connect_with(address: &str, settings: Settings) -> Result<Self, Error> {
        let (client, _) = Self::connect_and_check(address, settings)
            .await
            .map_err(|error| {
                Error::Connect(format!("cannot connect to {address}: {}", explain(&*error)))
            })?;
        Ok(client)
    }

    /// The same, with the answer to the health check that every new client makes.
    pub(crate) async fn connect_and_check(
        address: &str,
        settings: Settings,
    ) -> Result<(Self, Health), BoxError> {
        despite_suspension(|| Self::connect_by(backoff::tcp, address, settings.clone())).await
    }

    /// The same, on the sockets that `connect` opens.
    pub(super) async fn connect_by<S, F>(
        connect: impl Fn(Uri) -> F + Send + 'static,
        address: &str,
        settings: Settings,
    ) -> Result<(Self, Health), BoxError>
    where
        S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
        F: Future<Output = Result<TokioIo<S>, BoxError>> + Send + 'static,
    {
        let dialer = Dialer::default();
        let endpoint = endpoint(address, &settings)?;
        let shared = dialer.clone();
        let connector = service_fn(move |address| shared.clone().dial(connect(address)));
        let channel = endpoint.connect_with_connector(connector).await?;
        let likely = match (endpoint.uri().scheme_str(), &settings.tls_identity) {
            (Some("http"), _) => Diagnosis::NotHttp2,
            (_, None) => Diagnosis::CertificateMayBeRequired,
            (_, Some(_)) => Diagnosis::OursRejected,
        };
        let client = Self {
            channel,
            credentials: Credentials::new(&settings).into(),
            dialer,
            resume_for: settings.resume_for,
            on_resume: Arc::new(|_| {}),
        };
        let health = probe(client.channel.clone(), likely).await?;
        client.dialer.reset();
        Ok((client, health))
    }

    /// Calls `notify` with the cause whenever a match begins trying to resume, or a prediction or a
    /// review begins trying again.
    #[must_use]
    pub fn on_resume(mut self, notify: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        self.on_resume = Arc::new(notify);
        self
    }

    /// The generated client on this connection, which takes and returns protobuf messages. Its
    /// calls carry the token, and are not tried again.
    pub fn rpcs(
        &self,
    ) -> GameServiceClient<
        impl GrpcService<Body, ResponseBody = Body, Error = tonic::transport::Error, Future: Send>
        + Clone
        + Send
        + Sync
        + use<>,
    > {
        generated_client(self.connection(None))
    }

    /// The way to the server for calls that carry the token, and are counted by any `meter`.
    pub(super) fn connection(&self, meter: Option<Meter>) -> impl Connection + use<> {
        let (credentials, upload_meter) = (Arc::clone(&self.credentials), meter.clone());
        let prepare = move |mut request: http::Request<Body>| {
            if let Some(header) = credentials.header() {
                request.headers_mut().insert(AUTHORIZATION, header);
            }
            match &upload_meter {
                Some(meter) => request.map(|body| meter.request(body)),
                None => request,
            }
        };
        let dialer = self.dialer.clone();
        let receive = move |reply: http::Response<Body>| {
            dialer.reset();
            let response = proxy::translate(reply);
            match &meter {
                Some(meter) => response.map(|body| meter.response(body)),
                None => response,
            }
        };
        self.channel
            .clone()
            .map_request(prepare)
            .map_response(receive)
    }
}

pub(super) fn generated_client<C: Connection>(connection: C) -> GameServiceClient<C> {
    GameServiceClient::new(connection).max_decoding_message_size(MAX_RESPONSE_BYTES)
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("channel", &self.channel)
            .field("resume_for", &self.resume_for)
            .finish_non_exhaustive()
    }
}

/// Makes a health check, because only a call shows whether the server has accepted the connection.
/// It carries no token, and any status from the server counts as success. If the connection closes
/// before the server's reason arrives, the error is the `likely` one.
async fn probe(channel: Channel, likely: Diagnosis) -> Result<Health, BoxError> {
    let mut grpc = tonic::client::Grpc::new(channel.map_response(proxy::translate));
    grpc.ready().await?;
    let path = "/grpc.health.v1.Health/Check".parse()?;
    let call = grpc.unary(Request::new(()), path, ProstCodec::<(), i32>::default());
    let answer = timeout(TIMEOUT, call)
        .await
        .map_err(|_| "the server does not answer")?;
    let Some(cause) = answer.as_ref().err().and_then(Status::source) else {
        return Ok(answer.map(tonic::Response::into_inner));
    };
    Err(diagnose(cause).unwrap_or(likely).into())
}

fn endpoint(address: &str, settings: &Settings) -> Result<Endpoint, BoxError> {
    let uri = uri(address, settings)?;
    if exposes_token(&uri, settings) {
        return Err("the token would cross the network in the clear; use https://, or set Settings::trust_network".into());
    }
    let endpoint = Endpoint::from(uri)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .initial_stream_window_size(STREAM_WINDOW)
        .connect_timeout(TIMEOUT)
        .http2_keep_alive_interval(TIMEOUT)
        .keep_alive_timeout(TIMEOUT);
    match endpoint.uri().scheme_str() {
        Some("https") => Ok(endpoint.tls_config(tls(settings))?),
        _ => Ok(endpoint),
    }
}

/// The URI of an address, which may leave its scheme out.
pub(crate) fn uri(address: &str, settings: &Settings) -> Result<Uri, BoxError> {
    let has_tls_settings = settings.tls_ca.is_some()
        || settings.tls_identity.is_some()
        || settings.tls_server_name.is_some();
    let implied = if has_tls_settings { "https" } else { "http" };
    let (scheme, host) = address.split_once("://").unwrap_or((implied, address));
    match scheme {
        "http" if has_tls_settings => Err("TLS settings need an https:// address".into()),
        "http" | "https" => {
            let uri: Uri = format!("{scheme}://{host}").parse()?;
            // A port that cannot be parsed would be taken for the default one.
            let ends_with_host = uri
                .authority()
                .is_some_and(|it| it.as_str().ends_with(it.host()));
            match uri.port().is_some() || ends_with_host {
                true => Ok(uri),
                false => Err("the port must be a number up to 65535".into()),
            }
        }
        _ => Err("the address must start with http:// or https://".into()),
    }
}

/// Whether the token would cross, without TLS, a network that is not trusted.
pub(crate) fn exposes_token(uri: &Uri, settings: &Settings) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    // A connection to the unspecified address, which a server may print, stays on this machine too.
    let is_local = |ip: IpAddr| ip.to_canonical().is_loopback() || ip.is_unspecified();
    let is_safe = uri.scheme_str() == Some("https")
        || host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(is_local);
    settings.token.is_some() && !settings.trust_network && !is_safe
}

fn tls(settings: &Settings) -> ClientTlsConfig {
    let mut tls = ClientTlsConfig::new().timeout(TIMEOUT);
    if let Some(identity) = &settings.tls_identity {
        tls = tls.identity(identity.clone());
    }
    if let Some(name) = &settings.tls_server_name {
        tls = tls.domain_name(name);
    }
    match &settings.tls_ca {
        Some(ca) => tls.ca_certificate(ca.clone()),
        None => tls.with_native_roots(),
    }
}
